//! Waiting, and the one timer for an agent that has waited for too long.

use glam::IVec2;

use super::{
    member::{Member, Outcome, Stall, Status},
    pibt::HeldUp,
};
use crate::{
    model::goal::Goal,
    sim::{
        Simulation,
        agent::{SideSearch, Stage, Try, Urgency},
        body::{Area, Motion, Nanos, SECOND},
        event::{AgentEvent, AgentState},
        ids::{AgentId, Slot},
        maps::Maps,
    },
};

/// An agent that is held up is asked again after this long at the latest, and no sooner than the other unless it knows
/// when the one ahead will have moved.
const LONGEST_WAIT: Nanos = SECOND / 2;
const SHORTEST_WAIT: Nanos = SECOND / 64;
/// An agent in a queue that moves is stuck too, after this many times its patience.
const LASTING: u64 = 8;
/// The most agents of a queue that are looked at to learn whether it moves.
const LONGEST_QUEUE: usize = 32;
/// The fixed agents within this many cells are walls to a search for another way.
const NEARBY: i32 = 16;

impl Simulation {
    pub(in crate::sim) fn blocker(&self, slot: Slot) -> Option<AgentId> {
        self.member(slot)?.blocked_by
    }

    pub(in crate::sim) fn set_blocker(&mut self, slot: Slot, blocker: Option<AgentId>) {
        if self.member_mut(slot).is_some_and(|member| std::mem::replace(&mut member.blocked_by, blocker) != blocker) {
            self.note_change(slot);
        }
    }

    /// It never squeezes onto the cell where its way ends.
    pub(super) fn may_squeeze(&self, slot: Slot) -> bool {
        self.steps_ahead(slot).nth(1).is_some()
    }

    /// Call when an agent has begun a step, perhaps for the sake of `favoured`.
    pub(super) fn note_progress(&mut self, slot: Slot, favoured: Option<Slot>) {
        let left = self.cost_left(slot);
        let Member { held, trip, .. } = &mut self.crowd.members[slot];
        (*held, trip.placed_at) = (None, None);
        let is_retreating = left >= std::mem::replace(&mut trip.left, left);
        let turns_back = !std::mem::replace(&mut trip.is_retreating, is_retreating) && is_retreating;
        if trip.nearest.is_none_or(|least| left < least) {
            (trip.nearest, trip.stall, trip.is_retreating) = (Some(left), None, false);
        } else if turns_back {
            self.note_setback(slot, favoured);
            favoured.into_iter().for_each(|favoured| self.note_setback(favoured, Some(slot)));
        }
        self.set_blocker(slot, None);
    }

    fn note_setback(&mut self, slot: Slot, rival: Option<Slot>) {
        let (rival, stall) = (rival.map(|rival| self.id(rival)), self.stall(slot));
        (stall.setbacks, stall.rival) = (stall.setbacks.saturating_add(1), rival.or(stall.rival));
    }

    /// Ends a round of traffic. Each of these agents waits until the one in its way is likely to have moved.
    pub(in crate::sim) fn hold_up(&mut self, held_up: Vec<HeldUp>, maps: Maps) {
        // Those further down a chain of pushes come first, so each sees how long the one ahead waits.
        for &HeldUp { slot, blocker } in &held_up {
            let body = self.bodies[slot];
            let has_wish = self.next_stride(slot, maps).is_some()
                || self.is_diverted(slot)
                || self.crowd.members[slot].intent.is_some();
            if body.motion != Motion::Asleep {
                continue;
            }
            if !has_wish {
                // Its way may have ended just now.
                if self.agents[slot].has_way() && self.crowd.members[slot].rests_since.is_none() {
                    self.wake(slot);
                }
                continue;
            }
            let ahead = blocker.map(|blocker| (self.bodies[blocker], self.crowd.members[blocker].status));
            match ahead {
                Some((ahead, Status::Decided(Outcome::Moves))) if ahead.motion == Motion::Ready => {
                    self.pause(slot, body.tally.saturating_sub(ahead.tally).max(1))
                }
                Some((ahead, _)) if ahead.is_moving() || ahead.motion == Motion::Waiting => {
                    self.wait(slot, ahead.time_left().min(LONGEST_WAIT))
                }
                _ => self.pause(slot, self.step_time(slot).clamp(SHORTEST_WAIT, LONGEST_WAIT)),
            }
            if let Some(blocker) = blocker.or(self.favoured(slot)) {
                self.trade_head_on(slot, blocker, maps);
                self.note_holdup(slot, blocker, maps);
            }
        }
        for slot in held_up.into_iter().map(|held| held.slot).chain(std::mem::take(&mut self.crowd.decided)) {
            self.crowd.members[slot].status = Status::Undecided;
        }
    }

    /// Call whenever an agent has to stand because of `blocker`.
    pub(in crate::sim) fn note_holdup(&mut self, slot: Slot, blocker: Slot, maps: Maps) {
        let (now, rules) = (self.now, self.rules(slot));
        let (patience, member) =
            (u64::try_from(rules.patience.as_nanos()).unwrap_or(u64::MAX), &mut self.crowd.members[slot]);
        member.held = Some((member.held.map_or(now, |(since, _)| since), blocker));
        let Stall { since, alarmed_at, .. } = *self.stall(slot);
        if now - since < patience {
            return;
        }
        if rules.is_friend_of(&self.rules(blocker)) && self.may_squeeze(slot) && !self.crowd.members[slot].is_squeezing
        {
            self.crowd.members[slot].is_squeezing = true;
            return self.wake(slot);
        }
        let (member, interval) = (self.crowd.members[slot], patience.max(SECOND));
        if alarmed_at.is_some_and(|at| now - at < interval) {
            return;
        }
        self.stall(slot).alarmed_at = Some(now);
        // One that waits for its next turn is still owed its way.
        if self.favoured(slot).is_none_or(|other| self.agents[other].can_step()) {
            self.crowd.members[slot].gives_way = None;
        }
        let own = &self.agents[slot];
        if member.rests_since.is_some() || own.is_escaping && matches!(own.stage, Stage::Idle | Stage::Arrived) {
            // It stays where it is, unless it has a goal to go back to.
            let stays = own.stage != Stage::Arrived || own.is_escaping;
            if matches!(self.state(self.id(slot)), AgentState::Found | AgentState::Partial) {
                self.report_blocked(slot, blocker);
            }
            if stays {
                self.lose_way(slot);
            }
            return;
        }

        self.look_at_traffic(slot);
        if self.is_queue_moving(blocker, patience / 2) && now - since < LASTING.saturating_mul(interval) {
            return;
        }
        self.report_blocked(slot, blocker);
        if self.agents[slot].is_escaping {
            self.lose_way(slot);
        } else if now - since < interval.saturating_mul(LASTING / 2) || !self.join_mates(slot, maps) {
            self.search_round(slot, blocker, maps);
        }
    }

    pub(super) fn stall(&mut self, slot: Slot) -> &mut Stall {
        let new = Stall { since: self.now, alarmed_at: None, has_reported: false, setbacks: 0, rival: None };
        self.crowd.members[slot].trip.stall.get_or_insert(new)
    }

    pub(super) fn report_blocked(&mut self, slot: Slot, blocker: Slot) {
        self.set_blocker(slot, Some(self.id(blocker)));
        if !std::mem::replace(&mut self.stall(slot).has_reported, true) {
            self.report(slot, AgentEvent::Blocked(self.id(blocker)));
        }
    }

    /// Whether `first` has moved within the last `span`, or any that it waits for.
    fn is_queue_moving(&self, first: Slot, span: Nanos) -> bool {
        let mut slot = first;
        for _ in 0..LONGEST_QUEUE {
            let (body, Some(member)) = (&self.bodies[slot], self.member(slot)) else { return true };
            match member.held {
                _ if body.is_moving() && body.has_moved => return true,
                Some((since, _)) if self.now - since < span => return true,
                Some((_, next)) if next != slot && member.rests_since.is_none() => slot = next,
                _ => break,
            }
        }
        false
    }

    /// Asks for a path that goes round the one in its way, and round all nearby that will not move.
    fn search_round(&mut self, slot: Slot, blocker: Slot, maps: Maps) {
        let (own, body) = (&self.agents[slot], self.bodies[slot].area());
        let near = maps.get(body.map).and_then(|grid| body.cells.grown(NEARBY).intersection(grid.bounds()));
        let Some(near) = near.filter(|_| own.has_way() && self.steps_ahead(slot).next().is_some()) else { return };
        let is_wall =
            |&other: &Slot| other == blocker || !self.bodies[other].is_moving() && self.is_fixed_for(slot, other);
        let others = self
            .others_in(slot, Area { cells: near, ..body })
            .filter(|&other| self.rules(slot).minds(&self.rules(other)));
        let cells = others.filter(is_wall).flat_map(|other| self.bodies[other].area().cells.cells());
        let walls: Vec<IVec2> = cells.filter(|&cell| !body.cells.contains(cell)).collect();
        let has_choice = own.onward().next().is_none() && !self.has_place(slot) && !self.goes_to_start(slot);
        let goal = has_choice.then(|| self.goal(slot, maps)).flatten().unwrap_or(Goal::Cell(own.way.end()));
        self.work += near.size().element_product() as u64;
        self.search_aside(slot, SideSearch { goal, walls });
    }

    pub(in crate::sim) fn search_aside(&mut self, slot: Slot, search: SideSearch) {
        self.ask(slot, Urgency::Now, Try::First);
        self.agents[slot].notes_mut().side_search = Some(search);
    }
}
