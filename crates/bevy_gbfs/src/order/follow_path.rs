//! The component that says how an agent moves.

use bevy::prelude::*;

use gbfs_core::{Movement, MovementError};

use super::route::Route;

/// Moves an entity along the path found for its [`PathRequest`](crate::PathRequest).
///
/// The entity never overshoots at any frame rate, and keeps its depth (in 2D) or height (in 3D). Each step is checked
/// against the current map. If your game teleports the entity, it replans from the new position. If the request is
/// removed, it stops where it is.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// let soldier = FollowPath::at_speed(4.0).slowed_by_terrain().facing(Dir3::NEG_Z);
/// let tank = FollowPath::at_speed(3.0).facing(Dir3::NEG_Z).with_turn_rate(4.0).with_acceleration(6.0).rounding_corners();
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(Route)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::follow::settings"]
pub struct FollowPath {
    /// The speed, in cells per second.
    pub speed: f32,
    /// While this is true, the agent stands still. Its path is still updated when the map changes.
    pub paused: bool,
    pub(crate) is_slowed_by_terrain: bool,
    pub(crate) forward: Option<Dir3>,
    /// `None` is no limit.
    pub(crate) steps_left: Option<u32>,
    /// For a body that the game moves: how near to a waypoint counts as there, in cells.
    pub(crate) tolerance: Option<f32>,
    /// In radians a second.
    pub(crate) turn_rate: Option<f32>,
    /// In cells a second, each second.
    pub(crate) acceleration: Option<f32>,
    pub(crate) rounds_corners: bool,
}

impl Default for FollowPath {
    /// One cell a second.
    fn default() -> Self {
        Self::at_speed(1.0)
    }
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

    /// Leaves the entity's position alone, so that your game can move a physics body toward [`Route::next_waypoint`].
    /// The speed, the turn rate, the acceleration and the terrain shape its [`Route::desired_velocity`].
    ///
    /// A waypoint counts as reached when the body passes it or comes within `tolerance` cells of it. When
    /// [`Route::step`] is a link, your game has to move the body to the link's other end.
    pub fn steering(tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..Self::at_speed(0.0) }
    }

    /// Sets [`FollowPath::speed`]. For a steered body, that is the speed of [`Route::desired_velocity`].
    #[must_use]
    pub fn with_speed(self, cells_per_second: f32) -> Self {
        Self { speed: cells_per_second, ..self }
    }

    /// Limits how fast the agent's [heading](Route::heading) turns. It slows down until it faces along its path.
    #[must_use]
    pub fn with_turn_rate(self, radians_per_second: f32) -> Self {
        Self { turn_rate: Some(radians_per_second), ..self }
    }

    /// Limits the agent's acceleration. It brakes at the same rate before its goal and behind a queue.
    #[must_use]
    pub fn with_acceleration(self, cells_per_second_squared: f32) -> Self {
        Self { acceleration: Some(cells_per_second_squared), ..self }
    }

    /// Takes each turn as a curve. The curve stays inside the cell of the turn, so the agent gets no closer to walls.
    #[must_use]
    pub fn rounding_corners(self) -> Self {
        Self { rounds_corners: true, ..self }
    }

    /// Divides the speed by the cost of the cell that it enters, and lets a link or a portal take as long as it costs.
    #[must_use]
    pub fn slowed_by_terrain(self) -> Self {
        Self { is_slowed_by_terrain: true, ..self }
    }

    /// Rotates the entity so that its local axis `forward` points in the direction of travel. Use `Dir3::X` or
    /// `Dir3::Y` for a sprite, and `Dir3::NEG_Z` for a 3D model.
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

    /// Returns how many of the allowed steps the agent has not begun yet, or `None` if it does not move step by step.
    pub fn steps_left(&self) -> Option<u32> {
        self.steps_left
    }

    pub(crate) fn movement(&self) -> Result<Movement, MovementError> {
        let movement = Movement {
            speed: self.speed,
            paused: self.paused,
            steps_left: self.steps_left,
            slowed_by_terrain: self.is_slowed_by_terrain,
            rounds_corners: self.rounds_corners,
            turn_rate: self.turn_rate,
            acceleration: self.acceleration,
            steering: self.tolerance,
            even_steps: false,
        };
        movement.check().and(Ok(movement))
    }
}
