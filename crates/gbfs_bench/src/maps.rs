//! The maps and queries that every contender gets.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
};

use gbfs_core::{Grid, IVec2, Tile, Unit};
use gbfs_formats::{MapFile, MapOptions, read_scenarios};

use crate::{Error, terrain::Feature};

#[derive(Clone, Copy)]
pub struct Query {
    pub start: IVec2,
    pub goal: IVec2,
}

#[derive(Clone)]
pub struct BenchMap {
    pub name: String,
    pub group: String,
    /// As the unit sees it.
    pub grid: Grid,
    pub queries: Vec<Query>,
    /// The side of the unit that walks it.
    pub unit_size: u32,
    /// The edits that have led to `grid`, oldest first, each with the tile that was there before.
    pub history: Vec<(IVec2, Tile)>,
    pub features: BTreeSet<Feature>,
    /// The cells that are dearer to the unit than to others.
    pub threatened: HashSet<IVec2>,
    /// A cell that is a wall to others.
    pub door: Option<IVec2>,
}

impl BenchMap {
    pub fn new(name: &str, group: &str, grid: Grid, queries: Vec<Query>) -> Self {
        let (history, features, threatened) = Default::default();
        Self {
            name: name.into(),
            group: group.into(),
            grid,
            queries,
            unit_size: 1,
            history,
            features,
            threatened,
            door: None,
        }
    }

    /// What the unit pays for a straight step to `anchor`, or 0 if it does not fit there.
    pub fn entry_cost(&self, anchor: IVec2) -> u8 {
        self.grid.entry_cost(anchor, &Unit::of_size(self.unit_size)).unwrap_or(0) as u8
    }
}

/// The group named `game`, or all maps if there is none.
pub fn game_maps(maps: &[BenchMap]) -> impl Iterator<Item = &BenchMap> {
    let has_games = maps.iter().any(|map| map.group == "game");
    maps.iter().filter(move |map| !has_games || map.group == "game")
}

/// Reads every `.map` in and below `folder`, with its `.map.scen` or `.scen`.
pub fn read(folder: &Path, queries: usize) -> Result<Vec<BenchMap>, Error> {
    let mut maps = Vec::new();
    collect(folder, queries, &mut maps)?;
    if maps.is_empty() { Err(format!("{} holds no .map file", folder.display()).into()) } else { Ok(maps) }
}

fn collect(folder: &Path, queries: usize, maps: &mut Vec<BenchMap>) -> Result<(), Error> {
    let entries = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            collect(&path, queries, maps)?;
        } else if path.extension().is_some_and(|extension| extension == "map") {
            maps.push(read_one(&path, folder, queries).map_err(|error| format!("{}: {error}", path.display()))?);
        }
    }
    Ok(())
}

fn read_one(path: &Path, folder: &Path, wanted: usize) -> Result<BenchMap, Error> {
    let grid = MapFile::open(path)?.to_map(&MapOptions::default())?.grid;
    let scen = std::fs::read(path.with_extension("map.scen")).or_else(|_| std::fs::read(path.with_extension("scen")));
    let mut all = read_scenarios(&scen.map_err(|error| format!("cannot read its .scen file: {error}"))?)?;
    all.retain(|query| query.start != query.goal && grid.connected(query.start, query.goal));
    if all.is_empty() {
        return Err("its .scen file holds no query with a path".into());
    }
    let count = wanted.min(all.len());
    let picked = (0..count).map(|index| all[(2 * index + 1) * all.len() / (2 * count)]);
    let queries = picked.map(|query| Query { start: query.start, goal: query.goal }).collect();
    let name = |path: &Path| path.file_stem().unwrap_or("maps".as_ref()).to_string_lossy().into_owned();
    Ok(BenchMap::new(&name(path), &name(folder), grid, queries))
}
