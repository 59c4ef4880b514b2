//! Finding a path over the hubs.

use glam::IVec2;

use super::hubs::Hubs;
use crate::{
    engine::{
        dense::{Course, Dense, Verdict},
        frontier::{Offer, Ranking, Space, Successors},
        landmarks::{Bearing, LandmarkTable},
        nodes::{Node, Place},
    },
    geometry::{
        cost::{Cost, Prices},
        direction::{Dir, DirSet},
    },
    map::{board::Board, view::View},
    model::{
        path::{Travel, Waypoint, goes_straight},
        work::{Meter, Watcher},
    },
};

/// The most work for the search across one gap of a route.
const BRIDGE_UNITS: u64 = 30_000;
/// What that search weighs its estimates by, in 256ths.
const BRIDGE_WEIGHT: u64 = 310;
/// A hub that is less than this many cells from an end of the path is left out.
const NEAR_END: u32 = 7;

/// The graph of hubs, on the way to one of them.
pub(crate) struct HubSpace<'a> {
    view: View<'a, true>,
    hubs: &'a Hubs,
    landmarks: &'a LandmarkTable,
    goal: IVec2,
    bearing: Bearing,
}

impl<'a> HubSpace<'a> {
    /// `None` if there is no hub for the cell `goal`, or for one within two steps of it.
    pub fn new(view: View<'a, true>, hubs: &'a Hubs, landmarks: &'a LandmarkTable, goal: IVec2) -> Option<Self> {
        let before = |cell: IVec2| view.entries(cell).map(move |dir| cell + dir.offset());
        let mut near = std::iter::once(goal).chain(before(goal)).chain(before(goal).flat_map(before));
        let goal = near.find_map(|cell| hubs.hub_of(cell))?.cell;
        Some(Self {
            view,
            hubs,
            landmarks,
            goal,
            bearing: landmarks.bearing(*landmarks.rows.get(goal), Ranking::SCALE),
        })
    }

    /// Fills `waypoints` with a path between two cells, along a chain of hubs that the search has found.
    ///
    /// The hubs near both ends are left out, since the way to them would be a detour. Returns `None` if the map has
    /// changed so that the chain can't be followed.
    pub fn lay_out(
        &self,
        [start, goal]: [IVec2; 2],
        chain: &[Waypoint],
        search: &mut Dense,
        waypoints: &mut Vec<Waypoint>,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<()> {
        let first = chain.iter().take_while(|hub| hub.cell.chebyshev_distance(start) < NEAR_END).count();
        let past =
            chain.len() - chain.iter().rev().take_while(|hub| hub.cell.chebyshev_distance(goal) < NEAR_END).count();
        waypoints.clear();
        waypoints.push(Waypoint::walked_to(start, 0));
        for next in chain
            .get(first..past)
            .unwrap_or_default()
            .iter()
            .map(|hub| hub.cell)
            .filter(|&cell| self.view.is_open(cell))
        {
            if self.follow_edge(next, waypoints, meter).is_none() {
                self.bridge(next, search, waypoints, meter)?;
            }
        }
        self.bridge(goal, search, waypoints, meter)
    }

    /// Goes on by the steps of an edge, if there is one that still leads to `next`.
    fn follow_edge(&self, next: IVec2, waypoints: &mut Vec<Waypoint>, meter: &mut Meter<impl Watcher>) -> Option<()> {
        let (kept, mut last) = (waypoints.len(), *waypoints.last()?);
        let (before, hub) = (last, self.hubs.hub_of(last.cell).filter(|hub| hub.cell == last.cell)?);
        let edge = hub.edges.iter().find(|edge| edge.to == Place::of(next, self.view.board))?;
        let is_walked = waypoints.len() > 1 && last.travel == Travel::Walk;
        let mut heading = is_walked.then(|| Dir::toward(last.cell - waypoints[kept - 2].cell));
        for dir in edge.steps.iter() {
            let cell = last.cell + dir.offset();
            if !self.hubs.are_fresh && !self.view.allows_step(last.cell, cell) {
                break;
            }
            last = Waypoint::walked_to(cell, last.cost.0 + self.view.board.prices().step(dir) * self.view.cost(cell));
            // A step straight on takes the place of the last waypoint.
            waypoints.truncate(waypoints.len() - usize::from(heading.replace(dir) == Some(dir)));
            waypoints.push(last);
        }
        meter.charge(32);
        if last.cell != next {
            waypoints.truncate(kept - 1);
            waypoints.push(before);
        }
        (last.cell == next).then_some(())
    }

    /// Goes on to a cell nearby by a search of its own.
    fn bridge(
        &self,
        goal: IVec2,
        search: &mut Dense,
        waypoints: &mut Vec<Waypoint>,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<()> {
        let (board, from) = (self.view.board, *waypoints.last()?);
        let bearing = self.landmarks.bearing(*self.landmarks.rows.get(goal), BRIDGE_WEIGHT);
        let cheapest_around = |cell| {
            self.view.exits(cell).map(|dir| self.view.cost(cell + dir.offset())).fold(self.view.cost(cell), u64::min)
        };
        let usual = board.prices().times(cheapest_around(from.cell).min(cheapest_around(goal)));
        let usual = Prices {
            straight: usual.straight * BRIDGE_WEIGHT / Ranking::SCALE,
            diagonal: usual.diagonal * BRIDGE_WEIGHT / Ranking::SCALE,
        };
        let mut course = Bridge { board, usual, landmarks: self.landmarks, bearing, goal };
        let mut own_meter = Meter::up_to(BRIDGE_UNITS);
        search.restart(board.bounds(), u64::MAX);
        search.add_start(from.cell, &course);
        search.run(&self.view, &mut course, &mut own_meter);
        meter.charge(own_meter.work.units);

        // The cells come last first, and are turned round and priced in place.
        let kept = waypoints.len();
        waypoints.extend(search.way_back(search.goal()?));
        waypoints[kept..].reverse();
        let (mut last, mut done) = (from, kept);
        for index in kept + 1..waypoints.len() {
            let next = waypoints[index];
            let price = match next.travel {
                Travel::Link => board.links.get(last.cell, next.cell)?.cost.0,
                Travel::Walk => board.prices().step(Dir::toward(next.cell - last.cell)) * self.view.cost(next.cell),
            };
            last = Waypoint { cost: last.cost + Cost(price), ..next };
            done -= usize::from(done > 1 && goes_straight(&waypoints[done - 2], &waypoints[done - 1], &last));
            waypoints[done] = last;
            done += 1;
        }
        waypoints.truncate(done);
        Some(())
    }
}

impl Space for HubSpace<'_> {
    #[inline]
    fn cell(&self, place: Place) -> IVec2 {
        place.cell(self.view.board)
    }

    #[inline(always)]
    fn estimate(&self, place: Place) -> u64 {
        self.bearing.from(self.landmarks, self.cell(place))
    }

    #[inline]
    fn is_goal(&mut self, node: &Node) -> bool {
        self.cell(node.place) == self.goal
    }

    #[inline]
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let cell = self.cell(node.place);
        match self.hubs.hub_of(cell) {
            Some(hub) if hub.cell == cell => {
                // Reading all rows first lets the processor fetch them side by side.
                std::hint::black_box(
                    hub.edges.iter().fold(0, |any, edge| any | self.landmarks.rows.get(self.cell(edge.to)).from[0]),
                );
                for edge in &hub.edges {
                    successors.offer(self, Offer::on_foot(edge.to, node.cost + u64::from(edge.price), DirSet::NONE));
                }
            }
            Some(hub) => {
                let cost = node.cost + self.view.board.prices().across(hub.cell - cell) * self.view.cost(cell);
                successors.offer(self, Offer::on_foot(Place::of(hub.cell, self.view.board), cost, DirSet::NONE));
            }
            // Its part of the block is too small for a hub.
            None => self.view.moves_from(cell, |next| {
                let place = Place::of(next.cell, self.view.board);
                successors.offer(self, Offer::on_foot(place, node.cost + next.price, DirSet::NONE));
            }),
        }
        DirSet::NONE
    }
}

struct Bridge<'a> {
    board: &'a Board,
    /// The prices of steps around its ends. For a cell so near, they often say more than the landmarks do.
    usual: Prices,
    landmarks: &'a LandmarkTable,
    bearing: Bearing,
    goal: IVec2,
}

impl Course for Bridge<'_> {
    fn units(&self) -> u64 {
        12
    }

    fn prices(&self) -> Prices {
        self.board.prices()
    }

    #[inline(always)]
    fn rank(&self, cost: u64, cell: IVec2) -> u64 {
        cost + self.bearing.from(self.landmarks, cell).max(self.usual.between(self.board.hexes, cell, self.goal.into()))
    }

    #[inline(always)]
    fn judge(&mut self, cell: IVec2, _: &mut Meter<impl Watcher>) -> Verdict {
        if cell == self.goal { Verdict::Goal } else { Verdict::Expand }
    }
}
