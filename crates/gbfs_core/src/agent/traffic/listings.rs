//! The agents that have to do with each cell.

use std::collections::hash_map::Entry as Slot;

use foldhash::HashMap;
use glam::IVec2;

const NOBODY: u32 = u32::MAX;

/// A few agents for each of a few cells, in the order in which they were added.
#[derive(Debug, Default)]
pub(crate) struct Listings {
    /// Nearly every cell has two at most: one that leaves it, and one that enters it.
    first: HashMap<IVec2, [u32; 2]>,
    further: HashMap<IVec2, Vec<u32>>,
}

impl Listings {
    pub fn clear(&mut self) {
        self.first.clear();
        self.further.clear();
    }

    #[inline]
    pub fn at(&self, cell: IVec2) -> impl Iterator<Item = usize> + '_ {
        let first = self.first.get(&cell).copied().unwrap_or([NOBODY; 2]);
        let further = if first[1] == NOBODY { None } else { self.further.get(&cell) };
        let first = first.into_iter().filter(|&agent| agent != NOBODY);
        first.chain(further.map_or(&[][..], Vec::as_slice).iter().copied()).map(|agent| agent as usize)
    }

    /// The agent must not be listed there yet.
    pub fn add(&mut self, cell: IVec2, agent: usize) {
        match self.first.entry(cell).or_insert([NOBODY; 2]).iter_mut().find(|listed| **listed == NOBODY) {
            Some(free) => *free = agent as u32,
            None => self.further.entry(cell).or_default().push(agent as u32),
        }
    }

    pub fn remove(&mut self, cell: IVec2, agent: usize) {
        let Slot::Occupied(mut first) = self.first.entry(cell) else { return };
        let mut further = if first.get()[1] == NOBODY { None } else { self.further.remove(&cell) }.unwrap_or_default();
        let mut others = first.get().iter().chain(&further).copied().filter(|&listed| listed != agent as u32);
        let kept = [(); 2].map(|()| others.next().unwrap_or(NOBODY));
        further = others.collect();
        if kept[0] == NOBODY {
            first.remove();
        } else {
            first.insert(kept);
        }
        if !further.is_empty() {
            self.further.insert(cell, further);
        }
    }
}
