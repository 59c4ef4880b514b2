//! The labels that things in a file have, by which a legend picks them.

use std::fmt;

/// As a fact about something in a file, or as a term of a legend's key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    /// A symbol, a number, a colour, or any name that a tile or an object has.
    Word(String),
    /// A name, or a path such as `Group/Layer`.
    Layer(String),
    Class(String),
    /// Of an object or an entity.
    Name(String),
    Tag(String),
    /// An IntGrid value's name or number, or the name of its group.
    Value(String),
    /// A global id.
    Tile(u32),
    /// As a fact, the id of an LDtk tile. A bare number does not pick it, since that is an IntGrid value.
    LocalTile(u32),
    /// A fact always has a value. A term with none picks all that are not false.
    Property(String, Option<String>),
    /// A tile's collision shapes.
    Shape,
    /// A cell with nothing in it.
    Empty,
    /// A cell that nothing else marks.
    Other,
}

/// Letter case plays no part.
pub(crate) fn is_same(one: &str, other: &str) -> bool {
    one.trim().eq_ignore_ascii_case(other.trim())
}

pub(crate) fn is_false(value: &str) -> bool {
    ["false", "0", "no"].iter().any(|word| is_same(value, word))
}

/// Whether a property's value is a word, and neither a truth value nor a number.
pub(crate) fn is_text(value: &str) -> bool {
    !value.is_empty() && !is_false(value) && !is_same(value, "true") && value.parse::<f64>().is_err()
}

impl Label {
    /// Whether this term holds for something with that fact.
    pub fn picks(&self, fact: &Self) -> bool {
        use Label::*;
        match (self, fact) {
            (Word(word), Word(name) | Class(name) | Name(name) | Tag(name) | Value(name)) => word == name,
            (Tile(wanted), LocalTile(id)) => wanted == id,
            (Word(word), Tile(id)) => word.parse() == Ok(*id),
            (Word(word), Property(_, Some(value))) => word == value && is_text(value),
            (Layer(one), Layer(other))
            | (Class(one), Class(other))
            | (Name(one), Name(other))
            | (Tag(one), Tag(other))
            | (Value(one), Value(other)) => is_same(one, other),
            (Property(name, wanted), Property(other, Some(value))) if is_same(name, other) => match wanted {
                None => !is_false(value),
                Some(wanted) => is_same(wanted, value) || is_false(wanted) && is_false(value),
            },
            _ => self == fact,
        }
    }

    /// What a key calls its kind, and what follows that.
    pub fn parts(&self) -> (&'static str, String) {
        match self {
            Self::Word(word) => ("", word.clone()),
            Self::Layer(path) => ("layer", path.clone()),
            Self::Class(name) => ("class", name.clone()),
            Self::Name(name) => ("name", name.clone()),
            Self::Tag(name) => ("tag", name.clone()),
            Self::Value(name) => ("value", name.clone()),
            Self::Tile(id) | Self::LocalTile(id) => ("tile", id.to_string()),
            Self::Property(name, _) => ("property", name.clone()),
            Self::Shape => ("tile", "shape".into()),
            Self::Empty => ("cell", "empty".into()),
            Self::Other => ("cell", "other".into()),
        }
    }

    /// For people to read.
    pub fn described(&self) -> String {
        match self {
            Self::Word(word) => format!("{word:?}"),
            Self::Name(name) => format!("the objects named {name:?}"),
            Self::Tile(id) => format!("tile {id}"),
            Self::Property(name, Some(value)) => format!("the property {name:?} with the value {value:?}"),
            Self::Shape => "the tiles' collision shapes".into(),
            Self::Empty => "the empty cells".into(),
            Self::Other => "all other cells".into(),
            _ => format!("the {} {:?}", self.parts().0, self.parts().1),
        }
    }
}

/// The characters that end a name in a key, unless that is in quotes.
pub(crate) const RESERVED: [char; 5] = [',', '=', '+', ':', '"'];

impl fmt::Display for Label {
    /// As a legend spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |name: &str| {
            let is_plain = !name.contains(RESERVED) && name.trim() == name && !name.is_empty();
            if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
        };
        match (self, self.parts()) {
            (Self::Word(word), _) => f.write_str(word),
            (Self::Property(name, Some(value)), _) => write!(f, "property:{}:{}", spelled(name), spelled(value)),
            (_, (kind, name)) => write!(f, "{kind}:{}", spelled(&name)),
        }
    }
}

/// The most names that a message lists.
const MOST_LISTED: usize = 50;

/// A list for people to read.
pub(crate) fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST_LISTED).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
