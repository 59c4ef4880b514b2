//! Growing, shrinking and sliding a map.

use std::sync::Arc;

use glam::IVec2;

use super::{Grid, prepared::Prepared};
use crate::{
    geometry::{digest::Digest, limits::MAX_COORDINATE, rect::CellRect},
    map::{
        barriers::Edges,
        board::{Board, CellState},
        costs::{Costs, Tally},
        plane::Plane,
        regions::zones_in,
    },
    model::{
        class::{Overlay, TerrainKind},
        error::GridError,
        tile::Tile,
    },
};

/// Stands among costs for a new wall, which has no cost beneath it yet.
const WALL: u8 = 0;

impl Grid {
    /// A grid over any rectangle, which may start below zero. It asks `tile_at` for each cell, row by row.
    pub fn from_bounds(bounds: CellRect, tile_at: impl FnMut(IVec2) -> Tile) -> Result<Self, GridError> {
        draft(bounds, tile_at).map(Self::from_draft)
    }

    /// Grows, shrinks or slides the map, and asks `tile_at` for each new cell, row by row. The others are only copied.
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
    pub fn set_bounds(&mut self, bounds: CellRect, mut tile_at: impl FnMut(IVec2) -> Tile) -> Result<(), GridError> {
        let old = self.bounds();
        if bounds == old {
            return Ok(());
        } else if !self.topology().is_flat() || self.base.board.voxels.is_some() {
            return Err(GridError::FixedShape);
        }
        check_bounds(bounds)?;
        let mut gained = Vec::from_iter(bounds.without(old).into_iter().map(|area| (area, Vec::new())));
        for y in bounds.min.y..=bounds.max.y {
            for (area, costs) in gained.iter_mut().filter(|(area, _)| (area.min.y..=area.max.y).contains(&y)) {
                costs.extend(costs_of(CellRect::new(area.min.with_y(y), area.max.with_y(y)), &mut tile_at)?);
            }
        }

        let clear_obstacles = self.take_see_through_obstacles();
        Arc::make_mut(&mut self.obstacles).move_bounds([old, bounds]);
        Arc::make_mut(&mut self.kinds).move_bounds([old, bounds], 0, TerrainKind::default());
        for overlay in self.overlays.values_mut() {
            Arc::make_mut(overlay).move_bounds([old, bounds], 0, Overlay::Clear);
        }
        self.portals.retain(|portal| bounds.contains(portal.entrance()));
        let digest = self.move_base([old, bounds], &gained);
        self.move_prepared([old, bounds]);
        self.set_see_through_obstacles(clear_obstacles);
        self.history.forget(digest);
        Ok(())
    }

    /// Takes the new cells in parts, each with its [costs](costs_of). Returns a digest of the bounds and of those cells.
    fn move_base(&mut self, [old, new]: [CellRect; 2], gained: &[(CellRect, Vec<u8>)]) -> Digest {
        let (board, mut digest) = (self.base.board_mut(), Digest::default().and_cell(new.min).and_cell(new.max));
        board.move_bounds(new, &Tally::of(gained.iter().flat_map(|(_, costs)| costs).copied()));
        let parts = gained.iter().flat_map(|(area, costs)| zones_in(*area).map(move |part| (area, costs, part)));
        for (area, costs, part) in parts {
            let mut cells = Vec::new();
            for (cell, cost) in part.cells().map(|cell| (cell, costs[area.index_of(cell)])) {
                let is_covered = self.obstacles.counts.contains_key(&cell.to_array());
                digest = digest.and(u16::from_le_bytes([cost, is_covered.into()]));
                cells.push(CellState {
                    is_blocked: cost == WALL || is_covered,
                    cost: (cost != WALL).then_some(cost),
                    edges: Edges::default(),
                    covered: [is_covered, is_covered && cost == WALL],
                });
            }
            board.set_area(part, &cells);
        }
        self.base.bounds_moved(old, &near_moved_edges([old, new], 1));
        digest
    }

    /// Each layer is worked out from those before it. One that is not finished yet is dropped.
    fn move_prepared(&mut self, [old, new]: [CellRect; 2]) {
        self.prepared.retain(|prepared| prepared.layer.zones_left == 0);
        for index in 0..self.prepared.len() {
            let Prepared { build, layer } = &mut self.prepared[index];
            let (build, changed) = (*build, near_moved_edges([old, new], build.size as i32));
            layer.board_mut().move_bounds(new, &Tally::of([]));
            for area in changed.iter().copied().flat_map(zones_in) {
                let anchors = self.survey(build, area);
                self.prepared[index].layer.board_mut().set_area(area, &anchors);
            }
            self.prepared[index].layer.bounds_moved(old, &changed);
        }
    }
}

/// Areas of the new bounds that hold every cell within `reach` of one that came or went.
fn near_moved_edges([old, new]: [CellRect; 2], reach: i32) -> Vec<CellRect> {
    let moved = new.without(old).into_iter().chain(old.without(new));
    moved.filter_map(|area| area.grown(reach).intersection(new)).collect()
}

pub(super) fn check_bounds(bounds: CellRect) -> Result<(), GridError> {
    let any_map = CellRect::from(IVec2::ZERO).grown(MAX_COORDINATE);
    match [bounds.min, bounds.max].into_iter().find(|&corner| !any_map.contains(corner)) {
        Some(corner) => Err(GridError::TooFarOut(corner)),
        None => Grid::check_size(bounds.size().x as u32, bounds.size().y as u32),
    }
}

/// A board with the tiles of `tile_at`.
pub(super) fn draft(bounds: CellRect, tile_at: impl FnMut(IVec2) -> Tile) -> Result<Board, GridError> {
    check_bounds(bounds)?;
    let costs = costs_of(bounds, tile_at)?;
    Ok(Board::draft(bounds, Plane::from_fn(bounds, |index| costs[index] == WALL), Costs::from_cells(costs)))
}

/// The cost of each tile, row by row, or [`WALL`].
fn costs_of(area: CellRect, mut tile_at: impl FnMut(IVec2) -> Tile) -> Result<Vec<u8>, GridError> {
    let mut costs = Vec::with_capacity(area.size().element_product() as usize + 1);
    for cell in area.cells() {
        costs.push(match tile_at(cell) {
            Tile::Wall => WALL,
            Tile::Floor(0) => return Err(GridError::ZeroCost(cell)),
            Tile::Floor(cost) => cost,
        });
    }
    Ok(costs)
}
