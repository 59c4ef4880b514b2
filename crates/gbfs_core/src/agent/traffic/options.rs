//! The steps that an agent could take, best first.

use super::{
    arbiter::Round,
    chart::{Surveyor, toll},
    entry::{Entry, enters},
    mover::{Errand, Mover, draw_lot},
    roster::Roster,
};
use crate::{
    agent::follower::{Stride, StrideKind},
    geometry::{cost::STRAIGHT, rect::CellRect},
    model::{path::Travel, unit::Unit},
};

/// How many of its steps ahead a pusher shows to the agent that it pushes.
pub(crate) const SHOWN_STEPS: usize = 6;

/// What counts against a step, in sixteenths of a straight step.
mod against {
    /// It is not the one that the agent had planned.
    pub const LEAVING_THE_WAY: u64 = 2;
    /// Another would have to be pushed, and is not going the same way.
    pub const PUSHING: u64 = 4;
    /// Another is coming toward the agent there.
    pub const MEETING: u64 = 16;
    /// The pusher wants to go there next, and the agent is bound elsewhere.
    pub const RUNNING_AHEAD: u64 = 8;
    /// The same, for an agent that only makes way.
    pub const STAYING_IN_THE_WAY: u64 = 48;
    /// For each further step that it would take to get off the cells that the pusher needs now.
    pub const NOT_CLEARING: u64 = 96;
}

impl Round<'_> {
    /// The strides for `agent` to try. One that is not pushed takes only those that bring it on.
    pub(crate) fn options(&mut self, agent: usize, pusher: Option<usize>) -> Vec<Stride> {
        let shown = pusher.map(|pusher| self.cells_ahead(pusher, SHOWN_STEPS)).unwrap_or_default();
        let Some(mut mover) = self.fleet.mover(agent) else { return Vec::new() };
        let (grid, roster, own) = (self.grid, &*self.roster, &self.roster.entries[agent]);

        let mut surveyor = Surveyor { grid, roster, agent, now: self.now, meter: self.meter };
        let has_met_wall = mover.planned(grid).is_some_and(|next| roster.is_walled(next.step.to, agent))
            && !mover.memory.holdup.is_held();
        if has_met_wall || !surveyor.trusts(&mover) {
            let can_wait = pusher.is_none() && !mover.memory.holdup.is_overdue(self.now);
            let is_put_off = can_wait && !surveyor.meter.has_work_left();
            mover.memory.chart = if is_put_off { None } else { surveyor.chart(&mut mover).map(Box::new) };
        }
        let planned = mover.planned(grid);
        let is_charted = |stride: &Stride| stride.kind == StrideKind::Along && stride.step.travel == Travel::Walk;
        let chart =
            mover.memory.chart.as_deref().filter(|_| pusher.is_some() || planned.as_ref().is_some_and(is_charted));
        let here = chart.and_then(|chart| chart.distance(own.cell)).filter(|&here| here > 0 || pusher.is_some());
        let (Some(chart), Some(here), Ok(view)) = (chart, here, grid.view(&mover.follower.unit)) else {
            return planned.into_iter().collect();
        };

        let needed =
            pusher.map(|pusher| &roster.entries[pusher]).and_then(|pusher| Some(pusher.taken_by(pusher.intent?)));
        let sixteenth = STRAIGHT * view.cost(own.cell) / 16;
        let is_behind_slower = planned.is_some_and(|next| delay(roster, agent, next) > 32);
        let mut ranked: Vec<_> = planned.filter(|next| !is_charted(next)).map(|next| (0, next)).into_iter().collect();
        for dir in view.exits(own.cell) {
            let to = own.cell + dir.offset();
            let Some(there) = chart.distance_by(&view, to) else { continue };
            let is_overtaking =
                is_behind_slower && own.wish.dot(dir.offset()) >= 0 && there <= here + STRAIGHT * view.cost(own.cell);
            if pusher.is_none() && there >= here && !is_overtaking {
                continue;
            }
            let own_step = planned.filter(|next| is_charted(next) && next.step.to == to);
            let stride = own_step.unwrap_or(Stride::new(own.cell, to, StrideKind::Along));
            let mut marks = delay(roster, agent, stride) + trouble(roster, agent, stride);
            if own_step.is_none() {
                marks += against::LEAVING_THE_WAY;
            }
            if own_step.is_none() && shown.iter().any(|area| area.overlaps(own.footprint(to))) {
                marks += if own.profile.errand == Errand::None || planned.is_none() {
                    against::STAYING_IN_THE_WAY
                } else {
                    against::RUNNING_AHEAD
                };
            }
            if let Some(needed) = needed {
                let anchors = (1..).map(|steps| own.cell + dir.offset() * steps);
                let still_on = anchors.take_while(|&anchor| own.footprint(anchor).overlaps(needed)).count() as i32;
                let is_walled = !view.fits(to + dir.offset() * still_on);
                marks += against::NOT_CLEARING * (still_on as u64 + if is_walled { Unit::MAX_SIZE.into() } else { 0 });
            }
            let price = view.board.prices().step(dir) * view.cost(to) + toll(roster, agent, to);
            let lot = draw_lot(mover.memory.seed, u64::from(mover.memory.steps_taken) << 3 | dir.index() as u64);
            ranked.push((price + there + marks * sixteenth + lot % sixteenth, stride));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, stride)| stride).collect()
    }

    /// The cells that `agent` will cover at each of its next steps.
    pub(crate) fn cells_ahead(&mut self, agent: usize, steps: usize) -> Vec<CellRect> {
        let Some(Mover { follower, field, .. }) = self.fleet.mover(agent) else { return Vec::new() };
        follower.steps_ahead(self.grid, field).take(steps).map(|step| follower.unit.footprint(step.to)).collect()
    }
}

/// The agents that are on, entering or leaving the cells that a stride enters.
fn in_the_way(roster: &Roster, agent: usize, stride: Stride) -> impl Iterator<Item = &Entry> {
    let own = &roster.entries[agent];
    let (body, taken) = (own.body(), own.taken_by(stride));
    roster.others_in(taken, agent).map(|(_, other)| other).filter(move |other| {
        own.is_blocked_by(other) && (enters(body, taken, other.body()) || enters(body, taken, other.destination()))
    })
}

/// How long moving agents would hold a stride up, in sixteenths of the agent's own step.
///
/// One that is slower will do so at the next steps too, so the difference in pace counts several times.
pub(crate) fn delay(roster: &Roster, agent: usize, stride: Stride) -> u64 {
    let own = &roster.entries[agent];
    let own_time = own.profile.step_time.unwrap_or(1).max(1);
    let wait = |other: &Entry| {
        let lag = other.profile.step_time.unwrap_or(0).saturating_sub(own_time);
        let is_leaving = !other.destination().overlaps(own.taken_by(stride));
        4 * lag + other.time_left().saturating_sub(if is_leaving { own_time } else { 0 })
    };
    let moving = in_the_way(roster, agent, stride)
        .filter(|other| other.stride.is_some() || other.wish.dot(stride.heading()) > 0);
    16 * moving.map(wait).max().unwrap_or(0) / own_time
}

fn trouble(roster: &Roster, agent: usize, stride: Stride) -> u64 {
    let marks = |other: &Entry| match other.stride.map_or(other.wish, Stride::heading).dot(stride.heading()) {
        ..0 => against::MEETING,
        0 if other.stride.is_none() => against::PUSHING,
        _ => 0,
    };
    in_the_way(roster, agent, stride).map(marks).max().unwrap_or(0)
}
