//! The files that the playground writes.

use bevy_gbfs::{IVec2, formats::write_ascii, prelude::*};

use crate::scenes::Scene;

/// How the name of a map ends that ASCII art cannot hold.
pub const SAVED_GRID: &str = ".grid.json";

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The ending of the file's name, and its text.
pub fn write(grid: &Grid) -> Outcome<(&'static str, String)> {
    match write_ascii(grid) {
        Ok(art) => Ok((".txt", art)),
        Err(_) => Ok((SAVED_GRID, serde_json::to_string(grid)?)),
    }
}

pub fn open_saved(json: &[u8]) -> Outcome<Scene> {
    Ok(drawable(serde_json::from_slice(json)?)?.into())
}

/// Refuses a grid that a game has saved, and that the playground cannot draw.
pub fn drawable(grid: Grid) -> Outcome<Grid> {
    if grid.bounds().min() == IVec2::ZERO { Ok(grid) } else { Err("the map must begin at cell 0, 0".into()) }
}
