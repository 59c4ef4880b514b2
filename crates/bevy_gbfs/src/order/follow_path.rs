//! The component that says how an agent moves.

use bevy::prelude::*;

use super::{motion::Motion, route::Route};

/// Moves an entity along the way that its [`PathRequest`](crate::PathRequest) finds.
///
/// It never overshoots at any frame rate, keeps the entity's depth or height, and checks each step against the
/// live map. If the game puts the entity somewhere else, it plans anew from there. If the request is
/// removed, it stops where it is.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// let soldier = FollowPath::at_speed(4.0).slowed_by_terrain().facing(Dir3::NEG_Z);
/// let tank = FollowPath::at_speed(3.0).facing(Dir3::NEG_Z).with_turn_rate(4.0).with_acceleration(6.0).rounding_corners();
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(Route, Motion)]
#[reflect(Component)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::follow::settings"]
pub struct FollowPath {
    /// In cells a second.
    pub speed: f32,
    /// While true, the agent stands still. Its path is kept true all the same.
    pub paused: bool,
    pub(crate) is_slowed_by_terrain: bool,
    pub(crate) forward: Option<Dir3>,
    /// `None` is no limit.
    pub(crate) steps_left: Option<u32>,
    /// For a body that the game moves: how near to a waypoint counts as there, in cells.
    pub(crate) tolerance: Option<f32>,
    /// In radians a second.
    #[reflect(default)]
    pub(crate) turn_rate: Option<f32>,
    /// In cells a second, each second.
    #[reflect(default)]
    pub(crate) acceleration: Option<f32>,
    #[reflect(default)]
    pub(crate) rounds_corners: bool,
}

impl FollowPath {
    /// Moves the `Transform` by this many cells a second. A link or a portal takes as long as one step.
    pub fn at_speed(cells_per_second: f32) -> Self {
        Self {
            speed: cells_per_second,
            paused: false,
            is_slowed_by_terrain: false,
            forward: None,
            steps_left: None,
            tolerance: None,
            turn_rate: None,
            acceleration: None,
            rounds_corners: false,
        }
    }

    /// Never writes the `Transform`. The game moves its body toward [`Route::next_waypoint`].
    ///
    /// A waypoint is reached within `tolerance` cells, or by passing it. For a link, which
    /// [`Route::step`] tells of, the game takes the body to the other end.
    pub fn steering(tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..Self::at_speed(0.0) }
    }

    /// Sets [`FollowPath::speed`]. For a steered body, that is the speed of [`Route::desired_velocity`].
    #[must_use]
    pub fn with_speed(self, cells_per_second: f32) -> Self {
        Self { speed: cells_per_second, ..self }
    }

    /// Turns its [heading](Route::heading) by at most this many radians a second, and slows down until it faces the way.
    #[must_use]
    pub fn with_turn_rate(self, radians_per_second: f32) -> Self {
        Self { turn_rate: Some(radians_per_second), ..self }
    }

    /// Gains speed at this many cells a second each second. It brakes likewise for its goal, and for a queue ahead.
    #[must_use]
    pub fn with_acceleration(self, cells_per_second_squared: f32) -> Self {
        Self { acceleration: Some(cells_per_second_squared), ..self }
    }

    /// Takes each turn as a curve. The curve lies inside the cell of the turn, so it comes no nearer to a wall.
    #[must_use]
    pub fn rounding_corners(self) -> Self {
        Self { rounds_corners: true, ..self }
    }

    /// Divides the speed by the cost of the cell that it enters, and lets a link or a portal take as long as it costs.
    #[must_use]
    pub fn slowed_by_terrain(self) -> Self {
        Self { is_slowed_by_terrain: true, ..self }
    }

    /// Turns the entity so that its own axis `forward` points the way: `Dir3::X` or `Y` for a sprite, `NEG_Z` for a model.
    #[must_use]
    pub fn facing(self, forward: Dir3) -> Self {
        Self { forward: Some(forward), ..self }
    }

    /// For turn-based games: takes only the steps that [`FollowPath::allow_steps`] grants.
    #[must_use]
    pub fn step_by_step(self) -> Self {
        Self { steps_left: Some(0), ..self }
    }

    /// Lets the agent take this many steps from now, and then wait. Each ends with a [`Stepped`](crate::Stepped).
    pub fn allow_steps(&mut self, count: u32) {
        self.steps_left = Some(count);
    }

    /// How many of those it has yet to begin. `None` if it does not go step by step.
    pub fn steps_left(&self) -> Option<u32> {
        self.steps_left
    }

    /// How many cells an agent may stray from its way before it plans anew.
    pub(crate) fn slack(&self) -> u32 {
        self.tolerance.map_or(0, |tolerance| (tolerance.ceil() as u32).max(1))
    }

    /// What is wrong with these settings.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_not_positive = |setting: Option<f32>| setting.is_some_and(|value| value.is_nan() || value <= 0.0);
        let shapes_motion = self.is_slowed_by_terrain
            || self.rounds_corners
            || self.forward.is_some()
            || self.turn_rate.or(self.acceleration).is_some();
        if self.speed.is_nan() || self.speed < 0.0 {
            Some("its speed must be 0 or more")
        } else if [self.tolerance, self.turn_rate, self.acceleration].into_iter().any(is_not_positive) {
            Some("its tolerance, turn rate and acceleration must be more than 0")
        } else if self.tolerance.is_some() && shapes_motion {
            Some("a steering follower takes no setting but a speed, since the game moves it")
        } else {
            None
        }
    }
}
