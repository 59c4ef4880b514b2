//! Handing an outcome to an agent, once it is known to hold on the live map.

use bevy::prelude::*;
use gbfs_core::{ChangeKind, Cost, Failure, Grid, Path, PathCursor, PathQuery, Step, Version};

use super::{
    Planner, Spending, Ticket,
    agent::{AgentItem, Surroundings},
    search::Attempt,
};
use crate::{
    GridMap, PathFailed, PathFound, PathState, RequestError,
    request::Destination,
    route::{Plan, Stride, StrideKind, Turn, Way},
};

/// The most work to spend on leading a path around edits that came while it was searched.
const MENDING_UNITS: u64 = 50_000;
/// How many searches in a row may be outdated by the time they end, before the last one has to do.
const TRIES: u8 = 2;

pub(super) struct Delivery<'a, 'w, 's> {
    pub planner: &'a mut Planner,
    pub surroundings: &'a Surroundings<'w, 's>,
    pub commands: Commands<'a, 'a>,
    pub spending: &'a mut Spending,
}

/// Whether a way may have opened since `version`.
pub(super) fn may_have_opened(grid: &Grid, version: Version) -> bool {
    grid.changes_since(version).is_none_or(|mut changes| changes.any(|change| change.kind == ChangeKind::Opened))
}

impl Delivery<'_, '_, '_> {
    pub fn deliver(&mut self, agent: &mut AgentItem, attempt: Attempt) {
        let ticket = Ticket { agent: agent.entity, serial: agent.route.order.serial };
        let map = self.surroundings.maps.get(agent.on_map);
        agent.route.order.turn = Turn::None;
        match (attempt, map) {
            (Attempt::Void, _) => {}
            (Attempt::Refused(error), _) => {
                (agent.route.order.plan, agent.route.cell) = (None, agent.route.step().and(agent.route.cell));
                self.fail(agent, error);
            }
            (Attempt::Answered(plan, outcome), Some(map)) => self.answer(agent, map, plan, outcome),
            (Attempt::Paused(search), Some(_)) => {
                // The agent has to stay where the search starts.
                agent.route.drop_way();
                agent.route.order.turn = Turn::Held;
                self.planner.hold(ticket, agent.request.priority, search);
            }
            _ => {
                if map.is_none() && !self.planner.expects_map {
                    warn_once!("{} has a PathRequest, but its map is not there. It waits for one.", agent.entity);
                }
                agent.route.order.turn = Turn::Held;
                self.planner.parked.push(ticket);
            }
        }
    }

    fn answer(&mut self, agent: &mut AgentItem, map: &GridMap, mut plan: Plan, outcome: Result<Option<Path>, Failure>) {
        let avoided_crowd = !std::mem::take(&mut agent.route.order.crowd).is_empty();
        let falls_short =
            |path: &Option<Path>| path.as_ref().is_some_and(|path| path.is_partial() || path.snapped_goal());
        // If there is no way round the other agents, the next plan goes through them.
        let is_of_use = !avoided_crowd || outcome.as_ref().is_ok_and(|path| !falls_short(path));
        let Some(outcome) = is_of_use.then(|| self.on_live_map(agent, map, &plan, outcome)).flatten() else {
            return self.planner.replan(agent.entity, &mut agent.state, &mut agent.route);
        };
        if plan.checked != map.version() {
            // A way that opened meanwhile may make a partial path whole.
            self.planner.to_review.push(agent.entity);
        }

        let route = &mut *agent.route;
        if avoided_crowd {
            plan.query = plan.query.with_unit(route.unit.clone());
        }
        let start = plan.query.start();
        let is_same_attempt =
            !avoided_crowd && route.order.plan.as_ref().is_some_and(|old| old.query.goal() == plan.query.goal());
        route.unit = plan.query.unit().clone();
        route.order.attempt = route.order.attempt.wrapping_add(u32::from(!is_same_attempt));
        (route.order.plan, route.order.outdated) = (Some(Box::new(plan)), 0);
        match outcome {
            Ok(Some(path)) if is_same_attempt && is_no_shortcut(agent, map, &path) => self.succeed(agent),
            Ok(path) => {
                set_out(agent, start, path);
                self.succeed(agent);
            }
            Err(error) => {
                if agent.route.stride.is_none() {
                    agent.route.cell = Some(start);
                }
                self.fail(agent, error);
            }
        }
    }

    /// What an outcome from a snapshot comes to on the map as it is now. `None` asks for a new search.
    fn on_live_map(
        &mut self,
        agent: &mut AgentItem,
        map: &GridMap,
        Plan { query, checked }: &Plan,
        outcome: Result<Option<Path>, Failure>,
    ) -> Option<Result<Option<Path>, RequestError>> {
        let outdated = &mut agent.route.order.outdated;
        *outdated = outdated.saturating_add(u8::from(*checked != map.version()));
        // On a map that changes faster than it can be searched, trying again would never end.
        let is_last_try = *outdated >= TRIES;
        match outcome {
            Ok(Some(path)) if is_cut(map, &path, query, *checked) => {
                is_last_try.then(|| self.mend(map, &path, query)).flatten().map(|path| Ok(Some(path)))
            }
            Err(failure) if failure != Failure::OverBudget && may_have_opened(map, *checked) => {
                is_last_try.then_some(Err(RequestError::Outdated))
            }
            outcome => Some(outcome.map_err(RequestError::from)),
        }
    }

    fn mend(&mut self, map: &GridMap, path: &Path, query: &PathQuery) -> Option<Path> {
        let mended = map.mend(path, query, MENDING_UNITS);
        self.spending.spend(mended.as_ref().map_or(MENDING_UNITS, |mended| mended.work().units - path.work().units));
        mended
    }

    fn succeed(&mut self, agent: &mut AgentItem) {
        let is_partial = agent.route.path().is_some_and(Path::is_partial);
        *agent.state = if is_partial { PathState::Partial } else { PathState::Found };
        self.commands.trigger(PathFound { entity: agent.entity, is_partial });
    }

    fn fail(&mut self, agent: &mut AgentItem, error: RequestError) {
        agent.route.drop_way();
        *agent.state = PathState::Failed(error.clone());
        self.commands.trigger(PathFailed { entity: agent.entity, error });
    }
}

/// Whether the agent looked for a shortcut, and the path that it has is still clear and no dearer.
fn is_no_shortcut(agent: &AgentItem, map: &GridMap, new: &Path) -> bool {
    let Some(old) = agent.route.walk().filter(|_| agent.request.takes_shortcuts && agent.route.detour.is_none()) else {
        return false;
    };
    // Priced anew, since the edit may have made it dearer.
    let price =
        |step: Step| map.neighbours(step.from, &agent.route.unit).into_iter().find(|(cell, _)| *cell == step.to);
    let rest: Vec<_> = old.ahead().map(|ahead| ahead.step).collect();
    let cost = rest.iter().try_fold(Cost::ZERO, |cost, &step| Some(cost + price(step)?.1));
    rest.first().is_some_and(|step| step.from == new.start())
        && old.path.end() == new.end()
        && cost.is_some_and(|cost| cost <= new.cost())
}

fn is_cut(map: &GridMap, path: &Path, query: &PathQuery, searched: Version) -> bool {
    searched != map.version()
        && (map.entry_cost(path.start(), query.unit()).is_none()
            || map.cuts(path, PathCursor::default(), query.unit(), searched))
}

/// Puts the agent on a new way that was planned from `start`.
fn set_out(agent: &mut AgentItem, start: IVec2, path: Option<Path>) {
    let route = &mut *agent.route;
    let first = path.as_ref().map_or(start, Path::start);
    route.detour = None;
    route.way = match (path, agent.request.destination) {
        (Some(path), _) => Way::Path(path.into()),
        (None, Destination::Field(field)) => Way::Field(field),
        (None, _) => Way::None,
    };
    let is_named = agent.request.start.is_some() && !route.order.has_set_out;
    route.order.has_set_out = agent.follow.is_some();
    if is_named {
        (route.cell, route.stride) = (Some(first), Some(Stride::between(first, first, StrideKind::Placing)));
    } else if route.step().is_none_or(|step| step.to != start) {
        // The agent may stand anywhere in its cell, and only from the centre is every step clear.
        route.cell = Some(start);
        route.stride =
            (start == first && agent.follow.is_some()).then(|| Stride::between(start, start, StrideKind::Onto));
    }
}
