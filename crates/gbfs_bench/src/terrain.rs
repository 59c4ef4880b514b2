//! The game maps as games really have them: with terrain, big units, links, hexes and edits.

use gbfs_core::{Barrier, CellRect, Diagonals, Grid, Hexes, IVec2, Link, Tile, Unit};
use rand::seq::SliceRandom;

use crate::{
    generate::{any_cell, noise, seeded, smooth_noise},
    maps::{BenchMap, game_maps},
};

/// How many walls the group `edited` adds, and how many it removes.
const EDITED_WALLS: usize = 200;
const LINKS: usize = 8;
const FENCES: usize = 200;

/// One tower stands on this many cells, and adds `THREAT` to the cost of those within its range.
const CELLS_A_TOWER: u32 = 8000;
const TOWER_RANGE: i32 = 20;
pub const THREAT: u8 = 9;

/// What a game may add to a map. They are added in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Biomes,
    Speckle,
    Hexes,
    FourWay,
    Size2,
    Edited,
    Links,
    /// They stand between floor and walls, where the baseline need not know of them.
    Fences,
    /// The costs are those of a class of unit.
    Class,
    /// A mask opens one wall, which has floor on two opposite sides if there is such a one.
    Key,
    /// Towers, in an overlay.
    Threat,
    /// The same in a mask.
    ThreatMask,
}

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

/// The game maps in each of these groups.
pub fn groups(maps: &[BenchMap], groups: &[(&str, &[Feature])]) -> Vec<BenchMap> {
    let all =
        game_maps(maps).flat_map(|map| groups.iter().map(|(group, features)| with_features(map, group, features)));
    all.filter(|map| !map.queries.is_empty()).collect()
}

pub fn with_features(map: &BenchMap, group: &str, features: &[Feature]) -> BenchMap {
    let mut map = BenchMap { group: group.into(), features: features.iter().copied().collect(), ..map.clone() };
    for feature in map.features.clone() {
        match feature {
            Feature::Biomes => paint(&mut map.grid, biome),
            Feature::Speckle => paint(&mut map.grid, speckle),
            Feature::Hexes => map.grid.set_hexes(Hexes::OddR),
            Feature::FourWay => map.grid.set_diagonals(Diagonals::Never),
            Feature::Size2 => map.unit_size = 2,
            Feature::Edited => edit(&mut map),
            Feature::Links => link(&mut map.grid),
            Feature::Fences => fence(&mut map.grid),
            Feature::Class => {}
            Feature::Key => open_door(&mut map),
            Feature::Threat | Feature::ThreatMask => threaten(&mut map),
        }
    }
    with_solvable_queries(map)
}

fn paint(grid: &mut Grid, cost: fn(IVec2) -> u8) {
    let tile = |cell| if grid.is_open(cell) { Tile::Floor(cost(cell)) } else { Tile::Wall };
    *grid = Grid::from_bounds(grid.bounds(), tile).expect("the size is that of a map");
}

/// Random cells that pass a test.
fn some_cells(grid: &Grid, count: usize, is_wanted: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    let mut cells: Vec<_> = grid.bounds().cells().filter(|&cell| is_wanted(cell)).collect();
    cells.shuffle(&mut seeded());
    cells.truncate(count);
    cells
}

/// Only walls beside floor are removed, since the others would change no way.
fn edit(map: &mut BenchMap) {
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
}

fn link(grid: &mut Grid) {
    for ends in some_cells(grid, 2 * LINKS, |cell| grid.is_open(cell)).chunks_exact(2) {
        grid.add_link(Link::two_way(ends[0], ends[1], 10)).expect("the ends are two cells of the map");
    }
}

fn fence(grid: &mut Grid) {
    let is_at_thick_wall =
        |cell| grid.is_open(cell) && (1..3).all(|x| grid.tile(cell + x * IVec2::X) == Some(Tile::Wall));
    for cell in some_cells(grid, FENCES, is_at_thick_wall) {
        grid.add_barrier(Barrier::fence(cell, cell + IVec2::X)).expect("the cells are neighbours");
    }
}

fn open_door(map: &mut BenchMap) {
    let grid = &mut map.grid;
    let is_wall = |cell| !grid.is_open(cell) && grid.barrier(cell, cell - IVec2::X).is_none();
    let parts_floor = |cell| IVec2::AXES.iter().any(|&axis| grid.is_open(cell + axis) && grid.is_open(cell - axis));
    let door = some_cells(grid, 1, |cell| is_wall(cell) && parts_floor(cell)).pop();
    map.door = door.or_else(|| some_cells(grid, 1, |cell| is_wall(cell) && grid.is_open(cell + IVec2::Y)).pop());
    let cost = if map.features.contains(&Feature::Biomes) { biome } else { |_| 1 };
    grid.set_tiles(map.door.map(|door| (door, Tile::Floor(cost(door))))).expect("the cell is on the map");
}

fn threaten(map: &mut BenchMap) {
    let (grid, mut rng) = (&mut map.grid, seeded());
    for _ in 0..grid.size().element_product().div_ceil(CELLS_A_TOWER) {
        let tower = any_cell(&mut rng, grid.bounds());
        let near = CellRect::new(tower - TOWER_RANGE, tower + TOWER_RANGE).cells();
        map.threatened
            .extend(near.filter(|&cell| cell.distance_squared(tower) <= TOWER_RANGE.pow(2) && grid.is_open(cell)));
    }
    let dearer = |&cell: &IVec2| Some((cell, Tile::Floor(grid.entry_cost(cell, &Unit::default())? as u8 + THREAT)));
    grid.set_tiles(Vec::from_iter(map.threatened.iter().filter_map(dearer))).expect("the cells are on the map");
}

fn with_solvable_queries(mut map: BenchMap) -> BenchMap {
    let (mut grid, unit) = (map.grid.clone(), Unit::of_size(map.unit_size));
    grid.prepare_for(&unit).expect("the size is possible");
    let region = |cell| grid.region_for(cell, &unit);
    map.queries.retain(|query| region(query.start).is_some() && region(query.start) == region(query.goal));
    map
}
