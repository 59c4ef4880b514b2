//! Small maps on which pathfinders are known to go wrong.

use gbfs_core::{
    Cost, Diagonals, Failure, Grid, GridError, IVec2, Link, PathQuery, Refusal, Search, Tile, Unit, ivec2,
    reference::{Heuristic, Reference},
};

use crate::{assert_costs, complete_searches, failure, grid, optimal, winding};

const SWAMP: &str = "......./.99999./.99999./.99999./.......";
const TRAP: &str = "...../.@@@./...@./.@@@./.....";

#[test]
fn plain_greedy_pays_for_its_detour() {
    let grid = grid("........./.@@@@@@@./.......@./.@@@@@.@./.@.....@./.@.@@@@@./.@.......");
    assert_costs(grid.search(&optimal((0, 2), (8, 4))), 14.0);
    assert_costs(grid.search(&optimal((0, 2), (8, 4)).with_search(Reference::PlainGreedy(Heuristic::Manhattan))), 22.0);
}

#[test]
fn the_classic_walk_reports_its_dead_end() {
    assert_costs(grid(TRAP).search(&optimal((0, 2), (4, 2))), 8.0);
    let walk = optimal((0, 2), (4, 2)).with_search(Reference::Walk(Heuristic::Manhattan));
    assert_eq!(failure(grid(TRAP).search(&walk)), Failure::DeadEnd(vec![ivec2(0, 2), ivec2(1, 2), ivec2(2, 2)]));
}

#[test]
fn the_classic_walk_takes_the_first_of_equal_neighbours() {
    let walk = optimal((0, 0), (1, 1)).with_search(Reference::Walk(Heuristic::Manhattan));
    assert_eq!(grid("../..").search(&walk).unwrap().cells(), [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1)]);
}

#[test]
fn every_search_finds_the_one_gap() {
    for search in complete_searches() {
        let path =
            assert_costs(grid("......./@@@.@@@/.......").search(&optimal((0, 0), (6, 2)).with_search(search)), 8.0);
        assert!(path.cells().contains(&ivec2(3, 1)));
    }
}

#[test]
fn no_jump_hops_a_wall() {
    for (&rule, search) in Diagonals::ALL.iter().flat_map(|rule| complete_searches().map(|search| (rule, search))) {
        let outcome = grid("..@...").with_diagonals(rule).search(&optimal((0, 0), (5, 0)).with_search(search));
        assert_eq!(failure(outcome), Failure::Unreachable);
    }
}

#[test]
fn each_rule_has_its_own_cost() {
    for (&rule, cost) in Diagonals::ALL.iter().zip([6.0, 5.414, 4.828, 3.414]) {
        assert_costs(grid("..@./.@../....").with_diagonals(rule).search(&optimal((0, 0), (3, 1))), cost);
    }
}

#[test]
fn auto_heeds_costs() {
    for (rule, cost) in [(Diagonals::Never, 10.0), (Diagonals::Strict, 8.828)] {
        let grid = grid(SWAMP).with_diagonals(rule);
        assert_costs(grid.search(&optimal((0, 2), (6, 2))), cost);
        assert!(grid.find_path(ivec2(0, 2), ivec2(6, 2)).unwrap().cost().in_cells() <= 1.25 * cost);
    }
}

#[test]
fn open_ground_is_crossed_straight() {
    let grid = Grid::new(6, 6).unwrap();
    assert_costs(grid.find_path(ivec2(5, 5), ivec2(1, 1)), 5.657);
    assert_costs(grid.find_path(ivec2(1, 1), ivec2(5, 5)), 5.657);
    assert!(grid.find_path(ivec2(0, 2), ivec2(5, 2)).unwrap().cells().iter().all(|cell| cell.y == 2));
}

#[test]
fn the_start_may_be_the_goal() {
    for search in complete_searches().into_iter().chain(["walk".parse().unwrap()]) {
        let query = optimal((1, 1), (1, 1)).with_search(search);
        assert_eq!(assert_costs(grid(".../.../...").search(&query), 0.0).cells(), [ivec2(1, 1)]);
        assert_eq!(failure(grid(".../.@./...").search(&query)), Failure::StartBlocked);
    }
}

#[test]
fn word_borders_and_swapped_axes_change_nothing() {
    for width in [11, 63, 64, 65, 127, 128, 129, 511, 512, 513, 1100] {
        for turn in [|cell| cell, |cell: IVec2| ivec2(cell.y, cell.x)] {
            let size = turn(ivec2(width, 3)).as_uvec2();
            let tile = |cell| if turn(cell).x == 4 && turn(cell).y < 2 { Tile::Wall } else { Tile::FLOOR };
            let grid = Grid::from_fn(size.x, size.y, tile).unwrap().with_diagonals(Diagonals::Never);
            let far = turn(ivec2(width - 1, 0)).into();
            assert_costs(grid.search(&optimal((0, 0), far)), f64::from(width + 3));
            assert_costs(grid.search(&optimal(far, (0, 0))), f64::from(width + 3));
        }
    }
}

#[test]
fn cells_outside_the_map_are_refused() {
    let mut grid = grid("..../....");
    for outside in [(4, 0), (-1, 0), (0, 2), (i32::MAX, 0), (i32::MIN, i32::MIN)] {
        for search in complete_searches() {
            assert_eq!(
                failure(grid.search(&optimal(outside, (0, 0)).with_search(search.clone()))),
                Failure::OutOfBounds
            );
            assert_eq!(failure(grid.search(&optimal((0, 0), outside).with_search(search))), Failure::OutOfBounds);
        }
        assert_eq!(grid.set_tile(outside.into(), Tile::Wall), Err(GridError::OutOfBounds(outside.into())));
        assert!(!grid.line_of_sight(IVec2::ZERO, outside.into()) && !grid.connected(IVec2::ZERO, outside.into()));
    }
    assert_eq!(grid, crate::grid("..../...."));
}

#[test]
fn earlier_searches_leave_no_trace() {
    let (small, others) = (grid(TRAP), [winding(9), winding(41), winding(17)]);
    let first = small.find_path(ivec2(0, 2), ivec2(4, 2));
    for round in 0..70_000 {
        if round % 1000 == 0 {
            others[round / 1000 % 3].find_path(IVec2::ZERO, ivec2(8, 8)).unwrap();
        }
        assert_eq!(small.find_path(ivec2(0, 2), ivec2(4, 2)), first);
    }
}

#[test]
fn greedy_does_the_least_work() {
    let tile = |cell: IVec2| if cell.x == 30 && cell.y < 40 { Tile::Wall } else { Tile::FLOOR };
    let grid = Grid::from_fn(64, 64, tile).unwrap();
    let expanded = ["greedy", "plain-greedy", "a-star", "breadth-first"].map(|name| {
        let search: Search = name.parse().unwrap();
        grid.search(&optimal((2, 30), (60, 30)).with_search(search)).unwrap().work().expanded
    });
    assert!(expanded.is_sorted() && expanded[0] < 20, "{expanded:?}");
}

#[test]
fn a_custom_heuristic_steers() {
    let by_the_top = Heuristic::custom(|cell, goal| Cost::from(cell.manhattan_distance(goal) + 9 * cell.y as u32));
    let query = optimal((0, 2), (4, 2)).with_search(Reference::PlainGreedy(by_the_top));
    assert!(grid(TRAP).search(&query).unwrap().cells().contains(&ivec2(2, 0)));
}

#[test]
fn a_custom_search_is_checked_and_priced() {
    let returning = |cells: &'static [(i32, i32)]| {
        let search = Reference::custom(|_, _, _| Some(cells.iter().map(|&cell| cell.into()).collect()));
        grid(".5.").search(&optimal((0, 0), (2, 0)).with_search(search))
    };
    assert_costs(returning(&[(0, 0), (1, 0), (2, 0)]), 6.0);
    assert_eq!(failure(returning(&[(0, 0), (2, 0)])), Refusal::IllegalPath(ivec2(2, 0)).into());
    assert_eq!(failure(returning(&[(0, 0), (i32::MIN, 0), (2, 0)])), Refusal::IllegalPath(ivec2(i32::MIN, 0)).into());
    assert_eq!(failure(returning(&[])), Refusal::IllegalPath(IVec2::ZERO).into());
}

#[test]
fn settings_that_cannot_be_honoured_are_refused() {
    let mut grid = grid(TRAP);
    let query = || PathQuery::new(ivec2(0, 2), ivec2(4, 2));
    let is_refused = |grid: &Grid, query: PathQuery| matches!(failure(grid.search(&query)), Failure::Refused(_));
    for bound in [0.99, f32::NAN, -1.0] {
        assert!(is_refused(&grid, query().with_search(Search::Bounded(bound))));
    }
    assert_costs(grid.search(&query().with_search(Search::Bounded(f32::INFINITY))), 8.0);
    for size in [0, Unit::MAX_SIZE + 1] {
        assert!(is_refused(&grid, query().with_unit(Unit::of_size(size))));
    }

    for option in [PathQuery::with_snap, PathQuery::with_partial, PathQuery::with_smoothing] {
        assert!(is_refused(&grid, option(query().with_search(Reference::Dijkstra))));
    }
    grid.add_link(Link::two_way(ivec2(0, 0), ivec2(4, 4), 1)).unwrap();
    assert!(is_refused(&grid, query().with_search(Reference::Dijkstra)));
}

#[test]
fn searches_are_read_by_name() {
    for search in complete_searches() {
        assert_eq!(search.to_string().parse(), Ok(search));
    }
    for bad in ["fast", "bounded:0.5", "bounded:", "bounded:NaN"] {
        assert!(bad.parse::<Search>().unwrap_err().to_string().contains("greedy"));
    }
}

/// A change to the searches may change this sum. A change of machine or compiler must not.
#[test]
fn paths_are_the_same_on_every_machine() {
    let is_wall = |cell: IVec2| (cell.x * 7 + cell.y * cell.y * 3 + cell.x * cell.y) % 11 < 2;
    let mut grid = Grid::from_fn(90, 70, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap();
    let mut sum = 0_u32;
    for _ in 0..2 {
        for (search, y) in complete_searches().into_iter().cycle().zip(0..70) {
            let outcome = grid.search(&optimal((y % 9, y), (89 - y % 7, 69 - y)).with_search(search));
            for cell in outcome.iter().flat_map(|path| path.cells()) {
                sum = sum.wrapping_mul(31).wrapping_add((cell.y * 90 + cell.x) as u32);
            }
        }
        grid.build_guide();
    }
    assert_eq!(sum, 2_400_665_150);
}
