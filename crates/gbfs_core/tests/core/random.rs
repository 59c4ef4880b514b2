//! Seeded maps, units, goals and edits.

use std::collections::HashSet;

use gbfs_core::{CellRect, Diagonals, Goal, Grid, IVec2, Link, Radius, Reach, Tile, ivec2};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::model::{Model, Mover, STRAIGHT};

/// Runs `test` with this many seeds, times `GBFS_TEST_ROUNDS` if that is set, and names a seed that fails.
pub fn for_seeds(count: u64, test: impl Fn(&mut StdRng) + std::panic::RefUnwindSafe) {
    let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 0..count * rounds {
        let outcome = std::panic::catch_unwind(|| test(&mut StdRng::seed_from_u64(seed)));
        assert!(outcome.is_ok(), "seed {seed} fails");
    }
}

pub fn cell(rng: &mut StdRng, model: &Model) -> IVec2 {
    ivec2(rng.random_range(0..model.size.x), rng.random_range(0..model.size.y))
}

/// Mostly a cell where the mover fits.
pub fn likely_open(rng: &mut StdRng, model: &Model, mover: &Mover) -> IVec2 {
    let tries: Vec<_> = (0..4).map(|_| cell(rng, model)).collect();
    *tries.iter().find(|&&cell| model.fits(mover, cell)).unwrap_or(&tries[0])
}

pub fn area(rng: &mut StdRng, model: &Model, longest: i32) -> CellRect {
    let corner = cell(rng, model);
    let extent = ivec2(rng.random_range(0..longest), rng.random_range(0..longest));
    CellRect::new(corner, (corner + extent).min(model.size - 1))
}

/// A map with no links. Some are long enough to cross word borders, in either direction.
pub fn model(rng: &mut StdRng) -> Model {
    let size = match rng.random_range(0..8) {
        0 => ivec2(rng.random_range(60..140), rng.random_range(1..7)),
        1 => ivec2(rng.random_range(1..7), rng.random_range(60..140)),
        _ => ivec2(rng.random_range(1..24), rng.random_range(1..24)),
    };
    model_of_size(rng, size)
}

/// A map that is longer than one jump reaches.
pub fn large_model(rng: &mut StdRng) -> Model {
    let size = ivec2(rng.random_range(600..1200), rng.random_range(4..8));
    let size = if rng.random() { size } else { ivec2(size.y, size.x) };
    let mut model = model_of_size(rng, size);
    model.walls = (0..6).map(|_| cell(rng, &model)).collect();
    model
}

/// A small pocket at (0, 0), and a great deal of broken floor that can't be reached from it.
pub fn pocket_model(rng: &mut StdRng) -> Model {
    let mut model = model_of_size(rng, IVec2::splat(300));
    let is_wall = |cell: &IVec2| cell.max_element() == 12 || cell.max_element() > 12 && cell.x % 2 == 1;
    model.walls =
        model.cells().filter(|cell| is_wall(cell) || cell.min_element() > 0 && rng.random_bool(0.1)).collect();
    model
}

fn model_of_size(rng: &mut StdRng, size: IVec2) -> Model {
    let mut model = Model {
        size,
        rule: *Diagonals::ALL.choose(rng).unwrap(),
        diagonal: *[3363, 3363, 3363, STRAIGHT, 3567, 2 * STRAIGHT].choose(rng).unwrap(),
        walls: HashSet::new(),
        costs: Default::default(),
        obstacles: Vec::new(),
        links: Default::default(),
    };
    let (density, ground) = (*[0.0, 0.02, 0.1, 0.2, 0.35].choose(rng).unwrap(), *[1, 1, 3].choose(rng).unwrap());
    model.costs = model.cells().map(|cell| (cell, ground)).collect();
    model.walls = model.cells().filter(|_| rng.random_bool(density)).collect();
    for _ in 0..rng.random_range(0..5) {
        let block = area(rng, &model, 9);
        let line = if rng.random() { block.max().with_x(block.min().x) } else { block.max().with_y(block.min().y) };
        model.walls.extend(CellRect::new(block.min(), line).cells());
    }
    let (patches, longest) = *[(0, 1), (0, 1), (0, 1), (3, 9), (60, 2)].choose(rng).unwrap();
    for _ in 0..patches {
        let cost = *[1, 2, 2, 3, 4, 9, 255].choose(rng).unwrap();
        model.costs.extend(area(rng, &model, longest).cells().map(|cell| (cell, cost)));
    }
    model
}

pub fn mover(rng: &mut StdRng, model: &Model) -> Mover {
    if rng.random() {
        return Mover::plain();
    }
    let mut cells = || (0..*[0, 0, 3].choose(rng).unwrap()).flat_map(|_| area(rng, model, 3).cells()).collect();
    let (walls, opened_walls, dearer): (_, HashSet<_>, _) = (cells(), cells(), cells());
    let opened_obstacles = match rng.random_range(0..3) {
        0 => opened_walls.clone(),
        1 => model.obstacles.iter().flat_map(|area| area.cells()).collect(),
        _ => HashSet::new(),
    };
    let size = *[1, 1, 2, 2, 3].choose(rng).unwrap();
    Mover { size, walls, opened_walls, opened_obstacles, dearer, extra: rng.random_range(0..6) }
}

pub fn goal(rng: &mut StdRng, model: &Model, mover: &Mover) -> Goal {
    let radius = [Radius::Euclidean, Radius::Manhattan, Radius::Chebyshev].choose(rng).unwrap()(rng.random_range(0..6));
    match rng.random_range(0..10) {
        0 => Goal::NextTo(cell(rng, model)),
        1 => Goal::Within(cell(rng, model), radius),
        2 => Goal::InSight(cell(rng, model), radius),
        3 => Goal::AnyOf((0..*[1, 2, 4, 40].choose(rng).unwrap()).map(|_| cell(rng, model)).collect()),
        4 => Goal::Rect(area(rng, model, 4)),
        5 => Goal::Cell(cell(rng, model)),
        6 => Goal::Near(
            area(rng, model, 4),
            *[Reach::NextTo, Reach::Within(radius), Reach::InSight(radius)].choose(rng).unwrap(),
        ),
        _ => Goal::Cell(likely_open(rng, model, mover)),
    }
}

pub fn add_link(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let (from, to, cost) = (cell(rng, model), cell(rng, model), rng.random_range(1..12_u32));
    let two_way = rng.random();
    let link = if two_way { Link::two_way(from, to, cost) } else { Link::one_way(from, to, cost) };
    assert_eq!(grid.add_link(link).is_ok(), from != to);
    let ways = [(from.into(), to.into()), (to.into(), from.into())];
    model.links.extend(ways.into_iter().take(1 + usize::from(two_way)).filter(|_| from != to).map(|way| (way, cost)));
}

pub fn flip_wall(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let cell = cell(rng, model);
    // Mostly to floor, so that the map stays passable.
    if rng.random_bool(0.15) {
        model.walls.insert(cell);
        grid.set_tile(cell, Tile::Wall).unwrap();
    } else {
        model.walls.remove(&cell);
        grid.set_tile(cell, Tile::Floor(model.costs[&cell])).unwrap();
    }
}

/// Makes one edit to both.
pub fn edit(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let kind = rng.random_range(0..24);
    match kind {
        0 => add_link(rng, model, grid),
        1 | 2 => {
            if let Some(((from, to), cost)) = model.links.pop_first() {
                assert!(grid.remove_link(Link::one_way(from.into(), to.into(), cost)));
            }
        }
        3 => {
            model.obstacles.push(area(rng, model, 3));
            grid.add_obstacle(model.obstacles[model.obstacles.len() - 1]);
        }
        4 if !model.obstacles.is_empty() => grid.remove_obstacle(model.obstacles.remove(0)),
        5 => {
            model.rule = *Diagonals::ALL.choose(rng).unwrap();
            grid.set_diagonals(model.rule);
        }
        6 | 7 => drop(grid.build_guide()),
        8 => drop(grid.advance_guide(rng.random_range(1..20_000))),
        _ => {
            let area = area(
                rng,
                model,
                if kind == 9 {
                    14
                } else if kind < 13 {
                    4
                } else {
                    1
                },
            );
            let cost = if rng.random_bool(0.1) { rng.random_range(1..5) } else { model.costs[&area.min()] };
            if kind != 9 && rng.random() {
                grid.fill(area, Tile::Wall).unwrap();
                model.walls.extend(area.cells());
            } else {
                grid.fill(area, Tile::Floor(cost)).unwrap();
                model.walls.retain(|&cell| !area.contains(cell));
                model.costs.extend(area.cells().map(|cell| (cell, cost)));
            }
        }
    }
}
