//! Which map to take from a file.

use crate::{FormatError, Legend};

/// The layer names that mean walls, in any letter case, where no option says otherwise.
const WALL_LAYERS: [&str; 4] = ["collision", "collisions", "walls", "solid"];

pub(crate) fn is_usual_wall_layer(name: &str) -> bool {
    WALL_LAYERS.iter().any(|usual| name.trim().eq_ignore_ascii_case(usual))
}

/// Which map to take from a file. The default follows the usual conventions.
///
/// An option that means nothing for a file's format is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapOptions {
    pub(crate) level: Option<String>,
    pub(crate) layers: Vec<String>,
    pub(crate) property: Option<String>,
    pub(crate) tile_shapes: bool,
    pub(crate) legend: Legend,
}

/// The options that only some formats have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Level,
    Layer,
    Property,
    TileShapes,
}

impl MapOptions {
    /// For LDtk, the level: by name, by `World/Level` or by iid. The default is the first.
    #[must_use]
    pub fn with_level(mut self, level: impl Into<String>) -> Self {
        self.level = Some(level.into());
        self
    }

    /// For Tiled and LDtk, a layer that holds the walls. Call it again to add another.
    #[must_use]
    pub fn with_layer(mut self, layer: impl Into<String>) -> Self {
        self.layers.push(layer.into());
        self
    }

    /// For Tiled, makes walls of the layers, objects and tiles on which this property is true.
    #[must_use]
    pub fn with_property(mut self, property: impl Into<String>) -> Self {
        self.property = Some(property.into());
        self
    }

    /// For Tiled, makes walls of the cells whose centre a tile's collision shapes cover.
    #[must_use]
    pub fn with_tile_shapes(mut self) -> Self {
        self.tile_shapes = true;
        self
    }

    /// Says what the file's own marks stand for.
    #[must_use]
    pub fn with_legend(mut self, legend: Legend) -> Self {
        self.legend = legend;
        self
    }

    pub(crate) fn allow_only(&self, known: &[Setting], format: &str) -> Result<(), FormatError> {
        let settings = [
            (Setting::Level, self.level.is_some(), "levels"),
            (Setting::Layer, !self.layers.is_empty(), "layers"),
            (Setting::Property, self.property.is_some(), "properties"),
            (Setting::TileShapes, self.tile_shapes, "tile shapes"),
        ];
        match settings.into_iter().find(|(setting, is_set, _)| *is_set && !known.contains(setting)) {
            Some((.., name)) => Err(FormatError::Options(format!("{format} has no {name} to choose from"))),
            None => Ok(()),
        }
    }
}
