//! Making a walkable path out of one that is nearly so.

use glam::IVec2;

use super::{
    path_query::{PathQuery, Search},
    recheck::segment_price,
    scratch::Lease,
};
use crate::{
    engine::shorten::Shortcut,
    geometry::cost::Cost,
    grid::Grid,
    map::view::View,
    model::{
        clearance::Clearance,
        error::PathError,
        goal::Goal,
        path::{Path, Waypoint, extend_waypoints},
        work::{Meter, OPEN_UNITS, Work},
    },
};

impl Grid {
    /// Leads `path`, an answer to `query`, around whatever has cut it, in at most `units` of work.
    ///
    /// That is far less work than a long search, but the result keeps no bound on its cost. `None` if an
    /// end is blocked, there is no way round, or the work runs out.
    pub fn mend(&self, path: &Path, query: &PathQuery, units: u64) -> Option<Path> {
        let mut meter = Meter::up_to(units);
        let mut mender = Mender::new(self, query, path.start(), &mut meter)?;
        mender.follow(path.waypoints().iter().copied())?;
        mender.search_to(path.end().into())?;
        let mut mended = mender.into_path_like(path);
        mended.work.units += meter.work.units;
        Some(mended)
    }
}

/// Builds a path from old stretches where they are still clear, and from short searches where they are not.
///
/// Its methods return `None` if there is no way, or if the meter's work is used up.
pub(crate) struct Mender<'a> {
    grid: &'a Grid,
    view: View<'a>,
    query: &'a PathQuery,
    clearance: Clearance,
    /// Never empty.
    waypoints: Vec<Waypoint>,
    meter: &'a mut Meter,
}

impl<'a> Mender<'a> {
    /// It takes the unit and the smoothing from `query`, but neither of its ends.
    pub fn new(grid: &'a Grid, query: &'a PathQuery, start: IVec2, meter: &'a mut Meter) -> Option<Self> {
        let view = grid.view(&query.unit).ok().filter(|view| view.fits(start))?;
        let waypoints = vec![Waypoint::walked_to(start, 0)];
        Some(Self { grid, view, query, clearance: query.clearance().ok()?, waypoints, meter })
    }

    fn last(&self) -> Waypoint {
        self.waypoints[self.waypoints.len() - 1]
    }

    /// Whether it has come to a cell that ends the unit's move.
    fn has_stopped(&self) -> bool {
        self.waypoints.len() > 1 && self.view.ends_move(self.last().cell)
    }

    /// Goes on by way of each of these waypoints that the unit can get to. Their costs play no part.
    pub fn follow(&mut self, waypoints: impl IntoIterator<Item = Waypoint>) -> Option<()> {
        let mut before = None;
        for next in waypoints {
            let last = self.last();
            let is_old_segment = before.replace(next.cell) == Some(last.cell);

            if !self.view.fits(next.cell) || self.has_stopped() {
                continue;
            }
            self.meter.charge(OPEN_UNITS);
            match is_old_segment.then(|| segment_price(&self.view, last.cell, &next, self.clearance)).flatten() {
                Some(price) => {
                    extend_waypoints(&mut self.waypoints, Waypoint { cost: last.cost + Cost(price), ..next })
                }
                // One that has been walled in is left out.
                None => _ = self.search_to(next.cell.into()),
            }
            if !self.meter.has_work_left() {
                return None;
            }
        }
        Some(())
    }

    /// Goes on to a goal by a search.
    pub fn search_to(&mut self, goal: Goal) -> Option<()> {
        let last = self.last();
        if goal == Goal::Cell(last.cell) {
            return Some(());
        }
        if self.has_stopped() {
            return None;
        }
        let budget = Some(self.meter.limit.checked_sub(self.meter.work.units)?);
        let (start, search) = (last.cell, Search::Auto);
        let query = PathQuery { start, goal, search, snap: false, partial: false, budget, ..self.query.clone() };
        let outcome = self.grid.search(&query);
        self.meter.charge(outcome.as_ref().map_or_else(PathError::work, Path::work).units);
        for waypoint in outcome.ok()?.waypoints() {
            extend_waypoints(&mut self.waypoints, Waypoint { cost: last.cost + waypoint.cost, ..*waypoint });
        }
        Some(())
    }

    /// Cuts across the turns that the joins have left.
    pub fn shorten(&mut self) {
        let shortener = &mut Lease::new().shortener;
        let mut meter = Meter::up_to(u64::MAX);
        let smoothing = self.query.smoothing.map(|_| Shortcut::AnyAngle(self.clearance));
        for shortcut in [Shortcut::TwoLegs].into_iter().chain(smoothing) {
            shortener.start(&mut self.waypoints);
            shortener.advance(shortcut, &self.view, &mut self.waypoints, &mut meter);
        }
        self.meter.charge(meter.work.units);
    }

    pub fn cost(&self) -> Cost {
        self.last().cost
    }

    pub fn into_path(self) -> Path {
        let mut path = self.view.path(&self.waypoints, Work::default());
        path.clearance = self.clearance;
        path
    }

    /// The path, with what `model` says of its own ends and work.
    pub fn into_path_like(self, model: &Path) -> Path {
        let mut path = self.into_path();
        (path.ending, path.snapped_start) = (model.ending, model.snapped_start);
        (path.goal_index, path.work) = (model.goal_index, model.work);
        path
    }
}
