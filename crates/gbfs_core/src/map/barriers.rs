//! What stands on the edges of each cell.

use super::paged::{OVERLAP, Paged};
use crate::geometry::direction::DirSet;

/// The edges of one cell, by the directions in which they lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edges {
    /// Those over which no step leaves the cell.
    pub closed: DirSet,
    /// Those that also block sight.
    pub opaque: DirSet,
}

/// The edges of every cell, by index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Barriers {
    /// Empty until there is a barrier.
    cells: Paged<Edges, { 2048 + OVERLAP }>,
    /// How many cells have a closed edge.
    count: usize,
}

impl Barriers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Edges {
        if self.cells.is_empty() { Edges::default() } else { self.cells.get(index) }
    }

    pub fn set(&mut self, index: usize, edges: Edges, all_cells: usize) {
        let old = self.get(index);
        if old != edges {
            if self.cells.is_empty() {
                self.cells = Paged::filled(all_cells, Edges::default());
            }
            self.cells.set(index, edges);
            self.count = self.count + usize::from(!edges.closed.is_empty()) - usize::from(!old.closed.is_empty());
        }
    }
}
