//! Building and dropping a grid's guide.

use super::Grid;
use crate::{
    guide::{GuideKeeper, GuideState},
    model::work::Work,
};

impl Grid {
    /// Builds a guide for the map as it is, which makes later searches much faster, above all on rough terrain.
    ///
    /// It knows walls, costs, links, barriers and hexes, and each class and prepared size gets one of its own. Each takes
    /// up to 40 bytes a cell. A map of more than 4096 x 4096 cells gets none, and is searched as before.
    ///
    /// Edits never make an answer wrong, and the guide stays in use after them. To keep it at its best, call
    /// [`Grid::advance_guide`] in each frame, as the plugin does.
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
        self.drop_guide();
        self.advance_guide(u64::MAX);
        self.guide_state()
    }

    /// Spends up to about this many [units](Work::units) on building the guide, or on bringing it up to date.
    ///
    /// The grid may be edited between slices. What an edit has touched is repaired first. After small edits, the rest is
    /// worked out anew with a two-hundredth of the units, so a moving obstacle costs next to nothing.
    pub fn advance_guide(&mut self, units: u64) -> Work {
        // Until a shortcut is repaired, searches have to prove their bounds without the guide. So that comes first.
        let mut work = Work::default();
        for layer in self.layers_mut() {
            work.units += layer.guide.repair(&layer.board, units.saturating_sub(work.units)).units;
        }
        let mut lagging =
            self.layers_mut().filter(|layer| layer.guide.state(&layer.board) != GuideState::Fresh).count() as u64;
        for layer in self.layers_mut().filter(|layer| layer.guide.state(&layer.board) != GuideState::Fresh) {
            work.units += layer
                .guide
                .advance(&layer.board, &layer.regions, units.saturating_sub(work.units).div_ceil(lagging))
                .units;
            lagging -= 1;
        }
        work
    }

    /// Frees the guide.
    pub fn drop_guide(&mut self) {
        self.layers_mut().for_each(|layer| layer.guide = GuideKeeper::default());
    }

    /// Where the guide for plain units stands.
    pub fn guide_state(&self) -> GuideState {
        self.base.guide.state(&self.base.board)
    }
}
