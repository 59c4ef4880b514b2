//! What stands on the edges of each cell.

use super::paged::{OVERLAP, Paged};
use crate::geometry::{direction::DirSet, rect::CellRect};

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

    /// Covers other bounds, and drops the barriers that touch a cell outside them.
    pub fn move_bounds(&mut self, [old, new]: [CellRect; 2]) {
        if self.is_empty() {
            return *self = Self::default();
        }
        let near_lost = old.without(new).into_iter().filter_map(|lost| lost.grown(1).intersection(old));
        for cell in near_lost.flat_map(CellRect::cells) {
            let Edges { closed, opaque } = self.get(old.index_of(cell));
            let kept =
                |edges: DirSet| edges.filter(|dir| new.holds(CellRect::new(cell, cell + dir.offset()))).collect();
            self.set(
                old.index_of(cell),
                Edges { closed: kept(closed), opaque: kept(opaque) },
                old.index_of(old.max) + 1,
            );
        }
        self.cells.move_bounds([old, new], 0, Edges::default());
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
