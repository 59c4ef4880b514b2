//! The playground: click, and the agent walks. Then draw walls, watch searches side by side, and let in a crowd.
//!
//! The controls change one value, the [`Scene`], and all else follows that.

mod agent;
mod camera;
mod canvas;
mod crowd;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod ground;
mod hand;
mod input;
mod lane;
mod model;
mod panel;
mod playback;
#[path = "../shared/mod.rs"]
mod shared;
mod sight;
mod stage;
mod trail;
#[cfg(target_family = "wasm")]
mod web;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::model::{generators::Recipe, history::History, notice::Notice, scene::Scene};

/// The side of a cell in the world.
const CELL: f32 = 32.0;

fn main() -> AppExit {
    cfg_select! {
        target_family = "wasm" => { web::run() }
        _ => { desktop::run() }
    }
}

fn playground(mut scene: Scene, notice: Notice, recipe: Recipe) -> App {
    let mut app = shared::windowed_app("bevy_gbfs");
    scene.settle();
    app.insert_resource(History::new(&scene))
        .insert_resource(scene)
        .insert_resource(notice)
        .insert_resource(recipe)
        .add_plugins((
            GbfsPlugin::default(),
            stage::plugin,
            agent::plugin,
            camera::plugin,
            crowd::plugin,
            ground::plugin,
        ))
        .add_plugins((
            hand::plugin,
            input::plugin,
            lane::plugin,
            panel::plugin,
            playback::plugin,
            sight::plugin,
            trail::plugin,
        ))
        .configure_sets(Update, (Phase::Input, Phase::Stage, Phase::Order).chain().before(GbfsSystems::Prepare))
        .configure_sets(Update, Phase::Show.after(GbfsSystems::Follow));
    app
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    /// The visitor changes the scene.
    Input,
    /// The map follows it.
    Stage,
    /// The robot and the crowd follow it.
    Order,
    Show,
}
