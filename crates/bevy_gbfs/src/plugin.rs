//! The plugin, its settings and its system sets.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic},
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{
    Avoidance, FollowPath, GridMap, LocalMap, Obstacle, OnMap, PathRequest, PathState, Route, SharedField, field,
    follow, obstacle, plan, position,
};

/// Answers [`PathRequest`]s, keeps their paths true, and moves the agents that follow them.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// App::new().add_plugins(GbfsPlugin::default().in_schedule(FixedUpdate).with_guide());
/// ```
#[derive(Clone, Debug)]
pub struct GbfsPlugin {
    schedule: InternedScheduleLabel,
    settings: GbfsSettings,
}

impl Default for GbfsPlugin {
    fn default() -> Self {
        Self { schedule: Update.intern(), settings: GbfsSettings::default() }
    }
}

impl GbfsPlugin {
    /// The diagnostic of how many requests are waiting or being searched.
    pub const QUEUE_LENGTH: DiagnosticPath = DiagnosticPath::const_new("gbfs/queue_length");
    /// The diagnostic of the units of work in a frame.
    pub const WORK: DiagnosticPath = DiagnosticPath::const_new("gbfs/work");
    /// The diagnostic of the milliseconds that this work took.
    pub const TIME: DiagnosticPath = DiagnosticPath::const_new("gbfs/time");

    /// Runs in another schedule than `Update`. For lockstep and replays, choose `FixedUpdate`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Sets [`GbfsSettings::frame_budget`].
    #[must_use]
    pub fn with_frame_budget(mut self, units: u64) -> Self {
        self.settings.frame_budget = units;
        self
    }

    /// Turns on [`GbfsSettings::guide`].
    #[must_use]
    pub fn with_guide(mut self) -> Self {
        self.settings.guide = true;
        self
    }
}

/// The plugin's settings. They may be changed while the game runs.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct GbfsSettings {
    /// The [units of work](crate::Work::units) that searches, fields and guides share in one frame.
    ///
    /// The default is 1,000,000: about 7 ms of one core, shared among the compute threads. With 0, all planning waits.
    pub frame_budget: u64,
    /// Whether every map gets a [guide](crate::Grid::build_guide), built and kept current with the budget that is left over.
    pub guide: bool,
}

impl Default for GbfsSettings {
    fn default() -> Self {
        Self { frame_budget: 1_000_000, guide: false }
    }
}

/// The plugin's phases. They run in this order, in the plugin's schedule.
///
/// Give orders and edit maps before `Prepare` to have them heeded in the same frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GbfsSystems {
    /// Places obstacles, and finds the paths that edits have outdated.
    Prepare,
    /// Searches, and reports outcomes.
    Plan,
    /// Moves agents.
    Follow,
}

impl Plugin for GbfsPlugin {
    fn build(&self, app: &mut App) {
        use GbfsSystems::{Follow, Plan, Prepare};

        app.insert_resource(self.settings.clone())
            .init_resource::<plan::Planner>()
            .init_resource::<plan::Spending>()
            .init_resource::<obstacle::Placements>()
            .register_diagnostic(Diagnostic::new(Self::QUEUE_LENGTH))
            .register_diagnostic(Diagnostic::new(Self::WORK))
            .register_diagnostic(Diagnostic::new(Self::TIME).with_suffix("ms"))
            .register_type::<(GbfsSettings, GridMap, LocalMap, OnMap, Obstacle, SharedField)>()
            .register_type::<(PathRequest, PathState, Route, FollowPath, Avoidance)>()
            .add_observer(plan::take_up_enabled)
            .add_observer(obstacle::lift_disabled)
            .configure_sets(self.schedule, (Prepare, Plan, Follow).chain())
            .add_systems(
                self.schedule,
                (
                    (
                        position::note_parents,
                        obstacle::place,
                        plan::watch_moves,
                        plan::watch_maps,
                        plan::watch_requests,
                    )
                        .chain()
                        .in_set(Prepare),
                    (plan::open_budget, field::advance, plan::search, plan::advance_guides, plan::report)
                        .chain()
                        .in_set(Plan),
                    follow::follow.in_set(Follow),
                ),
            );
        #[cfg(feature = "asset")]
        crate::asset::register(app);
    }

    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        // Again, in case the asset plugin was added after this one.
        crate::asset::register(app);
    }
}
