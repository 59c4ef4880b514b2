//! Precomputed knowledge of a map that makes searches much faster, and is repaired as the map is edited.
//!
//! - The [`survey`] measures each cell's distances to a few *landmarks*, which give lower bounds that know every wall,
//!   cost and link. [`repair`] keeps those true when a shortcut opens.
//! - On rough ground, [`hubs`] are a coarse graph over which a good path is found in a few dozen steps ([`route`]). That
//!   path has no bound of its own. The landmarks prove one.

mod hubs;
mod repair;
pub(crate) mod route;
mod survey;

use std::sync::Arc;

use glam::IVec2;

pub(crate) use self::hubs::Hubs;
use self::{hubs::HubKeeper, repair::Landmarks, survey::Survey};
use crate::{
    engine::landmarks::LandmarkTable,
    geometry::limits::MAX_GUIDED_CELLS,
    map::{board::Board, regions::Regions, view::View},
    model::work::{Meter, Work},
};

/// From this [roughness](Board::roughness) on, hubs are faster than jumps.
const ROUGH_FOR_HUBS: usize = 3;
/// While the landmarks are only a little out of date, a new survey takes one in this many of the work units on offer.
const TRICKLE: u64 = 200;

/// Where a grid's guide stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GuideState {
    /// None has been built.
    Absent,
    /// It knows the map as it is.
    Fresh,
    /// The map has changed since it was built. It is still used, and its answers keep their bounds.
    Stale,
    /// The map has more than 4096 x 4096 cells, so a guide would take too much memory.
    Unsuited,
}

/// What has happened to a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    Closed,
    Opened,
    /// A move into or out of it has gone, or become dearer.
    Hindered,
    /// One may have come, or become cheaper.
    Eased,
}

/// A guide as it is at one moment, for one search.
pub(crate) struct Guide {
    pub landmarks: Arc<LandmarkTable>,
    /// Whether the landmarks' bounds hold. While a shortcut waits for repair, they only point the way.
    pub is_sound: bool,
    pub hubs: Option<Arc<Hubs>>,
}

/// Builds one layer's guide, and keeps it up.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GuideKeeper {
    landmarks: Option<Landmarks>,
    /// The landmarks that will replace those.
    survey: Option<Box<Survey>>,
    hubs: Option<Box<HubKeeper>>,
    /// Whether there was a guide, which a change to the whole map has made useless.
    is_outdated: bool,
}

impl GuideKeeper {
    /// Call after a change that is too big to be repaired.
    pub fn outdate(&mut self) {
        *self = Self { is_outdated: self.is_outdated || self.landmarks.is_some(), ..Self::default() };
    }

    /// Call when `board` has had an edit.
    #[inline]
    pub fn note(&mut self, board: &Board, cell: IVec2, edit: Edit) {
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.note(cell, edit, board);
        }
        if let Some(survey) = &mut self.survey {
            survey.note(cell, edit, board);
        }
        if let Some(hubs) = &mut self.hubs {
            hubs.note(cell, board);
        }
    }

    /// Whether no shortcut waits for repair.
    pub fn is_sound(&self) -> bool {
        self.landmarks.as_ref().is_none_or(Landmarks::is_sound)
    }

    /// Spends up to about this many work units on making a guide that has been built sound again.
    pub fn repair(&mut self, board: &Board, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.repair(board, &mut meter);
        }
        meter.work
    }

    /// Spends up to about this many work units: on repairs first, then on hubs, then on a new survey.
    pub fn advance(&mut self, board: &Board, regions: &Regions, units: u64) -> Work {
        if matches!(self.state(board), GuideState::Fresh | GuideState::Unsuited) {
            return Work::default();
        }
        let mut meter = Meter { work: self.repair(board, units), ..Meter::up_to(units) };
        if board.roughness() >= ROUGH_FOR_HUBS && self.hubs.is_none() && meter.has_work_left() {
            self.hubs = Some(Box::new(HubKeeper::new(board)));
        }
        if let Some(hubs) = &mut self.hubs {
            // A steady stream of edits must not keep the survey from its turn.
            meter.limit = if self.landmarks.is_some() { units } else { units / 2 };
            hubs.advance(board, &mut meter);
        }

        meter.limit = match &self.landmarks {
            Some(landmarks) if landmarks.is_fresh() => 0,
            Some(landmarks) if !landmarks.is_far_off(board) => units.min(meter.work.units + units.div_ceil(TRICKLE)),
            _ => units,
        };
        while meter.has_work_left() {
            let survey = self.survey.get_or_insert_with(|| Box::new(Survey::new(board)));
            if let Some(landmarks) = survey.advance(board, regions, &mut meter) {
                (self.landmarks, self.survey) = (Some(landmarks), None);
                break;
            }
        }
        Work { expanded: 0, ..meter.work }
    }

    pub fn state(&self, board: &Board) -> GuideState {
        let are_hubs_fresh = self.hubs.as_ref().map_or(board.roughness() < ROUGH_FOR_HUBS, |hubs| hubs.is_fresh());
        match &self.landmarks {
            _ if board.cell_count() > MAX_GUIDED_CELLS => GuideState::Unsuited,
            Some(landmarks) if landmarks.is_fresh() && are_hubs_fresh => GuideState::Fresh,
            None if !self.is_outdated => GuideState::Absent,
            _ => GuideState::Stale,
        }
    }

    /// The guide, unless the unit may have a way that the board does not.
    #[inline]
    pub fn for_view(&self, view: &View) -> Option<Guide> {
        let landmarks = self.landmarks.as_ref().filter(|_| !view.unit.mask.opens_cells())?;
        let hubs = self.hubs.as_ref().filter(|_| view.is_plain() && view.board.roughness() >= ROUGH_FOR_HUBS);
        Some(Guide {
            landmarks: landmarks.table.clone(),
            is_sound: landmarks.is_sound(),
            hubs: hubs.and_then(|hubs| hubs.whole()),
        })
    }
}
