//! The space of hubs, in which a path over them is found.

use glam::IVec2;

use super::hubs::{Edge, Hub, Hubs, surroundings};
use crate::{
    engine::{
        bearing::{Bearing, Landmarks},
        frontier::{Offer, Space, Successors},
        nodes::{Node, Place},
    },
    geometry::{cost::STRAIGHT, direction::DirSet, rect::CellRect},
    map::view::View,
    model::work::Watcher,
};

/// How many edges are estimated side by side.
const BATCH: usize = 16;

/// An edge is offered at once if it looks at most this many steps worse than the best.
const OFFERED_WITHIN: u64 = 3;

/// Where a search over hubs leads.
pub(crate) struct HubGoal {
    /// The end of the path.
    pub cell: IVec2,
    /// The search gives up at a hub by way of which no path can cost this or less.
    pub ceiling: u64,
    hub: IVec2,
    bearing: Bearing,
}

impl HubGoal {
    /// `None` if there is no hub for the cell, or for one within two steps of it.
    pub fn new<const PLAIN: bool>(
        view: View<PLAIN>,
        hubs: &Hubs,
        landmarks: &Landmarks,
        [start, cell]: [IVec2; 2],
    ) -> Option<Self> {
        let before = |cell: IVec2| view.entries(cell).map(move |dir| cell + dir.offset());
        let near = || before(cell).chain(before(cell).flat_map(before)).find_map(|cell| hubs.hub_of(cell));
        let hub = Some(hubs.hub_of(cell).or_else(near)?.cell).filter(|&hub| view.is_open(hub))?;
        Some(Self {
            cell,
            ceiling: u64::MAX,
            hub,
            bearing: landmarks.bearing(view.fitted, [hub.into()].into_iter()).for_guessing(view.fitted, start),
        })
    }
}

pub(crate) struct HubSpace<'a, const PLAIN: bool> {
    pub view: View<'a, PLAIN>,
    pub hubs: &'a Hubs,
    /// Where the unit's mask opens ways that the hubs don't know.
    pub doors: &'a [CellRect],
    pub goal: &'a HubGoal,
}

impl<const PLAIN: bool> HubSpace<'_, PLAIN> {
    /// Offers the edges that look best, and holds back the others. Most of those are never needed.
    #[inline(always)]
    fn offer_edges(&self, hub: &Hub, node: &Node, successors: &mut Successors<impl Watcher>) {
        let (ranking, is_masked) = (successors.ranking(), !self.view.is_plain_in(surroundings(hub.cell)));
        let mut held_back = u64::MAX;
        for edges in hub.edges.chunks(BATCH) {
            let mut estimates = [0; BATCH];
            self.goal.bearing.roughly(self.view.fitted, edges.iter().map(|edge| self.cell(edge.to)), &mut estimates);
            let rank = |(edge, &estimate): (&Edge, &u64)| ranking.rank(node.cost + u64::from(edge.price), estimate);
            let best = edges.iter().zip(&estimates).map(rank).fold(u64::MAX, u64::min);
            let worst = if node.was_expanded { u64::MAX } else { best + ranking.rank(OFFERED_WITHIN * STRAIGHT, 0) };
            let mut offered = 0_u32;
            for (index, rank) in edges.iter().zip(&estimates).map(rank).enumerate() {
                offered |= u32::from(rank <= worst) << index;
                held_back = held_back.min(if rank <= worst { u64::MAX } else { rank });
            }
            successors.meter.charge(edges.len() as u64);
            while offered != 0 {
                let index = offered.trailing_zeros() as usize;
                offered &= offered - 1;
                let edge = &edges[index];
                let price = if is_masked { edge.price_for(&self.view, hub.cell) } else { Some(edge.price.into()) };
                successors.meter.charge(if is_masked { 8 * self.view.effort() } else { 0 });
                if let Some(price) = price {
                    let offer = Offer::on_foot(edge.to, node.cost + price, DirSet::NONE);
                    successors.offer_estimated(self, offer, Some(estimates[index]));
                }
            }
        }
        if held_back != u64::MAX {
            successors.come_back(held_back);
        }
    }

    /// Offers a cell nearby at about its price. The way there is found when the path is laid out.
    fn offer_nearby(&self, to: IVec2, node: &Node, successors: &mut Successors<impl Watcher>) {
        let price = self.view.board.prices().across(to - self.cell(node.place)) * self.view.cost(to);
        successors.offer(self, Offer::on_foot(Place::of(to, self.view.board), node.cost + price, DirSet::NONE));
    }

    /// A hub whose part lies at a door leads to each cell that only the mask opens there.
    #[cold]
    fn offer_doors(&self, hub: &Hub, node: &Node, successors: &mut Successors<impl Watcher>) {
        let is_own = |cell| self.hubs.hub_of(cell).is_some_and(|other| other.cell == hub.cell);
        for door in self.doors.iter().filter(|door| door.overlaps(CellRect::from(hub.cell).grown(8))) {
            successors.meter.charge(door.size().element_product() as u64);
            for cell in door.cells().filter(|&cell| self.view.fitted.walls.get(cell) && self.view.is_open(cell)) {
                if self.view.entries(cell).any(|dir| is_own(cell + dir.offset())) {
                    self.offer_nearby(cell, node, successors);
                }
            }
        }
    }
}

impl<const PLAIN: bool> Space for HubSpace<'_, PLAIN> {
    #[inline]
    fn cell(&self, place: Place) -> IVec2 {
        place.cell(self.view.board)
    }

    #[inline(always)]
    fn estimate(&self, place: Place) -> u64 {
        self.goal.bearing.from(self.view.fitted, self.cell(place))
    }

    #[inline]
    fn gives_up_at(&self, node: &Node) -> bool {
        node.cost + node.estimate > self.goal.ceiling
    }

    #[inline]
    fn is_goal(&mut self, node: &Node) -> bool {
        self.cell(node.place) == self.goal.hub
    }

    #[inline]
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let cell = self.cell(node.place);
        match self.hubs.hub_of(cell) {
            Some(hub) if hub.cell == cell => {
                self.offer_edges(hub, node, successors);
                if !self.doors.is_empty() && !node.was_expanded {
                    self.offer_doors(hub, node, successors);
                }
            }
            Some(hub) if self.view.is_open(hub.cell) => self.offer_nearby(hub.cell, node, successors),
            // It is a door, or its part of the block is too small for a hub.
            _ => self.view.moves_from(cell, |next| {
                let place = Place::of(next.cell, self.view.board);
                successors.offer(self, Offer::on_foot(place, node.cost + next.price, DirSet::NONE));
            }),
        }
        DirSet::NONE
    }
}
