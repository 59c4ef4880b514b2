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

/// Keeps a follower out of the cells of all others that have it, moving or not.
///
/// They never share or swap cells. Those that are on their way push each other aside, back out of dead ends, queue
/// nose to tail and overtake. A group that is sent to one cell arrives around it. With the default, an agent that
/// stands is never moved, so it can shut another in. That one then gets a [`Blocked`](crate::Blocked).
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
    /// For how many seconds it is jammed before it says so, and between two plans for another way. The default is 2.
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
    /// Sets [`Avoidance::patience`].
    pub fn with_patience(seconds: f32) -> Self {
        Self { patience: seconds, yields: false, member_of: 0, blocked_by: 0, friends: 0 }.with_layers(default())
    }

    /// Also makes way while it is idle or has arrived, and goes back to its cell afterward.
    ///
    /// It does that at the speed of its [`FollowPath`], so it needs one. Its order's state stays as it is.
    pub fn yielding() -> Self {
        Self { yields: true, ..default() }
    }

    /// Says who blocks it, and whom it may squeeze past.
    #[must_use]
    pub fn with_layers(self, layers: TrafficLayers) -> Self {
        Self { member_of: layers.member_of(), blocked_by: layers.blocked_by(), friends: layers.friends(), ..self }
    }

    /// Who blocks it, and whom it may squeeze past.
    pub fn layers(&self) -> TrafficLayers {
        TrafficLayers::new(self.member_of, self.blocked_by).squeezing_past(self.friends)
    }

    /// What it does for others while it has nowhere to go.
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
