//! Moving agents along their ways.
//!
//! A frame goes in rounds, and in each an agent finishes at most one step. The time by which it overshoots a step is
//! carried into the next, so a walk takes just as long at any frame rate.

mod pace;
pub(crate) mod steer;
mod step;

use glam::I16Vec2;

use super::{
    Simulation,
    agent::{Stage, Try, Urgency},
    body::{Company, Drive, Motion, Nanos},
    ids::Slot,
    maps::Maps,
};
use crate::model::work::Meter;

/// The most rounds in a frame, and so the most steps that an agent takes in one.
const MOST_ROUNDS: u32 = 1024;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Round {
    /// Those that are due to decide in the next round, and perhaps some that no longer are.
    ready: Vec<Slot>,
    /// Those in traffic that have begun a step in this round, with the time that they have for it.
    pub begun: Vec<(Slot, Nanos)>,
    count: u32,
}

impl Simulation {
    /// Has an agent that stands look at what it can do, in the next round.
    #[inline]
    pub(super) fn wake(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot];
        if !body.is_moving() && self.agents[slot].movement().is_some() {
            if std::mem::replace(&mut body.motion, Motion::Ready) == Motion::Waiting {
                body.tally = 0;
            }
            self.round.ready.push(slot);
        }
    }

    /// Has an agent stand until `time` after the end of this frame.
    pub(super) fn wait(&mut self, slot: Slot, time: Nanos) {
        let body = &mut self.bodies[slot];
        (body.motion, body.tally) = (Motion::Waiting, time);
    }

    /// Has an agent stand for `time` from the moment that it has come to.
    pub(super) fn pause(&mut self, slot: Slot, time: Nanos) {
        let body = &mut self.bodies[slot];
        match body.tally.checked_sub(time) {
            Some(spare) => {
                body.tally = spare;
                self.wake(slot);
            }
            None => self.wait(slot, time - self.bodies[slot].tally),
        }
    }

    /// The first round of a frame.
    pub(super) fn move_bodies(&mut self, maps: Maps, time: Nanos) {
        self.round.count = 0;
        self.round.ready.clear();
        let (mut finished, mut following) = (Vec::new(), Vec::new());
        for slot in 0..self.bodies.len() {
            let body = &mut self.bodies[slot];
            body.has_moved = false;
            match body.motion {
                Motion::Walking { .. } | Motion::Jumping { .. }
                    if body.drive == Drive::Even && body.company != Company::Following =>
                {
                    body.advance(time);
                    if body.is_at_end_of_step() {
                        finished.push(slot);
                    }
                }
                Motion::Walking { .. } | Motion::Jumping { .. } => {
                    self.pace(slot, time);
                    self.go(slot, time, &mut finished, &mut following);
                }
                Motion::Asleep => (body.tally, body.speed) = (0, 0),
                Motion::Waiting if body.tally > time => (body.tally, body.speed) = (body.tally - time, 0),
                Motion::Waiting | Motion::Ready => {
                    body.tally = if body.motion == Motion::Ready { time } else { time - body.tally };
                    body.motion = Motion::Ready;
                    self.round.ready.push(slot);
                }
            }
        }
        self.finish_all(finished, following, maps);
    }

    /// Lets `time` pass for an agent in a step. One that follows another is listed with where it was, to be held back.
    #[inline]
    fn go(&mut self, slot: Slot, time: Nanos, finished: &mut Vec<Slot>, following: &mut Vec<(Slot, u64)>) {
        let body = &mut self.bodies[slot];
        if body.drive == Drive::Steered {
            return finished.extend(self.has_steered_to_end(slot).then_some(slot));
        }
        let before = body.tally;
        body.advance(time);
        if body.company == Company::Following {
            following.push((slot, before));
        } else if body.is_at_end_of_step() {
            finished.push(slot);
        }
    }

    fn finish_all(&mut self, mut finished: Vec<Slot>, following: Vec<(Slot, u64)>, maps: Maps) {
        if !following.is_empty() {
            self.keep_distances(&following);
            finished
                .extend(following.iter().map(|&(slot, _)| slot).filter(|&slot| self.bodies[slot].is_at_end_of_step()));
            finished.sort_unstable();
        }
        finished.into_iter().for_each(|slot| self.finish_step(slot, Some(maps)));
    }

    /// A later round: those that stand decide, and those that have begun a step move. Returns whether there were any.
    pub(super) fn take_turns(&mut self, maps: Maps) -> bool {
        self.round.count += 1;
        if self.round.ready.is_empty() || self.round.count > MOST_ROUNDS {
            return false;
        }
        let mut ready = std::mem::take(&mut self.round.ready);
        ready.sort_unstable();
        ready.dedup();
        // This brings their paths into the cache. In a loop so short, the waits for memory overlap.
        ready.iter().for_each(|&slot| _ = std::hint::black_box(self.agents[slot].way.next_byte()));
        let (mut finished, mut following) = (Vec::new(), Vec::new());
        ready
            .retain(|&slot| self.bodies[slot].motion == Motion::Ready && self.take_own_turn(slot, maps, &mut finished));

        let held_up = self.grant_steps(&ready, maps);
        for (slot, time) in std::mem::take(&mut self.round.begun) {
            self.go(slot, time, &mut finished, &mut following);
        }
        self.finish_all(finished, following, maps);
        self.hold_up(held_up, maps);
        true
    }

    /// Returns whether it is in traffic, and wants a step.
    #[inline]
    fn take_own_turn(&mut self, slot: Slot, maps: Maps, finished: &mut Vec<Slot>) -> bool {
        self.bodies[slot].motion = Motion::Asleep;
        self.set_intent(slot, None);
        if !self.agents[slot].is_active() || maps.get(self.bodies[slot].map).is_none() {
            return false;
        }
        if self.agents[slot].is_escaping && self.fits(slot, maps) {
            self.lose_way(slot);
        }
        self.follow_field(slot, maps);
        let mut next = self.next_stride(slot, maps);
        let is_allowed = next.is_some_and(|stride| self.may_take(slot, stride, maps));
        if !is_allowed && self.dig_out(slot, maps) {
            next = self.next_stride(slot, maps);
        } else if !is_allowed && next.is_some() {
            self.note_dead_end(slot);
            return false;
        }

        let (body, own) = (&self.bodies[slot], &self.agents[slot]);
        let is_off_centre =
            body.offset != I16Vec2::ZERO && body.drive != Drive::Steered && own.has_way() && own.can_move();
        if next.is_none() && !is_off_centre && !self.is_diverted(slot) {
            self.end_way(slot, maps);
            return false;
        }
        let (body, own) = (&mut self.bodies[slot], &self.agents[slot]);
        // One that has no steps left still goes to the middle of its cell.
        let next = next.filter(|_| own.can_step());
        if !own.can_step() && !is_off_centre {
            return false;
        }
        if body.tally == 0 && body.drive != Drive::Steered {
            body.motion = Motion::Ready;
            return false;
        }
        if body.is_in_traffic() && (next.is_some() || !is_off_centre) {
            return true;
        }
        let time = body.tally;
        self.begin_step(slot, next, time, maps);
        self.go(slot, time, finished, &mut Vec::new());
        false
    }

    /// Sends an agent on its way out, if it is buried and has one.
    fn dig_out(&mut self, slot: Slot, maps: Maps) -> bool {
        let (own, mut meter) = (&self.agents[slot], Meter::up_to(u64::MAX));
        let is_buried = maps.view(self.bodies[slot].map, own.unit()).is_some_and(|view| self.is_buried(slot, &view));
        let way_out = is_buried.then(|| self.way_out(slot, maps, &mut meter)).flatten();
        self.work += meter.work.units;
        way_out.inspect(|way_out| self.escape(slot, way_out)).is_some()
    }

    /// Call when the map no longer allows an agent's next step.
    fn note_dead_end(&mut self, slot: Slot) {
        match self.agents[slot].stage {
            Stage::Queued(_, attempt) if !self.agents[slot].is_escaping => self.ask(slot, Urgency::Now, attempt),
            Stage::Underway | Stage::Partial => self.ask(slot, Urgency::Now, Try::First),
            _ => self.lose_way(slot),
        }
    }
}
