//! Checking whether an old answer still holds on the map as it is now.

use glam::IVec2;

use super::path_query::PathQuery;
use crate::{
    geometry::{
        line::{Line, comes_near},
        rect::CellRect,
    },
    grid::Grid,
    map::{
        history::{ChangeKind, Version},
        view::View,
    },
    model::{
        clearance::Clearance,
        cursor::{PathCursor, Step},
        error::Failure,
        path::{Path, Travel, Waypoint},
        unit::Unit,
        work::Meter,
    },
};

/// After more changes than this, it is quicker to check a whole path than to see which of them are near it.
const MOST_CHANGES: usize = 128;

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
                    Travel::Link => view.link_price(step.from, step.to).is_some(),
                }
        })
    }

    /// Whether `unit` can no longer walk the part of `path` that lies ahead of `cursor`.
    ///
    /// `checked` is the grid's version when that part was last known to be clear. Only the stretches
    /// near later changes are looked at, so this is cheap enough to ask of many paths after each edit.
    pub fn cuts(&self, path: &Path, cursor: PathCursor, unit: &Unit, checked: Version) -> bool {
        let Ok(view) = self.view(unit) else { return true };
        let [start, end] = cursor.line.ends();
        let is_present_segment_cut = || {
            let cells = || std::iter::once(cursor.line.cell()).chain(cursor.line);
            let mut steps = cells().zip(cells().skip(1)).map(|(from, to)| Step::new(from, to, Travel::Walk));
            !steps.all(|step| self.allows(step, unit))
        };
        let is_segment_cut = |[from, to]: &[Waypoint; 2]| segment_price(&view, from.cell, to, path.clearance).is_none();
        let mut segments = path.waypoints().get(cursor.waypoint..).unwrap_or_default().array_windows();
        let Some(changes) = self.changes_since(checked).filter(|changes| changes.len() <= MOST_CHANGES) else {
            return is_present_segment_cut() || segments.any(is_segment_cut);
        };
        let margin = i32::from(path.clearance != Clearance::NONE);
        let closed = changes
            .filter(|change| change.kind == ChangeKind::Closed)
            .map(move |change| unit.anchors_over(change.area).grown(margin))
            .filter(|area| area.overlaps(path.bounds.grown(1)));
        let Some(all_closed) = closed.clone().reduce(CellRect::union) else { return false };
        let is_near = |from, to: &Waypoint| {
            segment_touches(from, to, all_closed) && closed.clone().any(|area| segment_touches(from, to, area))
        };
        is_near(start, &Waypoint::walked_to(end, 0)) && is_present_segment_cut()
            || segments.any(|segment| is_near(segment[0].cell, &segment[1]) && is_segment_cut(segment))
    }

    /// Why `query` can't reach its own goal, where the map and its regions show that with no search.
    ///
    /// `None` does not promise a path. Snapping and partial paths play no part.
    pub fn rules_out(&self, query: &PathQuery) -> Option<Failure> {
        let bare = PathQuery::new(query.start, query.goal.clone()).with_unit(query.unit.clone()).with_budget(0);
        self.search(&bare).err().map(|error| error.reason).filter(|reason| *reason != Failure::OverBudget)
    }
}

/// Whether an edit in `area` may bear on the way from a cell to a waypoint.
pub(crate) fn segment_touches(from: IVec2, to: &Waypoint, area: CellRect) -> bool {
    match to.travel {
        Travel::Walk => comes_near(from, to.cell, area),
        // A diagonal step over a seam passes the cells beside its ends.
        Travel::Link => [from, to.cell].into_iter().any(|end| area.grown(1).contains(end)),
    }
}

/// The price of the way from a cell to a waypoint, if it is clear.
pub(crate) fn segment_price(view: &View, from: IVec2, to: &Waypoint, clearance: Clearance) -> Option<u64> {
    if !view.board.contains(from) || !view.fits(to.cell) {
        return None;
    }
    match to.travel {
        Travel::Link => view.link_price(from, to.cell),
        Travel::Walk => {
            let meter = &mut Meter::up_to(u64::MAX);
            let price = view.line_price(from, to.cell, meter)?;
            (Line::follows_grid(to.cell - from) || view.keeps_clear(from, to.cell, clearance, meter)).then_some(price)
        }
    }
}
