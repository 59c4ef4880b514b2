//! Holding an old answer to the map as it is now.

use glam::IVec2;

use super::path_query::{PathQuery, Search};
use crate::{
    geometry::{cost::Cost, rect::CellRect},
    grid::Grid,
    map::{
        history::{ChangeKind, Version},
        view::View,
    },
    model::{
        cursor::{PathCursor, Step},
        error::Failure,
        path::{Path, Travel, Waypoint, extend_waypoints},
        unit::Unit,
        work::Meter,
    },
};

impl Grid {
    /// Whether `unit` may take `step` on the map as it is now.
    ///
    /// The cell that it leaves need not be open: a unit may walk out of a wall that was built on it.
    pub fn allows(&self, step: Step, unit: &Unit) -> bool {
        self.view(unit).is_ok_and(|view| {
            self.contains(step.from)
                && view.fits(step.to)
                && match step.travel {
                    Travel::Walk => step.from.chebyshev_distance(step.to) == 1 && view.allows_step(step.from, step.to),
                    Travel::Link => self.board.links.get(step.from, step.to).is_some(),
                }
        })
    }

    /// Whether `unit` can no longer walk the part of `path` that lies ahead of `cursor`.
    ///
    /// `checked` is the grid's version when that part was last known to be clear. Only the stretches
    /// near later changes are looked at, so this is cheap enough to ask of many paths after each edit.
    pub fn cuts(&self, path: &Path, cursor: PathCursor, unit: &Unit, checked: Version) -> bool {
        let Ok(view) = self.view(unit) else { return true };
        let mut last = cursor.line.cell();
        let mut is_present_leg_cut = || {
            !{ cursor.line }
                .all(|cell| self.allows(Step::new(std::mem::replace(&mut last, cell), cell, Travel::Walk), unit))
        };
        let mut legs = path.waypoints().get(cursor.waypoint..).unwrap_or_default().array_windows();
        let Some(changes) = self.changes_since(checked) else {
            return is_present_leg_cut() || legs.any(|[from, to]| leg_price(&view, from.cell, to).is_none());
        };
        let closed =
            changes.filter(|change| change.kind == ChangeKind::Closed).map(|change| unit.anchors_over(change.area));
        closed.filter(|area| area.intersection(path.bounds).is_some()).any(|area| {
            let [start, end] = cursor.line.ends();
            comes_near(start, end, area) && is_present_leg_cut()
                || legs
                    .clone()
                    .any(|[from, to]| comes_near(from.cell, to.cell, area) && leg_price(&view, from.cell, to).is_none())
        })
    }

    /// Why `query` can't reach its own goal, where the map and its regions show that with no search.
    ///
    /// `None` does not promise a path. Snapping and partial paths play no part.
    pub fn rules_out(&self, query: &PathQuery) -> Option<Failure> {
        let bare = PathQuery::new(query.start, query.goal.clone()).with_unit(query.unit.clone()).with_budget(0);
        self.search(&bare).err().map(|error| error.reason).filter(|reason| *reason != Failure::OverBudget)
    }

    /// Leads `path`, an answer to `query`, around whatever has cut it, in at most `units` of work.
    ///
    /// That is far less work than a long search, but the result keeps no bound on its cost. `None` if an
    /// end is blocked, there is no way round, or the work runs out.
    pub fn mend(&self, path: &Path, query: &PathQuery, units: u64) -> Option<Path> {
        let view = self.view(&query.unit).ok().filter(|view| view.fits(path.start()) && view.fits(path.end()))?;
        let (mut waypoints, mut spent) = (vec![path.waypoints()[0]], 0);
        for [before, next] in path.waypoints().array_windows().filter(|[_, next]| view.fits(next.cell)) {
            let last = waypoints[waypoints.len() - 1];
            if let Some(price) = (last.cell == before.cell).then(|| leg_price(&view, last.cell, next)).flatten() {
                extend_waypoints(&mut waypoints, Waypoint { cost: last.cost + Cost(price), ..*next });
                continue;
            }
            let around = PathQuery {
                start: last.cell,
                goal: next.cell.into(),
                search: Search::Auto,
                partial: false,
                ..query.clone()
            };
            let around = self.search(&around.with_budget(units.checked_sub(spent)?)).ok()?;
            spent += around.work.units;
            for waypoint in around.waypoints() {
                extend_waypoints(&mut waypoints, Waypoint { cost: last.cost + waypoint.cost, ..*waypoint });
            }
        }
        let mut mended = Path::new(&waypoints, path.work);
        mended.work.units += spent;
        (mended.ending, mended.snapped_start, mended.goal_index) = (path.ending, path.snapped_start, path.goal_index);
        Some(mended)
    }
}

/// The price of the way from a cell to a waypoint, if it is clear.
fn leg_price(view: &View, from: IVec2, to: &Waypoint) -> Option<u64> {
    if !view.board.contains(from) || !view.fits(to.cell) {
        return None;
    }
    match to.travel {
        Travel::Link => view.board.links.get(from, to.cell).map(|link| link.cost.0),
        Travel::Walk => view.line_price(from, to.cell, &mut Meter::up_to(u64::MAX)),
    }
}

/// Whether the line between two cells may touch `area`, if only at a corner.
#[inline]
fn comes_near(from: IVec2, to: IVec2, area: CellRect) -> bool {
    CellRect::new(from, to).intersection(area).is_some_and(|area| {
        // Both in half cells, and square to the line: how far the area's middle lies, and how far it reaches.
        let (along, extent) = ((to - from).as_i64vec2(), (area.max - area.min + 1).as_i64vec2());
        let middle = along.perp_dot((area.min + area.max - 2 * from).as_i64vec2());
        middle.abs() <= along.x.abs() * extent.y + along.y.abs() * extent.x
    })
}
