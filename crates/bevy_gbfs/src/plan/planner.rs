//! The orders that have no outcome yet, and carrying out what an order's life says.

use bevy::{ecs::query::QueryData, prelude::*};
use gbfs_core::{
    FloorId, PathSearch,
    internal::{Action, Extent, JourneySearch, News, Stage, Urgency},
};

use super::queue::Queue;
use crate::order::{
    events::PathState,
    record::{NextLeg, Order, Ticket, Turn},
    request::{PathRequest, Priority},
    route::Route,
};

#[derive(Resource, Default)]
pub(crate) struct Planner {
    /// Turns that were asked for since the last frame's searches, with their agents' numbers.
    asked: Vec<(u64, Job, Priority)>,
    pub(super) queue: Queue<Job>,
    /// Searches that one slice did not finish.
    pub(super) running: Vec<LongSearch>,
    /// Those for which there was no room. They start over when there is.
    pub(super) overflow: Queue<Job>,
    /// Agents that wait for their map or field.
    pub(super) parked: Vec<Job>,
    /// The agents whose order has had an outcome since the last frame's reviews, with their numbers.
    pub(super) told: Vec<(u64, Entity)>,
    tickets_given: u64,
}

/// One turn of one agent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Job {
    pub agent: Entity,
    pub ticket: Ticket,
}

pub(crate) struct LongSearch {
    pub job: Job,
    pub search: Searching,
}

/// A search under way.
pub(crate) enum Searching {
    OnOneMap(Box<PathSearch>),
    /// With the floor that it starts on.
    AcrossFloors(Box<JourneySearch>, FloorId),
}

/// The parts of an entity that it has only with a request.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Ordered {
    pub entity: Entity,
    pub request: &'static PathRequest,
    pub order: &'static mut Order,
    pub state: &'static mut PathState,
}

impl Planner {
    /// Moves an order on by a piece of news, and sees to its turn and its state. The rest of the action is the caller's.
    pub fn tell(&mut self, ordered: &mut OrderedItem, route: &mut Route, news: News) -> Action {
        let (before, order) = (ordered.order.stage, &mut *ordered.order);
        let (stage, action) = before.after(news);
        order.stage = stage;
        route.progress.has_arrived = stage == Stage::Arrived;
        if matches!(action, Action::SetOut | Action::Fail | Action::Arrive) {
            self.told.push((route.number, ordered.entity));
        }
        match action {
            Action::Keep | Action::Mend => {}
            Action::Plan(_) | Action::StartOver => {
                // Only a place in the queue can be kept.
                order.turn.take_if(|_| !matches!(before, Stage::Queued(..)));
                order.next_leg = NextLeg::Unplanned;
            }
            Action::SetOut | Action::Fail | Action::TakePortal | Action::NextLeg | Action::Arrive => order.turn = None,
        }
        if matches!(action, Action::StartOver | Action::NextLeg) {
            route.itinerary = None;
        }
        if matches!(action, Action::StartOver | Action::Fail | Action::TakePortal | Action::NextLeg) {
            route.follower.drop_way();
            order.crowd.clear();
        }
        // The way on may be ready, and then needs no turn.
        if !matches!(action, Action::TakePortal | Action::NextLeg) {
            self.queue_if_due(ordered, route);
        }
        let state = match stage {
            Stage::Queued(..) | Stage::Searching(_) => PathState::Pending,
            Stage::Underway(_) if route.itinerary.as_ref().is_some_and(|rest| rest.is_partial()) => PathState::Partial,
            Stage::Underway(Extent::Whole) => PathState::Found,
            Stage::Underway(Extent::Partial) => PathState::Partial,
            Stage::Arrived => PathState::Arrived,
            // The caller has the cause.
            Stage::Failed(_) => return action,
        };
        ordered.state.set_if_neq(state);
        action
    }

    /// Gives an order that waits for a plan a turn, unless it has one at the right priority.
    pub fn queue_if_due(&mut self, ordered: &mut OrderedItem, route: &Route) {
        let priority = match (ordered.order.stage, ordered.request.priority()) {
            (Stage::Queued(Urgency::Later, _), Priority::Normal) => Priority::Low,
            (Stage::Queued(..), priority) => priority,
            _ => return,
        };
        if ordered.order.turn.is_none_or(|turn| turn.priority != priority) {
            ordered.order.turn = Some(Turn { ticket: self.ask(ordered.entity, route, priority), priority });
        }
    }

    /// Has the leg after the present one planned while the agent walks, if there is one.
    pub fn plan_ahead(&mut self, ordered: &mut OrderedItem, route: &Route) {
        let goes_on = ordered.request.destination.leg_after(route.leg).is_some();
        // On a floor, the next leg may need portals, so it is planned when it comes.
        if goes_on && route.itinerary.is_none() && ordered.order.stage == Stage::Underway(Extent::Whole) {
            ordered.order.next_leg = NextLeg::Asked(self.ask(ordered.entity, route, ordered.request.priority()));
        }
    }

    fn ask(&mut self, agent: Entity, route: &Route, priority: Priority) -> Ticket {
        self.tickets_given += 1;
        let ticket = Ticket(self.tickets_given);
        self.asked.push((route.number, Job { agent, ticket }, priority));
        ticket
    }

    /// Queues the new turns by their agents' numbers, since they were asked for in the order of some query.
    pub(super) fn line_up(&mut self) {
        self.asked.sort_by_key(|&(number, ..)| number);
        self.asked.drain(..).for_each(|(_, job, priority)| self.queue.push(job, priority));
    }

    pub fn waiting(&self) -> usize {
        self.asked.len() + self.queue.len() + self.running.len() + self.overflow.len() + self.parked.len()
    }
}
