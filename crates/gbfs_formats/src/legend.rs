//! What a file's symbols, numbers, names and colours stand for.

use std::{collections::BTreeMap, str::FromStr};

use gbfs_core::{TerrainKind, Tile};

use crate::{FormatError, sheet::Mark};

/// What a file's own marks stand for. It adds to a format's usual meanings, and overrides them.
///
/// | Format | A key is |
/// |---|---|
/// | text, Moving AI | a symbol or a number |
/// | PNG | a colour, as `#rrggbb` |
/// | LDtk | an IntGrid value's name or number, a tag, or an entity's name |
/// | Tiled | a class, an object's name, or a tile's global id |
///
/// In a wall layer of LDtk or Tiled, what the legend leaves out is a wall, unless the legend names walls of its own.
///
/// ```
/// use gbfs_core::Tile;
/// use gbfs_formats::Legend;
///
/// let legend = Legend::default().with("T", Tile::Wall).with("~", Tile::Floor(5));
/// assert_eq!("T=wall, ~=5".parse(), Ok(legend));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Legend(BTreeMap<String, Mark>);

impl Legend {
    /// Lets `key` stand for `tile`.
    #[must_use]
    pub fn with(mut self, key: impl ToString, tile: Tile) -> Self {
        self.0.entry(key.to_string()).or_default().tile = Some(tile);
        self
    }

    /// Gives the cells of `key` a kind of terrain. They are floor, unless [`Legend::with`] says otherwise.
    #[must_use]
    pub fn with_kind(mut self, key: impl ToString, kind: TerrainKind) -> Self {
        self.0.entry(key.to_string()).or_default().kind = Some(kind);
        self
    }

    pub(crate) fn get(&self, key: &str) -> Option<Mark> {
        self.0.get(key).copied()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, Mark)> {
        self.0.iter().map(|(key, mark)| (key.as_str(), *mark))
    }

    pub(crate) fn names_walls(&self) -> bool {
        self.0.values().any(|mark| mark.tile == Some(Tile::Wall))
    }
}

impl FromStr for Legend {
    type Err = FormatError;

    /// Reads entries such as `T=wall,0=floor,~=5,W=kind:1`.
    fn from_str(text: &str) -> Result<Self, FormatError> {
        text.split(',').try_fold(Self::default(), |legend, entry| {
            let refusal = || {
                FormatError::Options(format!("{entry:?} is no legend entry: write KEY=wall, KEY=floor, KEY=1 to 255 for a cost, or KEY=kind:0 to 255"))
            };
            let (key, meaning) = entry.rsplit_once('=').ok_or_else(refusal)?;
            let key = if key == " " { key } else { key.trim() };
            Ok(match (meaning.trim(), meaning.trim().strip_prefix("kind:")) {
                (_, Some(kind)) => legend.with_kind(key, TerrainKind(kind.parse().map_err(|_| refusal())?)),
                ("wall", _) => legend.with(key, Tile::Wall),
                ("floor", _) => legend.with(key, Tile::FLOOR),
                (cost, _) => legend.with(key, Tile::Floor(cost.parse().ok().filter(|&cost| cost > 0).ok_or_else(refusal)?)),
            })
})
    }
}
