//! Moving an order from one stage to the next.

use crate::{
    model::path::{Ending, Path},
    sim::{
        Simulation,
        agent::{LegNotes, Progress, Stage, Try, Urgency},
        event::{AgentEvent, OrderError},
        ids::Slot,
        maps::Maps,
        order::{Objective, Order},
        way::{PackedPath, Way},
    },
};

impl Simulation {
    /// Forgets all that was known of an agent's last order, and starts on this one.
    pub(in crate::sim) fn take_order(&mut self, slot: Slot, order: Option<Order>) {
        let leg = order.as_ref().map_or(0, |order| self.join_squad(slot, order));
        match order {
            Some(Order { objective: Objective::Chase(..), .. }) => self.chasers.insert(slot),
            _ => self.chasers.remove(&slot),
        };
        self.planner.call_off(slot, self.agents[slot].stage);
        let own = &mut self.agents[slot];
        (own.order, own.progress, own.stage) = (order, Progress::New, Stage::Idle);
        if let Some(extras) = &mut own.extras {
            (extras.home, extras.skipped, extras.gait.group_pace) = (None, 0, None);
            (extras.has_caught_up, extras.is_in_reach) = (false, false);
        }
        let settings = own.profile.settings.clone();
        self.set_profile(slot, settings);
        self.start_leg(slot, leg);
    }

    pub(in crate::sim) fn start_leg(&mut self, slot: Slot, leg: u32) {
        let own = &mut self.agents[slot];
        own.leg = leg;
        if let Some(extras) = &mut own.extras {
            extras.leg = LegNotes::default();
        }
        if !own.is_escaping {
            self.drop_way(slot);
        }
        self.forget_trip(slot);
        if self.agents[slot].order.is_some() { self.ask(slot, Urgency::Now, Try::First) } else { self.rest(slot) }
    }

    /// Queues a plan. The agent keeps its way until that is made.
    pub(in crate::sim) fn ask(&mut self, slot: Slot, urgency: Urgency, attempt: Try) {
        self.planner.call_off(slot, self.agents[slot].stage);
        self.stop_resting(slot);
        self.note_change(slot);
        if let Some(extras) = &mut self.agents[slot].extras {
            extras.leg.side_search = None;
        }
        if self.waits_for_squad(slot) {
            return self.park(slot);
        }
        self.agents[slot].stage = Stage::Queued(urgency, attempt);
        self.planner.asked.push(slot);
    }

    pub(in crate::sim) fn park(&mut self, slot: Slot) {
        self.agents[slot].stage = Stage::Parked;
        self.planner.parked.push(slot);
        if !self.agents[slot].is_escaping {
            self.drop_way(slot);
        }
    }

    /// Puts a way in place of the agent's own. It must start where the agent's step ends.
    pub(in crate::sim) fn set_way(&mut self, slot: Slot, way: Way) {
        self.cancel_bookings(slot);
        self.drop_detour(slot);
        self.agents[slot].way = way;
        self.agents[slot].is_escaping = false;
        self.book_ahead(slot);
        self.note_change(slot);
        self.wake(slot);
    }

    /// The same for a way to the same goal, whose path says what the old one did of its ends.
    pub(in crate::sim) fn amend_way(&mut self, slot: Slot, path: Path) {
        let path = match &self.agents[slot].way.path {
            Some(old) => old.header().dress(path),
            None => path,
        };
        self.set_way(slot, Way::along(PackedPath::new(&path)));
    }

    pub(in crate::sim) fn drop_way(&mut self, slot: Slot) {
        self.set_way(slot, Way::at(self.bodies[slot].next().1));
        self.set_place(slot, None);
        if let Some(extras) = &mut self.agents[slot].extras {
            extras.leg.onward.clear();
        }
    }

    /// Call when an agent is not where its way starts.
    pub(in crate::sim) fn lose_way(&mut self, slot: Slot) {
        let own = &mut self.agents[slot];
        let is_over = own.stage == Stage::Arrived && !matches!(own.objective(), Some(Objective::Chase(..)));
        if is_over {
            own.progress = Progress::LeftGoal;
        }
        let has_work = own.order.is_some() && !is_over;
        self.drop_way(slot);
        if has_work { self.ask(slot, Urgency::Now, Try::First) } else { self.rest(slot) }
    }

    /// Call when an agent stands at the end of its way, in the middle of its cell.
    pub(in crate::sim) fn end_way(&mut self, slot: Slot, maps: Maps) {
        if self.agents[slot].is_escaping {
            return self.lose_way(slot);
        }
        match self.agents[slot].stage {
            Stage::Queued(Urgency::Later, attempt) => self.ask(slot, Urgency::Now, attempt),
            Stage::Underway if self.goes_to_start(slot) => {
                self.agents[slot].progress = Progress::SetOut;
                self.ask(slot, Urgency::Now, Try::First);
            }
            Stage::Underway => self.reach_goal(slot, maps),
            Stage::Partial => {
                if self.may_stop(slot, self.goal_holds(slot, maps), maps) {
                    self.rest(slot);
                }
            }
            Stage::Idle | Stage::Arrived | Stage::Failed => self.rest(slot),
            Stage::Queued(..) | Stage::Searching(_) | Stage::Parked => {}
        }
    }

    fn reach_goal(&mut self, slot: Slot, maps: Maps) {
        let holds = self.goal_holds(slot, maps);
        let may_stay = holds || self.has_place(slot) && self.fits(slot, maps);
        if !may_stay {
            return self.ask(slot, Urgency::Now, Try::First);
        }
        if !self.may_stop(slot, holds, maps) || holds && !self.has_reached_target(slot, maps) {
            return;
        }
        let (own, cell) = (&mut self.agents[slot], self.bodies[slot].cell);
        let header = own.way.path.as_ref().map(PackedPath::header);
        let is_at_goal = holds && header.as_ref().is_none_or(|header| header.ending == Ending::AtGoal);
        if header.is_none_or(|header| header.cost == 0) {
            // Or a patrol that goes nowhere would take all the rounds of each frame.
            self.bodies[slot].tally = 0;
        } else if let Some(extras) = &mut own.extras {
            extras.skipped = 0;
        }
        let event = AgentEvent::LegFinished { leg: own.leg as usize, cell };
        if self.goes_on(slot) {
            self.report(slot, event);
            return self.go_on(slot);
        }
        let own = &mut self.agents[slot];
        own.stage = Stage::Arrived;
        let is_chase = matches!(own.objective(), Some(Objective::Chase(..)));
        if !is_chase || !std::mem::replace(&mut own.extras_mut().has_caught_up, true) {
            self.report(slot, AgentEvent::Arrived { cell, is_at_goal });
        }
        self.note_change(slot);
        self.forget_trip(slot);
        self.rest(slot);
    }

    /// The leg after the present one, in the same order.
    fn next_leg(&self, slot: Slot) -> Option<u32> {
        let own = &self.agents[slot];
        let count = own.order.as_ref()?.leg_count();
        let repeats = matches!(own.objective(), Some(Objective::Patrol(_))) && count > 1 && !own.has_queue();
        Some(own.leg + 1).filter(|&next| next < count).or(repeats.then_some(0))
    }

    /// Whether another leg or order follows its present goal.
    pub(in crate::sim) fn goes_on(&self, slot: Slot) -> bool {
        self.next_leg(slot).is_some() || self.agents[slot].has_queue() && !self.chases_until_gone(slot)
    }

    fn chases_until_gone(&self, slot: Slot) -> bool {
        self.chasers.contains(&slot) && self.agents[slot].has_option(|options| options.until_gone)
    }

    fn go_on(&mut self, slot: Slot) {
        match self.next_leg(slot) {
            Some(leg) => self.start_leg(slot, leg),
            None => self.take_next_order(slot),
        }
    }

    /// Whether its order, if it has one, keeps no other waiting.
    pub(in crate::sim) fn is_done(&self, slot: Slot) -> bool {
        let own = &self.agents[slot];
        match own.stage {
            Stage::Idle => true,
            Stage::Arrived => !self.chases_until_gone(slot),
            Stage::Failed => own.notes().is_some_and(|notes| notes.error == Some(OrderError::TargetGone)),
            _ => false,
        }
    }

    pub(in crate::sim) fn take_next_order(&mut self, slot: Slot) {
        if let Some(order) = self.agents[slot].extras.as_mut().and_then(|extras| extras.queue.pop_front()) {
            self.take_order(slot, Some(order));
            self.report(slot, AgentEvent::NextOrder);
        }
    }

    pub(in crate::sim) fn fail(&mut self, slot: Slot, error: OrderError) {
        self.report(slot, AgentEvent::PathFailed(error.clone()));
        let own = &mut self.agents[slot];
        let (legs, may_skip) =
            (own.order.as_ref().map_or(0, Order::leg_count), own.has_option(|options| options.skip_unreachable));
        let is_lost = error == OrderError::TargetGone;
        own.stage = Stage::Failed;
        own.notes_mut().error = Some(error);
        own.extras_mut().skipped += 1;
        // A patrol stops once it has found no way to all its other goals.
        let has_hope = own.extras_mut().skipped < legs || own.has_queue();
        if is_lost && own.has_queue() || may_skip && has_hope && self.goes_on(slot) {
            return self.go_on(slot);
        }
        self.drop_way(slot);
        self.rest(slot);
    }
}
