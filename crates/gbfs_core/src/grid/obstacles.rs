//! Things that stand on the map for a while.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use super::{Grid, layer::Upkeep};
use crate::{geometry::rect::CellRect, map::history::ChangeKind};

#[derive(Clone, Default)]
pub(super) struct Obstacles {
    /// How many stand on each cell of the map that has any.
    pub counts: BTreeMap<[i32; 2], u32>,
    /// By its corners, how often each area was added, less how often it was removed. New cells get their counts from this.
    pub areas: BTreeMap<[[i32; 2]; 2], i64>,
    /// Those of the last [`Grid::set_obstacles`].
    pub listed: Arc<[CellRect]>,
}

impl Obstacles {
    fn note_area(&mut self, area: CellRect, change: i64) {
        let key = [area.min.into(), area.max.into()];
        let count = self.areas.remove(&key).unwrap_or(0) + change;
        if count != 0 {
            self.areas.insert(key, count);
        }
    }

    /// Counts the obstacles on the cells that a map gains, and returns all cells that are covered now.
    pub fn move_bounds(&mut self, old: CellRect, new: CellRect) -> Vec<IVec2> {
        self.counts.retain(|&cell, _| new.contains(cell.into()));
        let mut gained = BTreeMap::new();
        for (&[min, max], &count) in &self.areas {
            let cells = CellRect::new(min.into(), max.into()).intersection(new).into_iter().flat_map(CellRect::cells);
            cells
                .filter(|&cell| !old.contains(cell))
                .for_each(|cell| *gained.entry(cell.to_array()).or_insert(0) += count);
        }
        self.counts
            .extend(gained.into_iter().filter(|&(_, count)| count > 0).map(|(cell, count)| (cell, count as u32)));
        self.counts.keys().map(|&cell| cell.into()).collect()
    }
}

impl Grid {
    /// Blocks the cells of `area` that are on the map, and leaves their tiles as they are.
    ///
    /// Obstacles are counted: where two overlap, a cell is free again once both are removed.
    pub fn add_obstacle(&mut self, area: CellRect) {
        Arc::make_mut(&mut self.obstacles).note_area(area, 1);
        self.for_each_cover(area, ChangeKind::Closed, |grid, cell| {
            let count = Arc::make_mut(&mut grid.obstacles).counts.entry(cell.to_array()).or_default();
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
        Arc::make_mut(&mut self.obstacles).note_area(area, -1);
        self.for_each_cover(area, ChangeKind::Opened, |grid, cell| {
            let Some(count) = Arc::make_mut(&mut grid.obstacles).counts.get_mut(&cell.to_array()) else { return false };
            *count -= 1;
            let was_last = *count == 0;
            if was_last {
                grid.uncover(cell);
            }
            was_last
        });
    }

    /// Replaces the obstacles of the last such call with `areas`. Those from [`Grid::add_obstacle`] stay.
    ///
    /// It suits obstacles that stand for a game's own objects, since the caller need not remember where they were. The
    /// plugin calls it for its `Obstacle` entities. The order of the list plays no part.
    ///
    /// ```
    /// use gbfs_core::{CellRect, Grid, ivec2};
    ///
    /// let mut grid = Grid::new(3, 1)?;
    /// for cart in [ivec2(0, 0), ivec2(1, 0)] {
    ///     grid.set_obstacles([CellRect::from(cart)]);
    /// }
    /// assert!(grid.is_open(ivec2(0, 0)) && !grid.is_open(ivec2(1, 0)));
    /// # Ok::<(), gbfs_core::GridError>(())
    /// ```
    pub fn set_obstacles(&mut self, areas: impl Into<Arc<[CellRect]>>) {
        let new = areas.into();
        if Arc::ptr_eq(&new, &self.obstacles.listed) {
            return;
        }
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.obstacles).listed, new.clone());
        let gained = new.iter().map(|&area| (area, 1)).chain(old.iter().map(|&area| (area, -1)));
        let mut gained: Vec<(CellRect, i32)> = gained.collect();
        gained.sort_by_key(|(area, _)| [area.min, area.max].map(|corner| corner.to_array()));
        let net = |same: &[(CellRect, i32)]| (same[0].0, same.iter().map(|(_, count)| count).sum::<i32>());
        let gained = || gained.chunk_by(|one, other| one.0 == other.0).map(net);
        // New places first, so that a cell under both the old and the new one never opens in between.
        gained().for_each(|(area, count)| (0..count).for_each(|_| self.add_obstacle(area)));
        gained().for_each(|(area, count)| (count..0).for_each(|_| self.remove_obstacle(area)));
    }

    /// Removes every obstacle.
    pub fn clear_obstacles(&mut self) {
        let Obstacles { areas, listed, .. } = Arc::make_mut(&mut self.obstacles);
        (*areas, *listed) = Default::default();
        while let Some((&cell, _)) = self.obstacles.counts.first_key_value() {
            self.for_each_cover(IVec2::from(cell).into(), ChangeKind::Opened, |grid, cell| {
                grid.uncover(cell);
                true
            });
        }
    }

    fn cover(&mut self, cell: IVec2) {
        self.base.set_covered(cell, [true, self.base.board.walls.get(cell)]);
        self.base.set_blocked(cell, true, Upkeep::AtOnce);
    }

    fn uncover(&mut self, cell: IVec2) {
        Arc::make_mut(&mut self.obstacles).counts.remove(&cell.to_array());
        self.base.set_blocked(cell, self.base.board.is_wall_tile(cell), Upkeep::AtOnce);
        self.base.set_covered(cell, [false; 2]);
    }

    /// Runs `change` on the map's cells in `area`, and records the area if it says that one changed.
    fn for_each_cover(&mut self, area: CellRect, kind: ChangeKind, change: impl Fn(&mut Self, IVec2) -> bool) {
        let Some(area) = area.intersection(self.bounds()) else { return };
        if area.cells().filter(|&cell| change(self, cell)).count() > 0 {
            self.refresh_prepared(area);
            self.record(area, kind);
        }
    }
}
