//! Tiled maps and worlds, in XML or JSON.

mod canvas;
mod choose;
mod data;
mod level;
mod lineage;
mod model;
mod paint;
mod picture;
mod properties;
mod shape;
mod xml;

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use self::{
    level::Library,
    model::{Template, TiledMap, World},
};
use crate::{
    FormatError, Map, MapOptions,
    companions::{Companions, beside},
    format::from_json,
    offers::Offer,
    options::Setting,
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
        let world: World = from_json(text, "the Tiled world")?;
        if !world.patterns.is_empty() {
            return Err(FormatError::Unsupported(
                "worlds that find their maps by a pattern (list them under \"maps\")".into(),
            ));
        }
        Ok(Self(Root::World(world)))
    }

    pub fn companion_names(&self, companions: &Companions) -> Vec<String> {
        let named_by = |map: &TiledMap, owner: &str| {
            let mut names: Vec<_> =
                map.tilesets.iter().flat_map(|tileset| &tileset.source).map(|name| beside(owner, name)).collect();
            for name in map.template_names().into_iter().map(|name| beside(owner, name)) {
                let tileset =
                    companions.read(&name, parse::<Template>).ok().and_then(|template| template.tileset?.source);
                names.extend(tileset.map(|source| beside(&name, &source)).into_iter().chain([name.clone()]));
            }
            names
        };
        match &self.0 {
            Root::Map(map) => named_by(map, ""),
            Root::World(world) => {
                let maps: BTreeSet<_> = world.maps.iter().map(|place| place.file_name.clone()).collect();
                let inner =
                    maps.iter().flat_map(|name| companions.read(name, parse).map(|map| named_by(&map, name))).flatten();
                inner.chain(maps.iter().cloned()).collect()
            }
        }
    }

    pub fn to_map(&self, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
        let choices =
            [Offer::Layer, Offer::Property, Offer::Class, Offer::Name, Offer::TileShapes].map(Setting::Choice);
        let mut library = Library::new(companions);
        let parts = match &self.0 {
            Root::Map(map) => {
                options.allow_only(&choices, "a Tiled map")?;
                vec![library.lone_part(map)]
            }
            Root::World(world) => {
                options.allow_only(&[&choices[..], &[Setting::World]].concat(), "a Tiled world")?;
                library.parts_of(world)?
            }
        };
        choose::choose_walls(&parts, options)
    }
}
