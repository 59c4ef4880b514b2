//! The component that makes an agent part of traffic.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{
    AtRest, TrafficLayers,
    internal::{Memory, Stage},
};

use super::{follow_path::FollowPath, record::Order, route::Route};

/// Keeps an agent out of the cells of other agents with this component, whether they are moving or standing.
///
/// By default, such agents never share or swap cells. Moving agents push each other aside, back out of dead ends, queue
/// and overtake. If several are sent to the same cell, they arrive around it.
///
/// An idle agent is never moved unless it is [yielding](Avoidance::yielding), so it can trap another agent, which then
/// gets a [`Blocked`](crate::Blocked) event.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::{TrafficLayers, prelude::*};
/// const GROUND: u32 = 1 << 0;
/// const AIR: u32 = 1 << 1;
///
/// let guard = (FollowPath::at_speed(3.0), Avoidance::default());
/// let worker = (FollowPath::at_speed(4.0), Avoidance::yielding());
/// let bird = (FollowPath::at_speed(9.0), Avoidance::yielding().with_layers(TrafficLayers::new(AIR, AIR)));
/// let colonist = Avoidance::yielding().with_layers(TrafficLayers::new(GROUND, GROUND).squeezing_past(GROUND));
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[component(on_remove = removed)]
#[require(FollowPath::at_speed(0.0), TrafficMemory)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::follow::settings"]
pub struct Avoidance {
    /// How many seconds the agent is stuck before [`Blocked`](crate::Blocked) is triggered, which is also the time
    /// between its attempts to find another path. The default is 2.
    pub patience: f32,
    yields: bool,
    member_of: u32,
    blocked_by: u32,
    friends: u32,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self::with_patience(2.0)
    }
}

impl Avoidance {
    /// Creates the default settings with another [`Avoidance::patience`]. For other settings, assign to that field.
    pub fn with_patience(seconds: f32) -> Self {
        Self { patience: seconds, yields: false, member_of: 0, blocked_by: 0, friends: 0 }.with_layers(default())
    }

    /// Creates settings for an agent that also steps aside while it is idle or has arrived, and then returns to its
    /// cell.
    ///
    /// It moves at the speed of its [`FollowPath`], which must therefore be above 0. Stepping aside does not change its
    /// [`PathState`](crate::PathState).
    pub fn yielding() -> Self {
        Self { yields: true, ..default() }
    }

    /// Sets which other agents block this one, and which it may squeeze past.
    #[must_use]
    pub fn with_layers(self, layers: TrafficLayers) -> Self {
        Self { member_of: layers.member_of(), blocked_by: layers.blocked_by(), friends: layers.friends(), ..self }
    }

    /// Returns the layers that decide which other agents block this one.
    pub fn layers(&self) -> TrafficLayers {
        TrafficLayers::new(self.member_of, self.blocked_by).squeezing_past(self.friends)
    }

    /// Returns whether the agent stands still or steps aside for others while it is idle.
    pub fn at_rest(&self) -> AtRest {
        if self.yields { AtRest::Yields } else { AtRest::Stands }
    }
}

/// An idle agent that is making way stops where it is, since nothing would walk it on.
fn removed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let is_idle =
        world.get::<Order>(entity).is_none_or(|order| matches!(order.stage, Stage::Arrived | Stage::Failed(_)));
    if let Some(mut route) = world.get_mut::<Route>(entity).filter(|_| is_idle) {
        route.follower.halt();
        route.follower.drop_detour();
    }
}

#[derive(Component, Default, Deref, DerefMut)]
pub(crate) struct TrafficMemory {
    #[deref]
    pub memory: Memory,
    /// Its index in the roster that it was last entered in.
    pub index: usize,
}
