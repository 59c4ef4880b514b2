//! The parts of an LDtk project that say where walls are.

use glam::{I64Vec2, IVec2};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Project {
    pub(super) defs: Definitions,
    /// Empty in a project with several worlds.
    #[serde(default)]
    pub(super) levels: Vec<Level>,
    #[serde(rename = "worldLayout")]
    pub(super) layout: Option<String>,
    #[serde(default)]
    pub(super) worlds: Vec<World>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
    #[serde(default)]
    pub entities: Vec<EntityDefinition>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct EntityDefinition {
    pub identifier: String,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub identifier: String,
    #[serde(default)]
    pub int_grid_values: Vec<ValueDefinition>,
    #[serde(default)]
    pub int_grid_values_groups: Vec<ValueGroup>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct ValueGroup {
    pub uid: i64,
    pub identifier: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct ValueDefinition {
    pub value: u32,
    pub identifier: Option<String>,
    #[serde(rename = "groupUid")]
    pub group: Option<i64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tileset {
    pub uid: i64,
    #[serde(default)]
    pub enum_tags: Vec<EnumTag>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct World {
    pub identifier: String,
    pub levels: Vec<Level>,
    #[serde(rename = "worldLayout")]
    pub layout: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    #[serde(default)]
    pub px_wid: i32,
    pub px_hei: i32,
    #[serde(default)]
    pub world_x: i32,
    #[serde(default)]
    pub world_y: i32,
    #[serde(default)]
    pub world_depth: i32,
    pub external_rel_path: Option<String>,
    /// The top one first. Absent where the level has a file of its own.
    pub layer_instances: Option<Vec<Layer>>,
}

impl Level {
    pub fn layers(&self) -> &[Layer] {
        self.layer_instances.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    pub width: u32,
    #[serde(rename = "__cHei")]
    pub height: u32,
    #[serde(rename = "__gridSize")]
    pub cell_size: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: i32,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset: Option<i64>,
    #[serde(rename = "intGridCsv", default)]
    pub values: Vec<u32>,
    #[serde(default)]
    grid_tiles: Vec<TileInstance>,
    #[serde(default)]
    auto_layer_tiles: Vec<TileInstance>,
    #[serde(rename = "entityInstances", default)]
    pub entities: Vec<Entity>,
}

impl Layer {
    pub fn is_int_grid(&self) -> bool {
        self.kind == "IntGrid"
    }

    pub fn has_entities(&self) -> bool {
        self.kind == "Entities"
    }

    pub fn offset(&self) -> I64Vec2 {
        IVec2::new(self.offset_x, self.offset_y).into()
    }

    pub fn tiles(&self) -> impl Iterator<Item = &TileInstance> {
        self.auto_layer_tiles.iter().chain(&self.grid_tiles)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct TileInstance {
    pub px: [i32; 2],
    /// Old projects have none.
    #[serde(rename = "t")]
    pub id: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub name: String,
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    /// The point of its box, from 0 to 1, that `px` places.
    #[serde(rename = "__pivot", default)]
    pub pivot: [f64; 2],
    pub px: [i32; 2],
    #[serde(default)]
    pub width: u32,
    #[serde(default)]
    pub height: u32,
    #[serde(rename = "fieldInstances", default)]
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub name: String,
    #[serde(rename = "__value", default)]
    pub value: serde_json::Value,
}
