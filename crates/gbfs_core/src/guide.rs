//! Precomputed knowledge of a map that makes searches much faster, and is repaired as the map is edited.
//!
//! - The [`survey`] measures each cell's distances to a few *landmarks*, which give lower bounds that know every wall,
//!   cost and link. [`repair`] keeps those true when a shortcut opens.
//! - On rough ground, [`hubs`] are a coarse graph, whose [`edges`] keep their steps. A good path over it is found in a
//!   few dozen steps ([`route`]), and then laid out and joined to its ends ([`trail`], [`band`]). That path has no bound
//!   of its own. The landmarks prove one.

mod band;
mod edges;
mod hubs;
mod repair;
pub(crate) mod route;
mod survey;
pub(crate) mod trail;

use std::sync::Arc;

use glam::IVec2;

use self::{edges::HubKeeper, repair::LandmarkKeeper, survey::Survey};
pub(crate) use self::{hubs::Hubs, repair::Edit, survey::Grain};
use crate::{
    engine::bearing::Landmarks,
    geometry::rect::CellRect,
    map::{board::Board, regions::Regions, view::View},
    model::work::{Meter, Work},
};

/// From this [roughness](Board::roughness) on, hubs are faster than jumps.
const ROUGH_FOR_HUBS: usize = 3;

/// While the landmarks are only a little out of date, one in this many of the work units on offer is saved up for a survey.
const TRICKLE: u64 = 200;

/// That survey then takes one in this many. It should not last long, since it needs a second table.
const SURVEY_SHARE: u64 = 8;

/// About the work of a survey, and of finding all hubs' edges, for each open cell.
const SURVEY_UNITS: u64 = 70;
const HUB_UNITS: u64 = 130;

/// Where a grid's guide stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GuideState {
    /// None has been built, or a change to the whole map has made it useless.
    Absent,
    /// It knows the map as it is.
    Fresh,
    /// The map has changed since it was built. It is still used, and its answers keep their bounds.
    Stale,
}

/// A guide as it is at one moment, for one search.
pub(crate) struct Guide {
    pub landmarks: Landmarks,
    /// Whether the landmarks' bounds hold. While a shortcut waits for repair, they only point the way.
    pub is_sound: bool,
    pub hubs: Option<Arc<Hubs>>,
}

/// Builds one layer's guide, and keeps it up.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GuideKeeper {
    pub grain: Grain,
    landmarks: Option<LandmarkKeeper>,
    /// The landmarks that will replace those.
    survey: Option<Box<Survey>>,
    /// The work that has been saved up for the next.
    saved_up: u64,
    hubs: Option<Box<HubKeeper>>,
    /// The memory that the landmarks leave to the hubs.
    room_for_hubs: usize,
    /// Whether the map falls into so many small parts that its hubs would not fit in the guide's memory.
    has_too_many_hubs: bool,
}

impl GuideKeeper {
    pub fn new(grain: Grain) -> Self {
        Self {
            grain,
            landmarks: None,
            survey: None,
            saved_up: 0,
            hubs: None,
            room_for_hubs: usize::MAX,
            has_too_many_hubs: false,
        }
    }

    /// About the work that it takes to build a guide.
    pub fn price(board: &Board) -> u64 {
        let hubs = if suits_hubs(board) { HUB_UNITS } else { 0 };
        board.open_costs.total() as u64 * (SURVEY_UNITS + hubs)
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
    }

    /// Call once for an area, after each of its edits has been [noted](Self::note).
    #[inline]
    pub fn note_area(&mut self, board: &Board, area: CellRect) {
        if let Some(hubs) = &mut self.hubs {
            hubs.note(area, board);
        }
    }

    /// Whether no shortcut waits for repair.
    pub fn is_sound(&self) -> bool {
        self.landmarks.as_ref().is_none_or(LandmarkKeeper::is_sound)
    }

    /// Whether it is in the middle of a job that covers the whole map.
    pub fn is_being_built(&self) -> bool {
        self.landmarks.is_none() || self.survey.is_some() || self.hubs.as_ref().is_some_and(|hubs| !hubs.is_whole())
    }

    /// Spends up to about this many work units on making a guide that has been built sound again.
    pub fn repair(&mut self, board: &Board, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.repair(board, &mut meter);
        }
        meter.work
    }

    /// Spends up to about this many work units: on repairs first, then on hubs, then on a new survey if `credit` covers that.
    pub fn advance(&mut self, board: &Board, regions: &Regions, credit: u64, units: u64) -> Work {
        let mut meter = Meter { work: self.repair(board, units), ..Meter::up_to(units) };
        if self.lacks_hubs(board) && meter.has_work_left() {
            self.hubs = Some(Box::new(HubKeeper::new(board)));
        }
        if let Some(hubs) = &mut self.hubs {
            // A steady stream of edits must not keep the survey from its turn.
            meter.limit = if self.landmarks.is_some() { units } else { units / 2 };
            if !hubs.advance(board, self.room_for_hubs.min(self.grain.bytes(board)), &mut meter) {
                (self.hubs, self.has_too_many_hubs) = (None, true);
            }
        }
        let price = board.open_costs.total() as u64 * SURVEY_UNITS;
        self.saved_up = self.saved_up.saturating_add(units.div_ceil(TRICKLE));
        meter.limit = match &self.landmarks {
            None => units,
            Some(landmarks) if self.survey.is_none() && (landmarks.is_fresh() || credit < price) => 0,
            Some(landmarks) if landmarks.is_far_off(board) => units,
            Some(_) if self.saved_up < price => 0,
            Some(_) => units.min(meter.work.units.saturating_add(units.div_ceil(SURVEY_SHARE))),
        };
        while meter.has_work_left() {
            let survey = self.survey.get_or_insert_with(|| Box::new(Survey::new(board, self.grain)));
            if let Some(landmarks) = survey.advance(board, regions, &mut meter) {
                self.room_for_hubs = self.grain.bytes(board).saturating_sub(landmarks.bytes());
                self.has_too_many_hubs |= self.hubs.take_if(|hubs| hubs.bytes > self.room_for_hubs).is_some();
                (self.landmarks, self.survey, self.saved_up) = (Some(landmarks), None, 0);
                break;
            }
        }
        Work { expanded: 0, ..meter.work }
    }

    fn lacks_hubs(&self, board: &Board) -> bool {
        suits_hubs(board) && self.hubs.is_none() && !self.has_too_many_hubs
    }

    pub fn state(&self, board: &Board) -> GuideState {
        let is_idle =
            self.survey.is_none() && !self.lacks_hubs(board) && self.hubs.as_ref().is_none_or(|hubs| hubs.is_fresh());
        match &self.landmarks {
            None => GuideState::Absent,
            Some(landmarks) if landmarks.is_fresh() && is_idle => GuideState::Fresh,
            Some(_) => GuideState::Stale,
        }
    }

    /// The guide, unless the unit's mask opens too many ways that the board does not have.
    #[inline]
    pub fn for_view(&self, view: &View) -> Option<Guide> {
        let keeper = self.landmarks.as_ref()?;
        let hubs = self.hubs.as_ref().filter(|hubs| hubs.is_whole() && suits_hubs(view.fitted));
        Some(Guide {
            landmarks: Landmarks::for_view(&keeper.table, view)?,
            is_sound: keeper.is_sound(),
            hubs: hubs.map(|keeper| keeper.hubs.clone()),
        })
    }
}

/// Stairs alone don't call for hubs: proving a way over them takes a flood of many levels.
fn suits_hubs(board: &Board) -> bool {
    board.roughness() >= ROUGH_FOR_HUBS && !(board.topology.has_levels() && board.open_costs.is_uniform())
}
