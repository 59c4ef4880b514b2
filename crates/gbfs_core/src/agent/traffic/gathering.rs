//! Spreading agents around a goal that only one of them can stand on.
//!
//! Until one has come to rest on the goal, all head for it, since it may be left again at once. From then on, each
//! that comes near claims the free cell that is nearest to the goal on foot. An agent that would never move again
//! does not count as arrived while it stands where others of its party still have to pass.

use foldhash::HashSet;
use glam::IVec2;

use super::{
    arbiter::Round,
    entry::{Entry, Profile},
    manners::AtRest,
    mover::{Errand, Millis, Mover, Party},
    places::{free_places, is_at_gate, is_doorway, walk_to_best},
};
use crate::{
    geometry::{
        cost::Cost,
        direction::{Around, DirSet},
        rect::CellRect,
    },
    map::regions::sides,
    model::{cursor::Step, unit::Unit},
};

/// An agent claims a place when it is this many cells from the edge of the crowd.
const APPROACH: u32 = 8;
/// One that is stuck this many cells from a taken goal may be at the edge of the crowd around it.
const WIDEST_CROWD: u32 = 40;
/// How long an agent must have rested on the goal for others to take it as taken.
const LINGERING: Millis = 250;
/// The time between two looks for a place, or at whether an agent may stay on one.
const LOOKING_INTERVAL: Millis = 125;
/// An agent that has kept a passage open for this long stays, whoever is still to come.
const LONGEST_COURTESY: Millis = 20_000;
/// How many steps ahead the members of a party ask for room.
const WALK_STEPS: usize = 32;

impl Round<'_> {
    /// Whether an agent at the end of its steps may end its errand there. If not, ask again in a later round.
    pub fn may_stay(&mut self, agent: usize) -> bool {
        let now = self.now;
        let Some(Mover { follower, memory, .. }) = self.fleet.mover(agent) else { return true };
        if memory.evacuation.is_some() {
            return false;
        }
        let own = &mut self.roster.entries[agent];
        let since = *memory.resting_since.get_or_insert(now);
        own.resting_since = Some(since);
        memory.lose_priority();
        memory.holdup.note_step(None, now);
        let (cell, Profile { errand, at_rest, .. }) = (own.cell, own.profile);
        let Errand::Around(goal, party) = errand else { return true };
        // All that wait look in the same frames, so that they share the work.
        if since != now && now < memory.next_look {
            return false;
        }
        memory.next_look = (now / LOOKING_INTERVAL + 1) * LOOKING_INTERVAL;
        let unit = follower.unit.clone();

        // The members of a group trade places, and have no better one to look for.
        let is_goal_free = cell != goal && party == Party::BoundFor(goal) && !self.is_taken(goal, agent);
        if is_goal_free && self.head_for_nearest_place(agent, goal).is_some() {
            return false;
        }
        let is_needed =
            at_rest == AtRest::Stands && now - since < LONGEST_COURTESY && self.is_needed(agent, &unit, party);
        if is_needed && self.roster.entries[agent].place.is_none() {
            // With its claim, the others know at once that they need places of their own.
            self.send_along(agent, &[]);
        }
        !is_needed
    }

    /// Whether others of the party have to pass where `agent` stands.
    fn is_needed(&mut self, agent: usize, unit: &Unit, party: Party) -> bool {
        let own = self.roster.entries[agent].clone();
        let Ok(view) = self.grid.view(unit) else { return false };
        let is_free = |anchor| view.fits(anchor) && !self.roster.is_walled(anchor, agent);
        let walled = DirSet::ALL.filter(|dir| !is_free(own.cell + dir.offset()));
        let splits_floor = sides(view.rule(), walled.fold(Around(0), Around::with_wall)).count() > 1;
        let is_in_corridor =
            DirSet::ALL.filter(|dir| view.fits(own.cell + dir.offset())).count() <= 2 && !is_doorway(&view, own.cell);

        let is_passage = splits_floor && !is_in_corridor || is_at_gate(&view, own.cell);
        let has_company = match party {
            Party::BoundFor(goal) => self.roster.spreads.contains_key(&goal),
            Party::Group(_) => true,
        };
        if !is_passage && !has_company {
            return false;
        }
        let is_on = |walks: &HashSet<IVec2>| is_passage || own.body().cells().any(|cell| walks.contains(&cell));
        self.walks_of(party).is_some_and(is_on)
    }

    /// The cells that the members of a party will soon walk over. `None` if all have come to rest.
    fn walks_of(&mut self, party: Party) -> Option<&HashSet<IVec2>> {
        if !self.walks.contains_key(&party) {
            let mut walks: Option<HashSet<IVec2>> = None;
            self.meter.charge(self.roster.entries.len() as u64 / 8);
            for agent in 0..self.roster.entries.len() {
                let entry = &self.roster.entries[agent];
                let Errand::Around(goal, theirs) = entry.profile.errand else { continue };
                if theirs == party && !entry.is_at_rest() {
                    // One that still heads for a shared goal will claim a place, and then say how it walks.
                    let knows_place = entry.place.is_some() || party != Party::BoundFor(goal);
                    let ahead = self.cells_ahead(agent, if knows_place { WALK_STEPS } else { 0 });
                    self.meter.charge(ahead.len() as u64);
                    walks.get_or_insert_default().extend(ahead.into_iter().flat_map(CellRect::cells));
                }
            }
            self.walks.insert(party, walks);
        }
        self.walks.get(&party)?.as_ref()
    }

    /// Whether another has been resting at `anchor` for a while.
    fn is_taken(&self, anchor: IVec2, agent: usize) -> bool {
        let has_lingered = |other: &Entry| other.resting_since.is_none_or(|since| self.now - since >= LINGERING);
        let own = &self.roster.entries[agent];
        let is_claimed = |(_, other): (_, &Entry)| other.place == Some(anchor) && own.minds(other);
        self.roster.standing_at(anchor, agent).any(|other| other.is_at_rest() && has_lingered(other))
            || own.place != Some(anchor) && self.roster.others_in(anchor.into(), agent).any(is_claimed)
    }

    /// Gives places to the agents that are near a taken goal, or whose place has been taken. The nearest choose first.
    pub(crate) fn choose_places(&mut self, ready: &[usize]) {
        let mut choosing: Vec<_> = ready.iter().filter_map(|&agent| Some((self.needs_place(agent)?, agent))).collect();
        choosing.sort_unstable();
        for (_, agent) in choosing {
            let own = &self.roster.entries[agent];
            match own.profile.errand {
                Errand::Around(goal, Party::Group(_)) => self.head_for_nearest_place(agent, own.place.unwrap_or(goal)),
                Errand::Around(goal, Party::BoundFor(_)) => self.head_for_nearest_place(agent, goal),
                Errand::None | Errand::Exact => None,
            };
            // A look floods the whole crowd. The nearest has had one, so none is starved.
            if !self.meter.has_work_left() {
                break;
            }
        }
    }

    /// How far the agent is from its goal, if it has to look for a place now.
    fn needs_place(&mut self, agent: usize) -> Option<Cost> {
        let own = &self.roster.entries[agent];
        let goal = match own.profile.errand {
            Errand::Around(goal, _) => goal,
            Errand::None => return self.give_up_taken_home(agent).and(None),
            Errand::Exact => return None,
        };
        // Agents that arrived long ago claim nothing, so one that is stuck at their edge has to look for itself.
        let is_stuck = self.fleet.mover(agent)?.memory.holdup.is_overdue(self.now);
        let spread = self.roster.spreads.get(&goal).copied().unwrap_or(0);
        let reach = APPROACH + if is_stuck { spread.max(WIDEST_CROWD) } else { spread };
        let target = own.place.unwrap_or(goal);
        if own.cell == target || own.place.is_none() && own.cell.chebyshev_distance(goal) > reach {
            return None;
        }
        let is_taken = self.is_taken(target, agent);
        let Mover { follower, memory, field, .. } = self.fleet.mover(agent)?;
        let is_shut_out = follower.makes_do() && is_stuck;
        let remaining = follower.remaining_cost(field)?;
        let is_near = follower.makes_do() || remaining <= Cost::from(2 * reach);
        let can_look = self.now >= memory.next_look && (self.meter.has_work_left() || is_stuck);
        ((is_taken || is_shut_out) && is_near && can_look).then_some(remaining)
    }

    /// Where the next cell of `agent` is held by a like member of its party that has its place there, or comes
    /// toward it, the two exchange their ways. So a crowd fills from the back without anyone having to pass.
    pub(crate) fn trade_places(&mut self, agent: usize) -> Option<()> {
        let own = &self.roster.entries[agent];
        let Errand::Around(goal, party) = own.profile.errand else { return None };
        let Mover { follower, field, .. } = self.fleet.mover(agent)?;
        if own.stride.is_some() || !follower.makes_do() && party == Party::BoundFor(goal) || own.is_big() {
            return None;
        }
        let (next, unit) = (follower.steps_ahead(self.grid, field).next()?, follower.unit.clone());
        let is_mate = |(_, other): &(usize, &Entry)| {
            other.cell == next.to
                && other.stride.is_none()
                && matches!(other.profile.errand, Errand::Around(_, theirs) if theirs == party)
        };
        let (mate, _) = self.roster.others_in(next.to.into(), agent).find(is_mate)?;
        let mut steps_of = |agent| {
            let Mover { follower, field, .. } = self.fleet.mover(agent).filter(|mover| mover.follower.unit == unit)?;
            Some(follower.steps_ahead(self.grid, field).take(4 * WALK_STEPS).collect::<Vec<_>>())
        };
        let (own_steps, their_steps) = (steps_of(agent)?, steps_of(mate)?);
        let is_head_on = their_steps.first().is_some_and(|step| step.to == next.from);
        let is_far = own_steps.len().max(their_steps.len()) == 4 * WALK_STEPS;
        if is_far || own_steps.len() == 1 && !is_head_on || !their_steps.is_empty() && !is_head_on {
            return None;
        }
        self.send_along(agent, if is_head_on { &their_steps[1..] } else { &own_steps[..1] });
        self.send_along(mate, &own_steps[1..]);
        self.roster.entries[mate].resting_since = None;
        Some(())
    }

    /// Gives an agent the place where `steps` end, or where it stands if there are none.
    fn send_along(&mut self, agent: usize, steps: &[Step]) {
        let Some(Mover { follower, memory, .. }) = self.fleet.mover(agent) else { return };
        let place = steps.last().map_or(self.roster.entries[agent].cell, |step| step.to);
        (follower.detour, follower.place, memory.chart) = (steps.iter().copied().collect(), Some(place), None);
        memory.nap = None;
        self.roster.claim(agent, place);
        self.walks.clear();
    }

    /// An agent that has made way does not go back to a cell where another has come to rest meanwhile.
    fn give_up_taken_home(&mut self, agent: usize) -> Option<()> {
        let home = self.fleet.mover(agent)?.follower.detour.back()?.to;
        let is_resting = |other: &Entry| other.is_at_rest();
        if self.roster.standing_at(home, agent).any(is_resting) {
            self.fleet.mover(agent)?.follower.detour.clear();
        }
        Some(())
    }

    fn head_for_nearest_place(&mut self, agent: usize, goal: IVec2) -> Option<()> {
        let Mover { follower, memory, .. } = self.fleet.mover(agent)?;
        memory.next_look = self.now + 4 * LOOKING_INTERVAL;
        let view = self
            .grid
            .view(&follower.unit)
            .ok()
            .filter(|view| view.fits(goal) && view.fits(self.roster.entries[agent].cell))?;
        let places = free_places(view, self.roster, agent, goal, self.meter);
        let steps = walk_to_best(view, self.roster, agent, &places, self.meter)?;
        self.send_along(agent, &steps);
        Some(())
    }
}
