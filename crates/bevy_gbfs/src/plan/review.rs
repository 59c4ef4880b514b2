//! Finding the orders that an edit has outdated.

use std::collections::{BTreeMap, VecDeque};

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use gbfs_core::{
    ChangeKind, GridLayout, Version,
    internal::{Allowance, Extent, News, PathIndex, Shortcuts, Stage, Urgency},
};

use super::{
    agent::{Agent, AgentItem, AgentRef, Aim, Surroundings},
    planner::Planner,
};
use crate::{
    order::{
        events::{PathState, RequestError},
        follow_path::FollowPath,
        request::Destination,
        route::Route,
    },
    world::{
        budget::{GbfsSettings, Spending},
        map::{GridMap, MapId},
        notices::Notices,
    },
};

/// The work that fetching one agent stands for.
const AGENT_UNITS: u64 = 60;
/// However small the budget, this much is spent on reviews, so that a cut path is soon reported.
const LEAST_UNITS: u64 = 100_000;

/// An agent's number and entity.
type Named = (u64, Entity);

/// Who has to be looked at after which edit.
#[derive(Default)]
pub(crate) struct Reviews {
    seen: BTreeMap<MapId, (Version, GridLayout)>,
    /// The agents that only an edit beside their path concerns, which is nearly all of them.
    paths: PathIndex<Named>,
    /// Those that an edit anywhere may concern, and perhaps some that it no longer does.
    watchful: BTreeMap<u64, Entity>,
    near_edit: Backlog,
    others: Backlog,
}

/// Agents that wait for a look, each once.
#[derive(Default)]
struct Backlog {
    queue: VecDeque<Named>,
    queued: EntityHashSet,
}

impl Backlog {
    fn extend(&mut self, agents: impl Iterator<Item = Named>) {
        let mut new: Vec<_> = agents.filter(|&(_, entity)| self.queued.insert(entity)).collect();
        new.sort_unstable();
        self.queue.extend(new);
    }

    fn pop(&mut self) -> Option<Named> {
        self.queue.pop_front().inspect(|(_, entity)| _ = self.queued.remove(entity))
    }
}

/// After an edit, tells just those agents whose outcome it touches. With no edit, it looks at none.
///
/// What its allowance does not cover waits for the next frame. Meanwhile a follower still checks each of its steps.
pub(crate) fn watch_maps(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    settings: Res<GbfsSettings>,
    mut notices: ResMut<Notices>,
    mut planner: ResMut<Planner>,
    mut spending: ResMut<Spending>,
    mut reviews: Local<Reviews>,
) {
    // Orders end in an order that differs between peers.
    notices.ended_filings.sort_unstable();
    notices.ended_filings.drain(..).for_each(|filing| reviews.paths.remove(filing));
    planner.told.sort_unstable();
    planner.told.dedup();
    for (_, entity) in planner.told.drain(..) {
        _ = agents.get_mut(entity).map(|agent| reviews.file(agent));
    }

    let mut allowance = Allowance::new(LEAST_UNITS.max(settings.frame_budget / 2));
    reviews.note_edits(&agents, &surroundings, &mut allowance);
    let mut review = |backlog: &mut Backlog, allowance: &mut Allowance| {
        let (number, entity) = backlog.pop()?;
        allowance.spend(AGENT_UNITS);
        let Ok(mut agent) = agents.get_mut(entity) else { return Some(Some(number)) };
        let is_void =
            matches!(agent.ordered.order.stage, Stage::Failed(_)) && has_been_moved(agent.read(), &surroundings);
        if let Some(news) = is_void.then_some(News::Void).or_else(|| news_of_map(&mut agent, &surroundings, allowance))
        {
            agent.tell(&mut planner, news);
        }
        Some(None)
    };
    // The two backlogs take turns, so that neither is starved.
    let Reviews { near_edit, others, watchful, .. } = &mut *reviews;
    let mut turns = 0;
    while turns == 0 || allowance.has_work_left() {
        let outcomes = [review(near_edit, &mut allowance), review(others, &mut allowance)];
        if outcomes == [None; 2] {
            break;
        }
        outcomes.into_iter().flatten().flatten().for_each(|gone| _ = watchful.remove(&gone));
        turns += 1;
    }
    spending.spend_aside(allowance.spent());
}

impl Reviews {
    /// Puts an agent where the edits that concern it will find it.
    fn file(&mut self, AgentItem { mut ordered, route, .. }: AgentItem) {
        let (request, order) = (ordered.request, &mut *ordered.order);
        if matches!(order.stage, Stage::Queued(..) | Stage::Searching(_)) {
            // It may still be walking its old path, and the answer will be held to the map as it is then.
            return;
        }
        order.filing.take().inspect(|&old| self.paths.remove(old));
        let is_local = order.plan.as_ref().is_some_and(|plan| plan.depends_on_path_alone(order.stage, &route.follower));
        let path = route.path().filter(|_| is_local && route.itinerary.is_none() && !request.takes_shortcuts());
        order.filing = path.map(|path| self.paths.insert((route.number, ordered.entity), path, &route.follower.unit));

        let is_over = order.stage == Stage::Arrived && order.pursuit.is_none();
        if path.is_some() || is_over || route.follower.is_on_field() {
            self.watchful.remove(&route.number);
        } else {
            self.watchful.insert(route.number, ordered.entity);
        }
    }

    fn note_edits(&mut self, agents: &Query<Agent>, surroundings: &Surroundings, allowance: &mut Allowance) {
        let now = surroundings.maps.iter().map(|(id, map)| (id, (map.version(), *map.layout()))).collect();
        let before = std::mem::replace(&mut self.seen, now);
        if before == self.seen {
            return;
        }
        self.others.extend(self.watchful.iter().map(|(&number, &entity)| (number, entity)));
        allowance.spend(self.watchful.len() as u64);

        let mut touched = Vec::new();
        for (id, map) in surroundings.maps.iter() {
            let (version, layout) = before.get(&id).copied().unzip();
            if !map.layout().is_valid() && layout.is_none_or(|layout| layout.is_valid()) {
                error!("a map's layout spans no plane, so no world position has a cell: {:?}", map.layout());
            }
            match version.and_then(|version| map.changes_since(version)).filter(|_| layout == Some(*map.layout())) {
                Some(changes) => {
                    for change in changes.filter(|change| change.kind == ChangeKind::Closed) {
                        allowance.spend(self.paths.near(change.area, |agent| touched.push(agent)));
                    }
                }
                None => touched.extend(
                    agents
                        .iter()
                        .filter(|agent| agent.route.map == id)
                        .map(|agent| (agent.route.number, agent.ordered.entity)),
                ),
            }
        }
        self.near_edit.extend(touched.into_iter());
    }
}

/// Whether an agent that has come to rest was put somewhere else.
pub(super) fn has_been_moved(agent: AgentRef, surroundings: &Surroundings) -> bool {
    let is_at_rest = matches!(agent.order.stage, Stage::Arrived | Stage::Failed(_)) || agent.follow.is_none();
    let is_planned = !matches!(agent.order.stage, Stage::Queued(..) | Stage::Searching(_));
    let map =
        surroundings.maps.get(agent.route.map).filter(|_| is_at_rest && is_planned && agent.named_start().is_none());
    let Some((map, position)) = map.zip(surroundings.positions.of(agent.entity)) else { return false };
    let follower = &agent.route.follower;
    !follower.is_in_place(map.world_to_anchor(position, &follower.unit), agent.follow.map_or(0, FollowPath::slack))
}

pub(super) fn has_goal_moved(agent: &AgentItem, map: &GridMap, surroundings: &Surroundings) -> bool {
    match (surroundings.aim(agent.read(), agent.route.leg, map), &*agent.ordered.state) {
        (Err(error), PathState::Failed(known)) => error != *known,
        (Err(_), _) => true,
        (Ok(Aim { goal, floor }), _) => match &agent.route.itinerary {
            Some(itinerary) => (itinerary.query.goal(), Some(itinerary.to)) != (&goal, floor),
            None => agent.ordered.order.plan.as_ref().is_none_or(|plan| *plan.query.goal() != goal),
        },
    }
}

/// What the edits since an agent's plan was last checked mean for it.
pub(super) fn news_of_map(
    agent: &mut AgentItem,
    surroundings: &Surroundings,
    allowance: &mut Allowance,
) -> Option<News> {
    let (map, request, stage) =
        (surroundings.maps.get(agent.route.map)?, agent.ordered.request, agent.ordered.order.stage);
    // An order that has arrived is over, unless it is a chase.
    if stage == Stage::Arrived && agent.ordered.order.pursuit.is_none() {
        return None;
    }
    // Before the plan, so that it starts from where the agent will be.
    if agent.follow.is_some() && agent.route.bypass_change_detection().follower.turn_back_if_cut(map) {
        return agent.route.path().map(|_| News::Stranded);
    }
    if matches!(request.destination, Destination::World(_)) && has_goal_moved(agent, map, surroundings) {
        return Some(News::GoalMoved);
    }
    let Some(plan) = &mut agent.ordered.order.plan else {
        // With no plan, it was refused on the map as it was. Another map may be kinder.
        let was_refused = matches!(*agent.ordered.state, PathState::Failed(RequestError::Search(_)));
        return (was_refused && surroundings.query(agent.read(), map).is_ok())
            .then_some(News::MapChanged(Urgency::Now));
    };
    let shortcuts = if request.takes_shortcuts() { Shortcuts::Taken } else { Shortcuts::Ignored };
    let follows_field = matches!(request.destination, Destination::Field(_));
    let can_walk_on = agent.follow.is_some() && stage == Stage::Underway(Extent::Whole);
    let urgency = if can_walk_on { Urgency::Later } else { Urgency::Now };
    let Route { follower, itinerary, .. } = agent.route.bypass_change_detection();
    let is_outdated = match (itinerary, map.floor()) {
        (Some(itinerary), Some(floor)) => {
            let here = follower.next_cell().unwrap_or(plan.query.start());
            let is_rest_outdated = |floors| itinerary.is_outdated(&floors, floor, here, stage, shortcuts, allowance);
            // A journey that has failed has no part on this floor.
            surroundings.maps.floors().map_or(true, is_rest_outdated)
                || !matches!(stage, Stage::Failed(_)) && plan.is_outdated(map, stage, follower, shortcuts, allowance)
        }
        (Some(_), None) => true,
        // It has become a floor since the order failed.
        (None, Some(_)) if matches!(stage, Stage::Failed(_)) && !follows_field => true,
        (None, _) => plan.is_outdated(map, stage, follower, shortcuts, allowance),
    };
    is_outdated.then_some(News::MapChanged(urgency))
}
