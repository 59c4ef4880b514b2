//! What a file has that could mark its walls, and the names that games give to walls.

use std::collections::BTreeMap;

use crate::FormatError;

/// The most names of one kind that an error lists.
const MOST_LISTED: usize = 50;

/// Names that can mean nothing but walls.
pub(crate) const SURE_NAMES: &[&str] = &["collision", "collisions", "walls", "solid"];
/// Names that games also give to decoration, so they count only where nothing surer is found.
pub(crate) const LIKELY_NAMES: &[&str] = &["obstacles", "obstacle", "colliders", "collider", "wall"];
/// The properties that other engines' tutorials teach.
pub(crate) const LIKELY_PROPERTIES: &[&str] = &["collides", "collide", "ge_collide"];

/// Letter case plays no part.
pub(crate) fn is_among(name: &str, names: &[impl AsRef<str>]) -> bool {
    names.iter().any(|other| name.trim().eq_ignore_ascii_case(other.as_ref().trim()))
}

/// A kind of thing that an option can pick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Offer {
    Level,
    Layer,
    Property,
    Class,
    Name,
    Value,
    Tag,
    TileShapes,
}

impl Offer {
    /// What one is called, what several are called, and the option that picks one.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Level => ["level", "levels", "--level or with_level"],
            Self::Layer => ["layer", "layers", "--layer or with_layer"],
            Self::Property => ["true property", "boolean properties", "--property or with_property"],
            Self::Class => ["class", "classes", "--class or with_wall_class"],
            Self::Name => ["object named", "object names", "--name or with_wall_name"],
            Self::Value => ["IntGrid value", "values", "--legend VALUE=wall or with_legend"],
            Self::Tag => ["tag", "tags", "--tag or with_wall_tag"],
            Self::TileShapes => {
                ["collision shape", "tilesets with collision shapes", "--tile-shapes or with_tile_shapes"]
            }
        }
    }
}

/// The names in a file, by kind, each with its place in the file's order.
#[derive(Default)]
pub(crate) struct Offers(BTreeMap<Offer, BTreeMap<String, usize>>);

impl Offers {
    pub fn add(&mut self, kind: Offer, name: &str) {
        if !name.is_empty() {
            let names = self.0.entry(kind).or_default();
            let place = names.len();
            names.entry(name.to_owned()).or_insert(place);
        }
    }

    pub fn names(&self, kind: Offer) -> Vec<&str> {
        let mut names: Vec<_> = self.0.get(&kind).into_iter().flatten().collect();
        names.sort_by_key(|&(_, place)| place);
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// Those of `wanted` that the file has, as the file spells them.
    pub fn matching(&self, kind: Offer, wanted: &[&str]) -> Vec<String> {
        self.names(kind).into_iter().filter(|name| is_among(name, wanted)).map(str::to_owned).collect()
    }

    /// Refuses the first of `wanted` that the file does not have.
    pub fn require<'a>(&self, kind: Offer, wanted: impl IntoIterator<Item = &'a String>) -> Result<(), FormatError> {
        let absent = wanted.into_iter().find(|name| !is_among(name, &self.names(kind)));
        absent.map_or(Ok(()), |name| Err(self.refusal(format!("there is no {} {name:?}", kind.words()[0]))))
    }

    /// Says what the problem is, and lists all that could be chosen.
    pub fn refusal(&self, problem: impl Into<String>) -> FormatError {
        FormatError::Options(self.0.keys().fold(problem.into(), |text, &kind| {
            let [_, plural, option] = kind.words();
            format!("{text}\n  the {plural} are: {} ({option})", quoted(&self.names(kind)))
        }))
    }
}

/// A list for people to read.
pub(crate) fn quoted(names: &[impl AsRef<str>]) -> String {
    let listed: Vec<_> = names.iter().take(MOST_LISTED).map(|name| format!("{:?}", name.as_ref())).collect();
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}
