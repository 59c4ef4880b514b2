//! The agents that have to do with each cell.

use foldhash::HashMap;
use glam::IVec2;

const NOBODY: u32 = u32::MAX;
/// A page is this many cells a side.
const PAGE_SIDE: i32 = 8;

/// Nearly every cell has two agents at most: one that leaves it, and one that enters it.
type Pair = [u32; 2];

/// A few agents for each of a few cells, in the order in which they were added.
///
/// An agent looks at the cells around it, so those are kept together in pages.
#[derive(Debug, Default)]
pub(crate) struct Listings {
    page_numbers: HashMap<IVec2, u32>,
    pages: Vec<[Pair; (PAGE_SIDE * PAGE_SIDE) as usize]>,
    further: HashMap<IVec2, Vec<u32>>,
}

/// The page of a cell, and its place in that.
#[inline]
fn locate(cell: IVec2) -> (IVec2, usize) {
    let inside = cell & (PAGE_SIDE - 1);
    (cell - inside, (inside.y * PAGE_SIDE + inside.x) as usize)
}

impl Listings {
    pub fn clear(&mut self) {
        self.page_numbers.clear();
        self.pages.clear();
        self.further.clear();
    }

    #[inline]
    pub fn at(&self, cell: IVec2) -> impl Iterator<Item = usize> + '_ {
        let (page, place) = locate(cell);
        let first = self.page_numbers.get(&page).map_or([NOBODY; 2], |&page| self.pages[page as usize][place]);
        let further = if first[1] == NOBODY { None } else { self.further.get(&cell) };
        let first = first.into_iter().filter(|&agent| agent != NOBODY);
        first.chain(further.map_or(&[][..], Vec::as_slice).iter().copied()).map(|agent| agent as usize)
    }

    fn pair_mut(&mut self, cell: IVec2) -> &mut Pair {
        let (page, place) = locate(cell);
        let number = *self.page_numbers.entry(page).or_insert_with(|| {
            self.pages.push([[NOBODY; 2]; _]);
            self.pages.len() as u32 - 1
        });
        &mut self.pages[number as usize][place]
    }

    /// The agent must not be listed there yet.
    pub fn add(&mut self, cell: IVec2, agent: usize) {
        match self.pair_mut(cell).iter_mut().find(|listed| **listed == NOBODY) {
            Some(free) => *free = agent as u32,
            None => self.further.entry(cell).or_default().push(agent as u32),
        }
    }

    pub fn remove(&mut self, cell: IVec2, agent: usize) {
        let first = *self.pair_mut(cell);
        let further = if first[1] == NOBODY { None } else { self.further.remove(&cell) }.unwrap_or_default();
        let mut others = first.into_iter().chain(further).filter(|&listed| listed != agent as u32);
        *self.pair_mut(cell) = [(); 2].map(|()| others.next().unwrap_or(NOBODY));
        let further: Vec<_> = others.collect();
        if !further.is_empty() {
            self.further.insert(cell, further);
        }
    }
}
