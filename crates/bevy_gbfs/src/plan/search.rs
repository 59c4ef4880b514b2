//! Spending a frame's budget on searches.
//!
//! Each new request gets one slice, which is enough for most. A search that needs more becomes a *long* one.
//! Those are few at a time, and share what the new requests leave, which is at least half.

use bevy::prelude::*;
use gbfs_core::{
    Failure, FloorId, Path, PathError, PathQuery, PathSearch, Progress,
    internal::{Itinerary, JourneySearch, News, Plan, around_crowd, fit_path},
};

use super::{
    agent::{Agent, AgentRef, Surroundings},
    deliver::Delivery,
    planner::{Job, LongSearch, Planner, Searching},
    threads::run_until,
};
use crate::{
    order::{
        events::RequestError,
        record::Purpose,
        request::{Destination, Priority},
    },
    world::{
        budget::Spending,
        field::SharedField,
        map::{GridMap, Maps},
        notices::Notices,
    },
};

/// A new request may use this fraction of the budget before others have their turn.
const SLICES_IN_BUDGET: u64 = 6;
/// The most long searches at a time. Each holds a scratch, and perhaps an old copy of the walls.
const LONG_SEARCHES: usize = 8;
/// The units that stand for the plugin's own work on a request.
const HANDLING_UNITS: u64 = 150;

/// What one turn came to.
pub(crate) enum Attempt {
    /// Its map or field is not there yet.
    Waits,
    Paused(Searching),
    Refused(RequestError),
    Searched(Plan, Result<Path, Failure>),
    /// The same for the first floor of a journey, with the rest.
    Journeyed(Plan, Result<Path, Failure>, Box<Itinerary>),
    /// A chaser's path has been led on to where its target is now.
    Extended(Plan, Path),
    /// The agent's field leads on from where it is.
    OnField(Plan),
}

pub(crate) fn run_searches(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    mut planner: ResMut<Planner>,
    mut notices: ResMut<Notices>,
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
        notices: &mut notices,
        commands: commands.reborrow(),
        spending: &mut spending,
    };
    delivery.planner.forget_withdrawn(&agents);
    delivery.unpark(&mut agents);
    delivery.planner.line_up();
    delivery.start_new(&mut agents, slice);
    delivery.go_on_with_long(&mut agents);
}

impl Planner {
    fn forget_withdrawn(&mut self, agents: &Query<Agent>) {
        let stands =
            |job: &Job| agents.get(job.agent).is_ok_and(|agent| agent.ordered.order.purpose_of(job.ticket).is_some());
        self.running.retain(|long| stands(&long.job));
        self.overflow.retain(stands);
        self.parked.retain(stands);
    }

    /// Keeps a paused search if there is room for it.
    pub(super) fn hold(&mut self, job: Job, priority: Priority, search: Searching) {
        if self.running.len() < LONG_SEARCHES {
            self.running.push(LongSearch { job, search });
        } else {
            self.overflow.push(job, priority);
        }
    }
}

impl Delivery<'_, '_, '_> {
    fn unpark(&mut self, agents: &mut Query<Agent>) {
        for job in std::mem::take(&mut self.planner.parked) {
            let Ok(mut agent) = agents.get_mut(job.agent) else { continue };
            let has_map = self.surroundings.maps.get(agent.route.map).is_some();
            let is_along_field = matches!(agent.ordered.request.destination, Destination::Field(_));
            if has_map && is_along_field {
                // That takes no search, so it needs no place in the queue.
                let (attempt, _) = attempt(agent.read(), Purpose::PresentLeg, self.surroundings, 0);
                self.deliver(&mut agent, job, attempt);
            } else if has_map {
                agent.tell(self.planner, News::WaitOver);
            } else {
                self.planner.parked.push(job);
            }
        }
    }

    fn start_new(&mut self, agents: &mut Query<Agent>, slice: u64) {
        let surroundings = self.surroundings;
        let take_turn = |agents: &Query<Agent>, job: Job, units| {
            let agent = AgentRef::from(agents.get(job.agent).ok()?);
            Some(attempt(agent, agent.order.purpose_of(job.ticket)?, surroundings, units))
        };
        // Searches that had to wait for room come first, and take it at once.
        while self.planner.running.len() < LONG_SEARCHES
            && let Some((job, priority)) = { self.planner.overflow.upcoming().next() }
        {
            self.planner.overflow.pop(priority);
            if let Some((attempt, work)) = take_turn(agents, job, 0) {
                self.conclude(agents, job, attempt, work);
            }
        }

        let budget = self.spending.left().div_ceil(if self.planner.running.is_empty() { 1 } else { 2 });
        let most = usize::try_from(budget.div_ceil(HANDLING_UNITS)).unwrap_or(usize::MAX);
        let turns: Vec<_> = self.planner.queue.upcoming().take(most).collect();
        let attempts = run_until(turns, budget, |(job, priority)| {
            let (attempt, work) = take_turn(agents, job, slice).unzip();
            ((job, priority, attempt), work.unwrap_or(0) + HANDLING_UNITS)
        });
        attempts.iter().for_each(|((_, priority, _), _)| self.planner.queue.pop(*priority));
        for ((job, _, attempt), work) in attempts {
            match attempt {
                Some(attempt) => self.conclude(agents, job, attempt, work),
                None => self.spending.spend(work),
            }
        }
    }

    fn go_on_with_long(&mut self, agents: &mut Query<Agent>) {
        let running = std::mem::take(&mut self.planner.running);
        let share = self.spending.left().div_ceil(running.len().max(1) as u64);
        let maps = &self.surroundings.maps;
        let attempts = run_until(running, u64::MAX, |LongSearch { job, search }| {
            let (attempt, work) = match search {
                Searching::OnOneMap(search) => advance(*search, share),
                Searching::AcrossFloors(search, from) => advance_journey(search, from, maps, share),
            };
            ((job, attempt), work)
        });
        for ((job, attempt), work) in attempts {
            self.conclude(agents, job, attempt, work);
        }
    }

    fn conclude(&mut self, agents: &mut Query<Agent>, job: Job, attempt: Attempt, work: u64) {
        self.spending.spend(work);
        if let Ok(mut agent) = agents.get_mut(job.agent) {
            self.deliver(&mut agent, job, attempt);
        }
    }
}

/// Starts an agent's plan, and returns how far it got with how much work.
fn attempt(agent: AgentRef, purpose: Purpose, surroundings: &Surroundings, units: u64) -> (Attempt, u64) {
    let Some(map) = surroundings.maps.get(agent.route.map) else { return (Attempt::Waits, 0) };
    let search = |query| {
        let search = map.start_search(query);
        let set_up = search.work().units;
        let (attempt, work) = advance(search, units);
        (attempt, set_up + work)
    };
    if purpose == Purpose::NextLeg {
        return surroundings.query_ahead(agent, map).map_or((Attempt::Waits, 0), search);
    }
    let query = match surroundings.query(agent, map) {
        Ok(query) => query,
        Err(error) => return (Attempt::Refused(error), 0),
    };
    if !agent.order.crowd.is_empty() {
        let goal = agent.route.next_portal().map_or_else(|| query.goal().clone(), |portal| portal.entrance().into());
        return search(around_crowd(&query.with_goal(goal), &agent.order.crowd));
    }
    if let Destination::Field(entity) = agent.request.destination {
        return (
            surroundings
                .field(entity, agent.route.map)
                .map_or_else(Attempt::Refused, |field| join_field(field, map, query)),
            0,
        );
    }
    let floors = map.floor().and_then(|from| Some([from, surroundings.aim(agent, agent.route.leg, map).ok()?.floor?]));
    let search = |query| match floors {
        Some(ends) => start_journey(query, ends, &surroundings.maps, units),
        None => search(query),
    };
    let is_here = floors.is_none_or(|[from, to]| from == to);
    if agent.order.pursuit.is_some() && is_here && agent.route.next_portal().is_none() {
        let (extended, work) = agent.order.commitment.extend(map, &query, &agent.route.follower);
        let Some(path) = extended else {
            let (attempt, searched) = search(query);
            return (attempt, work.units + searched);
        };
        return (Attempt::Extended(Plan { query, checked: map.version() }, path), work.units);
    }
    // An agent from a saved scene may have left that path, and must not walk back to its start.
    let (has_set_out, home) = (agent.route.progress.has_set_out, agent.route.progress.home);
    let is_joinable = |ready: &Path| !has_set_out || home.is_none() && ready.cells().contains(&query.start());
    let Some(ready) = agent.request.path().filter(|ready| is_here && agent.order.plan.is_none() && is_joinable(ready))
    else {
        return search(query);
    };
    match fit_path(map, &query, ready) {
        (Some(path), work) => (Attempt::Searched(Plan { query, checked: map.version() }, Ok(path)), work.units),
        (None, work) => {
            let (attempt, searched) = search(query);
            (attempt, work.units + searched)
        }
    }
}

fn join_field(field: &SharedField, map: &GridMap, query: PathQuery) -> Attempt {
    let failure = map.rules_out(&query);
    // A unit may walk out of a wall that was built on it.
    let may_have_way = matches!(failure, None | Some(Failure::StartBlocked));
    let plan = Plan { query, checked: map.version() };
    if may_have_way && field.leads_on(map, plan.query.start()) {
        Attempt::OnField(plan)
    } else if may_have_way && !field.is_current(map) {
        Attempt::Waits
    } else {
        Attempt::Searched(plan, Err(failure.unwrap_or(Failure::Unreachable)))
    }
}

fn advance(search: PathSearch, units: u64) -> (Attempt, u64) {
    let (before, plan) = (search.work().units, Plan { query: search.query().clone(), checked: search.version() });
    match search.advance(units) {
        Progress::Paused(search) => {
            let work = search.work().units - before;
            (Attempt::Paused(Searching::OnOneMap(Box::new(search))), work)
        }
        Progress::Done(outcome) => {
            let work = outcome.as_ref().map_or_else(PathError::work, Path::work).units - before;
            (Attempt::Searched(plan, outcome.map_err(|error| error.reason().clone())), work)
        }
    }
}

fn start_journey(query: PathQuery, [from, to]: [FloorId; 2], maps: &Maps, units: u64) -> (Attempt, u64) {
    let search = match maps.floors() {
        Ok(floors) => Box::new(JourneySearch::new(&floors, from, to, query)),
        Err(refusal) => return (Attempt::Refused(Failure::from(refusal).into()), 0),
    };
    let set_up = search.work().units;
    let (attempt, work) = advance_journey(search, from, maps, units);
    (attempt, set_up + work)
}

fn advance_journey(mut search: Box<JourneySearch>, from: FloorId, maps: &Maps, units: u64) -> (Attempt, u64) {
    let (floors, version) = match maps.floors().and_then(|floors| Ok((floors, maps.find_floor(from)?.1.version()))) {
        Ok(found) => found,
        Err(refusal) => return (Attempt::Refused(Failure::from(refusal).into()), 0),
    };
    let before = search.work().units;
    let outcome = search.advance(&floors, units);
    let work = search.work().units - before;
    let Some(outcome) = outcome else { return (Attempt::Paused(Searching::AcrossFloors(search, from)), work) };
    let (itinerary, plan, answer) = Itinerary::new(*search, outcome, version);
    (Attempt::Journeyed(plan, answer, Box::new(itinerary)), work)
}
