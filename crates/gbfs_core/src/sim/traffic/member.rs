//! What traffic keeps of each agent, and the changes to that which the rest of the simulation makes.

use glam::IVec2;

use crate::{
    geometry::{digest::Digest, direction::Dir},
    map::view::View,
    model::{
        cursor::Step,
        path::{Path, Travel, Waypoint, extend_waypoints},
        work::Work,
    },
    sim::{
        Simulation,
        agent::Stage,
        avoidance::TrafficRules,
        body::{Company, Nanos, SECOND},
        event::AgentEvent,
        ids::{AgentId, MapId, Slot, put},
        maps::Maps,
        way::Detour,
    },
};

/// How often an agent that has made way may push others on its way back, unless one with an order moves it again.
/// So agents with no orders always come to rest.
pub(super) const PUSHES_HOME: u8 = 8;
/// What each step through a choke counts for in a rank. A degree of the choke counts for one more than the longest run.
const HEAD_START: Nanos = 8 * SECOND;
pub(super) const LONGEST_RUN: u8 = 15;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Member {
    pub detour: Detour,
    /// The anchor that is its own: where it rests, or where it is to end its way.
    pub place: Option<IVec2>,
    /// The step that it waits to take, for which agents of lower rank must leave room.
    pub intent: Option<Intent>,
    /// Since when it has had nowhere to go. It may have been pushed off its place meanwhile.
    pub rests_since: Option<Nanos>,
    pub trip: Trip,
    /// Since when it has wanted to move and could not, and for whom it waits.
    pub held: Option<(Nanos, Slot)>,
    pub blocked_by: Option<AgentId>,
    pub gives_way: Option<GivingWay>,
    pub shuffle: Option<Shuffle>,
    /// Whether it walks through its friends.
    pub is_squeezing: bool,
    pub pushes_left: u8,
    /// How many steps of its path it has booked.
    pub booked: u16,
    /// The end of the frame in which it last began a step on foot, and the direction of that.
    pub last_step: Option<(Nanos, Dir)>,
    /// Counts its steps.
    pub steps: u8,
    /// Whether it is in [`Crowd::looking`](super::Crowd).
    pub is_looking: bool,
    pub status: Status,
}

impl Member {
    /// Whether it moves for the sake of an order: its own, or that of the agent it gives way to.
    pub fn serves_an_order(&self) -> bool {
        self.rests_since.is_none() || self.gives_way.is_some() || self.shuffle.is_some()
    }
}

/// What is forgotten when an agent reaches a goal or gets another.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Trip {
    pub set_out_at: Option<Nanos>,
    /// The least cost that has remained of its way.
    pub nearest: Option<u64>,
    /// What remained after its last step, and whether that was more than before.
    pub left: u64,
    pub is_retreating: bool,
    pub stall: Option<Stall>,
    /// How bad a choke its last step has led it into, and how many steps it has come through that with no retreat.
    pub choke: u8,
    pub run: u8,
    /// The cost that going round traffic may yet add to its path, and what that has added.
    pub leeway: u64,
    pub detoured: u64,
    /// Whether others near it are bound for the same goal.
    pub has_mates: bool,
    /// When it came to stand on its place.
    pub placed_at: Option<Nanos>,
}

/// An agent has been held up, and has not come nearer to its goal since.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Stall {
    pub since: Nanos,
    /// When it last acted on that.
    pub alarmed_at: Option<Nanos>,
    pub has_reported: bool,
    /// How often it has been turned back or has turned another back, and who the other was the last time.
    pub setbacks: u8,
    pub rival: Option<AgentId>,
}

/// Who chooses first: the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Rank {
    since: Nanos,
    /// Breaks ties in a way that is the same in every run, and yet favours no part of a crowd.
    lot: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Intent {
    pub to: (MapId, IVec2),
    pub rank: Rank,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct GivingWay {
    pub to: AgentId,
    /// Where it was cornered. There is no refuge that way.
    pub corner: Option<IVec2>,
}

/// A few steps that are drawn by lot.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Shuffle {
    pub steps_left: u8,
    pub came_from: IVec2,
}

/// A place in a chain of pushes.
#[derive(Clone, Copy)]
pub(super) struct Push {
    pub head: Slot,
    pub pusher: Option<Slot>,
    pub rank: Rank,
    /// The time that the head has left of this frame.
    pub time: Nanos,
    pub depth: u16,
    /// From this depth on, every agent in the chain is sure to move if this one does. Their cells can be taken, which
    /// lets a ring of agents all move at once.
    pub sure_from: u16,
}

/// Where an agent stands in the present round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) enum Status {
    #[default]
    Undecided,
    /// It is in the chain of pushes, at this depth.
    Deciding(u16),
    Decided(Outcome),
}

/// What comes of asking an agent to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) enum Outcome {
    /// It can't, for walls, fixed agents and those that push it.
    Cornered,
    /// It can't, since an agent of higher rank has taken what it needs.
    Outranked,
    /// It will, once an agent that is in the middle of a step has finished that.
    Waits,
    Moves,
}

impl Simulation {
    #[inline]
    pub(in crate::sim) fn member(&self, slot: Slot) -> Option<&Member> {
        self.bodies[slot].is_in_traffic().then(|| &self.crowd.members[slot])
    }

    #[inline]
    pub(in crate::sim) fn member_mut(&mut self, slot: Slot) -> Option<&mut Member> {
        self.bodies[slot].is_in_traffic().then(|| &mut self.crowd.members[slot])
    }

    /// Those of an agent in traffic.
    #[inline]
    pub(in crate::sim) fn rules(&self, slot: Slot) -> TrafficRules {
        self.agents[slot].profile.settings.avoidance.unwrap_or_default()
    }

    /// Lists an agent that stands, if it has rules.
    pub(in crate::sim) fn enter_traffic(&mut self, slot: Slot) {
        if self.agents[slot].profile.settings.avoidance.is_none() {
            return;
        }
        if slot >= self.crowd.members.len() {
            put(&mut self.crowd.members, slot, Member::default());
        }
        self.bodies[slot].company = Company::InTraffic;
        self.note_seams(slot);
        self.crowd.occupancy.add(slot, self.bodies[slot].area());
        self.book_ahead(slot);
        match &self.agents[slot] {
            own if own.has_way() => self.begin_trip(slot),
            own if own.is_pending() => {}
            _ => self.rest(slot),
        }
        self.running_into(slot).into_iter().for_each(|other| self.halt(other));
    }

    /// Returns whether it was in traffic. If it was off its way, it has lost that.
    pub(in crate::sim) fn leave_traffic(&mut self, slot: Slot) -> bool {
        let Some(&Member { detour, is_looking, .. }) = self.member(slot) else { return false };
        self.cancel_bookings(slot);
        self.set_place(slot, None);
        self.set_intent(slot, None);
        let area = self.bodies[slot].area();
        let around = self.others_in(slot, area.grown(1));
        let waiting: Vec<_> = around.filter(|&other| self.crowd.members[other].held.is_some()).collect();
        waiting.into_iter().for_each(|other| self.wake(other));
        let body = &mut self.bodies[slot];
        self.crowd.occupancy.remove(slot, body.area());
        if body.destination().is_some() {
            self.crowd.occupancy.remove(slot, body.next_area());
        }
        (body.company, self.crowd.members[slot]) = (Company::Alone, Member { is_looking, ..Member::default() });
        if detour != Detour::NONE {
            self.lose_way(slot);
        }
        true
    }

    /// Has an agent take the end of its way for its own place, and stay there.
    pub(in crate::sim) fn rest(&mut self, slot: Slot) {
        let (now, home) = (self.now, self.agents[slot].way.end());
        let Some(member) = self.member_mut(slot) else { return };
        if member.rests_since.is_none() {
            (member.rests_since, member.pushes_left, member.gives_way) = (Some(now), PUSHES_HOME, None);
        }
        (member.trip, member.held, member.shuffle) = (Trip::default(), None, None);
        self.set_place(slot, Some(home));
        self.set_blocker(slot, None);
    }

    pub(in crate::sim) fn stop_resting(&mut self, slot: Slot) {
        if self.member_mut(slot).and_then(|member| member.rests_since.take()).is_some() {
            self.set_place(slot, None);
        }
    }

    pub(in crate::sim) fn forget_trip(&mut self, slot: Slot) {
        if let Some(member) = self.member_mut(slot) {
            (member.trip, member.held, member.gives_way, member.shuffle) = (Trip::default(), None, None, None);
            self.set_blocker(slot, None);
        }
    }

    /// Call when an agent has a new plan. It keeps its rank, and if it is held up, it goes on losing its patience.
    pub(in crate::sim) fn begin_trip(&mut self, slot: Slot) {
        let (now, cost) = (self.now, self.cost_left(slot));
        let Some(Member { trip, .. }) = self.member_mut(slot) else { return };
        if trip.set_out_at.is_none() {
            (trip.set_out_at, trip.leeway) = (Some(now), super::flow::leeway_for(cost));
        }
        (trip.nearest, trip.placed_at) = (None, None);
        self.look_at_traffic(slot);
    }

    /// One that gives way goes just before the other, and one that shuffles before all.
    pub(in crate::sim) fn rank(&self, slot: Slot) -> Rank {
        let member = &self.crowd.members[slot];
        if member.shuffle.is_some() {
            return Rank { since: 0, lot: self.draw(slot) };
        }
        let lent = self.favoured(slot).map(|other| self.own_rank(other)).map(|rank| Rank { lot: rank.lot - 1, ..rank });
        lent.into_iter().fold(self.own_rank(slot), Rank::min)
    }

    /// The agent in traffic that it gives way to.
    pub(super) fn favoured(&self, slot: Slot) -> Option<Slot> {
        self.slot(self.crowd.members[slot].gives_way?.to).filter(|&other| self.bodies[other].is_in_traffic())
    }

    /// The agent that has been on its way the longest goes first, and those with nowhere to go last.
    ///
    /// One in a choke has a head start, so that the crowd round it does not shut it in. That grows as it gets through,
    /// so that a file which is under way is not turned back by one that has only just come.
    fn own_rank(&self, slot: Slot) -> Rank {
        let member = &self.crowd.members[slot];
        let since = member.trip.set_out_at.filter(|_| member.rests_since.is_none()).unwrap_or(Nanos::MAX);
        let lot = Digest(since).and(slot as u64).lot() | 1;
        let lead = u64::from(member.trip.choke) * u64::from(LONGEST_RUN + 1) + u64::from(member.trip.run);
        Rank { since: since.saturating_add((u64::from(u16::MAX) - lead) * HEAD_START), lot }
    }

    /// A number that is drawn anew in each frame, and is the same in every run.
    pub(super) fn draw(&self, slot: Slot) -> u32 {
        Digest(self.now).and(slot as u64).lot()
    }

    /// Whether its next step is chosen for the sake of others.
    #[inline]
    pub(in crate::sim) fn is_diverted(&self, slot: Slot) -> bool {
        self.member(slot).is_some_and(|member| member.gives_way.is_some() || member.shuffle.is_some())
    }

    pub(in crate::sim) fn has_place(&self, slot: Slot) -> bool {
        self.member(slot).is_some_and(|member| member.place.is_some())
    }

    /// Whether it has been pushed off its place.
    pub(in crate::sim) fn is_displaced(&self, slot: Slot) -> bool {
        self.member(slot).and_then(|member| member.place).is_some_and(|place| place != self.bodies[slot].cell)
    }

    #[inline]
    pub(in crate::sim) fn detour(&self, slot: Slot) -> Detour {
        self.member(slot).map_or(Detour::NONE, |member| member.detour)
    }

    pub(in crate::sim) fn drop_detour(&mut self, slot: Slot) {
        if let Some(member) = self.member_mut(slot) {
            member.detour = Detour::NONE;
        }
    }

    /// Takes the first `count` steps off those ahead.
    #[inline]
    pub(in crate::sim) fn skip_steps(&mut self, slot: Slot, count: usize) {
        for _ in 0..count {
            if self.member_mut(slot).and_then(|member| member.detour.next()).is_none()
                && let Some(step) = self.agents[slot].way.advance()
            {
                self.release_booking(slot, step);
            }
        }
    }

    /// Makes a step that was given up the next one again, if the agent has a detour with room for it.
    pub(in crate::sim) fn put_step_back(&mut self, slot: Slot, dir: Dir) -> bool {
        let Some(member) = self.member_mut(slot) else { return false };
        let dirs: Vec<_> = [dir].into_iter().chain(member.detour).collect();
        Detour::of(dirs.into_iter()).map(|detour| member.detour = detour).is_some()
    }

    /// Puts steps in place of the first `count` ahead. A few on foot become a detour, and more a part of the path.
    pub(in crate::sim) fn lead(&mut self, slot: Slot, mut steps: Vec<Step>, count: usize, view: &View) {
        // Where both end alike, the old steps stay, so that the agent is back on its path as early as can be.
        let mut old: Vec<_> = self.steps_ahead(slot).take(count).collect();
        while old.last().zip(steps.last()).is_some_and(|(old, new)| (old.from, old.to) == (new.from, new.to)) {
            old.pop();
            steps.pop();
        }
        let rest: Vec<_> = self.steps_ahead(slot).take(self.detour(slot).count()).skip(old.len()).collect();
        steps.extend(rest);
        self.skip_steps(slot, old.len());
        let is_on_foot = steps.iter().all(|step| step.travel == Travel::Walk);
        match Detour::of(steps.iter().map(|step| Dir::toward(step.to - step.from))).filter(|_| is_on_foot) {
            Some(detour) => self.crowd.members[slot].detour = detour,
            None => self.splice(slot, steps, view),
        }
    }

    /// Makes one path of these steps, and of what is left of the old path from where they end.
    pub(in crate::sim) fn splice(&mut self, slot: Slot, steps: Vec<Step>, view: &View) {
        let mut waypoints = view.lay(self.bodies[slot].next().1, steps.into_iter());
        let before = waypoints[waypoints.len() - 1].cost;
        for waypoint in self.agents[slot].way.waypoints() {
            extend_waypoints(&mut waypoints, Waypoint { cost: before + waypoint.cost, ..waypoint });
        }
        self.amend_way(slot, view.path(&waypoints, Work::default()));
    }

    /// Takes what a side search has found, if anything.
    pub(in crate::sim) fn take_side_path(&mut self, slot: Slot, path: Option<Path>, maps: Maps) {
        match path {
            Some(path) => {
                self.amend_way(slot, path);
                self.begin_trip(slot);
                let is_partial = self.agents[slot].stage == Stage::Partial;
                self.report(slot, AgentEvent::PathFound { is_partial });
            }
            None if self.blocker(slot).is_some() && self.join_mates(slot, maps) => {}
            None => self.set_place(slot, None),
        }
    }
}
