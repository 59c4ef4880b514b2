//! Noticing when an outcome no longer holds.

use std::collections::BTreeMap;

use bevy::{ecs::entity_disabling::Disabled, prelude::*, utils::Parallel};
use gbfs_core::{ChangeKind, Cost, Failure, GridLayout, PathQuery, Version};

use super::{
    Planner,
    agent::{Agent, AgentItem, AgentReadOnlyItem, Surroundings},
    deliver::may_have_opened,
};
use crate::{GridMap, PathState, Priority, RequestError, Route, map::MapId, request::Destination, route::Walk};

/// After an edit, plans anew for just those agents whose outcome it touches. With no edit, it looks at none.
pub(crate) fn watch_maps(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    mut planner: ResMut<Planner>,
    mut seen: Local<BTreeMap<MapId, (Version, GridLayout)>>,
    mut outdated: Local<Parallel<Vec<Entity>>>,
) {
    let now: BTreeMap<_, _> = surroundings.maps.iter().map(|(id, map)| (id, (map.version(), *map.layout()))).collect();
    let before = std::mem::replace(&mut *seen, now);
    if before == *seen {
        return;
    }
    for (id, (_, layout)) in seen.iter().filter(|(_, (_, layout))| !layout.is_valid()) {
        if before.get(id).is_none_or(|(_, layout)| layout.is_valid()) {
            error!("a map's layout spans no plane, so no world position has a cell: {layout:?}");
        }
    }
    agents.par_iter_mut().for_each(|mut agent| {
        let has_failed = matches!(*agent.state, PathState::Failed(_));
        if is_outdated(&mut agent, &surroundings) || has_failed && has_been_moved(&agent.read(), &surroundings) {
            outdated.borrow_local_mut().push(agent.entity);
        }
    });
    // Sorted, since the threads found them in any order.
    let mut outdated: Vec<_> = outdated.drain().collect();
    outdated.sort_unstable();
    for entity in outdated {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        if agent.route.path().is_none() {
            planner.start_over(entity, &mut agent.state, &mut agent.route);
            continue;
        }
        // One that can walk on lets new orders go first. If it comes to the cut, it asks again at its own priority.
        let can_walk_on = agent.follow.is_some() && *agent.state == PathState::Found;
        let can_wait = can_walk_on && agent.request.priority == Priority::Normal;
        let priority = if can_wait { Priority::Low } else { agent.request.priority };
        planner.replan_at(priority, entity, &mut agent.state, &mut agent.route);
    }
}

/// An agent whose order still stands, and that does not move by itself, may fare otherwise where the game has put it.
pub(crate) fn watch_moves(agents: Query<(Entity, &PathState), Changed<Transform>>, mut planner: ResMut<Planner>) {
    for (agent, state) in &agents {
        if matches!(state, PathState::Failed(_)) || *state == PathState::Arrived && planner.chasers.contains(&agent) {
            planner.to_review.push(agent);
        }
    }
}

/// While an agent was disabled, the planner could not see it, and may have let its turn lapse.
pub(crate) fn take_up_enabled(
    enabled: On<Remove, Disabled>,
    mut routes: Query<&mut Route, Allow<Disabled>>,
    mut planner: ResMut<Planner>,
) {
    if let Ok(mut route) = routes.get_mut(enabled.entity) {
        route.order.call_off_search();
        planner.to_review.push(enabled.entity);
    }
}

/// Gives a turn to new requests, and to chasers whose target has moved.
pub(crate) fn watch_requests(mut agents: Query<Agent>, surroundings: Surroundings, mut planner: ResMut<Planner>) {
    for entity in std::mem::take(&mut planner.to_review) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let map = MapId::from(agent.on_map);
        if matches!(agent.request.destination, Destination::Chase(..)) {
            planner.chasers.insert(entity);
        }
        if agent.route.order.map != map {
            (agent.route.order.map, agent.route.stride, agent.route.cell) = (map, None, None);
            planner.start_over(entity, &mut agent.state, &mut agent.route);
        } else if is_outdated(&mut agent, &surroundings)
            || *agent.state == PathState::Pending
            || has_been_moved(&agent.read(), &surroundings)
        {
            planner.replan(entity, &mut agent.state, &mut agent.route);
        }
    }

    if std::mem::take(&mut planner.has_new_field) {
        for mut agent in &mut agents {
            if matches!((agent.request.destination, &*agent.state), (Destination::Field(_), PathState::Failed(_))) {
                planner.replan(agent.entity, &mut agent.state, &mut agent.route);
            }
        }
    }

    let mut chasers = std::mem::take(&mut planner.chasers);
    chasers.retain(|&entity| {
        let Some(mut agent) =
            agents.get_mut(entity).ok().filter(|agent| matches!(agent.request.destination, Destination::Chase(..)))
        else {
            return false;
        };
        let map = surroundings.maps.get(agent.on_map).filter(|_| *agent.state != PathState::Pending);
        if map.is_some_and(|map| has_goal_moved(&agent.read(), map, &surroundings)) {
            planner.replan(entity, &mut agent.state, &mut agent.route);
        }
        true
    });
    planner.chasers = chasers;
}

/// Whether an agent that has come to rest was put somewhere else, so that the same order means something new.
fn has_been_moved(agent: &AgentReadOnlyItem, surroundings: &Surroundings) -> bool {
    let is_at_rest = matches!(agent.state, PathState::Arrived | PathState::Failed(_)) || agent.follow.is_none();
    let map = surroundings
        .maps
        .get(agent.on_map)
        .filter(|_| is_at_rest && (agent.request.start.is_none() || agent.route.order.has_set_out));
    let anchor =
        map.zip(surroundings.positions.of(agent.entity)).map(|(map, position)| agent.route.anchor_at(map, position));
    anchor.is_some_and(|anchor| !agent.route.is_in_place(anchor, agent.follow.map_or(0, |follow| follow.slack())))
}

fn has_goal_moved(agent: &AgentReadOnlyItem, map: &GridMap, surroundings: &Surroundings) -> bool {
    match (surroundings.goal(agent.request, agent.route, map), agent.state) {
        (Err(error), PathState::Failed(known)) => error != *known,
        (Err(_), _) => true,
        (Ok(goal), _) => agent.route.order.plan.as_ref().is_none_or(|plan| *plan.query.goal() != goal),
    }
}

/// Holds an agent's outcome to the edits since it was last checked.
fn is_outdated(agent: &mut AgentItem, surroundings: &Surroundings) -> bool {
    let Some(map) = surroundings.maps.get(agent.on_map).filter(|_| *agent.state != PathState::Arrived) else {
        return false;
    };
    let route = agent.route.bypass_change_detection();
    if route.step().is_some_and(|step| !map.allows(step, &route.unit)) && agent.follow.is_some() {
        let anchor = route.anchor_at(map, surroundings.positions.of(agent.entity).unwrap_or(Vec3::NAN));
        if route.retreat_if_cut(map, anchor) {
            return !matches!(*agent.state, PathState::Failed(_));
        }
    }
    let Some(plan) = route.order.plan.as_mut().filter(|_| *agent.state != PathState::Pending) else {
        // With no plan, it was refused on the map as it was. Another map may be kinder.
        return matches!(*agent.state, PathState::Failed(RequestError::Search(_)))
            && surroundings.query(&agent.read(), map).is_ok();
    };
    let checked = std::mem::replace(&mut plan.checked, map.version());
    let agent = agent.read();
    if matches!(agent.request.destination, Destination::World(_)) && has_goal_moved(&agent, map, surroundings) {
        return true;
    }
    let may_reach = |query: Result<PathQuery, _>| query.is_ok_and(|query| map.rules_out(&query).is_none());
    let has_opened = || may_have_opened(map, checked) && may_reach(surroundings.query(&agent, map));
    match (agent.state, agent.route.walk()) {
        _ if checked == map.version() => false,
        (PathState::Failed(_), _) if !checked.is_same_grid(map.version()) => true,
        (
            PathState::Failed(RequestError::Search(Failure::OverBudget | Failure::DeadEnd(_) | Failure::Refused(_))),
            _,
        ) => false,
        (PathState::Failed(_), _) => has_opened(),
        (_, Some(walk)) => {
            map.cuts(&walk.path, walk.cursor, &agent.route.unit, checked)
                || (walk.path.is_partial() || walk.path.snapped_goal()) && has_opened()
                || agent.request.takes_shortcuts && may_have_shortcut(&agent, walk, map, checked)
        }
        (_, None) => false,
    }
}

/// Whether a way over a cell that opened or changed its cost could be cheaper than the rest of the path.
fn may_have_shortcut(agent: &AgentReadOnlyItem, walk: &Walk, map: &GridMap, checked: Version) -> bool {
    let (here, end) = (agent.route.cell.unwrap_or(walk.path.start()), walk.path.end());
    let has_links = map.links().next().is_some();
    map.changes_since(checked).is_none_or(|mut changes| {
        changes.any(|change| {
            let steps_to = |cell: IVec2| cell.chebyshev_distance(cell.clamp(change.area.min(), change.area.max()));
            let at_least = Cost::from((steps_to(here) + steps_to(end)).saturating_sub(2 * agent.route.unit.size()));
            match change.kind {
                ChangeKind::Closed => false,
                ChangeKind::Opened => has_links || at_least < walk.cursor.remaining_cost(&walk.path),
                // The path itself may have become dearer.
                _ => true,
            }
        })
    })
}
