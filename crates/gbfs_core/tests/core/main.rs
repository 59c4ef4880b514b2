//! The core's tests, in one program so that they link once.

mod bounds;
mod changes;
mod deliberate;
mod floors;
mod goals;
mod guide;
mod hexes;
mod layouts;
mod limits;
mod model;
mod properties;
mod random;
#[cfg(feature = "serde")]
mod saves;
mod searching;
mod shape;
mod sight;
mod sim;
mod terrain;
mod traffic;
mod turns;
mod voxels;
mod worlds;

use gbfs_core::{Diagonals, Failure, Grid, Path, PathError, PathQuery, Search, ivec2};

/// A 4-way grid from rows split by `/`.
fn grid(rows: &str) -> Grid {
    Grid::from_ascii(&rows.replace('/', "\n")).unwrap().with_diagonals(Diagonals::Never)
}

fn optimal(start: (i32, i32), goal: (i32, i32)) -> PathQuery {
    PathQuery::new(start.into(), ivec2(goal.0, goal.1)).with_search(Search::Optimal)
}

/// Every search that finds a path whenever there is one.
fn complete_searches() -> [Search; 8] {
    ["auto", "greedy", "bounded:1.5", "optimal", "plain-greedy", "breadth-first", "dijkstra", "a-star"]
        .map(|name| name.parse().unwrap())
}

#[track_caller]
fn assert_costs(outcome: Result<Path, PathError>, cells: f64) -> Path {
    let path = outcome.unwrap();
    assert!((path.cost().in_cells() - cells).abs() < 0.001, "it costs {}, not {cells}", path.cost());
    path
}

#[track_caller]
fn failure(outcome: Result<Path, PathError>) -> Failure {
    outcome.unwrap_err().reason().clone()
}

/// A corridor that winds from (0, 0) to the last row.
fn winding(side: u32) -> Grid {
    let last = side as i32 - 1;
    let is_wall = |x, y| y % 2 == 1 && x != if y % 4 == 1 { last } else { 0 };
    Grid::from_fn(
        side,
        side,
        |cell| if is_wall(cell.x, cell.y) { gbfs_core::Tile::Wall } else { gbfs_core::Tile::FLOOR },
    )
    .unwrap()
}
