//! The components that say how an agent moves.

use bevy::prelude::*;

use super::avoid::Holdup;
use crate::Route;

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
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(Route)]
#[reflect(Component)]
#[non_exhaustive]
pub struct FollowPath {
    /// In cells a second.
    pub speed: f32,
    /// While true, the agent stands still. Its path is kept true all the same.
    pub paused: bool,
    pub(super) is_slowed_by_terrain: bool,
    pub(super) forward: Option<Dir3>,
    /// `None` is no limit.
    pub(super) steps_left: Option<u32>,
    /// For a body that the game moves: how near to a waypoint counts as there, in cells.
    pub(super) tolerance: Option<f32>,
}

impl FollowPath {
    /// Moves the `Transform` by this many cells a second. A link takes as long as one step.
    pub fn at_speed(cells_per_second: f32) -> Self {
        Self {
            speed: cells_per_second,
            paused: false,
            is_slowed_by_terrain: false,
            forward: None,
            steps_left: None,
            tolerance: None,
        }
    }

    /// Never writes the `Transform`. The game moves its body toward [`Route::next_waypoint`].
    ///
    /// A waypoint is reached within `tolerance` cells, or by passing it. For a link, which
    /// [`Route::step`] tells of, the game takes the body to the other end.
    pub fn steering(tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..Self::at_speed(0.0) }
    }

    /// Divides the speed by the cost of the cell that it enters, and lets a link take as long as it costs.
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
    pub(super) fn fault(&self) -> Option<&'static str> {
        match self.tolerance {
            None if self.speed.is_nan() || self.speed < 0.0 => Some("its speed must be 0 or more"),
            Some(tolerance) if tolerance.is_nan() || tolerance <= 0.0 => Some("its tolerance must be more than 0"),
            Some(_) if self.speed != 0.0 || self.is_slowed_by_terrain || self.forward.is_some() => {
                Some("a steering follower takes no speed or facing, since the game moves it")
            }
            _ => None,
        }
    }
}

/// Keeps a follower out of the cells of all others that have it, moving or not.
///
/// They never share or swap cells. One that is held up waits, goes round or steps aside, and a group that is
/// sent to one cell arrives around it. One that has arrived does not make way.
/// All of that is local, so a crowd in a narrow place can jam: then
/// each agent in the jam gets a [`Blocked`](crate::Blocked).
#[derive(Component, Clone, Debug, Reflect)]
#[require(FollowPath::at_speed(0.0))]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Avoidance {
    /// For how many seconds it is held up before it says so, and between two plans for another way. The default is 2.
    pub patience: f32,
    #[reflect(ignore)]
    pub(super) holdup: Holdup,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self::with_patience(2.0)
    }
}

impl Avoidance {
    /// Sets [`Avoidance::patience`].
    pub fn with_patience(seconds: f32) -> Self {
        Self { patience: seconds, holdup: Holdup::default() }
    }
}
