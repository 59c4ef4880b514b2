//! The jump-point search of `grid_pathfinding`. It moves 4-way, or 8-way with corners cut, and knows no costs.

use gbfs_core::{Diagonals, IVec2, ivec2};
use grid_pathfinding::PathingGrid;
use grid_util::{grid::ValueGrid, point::Point};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
};

pub fn grid_pathfinding() -> Contender {
    let set_up = |BenchMap { grid, .. }: &BenchMap| -> Box<dyn Pathfinder> {
        let mut own = PathingGrid::new(grid.size().x as usize, grid.size().y as usize, false);
        own.allow_diagonal_move = grid.diagonals() != Diagonals::Never;
        grid.bounds().cells().filter(|&cell| !grid.is_open(cell)).for_each(|cell| own.grid.set(cell.x, cell.y, true));
        own.initialize();
        own.generate_components();
        Box::new(own)
    };
    Contender { name: "grid_pathfinding".into(), is_ours: false, set_up: Box::new(set_up) }
}

impl Pathfinder for PathingGrid {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        let [start, goal] = [query.start, query.goal].map(|cell| Point::new(cell.x, cell.y));
        let (path, time) = timed(|| self.get_path_single_goal(start, goal, false));
        let cells = path.map(|points| points.iter().map(|point| ivec2(point.x, point.y)).collect());
        (Answer { cells, expanded: None }, time)
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        self.set(cell.x, cell.y, is_wall);
        self.update();
    }
}
