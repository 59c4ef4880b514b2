//! One frame's budget of work.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::map::MapsMut;

/// The plugin's settings. You can change this resource while the game runs.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn plan_less_per_frame(mut settings: ResMut<GbfsSettings>) {
///     settings.frame_budget = 250_000;
/// }
/// ```
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::plugin"]
pub struct GbfsSettings {
    /// How many [units of work](crate::Work::units) searches, fields and guides may spend in one frame, in total. Work
    /// that does not fit continues in the next frame.
    ///
    /// The default is 1,000,000, which is about 7 ms on one core and is spread over the compute threads. A budget of 0
    /// pauses all planning. Detours for [`Avoidance`](crate::Avoidance) may use up to half this amount on top, and so
    /// may rechecking paths after an edit.
    pub frame_budget: u64,
    /// Whether every map gets a [guide](crate::Grid::build_guide): precomputed data that speeds up searches.
    ///
    /// The plugin builds and repairs guides with a quarter of the frame's budget, plus whatever searches leave unused.
    /// This is off by default.
    pub guide: bool,
}

impl Default for GbfsSettings {
    fn default() -> Self {
        Self { frame_budget: 1_000_000, guide: false }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Spending {
    budget: u64,
    pub spent: u64,
    /// How long the spent work took. It is only reported, so no result depends on it.
    pub time: Duration,
    began: Option<Instant>,
}

impl Spending {
    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, units: u64) {
        self.spent += units;
    }

    /// Counts work that has an allowance of its own, and leaves the budget as it is.
    pub fn spend_aside(&mut self, units: u64) {
        self.budget = self.budget.saturating_add(units);
        self.spend(units);
    }

    pub fn start_clock(&mut self) {
        self.began = Some(Instant::now());
    }

    pub fn stop_clock(&mut self) {
        self.time += self.began.take().map_or(Duration::ZERO, |began| began.elapsed());
    }
}

pub(crate) fn open_budget(settings: Res<GbfsSettings>, mut spending: ResMut<Spending>) {
    *spending = Spending { budget: settings.frame_budget, ..default() };
}

/// Spends up to one part in `PARTS` of what is left.
pub(crate) fn advance_guides<const PARTS: u64>(
    settings: Res<GbfsSettings>,
    mut maps: MapsMut,
    mut spending: ResMut<Spending>,
) {
    if settings.guide {
        let share = spending.left().div_ceil(PARTS * maps.iter().count().max(1) as u64);
        for (_, mut map) in maps.iter() {
            // A guide changes nothing that a game could draw.
            spending.spend(map.bypass_change_detection().advance_guide(share).units);
        }
    }
}
