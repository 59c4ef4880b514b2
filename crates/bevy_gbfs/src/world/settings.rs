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
    /// Whether every map gets its [guides](crate::Grid::build_guide) at once. They are precomputed data that speeds up
    /// searches.
    ///
    /// By default, the guide for a class or a size of unit is built once it would have saved as much work as it takes.
    /// Guides get a quarter of the frame's budget, plus whatever searches leave unused.
    pub guide: bool,
    /// The most bytes that the guides of all maps may keep. A guide that does not fit is made coarser, or left out.
    ///
    /// The default is 384 MiB, and 0 forbids guides.
    #[reflect(default = "default_guide_memory")]
    pub guide_memory: usize,
}

impl Default for GbfsSettings {
    fn default() -> Self {
        let SimulationSettings { frame_budget, guide, guide_memory } = default();
        Self { frame_budget, guide, guide_memory }
    }
}

/// For a scene that does not name it.
fn default_guide_memory() -> usize {
    GbfsSettings::default().guide_memory
}

pub(crate) fn warn_without_plugin(world: DeferredWorld, _: HookContext) {
    if !world.contains_resource::<GbfsSettings>() {
        warn_once!("a PathRequest gets no answer without GbfsPlugin");
    }
}
