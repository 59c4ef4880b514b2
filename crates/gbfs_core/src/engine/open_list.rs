//! The nodes that wait to be expanded, best first.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Rank, then estimate, then node index, in one number: a comparison needs no branch, and ties have
/// a fixed order.
type Key = u128;

const EMPTY: Key = Key::MAX;

pub(crate) struct OpenList {
    heap: BinaryHeap<Reverse<Key>>,
    /// The best key pushed since the last pop. It is often the next one out, and then never pays for the heap.
    newest: Key,
}

impl Default for OpenList {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), newest: EMPTY }
    }
}

impl OpenList {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.newest = EMPTY;
    }

    #[inline]
    pub fn push(&mut self, rank: u64, estimate: u64, node: u32) {
        let key = Key::from(rank) << 64 | Key::from(estimate.min(u32::MAX.into()) << 32 | u64::from(node));
        let worse = key.max(self.newest);
        self.newest = key.min(self.newest);
        if worse != EMPTY {
            self.heap.push(Reverse(worse));
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        let mut best = std::mem::replace(&mut self.newest, EMPTY);
        if best == EMPTY {
            best = self.heap.pop()?.0;
        } else if let Some(mut top) = self.heap.peek_mut().filter(|top| top.0 < best) {
            std::mem::swap(&mut top.0, &mut best);
        }
        Some(best as u32)
    }
}
