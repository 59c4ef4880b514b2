//! Opening a dropped file, and saving the map.

use std::{fs::File, io::Write, path::Path};

use bevy::prelude::*;
use bevy_gbfs::{
    formats::{MapFile, write_ascii},
    prelude::{Grid, MapOptions},
};

use crate::{Phase, panel::Notice, scenes::Scene};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, open_dropped.in_set(Phase::Input));
}

pub fn open(file: &Path, options: &MapOptions) -> Result<Scene, String> {
    let map = MapFile::open(file).and_then(|content| content.to_map(options));
    map.map(|map| map.grid.into()).map_err(|error| format!("{}: {error}", file.display()))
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

/// Saves as ASCII art in the current folder, under a name that is not taken, and returns that name.
pub fn save(grid: &Grid) -> Result<String, Box<dyn std::error::Error>> {
    let art = write_ascii(grid)?;
    let name =
        (1..).map(|number| format!("map-{number}.txt")).find(|name| !Path::new(name).exists()).unwrap_or_default();
    File::create_new(&name)?.write_all(art.as_bytes())?;
    Ok(name)
}
