//! What can be settled before a search starts: refusals, snapping, and goals that regions rule out.

use glam::IVec2;

use super::{
    path_query::{PathQuery, Search},
    scratch::{Lease, Scratch},
};
use crate::{
    engine::{
        nearest::Nearest,
        target::{Aim, Target},
    },
    grid::Grid,
    map::view::View,
    model::{
        error::{Failure, Refusal},
        path::Ending,
        setting::Setting,
        work::{Meter, OPEN_UNITS},
    },
};

/// The most work to spend on looking for floor near a goal. Past it a flood takes over, which can pause.
const LOOKING_UNITS: u64 = 20_000;
/// To that comes enough to read each row of the map twice, and this much for each listed goal.
const UNITS_PER_SPOT: u64 = 32;
/// The most work to spend on checking whether a target has a cell at all. Past it a search finds out, which can pause.
const CHECKING_UNITS: u64 = 300_000;

/// The ends that a search will have.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub start: IVec2,
    pub ending: Ending,
    /// Whether it takes a flood to learn which cells to aim at.
    pub needs_flood: bool,
}

/// Checks the query and aims the scratch's target.
pub(super) fn settle_ends(
    grid: &Grid,
    query: &PathQuery,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Ends, Failure> {
    let Scratch { target, nearest, .. } = scratch;
    let view = grid.view(&query.unit)?;
    if let Search::Bounded(bound) = query.search
        && (bound.is_nan() || bound < 1.0)
    {
        return Err(Refusal::Bound(bound).into());
    }
    query.clearance()?;
    query.check_points()?;
    if query.smoothing.is_some() && view.board.hexes.is_some() {
        return Err(Refusal::NotOnHexes(Setting::Smoothing).into());
    }
    let aim = query.aim(target, &view)?;
    if target.is_listed() {
        meter.charge(2 * OPEN_UNITS * target.spots().len() as u64);
    }
    let start = settle_start(query, &view, target, nearest, meter)?;
    // Regions can prove only that there is no way.
    let region = grid.regions_for(&query.unit).map(|regions| (regions, regions.of(start)));
    let may_reach = |cell| region.is_none_or(|(regions, own)| regions.of(cell) == own);
    // Only a whole check can tell that a goal is blocked, and has to be snapped.
    let most_units = if query.snap { u64::MAX } else { CHECKING_UNITS };
    let ending = match check_target(target, &view, may_reach, most_units, meter) {
        _ if aim == Aim::AtEdge => Ending::Partial,
        Ok(()) => return Ok(Ends { start, ending: Ending::AtGoal, needs_flood: false }),
        Err(Failure::GoalBlocked) if query.snap => Ending::Snapped,
        Err(_) if query.partial => Ending::Partial,
        Err(failure) => return Err(failure),
    };
    nearest.clear();
    let mut looking = Meter::up_to(
        LOOKING_UNITS + view.board.cell_count() as u64 / 32 + UNITS_PER_SPOT * target.spots().len() as u64,
    );
    target.spots().for_each(|spot| {
        nearest.look_around(
            target.home_of(spot),
            spot,
            &view,
            |cell| may_reach(cell) && view.may_end_at(cell),
            &mut looking,
        )
    });
    meter.charge(looking.work.units);
    let needs_flood = !looking.has_work_left() || nearest.cells.is_empty();
    if !needs_flood {
        target.aim_at_cells(&nearest.cells);
    }
    Ok(Ends { start, ending, needs_flood })
}

impl PathQuery {
    /// Aims at its goal. If it takes a partial path, that may lie off the map.
    pub(crate) fn aim(&self, target: &mut Target, view: &View) -> Result<Aim, Failure> {
        if self.partial {
            target.aim_toward(&self.goal, view)
        } else {
            target.aim_at(&self.goal, view).map(|()| Aim::AtGoal)
        }
    }
}

fn settle_start(
    query: &PathQuery,
    view: &View,
    target: &Target,
    nearest: &mut Nearest,
    meter: &mut Meter,
) -> Result<IVec2, Failure> {
    if !view.board.contains(query.start) {
        return Err(Failure::OutOfBounds);
    }
    if view.is_open(query.start) {
        return Ok(query.start);
    }
    nearest.clear();
    if query.snap {
        nearest.look_around(query.start, query.start.into(), view, |_| true, meter);
    }
    let cells = nearest.cells.iter().copied();
    cells.min_by_key(|&cell| (target.distance_squared(cell), cell.y, cell.x)).ok_or(Failure::StartBlocked)
}

/// Passes if the unit fits at some goal that it may be able to reach.
fn check_target(
    target: &Target,
    view: &View,
    may_reach: impl Fn(IVec2) -> bool,
    most_units: u64,
    meter: &mut Meter,
) -> Result<(), Failure> {
    if let Some(cell) = target.only_cell() {
        return match view.is_open(cell) && view.may_end_at(cell) {
            true if may_reach(cell) => Ok(()),
            true => Err(Failure::Unreachable),
            false => Err(Failure::GoalBlocked),
        };
    }
    if target.is_tested() {
        return Ok(());
    }
    let mut failure = Failure::GoalBlocked;
    for (area, y) in target.areas().flat_map(|area| (area.min.y..=area.max.y).map(move |y| (area, y))) {
        meter.charge(view.effort() * (1 + (area.max.x - area.min.x) as u64 / 64));
        if meter.work.units > most_units {
            return Ok(());
        }
        for stretch in view.open_stretches(area, y) {
            let is_hopeful = may_reach(stretch.min);
            let is_accepted = |cell| target.test(view, cell, &mut meter.work.units);
            if (is_hopeful || failure == Failure::GoalBlocked) && stretch.cells().any(is_accepted) {
                if is_hopeful {
                    return Ok(());
                }
                failure = Failure::Unreachable;
            }
        }
    }
    Err(failure)
}

/// How near to its goal a query may get, as far as the map and its regions tell with no search.
pub(crate) enum Prospect {
    Goal,
    /// One of the reachable cells that are nearest to it.
    NearestFloor(IVec2),
    /// Somewhere short of it.
    Unknown,
}

impl Prospect {
    pub fn is_goal(&self) -> bool {
        matches!(self, Self::Goal)
    }
}

impl Grid {
    /// `None` if `query` would fail from `start`. Unlike [`Grid::rules_out`], it heeds snapping and partial paths.
    pub(crate) fn prospect(&self, query: &PathQuery, start: IVec2, meter: &mut Meter) -> Option<Prospect> {
        let (mut scratch, query) = (Lease::new(), query.clone().with_start(start));
        let mut own_meter = Meter::up_to(u64::MAX);
        let ends = settle_ends(self, &query, &mut scratch, &mut own_meter);
        meter.charge(4 * OPEN_UNITS + own_meter.work.units);
        let ends = ends.ok()?;
        Some(match scratch.nearest.cells.first() {
            _ if ends.ending == Ending::AtGoal => Prospect::Goal,
            Some(&cell) if !ends.needs_flood => Prospect::NearestFloor(cell),
            _ => Prospect::Unknown,
        })
    }
}
