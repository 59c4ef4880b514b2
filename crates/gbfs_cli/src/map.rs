//! The flags that choose a map.

use std::path::PathBuf;

use gbfs_core::Hexes;
use gbfs_formats::{FormatError, Legend, Map, MapFile, MapOptions};

use crate::Error;

#[derive(clap::Args)]
#[group(id = "map-flags")]
pub struct Arguments {
    /// A Tiled map or world, or an LDtk, PNG, Moving AI, 0/1 matrix or ASCII art file
    map: PathBuf,
    /// The Tiled or LDtk layer that holds the walls; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Map")]
    layer: Vec<String>,
    /// The LDtk level [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Map")]
    level: Option<String>,
    /// What the things in the file stand for, such as 'T=wall,~=5', '#2040c0=3' or 'layer:Roads=floor,cell:other=wall'
    ///
    /// An entry is KEY=wall, KEY=floor, KEY=COST or KEY=kind:N. A key is a symbol, a number, a colour or a name, or one of
    /// layer:PATH, class:NAME, name:NAME, tag:NAME, value:NAME, tile:ID, tile:shape, property:NAME, property:NAME:VALUE,
    /// cell:empty and cell:other. A + joins keys that must all hold.
    #[arg(long, allow_hyphen_values = true, help_heading = "Map")]
    legend: Option<Legend>,
    /// The property of solid layers, objects and tiles; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Map")]
    property: Vec<String>,
    /// The Tiled class of solid layers, objects and tiles; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Map")]
    class: Vec<String>,
    /// The name of solid Tiled objects or LDtk entities; may be repeated
    #[arg(long, help_heading = "Map")]
    name: Vec<String>,
    /// The tag of solid LDtk tiles and entities; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Map")]
    tag: Vec<String>,
    /// Join all levels of the LDtk level's world into one map
    #[arg(long, help_heading = "Map")]
    whole_world: bool,
    /// Take walls from the collision shapes of Tiled tiles
    #[arg(long, help_heading = "Map")]
    tile_shapes: bool,
    /// Take the cells as hexes, named by column and row: odd-r, even-r, odd-q or even-q
    #[arg(long, value_name = "LAYOUT", help_heading = "Map")]
    hex: Option<Hexes>,
}

impl Arguments {
    pub fn read(&self) -> Result<Map, Error> {
        let mut options = MapOptions::default().with_legend(self.legend.clone().unwrap_or_default());
        options = self.layer.iter().fold(options, MapOptions::with_layer);
        options = self.level.iter().fold(options, MapOptions::with_level);
        options = self.property.iter().fold(options, MapOptions::with_property);
        options = self.class.iter().fold(options, MapOptions::with_wall_class);
        options = self.name.iter().fold(options, MapOptions::with_wall_name);
        options = self.tag.iter().fold(options, MapOptions::with_wall_tag);
        if self.whole_world {
            options = options.with_whole_world();
        }
        if self.tile_shapes {
            options = options.with_tile_shapes();
        }
        let in_file = |error| format!("{}: {error}", self.map.display());
        let file = MapFile::open(&self.map).map_err(|error| match error {
            FormatError::Unreadable { .. } => error.to_string(),
            _ => in_file(error),
        })?;
        let mut map = file.to_map(&options).map_err(in_file)?;
        map.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        if let Some(hexes) = self.hex {
            map.grid.set_hexes(hexes);
        }
        Ok(map)
    }
}
