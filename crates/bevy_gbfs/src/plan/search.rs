//! Spending a frame's budget on searches.
//!
//! Each new request gets one slice, which is enough for most. A search that needs more becomes a *long* one.
//! Those are few at a time, and share what the new requests leave, which is at least half.

use bevy::prelude::*;
use gbfs_core::{Failure, Path, PathError, PathSearch, Progress};

use super::{
    LongSearch, Planner, Spending, Ticket,
    agent::{Agent, AgentReadOnlyItem, Surroundings},
    deliver::Delivery,
    threads::run_until,
};
use crate::{
    Priority, RequestError,
    request::Destination,
    route::{Plan, Turn},
};

/// A new request may use this fraction of the budget before others have their turn.
const SLICES_IN_BUDGET: u64 = 6;
/// The most long searches at a time. Each holds a scratch, and perhaps an old copy of the walls.
const LONG_SEARCHES: usize = 8;
/// The units that stand for the plugin's own work on a request.
const HANDLING_UNITS: u64 = 150;

/// What one turn came to.
pub(super) enum Attempt {
    /// The agent is gone, or has been given another turn.
    Void,
    /// Its map or field is not there yet.
    Waits,
    Paused(PathSearch),
    Refused(RequestError),
    /// A way along a field, if it has no path.
    Answered(Plan, Result<Option<Path>, Failure>),
}

pub(crate) fn search(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    mut planner: ResMut<Planner>,
    mut spending: ResMut<Spending>,
    mut commands: Commands,
) {
    if planner.waiting() == 0 {
        return;
    }
    let slice = spending.left().div_ceil(SLICES_IN_BUDGET);
    let mut delivery = Delivery {
        planner: &mut planner,
        surroundings: &surroundings,
        commands: commands.reborrow(),
        spending: &mut spending,
    };
    delivery.planner.forget_withdrawn(&agents);
    delivery.unpark(&mut agents);
    delivery.start_new(&mut agents, slice);
    delivery.go_on_with_long(&mut agents);
}

impl Planner {
    fn forget_withdrawn(&mut self, agents: &Query<Agent>) {
        let stands =
            |ticket: &Ticket| agents.get(ticket.agent).is_ok_and(|agent| agent.route.order.serial == ticket.serial);
        self.running.retain(|long| stands(&long.ticket));
        self.overflow.retain(stands);
        self.parked.retain(stands);
    }

    /// Keeps a paused search if there is room for it.
    pub(super) fn hold(&mut self, ticket: Ticket, priority: Priority, search: PathSearch) {
        if self.running.len() < LONG_SEARCHES {
            self.running.push(LongSearch { ticket, search });
        } else {
            self.overflow.push(ticket, priority);
        }
    }
}

impl Delivery<'_, '_, '_> {
    fn unpark(&mut self, agents: &mut Query<Agent>) {
        for ticket in std::mem::take(&mut self.planner.parked) {
            let Ok(mut agent) = agents.get_mut(ticket.agent) else { continue };
            let has_map = self.surroundings.maps.get(agent.on_map).is_some();
            let is_along_field = matches!(agent.request.destination, Destination::Field(_));
            if !has_map || is_along_field && matches!(attempt(&agent.read(), self.surroundings, 0).0, Attempt::Waits) {
                self.planner.parked.push(ticket);
            } else {
                agent.route.order.turn = Turn::None;
                self.planner.replan(agent.entity, &mut agent.state, &mut agent.route);
            }
        }
    }

    fn start_new(&mut self, agents: &mut Query<Agent>, slice: u64) {
        // Searches that had to wait for room come first, and take it at once.
        while self.planner.running.len() < LONG_SEARCHES
            && let Some((ticket, priority)) = { self.planner.overflow.upcoming().next() }
        {
            self.planner.overflow.pop(priority);
            let Ok(mut agent) = agents.get_mut(ticket.agent) else { continue };
            let (attempt, work) = attempt(&agent.read(), self.surroundings, 0);
            self.spending.spend(work);
            self.deliver(&mut agent, attempt);
        }

        let budget = self.spending.left().div_ceil(if self.planner.running.is_empty() { 1 } else { 2 });
        let most = usize::try_from(budget.div_ceil(HANDLING_UNITS)).unwrap_or(usize::MAX);
        let turns: Vec<_> = self.planner.queue.upcoming().take(most).collect();
        let (readable, surroundings) = (agents.as_readonly(), self.surroundings);
        let attempts = run_until(turns, budget, |(entity, priority)| {
            let agent = readable.get(entity).ok().filter(|agent| agent.route.order.turn == Turn::Queued(priority));
            let (attempt, work) = agent.map_or((Attempt::Void, 0), |agent| attempt(&agent, surroundings, slice));
            ((entity, priority, attempt), work + HANDLING_UNITS)
        });
        attempts.iter().for_each(|((_, priority, _), _)| self.planner.queue.pop(*priority));
        for ((entity, priority, attempt), work) in attempts {
            self.spending.spend(work);
            // An agent may be in the queue twice, and then its first turn counts.
            if let Some(mut agent) =
                agents.get_mut(entity).ok().filter(|agent| agent.route.order.turn == Turn::Queued(priority))
            {
                self.deliver(&mut agent, attempt);
            }
        }
    }

    fn go_on_with_long(&mut self, agents: &mut Query<Agent>) {
        let running = std::mem::take(&mut self.planner.running);
        let share = self.spending.left().div_ceil(running.len().max(1) as u64);
        let attempts = run_until(running, u64::MAX, |LongSearch { ticket, search }| {
            let (attempt, work) = advance(search, share);
            ((ticket, attempt), work)
        });
        for ((ticket, attempt), work) in attempts {
            self.spending.spend(work);
            if let Ok(mut agent) = agents.get_mut(ticket.agent) {
                self.deliver(&mut agent, attempt);
            }
        }
    }
}

/// Starts an agent's plan, and returns how far it got with how much work.
fn attempt(agent: &AgentReadOnlyItem, surroundings: &Surroundings, units: u64) -> (Attempt, u64) {
    let Some(map) = surroundings.maps.get(agent.on_map) else { return (Attempt::Waits, 0) };
    let mut query = match surroundings.query(agent, map) {
        Ok(query) => query,
        Err(error) => return (Attempt::Refused(error), 0),
    };
    if let Destination::Field(entity) = agent.request.destination {
        let field = surroundings.field(entity, agent.on_map.into()).ok();
        let has_way = field.is_some_and(|field| field.leads_on(map, query.start()));
        let is_current = field.is_some_and(|field| field.is_current(map));
        let outcome = match map.rules_out(&query) {
            // A unit may walk out of a wall that was built on it.
            None | Some(Failure::StartBlocked) if has_way => Ok(None),
            None | Some(Failure::StartBlocked) if !is_current => return (Attempt::Waits, 0),
            failure => Err(failure.unwrap_or(Failure::Unreachable)),
        };
        return (Attempt::Answered(Plan { query, checked: map.version() }, outcome), 0);
    }
    if !agent.route.order.crowd.is_empty() {
        let mask = query.unit().mask().clone().with_walls(agent.route.order.crowd.iter().copied());
        query = query.clone().with_unit(query.unit().clone().with_mask(mask));
    }
    let search = map.start_search(query);
    let set_up = search.work().units;
    let (attempt, work) = advance(search, units);
    (attempt, set_up + work)
}

fn advance(search: PathSearch, units: u64) -> (Attempt, u64) {
    let (before, plan) = (search.work().units, Plan { query: search.query().clone(), checked: search.version() });
    match search.advance(units) {
        Progress::Paused(search) => {
            let work = search.work().units - before;
            (Attempt::Paused(search), work)
        }
        Progress::Done(outcome) => {
            let work = outcome.as_ref().map_or_else(PathError::work, Path::work).units - before;
            (Attempt::Answered(plan, outcome.map(Some).map_err(|error| error.reason().clone())), work)
        }
    }
}
