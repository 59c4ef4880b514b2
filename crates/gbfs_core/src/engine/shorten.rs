//! Making a found path cheaper, by cutting across its turns.

use super::{target::Target, waypoints::two_legs};
use crate::{
    geometry::{cost::Cost, line::Line, rect::CellRect},
    map::view::View,
    model::{
        path::{Travel, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// How many waypoints in a row may give no shortcut before tightening stops looking further back.
const PATIENCE: u32 = 1;

/// What may stand in for a stretch of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    /// A way along the grid with at most one bend, if it is cheaper. This is *tightening*.
    TwoLegs,
    /// A line at any angle, if it is no dearer. This is *smoothing*.
    AnyAngle,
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
                (Travel::Walk, Shortcut::TwoLegs) => tighten(view, waypoints, next, meter),
                (Travel::Walk, Shortcut::AnyAngle) => smooth(view, waypoints, next, meter),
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
        if let Some(legs) = could_gain.then(|| two_legs(view, from, next.cell, cost, meter)).flatten() {
            (best, cost, patience) = (Some((index, legs)), legs[1].cost.0, PATIENCE);
        } else if patience == 0 {
            break;
        } else {
            patience -= 1;
        }
    }
    match best {
        Some((index, legs)) => {
            waypoints.truncate(index + 1);
            legs.into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
        }
        None => extend_waypoints(waypoints, next),
    }
}

fn smooth<const PLAIN: bool>(
    view: &View<PLAIN>,
    waypoints: &mut Vec<Waypoint>,
    mut next: Waypoint,
    meter: &mut Meter<impl Watcher>,
) {
    let mut kept = waypoints.len();
    for index in origins(waypoints) {
        let cost =
            view.line_price(waypoints[index].cell, next.cell, meter).map(|price| waypoints[index].cost + Cost(price));
        let Some(cost) = cost.filter(|&cost| cost <= next.cost) else { break };
        (kept, next.cost) = (index + 1, cost);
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
    let hit = waypoints.array_windows().enumerate().find_map(|(index, [from, to])| {
        let may_hit = CellRect::new(from.cell, to.cell).intersection(target.bounds).is_some();
        let mut line = (may_hit && to.travel == Travel::Walk).then(|| Line::new(from.cell, to.cell))?;
        line.find(|&cell| target.accepts(view, cell)).map(|cell| (index, cell))
    });
    if let Some((index, cell)) = hit {
        let from = waypoints[index];
        waypoints.truncate(index + 1);
        waypoints.push(Waypoint::walked_to(cell, from.cost.0 + view.leg_price(from.cell, cell, meter)));
    }
}
