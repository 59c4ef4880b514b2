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
        Self { patience: 2.0, yields: false, yields_to: 0, member_of: 0, blocked_by: 0, friends: 0 }
            .with_layers(default())
    }
}

impl Avoidance {
    /// Creates settings for an agent that also steps aside while it is idle or has arrived, and then returns to its
    /// cell.
    ///
    /// It moves at the speed of its [`FollowPath`], which must therefore be above 0. Stepping aside does not change its
    /// [`PathState`](crate::PathState).
    pub fn yielding() -> Self {
        Self { yields: true, ..default() }
    }

    /// Like [`Avoidance::yielding`], but only for agents on these layers, such as its own team.
    pub fn yielding_to(layers: u32) -> Self {
        Self { yields_to: layers, ..default() }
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

    /// Returns whether the agent stands still or steps aside for others while it is idle.
    pub fn at_rest(&self) -> AtRest {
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
