//! Looking up a tile by its global id.

use std::{borrow::Cow, collections::BTreeMap};

use super::{
    model::{TileInfo, TiledMap, Tileset},
    parse,
};
use crate::{FormatError, file::Companions};

/// Each tileset by its first id, or why it could not be read.
pub(super) struct Tilesets<'a>(BTreeMap<u32, Result<Cow<'a, Tileset>, FormatError>>);

#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub tileset: Option<&'a Tileset>,
    /// Only a tile about which something was said has this.
    pub info: Option<&'a TileInfo>,
}

impl<'a> Tilesets<'a> {
    pub fn new(map: &'a TiledMap, companions: &Companions) -> Self {
        let load = |tileset: &'a Tileset| match &tileset.source {
            Some(name) => companions.read(name, parse).map(Cow::Owned),
            None => Ok(Cow::Borrowed(tileset)),
        };
        Self(map.tilesets.iter().map(|tileset| (tileset.firstgid, load(tileset))).collect())
    }

    pub fn find(&self, id: u32) -> Result<Entry<'_>, &FormatError> {
        let Some((first, tileset)) = self.0.range(..=id).next_back() else { return Ok(Entry::default()) };
        let tileset = tileset.as_deref()?;
        Ok(Entry { tileset: Some(tileset), info: tileset.tiles.iter().find(|tile| tile.id == id - first) })
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().flat_map(|tileset| &tileset.tiles).map(|tile| tile.class.as_str())
    }
}
