//! Traffic for a turn-based game, as a plain call.

use glam::IVec2;

use super::{
    arbiter::Round,
    entry::Profile,
    jam::{Jam, around_crowd},
    manners::{AtRest, TrafficLayers},
    mover::{Errand, Fleet, Memory, Millis, Mover, Party},
    roster::Roster,
};
use crate::{
    agent::follower::Follower,
    grid::Grid,
    map::history::Version,
    model::{
        cursor::Step,
        error::{Failure, PathError},
        goal::Goal,
        path::Path,
        unit::Unit,
        work::{Allowance, Meter, Work},
    },
    query::path_query::PathQuery,
};

/// What a turn counts for where traffic goes by time.
const TURN: Millis = 250;
/// For how many turns an agent is held up before it looks for another way, or squeezes past a friend.
const PATIENCE: u64 = 8;

/// Names an agent of one [`Traffic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrafficId(u64);

/// Agents that move by turns, and never share or swap cells.
///
/// In each turn every agent takes one step or stays. Those that are on their way push each other aside, back out of
/// dead ends and queue nose to tail. Several that are sent to one cell spread around it. The same calls give the same
/// steps on every machine.
///
/// ```
/// use gbfs_core::{AtRest, Grid, Traffic, TrafficLayers, Unit, ivec2};
///
/// let grid = Grid::from_ascii("##.##\n.....")?;
/// let mut traffic = Traffic::default();
/// let ends = [ivec2(0, 1), ivec2(4, 1)];
/// let [west, east] = ends.map(|cell| traffic.add(cell, Unit::default(), AtRest::Stands, TrafficLayers::default()));
/// traffic.send(&grid, west, ends[1])?;
/// traffic.send(&grid, east, ends[0])?;
/// while traffic.is_underway(west) || traffic.is_underway(east) {
///     for (agent, step) in traffic.take_turn(&grid) {
///         println!("{agent:?} steps to {}", step.to);
///     }
/// }
/// assert_eq!([traffic.cell(east), traffic.cell(west)], ends.map(Some));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Traffic {
    /// In the order of their numbers.
    members: Vec<Member>,
    roster: Roster,
    next_number: u64,
    now: Millis,
    work: Work,
}

#[derive(Debug)]
struct Member {
    profile: Profile,
    follower: Follower,
    memory: Memory,
    /// While it is on its way.
    goal: Option<Goal>,
    is_exact: bool,
    /// The one in its way, from when it is found jammed until it moves.
    blocker: Option<TrafficId>,
    /// The state of the map on which it has last looked for a new path.
    searched: Option<Version>,
}

impl Fleet for Vec<Member> {
    fn mover(&mut self, index: usize) -> Option<Mover<'_>> {
        let Member { follower, memory, goal, .. } = self.get_mut(index)?;
        Some(Mover { follower, memory, field: None, goal: goal.as_ref() })
    }
}

impl Traffic {
    /// Adds an agent that stands at `anchor`. Agents that are added on each other part as they move.
    pub fn add(&mut self, anchor: IVec2, unit: Unit, at_rest: AtRest, layers: TrafficLayers) -> TrafficId {
        let number = self.next_number;
        self.next_number += 1;
        self.members.push(Member {
            profile: Profile {
                number,
                layers,
                at_rest,
                errand: Errand::None,
                step_time: Some(TURN),
                is_steered: false,
                patience: PATIENCE * TURN,
            },
            follower: Follower { unit, cell: Some(anchor), ..Follower::default() },
            memory: Memory::seeded(number),
            goal: None,
            is_exact: false,
            blocker: None,
            searched: None,
        });
        TrafficId(number)
    }

    /// Removes an agent, and says whether it was there.
    pub fn remove(&mut self, agent: TrafficId) -> bool {
        self.index_of(agent).map(|index| self.members.remove(index)).is_some()
    }

    /// Sends an agent to a goal. If an edit cuts its path, it finds another, or waits until there is one.
    ///
    /// If there is no path now, the agent stops. One that has been removed has no start, so it is out of bounds.
    pub fn send(&mut self, grid: &Grid, agent: TrafficId, goal: impl Into<Goal>) -> Result<(), PathError> {
        self.stop(agent);
        let index = self.index_of(agent).ok_or(Failure::OutOfBounds)?;
        let member = &mut self.members[index];
        let query = member.query(goal.into());
        member.follower.set_way(Some(grid.search(&query)?));
        member.goal = Some(query.goal);
        Ok(())
    }

    /// Like [`Traffic::send`], for an agent that waits for this very cell, and does not arrive beside it.
    pub fn send_exactly(&mut self, grid: &Grid, agent: TrafficId, cell: IVec2) -> Result<(), PathError> {
        self.send(grid, agent, cell)?;
        if let Some(index) = self.index_of(agent) {
            self.members[index].is_exact = true;
        }
        Ok(())
    }

    /// Lets an agent stay where it is.
    pub fn stop(&mut self, agent: TrafficId) {
        if let Some(index) = self.index_of(agent) {
            let member = &mut self.members[index];
            member.follower.drop_way();
            member.memory.forget_goal();
            (member.goal, member.is_exact, member.blocker, member.searched) = (None, false, None, None);
        }
    }

    /// Where an agent stands, unless it has been removed.
    pub fn cell(&self, agent: TrafficId) -> Option<IVec2> {
        self.members[self.index_of(agent)?].follower.cell
    }

    /// Whether an agent has been sent somewhere, and has not arrived yet.
    pub fn is_underway(&self, agent: TrafficId) -> bool {
        self.index_of(agent).is_some_and(|index| self.members[index].goal.is_some())
    }

    /// The one in an agent's way, if it has stood for eight turns behind others that don't move either.
    pub fn blocked_by(&self, agent: TrafficId) -> Option<TrafficId> {
        self.members[self.index_of(agent)?].blocker
    }

    /// The work that the last turn took.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Moves all agents at once, and returns the steps that they took, in the order in which they were added.
    pub fn take_turn(&mut self, grid: &Grid) -> Vec<(TrafficId, Step)> {
        let mut allowance = Allowance::new(u64::MAX);
        self.members.iter_mut().for_each(|member| member.keep_way_true(grid, &mut allowance.0));
        self.enter_all();
        let all: Vec<_> = (0..self.members.len()).collect();
        let report = Round::new(grid, &mut self.roster, &mut self.members, self.now, &mut allowance).decide(&all);
        report.started.iter().for_each(|&agent| self.members[agent].blocker = None);
        for Jam { agent, blocker, crowd, .. } in report.jams {
            let blocker = TrafficId(self.members[blocker].profile.number);
            let member = &mut self.members[agent];
            member.blocker = Some(blocker);
            let round = member.goal.clone().map(|goal| around_crowd(&member.query(goal), &crowd));
            round.inspect(|query| member.plan(grid, query, &mut allowance.0));
        }
        let finish = |member: &mut Member| Some((TrafficId(member.profile.number), member.follower.finish()?.step));
        let steps = self.members.iter_mut().filter_map(finish).collect();

        self.now += TURN;
        self.enter_all();
        for agent in all {
            let member = &self.members[agent];
            let has_way = member.goal.is_none() || member.follower.path().is_some();
            let is_at_end = has_way && member.follower.next_stride(grid, None).is_none();
            if is_at_end
                && Round::new(grid, &mut self.roster, &mut self.members, self.now, &mut allowance).may_stay(agent)
            {
                let member = &mut self.members[agent];
                if member.goal.take().is_some() {
                    member.memory.note_arrival();
                    self.roster.enter(Some(agent), member.profile(), &member.follower, &member.memory);
                }
            }
        }
        self.work = allowance.0.work;
        steps
    }

    fn enter_all(&mut self) {
        self.roster.clear();
        for member in &self.members {
            self.roster.enter(None, member.profile(), &member.follower, &member.memory);
        }
    }

    fn index_of(&self, agent: TrafficId) -> Option<usize> {
        self.members.binary_search_by_key(&agent.0, |member| member.profile.number).ok()
    }
}

impl Member {
    fn profile(&self) -> Profile {
        let errand = match self.goal.as_ref().filter(|_| self.follower.path().is_some()) {
            Some(&Goal::Cell(cell)) if !self.is_exact => Errand::Around(cell, Party::BoundFor(cell)),
            Some(_) => Errand::Exact,
            None => Errand::None,
        };
        Profile { errand, ..self.profile }
    }

    fn query(&self, goal: Goal) -> PathQuery {
        PathQuery::new(self.follower.cell.unwrap_or_default(), goal).with_unit(self.follower.unit.clone())
    }

    fn keep_way_true(&mut self, grid: &Grid, meter: &mut Meter) {
        if self.follower.next_stride(grid, None).is_some_and(|next| !self.follower.may_take(grid, next)) {
            self.follower.drop_way();
            self.searched = None;
        }
        let needs_path = self.follower.path().is_none() && self.searched != Some(grid.version());
        if let Some(goal) = self.goal.clone().filter(|_| needs_path) {
            self.searched = Some(grid.version());
            self.plan(grid, &self.query(goal), meter);
        }
    }

    fn plan(&mut self, grid: &Grid, query: &PathQuery, meter: &mut Meter) {
        let outcome = grid.search(query);
        meter.charge(outcome.as_ref().map_or_else(PathError::work, Path::work).units);
        if let Ok(path) = outcome {
            self.follower.set_way(Some(path));
            self.memory.forget_way();
        }
    }
}
