//! The plugin and its system sets.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic},
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use gbfs_core::{Barrier, ClassRules, Diagonals, Failure, Link, Path, Portal, Step, TerrainKind, Tile, UnitClass};

use crate::{
    order::{
        avoidance::Avoidance,
        events::{Arrived, Blocked, FloorChanged, LegFinished, PathFailed, PathFound, PathState, Stepped},
        follow_path::FollowPath,
        group::{GroupOrder, GroupState},
        request::{PathRequest, PathUnit},
        route::Route,
    },
    sync::{
        self,
        groups::{send_new, tend_groups},
        observers,
    },
    world::{
        field::SharedField,
        map::{GridMap, LocalMap, OnMap, match_layouts},
        obstacle::{Obstacle, Placements, place_obstacles},
        settings::GbfsSettings,
        simulation::GbfsSimulation,
    },
};

/// Finds paths for [`PathRequest`]s, replans them when the map changes, and moves agents that have a [`FollowPath`].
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
    pub const QUEUE_LENGTH: DiagnosticPath = sync::QUEUE_LENGTH;
    /// The diagnostic of how many [units of work](crate::Work::units) were spent in a frame.
    pub const WORK: DiagnosticPath = sync::WORK;
    /// The diagnostic of the milliseconds that planning took.
    pub const TIME: DiagnosticPath = sync::TIME;

    /// Runs the plugin's systems in `schedule` instead of `Update`. For lockstep games and replays, use `FixedUpdate`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Runs the plugin in the schedule of `bevy_ggrs`, and has that roll back and check all that the plugin knows.
    ///
    /// That is its resources and components, and the `Transform`s. Its entities get the `Rollback` component.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gbfs::prelude::*;
    /// # use bevy_ggrs::prelude::*;
    /// App::new().add_plugins((GgrsPlugin::<GgrsConfig<u8>>::default(), GbfsPlugin::default().with_rollback()));
    /// ```
    #[cfg(feature = "ggrs")]
    #[must_use]
    pub fn with_rollback(self) -> Self {
        self.in_schedule(bevy_ggrs::GgrsSchedule)
    }

    /// Sets [`GbfsSettings::frame_budget`].
    #[must_use]
    pub fn with_frame_budget(mut self, units: u64) -> Self {
        self.settings.frame_budget = units;
        self
    }

    /// Sets [`GbfsSettings::guide_memory`]. With 0, no guide is built.
    #[must_use]
    pub fn with_guide_memory(mut self, bytes: usize) -> Self {
        self.settings.guide_memory = bytes;
        self
    }

    /// Turns on [`GbfsSettings::guide`], so that guides are built at once and not when they have paid for themselves.
    #[must_use]
    pub fn with_guide(mut self) -> Self {
        self.settings.guide = true;
        self
    }
}

/// The plugin's system sets. They run in this order, in the plugin's schedule.
///
/// Insert requests and edit maps before `Prepare` to have them take effect in the same frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GbfsSystems {
    /// Applies obstacles to their maps.
    Prepare,
    /// Finds the paths that edits have outdated, runs searches within the frame's budget, and reports their outcomes.
    Plan,
    /// Moves agents along their paths.
    Follow,
}

impl Plugin for GbfsPlugin {
    fn build(&self, app: &mut App) {
        use GbfsSystems::{Follow, Plan, Prepare};

        app.insert_resource(self.settings.clone())
            .init_resource::<GbfsSimulation>()
            .init_resource::<Placements>()
            .register_diagnostic(Diagnostic::new(Self::QUEUE_LENGTH))
            .register_diagnostic(Diagnostic::new(Self::WORK))
            .register_diagnostic(Diagnostic::new(Self::TIME).with_suffix("ms"))
            .register_type::<(GbfsSettings, GbfsSimulation, GridMap, LocalMap, OnMap, Obstacle, SharedField)>()
            .register_type::<(PathRequest, PathState, PathUnit, Route, FollowPath, Avoidance, GroupOrder)>()
            .register_type::<(GroupState, Path, Step, Tile, Diagonals, Link, Portal, Barrier)>()
            .register_type::<(TerrainKind, UnitClass, ClassRules, Failure)>()
            .add_message::<PathFound>()
            .add_message::<PathFailed>()
            .add_message::<Arrived>()
            .add_message::<LegFinished>()
            .add_message::<FloorChanged>()
            .add_message::<Stepped>()
            .add_message::<Blocked>()
            .add_observer(send_new)
            .configure_sets(self.schedule, (Prepare, Plan, Follow).chain())
            .add_systems(self.schedule, (match_layouts, place_obstacles, tend_groups).chain().in_set(Prepare))
            .add_systems(self.schedule, (sync::plan.in_set(Plan), sync::follow.in_set(Follow)));
        observers::register(app);
        #[cfg(feature = "ggrs")]
        if self.schedule == bevy_ggrs::GgrsSchedule.intern() {
            crate::rollback::register(app);
        }
        #[cfg(feature = "asset")]
        crate::asset::register(app);
    }

    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        // Again, in case the asset plugin was added after this one.
        crate::asset::register(app);
    }
}
