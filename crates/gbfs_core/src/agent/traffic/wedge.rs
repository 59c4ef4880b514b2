//! Freeing a crowd in which big agents have wedged each other.
//!
//! A big agent needs several others to move at once, so a chain of pushes seldom gets through a dense crowd. Two
//! rules do. An agent that is stuck lends its rank to the one ahead of it, so the front of a queue chooses first.
//! And that one may shove all that stand in its way straight back, which only a wall can stop.

use foldhash::HashSet;
use glam::IVec2;

use super::{
    arbiter::Round,
    entry::Entry,
    mover::{Millis, Mover, Rank},
    options::SHOWN_STEPS,
};
use crate::{
    agent::follower::{Stride, StrideKind},
    model::{cursor::Step, path::Travel, work::EXPAND_UNITS},
};

/// For how long a lent rank lasts, unless it is lent again.
const LOAN: Millis = 1000;

/// A rank that an agent has from one that waits behind it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loan {
    pub rank: Rank,
    pub until: Millis,
}

impl Round<'_> {
    /// Call when `agent` could not move. Returns whether the one in its way is bound the same way, and has its rank now.
    pub(crate) fn lend_rank(&mut self, agent: usize, rank: Rank) -> bool {
        let Some(&blocker) = self.blockers.get(&agent).filter(|_| self.has_met_big) else { return false };
        let [own, theirs] = [agent, blocker].map(|agent| self.bearing(agent));
        if own.dot(theirs) <= 0 {
            return false;
        }
        let (rank, now) = (rank.just_above(), self.now);
        if let Some(Mover { memory, .. }) = self.fleet.mover(blocker)
            && memory.loan.is_none_or(|loan| loan.until <= now || rank <= loan.rank)
        {
            memory.loan = Some(Loan { rank, until: now + LOAN });
        }
        true
    }

    /// Where the next steps of `agent` lead, from where it is.
    fn bearing(&mut self, agent: usize) -> IVec2 {
        let here = self.roster.entries[agent].cell;
        self.cells_ahead(agent, SHOWN_STEPS).last().map_or(IVec2::ZERO, |area| area.min - here)
    }

    /// Whether a stride calls for shoving: a big agent is involved, and all in the way can take the same step.
    pub(crate) fn can_shove(&mut self, agent: usize, stride: Stride) -> bool {
        let along = stride.step.to - stride.step.from;
        if !self.roster.has_big_agents || stride.kind != StrideKind::Along || stride.step.travel != Travel::Walk {
            return false;
        }
        let (mut shoved, mut waiting) = (HashSet::from_iter([agent]), vec![agent]);
        while let Some(next) = waiting.pop() {
            self.meter.charge(EXPAND_UNITS);
            let own = &self.roster.entries[next];
            let from = own.destination().min;
            let step = Step::new(from, from + along, Travel::Walk);
            let can_take = |mover: Mover| self.grid.allows(step, &mover.follower.unit);
            let is_decided = next != agent && self.statuses.contains_key(&next);
            if own.is_fixed() || is_decided || !self.fleet.mover(next).is_some_and(can_take) {
                return false;
            }
            let taken = own.footprint(step.to);
            let in_way = |(_, other): &(_, &Entry)| own.is_blocked_by(other) && other.destination().overlaps(taken);
            let others = self.roster.others_in(taken, next).filter(in_way);
            waiting.extend(others.map(|(index, _)| index).filter(|&index| shoved.insert(index)));
        }
        shoved.len() > 1 && shoved.iter().any(|&agent| self.roster.entries[agent].is_big())
    }
}
