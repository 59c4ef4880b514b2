//! Lower bounds from landmarks (ALT: Goldberg and Harrelson, 2005).
//!
//! If the goal is 90 from a landmark and a cell is 50 from it, the way from that cell to the goal costs at least 40.
//! That holds for any numbers that grow by no more than its price along each move. So the table stays true when walls
//! or costs are added, and only a new shortcut calls for repair.

use glam::IVec2;

use crate::{
    geometry::{
        cost::{Prices, STRAIGHT},
        rect::CellRect,
    },
    map::paged::Chunked,
};

pub(crate) const LANDMARKS: usize = 8;
/// A repair lets distances grow faster than prices by one part in this many, so that a small saving fades out nearby.
const TOLERANCE: u64 = 32;

/// A distance for each landmark. It stops at the greatest value, which also stands for no way.
pub(crate) type Distances = [u16; LANDMARKS];

/// A cell's distances from the landmarks of its region, and to them. Costs are paid on entering, so the two differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Row {
    pub from: Distances,
    pub to: Distances,
}

impl Row {
    pub const UNREACHED: Self = Self { from: [u16::MAX; LANDMARKS], to: [u16::MAX; LANDMARKS] };
    /// Stands for no cell at all. See [`Row::or`].
    pub const NOWHERE: Self = Self { to: [0; LANDMARKS], ..Self::UNREACHED };

    /// The row that stands for a goal of which either cell will do.
    pub fn or(self, other: &Self) -> Self {
        let from = std::array::from_fn(|index| self.from[index].min(other.from[index]));
        Self { from, to: std::array::from_fn(|index| self.to[index].max(other.to[index])) }
    }
}

/// How distances are fitted into 16 bits. Every price is rounded down, so that a bound is never too high.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scale {
    /// What a straight step onto a cell that costs 1 counts for.
    pub per_step: u64,
}

impl Scale {
    pub fn of(self, price: u64) -> u64 {
        price * self.per_step / STRAIGHT
    }

    pub fn of_prices(self, prices: Prices) -> Prices {
        Prices { straight: self.per_step, diagonal: self.of(prices.diagonal) }
    }
}

/// What a repair lets a distance grow by along a move of this scaled price.
pub(crate) fn tolerated(price: u64) -> u64 {
    price + price / TOLERANCE
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LandmarkTable {
    pub rows: Chunked<Row>,
    pub scale: Scale,
    /// Whether a repair has made use of its [tolerance](tolerated), which lowers every bound by as much.
    pub is_worn: bool,
}

impl LandmarkTable {
    pub fn new(bounds: CellRect) -> Self {
        Self { rows: Chunked::filled(bounds, Row::UNREACHED), scale: Scale::default(), is_worn: false }
    }

    /// Bounds for the way to a goal with this row, each times `weight` / 256.
    pub fn bearing(&self, goal: Row, weight: u64) -> Bearing {
        let parts = self.scale.per_step * (TOLERANCE + u64::from(self.is_worn));
        Bearing { goal, factor: STRAIGHT * TOLERANCE * weight * 256 / parts }
    }
}

/// A goal, as the landmarks see it.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    goal: Row,
    /// The price of one unit of distance, in 65,536ths.
    factor: u64,
}

impl Bearing {
    #[inline(always)]
    pub fn from(&self, table: &LandmarkTable, cell: IVec2) -> u64 {
        let (own, goal) = (table.rows.get(cell), &self.goal);
        let bounds: Distances = std::array::from_fn(|index| {
            goal.from[index].saturating_sub(own.from[index]).max(own.to[index].saturating_sub(goal.to[index]))
        });
        (u64::from(bounds.into_iter().fold(0, u16::max)) * self.factor) >> 16
    }
}
