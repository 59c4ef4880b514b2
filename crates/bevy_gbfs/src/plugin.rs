//! The plugin and its system sets.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use gbfs_core::{Barrier, ClassRules, Diagonals, Failure, Link, Path, Portal, Step, TerrainKind, Tile, UnitClass};

use crate::{
    follow::follow_ways,
    order::{
        avoidance::Avoidance,
        events::{Arrived, Blocked, FloorChanged, LegFinished, PathFailed, PathFound, PathState, Stepped},
        follow_path::FollowPath,
        group::{GroupOrder, GroupState},
        motion::note_parents,
        request::{PathRequest, PathUnit},
        route::Route,
    },
    plan::{
        fields::advance_fields,
        group::{pace_groups, send_groups},
        planner::Planner,
        prepare::{match_layouts, prepare_maps},
        resume::resume_loaded,
        review::watch_maps,
        search::run_searches,
        watch::{Chasers, take_up_enabled, watch_agents, watch_chases, watch_moves, watch_requests},
    },
    world::{
        budget::{GbfsSettings, Spending, advance_guides, open_budget},
        field::SharedField,
        map::{GridMap, LocalMap, OnMap},
        notices::Notices,
        obstacle::{Obstacle, Placements, lift_disabled, place_obstacles},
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
    pub const QUEUE_LENGTH: DiagnosticPath = DiagnosticPath::const_new("gbfs/queue_length");
    /// The diagnostic of how many [units of work](crate::Work::units) were spent in a frame.
    pub const WORK: DiagnosticPath = DiagnosticPath::const_new("gbfs/work");
    /// The diagnostic of the milliseconds that this work took.
    pub const TIME: DiagnosticPath = DiagnosticPath::const_new("gbfs/time");

    /// Runs the plugin's systems in `schedule` instead of `Update`. For lockstep games and replays, use `FixedUpdate`.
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

/// The plugin's system sets. They run in this order, in the plugin's schedule.
///
/// Insert requests and edit maps before `Prepare` to have them take effect in the same frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GbfsSystems {
    /// Applies obstacles to their maps, and finds the paths that need replanning after edits.
    Prepare,
    /// Runs searches within the frame's budget, and reports their outcomes.
    Plan,
    /// Moves agents along their paths.
    Follow,
}

impl Plugin for GbfsPlugin {
    fn build(&self, app: &mut App) {
        use GbfsSystems::{Follow, Plan, Prepare};

        app.insert_resource(self.settings.clone())
            .init_resource::<Planner>()
            .init_resource::<Notices>()
            .init_resource::<Chasers>()
            .init_resource::<Spending>()
            .init_resource::<Placements>()
            .register_diagnostic(Diagnostic::new(Self::QUEUE_LENGTH))
            .register_diagnostic(Diagnostic::new(Self::WORK))
            .register_diagnostic(Diagnostic::new(Self::TIME).with_suffix("ms"))
            .register_type::<(GbfsSettings, GridMap, LocalMap, OnMap, Obstacle, SharedField)>()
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
            .add_observer(take_up_enabled)
            .add_observer(lift_disabled)
            .configure_sets(self.schedule, (Prepare, Plan, Follow).chain())
            .add_systems(
                self.schedule,
                (
                    (
                        resume_loaded,
                        match_layouts,
                        note_parents,
                        place_obstacles,
                        open_budget,
                        send_groups,
                        watch_moves,
                        watch_agents,
                        prepare_maps,
                        watch_maps,
                        watch_requests,
                        watch_chases,
                    )
                        .chain()
                        .in_set(Prepare),
                    (start_clock, advance_guides::<4>, advance_fields, run_searches, advance_guides::<1>, stop_clock)
                        .chain()
                        .in_set(Plan),
                    (pace_groups, follow_ways, report).chain().in_set(Follow),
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

fn start_clock(mut spending: ResMut<Spending>) {
    spending.start_clock();
}

fn stop_clock(mut spending: ResMut<Spending>) {
    spending.stop_clock();
}

fn report(planner: Res<Planner>, spending: Res<Spending>, mut diagnostics: Diagnostics) {
    diagnostics.add_measurement(&GbfsPlugin::QUEUE_LENGTH, || planner.waiting() as f64);
    diagnostics.add_measurement(&GbfsPlugin::WORK, || spending.spent as f64);
    diagnostics.add_measurement(&GbfsPlugin::TIME, || spending.time.as_secs_f64() * 1e3);
}
