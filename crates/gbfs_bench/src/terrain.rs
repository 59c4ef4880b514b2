//! The game maps as games really have them: with terrain, big units, links, hexes and edits.

use gbfs_core::{Grid, Hexes, IVec2, Link, Tile, Unit};
use rand::seq::SliceRandom;

use crate::{
    generate::{noise, seeded, smooth_noise},
    maps::{BenchMap, game_maps},
};

/// How many walls the group `edited` adds, and how many it removes.
const EDITED_WALLS: usize = 200;
const LINKS: usize = 8;

/// Patches that cost 2, 3, 5 and 8, with winding roads that cost 1.
pub fn biome(cell: IVec2) -> u8 {
    let height = 0.7 * smooth_noise(cell, 24) + 0.3 * smooth_noise(cell + 6000, 6);
    let is_road = (smooth_noise(cell + 64_000, 64) - 0.5).abs() < 0.012;
    if is_road { 1 } else { [2, 3, 5, 8][[0.5, 0.6, 0.7].iter().filter(|&&cut| height >= cut).count()] }
}

/// Each cell has a cost of its own.
pub fn speckle(cell: IVec2) -> u8 {
    [2, 2, 2, 2, 2, 2, 3, 3, 5, 1][(noise(cell) * 10.0) as usize]
}

/// The game maps with each kind of terrain.
pub fn rough(maps: &[BenchMap]) -> Vec<BenchMap> {
    let of_map =
        |map| [painted(map, "biomes", biome), painted(map, "speckle", speckle), edited(painted(map, "edited", biome))];
    game_maps(maps).flat_map(of_map).collect()
}

pub fn hexes(maps: &[BenchMap]) -> Vec<BenchMap> {
    let on_hexes = |map: BenchMap| with_solvable_queries(BenchMap { grid: map.grid.with_hexes(Hexes::OddR), ..map });
    game_maps(maps).map(|map| on_hexes(painted(map, "hex biomes", biome))).collect()
}

/// The game maps as they are, for a unit of size 2, and with links.
pub fn even(maps: &[BenchMap]) -> Vec<BenchMap> {
    let in_group = |map: &BenchMap, group: &str| BenchMap { group: group.into(), ..map.clone() };
    let big = |map| with_solvable_queries(BenchMap { unit_size: 2, ..in_group(map, "size 2") });
    let all = game_maps(maps).flat_map(|map| [in_group(map, "plain"), big(map), linked(in_group(map, "links"))]);
    all.filter(|map| !map.queries.is_empty()).collect()
}

fn painted(map: &BenchMap, group: &str, cost: fn(IVec2) -> u8) -> BenchMap {
    let tile = |cell| if map.grid.is_open(cell) { Tile::Floor(cost(cell)) } else { Tile::Wall };
    let grid = Grid::from_bounds(map.grid.bounds(), tile).expect("the size is that of a map");
    BenchMap { group: group.into(), grid, ..map.clone() }
}

/// Random cells that pass a test.
fn some_cells(grid: &Grid, count: usize, is_wanted: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    let mut cells: Vec<_> = grid.bounds().cells().filter(|&cell| is_wanted(cell)).collect();
    cells.shuffle(&mut seeded());
    cells.truncate(count);
    cells
}

/// Only walls beside floor are removed, since the others would change no way.
fn edited(mut map: BenchMap) -> BenchMap {
    let grid = &mut map.grid;
    let is_beside_floor =
        |cell: IVec2| IVec2::AXES.iter().any(|&axis| grid.is_open(cell + axis) || grid.is_open(cell - axis));
    let built = some_cells(grid, EDITED_WALLS, |cell| grid.is_open(cell));
    let razed = some_cells(grid, EDITED_WALLS, |cell| !grid.is_open(cell) && is_beside_floor(cell));
    for (cell, tile) in built
        .into_iter()
        .zip(razed)
        .flat_map(|(built, razed)| [(built, Tile::Wall), (razed, Tile::Floor(biome(razed)))])
    {
        map.history.extend(grid.tile(cell).map(|old| (cell, old)));
        grid.set_tile(cell, tile).expect("the cell is on the map");
    }
    with_solvable_queries(map)
}

fn linked(mut map: BenchMap) -> BenchMap {
    for ends in some_cells(&map.grid, 2 * LINKS, |cell| map.grid.is_open(cell)).chunks_exact(2) {
        map.grid.add_link(Link::two_way(ends[0], ends[1], 10)).expect("the ends are two cells of the map");
    }
    map
}

fn with_solvable_queries(mut map: BenchMap) -> BenchMap {
    let (mut grid, unit) = (map.grid.clone(), Unit::of_size(map.unit_size));
    grid.prepare_for(&unit).expect("the size is possible");
    let region = |cell| grid.region_for(cell, &unit);
    map.queries.retain(|query| region(query.start).is_some() && region(query.start) == region(query.goal));
    map
}
