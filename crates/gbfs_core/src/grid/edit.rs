//! Changing tiles, rules and links.

use std::collections::BTreeMap;

use glam::IVec2;

use super::{Grid, layer::Upkeep};
use crate::{
    geometry::{cost::Cost, hex::Hexes, rect::CellRect, rule::Diagonals},
    map::history::ChangeKind,
    model::{error::GridError, link::Link, tile::Tile},
};

/// A batch of more cells than this is recorded as one change for each block that it touches.
const ITEMISED_CELLS: usize = 64;
/// Such a block is 2 to the power of this many cells a side.
const BLOCK_BITS: i32 = 4;
/// A batch of more than one cell in this many is quicker with stops and regions made anew after it.
const BULK_SHARE: usize = 32;

/// What an edit has done to a cell, for any class of unit.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub closed: bool,
    pub opened: bool,
    pub repriced: bool,
}

impl Effects {
    const KINDS: [ChangeKind; 3] = [ChangeKind::Closed, ChangeKind::Opened, ChangeKind::Repriced];

    pub fn kinds(self) -> impl Iterator<Item = ChangeKind> {
        Self::KINDS.into_iter().zip(self.by_kind()).filter_map(|(kind, is_present)| is_present.then_some(kind))
    }

    fn by_kind(self) -> [bool; 3] {
        [self.closed, self.opened, self.repriced]
    }
}

impl Grid {
    /// Sets the tile of one cell. Fails if the cell is outside the map, or if the tile has a cost of 0.
    pub fn set_tile(&mut self, cell: IVec2, tile: Tile) -> Result<(), GridError> {
        self.check_edit(cell, tile)?;
        self.edit(std::iter::once((cell, tile)), 1, Self::put_tile);
        Ok(())
    }

    /// Sets every cell of `area`, which must lie wholly on one level of the map.
    pub fn fill(&mut self, area: CellRect, tile: Tile) -> Result<(), GridError> {
        self.check_edit(area.min, tile)?;
        self.check_edit(self.topology().level_around(area.min).grown(1).nearest(area.max), tile)
            .map_err(|_| GridError::OutOfBounds(area.max))?;
        self.edit(area.cells().map(|cell| (cell, tile)), area.size().element_product() as usize, Self::put_tile);
        Ok(())
    }

    /// Sets the tiles of several cells, in order. If any edit is invalid, none is applied.
    pub fn set_tiles(&mut self, edits: impl IntoIterator<Item = (IVec2, Tile)>) -> Result<(), GridError> {
        let edits: Vec<_> = edits.into_iter().collect();
        edits.iter().try_for_each(|&(cell, tile)| self.check_edit(cell, tile))?;
        self.edit(edits.iter().copied(), edits.len(), Self::put_tile);
        Ok(())
    }

    /// Makes the cells hexagonal. Each keeps its column and row, and a step costs as much as the cell that it enters.
    ///
    /// Hexes have no diagonals, so queries are refused if the diagonal rule or cost is not the default. Big units and
    /// smoothing are refused too. An existing barrier is kept only if its two cells are still neighbours.
    #[must_use]
    pub fn with_hexes(mut self, hexes: Hexes) -> Self {
        self.set_hexes(hexes);
        self
    }

    /// See [`Grid::with_hexes`]. It takes a pass over the map.
    pub fn set_hexes(&mut self, hexes: Hexes) {
        if self.hexes() != Some(hexes) {
            let is_parted = |&[a, b]: &[IVec2; 2]| hexes.distance(a, a + self.topology().offset(a, b).truncate()) > 1;
            let parted = self.barriers().map(|barrier| barrier.cells()).filter(is_parted);
            parted.collect::<Vec<_>>().into_iter().for_each(|[a, b]| _ = self.remove_barrier(a, b));
            self.base.board_mut().hexes = Some(hexes);
            self.base.catch_up(self.base.board.voxels.as_ref().map(|_| self.bounds()));
            self.rules_changed();
        }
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
            self.base.board_mut().rule = rule;
            self.base.catch_up(None);
            self.rules_changed();
        }
    }

    /// Sets the cost of a diagonal step, from 1 (roguelikes) to 2. The default is √2.
    pub fn set_diagonal_cost(&mut self, cells: f64) -> Result<(), GridError> {
        let cost = Cost::from_cells(cells).filter(|_| (1.0..=2.0).contains(&cells));
        let cost = cost.ok_or(GridError::DiagonalCost(cells))?;
        if cost != self.diagonal_cost() {
            self.base.board_mut().diagonal_price = cost.0;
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
            self.layers_mut().for_each(|layer| layer.add_link(way));
            self.record(way.from.into(), ChangeKind::Opened);
        }
        Ok(())
    }

    /// Removes a link, whatever it costs: both ways if it is two-way. Says whether there was one.
    pub fn remove_link(&mut self, link: Link) -> bool {
        let present: Vec<_> = link.ways().filter(|way| self.base.board.links.get(way.from, way.to).is_some()).collect();
        for &way in &present {
            self.layers_mut().for_each(|layer| layer.remove_link(way));
            self.record(way.from.into(), ChangeKind::Closed);
        }
        !present.is_empty()
    }

    pub(super) fn rules_changed(&mut self) {
        self.base.guide = None;
        self.prepare_anew(|_| true);
        self.record_new_rules();
    }

    pub(crate) fn check_inside(&self, cell: IVec2) -> Result<(), GridError> {
        if self.contains(cell) { Ok(()) } else { Err(GridError::OutOfBounds(cell)) }
    }

    fn check_edit(&self, cell: IVec2, tile: Tile) -> Result<(), GridError> {
        self.check_inside(cell)?;
        match tile {
            _ if self.base.board.voxels.is_some() => Err(GridError::Voxels),
            Tile::Floor(0) => Err(GridError::ZeroCost(cell)),
            _ => Ok(()),
        }
    }

    pub(super) fn most_edits_at_once(&self) -> usize {
        ITEMISED_CELLS.max(self.base.board.cell_count() / BULK_SHARE)
    }

    /// For a copy on which walls are tried out. The cells must be on the map.
    pub(crate) fn put_walls(&mut self, walls: &[IVec2]) {
        self.edit(walls.iter().map(|&wall| (wall, Tile::Wall)), walls.len(), Self::put_tile);
    }

    /// Applies `count` edits that have been checked, each by a call of `put`.
    pub(super) fn edit<Value>(
        &mut self,
        edits: impl Iterator<Item = (IVec2, Value)>,
        count: usize,
        put: impl Fn(&mut Self, IVec2, Value, Upkeep) -> Effects,
    ) {
        let bulk = count > self.most_edits_at_once();
        let upkeep = if bulk { Upkeep::AfterBatch } else { Upkeep::AtOnce };
        let mut by_block: BTreeMap<([i32; 2], usize), CellRect> = BTreeMap::new();
        for (cell, value) in edits {
            let effects = put(self, cell, value, upkeep).by_kind();
            if !bulk && effects.contains(&true) {
                self.refresh_prepared(cell.into());
            }
            for index in (0..3).filter(|&index| effects[index]) {
                if count <= ITEMISED_CELLS {
                    self.record(cell.into(), Effects::KINDS[index]);
                } else {
                    let area = by_block.entry(((cell >> BLOCK_BITS).into(), index)).or_insert(cell.into());
                    *area = area.union(cell.into());
                }
            }
        }
        if let Some(changed) = by_block.values().copied().reduce(CellRect::union).filter(|_| bulk) {
            self.base.catch_up(Some(changed));
            self.prepare_anew(|_| true);
        }
        by_block.into_iter().for_each(|((_, index), area)| self.record(area, Effects::KINDS[index]));
    }

    /// Under an obstacle, the cell stays blocked.
    pub(super) fn put_tile(&mut self, cell: IVec2, tile: Tile, upkeep: Upkeep) -> Effects {
        let wall = tile == Tile::Wall;
        let repriced = matches!(tile, Tile::Floor(cost) if self.base.set_cost(cell, cost, upkeep));
        let flipped = match self.base.board.covered.get(cell) {
            [true, _] => self.base.set_covered(cell, [true, wall]),
            [false, _] => self.base.set_blocked(cell, wall, upkeep),
        };
        Effects { closed: flipped && wall, opened: flipped && !wall, repriced }
    }
}
