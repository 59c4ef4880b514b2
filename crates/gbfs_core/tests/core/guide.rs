//! The work that a guide saves on rough ground. The property tests check its answers.

use gbfs_core::{CellRect, Goal, Grid, IVec2, PathQuery, Search, Tile, ivec2};
use rand::{RngExt, SeedableRng, rngs::StdRng};

const SIDE: i32 = 256;

/// Patches of 16 x 16 cells differ in cost, and so do the cells within each.
fn rough(is_wall: impl Fn(IVec2) -> bool) -> Grid {
    let mut rng = StdRng::seed_from_u64(1);
    let patches: [[u8; 16]; 16] = std::array::from_fn(|_| std::array::from_fn(|_| rng.random_range(1..8)));
    let tile = |cell: IVec2| {
        let cost = patches[cell.y as usize / 16][cell.x as usize / 16] + rng.random_range(0..2);
        if is_wall(cell) { Tile::Wall } else { Tile::Floor(cost) }
    };
    let mut grid = Grid::from_bounds(CellRect::new(IVec2::ZERO, IVec2::splat(SIDE - 1)), tile).unwrap();
    grid.build_guide();
    grid
}

fn work(grid: &Grid, query: &PathQuery) -> u64 {
    grid.search(query).unwrap().work().units
}

#[test]
fn a_nook_too_small_for_a_hub_is_as_quick_to_reach_and_to_leave() {
    // The nook is the last cell of its block, and is open only to the next block.
    let (nook, outside, far) = (ivec2(231, 228), ivec2(232, 228), ivec2(5, 60));
    let grid = rough(|cell| cell != nook && cell.x <= nook.x && cell.chebyshev_distance(nook) == 1);
    let between = |start, goal| work(&grid, &PathQuery::new(start, goal));
    assert!(between(far, nook) < 2 * between(far, outside));
    assert!(between(nook, far) < 2 * between(outside, far));
}

#[test]
fn a_bound_saves_work_where_the_goal_is_too_big_for_hubs() {
    let grid = rough(|_| false);
    let total = |search: Search| -> u64 {
        let query = |y| PathQuery::new(ivec2(5, y), Goal::Rect(CellRect::new(ivec2(220, 100), ivec2(239, 119))));
        (0..SIDE).step_by(32).map(|y| work(&grid, &query(y).with_search(search.clone()))).sum()
    };
    assert!(total(Search::Auto) < total(Search::Optimal));
}

#[test]
fn a_great_shortcut_is_repaired_in_about_one_pass_over_the_map() {
    let mut grid = rough(|cell| cell.x == SIDE / 2 && cell.y > 0);
    grid.set_tile(ivec2(SIDE / 2, SIDE - 1), Tile::FLOOR).unwrap();
    let query = PathQuery::new(ivec2(5, 250), ivec2(250, 200)).with_search(Search::Optimal);
    let unguided = work(&grid, &query);
    let mut spent = 0;
    while work(&grid, &query) == unguided {
        spent += grid.advance_guide(100_000).units;
    }
    assert!(spent < 60 * (SIDE * SIDE) as u64, "{spent}");
}
