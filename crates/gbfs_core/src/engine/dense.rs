//! A* and Dijkstra's search over single cells, for ground so rough that jumps don't pay.
//!
//! Such a search visits most cells of an area, so it keeps them in arrays and not in a hash table, and its open list
//! in buckets. That makes it several times as fast as the [frontier](super::frontier) would be.

use foldhash::HashMap;
use glam::{IVec2, ivec2};

use super::buckets::Buckets;
use crate::{
    geometry::{
        cost::Cost,
        direction::{Dir, DirSet},
        rect::CellRect,
    },
    map::view::View,
    model::{
        path::{Travel, Waypoint},
        work::{Meter, Visit, Watcher},
    },
};

const PAGE_BITS: i32 = 5;
const PAGE_SIDE: i32 = 1 << PAGE_BITS;
const PAGE_CELLS: usize = 1 << (2 * PAGE_BITS);

/// A cell's record is its cost above these bits: two flags, and how it was reached.
const COST_SHIFT: u32 = 6;
/// Set once it has been expanded at any cost.
const KNOWN: u64 = 1 << 5;
/// Set once it has been expanded at its present cost.
const EXPANDED: u64 = 1 << 4;
/// The ways of reaching a cell that are no direction's index.
const BY_LINK: u64 = 8;
const AS_START: u64 = 9;
const UNSEEN: u64 = u64::MAX << COST_SHIFT;

/// What to do at a cell that has come off the open list.
#[derive(PartialEq)]
pub(crate) enum Verdict {
    Expand,
    Skip,
    /// The search ends here, unless it still finds something cheaper.
    Goal,
}

/// What sets one dense search apart from another.
pub(crate) trait Course {
    /// The work of expanding a cell.
    fn units(&self) -> u64 {
        6
    }

    /// The steps out of a cell, and the price of a step in each direction.
    #[inline(always)]
    fn steps<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2) -> (DirSet, [u64; 8]) {
        let (prices, costs) = (view.board.prices(), view.costs_around(cell));
        let price = |index: usize| prices.step(Dir::POS_X.turned(index as i8)) * u64::from(costs[index]);
        (view.exits(cell), std::array::from_fn(price))
    }

    /// Tells `take` of the far end and the price of each link out of a cell.
    fn links<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2, mut take: impl FnMut(IVec2, u64)) {
        view.links_from(cell, |link| take(link.cell, link.price));
    }

    /// The lowest is expanded first. At a goal it must be the cost.
    fn rank(&self, cost: u64, _cell: IVec2) -> u64 {
        cost
    }

    /// The rank of a cell that has been expanded, and has become cheaper since.
    fn rank_again(&self, cost: u64, cell: IVec2) -> u64 {
        self.rank(cost, cell)
    }

    fn judge(&mut self, _cell: IVec2, _meter: &mut Meter<impl Watcher>) -> Verdict {
        Verdict::Expand
    }
}

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Dense {
    /// The map, in pages.
    area: CellRect,
    /// For each page of the map, 0 or one more than its index in `pages`.
    directory: Vec<u32>,
    /// The records of the pages that it has touched, one page after another.
    pages: Vec<u64>,
    /// The first cell of each page.
    corners: Vec<IVec2>,
    link_ends: HashMap<IVec2, IVec2>,
    open: Buckets,
    /// Cells of this rank or more play no part.
    ceiling: u64,
    goal: Option<IVec2>,
}

impl Dense {
    /// Forgets the last search. The new one ends once no cell has a rank below `ceiling`.
    pub fn restart(&mut self, bounds: CellRect, ceiling: u64) {
        self.corners.drain(..).for_each(|corner| self.directory[self.area.index_of(corner >> PAGE_BITS)] = 0);
        self.area = bounds.in_blocks(PAGE_BITS);
        self.directory.resize(self.directory.len().max(self.area.size().element_product() as usize), 0);
        self.pages.clear();
        self.link_ends.clear();
        self.open.clear();
        (self.ceiling, self.goal) = (ceiling, None);
    }

    pub fn add_start(&mut self, cell: IVec2, course: &impl Course) {
        let slot = self.slot(cell);
        *self.record_mut(slot) = AS_START;
        self.open.push(course.rank(0, cell), slot);
    }

    /// Returns whether the search has ended. If not, the work is used up.
    pub fn run<const PLAIN: bool>(
        &mut self,
        view: &View<PLAIN>,
        course: &mut impl Course,
        meter: &mut Meter<impl Watcher>,
    ) -> bool {
        let units = course.units() + view.effort() * 3 / 4;
        while meter.has_work_left() {
            let Some(slot) = self.open.pop_below(self.ceiling) else { return true };
            let record = *self.record_mut(slot);
            // A cell that got cheaper while it waited is on the list twice.
            if record & EXPANDED != 0 {
                continue;
            }
            *self.record_mut(slot) |= EXPANDED | KNOWN;
            let (cell, cost) = (self.cell(slot), record >> COST_SHIFT);
            match course.judge(cell, meter) {
                Verdict::Goal => (self.ceiling, self.goal) = (cost, Some(cell)),
                Verdict::Skip => {}
                Verdict::Expand if cost > 0 && view.ends_move(cell) => {}
                Verdict::Expand => {
                    meter.expanded_for(units, || cell);
                    self.take_steps(view, course, slot, cost, meter);
                    if view.board.is_link_end(cell) {
                        self.take_links(view, course, cell, cost, meter);
                    }
                }
            }
        }
        false
    }

    #[inline(always)]
    fn take_steps<const PLAIN: bool>(
        &mut self,
        view: &View<PLAIN>,
        course: &impl Course,
        slot: u32,
        cost: u64,
        meter: &mut Meter<impl Watcher>,
    ) {
        let cell = self.cell(slot);
        let (dirs, prices) = course.steps(view, cell);
        let dir = |index: usize| Dir::POS_X.turned(index as i8);
        let is_inside_page = ((cell + 1) & (PAGE_SIDE - 1)).min_element() > 1;
        let mut slots: [u32; 8] =
            std::array::from_fn(|index| slot.wrapping_add_signed(dir(index).offset().dot(ivec2(1, PAGE_SIDE))));
        if !is_inside_page {
            slots = [slot; 8];
            dirs.for_each(|dir| slots[dir.index()] = self.slot(cell + dir.offset()));
        }
        // All eight are compared first, since a branch on each could not be predicted.
        let offers: [u64; 8] = std::array::from_fn(|index| cost + prices[index]);
        let records = &self.pages[..];
        let cheaper = DirSet::from_fn(|index| offers[index] < records[slots[index] as usize] >> COST_SHIFT);
        for dir in dirs.within(cheaper) {
            let (index, next) = (dir.index(), cell + dir.offset());
            self.open_cell(course, next, slots[index], offers[index], index as u64);
            meter.watcher.see(|| Visit::Opened(next));
        }
    }

    #[inline(never)]
    fn take_links<const PLAIN: bool>(
        &mut self,
        view: &View<PLAIN>,
        course: &impl Course,
        cell: IVec2,
        cost: u64,
        meter: &mut Meter<impl Watcher>,
    ) {
        course.links(view, cell, |next, price| {
            let slot = self.slot(next);
            if cost + price < *self.record_mut(slot) >> COST_SHIFT {
                self.link_ends.insert(next, cell);
                self.open_cell(course, next, slot, cost + price, BY_LINK);
            }
        });
        meter.charge(4);
    }

    #[inline(always)]
    fn open_cell(&mut self, course: &impl Course, cell: IVec2, slot: u32, cost: u64, arrival: u64) {
        let known = *self.record_mut(slot) & KNOWN;
        *self.record_mut(slot) = cost << COST_SHIFT | known | arrival;
        self.open.push(if known == 0 { course.rank(cost, cell) } else { course.rank_again(cost, cell) }, slot);
    }

    /// The cheapest goal that it has found.
    pub fn goal(&self) -> Option<IVec2> {
        self.goal
    }

    /// The cost of a cell of the map, if the search has reached it.
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        self.record(cell).map(|record| record >> COST_SHIFT)
    }

    /// The cells that lead to one that it has reached, from that one back to a start. It leaves out the costs.
    pub fn way_back(&self, last: IVec2) -> impl Iterator<Item = Waypoint> {
        let arrival = |cell| self.record(cell).map_or(AS_START, |record| record % EXPANDED);
        let before = move |&cell: &IVec2| match arrival(cell) {
            AS_START => None,
            BY_LINK => self.link_ends.get(&cell).copied(),
            index => Some(cell - Dir::POS_X.turned(index as i8).offset()),
        };
        let travel = move |cell| if arrival(cell) == BY_LINK { Travel::Link } else { Travel::Walk };
        std::iter::successors(Some(last), before).map(move |cell| Waypoint {
            cell,
            travel: travel(cell),
            cost: Cost::ZERO,
        })
    }

    /// How many pages of cells it has touched.
    pub fn page_count(&self) -> usize {
        self.corners.len()
    }

    /// The cells of one page that it has reached, with their costs.
    pub fn reached_in(&self, page: usize) -> impl Iterator<Item = (IVec2, u64)> {
        let records = self.pages[page * PAGE_CELLS..][..PAGE_CELLS].iter().zip((page * PAGE_CELLS) as u32..);
        records.filter(|&(&record, _)| record != UNSEEN).map(|(record, slot)| (self.cell(slot), record >> COST_SHIFT))
    }

    pub fn bytes(&self) -> usize {
        self.pages.capacity() * size_of::<u64>()
    }

    fn record(&self, cell: IVec2) -> Option<u64> {
        let page = self.directory[self.area.index_of(cell >> PAGE_BITS)].checked_sub(1)?;
        Some(self.pages[page as usize * PAGE_CELLS + place_in_page(cell) as usize]).filter(|&record| record != UNSEEN)
    }

    #[inline(always)]
    fn record_mut(&mut self, slot: u32) -> &mut u64 {
        &mut self.pages[slot as usize]
    }

    /// Where a cell's record is. It makes the page if there is none.
    #[inline(always)]
    fn slot(&mut self, cell: IVec2) -> u32 {
        let index = self.area.index_of(cell >> PAGE_BITS);
        if self.directory[index] == 0 {
            self.add_page(index, cell & !(PAGE_SIDE - 1));
        }
        (self.directory[index] - 1) * PAGE_CELLS as u32 + place_in_page(cell)
    }

    #[cold]
    fn add_page(&mut self, index: usize, corner: IVec2) {
        self.pages.resize(self.pages.len() + PAGE_CELLS, UNSEEN);
        self.corners.push(corner);
        self.directory[index] = self.corners.len() as u32;
    }

    #[inline(always)]
    fn cell(&self, slot: u32) -> IVec2 {
        self.corners[slot as usize / PAGE_CELLS] + (ivec2(slot as i32, slot as i32 >> PAGE_BITS) & (PAGE_SIDE - 1))
    }
}

#[inline(always)]
fn place_in_page(cell: IVec2) -> u32 {
    (cell & (PAGE_SIDE - 1)).dot(ivec2(1, PAGE_SIDE)) as u32
}
