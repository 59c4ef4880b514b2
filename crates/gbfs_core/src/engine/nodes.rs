//! The places that a search has reached.

use glam::{IVec2, ivec2};

use crate::{geometry::direction::DirSet, map::board::Board, model::path::Travel};

/// A cell of a board, in one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline]
    pub fn of(cell: IVec2, board: &Board) -> Self {
        let offset = cell - board.bounds().min;
        Self((offset.y << 16 | offset.x) as u32)
    }

    #[inline]
    pub fn cell(self, board: &Board) -> IVec2 {
        board.bounds().min + ivec2(self.0 as i32 & 0xffff, self.0 as i32 >> 16)
    }
}

/// The parent of a node that has none.
pub(crate) const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub place: Place,
    pub parent: u32,
    pub cost: u64,
    pub estimate: u64,
    /// How the search came from the parent.
    pub travel: Travel,
    /// What the ways of coming here say about how to go on. Its meaning is up to the space.
    pub leads: DirSet,
    /// The directions in which the search has gone on from here.
    pub followed: DirSet,
    pub is_queued: bool,
    pub was_expanded: bool,
}

/// A place and its node's index. No place has all bits set.
#[derive(Clone, Copy)]
struct Slot(Place, u32);

const VACANT: Slot = Slot(Place(u32::MAX), u32::MAX);
/// Few enough to stay in the fastest cache, and enough for most searches.
const FIRST_SLOTS: usize = 1024;

/// Nodes in the order they were reached, with a hash table to look them up by place.
///
/// The table starts small in each search and grows with it, so neither memory nor clearing depends on the map.
#[derive(Default)]
pub(crate) struct Nodes {
    pub list: Vec<Node>,
    /// A power of two, and at most a quarter of them taken.
    slots: Vec<Slot>,
}

impl Nodes {
    pub fn clear(&mut self) {
        self.list.clear();
        self.rehash(FIRST_SLOTS);
    }

    /// The index of the node at `place`. If there is none, the next one pushed to the list must be it.
    #[inline(always)]
    pub fn find_or_claim(&mut self, place: Place) -> Option<u32> {
        if self.list.len() * 4 >= self.slots.len() {
            self.rehash(self.slots.len() * 4);
        }
        let (next, slot) = (self.list.len() as u32, Self::slot_for(&mut self.slots, place));
        if slot.0 == place {
            return Some(slot.1);
        }
        *slot = Slot(place, next);
        None
    }

    /// The slot that holds `place`, or else the vacant one where it belongs.
    #[inline(always)]
    fn slot_for(slots: &mut [Slot], place: Place) -> &mut Slot {
        let mask = slots.len() - 1;
        let mut index = (u64::from(place.0).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while slots[index].0 != place && slots[index].0 != VACANT.0 {
            index = (index + 1) & mask;
        }
        &mut slots[index]
    }

    #[cold]
    fn rehash(&mut self, slots: usize) {
        self.slots.clear();
        self.slots.resize(slots, VACANT);
        for (node, index) in self.list.iter().zip(0..) {
            *Self::slot_for(&mut self.slots, node.place) = Slot(node.place, index);
        }
    }
}
