//! Gathering the news of each order.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
    utils::Parallel,
};
use gbfs_core::{
    GridLayout, Version,
    internal::{Extent, News, Shortcuts, Stage, Urgency},
};

use super::{
    agent::{Agent, AgentItem, AgentRef, Aim, Surroundings},
    planner::{Ordered, Planner},
};
use crate::{
    order::{
        events::{PathState, RequestError},
        follow_path::FollowPath,
        record::{NextLeg, Order},
        request::Destination,
        route::Route,
    },
    world::{
        map::{GridMap, MapId},
        notices::Notices,
    },
};

/// The agents whose request is a chase, and perhaps some whose last one was.
#[derive(Resource, Default)]
pub(crate) struct Chasers(EntityHashSet);

/// An agent whose order still stands, and that does not move by itself, may fare otherwise where the game has put it.
pub(crate) fn watch_moves(agents: Query<(Entity, &Order), Changed<Transform>>, mut notices: ResMut<Notices>) {
    for (agent, order) in &agents {
        if matches!(order.stage, Stage::Failed(_)) || order.stage == Stage::Arrived && order.pursuit.is_some() {
            notices.agents.push(agent);
        }
    }
}

/// While an agent was disabled, the planner could not see it, and may have let its turn lapse.
pub(crate) fn take_up_enabled(
    enabled: On<Remove, Disabled>,
    mut orders: Query<&mut Order, Allow<Disabled>>,
    mut notices: ResMut<Notices>,
) {
    if let Ok(mut order) = orders.get_mut(enabled.entity) {
        (order.turn, order.next_leg) = (None, NextLeg::Unplanned);
        order.stage = order.stage.after(News::WaitOver).0;
    }
    notices.agents.push(enabled.entity);
}

/// Gives each noticed agent the map and the unit that its components now say. If either is new, its plans are void.
pub(crate) fn watch_agents(
    mut agents: Query<(&mut Route, Option<Ordered>)>,
    surroundings: Surroundings,
    notices: Res<Notices>,
    mut planner: ResMut<Planner>,
) {
    for &entity in &notices.agents {
        let Ok((mut route, mut ordered)) = agents.get_mut(entity) else { continue };
        let (map, unit) = (surroundings.map_of(entity), surroundings.unit_of(entity));
        // With no request and no unit of its own, an agent stays as big as it was.
        let unit = unit.filter(|unit| *unit != route.follower.unit);
        if map == route.map && unit.is_none() {
            continue;
        }
        if map != route.map || unit.as_ref().is_some_and(|unit| unit.size() != route.follower.unit.size()) {
            route.put_at(None);
        }
        if let Some(ordered) = ordered.as_mut().filter(|_| map != route.map) {
            ordered.order.home = None;
        }
        route.map = map;
        if let Some(unit) = unit {
            route.follower.unit = unit;
        }
        if let Some(mut ordered) = ordered {
            planner.tell(&mut ordered, &mut route, News::Void);
        }
    }
}

/// Gives a turn to new requests, and to those that are the same as before but mean something new.
pub(crate) fn watch_requests(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    mut notices: ResMut<Notices>,
    mut chasers: ResMut<Chasers>,
    mut planner: ResMut<Planner>,
) {
    for entity in notices.agents.drain(..) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        if matches!(agent.ordered.request.destination, Destination::Chase(..)) {
            agent.ordered.order.pursuit.get_or_insert_default();
            chasers.0.insert(entity);
        }
        planner.queue_if_due(&mut agent.ordered, &agent.route);
        if has_been_moved(agent.read(), &surroundings) {
            agent.tell(&mut planner, News::Void);
        } else if let Some(news) = news_of_map(&mut agent, &surroundings) {
            agent.tell(&mut planner, news);
        }
    }

    if std::mem::take(&mut notices.has_new_field) {
        for mut agent in &mut agents {
            let is_along_field = matches!(agent.ordered.request.destination, Destination::Field(_));
            let is_for_other_field = |map| {
                let (now, plan) = (surroundings.query(agent.read(), map).ok(), agent.ordered.order.plan.as_ref());
                now.zip(plan)
                    .is_none_or(|(now, plan)| (now.goal(), now.unit()) != (plan.query.goal(), plan.query.unit()))
            };
            let is_outdated = is_along_field
                && match agent.ordered.order.stage {
                    Stage::Failed(_) => true,
                    Stage::Underway(_) => surroundings.maps.get(agent.route.map).is_some_and(is_for_other_field),
                    _ => false,
                };
            if is_outdated {
                agent.tell(&mut planner, News::GoalMoved);
            }
        }
    }
}

/// After an edit, tells just those agents whose outcome it touches. With no edit, it looks at none.
pub(crate) fn watch_maps(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    mut planner: ResMut<Planner>,
    mut seen: Local<BTreeMap<MapId, (Version, GridLayout)>>,
    mut touched: Local<Parallel<Vec<(Entity, News)>>>,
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
        let has_failed = matches!(agent.ordered.order.stage, Stage::Failed(_));
        let is_void = has_failed && has_been_moved(agent.read(), &surroundings);
        if let Some(news) = is_void.then_some(News::Void).or_else(|| news_of_map(&mut agent, &surroundings)) {
            touched.borrow_local_mut().push((agent.ordered.entity, news));
        }
    });
    for (entity, news) in touched.drain() {
        if let Ok(mut agent) = agents.get_mut(entity) {
            agent.tell(&mut planner, news);
        }
    }
}

/// Tells chasers when their target has changed cell, and lets them see its pace.
pub(crate) fn watch_chases(
    mut agents: Query<Agent>,
    surroundings: Surroundings,
    time: Res<Time>,
    mut chasers: ResMut<Chasers>,
    mut planner: ResMut<Planner>,
) {
    chasers.0.retain(|&entity| {
        let Ok(mut agent) = agents.get_mut(entity) else { return false };
        let Destination::Chase(target, _) = agent.ordered.request.destination else { return false };
        let Some(map) = surroundings.maps.get(agent.route.map) else { return true };
        if let Some((pursuit, position)) = agent.ordered.order.pursuit.as_mut().zip(surroundings.positions.of(target)) {
            pursuit.watch(map.layout().world_to_point(position), time.delta_secs());
        }
        if has_goal_moved(&agent, map, &surroundings) {
            agent.tell(&mut planner, News::GoalMoved);
        }
        true
    });
}

/// Whether an agent that has come to rest was put somewhere else.
fn has_been_moved(agent: AgentRef, surroundings: &Surroundings) -> bool {
    let is_at_rest = matches!(agent.order.stage, Stage::Arrived | Stage::Failed(_)) || agent.follow.is_none();
    let is_planned = !matches!(agent.order.stage, Stage::Queued(..) | Stage::Searching(_));
    let map =
        surroundings.maps.get(agent.route.map).filter(|_| is_at_rest && is_planned && agent.named_start().is_none());
    let Some((map, position)) = map.zip(surroundings.positions.of(agent.entity)) else { return false };
    let follower = &agent.route.follower;
    !follower.is_in_place(map.world_to_anchor(position, &follower.unit), agent.follow.map_or(0, FollowPath::slack))
}

fn has_goal_moved(agent: &AgentItem, map: &GridMap, surroundings: &Surroundings) -> bool {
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
fn news_of_map(agent: &mut AgentItem, surroundings: &Surroundings) -> Option<News> {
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
            let is_rest_outdated = |floors| itinerary.is_outdated(&floors, floor, here, stage, shortcuts);
            // A journey that has failed has no part on this floor.
            surroundings.maps.floors().map_or(true, is_rest_outdated)
                || !matches!(stage, Stage::Failed(_)) && plan.is_outdated(map, stage, follower, shortcuts)
        }
        (Some(_), None) => true,
        // It has become a floor since the order failed.
        (None, Some(_)) if matches!(stage, Stage::Failed(_)) && !follows_field => true,
        (None, _) => plan.is_outdated(map, stage, follower, shortcuts),
    };
    is_outdated.then_some(News::MapChanged(urgency))
}
