//! LDtk projects: the IntGrid layers of one level.

use std::collections::BTreeMap;

use gbfs_core::{Grid, GridLayout, IVec2, Tile};
use glam::vec3;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    FormatError, Legend, Map, MapOptions,
    file::Companions,
    options::{Setting, is_usual_wall_layer},
};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Project {
    defs: Definitions,
    /// Empty in a project with several worlds.
    #[serde(default)]
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Clone, Debug, Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerDefinition {
    identifier: String,
    #[serde(default)]
    int_grid_values: Vec<ValueDefinition>,
}

#[derive(Clone, Debug, Deserialize)]
struct ValueDefinition {
    value: u32,
    identifier: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    #[serde(default)]
    iid: String,
    px_hei: i32,
    external_rel_path: Option<String>,
    /// Absent where the level has a file of its own.
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "__gridSize")]
    cell_size: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: i32,
    #[serde(rename = "intGridCsv", default)]
    values: Vec<u32>,
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    serde_json::from_str(text).map_err(|error| FormatError::damaged("the LDtk file", error))
}

impl Project {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        parse(text)
    }

    pub fn companion_names(&self) -> Vec<String> {
        self.levels().filter_map(|(_, level)| level.external_rel_path.clone()).collect()
    }

    pub fn to_map(&self, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
        options.allow_only(&[Setting::Level, Setting::Layer], "an LDtk project")?;
        let mut level = self.level(options.level.as_deref())?;
        let external: Level;
        if let (None, Some(path)) = (&level.layer_instances, &level.external_rel_path) {
            external = companions.read(path, parse)?;
            level = &external;
        }
        let layers = level.wall_layers(&options.layers)?;
        let meanings = self.meanings(&layers, &options.legend)?;

        let top = layers[0];
        Grid::check_size(top.width, top.height)?;
        for layer in &layers {
            if layer.placement() != top.placement() {
                return Err(FormatError::Options(format!(
                    "the layers {:?} and {:?} lie on different grids",
                    top.name, layer.name
                )));
            }
            if layer.values.len() != (top.width * top.height) as usize || layer.cell_size == 0 {
                let cause = format!(
                    "it has {} values for {}x{} cells of size {}",
                    layer.values.len(),
                    top.width,
                    top.height,
                    layer.cell_size
                );
                return Err(FormatError::damaged(&format!("the layer {:?}", layer.name), cause));
            }
        }
        let grid = Grid::from_fn(top.width, top.height, |cell| {
            let index = cell.y as usize * top.width as usize + cell.x as usize;
            let tiles = layers.iter().zip(&meanings).filter_map(|(layer, meanings)| {
                let value = layer.values[index];
                meanings.get(&value).copied().or((value != 0).then(|| options.legend.unlisted()))
            });
            tiles.reduce(|upper, lower| if lower == Tile::Wall { lower } else { upper }).unwrap_or(Tile::FLOOR)
        })?;
        let corner = vec3(top.offset_x as f32, level.px_hei as f32 - top.offset_y as f32, 0.0);
        Ok(Map {
            grid,
            layout: Some(GridLayout::xy(top.cell_size as f32).with_origin(corner)),
            first_cell: IVec2::ZERO,
        })
    }

    /// Every level, with its full name.
    fn levels(&self) -> impl Iterator<Item = (String, &Level)> + Clone {
        let in_worlds = self.worlds.iter().flat_map(|world| {
            world.levels.iter().map(|level| (format!("{}/{}", world.identifier, level.identifier), level))
        });
        self.levels.iter().map(|level| (level.identifier.clone(), level)).chain(in_worlds)
    }

    fn level(&self, wanted: Option<&str>) -> Result<&Level, FormatError> {
        let refusal = |problem: String| FormatError::choose(problem, "levels", self.levels().map(|(name, _)| name));
        let Some(wanted) = wanted else {
            return self.levels().next().map(|(_, level)| level).ok_or_else(|| refusal("there is no level".into()));
        };
        let mut named = self
            .levels()
            .filter(|(name, level)| [name, &level.identifier, &level.iid].iter().any(|name| *name == wanted));
        match (named.next(), named.next()) {
            (Some((_, level)), None) => Ok(level),
            (Some(_), Some(_)) => Err(refusal(format!("several worlds have a level {wanted:?}"))),
            (None, _) => Err(refusal(format!("there is no level {wanted:?}"))),
        }
    }

    /// For each layer, the tile of each value that the legend names.
    fn meanings(&self, layers: &[&Layer], legend: &Legend) -> Result<Vec<BTreeMap<u32, Tile>>, FormatError> {
        let values_of = |layer: &Layer| {
            let definition = self.defs.layers.iter().find(|definition| definition.identifier == layer.name);
            definition.map_or(&[][..], |definition| &definition.int_grid_values)
        };
        let mut meanings = vec![BTreeMap::new(); layers.len()];
        for (key, tile) in legend.entries() {
            let is_named =
                |value: &&ValueDefinition| value.identifier.as_deref() == Some(key) || key.parse() == Ok(value.value);
            let mut is_used = false;
            for (layer, meanings) in layers.iter().zip(&mut meanings) {
                let value =
                    values_of(layer).iter().find(is_named).map(|value| value.value).or((key == "0").then_some(0));
                meanings.extend(value.map(|value| (value, tile)));
                is_used |= value.is_some();
            }
            if !is_used {
                let values = layers.iter().flat_map(|layer| values_of(layer));
                let names = values.map(|value| value.identifier.clone().unwrap_or_else(|| value.value.to_string()));
                return Err(FormatError::choose(format!("there is no IntGrid value {key:?}"), "values", names));
            }
        }
        Ok(meanings)
    }
}

impl Level {
    /// At least one layer: those named, or else those with a usual name, or else the only one.
    fn wall_layers(&self, named: &[String]) -> Result<Vec<&Layer>, FormatError> {
        let all: Vec<_> = self.layer_instances.iter().flatten().filter(|layer| layer.kind == "IntGrid").collect();
        let refusal =
            |problem: String| FormatError::choose(problem, "IntGrid layers", all.iter().map(|layer| &layer.name));
        if !named.is_empty() {
            let find = |name: &String| all.iter().copied().find(|layer| layer.name.eq_ignore_ascii_case(name));
            return named
                .iter()
                .map(|name| find(name).ok_or_else(|| refusal(format!("there is no layer {name:?}"))))
                .collect();
        }
        let usual: Vec<_> =
            all.iter().copied().filter(|layer| all.len() == 1 || is_usual_wall_layer(&layer.name)).collect();
        if usual.is_empty() { Err(refusal("name the layer that holds the walls".into())) } else { Ok(usual) }
    }
}

impl Layer {
    fn placement(&self) -> impl PartialEq {
        (self.width, self.height, self.cell_size, self.offset_x, self.offset_y)
    }
}
