//! Choosing between a new plan and the way that an agent is on, so that it never dithers.

use glam::IVec2;

use super::{follower::Follower, plan::MENDING_UNITS};
use crate::{
    engine::target::goal_index,
    geometry::cost::STRAIGHT,
    grid::Grid,
    model::{
        cursor::Step,
        path::{Ending, Path, Waypoint},
        work::{Meter, Work},
    },
    query::{
        mend::Mender,
        path_query::{PathQuery, Search},
    },
};

/// A goal that has moved this many cells since the last turnabout is a new matter.
const NEW_MATTER: u32 = 8;
/// A chaser's path may be extended by one part in this many of what remains of it.
const EXTENSION_SHARE: u64 = 16;

/// How often new plans have turned an agent round. The first time is free, and each later one must save four
/// times as much as the one before. So an agent soon keeps to one way, however its plans alternate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Commitment {
    turnabouts: u32,
    /// Where the path ended that last turned it round.
    end: IVec2,
    /// The cost that has been added to its path since that was searched for, in whole cells.
    extended_by: u32,
}

impl Commitment {
    /// Leads a chaser's path on to where its target is now, if that is far away and has not moved much.
    ///
    /// A new search would take far more work, and lead the same way. Returns the work that it took either way.
    pub fn extend(&self, grid: &Grid, query: &PathQuery, follower: &Follower) -> (Option<Path>, Work) {
        let mut meter = Meter::up_to(MENDING_UNITS / 4);
        let mut extended = || {
            let is_lenient = matches!(query.search, Search::Auto | Search::Greedy) && !query.fewest_turns;
            let path = follower.path().filter(|path| is_lenient && path.ending == Ending::AtGoal)?;
            let spare = (follower.remaining_cost(None)?.0 / EXTENSION_SHARE)
                .checked_sub(STRAIGHT * u64::from(1 + self.extended_by))?;
            let mut mender = rest_of_way(grid, query, follower, query.start, &mut meter)?;
            let before = mender.cost();
            mender.search_to(query.goal.clone())?;
            (mender.cost().0 - before.0 <= spare).then(|| mender.into_path_like(path))
        };
        (extended(), meter.work)
    }

    /// Call when the agent takes a path from [`Commitment::extend`] in place of the one that it has.
    pub fn note_extension(&mut self, follower: &Follower, extended: &Path) {
        let added = extended.cost().0.saturating_sub(follower.remaining_cost(None).unwrap_or_default().0);
        self.extended_by += added.div_ceil(STRAIGHT) as u32;
    }

    /// Call when the agent takes a path that has been searched for.
    pub fn note_search(&mut self) {
        self.extended_by = 0;
    }

    /// Returns the path to take, and the work of choosing. That is `new`, which answers `query`, or else the
    /// follower's old way, mended and led on to the goal.
    pub fn choose(&mut self, grid: &Grid, query: &PathQuery, follower: &Follower, new: Path) -> (Path, Work) {
        if self.end.chebyshev_distance(new.end()) > NEW_MATTER {
            self.turnabouts = 0;
        }
        let mut meter = Meter::up_to(MENDING_UNITS);
        let Some(old) = old_way(grid, query, follower, &new, &mut meter) else { return (new, meter.work) };
        let turns_round = diverge(old.steps().next(), new.steps().next());
        let margin = match self.turnabouts {
            count @ 1.. if turns_round => (2 * STRAIGHT) << (2 * (count - 1)).min(32),
            _ => 0,
        };
        if new.cost().0 + margin >= old.cost().0 {
            return (old, meter.work);
        }
        if turns_round {
            (self.turnabouts, self.end) = (self.turnabouts + 1, new.end());
        }
        (new, meter.work)
    }
}

/// Whether two first steps lie a right angle or more apart.
pub fn diverge(one: Option<Step>, other: Option<Step>) -> bool {
    one.zip(other).is_some_and(|(one, other)| (one.to - one.from).signum().dot((other.to - other.from).signum()) <= 0)
}

/// A mender that has followed what is left of the follower's path, from `start` on.
fn rest_of_way<'a>(
    grid: &'a Grid,
    query: &'a PathQuery,
    follower: &Follower,
    start: IVec2,
    meter: &'a mut Meter,
) -> Option<Mender<'a>> {
    let (path, cursor) = (follower.path().filter(|_| !follower.makes_do())?, follower.cursor());
    let resumes_at = follower.detour().last().map_or(start, |step| step.to);
    let mut mender = Mender::new(grid, query, start, meter)?;
    mender
        .follow([Waypoint::walked_to(resumes_at, 0)].into_iter().chain(cursor.waypoints_ahead(path).iter().copied()))?;
    Some(mender)
}

fn old_way(grid: &Grid, query: &PathQuery, follower: &Follower, new: &Path, meter: &mut Meter) -> Option<Path> {
    let mut mender = rest_of_way(grid, query, follower, new.start(), meter)?;
    let before = mender.cost();
    mender.search_to(if new.ending == Ending::AtGoal { query.goal.clone() } else { new.end().into() })?;
    if mender.cost() > before && !query.fewest_turns {
        mender.shorten();
    }
    let mut old = mender.into_path_like(new);
    old.goal_index = goal_index(&query.goal, &grid.view(&query.unit).ok()?, old.end());
    Some(old)
}
