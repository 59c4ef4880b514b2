//! Turning a chain of nodes into waypoints.

use glam::{IVec2, ivec2};

use super::nodes::{NO_PARENT, Node, Place};
use crate::{
    geometry::{cost::Cost, rule::Diagonals},
    map::view::View,
    model::{
        path::{Travel, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// Where the way between two cells bends if it sweeps first and then jumps.
#[inline]
pub(crate) fn bend(rule: Diagonals, from: IVec2, to: IVec2) -> IVec2 {
    let offset = to - from;
    if rule == Diagonals::Never { ivec2(from.x, to.y) } else { from + offset.signum() * offset.abs().min_element() }
}

/// Fills `chain` with the cells of the nodes that lead to node `last`, from the first. It leaves out the costs.
pub(crate) fn chain(nodes: &[Node], last: u32, cell: impl Fn(Place) -> IVec2, chain: &mut Vec<Waypoint>) {
    chain.clear();
    let mut index = last;
    while index != NO_PARENT {
        let node = &nodes[index as usize];
        chain.push(Waypoint { cell: cell(node.place), travel: node.travel, cost: Cost::ZERO });
        index = node.parent;
    }
    chain.reverse();
}

/// Fills `waypoints` with the way from `start` along `chain`, with its bends and true costs.
///
/// Each link of the chain must be one scan or one [`Link`](crate::Link). Costs are added up anew, since
/// a node's own may be from before a cheaper way to its parent was found.
pub(crate) fn lay_out<const PLAIN: bool>(
    view: &View<PLAIN>,
    start: IVec2,
    chain: &[Waypoint],
    waypoints: &mut Vec<Waypoint>,
) {
    waypoints.clear();
    let mut last = Waypoint::walked_to(start, 0);
    waypoints.push(last);
    for &Waypoint { cell, travel, .. } in chain {
        let price = match travel {
            Travel::Link => view.link_price(last.cell, cell).unwrap_or(0),
            Travel::Walk => {
                let prices = view.board.prices().times(view.cost(cell));
                let bend = bend(view.rule(), last.cell, cell);
                extend_waypoints(waypoints, Waypoint::walked_to(bend, last.cost.0 + prices.across(bend - last.cell)));
                prices.across(cell - last.cell)
            }
        };
        last = Waypoint { cell, travel, cost: Cost(last.cost.0 + price) };
        extend_waypoints(waypoints, last);
    }
}

/// The bend and end of a clear way from `from` to `to` with at most one bend, that costs less than `limit` in all.
#[inline]
pub(crate) fn two_segments<const PLAIN: bool>(
    view: &View<PLAIN>,
    from: Waypoint,
    to: IVec2,
    limit: u64,
    meter: &mut Meter<impl Watcher>,
) -> Option<[Waypoint; 2]> {
    let sweep_first = bend(view.rule(), from.cell, to);
    // The straight segment is the quicker to rule out.
    let mut attempt = |bend: IVec2, segments: [[IVec2; 2]; 2]| {
        let ends_early = bend != from.cell && bend != to && view.ends_move(bend);
        if ends_early || !segments.into_iter().all(|[from, to]| view.segment_is_clear(from, to, meter)) {
            return None;
        }
        let at_bend = from.cost.0 + view.segment_price(from.cell, bend, meter);
        let at_end = at_bend + view.segment_price(bend, to, meter);
        (at_end < limit).then(|| [Waypoint::walked_to(bend, at_bend), Waypoint::walked_to(to, at_end)])
    };
    attempt(sweep_first, [[sweep_first, to], [from.cell, sweep_first]]).or_else(|| {
        let jump_first = from.cell + to - sweep_first;
        let differs = sweep_first != from.cell && sweep_first != to;
        differs.then(|| attempt(jump_first, [[from.cell, jump_first], [jump_first, to]]))?
    })
}
