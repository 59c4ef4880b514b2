//! Spending a frame's budget on searches.
//!
//! Each new order gets one slice, which is enough for most. A search that needs more becomes a *long* one. Those are
//! few at a time, and share what the new orders leave, which is at least half.

mod attempt;
mod commitment;
mod deliver;
pub(super) mod fields;
mod queue;
mod search;

use std::collections::BTreeMap;

use self::{queue::Queue, search::LongSearch};
use super::{
    Simulation,
    agent::{Stage, Try, Urgency},
    ids::{MapId, Slot},
    maps::Maps,
    order::Priority,
    threads::{Threads, run_until},
};

use crate::grid::{guide::Demand, prepared::Build};

/// A new order may use this fraction of the budget before others have their turn.
const SLICES_IN_BUDGET: u64 = 6;
/// The most long searches at a time. Each holds a scratch, and perhaps an old copy of the walls.
const LONG_SEARCHES: usize = 8;
/// The units that stand for the work on an order apart from its search.
const HANDLING_UNITS: u64 = 150;
/// Searches in the middle of a frame have this fraction of the budget on top of it.
const AT_ONCE_SHARE: u64 = 4;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Planner {
    /// Those that have asked for a plan, and are not in the queue yet.
    pub asked: Vec<Slot>,
    /// Those that wait for their map, field or group, and perhaps some that no longer do.
    pub parked: Vec<Slot>,
    queue: Queue,
    running: Vec<(Slot, LongSearch)>,
    /// The long searches for which there was no room. They start over when there is.
    overflow: Queue,
    /// What is left for searches in the middle of this frame.
    allowance: u64,
    /// The searches that have yet to be counted toward the guides. Maps can only be read while they run.
    pub demand: BTreeMap<(MapId, Build), Demand>,
}

impl Planner {
    /// Drops the search of an agent in this stage, if it has one.
    pub fn call_off(&mut self, slot: Slot, stage: Stage) {
        if matches!(stage, Stage::Searching(_)) {
            self.running.retain(|&(own, _)| own != slot);
        }
    }

    pub fn waiting(&self) -> usize {
        self.asked.len() + self.parked.len() + self.queue.len() + self.running.len() + self.overflow.len()
    }
}

impl Simulation {
    pub(super) fn serve_queue(&mut self, maps: Maps, budget: u64, threads: &impl Threads) {
        let slice = budget.saturating_sub(self.work).div_ceil(SLICES_IN_BUDGET);
        self.planner.allowance = budget / AT_ONCE_SHARE;
        self.unpark(maps);
        self.restart_overflow(maps);
        let kept = if self.planner.running.is_empty() { 0 } else { budget.saturating_sub(self.work) / 2 };
        // The members of a group ask only once their leader has its answer.
        loop {
            self.muster_squads();
            self.line_up();
            if !self.start_new(maps, budget.saturating_sub(self.work + kept), slice, threads) {
                break;
            }
        }
        self.go_on_with_long(maps, budget.saturating_sub(self.work), threads);
    }

    /// Plans for the agents that have come to need it in the middle of a frame, so that they need not pause.
    pub(super) fn serve_at_once(&mut self, maps: Maps, threads: &impl Threads) -> bool {
        if !self.planner.parked.is_empty() {
            self.muster_squads();
        }
        let mut asked = self.take_asked();
        let turns: Vec<_> = asked.extract_if(.., |&mut slot| self.is_urgent(slot)).collect();
        let (before, allowance) = (self.work, self.planner.allowance);
        let answers = run_until(threads, &turns, allowance, |&slot| self.take_turn(slot, maps, allowance / 2));
        let served = answers.len();
        self.planner.asked = [&asked, &turns[served..]].concat();
        turns.into_iter().zip(answers).for_each(|(slot, (answer, work))| self.deliver(slot, answer, work, maps));
        self.planner.allowance = allowance.saturating_sub(self.work - before);
        served > 0
    }

    fn is_urgent(&self, slot: Slot) -> bool {
        let own = &self.agents[slot];
        matches!(own.stage, Stage::Queued(Urgency::Now, _)) && own.can_move()
    }

    fn take_turn(&self, slot: Slot, maps: Maps, units: u64) -> (attempt::Answer, u64) {
        let (answer, work) = self.attempt(slot, maps, units);
        (answer, work + HANDLING_UNITS)
    }

    /// In the order of their slots, since a game may have given its orders in any.
    fn take_asked(&mut self) -> Vec<Slot> {
        let mut asked = std::mem::take(&mut self.planner.asked);
        asked.retain(|&slot| matches!(self.agents[slot].stage, Stage::Queued(..)) && !self.agents[slot].is_escaping);
        asked.sort_unstable();
        asked.dedup();
        asked
    }

    fn priority(&self, slot: Slot) -> Priority {
        let own = &self.agents[slot];
        match (own.stage, own.order.as_ref().map(|order| order.options.priority).unwrap_or_default()) {
            (Stage::Queued(Urgency::Later, _), Priority::Normal) => Priority::Low,
            (_, priority) => priority,
        }
    }

    fn line_up(&mut self) {
        for slot in self.take_asked() {
            let priority = self.priority(slot);
            // A place in the queue is kept, or an agent that gets a new order in every frame might never have its turn.
            if self.agents[slot].lane.replace(priority) != Some(priority) {
                self.planner.queue.push(slot, priority);
            }
        }
    }

    fn unpark(&mut self, maps: Maps) {
        let mut parked = std::mem::take(&mut self.planner.parked);
        parked.retain(|&slot| self.agents[slot].stage == Stage::Parked);
        parked.sort_unstable();
        parked.dedup();
        for slot in parked {
            let grid = maps.get(self.bodies[slot].next().0).filter(|_| !self.waits_for_squad(slot));
            let field_lags =
                |grid| self.field_of(slot).is_some_and(|field| self.fields.lags_at(field, grid, self.start_of(slot)));
            match grid {
                Some(grid) if !field_lags(grid) => self.ask(slot, Urgency::Now, Try::First),
                _ => self.planner.parked.push(slot),
            }
        }
    }

    /// Searches that had to wait for room take it at once.
    fn restart_overflow(&mut self, maps: Maps) {
        while self.planner.running.len() < LONG_SEARCHES
            && let Some((slot, priority)) = { self.planner.overflow.upcoming().next() }
        {
            self.planner.overflow.pop(priority);
            let is_running = self.planner.running.iter().any(|&(own, _)| own == slot);
            if matches!(self.agents[slot].stage, Stage::Searching(_)) && !is_running {
                let (answer, work) = self.attempt(slot, maps, 0);
                self.deliver(slot, answer, work, maps);
            }
        }
    }

    /// Returns whether any agent has had its turn.
    fn start_new(&mut self, maps: Maps, budget: u64, slice: u64, threads: &impl Threads) -> bool {
        let most = usize::try_from(budget.div_ceil(HANDLING_UNITS)).unwrap_or(usize::MAX);
        let turns: Vec<_> = self.planner.queue.upcoming().take(most).collect();
        let is_due = |simulation: &Self, (slot, lane): (Slot, Priority)| {
            let own = &simulation.agents[slot];
            own.lane == Some(lane) && matches!(own.stage, Stage::Queued(..)) && !own.is_escaping
        };
        let answers = run_until(threads, &turns, budget, |&turn| {
            let (answer, work) = is_due(self, turn).then(|| self.take_turn(turn.0, maps, slice)).unzip();
            (answer, work.unwrap_or(1))
        });
        let has_served = !answers.is_empty();
        for (turn @ (slot, lane), (answer, work)) in turns.into_iter().zip(answers) {
            // An answer to another may have changed what it has to ask.
            let answer = answer.filter(|_| is_due(self, turn));
            self.planner.queue.pop(lane);
            self.agents[slot].lane.take_if(|own| *own == lane);
            match answer {
                Some(answer) => self.deliver(slot, answer, work, maps),
                None => self.work += work,
            }
        }
        has_served
    }

    fn go_on_with_long(&mut self, maps: Maps, budget: u64, threads: &impl Threads) {
        let share = budget.div_ceil(self.planner.running.len().max(1) as u64);
        let slices = run_until(threads, &self.planner.running, u64::MAX, |(_, search)| search.advance(share));
        let mut done = Vec::new();
        for ((slot, search), (outcome, work)) in self.planner.running.iter_mut().zip(slices) {
            search.granted += work;
            self.work += work;
            done.extend(outcome.map(|outcome| (*slot, outcome)));
        }
        for (slot, outcome) in done {
            if let Some(index) = self.planner.running.iter().position(|&(own, _)| own == slot) {
                let (_, search) = self.planner.running.remove(index);
                self.deliver_late(slot, search.question, outcome, maps);
            }
        }
    }

    /// Keeps a paused search if there is room for it.
    fn hold(&mut self, slot: Slot, search: LongSearch) {
        let (Stage::Queued(_, attempt) | Stage::Searching(attempt)) = self.agents[slot].stage else { return };
        self.agents[slot].stage = Stage::Searching(attempt);
        if self.planner.running.len() < LONG_SEARCHES {
            self.planner.running.push((slot, search));
        } else {
            self.planner.overflow.push(slot, self.priority(slot));
        }
    }
}
