//! What edits to the map mean for a plan: for its answer when that comes, and for its way from then on.

use glam::IVec2;

use super::{
    follower::Follower,
    life::{Extent, News, Retry, Stage},
};
use crate::{
    engine::target::Target,
    geometry::cost::Cost,
    grid::Grid,
    map::{
        history::{ChangeKind, Version},
        view::View,
    },
    model::{
        cursor::PathCursor,
        error::Failure,
        goal::{Goal, Reach},
        path::{Ending, Path, Waypoint},
        work::{Allowance, Meter, OPEN_UNITS, Work},
    },
    query::{ends::Prospect, mend::Mender, path_query::PathQuery},
};

/// The most work to spend on making an old path fit.
pub const MENDING_UNITS: u64 = 50_000;

/// A question that was put for an order.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The question.
    pub query: PathQuery,
    /// The state of the map for which its answer is known to hold.
    pub checked: Version,
}

/// Whether an agent wants to hear of ways that open while it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcuts {
    /// It keeps its way until that is cut.
    Ignored,
    /// It plans anew when a cheaper way may have opened.
    Taken,
}

impl Plan {
    /// What the answer of its search, which may have run on an older map, comes to on `grid`.
    pub fn judge(&self, grid: &Grid, answer: Result<&Path, &Failure>) -> News {
        match answer {
            Ok(path) if self.checked != grid.version() && self.has_lost(grid, path) => News::FoundButCut,
            Ok(path) => News::Found(path.into()),
            Err(failure) if *failure != Failure::OverBudget && may_have_opened(grid, self.checked) => {
                News::NoWayButOpened
            }
            Err(failure) => News::NoWay(failure.into()),
        }
    }

    fn has_lost(&self, grid: &Grid, path: &Path) -> bool {
        grid.entry_cost(path.start(), &self.query.unit).is_none()
            || grid.cuts(path, PathCursor::default(), &self.query.unit, self.checked)
            || path.ending == Ending::AtGoal && !self.goal_holds_at(grid, path.end())
    }

    /// Whether the goal still holds at an anchor where it once did. A wall can block sight, or a diagonal reach.
    pub fn goal_holds_at(&self, grid: &Grid, anchor: IVec2) -> bool {
        let depends_on_walls = matches!(
            self.query.goal,
            Goal::NextTo(_) | Goal::NextToAny(_) | Goal::InSight(..) | Goal::Near(_, Reach::NextTo | Reach::InSight(_))
        );
        let accepts = |view: View| {
            let mut target = Target::default();
            self.query.aim(&mut target, &view).is_ok() && target.accepts(&view, anchor)
        };
        !depends_on_walls || grid.view(&self.query.unit).is_ok_and(accepts)
    }

    /// Whether the end of a follower's way is a place to arrive at.
    pub fn is_fulfilled(&self, grid: &Grid, follower: &Follower) -> bool {
        let was_snapped = follower.path().is_some_and(Path::snapped_goal);
        was_snapped || follower.makes_do() || follower.cell.is_some_and(|cell| self.goal_holds_at(grid, cell))
    }

    /// Whether nothing but a new wall right beside its path can outdate it.
    pub fn depends_on_path_alone(&self, stage: Stage, follower: &Follower) -> bool {
        let needs_sight = matches!(self.query.goal, Goal::InSight(..) | Goal::Near(_, Reach::InSight(_)));
        stage == Stage::Underway(Extent::Whole)
            && !needs_sight
            && follower.path().is_some_and(|path| path.ending == Ending::AtGoal)
    }

    /// Whether the edits since the last review call for a new plan.
    pub fn is_outdated(
        &mut self,
        grid: &Grid,
        stage: Stage,
        follower: &Follower,
        shortcuts: Shortcuts,
        allowance: &mut Allowance,
    ) -> bool {
        if self.checked == grid.version() || matches!(stage, Stage::Queued(..) | Stage::Searching(_)) {
            return false;
        }
        let checked = std::mem::replace(&mut self.checked, grid.version());
        let (here, meter) = (follower.next_cell().unwrap_or(self.query.start), &mut allowance.0);

        match (stage, follower.path()) {
            (Stage::Failed(_), _) if !checked.is_same_grid(grid.version()) => true,
            (Stage::Failed(Retry::OnOpening), _) => {
                self.may_have_new_way(grid, checked, here, 0, meter)
                    && grid.prospect(&self.query, here, meter).is_some()
            }
            (Stage::Arrived, _) => !self.is_fulfilled(grid, follower),
            (Stage::Underway(_), Some(path)) if !follower.makes_do() => {
                meter.charge(OPEN_UNITS * path.waypoints().len() as u64);
                let mut has_better_end = || match path.ending {
                    Ending::AtGoal => !self.goal_holds_at(grid, path.end()),
                    _ => may_have_opened(grid, checked) && self.can_get_nearer(grid, checked, here, path, meter),
                };
                grid.cuts(path, follower.cursor(), &self.query.unit, checked)
                    || has_better_end()
                    || shortcuts == Shortcuts::Taken && may_have_shortcut(grid, checked, follower, path)
            }
            _ => false,
        }
    }

    /// Whether a path that stops short of its goal could now reach it, or end nearer to it.
    fn can_get_nearer(&self, grid: &Grid, since: Version, here: IVec2, path: &Path, meter: &mut Meter) -> bool {
        let mut target = Target::default();
        let is_aimed = grid.view(&self.query.unit).is_ok_and(|view| self.query.aim(&mut target, &view).is_ok());
        let shortfall = if is_aimed { target.distance_squared(path.end()) } else { return false };
        self.may_have_new_way(grid, since, here, shortfall.isqrt(), meter)
            && match grid.prospect(&self.query, here, meter) {
                Some(Prospect::Goal) => true,
                Some(Prospect::NearestFloor(end)) => target.distance_squared(end) < shortfall,
                Some(Prospect::Unknown) | None => false,
            }
    }

    /// Whether an edit may have given an agent at `here` a way to within `margin` cells of its goal, where it had none.
    ///
    /// Most openings, such as those of a moving obstacle, join nothing that was not joined before.
    fn may_have_new_way(&self, grid: &Grid, since: Version, here: IVec2, margin: i32, meter: &mut Meter) -> bool {
        let (unit, mut target) = (&self.query.unit, Target::default());
        let view = grid.view(unit).ok().filter(|view| view.fits(here) && self.query.aim(&mut target, view).is_ok());
        let Some((view, mut changes)) = view.zip(grid.changes_since(since)) else {
            return self.query.snap || may_have_opened(grid, since);
        };
        meter.charge(changes.len() as u64 / 4);
        let (has_exact_regions, goal) = (grid.has_exact_regions(unit), target.bounds.grown(margin));
        changes.any(|change| {
            let area = unit.anchors_over(change.area).grown(1);
            let mut is_in_the_open = || {
                meter.charge(view.effort() * 2 * area.size().element_sum() as u64);
                let is_free = |cell| view.fits(cell) && !view.ends_move(cell) && !view.may_be_near_barrier(cell);
                let links = &view.board.links;
                area.outline().all(is_free)
                    && links.leaving_area(area).chain(links.entering_area(area)).next().is_none()
            };
            let is_at_an_end = area.overlaps(goal) || area.contains(here);
            match change.kind {
                ChangeKind::Opened if has_exact_regions => is_at_an_end || change.joins_regions,
                ChangeKind::Opened => is_at_an_end || !is_in_the_open(),
                // With snapping, even a new wall can help: it turns an unreachable goal into a blocked one.
                _ => self.query.snap && is_at_an_end,
            }
        })
    }
}

pub(super) fn may_have_opened(grid: &Grid, since: Version) -> bool {
    grid.changes_since(since).is_none_or(|mut changes| changes.any(|change| change.kind == ChangeKind::Opened))
}

/// Whether a way over a cell that opened or changed its cost could be cheaper than the rest of the path.
fn may_have_shortcut(grid: &Grid, since: Version, follower: &Follower, path: &Path) -> bool {
    let Some(mut changes) = grid.changes_since(since) else { return true };
    let (here, remaining) = (follower.cell.unwrap_or(path.start()), follower.cursor().remaining_cost(path));
    changes.any(|change| {
        let steps_to = |cell: IVec2| cell.chebyshev_distance(change.area.nearest(cell));
        let at_least = Cost::from((steps_to(here) + steps_to(path.end())).saturating_sub(2 * follower.unit.size()));
        match change.kind {
            ChangeKind::Closed => false,
            ChangeKind::Opened => !grid.base.board.links.is_empty() || at_least < remaining,
            // The path itself may have become dearer.
            ChangeKind::Repriced => true,
        }
    })
}

/// Makes a path that was planned for another start or an older map into one for `query`, and says what work that took.
///
/// An agent that stands on the path joins it there. Any other goes to its start.
pub fn fit_path(grid: &Grid, query: &PathQuery, path: &Path) -> (Option<Path>, Work) {
    let mut meter = Meter::up_to(MENDING_UNITS);
    let mut cursor = PathCursor::default();
    let is_on_path =
        query.start == path.start() || std::iter::from_fn(|| cursor.advance(path)).any(|step| step.to == query.start);
    let ahead = if is_on_path { cursor.waypoints_ahead(path) } else { path.waypoints() };
    let fitted = Mender::new(grid, query, query.start, &mut meter).and_then(|mut mender| {
        // Only the first stretch may be cut across, so that the agent does not double back to the start.
        let (approach, rest) = if is_on_path { (&[][..], ahead) } else { ahead.split_at(ahead.len().min(2)) };
        mender.follow(approach.iter().copied())?;
        mender.shorten();
        let joint = approach.last().map_or(query.start, |last| last.cell);
        mender.follow([Waypoint::walked_to(joint, 0)].into_iter().chain(rest.iter().copied()))?;
        mender.search_to(if path.ending == Ending::AtGoal { query.goal.clone() } else { path.end().into() })?;
        let mut fitted = mender.into_path_like(path);
        (fitted.snapped_start, fitted.clearance) = (false, path.clearance);
        if query.goal == Goal::Cell(fitted.end()) {
            fitted.ending = Ending::AtGoal;
        }
        Some(fitted)
    });
    (fitted, meter.work)
}

impl From<&Path> for Extent {
    fn from(path: &Path) -> Self {
        if path.is_partial() { Self::Partial } else { Self::Whole }
    }
}
