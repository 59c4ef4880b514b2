//! Choosing between a new plan and the way that an agent is on, so that it never dithers.

use crate::{
    engine::target::goal_index,
    geometry::cost::STRAIGHT,
    grid::Grid,
    model::{
        cursor::{PathCursor, Step},
        goal::Goal,
        path::{Ending, Path, Waypoint},
        work::Meter,
    },
    query::{mend::Mender, path_query::PathQuery},
    sim::{agent::Commitment, way::Way},
};

/// The most work to spend on making an old path fit.
pub(super) const MENDING_UNITS: u64 = 50_000;
/// A goal that has moved this many cells since the last turnabout is a new matter.
const NEW_MATTER: u32 = 8;
/// A chaser's path may be extended by one part in this many of what remains of it.
const EXTENSION_SHARE: u64 = 16;

impl Commitment {
    /// Leads a chaser's path on to where its target is now, if that is far away and has not moved much.
    ///
    /// A new search would take far more work, and lead the same way.
    pub(super) fn extend(&self, grid: &Grid, query: &PathQuery, way: &Way, meter: &mut Meter) -> Option<Path> {
        let header = way.path.as_ref().map(|path| path.header()).filter(|header| header.ending == Ending::AtGoal)?;
        let spare = (way.cost_left() / EXTENSION_SHARE).checked_sub(STRAIGHT * u64::from(1 + self.extended_by))?;
        let mut mender = Mender::new(grid, query, query.start, meter)?;
        mender.follow(way.waypoints())?;
        let before = mender.cost();
        mender.search_to(query.goal.clone())?;
        (mender.cost().0 - before.0 <= spare).then(|| header.dress(mender.into_path()))
    }

    /// Returns the path to take. That is `new`, which answers `query`, or else the old way, mended and led on to the goal.
    ///
    /// The first time that a new path turns an agent round is free, and each later one must save four times as much as
    /// the one before. So an agent soon keeps to one way, however its plans alternate.
    pub(super) fn choose(&mut self, grid: &Grid, query: &PathQuery, way: &Way, new: Path, meter: &mut Meter) -> Path {
        if self.end.chebyshev_distance(new.end()) > NEW_MATTER {
            self.turnabouts = 0;
        }
        let Some(old) = old_way(grid, query, way, &new, meter) else { return new };
        let turns_round = diverge(old.steps().next(), new.steps().next());
        let margin = match self.turnabouts {
            count @ 1.. if turns_round => (2 * STRAIGHT) << (2 * (count - 1)).min(32),
            _ => 0,
        };
        if new.cost().0 + margin >= old.cost().0 {
            return old;
        }
        if turns_round {
            (self.turnabouts, self.end) = (self.turnabouts + 1, new.end());
        }
        new
    }
}

/// Whether two first steps lie a right angle or more apart.
pub(super) fn diverge(one: Option<Step>, other: Option<Step>) -> bool {
    one.zip(other).is_some_and(|(one, other)| (one.to - one.from).signum().dot((other.to - other.from).signum()) <= 0)
}

fn old_way(grid: &Grid, query: &PathQuery, way: &Way, new: &Path, meter: &mut Meter) -> Option<Path> {
    let mut mender = Mender::new(grid, query, new.start(), meter).filter(|_| !way.is_at_end())?;
    mender.follow(way.waypoints())?;
    let before = mender.cost();
    mender.search_to(if new.ending == Ending::AtGoal { query.goal.clone() } else { new.end().into() })?;
    if mender.cost() > before && !query.fewest_turns {
        mender.shorten();
    }
    let mut old = mender.into_path_like(new);
    old.goal_index = goal_index(&query.goal, &grid.view(&query.unit).ok()?, old.end());
    Some(old)
}

/// Makes a path that was planned for another start or an older map into one for `query`.
///
/// An agent that stands on the path joins it there. Any other goes to its start.
pub(super) fn fit_path(grid: &Grid, query: &PathQuery, path: &Path, meter: &mut Meter) -> Option<Path> {
    let mut cursor = PathCursor::default();
    let is_on_path =
        query.start == path.start() || std::iter::from_fn(|| cursor.advance(path)).any(|step| step.to == query.start);
    let ahead = if is_on_path { cursor.waypoints_ahead(path) } else { path.waypoints() };
    let mut mender = Mender::new(grid, query, query.start, meter)?;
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
}
