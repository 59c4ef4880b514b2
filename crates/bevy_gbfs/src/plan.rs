//! Planning: whose turn it is, the searches, and noticing when an outcome no longer holds.

mod agent;
mod budget;
mod deliver;
mod queue;
mod search;
mod threads;
mod watch;

use bevy::{ecs::entity::EntityIndexSet, prelude::*};
use gbfs_core::PathSearch;

use self::queue::Queue;
pub(crate) use self::{
    budget::{Spending, advance_guides, open_budget, report},
    search::search,
    watch::{take_up_enabled, watch_maps, watch_moves, watch_requests},
};
use crate::{PathState, Priority, Route, route::Turn};

/// The requests that have no outcome yet.
#[derive(Resource, Default)]
pub(crate) struct Planner {
    /// Agents that were given a request, perhaps the same again, or another map.
    pub to_review: Vec<Entity>,
    queue: Queue<Entity>,
    /// Searches that one slice did not finish.
    running: Vec<LongSearch>,
    /// Those for which there was no room. They start over when there is.
    overflow: Queue<Ticket>,
    /// Agents that wait for their map or field.
    parked: Vec<Ticket>,
    chasers: EntityIndexSet,
    /// Whether a field has come, or can be worked out at last, so that requests along one may fare better.
    pub has_new_field: bool,
    /// Whether a map is on its way from a file, so that a missing one is no mistake.
    pub expects_map: bool,
}

/// One order of one agent.
#[derive(Clone, Copy, PartialEq)]
struct Ticket {
    agent: Entity,
    serial: u32,
}

struct LongSearch {
    ticket: Ticket,
    search: PathSearch,
}

impl Planner {
    /// Voids an agent's outcome, and gives it a turn unless it has one coming.
    pub fn replan(&mut self, agent: Entity, state: &mut Mut<PathState>, route: &mut Route) {
        if let Some(priority) = route.order.request.as_ref().map(|request| request.priority) {
            self.replan_at(priority, agent, state, route);
        }
    }

    fn replan_at(&mut self, priority: Priority, agent: Entity, state: &mut Mut<PathState>, route: &mut Route) {
        state.set_if_neq(PathState::Pending);
        if route.order.turn != Turn::Held && route.order.turn != Turn::Queued(priority) {
            route.order.turn = Turn::Queued(priority);
            self.queue.push(agent, priority);
        }
    }

    /// Like [`Self::replan`], for an agent that is somewhere else than any search under way thinks.
    pub fn start_over(&mut self, agent: Entity, state: &mut Mut<PathState>, route: &mut Route) {
        route.drop_way();
        if route.order.turn == Turn::Held {
            route.order.call_off_search();
        }
        self.replan(agent, state, route);
    }

    fn waiting(&self) -> usize {
        self.queue.len() + self.running.len() + self.overflow.len() + self.parked.len()
    }
}
