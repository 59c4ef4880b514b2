//! Small searches on foot, with prices of the caller's own.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;
use glam::IVec2;

use crate::{
    map::view::View,
    model::work::{EXPAND_UNITS, Meter},
};

/// An anchor, and the price of a way.
#[derive(Clone, Copy)]
pub(crate) struct Visited {
    pub cell: IVec2,
    pub cost: u64,
}

/// A* on foot, until `ends_at` says so. Returns the cost of each anchor that it has reached, with the one before it.
pub(crate) fn explore(
    view: View,
    start: IVec2,
    meter: &mut Meter,
    estimate: impl Fn(IVec2) -> u64,
    price: impl Fn(IVec2, IVec2) -> Option<u64>,
    mut ends_at: impl FnMut(Visited) -> bool,
) -> HashMap<IVec2, Visited> {
    let mut reached = HashMap::from_iter([(start, Visited { cell: start, cost: 0 })]);
    let mut open = BinaryHeap::from([Reverse((0, 0, start.to_array()))]);
    while let Some(Reverse((_, cost, cell))) = open.pop() {
        let cell = IVec2::from(cell);
        if cost != reached[&cell].cost {
            continue;
        }
        if ends_at(Visited { cell, cost }) {
            break;
        }
        meter.charge(4 * EXPAND_UNITS + view.effort());
        let exits = view.exits(cell).filter(|_| cell == start || !view.ends_move(cell));
        for next in exits.map(|dir| cell + dir.offset()) {
            let Some(cost) = price(cell, next).map(|price| cost + price) else { continue };
            if reached.get(&next).is_none_or(|known| cost < known.cost) {
                reached.insert(next, Visited { cell, cost });
                open.push(Reverse((cost + estimate(next), cost, next.to_array())));
            }
        }
    }
    reached
}
