//! The component that makes an agent part of traffic.

use std::time::Duration;

use bevy::prelude::*;
use gbfs_core::{AtRest, TrafficLayers, TrafficRules};

use super::follow_path::FollowPath;

/// Keeps an agent out of the cells of other agents with this component, whether they are moving or standing.
///
/// By default, such agents never share or swap cells. Moving agents push each other aside, back out of dead ends, queue
/// and overtake, and their paths go round heavy traffic. If several are sent to the same cell, they arrive around it.
///
/// An agent that is idle or has arrived steps aside for others, and then returns to its cell. That does not change its
/// [`PathState`](crate::PathState).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::{TrafficLayers, prelude::*};
/// const GROUND: u32 = 1 << 0;
/// const AIR: u32 = 1 << 1;
///
/// let guard = (FollowPath::at_speed(3.0), Avoidance::firm());
/// let worker = (FollowPath::at_speed(4.0), Avoidance::default());
/// let bird = (FollowPath::at_speed(9.0), Avoidance::default().with_layers(TrafficLayers::new(AIR, AIR)));
/// let colonist = Avoidance::default().with_layers(TrafficLayers::new(GROUND, GROUND).squeezing_past(GROUND));
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(FollowPath::at_speed(0.0))]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::follow::settings"]
pub struct Avoidance {
    /// How many seconds the agent is stuck before [`Blocked`](crate::Blocked) is triggered, which is also the time
    /// between its attempts to find another path. The default is 2.
    pub patience: f32,
    yields: bool,
    /// The layers that it makes way for, if not for all.
    yields_to: u32,
    member_of: u32,
    blocked_by: u32,
    friends: u32,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self { patience: 2.0, yields: true, yields_to: 0, member_of: 0, blocked_by: 0, friends: 0 }
            .with_layers(default())
    }
}

impl Avoidance {
    /// Creates settings for an agent that is never moved while it is idle, such as a guard. One that it traps gets a
    /// [`Blocked`](crate::Blocked) event.
    pub fn firm() -> Self {
        Self { yields: false, ..default() }
    }

    /// Creates settings for an agent that steps aside for all others while it is idle. This is the default.
    pub fn yielding() -> Self {
        Self::default()
    }

    /// Creates settings for an agent that steps aside only for those on these layers, such as its own team.
    pub fn yielding_to(layers: u32) -> Self {
        Self { yields_to: layers, ..Self::firm() }
    }

    /// Sets [`Avoidance::patience`].
    #[must_use]
    pub fn with_patience(self, seconds: f32) -> Self {
        Self { patience: seconds, ..self }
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

    fn at_rest(&self) -> AtRest {
        match self.yields_to {
            _ if self.yields => AtRest::Yields,
            0 => AtRest::Stands,
            layers => AtRest::YieldsTo(layers),
        }
    }

    pub(crate) fn rules(&self) -> TrafficRules {
        let patience = Duration::try_from_secs_f32(self.patience.max(0.0)).unwrap_or(Duration::MAX);
        TrafficRules { layers: self.layers(), at_rest: self.at_rest(), patience }
    }
}
