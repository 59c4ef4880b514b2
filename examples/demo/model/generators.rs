//! Generated maps.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gbfs::{Barrier, Hexes, prelude::*};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::terrain::{FOREST, WATER, stairs};

const LEVELS: u32 = 3;
/// So that a big map is made in a moment.
const MOST_FENCES: f64 = 200.0;

#[derive(Resource, Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub width: u32,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { seed: 1, width: 37 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Generator {
    Scatter,
    Rooms,
    Caves,
    Maze,
    Wilds,
    Levels,
    Empty,
}

impl Generator {
    pub const ALL: [Self; 7] =
        [Self::Scatter, Self::Rooms, Self::Caves, Self::Maze, Self::Wilds, Self::Levels, Self::Empty];

    pub fn grid(self, recipe: Recipe, hexes: Option<Hexes>) -> Grid {
        let levels = if let Self::Levels = self { LEVELS } else { 1 };
        // Odd sides, so that a maze has a wall all round.
        let size = uvec3(recipe.width | 1, (recipe.width * 2 / 3 / levels) | 1, levels);
        let (area, rng) =
            (CellRect::new(IVec2::ZERO, size.xy().as_ivec2() - 1), &mut StdRng::seed_from_u64(recipe.seed));
        let mut walls = |_| match self {
            Self::Scatter => scatter(area, rng),
            Self::Rooms | Self::Levels => rooms(area, rng),
            Self::Caves => patches(area, 0.43, rng),
            Self::Maze => maze(area, rng),
            Self::Wilds | Self::Empty => Vec::new(),
        };
        let walls: Vec<HashSet<_>> = (0..levels).map(|level| walls(level).into_iter().collect()).collect();
        let tile = |at: IVec3| if walls[at.z as usize].contains(&at.xy()) { Tile::Wall } else { Tile::FLOOR };
        let mut grid = Grid::from_levels(size, tile).expect("the panel offers only possible sizes");
        hexes.inspect(|&hexes| grid.set_hexes(hexes));
        match self {
            Self::Wilds => add_wilds(&mut grid, rng),
            Self::Levels => add_stairs(&mut grid, area, rng),
            _ => {}
        }
        grid
    }
}

fn add_stairs(grid: &mut Grid, area: CellRect, rng: &mut StdRng) {
    for level in (0..LEVELS as i32 - 1).flat_map(|level| [level; 2]) {
        let link = stairs(grid, ivec3(rng.random_range(0..=area.max().x), rng.random_range(0..=area.max().y), level));
        let floors = [link.entrance(), link.exit()].map(|end| (end, Tile::FLOOR));
        grid.set_tiles(floors).and_then(|()| grid.add_link(link)).expect("the cells are on the map");
    }
}

fn scatter(bounds: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let shapes = [(0, 0), (1, 1), (1, 0), (3, 0), (0, 3), (0, 5), (2, 1)].map(IVec2::from);
    let mut rock =
        |cell| rng.random_bool(0.055).then(|| CellRect::new(cell, cell + shapes[rng.random_range(0..shapes.len())]));
    bounds.cells().filter_map(&mut rock).flat_map(CellRect::cells).collect()
}

/// Splits the area with a wall that has a door, and then both halves.
fn rooms(area: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let span = area.max() - area.min();
    let (across, along) = if span.x > span.y { (IVec2::X, IVec2::Y) } else { (IVec2::Y, IVec2::X) };
    if span.dot(across) < 10 {
        return Vec::new();
    }
    let first = area.min() + across * rng.random_range(4..=span.dot(across) - 4);
    let last = first + along * span;
    let doors = [(); 2].map(|()| first + along * rng.random_range(0..span.dot(along)));
    let is_door =
        |cell| doors.iter().take(1 + span.dot(along) as usize / 12).any(|&door| cell == door || cell == door + along);
    let halves = [CellRect::new(area.min(), last - across), CellRect::new(first + across, area.max())];
    let own = CellRect::new(first, last).cells().filter(|&cell| !is_door(cell));
    own.chain(halves.into_iter().flat_map(|half| rooms(half, rng))).collect()
}

/// Noise, smoothed by letting each cell follow the majority around it.
fn patches(bounds: CellRect, share: f64, rng: &mut StdRng) -> Vec<IVec2> {
    let (width, height) = (bounds.max().x as usize + 1, bounds.max().y as usize + 1);
    // With a rim of rock.
    let mut rock = vec![vec![1_u8; width + 2]; height + 2];
    bounds.cells().for_each(|cell| rock[cell.y as usize + 1][cell.x as usize + 1] = rng.random_bool(share).into());
    for _ in 0..4 {
        let old = rock.clone();
        for (row, [above, own, below]) in rock[1..].iter_mut().zip(old.array_windows()) {
            let columns: Vec<_> =
                above.iter().zip(own).zip(below).map(|((above, own), below)| above + own + below).collect();
            for (cell, [left, middle, right]) in row[1..].iter_mut().zip(columns.array_windows()) {
                *cell = (left + middle + right >= 5).into();
            }
        }
    }
    bounds.cells().filter(|cell| rock[cell.y as usize + 1][cell.x as usize + 1] == 1).collect()
}

/// A depth-first dig between the cells with odd coordinates.
fn maze(bounds: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let (mut dug, mut trail) = (HashSet::from([IVec2::ONE]), vec![IVec2::ONE]);
    while let Some(&cell) = trail.last() {
        let is_fresh = |step: &IVec2| bounds.contains(cell + 2 * step) && !dug.contains(&(cell + 2 * step));
        let steps: Vec<_> = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().filter(is_fresh).collect();
        if let Some(step) = steps.choose(rng) {
            dug.extend([cell + step, cell + 2 * step]);
            trail.push(cell + 2 * step);
        } else {
            trail.pop();
        }
    }
    bounds.cells().filter(|cell| !dug.contains(cell)).collect()
}

/// Lakes and forests, with a few fences on the land between them.
fn add_wilds(grid: &mut Grid, rng: &mut StdRng) {
    let bounds = grid.bounds();
    for (kind, share) in [(FOREST, 0.47), (WATER, 0.43)] {
        let cells = patches(bounds, share, rng)
            .into_iter()
            .filter(|cell| cell.cmpgt(IVec2::ONE).all() && cell.cmplt(bounds.max() - 1).all());
        grid.set_kinds(cells.map(|cell| (cell, kind))).expect("the cells are on the map");
    }
    let share = (MOST_FENCES / f64::from(grid.size().element_product())).min(0.008);
    for corner in bounds.cells().filter(|_| rng.random_bool(share)) {
        for cell in CellRect::new(corner, corner + 4 * IVec2::Y)
            .cells()
            .filter(|&cell| grid.kind(cell) != Some(WATER))
            .collect::<Vec<_>>()
        {
            // Only hexes share a border with the other two. What is refused is left out.
            (-1..=1).for_each(|y| _ = grid.add_barrier(Barrier::fence(cell, cell + ivec2(1, y))));
        }
    }
}
