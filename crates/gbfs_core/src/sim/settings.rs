//! What an agent is, and how it moves.

use glam::{IVec2, UVec2};
use thiserror::Error;

use super::avoidance::TrafficRules;
use crate::{grid::Grid, model::unit::Unit};

/// What an agent is. The default one gets paths, but neither moves nor is in anyone's way.
///
/// ```
/// use gbfs_core::{AgentSettings, Movement, TrafficRules, Unit};
///
/// let tank = AgentSettings {
///     unit: Some(Unit::of_size(2)),
///     movement: Some(Movement { turn_rate: Some(4.0), ..Movement::at_speed(3.0) }),
///     avoidance: Some(TrafficRules::default()),
///     ..Default::default()
/// };
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct AgentSettings {
    /// Its size, class and mask, for each order that names none. With `None`, a field's unit serves too.
    pub unit: Option<Unit>,
    /// How it follows its paths. With `None`, it stays where the game puts it.
    pub movement: Option<Movement>,
    /// How it gets on with others. With `None`, it walks through them.
    pub avoidance: Option<TrafficRules>,
    /// The columns and rows around its position that a chase measures to, if those are not its unit's.
    pub extent: Option<UVec2>,
    /// The cells that are blocked only by an obstacle which stands for the agent itself. It walks as if they were free.
    pub own_obstacle: Vec<IVec2>,
}

/// How an agent follows its paths.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct Movement {
    /// In cells a second. A link or a portal takes as long as one step.
    pub speed: f32,
    /// While this is true, it stands still.
    pub paused: bool,
    /// How many more steps it may begin. `None` is no limit.
    pub steps_left: Option<u32>,
    /// Whether a step takes as long as it costs.
    pub slowed_by_terrain: bool,
    /// Whether it takes each turn as a curve inside the cell of the turn.
    pub rounds_corners: bool,
    /// In radians a second. It slows down until it faces along its path.
    pub turn_rate: Option<f32>,
    /// In cells a second, each second. It brakes at the same rate.
    pub acceleration: Option<f32>,
    /// With a value, the game moves the body, by [`Simulation::steering`](crate::Simulation::steering). The value says
    /// how near to a waypoint, in cells, counts as reaching it.
    pub steering: Option<f32>,
    /// Whether a diagonal step takes no longer than a straight one, as in a game of turns.
    pub even_steps: bool,
}

impl Movement {
    /// At this many cells a second, with no other option.
    pub fn at_speed(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }

    /// Whether its speed depends on the one that it had.
    pub(super) fn has_inertia(&self) -> bool {
        self.acceleration.or(self.turn_rate).is_some()
    }

    /// Says what is wrong with it, if anything.
    pub fn check(&self) -> Result<(), MovementError> {
        let is_not_positive = |setting: Option<f32>| setting.is_some_and(|value| value.is_nan() || value <= 0.0);
        if self.speed.is_nan() || self.speed < 0.0 {
            Err(MovementError::Speed)
        } else if [self.steering, self.turn_rate, self.acceleration].into_iter().any(is_not_positive) {
            Err(MovementError::NotPositive)
        } else {
            Ok(())
        }
    }
}

/// What is wrong with a [`Movement`].
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum MovementError {
    /// The speed is negative or not a number.
    #[error("its speed must be 0 or more")]
    Speed,
    /// Another number is out of range.
    #[error("its steering tolerance, turn rate and acceleration must be more than 0")]
    NotPositive,
}

/// The settings of a whole simulation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct SimulationSettings {
    /// How many [units of work](crate::Work::units) searches, fields and guides may spend in one frame. Work that does
    /// not fit goes on in the next. The default is 1,000,000, which is about 7 ms of one core.
    pub frame_budget: u64,
    /// Whether every map gets its [guides](Grid::build_guide) at once. By default, each is built once it has paid for itself.
    pub guide: bool,
    /// The most bytes that the guides of all maps may keep. The default is [`Grid::GUIDE_MEMORY`], and 0 forbids guides.
    pub guide_memory: usize,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self { frame_budget: 1_000_000, guide: false, guide_memory: Grid::GUIDE_MEMORY }
    }
}
