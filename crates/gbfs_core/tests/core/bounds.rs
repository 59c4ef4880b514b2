//! A map whose bounds have moved, held to one that was made where it now lies.

use std::collections::HashMap;

use gbfs_core::{
    Barrier, CellRect, ClassRules, Diagonals, Grid, GridError, IVec2, Link, Opacity, Overlay, PathQuery, Search,
    TerrainKind, Tile, Unit, UnitClass, ivec2,
};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use crate::random::for_seeds;

const SCOUT: UnitClass = UnitClass::new(0);
const SWAMP: TerrainKind = TerrainKind(1);

/// Tiles without end, and the things that were put on them while the map had its first bounds.
struct World {
    salt: u32,
    /// Costs differ east of this column.
    rough_from: i32,
    rule: Diagonals,
    spots: Vec<[IVec2; 2]>,
    obstacles: Vec<CellRect>,
}

fn cell_in(rng: &mut StdRng, area: CellRect) -> IVec2 {
    ivec2(rng.random_range(area.min().x..=area.max().x), rng.random_range(area.min().y..=area.max().y))
}

impl World {
    fn tile(&self, cell: IVec2) -> Tile {
        let mixed = (cell.x as u32 ^ self.salt).wrapping_mul(0x9e37_79b9) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
        match (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 28 {
            0 | 1 => Tile::Wall,
            2 if cell.x > self.rough_from => Tile::Floor(3),
            _ => Tile::FLOOR,
        }
    }

    /// With those of the things that lie in `kept`.
    fn grid(&self, bounds: CellRect, kept: Option<CellRect>) -> Grid {
        let mut grid = Grid::from_bounds(bounds, |cell| self.tile(cell)).unwrap().with_diagonals(self.rule);
        let is_kept = |cell| kept.is_some_and(|kept| kept.contains(cell));
        grid.set_class(SCOUT, ClassRules::new().with_ban(SWAMP)).unwrap();
        for (index, &[cell, other]) in self.spots.iter().enumerate().filter(|(_, spot)| is_kept(spot[0])) {
            let beside = cell + [IVec2::X, IVec2::Y][index % 2];
            match index % 7 {
                0 | 1 if is_kept(beside) => grid.add_barrier(Barrier::fence(cell, beside)).unwrap(),
                2 if is_kept(other) && other != cell => grid.add_link(Link::one_way(cell, other, 9)).unwrap(),
                3 => grid.set_kind(cell, SWAMP).unwrap(),
                4 => grid.set_overlay(SCOUT, [(cell, Overlay::Opened)]).unwrap(),
                5 => grid.set_opacity([(cell, Opacity::Opaque)]).unwrap(),
                _ => {}
            }
        }
        self.obstacles.iter().for_each(|&area| grid.add_obstacle(area));
        units().iter().for_each(|unit| _ = grid.prepare_for(unit).unwrap());
        grid
    }
}

fn units() -> [Unit; 3] {
    [Unit::default(), Unit::of_class(SCOUT), Unit::of_class(SCOUT.with_size(2))]
}

fn check_moves(rng: &mut StdRng, mut bounds: CellRect, moves: usize, farthest: i32) {
    let around = CellRect::new(bounds.min() - farthest, bounds.max() + farthest);
    let world = World {
        salt: rng.random(),
        rough_from: cell_in(rng, around).x,
        rule: *Diagonals::ALL.choose(rng).unwrap(),
        spots: (0..*[0, 10, 80].choose(rng).unwrap()).map(|_| [(); 2].map(|()| cell_in(rng, bounds))).collect(),
        obstacles: (0..5).map(|_| cell_in(rng, around)).map(|cell| CellRect::new(cell, cell + 2)).collect(),
    };
    let mut kept = Some(bounds);
    let mut grid = world.grid(bounds, kept);
    for _ in 0..moves {
        let (old, before) = (bounds, rng.random_bool(0.5).then(|| grid.clone()));
        let mut moved = |corner| cell_in(rng, CellRect::new(corner - farthest, corner + farthest));
        bounds = CellRect::new(moved(old.min()), moved(old.max()));
        let new_tile = |cell| if old.contains(cell) { Tile::Floor(0) } else { world.tile(cell) };
        grid.set_bounds(bounds, new_tile).unwrap();
        assert!(
            before.is_none_or(|before| before.bounds().cells().all(|cell| before.tile(cell) == Some(world.tile(cell))))
        );

        kept = kept.and_then(|kept| kept.intersection(bounds));
        let fresh = world.grid(bounds, kept);
        assert_eq!(grid, fresh);
        for unit in units() {
            let [mut there, mut back] = [HashMap::new(), HashMap::new()];
            for cell in bounds.cells().step_by(1 + grid.size().element_product() as usize / 50_000) {
                let [own, other] = [&grid, &fresh].map(|grid| grid.region_for(cell, &unit));
                assert_eq!(own.is_some(), other.is_some());
                assert_eq!([*there.entry(own).or_insert(other), *back.entry(other).or_insert(own)], [other, own]);
            }
            // Equal work shows that the searches also stop and turn at the same cells.
            for search in [Search::Auto, Search::Optimal].into_iter().cycle().take(16) {
                let edge = *[bounds.min(), bounds.max(), old.min(), old.max()].choose(rng).unwrap();
                let near = CellRect::new(edge - 90, edge + 90).intersection(bounds).unwrap_or(bounds);
                let query = PathQuery::new(cell_in(rng, near), cell_in(rng, near));
                let query = query.with_unit(unit.clone()).with_search(search);
                let [own, other] = [&grid, &fresh].map(|grid| grid.search(&query).map(|path| (path.work(), path)));
                assert_eq!(own, other);
            }
        }
    }
}

#[test]
fn a_small_map_is_the_same_as_if_it_had_been_made_there() {
    for_seeds(300, |rng| {
        let corner = cell_in(rng, CellRect::new(IVec2::splat(-20), IVec2::ZERO));
        let size = *[ivec2(3, 3), ivec2(20, 20), ivec2(300, 6), ivec2(6, 300)].choose(rng).unwrap();
        check_moves(rng, CellRect::new(corner, corner + size), 4, 6);
    });
}

#[test]
fn so_is_one_that_is_stored_in_pages() {
    for_seeds(2, |rng| check_moves(rng, CellRect::new(ivec2(-100, -30), ivec2(1200, 1100)), 2, 70));
}

#[test]
fn a_bad_tile_leaves_the_map_as_it_was() {
    let mut grid = Grid::new(4, 4).unwrap();
    let (version, bad) = (grid.version(), ivec2(5, 3));
    let outcome = grid.set_bounds(grid.bounds().moved(ivec2(2, 0)), |cell| Tile::Floor(u8::from(cell != bad)));
    assert_eq!((outcome, grid.version()), (Err(GridError::ZeroCost(bad)), version));
    assert_eq!(grid, Grid::new(4, 4).unwrap());
}

#[test]
fn new_cells_are_asked_for_row_by_row() {
    let (old, new) = (CellRect::new(ivec2(-2, -1), IVec2::ONE), CellRect::new(ivec2(-5, -3), ivec2(3, 4)));
    let (mut grid, mut asked) = (Grid::from_bounds(old, |_| Tile::FLOOR).unwrap(), Vec::new());
    let tile_at = |cell| {
        asked.push(cell);
        Tile::FLOOR
    };
    grid.set_bounds(new, tile_at).unwrap();
    assert_eq!(asked, Vec::from_iter(new.cells().filter(|&cell| !old.contains(cell))));
}

#[test]
fn fences_where_four_zones_meet_shut_a_class_in() {
    let grid = Grid::from_bounds(CellRect::new(IVec2::NEG_ONE, IVec2::ZERO), |_| Tile::FLOOR);
    let mut grid = grid.unwrap().with_diagonals(Diagonals::Always);
    for beside in [IVec2::NEG_ONE, IVec2::ZERO] {
        grid.add_barrier(Barrier::fence(IVec2::NEG_Y, beside)).unwrap();
    }
    grid.set_class(SCOUT, ClassRules::new()).unwrap();
    let [inside, outside] = [IVec2::NEG_Y, IVec2::NEG_X].map(|cell| grid.region_for(cell, &Unit::of_class(SCOUT)));
    assert_ne!(inside, outside);
}
