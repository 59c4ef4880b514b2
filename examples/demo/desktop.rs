//! The playground in a window: its flags, dropped files and saving.

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_gbfs::{formats::MapFile, prelude::*};
use clap::Parser;

use crate::{
    Phase,
    model::{
        checksum,
        files::{self, Opened},
        generators::{Generator, Recipe},
        link,
        notice::Notice,
        scene::Scene,
    },
    stage::Job,
};

const MOST_SAVED_BYTES: u64 = 1 << 28;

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
    let first = || Scene::from(Generator::Scatter.grid(recipe, None));
    let opened = match (map, link) {
        (Some(file), _) => open(&file, &options).map(|(grid, notice)| (grid.into(), notice)),
        (_, Some(link)) => link::read(link.rsplit('#').next().unwrap_or_default()).map(|scene| (scene, default())),
        _ => Ok((first(), default())),
    };
    let (scene, notice) = match opened {
        Err(Notice { text, fault: Some(cause), .. }) => {
            eprintln!("error: {text}\n  cause: {cause}");
            return AppExit::from_code(2);
        }
        opened => opened.unwrap_or_else(|choice| (first(), choice)),
    };
    crate::playground(scene, notice, recipe).add_systems(Update, open_dropped.in_set(Phase::Input)).run()
}

fn open(file: &Path, options: &MapOptions) -> Opened {
    // The reader reports a file that can't be read, and one that is too big.
    let mut bytes = Vec::new();
    _ = File::open(file).and_then(|file| file.take(MOST_SAVED_BYTES).read_to_end(&mut bytes));
    files::open(&file.display().to_string(), &bytes, options, || MapFile::open(file))
}

fn open_dropped(mut job: ResMut<Job>, mut drops: MessageReader<FileDragAndDrop>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            let file = path_buf.clone();
            job.open(move || open(&file, &default()));
        }
    }
}

/// Saves the map in the current folder, under a name that is not taken.
pub fn save(world: &mut World) {
    let (ending, text) = files::write(&world.resource::<Scene>().grid);
    let name =
        (1..).map(|number| format!("map-{number}{ending}")).find(|name| !Path::new(name).exists()).unwrap_or_default();
    world.insert_resource(match File::create_new(&name).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Notice::info(format!("Saved as {name}.")),
        Err(error) => Notice::error("The map could not be saved in this folder.", error),
    });
}
