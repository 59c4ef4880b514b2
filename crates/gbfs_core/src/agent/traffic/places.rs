//! Finding the free cell nearest to a crowded goal, and the way to it.

use glam::IVec2;

use super::roster::Roster;
use crate::{
    agent::explore::{Visited, explore},
    geometry::{
        cost::STRAIGHT,
        direction::{Dir, DirSet},
        rect::CellRect,
    },
    map::view::View,
    model::{cursor::Step, path::Travel, work::Meter},
};

/// How far the way to a place may lead past the crowd, in cells.
const LEEWAY: i32 = 8;
/// The widest gap in a wall that counts as a doorway.
const WIDEST_DOORWAY: i32 = 6;
/// Added to the distance of a place for each cell of a doorway before it, so that a room fills up first.
const DOORWAY_PRICE: u64 = 1000 * STRAIGHT;

/// Whether another rests at `anchor` or has claimed a cell there.
fn is_spoken_for(roster: &Roster, agent: usize, anchor: IVec2) -> bool {
    let own = &roster.entries[agent];
    let area = own.footprint(anchor);
    roster.others_in(area, agent).any(|(_, other)| {
        let has_claimed = other.place.is_some_and(|place| other.footprint(place).overlaps(area));
        own.minds(other) && (has_claimed || other.is_at_rest() && other.body().overlaps(area))
    })
}

/// The free anchors at the edge of the crowd around `goal`, with their distances on foot from it, nearest first.
pub(crate) fn free_places(
    view: View,
    roster: &Roster,
    agent: usize,
    goal: IVec2,
    meter: &mut Meter,
) -> Vec<(IVec2, u64)> {
    let mut places = Vec::new();
    explore(
        view,
        goal,
        meter,
        |_| 0,
        |here, next| {
            let is_passed = is_spoken_for(roster, agent, here)
                || !view.may_end_at(here)
                || here != goal && (is_doorway(&view, here) || is_at_gate(&view, here));
            let length = view.board.prices().across(next - here);
            is_passed.then(|| length + if is_doorway(&view, next) { DOORWAY_PRICE } else { 0 })
        },
        |Visited { cell, cost }| {
            if !is_spoken_for(roster, agent, cell)
                && view.may_end_at(cell)
                && (cell == goal || !is_doorway(&view, cell) && !is_at_gate(&view, cell))
            {
                places.push((cell, cost));
            }
            false
        },
    );
    // A room that has space is not left for one beyond a doorway. A lone hole in the crowd is no such space.
    let is_open = |anchor| view.fits(anchor) && !roster.is_walled(anchor, agent);
    let has_space = |&&(cell, _): &&(IVec2, u64)| Dir::STRAIGHT.iter().any(|dir| is_open(cell + dir.offset()));
    let doorways = places.iter().find(has_space).map_or(u64::MAX, |(_, cost)| cost / DOORWAY_PRICE);
    places.retain(|(_, cost)| cost / DOORWAY_PRICE <= doorways);
    places
}

/// The steps to the best of `places` that the agent can reach. Of those that are about as good, the nearest is best.
pub(crate) fn walk_to_best(
    view: View,
    roster: &Roster,
    agent: usize,
    places: &[(IVec2, u64)],
    meter: &mut Meter,
) -> Option<Vec<Step>> {
    let (here, prices) = (roster.entries[agent].cell, view.board.prices());
    let rank = |&&(cell, cost): &&(IVec2, u64)| cost + prices.across(cell - here) / 8;
    let &(best, _) = places.iter().min_by_key(rank)?;
    let area = CellRect::around(places.iter().map(|&(cell, _)| cell).chain([here]))?.grown(LEEWAY);
    let reached = explore(
        view,
        here,
        meter,
        |cell| prices.across(best - cell),
        |from, next| {
            let toll = if is_spoken_for(roster, agent, next) { 2 * STRAIGHT } else { 0 };
            (area.contains(next) && !roster.is_walled(next, agent)).then(|| prices.across(next - from) + toll)
        },
        |visited| visited.cell == best,
    );
    let &(mut cell, _) = places.iter().filter(|(cell, _)| reached.contains_key(cell)).min_by_key(rank)?;
    let mut steps = Vec::new();
    while cell != here {
        steps.push(Step::new(reached[&cell].cell, cell, Travel::Walk));
        cell = reached[&cell].cell;
    }
    steps.reverse();
    Some(steps)
}

/// Whether `anchor` is in a narrow gap of a wall, with more room on both sides.
pub(crate) fn is_doorway(view: &View, anchor: IVec2) -> bool {
    let reach = |from: IVec2, step: IVec2| {
        let goes_on = |count: i32| {
            let (last, next) = (from + step * (count - 1), from + step * count);
            view.fits(next) && view.allows_step(last, next)
        };
        (1..=WIDEST_DOORWAY + 1).take_while(|&count| goes_on(count)).count() as i32
    };
    [[IVec2::X, IVec2::Y], [IVec2::Y, IVec2::X]].into_iter().any(|[across, through]| {
        let width = |cell| 1 + reach(cell, across) + reach(cell, -across);
        let own_width = width(anchor);
        // A lone pillar is no wall.
        let has_jamb = |side: IVec2| !view.fits(anchor + side * (reach(anchor, side) + 2));
        let widens =
            |step: IVec2| (1..=reach(anchor, step).min(3)).any(|count| width(anchor + step * count) > own_width);
        own_width <= WIDEST_DOORWAY && has_jamb(across) && has_jamb(-across) && widens(through) && widens(-through)
    })
}

/// Whether `anchor` lies at a gap of one cell in a line of barriers.
pub(crate) fn is_at_gate(view: &View, anchor: IVec2) -> bool {
    let is_shut = |cell: IVec2, dir: Dir| !view.fits(cell) || view.edges(cell).closed.contains(dir);
    view.may_be_near_barrier(anchor)
        && view.exits(anchor).within(DirSet::STRAIGHT).any(|dir| {
            let sides = [-2, 2].map(|turn| anchor + dir.turned(turn).offset());
            sides.iter().all(|&side| is_shut(side, dir)) && sides.iter().any(|&side| view.fits(side))
        })
}
