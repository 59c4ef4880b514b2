//! Finding the way across floors.
//!
//! It is A* over the portals. A *hop* leads over one floor, from the start or a portal's exit to an entrance or the goal.
//! A hop waits on the open list with the least that it can cost, and is searched for only when it comes first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use glam::IVec2;

use super::{
    floors::{Crossing, Floors, Landing},
    path_query::PathQuery,
    search::{PathSearch, Progress},
};
use crate::{
    engine::target::Target,
    geometry::{cost::Cost, rect::CellRect},
    model::{
        error::{Failure, PathError, Refusal},
        path::{Ending, Path},
        portal::FloorId,
        setting::Setting,
        work::{OPEN_UNITS, Work},
    },
};

const NO_WAY: u64 = u64::MAX;

/// A way across [`Floors`]: a path on each, joined by portals.
#[derive(Clone, Debug)]
pub struct Journey {
    /// Never empty.
    pub(crate) parts: Vec<Part>,
    work: Work,
}

/// The part of a journey that lies on one floor.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// The cost of the portal before it.
    pub toll: Cost,
    pub floor: FloorId,
    pub path: Path,
}

impl Journey {
    /// Each path with its floor, in order. A portal leads from the end of each to the start of the next.
    pub fn paths(&self) -> impl Iterator<Item = (FloorId, &Path)> {
        self.parts.iter().map(|part| (part.floor, &part.path))
    }

    /// The cost of all paths and portals.
    pub fn cost(&self) -> Cost {
        self.parts.iter().fold(Cost::ZERO, |cost, part| cost + part.toll + part.path.cost())
    }

    /// The work it took to find.
    pub fn work(&self) -> Work {
        self.work
    }
}

#[derive(Debug)]
struct Hop {
    /// The hop before it, and the index of the crossing between the two.
    after: Option<(usize, usize)>,
    from: Landing,
    /// From the journey's start to `from`.
    cost_before: u64,
    /// The index of the crossing that it leads to, or `None` for the goal.
    toward: Option<usize>,
    /// Once it has been searched for.
    found: Option<Part>,
}

/// A search for a [`Journey`], which can be paused. Each hop is searched for on its floor as that is at the time.
#[derive(Debug)]
pub(crate) struct JourneySearch {
    query: PathQuery,
    to: FloorId,
    target: Target,
    /// Until the crossings have been listed: the least that a way through any can cost, and the start.
    first_portal: Option<(u64, Landing)>,
    crossings: Vec<Crossing>,
    /// By crossing: the least that the way from its entrance can cost. Once it has been reached, there is no way.
    estimates: Vec<u64>,
    hops: Vec<Hop>,
    open: BinaryHeap<Reverse<(u64, usize)>>,
    running: Option<(usize, PathSearch)>,
    /// The best hop that ends short of the goal, with its squared distance from that and its journey's cost.
    nearest: Option<(i32, u64, usize)>,
    failure: Failure,
    work: Work,
}

impl JourneySearch {
    /// See [`Floors::search`].
    pub fn new(floors: &Floors, from: FloorId, to: FloorId, query: PathQuery) -> Self {
        let mut search = Self {
            to,
            target: Target::default(),
            first_portal: None,
            crossings: Vec::new(),
            estimates: Vec::new(),
            hops: Vec::new(),
            open: BinaryHeap::new(),
            running: None,
            nearest: None,
            failure: Failure::Unreachable,
            work: Work::default(),
            query,
        };
        let view = floors.grid(from).and(floors.grid(to)).and_then(|grid| grid.view(&search.query.unit));
        let view = view
            .and_then(|view| search.query.points.map_or(Ok(view), |_| Err(Refusal::NotWithPoints(Setting::Floors))));
        match view.map_err(Failure::from).and_then(|view| search.query.aim(&mut search.target, &view)) {
            Ok(_) => {
                // A way over the start's own floor comes first, and often makes the portals needless.
                let start = Landing { floor: from, cell: search.query.start };
                search.offer_hops(floors, None, start, 0);
                search.work.units += floors.portal_count() / 4;
                let by_portal =
                    |(entrance, toll): (IVec2, Cost)| search.least_cost(floors, start, entrance.into()) + toll.0;
                search.first_portal = floors.entrances(from).map(by_portal).min().map(|least| (least, start));
            }
            Err(failure) => search.failure = failure,
        }
        search
    }

    /// The work done so far.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Goes on for about this many work units. Returns the outcome, once there is one.
    pub fn advance(&mut self, floors: &Floors, units: u64) -> Option<Result<Journey, PathError>> {
        let limit = self.work.units.saturating_add(units);
        while self.work.units < limit {
            if let Some((hop, search)) = self.running.take() {
                self.go_on_with(hop, search, limit - self.work.units);
                continue;
            }
            let is_due =
                |&mut (least, _): &mut (u64, Landing)| self.open.peek().is_none_or(|&Reverse((rank, _))| least < rank);
            if let Some((_, start)) = self.first_portal.take_if(is_due) {
                self.crossings = floors.crossings(&self.query.unit);
                self.estimate(floors);
                if !self.crossings.is_empty() {
                    self.offer_hops(floors, None, start, 0);
                }
                continue;
            }
            let Some(Reverse((_, index))) = self.open.pop() else {
                let failure = || PathError { reason: self.failure.clone(), work: self.work };
                return Some(self.nearest.map(|(.., hop)| self.journey_to(hop)).ok_or_else(failure));
            };
            self.work.units += OPEN_UNITS;
            let hop = &self.hops[index];
            match (hop.toward, &hop.found) {
                (Some(crossing), _) if self.estimates[crossing] == NO_WAY => {}
                (_, None) => self.start_hop(floors, index),
                (None, Some(_)) => return Some(Ok(self.journey_to(index))),
                (Some(crossing), Some(part)) => {
                    let Crossing { exit, cost, .. } = self.crossings[crossing];
                    self.estimates[crossing] = NO_WAY;
                    self.offer_hops(
                        floors,
                        Some((index, crossing)),
                        exit,
                        hop.cost_before + part.path.cost().0 + cost.0,
                    );
                }
            }
        }
        None
    }

    /// The least that the way from a cell to an area of its floor can cost.
    fn least_cost(&self, floors: &Floors, from: Landing, area: CellRect) -> u64 {
        let view = floors.grid(from.floor).and_then(|grid| grid.view(&self.query.unit)).ok();
        let on_foot = view.filter(|view| !view.board.has_links() && view.fits(from.cell));
        on_foot.map_or(0, |view| view.least_price(from.cell, area))
    }

    /// Dijkstra's search backward from the goal, as if no floor had a wall.
    fn estimate(&mut self, floors: &Floors) {
        let to_goal = |&Crossing { exit, cost, .. }: &Crossing| match exit.floor == self.to {
            true => cost.0 + self.least_cost(floors, exit, self.target.bounds),
            false => NO_WAY,
        };
        let mut estimates: Vec<_> = self.crossings.iter().map(to_goal).collect();
        let mut into_floor = BTreeMap::<_, Vec<_>>::new();
        self.crossings
            .iter()
            .enumerate()
            .for_each(|(index, crossing)| into_floor.entry(crossing.exit.floor).or_default().push(index));
        let mut open: BinaryHeap<_> = estimates.iter().copied().zip(0..).map(Reverse).collect();
        while let Some(Reverse((rest, settled))) = open.pop().filter(|&Reverse((rest, _))| rest != NO_WAY) {
            let entrance = self.crossings[settled as usize].entrance;
            let others = into_floor.get(&entrance.floor).filter(|_| rest == estimates[settled as usize]);
            for &other in others.into_iter().flatten() {
                let Crossing { exit, cost, .. } = self.crossings[other];
                self.work.units += 1;
                if rest + cost.0 < estimates[other]
                    && let by_way_of = rest + cost.0 + self.least_cost(floors, exit, entrance.cell.into())
                    && by_way_of < estimates[other]
                {
                    estimates[other] = by_way_of;
                    open.push(Reverse((by_way_of, other as u32)));
                }
            }
        }
        self.estimates = estimates;
    }

    fn offer_hops(&mut self, floors: &Floors, after: Option<(usize, usize)>, from: Landing, cost_before: u64) {
        let is_goal_offered = after.is_none() && !self.crossings.is_empty();
        for toward in [None].into_iter().chain((0..self.crossings.len()).map(Some)).skip(is_goal_offered.into()) {
            let (floor, area, rest) = match toward {
                Some(index) => {
                    let entrance = self.crossings[index].entrance;
                    (entrance.floor, entrance.cell.into(), self.estimates[index])
                }
                None => (self.to, self.target.bounds, 0),
            };
            if floor == from.floor && rest != NO_WAY && !self.is_stopped(floors, after.is_some(), from, toward) {
                self.work.units += OPEN_UNITS;
                self.open.push(Reverse((cost_before + self.least_cost(floors, from, area) + rest, self.hops.len())));
                self.hops.push(Hop { after, from, cost_before, toward, found: None });
            }
        }
    }

    /// Whether a hop would go on from a cell that ends the unit's move. It may leave the one that the journey starts on.
    fn is_stopped(&self, floors: &Floors, has_come: bool, from: Landing, toward: Option<usize>) -> bool {
        let (unit, entrance) = (&self.query.unit, toward.map(|crossing| self.crossings[crossing].entrance));
        let is_at_goal = || {
            let view = floors.grid(from.floor).and_then(|grid| grid.view(unit));
            toward.is_none() && view.is_ok_and(|view| self.target.accepts(&view, from.cell))
        };
        has_come && floors.ends_move(from, unit) && !is_at_goal()
            || entrance.is_some_and(|entrance| entrance != from && floors.ends_move(entrance, unit))
    }

    fn start_hop(&mut self, floors: &Floors, index: usize) {
        let Hop { from, toward, .. } = self.hops[index];
        let Ok(grid) = floors.grid(from.floor) else { return };
        let budget = self.query.budget.map(|budget| budget.saturating_sub(self.work.units));
        let mut query = PathQuery { start: from.cell, budget, ..self.query.clone() };
        if let Some(crossing) = toward {
            query = self.crossings[crossing].approach(query);
        }
        let search = grid.start_search(query);
        self.work.units += search.work().units;
        self.running = Some((index, search));
    }

    fn go_on_with(&mut self, index: usize, search: PathSearch, units: u64) {
        let before = search.work();
        let progress = search.advance(units);
        let work = match &progress {
            Progress::Paused(search) => search.work(),
            Progress::Done(outcome) => outcome.as_ref().map_or_else(PathError::work, Path::work),
        };
        self.work.units += work.units - before.units;
        self.work.expanded += work.expanded - before.expanded;
        let Hop { after, from, cost_before, toward, .. } = self.hops[index];
        match progress {
            Progress::Paused(search) => self.running = Some((index, search)),
            Progress::Done(Ok(mut path)) => {
                path.unit = self.query.unit.clone();
                let (cost, rest) = (cost_before + path.cost().0, toward.map_or(0, |crossing| self.estimates[crossing]));
                if path.ending == Ending::AtGoal {
                    self.open.push(Reverse((cost + rest, index)));
                } else if toward.is_none() {
                    let rank = (self.target.distance_squared(path.end()), cost, index);
                    self.nearest = Some(self.nearest.map_or(rank, |best| best.min(rank)));
                }
                let toll = after.map_or(Cost::ZERO, |(_, crossing)| self.crossings[crossing].cost);
                self.hops[index].found = Some(Part { toll, floor: from.floor, path });
            }
            Progress::Done(Err(PathError { reason: Failure::Unreachable, .. })) => {}
            Progress::Done(Err(PathError { reason: Failure::OverBudget, .. })) => {
                (self.failure, self.nearest, self.first_portal) = (Failure::OverBudget, None, None);
                self.open.clear();
            }
            // What is wrong with the journey's own ends is its failure. Any other hop is just no way.
            Progress::Done(Err(error)) if after.is_none() || toward.is_none() => self.failure = error.reason,
            Progress::Done(Err(_)) => {}
        }
    }

    fn journey_to(&self, last: usize) -> Journey {
        let backward = std::iter::successors(Some(last), |&hop| Some(self.hops[hop].after?.0));
        let mut parts: Vec<_> = backward.filter_map(|hop| self.hops[hop].found.clone()).collect();
        parts.reverse();
        Journey { parts, work: self.work }
    }
}

impl Floors<'_> {
    /// Answers a query whose start is on the floor `from`, and whose goal is on the floor `to`.
    ///
    /// The whole journey keeps the bound of the query's search. It may lead over any floor, also if both ends are on
    /// one. The unit's mask holds on every floor alike, and a floor where its class has no rules is closed to it.
    pub fn search(&self, from: FloorId, to: FloorId, query: &PathQuery) -> Result<Journey, PathError> {
        let mut search = JourneySearch::new(self, from, to, query.clone());
        loop {
            if let Some(outcome) = search.advance(self, u64::MAX) {
                return outcome;
            }
        }
    }
}
