//! The costs, walls and openings that all units of one class share.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use super::{Grid, edit::Effects};
use crate::{
    geometry::rect::CellRect,
    map::paged::{OVERLAP, Paged},
    model::{
        class::{ClassRules, Overlay, UnitClass},
        error::GridError,
    },
};

/// Edits are passed on block by block, of 2 to the power of this many cells a side.
const BLOCK_BITS: i32 = 4;

/// One class's overlay, by index.
pub(super) type Overlays = Paged<Overlay, { 4096 + OVERLAP }>;

impl Grid {
    /// Sets what a class sees on some cells, on top of the map: a team's threats, fog or doors.
    ///
    /// It does what a [`Mask`](crate::Mask) does for one unit, but the grid keeps it for the whole class, so searches
    /// are as fast as plain ones and agents follow its changes by themselves. Cells that it leaves as they were cost next
    /// to nothing. A class that has no [rules](Grid::set_class) yet gets rules that change nothing. If a cell is outside
    /// the map, none is set.
    ///
    /// ```
    /// use gbfs_core::{CellRect, Grid, Overlay, PathQuery, Unit, UnitClass, ivec2};
    ///
    /// const RED: UnitClass = UnitClass::new(0);
    ///
    /// let mut grid = Grid::new(9, 5)?;
    /// let under_fire = CellRect::new(ivec2(3, 0), ivec2(5, 3));
    /// grid.set_overlay(RED, under_fire.cells().map(|cell| (cell, Overlay::ExtraCost(9))))?;
    ///
    /// let path = grid.search(&PathQuery::new(ivec2(0, 0), ivec2(8, 0)).with_unit(Unit::of_class(RED)))?;
    /// assert!(!path.cells().into_iter().any(|cell| under_fire.contains(cell)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_overlay(
        &mut self,
        class: UnitClass,
        cells: impl IntoIterator<Item = (IVec2, Overlay)>,
    ) -> Result<(), GridError> {
        let (number, cells) = (class.number(), Vec::from_iter(cells));
        cells.iter().try_for_each(|&(cell, _)| self.check_inside(cell))?;
        if self.class_rules(class).is_none() {
            self.set_class(class, ClassRules::new())?;
        }
        let (board, mut by_block) = (&self.base.board, BTreeMap::new());
        let overlay =
            self.overlays.entry(number).or_insert_with(|| Arc::new(Paged::filled(board.cell_count(), Overlay::Clear)));
        for (cell, new) in cells {
            let (old, new) = (overlay.get(board.index(cell)), if new.code() == 0 { Overlay::Clear } else { new });
            if old != new {
                Arc::make_mut(overlay).set(board.index(cell), new);
                let (area, effects): &mut (CellRect, Effects) =
                    by_block.entry((cell >> BLOCK_BITS).to_array()).or_insert((cell.into(), Effects::default()));
                *area = area.union(cell.into());
                effects.closed |= new == Overlay::Closed || old == Overlay::Opened;
                effects.opened |= new == Overlay::Opened || old == Overlay::Closed;
                effects.repriced |= [old, new].iter().any(|overlay| matches!(overlay, Overlay::ExtraCost(_)));
            }
        }
        by_block.values().for_each(|&(area, _)| self.refresh_layers(area, |build| build.class == Some(number)));
        for (area, effects) in by_block.into_values() {
            effects.kinds().for_each(|kind| self.record(area, kind));
        }
        Ok(())
    }

    /// What a class's overlay holds at `cell`, or `None` outside the map.
    pub fn overlay(&self, class: UnitClass, cell: IVec2) -> Option<Overlay> {
        self.contains(cell).then(|| self.overlay_at(class.number(), cell))
    }

    #[inline]
    pub(super) fn overlay_at(&self, class: u8, cell: IVec2) -> Overlay {
        self.overlays.get(&class).map_or(Overlay::Clear, |overlay| overlay.get(self.base.board.index(cell)))
    }
}
