//! Tiled maps and worlds, in XML or JSON.

mod canvas;
mod data;
mod geometry;
mod labels;
mod level;
mod lineage;
mod model;
mod paint;
mod picture;
mod properties;
mod shape;
mod world;
mod xml;

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use self::{
    level::Library,
    model::{Template, TiledMap, Tileset, World},
    paint::Maps,
};
use crate::{
    FormatError, MapOptions,
    companions::{Companions, FOLDER, beside},
    draft::Draft,
    format::from_json,
    guess,
    label::listed,
};

#[derive(Clone, Debug)]
pub(crate) struct TiledFile(Root);

#[derive(Clone, Debug)]
enum Root {
    Map(TiledMap),
    World(World),
}

/// Reads a map, tileset or template. XML is turned into the shape that Tiled's JSON has.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    match text.trim_start() {
        text if text.starts_with('<') => {
            serde_json::from_value(xml::to_json(text)?).map_err(|error| FormatError::damaged("the Tiled file", error))
        }
        _ => from_json(text, "the Tiled file"),
    }
}

impl TiledFile {
    pub fn parse_map(text: &str) -> Result<Self, FormatError> {
        parse(text).map(Root::Map).map(Self)
    }

    pub fn parse_world(text: &str) -> Result<Self, FormatError> {
        from_json(text, "the Tiled world").map(Root::World).map(Self)
    }

    pub fn is_world(&self) -> bool {
        matches!(self.0, Root::World(_))
    }

    pub fn companion_names(&self, companions: &Companions) -> Vec<String> {
        let named_by_tileset = |tileset: &Tileset, owner: &str| -> Vec<_> {
            let templates = |tileset: &Tileset, owner: &str| {
                Vec::from_iter(tileset.template_names().map(|name| beside(owner, name)))
            };
            let Some(path) = tileset.source.as_ref().map(|name| beside(owner, name)) else {
                return templates(tileset, owner);
            };
            let inner = companions.read(&path, parse).map(|tileset| templates(&tileset, &path));
            inner.into_iter().flatten().chain([path]).collect()
        };
        let named_by = |map: &TiledMap, owner: &str| {
            let mut names: Vec<_> = map.tilesets.iter().flat_map(|tileset| named_by_tileset(tileset, owner)).collect();
            for name in map.template_names().into_iter().map(|name| beside(owner, name)) {
                let tileset = companions.read(&name, parse::<Template>).ok().and_then(|template| template.tileset);
                names.extend(tileset.iter().flat_map(|tileset| named_by_tileset(tileset, &name)).chain([name.clone()]));
            }
            names
        };
        match &self.0 {
            Root::Map(map) => named_by(map, ""),
            Root::World(world) => {
                let maps: BTreeSet<_> =
                    world.places(companions).into_iter().flatten().map(|place| place.file_name).collect();
                let inner =
                    maps.iter().flat_map(|name| companions.read(name, parse).map(|map| named_by(&map, name))).flatten();
                inner.chain(maps.iter().cloned()).chain((!world.patterns.is_empty()).then(|| FOLDER.into())).collect()
            }
        }
    }

    pub fn read(&self, options: &MapOptions, companions: &Companions) -> Result<Draft, FormatError> {
        let mut library = Library::new(companions);
        let parts = match &self.0 {
            Root::Map(map) => vec![library.lone_part(map)],
            Root::World(world) => library.parts_of(&world.places(companions)?)?,
        };
        let unread: BTreeSet<_> = parts.iter().flat_map(|part| part.level.unread()).map(ToString::to_string).collect();
        let mut draft = guess::read(&Maps::new(&parts, options.anchor)?, options)
            .map_err(|error| error.noting((!unread.is_empty()).then(|| listed(&unread))))?;
        draft.warnings.extend(unread.iter().map(|cause| format!("{cause}, so what it says is left out")));
        Ok(draft)
    }
}
