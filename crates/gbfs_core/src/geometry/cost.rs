//! Exact costs, and the price of a step.

use std::fmt;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::{direction::Dir, hex::Hexes, rect::CellRect};

/// One straight step over plain floor, in the integer units that searches add up.
///
/// 3363/2378 is a convergent of √2: the error stays below 0.001 cells over 10,000 diagonal steps.
pub(crate) const STRAIGHT: u64 = 2378;
/// One diagonal step over plain floor, unless the grid sets another price.
pub(crate) const DIAGONAL: u64 = 3363;

/// The cost of a path. A straight step onto plain floor costs one cell.
///
/// It is an integer inside, so sums and comparisons are exact and the same on every machine.
///
/// ```
/// use gbfs_core::Cost;
///
/// assert_eq!(Cost::from(3).in_cells(), 3.0);
/// assert!(Cost::from_cells(2.5).unwrap() < Cost::from(3));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Cost(pub(crate) u64);

impl Cost {
    /// The cost of standing still.
    pub const ZERO: Self = Self(0);

    /// The cost nearest to `cells`, or `None` if that is negative or not finite.
    pub fn from_cells(cells: f64) -> Option<Self> {
        (cells.is_finite() && cells >= 0.0).then(|| Self((cells * STRAIGHT as f64).round() as u64))
    }

    /// The cost in cells.
    pub fn in_cells(self) -> f64 {
        self.0 as f64 / STRAIGHT as f64
    }
}

impl From<u32> for Cost {
    fn from(cells: u32) -> Self {
        Self(u64::from(cells) * STRAIGHT)
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Cost {
    /// Prints cells, to three decimals unless the format asks for others.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.*}", f.precision().unwrap_or(3), self.in_cells())
    }
}

impl fmt::Debug for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cost({self})")
    }
}

/// The prices of a straight and a diagonal step onto cells of one cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prices {
    pub straight: u64,
    /// On a 4-way grid, the two straight steps that stand in for a diagonal.
    pub diagonal: u64,
}

impl Prices {
    #[inline]
    pub fn step(self, dir: Dir) -> u64 {
        if dir.is_diagonal() { self.diagonal } else { self.straight }
    }

    /// The cheapest way to move by `offset` over open ground.
    #[inline]
    pub fn across(self, offset: IVec2) -> u64 {
        let (x, y) = (offset.x.unsigned_abs(), offset.y.unsigned_abs());
        self.straight * u64::from(x.max(y)) + (self.diagonal - self.straight) * u64::from(x.min(y))
    }

    /// The cheapest way from `cell` to `area` over open ground, on squares or on hexes.
    #[inline]
    pub fn between(self, hexes: Option<Hexes>, cell: IVec2, area: CellRect) -> u64 {
        match hexes {
            Some(hexes) => self.straight * u64::from(hexes.distance(cell, area.nearest(cell))),
            None => self.across(area.gap(cell)),
        }
    }

    pub fn times(self, cell_cost: u64) -> Self {
        Self { straight: self.straight * cell_cost, diagonal: self.diagonal * cell_cost }
    }
}
