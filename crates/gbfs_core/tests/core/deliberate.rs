//! Paths that look as if somebody chose them, and answers that once went wrong.

use gbfs_core::{
    CellRect, Diagonals, Goal, Grid, IVec2, Link, Mask, PathCursor, PathQuery, Reach, Refusal, Search, Tile, Unit,
    ivec2,
};

use crate::{assert_costs, failure, grid, optimal};

#[test]
fn auto_stays_greedy_only_while_it_can_prove_its_bound() {
    let trap = grid("........./.@@@@@@@./.......@./.@@@@@.@./.@.....@./.@.@@@@@./.@.......");
    let by = |grid: &Grid, search, goal| grid.search(&optimal((0, 2), goal).with_search(search)).unwrap();
    assert!(by(&trap, Search::Auto, (8, 4)).cost().in_cells() <= 1.25 * 14.0);

    let pillars = grid("........../........../...@....../.......@../..........").with_diagonals(Diagonals::Strict);
    assert_eq!(by(&pillars, Search::Auto, (9, 2)), by(&pillars, Search::Greedy, (9, 2)));
}

#[test]
fn a_buried_cost_changes_no_path() {
    let plain = grid("@...../..@.../..@.../......").with_diagonals(Diagonals::Strict);
    let mut buried = plain.clone();
    buried.set_tiles([Tile::Floor(7), Tile::Wall].map(|tile| (IVec2::ZERO, tile))).unwrap();
    assert_eq!(buried, plain);
    assert_eq!(buried.find_path(ivec2(0, 2), ivec2(5, 1)), plain.find_path(ivec2(0, 2), ivec2(5, 1)));
}

#[test]
fn a_wall_on_an_opened_cell_cuts_nothing() {
    let key_holder = Unit::default().with_mask(Mask::new().with_opened([IVec2::X]));
    let cuts = |unit| grid("...").would_disconnect(&[IVec2::X], &[IVec2::ZERO], ivec2(2, 0), unit);
    assert_eq!([cuts(&key_holder), cuts(&Unit::default())], [Ok(false), Ok(true)]);
}

#[test]
fn a_mask_says_whether_it_opens_walls_or_obstacles() {
    let masks = [Mask::with_opened, Mask::with_opened_walls, Mask::with_opened_obstacles];
    let passes = |grid: &Grid| {
        masks.map(|open| {
            let unit = Unit::default().with_mask(open(Mask::new(), [IVec2::X]));
            grid.search(&optimal((0, 0), (2, 0)).with_unit(unit)).is_ok()
        })
    };
    let mut door = grid(".@.");
    assert_eq!(passes(&door), [true, true, false]);
    door.add_obstacle(IVec2::X.into());
    assert_eq!(passes(&door), [true, false, false]);
    door.set_tile(IVec2::X, Tile::FLOOR).unwrap();
    assert_eq!(passes(&door), [true, false, true]);
}

#[test]
fn an_edit_under_an_obstacle_gives_a_new_version() {
    let mut grid = grid("...");
    grid.add_obstacle(IVec2::X.into());
    for tile in [Tile::Wall, Tile::FLOOR] {
        let before = grid.version();
        grid.set_tile(IVec2::X, tile).unwrap();
        assert_ne!(grid.version(), before);
    }
}

#[test]
fn with_cheap_diagonals_a_column_is_walked_straight() {
    let (mut grid, unit) = (Grid::new(15, 15).unwrap(), Unit::default());
    grid.set_diagonal_cost(1.0).unwrap();
    let column = [7, 6, 5].map(|y| ivec2(7, y));
    assert_eq!(grid.move_range(column[0], 4, &unit).unwrap().path_to(column[2]).unwrap().cells(), column);
    assert_eq!(grid.distance_field(column[2], &unit).unwrap().next_step(&grid, column[0]).unwrap().to, column[1]);
}

#[test]
fn a_query_can_ask_for_the_fewest_turns() {
    let path = assert_costs(grid("..../..../.@../..@.").search(&optimal((0, 3), (3, 3)).with_fewest_turns()), 7.0);
    assert_eq!(path.waypoints().len(), 2 + 2);
}

#[test]
fn a_smoothed_line_can_keep_a_body_clear() {
    let mut grid = grid("...../...@.").with_diagonals(Diagonals::Strict);
    let query = optimal((0, 1), (4, 0));
    let lines = |query: PathQuery| grid.search(&query).unwrap().waypoints().len() - 1;
    assert_eq!([0.1, 0.2].map(|radius| lines(query.clone().with_clearance(radius))), [1, 2]);
    for radius in [-0.1, 0.6] {
        assert_eq!(failure(grid.search(&query.clone().with_clearance(radius))), Refusal::BodyRadius(radius).into());
    }

    grid.set_tile(ivec2(3, 1), Tile::FLOOR).unwrap();
    let (path, checked) = (grid.search(&query.with_clearance(0.3)).unwrap(), grid.version());
    grid.set_tile(ivec2(3, 1), Tile::Wall).unwrap();
    assert!(grid.cuts(&path, PathCursor::default(), &Unit::default(), checked));
}

#[test]
fn a_unit_flees_past_a_niche() {
    let mut grid = grid("@@@.@@@@@@@@/....@@@@@@@@/@@.@@@@@@@@@/@@..........");
    let end = |grid: &Grid| {
        let threat = grid.distance_field(ivec2(0, 1), &Unit::default()).unwrap();
        threat.flee_path(grid, ivec2(2, 1), 20).unwrap().end()
    };
    assert_eq!(end(&grid), ivec2(11, 3));
    grid.set_tile(ivec2(2, 2), Tile::Wall).unwrap();
    assert_eq!(end(&grid), ivec2(3, 0));
    grid.add_link(Link::one_way(ivec2(2, 1), ivec2(2, 3), 2)).unwrap();
    assert_eq!(end(&grid), ivec2(11, 3));
}

#[test]
fn a_goal_can_be_next_to_a_building() {
    let building = CellRect::new(ivec2(3, 0), ivec2(5, 2));
    let path = grid("...@@@/...@@@/...@@@").find_path(ivec2(0, 2), Goal::Near(building, Reach::NextTo));
    assert_eq!(path.unwrap().end(), ivec2(2, 2));
}
