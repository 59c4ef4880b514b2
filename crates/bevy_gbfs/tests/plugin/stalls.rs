//! The work of scenes that could stall a game.

mod scenes;

use bevy::diagnostic::DiagnosticsStore;
use bevy_gbfs::prelude::*;

use self::scenes::{SCENES, Scene};

/// The work of each frame, as a share of the default budget, and whether all were served.
fn play(mut scene: Scene) -> (Vec<f64>, bool) {
    let (frames, budget) = (scene.frames, GbfsSettings::default().frame_budget as f64);
    let work = |frame| {
        scene.play_frame(frame).resource::<DiagnosticsStore>().get_measurement(&GbfsPlugin::WORK).unwrap().value
            / budget
    };
    ((0..frames).map(work).collect(), scene.has_served_all())
}

#[test]
fn no_frame_does_much_more_than_its_budget_and_nothing_is_starved() {
    let faults: Vec<_> = SCENES
        .into_iter()
        .map(|(name, scene)| (name, play(scene())))
        .map(|(name, (frames, has_served_all))| (name, frames.into_iter().fold(0.0, f64::max), has_served_all))
        .filter(|&(_, worst, has_served_all)| worst > 2.0 || !has_served_all)
        .collect();
    assert_eq!(faults, []);
}

#[test]
fn keeping_up_with_a_cart_takes_under_a_fiftieth_of_the_budget() {
    for scene in [scenes::guide_and_cart(), scenes::retries()] {
        let (frames, _) = play(scene);
        let mean = frames.iter().sum::<f64>() / frames.len() as f64;
        assert!(mean > 0.0 && mean < 0.02, "{mean}");
    }
}
