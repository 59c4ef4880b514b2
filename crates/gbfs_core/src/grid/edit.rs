//! Changing tiles, rules and links.

use std::sync::Arc;

use glam::IVec2;

use super::Grid;
use crate::{
    geometry::{cost::Cost, rect::CellRect, rule::Diagonals},
    map::{history::ChangeKind, regions::Regions},
    model::{error::GridError, link::Link, tile::Tile},
};

/// A batch of more cells than this is recorded as one change.
const ITEMISED_CELLS: usize = 64;
/// A batch of more than one cell in this many is quicker with stops and regions made anew after it.
const BULK_SHARE: usize = 32;

/// When stops and regions catch up with an edited cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Upkeep {
    AtOnce,
    AfterBatch,
}

impl Grid {
    /// Sets one cell.
    pub fn set_tile(&mut self, cell: IVec2, tile: Tile) -> Result<(), GridError> {
        self.check_edit(cell, tile)?;
        self.edit(std::iter::once((cell, tile)), 1);
        Ok(())
    }

    /// Sets every cell of `area`, which must lie wholly on the map.
    pub fn fill(&mut self, area: CellRect, tile: Tile) -> Result<(), GridError> {
        self.check_edit(area.min, tile)?;
        self.check_edit(area.max, tile)?;
        self.edit(area.cells().map(|cell| (cell, tile)), (area.max - area.min + 1).element_product() as usize);
        Ok(())
    }

    /// Sets a batch of cells, in order. If one is refused, none is set.
    pub fn set_tiles(&mut self, edits: impl IntoIterator<Item = (IVec2, Tile)>) -> Result<(), GridError> {
        let edits: Vec<_> = edits.into_iter().collect();
        edits.iter().try_for_each(|&(cell, tile)| self.check_edit(cell, tile))?;
        self.edit(edits.iter().copied(), edits.len());
        Ok(())
    }

    /// This grid with another diagonal rule.
    #[must_use]
    pub fn with_diagonals(mut self, rule: Diagonals) -> Self {
        self.set_diagonals(rule);
        self
    }

    /// Changes the diagonal rule. It takes a pass over the map.
    pub fn set_diagonals(&mut self, rule: Diagonals) {
        if rule != self.diagonals() {
            Arc::make_mut(&mut self.board).rule = rule;
            self.refresh_all();
            self.rules_changed();
        }
    }

    /// Sets the cost of a diagonal step, from 1 (roguelikes) to 2. The default is √2.
    pub fn set_diagonal_cost(&mut self, cells: f64) -> Result<(), GridError> {
        let cost = Cost::from_cells(cells).filter(|_| (1.0..=2.0).contains(&cells));
        let cost = cost.ok_or(GridError::DiagonalCost(cells))?;
        if cost != self.diagonal_cost() {
            Arc::make_mut(&mut self.board).diagonal_price = cost.0;
            self.rules_changed();
        }
        Ok(())
    }

    /// Adds a link, in place of any other with the same entrance and exit.
    pub fn add_link(&mut self, link: Link) -> Result<(), GridError> {
        self.check_inside(link.from)?;
        self.check_inside(link.to)?;
        if !link.is_valid() {
            return Err(GridError::Link(link));
        }
        for way in link.ways() {
            Arc::make_mut(&mut Arc::make_mut(&mut self.board).links).insert(way);
            self.link_changed(way, ChangeKind::Opened);
        }
        if self.is_open(link.from) && self.is_open(link.to) {
            self.regions.join(link.from, link.to);
        }
        Ok(())
    }

    /// Removes a link, whatever it costs: both ways if it is two-way. Says whether there was one.
    pub fn remove_link(&mut self, link: Link) -> bool {
        let present: Vec<_> = link.ways().filter(|way| self.board.links.get(way.from, way.to).is_some()).collect();
        for &way in &present {
            Arc::make_mut(&mut Arc::make_mut(&mut self.board).links).remove(way.from, way.to);
            self.link_changed(way, ChangeKind::Closed);
        }
        if !present.is_empty() && self.is_open(link.from) && self.is_open(link.to) {
            self.regions.split(&self.board, [link.from, link.to].into_iter());
        }
        !present.is_empty()
    }

    fn link_changed(&mut self, way: Link, kind: ChangeKind) {
        let board = Arc::make_mut(&mut self.board);
        board.refresh_marks(way.from.into());
        board.refresh_stops_around(way.from);
        self.history.record(way.from.into(), kind);
    }

    fn rules_changed(&mut self) {
        self.guide.start_over();
        self.history.forget();
    }

    pub(crate) fn check_inside(&self, cell: IVec2) -> Result<(), GridError> {
        if self.contains(cell) { Ok(()) } else { Err(GridError::OutOfBounds(cell)) }
    }

    fn check_edit(&self, cell: IVec2, tile: Tile) -> Result<(), GridError> {
        self.check_inside(cell)?;
        if tile == Tile::Floor(0) { Err(GridError::ZeroCost(cell)) } else { Ok(()) }
    }

    /// Applies `count` edits that have been checked.
    fn edit(&mut self, edits: impl Iterator<Item = (IVec2, Tile)>, count: usize) {
        let bulk = count > ITEMISED_CELLS && count > self.board.cell_count() / BULK_SHARE;
        let upkeep = if bulk { Upkeep::AfterBatch } else { Upkeep::AtOnce };
        let kinds = [ChangeKind::Closed, ChangeKind::Opened, ChangeKind::Repriced];
        let mut areas: [Option<CellRect>; 3] = [None; 3];
        for (cell, tile) in edits {
            let wall = tile == Tile::Wall;
            let repriced = matches!(tile, Tile::Floor(cost) if self.set_cost(cell, cost, upkeep));
            let flipped = self.set_wall(cell, wall, upkeep);
            for (index, happened) in [flipped && wall, flipped && !wall, repriced].into_iter().enumerate() {
                if happened && count <= ITEMISED_CELLS {
                    self.history.record(cell.into(), kinds[index]);
                } else if happened {
                    areas[index] = Some(areas[index].map_or(cell.into(), |area| area.union(cell.into())));
                }
            }
        }
        if let Some(changed) = areas.into_iter().flatten().reduce(CellRect::union).filter(|_| bulk) {
            if self.board.marks_through_walls.is_some() || !self.board.costs.tally.is_uniform() {
                Arc::make_mut(&mut self.board).refresh_marks(changed.grown(1));
            }
            self.refresh_all();
        }
        for (area, kind) in areas.into_iter().zip(kinds) {
            if let Some(area) = area {
                self.history.record(area, kind);
            }
        }
    }

    fn refresh_all(&mut self) {
        Arc::make_mut(&mut self.board).refresh_all_stops();
        self.regions = Regions::new(&self.board);
    }

    /// Says whether the cost changed.
    fn set_cost(&mut self, cell: IVec2, cost: u8, upkeep: Upkeep) -> bool {
        if self.board.cost(cell) == cost {
            return false;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_cost(cell, cost);
        if upkeep == Upkeep::AtOnce {
            board.refresh_marks(CellRect::from(cell).grown(1));
            board.refresh_stops_around(cell);
        }
        true
    }

    /// Makes a tile a wall or floor, and says whether that changed it. Under an obstacle, the cell stays blocked.
    fn set_wall(&mut self, cell: IVec2, wall: bool, upkeep: Upkeep) -> bool {
        if self.board.is_wall_tile(cell) == wall {
            return false;
        }
        if self.obstacles.contains_key(&cell.to_array()) {
            Arc::make_mut(&mut Arc::make_mut(&mut self.board).covered).set(cell, [true, wall]);
        } else {
            self.set_blocked(cell, wall, upkeep);
        }
        true
    }

    /// Closes or opens a cell to the searches.
    pub(super) fn set_blocked(&mut self, cell: IVec2, blocked: bool, upkeep: Upkeep) {
        if self.board.walls.get(cell) == blocked {
            return;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_blocked(cell, blocked);
        self.guide.note_edit(cell, blocked);
        if upkeep == Upkeep::AtOnce {
            if !board.costs.tally.is_uniform() {
                board.refresh_marks(CellRect::from(cell).grown(1));
            }
            board.refresh_stops_around(cell);
            if blocked {
                self.regions.closed(board, cell);
            } else {
                self.regions.opened(board, cell);
            }
        }
    }
}
