//! Telling a queue from a jam.

use glam::IVec2;

use super::{
    arbiter::Round,
    entry::Profile,
    mover::{Errand, Millis, Mover, Nap, Rank, draw_lot},
};
use crate::{
    geometry::cost::Cost,
    query::path_query::{PathQuery, Search},
};

/// After this long, an agent gets a chart even if the frame's work is used up.
const OVERDUE: Millis = 1000;
/// An agent that moves, but gets no nearer for this many times its patience, is jammed too.
const MILLING: u64 = 15;
/// An agent that has moved for this long, and come no nearer, may be going round in a cycle.
const CYCLE: Millis = 30_000;
/// A way that grows by this many cells in one step is a new one, on which coming nearer is measured afresh.
const NEW_WAY: u32 = 12;
/// A stride that has taken this many times as long as usual is stuck, as a body is that physics has pinned.
const STUCK_STEPS: u64 = 16;
/// An agent that is held up is asked again after this long at the latest.
const LONGEST_NAP: Millis = 250;
/// The most agents of a queue that are looked at to learn whether it moves.
const LONGEST_QUEUE: usize = 32;
/// The agents that stand within this many cells are walls to a plan for another way.
const NEARBY: i32 = 16;

/// How an agent has been held up on the way to its goal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Holdup {
    /// Since when it has wanted to move, and could not.
    since: Option<Millis>,
    /// The number of the agent that was last in its way.
    blocker: Option<u64>,
    /// The least cost that has remained of its way, and when that was.
    nearest: Option<(Cost, Millis)>,
    /// The cost that remained when it began its last step, and when that was.
    last_step: Option<(Cost, Millis)>,
    /// When it was last found jammed, unless it has come nearer since.
    jammed_at: Option<Millis>,
}

impl Holdup {
    pub fn is_held(&self) -> bool {
        self.since.is_some()
    }

    pub fn came_nearer_at(&self) -> Option<Millis> {
        self.nearest.map(|(_, at)| at)
    }

    /// Whether the agent lets this step go by. A few agents in a tight spot can undo each other's steps for ever, and
    /// an odd pause breaks such a cycle.
    pub fn hesitates(&self, seed: u64, profile: Profile, now: Millis) -> bool {
        let in_vain = self.came_nearer_at().map_or(0, |at| now - at);
        let steps = in_vain / profile.step_time.unwrap_or(1).max(1);
        !self.is_held() && in_vain >= CYCLE && draw_lot(seed, steps).is_multiple_of(3)
    }

    pub fn forget_nearest(&mut self) {
        self.nearest = None;
    }

    pub fn is_overdue(&self, now: Millis) -> bool {
        self.has_lasted(OVERDUE, now)
    }

    fn has_lasted(&self, span: Millis, now: Millis) -> bool {
        self.since.is_some_and(|since| now - since >= span)
    }

    pub fn note_step(&mut self, remaining: Option<Cost>, now: Millis) {
        (self.since, self.blocker) = (None, None);
        let before = std::mem::replace(&mut self.last_step, remaining.map(|remaining| (remaining, now)));
        if before.zip(remaining).is_some_and(|((before, _), remaining)| remaining > before + NEW_WAY.into()) {
            self.forget_nearest();
        }
        if let Some(remaining) = remaining.filter(|&remaining| self.nearest.is_none_or(|(least, _)| remaining < least))
        {
            (self.nearest, self.jammed_at) = (Some((remaining, now)), None);
        }
    }
}

/// An agent that has run out of patience, behind others that don't move either. It comes again while that lasts.
#[derive(Clone, Debug)]
pub struct Jam {
    /// Who is held up.
    pub agent: usize,
    /// The one in its way.
    pub blocker: usize,
    /// Whether this is the first report since the agent last came nearer to its goal.
    pub is_new: bool,
    /// The cells of the agents that stand nearby, for a plan that goes round them.
    pub crowd: Vec<IVec2>,
}

impl Round<'_> {
    /// Call for an agent that wanted to move in this round, and has not.
    pub(crate) fn note_holdup(&mut self, agent: usize) {
        let (now, blocker) = (self.now, self.blockers.get(&agent).copied());
        let Profile { patience, errand, .. } = self.roster.entries[agent].profile;
        let Some(mover) = self.fleet.mover(agent) else { return };
        let (may_squeeze, memory) = (mover.may_squeeze(self.grid), mover.memory);
        memory.holdup.since.get_or_insert(now);
        memory.holdup.blocker = blocker.map(|blocker| self.roster.entries[blocker].profile.number);
        let holdup = memory.holdup;
        let is_milling =
            holdup.nearest.is_some_and(|(_, at)| now - at >= MILLING.saturating_mul(patience.max(OVERDUE)));
        let Some(blocker) = blocker.filter(|_| holdup.has_lasted(patience, now) || is_milling) else { return };

        let entries = &mut self.roster.entries;
        if entries[agent].is_friend_of(&entries[blocker]) && may_squeeze && !memory.is_squeezing {
            (memory.is_squeezing, entries[agent].is_squeezing) = (true, true);
            return;
        }
        let is_due = holdup.jammed_at.is_none_or(|at| now - at >= patience.max(OVERDUE));
        if errand == Errand::None || !is_due || !is_milling && self.queue_moves(blocker, patience) {
            return;
        }
        if let Some(mover) = self.fleet.mover(agent) {
            mover.memory.holdup.jammed_at = Some(now);
        }
        let crowd = self.standing_near(agent, blocker);
        self.report.jams.push(Jam { agent, blocker, is_new: holdup.jammed_at.is_none(), crowd });
    }

    /// Lets an agent that is held up go unasked until the one at the head of its queue has finished its step.
    pub(crate) fn let_nap(&mut self, agent: usize, rank: Rank) {
        let (now, entries) = (self.now, &self.roster.entries);
        let step_time = entries[agent].profile.step_time.unwrap_or(0).min(LONGEST_NAP);
        let mut queue =
            std::iter::successors(Some(agent), |agent| self.blockers.get(agent).copied()).take(LONGEST_QUEUE);
        let wait = queue.find_map(|other| match &entries[other] {
            // It needs several cells at once, and has to keep each as it comes free.
            entry if entry.is_big() => Some(0),
            entry if entry.stride.is_some() => Some(entry.time_left()),
            // One that has just arrived often gets a new order, or is despawned.
            entry if entry.resting_since == Some(now) => Some(0),
            entry => entry.nap.map(|nap| nap.until.saturating_sub(now)).filter(|&wait| wait > 0),
        });
        // A little less, since times are rounded.
        let nap = Some(Nap { until: now + wait.unwrap_or(step_time).min(step_time).saturating_sub(2), rank });
        if let Some(mover) = self.fleet.mover(agent) {
            (mover.memory.nap, self.roster.entries[agent].nap) = (nap, nap);
        }
    }

    /// Whether `first`, or anyone that it waits for, has moved within the last `span`.
    fn queue_moves(&mut self, first: usize, span: Millis) -> bool {
        let mut next = Some(first);
        (0..LONGEST_QUEUE).any(|_| {
            let Some(agent) = next else { return false };
            // One that naps has not been asked in this round, but has noted whom it waits for.
            let noted = || self.roster.index_of(self.fleet.mover(agent)?.memory.holdup.blocker?);
            next = self.blockers.get(&agent).copied().or_else(noted);
            let entry = &self.roster.entries[agent];
            let is_fresh = |mover: Mover| !mover.memory.holdup.has_lasted(span / 2, self.now);
            let longest = span.max(STUCK_STEPS * entry.profile.step_time.unwrap_or(0));
            let is_stuck = |mover: Mover| mover.memory.holdup.last_step.is_some_and(|(_, at)| self.now - at > longest);
            match entry.stride {
                Some(_) => !self.fleet.mover(agent).is_some_and(is_stuck),
                None => !entry.is_at_rest() && self.fleet.mover(agent).is_some_and(is_fresh),
            }
        })
    }

    fn standing_near(&mut self, agent: usize, blocker: usize) -> Vec<IVec2> {
        let own = &self.roster.entries[agent];
        let Some(area) = own.body().grown(NEARBY).intersection(self.grid.bounds()) else { return Vec::new() };
        self.meter.charge(area.cells().count() as u64);
        let others = self.roster.others_in(area, agent);
        let walls = others.filter(|&(index, other)| own.minds(other) && (other.is_fixed() || index == blocker));
        let cells = walls.flat_map(|(_, other)| other.body().cells());
        cells.filter(|&cell| self.grid.contains(cell) && !own.body().contains(cell)).collect()
    }
}

/// A query that goes round the cells of a [`Jam`]'s crowd. A path that stops short would be no way round.
pub fn around_crowd(query: &PathQuery, crowd: &[IVec2]) -> PathQuery {
    let unit = query.unit.clone().with_mask(query.unit.mask.clone().with_walls(crowd.iter().copied()));
    let search = if matches!(query.search, Search::Reference(_)) { Search::Auto } else { query.search.clone() };
    PathQuery { unit, search, snap: false, partial: false, ..query.clone() }
}
