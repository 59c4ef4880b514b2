//! Which map to take from a file.

use crate::{
    FormatError, Legend,
    offers::{Offer, quoted},
};

/// Which map to take from a file. The default follows the usual conventions.
///
/// An option that means nothing for a file's format is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapOptions {
    pub(crate) level: Option<String>,
    pub(crate) whole_world: bool,
    pub(crate) world_position: bool,
    pub(crate) walls: WallRule,
    pub(crate) legend: Legend,
}

/// What marks the walls. Anything that one of the fields names is a wall.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WallRule {
    pub layers: Vec<String>,
    pub properties: Vec<String>,
    pub classes: Vec<String>,
    pub names: Vec<String>,
    pub tags: Vec<String>,
    pub tile_shapes: bool,
}

impl WallRule {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn lists(&self) -> [(Offer, &[String]); 5] {
        [
            (Offer::Layer, &self.layers),
            (Offer::Property, &self.properties),
            (Offer::Class, &self.classes),
            (Offer::Name, &self.names),
            (Offer::Tag, &self.tags),
        ]
    }
}

impl std::fmt::Display for WallRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lists = self.lists().into_iter().filter(|(_, names)| !names.is_empty());
        let mut parts: Vec<_> = lists
            .map(|(kind, names)| format!("the {} {}", kind.words()[usize::from(names.len() > 1)], quoted(names)))
            .collect();
        parts.extend(self.tile_shapes.then(|| "the tiles' collision shapes".to_owned()));
        f.write_str(&if parts.is_empty() { "the legend".into() } else { parts.join(" and ") })
    }
}

/// The options that only some formats have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Choice(Offer),
    World,
}

impl MapOptions {
    /// For LDtk, the level: by name, by `World/Level` or by iid. The default is the first.
    #[must_use]
    pub fn with_level(mut self, level: impl Into<String>) -> Self {
        self.level = Some(level.into());
        self
    }

    /// For LDtk, joins all levels that share the level's world and depth into one map. What lies between them is wall.
    #[must_use]
    pub fn with_whole_world(mut self) -> Self {
        self.whole_world = true;
        self
    }

    /// For LDtk and Tiled worlds, lays the map out where it lies in its world, and not with its corner at the origin.
    #[must_use]
    pub fn at_world_position(mut self) -> Self {
        self.world_position = true;
        self
    }

    /// For Tiled and LDtk, a layer that holds the walls. Call it again to add another.
    #[must_use]
    pub fn with_layer(mut self, layer: impl Into<String>) -> Self {
        self.walls.layers.push(layer.into());
        self
    }

    /// For Tiled, makes walls of the layers, objects and tiles on which this property is true.
    ///
    /// A member of a class property is named with a dot, as in `body.solid`.
    #[must_use]
    pub fn with_property(mut self, property: impl Into<String>) -> Self {
        self.walls.properties = vec![property.into()];
        self
    }

    /// For Tiled, makes walls of the layers, objects and tiles of this class. Call it again to add another.
    #[must_use]
    pub fn with_wall_class(mut self, class: impl Into<String>) -> Self {
        self.walls.classes.push(class.into());
        self
    }

    /// Makes walls of the Tiled objects or LDtk entities with this name. Call it again to add another.
    #[must_use]
    pub fn with_wall_name(mut self, name: impl Into<String>) -> Self {
        self.walls.names.push(name.into());
        self
    }

    /// For LDtk, makes walls of the tiles and entities with this tag. Call it again to add another.
    #[must_use]
    pub fn with_wall_tag(mut self, tag: impl Into<String>) -> Self {
        self.walls.tags.push(tag.into());
        self
    }

    /// For Tiled, makes walls of the cells whose centre a tile's collision shapes cover.
    #[must_use]
    pub fn with_tile_shapes(mut self) -> Self {
        self.walls.tile_shapes = true;
        self
    }

    /// Says what the file's own marks stand for.
    #[must_use]
    pub fn with_legend(mut self, legend: Legend) -> Self {
        self.legend = legend;
        self
    }

    pub(crate) fn allow_only(&self, known: &[Setting], format: &str) -> Result<(), FormatError> {
        let choices =
            [(Offer::Level, self.level.is_some() || self.whole_world), (Offer::TileShapes, self.walls.tile_shapes)];
        let choices = self.walls.lists().map(|(kind, names)| (kind, !names.is_empty())).into_iter().chain(choices);
        let mut settings = choices.map(|(kind, is_set)| (Setting::Choice(kind), is_set, kind.words()[1])).chain([(
            Setting::World,
            self.world_position,
            "world positions",
        )]);
        match settings.find(|(setting, is_set, _)| *is_set && !known.contains(setting)) {
            Some((.., name)) => Err(FormatError::Options(format!("{format} has no {name} to choose from"))),
            None => Ok(()),
        }
    }
}
