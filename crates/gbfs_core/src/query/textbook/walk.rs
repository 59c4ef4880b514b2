//! The classic greedy walk.

use std::collections::HashSet;

use glam::IVec2;

use crate::query::reference::Heuristic;
use crate::{
    map::view::View,
    model::{
        error::Failure,
        work::{Meter, OPEN_UNITS, Visit, Watcher},
    },
};

pub(super) struct ClassicWalk {
    /// The cells stood on. Never empty.
    cells: Vec<IVec2>,
    reached: HashSet<IVec2>,
}

impl ClassicWalk {
    pub fn new(start: IVec2) -> Self {
        Self { cells: vec![start], reached: HashSet::from([start]) }
    }

    /// Returns the cells up to the goal or a dead end, or `None` if the work ran out first.
    pub fn advance(
        &mut self,
        view: &View,
        goal: IVec2,
        heuristic: &Heuristic,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Result<Vec<IVec2>, Failure>> {
        let mut here = self.cells[self.cells.len() - 1];
        while here != goal {
            if !meter.has_work_left() {
                return None;
            }
            meter.expanded(|| here);
            let nearest = (view.exits(here).map(|dir| here + dir.offset()))
                .filter(|&next| self.reached.insert(next))
                .inspect(|&next| {
                    meter.charge(OPEN_UNITS);
                    meter.watcher.see(|| Visit::Opened(next));
                })
                .min_by_key(|&next| heuristic.guess(next, goal, view.lowest_prices(), view.board.hexes));
            let Some(next) = nearest else { return Some(Err(Failure::DeadEnd(std::mem::take(&mut self.cells)))) };
            self.cells.push(next);
            here = next;
        }
        Some(Ok(std::mem::take(&mut self.cells)))
    }
}
