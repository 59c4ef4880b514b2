//! Who is on which cell.

use foldhash::HashMap;
use glam::IVec2;

use super::{
    entry::{Entry, Profile},
    listings::Listings,
    manners::TrafficLayers,
    mover::{Errand, Memory, Millis},
    queues::Queues,
};
use crate::{
    agent::follower::{Follower, Stride},
    geometry::rect::CellRect,
};

/// The agents of one map. Each is listed under the cells that it is on, enters, has its eye on, or has claimed.
#[derive(Debug, Default)]
pub struct Roster {
    pub(crate) entries: Vec<Entry>,
    listings: Listings,
    pub(crate) queues: Queues,
    pub(crate) has_big_agents: bool,
    /// For each goal that agents have spread around, how far they have.
    pub(crate) spreads: HashMap<IVec2, u32>,
}

impl Roster {
    /// Forgets all agents.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.listings.clear();
        self.queues.clear();
        self.spreads.clear();
        self.has_big_agents = false;
    }

    /// Adds the agent with the next higher number, or with `index` brings one up to date. Returns its index.
    pub fn enter(&mut self, index: Option<usize>, profile: Profile, follower: &Follower, memory: &Memory) -> usize {
        let entry = Entry {
            profile,
            overhang: follower.unit.overhang(),
            cell: follower.stride.map(|stride| stride.step.from).or(follower.cell).unwrap_or(IVec2::MIN),
            stride: follower.stride,
            place: if profile.errand == Errand::None { follower.home() } else { follower.place },
            resting_since: memory.resting_since.filter(|_| follower.detour.is_empty()),
            is_squeezing: memory.is_squeezing,
            nap: memory.nap,

            wish: IVec2::ZERO,
            intent: None,
        };
        self.has_big_agents |= entry.is_big();
        let (index, place) = (index.unwrap_or(self.entries.len()), entry.place);
        let old = self.entries.get(index).map_or([None; 4], Entry::areas);
        if old[..2] != entry.areas()[..2] {
            self.queues.note_move(index);
        }
        match self.entries.get_mut(index) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
        self.relist(index, old);
        if let Some(place) = place {
            self.claim(index, place);
        }
        index
    }

    /// Whether an agent's entry has it on the same step or cell as its follower does.
    pub fn is_current(&self, agent: usize, follower: &Follower) -> bool {
        let entry = &self.entries[agent];
        let step = |stride: Option<Stride>| stride.map(|stride| stride.step);
        step(entry.stride) == step(follower.stride) && (entry.stride.is_some() || Some(entry.cell) == follower.cell)
    }

    pub(crate) fn claim(&mut self, agent: usize, place: IVec2) {
        let old = self.entries[agent].areas();
        self.entries[agent].place = Some(place);
        self.relist(agent, old);
        if let Errand::Around(goal, _) = self.entries[agent].profile.errand {
            let spread = self.spreads.entry(goal).or_default();
            *spread = goal.chebyshev_distance(place).max(*spread);
        }
    }

    pub(crate) fn set_intent(&mut self, agent: usize, intent: Option<Stride>) {
        let old = self.entries[agent].areas();
        self.entries[agent].intent = intent;
        self.relist(agent, old);
    }

    fn relist(&mut self, agent: usize, old: [Option<CellRect>; 4]) {
        let new = self.entries[agent].areas();
        if new != old {
            for_cells_only_in(&old, &new, |cell| self.listings.remove(cell, agent));
            for_cells_only_in(&new, &old, |cell| self.listings.add(cell, agent));
        }
    }

    /// The agents other than `agent` that are listed under a cell of `area`. One may come more than once.
    pub(crate) fn others_in(&self, area: CellRect, agent: usize) -> impl Iterator<Item = (usize, &Entry)> {
        let listed = area.cells().flat_map(|cell| self.listings.at(cell));
        listed.filter(move |&other| other != agent).map(|other| (other, &self.entries[other]))
    }

    /// The agents that `agent` minds, and that it would stand on at `anchor`.
    pub(crate) fn standing_at(&self, anchor: IVec2, agent: usize) -> impl Iterator<Item = &Entry> {
        let own = &self.entries[agent];
        let area = own.footprint(anchor);
        let others = self.others_in(area, agent).map(|(_, other)| other);
        others.filter(move |other| other.stride.is_none() && other.body().overlaps(area) && own.minds(other))
    }

    /// Whether an agent that will not move keeps `agent` from standing at `anchor`.
    pub(crate) fn is_walled(&self, anchor: IVec2, agent: usize) -> bool {
        self.standing_at(anchor, agent).any(Entry::is_fixed)
    }

    pub(crate) fn index_of(&self, number: u64) -> Option<usize> {
        self.entries.binary_search_by_key(&number, |entry| entry.profile.number).ok()
    }

    /// Whether a newcomer with these layers could stand on `area`, as far as the agents here and their strides go.
    pub fn has_room(&self, area: CellRect, layers: TrafficLayers) -> bool {
        !self.others_in(area, usize::MAX).any(|(_, other)| {
            let is_there = other.body().overlaps(area) || other.destination().overlaps(area);
            is_there && layers.blocked_by() & other.profile.layers.member_of() != 0
        })
    }

    /// Whether an agent was in a stride when it was last entered.
    pub fn is_in_stride(&self, agent: usize) -> bool {
        self.entries[agent].stride.is_some()
    }

    /// How long it will be before `agent` can go on to `anchor`, as far as can be told. `None` if one stands there.
    pub fn wait_for(&self, agent: usize, anchor: IVec2) -> Option<Millis> {
        let own = &self.entries[agent];
        let area = own.footprint(anchor);
        let others = self.others_in(area, agent).map(|(_, other)| other);
        let mut holders = others.filter(|other| own.is_blocked_by(other) && other.destination().overlaps(area));
        holders.try_fold(0, |wait, other| other.stride.map(|_| other.time_left().max(wait)))
    }
}

/// Calls `each` once for every cell that is in one of `areas`, and in none of `others`.
fn for_cells_only_in(areas: &[Option<CellRect>], others: &[Option<CellRect>], mut each: impl FnMut(IVec2)) {
    for (index, area) in areas.iter().enumerate() {
        let is_new = |&cell: &IVec2| !areas[..index].iter().chain(others).flatten().any(|known| known.contains(cell));
        if let Some(area) = area {
            area.cells().filter(is_new).for_each(&mut each);
        }
    }
}
