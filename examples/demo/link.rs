//! A scene as text for a link: `1.`, and then JSON, deflated and in Base64.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use flate2::read::ZlibDecoder;
use serde::{Deserialize, Serialize};

use crate::{
    agent::Trip,
    files::{Outcome, drawable},
    lane::Contest,
    marches::March,
    scenes::Scene,
    terrain::Traveller,
};

const FORMAT: &str = "1.";
/// Anyone can send a link, so it may not ask for much memory.
const MOST_CELLS: u64 = 1 << 20;
const MOST_BYTES: u64 = 1 << 24;
const MOST_WANDERERS: usize = 10_000;

#[derive(Serialize, Deserialize)]
struct Saved<G> {
    grid: G,
    start: IVec2,
    goal: Option<IVec2>,
    searches: (Search, Option<Search>),
    guide: bool,
    traveller: Traveller,
    march: Option<March>,
    wanderers: usize,
}

#[derive(Deserialize)]
struct Size {
    width: u32,
    height: u32,
}

fn check_size(size: UVec2) -> Outcome<()> {
    if size.as_u64vec2().element_product() <= MOST_CELLS {
        Ok(())
    } else {
        Err(format!("a link holds a map of up to {MOST_CELLS} cells").into())
    }
}

#[cfg(target_family = "wasm")]
pub fn write(world: &World) -> Outcome<String> {
    let (mut grid, trip, contest) =
        (world.resource::<GridMap>().grid().clone(), world.resource::<Trip>(), world.resource::<Contest>());
    check_size(grid.size())?;
    grid.drop_guide();
    let json = serde_json::to_vec(&Saved {
        grid,
        start: trip.start,
        goal: trip.goal,
        searches: (contest.first.clone(), contest.second.clone()),
        guide: world.resource::<GbfsSettings>().guide,
        traveller: *world.resource(),
        march: world.get_resource().copied(),
        wanderers: world.resource::<crate::crowd::CrowdSize>().0,
    })?;
    let mut packed = Vec::new();
    flate2::read::ZlibEncoder::new(&json[..], flate2::Compression::best()).read_to_end(&mut packed)?;
    Ok(format!("{FORMAT}{}", BASE64.encode(packed)))
}

pub fn read(text: &str) -> Result<Scene, String> {
    unpack(text).map_err(|error| format!("This link is damaged or cut short: {error}"))
}

fn unpack(text: &str) -> Outcome<Scene> {
    let packed = BASE64.decode(text.strip_prefix(FORMAT).ok_or("it is of no known format")?)?;
    let mut json = Vec::new();
    ZlibDecoder::new(&packed[..]).take(MOST_BYTES).read_to_end(&mut json)?;
    let Size { width, height } = serde_json::from_slice::<Saved<Size>>(&json)?.grid;
    check_size(uvec2(width, height))?;

    let Saved { grid, start, goal, searches: (first, second), guide, traveller, march, wanderers } =
        serde_json::from_slice(&json)?;
    let grid = drawable(grid)?;
    if !goal.into_iter().chain([start]).all(|cell| grid.contains(cell)) {
        return Err("its start or goal is outside its map".into());
    }
    Ok(Scene {
        trip: Trip::new(start, goal),
        contest: Some(Contest { first, second }),
        guide: Some(guide),
        traveller,
        march,
        wanderers: Some(wanderers.min(MOST_WANDERERS)),
        keeps_own_diagonals: true,
        ..grid.into()
    })
}
