//! A frame: planning within its budget, and then rounds of movement.

use std::time::Duration;

use super::{
    Simulation,
    maps::Maps,
    threads::{OneThread, Threads},
};
use crate::grid::{Grid, guide::Funding};

/// Guides get one part in this many of the budget before any search.
const GUIDE_SHARE: u64 = 4;

impl Simulation {
    /// Plays one frame that lasts for `time`, on this thread. A [`MapId`](crate::MapId) is an index of `grids`.
    ///
    /// It is [`Simulation::plan`], [`Simulation::move_on`] and all [rounds](Simulation::next_round) in one call. The
    /// grids are edited only to build their guides, and to prepare them for big units.
    pub fn advance<'a>(&mut self, grids: impl IntoIterator<Item = impl Into<Option<&'a mut Grid>>>, time: Duration) {
        let mut grids: Vec<Option<&mut Grid>> = grids.into_iter().map(Into::into).collect();
        self.plan(&mut grids, &OneThread);
        let grids: Vec<_> = grids.iter().map(Option::as_deref).collect();
        self.move_on(&grids, time);
        while self.next_round(&grids, &OneThread) {}
    }

    /// Begins a frame: notes what edits mean for each order, and spends the budget on guides, fields and searches.
    pub fn plan(&mut self, grids: &mut [Option<&mut Grid>], threads: &impl Threads) {
        let budget = self.settings.frame_budget;
        self.work = self.review.prepare_maps(grids, budget.div_ceil(2));
        self.advance_guides(grids, budget.saturating_sub(self.work).div_ceil(GUIDE_SHARE), |_| true);

        let readable: Vec<_> = grids.iter().map(Option::as_deref).collect();
        let reviewing = self.search(Maps(&readable), threads);
        // They also get what the searches leave, but a build that the game has not asked for must not fill its frames.
        let is_asked_for = self.settings.guide;
        self.advance_guides(grids, budget.saturating_sub(self.work), |grid| is_asked_for || !grid.is_building_guide());
        self.work += reviewing;
    }

    /// Like [`Simulation::advance`], on grids that it may not edit.
    pub(super) fn advance_reading(&mut self, grids: &[Option<&Grid>], time: Duration) {
        self.work = 0;
        self.work += self.search(Maps(grids), &OneThread);
        self.move_on(grids, time);
        while self.next_round(grids, &OneThread) {}
    }

    /// Returns the work of reviewing orders, which is not part of the budget.
    fn search(&mut self, maps: Maps, threads: &impl Threads) -> u64 {
        let budget = self.settings.frame_budget;
        self.note_edits(maps);
        self.advance_fields(maps, budget.saturating_sub(self.work).div_ceil(2));
        let reviewing = self.review_orders(maps);
        self.watch_targets(maps);
        self.serve_queue(maps, budget, threads);
        reviewing
    }

    fn advance_guides(&mut self, grids: &mut [Option<&mut Grid>], units: u64, is_due: impl Fn(&Grid) -> bool) {
        for ((map, build), demand) in std::mem::take(&mut self.planner.demand) {
            if let Some(Some(grid)) = grids.get_mut(usize::from(map.0)) {
                grid.add_demand(build, demand);
            }
        }
        let mut room = self.settings.guide_memory;
        grids.iter_mut().flatten().for_each(|grid| grid.fit_guides(&mut room));
        let funding = if self.settings.guide { Funding::Free } else { Funding::BySearches };
        grids.iter_mut().flatten().for_each(|grid| grid.start_guides(funding, &mut room));
        let mut lagging: Vec<_> =
            grids.iter_mut().flatten().filter(|grid| is_due(grid) && grid.has_guide_work(funding)).collect();
        let share = units.div_ceil(lagging.len().max(1) as u64);
        self.work += lagging.iter_mut().map(|grid| grid.work_on_guides(funding, share).units).sum::<u64>();
    }

    /// Lets `time` pass, in which each agent gets as far as the end of the step that it is in.
    ///
    /// Then call [`Simulation::next_round`] until that returns `false`. Between any two of those calls, a game may
    /// take the events and answer them, so it can stop an agent on any cell of its path.
    pub fn move_on(&mut self, grids: &[Option<&Grid>], time: Duration) {
        let (maps, time) = (Maps(grids), u64::try_from(time.as_nanos()).unwrap_or(u64::MAX));
        self.now = if self.keys.is_empty() { 0 } else { self.now.saturating_add(time) };
        self.note_edits(maps);
        self.pace_squads();
        self.manage_traffic(maps);
        self.move_bodies(maps, time);
    }

    /// Lets the agents that have time left take one more step. Returns whether there was any such agent.
    pub fn next_round(&mut self, grids: &[Option<&Grid>], threads: &impl Threads) -> bool {
        let maps = Maps(grids);
        self.note_edits(maps);
        self.watch_targets(maps);
        let has_planned = self.serve_at_once(maps, threads);
        // The game hears of a new path before its first step.
        has_planned || self.take_turns(maps)
    }
}
