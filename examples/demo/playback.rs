//! Pausing, stepping and the pace of a search on show.

use bevy::prelude::*;

use crate::Phase;

pub fn plugin(app: &mut App) {
    app.init_resource::<Playback>().add_systems(Update, use_up.after(Phase::Show));
}

#[derive(Resource)]
pub struct Playback {
    pub is_animated: bool,
    /// The searches, the robot and the crowd all stand still.
    pub is_paused: bool,
    pub steps_a_second: f32,
    /// Whether the visitor has asked for one step since the last frame, or for the trip from its start.
    pub steps_once: bool,
    pub begins_again: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { is_animated: false, is_paused: false, steps_a_second: 60.0, steps_once: false, begins_again: false }
    }
}

impl Playback {
    pub fn step(&mut self) {
        (self.is_paused, self.steps_once) = (true, true);
    }
}

fn use_up(mut playback: ResMut<Playback>) {
    (playback.steps_once, playback.begins_again) = (false, false);
}
