//! The work that a guide saves. The property tests check its answers.

use gbfs_core::{
    Barrier, CellRect, Goal, Grid, GuideState, IVec2, Mask, Overlay, PathQuery, Progress, Radius, Search, Tile, Unit,
    UnitClass, ivec2,
    reference::{Heuristic, Reference},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::sim::stage::{Stage, sized, to, walker, walled};

const SIDE: i32 = 256;

/// Patches of 16 x 16 cells differ in cost, and so do the cells within each.
fn unguided(is_wall: impl Fn(IVec2) -> bool) -> Grid {
    let mut rng = StdRng::seed_from_u64(1);
    let patches: [[u8; 16]; 16] = std::array::from_fn(|_| std::array::from_fn(|_| rng.random_range(1..8)));
    let tile = |cell: IVec2| {
        let cost = patches[cell.y as usize / 16][cell.x as usize / 16] + rng.random_range(0..2);
        if is_wall(cell) { Tile::Wall } else { Tile::Floor(cost) }
    };
    Grid::from_bounds(CellRect::new(IVec2::ZERO, IVec2::splat(SIDE - 1)), tile).unwrap()
}

fn rough(is_wall: impl Fn(IVec2) -> bool) -> Grid {
    let mut grid = unguided(is_wall);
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
fn a_guide_adds_no_work_on_even_ground() {
    let warehouse = |cell: IVec2| (40..220).contains(&cell.x) && cell.x % 12 >= 2 && cell.y % 4 >= 2;
    let comb = |cell: IVec2| cell.x % 4 == 2 && cell.y > 0;
    let rings = |cell: IVec2| {
        let ring = cell.chebyshev_distance(IVec2::splat(128));
        ring % 4 == 2 && (cell.y != 128 || (cell.x < 128) == (ring % 8 == 2))
    };
    for is_wall in [warehouse, comb, rings] {
        let plain = Grid::from_fn(256, 256, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap();
        let mut guided = plain.clone();
        guided.build_guide();
        let open = Vec::from_iter(plain.bounds().cells().step_by(211).filter(|&cell| plain.is_open(cell)));
        let trips = || (0..open.len()).map(|trip| PathQuery::new(open[trip], open[(trip * 37 + 11) % open.len()]));
        let [without, with] = [&plain, &guided].map(|grid| trips().map(|trip| work(grid, &trip)).sum::<u64>());
        assert!(with < without, "{with} against {without}");
    }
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

/// From the left edge to the right one.
fn crossings(unit: &Unit) -> impl Iterator<Item = PathQuery> {
    (5..SIDE - 5)
        .step_by(16)
        .map(|y| PathQuery::new(ivec2(5, y), ivec2(SIDE - 9, SIDE - 1 - y)).with_unit(unit.clone()))
}

fn work_across(grid: &Grid, unit: &Unit) -> u64 {
    crossings(unit).map(|query| work(grid, &query)).sum()
}

fn towers() -> impl Iterator<Item = IVec2> {
    let towers = [(40, 60), (100, 200), (128, 120), (170, 40), (200, 170), (230, 100), (60, 150), (150, 220)];
    towers.into_iter().flat_map(|tower| CellRect::new(IVec2::from(tower) - 18, IVec2::from(tower) + 18).cells())
}

#[test]
fn a_key_keeps_the_guide_whether_or_not_its_door_is_a_shortcut() {
    let is_wall = |cell: IVec2| cell.x == SIDE / 2 && cell.y > 0 || cell == ivec2(50, 50);
    let grids = [unguided(is_wall), rough(is_wall)];
    for (door, gain) in [(ivec2(50, 50), 10), (ivec2(SIDE / 2, SIDE / 2), 3)] {
        let unit = Unit::default().with_mask(Mask::new().with_opened([door]));
        let [slow, fast] = grids.each_ref().map(|grid| work_across(grid, &unit));
        assert!(gain * fast < slow, "{fast} against {slow}");
    }
}

#[test]
fn a_mask_of_threats_takes_less_work_than_plain_a_star_does_without_it() {
    let (grid, unit) = (unguided(|_| false), Unit::default().with_mask(Mask::new().with_extra_cost(towers(), 9)));
    let a_star = |query: PathQuery| work(&grid, &query.with_search(Reference::AStar(Heuristic::Octile)));
    assert!(work_across(&grid, &unit) < crossings(&Unit::default()).map(a_star).sum::<u64>() / 2);
}

#[test]
fn an_overlay_keeps_the_guide_as_it_changes() {
    let (mut grid, team) = (unguided(|_| false), UnitClass::new(0));
    let (unit, threat) =
        (Unit::of_class(team), |shift: i32, extra| towers().map(move |cell| (cell + shift, Overlay::ExtraCost(extra))));
    grid.set_overlay(team, threat(0, 9)).unwrap();
    let slow = work_across(&grid, &unit);
    grid.build_guide();
    for shift in 1..4 {
        grid.set_overlay(team, threat(shift - 1, 0).chain(threat(shift, 9))).unwrap();
        (0..20).for_each(|_| _ = grid.advance_guide(1_000_000));
        assert!(work_across(&grid, &unit) < slow / 5);
    }
    assert_eq!(grid.guide_state(), GuideState::Fresh);
    assert_eq!(
        [ivec2(40, 60), IVec2::NEG_ONE].map(|cell| grid.overlay(team, cell)),
        [Some(Overlay::ExtraCost(9)), None]
    );
}

#[test]
fn a_coarse_guide_is_worth_having_and_outlasts_a_cart() {
    let mut grid = unguided(|_| false);
    let slow = work_across(&grid, &Unit::default());
    assert_eq!(grid.build_guide_within(8 * (SIDE * SIDE) as usize), GuideState::Fresh);
    (20..220).for_each(|x| grid.set_obstacles([CellRect::from(ivec2(x, 100))]));
    assert!(work_across(&grid, &Unit::default()) < slow / 5);
}

#[test]
fn a_fence_far_away_costs_a_big_unit_nothing() {
    let (plain, mut fenced) = (unguided(|_| false), unguided(|_| false));
    fenced.add_barrier(Barrier::fence(IVec2::ZERO, IVec2::X)).unwrap();
    for unit in [Unit::of_size(2), Unit::of_size(4).with_mask(Mask::new().with_walls([ivec2(100, 100)]))] {
        let query = PathQuery::new(ivec2(60, 60), ivec2(120, 130)).with_unit(unit);
        assert_eq!(fenced.search(&query), plain.search(&query));
    }
}

#[test]
fn a_search_for_a_far_sight_counts_its_lines_and_can_pause_among_them() {
    let grid = Grid::from_fn(700, 700, |cell| if cell.x == 350 { Tile::Wall } else { Tile::FLOOR }).unwrap();
    let query = PathQuery::new(IVec2::ZERO, Goal::InSight(ivec2(500, 350), Radius::Euclidean(400)));
    let mut search = grid.start_search(query);
    let error = loop {
        let before = search.work().units;
        match search.advance(1) {
            Progress::Paused(paused) => search = paused,
            Progress::Done(outcome) => break outcome.unwrap_err(),
        }
        assert!(search.work().units - before < 200_000);
    };
    // Each of over 100,000 cells looks past at least 150 others before it meets the wall.
    assert!(error.work().units > 100_000 * 150 / 2);
}

/// Orders an agent across the map in each frame, and returns the work of each.
fn keep_ordering(stage: &mut Stage, frames: usize) -> Vec<u64> {
    let agent = stage.add((5, 5), walker());
    let mut order = |frame: usize| {
        stage.sim.order(agent, to(SIDE - 5, SIDE - 5 - frame as i32 % 100));
        stage.advance();
        stage.sim.work()
    };
    (0..frames).map(&mut order).collect()
}

#[test]
fn a_guide_is_built_once_it_has_paid_for_itself() {
    let mut stage = Stage::on(unguided(|_| false));
    keep_ordering(&mut stage, 5);
    assert_eq!(stage.grids[0].guide_state(), GuideState::Absent);
    let work = keep_ordering(&mut stage, 120);
    assert_eq!(stage.grids[0].guide_state(), GuideState::Fresh);
    assert!(work[119] * 20 < work[0] && work.iter().all(|&units| units < 1_100_000), "{work:?}");

    // With no search to pay for it, nothing is spent on its upkeep.
    stage.sim = Default::default();
    let spent = (0..2000).map(|frame| {
        stage.grids[0].set_obstacles([CellRect::from(ivec2(frame % 200, 100))]);
        stage.advance();
        stage.sim.work()
    });
    assert_eq!(spent.last(), Some(0));
}

#[test]
fn no_guide_is_built_where_it_would_save_nothing() {
    let is_shelf =
        |cell: IVec2| cell.y % 4 < 2 && cell.x % 12 > 1 && cell.min_element() > 6 && cell.max_element() < 140;
    let mut stage = Stage::on(walled(SIDE as u32, SIDE as u32, is_shelf));
    keep_ordering(&mut stage, 2000);
    assert_eq!(stage.grids[0].guide_state(), GuideState::Absent);
}

#[test]
fn all_guides_together_keep_within_the_memory() {
    let mut stage = Stage::on(unguided(|_| false));
    stage.grids = vec![stage.grids[0].clone(); 3];
    stage.sim.settings.guide = true;
    // There is room for a full guide and a coarse one, then for the full one, and then for none.
    for (bytes_a_cell, guided) in [(30, 2), (22, 1), (0, 0)] {
        stage.sim.settings.guide_memory = bytes_a_cell * (SIDE * SIDE) as usize;
        (0..40).for_each(|_| stage.advance());
        assert_eq!(stage.grids.iter().filter(|grid| grid.guide_state() == GuideState::Fresh).count(), guided);
    }
}

#[test]
fn a_big_map_is_prepared_for_a_big_unit_within_the_budget_while_it_is_edited() {
    let (mut stage, tank) = (Stage::on(Grid::new(2048, 2048).unwrap()), Unit::of_size(2));
    let agent = stage.send((3, 3), sized(2, 4.0), to(2000, 9));
    let mut frames = 0;
    while !stage.grids[0].is_prepared_for(&tank) {
        // A gap too narrow for it closes the map from top to bottom, across zones that are made and that are not.
        let wall = CellRect::new(ivec2(1023, (frames * 256).min(2047)), ivec2(1023, (frames * 256 + 254).min(2047)));
        stage.grids[0].fill(wall, Tile::Wall).unwrap();
        stage.advance();
        assert!(stage.sim.work() < 1_300_000);
        frames += 1;
        #[cfg(feature = "serde")]
        if frames == 9 {
            (stage.grids, stage.sim) = stage.saved_and_loaded();
        }
    }
    let regions = [ivec2(3, 3), ivec2(900, 2000), ivec2(2000, 9)].map(|cell| stage.grids[0].region_for(cell, &tank));
    assert!(frames > 9 && regions[0] == regions[1] && regions[1] != regions[2] && stage.is_underway(agent));
}

#[test]
fn no_path_goes_into_a_dead_end_for_the_hub_there() {
    // Teeth stand on both sides of a corridor, and most hubs lie in them.
    let grid = rough(|cell| cell.y % 16 != 8 && cell.x % 8 != 3 && cell.x > 0 || cell.y % 16 == 0 && cell.x > 0);
    for (start, goal) in [(ivec2(250, 8), ivec2(243, 201)), (ivec2(99, 45), ivec2(180, 40))] {
        let cells = grid.find_path(start, goal).unwrap().cells();
        assert_eq!(cells.iter().collect::<std::collections::HashSet<_>>().len(), cells.len());
    }
}
