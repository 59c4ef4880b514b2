//! The playground: click, and the agent walks. Then draw walls, watch searches side by side, and let in a crowd.

mod agent;
mod camera;
mod canvas;
mod crowd;
mod files;
mod ground;
mod input;
mod lane;
mod panel;
mod scenes;
#[path = "../shared/mod.rs"]
mod shared;
mod trail;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use clap::Parser;

use crate::scenes::{Generator, Scene};

/// The side of a cell in the world.
const CELL: f32 = 32.0;

/// The bevy_gbfs playground.
#[derive(Parser)]
struct Arguments {
    /// The seed of the generated maps
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Open a Tiled, LDtk, PNG, Moving AI, 0/1 matrix or ASCII art file
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The Tiled or LDtk layer that holds the walls; may be repeated
    #[arg(long, value_name = "NAME", requires = "map")]
    layer: Vec<String>,
    /// The LDtk level
    #[arg(long, value_name = "NAME", requires = "map")]
    level: Option<String>,
    /// What the file's marks stand for, such as 'T=wall,~=5'
    #[arg(long, requires = "map")]
    legend: Option<Legend>,
}

fn main() -> AppExit {
    let Arguments { seed, map, layer, level, legend } = Arguments::parse();
    let options =
        layer.into_iter().fold(MapOptions::default().with_legend(legend.unwrap_or_default()), MapOptions::with_layer);
    let options = level.into_iter().fold(options, MapOptions::with_level);
    let recipe = scenes::Recipe { seed, ..default() };
    let scene = match map.map_or_else(|| Ok(Generator::Scatter.scene(recipe)), |file| files::open(&file, &options)) {
        Ok(scene) => scene,
        Err(error) => {
            eprintln!("error: {error}");
            return AppExit::from_code(2);
        }
    };

    let mut app = shared::windowed_app("bevy_gbfs");
    app.add_plugins((GbfsPlugin::default(), agent::plugin, camera::plugin, crowd::plugin, files::plugin))
        .add_plugins((ground::plugin, input::plugin, lane::plugin, panel::plugin, trail::plugin))
        .configure_sets(Update, (Phase::Input.before(GbfsSystems::Prepare), Phase::Show.after(GbfsSystems::Follow)))
        .insert_resource(recipe);
    Scene::apply(scene, app.world_mut());
    app.run()
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Input,
    Show,
}
