//! Where a path may end.

use std::sync::Arc;

use glam::IVec2;

use crate::geometry::{cost::Prices, limits::MAX_SIDE, rect::CellRect};

/// Where a path may end. A cell, a [`CellRect`] and a list of cells each convert into one.
///
/// For a big [`Unit`](crate::Unit), `Cell`, `AnyOf` and `Rect` say where its anchor ends. The others
/// measure from the nearest cell that it covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
}

/// How near to something a unit wants to be. It is measured between the nearest cells of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// For a list of cells, the place in it of the one that is nearest to `end`.
    pub(crate) fn index_nearest(&self, end: IVec2) -> Option<usize> {
        let Self::AnyOf(cells) = self else { return None };
        (0..cells.len()).min_by_key(|&index| cells[index].distance_squared(end))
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
