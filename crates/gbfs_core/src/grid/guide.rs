//! When a grid's guides are built, kept up and dropped.
//!
//! A guide pays its own way. Each search adds the work that a guide would have saved it to the credit of its layer. The
//! guide is built once that covers its price, and its upkeep draws on the same credit. So it never takes much more work
//! than it saves, whatever the map and however often that is edited.

use std::sync::Arc;

use super::{Grid, layer::Layer, prepared::Build};
use crate::{
    guide::{Grain, GuideKeeper, GuideState},
    model::{unit::Unit, work::Work},
};

/// About the work of a search with a guide: in all, and for each cell of its path.
const GUIDED_UNITS: u64 = 200;
const GUIDED_UNITS_A_CELL: u64 = 5;

/// A search with a guide is taken to have saved this many times its own work.
const SAVING: u64 = 4;

/// Which layers get a guide.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Funding {
    /// All, with no limit on their upkeep.
    Free,
    /// Those whose searches have paid for one.
    BySearches,
}

/// A search that a guide serves.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Demand {
    units: u64,
    /// The part of that which a guide would have saved, if it had none.
    excess: u64,
}

impl Demand {
    pub fn new(work: Work, cells: u64) -> Self {
        Self { units: work.units, excess: work.units.saturating_sub(GUIDED_UNITS + GUIDED_UNITS_A_CELL * cells) }
    }

    pub fn add(&mut self, other: Self) {
        (self.units, self.excess) = (self.units + other.units, self.excess + other.excess);
    }
}

impl Layer {
    fn guide_state(&self) -> GuideState {
        self.guide.as_ref().map_or(GuideState::Absent, |guide| guide.state(&self.board))
    }

    fn guide_bytes(&self) -> usize {
        self.guide.as_ref().map_or(0, |guide| guide.grain.bytes(&self.board))
    }

    /// How much may be spent on its guide now.
    fn allowance(&self, funding: Funding) -> u64 {
        match &self.guide {
            Some(guide) if guide.state(&self.board) == GuideState::Fresh => 0,
            Some(guide) if funding == Funding::BySearches && !guide.is_being_built() => self.credit,
            Some(_) => u64::MAX,
            None => 0,
        }
    }

    fn spend(&mut self, funding: Funding, units: u64, job: impl Fn(&mut GuideKeeper, &Self, u64) -> Work) -> u64 {
        let units = units.min(self.allowance(funding));
        let Some(mut guide) = self.guide.take_if(|_| units > 0) else { return 0 };
        let spent = job(Arc::make_mut(&mut guide), self, units).units;
        (self.guide, self.credit) = (Some(guide), self.credit.saturating_sub(spent));
        spent
    }
}

impl Grid {
    /// The most memory that guides keep, unless the game sets another limit: 384 MiB.
    pub const GUIDE_MEMORY: usize = 384 << 20;

    /// Builds a guide now: precomputed data that makes later searches much faster, above all on terrain with varied costs.
    ///
    /// The plugin and a [`Simulation`](crate::Simulation) build one by themselves once it pays, and so does
    /// [`Grid::record_search`]. Call this to have full speed from the first search, such as behind a loading screen.
    ///
    /// A guide consists of landmarks, which give a more accurate heuristic, and a coarse graph for long paths. It
    /// accounts for walls, costs, links, barriers and hexes. Each class and prepared unit size gets its own, of up to
    /// 20 bytes a cell. It stays in use after edits, and they never make a result wrong.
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
        self.build_guide_within(Self::GUIDE_MEMORY)
    }

    /// Like [`Grid::build_guide`], with another limit on the memory of all its guides than [`Grid::GUIDE_MEMORY`].
    ///
    /// Where a full guide does not fit, it builds a coarser one of under 6 bytes a cell, and where that does not, none.
    pub fn build_guide_within(&mut self, mut bytes: usize) -> GuideState {
        self.drop_guide();
        self.start_guides(Funding::Free, &mut bytes);
        self.work_on_guides(Funding::Free, u64::MAX);
        self.guide_state()
    }

    /// Spends up to about this many [units of work](Work::units) on building the guide or bringing it up to date.
    ///
    /// The grid may be edited between calls. The parts that an edit has touched are repaired first. After small edits,
    /// the rest is recomputed only once 1/200 of the units has added up to that, so a moving obstacle costs very little.
    pub fn advance_guide(&mut self, units: u64) -> Work {
        self.tend_guides(Funding::Free, units)
    }

    /// Frees the guide.
    pub fn drop_guide(&mut self) {
        self.layers_mut().for_each(|layer| (layer.guide, layer.credit) = (None, 0));
    }

    /// Returns the state of the guide for units of size 1 with no class.
    pub fn guide_state(&self) -> GuideState {
        self.base.guide_state()
    }

    /// The same for the guide that serves `unit`.
    pub fn guide_state_for(&self, unit: &Unit) -> GuideState {
        self.layers_for(unit).map_or(GuideState::Absent, |[fitted, ..]| fitted.guide_state())
    }

    pub(crate) fn tend_guides(&mut self, funding: Funding, units: u64) -> Work {
        let mut room = Self::GUIDE_MEMORY.saturating_sub(self.layers().map(Layer::guide_bytes).sum());
        self.start_guides(funding, &mut room);
        self.work_on_guides(funding, units)
    }

    pub(crate) fn add_demand(&mut self, build: Build, demand: Demand) {
        let Some(layer) = self.layer_mut(build) else { return };
        let saved = if layer.guide.is_some() { SAVING * demand.units } else { demand.excess };
        layer.credit = (layer.credit + saved).min(2 * GuideKeeper::price(&layer.board));
    }

    /// Takes the memory of its guides from `room`, and drops those that don't fit.
    pub(crate) fn fit_guides(&mut self, room: &mut usize) {
        for layer in self.layers_mut() {
            match room.checked_sub(layer.guide_bytes()) {
                Some(left) => *room = left,
                None => layer.guide = None,
            }
        }
    }

    /// Starts the guides that are funded, and takes their memory from `room`.
    pub(crate) fn start_guides(&mut self, funding: Funding, room: &mut usize) {
        for layer in self.layers_mut().filter(|layer| layer.guide.is_none() && layer.zones_left == 0) {
            if funding == Funding::Free || layer.credit > GuideKeeper::price(&layer.board) {
                layer.guide = Grain::within(*room, &layer.board).map(|grain| Arc::new(GuideKeeper::new(grain)));
                *room -= layer.guide_bytes();
            }
        }
    }

    pub(crate) fn has_guide_work(&self, funding: Funding) -> bool {
        self.layers().any(|layer| layer.allowance(funding) > 0)
    }

    pub(crate) fn is_building_guide(&self) -> bool {
        self.layers().filter_map(|layer| layer.guide.as_ref()).any(|guide| guide.is_being_built())
    }

    /// Spends up to about this many units on the guides that have been started.
    pub(crate) fn work_on_guides(&mut self, funding: Funding, units: u64) -> Work {
        // Until a shortcut is repaired, searches have to prove their bounds without the guide. So that comes first.
        let mut work = Work::default();
        for layer in self.layers_mut().filter(|layer| layer.guide.as_ref().is_some_and(|guide| !guide.is_sound())) {
            let left = units.saturating_sub(work.units);
            work.units += layer.spend(funding, left, |guide, layer, units| guide.repair(&layer.board, units));
        }
        let mut lagging = self.layers().filter(|layer| layer.allowance(funding) > 0).count() as u64;
        for layer in self.layers_mut().filter(|layer| layer.allowance(funding) > 0) {
            let credit = if funding == Funding::Free { u64::MAX } else { layer.credit };
            let share = units.saturating_sub(work.units).div_ceil(lagging);
            work.units += layer.spend(funding, share, |guide, layer, units| {
                guide.advance(&layer.board, &layer.regions, credit, units)
            });
            lagging -= 1;
        }
        work
    }
}
