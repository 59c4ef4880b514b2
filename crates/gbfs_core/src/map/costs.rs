//! The cost of each cell, and how many cells have each cost.

use super::paged::{OVERLAP, Paged};
use crate::geometry::rect::CellRect;

/// How many cells of some set have each cost.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    counts: [u32; 256],
    total: u32,
    sum: u64,
    /// 1 for a set with no cell.
    cheapest: u8,
}

impl Tally {
    pub fn of(costs: impl IntoIterator<Item = u8>) -> Self {
        let mut counts = [0; 256];
        costs.into_iter().for_each(|cost| counts[usize::from(cost)] += 1);
        Self::from_counts(counts)
    }

    pub fn uniform(cells: usize, cost: u8) -> Self {
        let mut counts = [0; 256];
        counts[usize::from(cost)] = cells as u32;
        Self::from_counts(counts)
    }

    fn from_counts(counts: [u32; 256]) -> Self {
        let sum = counts.iter().zip(0..).map(|(&count, cost)| u64::from(count) * cost).sum();
        Self { counts, sum, total: counts.iter().sum(), cheapest: lowest_cost(&counts) }
    }

    pub fn add(&mut self, cost: u8) {
        self.cheapest = if self.total == 0 { cost } else { self.cheapest.min(cost) };
        self.counts[usize::from(cost)] += 1;
        self.total += 1;
        self.sum += u64::from(cost);
    }

    pub fn remove(&mut self, cost: u8) {
        self.counts[usize::from(cost)] -= 1;
        self.total -= 1;
        self.sum -= u64::from(cost);
        if self.counts[usize::from(self.cheapest)] == 0 {
            self.cheapest = lowest_cost(&self.counts);
        }
    }

    #[inline]
    pub fn total(&self) -> usize {
        self.total as usize
    }

    /// The mean cost over the cheapest, in 256ths.
    pub fn mean_over_cheapest(&self) -> u64 {
        256 * self.sum / (u64::from(self.total) * u64::from(self.cheapest)).max(1)
    }

    #[inline]
    pub fn cheapest(&self) -> u8 {
        self.cheapest
    }

    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.counts[usize::from(self.cheapest)] == self.total
    }
}

fn lowest_cost(counts: &[u32; 256]) -> u8 {
    counts.iter().position(|&count| count > 0).unwrap_or(1) as u8
}

fn commonest_cost(counts: &[u32; 256]) -> u8 {
    (1..=u8::MAX).rev().max_by_key(|&cost| counts[usize::from(cost)]).unwrap_or(1)
}

/// The cost of every cell, by index. A wall keeps the cost beneath it, for units that pass walls.
#[derive(Clone, Debug)]
pub(crate) struct Costs {
    /// Empty until two cells differ, so a uniform map stores nothing. A spare value comes before the first cell.
    cells: Paged<u8, { 4096 + OVERLAP }>,
    /// Of all cells, walls too.
    pub tally: Tally,
}

impl Costs {
    pub fn uniform(cells: usize, cost: u8) -> Self {
        Self { cells: Paged::default(), tally: Tally::uniform(cells, cost) }
    }

    /// Takes a cost for each cell, where 0 stands for a wall. Walls get the commonest cost.
    pub fn from_cells(mut cells: Vec<u8>) -> Self {
        let mut counts = Tally::of(cells.iter().copied()).counts;
        let commonest = commonest_cost(&counts);
        counts[usize::from(commonest)] += std::mem::take(&mut counts[0]);
        if counts[usize::from(commonest)] as usize == cells.len() {
            return Self::uniform(cells.len(), commonest);
        }
        cells.iter_mut().filter(|cost| **cost == 0).for_each(|cost| *cost = commonest);
        cells.insert(0, commonest);
        Self { cells: Paged::from_slice(&cells, commonest), tally: Tally::from_counts(counts) }
    }

    /// Covers other bounds. New cells get the commonest cost among the kept cells and those that are `coming`.
    pub fn move_bounds(&mut self, [old, new]: [CellRect; 2], coming: &Tally) {
        let mut counts = self.tally.counts;
        for cell in old.without(new).into_iter().flat_map(CellRect::cells) {
            counts[usize::from(self.get(old.index_of(cell)))] -= 1;
        }
        let kept = Tally::from_counts(counts);
        let commonest = commonest_cost(&std::array::from_fn(|cost| counts[cost] + coming.counts[cost]));
        counts[usize::from(commonest)] += new.size().element_product() as u32 - kept.total;
        let tally = Tally::from_counts(counts);
        if tally.is_uniform() {
            self.cells = Paged::default();
        } else {
            self.store_each();
            self.cells.move_bounds([old, new], 1, commonest);
        }
        self.tally = tally;
    }

    fn store_each(&mut self) {
        if self.cells.is_empty() {
            self.cells = Paged::filled(self.tally.total() + 1, self.tally.cheapest);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u8 {
        if self.cells.is_empty() { self.tally.cheapest } else { self.cells.get(index + 1) }
    }

    /// The costs of the eight cells around one, by direction. Those off the map mean nothing.
    #[inline(always)]
    pub fn around(&self, index: usize, width: usize) -> [u8; 8] {
        if self.cells.is_empty() {
            return [self.tally.cheapest; 8];
        }
        let rows = [index.saturating_sub(width), index, (index + width).min(self.tally.total())];
        let [above, level, below] = rows.map(|first| self.cells.reader().run::<3>(first));
        [level[2], below[2], below[1], below[0], level[0], above[0], above[1], above[2]]
    }

    pub fn set(&mut self, index: usize, cost: u8) {
        self.store_each();
        self.tally.add(cost);
        self.tally.remove(self.get(index));
        self.cells.set(index + 1, cost);
    }
}
