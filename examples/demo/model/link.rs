//! A scene as text for a link: its format's number and a dot, and then JSON, deflated and in Base64.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use bevy::prelude::*;
use flate2::read::ZlibDecoder;
use serde::Deserialize;

use super::{crowd::MOST_WANDERERS, notice::Notice, scene::Scene};

/// Each adds to the one before, so that one reader serves both.
const FORMATS: [&str; 2] = ["1.", "2."];
/// Anyone can send a link, so it may not ask for much memory.
const MOST_CELLS: u64 = 1 << 20;
const MOST_BYTES: u64 = 1 << 24;

/// What is read before the map is made.
#[derive(Deserialize)]
struct Outline {
    grid: Size,
}

#[derive(Deserialize)]
struct Size {
    width: u32,
    height: u32,
}

fn fits(size: UVec2) -> bool {
    size.as_u64vec2().element_product() <= MOST_CELLS
}

/// `None` if the map is too big for a link.
#[cfg(any(target_family = "wasm", test))]
pub fn write(scene: &Scene) -> Option<String> {
    let json = serde_json::to_vec(Some(scene).filter(|scene| fits(scene.grid.size()))?).ok()?;
    let mut packed = Vec::new();
    flate2::read::ZlibEncoder::new(&json[..], default()).read_to_end(&mut packed).ok()?;
    Some(format!("{}{}", FORMATS[1], BASE64.encode(packed)))
}

pub fn read(text: &str) -> Result<Scene, Notice> {
    let advice = "This link is cut short or damaged. Copy the whole of it again, or go on with the map that is here.";
    unpack(text).map_err(|error| Notice::error(advice, error))
}

fn unpack(text: &str) -> Result<Scene, Box<dyn std::error::Error>> {
    let body = FORMATS.iter().find_map(|format| text.strip_prefix(format)).ok_or("it is of no known format")?;
    let mut json = Vec::new();
    ZlibDecoder::new(&BASE64.decode(body)?[..]).take(MOST_BYTES).read_to_end(&mut json)?;
    let Size { width, height } = serde_json::from_slice::<Outline>(&json)?.grid;
    if !fits(uvec2(width, height)) {
        return Err(format!("a link holds a map of up to {MOST_CELLS} cells").into());
    }
    let mut scene: Scene = serde_json::from_slice(&json)?;
    Scene::check(&scene.grid)?;
    if !scene.goal.into_iter().chain([scene.start]).all(|cell| scene.grid.contains(cell)) {
        return Err("its start or goal is outside its map".into());
    }
    scene.wanderers = scene.wanderers.min(MOST_WANDERERS);
    Ok(scene)
}
