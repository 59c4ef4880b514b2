//! The best-first loop, over any space.

use glam::IVec2;

use super::{
    nodes::{NO_PARENT, Node, Nodes, Place},
    open_list::OpenList,
};
use crate::{
    geometry::{cost::STRAIGHT, direction::DirSet},
    model::{
        path::Travel,
        work::{Meter, OPEN_UNITS, Visit, Watcher},
    },
};

/// A greedy search needs a node's later leads only to be complete, so it treats them as this much farther away.
const REVISIT_DELAY: u64 = 256 * STRAIGHT;

/// How a node's cost and estimate are weighed to rank it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ranking {
    cost: u64,
    estimate: u64,
    /// Whether a node is expanded anew when a cheaper way to it turns up.
    reopens: bool,
}

impl Ranking {
    pub const SCALE: u64 = 256;

    pub const GREEDY: Self = Self { cost: 0, estimate: Self::SCALE, reopens: false };
    /// Greedy, with its nodes kept so that a bounded search can [take over](Frontier::rerank).
    pub const GREEDY_FOR_NOW: Self = Self { reopens: true, ..Self::GREEDY };
    pub const OPTIMAL: Self = Self::bounded(1.0);
    /// Ranks as `OPTIMAL` does, and leaves all 64 bits to the cost, so that it can be a `Score`.
    pub const UNSCALED: Self = Self { cost: 1, estimate: 1, reopens: true };

    /// Rounds the bound down, so that it holds. Past 1024 a higher one would change next to nothing.
    pub const fn bounded(bound: f32) -> Self {
        Self { cost: Self::SCALE, estimate: (bound.min(1024.0) * Self::SCALE as f32) as u64, reopens: bound <= 1.5 }
    }

    /// An estimate that may fall by more than a step's price keeps a bound only if nodes are reopened.
    pub fn for_inconsistent_estimates(self) -> Self {
        if self.reopens || self.is_greedy() { self } else { Self::bounded(1.5) }
    }

    /// Weighs the estimate by this many 256ths, and expands no node twice. It promises no bound.
    pub const fn hasty(weight: u64) -> Self {
        Self { cost: Self::SCALE, estimate: weight, reopens: false }
    }

    #[inline]
    pub fn is_greedy(self) -> bool {
        self.cost == 0
    }

    /// What it weighs an estimate by, in 256ths, if it is near enough to optimal for a dense search.
    pub fn weight(self) -> Option<u64> {
        (self.reopens && !self.is_greedy()).then_some(self.estimate)
    }

    /// The cost that no path may be below, for one of `cost` to keep this ranking's bound.
    pub fn least_to_excuse(self, cost: u64) -> u64 {
        (cost * self.cost).div_ceil(self.estimate)
    }

    #[inline]
    pub fn rank(self, cost: u64, estimate: u64) -> u64 {
        cost * self.cost + estimate * self.estimate
    }
}

/// A graph to search.
pub(crate) trait Space: Sized {
    fn cell(&self, place: Place) -> IVec2;
    /// What the rest of the way costs at least. For a bound to hold, no move may lower it by more than its price.
    fn estimate(&self, place: Place) -> u64;
    /// Whether the search should end with no answer, now that this node is its best.
    fn gives_up_at(&self, _node: &Node) -> bool {
        false
    }
    /// Asked of each node as it comes off the open list.
    fn is_goal(&mut self, node: &Node) -> bool;
    /// Offers the node's successors, and returns the directions that it followed.
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet;
}

/// A way to a place.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub place: Place,
    /// From the start.
    pub cost: u64,
    pub leads: DirSet,
    pub travel: Travel,
}

impl Offer {
    #[inline]
    pub fn on_foot(place: Place, cost: u64, leads: DirSet) -> Self {
        Self { place, cost, leads, travel: Travel::Walk }
    }
}

/// Why the loop stopped.
pub(crate) enum Stop {
    Found(u32),
    /// The open list is empty, or the space gave up.
    Exhausted,
    Paused,
}

#[derive(Default)]
pub(crate) struct Frontier {
    nodes: Nodes,
    open: OpenList,
    ranking: Ranking,
}

impl Frontier {
    /// Forgets the last search, and gives the way to offer the new one its starts.
    pub fn restart<'a, W>(&'a mut self, ranking: Ranking, meter: &'a mut Meter<W>) -> Successors<'a, W> {
        self.nodes.clear();
        self.open.clear();
        self.ranking = ranking;
        Successors { frontier: self, meter, parent: NO_PARENT }
    }

    /// Goes on with another ranking and estimate, and keeps all that has been found.
    ///
    /// If both rankings reopen nodes, the new one's bound holds, whatever was expanded before.
    pub fn rerank(&mut self, ranking: Ranking, space: &impl Space, meter: &mut Meter<impl Watcher>) {
        self.ranking = ranking;
        self.open.clear();
        meter.charge(self.nodes.list.len() as u64);
        for (node, index) in self.nodes.list.iter_mut().zip(0..) {
            node.estimate = space.estimate(node.place);
            if node.is_queued {
                self.open.push(ranking.rank(node.cost, node.estimate), node.estimate, index);
            }
        }
    }

    /// About how much memory it holds, with that of its table and its open list.
    pub fn bytes(&self) -> usize {
        3 * self.nodes.list.capacity() * size_of::<Node>()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes.list
    }

    /// Expands the best node until one is a goal, none is left, or the work is used up.
    pub fn run(&mut self, space: &mut impl Space, meter: &mut Meter<impl Watcher>) -> Stop {
        while meter.has_work_left() {
            let Some(index) = self.open.pop() else { return Stop::Exhausted };
            let slot = &mut self.nodes.list[index as usize];
            // A node that got cheaper while it waited is on the list twice.
            if !slot.is_queued {
                continue;
            }
            if space.gives_up_at(slot) {
                return Stop::Exhausted;
            }
            slot.is_queued = false;
            let node = *slot;
            slot.was_expanded = true;
            if space.is_goal(&node) {
                return Stop::Found(index);
            }
            meter.expanded(|| space.cell(node.place));
            let followed = space.expand(&node, &mut Successors { frontier: self, meter, parent: index });
            self.nodes.list[index as usize].followed |= followed;
        }
        Stop::Paused
    }
}

/// Takes the successors of one node.
pub(crate) struct Successors<'a, W> {
    frontier: &'a mut Frontier,
    pub meter: &'a mut Meter<W>,
    parent: u32,
}

impl<W: Watcher> Successors<'_, W> {
    #[inline]
    pub fn ranking(&self) -> Ranking {
        self.frontier.ranking
    }

    /// Has the node expanded once more, when it is the turn of a successor that it has held back.
    #[inline]
    pub fn come_back(&mut self, rank: u64) {
        self.frontier.nodes.list[self.parent as usize].is_queued = true;
        self.frontier.open.push(rank, u64::MAX, self.parent);
    }

    #[inline(always)]
    pub fn offer(&mut self, space: &impl Space, offer: Offer) {
        self.offer_estimated(space, offer, None);
    }

    /// For a space that has the estimate at hand.
    #[inline(always)]
    pub fn offer_estimated(&mut self, space: &impl Space, offer: Offer, estimate: Option<u64>) {
        let Offer { place, cost, leads, travel } = offer;
        let Frontier { nodes, open, ranking } = &mut *self.frontier;
        self.meter.charge(OPEN_UNITS);
        let Some(index) = nodes.find_or_claim(place) else {
            let estimate = match estimate {
                Some(estimate) => estimate,
                None => space.estimate(place),
            };
            open.push(ranking.rank(cost, estimate), estimate, nodes.list.len() as u32);
            let (parent, followed) = (self.parent, DirSet::NONE);
            let node =
                Node { place, parent, cost, estimate, travel, leads, followed, is_queued: true, was_expanded: false };
            nodes.list.push(node);
            self.meter.watcher.see(|| Visit::Opened(space.cell(place)));
            return;
        };

        // Pruning by direction trusts that a node was reached by a cheapest way, which only the optimal ranking
        // promises. A ranking near it expands a node anew when a cheaper way turns up. A greedier one would do that
        // over and over, so it keeps the leads of every way, and follows each direction once.
        let node = &mut nodes.list[index as usize];
        let is_cheaper = cost < node.cost;
        if ranking.reopens && cost > node.cost {
            return;
        }
        let is_reopened = ranking.reopens && is_cheaper && node.was_expanded;
        if ranking.reopens && is_cheaper {
            (node.leads, node.followed, node.was_expanded) = (DirSet::NONE, DirSet::NONE, false);
        }
        let has_more_to_do = !leads.without(node.leads).is_empty() || !node.was_expanded;
        node.leads |= leads;
        if is_cheaper {
            // Even where the saving is not passed on to the nodes beyond, the bound holds and the path gains it.
            (node.cost, node.parent, node.travel) = (cost, self.parent, travel);
        }
        let needs_entry = if node.is_queued { is_cheaper && !ranking.is_greedy() } else { has_more_to_do };
        if needs_entry {
            node.is_queued = true;
            let rank = match ranking.is_greedy() {
                true if node.was_expanded => ranking.rank(node.cost, node.estimate + REVISIT_DELAY),
                // As late as the bound allows, by when the search has often ended.
                false if is_reopened => ranking.rank(0, node.cost + node.estimate),
                _ => ranking.rank(node.cost, node.estimate),
            };
            open.push(rank, node.estimate, index);
        }
    }
}
