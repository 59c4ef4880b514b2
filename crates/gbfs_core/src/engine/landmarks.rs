//! Lower bounds from landmarks (ALT: Goldberg and Harrelson, 2005).
//!
//! If the goal is 90 from a landmark and a cell is 50 from it, the way between the two costs at least 40. That holds
//! for any numbers that differ by no more than its price across each move. So the table stays true when walls or costs
//! are added, and only a new shortcut calls for repair.
//!
//! A cell's cost is paid on entering it, so a way costs more in one direction than in the other. The table still needs
//! only one distance for each landmark: it counts half of the cost on entering and half on leaving, and a bound puts
//! the halves at its two ends right.

use glam::IVec2;

use crate::{
    geometry::{
        cost::{Prices, STRAIGHT},
        direction::{Dir, DirSet},
        rect::CellRect,
    },
    map::{board::Board, paged::Chunked, steps::Move, view::View},
};

/// As many as fit in one vector register.
pub(crate) const LANDMARKS: usize = 8;

/// A repair lets distances grow faster than prices by one part in this many, so that a small saving fades out nearby.
pub(crate) const TOLERANCE: u64 = 64;

/// A coarse table has one entry for each block of 2 to the power of this many cells a side.
pub(crate) const COARSE_BITS: i32 = 2;

/// A distance for each landmark of a region. It stops at the greatest value, which also stands for no way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(align(16))]
pub(crate) struct Distances(pub [u16; LANDMARKS]);

impl Distances {
    pub const UNREACHED: Self = Self::all(u16::MAX);

    #[inline(always)]
    pub const fn all(distance: u16) -> Self {
        Self([distance; LANDMARKS])
    }

    /// Landmark by landmark. The compiler makes one vector instruction of it.
    #[inline(always)]
    pub fn zip(mut self, other: Self, join: impl Fn(u16, u16) -> u16) -> Self {
        for index in 0..LANDMARKS {
            self.0[index] = join(self.0[index], other.0[index]);
        }
        self
    }

    #[inline(always)]
    pub fn greatest(self) -> u64 {
        // Every x86-64 has an instruction for the greater of signed values, but not of unsigned ones.
        let signed = self.0.into_iter().fold(i16::MIN, |most, distance| most.max((distance ^ 0x8000) as i16));
        u64::from(signed as u16 ^ 0x8000)
    }

    /// Each with a price added.
    #[inline(always)]
    pub fn plus(self, price: u64) -> Self {
        self.zip(Self::all(u16::try_from(price).unwrap_or(u16::MAX)), u16::saturating_add)
    }
}

/// The least and the greatest distances of some cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Span {
    pub low: Distances,
    pub high: Distances,
}

impl Span {
    /// That of no cell at all.
    pub const EMPTY: Self = Self { low: Distances::UNREACHED, high: Distances::all(0) };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.zip(other.low, u16::min), high: self.high.zip(other.high, u16::max) }
    }

    /// For each landmark, by how much a distance of one differs at least from one of the other.
    #[inline(always)]
    pub fn gaps(self, other: Self) -> Distances {
        // At most one of the two is not 0.
        self.low.zip(other.high, u16::saturating_sub).zip(other.low.zip(self.high, u16::saturating_sub), |a, b| a | b)
    }
}

/// How distances are fitted into 16 bits. Every price is rounded down, so that a bound is never too high.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scale {
    /// What steps between cells that cost 1 count for.
    pub straight: u64,
    diagonal: u64,
    /// A coarse table drops this many bits of each distance.
    pub shift: u32,
}

impl Scale {
    pub fn new(straight: u64, shift: u32, prices: Prices) -> Self {
        Self { straight, diagonal: prices.diagonal * straight / STRAIGHT, shift }
    }

    /// The steps that join an open cell to others in either direction, and what a step each way counts for.
    #[inline(always)]
    pub fn steps(self, board: &Board, cell: IVec2) -> (DirSet, [u64; 8]) {
        let (view, own, mut costs) = (View::plain(board), counted_cost(board, cell), board.costs_around(cell));
        board.link_ends_around(cell).for_each(|dir| costs[dir.index()] = 1);
        let price = |index: usize| {
            let step = if Dir::POS_X.turned(index as i8).is_diagonal() { self.diagonal } else { self.straight };
            step * u64::from(own.min(costs[index])) + self.straight / 2 * u64::from(own.abs_diff(costs[index]))
        };
        let dirs =
            if view.may_be_near_barrier(cell) { view.exits(cell) | view.entries(cell) } else { view.exits(cell) };
        // Unlike `array::from_fn`, a loop is sure to be inlined.
        let mut prices = [0; 8];
        for (index, own) in prices.iter_mut().enumerate() {
            *own = price(index);
        }
        (dirs, prices)
    }

    /// The same for links.
    pub fn links(self, board: &Board, cell: IVec2, mut take: impl FnMut(IVec2, u64)) {
        let mut take = |link: Move| take(link.cell, link.price * self.straight / STRAIGHT);
        View::plain(board).links_from(cell, &mut take);
        View::plain(board).links_into(cell, take);
    }
}

/// The cost that the table counts a cell for. A link pays for neither of its cells, so those count alike, and the least.
#[inline(always)]
pub(crate) fn counted_cost(board: &Board, cell: IVec2) -> u8 {
    if board.is_link_end(cell) { 1 } else { board.cost(cell) }
}

/// The distances of all cells.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Rows {
    Fine(Chunked<Distances>),
    /// By block. Its bounds hold too, but one may fall by more than the price of a step.
    Coarse(Chunked<Span>),
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LandmarkTable {
    pub rows: Rows,
    pub scale: Scale,
    /// Whether a repair has made use of its [tolerance](TOLERANCE), which lowers every bound by as much.
    pub is_worn: bool,
    /// A coarse table can't be repaired. This is the most that all shortcuts since its survey can save.
    pub slack: Distances,
}

impl LandmarkTable {
    pub fn new(rows: Rows, scale: Scale) -> Self {
        Self { rows, scale, is_worn: false, slack: Distances::default() }
    }

    pub fn is_coarse(&self) -> bool {
        matches!(self.rows, Rows::Coarse(_))
    }

    /// That of an open cell.
    #[inline(always)]
    pub fn span(&self, cell: IVec2) -> Span {
        match &self.rows {
            Rows::Fine(rows) => Span { low: *rows.get(cell), high: *rows.get(cell) },
            Rows::Coarse(spans) => *spans.get(cell >> COARSE_BITS),
        }
    }
}

impl Rows {
    pub fn fine(bounds: CellRect) -> Self {
        Self::Fine(Chunked::filled(bounds, Distances::UNREACHED))
    }

    pub fn coarse(bounds: CellRect) -> Self {
        Self::Coarse(Chunked::filled(bounds.in_blocks(COARSE_BITS), Span::EMPTY))
    }
}
