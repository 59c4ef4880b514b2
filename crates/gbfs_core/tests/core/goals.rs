//! Goals and options, on small maps with known answers.

use std::collections::HashSet;

use gbfs_core::{
    Diagonals, Failure, Goal, Grid, IVec2, Link, PathQuery, Progress, Radius, Refusal, Tile, Travel, Unit, Visit, Work,
    ivec2,
};

use crate::{assert_costs, failure, grid, optimal, winding};

const ROCK: &str = "......./...@.../.......";

#[test]
fn a_start_in_a_wall_snaps_out() {
    let grid = grid("@@.../@@.../@@...");
    assert_eq!(failure(grid.search(&optimal((0, 1), (4, 1)))), Failure::StartBlocked);
    let path = assert_costs(grid.search(&optimal((0, 1), (4, 1)).with_snap()), 2.0);
    assert!(path.snapped_start() && path.start() == ivec2(2, 1));
}

#[test]
fn a_unit_walks_up_to_a_rock() {
    let (grid, start, rock) = (grid(ROCK), ivec2(0, 1), ivec2(3, 1));
    assert_eq!(failure(grid.find_path(start, rock)), Failure::GoalBlocked);
    assert_eq!(assert_costs(grid.find_path(start, Goal::NextTo(rock)), 2.0).end(), ivec2(2, 1));
    assert_eq!(grid.find_path(start, Goal::Within(rock, Radius::Euclidean(2))).unwrap().end(), ivec2(1, 1));
    assert_costs(grid.find_path(start, Goal::InSight(rock, Radius::Euclidean(u32::MAX))), 0.0);
}

#[test]
fn a_partial_path_ends_nearest_then_cheapest() {
    for (start, end) in [((0, 1), (2, 1)), ((6, 1), (4, 1)), ((2, 1), (2, 1))] {
        let path = grid(ROCK).search(&PathQuery::new(start.into(), ivec2(3, 1)).with_partial()).unwrap();
        assert!(path.is_partial());
        assert_eq!(path.end(), end.into());
    }
}

#[test]
fn a_partial_path_is_found_far_from_the_goal() {
    // So much floor lies nearer the goal than the start's own pocket that a flood has to take over.
    let tile =
        |cell: IVec2| if cell.max_element() == 3 || cell.x > 3 && cell.x % 2 == 1 { Tile::Wall } else { Tile::FLOOR };
    let grid = Grid::from_fn(400, 400, tile).unwrap();
    let path = grid.search(&PathQuery::new(IVec2::ZERO, ivec2(398, 399)).with_partial()).unwrap();
    assert_eq!(path.end(), ivec2(2, 2));
}

#[test]
fn an_unreachable_goal_takes_no_work() {
    let mut grid = grid("........../.......@@@/.......@../.......@..");
    let error = grid.search(&optimal((0, 0), (9, 3))).unwrap_err();
    assert_eq!((error.reason(), error.work()), (&Failure::Unreachable, Work::default()));
    grid.set_tile(ivec2(7, 3), Tile::FLOOR).unwrap();
    assert_costs(grid.search(&optimal((0, 0), (9, 3))), 12.0);
}

#[test]
fn a_capped_search_is_over_budget_and_a_paused_one_goes_on() {
    let mut grid = winding(41);
    let query = PathQuery::new(IVec2::ZERO, ivec2(40, 40));
    let whole = grid.search(&query).unwrap();
    let error = grid.search(&query.clone().with_budget(100)).unwrap_err();
    assert_eq!(error.reason(), &Failure::OverBudget);
    assert!((100..200).contains(&error.work().units));

    let Progress::Paused(search) = grid.start_search(query).advance(100) else { panic!("it did not pause") };
    grid.set_tile(ivec2(20, 20), Tile::Wall).unwrap();
    let version = search.version();
    assert!(matches!(search.advance(u64::MAX), Progress::Done(Ok(path)) if path == whole));
    assert!(grid.cuts(&whole, Default::default(), &Unit::default(), version));
}

#[test]
fn a_watcher_sees_every_expansion() {
    let mut expanded = 0;
    let search = winding(9).start_search(PathQuery::new(IVec2::ZERO, ivec2(8, 8)));
    let progress = search.advance_watched(u64::MAX, |visit| expanded += u64::from(matches!(visit, Visit::Expanded(_))));
    assert!(matches!(progress, Progress::Done(Ok(path)) if path.work().expanded == expanded && expanded > 4));
}

#[test]
fn the_nearest_of_many_is_nearest_on_foot() {
    let (grid, start) = (grid("..@../..@../..@../....."), ivec2(1, 0));
    assert_eq!(assert_costs(grid.find_path(start, [ivec2(3, 0), ivec2(0, 3)]), 4.0).goal_index(), Some(1));
    let doubled_and_walled = [ivec2(2, 0), ivec2(3, 0), ivec2(3, 0), ivec2(0, 3), ivec2(0, 3)];
    assert_eq!(assert_costs(grid.find_path(start, doubled_and_walled), 4.0).goal_index(), Some(3));
    assert_eq!(failure(grid.find_path(start, Vec::new())), Refusal::NoGoals.into());
}

#[test]
fn smoothing_cuts_no_corner_and_enters_no_swamp() {
    let corner = grid(".@./.../...").with_diagonals(Diagonals::Strict);
    let cost = corner.search(&optimal((0, 0), (2, 2)).with_smoothing()).unwrap().cost().in_cells();
    assert!((3.236..=3.415).contains(&cost), "{cost}");
    let swamp = grid("......./.99999./.99999./.99999./.......").with_diagonals(Diagonals::Strict);
    let path = swamp.search(&optimal((0, 2), (6, 2)).with_smoothing()).unwrap();
    assert!(path.cells().iter().all(|&cell| swamp.tile(cell) == Some(Tile::FLOOR)));
    assert_costs(Grid::new(9, 9).unwrap().search(&optimal((0, 0), (4, 3)).with_smoothing()), 5.0);
}

#[test]
fn big_units_need_wide_gaps() {
    let grid = grid("...@.../......./...@.../...@.../......./.......");
    let sized = |size, goal| grid.search(&optimal((0, 0), goal).with_unit(Unit::of_size(size)));
    assert_costs(sized(1, (5, 0)), 7.0);
    assert_costs(sized(2, (5, 0)), 13.0);
    assert_eq!(failure(sized(3, (4, 0))), Failure::Unreachable);
}

#[test]
fn the_biggest_unit_crosses_word_borders() {
    let tile = |cell: IVec2| if cell.x == 100 && cell.y < 70 { Tile::Wall } else { Tile::FLOOR };
    let grid = Grid::from_fn(200, 102, tile).unwrap().with_diagonals(Diagonals::Never);
    for (start, goal) in [((0, 0), (168, 0)), ((168, 0), (0, 0))] {
        assert_costs(grid.search(&optimal(start, goal).with_unit(Unit::of_size(Unit::MAX_SIZE))), 168.0 + 140.0);
    }
}

#[test]
fn a_range_holds_just_what_can_be_paid_for() {
    let range = grid("...../.@3../...@./.....").move_range(ivec2(2, 2), 2, &Unit::default()).unwrap();
    let expected = [(2, 2), (1, 2), (2, 3), (0, 2), (1, 3), (3, 3)].map(IVec2::from);
    assert_eq!(range.cells().collect::<HashSet<_>>(), expected.into());
}

#[test]
fn a_one_way_link_is_marked_and_leads_one_way() {
    let mut grid = grid("..@..");
    grid.add_link(Link::one_way(ivec2(1, 0), ivec2(3, 0), 2)).unwrap();
    let path = assert_costs(grid.find_path(ivec2(0, 0), ivec2(4, 0)), 4.0);
    let by_link: Vec<_> = path.waypoints().iter().filter(|waypoint| waypoint.travel == Travel::Link).collect();
    assert!(by_link.len() == 1 && by_link[0].cell == ivec2(3, 0));
    assert_eq!(failure(grid.find_path(ivec2(4, 0), ivec2(0, 0))), Failure::Unreachable);
}

#[test]
fn a_patch_of_swamp_leaves_the_rest_of_the_map_fast() {
    let mut grid =
        Grid::from_fn(512, 512, |cell| if cell.x == 250 && cell.y < 400 { Tile::Wall } else { Tile::FLOOR }).unwrap();
    let query = PathQuery::new(ivec2(5, 300), ivec2(500, 300)).with_search(gbfs_core::Search::Bounded(1.25));
    let before = grid.search(&query).unwrap().work().units;
    grid.fill(gbfs_core::CellRect::new(ivec2(480, 10), ivec2(500, 30)), Tile::Floor(5)).unwrap();
    assert!(grid.find_path(query.start(), query.goal().clone()).unwrap().work().units < 2 * before);
}
