//! Building and dropping a grid's guide.

use std::sync::Arc;

use super::Grid;
use crate::{guide::GuideState, model::work::Work};

impl Grid {
    /// Builds a guide: precomputed data that makes later searches much faster, above all on terrain with varied costs.
    ///
    /// A guide consists of landmarks, which give a more accurate heuristic, and a coarse graph for long paths. It
    /// accounts for walls, costs, links, barriers and hexes. Each class and prepared unit size gets its own, of up to
    /// 40 bytes per cell. A map of more than 4096 x 4096 cells gets no guide, and is searched without one.
    ///
    /// The guide stays in use after edits, and they never make a result wrong. To keep searches fast, call
    /// [`Grid::advance_guide`] every frame, as the plugin does.
    ///
    /// The guide affects which of several good paths is found, so a clone and a save keep it just as it is.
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
        self.drop_guide();
        self.advance_guide(u64::MAX);
        self.guide_state()
    }

    /// Spends up to about this many [units of work](Work::units) on building the guide or bringing it up to date.
    ///
    /// The grid may be edited between calls. The parts that an edit has touched are repaired first. After small edits,
    /// the rest is recomputed with only 1/200 of the units, so a moving obstacle costs very little.
    pub fn advance_guide(&mut self, units: u64) -> Work {
        // Until a shortcut is repaired, searches have to prove their bounds without the guide. So that comes first.
        let mut work = Work::default();
        for layer in self.layers_mut().filter(|layer| !layer.guide.is_sound()) {
            work.units += Arc::make_mut(&mut layer.guide).repair(&layer.board, units.saturating_sub(work.units)).units;
        }
        let mut lagging =
            self.layers_mut().filter(|layer| layer.guide.state(&layer.board) != GuideState::Fresh).count() as u64;
        for layer in self.layers_mut().filter(|layer| layer.guide.state(&layer.board) != GuideState::Fresh) {
            work.units += Arc::make_mut(&mut layer.guide)
                .advance(&layer.board, &layer.regions, units.saturating_sub(work.units).div_ceil(lagging))
                .units;
            lagging -= 1;
        }
        work
    }

    /// Frees the guide.
    pub fn drop_guide(&mut self) {
        self.layers_mut().for_each(|layer| layer.guide = Arc::default());
    }

    /// Returns the state of the guide for units of size 1 with no class.
    pub fn guide_state(&self) -> GuideState {
        self.base.guide.state(&self.base.board)
    }
}
