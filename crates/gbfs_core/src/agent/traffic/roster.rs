//! Who is on which cell.

use foldhash::HashMap;
use glam::IVec2;

use super::{
    manners::{AtRest, TrafficLayers},
    mover::{Errand, Fleet, Memory, Millis, Mover},
};
use crate::{
    agent::follower::{Follower, Stride, StrideKind},
    geometry::rect::CellRect,
    model::path::Travel,
};

/// What the engine says of an agent, beside its [`Follower`].
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The same on every peer. A roster lists agents in this order.
    pub number: u64,
    /// Who blocks it.
    pub layers: TrafficLayers,
    /// What it does while it has no errand.
    pub at_rest: AtRest,
    /// What it is out for.
    pub errand: Errand,
    /// How long a straight step takes it. `None` if it can't move, as when it is paused.
    pub step_time: Option<Millis>,
    /// Whether the game moves its body. It can't then keep step with a ring of agents that all move at once.
    pub is_steered: bool,
    /// How long it is held up before it counts as jammed.
    pub patience: Millis,
}

/// All that others need to know of an agent.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub profile: Profile,
    overhang: i32,
    /// Where it stands, or the anchor that its stride leaves.
    pub cell: IVec2,
    pub stride: Option<Stride>,
    /// The cell near its goal that it has claimed, or the one that it goes back to after making way.
    pub place: Option<IVec2>,
    pub resting_since: Option<Millis>,
    pub is_squeezing: bool,
    /// The direction in which it would like to step, while it is between two strides.
    pub wish: IVec2,
    /// The stride that it has its eye on in this round, and that agents of lower rank must leave room for.
    pub intent: Option<Stride>,
}

impl Entry {
    pub fn footprint(&self, anchor: IVec2) -> CellRect {
        CellRect { min: anchor, max: anchor + self.overhang }
    }

    pub fn is_big(&self) -> bool {
        self.overhang > 0
    }

    pub fn body(&self) -> CellRect {
        self.footprint(self.cell)
    }

    /// The cells that a stride takes. A walk out of a wall may be long, and takes all that it could touch.
    pub fn taken_by(&self, stride: Stride) -> CellRect {
        let end = self.footprint(stride.step.to);
        if stride.kind == StrideKind::OutOfWall { end.union(self.body()) } else { end }
    }

    /// The cells that it stands on, or will once its stride is done.
    pub fn destination(&self) -> CellRect {
        self.stride.map_or(self.body(), |stride| self.taken_by(stride))
    }

    pub fn minds(&self, other: &Self) -> bool {
        self.profile.layers.blocked_by() & other.profile.layers.member_of() != 0
    }

    pub fn is_friend_of(&self, other: &Self) -> bool {
        let layers = self.profile.layers;
        layers.blocked_by() & !layers.friends() & other.profile.layers.member_of() == 0
    }

    pub fn is_blocked_by(&self, other: &Self) -> bool {
        self.minds(other) && !(self.is_squeezing && self.is_friend_of(other))
    }

    /// Whether it will be where it is for a while, whatever others do.
    pub fn is_fixed(&self) -> bool {
        let Profile { step_time, errand, at_rest, .. } = self.profile;
        self.stride.is_none() && (step_time.is_none() || errand == Errand::None && at_rest == AtRest::Stands)
    }

    /// Whether it stands where it wants to be.
    pub fn is_at_rest(&self) -> bool {
        self.is_fixed() || self.stride.is_none() && self.resting_since.is_some()
    }

    /// Whether `other` rests on the very cell that this agent is bound for, and would make do without.
    pub fn is_forestalled_by(&self, other: &Self) -> bool {
        let is_on_goal =
            matches!(self.profile.errand, Errand::Around(goal, _) if self.footprint(goal).overlaps(other.body()));
        is_on_goal && other.is_at_rest() && self.place.is_none()
    }

    /// How long its stride has yet to take.
    pub fn time_left(&self) -> Millis {
        let left = self.stride.map_or(0, |stride| Stride::WHOLE - stride.progress);
        self.profile.step_time.unwrap_or(0) * u64::from(left) / u64::from(Stride::WHOLE)
    }

    /// Whether its stride enters cells that `other` is still leaving.
    fn follows(&self, other: &Self) -> bool {
        let is_leaving = other.stride.is_some_and(|stride| stride.step.to != other.cell);
        is_leaving && self.is_blocked_by(other) && self.enters(other.body())
    }

    /// Whether its stride takes a cell of `area` that it is not on already.
    fn enters(&self, area: CellRect) -> bool {
        self.stride.is_some_and(|stride| enters(self.body(), self.taken_by(stride), area))
    }
}

/// Whether a body that moves to `taken` comes onto a cell of `area`. Agents that were spawned on each other can part.
pub(crate) fn enters(body: CellRect, taken: CellRect, area: CellRect) -> bool {
    taken.intersection(area).is_some_and(|shared| !body.holds(shared))
}

const NO_LISTING: u32 = u32::MAX;

/// An agent under a cell, and the next listing under that cell.
#[derive(Clone, Copy, Debug)]
struct Listing {
    agent: u32,
    next: u32,
}

/// The agents of one map. It is filled anew in each frame, so nothing in it can go stale.
///
/// An agent is listed under every cell that it has had to do with in this frame. Its entry says what it has to do
/// with the cell now, so a listing never needs to be removed.
#[derive(Debug, Default)]
pub struct Roster {
    pub(crate) entries: Vec<Entry>,
    first_listings: HashMap<IVec2, u32>,
    listings: Vec<Listing>,
    /// Pairs of agents that are listed under one cell.
    contacts: Vec<[u32; 2]>,
    /// For each goal that agents have spread around, how far they have.
    pub(crate) spreads: HashMap<IVec2, u32>,
}

impl Roster {
    /// Forgets all agents.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.first_listings.clear();
        self.listings.clear();
        self.contacts.clear();
        self.spreads.clear();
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
            wish: IVec2::ZERO,
            intent: None,
        };
        let (body, destination, place) = (entry.body(), entry.destination(), entry.place);
        let index = index.unwrap_or(self.entries.len());
        match self.entries.get_mut(index) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
        self.list(index, body);
        if destination != body {
            self.list(index, destination);
        }
        if let Some(place) = place {
            self.claim(index, place);
        }
        index
    }

    pub(crate) fn claim(&mut self, agent: usize, place: IVec2) {
        self.entries[agent].place = Some(place);
        self.list(agent, self.entries[agent].footprint(place));
        if let Errand::Around(goal, _) = self.entries[agent].profile.errand {
            let spread = self.spreads.entry(goal).or_default();
            *spread = goal.chebyshev_distance(place).max(*spread);
        }
    }

    pub(crate) fn list(&mut self, agent: usize, area: CellRect) {
        let agent = agent as u32;
        for y in area.min.y..=area.max.y {
            for x in area.min.x..=area.max.x {
                let first = self.first_listings.entry(IVec2::new(x, y)).or_insert(NO_LISTING);
                if listed_from(&self.listings, *first).all(|other| other != agent) {
                    self.contacts.extend(listed_from(&self.listings, *first).map(|other| [agent, other]));
                    self.listings.push(Listing { agent, next: *first });
                    *first = self.listings.len() as u32 - 1;
                }
            }
        }
    }

    /// The agents other than `agent` that are listed under a cell of `area`. One may come more than once.
    pub(crate) fn others_in(&self, area: CellRect, agent: usize) -> impl Iterator<Item = (usize, &Entry)> {
        let firsts = area.cells().filter_map(|cell| self.first_listings.get(&cell));
        let listed = firsts.flat_map(|&first| listed_from(&self.listings, first)).map(|other| other as usize);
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

    /// Each pair of agents that touch, both ways round.
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.contacts
            .iter()
            .flat_map(|&[one, other]| [[one, other], [other, one]])
            .map(|pair| pair.map(|agent| agent as usize))
    }

    /// Turns back each agent whose stride leads onto another. That happens when the one ahead of it has stopped or
    /// turned back, or when the game has put one there. Returns who was turned.
    pub fn turn_back_from_taken_cells(&mut self, fleet: &mut dyn Fleet) -> Vec<usize> {
        let mut turned = Vec::new();
        let mut turned_before = usize::MAX;
        while std::mem::replace(&mut turned_before, turned.len()) != turned.len() {
            let mut clashes: Vec<_> = self.pairs().filter(|&pair| self.runs_into(pair)).collect();
            // An agent that has turned back already is the last to be turned again.
            clashes.sort_by_key(|&[agent, _]| {
                self.entries[agent].stride.is_some_and(|stride| stride.kind == StrideKind::Back)
            });
            for pair @ [agent, _] in clashes {
                let is_due = self.runs_into(pair) && !turned.contains(&agent);
                let Some(Mover { follower, memory, .. }) = fleet.mover(agent).filter(|_| is_due) else { continue };
                follower.turn_back();
                self.enter(Some(agent), self.entries[agent].profile, follower, memory);
                turned.push(agent);
            }
        }
        turned
    }

    fn runs_into(&self, pair: [usize; 2]) -> bool {
        let [own, other] = pair.map(|agent| &self.entries[agent]);
        let can_turn = own.stride.is_some_and(|stride| !stride.is_across() && stride.kind != StrideKind::Placing);
        can_turn && own.enters(other.destination()) && own.is_blocked_by(other) && !other.is_squeezing
    }

    /// Whether an agent was in a stride when it was last entered.
    pub fn is_in_stride(&self, agent: usize) -> bool {
        self.entries[agent].stride.is_some()
    }

    /// Notes how far an agent's stride would get in this round if nobody were ahead of it.
    pub fn propose(&mut self, agent: usize, progress: u32) {
        if let Some(stride) = &mut self.entries[agent].stride {
            stride.progress = progress;
        }
    }

    /// For each agent that enters cells while another leaves them, the most progress that it may have.
    ///
    /// It may be no further than the one ahead, so it crosses into a cell only once the other has crossed out.
    pub fn limits(&self) -> HashMap<usize, u32> {
        let queues: Vec<_> =
            self.pairs().filter(|&[own, other]| self.entries[own].follows(&self.entries[other])).collect();
        let mut limits = HashMap::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            // Both ways through the list, since a queue may be in either order.
            for &[agent, ahead] in queues.iter().chain(queues.iter().rev()) {
                let Some(stride) = self.entries[ahead].stride else { continue };
                let progress = stride.progress.min(limits.get(&ahead).copied().unwrap_or(Stride::WHOLE));
                let is_in_link = stride.step.travel == Travel::Link && progress < Stride::WHOLE;
                let limit = if is_in_link { progress.min(Stride::HALF / 2) } else { progress };
                if limit < limits.get(&agent).copied().unwrap_or(Stride::WHOLE) {
                    limits.insert(agent, limit);
                    has_changed = true;
                }
            }
        }
        limits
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

fn listed_from(listings: &[Listing], first: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(listings.get(first as usize), |listing| listings.get(listing.next as usize))
        .map(|listing| listing.agent)
}
