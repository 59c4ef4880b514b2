//! A coarse graph of a map, with a *hub* in each connected part of each block of 8x8 cells.
//!
//! Nothing relies on the graph being right: while the blocks around an edit wait for their turn, a path over it is
//! checked step by step.

use std::sync::Arc;

use glam::IVec2;

use crate::{
    engine::nodes::Place,
    geometry::{direction::Dir, rect::CellRect},
    map::{paged::Chunked, view::View},
};

pub(super) const BLOCK_BITS: i32 = 3;

/// How many blocks away an edge may lead on foot.
pub(super) const REACH: i32 = 2;

/// The steps of an edge, three bits each from the lowest, with a set bit after the last.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Steps(u64);

impl Steps {
    pub const NONE: Self = Self(1);
    const MOST: usize = 21;

    /// Takes the cells from the edge's end back to its start. `None` if they are too many.
    pub fn of(mut cells: impl Iterator<Item = IVec2>) -> Option<Self> {
        let (mut bits, mut last) = (1, cells.next()?);
        for (count, cell) in cells.enumerate() {
            if count == Self::MOST {
                return None;
            }
            bits = bits << 3 | Dir::toward(std::mem::replace(&mut last, cell) - cell).index() as u64;
        }
        Some(Self(bits))
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Dir> {
        (0..self.0.checked_ilog2().unwrap_or(0) / 3)
            .map(move |index| Dir::POS_X.turned((self.0 >> (3 * index)) as i8 & 7))
    }
}

/// The cheapest way from a hub to one nearby, or through a link.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Edge {
    /// A hub's cell, unless that has moved since, or the exit of a link.
    pub to: Place,
    pub price: u32,
    /// Those to the entrance of a link end there. A way that is too long has none, and is searched for when it is used.
    pub steps: Steps,
}

impl Edge {
    /// What it costs for a unit on the map as that is now, or `None` if one of its steps is illegal.
    pub fn price_for<const PLAIN: bool>(&self, view: &View<PLAIN>, from: IVec2) -> Option<u64> {
        let step = |(cell, price): (IVec2, u64), dir: Dir| {
            let next = cell + dir.offset();
            view.allows_step(cell, next).then(|| (next, price + view.board.prices().step(dir) * view.cost(next)))
        };
        let (end, price) = self.steps.iter().try_fold((from, 0), step)?;
        let to = self.to.cell(view.board);
        view.is_open(to).then_some(if end == to { price } else { price.max(self.price.into()) })
    }
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Hub {
    pub cell: IVec2,
    /// The cells of its part, a bit for each cell of the block.
    pub part: u64,
    pub edges: Box<[Edge]>,
}

/// The hubs of each block.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hubs {
    pub(super) by_block: Chunked<Option<Arc<[Hub]>>>,
    /// Whether every edge is known to hold on the map as it is.
    pub(super) are_fresh: bool,
}

impl Hubs {
    #[inline]
    pub(super) fn of_block(&self, block: IVec2) -> &[Hub] {
        self.by_block.get(block).as_deref().unwrap_or_default()
    }

    /// The hub of the part that a cell of the map lies in.
    #[inline]
    pub(super) fn hub_of(&self, cell: IVec2) -> Option<&Hub> {
        self.of_block(cell >> BLOCK_BITS).iter().find(|hub| hub.part & bit_of(cell) != 0)
    }
}

#[inline]
pub(super) fn bit_of(cell: IVec2) -> u64 {
    1 << ((cell.y & 7) << BLOCK_BITS | cell.x & 7)
}

/// The cells that the edges of a hub may pass.
#[inline]
pub(super) fn surroundings(hub: IVec2) -> CellRect {
    CellRect::of_block(hub >> BLOCK_BITS, BLOCK_BITS).grown(REACH << BLOCK_BITS)
}
