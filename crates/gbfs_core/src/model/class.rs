//! Kinds of terrain, and what they mean to each class of unit.

use std::collections::BTreeMap;

use super::tile::Tile;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// What a cell is made of: water, forest, a faction's door. The game chooses the numbers, and cells start as 0.
///
/// A kind means nothing by itself. [`ClassRules`] say what it means to one [`UnitClass`], and a unit with no class
/// ignores it. It never blocks sight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct TerrainKind(pub u8);

/// Names a class of unit, and gives its size. The game chooses the numbers.
///
/// A grid keeps a map of its own for each class, with its own regions, so its searches are as fast as plain ones.
///
/// ```
/// use gbfs_core::{ClassRules, Grid, PathQuery, TerrainKind, Unit, UnitClass, ivec2};
///
/// const WATER: TerrainKind = TerrainKind(1);
/// const BOAT: UnitClass = UnitClass::new(0);
///
/// let mut grid = Grid::new(3, 1)?;
/// grid.set_kinds([(ivec2(0, 0), WATER), (ivec2(1, 0), WATER)])?;
/// grid.set_class(BOAT, ClassRules::new().with_cost(WATER, 1).banning_other_kinds())?;
///
/// let sail_to = |goal| grid.search(&PathQuery::new(ivec2(0, 0), goal).with_unit(Unit::of_class(BOAT)));
/// assert!(sail_to(ivec2(1, 0)).is_ok());
/// assert!(sail_to(ivec2(2, 0)).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct UnitClass {
    number: u8,
    size: u32,
}

impl UnitClass {
    /// A class whose units fill one cell.
    pub const fn new(number: u8) -> Self {
        Self { number, size: 1 }
    }

    /// The same class, with units of `size` x `size` cells. Classes with one number share their rules.
    #[must_use]
    pub const fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// The number that names it.
    pub const fn number(self) -> u8 {
        self.number
    }

    /// The side of its units, in cells.
    pub const fn size(self) -> u32 {
        self.size
    }
}

/// What each kind of terrain means to one [`UnitClass`]. A kind that is not named costs what its cell's tile does.
///
/// Walls and obstacles stop every class. For terrain that only some can cross, use floor with a kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct ClassRules {
    /// A ban is a wall.
    pub(crate) kinds: BTreeMap<TerrainKind, Tile>,
    bans_other_kinds: bool,
    crosses_fences: bool,
}

impl ClassRules {
    /// Rules that change nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets cells of this kind cost 1 to 255, in place of their tile's cost. A grid refuses 0.
    #[must_use]
    pub fn with_cost(mut self, kind: TerrainKind, cost: u8) -> Self {
        self.kinds.insert(kind, Tile::Floor(cost));
        self
    }

    /// Keeps the class out of cells of this kind.
    #[must_use]
    pub fn with_ban(mut self, kind: TerrainKind) -> Self {
        self.kinds.insert(kind, Tile::Wall);
        self
    }

    /// Keeps the class out of every kind that has not been given a cost.
    #[must_use]
    pub fn banning_other_kinds(self) -> Self {
        Self { bans_other_kinds: true, ..self }
    }

    /// Lets the class pass fences and one-way steps in both directions, as fliers do. Thin walls still stop it.
    #[must_use]
    pub fn crossing_fences(self) -> Self {
        Self { crosses_fences: true, ..self }
    }

    /// What floor of this kind is to the class: a wall if it is banned. `None` if it is as its tile says.
    pub(crate) fn tile_for(&self, kind: TerrainKind) -> Option<Tile> {
        self.kinds.get(&kind).copied().or(self.bans_other_kinds.then_some(Tile::Wall))
    }

    /// Whether it [bans the kinds](ClassRules::banning_other_kinds) that have no cost.
    pub fn bans_other_kinds(&self) -> bool {
        self.bans_other_kinds
    }

    /// Whether the class [crosses fences](ClassRules::crossing_fences).
    pub fn crosses_fences(&self) -> bool {
        self.crosses_fences
    }
}

/// What one [`UnitClass`] sees on a cell, on top of the map. See [`Grid::set_overlay`](crate::Grid::set_overlay).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Overlay {
    /// The cell is as the map and the class's rules say.
    #[default]
    Clear,
    /// It costs this much more, up to 255 in all: a threat, or fog.
    ExtraCost(u8),
    /// It is a wall: another team's door.
    Closed,
    /// It is floor, even if it is a wall or of a banned kind: the team's own door. An obstacle still blocks it.
    Opened,
}

impl Overlay {
    /// A number that stands for it in a save. What changes nothing has 0.
    pub(crate) fn code(self) -> u16 {
        match self {
            Self::Clear => 0,
            Self::ExtraCost(extra) => extra.into(),
            Self::Closed => 256,
            Self::Opened => 257,
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn from_code(code: u16) -> Option<Self> {
        let named = [Self::Clear, Self::Closed, Self::Opened].into_iter().find(|overlay| overlay.code() == code);
        named.or_else(|| code.try_into().ok().map(Self::ExtraCost))
    }
}
