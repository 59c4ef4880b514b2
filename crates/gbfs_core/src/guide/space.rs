//! Searching the guide's corners.

use glam::IVec2;

use super::{Guide, landmarks::Distances};
use crate::{
    Cost, Waypoint,
    cost::Prices,
    direction::DirSet,
    search::{
        frontier::{Node, Offer, Place, Space, Successors},
        route::{bend, chain, lay_out, two_legs},
    },
    view::View,
    work::{Meter, Watcher},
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
    /// Prices a guide's route for the unit, and says whether it holds.
    pub fn confirms<const PLAIN: bool>(
        self,
        view: &View<PLAIN>,
        route: &mut [Waypoint],
        meter: &mut Meter<impl Watcher>,
    ) -> bool {
        let cheapest = u64::from(view.terrain.costs.cheapest());
        route.iter_mut().for_each(|waypoint| waypoint.cost = Cost(waypoint.cost.0 * cheapest));
        self == Self::Whole
            || route
                .array_windows()
                .all(|[from, to]| view.line_price(from.cell, to.cell, meter) == Some(to.cost.0 - from.cost.0))
    }
}

/// The goal, and the corners from which it is one scan away. The search ends at the first of them.
#[derive(Default)]
pub(crate) struct Approaches {
    goal: IVec2,
    corners: Vec<u32>,
    distances: Distances,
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
        (approaches.goal, approaches.distances) = (goal, Distances::default());
        approaches.corners.clear();
        let mut approach = |cell, price| {
            let corner = graph.corner_at(cell);
            approaches.corners.push(corner);
            approaches.distances.lower_by_way_of(&self.distances[corner as usize], price);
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
                starts.offer(&space, Offer::on_foot(Place(edge.corner()), price, edge.onward()));
            });
        }
        starts.meter.charge(scanning.work.units);
    }

    #[inline]
    pub fn space<'a>(&'a self, approaches: &'a Approaches) -> GuideSpace<'a> {
        GuideSpace { guide: self, approaches, prices: self.graph.terrain.prices() }
    }

    /// Fills `route` with the way over node `last` to the goal, as if every cell cost 1.
    pub fn lay_out(
        &self,
        nodes: &[Node],
        last: u32,
        start: IVec2,
        approaches: &Approaches,
        spare: &mut Vec<Waypoint>,
        route: &mut Vec<Waypoint>,
    ) {
        let space = self.space(approaches);
        chain(nodes, last, |place| space.cell(place), spare);
        // The last stretch was scanned from the goal, so it bends the other way round.
        let bend = bend(self.graph.terrain.rule, approaches.goal, space.cell(nodes[last as usize].place));
        spare.extend([bend, approaches.goal].map(|cell| Waypoint::walked_to(cell, 0)));
        lay_out(&self.graph.view(), start, spare, route);
    }
}

impl GuideSpace<'_> {
    #[inline]
    fn over_open_ground(&self, place: Place) -> u64 {
        self.prices.across(self.approaches.goal - self.cell(place))
    }
}

impl Space for GuideSpace<'_> {
    #[inline]
    fn key(&self, place: Place) -> usize {
        place.0 as usize
    }

    #[inline]
    fn cell(&self, place: Place) -> IVec2 {
        self.guide.graph.corners[place.0 as usize].cell()
    }

    #[inline]
    fn estimate(&self, place: Place) -> u64 {
        self.guide.distances[place.0 as usize].lower_bound(&self.approaches.distances).max(self.over_open_ground(place))
    }

    #[inline]
    fn is_goal(&mut self, node: &Node) -> bool {
        // An approach's estimate is exact, which rules out most corners without a look at the list.
        node.estimate == self.over_open_ground(node.place) && self.approaches.corners.contains(&node.place.0)
    }

    #[inline]
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let dirs = node.leads.without(node.followed);
        for dir in dirs {
            for edge in self.guide.graph.edges_from(node.place.0, dir) {
                let cost = node.cost + u64::from(edge.price);
                successors.offer(self, Offer::on_foot(Place(edge.corner()), cost, edge.onward()));
            }
        }
        dirs
    }
}
