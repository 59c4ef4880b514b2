//! What a file's symbols, numbers, names and colours stand for.

use std::{collections::BTreeMap, str::FromStr};

use gbfs_core::Tile;

use crate::FormatError;

/// What a file's own marks stand for. It adds to a format's usual meanings, and overrides them.
///
/// | Format | A key is |
/// |---|---|
/// | text, Moving AI | a symbol or a number |
/// | PNG | a colour, as `#rrggbb` |
/// | LDtk | an IntGrid value's name or number |
/// | Tiled | a tile's or object's class, or a tile's global id, in a wall layer |
///
/// In LDtk and Tiled, what the legend leaves out is a wall, unless the legend names walls of its own.
///
/// ```
/// use gbfs_core::Tile;
/// use gbfs_formats::Legend;
///
/// let legend = Legend::default().with("T", Tile::Wall).with("~", Tile::Floor(5));
/// assert_eq!("T=wall, ~=5".parse(), Ok(legend));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Legend(BTreeMap<String, Tile>);

impl Legend {
    /// Lets `key` stand for `tile`.
    #[must_use]
    pub fn with(mut self, key: impl ToString, tile: Tile) -> Self {
        self.0.insert(key.to_string(), tile);
        self
    }

    pub(crate) fn get(&self, key: &str) -> Option<Tile> {
        self.0.get(key).copied()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, Tile)> {
        self.0.iter().map(|(key, tile)| (key.as_str(), *tile))
    }

    /// What a mark in a wall layer is, if the legend leaves it out.
    pub(crate) fn unlisted(&self) -> Tile {
        if self.0.values().any(|tile| *tile == Tile::Wall) { Tile::FLOOR } else { Tile::Wall }
    }
}

impl FromStr for Legend {
    type Err = FormatError;

    /// Reads entries such as `T=wall,0=floor,~=5`.
    fn from_str(text: &str) -> Result<Self, FormatError> {
        text.split(',').try_fold(Self::default(), |legend, entry| {
            let refusal = || {
                FormatError::Options(format!("{entry:?} is no legend entry: write KEY=wall, KEY=floor or KEY=1 to 255"))
            };
            let (key, meaning) = entry.rsplit_once('=').ok_or_else(refusal)?;
            let tile = match meaning.trim() {
                "wall" => Tile::Wall,
                "floor" => Tile::FLOOR,
                cost => Tile::Floor(cost.parse().ok().filter(|&cost| cost > 0).ok_or_else(refusal)?),
            };
            Ok(legend.with(if key == " " { key } else { key.trim() }, tile))
        })
    }
}
