//! The parts of a Tiled file that say where walls are, named as in its JSON form.

use glam::{DVec2, dvec2};
use serde::Deserialize;
use serde_json::Value;

use crate::FormatError;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct TiledMap {
    pub(super) orientation: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) tilewidth: u32,
    pub(super) tileheight: u32,
    #[serde(default)]
    pub(super) infinite: bool,
    #[serde(default)]
    pub(super) tilesets: Vec<Tileset>,
    #[serde(default)]
    pub(super) layers: Vec<Layer>,
}

/// A layer of any kind. The fields of the other kinds are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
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
    pub firstgid: u32,
    pub source: Option<String>,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tiles: Vec<TileInfo>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct TileInfo {
    pub id: u32,
    #[serde(alias = "type")]
    pub class: String,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
    pub properties: Properties,
    /// Its collision shapes.
    pub objectgroup: Layer,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub template: Option<String>,
    #[serde(alias = "type")]
    pub class: String,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub properties: Properties,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub object: Object,
}

impl Tileset {
    /// The point of its picture, from 0 to 1, by which a tile object is placed, if the tileset names one.
    pub fn anchor(&self) -> Option<DVec2> {
        let name = Some(&self.objectalignment).filter(|name| !["", "unspecified"].contains(&name.as_str()))?;
        let along = |low, high| 0.5 * (1.0 - f64::from(name.contains(low)) + f64::from(name.contains(high)));
        Some(dvec2(along("left", "right"), along("top", "bottom")))
    }

    pub fn size_of(&self, tile: &TileInfo) -> DVec2 {
        dvec2(tile.imagewidth.unwrap_or(self.tilewidth), tile.imageheight.unwrap_or(self.tileheight))
    }
}

impl Object {
    /// Fills in what this object leaves to its template.
    pub fn over(&self, template: Self) -> Self {
        Self {
            template: None,
            class: if self.class.is_empty() { template.class } else { self.class.clone() },
            polyline: self.polyline.clone().or(template.polyline),
            width: self.width.or(template.width),
            height: self.height.or(template.height),
            rotation: self.rotation.or(template.rotation),
            // A template numbers its tile by a tileset of its own, so only the fact that it is one carries over.
            gid: self.gid.or(template.gid.map(|_| 0)),
            ellipse: self.ellipse || template.ellipse,
            capsule: self.capsule || template.capsule,
            polygon: self.polygon.clone().or(template.polygon),
            properties: Properties([&self.properties.0[..], &template.properties.0].concat()),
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

#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Properties(Vec<Property>);

#[derive(Clone, Debug, Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: Value,
}

impl Properties {
    /// As text, since XML has no other kind of value.
    fn get(&self, name: &str) -> Option<String> {
        let value = &self.0.iter().find(|property| property.name.eq_ignore_ascii_case(name))?.value;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1")
    }

    pub fn cost(&self) -> Result<Option<u8>, FormatError> {
        let Some(value) = self.get("cost") else { return Ok(None) };
        let cost = value.parse().ok().filter(|cost: &f64| cost.fract() == 0.0 && (1.0..=255.0).contains(cost));
        let refusal = || {
            FormatError::Damaged(format!("the property \"cost\" is {value:?}: it must be a whole number from 1 to 255"))
        };
        cost.map(|cost| Some(cost as u8)).ok_or_else(refusal)
    }
}
