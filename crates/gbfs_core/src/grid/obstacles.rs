//! Things that stand on the map for a while.

use std::collections::BTreeMap;

use glam::IVec2;

use super::Grid;
use crate::{geometry::rect::CellRect, map::history::ChangeKind};

/// The cells that obstacles cover.
#[derive(Clone, Debug, Default)]
pub(super) struct Obstacles(BTreeMap<[i32; 2], Cover>);

#[derive(Clone, Copy, Debug)]
struct Cover {
    count: u32,
    wall_beneath: bool,
}

impl Obstacles {
    /// Whether the tile is a wall, if an obstacle hides it.
    pub fn wall_beneath(&self, cell: IVec2) -> Option<bool> {
        self.0.get(&cell.to_array()).map(|cover| cover.wall_beneath)
    }

    /// Takes the edit of a tile that an obstacle hides, and says whether one does.
    pub fn set_beneath(&mut self, cell: IVec2, wall: bool) -> bool {
        self.0.get_mut(&cell.to_array()).map(|cover| cover.wall_beneath = wall).is_some()
    }
}

impl Grid {
    /// Blocks the cells of `area` that are on the map, and leaves their tiles as they are.
    ///
    /// Obstacles are counted: where two overlap, a cell is free again once both are removed. They
    /// stay out of saves.
    pub fn add_obstacle(&mut self, area: CellRect) {
        self.for_each_cover(area, ChangeKind::Closed, |grid, cell| {
            let first = Cover { count: 0, wall_beneath: grid.board.walls.get(cell) };
            grid.obstacles.0.entry(cell.to_array()).or_insert(first).count += 1;
            grid.set_covered(cell, true)
        });
    }

    /// Takes back one [`Grid::add_obstacle`].
    pub fn remove_obstacle(&mut self, area: CellRect) {
        self.for_each_cover(area, ChangeKind::Opened, |grid, cell| {
            let Some(cover) = grid.obstacles.0.get_mut(&cell.to_array()) else { return false };
            cover.count -= 1;
            cover.count == 0 && grid.uncover(cell)
        });
    }

    /// Removes every obstacle.
    pub fn clear_obstacles(&mut self) {
        while let Some((&cell, _)) = self.obstacles.0.first_key_value() {
            let cell = IVec2::from(cell);
            self.for_each_cover(cell.into(), ChangeKind::Opened, Self::uncover);
        }
    }

    fn uncover(&mut self, cell: IVec2) -> bool {
        let cover = self.obstacles.0.remove(&cell.to_array());
        cover.is_some_and(|cover| self.set_covered(cell, cover.wall_beneath))
    }

    /// Runs `change` on the map's cells in `area`, and records the area if it says that one changed.
    fn for_each_cover(&mut self, area: CellRect, kind: ChangeKind, change: impl Fn(&mut Self, IVec2) -> bool) {
        let Some(area) = area.intersection(self.bounds()) else { return };
        if area.cells().filter(|&cell| change(self, cell)).count() > 0 {
            self.history.record(area, kind);
        }
    }
}
