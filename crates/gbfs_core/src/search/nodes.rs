//! The places that a search has reached.

use glam::{IVec2, ivec2};

use crate::{Travel, direction::DirSet};

/// A place in a space: a cell, or the number of one of the guide's corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline]
    pub fn of(cell: IVec2) -> Self {
        Self((cell.y << 16 | cell.x) as u32)
    }

    #[inline]
    pub fn cell(self) -> IVec2 {
        ivec2(self.0 as i32 & 0xffff, self.0 as i32 >> 16)
    }

    /// Numbers a map's cells so that each block of 16x16 fills one page.
    #[inline]
    pub fn paged(self, map_width: i32) -> usize {
        let IVec2 { x, y } = self.cell();
        let page = (y >> 4) * ((map_width + 15) >> 4) + (x >> 4);
        (page << 8 | (y & 15) << 4 | x & 15) as u32 as usize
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

const PAGE: usize = 256;

/// Nodes in the order they were reached, to be looked up by key.
///
/// Memory follows the pages that a search touches. Nothing is ever wiped: an entry counts only if
/// what it points to points back, so those that earlier searches left behind are harmless.
#[derive(Default)]
pub(crate) struct Nodes {
    pub list: Vec<Node>,
    /// For each page of keys, its index in `pages`.
    directory: Vec<u32>,
    /// For each of `pages` in use, its index in `directory`.
    owners: Vec<u32>,
    pages: Vec<[u32; PAGE]>,
}

impl Nodes {
    pub fn clear(&mut self) {
        self.list.clear();
        self.owners.clear();
    }

    /// The index of the node at `place`. If there is none, the next one pushed to the list must be it.
    #[inline]
    pub fn find_or_claim(&mut self, key: usize, place: Place) -> Option<u32> {
        let page = match self.directory.get(key / PAGE) {
            Some(&page) if self.owners.get(page as usize) == Some(&((key / PAGE) as u32)) => page as usize,
            _ => self.claim_page(key / PAGE),
        };
        let slot = &mut self.pages[page][key % PAGE];
        if self.list.get(*slot as usize).is_some_and(|node| node.place == place) {
            return Some(*slot);
        }
        *slot = self.list.len() as u32;
        None
    }

    #[inline]
    fn claim_page(&mut self, entry: usize) -> usize {
        let page = self.owners.len();
        if entry >= self.directory.len() || page == self.pages.len() {
            self.grow(entry, page);
        }
        self.directory[entry] = page as u32;
        self.owners.push(entry as u32);
        page
    }

    #[cold]
    fn grow(&mut self, entry: usize, page: usize) {
        self.directory.resize(self.directory.len().max(entry + 1), 0);
        self.pages.resize(self.pages.len().max(page + 1), [0; PAGE]);
    }
}
