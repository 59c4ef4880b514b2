//! An optional table that makes searches on the same walls several times faster.
//!
//! It is a graph of the cells at wall corners, with each corner's distance to a few far-flung
//! *landmarks*. Two cells are at least as far apart as their distances to any landmark differ, which
//! tells a search about dead ends before it enters them.

mod build;
mod graph;
mod landmarks;
pub(crate) mod space;

use std::sync::Arc;

use glam::IVec2;

use self::{
    build::{BuildProgress, Builder},
    graph::Graph,
    landmarks::Distances,
    space::Trust,
};
use crate::{
    map::{board::Board, plane::Plane, view::View},
    model::work::{Meter, Work},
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
    /// The map has links, barriers or hexes, or so many corners in sight of each other that a guide would not pay.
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

    /// Forgets a guide that is half built, since it is for older walls.
    pub fn abandon_build(&mut self) {
        self.next = None;
    }

    /// Spends about this many work units on building a guide, unless there is a fresh one.
    pub fn advance(&mut self, board: &Board, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        if matches!(self.state(board), GuideState::Fresh | GuideState::Unsuited) || units == 0 {
            return meter.work;
        }
        let start = || (Box::new(Builder::new(board, &mut meter)), Drift::default());
        let (builder, drift) = self.next.take().unwrap_or_else(start);
        match builder.advance(&mut meter) {
            BuildProgress::Paused(builder) => self.next = Some((builder, drift)),
            BuildProgress::Done(guide) => self.ready = Some((guide, drift)),
            BuildProgress::TooBig => *self = Self { gave_up: true, ..Self::default() },
        }
        meter.work
    }

    pub fn state(&self, board: &Board) -> GuideState {
        match &self.ready {
            _ if self.gave_up || !suits(board) => GuideState::Unsuited,
            Some((_, drift)) if *drift == Drift::default() => GuideState::Fresh,
            Some(_) => GuideState::Stale,
            None => GuideState::Absent,
        }
    }

    /// Call when `cell` has turned from open to blocked, or back.
    pub fn note_edit(&mut self, cell: IVec2, blocked: bool) {
        self.gave_up = false;
        if let Some((guide, drift)) = &mut self.ready {
            drift.note_edit(&guide.graph.board.walls, cell, blocked);
        }
        if let Some((builder, drift)) = &mut self.next {
            drift.note_edit(builder.walls(), cell, blocked);
        }
    }

    /// The guide, unless the unit may have a way that is cheaper than any that the guide knows.
    #[inline]
    pub fn usable(&self, view: &View) -> Option<(Arc<Guide>, Trust)> {
        let (guide, drift) = self.ready.as_ref()?;
        let is_bigger = view.unit.size() > 1 && !view.is_plain();
        if drift.opened > 0 || is_bigger || view.unit.mask.opens_cells() || !suits(view.board) {
            return None;
        }
        let is_exact = drift.closed == 0 && view.is_plain() && view.board.open_costs.is_uniform();
        Some((guide.clone(), if is_exact { Trust::Whole } else { Trust::OnceChecked }))
    }
}

fn suits(board: &Board) -> bool {
    board.links.is_empty() && !board.is_irregular()
}
