//! The landmarks' bounds for the way to one goal, also for a unit whose mask opens doors that they don't know.

use std::sync::Arc;

use glam::IVec2;

use super::landmarks::{Distances, LandmarkTable, Rows, Span, TOLERANCE, counted_cost};
use crate::{
    geometry::{cost::STRAIGHT, rect::CellRect},
    map::{board::Board, view::View},
};

/// Each door adds to the work of every estimate, so with more than this the landmarks don't pay.
const MOST_DOORS: usize = 8;

const MOST_SIDES: usize = 3;

/// The most anchors in a door and around it.
const MOST_DOOR_CELLS: i32 = 400;

/// The landmarks as one unit may use them.
pub(crate) struct Landmarks {
    pub table: Arc<LandmarkTable>,
    /// Areas apart from each other, which hold every anchor that only its mask opens, and those next to one.
    pub doors: Vec<CellRect>,
    /// The open cells at each of those, side by side. Together, the two sides of a wall would say next to nothing.
    sides: Vec<Side>,
}

impl Landmarks {
    /// `None` if the unit's mask opens too much.
    #[inline]
    pub fn for_view(table: &Arc<LandmarkTable>, view: &View) -> Option<Self> {
        let doors = if view.unit.mask.opens_cells() { doors(view)? } else { Vec::new() };
        let sides = doors.iter().flat_map(|&door| sides_of(table, view.fitted, door)).collect();
        Some(Self { table: table.clone(), doors, sides })
    }

    /// For a goal that lies in these areas of the board that the table was made for.
    #[inline]
    pub fn bearing(&self, board: &Board, areas: impl Iterator<Item = CellRect> + Clone) -> Bearing {
        let (table, scale) = (self.table.clone(), self.table.scale);
        let is_even = board.open_costs.is_uniform() && !board.has_links();
        let parts = scale.straight * (TOLERANCE + u64::from(table.is_worn));
        let mut bearing = Bearing {
            goal: Spot::of(&table, board, areas.clone()),
            per_distance: ((STRAIGHT * TOLERANCE) << (16 + scale.shift)) / parts,
            per_cost: if is_even { 0 } else { ((STRAIGHT * (scale.straight / 2)) << 16) / scale.straight },
            sides: Vec::new(),
            table,
        };
        if !self.doors.is_empty() {
            bearing.add_doors(&self.sides, areas);
        }
        bearing
    }
}

fn doors(view: &View) -> Option<Vec<CellRect>> {
    let (board, mut doors) = (view.fitted, Vec::<CellRect>::new());
    for (index, opened) in view.unit.mask.opened_areas().enumerate() {
        if index == 4 * MOST_DOORS {
            return None;
        }
        let Some(mut door) = view.unit.anchors_over(opened).grown(1).intersection(board.bounds()) else { continue };
        while let Some(other) = doors.iter().position(|other| other.overlaps(door)) {
            door = door.union(doors.swap_remove(other));
        }
        doors.push(door);
    }
    let is_simple = |door: &CellRect| {
        door.size().element_product() <= MOST_DOOR_CELLS
            && !door.cells().any(|cell| board.walls.get(cell) && board.is_link_end(cell))
    };
    (doors.len() <= MOST_DOORS && doors.iter().all(is_simple)).then_some(doors)
}

/// Any way to divide its cells is right. Those that the landmarks see close together make good sides.
fn sides_of(table: &LandmarkTable, board: &Board, door: CellRect) -> Vec<Side> {
    let mut sides: Vec<Side> = Vec::new();
    for spot in door.cells().filter(|&cell| !board.walls.get(cell)).map(|cell| Spot::at(table, board, cell)) {
        let across = door.size().element_sum() as u64 * u64::from(spot.dearest) * table.scale.straight;
        let near =
            sides.iter().position(|side| side.spot.span.gaps(spot.span).greatest() << table.scale.shift <= across);
        match sides.get_mut(near.unwrap_or(MOST_SIDES - 1)) {
            Some(side) => side.spot = side.spot.union(spot),
            None => sides.push(Side { door, spot, onward: 0 }),
        }
    }
    sides
}

/// Some open cells, as the landmarks see them.
#[derive(Clone, Copy)]
struct Spot {
    span: Span,
    cheapest: u8,
    dearest: u8,
}

impl Spot {
    #[inline(always)]
    fn at(table: &LandmarkTable, board: &Board, cell: IVec2) -> Self {
        let cost = counted_cost(board, cell);
        Self { span: table.span(cell), cheapest: cost, dearest: cost }
    }

    #[inline]
    fn of(table: &LandmarkTable, board: &Board, areas: impl Iterator<Item = CellRect>) -> Self {
        let cells = areas.flat_map(CellRect::cells).filter(|&cell| !board.walls.get(cell));
        let nowhere = Self { span: Span::EMPTY, cheapest: u8::MAX, dearest: 1 };
        cells.map(|cell| Self::at(table, board, cell)).fold(nowhere, Self::union)
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            span: self.span.union(other.span),
            cheapest: self.cheapest.min(other.cheapest),
            dearest: self.dearest.max(other.dearest),
        }
    }
}

/// One side of a door.
#[derive(Clone, Copy)]
struct Side {
    door: CellRect,
    spot: Spot,
    /// For a bearing: the least that the way on can cost, from whichever side of that door.
    onward: u64,
}

/// A goal, as the landmarks see it.
pub(crate) struct Bearing {
    table: Arc<LandmarkTable>,
    goal: Spot,
    /// In 65,536ths: the price of one unit of distance, and of the half of a cell's cost that the table has moved.
    per_distance: u64,
    per_cost: u64,
    sides: Vec<Side>,
}

impl Bearing {
    /// The least that the way from a cell can cost, where the unit fits.
    #[inline(always)]
    pub fn from(&self, board: &Board, cell: IVec2) -> u64 {
        match &self.table.rows {
            Rows::Fine(rows) if self.sides.is_empty() => {
                let gaps = Span { low: *rows.get(cell), high: *rows.get(cell) }.gaps(self.goal.span);
                self.price(gaps, if self.per_cost == 0 { 0 } else { counted_cost(board, cell) }, self.goal.cheapest)
            }
            _ => self.by_any_way(board, cell),
        }
    }

    /// Makes it a quicker and better guess at the cost from `start`, that is no longer a bound.
    pub fn for_guessing(mut self, board: &Board, start: IVec2) -> Self {
        let own = Spot::at(&self.table, board, start);
        let is_shortcut =
            |side: &Side| 16 * (self.between(own, side.spot) + side.onward) < 15 * self.between(own, self.goal);
        if !board.walls.get(start) && !self.sides.iter().any(is_shortcut) {
            self.sides.clear();
        }
        self.per_distance += self.per_distance * u64::from(self.table.is_worn) / TOLERANCE;
        self
    }

    /// About the same for several cells, and perhaps a little more. The processor fetches their rows side by side.
    #[inline(always)]
    pub fn roughly(&self, board: &Board, cells: impl Iterator<Item = IVec2>, estimates: &mut [u64]) {
        let (goal, pairs) = (self.goal.span, cells.zip(estimates));
        match &self.table.rows {
            Rows::Fine(rows) if self.sides.is_empty() => pairs.for_each(|(cell, estimate)| {
                let gaps = Span { low: *rows.get(cell), high: *rows.get(cell) }.gaps(goal);
                *estimate = (gaps.greatest() * self.per_distance) >> 16;
            }),
            _ => pairs.for_each(|(cell, estimate)| *estimate = self.from(board, cell)),
        }
    }

    #[inline(always)]
    fn between(&self, from: Spot, to: Spot) -> u64 {
        self.price(from.span.gaps(to.span).zip(self.table.slack, u16::saturating_sub), from.dearest, to.cheapest)
    }

    /// The bound for a way between cells of two costs, whose distances differ by `gaps`.
    #[inline(always)]
    fn price(&self, gaps: Distances, from: u8, to: u8) -> u64 {
        let gross = gaps.greatest() * self.per_distance + u64::from(to) * self.per_cost;
        gross.saturating_sub(u64::from(from) * self.per_cost) >> 16
    }

    #[inline(never)]
    fn by_any_way(&self, board: &Board, cell: IVec2) -> u64 {
        let own = Spot::at(&self.table, board, cell);
        if board.walls.get(cell) {
            return self.sides.iter().find(|side| side.door.contains(cell)).map_or(0, |side| side.onward);
        }
        let by_doors = self.sides.iter().map(|side| self.between(own, side.spot) + side.onward);
        by_doors.fold(self.between(own, self.goal), u64::min)
    }

    #[cold]
    fn add_doors(&mut self, sides: &[Side], goal: impl Iterator<Item = CellRect> + Clone) {
        let holds_goal = |door: CellRect| goal.clone().any(|goal| goal.overlaps(door));
        let direct = |side: &Side| if holds_goal(side.door) { 0 } else { self.between(side.spot, self.goal) };
        let mut sides: Vec<_> = sides.iter().map(|side| Side { onward: direct(side), ..*side }).collect();
        // The way on may lead through each of the others.
        for index in (0..sides.len()).cycle().take(sides.len().pow(2)) {
            let own = sides[index];
            let by_way_of =
                |next: &Side| next.onward + if next.door == own.door { 0 } else { self.between(own.spot, next.spot) };
            sides[index].onward = sides.iter().map(by_way_of).fold(own.onward, u64::min);
        }
        self.sides = sides;
    }
}
