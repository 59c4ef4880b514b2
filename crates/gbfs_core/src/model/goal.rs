//! Where a path may end.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::shared::Shared;
use crate::geometry::{cost::Prices, hex::Hexes, limits::MAX_SIDE, rect::CellRect};

/// The cells on which a path may end. An `IVec2`, a [`CellRect`] and a list of cells each convert into a goal.
///
/// For a [`Unit`](crate::Unit) bigger than one cell, `Cell`, `AnyOf`, `Rect` and `Matching` say where its anchor must
/// end. The other goals are measured from the nearest cell that the unit covers. They reach over a seam, but stay on one level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Goal {
    /// Exactly this cell.
    Cell(IVec2),
    /// Any cell one step away from this one, which may itself be a wall. Diagonal neighbours count if the map's
    /// diagonal rule allows the step.
    NextTo(IVec2),
    /// Any cell within a radius of this one, which may itself be a wall. Walls in between are ignored.
    Within(IVec2, Radius),
    /// Like `Within`, and with [line of sight](crate::Grid::line_of_sight) to the cell.
    InSight(IVec2, Radius),
    /// The nearest of these cells. [`Path::goal_index`](crate::Path::goal_index) tells you which one was chosen.
    AnyOf(Arc<[IVec2]>),
    /// Any cell of this rectangle. It may reach past the map's edge.
    Rect(CellRect),
    /// Any cell within [`Reach`] of this rectangle, such as a building or a big unit. The rectangle may contain walls.
    Near(CellRect, Reach),
    /// Any cell one step away from the nearest of these cells, as for `NextTo`.
    /// [`Path::goal_index`](crate::Path::goal_index) tells you which one was chosen.
    NextToAny(Arc<[IVec2]>),
    /// The nearest cell for which your own predicate returns `true`. Create it with [`Goal::matching`].
    Matching(CellTest),
}

/// The predicate of a [`Goal::matching`] goal. It is equal only to its own clones, and cannot be saved.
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

/// How close a unit has to get to a target. It is measured between the nearest cells of the two.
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

    /// Creates a goal for the nearest cell that passes `test`, which must always give the same answer for a cell.
    ///
    /// There is no heuristic for such a goal, so the search spreads evenly from the start, as Dijkstra's algorithm
    /// does. If no cell passes, it visits every reachable cell. A query or request with this goal cannot be saved.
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

/// A distance in cells, together with the metric that measures it. Cells at exactly that distance are included.
///
/// On a hex map, all three metrics count steps.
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

    /// Whether it reaches from a cell to an area of the same plane.
    pub(crate) fn spans(self, hexes: Option<Hexes>, cell: IVec2, area: CellRect) -> bool {
        let gap = area.gap(cell).as_i64vec2();
        match self {
            _ if let Some(hexes) = hexes => hexes.distance(cell, area.nearest(cell)) <= self.cells() as u32,
            Self::Euclidean(_) => gap.length_squared() <= self.cells().pow(2).into(),
            Self::Manhattan(_) => gap.element_sum() <= self.cells().into(),
            Self::Chebyshev(_) => gap.max_element() <= self.cells().into(),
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
