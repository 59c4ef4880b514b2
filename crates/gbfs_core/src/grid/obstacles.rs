//! Things that stand on the map for a while.

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec2, Mat2, Quat, UVec2, Vec3};

use super::{Grid, layer::Upkeep};
use crate::{
    geometry::{layout::GridLayout, rect::CellRect},
    map::history::ChangeKind,
};

#[derive(Clone, Default)]
pub(super) struct Obstacles {
    /// How many stand on each cell of the map that has any.
    pub counts: BTreeMap<[i32; 2], u32>,
    /// How many of those let sight through.
    pub clear_counts: BTreeMap<[i32; 2], u32>,
    /// By its corners, how often each area was added, less how often it was removed. New cells get their counts from this.
    pub areas: BTreeMap<[[i32; 2]; 2], i64>,
    /// Those of the last [`Grid::set_obstacles`], and of the last [`Grid::set_see_through_obstacles`].
    pub listed: [Arc<[CellRect]>; 2],
}

/// What an obstacle blocks. It is the index of its list.
#[derive(Clone, Copy, PartialEq)]
enum Blocks {
    StepsAndSight,
    Steps,
}

impl Obstacles {
    fn note_area(&mut self, area: CellRect, change: i64) {
        let key = [area.min.into(), area.max.into()];
        let count = self.areas.remove(&key).unwrap_or(0) + change;
        if count != 0 {
            self.areas.insert(key, count);
        }
    }

    /// With those that let sight through in their list alone, and not counted.
    #[cfg(feature = "serde")]
    pub fn without_clear_ones(&self) -> Self {
        let mut rest = self.clone();
        self.clear_counts
            .iter()
            .for_each(|(&cell, &count)| _ = change_count(&mut rest.counts, cell.into(), -(count as i32)));
        self.listed[Blocks::Steps as usize].iter().for_each(|&area| rest.note_area(area, -1));
        rest
    }

    /// Counts the obstacles on the cells that a map gains, and forgets the cells that it loses.
    pub fn move_bounds(&mut self, [old, new]: [CellRect; 2]) {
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
    }
}

/// Changes a count, which never falls below zero.
fn change_count(counts: &mut BTreeMap<[i32; 2], u32>, cell: IVec2, by: i32) -> u32 {
    let count = counts.remove(&cell.to_array()).unwrap_or(0).saturating_add_signed(by);
    counts.extend((count > 0).then_some((cell.to_array(), count)));
    count
}

impl Grid {
    /// Blocks the cells of `area` that are on the map, and leaves their tiles as they are.
    ///
    /// Obstacles are counted: where two overlap, a cell is free again once both are removed. One lies on the level that its
    /// middle is on, and reaches over a seam.
    pub fn add_obstacle(&mut self, area: CellRect) {
        self.count_obstacle(area, Blocks::StepsAndSight, 1);
    }

    /// Takes back one [`Grid::add_obstacle`].
    pub fn remove_obstacle(&mut self, area: CellRect) {
        self.count_obstacle(area, Blocks::StepsAndSight, -1);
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
        self.set_list(areas.into(), Blocks::StepsAndSight);
    }

    /// Like [`Grid::set_obstacles`], with a list of its own for those that don't block sight, such as tables.
    pub fn set_see_through_obstacles(&mut self, areas: impl Into<Arc<[CellRect]>>) {
        self.set_list(areas.into(), Blocks::Steps);
    }

    /// The areas that a rectangle of `size` cells covers, with its middle at a world position. It is turned by the part of
    /// `rotation` that is about the layout's normal, and covers a cell if it covers that cell's centre.
    ///
    /// ```
    /// use gbfs_core::{CellRect, Grid, GridLayout, ivec2, uvec2};
    /// use glam::Quat;
    ///
    /// let (grid, layout) = (Grid::new(5, 5)?, GridLayout::xy(1.0));
    /// let upright = Quat::from_rotation_z(90_f32.to_radians());
    /// let areas = grid.cover(&layout, uvec2(3, 1), layout.cell_to_world(ivec2(2, 2)), upright);
    /// assert!(areas.into_iter().flat_map(CellRect::cells).eq([1, 2, 3].map(|y| ivec2(2, y))));
    /// # Ok::<(), gbfs_core::GridError>(())
    /// ```
    pub fn cover(&self, layout: &GridLayout, size: UVec2, middle: Vec3, rotation: Quat) -> Vec<CellRect> {
        let point = layout.world_to_point(middle);
        let Some((home, overhang)) = layout.point_to_cell(point).zip(size.checked_sub(UVec2::ONE)) else {
            return Vec::new();
        };
        let unturned = layout.unturned(rotation);
        if overhang == UVec2::ZERO || unturned.abs() == Mat2::IDENTITY {
            let anchor = match layout.hexes() {
                Some(_) => Some(home.saturating_sub_unsigned(overhang / 2)),
                None => layout.point_to_cell(point - overhang.as_vec2() / 2.0),
            };
            return Vec::from_iter(anchor.map(|min| CellRect::new(min, min.saturating_add_unsigned(overhang))));
        }
        let half = size.as_vec2() / 2.0 * layout.cell_spacing();
        let reach =
            (unturned.inverse().abs() * half / layout.cell_spacing()).ceil().as_ivec2().saturating_add(IVec2::ONE);
        let near = CellRect::new(home.saturating_sub(reach), home.saturating_add(reach));
        let is_covered = |&cell: &IVec2| {
            // A centre that lies on an edge counts on one side only.
            let inside = unturned * (layout.cell_to_point(cell) - point - 1e-3);
            cell == home || inside.abs().cmplt(half).all()
        };
        let (topology, level) = (self.topology(), self.topology().level_around(home));
        let around = CellRect { min: level.min - topology.period() / 2, max: level.max + topology.period() / 2 };
        let cells = near.intersection(around).into_iter().flat_map(CellRect::cells).filter(is_covered);
        cells.map(|cell| topology.wrapped(home, cell).into()).collect()
    }

    /// The cells of these obstacles that no other stands on.
    pub fn cells_under_only(&self, areas: &[CellRect]) -> Vec<IVec2> {
        let parts = areas.iter().flat_map(|&area| self.topology().parts(area.middle(), area));
        let is_alone = |cell: &IVec2| self.obstacles.counts.get(&cell.to_array()) == Some(&1);
        parts.flat_map(CellRect::cells).filter(is_alone).collect()
    }

    /// Removes every obstacle.
    pub fn clear_obstacles(&mut self) {
        let Obstacles { counts, .. } = Arc::unwrap_or_clone(std::mem::take(&mut self.obstacles));
        counts.into_keys().for_each(|cell| self.count_on_cells(IVec2::from(cell).into(), Blocks::StepsAndSight, 0));
    }

    /// Takes all obstacles off the map for a change to its shape, and puts them back.
    pub(super) fn replacing_obstacles(&mut self, reshape: impl FnOnce(&mut Self)) {
        let clear = self.take_see_through_obstacles();
        let Obstacles { areas, listed, .. } = Obstacles::clone(&self.obstacles);
        self.clear_obstacles();
        reshape(self);
        for ([min, max], count) in areas.into_iter().filter(|&(_, count)| count > 0) {
            self.count_obstacle(CellRect::new(min.into(), max.into()), Blocks::StepsAndSight, count as i32);
        }
        Arc::make_mut(&mut self.obstacles).listed = listed;
        self.set_see_through_obstacles(clear);
    }

    pub(super) fn take_see_through_obstacles(&mut self) -> Arc<[CellRect]> {
        let areas = self.obstacles.listed[Blocks::Steps as usize].clone();
        self.set_see_through_obstacles([]);
        areas
    }

    fn set_list(&mut self, new: Arc<[CellRect]>, blocks: Blocks) {
        let old = self.obstacles.listed[blocks as usize].clone();
        if Arc::ptr_eq(&new, &old) || new.is_empty() && old.is_empty() {
            return;
        }
        Arc::make_mut(&mut self.obstacles).listed[blocks as usize] = new.clone();
        let gained = new.iter().map(|&area| (area, 1)).chain(old.iter().map(|&area| (area, -1)));
        let mut gained: Vec<(CellRect, i32)> = gained.collect();
        gained.sort_by_key(|(area, _)| [area.min, area.max].map(|corner| corner.to_array()));
        let net = |same: &[(CellRect, i32)]| (same[0].0, same.iter().map(|(_, count)| count).sum::<i32>());
        let gained = || gained.chunk_by(|one, other| one.0 == other.0).map(net);
        // New places first, so that a cell under both the old and the new one never opens in between.
        for (area, count) in gained().filter(|&(_, count)| count > 0).chain(gained().filter(|&(_, count)| count < 0)) {
            self.count_obstacle(area, blocks, count);
        }
    }

    fn count_obstacle(&mut self, area: CellRect, blocks: Blocks, by: i32) {
        Arc::make_mut(&mut self.obstacles).note_area(area, by.into());
        self.topology().parts(area.middle(), area).for_each(|part| self.count_on_cells(part, blocks, by));
    }

    /// Takes an area of the map, and records it if a cell has changed.
    fn count_on_cells(&mut self, area: CellRect, blocks: Blocks, by: i32) {
        let mut has_changed = false;
        for cell in area.cells() {
            let Obstacles { counts, clear_counts, .. } = Arc::make_mut(&mut self.obstacles);
            let count = change_count(counts, cell, by);
            let is_clear =
                change_count(clear_counts, cell, if blocks == Blocks::Steps { by } else { 0 }) >= count.max(1);
            let (is_wall, [is_tile_clear, is_tile_opaque, was_clear]) =
                (self.base.board.is_wall_tile(cell), self.base.board.sight.get(cell));
            has_changed |= self.base.set_covered(cell, [count > 0, count > 0 && is_wall]) || is_clear != was_clear;
            self.base.set_blocked(cell, count > 0 || is_wall, Upkeep::AtOnce);
            if is_clear != was_clear {
                Arc::make_mut(&mut self.base.board_mut().sight).set(cell, [is_tile_clear, is_tile_opaque, is_clear]);
            }
        }
        if has_changed {
            self.refresh_prepared(area);
            self.record(area, if by > 0 { ChangeKind::Closed } else { ChangeKind::Opened });
        }
    }
}
