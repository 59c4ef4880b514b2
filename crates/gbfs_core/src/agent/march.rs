//! Paths for a whole group from one search.
//!
//! The member in the middle is searched for. Each other walks beside its path, as far to the side as it stands in
//! the group. Where walls leave less room, the group narrows, and it widens again behind them.

use glam::IVec2;

use super::formation::{Formation, by_unit, form_up, middle};
use crate::{
    engine::waypoints::two_legs,
    geometry::direction::Dir,
    grid::Grid,
    map::view::View,
    model::{
        error::{Failure, PathError},
        path::{Path, Travel, Waypoint},
        unit::Unit,
        work::{Meter, Work},
    },
    query::{mend::Mender, path_query::PathQuery},
};

/// How many steps before and after a turn the room at its sides is measured.
const NEAR_TURN: usize = 3;
/// The most work to spend on fitting one member's path. Past that, it is left to a search of its own.
const FITTING_UNITS: u64 = 5000;

/// What a group's order comes to for one member.
#[derive(Clone, Debug)]
pub struct Orders {
    /// Its anchor in the formation, if there is room for it.
    pub place: Option<IVec2>,
    /// Its path there, unless it needs a search of its own.
    pub path: Option<Path>,
}

/// Gives each member a place and a path, in about `units` of work, and says what work it took.
///
/// Of `options`, the ends and the unit play no part.
pub fn march(
    grid: &Grid,
    members: &[(IVec2, Unit)],
    goal: IVec2,
    formation: Formation,
    options: &PathQuery,
    units: u64,
) -> (Result<Vec<Orders>, Failure>, Work) {
    let mut meter = Meter::up_to(units);
    let orders = form_up(grid, members, goal, formation, &mut meter).map(|places| {
        let mut orders: Vec<_> = places.into_iter().map(|place| Orders { place, path: None }).collect();
        for (unit, alike) in by_unit(members) {
            let trip = |&member: &usize| Some((member, [members[member].0, orders[member].place?]));
            let trips: Vec<_> = alike.iter().filter_map(trip).collect();
            for (member, path) in share_search(grid, &options.clone().with_unit(unit.clone()), &trips, &mut meter) {
                orders[member].path = path;
            }
        }
        orders
    });
    (orders, meter.work)
}

/// Takes each member's start and place.
fn share_search(
    grid: &Grid,
    options: &PathQuery,
    trips: &[(usize, [IVec2; 2])],
    meter: &mut Meter,
) -> Vec<(usize, Option<Path>)> {
    let centre = middle(trips.iter().map(|(_, [start, _])| *start));
    let Some(&(_, [start, place])) = trips.iter().min_by_key(|(_, [start, _])| start.distance_squared(centre)) else {
        return Vec::new();
    };
    let budget = Some(meter.limit.saturating_sub(meter.work.units));
    let outcome = grid.search(&PathQuery { start, goal: place.into(), smoothing: None, budget, ..options.clone() });
    meter.charge(outcome.as_ref().map_or_else(PathError::work, Path::work).units);
    let (Ok(spine), Ok(view)) = (outcome, grid.view(&options.unit)) else { return Vec::new() };

    // Members keep their order from left to right, as it is across the first stretch of the way.
    let cells = spine.cells();
    let across = Dir::toward((cells[cells.len().min(16) - 1] - start).perp()).offset();
    let sideways = |from: IVec2| (from - start).dot(across) / across.length_squared();
    let offsets = || trips.iter().map(|(_, [from, _])| sideways(*from));
    let (leftmost, rightmost) = (offsets().min().unwrap_or(0), offsets().max().unwrap_or(0));
    let gates = gates(&view, &spine, &cells, [leftmost, rightmost], meter);

    let follow = |&(member, [from, to]): &(usize, [IVec2; 2])| {
        let mut fitting = Meter::up_to(FITTING_UNITS + 20 * gates.len() as u64);
        let cheapest = view.lowest_prices().across(to - from);
        let is_direct =
            view.fits(from) && two_legs(&view, Waypoint::walked_to(from, 0), to, cheapest + 1, &mut fitting).is_some();
        let path = meter.has_work_left().then(|| {
            let mut mender = Mender::new(grid, options, from, &mut fitting)?;
            for gate in if is_direct { &[] } else { &gates[..] } {
                let offset =
                    gate.from + (sideways(from) - leftmost) * (gate.to - gate.from) / (rightmost - leftmost).max(1);
                mender.search_to((gate.cell + gate.across * offset).into())?;
            }
            mender.search_to(to.into())?;
            Some(mender.into_path())
        });
        meter.charge(fitting.work.units);
        // One that stands apart, or behind a wall, may have a far better way of its own.
        let prices = view.lowest_prices();
        let direct =
            spine.cost().0.saturating_sub(prices.across(from - start) + prices.across(to - place)).max(cheapest);
        let width = prices.straight * (rightmost - leftmost + 4) as u64;
        (member, path.flatten().filter(|path| path.cost().0 <= direct * 3 / 2 + 2 * width))
    };
    trips.iter().map(follow).collect()
}

/// A line across the path at one of its turns, through which the group walks.
struct Gate {
    cell: IVec2,
    across: IVec2,
    /// The steps from `cell` to the two ends of the line.
    from: i32,
    to: i32,
}

fn gates(view: &View, spine: &Path, cells: &[IVec2], [leftmost, rightmost]: [i32; 2], meter: &mut Meter) -> Vec<Gate> {
    let (width, mut index) = (rightmost - leftmost, 0);
    let mut gates = Vec::new();
    for [_, turn, next] in spine.waypoints().array_windows() {
        index += cells[index..].iter().position(|&cell| cell == turn.cell).unwrap_or(0);
        let near = &cells[index.saturating_sub(NEAR_TURN)..cells.len().min(index + NEAR_TURN + 1)];
        let across = Dir::toward((near[near.len() - 1] - near[0]).perp()).offset();
        let is_link = turn.travel == Travel::Link || next.travel == Travel::Link;
        let room = |side: IVec2| {
            let is_clear = |&steps: &i32| {
                near.iter()
                    .all(|&cell| view.fits(cell + side * steps) && view.cost(cell + side * steps) <= view.cost(cell))
            };
            if is_link { 0 } else { (1..=width).take_while(is_clear).count() as i32 }
        };
        let (left, right) = (room(-across), room(across));
        meter.charge((left + right + 2) as u64 * view.effort());
        // What does not fit on one side goes to the other.
        let from = leftmost.min(right - width).max(-left);
        gates.push(Gate { cell: turn.cell, across, from, to: (from + width).min(right) });
    }
    gates
}
