//! The playground in a window: its flags, dropped files and saving.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_gbfs::{formats::MapFile, prelude::*};
use clap::Parser;

use crate::{
    Phase, checksum, files,
    generators::{Generator, Recipe},
    link,
    panel::Notice,
    scenes::Scene,
};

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
    /// Open a link that was copied in the web playground
    #[arg(long, conflicts_with = "map")]
    link: Option<String>,
    /// Print a checksum of seeded paths, which is the same on every machine, and end
    #[arg(long, exclusive = true)]
    checksum: bool,
}

pub fn run() -> AppExit {
    let Arguments { seed, map, layer, level, legend, link, checksum } = Arguments::parse();
    if checksum {
        println!("{}", checksum::of_seeded_paths());
        return AppExit::Success;
    }
    let options =
        layer.into_iter().fold(MapOptions::default().with_legend(legend.unwrap_or_default()), MapOptions::with_layer);
    let options = level.into_iter().fold(options, MapOptions::with_level);
    let recipe = Recipe { seed, ..default() };
    let scene = match (map, link) {
        (Some(file), _) => open(&file, &options),
        (_, Some(link)) => link::read(link.rsplit('#').next().unwrap_or_default()),
        _ => Ok(Generator::Scatter.scene(recipe)),
    };
    match scene {
        Ok(scene) => crate::playground(scene, recipe).add_systems(Update, open_dropped.in_set(Phase::Input)).run(),
        Err(error) => {
            eprintln!("error: {error}");
            AppExit::from_code(2)
        }
    }
}

fn open(file: &Path, options: &MapOptions) -> Result<Scene, String> {
    let name = file.display().to_string();
    let scene = || -> files::Outcome<Scene> {
        if name.ends_with(files::SAVED_GRID) {
            return files::open_saved(&std::fs::read(file)?);
        }
        Ok(MapFile::open(file)?.to_map(options)?.into())
    };
    scene().map_err(|error| format!("{name}: {error}"))
}

fn open_dropped(mut commands: Commands, mut drops: MessageReader<FileDragAndDrop>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            match open(path_buf, &MapOptions::default()) {
                Ok(scene) => commands.queue(scene),
                Err(error) => commands.insert_resource(Notice(error)),
            }
        }
    }
}

/// Saves the map in the current folder, under a name that is not taken.
pub fn save(world: &mut World) {
    let saved = || -> files::Outcome<String> {
        let (ending, text) = files::write(world.resource::<GridMap>())?;
        let name = (1..)
            .map(|number| format!("map-{number}{ending}"))
            .find(|name| !Path::new(name).exists())
            .unwrap_or_default();
        File::create_new(&name)?.write_all(text.as_bytes())?;
        Ok(name)
    };
    let notice = saved().map_or_else(|error| format!("Not saved: {error}"), |name| format!("Saved as {name}."));
    world.insert_resource(Notice(notice));
}
