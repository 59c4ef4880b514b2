//! The files that the playground opens and writes.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use bevy_gbfs::{
    formats::{FormatError, Map, MapFile, write_ascii},
    prelude::*,
};

use super::{
    notice::{Choice, Notice},
    scene::Scene,
};

/// A map with what there is to say about it, or why there is none.
pub type Opened = Result<(Grid, Notice), Notice>;

/// The ending of the file's name, and its text. What ASCII art cannot hold is written as a saved grid.
pub fn write(grid: &Grid) -> (&'static str, String) {
    let saved = |_| (".grid.json", serde_json::to_string(grid).expect("a grid has only numbers and text"));
    write_ascii(grid).map_or_else(saved, |art| (".txt", art))
}

/// Opens a saved grid, whatever its name. Any other file it leaves to `read`.
pub fn open(
    name: &str,
    bytes: &[u8],
    options: &MapOptions,
    read: impl FnOnce() -> Result<MapFile, FormatError>,
) -> Opened {
    if let Ok(grid) = serde_json::from_slice(bytes) {
        Scene::check(&grid)
            .map_err(|cause| Notice::error(format!("The playground can't show {name}: {cause}."), cause))?;
        return Ok((grid, default()));
    }
    let file = read().map_err(|error| explain(name, &error))?;
    file.to_map(options).map(describe).map_err(|error| match error {
        FormatError::Doubt { readings, .. } if !readings.is_empty() => {
            offer(Choice { name: name.into(), file: Arc::new(file), readings, chosen: None })
        }
        error => explain(name, &error),
    })
}

/// Opens the first map among files that were chosen together. The others may be its tilesets, templates or levels.
#[cfg(any(target_family = "wasm", test))]
pub fn open_any(mut all: Vec<(&str, &[u8])>) -> Opened {
    all.sort_by_key(|(name, _)| !name.ends_with(".world"));
    let companion = |path: &str| match path {
        MapFile::FOLDER => Some(all.iter().flat_map(|(name, _)| name.bytes().chain([b'\n'])).collect()),
        path => all.iter().find(|(name, _)| path.rsplit('/').next() == Some(name)).map(|(_, bytes)| bytes.to_vec()),
    };
    let outcomes = all.iter().map(|&(name, bytes)| {
        open(name, bytes, &default(), || {
            let mut file = MapFile::from_bytes(name, bytes.to_vec())?;
            while let Some(path) = file.missing_companions().pop() {
                file.supply(path.clone(), companion(&path).ok_or("it was not chosen"));
            }
            Ok(file)
        })
    });
    let rank = |outcome: &Opened| outcome.as_ref().err().map(|notice| notice.choice.is_none());
    outcomes.min_by_key(rank).unwrap_or_else(|| Err(Notice::info("No file was chosen.")))
}

/// The map that one of a file's readings gives. The others stay on offer.
pub fn choose(choice: &Choice, index: usize) -> Opened {
    let map = choice.file.to_map(&choice.readings[index].options).map_err(|error| explain(&choice.name, &error))?;
    Ok((map.grid, offer(Choice { chosen: Some(index), ..choice.clone() })))
}

fn offer(choice: Choice) -> Notice {
    let text = format!("{} does not say which parts are walls. Pick a reading to see it.", choice.name);
    Notice { choice: Some(choice), ..Notice::info(text) }
}

fn describe(map: Map) -> (Grid, Notice) {
    let mut causes = BTreeMap::<_, usize>::new();
    map.grid.cells().filter_map(|cell| map.wall_cause(cell)).for_each(|cause| *causes.entry(cause).or_default() += 1);
    let walls = causes.iter().map(|(cause, count)| format!("Walls from {cause}: {count}."));
    let lines: Vec<_> = walls.chain(map.warnings.iter().map(|warning| format!("Warning: {warning}."))).collect();
    (map.grid, Notice::info(lines.join(" ")))
}

fn explain(name: &str, error: &FormatError) -> Notice {
    let text = match error {
        FormatError::Unreadable { name: other, .. } if other != name => {
            format!("{name} needs the file {other}. Open the two together.")
        }
        FormatError::Unreadable { .. } => format!("{name} could not be read."),
        FormatError::At { line, .. } => {
            format!("{name} is no map that the playground knows, from line {line} on. Try another file.")
        }
        FormatError::Damaged(_) => {
            format!("{name} is cut short or damaged, or is no map. Save it again, or try another file.")
        }
        FormatError::Unsupported(what) => format!("{name} has {what}, which the playground can't read."),
        FormatError::Limit(_) | FormatError::Grid(_) => {
            format!("{name} is too big or too small to be a map. Try another file.")
        }
        _ => format!("The playground can't tell which parts of {name} are walls. Try another file."),
    };
    Notice::error(text, error)
}
