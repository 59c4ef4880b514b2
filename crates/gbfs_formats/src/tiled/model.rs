//! The parts of a Tiled file that say where walls are, named as in its JSON form.

use std::collections::BTreeMap;

use glam::{DVec2, dvec2};
use serde::{Deserialize, Deserializer, de::IgnoredAny};

use super::properties::Properties;

#[derive(Clone, Debug, Deserialize)]
pub(super) struct World {
    #[serde(default)]
    pub maps: Vec<Place>,
    #[serde(default)]
    pub patterns: Vec<Pattern>,
}

/// Places each file whose name it matches, by the two numbers that it captures there.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pattern {
    pub regexp: String,
    pub multiplier_x: Option<i32>,
    pub multiplier_y: Option<i32>,
    #[serde(default)]
    pub offset_x: i32,
    #[serde(default)]
    pub offset_y: i32,
}

/// Where one map lies in a world, in pixels.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Place {
    pub file_name: String,
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct TiledMap {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    #[serde(default)]
    pub hexsidelength: u32,
    #[serde(default)]
    pub staggeraxis: String,
    #[serde(default)]
    pub staggerindex: String,
    #[serde(default)]
    pub skewx: f64,
    #[serde(default)]
    pub skewy: f64,
    #[serde(default)]
    pub infinite: bool,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
    #[serde(default)]
    pub layers: Vec<Layer>,
}

/// A layer of any kind. The fields of the other kinds are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
    pub class: String,
    pub offsetx: f64,
    pub offsety: f64,
    pub properties: Properties,
    pub encoding: String,
    pub compression: String,
    pub width: u32,
    pub height: u32,
    pub data: Option<Data>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Data,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "tile data must be text or a list of tile numbers")]
pub(super) enum Data {
    Encoded(String),
    Plain(Vec<u32>),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub name: String,
    pub firstgid: u32,
    pub source: Option<String>,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    pub grid: Option<TileGrid>,
    #[serde(deserialize_with = "tiles_by_id")]
    pub tiles: BTreeMap<u32, TileInfo>,
    /// Where Tiled kept the tiles' properties before 1.2.
    pub tileproperties: BTreeMap<String, Properties>,
}

impl Tileset {
    /// Those of its tiles' collision shapes.
    pub fn template_names(&self) -> impl Iterator<Item = &str> {
        self.tiles.values().flat_map(|tile| &tile.objectgroup.objects).filter_map(|object| object.template.as_deref())
    }
}

/// The grid that a tileset's collision shapes are drawn on.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct TileGrid {
    pub orientation: String,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct TileInfo {
    id: u32,
    class: String,
    r#type: String,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
    /// Of the part of its image that it shows.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub properties: Properties,
    /// Its collision shapes.
    pub objectgroup: Layer,
}

impl TileInfo {
    pub fn class(&self) -> &str {
        either(&self.class, &self.r#type)
    }
}

/// Tiled 1.9 wrote `class`, and all others write `type`.
fn either<'a>(first: &'a str, second: &'a str) -> &'a str {
    if first.is_empty() { second } else { first }
}

fn tiles_by_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<u32, TileInfo>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a tileset's tiles must be a list of tiles")]
    enum Saved {
        List(Vec<TileInfo>),
        /// As Tiled wrote them before 1.2.
        ById(BTreeMap<String, TileInfo>),
    }
    match Saved::deserialize(deserializer)? {
        Saved::List(tiles) => Ok(tiles.into_iter().map(|tile| (tile.id, tile)).collect()),
        Saved::ById(tiles) => {
            tiles.into_iter().map(|(id, tile)| Ok((id.parse().map_err(serde::de::Error::custom)?, tile))).collect()
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub template: Option<String>,
    pub name: String,
    class: String,
    r#type: String,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub text: Option<IgnoredAny>,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub properties: Properties,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub object: Object,
    /// The one that numbers the object's tile.
    pub tileset: Option<Tileset>,
}

impl Object {
    pub fn class(&self) -> &str {
        either(&self.class, &self.r#type)
    }

    pub fn size(&self) -> DVec2 {
        dvec2(self.width.unwrap_or(0.0), self.height.unwrap_or(0.0))
    }

    /// Fills in what this object leaves to its template.
    pub fn over(&self, template: &Self) -> Self {
        Self {
            template: None,
            name: either(&self.name, &template.name).into(),
            class: either(self.class(), template.class()).into(),
            r#type: String::new(),
            width: self.width.or(template.width),
            height: self.height.or(template.height),
            rotation: self.rotation.or(template.rotation),
            gid: self.gid.or(template.gid),
            ellipse: self.ellipse || template.ellipse,
            capsule: self.capsule || template.capsule,
            text: self.text.or(template.text),
            polygon: self.polygon.clone().or_else(|| template.polygon.clone()),
            polyline: self.polyline.clone().or_else(|| template.polyline.clone()),
            properties: self.properties.over(&template.properties),
            ..*self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) struct Point {
    x: f64,
    y: f64,
}

impl From<Point> for DVec2 {
    fn from(point: Point) -> Self {
        dvec2(point.x, point.y)
    }
}
