//! Things that stand on the map for a while.

use std::sync::Arc;

use glam::IVec2;

use super::{Grid, edit::Upkeep};
use crate::{geometry::rect::CellRect, map::history::ChangeKind};

impl Grid {
    /// Blocks the cells of `area` that are on the map, and leaves their tiles as they are.
    ///
    /// Obstacles are counted: where two overlap, a cell is free again once both are removed. They
    /// stay out of saves.
    pub fn add_obstacle(&mut self, area: CellRect) {
        self.for_each_cover(area, ChangeKind::Closed, |grid, cell| {
            let count = grid.obstacles.entry(cell.to_array()).or_default();
            *count += 1;
            let is_first = *count == 1;
            if is_first {
                grid.cover(cell);
            }
            is_first
        });
    }

    /// Takes back one [`Grid::add_obstacle`].
    pub fn remove_obstacle(&mut self, area: CellRect) {
        self.for_each_cover(area, ChangeKind::Opened, |grid, cell| {
            let Some(count) = grid.obstacles.get_mut(&cell.to_array()) else { return false };
            *count -= 1;
            let was_last = *count == 0;
            if was_last {
                grid.uncover(cell);
            }
            was_last
        });
    }

    /// Removes every obstacle.
    pub fn clear_obstacles(&mut self) {
        while let Some((&cell, _)) = self.obstacles.first_key_value() {
            let cell = IVec2::from(cell);
            self.uncover(cell);
            self.history.record(cell.into(), ChangeKind::Opened);
        }
    }

    fn cover(&mut self, cell: IVec2) {
        let board = Arc::make_mut(&mut self.board);
        Arc::make_mut(&mut board.covered).set(cell, [true, board.walls.get(cell)]);
        self.set_blocked(cell, true, Upkeep::AtOnce);
    }

    fn uncover(&mut self, cell: IVec2) {
        self.obstacles.remove(&cell.to_array());
        self.set_blocked(cell, self.board.is_wall_tile(cell), Upkeep::AtOnce);
        Arc::make_mut(&mut Arc::make_mut(&mut self.board).covered).set(cell, [false; 2]);
    }

    /// Runs `change` on the map's cells in `area`, and records the area if it says that one changed.
    fn for_each_cover(&mut self, area: CellRect, kind: ChangeKind, change: impl Fn(&mut Self, IVec2) -> bool) {
        let Some(area) = area.intersection(self.bounds()) else { return };
        if area.cells().filter(|&cell| change(self, cell)).count() > 0 {
            self.history.record(area, kind);
        }
    }
}
