//! The distances around an agent, to a cell some way ahead of it.
//!
//! A path tells an agent nothing of the cells beside it, and a whole distance field for each agent would be far too
//! big. A chart lies between the two. It is made only when an agent is in another's way, and serves for some steps.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::IVec2;

use super::{
    entry::Entry,
    mover::{Millis, Mover},
    roster::Roster,
};
use crate::{
    engine::target::Target,
    geometry::{cost::STRAIGHT, rect::CellRect},
    grid::Grid,
    map::view::View,
    model::{
        cursor::Step,
        goal::Goal,
        path::Travel,
        work::{Meter, OPEN_UNITS},
    },
};

/// How many steps ahead a chart leads to, unless a fixed agent stands there.
const HORIZON: usize = 16;
/// How many steps ahead it may lead to, when it has to look past fixed agents.
const FAR_HORIZON: usize = 96;
/// How many cells it reaches past those steps: at first, and if it finds no way round fixed agents.
const MARGINS: [i32; 2] = [4, 14];
/// For how long a chart is trusted, since agents come to rest and set out.
const LIFETIME: Millis = 2000;
/// The price of entering a fixed agent's cell. It is no wall, so that an agent with no way round still walks up to it.
const FIXED_PRICE: u64 = 1 << 36;
/// The extra price of a cell whose agent would have to make way.
const RESTING_PRICE: u64 = 2 * STRAIGHT;
const NO_WAY: u64 = u64::MAX;

#[derive(Clone, Debug)]
pub(crate) struct Chart {
    area: CellRect,
    /// Row by row.
    distances: Vec<u64>,
    /// The cell of the way that it leads to.
    end: IVec2,
    /// Whether the way ends there, or goes on by a link.
    is_final: bool,
    made_at: Millis,
}

/// What a chart is made from.
pub(crate) struct Surveyor<'a> {
    pub grid: &'a Grid,
    pub roster: &'a Roster,
    pub agent: usize,
    pub now: Millis,
    pub meter: &'a mut Meter,
}

impl Surveyor<'_> {
    /// Whether the mover's chart still serves it.
    pub fn trusts(&self, mover: &Mover) -> bool {
        let (Some(chart), Some(here)) = (&mover.memory.chart, mover.follower.cell) else { return false };
        let around = CellRect::from(here).grown(1).intersection(self.grid.bounds());
        let is_inside =
            around.is_some_and(|around| chart.area.grown(-1).holds(around)) && chart.distance(here).is_some();
        let is_far_from_end = chart.is_final || here.chebyshev_distance(chart.end) as usize > HORIZON / 4;
        !chart.has_expired(self.now) && is_inside && is_far_from_end && chart.steps_to_end(self.grid, mover).is_some()
    }

    pub fn chart(&mut self, mover: &mut Mover) -> Option<Chart> {
        let unit = mover.follower.unit.clone();
        let (view, here) = (self.grid.view(&unit).ok()?, mover.follower.cell?);
        let (mut steps, mut end, mut is_final, mut is_way_end) = (Vec::new(), here, true, true);
        for step in mover.follower.steps_ahead(self.grid, mover.field) {
            let is_far_enough =
                steps.len() >= FAR_HORIZON || steps.len() >= HORIZON && !self.roster.is_walled(end, self.agent);
            if is_far_enough || step.travel == Travel::Link || !view.fits(step.to) {
                (is_final, is_way_end) = (!is_far_enough, false);
                break;
            }
            end = step.to;
            steps.push(step);
        }
        // A detour may have led over a cell that the way comes to later. Then the loop between is left out.
        if let Some(before_loop) = steps.iter().position(|step| step.from == end) {
            mover.follower.replace_steps(steps.len(), &steps[..before_loop]);
        }
        let bounds = CellRect::around(steps.iter().map(|step| step.to).chain([here]))?;

        // Any cell of the goal will do, so an agent whose own is taken finds another.
        let mut target = Target::default();
        let has_choice = |goal: &&Goal| is_way_end && !matches!(goal, Goal::Cell(_)) && !mover.follower.makes_do();
        let has_target = mover.goal.filter(has_choice).is_some_and(|goal| target.aim_at(goal, &view).is_ok());
        let mut chart = Chart { area: bounds, distances: Vec::new(), end, is_final, made_at: self.now };
        for margin in MARGINS {
            chart.area = bounds.grown(margin).intersection(view.board.bounds().grown(1))?;
            self.measure(&mut chart, &view, |cell| cell == end || has_target && target.accepts(&view, cell));
            let is_hopeless = is_way_end && !has_target && self.roster.is_walled(end, self.agent);
            if is_hopeless || chart.distance(here).is_some_and(|distance| distance < FIXED_PRICE) {
                break;
            }
        }
        Some(chart)
    }

    /// Dijkstra's search, backward from the ends.
    fn measure(&mut self, chart: &mut Chart, view: &View, is_end: impl Fn(IVec2) -> bool) {
        let (inner, width) = (chart.area.grown(-1), chart.area.max.x - chart.area.min.x + 1);
        let mut open = BinaryHeap::new();
        chart.distances.clear();
        // A rim of cells that are never entered saves a check of the bounds at each step.
        let mut is_inside = Vec::new();
        for (index, cell) in chart.area.cells().enumerate() {
            let is_source = inner.contains(cell) && is_end(cell) && view.is_open(cell);
            is_inside.push(inner.contains(cell));
            chart.distances.push(if is_source { 0 } else { NO_WAY });
            if is_source {
                open.push(Reverse(index as u64));
            }
        }
        self.meter.charge(chart.distances.len() as u64 * (OPEN_UNITS + view.effort()));

        // An entry is a distance above an index, which fits in 16 bits.
        while let Some(Reverse(entry)) = open.pop() {
            let (distance, index) = (entry >> 16, entry as u16 as i32);
            if distance != chart.distances[index as usize] {
                continue;
            }
            let cell = chart.area.min + IVec2::new(index % width, index / width);
            let (prices, toll) = (view.board.prices().times(view.cost(cell)), toll(self.roster, self.agent, cell));
            for dir in view.entries(cell).filter(|_| distance == 0 || !view.ends_move(cell)) {
                let before = (index + dir.offset().y * width + dir.offset().x) as usize;
                let offered = distance + prices.step(dir) + toll;
                if is_inside[before] && offered < chart.distances[before] {
                    chart.distances[before] = offered;
                    open.push(Reverse(offered << 16 | before as u64));
                }
            }
        }
    }
}

/// What `agent` pays for the others that rest at `anchor`.
pub(crate) fn toll(roster: &Roster, agent: usize, anchor: IVec2) -> u64 {
    let price = |other: &Entry| match other {
        _ if other.is_fixed() => FIXED_PRICE,
        _ if other.is_at_rest() => RESTING_PRICE,
        _ => 0,
    };
    roster.standing_at(anchor, agent).map(price).max().unwrap_or(0)
}

impl Chart {
    pub fn has_expired(&self, now: Millis) -> bool {
        now >= self.made_at + LIFETIME
    }

    /// The price of the way from `cell`, without that of entering `cell` itself.
    pub fn distance(&self, cell: IVec2) -> Option<u64> {
        let (offset, width) = (cell - self.area.min, self.area.max.x - self.area.min.x + 1);
        let distance = self.area.contains(cell).then(|| self.distances[(offset.y * width + offset.x) as usize]);
        distance.filter(|&distance| distance != NO_WAY)
    }

    /// The same for an agent that steps onto `cell`. A cell that would end its move is no way, unless it is the end.
    pub fn distance_by(&self, view: &View, cell: IVec2) -> Option<u64> {
        self.distance(cell).filter(|&distance| distance == 0 || !view.ends_move(cell))
    }

    /// How many of the mover's steps ahead lead to the chart's end. `None` if it has been passed.
    fn steps_to_end(&self, grid: &Grid, mover: &Mover) -> Option<usize> {
        let mut ahead = mover.follower.steps_ahead(grid, mover.field).take(2 * FAR_HORIZON);
        let is_here = mover.follower.cell == Some(self.end);
        if is_here { Some(0) } else { ahead.position(|step| step.to == self.end).map(|index| index + 1) }
    }

    /// Puts `first`, and the cheapest way on from there, in place of the mover's steps up to the chart's end.
    ///
    /// Returns whether there is such a way.
    pub fn lead_off(&self, first: Step, grid: &Grid, roster: &Roster, agent: usize, mover: &mut Mover) -> bool {
        let (Ok(view), Some(count)) = (grid.view(&mover.follower.unit), self.steps_to_end(grid, mover)) else {
            return false;
        };
        let mut old: Vec<_> = mover.follower.steps_ahead(grid, mover.field).take(count).collect();
        let mut new = vec![first];
        while let Some(last) = new.last().filter(|last| self.distance(last.to) != Some(0)) {
            let (here, heading) = (last.to, last.to - last.from);
            let mut best = None;
            for dir in view.exits(here) {
                let next = here + dir.offset();
                let Some(distance) =
                    self.distance_by(&view, next).filter(|&distance| Some(distance) < self.distance(here))
                else {
                    continue;
                };
                let total = distance + view.board.prices().step(dir) * view.cost(next) + toll(roster, agent, next);
                // Of equally cheap steps it takes the one straight on, so that it neither weaves nor cuts back in.
                let rank = (total, -dir.offset().dot(heading), dir.length());
                best = best.filter(|&(lowest, _)| lowest <= rank).or(Some((rank, next)));
            }
            let Some((_, next)) = best else { return false };
            new.push(Step::new(here, next, Travel::Walk));
        }
        // Where both end alike, the old steps stay, so that the agent is back on its path as early as can be.
        while new.len() > 1
            && old.last().zip(new.last()).is_some_and(|(old, new)| (old.from, old.to) == (new.from, new.to))
        {
            old.pop();
            new.pop();
        }
        mover.follower.replace_steps(old.len(), &new);
        true
    }
}
