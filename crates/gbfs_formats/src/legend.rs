//! What the things in a file stand for.

mod parse;

use std::fmt;

use gbfs_core::{TerrainKind, Tile};

use crate::label::Label;

/// Says what blocks, what is walkable and what it costs, in the same way for every format.
///
/// It is a list of entries such as `KEY=wall`, `KEY=floor`, `KEY=5` for a cost and `KEY=kind:1` for a terrain kind.
///
/// | A key | Picks |
/// |---|---|
/// | a bare word | a symbol, a number, a colour as `#rrggbb`, or the tiles and objects with that class, name, tag, id, IntGrid value or text property |
/// | `layer:Walls`, `layer:Down/Walls` | all that is in a layer or a group |
/// | `class:NAME`, `name:NAME`, `tag:NAME`, `value:NAME`, `tile:ID` | what has that class, name, tag, IntGrid value or group, or id |
/// | `property:NAME`, `property:NAME:VALUE` | what has that property, with any value but false or with that one |
/// | `tile:shape` | the tiles' collision shapes |
/// | `cell:empty` | the cells with no tile, value or symbol, and see-through pixels |
/// | `cell:other` | the cells that no other entry marks |
///
/// A `+` joins keys that must all hold, and a name with `,`, `=`, `+` or `:` in it stands in double quotes.
///
/// ```
/// use gbfs_core::Tile;
/// use gbfs_formats::Legend;
///
/// let legend = Legend::default().with("T", Tile::Wall).with("~", Tile::Floor(5));
/// assert_eq!("T=wall, ~=5".parse(), Ok(legend));
///
/// let roads_only = Legend::default().with("layer:Roads", Tile::FLOOR).with("cell:other", Tile::Wall);
/// assert_eq!(roads_only.to_string(), "layer:Roads=floor,cell:other=wall");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Legend(pub(crate) Vec<Entry>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The terms, which must all hold.
    pub key: Vec<Label>,
    pub tile: Option<Tile>,
    pub kind: Option<TerrainKind>,
}

impl Entry {
    pub fn is_wall(&self) -> bool {
        self.tile == Some(Tile::Wall)
    }

    /// Its key, if that is a bare word.
    pub fn word(&self) -> Option<&str> {
        if let [Label::Word(word)] = &self.key[..] { Some(word) } else { None }
    }

    pub fn described(&self) -> String {
        self.key.iter().rev().map(Label::described).collect::<Vec<_>>().join(" in ")
    }
}

impl Legend {
    /// Lets `key` stand for `tile`.
    #[must_use]
    pub fn with(self, key: impl ToString, tile: Tile) -> Self {
        self.with_key(parse::whole_key(&key.to_string()), tile)
    }

    /// Gives the cells of `key` a kind of terrain. They are floor, unless [`Legend::with`] says otherwise.
    #[must_use]
    pub fn with_kind(mut self, key: impl ToString, kind: TerrainKind) -> Self {
        self.entry(parse::whole_key(&key.to_string())).kind = Some(kind);
        self
    }

    pub(crate) fn with_key(mut self, key: impl Into<Vec<Label>>, tile: Tile) -> Self {
        self.entry(key.into()).tile = Some(tile);
        self
    }

    fn entry(&mut self, key: Vec<Label>) -> &mut Entry {
        let index = self.0.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            self.0.push(Entry { key, tile: None, kind: None });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// The entry for a symbol. The empty symbol is an empty cell.
    pub(crate) fn get(&self, word: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.word() == Some(word) || word.is_empty() && entry.key == [Label::Empty])
    }
}

impl fmt::Display for Legend {
    /// Prints what [`FromStr`](std::str::FromStr) reads.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |entry: &Entry| {
            let key = entry.key.iter().map(Label::to_string).collect::<Vec<_>>().join("+");
            let tile = entry.tile.map(|tile| match tile {
                Tile::Wall => format!("{key}=wall"),
                Tile::FLOOR => format!("{key}=floor"),
                Tile::Floor(cost) => format!("{key}={cost}"),
            });
            tile.into_iter().chain(entry.kind.map(|kind| format!("{key}=kind:{}", kind.0)))
        };
        f.write_str(&self.0.iter().flat_map(spelled).collect::<Vec<_>>().join(","))
    }
}
