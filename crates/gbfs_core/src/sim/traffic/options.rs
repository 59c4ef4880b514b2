//! The steps that an agent could take, best first.

use glam::IVec2;

use super::member::Push;
use crate::{
    geometry::{cost::STRAIGHT, digest::Digest, direction::Dir},
    map::{steps::Move, view::View},
    model::{cursor::Step, path::Travel},
    sim::{
        Simulation,
        body::{Area, CELL, Nanos, SECOND, Stride, glide},
        flood::{EXPANSION_UNITS, Flood, is_traceable, moves_from, step_between, steps_along},
        ids::Slot,
    },
};

/// How many steps ahead a chart leads to, and how many if it has to look past agents that will not move.
const HORIZON: usize = 6;
const FAR_HORIZON: usize = 40;
/// The most cells to look at for a way round those.
const MOST_CELLS: u64 = 600;
/// The extra price of a cell whose agent would have to make way.
const RESTING_PRICE: u64 = 2 * STRAIGHT;

/// More oncoming bookings than this make a cell no worse.
const MOST_ADVERSE: u64 = 8;

/// What counts against a step, in sixteenths of a straight step.
mod against {
    /// It is not the one that the agent had planned.
    pub const LEAVING_THE_WAY: u64 = 2;
    /// For each booking by which those that come the other way are in the majority there.
    pub const WRONG_LANE: u64 = 4;
    /// The agent has nowhere to go, and would be pushed again from there.
    pub const STAYING_IN_THE_WAY: u64 = 48;
    /// For each further step that it would take to get off the cells that the pusher needs now.
    pub const NOT_CLEARING: u64 = 96;
}

/// The distances around an agent to a cell a few steps ahead on its way, so that it can leave that way and find back.
///
/// A cell with no distance is one that it could not come back from, so it is never pushed there.
pub(super) struct Chart<'a> {
    view: View<'a>,
    flood: &'a Flood,
    /// How many steps of the way lead to that cell.
    steps: usize,
}

impl<'a> Chart<'a> {
    pub fn new(simulation: &mut Simulation, slot: Slot, view: View<'a>, flood: &'a mut Flood) -> Option<Self> {
        let here = Some(simulation.bodies[slot].cell)
            .filter(|&here| view.fits(here) && !simulation.agents[slot].is_escaping)?;
        let (mut end, mut steps) = (here, 0);
        for step in simulation.steps_ahead(slot).take(FAR_HORIZON) {
            let is_far_enough = steps >= HORIZON && !simulation.is_walled(slot, end);
            let is_open = match step.travel {
                Travel::Walk => view.allows_step(step.from, step.to),
                // Beyond any other link, the distance to the agent is no guide.
                Travel::Link => glide(view.board.topology, step).and(view.link_price(step.from, step.to)).is_some(),
            };
            if is_far_enough || !view.fits(step.to) || !is_open {
                break;
            }
            (end, steps) = (step.to, steps + 1);
        }
        // An agent with no way round those that will not move still walks up to them.
        let is_found = [true, false].into_iter().any(|minds_others| {
            flood.clear();
            let is_found = simulation.search_back(slot, &view, flood, end, MOST_CELLS, minds_others);
            simulation.work += flood.expanded * EXPANSION_UNITS * view.effort();
            is_found
        });
        is_found.then_some(Self { view, flood, steps })
    }

    /// For an agent that steps onto `cell`. A cell that would end its move is no way, unless it is the end.
    fn distance(&self, cell: IVec2) -> Option<u64> {
        self.flood.cost(cell).filter(|&distance| distance == 0 || !self.view.ends_move(cell))
    }

    /// Puts `first`, and a cheapest way on from there, in place of the agent's steps up to the chart's end.
    ///
    /// It keeps beside its old way for as long as that costs nothing, or it would fall in behind the one that it passes.
    pub fn lead_off(&self, simulation: &mut Simulation, slot: Slot, first: Step) {
        let course = simulation.steps_ahead(slot).next().map(|step| Dir::toward(step.to - step.from));
        let onward = |&cell: &IVec2| {
            let dir = course.filter(|&dir| self.view.exits(cell).contains(dir))?;
            let (next, price) = (cell + dir.offset(), self.view.board.prices().step(dir));
            (self.distance(next)? + price * self.view.cost(next) <= self.flood.cost(cell)?).then_some(next)
        };
        let mut cells: Vec<_> = std::iter::successors(Some(first.to), onward).collect();
        cells.extend(self.flood.trail(cells[cells.len() - 1]).skip(1));
        let mut replaced = self.steps;
        if cells.len() > 2 * HORIZON {
            // A long way round may come upon a later part of the old way, and then goes on from there.
            let old = simulation.steps_ahead(slot).take(FAR_HORIZON).take_while(|step| step.travel == Travel::Walk);
            let meetings = old
                .zip(1..)
                .skip(self.steps)
                .filter_map(|(step, count)| Some((count, cells.iter().position(|&cell| cell == step.to)?)));
            if let Some((count, index)) = meetings.last() {
                cells.truncate(index + 1);
                replaced = count;
            }
        }
        let steps = [first].into_iter().chain(steps_along(cells.into_iter())).collect();
        simulation.lead(slot, steps, replaced, &self.view);
    }
}

impl Simulation {
    /// What an agent pays for the others that rest at `anchor`. `None` if one of them will not move.
    #[inline]
    pub(in crate::sim) fn toll(&self, slot: Slot, anchor: IVec2) -> Option<u64> {
        self.standing_at(slot, anchor).try_fold(0, |toll, other| match self.crowd.members[other].rests_since {
            _ if self.is_fixed_for(slot, other) => None,
            Some(_) => Some(RESTING_PRICE),
            None => Some(toll),
        })
    }

    /// A* backward from `end` to an agent, and a little further, so that its neighbours have distances too.
    pub(in crate::sim) fn search_back(
        &self,
        slot: Slot,
        view: &View,
        flood: &mut Flood,
        end: IVec2,
        most: u64,
        minds_others: bool,
    ) -> bool {
        let (here, prices, lowest) = (self.bodies[slot].next().1, view.board.prices(), view.lowest_prices());
        let is_flat = view.board.topology.is_flat();
        let estimate = |cell| {
            if is_flat {
                lowest.between(view.board.hexes, cell, here.into())
            } else {
                view.least_price(cell, here.into())
            }
        };
        let mut enough = None;
        flood.add_source(end);
        while let Some(reached) = flood.pop().filter(|reached| enough.is_none_or(|enough| reached.rank <= enough))
            && flood.expanded <= most
        {
            let cell = reached.cell;
            if cell == here {
                enough = Some(reached.rank + lowest.straight);
            }
            let toll = if minds_others && cell != here && cell != end { self.toll(slot, cell) } else { Some(0) };
            if let Some(toll) = toll.filter(|_| cell == end || cell == here || !view.ends_move(cell)) {
                let prices = prices.times(view.cost(cell));
                view.entries(cell)
                    .for_each(|dir| flood.offer(cell, dir, reached.cost + toll + prices.step(dir), estimate));
                view.links_into(cell, |link| {
                    if is_traceable(cell, &link) {
                        flood.offer_move(cell, link.cell, reached.cost + toll + link.price, estimate);
                    }
                });
            }
        }
        enough.is_some()
    }

    /// The steps for an agent to try. One that is not pushed takes only those that bring it on.
    pub(super) fn options(
        &mut self,
        slot: Slot,
        push: Push,
        planned: Option<Stride>,
        chart: Option<&Chart>,
    ) -> Vec<Stride> {
        let (body, came_from) = (self.bodies[slot], self.take_shuffle_step(slot));
        let stride_to = |to| {
            let planned = planned.filter(|stride| (stride.map, stride.step.to) == (body.map, to));
            planned.unwrap_or(Stride { step: step_between(body.cell, to), map: body.map })
        };
        let Some((chart, here)) = chart.and_then(|chart| Some((chart, chart.flood.cost(body.cell)?))) else {
            return planned.into_iter().collect();
        };
        if push.pusher.is_none()
            && let Some(steps) = self.steps_to_give_way(slot, &chart.view, |to| chart.distance(to).is_some())
        {
            return steps.into_iter().map(stride_to).collect();
        }

        let lot = Digest(self.now).and(slot as u64);
        if let Some(came_from) = came_from {
            let cells = moves_from(&chart.view, body.cell).into_iter().map(|next| next.cell);
            let mut cells: Vec<_> = cells.filter(|&to| chart.distance(to).is_some()).collect();
            cells.sort_by_key(|&to| (to == came_from, lot.and(to.x as u64).and(to.y as u64).lot()));
            return cells.into_iter().map(stride_to).collect();
        }

        let shown: Vec<_> = push.pusher.map(|pusher| self.areas_ahead(pusher, HORIZON).collect()).unwrap_or_default();
        let (needed, view) = (push.pusher.and_then(|pusher| self.wanted_by(pusher)), &chart.view);
        let (straight, member) = (STRAIGHT * view.cost(body.cell), &self.crowd.members[slot]);
        let wish = planned
            .filter(|stride| stride.step.travel == Travel::Walk)
            .map_or(IVec2::ZERO, |stride| stride.step.to - body.cell);
        let overtakes = planned.is_some_and(|stride| self.delay(slot, stride) > 32);
        let course = self.steps_ahead(slot).take(2 * HORIZON).last().map(|step| Dir::toward(step.to - body.cell));
        let adverse = |simulation: &Self, to| course.map_or(0, |course| simulation.adverse_flow(slot, to, course));
        let adverse_here = adverse(self, body.cell);

        let mut ranked: Vec<_> =
            planned.filter(|stride| stride.step.travel == Travel::Link).map(|stride| (0, stride)).into_iter().collect();
        for Move { cell: to, price, travel, .. } in moves_from(view, body.cell) {
            let (stride, dir) = (stride_to(to), Dir::toward(to - body.cell));
            let is_listed = Some(stride) == planned && stride.step.travel == Travel::Link;
            let Some(there) = chart.distance(to).filter(|_| !is_listed) else { continue };
            let is_sidestep = overtakes && wish.dot(dir.offset()) >= 0 && there <= here + straight;
            if push.pusher.is_none() && Some(stride) != planned && there >= here && !is_sidestep {
                continue;
            }
            let (is_off_way, adverse) = (Some(stride) != planned, adverse(self, to));
            // A queue that spread over the lane of those who leave would shut its own way out.
            if push.pusher.is_none() && is_off_way && adverse > adverse_here {
                continue;
            }
            let mut marks = self.delay(slot, stride) + against::WRONG_LANE * adverse.min(MOST_ADVERSE);
            marks += if is_off_way { against::LEAVING_THE_WAY } else { 0 };
            let rests = member.rests_since.is_some() || planned.is_none();
            if rests && is_off_way && shown.iter().any(|area| area.overlaps(body.area_after(stride))) {
                marks += against::STAYING_IN_THE_WAY;
            }
            if let Some(needed) = needed.filter(|_| travel == Travel::Walk) {
                let anchors = (1..).map(|steps| body.cell + dir.offset() * steps);
                let still_on = anchors.take_while(|&anchor| self.area_at(slot, anchor).overlaps(needed)).count() as i32;
                let is_walled = !view.fits(to + dir.offset() * still_on);
                marks += against::NOT_CLEARING * (still_on as u64 + if is_walled { u64::from(body.size) } else { 0 });
            }
            let price = price + self.toll(slot, to).unwrap_or(0);
            ranked.push((
                price + there + marks * straight / 16 + lot.and(dir.index() as u64).0 % (straight / 16),
                stride,
            ));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, stride)| stride).collect()
    }

    /// The cells that an agent will cover at each of its next steps.
    pub(super) fn areas_ahead(&self, slot: Slot, steps: usize) -> impl Iterator<Item = Area> + '_ {
        self.steps_ahead(slot).take(steps).map(move |step| self.area_at(slot, step.to))
    }

    /// The agents that are on, entering or leaving the cells that a step enters.
    fn in_the_way(&self, slot: Slot, stride: Stride) -> impl Iterator<Item = Slot> + '_ {
        let (from, to) = (self.bodies[slot].area(), self.bodies[slot].area_after(stride));
        self.others_in(slot, to).filter(move |&other| {
            let body = &self.bodies[other];
            (from.enters(to, body.area()) || from.enters(to, body.next_area())) && self.is_blocked_by(slot, other)
        })
    }

    /// The direction in which an agent steps, or would like to.
    fn bearing(&self, slot: Slot) -> IVec2 {
        let body = &self.bodies[slot];
        let to = body.destination().map(|(_, to)| to).or_else(|| Some(self.steps_ahead(slot).next()?.to));
        to.map_or(IVec2::ZERO, |to| (to - body.cell).signum())
    }

    /// How long a straight step takes it. A steered body with no speed is taken to make four a second.
    pub(in crate::sim) fn step_time(&self, slot: Slot) -> Nanos {
        (CELL * SECOND).checked_div(self.agents[slot].top_speed().into()).unwrap_or(SECOND / 4)
    }

    pub(super) fn is_slowed(&self, slot: Slot, stride: Stride) -> bool {
        self.delay(slot, stride) > 4
    }

    /// How long moving agents would hold a step up, in sixteenths of the agent's own step.
    ///
    /// One that is slower will do so at the next steps too, so the difference in pace counts several times.
    fn delay(&self, slot: Slot, stride: Stride) -> u64 {
        let (own_time, taken) = (self.step_time(slot).max(1), self.bodies[slot].area_after(stride));
        let heading = (stride.step.to - stride.step.from).signum();
        let wait = |other: Slot| {
            let (body, their_time) = (&self.bodies[other], self.step_time(other));
            let left = if body.is_moving() { body.time_left().min(2 * their_time) } else { 0 };
            4 * their_time.saturating_sub(own_time)
                + left.saturating_sub(if body.next_area().overlaps(taken) { 0 } else { own_time })
        };
        let moving = self
            .in_the_way(slot, stride)
            .filter(|&other| self.bodies[other].is_moving() || self.bearing(other).dot(heading) > 0);
        16 * moving.map(wait).max().unwrap_or(0) / own_time
    }
}
