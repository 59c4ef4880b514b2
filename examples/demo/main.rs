//! The playground: click, and the agent walks. Then draw walls, watch searches side by side, and let in a crowd.

mod agent;
mod camera;
mod canvas;
mod checksum;
mod crowd;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod files;
mod generators;
mod ground;
mod hand;
mod input;
mod lane;
mod lessons;
mod link;
mod marches;
mod panel;
mod scenes;
#[path = "../shared/mod.rs"]
mod shared;
mod terrain;
mod trail;
#[cfg(target_family = "wasm")]
mod web;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{generators::Recipe, scenes::Scene};

/// The side of a cell in the world.
const CELL: f32 = 32.0;

fn main() -> AppExit {
    cfg_select! {
        target_family = "wasm" => { web::run() }
        _ => { desktop::run() }
    }
}

fn playground(scene: Scene, recipe: Recipe) -> App {
    let mut app = shared::windowed_app("bevy_gbfs");
    app.add_plugins((GbfsPlugin::default(), agent::plugin, camera::plugin, crowd::plugin, marches::plugin))
        .add_plugins((ground::plugin, hand::plugin, input::plugin, lane::plugin, panel::plugin, trail::plugin))
        .configure_sets(Update, (Phase::Input.before(GbfsSystems::Prepare), Phase::Show.after(GbfsSystems::Follow)))
        .insert_resource(recipe);
    Scene::apply(scene, app.world_mut());
    app
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Input,
    Show,
}
