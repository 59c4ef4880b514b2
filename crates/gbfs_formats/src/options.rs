//! Which map to take from a file.

use std::fmt;

use gbfs_core::Tile;

use crate::{
    label::Label,
    legend::{Entry, Legend},
};

/// Which map to take from a file. The default takes the walls from the usual names, and refuses a file that leaves doubt.
///
/// A [`Legend`] can say all there is to say about walls. The other methods that name walls are short forms of its
/// entries. An option that means nothing for a file's format is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapOptions {
    pub(crate) level: Option<String>,
    pub(crate) whole_world: bool,
    pub(crate) anchor: Anchor,
    /// The short forms. The legend comes before them.
    walls: Vec<Label>,
    pub(crate) legend: Legend,
}

/// What lies at the origin of a map's layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Anchor {
    #[default]
    LowerLeft,
    Centre,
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
        self.anchor = Anchor::World;
        self
    }

    /// For Tiled, lays the map out with its centre at the origin, as `TilemapAnchor::Center` draws it.
    #[must_use]
    pub fn centered(mut self) -> Self {
        self.anchor = Anchor::Centre;
        self
    }

    /// Short for `layer:NAME=wall`: makes walls of all that is in a layer or group. It takes a name or a path.
    #[must_use]
    pub fn with_layer(self, layer: impl Into<String>) -> Self {
        self.with_walls(Label::Layer(layer.into()))
    }

    /// Short for `property:NAME=wall`: makes walls of the layers, objects and tiles that have this property, unless it is false.
    ///
    /// A member of a class property is named with a dot, as in `body.solid`.
    #[must_use]
    pub fn with_property(self, property: impl Into<String>) -> Self {
        self.with_walls(Label::Property(property.into(), None))
    }

    /// Short for `class:NAME=wall`: makes walls of the Tiled layers, objects and tiles of this class.
    #[must_use]
    pub fn with_wall_class(self, class: impl Into<String>) -> Self {
        self.with_walls(Label::Class(class.into()))
    }

    /// Short for `name:NAME=wall`: makes walls of the Tiled objects or LDtk entities with this name.
    #[must_use]
    pub fn with_wall_name(self, name: impl Into<String>) -> Self {
        self.with_walls(Label::Name(name.into()))
    }

    /// Short for `tag:NAME=wall`: makes walls of the LDtk tiles and entities with this tag.
    #[must_use]
    pub fn with_wall_tag(self, tag: impl Into<String>) -> Self {
        self.with_walls(Label::Tag(tag.into()))
    }

    /// Short for `tile:shape=wall`: makes walls of the collision shapes of Tiled's tiles.
    #[must_use]
    pub fn with_tile_shapes(self) -> Self {
        self.with_walls(Label::Shape)
    }

    /// Says what the things in the file stand for.
    #[must_use]
    pub fn with_legend(mut self, legend: Legend) -> Self {
        self.legend = legend;
        self
    }

    fn with_walls(mut self, label: Label) -> Self {
        if !self.walls.contains(&label) {
            self.walls.push(label);
        }
        self
    }

    /// With the entries of `more` too, in their short forms where they have one.
    pub(crate) fn and(&self, more: &Legend) -> Self {
        more.0.iter().fold(self.clone(), |mut options, entry| match (&entry.key[..], entry.tile) {
            ([label], Some(Tile::Wall)) if flag_of(label).is_some() => options.with_walls(label.clone()),
            (key, tile) => {
                options.legend = options.legend.with_key(key, tile.unwrap_or(Tile::FLOOR));
                options
            }
        })
    }

    /// Those of the legend, and then the short forms.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let short =
            self.walls.iter().map(|label| Entry { key: vec![label.clone()], tile: Some(Tile::Wall), kind: None });
        self.legend.0.iter().cloned().chain(short).collect()
    }
}

fn flag_of(label: &Label) -> Option<String> {
    match label {
        Label::Layer(name)
        | Label::Class(name)
        | Label::Name(name)
        | Label::Tag(name)
        | Label::Property(name, None) => Some(flag(label.parts().0, name)),
        Label::Shape => Some("--tile-shapes".into()),
        _ => None,
    }
}

/// As a shell takes it.
fn flag(name: &str, value: &str) -> String {
    let is_plain =
        !value.is_empty() && value.chars().all(|symbol| symbol.is_alphanumeric() || "_-./:=,+".contains(symbol));
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    if is_plain {
        format!("--{name}{joint}{value}")
    } else {
        format!("--{name}{joint}'{}'", value.replace('\'', r"'\''"))
    }
}

impl fmt::Display for MapOptions {
    /// Prints the flags of the `gbfs` command that choose the same cells.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let legend = (!self.legend.0.is_empty()).then(|| flag("legend", &self.legend.to_string()));
        let world =
            self.level.iter().map(|level| flag("level", level)).chain(self.whole_world.then(|| "--whole-world".into()));
        f.write_str(&world.chain(self.walls.iter().filter_map(flag_of)).chain(legend).collect::<Vec<_>>().join(" "))
    }
}

/// One way to read a file whose walls are in doubt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The options that read it so.
    pub options: MapOptions,
    /// In words, what is then taken for walls.
    pub wall_rule: String,
    /// How many cells are then walls.
    pub walls: usize,
    /// How many walls then stand between two cells.
    pub thin_walls: usize,
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thin = if self.thin_walls > 0 { format!(" and {} thin ones", self.thin_walls) } else { String::new() };
        write!(f, "{}  gives {} wall{}{thin}", self.options, self.walls, if self.walls == 1 { "" } else { "s" })
    }
}
