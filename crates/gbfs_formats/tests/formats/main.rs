//! The readers' tests, on small files of our own making.

#![cfg(all(feature = "ldtk", feature = "movingai", feature = "png", feature = "text", feature = "tiled"))]

mod conventions;
mod damage;
mod images;
mod ldtk;
mod small;
mod text;
mod tiled;
mod worlds;

use gbfs_core::Grid;
use gbfs_formats::{FormatError, Map, MapFile, MapOptions, write_ascii};

fn read(bytes: impl AsRef<[u8]>, options: &MapOptions) -> Result<Map, FormatError> {
    checked(&MapFile::from_bytes("", bytes.as_ref().to_vec())?, options)
}

/// Takes a map from the file. If that is refused, each reading on offer must give what it says.
fn checked(file: &MapFile, options: &MapOptions) -> Result<Map, FormatError> {
    let outcome = file.to_map(options);
    if let Err(FormatError::Doubt { readings, .. }) = &outcome {
        assert!(!readings.is_empty());
        for reading in readings {
            let grid = file.to_map(&reading.options).unwrap().grid;
            let walls = grid.bounds().cells().filter(|&cell| !grid.is_open(cell)).count();
            assert_eq!((walls, grid.barriers().count()), (reading.walls, reading.thin_walls), "{reading}");
        }
    }
    outcome
}

/// The map as rows split by `/`, or the error's text.
fn shown(map: Result<Map, FormatError>) -> String {
    let cells_alone =
        |Map { grid, .. }| Grid::from_fn(grid.size().x, grid.size().y, |cell| grid.tile(cell).unwrap()).unwrap();
    map.and_then(|map| write_ascii(&cells_alone(map)))
        .map_or_else(|error| error.to_string(), |art| art.trim().replace('\n', "/"))
}

fn plain(bytes: impl AsRef<[u8]>) -> String {
    shown(read(bytes, &MapOptions::default()))
}

/// Opens `name` with the files that it names, all from memory.
fn open(name: &str, files: &[(&str, &str)]) -> MapFile {
    let find =
        |name: &str| files.iter().find(|file| file.0 == name).map(|file| file.1.as_bytes().to_vec()).ok_or("absent");
    let mut file = MapFile::from_bytes(name, find(name).unwrap()).unwrap();
    while let Some(name) = file.missing_companions().pop() {
        file.supply(name.clone(), find(&name));
    }
    file
}

fn legend(text: &str) -> MapOptions {
    MapOptions::default().with_legend(text.parse().unwrap())
}

#[track_caller]
fn assert_has(text: String, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}
