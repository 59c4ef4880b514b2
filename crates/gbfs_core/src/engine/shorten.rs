//! Making a found path cheaper, by cutting across its turns.

use glam::IVec2;

use super::{target::Target, waypoints::two_segments};
use crate::{
    geometry::{cost::Cost, hex::Hexes, line::Line, rect::CellRect},
    map::view::View,
    model::{
        clearance::Clearance,
        path::{Travel, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// How many waypoints in a row may give no shortcut before tightening stops looking further back.
const PATIENCE: u32 = 1;
/// How many waypoints back a shortcut over hexes may start.
const HEX_LOOKBACK: usize = 32;
/// The most segments that a bulge may have.
const BULGE_LEGS: usize = 8;

/// What may stand in for a stretch of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    /// A way along the grid with at most one bend, or a line of hexes, if it is cheaper. This is *tightening*.
    TwoLegs,
    /// A row or column that the path leaves and comes back to, if it is no dearer. This takes out *bulges*.
    Straight,
    /// A line at any angle, if it is no dearer and keeps this far from walls. This is *smoothing*.
    AnyAngle(Clearance),
}

/// Rebuilds a path waypoint by waypoint, and joins each to the earliest one that it can.
#[derive(Default)]
pub(crate) struct Shortener {
    /// The path as it was. Between two passes, it is free for other use.
    pub old: Vec<Waypoint>,
    done: usize,
}

impl Shortener {
    pub fn start(&mut self, waypoints: &mut Vec<Waypoint>) {
        std::mem::swap(&mut self.old, waypoints);
        waypoints.clear();
        waypoints.push(self.old[0]);
        self.done = 1;
    }

    /// Returns whether the path is whole again.
    pub fn advance<const PLAIN: bool>(
        &mut self,
        shortcut: Shortcut,
        view: &View<PLAIN>,
        waypoints: &mut Vec<Waypoint>,
        meter: &mut Meter<impl Watcher>,
    ) -> bool {
        while let Some(&next) = self.old.get(self.done) {
            if !meter.has_work_left() {
                return false;
            }
            meter.charge(2);
            let price = next.cost.0 - self.old[self.done - 1].cost.0;
            let next = Waypoint { cost: Cost(waypoints[waypoints.len() - 1].cost.0 + price), ..next };
            match (next.travel, shortcut) {
                (Travel::Link, _) => waypoints.push(next),
                (Travel::Walk, Shortcut::TwoLegs) => match view.board.hexes {
                    Some(hexes) => tighten_on_hexes(hexes, &view.general(), waypoints, next, meter),
                    None => tighten(view, waypoints, next, meter),
                },
                (Travel::Walk, Shortcut::Straight) => straighten(view, waypoints, next, meter),
                (Travel::Walk, Shortcut::AnyAngle(clearance)) => smooth(view, waypoints, next, clearance, meter),
            }
            self.done += 1;
        }
        true
    }
}

/// The indices that a shortcut to a new waypoint may start from, latest first. None skips a link.
#[inline]
fn origins(waypoints: &[Waypoint]) -> impl Iterator<Item = usize> + '_ {
    (0..waypoints.len() - 1).rev().take_while(|&index| waypoints[index + 1].travel == Travel::Walk)
}

#[inline]
fn tighten<const PLAIN: bool>(
    view: &View<PLAIN>,
    waypoints: &mut Vec<Waypoint>,
    next: Waypoint,
    meter: &mut Meter<impl Watcher>,
) {
    let (mut best, mut cost) = (None, next.cost.0);
    let mut patience = PATIENCE;
    for index in origins(waypoints) {
        let from = waypoints[index];
        let could_gain = from.cost.0 + view.lowest_prices().across(next.cell - from.cell) < cost;
        if let Some(segments) = could_gain.then(|| two_segments(view, from, next.cell, cost, meter)).flatten() {
            (best, cost, patience) = (Some((index, segments)), segments[1].cost.0, PATIENCE);
        } else if patience == 0 {
            break;
        } else {
            patience -= 1;
        }
    }
    match best {
        Some((index, segments)) => {
            waypoints.truncate(index + 1);
            segments.into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
        }
        None => extend_waypoints(waypoints, next),
    }
}

/// Nearly every hex of a path is a waypoint, so this looks back by 1, 2, 4 and so on.
fn tighten_on_hexes(
    hexes: Hexes,
    view: &View,
    waypoints: &mut Vec<Waypoint>,
    next: Waypoint,
    meter: &mut Meter<impl Watcher>,
) {
    let (mut best, mut cost) = (None, next.cost.0);
    for (index, _) in origins(waypoints).zip(1..=HEX_LOOKBACK).filter(|(_, back)| back.is_power_of_two()) {
        let from = waypoints[index];
        let could_gain = from.cost.0 + view.least_price(from.cell, next.cell.into()) < cost;
        let line = could_gain.then(|| view.hex_line(hexes, from.cell, next.cell, meter)).flatten();
        if let Some(line) = line.filter(|line| from.cost.0 + line.price < cost) {
            (best, cost) = (Some((index, line)), from.cost.0 + line.price);
        }
    }
    match best {
        Some((index, line)) => {
            waypoints.truncate(index + 1);
            view.append_hex_line(line, waypoints);
        }
        None => extend_waypoints(waypoints, next),
    }
}

/// Looks for a cell `b` of the new segment that is level with a cell `a` of an earlier segment, which went the other way.
///
/// ```text
///   . . x x x . .
///   . a - - - b .
///   x . . . . . next
/// ```
fn straighten<const PLAIN: bool>(
    view: &View<PLAIN>,
    waypoints: &mut Vec<Waypoint>,
    next: Waypoint,
    meter: &mut Meter<impl Watcher>,
) {
    let last = waypoints[waypoints.len() - 1];
    let step = (next.cell - last.cell).signum();
    let mut best = None;
    for index in origins(waypoints).take(BULGE_LEGS) {
        let (from, to) = (waypoints[index], waypoints[index + 1].cell);
        let earlier_step = (to - from.cell).signum();
        for axis in (0..2).filter(|&axis| earlier_step[axis] * step[axis] < 0) {
            let steps_to = |cell: IVec2| (cell[axis] - last.cell[axis]) * step[axis];
            let shared = steps_to(to).max(1)..=steps_to(from.cell).min(steps_to(next.cell));
            let widest = shared.rev().find_map(|steps| {
                let (a, b) = (from.cell + earlier_step * (steps_to(from.cell) - steps), last.cell + step * steps);
                let line = view.line_price(a, b, meter)?;
                let at_a = from.cost.0 + view.segment_price(from.cell, a, meter);
                let at_next = at_a + line + view.segment_price(b, next.cell, meter);
                let cut = [(a, at_a), (b, at_a + line), (next.cell, at_next)];
                (at_next <= next.cost.0).then(|| (index, cut.map(|(cell, cost)| Waypoint::walked_to(cell, cost))))
            });
            best = widest.or(best);
        }
    }
    match best {
        Some((index, cut)) => {
            waypoints.truncate(index + 1);
            cut.into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
        }
        None => extend_waypoints(waypoints, next),
    }
}

fn smooth<const PLAIN: bool>(
    view: &View<PLAIN>,
    waypoints: &mut Vec<Waypoint>,
    mut next: Waypoint,
    clearance: Clearance,
    meter: &mut Meter<impl Watcher>,
) {
    let mut kept = waypoints.len();
    for index in origins(waypoints) {
        let cost =
            view.line_price(waypoints[index].cell, next.cell, meter).map(|price| waypoints[index].cost + Cost(price));
        let Some(cost) = cost.filter(|&cost| cost <= next.cost) else { break };
        if view.keeps_clear(waypoints[index].cell, next.cell, clearance, meter) {
            (kept, next.cost) = (index + 1, cost);
        }
    }
    waypoints.truncate(kept);
    extend_waypoints(waypoints, next);
}

/// Ends a path along the grid at the first cell that the target accepts. A shortcut may have crossed one.
pub(crate) fn end_at_first_goal<const PLAIN: bool>(
    view: &View<PLAIN>,
    target: &Target,
    waypoints: &mut Vec<Waypoint>,
    meter: &mut Meter<impl Watcher>,
) {
    // The last segment meets a goal of one cell only at its end.
    let checked = waypoints.len() - usize::from(target.only_cell().is_some());
    let hit = waypoints[..checked].array_windows().enumerate().find_map(|(index, [from, to])| {
        let may_hit = CellRect::new(from.cell, to.cell).intersection(target.bounds).is_some();
        let line = (may_hit && to.travel == Travel::Walk).then(|| Line::new(from.cell, to.cell));
        line.into_iter().flatten().chain([to.cell]).find(|&cell| target.accepts(view, cell)).map(|cell| (index, cell))
    });
    if let Some((index, cell)) = hit {
        if cell == waypoints[index + 1].cell {
            return waypoints.truncate(index + 2);
        }
        let from = waypoints[index];
        waypoints.truncate(index + 1);
        waypoints.push(Waypoint::walked_to(cell, from.cost.0 + view.segment_price(from.cell, cell, meter)));
    }
}
