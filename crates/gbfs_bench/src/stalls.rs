//! The worst frame of each scene that could stall a game, beside a full budget of ordinary searches.

#[path = "../../bevy_gbfs/tests/plugin/stalls/scenes.rs"]
mod scenes;

use bevy_gbfs::GbfsSettings;
use gbfs_core::IVec2;

use crate::{
    generate::{is_rock, queries, walled},
    measure::{median, timed},
    table::{figure, heading, row, times},
};

/// Each frame counts with the median of this many runs, so that a hiccup of the machine is not taken for a stall.
const RUNS: usize = 3;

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
        let worst = (0..runs[0].0.len()).map(|frame| median(runs.iter().map(|run| run.0[frame]))).fold(0.0, f64::max);
        let (budget, has_served_all) = (median(runs.iter().map(|run| run.2)), runs.iter().all(|run| run.1));
        row(
            name,
            &[figure(budget), figure(worst), times(worst / budget), if has_served_all { "yes" } else { "no" }.into()],
        );
    }
}
