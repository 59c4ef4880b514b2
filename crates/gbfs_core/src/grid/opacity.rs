//! Letting what blocks sight differ from what blocks steps.

use std::sync::Arc;

use glam::IVec2;

use super::{Grid, edit::Effects, layer::Upkeep};
use crate::model::{error::GridError, tile::Opacity};

impl Grid {
    /// Whether the tile at `cell` blocks sight, or `None` outside the map.
    pub fn opacity(&self, cell: IVec2) -> Option<Opacity> {
        self.contains(cell).then(|| self.base.board.opacity(cell))
    }

    /// Says for some cells whether they block sight, whatever their tiles are. If one is outside the map, none is set.
    ///
    /// ```
    /// use gbfs_core::{Grid, Opacity, ivec2};
    ///
    /// let mut grid = Grid::from_ascii(".#...")?;
    /// let (window, tall_grass) = (ivec2(1, 0), ivec2(3, 0));
    /// grid.set_opacity([(window, Opacity::Clear), (tall_grass, Opacity::Opaque)])?;
    /// assert!(grid.line_of_sight(ivec2(0, 0), tall_grass) && !grid.line_of_sight(ivec2(0, 0), ivec2(4, 0)));
    /// # Ok::<(), gbfs_core::GridError>(())
    /// ```
    pub fn set_opacity(&mut self, cells: impl IntoIterator<Item = (IVec2, Opacity)>) -> Result<(), GridError> {
        let cells = Vec::from_iter(cells);
        cells.iter().try_for_each(|&(cell, _)| self.check_inside(cell))?;
        // In batches that are too small to have the regions and the guide made anew, since those stay as they are.
        cells
            .chunks(self.most_edits_at_once())
            .for_each(|cells| self.edit(cells.iter().copied(), cells.len(), Self::put_opacity));
        Ok(())
    }

    fn put_opacity(&mut self, cell: IVec2, opacity: Opacity, _: Upkeep) -> Effects {
        if self.base.board.opacity(cell) == opacity {
            return Effects::default();
        }
        let sight = Arc::make_mut(&mut self.base.board_mut().sight);
        sight.set(cell, [opacity == Opacity::Clear, opacity == Opacity::Opaque, sight.get(cell)[2]]);
        Effects { closed: opacity != Opacity::Clear, opened: opacity != Opacity::Opaque, repriced: false }
    }
}
