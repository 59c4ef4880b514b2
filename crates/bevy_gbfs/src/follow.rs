//! Moving agents along their ways.

mod avoid;
mod crowd;
mod motion;
mod settings;
mod steer;
mod walker;

use bevy::{ecs::query::QueryData, prelude::*};

pub use self::settings::{Avoidance, FollowPath};
use self::{crowd::Crowd, walker::Walker};
use crate::{OnMap, PathState, Route, SharedField, map::Maps, plan::Planner};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Follower {
    entity: Entity,
    follow: &'static mut FollowPath,
    route: &'static mut Route,
    transform: &'static mut Transform,
    /// Absent while it has no request.
    state: Option<&'static mut PathState>,
    avoidance: Option<&'static mut Avoidance>,
    on_map: Option<&'static OnMap>,
    has_parent: Has<ChildOf>,
}

/// Agents move one after another, in a fixed order, so that who gets a cell is the same in every run.
pub(crate) fn follow(
    mut followers: Query<Follower>,
    avoiders: Query<Entity, With<Avoidance>>,
    fields: Query<&SharedField>,
    maps: Maps,
    time: Res<Time>,
    mut planner: ResMut<Planner>,
    mut crowd: Local<Crowd>,
    mut commands: Commands,
) {
    crowd.gather(followers.iter_many(avoiders), &maps, &fields);
    for mut follower in &mut followers {
        let is_idle = match follower.state.as_deref() {
            None | Some(PathState::Arrived) => true,
            Some(PathState::Failed(_)) => follower.route.stride.is_none(),
            Some(_) => false,
        };
        if is_idle {
            continue;
        }
        let Some(map) = maps.get(follower.on_map) else {
            if let Some(state) = follower.state.as_mut().filter(|state| ***state != PathState::Pending) {
                (follower.route.stride, follower.route.next_waypoint) = (None, None);
                planner.start_over(follower.entity, state, &mut follower.route);
            }
            continue;
        };
        if let Some(mut walker) = Walker::new(follower, map, &fields, &mut planner, &mut crowd, commands.reborrow()) {
            walker.go_on(time.delta_secs());
        }
    }
}
