//! The bookkeeping of a small search, whose caller chooses the steps and their prices.

use std::{cell::RefCell, cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;
use glam::{IVec2, ivec2};

use crate::{
    geometry::direction::Dir,
    map::{steps::Move, view::View},
    model::{cursor::Step, path::Travel},
};

const PAGE_BITS: i32 = 4;
const PAGE_SIDE: i32 = 1 << PAGE_BITS;
const PAGE_CELLS: usize = 1 << (2 * PAGE_BITS);

// A cell's record is its cost above these flags and the direction in which it was reached.
const SOURCE: u64 = 1 << 3;
const EXPANDED: u64 = 1 << 4;
const BY_LINK: u64 = 1 << 5;
const COST_SHIFT: u32 = 6;
const UNSEEN: u64 = u64::MAX << COST_SHIFT;
/// An entry of the open list is a rank above the index of a record.
const INDEX_BITS: u32 = 24;

/// The units of work that expanding one cell stands for.
pub(super) const EXPANSION_UNITS: u64 = 10;

thread_local! {
    static IDLE: RefCell<Vec<Flood>> = RefCell::default();
}

/// Dijkstra's search or A*, from any cells. It needs no bounds, and takes memory only for the pages that it touches.
#[derive(Default)]
pub(super) struct Flood {
    first_records: HashMap<IVec2, u32>,
    corners: Vec<IVec2>,
    records: Vec<u64>,
    /// For each cell that was reached by a link, the cell at its other end.
    links: HashMap<IVec2, IVec2>,
    open: BinaryHeap<Reverse<u64>>,
    /// The record of the cell that was expanded last.
    current: usize,
    pub expanded: u64,
}

/// A cell that has come off the open list.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub cell: IVec2,
    pub cost: u64,
    /// Its cost plus its estimate.
    pub rank: u64,
}

impl Flood {
    /// Lends an empty flood, with memory that this thread has used before.
    pub fn with<Outcome>(search: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let mut flood = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
        flood.clear();
        let outcome = search(&mut flood);
        IDLE.with_borrow_mut(|idle| idle.push(flood));
        outcome
    }

    pub fn clear(&mut self) {
        self.first_records.clear();
        self.corners.clear();
        self.records.clear();
        self.links.clear();
        self.open.clear();
        self.expanded = 0;
    }

    pub fn add_source(&mut self, cell: IVec2) {
        let index = self.index(cell);
        self.records[index] = SOURCE;
        self.open.push(Reverse(index as u64));
    }

    /// The open cell of the lowest rank. No cell comes twice.
    #[inline]
    pub fn pop(&mut self) -> Option<Reached> {
        loop {
            let Reverse(entry) = self.open.pop()?;
            self.current = entry as usize & ((1 << INDEX_BITS) - 1);
            let record = &mut self.records[self.current];
            if *record & EXPANDED == 0 {
                *record |= EXPANDED;
                self.expanded += 1;
                let cost = *record >> COST_SHIFT;
                return Some(Reached { cell: self.cell(self.current), cost, rank: entry >> INDEX_BITS });
            }
        }
    }

    /// Makes a cell count as the one that was popped last.
    pub fn go_back_to(&mut self, cell: IVec2) {
        self.current = self.index(cell);
    }

    /// Offers the neighbour of the cell that was popped last.
    #[inline]
    pub fn offer(&mut self, from: IVec2, dir: Dir, cost: u64, estimate: impl FnOnce(IVec2) -> u64) {
        let cell = from + dir.offset();
        let index = match cell >> PAGE_BITS == from >> PAGE_BITS {
            true => self.current & !(PAGE_CELLS - 1) | place_in_page(cell),
            false => self.index(cell),
        };
        self.improve(index, cost, dir.index() as u64, || estimate(cell));
    }

    /// Offers the other end of a step or a link from the cell that was popped last.
    #[inline]
    pub fn offer_move(&mut self, from: IVec2, to: IVec2, cost: u64, estimate: impl FnOnce(IVec2) -> u64) {
        if step_between(from, to).travel == Travel::Walk {
            return self.offer(from, Dir::toward(to - from), cost, estimate);
        }
        let index = self.index(to);
        if self.improve(index, cost, BY_LINK, || estimate(to)) {
            self.links.insert(to, from);
        }
    }

    #[inline]
    fn improve(&mut self, index: usize, cost: u64, arrival: u64, estimate: impl FnOnce() -> u64) -> bool {
        let record = &mut self.records[index];
        let is_better = *record & EXPANDED == 0 && cost < *record >> COST_SHIFT && index < 1 << INDEX_BITS;
        if is_better {
            *record = cost << COST_SHIFT | arrival;
            let rank = (cost + estimate()).min(u64::MAX >> INDEX_BITS);
            self.open.push(Reverse(rank << INDEX_BITS | index as u64));
        }
        is_better
    }

    fn record(&self, cell: IVec2) -> Option<u64> {
        let first = *self.first_records.get(&(cell >> PAGE_BITS))?;
        Some(self.records[first as usize + place_in_page(cell)]).filter(|&record| record != UNSEEN)
    }

    /// The cost of the best way that it has found between a source and `cell`.
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        self.record(cell).map(|record| record >> COST_SHIFT)
    }

    /// The cells of that way, from `cell` to the source.
    pub fn trail(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + '_ {
        std::iter::successors(Some(cell), |&cell| {
            let record = self.record(cell).filter(|record| record & SOURCE == 0)?;
            Some(if record & BY_LINK == 0 {
                cell - Dir::POS_X.turned(record as i8 & 7).offset()
            } else {
                self.links[&cell]
            })
        })
    }

    fn index(&mut self, cell: IVec2) -> usize {
        let first = self.first_records.entry(cell >> PAGE_BITS).or_insert_with(|| {
            self.corners.push(cell & -PAGE_SIDE);
            self.records.resize(self.records.len() + PAGE_CELLS, UNSEEN);
            (self.records.len() - PAGE_CELLS) as u32
        });
        *first as usize + place_in_page(cell)
    }

    #[inline]
    fn cell(&self, index: usize) -> IVec2 {
        self.corners[index / PAGE_CELLS] + (ivec2(index as i32, index as i32 >> PAGE_BITS) & (PAGE_SIDE - 1))
    }
}

#[inline]
fn place_in_page(cell: IVec2) -> usize {
    let inside = cell & (PAGE_SIDE - 1);
    (inside.y << PAGE_BITS | inside.x) as usize
}

/// The steps from each of these cells to the next.
pub(super) fn steps_along(mut cells: impl Iterator<Item = IVec2>) -> impl Iterator<Item = Step> {
    let mut last = cells.next().unwrap_or_default();
    cells.map(move |cell| step_between(std::mem::replace(&mut last, cell), cell))
}

/// It is on foot between neighbours, and else by a link.
#[inline]
pub(super) fn step_between(from: IVec2, to: IVec2) -> Step {
    Step::new(from, to, if from.chebyshev_distance(to) == 1 { Travel::Walk } else { Travel::Link })
}

/// Whether a flood can tell a move from its two ends. It leaves out a link between neighbours.
#[inline]
pub(super) fn is_traceable(cell: IVec2, next: &Move) -> bool {
    step_between(cell, next.cell).travel == next.travel
}

/// The steps and links out of a cell that a flood can tell.
pub(super) fn moves_from(view: &View, cell: IVec2) -> Vec<Move> {
    let mut moves = Vec::with_capacity(8);
    view.moves_from(cell, |next| moves.extend(is_traceable(cell, &next).then_some(next)));
    moves
}
