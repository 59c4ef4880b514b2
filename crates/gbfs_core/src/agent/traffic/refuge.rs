//! Getting an agent out of the way of one that has cornered it.
//!
//! Pushing can't help where the pusher wants the very dead end that the other is in. So the two change roles. The
//! cornered agent takes over the pusher's priority, and heads for the nearest cell that is off the pusher's way. That
//! backs the pusher out to a junction. There it waits until the pusher has passed.

use std::collections::VecDeque;

use foldhash::HashMap;
use glam::IVec2;

use super::{
    arbiter::Round,
    chart::Surveyor,
    manners::AtRest,
    mover::{Errand, Millis, Mover, Rank},
};
use crate::{
    agent::follower::{Stride, StrideKind},
    geometry::rect::CellRect,
    model::work::EXPAND_UNITS,
};

/// How much of the other's way an evacuee keeps clear, in steps.
const CLEARED_STEPS: usize = 128;
/// The most cells to look at for a refuge.
const MOST_CELLS: usize = 1024;
/// For how many of its own steps an evacuee may stand, before it gives up.
const IDLE_STEPS: u64 = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Evacuation {
    /// The number of the agent that it makes way for.
    favoured: u64,
    rank: Rank,
    until: Millis,
    /// The cell beyond the end of that one's way. From there it could never get back past it.
    no_refuge: Option<IVec2>,
}

/// An anchor that the search for a refuge has come to.
struct Spot {
    anchor: IVec2,
    exits: usize,
    /// Whether no other agent stands there.
    is_free: bool,
}

impl Round<'_> {
    /// Call when `agent` could not move since the one in its way is cornered.
    pub(crate) fn clear_dead_end(&mut self, agent: usize, rank: Rank) {
        let Some(&cornered) = self.blockers.get(&agent) else { return };
        let is_evacuee = |mover: Mover| mover.memory.evacuation.is_some();
        if self.roster.entries[cornered].is_fixed() || self.fleet.mover(agent).is_none_or(is_evacuee) {
            return;
        }
        let now = self.now;
        let Some(memory) = self.fleet.mover(cornered).map(|mover| mover.memory) else { return };
        if memory.evacuation.is_some() || now < memory.next_evacuation {
            return;
        }
        let (until, no_refuge) = (self.deadline(cornered), self.trap_behind(cornered, agent));
        let favoured = self.roster.entries[agent].profile.number;
        let evacuation = self.has_room_to_pass(cornered, agent, no_refuge).then_some(Evacuation {
            favoured,
            rank: rank.just_above(),
            until,
            no_refuge,
        });
        if let Some(Mover { memory, .. }) = self.fleet.mover(cornered) {
            memory.evacuation = evacuation;
            if evacuation.is_none() {
                memory.next_evacuation = until;
            }
        }
    }

    /// The cell behind `agent`, if `pusher` would stop in a corridor between that and where `agent` wants to go.
    ///
    /// Each would then push the other off its cell for ever, so that is as much a dead end as a wall is.
    pub(crate) fn trap_behind(&mut self, agent: usize, pusher: usize) -> Option<IVec2> {
        let [here, theirs] = [agent, pusher].map(|agent| self.roster.entries[agent].cell);
        let is_meeting = self.cells_ahead(pusher, 2) == [here.into()] && self.cells_ahead(agent, 1) == [theirs.into()];
        // Between one that has an errand and one that will yield to it, a push sorts that out.
        let [own, other] = [agent, pusher].map(|agent| self.roster.entries[agent].profile);
        let is_lasting = other.at_rest == AtRest::Stands || own.errand == Errand::None && other.errand == Errand::None;
        let is_passing = self.fleet.mover(pusher)?.memory.evacuation.is_some() || !is_lasting;
        let Mover { follower, .. } = self.fleet.mover(agent).filter(|_| is_meeting && !is_passing)?;
        let exits = self.grid.view(&follower.unit).ok()?.exits(here).map(|dir| here + dir.offset());
        let mut behind = exits.filter(|&cell| cell != theirs && !self.roster.is_walled(cell, agent));
        let trap = behind.next().filter(|_| behind.next().is_none());
        trap.filter(|_| self.has_room_to_pass(agent, pusher, trap))
    }

    fn deadline(&self, agent: usize) -> Millis {
        self.now + IDLE_STEPS * self.roster.entries[agent].profile.step_time.unwrap_or(0).max(50)
    }

    /// In a corridor with no junction, backing the other out would only corner it in turn.
    fn has_room_to_pass(&mut self, one: usize, other: usize, shunned: Option<IVec2>) -> bool {
        let size = |agent: usize| self.roster.entries[agent].footprint(IVec2::ZERO).max.x;
        let smaller = if size(other) < size(one) { other } else { one };
        self.first_step_to(smaller, shunned, |spot| spot.exits > 2).is_some()
    }

    /// The rank that `agent` has for as long as it is on the way of the one that it makes way for.
    pub(crate) fn rank_as_evacuee(&mut self, agent: usize) -> Option<Rank> {
        let evacuation = self.fleet.mover(agent)?.memory.evacuation?;
        let way = self.way_to_clear(evacuation).filter(|_| self.now < evacuation.until).unwrap_or_default();
        let Mover { follower, memory, field, .. } = self.fleet.mover(agent)?;
        let is_in_way = |anchor| way.iter().any(|area| area.overlaps(follower.unit.footprint(anchor)));
        if is_in_way(follower.cell?) {
            return Some(evacuation.rank);
        }
        if !follower.steps_ahead(self.grid, field).next().is_some_and(|step| is_in_way(step.to)) {
            memory.evacuation = None;
        }
        None
    }

    /// An evacuee's options in place of its usual ones: toward the refuge, or none while it waits in that.
    pub(crate) fn options_as_evacuee(
        &mut self,
        agent: usize,
        pusher: Option<usize>,
        usual: Vec<Stride>,
    ) -> Vec<Stride> {
        if pusher.is_some_and(|pusher| self.trap_behind(agent, pusher).is_some()) {
            return Vec::new();
        }
        let evacuation = self.fleet.mover(agent).and_then(|mover| mover.memory.evacuation);
        let Some(way) = evacuation.filter(|_| pusher.is_none()).and_then(|evacuation| self.way_to_clear(evacuation))
        else {
            return usual;
        };
        let own = self.roster.entries[agent].clone();
        let is_refuge = |spot: Spot| spot.is_free && !way.iter().any(|area| area.overlaps(own.footprint(spot.anchor)));
        let first = self
            .first_step_to(agent, evacuation.and_then(|evacuation| evacuation.no_refuge), is_refuge)
            .filter(|&first| first != own.cell);
        let until = self.deadline(agent);
        let Some(mut mover) = self.fleet.mover(agent).filter(|_| first.is_some()) else { return Vec::new() };
        let mut surveyor = Surveyor { grid: self.grid, roster: self.roster, agent, now: self.now, meter: self.meter };
        if !surveyor.trusts(&mover) {
            mover.memory.chart = surveyor.chart(&mut mover).map(Box::new);
        }
        if let Some(evacuation) = mover.memory.evacuation.as_mut().filter(|_| !mover.memory.holdup.is_held()) {
            evacuation.until = until;
        }
        first.map(|first| Stride::new(own.cell, first, StrideKind::Along)).into_iter().collect()
    }

    /// The cells that the favoured agent is on, and those ahead of it.
    fn way_to_clear(&mut self, evacuation: Evacuation) -> Option<Vec<CellRect>> {
        let favoured = self.roster.index_of(evacuation.favoured)?;
        let mut way = self.cells_ahead(favoured, CLEARED_STEPS);
        let entry = &self.roster.entries[favoured];
        (!way.is_empty()).then(|| {
            way.push(entry.destination());
            way
        })
    }

    /// A breadth-first search past all but fixed agents, for a spot that is wanted.
    ///
    /// Returns the first cell on the way there, or the agent's own if that is wanted.
    fn first_step_to(
        &mut self,
        agent: usize,
        shunned: Option<IVec2>,
        is_wanted: impl Fn(Spot) -> bool,
    ) -> Option<IVec2> {
        let unit = self.fleet.mover(agent)?.follower.unit.clone();
        let start = self.roster.entries[agent].cell;
        let view = self.grid.view(&unit).ok().filter(|view| view.fits(start))?;
        let mut first_steps = HashMap::from_iter([(start, start)]);
        let mut open = VecDeque::from([start]);
        while let Some(cell) = open.pop_front().filter(|_| first_steps.len() < MOST_CELLS) {
            self.meter.charge(EXPAND_UNITS + view.effort());
            let mut exits: Vec<_> =
                view.exits(cell).filter(|dir| !self.roster.is_walled(cell + dir.offset(), agent)).collect();
            if is_wanted(Spot {
                anchor: cell,
                exits: exits.len(),
                is_free: self.roster.standing_at(cell, agent).next().is_none(),
            }) {
                return Some(first_steps[&cell]);
            }
            // Free cells first, since they need no push.
            exits.sort_by_key(|dir| (self.roster.standing_at(cell + dir.offset(), agent).count(), dir.length()));
            for next in exits.into_iter().map(|dir| cell + dir.offset()).filter(|&next| Some(next) != shunned) {
                let first = if cell == start { next } else { first_steps[&cell] };
                first_steps.entry(next).or_insert_with(|| {
                    open.push_back(next);
                    first
                });
            }
        }
        None
    }
}
