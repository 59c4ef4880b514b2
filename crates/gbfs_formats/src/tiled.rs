//! Tiled maps, in XML or JSON.

mod canvas;
mod data;
mod lineage;
mod model;
mod paint;
mod shape;
mod tilesets;
mod xml;

use serde::de::DeserializeOwned;

use self::model::Layer;
pub(crate) use self::model::TiledMap;
use crate::{FormatError, Map, MapOptions, file::Companions, options::Setting};

/// Reads a map, tileset or template. XML is turned into the shape that Tiled's JSON has.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    let parsed = match text.trim_start() {
        text if text.starts_with('<') => serde_json::from_value(xml::to_json(text)?),
        _ => serde_json::from_str(text),
    };
    parsed.map_err(|error| FormatError::damaged("the Tiled file", error))
}

impl TiledMap {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        parse(text)
    }

    pub fn companion_names(&self) -> Vec<String> {
        fn templates(layer: &Layer) -> Vec<String> {
            let own = layer.objects.iter().filter_map(|object| object.template.clone());
            own.chain(layer.layers.iter().flat_map(templates)).collect()
        }
        let tilesets = self.tilesets.iter().filter_map(|tileset| tileset.source.clone());
        tilesets.chain(self.layers.iter().flat_map(templates)).collect()
    }

    pub fn to_map(&self, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
        options.allow_only(&[Setting::Layer, Setting::Property, Setting::TileShapes], "a Tiled map")?;
        paint::paint(self, options, companions)
    }
}
