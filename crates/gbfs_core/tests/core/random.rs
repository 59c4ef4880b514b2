//! Seeded maps, units, goals and edits.

use std::collections::HashSet;

use gbfs_core::{
    BarrierKind, CellRect, Diagonals, Goal, Grid, IVec2, Link, Opacity, Overlay, Radius, Reach, TerrainKind, Tile,
    Unit, UnitClass, Wrap, ivec2,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    hexes::LAYOUTS,
    model::{Class, Model, Mover, STRAIGHT, barrier, is_treasure},
    shape::Shape,
};

/// Runs `test` with this many seeds, times `GBFS_TEST_ROUNDS` if that is set, and names a seed that fails.
/// `GBFS_TEST_SEED` runs that seed alone.
pub fn for_seeds(count: u64, test: impl Fn(&mut StdRng) + std::panic::RefUnwindSafe) {
    let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let only = std::env::var("GBFS_TEST_SEED").ok().map(|seed| seed.parse().unwrap());
    for seed in only.map_or(0..count * rounds, |seed| seed..seed + 1) {
        let outcome = std::panic::catch_unwind(|| test(&mut StdRng::seed_from_u64(seed)));
        assert!(outcome.is_ok(), "seed {seed} fails");
    }
}

pub fn cell(rng: &mut StdRng, model: &Model) -> IVec2 {
    model.shape.levels.choose(rng).map_or(model.origin, |level| level.min())
        + ivec2(rng.random_range(0..model.size.x), rng.random_range(0..model.size.y))
}

/// Mostly a cell where the mover fits.
pub fn likely_open(rng: &mut StdRng, model: &Model, mover: &Mover) -> IVec2 {
    let tries: Vec<_> = (0..4).map(|_| cell(rng, model)).collect();
    *tries.iter().find(|&&cell| model.fits(mover, cell)).unwrap_or(&tries[0])
}

pub fn area(rng: &mut StdRng, model: &Model, longest: i32) -> CellRect {
    let corner = cell(rng, model);
    let extent = ivec2(rng.random_range(0..longest), rng.random_range(0..longest));
    CellRect::new(corner, (corner + extent).min(model.shape.level_of(corner).unwrap_or(model.bounds()).max()))
}

/// It may reach over a seam.
fn loose_area(rng: &mut StdRng, model: &Model, longest: i32) -> CellRect {
    let area = area(rng, model, longest);
    CellRect::new(area.min(), area.max() + model.shape.period().signum() * rng.random_range(0..2))
}

/// A map with all that [`rich_model`] gives, that has levels or wraps or both.
pub fn world_model(rng: &mut StdRng) -> Model {
    let size = ivec2(*[3, 4, 7, 10, 14, 70].choose(rng).unwrap(), rng.random_range(3..9));
    let model = model_of_size(rng, size);
    let model = if rng.random_bool(0.7) { enriched(rng, model) } else { model };
    shaped(rng, model)
}

/// Each level gets the cells of the first, and then some walls of its own.
fn shaped(rng: &mut StdRng, mut model: Model) -> Model {
    let levels = if model.origin == IVec2::ZERO { *[1, 2, 3, 5].choose(rng).unwrap() } else { 1 };
    let sheet = Grid::from_levels(model.size.extend(levels).as_uvec3(), |_| Tile::FLOOR).unwrap();
    let shifts: Vec<_> = (0..levels).map(|level| sheet.cell_at(IVec2::ZERO.extend(level))).collect();
    model.costs =
        shifts.iter().flat_map(|shift| model.costs.iter().map(move |(cell, &cost)| (cell + shift, cost))).collect();
    let may_wrap = |&wrap: &Wrap| model.to_grid().with_wrap(wrap).is_ok();
    let wrap = [Wrap::X, Wrap::X, Wrap::Y, Wrap::Both]
        .choose(rng)
        .copied()
        .filter(may_wrap)
        .filter(|_| levels == 1 || rng.random());
    model.shape = Shape { levels: shifts.iter().map(|&shift| model.bounds().moved(shift)).collect(), wrap };
    let density = model.walls.len() as f64 / f64::from(model.size.element_product());
    model.walls.extend(model.cells().skip(model.size.element_product() as usize).filter(|_| rng.random_bool(density)));
    let mut grid = model.to_grid();
    (0..3 * (levels - 1)).for_each(|_| add_stairs(rng, &mut model, &mut grid));
    (0..model.barriers.len().min(8)).for_each(|_| _ = put_barrier(rng, &mut model));
    model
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

/// A map that may lie anywhere, with kinds of terrain and classes, and perhaps with hexes or barriers.
pub fn rich_model(rng: &mut StdRng) -> Model {
    let model = model(rng);
    enriched(rng, model)
}

/// A map on which a few agents get in each other's way. Half of them have all that [`rich_model`] gives.
pub fn tiny_model(rng: &mut StdRng, may_have_shape: bool) -> Model {
    let size = ivec2(rng.random_range(3..12), rng.random_range(1..9));
    let mut model = model_of_size(rng, size);
    model.walls = model.cells().filter(|cell| model.walls.contains(cell) && rng.random()).collect();
    let model = if rng.random() { enriched(rng, model) } else { model };
    if may_have_shape && rng.random_bool(0.4) { shaped(rng, model) } else { model }
}

/// A map with all that [`rich_model`] gives, whose middle is at (0, 0).
pub fn model_around_zero(rng: &mut StdRng) -> Model {
    let size = ivec2(rng.random_range(2..12), rng.random_range(2..12));
    let model = model_of_size(rng, size);
    enriched_at(rng, model, -size / 2)
}

fn enriched(rng: &mut StdRng, model: Model) -> Model {
    let origin = *[IVec2::ZERO, ivec2(-7, -4), ivec2(-70, 61), ivec2(-1_000_001, 900_000)].choose(rng).unwrap();
    enriched_at(rng, model, origin)
}

fn enriched_at(rng: &mut StdRng, mut model: Model, origin: IVec2) -> Model {
    model.origin = origin;
    model.walls = model.walls.iter().map(|wall| wall + origin).collect();
    model.costs = model.costs.iter().map(|(cell, &cost)| (cell + origin, cost)).collect();
    if rng.random_bool(0.35) {
        (model.hexes, model.rule, model.diagonal) = (LAYOUTS.choose(rng).copied(), Diagonals::Strict, 3363);
    }
    model.classes = vec![class(rng), class(rng)];
    for _ in 0..6 {
        let kind = rng.random_range(0..4);
        model.kinds.extend(area(rng, &model, 7).cells().map(|cell| (cell, kind)));
    }
    let barriers = model.cells().count() * *[0, 1, 4, 20].choose(rng).unwrap() / 50;
    (0..barriers).for_each(|_| _ = put_barrier(rng, &mut model));
    model
}

fn class(rng: &mut StdRng) -> Class {
    let cost = |kind| Some((kind, (*[None, Some(0), Some(1), Some(2), Some(5)].choose(rng).unwrap())?));
    let costs = (0..4).filter_map(cost).filter(|&named| named != (0, 0)).collect();
    Class { costs, bans_others: rng.random_bool(0.15), flies: rng.random_bool(0.3) }
}

/// Returns the barrier, unless its second cell is off the map.
fn put_barrier(rng: &mut StdRng, model: &mut Model) -> Option<gbfs_core::Barrier> {
    let a = cell(rng, model);
    let near: Vec<_> = CellRect::new(a - 1, a + 1)
        .cells()
        .filter(|&b| a != b && model.is_within([a, b], Radius::Manhattan(1)))
        .collect();
    let b = Some(model.shape.wrapped(a, *near.choose(rng)?)).filter(|&b| model.contains(b))?;
    let kind = *[BarrierKind::Wall, BarrierKind::Fence, BarrierKind::OneWay].choose(rng).unwrap();
    model.barriers.extend([([a, b], kind), ([b, a], kind)]);
    if kind == BarrierKind::OneWay {
        model.barriers.remove(&[a, b]);
    }
    Some(barrier(a, b, kind))
}

/// A map that is longer than one jump reaches.
pub fn large_model(rng: &mut StdRng) -> Model {
    let size = ivec2(rng.random_range(600..1200), rng.random_range(4..8));
    let size = if rng.random() { size } else { ivec2(size.y, size.x) };
    let mut model = model_of_size(rng, size);
    model.walls = (0..6).map(|_| cell(rng, &model)).collect();
    model
}

/// A map that is big enough for hubs, and that may be cut by a zone's border.
pub fn guided_model(rng: &mut StdRng) -> Model {
    let size = *[ivec2(45, 40), ivec2(290, 12), ivec2(10, 275)].choose(rng).unwrap();
    let mut model = model_of_size(rng, size);
    if rng.random_bool(0.7) {
        model.costs = model.cells().map(|cell| (cell, *[1, 2, 2, 3, 5].choose(rng).unwrap())).collect();
    }
    if rng.random_bool(0.25) {
        (model.hexes, model.rule, model.diagonal) = (LAYOUTS.choose(rng).copied(), Diagonals::Strict, 3363);
    }
    if rng.random() {
        model.classes = vec![class(rng), class(rng)];
        (0..*[0, 0, 3, 100].choose(rng).unwrap()).for_each(|_| _ = put_barrier(rng, &mut model));
    }
    if size.x == 45 && rng.random() { shaped(rng, model) } else { model }
}

/// Makes a wall of an open cell or floor of a wall, near the lines where the first zones of a map end.
pub fn flip_at_zone_border(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let cell = cell(rng, model).min(model.origin + ivec2(rng.random_range(253..259), rng.random_range(253..259)));
    let was_wall = !model.walls.insert(cell) && model.walls.remove(&cell);
    grid.set_tile(cell, if was_wall { Tile::Floor(model.costs[&cell]) } else { Tile::Wall }).unwrap();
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
        origin: IVec2::ZERO,
        size,
        shape: Shape::default(),
        rule: *Diagonals::ALL.choose(rng).unwrap(),
        diagonal: *[3363, 3363, 3363, STRAIGHT, 3567, 2 * STRAIGHT].choose(rng).unwrap(),
        walls: HashSet::new(),
        costs: Default::default(),
        obstacles: Vec::new(),
        clear_obstacles: Vec::new(),
        opacity: Default::default(),
        links: Default::default(),
        hexes: None,
        barriers: Default::default(),
        kinds: Default::default(),
        classes: Vec::new(),
        overlays: Default::default(),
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
    let mut mover = Mover { shape: model.shape.clone(), ..classless_mover(rng, model) };
    if !model.classes.is_empty() {
        let mut cells = || (0..*[0, 0, 0, 5].choose(rng).unwrap()).flat_map(|_| area(rng, model, 2).cells()).collect();
        (mover.pass_only, mover.stops) = (cells(), cells());
        mover.class = *[None, Some(0), Some(1)].choose(rng).unwrap();
        mover.size = if model.hexes.is_some() { 1 } else { *[mover.size, mover.size, 2].choose(rng).unwrap() };
    }
    mover
}

fn classless_mover(rng: &mut StdRng, model: &Model) -> Mover {
    if rng.random() {
        return Mover::plain();
    }
    let mut cells = || (0..*[0, 0, 3].choose(rng).unwrap()).flat_map(|_| area(rng, model, 3).cells()).collect();
    let (walls, opened_walls, dearer): (_, HashSet<_>, _) = (cells(), cells(), cells());
    let opened_obstacles = match rng.random_range(0..3) {
        0 => opened_walls.clone(),
        1 => model.obstacles.iter().flat_map(|&area| model.cells_of(area)).collect(),
        _ => HashSet::new(),
    };
    let size = *[1, 1, 2, 2, 3].choose(rng).unwrap();
    Mover { size, walls, opened_walls, opened_obstacles, dearer, extra: rng.random_range(0..6), ..Mover::plain() }
}

pub fn radius(rng: &mut StdRng, most: u32) -> Radius {
    [Radius::Euclidean, Radius::Manhattan, Radius::Chebyshev].choose(rng).unwrap()(rng.random_range(0..=most))
}

pub fn goal(rng: &mut StdRng, model: &Model, mover: &Mover) -> Goal {
    let radius = radius(rng, 5);
    match rng.random_range(0..if model.classes.is_empty() { 10 } else { 13 }) {
        10 => Goal::next_to_any((0..*[1, 3, 40].choose(rng).unwrap()).map(|_| cell(rng, model))),
        11 => Goal::matching(is_treasure),
        0 => Goal::NextTo(cell(rng, model)),
        1 => Goal::Within(cell(rng, model), radius),
        2 => Goal::InSight(cell(rng, model), radius),
        3 => Goal::AnyOf((0..*[1, 2, 4, 40].choose(rng).unwrap()).map(|_| cell(rng, model)).collect()),
        4 => Goal::Rect(loose_area(rng, model, 4)),
        5 => Goal::Cell(cell(rng, model)),
        6 => Goal::Near(
            loose_area(rng, model, 4),
            *[Reach::NextTo, Reach::Within(radius), Reach::InSight(radius)].choose(rng).unwrap(),
        ),
        _ => Goal::Cell(likely_open(rng, model, mover)),
    }
}

pub fn add_link(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let ends = [cell(rng, model), cell(rng, model)];
    link(rng, model, grid, ends);
}

/// Stairs, a ramp or a lift.
fn add_stairs(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let (from, aside) = (cell(rng, model), IVec2::X * rng.random_range(0..2));
    let to = model.shape.position(from).truncate() + aside + model.shape.levels.choose(rng).unwrap().min();
    if model.contains(to) {
        link(rng, model, grid, [from, to]);
    }
}

fn link(rng: &mut StdRng, model: &mut Model, grid: &mut Grid, [from, to]: [IVec2; 2]) {
    let cost = rng.random_range(1..12_u32);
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

/// With room for a coarse guide of the first layer, but not for a full one.
pub fn build_coarse_guide(grid: &mut Grid) {
    grid.build_guide_within((64 << 10) + 10 * grid.size().element_product() as usize);
}

/// Makes one edit to both.
pub fn edit(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    if !model.classes.is_empty() && rng.random_bool(0.4) {
        return rich_edit(rng, model, grid);
    }
    let kind = rng.random_range(0..24);
    match kind {
        0 | 23 if model.shape.levels.len() > 1 && rng.random_bool(0.8) => add_stairs(rng, model, grid),
        0 => add_link(rng, model, grid),
        1 | 2 => {
            if let Some(((from, to), cost)) = model.links.pop_first() {
                assert!(grid.remove_link(Link::one_way(from.into(), to.into(), cost)));
            }
        }
        3 => {
            model.obstacles.push(loose_area(rng, model, 3));
            grid.add_obstacle(model.obstacles[model.obstacles.len() - 1]);
        }
        4 if !model.obstacles.is_empty() => grid.remove_obstacle(model.obstacles.remove(0)),
        5 if model.hexes.is_none() => {
            model.rule = *Diagonals::ALL.choose(rng).unwrap();
            grid.set_diagonals(model.rule);
        }
        6 => drop(grid.build_guide()),
        7 => build_coarse_guide(grid),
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

fn rich_edit(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    match rng.random_range(0..18) {
        15 => {
            model.clear_obstacles = (0..rng.random_range(0..3)).map(|_| loose_area(rng, model, 3)).collect();
            grid.set_see_through_obstacles(model.clear_obstacles.clone());
        }
        16 | 17 => {
            let (area, opacity) =
                (area(rng, model, 3), *[Opacity::AsTile, Opacity::Clear, Opacity::Opaque].choose(rng).unwrap());
            model.opacity.extend(area.cells().map(|cell| (cell, opacity)));
            grid.set_opacity(area.cells().map(|cell| (cell, opacity))).unwrap();
        }
        12.. => {
            let overlay =
                *[Overlay::Clear, Overlay::ExtraCost(2), Overlay::ExtraCost(9), Overlay::Closed, Overlay::Opened]
                    .choose(rng)
                    .unwrap();
            let (class, area) =
                (rng.random_range(0..2), area(rng, model, if overlay == Overlay::Closed { 3 } else { 20 }));
            model.overlays.extend(area.cells().map(|cell| ((class, cell), overlay)));
            grid.set_overlay(UnitClass::new(class), area.cells().map(|cell| (cell, overlay))).unwrap();
        }
        0 => {
            let number = rng.random_range(0..2);
            model.classes[usize::from(number)] = class(rng);
            grid.set_class(UnitClass::new(number), model.classes[usize::from(number)].rules()).unwrap();
        }
        1 if model.shape.levels.is_empty() => move_bounds(rng, model, grid),
        2 | 3 => {
            let of_class = Unit::of_class(UnitClass::new(rng.random_range(0..2)).with_size(2));
            let unit = [Unit::of_size(2), Unit::of_size(3), of_class].choose(rng).unwrap().clone();
            assert_eq!(grid.prepare_for(&unit).is_ok(), model.hexes.is_none());
        }
        4..=6 => put_barrier(rng, model).into_iter().for_each(|barrier| grid.add_barrier(barrier).unwrap()),
        7 | 8 => {
            let near = cell(rng, model);
            let rank = |&[a, b]: &[IVec2; 2]| (a.distance_squared(near), a.to_array(), b.to_array());
            if let Some([a, b]) = model.barriers.keys().copied().min_by_key(rank) {
                model.barriers.retain(|&cells, _| cells != [a, b] && cells != [b, a]);
                assert!(grid.remove_barrier(a, b) && !grid.remove_barrier(b, a));
            }
        }
        kind => {
            let (area, kind) = (area(rng, model, if kind == 9 { 14 } else { 3 }), rng.random_range(0..4));
            model.kinds.extend(area.cells().map(|cell| (cell, kind)));
            grid.set_kinds(area.cells().map(|cell| (cell, TerrainKind(kind)))).unwrap();
        }
    }
}

fn move_bounds(rng: &mut StdRng, model: &mut Model, grid: &mut Grid) {
    let mut near = |corner: IVec2| corner + ivec2(rng.random_range(-3..=3), rng.random_range(-3..=3));
    let bounds = CellRect::new(near(model.origin), near(model.bounds().max()));
    let cost = rng.random_range(1..3);
    grid.set_bounds(bounds, |_| Tile::Floor(cost)).unwrap();

    (model.origin, model.size) = (bounds.min(), bounds.max() - bounds.min() + 1);
    model.costs = model.cells().map(|cell| (cell, model.costs.get(&cell).copied().unwrap_or(cost))).collect();
    model.walls.retain(|&cell| bounds.contains(cell));
    model.opacity.retain(|&cell, _| bounds.contains(cell));
    model.kinds.retain(|&cell, _| bounds.contains(cell));
    model.overlays.retain(|&(_, cell), _| bounds.contains(cell));
    model.barriers.retain(|cells, _| cells.iter().all(|&cell| bounds.contains(cell)));
    model.links.retain(|&(from, to), _| bounds.contains(from.into()) && bounds.contains(to.into()));
}
