//! Growing, shrinking and sliding a map.

use std::sync::Arc;

use glam::IVec2;

use super::{Grid, barriers::draft_barrier, layer::Layer};
use crate::{
    geometry::{limits::MAX_COORDINATE, rect::CellRect},
    map::{board::Board, costs::Costs, plane::Plane},
    model::{error::GridError, tile::Tile},
};

impl Grid {
    /// A grid over any rectangle, which may start below zero. It asks `tile_at` for each cell, row by row.
    pub fn from_bounds(bounds: CellRect, tile_at: impl FnMut(IVec2) -> Tile) -> Result<Self, GridError> {
        draft(bounds, None, tile_at).map(Self::from_draft)
    }

    /// Grows, shrinks or slides the map, and asks `tile_at` for each cell that is new. It takes a pass over the map.
    ///
    /// Cells keep their coordinates, so paths, fields and obstacles carry on. What lies outside the new bounds is
    /// dropped, with the links, barriers and portals that touch it. An obstacle counts again when the map reaches it.
    ///
    /// ```
    /// use gbfs_core::{CellRect, Grid, Tile, ivec2};
    ///
    /// let mut grid = Grid::new(16, 16)?;
    /// grid.set_bounds(CellRect::new(ivec2(-16, 0), ivec2(15, 15)), |_| Tile::FLOOR)?;
    /// assert_eq!(grid.find_path(ivec2(2, 0), ivec2(-8, 0))?.cost(), 10.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_bounds(&mut self, bounds: CellRect, tile_at: impl FnMut(IVec2) -> Tile) -> Result<(), GridError> {
        let old = self.bounds();
        if bounds == old {
            return Ok(());
        } else if !self.topology().is_flat() || self.base.board.voxels.is_some() {
            return Err(GridError::FixedShape);
        }
        let mut draft = draft(bounds, Some(&self.base.board), tile_at)?.with_rules_of(&self.base.board);
        for link in self.links().filter(|link| !bounds.holds(CellRect::new(link.from, link.to))) {
            Arc::make_mut(&mut draft.links).remove(link.from, link.to, self.topology());
        }
        for barrier in self.barriers().filter(|barrier| barrier.cells().iter().all(|&cell| bounds.contains(cell))) {
            draft_barrier(&mut draft, barrier)?;
        }
        let clear_obstacles = self.take_see_through_obstacles();
        for cell in (0..2).flat_map(|bit| self.base.board.sight.cells(bit)).filter(|&cell| bounds.contains(cell)) {
            Arc::make_mut(&mut draft.sight).set(cell, self.base.board.sight.get(cell));
        }
        for cell in Arc::make_mut(&mut self.obstacles).move_bounds(old, bounds) {
            let is_wall = draft.walls.get(cell);
            Arc::make_mut(&mut draft.covered).set(cell, [true, is_wall]);
            if !is_wall {
                draft.set_blocked(cell, true);
            }
        }
        if !self.kinds.is_empty() {
            self.kinds = Arc::new(bounds.cells().map(|cell| self.kind(cell).unwrap_or_default()).collect());
        }
        self.move_overlays(bounds);
        self.portals.retain(|portal| bounds.contains(portal.entrance()));
        self.base = Layer::new(draft);
        self.prepare_anew(|_| true);
        self.set_see_through_obstacles(clear_obstacles);
        self.history.forget(self.base.board.digest());
        Ok(())
    }
}

pub(super) fn check_bounds(bounds: CellRect) -> Result<(), GridError> {
    let any_map = CellRect::from(IVec2::ZERO).grown(MAX_COORDINATE);
    match [bounds.min, bounds.max].into_iter().find(|&corner| !any_map.contains(corner)) {
        Some(corner) => Err(GridError::TooFarOut(corner)),
        None => Grid::check_size(bounds.size().x as u32, bounds.size().y as u32),
    }
}

/// The tiles of `old` where it has them, and elsewhere those of `tile_at`.
pub(super) fn draft(
    bounds: CellRect,
    old: Option<&Board>,
    mut tile_at: impl FnMut(IVec2) -> Tile,
) -> Result<Board, GridError> {
    check_bounds(bounds)?;
    let kept = |cell| old.filter(|old| old.contains(cell));
    // 0 stands for a new wall, which has no cost beneath it yet.
    let mut costs = Vec::with_capacity(bounds.size().element_product() as usize + 1);
    for cell in bounds.cells() {
        costs.push(match kept(cell).map_or_else(|| tile_at(cell), |old| Tile::Floor(old.cost(cell))) {
            Tile::Wall => 0,
            Tile::Floor(0) => return Err(GridError::ZeroCost(cell)),
            Tile::Floor(cost) => cost,
        });
    }
    let mut walls = Plane::from_fn(bounds, |index| costs[index] == 0);
    if let Some((old, shared)) = old.and_then(|old| Some((old, old.bounds().intersection(bounds)?))) {
        shared
            .cells()
            .filter(|&cell| old.walls.get(cell) && old.is_wall_tile(cell))
            .for_each(|cell| walls.set(cell, true));
    }
    Ok(Board::draft(bounds, walls, Costs::from_cells(costs)))
}
