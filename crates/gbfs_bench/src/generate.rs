//! Seeded maps, for a run with no files and for the parts that need maps of their own.

use gbfs_core::{CellRect, Grid, IVec2, Tile, ivec2};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

use crate::maps::{BenchMap, Query};

const SIDE: i32 = 512;

pub fn seeded() -> StdRng {
    StdRng::seed_from_u64(1)
}

pub fn walled(size: IVec2, mut is_wall: impl FnMut(IVec2) -> bool) -> Grid {
    let tile = |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR };
    Grid::from_fn(size.x as u32, size.y as u32, tile).expect("the benchmark's sizes are possible")
}

pub fn any_cell(rng: &mut StdRng, area: CellRect) -> IVec2 {
    ivec2(rng.random_range(area.min().x..=area.max().x), rng.random_range(area.min().y..=area.max().y))
}

/// Queries between different cells of `area` that are connected.
pub fn queries(grid: &Grid, area: CellRect, count: usize) -> Vec<Query> {
    let mut rng = seeded();
    let pairs = std::iter::repeat_with(|| Query { start: any_cell(&mut rng, area), goal: any_cell(&mut rng, area) });
    pairs.filter(|query| query.start != query.goal && grid.connected(query.start, query.goal)).take(count).collect()
}

fn square(group: &str, count: usize, is_wall: impl FnMut(IVec2) -> bool) -> BenchMap {
    let grid = walled(IVec2::splat(SIDE), is_wall);
    let queries = queries(&grid, grid.bounds(), count);
    BenchMap::new(group, group, grid, queries)
}

/// A number from 0 to 1 that depends on the cell alone, so that a pattern is the same on a map of any size.
pub fn noise(cell: IVec2) -> f64 {
    let mixed = ((cell.x as u64) << 32 | cell.y as u32 as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f64 / f64::from(1 << 24)
}

/// Value noise from 0 to 1, with features of about `scale` cells.
pub fn smooth_noise(cell: IVec2, scale: i32) -> f64 {
    let (corner, share) = (cell / scale, (cell % scale).as_dvec2() / f64::from(scale));
    let along = |y| noise(corner + ivec2(0, y)) * (1.0 - share.x) + noise(corner + ivec2(1, y)) * share.x;
    along(0) * (1.0 - share.y) + along(1) * share.y
}

/// Rounded rocks and lakes, as on an outdoor game map.
pub fn is_rock(cell: IVec2) -> bool {
    0.75 * smooth_noise(cell, 32) + 0.25 * smooth_noise(cell, 8) > 0.58
}

pub fn maps(count: usize) -> Vec<BenchMap> {
    let is_room_wall = |cell: IVec2| {
        let (room, inside) = (cell / 16, cell % 16);
        let door = |side| 1 + (noise(room * 2 + side) * 19.0) as i32;
        inside.x == 0 && inside.y != door(IVec2::X) || inside.y == 0 && inside.x != door(IVec2::Y)
    };
    // Each room of the maze opens either upward or to the left.
    let is_maze_wall = |cell: IVec2| {
        let (room, inside) = (cell / 8, cell % 8);
        let opens_left = room.y == 0 || room.x > 0 && noise(room) < 0.5;
        if opens_left { inside.y == 0 } else { inside.x == 0 }
    };
    vec![
        square("game", count, is_rock),
        square("maze", count, is_maze_wall),
        square("random", count, |cell| noise(cell) < 0.2),
        square("room", count, is_room_wall),
    ]
}

/// Small maps for the part `traffic`. No two of a map's queries share a start or a goal.
pub fn traffic_maps() -> Vec<BenchMap> {
    let small = |name: &str, side: i32, is_wall: fn(IVec2) -> bool| {
        let (grid, mut rng) = (walled(IVec2::splat(side), is_wall), seeded());
        let region_size = |cell| grid.bounds().cells().filter(|&other| grid.connected(cell, other)).count();
        let hub = (0..side).map(IVec2::splat).max_by_key(|&cell| region_size(cell)).unwrap_or_default();
        let [starts, goals] = [(); 2].map(|()| {
            let mut cells: Vec<_> = grid.bounds().cells().filter(|&cell| grid.connected(hub, cell)).collect();
            cells.shuffle(&mut rng);
            cells
        });
        let queries = starts.into_iter().zip(goals).map(|(start, goal)| Query { start, goal }).collect();
        BenchMap::new(name, name, grid, queries)
    };
    vec![
        small("open", 32, |_| false),
        small("scattered", 48, |cell| noise(cell) < 0.15),
        small("rooms", 49, |cell| matches!((cell % 8).to_array(), [0, y] | [y, 0] if y != 4)),
        small("aisles", 48, |cell| cell.y % 3 != 0 && cell.x % 11 > 1),
    ]
}

pub fn worst_cases(count: usize) -> Vec<BenchMap> {
    // Each ring of wall has one gap, and each ring of floor one bar between the two gaps beside it.
    let is_spiral_wall = |cell: IVec2| {
        let ring = cell.min(SIDE - 1 - cell).min_element();
        (ring % 2 == 1) != (cell == ivec2(ring, ring + 2))
    };
    vec![
        square("spiral", count, is_spiral_wall),
        square("comb", count, |cell| cell.x % 2 == 1 && cell.y != 0),
        square("zigzag", count, |cell| cell.x % 4 == 2 && cell.y != if cell.x % 8 == 2 { 0 } else { SIDE - 1 }),
        square("checkerboard", count, |cell| cell.x % 2 == 1 && cell.y % 2 == 1),
        square("empty", count, |_| false),
    ]
}

/// The cells of the largest region, in a seeded order.
pub fn shuffled_floor(grid: &Grid) -> Vec<IVec2> {
    let mut regions = std::collections::BTreeMap::<_, Vec<_>>::new();
    grid.bounds().cells().for_each(|cell| regions.entry(grid.region(cell)).or_default().push(cell));
    regions.remove(&None);
    let mut floor = regions.into_values().max_by_key(Vec::len).unwrap_or_default();
    floor.shuffle(&mut seeded());
    floor
}
