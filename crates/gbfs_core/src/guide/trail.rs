//! Laying a chain of hubs out as a path.

use std::ops::Range;

use glam::IVec2;

use super::{band, hubs::Hubs};
use crate::{
    engine::{
        dense::{Course, Dense, Verdict},
        nodes::Place,
    },
    geometry::{
        cost::{Cost, Prices},
        direction::{Dir, DirSet},
        hex::Hexes,
        rect::CellRect,
    },
    map::view::View,
    model::{
        path::{Travel, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// The most work for the search across one gap.
const BRIDGE_UNITS: u64 = 30_000;

/// The path joins the edges this many cells from its ends, since the hubs that are nearer would be a detour. The second
/// is for where it can't go straight ahead to the first.
const NEAR_END: [u32; 2] = [12, 4];

/// How the edges lead to a cell.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    By(Dir),
    /// By a link, or by a way that has to be searched for.
    OverGap,
}

/// The memory that a [`Paver`] reuses.
#[derive(Default)]
pub(crate) struct Trail {
    cells: Vec<(IVec2, Arrival)>,
}

/// Builds a path step by step. Its methods return `None` if they find no way.
pub(crate) struct Paver<'a, const PLAIN: bool> {
    road: Road<'a, PLAIN>,
    search: &'a mut Dense,
    trail: &'a mut Trail,
}

/// The path so far.
struct Road<'a, const PLAIN: bool> {
    view: View<'a, PLAIN>,
    waypoints: &'a mut Vec<Waypoint>,
    last: Waypoint,
    /// The direction of the last move, if that was a step.
    heading: DirSet,
    /// Of a straight step and of a diagonal one. A table needs no branch.
    prices: [u64; 2],
}

impl<const PLAIN: bool> Road<'_, PLAIN> {
    #[inline(always)]
    fn step(&mut self, dir: Dir) {
        let backward = [3, 4, 5].into_iter().fold(DirSet::NONE, |dirs, turn| dirs.with(dir.turned(turn)));
        if self.heading.within(backward).is_empty() { self.step_on(dir) } else { self.turn_back(dir) }
    }

    /// A hub may lie off the way, or in a dead end. The steps to it and back again cancel out.
    #[cold]
    fn turn_back(&mut self, dir: Dir) {
        let (Some(heading), cell) = ({ self.heading }.next(), self.last.cell + dir.offset()) else { return };
        let before = self.last.cell - heading.offset();
        if before != cell && !self.view.allows_step(before, cell) {
            return self.step_on(dir);
        }
        let price = self.prices[usize::from(heading.is_diagonal())] * self.view.cost(self.last.cell);
        self.waypoints.pop();
        extend_waypoints(self.waypoints, Waypoint::walked_to(before, self.last.cost.0 - price));
        self.last = self.waypoints[self.waypoints.len() - 1];
        self.heading = match self.waypoints[..] {
            [.., from, to] if to.travel == Travel::Walk => Dir::toward(to.cell - from.cell).into(),
            _ => DirSet::NONE,
        };
        if before != cell {
            self.step(Dir::toward(cell - before));
        }
    }

    #[inline(always)]
    fn step_on(&mut self, dir: Dir) {
        let cell = self.last.cell + dir.offset();
        let cost = self.last.cost.0 + self.prices[usize::from(dir.is_diagonal())] * self.view.cost(cell);
        // A step straight on takes the place of the last waypoint. On hexes, every cell is one.
        let is_straight_on =
            (std::mem::replace(&mut self.heading, dir.into()) == dir.into()) & self.view.board.hexes.is_none();
        self.waypoints.truncate(self.waypoints.len() - usize::from(is_straight_on));
        self.waypoints.push(Waypoint::walked_to(cell, cost));
        (self.last.cell, self.last.cost) = (cell, Cost(cost));
    }

    fn take_link(&mut self, exit: IVec2) -> Option<()> {
        let cost: Cost = self.last.cost + Cost(self.view.link_price(self.last.cell, exit)?);
        (self.last, self.heading) = (Waypoint { cell: exit, travel: Travel::Link, cost }, DirSet::NONE);
        self.waypoints.push(self.last);
        Some(())
    }
}

impl<'a, const PLAIN: bool> Paver<'a, PLAIN> {
    pub fn new(
        view: View<'a, PLAIN>,
        start: IVec2,
        search: &'a mut Dense,
        trail: &'a mut Trail,
        waypoints: &'a mut Vec<Waypoint>,
    ) -> Self {
        let last = Waypoint::walked_to(start, 0);
        waypoints.clear();
        waypoints.push(last);
        let Prices { straight, diagonal } = view.board.prices();
        Self {
            road: Road { view, waypoints, last, heading: DirSet::NONE, prices: [straight, diagonal] },
            search,
            trail,
        }
    }

    pub fn cost(&self) -> u64 {
        self.road.last.cost.0
    }

    /// Goes on to `goal` along the edges between the cells of `chain`, and round whatever has cut those.
    pub fn follow(
        &mut self,
        hubs: &Hubs,
        chain: &[Waypoint],
        goal: IVec2,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<()> {
        let (view, start) = (self.road.view, self.road.last.cell);
        self.list_cells(hubs, chain);
        meter.charge(self.trail.cells.len() as u64 / 2);
        // Where a wall is in the way of the band, the edges are joined sooner and left later.
        let count = self.trail.cells.len();
        let [far, near] = NEAR_END.map(|reach| count_near(&view, self.trail.cells.iter(), start, reach));
        let [early, late] = NEAR_END.map(|reach| count - count_near(&view, self.trail.cells.iter().rev(), goal, reach));
        let far_cell = self.trail.cells.get(far).filter(|&&(cell, _)| far < early && view.is_open(cell));
        let is_joined = far_cell.copied().is_some_and(|(cell, _)| self.go_ahead(cell, meter).is_some());
        let first = if is_joined { far + 1 } else { near };
        let is_on_edge = self.follow_cells(hubs, first..early, is_joined, meter)?;
        self.go_ahead(goal, meter).or_else(|| {
            self.follow_cells(hubs, first.max(early)..late, is_on_edge, meter)?;
            self.bridge(goal, meter)
        })
    }

    /// Goes along some cells of the trail. It is told whether it is on the cell before those, and says so of their last.
    fn follow_cells(
        &mut self,
        hubs: &Hubs,
        mut indices: Range<usize>,
        mut is_on_edge: bool,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<bool> {
        let view = self.road.view;
        while let Some(index) = indices.next() {
            let (cell, arrival) = self.trail.cells[index];
            let mut is_legal = || {
                meter.charge(1);
                view.allows_step(self.road.last.cell, cell)
            };
            match arrival {
                Arrival::By(dir)
                    if is_on_edge
                        && (hubs.are_fresh && view.is_plain_in(CellRect::from(cell).grown(1)) || is_legal()) =>
                {
                    self.road.step(dir)
                }
                // Right behind a wall, the way back to the edge would be a detour.
                Arrival::By(_) if is_on_edge => (_, is_on_edge) = (indices.nth(2), false),
                _ if !view.is_open(cell) => is_on_edge = false,
                _ => is_on_edge = self.bridge(cell, meter).map(|()| true)?,
            }
        }
        Some(is_on_edge)
    }

    fn list_cells(&mut self, hubs: &Hubs, chain: &[Waypoint]) {
        let (board, cells) = (self.road.view.board, &mut self.trail.cells);
        cells.clear();
        for [from, to] in chain.array_windows() {
            let (mut cell, place) = (from.cell, Place::of(to.cell, board));
            let hub = hubs.hub_of(cell).filter(|hub| hub.cell == cell);
            let edges = hub.map_or(&[][..], |hub| &hub.edges);
            if let Some(edge) = edges.iter().filter(|edge| edge.to == place).min_by_key(|edge| edge.price) {
                cells.extend(edge.steps.iter().map(|dir| {
                    cell += dir.offset();
                    (cell, Arrival::By(dir))
                }));
            }
            if cell != to.cell {
                cells.push((to.cell, Arrival::OverGap));
            }
        }
    }

    /// Goes on to a cell nearby without turning back.
    pub fn go_ahead(&mut self, goal: IVec2, meter: &mut Meter<impl Watcher>) -> Option<()> {
        let view = self.road.view;
        band::walk(&view, [self.road.last.cell, goal], &mut meter.work.units, |dir| self.road.step(dir))
    }

    /// Goes on to a cell nearby in any way.
    fn bridge(&mut self, goal: IVec2, meter: &mut Meter<impl Watcher>) -> Option<()> {
        let (view, from) = (self.road.view, self.road.last.cell);
        if from == goal
            || view.board.is_link_end(goal) && self.road.take_link(goal).is_some()
            || self.go_ahead(goal, meter).is_some()
        {
            return Some(());
        }
        let usual = view.board.prices().times(view.cost(from).min(view.cost(goal)));
        let (mut course, mut own_meter) = (Bridge { usual, hexes: view.board.hexes, goal }, Meter::up_to(BRIDGE_UNITS));
        self.search.restart(view.board.bounds(), u64::MAX);
        self.search.add_start(from, &course);
        self.search.run(&view, &mut course, &mut own_meter);
        meter.charge(own_meter.work.units);
        let way: Vec<_> = self.search.way_back(self.search.goal()?).collect();
        way.iter().rev().skip(1).try_for_each(|next| match next.travel {
            Travel::Link => self.road.take_link(next.cell),
            Travel::Walk => {
                self.road.step(Dir::toward(next.cell - self.road.last.cell));
                Some(())
            }
        })
    }
}

/// How many cells it takes from one end of the path to get out of `reach` of that for good. A link is never left out.
fn count_near<'a, const PLAIN: bool>(
    view: &View<PLAIN>,
    cells: impl Iterator<Item = &'a (IVec2, Arrival)>,
    end: IVec2,
    reach: u32,
) -> usize {
    let cells = cells
        .map(|&(cell, _)| cell)
        .take_while(|&cell| cell.chebyshev_distance(end) < NEAR_END[0] && !view.board.is_link_end(cell));
    cells.zip(1..).filter(|(cell, _)| cell.chebyshev_distance(end) < reach).last().map_or(0, |(_, count)| count)
}

/// A search that expects the ground between its ends to cost what those do.
struct Bridge {
    usual: Prices,
    hexes: Option<Hexes>,
    goal: IVec2,
}

impl Course for Bridge {
    #[inline(always)]
    fn rank(&self, cost: u64, cell: IVec2) -> u64 {
        let estimate = self.usual.between(self.hexes, cell, CellRect::from(self.goal));
        cost + estimate + estimate / 4
    }

    #[inline(always)]
    fn judge(&mut self, cell: IVec2, _: &mut Meter<impl Watcher>) -> Verdict {
        if cell == self.goal { Verdict::Goal } else { Verdict::Expand }
    }
}
