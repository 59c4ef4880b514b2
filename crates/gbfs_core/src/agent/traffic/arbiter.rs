//! Granting steps, by priority inheritance with backtracking.

use foldhash::{HashMap, HashSet};
use glam::IVec2;

use super::{
    entry::{Entry, enters},
    jam::Jam,
    mover::{Errand, Fleet, Millis, Mover, Party, Rank},
    options::delay,
    roster::Roster,
};
use crate::{
    agent::follower::{Stride, StrideKind},
    geometry::{direction::DirSet, rect::CellRect},
    grid::Grid,
    model::{
        cursor::Step,
        path::Travel,
        work::{Allowance, Meter, OPEN_UNITS},
    },
};

/// The most agents in one chain of pushes. It bounds the recursion.
const LONGEST_CHAIN: usize = 256;
/// The units of work that one agent's turn stands for, without a chart.
const TURN_UNITS: u64 = 40;

/// What comes of asking an agent to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// It can't, for walls, fixed agents and those that push it.
    Cornered,
    /// It can't, since an agent of higher rank has taken what it needs.
    Outranked,
    /// It will, once an agent that is in the middle of a step has finished that.
    Waits,
    Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// It is in the present chain of pushes, at this depth.
    Deciding(usize),
    Decided(Outcome),
}

/// One round of decisions on one map, for the agents that are between two steps.
pub struct Round<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) roster: &'a mut Roster,
    pub(crate) fleet: &'a mut dyn Fleet,
    pub(crate) now: Millis,
    pub(crate) meter: &'a mut Meter,
    pub(crate) statuses: HashMap<usize, Status>,
    /// For each agent that could not move, the first that was in its way.
    pub(crate) blockers: HashMap<usize, usize>,
    /// For each party that has been asked about, the cells that its members have yet to walk over.
    pub(crate) walks: HashMap<Party, Option<HashSet<IVec2>>>,
    /// The agents that keep an intent until the round ends.
    waiting: Vec<usize>,
    /// The rank of the agent at the head of the present chain of pushes.
    head: Option<Rank>,
    /// Whether a big agent has been asked in this round.
    pub(crate) has_met_big: bool,
    pub(crate) report: Report,
}

/// What a [`Round`] has come to.
#[derive(Debug, Default)]
pub struct Report {
    /// The agents that have begun a stride, of their own will or not.
    pub started: Vec<usize>,
    /// The agents that are stuck for good, unless something changes.
    pub jams: Vec<Jam>,
}

/// A place in a chain of pushes.
#[derive(Clone, Copy)]
struct Push {
    pusher: Option<usize>,
    depth: usize,
    /// From this depth on, every agent in the chain is sure to move if this one does. Their cells can be taken, which
    /// lets a ring of agents all move at once.
    sure_from: usize,
    /// The one step that every agent in the chain takes, if it is a shove.
    shove: Option<IVec2>,
}

impl<'a> Round<'a> {
    /// A round at the time `now`. Past the allowance, agents keep to their ways and wait, unless they are pushed or have
    /// waited long.
    pub fn new(
        grid: &'a Grid,
        roster: &'a mut Roster,
        fleet: &'a mut dyn Fleet,
        now: Millis,
        allowance: &'a mut Allowance,
    ) -> Self {
        let (statuses, blockers, walks, report) = Default::default();
        Self {
            grid,
            roster,
            fleet,
            now,
            meter: &mut allowance.0,
            statuses,
            blockers,
            walks,
            waiting: Vec::new(),
            head: None,
            has_met_big: false,
            report,
        }
    }

    /// Lets each of the agents that have a step ahead take one if it can. They may push others.
    pub fn decide(mut self, ready: &[usize]) -> Report {
        self.choose_places(ready);
        ready.iter().for_each(|&agent| _ = self.trade_places(agent));
        let mut ranked: Vec<_> = ready.iter().filter_map(|&agent| Some((self.rank(agent)?, agent))).collect();
        ranked.sort_unstable();
        for &(rank, agent) in &ranked {
            self.head = Some(rank);
            if !self.statuses.contains_key(&agent) && !self.goes_straight_on(agent) {
                // If a ring turned for an evacuee, it would bring the same agents back into its way.
                let is_evacuee = self.fleet.mover(agent).is_some_and(|mover| mover.memory.evacuation.is_some());
                let outcome =
                    self.ask(agent, Push { pusher: None, depth: 0, sure_from: is_evacuee.into(), shove: None });
                let has_lent = outcome < Outcome::Waits && self.lend_rank(agent, rank);
                if outcome == Outcome::Cornered && !has_lent {
                    self.clear_dead_end(agent, rank);
                }
            }
        }
        for &(rank, agent) in &ranked {
            if self.roster.entries[agent].stride.is_none() {
                self.note_holdup(agent);
                self.let_nap(agent, rank);
            }
        }
        for agent in self.waiting {
            self.roster.set_intent(agent, None);
        }
        self.report
    }

    /// `None` if the agent has nowhere to go now.
    fn rank(&mut self, agent: usize) -> Option<Rank> {
        let borrowed = self.rank_as_evacuee(agent);
        let mover = self.fleet.mover(agent)?;
        let own = &mut self.roster.entries[agent];
        if own.is_squeezing && own.stride.is_none() && !mover.may_squeeze(self.grid) {
            (own.is_squeezing, mover.memory.is_squeezing) = (false, false);
        }
        let Mover { follower, memory, field, .. } = mover;
        let next = follower.next_stride(self.grid, field);
        if own.stride.is_some() || borrowed.is_none() && next.is_none() {
            return None;
        }
        if memory.holdup.hesitates(memory.seed, own.profile, self.now) {
            return None;
        }
        own.wish = next.map_or(IVec2::ZERO, Stride::heading);
        (memory.resting_since, own.resting_since) = (None, None);
        // One that only goes back to its cell claims no right of way in a corridor.
        let view = self.grid.view(&follower.unit).ok().filter(|_| own.profile.errand != Errand::None);
        let exits = view.map_or(DirSet::ALL, |view| view.exits(own.cell));
        let lent = memory.loan.filter(|loan| self.now < loan.until).map(|loan| loan.rank);
        [borrowed, lent, Some(memory.rank(exits, self.now))].into_iter().flatten().min()
    }

    /// Takes the planned step if nobody is in its way. That is nearly every step, and needs no chart.
    fn goes_straight_on(&mut self, agent: usize) -> bool {
        self.meter.charge(OPEN_UNITS);
        let mover = self.fleet.mover(agent).filter(|mover| mover.memory.evacuation.is_none());
        let Some(stride) = mover.and_then(|mover| mover.planned(self.grid)) else { return false };
        let own = &self.roster.entries[agent];
        if self.roster.others_in(own.taken_by(stride), agent).next().is_none() {
            return self.crossed_by(agent, stride).is_none() && self.start(agent, stride);
        }
        let is_free =
            self.obstruction(agent, stride, 0).is_ok_and(|found| found.to_push.is_empty() && found.awaited.is_none());
        is_free && delay(self.roster, agent, stride) <= 4 && self.start(agent, stride)
    }

    fn ask(&mut self, agent: usize, mut push: Push) -> Outcome {
        self.meter.charge(TURN_UNITS);
        self.has_met_big |= self.roster.entries[agent].is_big();
        self.statuses.insert(agent, Status::Deciding(push.depth));
        let options = self.options(agent, push.pusher);
        let mut options = self.options_as_evacuee(agent, push.pusher, options);
        if push.pusher.is_none() && self.fleet.mover(agent).is_some_and(|mover| mover.memory.holdup.is_held()) {
            let shoving = options.iter().copied().find(|&stride| self.can_shove(agent, stride));
            push.shove = shoving.map(|stride| stride.step.to - stride.step.from);
        }
        if let Some(along) = push.shove {
            options.retain(|stride| stride.step.to - stride.step.from == along);
        }
        let mut outcome =
            if options.is_empty() && push.pusher.is_none() { Outcome::Outranked } else { Outcome::Cornered };
        for stride in options {
            outcome = outcome.max(self.attempt(agent, stride, push));
            if outcome >= Outcome::Waits {
                break;
            }
            self.roster.set_intent(agent, None);
        }
        if outcome == Outcome::Waits {
            self.waiting.push(agent);
        }
        self.statuses.insert(agent, Status::Decided(outcome));
        outcome
    }

    fn attempt(&mut self, agent: usize, stride: Stride, push: Push) -> Outcome {
        let own = &self.roster.entries[agent];
        let taken = own.taken_by(stride);
        // A big agent may need several steps to get out of its pusher's way.
        let wanted = |agent: usize| {
            let entry = &self.roster.entries[agent];
            entry.intent.map(|intent| entry.taken_by(intent))
        };
        let clears_pusher = push.pusher.and_then(wanted).is_none_or(|wanted| !wanted.overlaps(taken));
        let sure_from = match clears_pusher {
            // Neither a steered body nor one in a link can keep step with a ring.
            _ if own.profile.is_steered || stride.step.travel == Travel::Link => push.depth + 1,
            true => push.sure_from,
            false => push.depth,
        };
        let Obstruction { to_push, awaited } = match self.obstruction(agent, stride, sure_from) {
            Ok(obstruction) => obstruction,
            Err((blocker, outcome)) => {
                self.blockers.entry(agent).or_insert(blocker);
                return outcome;
            }
        };
        if !to_push.is_empty() && push.depth == LONGEST_CHAIN {
            return Outcome::Outranked;
        }
        self.roster.set_intent(agent, Some(stride));

        let mut waits = awaited.is_some();
        self.blockers.extend(awaited.map(|awaited| (agent, awaited)));
        let is_sure = to_push.len() == 1 && !waits;
        let depth = push.depth + 1;
        let onward = Push { pusher: Some(agent), depth, sure_from: if is_sure { sure_from } else { depth }, ..push };
        for other in to_push {
            self.blockers.entry(agent).or_insert(other);
            // An earlier push of this loop may have dealt with it.
            let outcome = match self.statuses.get(&other) {
                Some(&Status::Decided(outcome)) => outcome,
                _ => self.ask(other, onward),
            };
            match outcome {
                Outcome::Moves | Outcome::Waits => waits |= self.roster.entries[other].destination().overlaps(taken),
                Outcome::Cornered | Outcome::Outranked => return outcome,
            }
        }
        if waits || !self.start(agent, stride) { Outcome::Waits } else { Outcome::Moves }
    }

    /// Who is in the way of a stride. An error names one that rules it out.
    fn obstruction(&self, agent: usize, stride: Stride, sure_from: usize) -> Result<Obstruction, (usize, Outcome)> {
        let own = &self.roster.entries[agent];
        let (body, taken) = (own.body(), own.taken_by(stride));
        let mut found = Obstruction { to_push: Vec::new(), awaited: None };
        for (index, other) in self.roster.others_in(taken, agent).filter(|(_, other)| own.is_blocked_by(other)) {
            let status = self.statuses.get(&index).copied();
            let is_on_it = enters(body, taken, other.body());
            let heads_for = |stride: Stride| enters(body, taken, other.taken_by(stride));
            match (other.stride, status) {
                (Some(theirs), _) if heads_for(theirs) && status.is_some() => return Err((index, Outcome::Outranked)),
                (Some(theirs), _) => {
                    let cannot_follow = stride.kind == StrideKind::OutOfWall || other.destination().overlaps(body);
                    if heads_for(theirs) || is_on_it && cannot_follow {
                        found.awaited = Some(index);
                    }
                }
                (None, Some(Status::Deciding(depth))) => {
                    let Some(intent) = other.intent else { continue };
                    let is_swap = other.taken_by(intent).overlaps(body);
                    let is_plain_step = stride.kind == StrideKind::Along && intent.kind == StrideKind::Along;
                    if heads_for(intent) || is_on_it && (is_swap || depth < sure_from || !is_plain_step) {
                        return Err((index, Outcome::Cornered));
                    }
                }
                (None, _) if other.intent.is_some_and(heads_for) => return Err((index, Outcome::Outranked)),
                (None, _) if !is_on_it => {}
                (None, _) if other.is_fixed() => return Err((index, Outcome::Cornered)),
                // Whoever has come first to a goal that they share stays there.
                (None, _) if own.is_forestalled_by(other) => return Err((index, Outcome::Outranked)),
                (None, Some(Status::Decided(outcome))) => return Err((index, outcome.min(Outcome::Outranked))),
                (None, None) if other.nap.is_some_and(|nap| self.now < nap.until && Some(nap.rank) < self.head) => {
                    return Err((index, Outcome::Outranked));
                }
                (None, None) => found.to_push.push(index),
            }
        }
        if let Some(index) = self.crossed_by(agent, stride) {
            let is_in_chain = matches!(self.statuses.get(&index), Some(Status::Deciding(_)));
            return Err((index, if is_in_chain { Outcome::Cornered } else { Outcome::Outranked }));
        }
        found.to_push.sort_unstable();
        found.to_push.dedup();
        Ok(found)
    }

    /// An agent whose diagonal step crosses that of `agent`, which would be as bad as a swap.
    fn crossed_by(&self, agent: usize, Stride { step, .. }: Stride) -> Option<usize> {
        let (own, along) = (&self.roster.entries[agent], step.to - step.from);
        if step.travel == Travel::Link || along.abs() != IVec2::ONE {
            return None;
        }
        // The two corners of the box around the step that the agent never covers.
        let CellRect { min, max } = own.body().union(own.footprint(step.to));
        let [one, other] = if along.x == along.y { [min.with_x(max.x), min.with_y(max.y)] } else { [min, max] };
        let crosses = |entry: &Entry, theirs: Stride| {
            let (from, to) = (entry.body(), entry.footprint(theirs.step.to));
            from.contains(one) && to.contains(other) || from.contains(other) && to.contains(one)
        };
        let mut near = self.roster.others_in(one.into(), agent).filter(|(_, entry)| own.is_blocked_by(entry));
        near.find(|(_, entry)| entry.stride.or(entry.intent).is_some_and(|theirs| crosses(entry, theirs)))
            .map(|(index, _)| index)
    }

    fn start(&mut self, agent: usize, stride: Stride) -> bool {
        let Some(mut mover) = self.fleet.mover(agent) else { return false };
        if mover.follower.next_stride(self.grid, mover.field) != Some(stride) {
            let chart = mover.memory.chart.take();
            if chart
                .as_ref()
                .is_some_and(|chart| chart.lead_off(stride.step, self.grid, self.roster, agent, &mut mover))
            {
                mover.memory.chart = chart;
            } else {
                // It has no chart that leads on from there. Others count on this step, so the agent takes it and comes back.
                let back = Step::new(stride.step.to, stride.step.from, Travel::Walk);
                mover.follower.replace_steps(0, &[stride.step, back]);
            }
        }
        let Mover { follower, memory, field, .. } = mover;
        follower.begin(stride);
        memory.holdup.note_step(follower.remaining_cost(field), self.now);
        (memory.resting_since, memory.nap) = (None, None);
        memory.steps_taken = memory.steps_taken.wrapping_add(1);
        memory.chart.take_if(|chart| chart.has_expired(self.now));
        let own = &self.roster.entries[agent];
        let touches = |(_, other): (_, &Entry)| {
            own.minds(other) && other.destination().overlaps(own.body().union(own.taken_by(stride)))
        };
        memory.is_squeezing =
            memory.is_squeezing && self.roster.others_in(own.body().union(own.taken_by(stride)), agent).any(touches);
        self.roster.enter(Some(agent), own.profile, follower, memory);
        self.statuses.insert(agent, Status::Decided(Outcome::Moves));
        self.report.started.push(agent);
        true
    }
}

struct Obstruction {
    /// The agents that stand on the stride's cells, and have not been asked to move yet.
    to_push: Vec<usize>,
    /// One that is in the middle of a step, and has to finish it first.
    awaited: Option<usize>,
}
