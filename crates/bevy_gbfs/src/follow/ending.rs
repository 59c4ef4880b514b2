//! What happens at the end of a way, and the events of following.

use bevy::prelude::*;
use gbfs_core::{
    Goal, Path,
    internal::{Action, Commitment, Extent, Leg, News, Plan, Stage},
};

use super::walker::{Scene, WalkerItem};
use crate::{
    order::{
        events::{Arrived, Blocked, FloorChanged, LegFinished, PathFound, Stepped},
        record::NextLeg,
        route::Route,
    },
    plan::planner::OrderedItem,
    world::{
        field::SharedField,
        map::{GridMap, MapId, OnMap},
        notices::announce,
    },
};

/// An event that waits for the end of its round.
pub(crate) enum Happening {
    Stepped(Stepped),
    LegFinished(LegFinished),
    PathFound(PathFound),
    Arrived(Arrived),
    Blocked(Blocked),
    /// With the map that the agent is on now.
    FloorChanged(FloorChanged, MapId),
}

/// Each with the number of its agent.
#[derive(Default)]
pub(crate) struct Events(Vec<(u64, Happening)>);

impl Events {
    pub fn push(&mut self, route: &Route, event: Happening) {
        self.0.push((route.number, event));
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    /// Triggers them in an order that is the same on every peer.
    pub fn trigger(&mut self, world: &mut World) {
        self.0.sort_by_key(|&(number, _)| number);
        for (_, event) in self.0.drain(..) {
            match event {
                Happening::Stepped(event) => announce(world, event),
                Happening::LegFinished(event) => announce(world, event),
                // An observer of the last leg may have ended the order.
                Happening::PathFound(event) if world.get::<Route>(event.entity).and_then(Route::path).is_none() => {}
                Happening::PathFound(event) => announce(world, event),
                Happening::Arrived(event) => announce(world, event),
                Happening::Blocked(event) => announce(world, event),
                Happening::FloorChanged(event, map) => {
                    let Ok(mut agent) = world.get_entity_mut(event.entity) else { continue };
                    match map.component() {
                        Some(on_map) => agent.insert(on_map),
                        None => agent.remove::<OnMap>(),
                    };
                    announce(world, event);
                }
            }
            world.flush();
        }
    }
}

impl WalkerItem<'_, '_> {
    /// The news of an agent that has no step ahead, if there is any.
    pub fn news_at_end(&self, map: &GridMap, field: Option<&SharedField>) -> Option<News> {
        let (ordered, follower) = (self.ordered.as_ref()?, &self.route.follower);
        let leg =
            if ordered.request.destination.leg_after(self.route.leg).is_some() { Leg::OnTheWay } else { Leg::Last };
        if !follower.is_on_field() {
            let is_fulfilled =
                follower.path().and(ordered.order.plan.as_ref()).is_some_and(|plan| plan.is_fulfilled(map, follower));
            return match ordered.order.stage {
                Stage::Underway(Extent::Partial) if follower.path().is_some() => None,
                _ if !is_fulfilled => Some(News::Stranded),
                _ if self.route.next_portal().is_some() => Some(News::AtGoal(Leg::ToPortal)),
                _ if ordered.order.pursuit.as_ref().is_some_and(|pursuit| pursuit.is_keeping_pace()) => None,
                _ => Some(News::AtGoal(leg)),
            };
        }
        match field {
            Some(field) if follower.makes_do() || field.is_goal(map, follower.cell?) => Some(News::AtGoal(leg)),
            // A field that lags may yet lead on.
            Some(field) if !field.is_current(map) && field.failure.is_none() => None,
            _ => Some(News::Stranded),
        }
    }

    /// Tells the agent's order, if it has one, and carries out an arrival or the change to the next leg.
    pub fn tell(&mut self, scene: &mut Scene, news: News) -> Action {
        let Some(ordered) = &mut self.ordered else { return Action::Keep };
        let (entity, cell) = (self.entity, self.route.cell().unwrap_or_default());
        if news == News::AtGoal(Leg::ToPortal) && ordered.order.stage == Stage::Underway(Extent::Whole) {
            // Whether there is room beyond it is known only when all have moved.
            scene.at_portals.push((self.route.number, entity));
            return Action::Keep;
        }
        let action = scene.planner().tell(ordered, &mut self.route, news);
        if action == Action::Arrive {
            let goal = ordered.order.plan.as_ref().map(|plan| plan.query.goal());
            let is_beside = self.route.follower.makes_do() && goal != Some(&Goal::Cell(cell));
            let is_at_goal = !is_beside && !self.route.path().is_some_and(Path::snapped_goal);
            self.route.follower.stay();
            ordered.order.commitment = Commitment::default();
            if let Some(pursuit) = &mut ordered.order.pursuit {
                pursuit.has_caught_up = true;
            }
            scene.events.push(&self.route, Happening::Arrived(Arrived { entity, cell, is_at_goal }));
        } else if action == Action::NextLeg {
            scene.events.push(&self.route, Happening::LegFinished(LegFinished { entity, leg: self.route.leg, cell }));
            take_next_leg(ordered, &mut self.route, scene);
        }
        action
    }
}

/// Sets out on the path that was planned ahead, if that still holds. If not, the leg waits for a plan.
fn take_next_leg(ordered: &mut OrderedItem, route: &mut Route, scene: &mut Scene) {
    route.leg = ordered.request.destination.leg_after(route.leg).unwrap_or(0);
    ordered.order.commitment = Commitment::default();
    let ready = match std::mem::replace(&mut ordered.order.next_leg, NextLeg::Unplanned) {
        NextLeg::Ready(ready) => scene.maps.get(route.map).zip(Some(*ready)),
        NextLeg::Unplanned | NextLeg::Asked(_) => None,
    };
    let holds = |(map, (plan, path)): &(&GridMap, (Plan, Path))| {
        let may_do_better = plan.checked != map.version() && (path.snapped_goal() || ordered.request.takes_shortcuts());
        !may_do_better && route.cell() == Some(path.start()) && plan.judge(map, Ok(path)) == News::Found(Extent::Whole)
    };
    let Some((_, (plan, path))) = ready.filter(holds) else { return scene.planner().queue_if_due(ordered, route) };
    scene.planner().tell(ordered, route, News::Found(Extent::Whole));
    route.follower.set_way(Some(path));
    ordered.order.plan = Some(Box::new(plan));
    scene.planner().plan_ahead(ordered, route);
    scene.events.push(route, Happening::PathFound(PathFound { entity: ordered.entity, is_partial: false }));
}
