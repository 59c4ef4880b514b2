//! Granting steps, by priority inheritance with backtracking (PIBT: Okumura and others, 2022).
//!
//! The agent of the highest rank chooses first. If another stands on the cell that it wants, that one has to move at
//! once, and may in turn push a third. If it can't, the pusher tries its next best step. Here agents differ in size and
//! need not step in unison: one that is in the middle of a step is waited for.

use glam::IVec2;

use super::{
    member::{Intent, LONGEST_RUN, Outcome, PUSHES_HOME, Push, Status},
    options::Chart,
};
use crate::{
    geometry::{direction::Dir, rect::CellRect},
    model::path::Travel,
    sim::{
        Simulation,
        body::{Area, Company, Drive, Motion, Stride},
        flood::Flood,
        ids::Slot,
        maps::Maps,
    },
};

/// The most agents in one chain of pushes. It bounds the recursion.
const LONGEST_CHAIN: u16 = 128;
/// The units of work that one agent's turn stands for, without a chart.
const TURN_UNITS: u64 = 20;

/// An agent that has been asked to move, and has not.
pub(in crate::sim) struct HeldUp {
    pub slot: Slot,
    /// The first that was in its way.
    pub blocker: Option<Slot>,
}

/// Who is in the way of a step.
#[derive(Default)]
struct Obstruction {
    /// The agents that stand on its cells, and have not been asked to move yet.
    to_push: Vec<Slot>,
    /// One that is in the middle of a step, and has to finish it first.
    awaited: Option<Slot>,
}

impl Simulation {
    /// Lets each of these agents take a step if it can. They may push others.
    pub(in crate::sim) fn grant_steps(&mut self, ready: &[Slot], maps: Maps) -> Vec<HeldUp> {
        ready.iter().for_each(|&slot| self.shake_knot(slot, maps));
        let mut ranked: Vec<_> = ready.iter().map(|&slot| (self.rank(slot), slot)).collect();
        ranked.sort_unstable();
        let mut held_up = Vec::new();
        for (rank, slot) in ranked {
            if self.crowd.members[slot].status == Status::Undecided {
                // If a ring turned for one that gives way, it would bring the same agents back into its way.
                let (time, sure_from) = (self.bodies[slot].tally, self.is_giving_way(slot).into());
                let push = Push { head: slot, pusher: None, rank, time, depth: 0, sure_from };
                if self.ask_to_move(slot, push, maps, &mut held_up) == Outcome::Cornered
                    && let Some(blocker) = held_up.last().and_then(|held| held.blocker)
                {
                    self.swap_roles(slot, blocker, maps);
                }
            }
        }
        held_up
    }

    fn ask_to_move(&mut self, slot: Slot, push: Push, maps: Maps, held_up: &mut Vec<HeldUp>) -> Outcome {
        self.work += TURN_UNITS;
        self.crowd.members[slot].status = Status::Deciding(push.depth);
        self.set_intent(slot, None);
        self.crowd.members[slot].is_squeezing = self.crowd.members[slot].is_squeezing && self.may_squeeze(slot);
        let planned = self.planned(slot, maps);
        // Nearly every step is the planned one with nobody in its way, and needs no chart.
        if let Some(stride) = planned
            .filter(|&stride| push.pusher.is_none() && !self.is_diverted(slot) && self.is_clear(slot, stride, push))
        {
            self.take_step(slot, stride, push, maps);
            return Outcome::Moves;
        }

        let profile = self.agents[slot].profile.clone();
        let view = maps.view(self.bodies[slot].map, profile.walker());
        let mut blocker = None;
        let outcome = Flood::with(|flood| {
            let chart = view.and_then(|view| Chart::new(self, slot, view, flood));
            let options = self.options(slot, push, planned, chart.as_ref());
            let mut outcome =
                if options.is_empty() && push.pusher.is_none() { Outcome::Outranked } else { Outcome::Cornered };
            for stride in options {
                outcome = outcome.max(self.make_room(slot, stride, push, maps, &mut blocker, held_up));
                if outcome == Outcome::Moves {
                    if let Some(chart) = chart.as_ref().filter(|_| Some(stride) != planned) {
                        chart.lead_off(self, slot, stride.step);
                    }
                    self.take_step(slot, stride, push, maps);
                }
                if outcome >= Outcome::Waits {
                    break;
                }
                self.set_intent(slot, None);
            }
            outcome
        });
        if outcome == Outcome::Moves {
            if push.pusher.is_some() {
                self.note_push(slot, push.head);
            }
        } else {
            self.crowd.members[slot].status = Status::Decided(outcome);
            let (body, wanted_to) = (&mut self.bodies[slot], planned.is_some() || push.pusher.is_none());
            if wanted_to || outcome == Outcome::Waits {
                (body.motion, body.tally) = (Motion::Asleep, body.time_within(push.time));
            }
            held_up.push(HeldUp { slot, blocker: blocker.or(push.pusher) });
        }
        outcome
    }

    fn planned(&self, slot: Slot, maps: Maps) -> Option<Stride> {
        self.next_stride(slot, maps).filter(|&stride| self.may_take(slot, stride, maps))
    }

    fn note_push(&mut self, slot: Slot, head: Slot) {
        let members = &mut self.crowd.members;
        if members[head].serves_an_order() {
            members[slot].pushes_left = PUSHES_HOME;
        } else {
            members[head].pushes_left = members[head].pushes_left.saturating_sub(1);
        }
    }

    fn is_clear(&self, slot: Slot, stride: Stride, push: Push) -> bool {
        if self.others_in(slot, self.bodies[slot].area_after(stride)).next().is_none() {
            return self.crossed_by(slot, stride).is_none();
        }
        let is_free =
            self.obstruction(slot, stride, push).is_ok_and(|found| found.to_push.is_empty() && found.awaited.is_none());
        is_free && !self.is_slowed(slot, stride)
    }

    /// Pushes those that stand on the cells of a step. With [`Outcome::Moves`], the agent may take it.
    fn make_room(
        &mut self,
        slot: Slot,
        stride: Stride,
        mut push: Push,
        maps: Maps,
        blocker: &mut Option<Slot>,
        held_up: &mut Vec<HeldUp>,
    ) -> Outcome {
        let (body, depth) = (self.bodies[slot], push.depth + 1);
        let taken = body.area_after(stride);
        // A big agent may need several steps to get out of its pusher's way.
        let clears_pusher =
            push.pusher.and_then(|pusher| self.wanted_by(pusher)).is_none_or(|wanted| !wanted.overlaps(taken));
        if body.drive == Drive::Steered || stride.step.travel == Travel::Link {
            // Neither can keep step with a ring.
            push.sure_from = depth;
        } else if !clears_pusher {
            push.sure_from = push.depth;
        }
        let Obstruction { to_push, mut awaited } = match self.obstruction(slot, stride, push) {
            Ok(found) => found,
            Err((other, outcome)) => {
                blocker.get_or_insert(other);
                return outcome;
            }
        };
        if !to_push.is_empty() || awaited.is_some() {
            self.set_intent(slot, Some(Intent { to: (stride.map, stride.step.to), rank: push.rank }));
        }
        let sure_from = if to_push.len() == 1 && awaited.is_none() { push.sure_from } else { depth };
        for other in to_push {
            blocker.get_or_insert(other);
            // An earlier push of this loop may have dealt with it.
            let outcome = match self.crowd.members[other].status {
                Status::Decided(outcome) => outcome,
                _ if depth == LONGEST_CHAIN => Outcome::Outranked,
                _ => self.ask_to_move(other, Push { pusher: Some(slot), depth, sure_from, ..push }, maps, held_up),
            };
            if outcome < Outcome::Waits {
                return outcome;
            }
            awaited = awaited.or(self.bodies[other].next_area().overlaps(taken).then_some(other));
        }
        *blocker = awaited.or(*blocker);
        if awaited.is_some() { Outcome::Waits } else { Outcome::Moves }
    }

    /// The cells that an agent has its eye on.
    pub(super) fn wanted_by(&self, slot: Slot) -> Option<Area> {
        self.crowd.members[slot].intent.map(|intent| self.bodies[slot].area_at(intent.to))
    }

    /// An error names one that rules the step out.
    fn obstruction(&self, slot: Slot, stride: Stride, push: Push) -> Result<Obstruction, (Slot, Outcome)> {
        let (from, to) = (self.bodies[slot].area(), self.bodies[slot].area_after(stride));
        let mut found = Obstruction::default();
        for other in self.others_in(slot, to).filter(|&other| self.is_blocked_by(slot, other)) {
            let (body, member) = (&self.bodies[other], &self.crowd.members[other]);
            let is_on_it = from.enters(to, body.area());
            if body.is_moving() {
                let heads_for_it = from.enters(to, body.next_area());
                if heads_for_it && member.status != Status::Undecided {
                    return Err((other, Outcome::Outranked));
                }
                if heads_for_it || is_on_it && body.next_area().overlaps(from) {
                    found.awaited = Some(other);
                }
                continue;
            }
            let wanted = self.wanted_by(other);
            let wants_it = wanted.is_some_and(|wanted| from.enters(to, wanted));
            let outcome = match member.status {
                Status::Deciding(depth) => {
                    let closes_ring = depth >= push.sure_from && wanted.is_some_and(|wanted| !wanted.overlaps(from));
                    (wants_it || is_on_it && !closes_ring).then_some(Outcome::Cornered)
                }
                _ if wants_it && member.intent.is_some_and(|intent| intent.rank <= push.rank) => {
                    Some(Outcome::Outranked)
                }
                _ if !is_on_it => None,
                _ if self.is_fixed_for(push.head, other) => Some(Outcome::Cornered),
                Status::Decided(outcome) => Some(outcome.min(Outcome::Outranked)),
                Status::Undecided if !self.may_push(slot, other, stride, push) => Some(Outcome::Outranked),
                Status::Undecided
                    if body.time_within(push.time) == 0 && body.drive != Drive::Steered && push.time > 0 =>
                {
                    found.awaited = Some(other);
                    None
                }
                Status::Undecided => {
                    found.to_push.push(other);
                    None
                }
            };
            if let Some(outcome) = outcome {
                return Err((other, outcome));
            }
        }
        if let Some(other) = self.crossed_by(slot, stride) {
            let is_in_chain = matches!(self.crowd.members[other].status, Status::Deciding(_));
            return Err((other, if is_in_chain { Outcome::Cornered } else { Outcome::Outranked }));
        }
        found.to_push.sort_unstable();
        found.to_push.dedup();
        Ok(found)
    }

    fn may_push(&self, slot: Slot, other: Slot, stride: Stride, push: Push) -> bool {
        let (members, to) = (&self.crowd.members, stride.step.to);
        let (own, theirs, head) = (&members[slot], &members[other], &members[push.head]);
        // One that waits keeps its rank, and the rank that it was pushed with.
        let rank = || theirs.intent.map_or(self.rank(other), |intent| intent.rank.min(self.rank(other)));
        let outranks = self.bodies[other].motion == Motion::Waiting && rank() < push.rank;
        // Nobody is moved off its place for one that wants to stay there.
        let evicts = theirs.rests_since.is_some()
            && own.place != Some(to)
            && head.shuffle.is_none()
            && self.agents[slot].way.end() == to
            && self.owner_of(slot, to) == Some(other);
        let comes_against = || self.steps_ahead(other).next().is_some_and(|step| step.to == stride.step.from);
        let can_squeeze =
            self.rules(slot).is_friend_of(&self.rules(other)) && self.may_squeeze(slot) && comes_against();
        let is_spent = !head.serves_an_order() && head.pushes_left == 0;
        !(outranks || evicts && self.agents[slot].onward().next().is_none() || can_squeeze || is_spent)
    }

    /// An agent whose diagonal step crosses this one, which would be as bad as a swap.
    fn crossed_by(&self, slot: Slot, stride @ Stride { step, map }: Stride) -> Option<Slot> {
        let (own, along) = (&self.bodies[slot], step.to - step.from);
        if step.travel == Travel::Link || along.abs() != IVec2::ONE || self.review.hexes(map).is_some() {
            return None;
        }
        // The two corners of the box around the step that the agent never covers.
        let CellRect { min, max } = own.area().cells.union(own.area_after(stride).cells);
        let [one, other] = if along.x == along.y { [min.with_x(max.x), min.with_y(max.y)] } else { [min, max] };
        // One that is still deciding holds only the corner that it comes from.
        [one, other]
            .into_iter()
            .flat_map(|corner| self.others_in(slot, Area { cells: corner.into(), ..own.area() }))
            .find(|&near| {
                let body = &self.bodies[near];
                let is_in_chain = matches!(self.crowd.members[near].status, Status::Deciding(_));
                let to = if is_in_chain { self.wanted_by(near) } else { body.destination().map(|to| body.area_at(to)) };
                let crosses = |from: CellRect, to: CellRect| {
                    from.contains(one) && to.contains(other) || from.contains(other) && to.contains(one)
                };
                // An earlier round of this frame may have seen to a whole step, in the time that this one is about to use.
                let past = self.crowd.members[near]
                    .last_step
                    .filter(|&(frame, _)| frame == self.now && body.tally < own.tally);
                let has_crossed =
                    past.is_some_and(|(_, dir)| crosses(body.area().cells.moved(-dir.offset()), body.area().cells));
                (has_crossed || to.is_some_and(|to| crosses(body.area().cells, to.cells)))
                    && self.is_blocked_by(slot, near)
            })
    }

    /// Begins the next step of an agent's way, for which there is room.
    fn take_step(&mut self, slot: Slot, stride: Stride, push: Push, maps: Maps) {
        self.set_intent(slot, None);
        if stride.map != self.bodies[slot].map {
            self.set_place(slot, None);
        }
        let time = self.bodies[slot].time_within(push.time);
        self.begin_step(slot, Some(stride), time, maps);
        let (from, to) = (self.bodies[slot].area(), self.bodies[slot].next_area());
        if self.others_in(slot, to).any(|other| self.bodies[other].area().overlaps(to)) {
            self.bodies[slot].company = Company::Following;
        }
        self.crowd.occupancy.add(slot, to);
        let touches =
            |area: Area| self.others_in(slot, area).any(|other| self.bodies[other].next_area().overlaps(area));
        let is_squeezing = self.crowd.members[slot].is_squeezing && (touches(from) || touches(to));
        let member = &mut self.crowd.members[slot];
        (member.status, member.is_squeezing) = (Status::Decided(Outcome::Moves), is_squeezing);
        member.last_step =
            (stride.step.travel == Travel::Walk).then(|| (self.now, Dir::toward(stride.step.to - stride.step.from)));
        self.round.begun.push((slot, time));
        self.crowd.decided.push(slot);
        self.note_progress(slot, push.pusher.map(|_| push.head).or(self.favoured(slot)));
        let (choke, trip) = (self.choke_ahead(slot, maps), &mut self.crowd.members[slot].trip);
        trip.run = if choke == 0 || trip.is_retreating { 0 } else { (trip.run + 1).min(LONGEST_RUN) };
        trip.choke = choke;
        self.top_up_bookings(slot);
    }
}
