//! The cost of each cell.

/// The cost of every cell, by index. A wall keeps the cost beneath it, for units that pass walls.
#[derive(Clone, Debug)]
pub(crate) struct Costs {
    /// Empty until two cells differ, so a uniform map stores nothing.
    cells: Vec<u8>,
    /// How many cells have each cost.
    counts: [u32; 256],
    total: u32,
    cheapest: u8,
}

impl Costs {
    pub fn uniform(cells: usize, cost: u8) -> Self {
        let mut counts = [0; 256];
        counts[usize::from(cost)] = cells as u32;
        Self { cells: Vec::new(), counts, total: cells as u32, cheapest: cost }
    }

    /// Takes a cost for each cell, where 0 stands for a wall.
    ///
    /// Walls get the commonest cost, so that as few cells as possible differ from a neighbour.
    pub fn from_cells(mut cells: Vec<u8>) -> Self {
        let mut counts = [0_u32; 256];
        for &cost in &cells {
            counts[usize::from(cost)] += 1;
        }
        let commonest = (1..=u8::MAX).rev().max_by_key(|&cost| counts[usize::from(cost)]).unwrap_or(1);
        counts[usize::from(commonest)] += std::mem::take(&mut counts[0]);
        if counts[usize::from(commonest)] as usize == cells.len() {
            return Self::uniform(cells.len(), commonest);
        }
        cells.iter_mut().filter(|cost| **cost == 0).for_each(|cost| *cost = commonest);
        Self { total: cells.len() as u32, cells, counts, cheapest: cheapest(&counts) }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u8 {
        self.cells.get(index).copied().unwrap_or(self.cheapest)
    }

    pub fn set(&mut self, index: usize, cost: u8) {
        if self.cells.is_empty() {
            self.cells = vec![self.cheapest; self.total as usize];
        }
        let old = std::mem::replace(&mut self.cells[index], cost);
        self.counts[usize::from(old)] -= 1;
        self.counts[usize::from(cost)] += 1;
        self.cheapest = cheapest(&self.counts);
    }

    #[inline]
    pub fn cheapest(&self) -> u8 {
        self.cheapest
    }

    #[inline]
    pub fn are_uniform(&self) -> bool {
        self.counts[usize::from(self.cheapest)] == self.total
    }
}

fn cheapest(counts: &[u32; 256]) -> u8 {
    counts.iter().position(|&count| count > 0).unwrap_or(1) as u8
}
