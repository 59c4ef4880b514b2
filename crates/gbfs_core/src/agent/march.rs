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
    query::{
        mend::Mender,
        path_query::PathQuery,
        search::{PathSearch, Progress},
    },
};

/// How many steps before and after a turn the room at its sides is measured.
const NEAR_TURN: usize = 3;
/// The most work to spend on each leg of a member's path, on average. Past that, it is left to a search of its own.
const FITTING_UNITS: u64 = 1000;

/// What a group's order comes to for one member.
#[derive(Clone, Debug)]
pub struct Orders {
    /// Its anchor in the formation, if there is room for it.
    pub place: Option<IVec2>,
    /// Its path there, unless it needs a search of its own.
    pub path: Option<Path>,
}

/// A group's order while it is worked out, which may take several slices.
#[derive(Debug, Default)]
pub struct March {
    orders: Vec<Orders>,
    /// Those that have no paths yet.
    columns: Vec<Column>,
}

/// The members that are one and the same unit.
#[derive(Debug)]
struct Column {
    /// From the middle member's start to its place, with the group's options.
    query: PathQuery,
    /// Each member's index, start and place.
    trips: Vec<(usize, [IVec2; 2])>,
    search: Option<PathSearch>,
    /// What that has found.
    spine: Option<Path>,
    /// How many of the trips have been fitted beside it.
    fitted: usize,
}

impl March {
    /// Gives each member a place, and says what work that took. Of `options`, the ends and the unit play no part.
    pub fn new(
        grid: &Grid,
        members: &[(IVec2, Unit)],
        goal: IVec2,
        formation: Formation,
        options: &PathQuery,
    ) -> Result<(Self, Work), Failure> {
        let mut meter = Meter::up_to(u64::MAX);
        let places = form_up(grid, members, goal, formation, &mut meter)?;
        let column = |(unit, alike): (&Unit, Vec<usize>)| {
            let trips: Vec<_> =
                alike.into_iter().filter_map(|member| Some((member, [members[member].0, places[member]?]))).collect();
            let centre = middle(trips.iter().map(|(_, [start, _])| *start));
            let &(_, [start, place]) = trips.iter().min_by_key(|(_, [start, _])| start.distance_squared(centre))?;
            Some(Column {
                query: options.clone().with_start(start).with_goal(place).with_unit(unit.clone()),
                trips,
                search: None,
                spine: None,
                fitted: 0,
            })
        };
        // Rows of hexes zigzag, so there no member can walk beside another's path.
        let columns = by_unit(members).into_iter().filter(|_| grid.hexes().is_none()).filter_map(column).collect();
        Ok((
            Self { orders: places.into_iter().map(|place| Orders { place, path: None }).collect(), columns },
            meter.work,
        ))
    }

    /// Goes on for about this many work units, and returns how many it took.
    pub fn advance(&mut self, grid: &Grid, units: u64) -> u64 {
        let mut meter = Meter::up_to(units);
        while meter.has_work_left()
            && let Some(mut column) = self.columns.pop()
        {
            if let Some(spine) = &column.spine {
                let paths = paths_beside(grid, &column, spine, &mut meter);
                column.fitted += paths.len();
                let goes_on = !paths.is_empty() && column.fitted < column.trips.len();
                paths.into_iter().for_each(|(member, path)| self.orders[member].path = path);
                self.columns.extend(goes_on.then_some(column));
                continue;
            }
            let start = || grid.start_search(PathQuery { smoothing: None, ..column.query.clone() });
            let search = column.search.take().unwrap_or_else(start);
            let before = search.work().units;
            match search.advance(units - meter.work.units) {
                Progress::Paused(search) => {
                    meter.charge(search.work().units - before);
                    self.columns.push(Column { search: Some(search), ..column });
                }
                Progress::Done(outcome) => {
                    meter.charge(outcome.as_ref().map_or_else(PathError::work, Path::work).units - before);
                    self.columns.extend(outcome.ok().map(|spine| Column { spine: Some(spine), ..column }));
                }
            }
        }
        meter.work.units
    }

    /// Each member's orders, once all are worked out.
    pub fn take_orders(&mut self) -> Option<Vec<Orders>> {
        self.columns.is_empty().then(|| std::mem::take(&mut self.orders))
    }
}

/// Paths for the next members of a column, beside the one that was found for its middle member, while the work lasts.
fn paths_beside(grid: &Grid, column: &Column, spine: &Path, meter: &mut Meter) -> Vec<(usize, Option<Path>)> {
    let (Column { query: options, trips, .. }, start, place) = (column, spine.start(), spine.end());
    // The map may be another by now.
    let is_on_map =
        grid.bounds().holds(spine.bounds) && trips.iter().all(|(_, ends)| ends.iter().all(|&end| grid.contains(end)));
    let Some(view) = grid.view(&options.unit).ok().filter(|_| is_on_map) else { return Vec::new() };

    // Members keep their order from left to right, as it is across the first stretch of the way.
    let cells = spine.cells();
    let across = Dir::toward((cells[cells.len().min(16) - 1] - start).perp()).offset();
    let sideways = |from: IVec2| (from - start).dot(across) / across.length_squared();
    let offsets = || trips.iter().map(|(_, [from, _])| sideways(*from));
    let (leftmost, rightmost) = (offsets().min().unwrap_or(0), offsets().max().unwrap_or(0));
    let gates = gates(&view, spine, &cells, [leftmost, rightmost], meter);

    let mut paths = Vec::new();
    for &(member, [from, to]) in &trips[column.fitted..] {
        let mut fitting = Meter::up_to(FITTING_UNITS * (1 + gates.len() as u64));
        let cheapest = view.lowest_prices().across(to - from);
        let is_direct =
            view.fits(from) && two_legs(&view, Waypoint::walked_to(from, 0), to, cheapest + 1, &mut fitting).is_some();
        let path = Mender::new(grid, options, from, &mut fitting).and_then(|mut mender| {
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
        paths.push((member, path.filter(|path| path.cost().0 <= direct * 3 / 2 + 2 * width)));
        if !meter.has_work_left() {
            break;
        }
    }
    paths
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
