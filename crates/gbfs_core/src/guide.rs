//! An optional table that makes searches on the same walls several times faster.
//!
//! It is a graph of the cells at wall corners, with each corner's distance to a few far-flung
//! *landmarks*. Two cells are at least as far apart as their distances to any landmark differ, which
//! tells a search about dead ends before it enters them.

mod build;
mod graph;
mod landmarks;
mod space;

use std::sync::Arc;

use glam::IVec2;

pub(crate) use self::space::{Approaches, Trust};
use self::{build::Builder, graph::Graph, landmarks::Distances};
use crate::{
    Grid, Unit, Work,
    terrain::{Plane, Terrain},
    work::Meter,
};

/// Where a grid's guide stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GuideState {
    /// None has been built.
    Absent,
    /// It was built for the walls as they are.
    Fresh,
    /// Walls have changed since it was built.
    Stale,
    /// The map has links, or so many corners in sight of each other that a guide would not pay.
    Unsuited,
}

pub(crate) struct Guide {
    graph: Graph,
    /// By corner.
    distances: Vec<Distances>,
}

/// How many cells differ from the walls that a guide was made for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Drift {
    opened: u32,
    closed: u32,
}

impl Drift {
    fn note_edit(&mut self, walls: &Plane, cell: IVec2, blocked: bool) {
        let was_wall = walls.get(cell);
        let count = if was_wall { &mut self.opened } else { &mut self.closed };
        *count = if blocked == was_wall { *count - 1 } else { *count + 1 };
    }
}

/// A grid's guide, and the one that is being built to replace it.
#[derive(Clone, Default)]
pub(crate) struct GuideKeeper {
    ready: Option<(Arc<Guide>, Drift)>,
    next: Option<(Box<Builder>, Drift)>,
    /// Whether a build was given up, and no wall has changed since.
    gave_up: bool,
}

impl GuideKeeper {
    pub fn start_over(&mut self) {
        *self = Self::default();
    }

    /// Call when `cell` has turned from open to blocked, or back.
    pub fn note_edit(&mut self, cell: IVec2, blocked: bool) {
        self.gave_up = false;
        if let Some((guide, drift)) = &mut self.ready {
            drift.note_edit(&guide.graph.terrain.walls, cell, blocked);
        }
        if let Some((builder, drift)) = &mut self.next {
            drift.note_edit(builder.walls(), cell, blocked);
        }
    }

    /// The guide, unless `unit` may have a way on `terrain` that is cheaper than any that the guide knows.
    #[inline]
    pub fn usable(&self, terrain: &Terrain, unit: &Unit) -> Option<(Arc<Guide>, Trust)> {
        let (guide, drift) = self.ready.as_ref()?;
        if drift.opened > 0 || unit.size() > 1 || unit.mask.opens_walls() || !terrain.links.is_empty() {
            return None;
        }
        let is_exact = drift.closed == 0 && unit.is_plain() && terrain.costs.are_uniform();
        Some((guide.clone(), if is_exact { Trust::Whole } else { Trust::OnceChecked }))
    }
}

impl Grid {
    /// Builds a guide for the walls as they are, which makes later searches several times faster.
    ///
    /// It serves paths to one cell for units of size 1. Edits never wait for it, and never make an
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
        self.guide.next = None;
        self.advance_guide(u64::MAX);
        self.guide_state()
    }

    /// Spends about this many [units](Work::units) on building a guide, unless there is a fresh one.
    ///
    /// The grid may be edited between slices. The old guide serves until the new one is whole.
    pub fn advance_guide(&mut self, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        if matches!(self.guide_state(), GuideState::Fresh | GuideState::Unsuited) || units == 0 {
            return meter.work;
        }
        let start = || (Box::new(Builder::new(&self.terrain, &mut meter)), Drift::default());
        let (builder, drift) = self.guide.next.take().unwrap_or_else(start);
        match builder.advance(&mut meter) {
            build::Progress::Paused(builder) => self.guide.next = Some((builder, drift)),
            build::Progress::Done(guide) => self.guide.ready = Some((guide, drift)),
            build::Progress::TooBig => self.guide = GuideKeeper { gave_up: true, ..GuideKeeper::default() },
        }
        meter.work
    }

    /// Frees the guide.
    pub fn drop_guide(&mut self) {
        self.guide.start_over();
    }

    /// Where the guide stands.
    pub fn guide_state(&self) -> GuideState {
        match &self.guide.ready {
            _ if self.guide.gave_up || !self.terrain.links.is_empty() => GuideState::Unsuited,
            Some((_, drift)) if *drift == Drift::default() => GuideState::Fresh,
            Some(_) => GuideState::Stale,
            None => GuideState::Absent,
        }
    }
}
