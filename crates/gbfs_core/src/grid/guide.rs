//! Building and dropping a grid's guide.

use super::Grid;
use crate::{guide::GuideState, model::work::Work};

impl Grid {
    /// Builds a guide for the walls as they are, which makes later searches several times faster.
    ///
    /// It serves paths to one cell for units of size 1, and each class and prepared size gets a guide of its own.
    /// Edits never wait for it, and never make an
    /// answer wrong. After a wall is added, it still serves the paths that pass elsewhere. After one is
    /// removed, searches do without it until it is built again.
    ///
    /// Which of several good paths is found depends on the guide, and saves leave it out. In a lockstep
    /// game, let every peer call this on the tick at which one of them loads.
    ///
    /// ```
    /// use gbfs_core::{Grid, GuideState, Tile, ivec2};
    ///
    /// let mut grid = Grid::from_ascii("...\n.#.\n...")?;
    /// grid.build_guide();
    /// grid.set_tile(ivec2(1, 0), Tile::Wall)?;
    /// assert_eq!(grid.guide_state(), GuideState::Stale);
    /// assert_eq!(grid.find_path(ivec2(0, 0), ivec2(2, 0))?.cost().in_cells(), 6.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn build_guide(&mut self) -> GuideState {
        self.layers_mut().for_each(|layer| layer.guide.abandon_build());
        self.advance_guide(u64::MAX);
        self.guide_state()
    }

    /// Spends about this many [units](Work::units) on building a guide, unless there is a fresh one.
    ///
    /// The grid may be edited between slices. The old guide serves until the new one is whole.
    pub fn advance_guide(&mut self, units: u64) -> Work {
        let mut work = Work::default();
        for layer in self.layers_mut() {
            work.units += layer.guide.advance(&layer.board, units.saturating_sub(work.units)).units;
        }
        work
    }

    /// Frees the guide.
    pub fn drop_guide(&mut self) {
        self.layers_mut().for_each(|layer| layer.guide.start_over());
    }

    /// Where the guide for plain units stands.
    pub fn guide_state(&self) -> GuideState {
        self.base.guide.state(&self.base.board)
    }
}
