//! The worst frame of each scene that could stall a game, beside a full budget of ordinary searches.

#[path = "../../bevy_gbfs/tests/plugin/stalls/scenes.rs"]
mod scenes;

use bevy_gbfs::GbfsSettings;
use gbfs_core::IVec2;

use crate::{
    generate::{is_rock, queries, walled},
    measure::timed,
    table::{figure, heading, row, times},
};

/// A frame and a budget each count with their least time in this many runs, so that a slow spell of the machine is not
/// taken for a stall, and hides none.
const RUNS: usize = 7;

fn least(times: impl Iterator<Item = f64>) -> f64 {
    times.fold(f64::INFINITY, f64::min)
}

/// The milliseconds that one core takes for a frame's budget of default searches on an outdoor map.
fn ordinary_budget() -> f64 {
    let grid = walled(IVec2::splat(512), is_rock);
    let queries = queries(&grid, grid.bounds(), 2000);
    let search_all = || {
        queries
            .iter()
            .filter_map(|query| grid.find_path(query.start, query.goal).ok())
            .map(|path| path.work().units)
            .sum::<u64>()
    };
    let (units, micros) = timed(search_all);
    micros / 1e3 * GbfsSettings::default().frame_budget as f64 / units as f64
}

pub fn run() {
    heading("Stalls", &["scene", "a full budget, ms", "worst frame, ms", "over a full budget", "all served"]);
    for (name, set_up) in scenes::SCENES {
        eprintln!("Stalls: {name}");
        let runs = [(); RUNS].map(|()| {
            let mut scene = set_up();
            let frames: Vec<_> = (0..scene.frames).map(|frame| timed(|| _ = scene.play_frame(frame)).1 / 1e3).collect();
            (frames, scene.has_served_all(), ordinary_budget())
        });
        let worst = (0..runs[0].0.len()).map(|frame| least(runs.iter().map(|run| run.0[frame]))).fold(0.0, f64::max);
        let (budget, has_served_all) = (least(runs.iter().map(|run| run.2)), runs.iter().all(|run| run.1));
        row(
            name,
            &[figure(budget), figure(worst), times(worst / budget), if has_served_all { "yes" } else { "no" }.into()],
        );
    }
}
