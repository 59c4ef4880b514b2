//! Searching the guide's corners.

use glam::IVec2;

use super::{Guide, graph::Edge, landmarks::Distances};
use crate::{
    engine::{
        frontier::{Offer, Space, Successors},
        nodes::{Node, Place},
        waypoints::{bend, chain, lay_out, two_legs},
    },
    geometry::{
        cost::{Cost, Prices},
        direction::DirSet,
    },
    map::{plane::is_set, view::View},
    model::{
        path::Waypoint,
        work::{Meter, Watcher},
    },
};

/// How far a guide's answer can be believed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    /// The unit sees just the map that the guide was made for.
    Whole,
    /// It sees more walls or dearer cells. No way is cheaper than the guide thinks, so a path that meets
    /// none of them keeps its bound.
    OnceChecked,
}

impl Trust {
    /// Prices a guide's path for the unit, and says whether it holds.
    pub fn confirms<const PLAIN: bool>(
        self,
        view: &View<PLAIN>,
        waypoints: &mut [Waypoint],
        meter: &mut Meter<impl Watcher>,
    ) -> bool {
        let cheapest = u64::from(view.tally().cheapest());
        waypoints.iter_mut().for_each(|waypoint| waypoint.cost = Cost(waypoint.cost.0 * cheapest));
        self == Self::Whole
            || waypoints
                .array_windows()
                .all(|[from, to]| view.line_price(from.cell, to.cell, meter) == Some(to.cost.0 - from.cost.0))
    }
}

/// The goal, and the corners from which it is one scan away. The search ends at the first of them.
#[derive(Default)]
pub(crate) struct Approaches {
    goal: IVec2,
    corners: Vec<u32>,
    /// A bit for each of the guide's corners, set for just those.
    is_approach: Vec<u64>,
    distances: Distances,
}

impl Approaches {
    fn restart(&mut self, goal: IVec2, all_corners: usize) {
        (self.goal, self.distances) = (goal, Distances::default());
        self.corners.drain(..).for_each(|corner| self.is_approach[corner as usize / 64] = 0);
        self.is_approach.resize(self.is_approach.len().max(all_corners.div_ceil(64)), 0);
    }

    #[inline]
    fn add(&mut self, corner: u32, distances: &Distances, price: u64) {
        self.corners.push(corner);
        self.is_approach[corner as usize / 64] |= 1 << (corner % 64);
        self.distances.lower_by_way_of(distances, price);
    }

    #[inline]
    fn contains(&self, corner: u32) -> bool {
        is_set(&self.is_approach, corner as usize)
    }
}

/// A place is a corner's number, and a node's leads are the directions to follow from it.
pub(crate) struct GuideSpace<'a> {
    guide: &'a Guide,
    approaches: &'a Approaches,
    prices: Prices,
}

impl Guide {
    /// The graph knows no way that passes no corner. Searches try that one first, but on their own map.
    pub fn can_answer(&self, trust: Trust, start: Waypoint, goal: IVec2, meter: &mut Meter<impl Watcher>) -> bool {
        trust == Trust::Whole || two_legs(&self.graph.view(), start, goal, u64::MAX, meter).is_none()
    }

    /// Ties both ends into the graph.
    pub fn start(&self, start: IVec2, goal: IVec2, approaches: &mut Approaches, mut starts: Successors<impl Watcher>) {
        let (graph, view) = (&self.graph, self.graph.view());
        approaches.restart(goal, graph.corners.len());
        let mut approach = |cell, price| {
            let corner = graph.corner_at(cell);
            approaches.add(corner, &self.distances[corner as usize], price);
        };
        if view.is_marked(goal) {
            approach(goal, 0);
        } else {
            view.exits(goal)
                .for_each(|dir| graph.scan(goal, dir, starts.meter, |cell, _, price| approach(cell, price)));
        }

        let space = self.space(approaches);
        if view.is_marked(start) {
            return starts.offer(&space, Offer::on_foot(Place(graph.corner_at(start)), 0, view.exits(start)));
        }
        starts.meter.expanded(|| start);
        let mut scanning = Meter::up_to(u64::MAX);
        for dir in view.exits(start) {
            graph.scan(start, dir, &mut scanning, |cell, arrival, price| {
                let edge = graph.edge_to(cell, arrival, price);
                if space.is_useful(edge) {
                    space.offer(edge, 0, &mut starts);
                }
            });
        }
        starts.meter.charge(scanning.work.units);
    }

    #[inline]
    pub fn space<'a>(&'a self, approaches: &'a Approaches) -> GuideSpace<'a> {
        GuideSpace { guide: self, approaches, prices: self.graph.board.prices() }
    }

    /// Fills `waypoints` with the way over node `last` to the goal, as if every cell cost 1.
    pub fn lay_out(
        &self,
        nodes: &[Node],
        last: u32,
        start: IVec2,
        approaches: &Approaches,
        spare: &mut Vec<Waypoint>,
        waypoints: &mut Vec<Waypoint>,
    ) {
        let space = self.space(approaches);
        chain(nodes, last, |place| space.cell(place), spare);
        // The last stretch was scanned from the goal, so it bends the other way round.
        let bend = bend(self.graph.board.rule, approaches.goal, space.cell(nodes[last as usize].place));
        spare.extend([bend, approaches.goal].map(|cell| Waypoint::walked_to(cell, 0)));
        lay_out(&self.graph.view(), start, spare, waypoints);
    }
}

impl GuideSpace<'_> {
    /// Many edges run head-on into a wall, and lead nowhere unless the goal is one scan from there.
    #[inline]
    fn is_useful(&self, edge: Edge) -> bool {
        !edge.onward().is_empty() | self.approaches.contains(edge.corner())
    }

    #[inline(always)]
    fn offer(&self, edge: Edge, cost: u64, successors: &mut Successors<impl Watcher>) {
        successors.offer(self, Offer::on_foot(Place(edge.corner()), cost + u64::from(edge.price), edge.onward()));
    }
}

impl Space for GuideSpace<'_> {
    #[inline]
    fn cell(&self, place: Place) -> IVec2 {
        self.guide.graph.corners[place.0 as usize].cell(&self.guide.graph.board)
    }

    #[inline]
    fn estimate(&self, place: Place) -> u64 {
        let over_open_ground = self.prices.across(self.approaches.goal - self.cell(place));
        self.guide.distances[place.0 as usize].lower_bound(&self.approaches.distances).max(over_open_ground)
    }

    #[inline]
    fn is_goal(&mut self, node: &Node) -> bool {
        self.approaches.contains(node.place.0)
    }

    #[inline]
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let dirs = node.leads.without(node.followed);
        for edges in self.guide.graph.edges_from(node.place.0, dirs).flat_map(|edges| edges.chunks(64)) {
            // Gathered as bits first, since a branch on each edge could not be predicted.
            let mut useful = edges.iter().rfold(0, |bits, &edge| bits << 1 | u64::from(self.is_useful(edge)));
            while useful != 0 {
                self.offer(edges[useful.trailing_zeros() as usize], node.cost, successors);
                useful &= useful - 1;
            }
        }
        dirs
    }
}
