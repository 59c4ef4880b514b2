//! What a cell holds.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Tile {
    /// A cell that is not walkable.
    Wall,
    /// Floor, with the cost to enter it: 1 to 255. A grid refuses 0.
    ///
    /// For a road that is cheaper than the ground beside it, let ground cost 2 or 3 and road 1.
    Floor(u8),
}

impl Tile {
    /// Floor that costs 1.
    pub const FLOOR: Self = Self::Floor(1);

    /// The tile that a symbol of ASCII art stands for: `.` floor, `#` or `@` wall, `1` to `9` a cost.
    pub fn from_symbol(symbol: char) -> Option<Self> {
        match symbol {
            '.' => Some(Self::FLOOR),
            '#' | '@' => Some(Self::Wall),
            '1'..='9' => Some(Self::Floor(symbol as u8 - b'0')),
            _ => None,
        }
    }
}

/// Whether a cell's tile blocks sight. An obstacle on it may do so all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Opacity {
    /// A wall does, and floor does not.
    #[default]
    AsTile,
    /// It never does: water, a pit or a window.
    Clear,
    /// It always does: tall grass, smoke or a shut door.
    Opaque,
}
