//! The plugin's settings.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::SimulationSettings;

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
    /// pauses all planning. Rechecking paths after an edit, new legs in the middle of a frame and the searches of traffic
    /// each have a share of this amount on top.
    pub frame_budget: u64,
    /// Whether every map gets a [guide](crate::Grid::build_guide): precomputed data that speeds up searches.
    ///
    /// The plugin builds and repairs guides with a quarter of the frame's budget, plus whatever searches leave unused.
    /// This is off by default.
    pub guide: bool,
}

impl Default for GbfsSettings {
    fn default() -> Self {
        let SimulationSettings { frame_budget, guide } = default();
        Self { frame_budget, guide }
    }
}

pub(crate) fn warn_without_plugin(world: DeferredWorld, _: HookContext) {
    if !world.contains_resource::<GbfsSettings>() {
        warn_once!("a PathRequest gets no answer without GbfsPlugin");
    }
}
