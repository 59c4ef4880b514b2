//! Where a path may end.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::shared::Shared;
use crate::geometry::{cost::Prices, limits::MAX_SIDE, rect::CellRect};

/// Where a path may end. A cell, a [`CellRect`] and a list of cells each convert into one.
///
/// For a big [`Unit`](crate::Unit), `Cell`, `AnyOf` and `Rect` say where its anchor ends. The others
/// measure from the nearest cell that it covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Goal {
    /// This cell.
    Cell(IVec2),
    /// One step from this cell, which may be a wall. A diagonal counts if the diagonal rule allows it.
    NextTo(IVec2),
    /// Within a radius of this cell, which may be a wall. Walls in between don't matter.
    Within(IVec2, Radius),
    /// Like `Within`, and with [line of sight](crate::Grid::line_of_sight) to the cell.
    InSight(IVec2, Radius),
    /// The nearest of these cells. [`Path::goal_index`](crate::Path::goal_index) says which.
    AnyOf(Arc<[IVec2]>),
    /// Any cell of this rectangle. It may reach past the map's edge.
    Rect(CellRect),
    /// In reach of something that covers this rectangle, such as a building or a big unit. It may be walls.
    Near(CellRect, Reach),
    /// One step from the nearest of these cells, as for `NextTo`. [`Path::goal_index`](crate::Path::goal_index) says which.
    NextToAny(Arc<[IVec2]>),
    /// The nearest anchor that passes the game's own test. See [`Goal::matching`].
    Matching(CellTest),
}

/// A game's own test of a cell, made by [`Goal::matching`]. It is equal only to its clones.
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct CellTest(AssertUnwindSafe<Shared<dyn Fn(IVec2) -> bool + Send + Sync>>);

impl CellTest {
    pub(crate) fn passes(&self, cell: IVec2) -> bool {
        self.0.0.0(cell)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for CellTest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.0.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for CellTest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Shared::deserialize(deserializer).map(AssertUnwindSafe).map(Self)
    }
}

impl Clone for CellTest {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.clone()))
    }
}

impl PartialEq for CellTest {
    fn eq(&self, other: &Self) -> bool {
        *self.0 == *other.0
    }
}

impl Eq for CellTest {}

impl fmt::Debug for CellTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.0.fmt(f)
    }
}

/// How near to something a unit wants to be. It is measured between the nearest cells of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Reach {
    /// One step from it, as for [`Goal::NextTo`].
    NextTo,
    /// Within a radius of it. Walls in between don't matter.
    Within(Radius),
    /// Within a radius of one of its outer cells, and with line of sight to that cell.
    InSight(Radius),
}

impl From<Radius> for Reach {
    fn from(radius: Radius) -> Self {
        Self::Within(radius)
    }
}

impl Goal {
    /// One step from the nearest of `cells`: the nearest tree to fell, or enemy to strike.
    pub fn next_to_any(cells: impl IntoIterator<Item = IVec2>) -> Self {
        Self::NextToAny(cells.into_iter().collect())
    }

    /// The nearest cell that passes `test`, which must always give the same answer for the same cell.
    ///
    /// The search spreads evenly from the start. If no cell passes, it covers all that can be reached.
    ///
    /// ```
    /// use gbfs_core::{Goal, Grid, ivec2};
    ///
    /// let far_side = Goal::matching(|cell| cell.x >= 5);
    /// assert_eq!(Grid::new(9, 9)?.find_path(ivec2(0, 4), far_side)?.end(), ivec2(5, 4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn matching(test: impl Fn(IVec2) -> bool + Send + Sync + 'static) -> Self {
        Self::Matching(CellTest(AssertUnwindSafe(Shared(Arc::new(test)))))
    }
}

impl From<IVec2> for Goal {
    fn from(cell: IVec2) -> Self {
        Self::Cell(cell)
    }
}

impl From<CellRect> for Goal {
    fn from(area: CellRect) -> Self {
        Self::Rect(area)
    }
}

impl From<Vec<IVec2>> for Goal {
    fn from(cells: Vec<IVec2>) -> Self {
        Self::AnyOf(cells.into())
    }
}

impl<const N: usize> From<[IVec2; N]> for Goal {
    fn from(cells: [IVec2; N]) -> Self {
        Self::AnyOf(cells.into())
    }
}

/// A distance in cells, with the way to measure it. The edge counts as inside.
///
/// On hexes, all three count steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Radius {
    /// As the crow flies: a disc.
    Euclidean(u32),
    /// Columns plus rows: a diamond.
    Manhattan(u32),
    /// The greater of columns and rows: a square.
    Chebyshev(u32),
}

impl Radius {
    /// The radius, cut to a length that still spans any map.
    pub(crate) fn cells(self) -> i32 {
        let (Self::Euclidean(cells) | Self::Manhattan(cells) | Self::Chebyshev(cells)) = self;
        cells.min(2 * MAX_SIDE) as i32
    }

    pub(crate) fn reaches(self, gap: IVec2) -> bool {
        match self {
            Self::Euclidean(_) => gap.length_squared() <= self.cells().pow(2),
            Self::Manhattan(_) => gap.element_sum() <= self.cells(),
            Self::Chebyshev(_) => gap.max_element() <= self.cells(),
        }
    }

    /// The most that the way from the edge to the middle can cost over open ground.
    pub(crate) fn dearest_crossing(self, Prices { straight, diagonal }: Prices) -> u64 {
        let per_cell = match self {
            Self::Euclidean(_) => (straight.pow(2) + (diagonal - straight).pow(2)).isqrt() + 1,
            Self::Manhattan(_) => straight,
            Self::Chebyshev(_) => diagonal,
        };
        per_cell * self.cells() as u64
    }
}
