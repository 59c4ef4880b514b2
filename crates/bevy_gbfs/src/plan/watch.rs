//! Gathering the news of each order.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};
use gbfs_core::internal::{Allowance, News, Stage};

use super::{
    agent::{Agent, Surroundings},
    planner::{Ordered, Planner},
    review::{has_been_moved, has_goal_moved, news_of_map},
};
use crate::{
    order::{
        record::{NextLeg, Order},
        request::Destination,
        route::Route,
    },
    world::{budget::Spending, notices::Notices},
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
        let Ok((mut route, ordered)) = agents.get_mut(entity) else { continue };
        let (map, unit) = (surroundings.map_of(entity), surroundings.unit_of(entity));
        // With no request and no unit of its own, an agent stays as big as it was.
        let unit = unit.filter(|unit| *unit != route.follower.unit);
        if map == route.map && unit.is_none() {
            continue;
        }
        if map != route.map || unit.as_ref().is_some_and(|unit| unit.size() != route.follower.unit.size()) {
            route.put_at(None);
        }
        if map != route.map {
            route.progress.home = None;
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
    mut spending: ResMut<Spending>,
) {
    let mut allowance = Allowance::new(u64::MAX);
    for entity in notices.agents.drain(..) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        if matches!(agent.ordered.request.destination, Destination::Chase(..)) {
            agent.ordered.order.pursuit.get_or_insert_default();
            chasers.0.insert(entity);
        }
        planner.told.push((agent.route.number, entity));
        planner.queue_if_due(&mut agent.ordered, &agent.route);
        if has_been_moved(agent.read(), &surroundings) {
            agent.tell(&mut planner, News::Void);
        } else if let Some(news) = news_of_map(&mut agent, &surroundings, &mut allowance) {
            agent.tell(&mut planner, news);
        }
    }

    spending.spend_aside(allowance.spent());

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
