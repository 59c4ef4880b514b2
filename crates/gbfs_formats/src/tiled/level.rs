//! A map together with the tilesets and templates that it names.

use std::{borrow::Cow, collections::BTreeMap, rc::Rc};

use glam::{DVec2, dvec2};

use super::{
    data::Gid,
    lineage::Lineage,
    model::{Object, Place, Template, TileInfo, TiledMap, Tileset},
    parse,
};
use crate::{
    FormatError,
    companions::{Companions, beside},
};

/// One map of a world, or a map by itself.
pub(super) struct Part<'a> {
    pub level: Rc<Level<'a>>,
    /// Of its upper left corner, in pixels.
    pub position: DVec2,
}

impl Part<'_> {
    pub fn layers(&self) -> Vec<Lineage<'_>> {
        Lineage::of_all(&self.level.map.layers, &[])
    }
}

pub(super) struct Level<'a> {
    pub map: Cow<'a, TiledMap>,
    pub tilesets: Tilesets,
    templates: BTreeMap<String, Result<(Object, Tilesets), FormatError>>,
}

/// Each tileset by its first id, or why it could not be read.
pub(super) struct Tilesets(BTreeMap<u32, Result<Rc<Tileset>, FormatError>>);

/// What is known of one tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub tileset: Option<&'a Tileset>,
    /// Only a tile about which something was said has this.
    pub info: Option<&'a TileInfo>,
}

impl Tilesets {
    pub fn find(&self, gid: Gid) -> Result<Entry<'_>, &FormatError> {
        let found = self.0.range(..=gid.id()).next_back().filter(|_| gid.id() != 0);
        let Some((first, tileset)) = found else { return Ok(Entry::default()) };
        let tileset = tileset.as_deref()?;
        Ok(Entry { tileset: Some(tileset), info: tileset.tiles.get(&(gid.id() - first)) })
    }
}

impl Level<'_> {
    /// An object with all that its template says, and the tilesets that number its tile.
    pub fn resolve<'a>(&'a self, object: &'a Object) -> Result<(Cow<'a, Object>, &'a Tilesets), &'a FormatError> {
        let Some(name) = &object.template else { return Ok((Cow::Borrowed(object), &self.tilesets)) };
        let (template, tilesets) = self.templates[name].as_ref()?;
        Ok((Cow::Owned(object.over(template)), if object.gid.is_some() { &self.tilesets } else { tilesets }))
    }

    pub fn all_tilesets(&self) -> impl Iterator<Item = &Result<Rc<Tileset>, FormatError>> {
        let of_templates = self.templates.values().flatten().flat_map(|(_, tilesets)| tilesets.0.values());
        self.tilesets.0.values().chain(of_templates)
    }

    /// Why each file that could not be read was not.
    pub fn unread(&self) -> impl Iterator<Item = &FormatError> {
        let templates = self.templates.values().filter_map(|template| template.as_ref().err());
        self.all_tilesets().filter_map(|tileset| tileset.as_ref().err()).chain(templates)
    }

    /// The map's own id for a tile of one of its templates, if it has that tileset too.
    pub fn id_of(&self, gid: Gid, tilesets: &Tilesets) -> Option<u32> {
        if std::ptr::eq(tilesets, &self.tilesets) {
            return Some(gid.id()).filter(|&id| id != 0);
        }
        let (first, tileset) = tilesets.0.range(..=gid.id()).next_back()?;
        let is_same = |own: &Result<Rc<Tileset>, FormatError>| match (own, tileset) {
            (Ok(own), Ok(tileset)) => Rc::ptr_eq(own, tileset),
            (own, tileset) => own.as_ref().err() == tileset.as_ref().err(),
        };
        self.tilesets.0.iter().find(|(_, own)| is_same(own))?.0.checked_add(gid.id() - first)
    }
}

/// Parses each companion once, however many files name it.
pub(super) struct Library<'a> {
    companions: &'a Companions,
    tilesets: BTreeMap<String, Result<Rc<Tileset>, FormatError>>,
}

impl<'a> Library<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self { companions, tilesets: BTreeMap::new() }
    }

    pub fn lone_part(&mut self, map: &'a TiledMap) -> Part<'a> {
        Part { level: self.level(Cow::Borrowed(map), ""), position: DVec2::ZERO }
    }

    pub fn parts_of(&mut self, places: &[Place]) -> Result<Vec<Part<'a>>, FormatError> {
        let (mut parts, mut levels) = (Vec::new(), BTreeMap::new());
        for place in places {
            let name = &place.file_name;
            if !levels.contains_key(name) {
                levels.insert(name, self.level(Cow::Owned(self.companions.read(name, parse)?), name));
            }
            parts.push(Part { level: levels[name].clone(), position: dvec2(place.x.into(), place.y.into()) });
        }
        Ok(parts)
    }

    fn level(&mut self, map: Cow<'a, TiledMap>, path: &str) -> Rc<Level<'a>> {
        let tilesets = self.tilesets(&map.tilesets, path);
        let load = |name: &str| {
            let path = beside(path, name);
            let template = self.companions.read(&path, parse::<Template>);
            (
                name.to_owned(),
                template.map(|template| (template.object, self.tilesets(template.tileset.as_slice(), &path))),
            )
        };
        Rc::new(Level { templates: map.template_names().into_iter().map(load).collect(), map, tilesets })
    }

    fn tilesets(&mut self, named: &[Tileset], owner: &str) -> Tilesets {
        let mut load = |tileset: &Tileset| match &tileset.source {
            Some(name) => {
                let read = |path: &String| {
                    self.companions.read(path, parse).and_then(|tileset| completed(tileset, path, self.companions))
                };
                self.tilesets.entry(beside(owner, name)).or_insert_with_key(read).clone()
            }
            None => completed(tileset.clone(), owner, self.companions),
        };
        Tilesets(named.iter().map(|tileset| (tileset.firstgid, load(tileset))).collect())
    }
}

/// Moves the properties of a tileset from before Tiled 1.2 to its tiles, and fills in its shapes from their templates.
fn completed(mut tileset: Tileset, path: &str, companions: &Companions) -> Result<Rc<Tileset>, FormatError> {
    let mut templates = BTreeMap::new();
    for object in tileset.tiles.values_mut().flat_map(|tile| &mut tile.objectgroup.objects) {
        if let Some(name) = &object.template {
            let template =
                templates.entry(beside(path, name)).or_insert_with_key(|name| companions.read(name, parse::<Template>));
            *object = object.over(&template.as_ref().map_err(Clone::clone)?.object);
        }
    }
    for (id, properties) in std::mem::take(&mut tileset.tileproperties) {
        if let Ok(id) = id.parse() {
            tileset.tiles.entry(id).or_default().properties = properties;
        }
    }
    Ok(Rc::new(tileset))
}
