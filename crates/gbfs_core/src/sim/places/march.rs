//! Paths for a whole group from one search.
//!
//! The member in the middle is searched for. Each other walks beside its path, as far to the side as it stands in
//! the group. Where walls leave less room, the group narrows, and it widens again behind them.

use glam::IVec2;

use crate::{
    engine::waypoints::two_segments,
    geometry::{direction::Dir, rect::CellRect},
    grid::Grid,
    map::view::View,
    model::{
        goal::Goal,
        path::{Path, Travel, Waypoint},
        work::Meter,
    },
    query::{mend::Mender, path_query::PathQuery},
};

/// How many steps before and after a turn the room at its sides is measured.
const NEAR_TURN: usize = 3;
/// The most work to spend on each leg of a member's path, on average. Past that, it is left to a search of its own.
const FITTING_UNITS: u64 = 1000;

/// The path that was found for a group, and the room beside it.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct March {
    ends: [IVec2; 2],
    cost: u64,
    /// Members keep their order from left to right, as it is across the first stretch of the way.
    across: IVec2,
    /// How far to the side of the path's start the leftmost and the rightmost member stand.
    flanks: [i32; 2],
    gates: Vec<Gate>,
}

impl March {
    /// For members that start at these anchors. Rows of hexes zigzag, so there none can walk beside another's path.
    pub fn new(
        grid: &Grid,
        spine: &Path,
        starts: impl Iterator<Item = IVec2> + Clone,
        meter: &mut Meter,
    ) -> Option<Self> {
        let is_usable = grid.hexes().is_none() && grid.bounds().holds(spine.bounds) && spine.waypoints().len() > 1;
        let (view, cells) = (grid.view(spine.unit()).ok().filter(|_| is_usable)?, spine.cells());
        let across = Dir::toward((cells[cells.len().min(16) - 1] - spine.start()).perp()).offset();
        let mut march = Self {
            ends: [spine.start(), spine.end()],
            cost: spine.cost().0,
            across,
            flanks: [0; 2],
            gates: Vec::new(),
        };
        let offsets = starts.map(|start| march.sideways(start));
        march.flanks = [offsets.clone().min()?, offsets.max()?];
        march.gates = gates(&view, spine, &cells, march.flanks, meter);
        Some(march)
    }

    fn sideways(&self, cell: IVec2) -> i32 {
        (cell - self.ends[0]).dot(self.across) / self.across.length_squared()
    }

    /// A path for one member's query, unless it needs a search of its own.
    pub fn beside(&self, grid: &Grid, query: &PathQuery, meter: &mut Meter) -> Option<Path> {
        let (view, from, [leftmost, rightmost]) = (grid.view(&query.unit).ok()?, query.start, self.flanks);
        let to = if let Goal::Cell(place) = query.goal { place } else { self.ends[1] };
        grid.bounds().holds(CellRect::new(from, to)).then_some(())?;
        meter.limit = meter.work.units + FITTING_UNITS * (1 + self.gates.len() as u64);
        let prices = view.lowest_prices();
        let cheapest = prices.across(to - from);
        let is_direct =
            view.fits(from) && two_segments(&view, Waypoint::walked_to(from, 0), to, cheapest + 1, meter).is_some();
        let mut mender = Mender::new(grid, query, from, meter)?;
        for gate in if is_direct { &[] } else { &self.gates[..] } {
            let offset =
                gate.from + (self.sideways(from) - leftmost) * (gate.to - gate.from) / (rightmost - leftmost).max(1);
            mender.search_to((gate.cell + gate.across * offset).into())?;
        }
        mender.search_to(query.goal.clone())?;

        // One that stands apart, or behind a wall, may have a far better way of its own.
        let direct = self
            .cost
            .saturating_sub(prices.across(from - self.ends[0]) + prices.across(to - self.ends[1]))
            .max(cheapest);
        let width = prices.straight * (rightmost - leftmost + 4) as u64;
        (mender.cost().0 <= direct * 3 / 2 + 2 * width).then(|| mender.into_path())
    }
}

/// A line across the path at one of its turns, through which the group walks.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
