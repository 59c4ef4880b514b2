//! Everything that a search reads: walls, costs, barriers, links, and where jumps stop.

use std::{
    ops::{BitAnd, Not},
    sync::Arc,
};

use glam::IVec2;

use super::{
    barriers::{Barriers, Edges},
    costs::{Costs, Tally},
    plane::{Plane, window_at},
};
use crate::{
    geometry::{
        cost::{DIAGONAL, Prices, STRAIGHT},
        digest::Digest,
        direction::Dir,
        hex::Hexes,
        rect::CellRect,
        rule::Diagonals,
        sparse::SparseBits,
    },
    model::link::Links,
};

/// The part of a grid that a paused search keeps as its snapshot.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    bounds: CellRect,
    pub hexes: Option<Hexes>,
    pub rule: Diagonals,
    pub diagonal_price: u64,
    /// Walls, obstacles and the border.
    pub walls: Plane,
    /// For each cell under an obstacle: a set bit, and whether its tile is a wall.
    pub covered: Arc<SparseBits<2>>,
    /// Cells that a jump must look at, whatever its direction: those next to an open cell of another cost or
    /// to a barrier, and those where a link starts. Absent until there is one.
    pub marks: Option<Plane>,
    /// How many are marked.
    marked: usize,
    /// The same for units that pass walls. Only they see the costs beneath walls.
    pub marks_through_walls: Option<Plane>,
    /// Where a jump in each direction ends: at a wall, a mark, or a corner that opens a new way.
    /// Edits keep it current, which makes a scan one read instead of five.
    pub stops: Plane,
    /// Shared, so that an edit of a wall under a paused search does not copy them.
    pub costs: Arc<Costs>,
    /// The costs of the open cells.
    pub open_costs: Tally,
    pub links: Arc<Links>,
    pub barriers: Arc<Barriers>,
}

impl Board {
    /// A board with the default rules. Set the other fields, and then [finish](Board::finish) it.
    pub fn draft(bounds: CellRect, walls: Plane, costs: Costs) -> Self {
        let open_costs = if costs.tally.is_uniform() {
            Tally::uniform(walls.count_unset(), costs.tally.cheapest())
        } else {
            let open = bounds.cells().enumerate().filter(|&(_, cell)| !walls.get(cell));
            Tally::of(open.map(|(index, _)| costs.get(index)))
        };
        Self {
            bounds,
            hexes: None,
            rule: Diagonals::default(),
            diagonal_price: DIAGONAL,
            stops: Plane::filled(bounds, true),
            walls,
            covered: Arc::default(),
            marks: None,
            marked: 0,
            marks_through_walls: None,
            open_costs,
            costs: Arc::new(costs),
            links: Arc::default(),
            barriers: Arc::default(),
        }
    }

    /// Takes the shape of the cells, the diagonal rules and the links of `other`.
    pub fn with_rules_of(self, other: &Self) -> Self {
        let Self { hexes, rule, diagonal_price, .. } = *other;
        Self { hexes, rule, diagonal_price, links: other.links.clone(), ..self }
    }

    /// Works out the marks and stops of a draft.
    pub fn finish(mut self) -> Self {
        if !self.costs.tally.is_uniform() || !self.barriers.is_empty() {
            self.refresh_marks(self.bounds);
        } else {
            self.links.clone().iter().for_each(|link| self.refresh_marks(link.from.into()));
        }
        self.refresh_all_stops();
        self
    }

    #[inline]
    pub fn bounds(&self) -> CellRect {
        self.bounds
    }

    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.bounds.contains(cell)
    }

    /// Of the bounds, the walls and the costs.
    pub fn digest(&self) -> Digest {
        let walls = self.walls.lane(Dir::POS_X).words().map(|word| self.walls.words.get(word));
        let differing = if self.costs.tally.is_uniform() { 1 } else { self.cell_count() };
        let costs = (0..differing).map(|index| self.costs.get(index));
        Digest::default().and_cell(self.bounds.min).and_cell(self.bounds.max).and_all(walls).and_all(costs)
    }

    pub fn cell_count(&self) -> usize {
        self.bounds.size().element_product() as usize
    }

    #[inline]
    pub fn index(&self, cell: IVec2) -> usize {
        self.bounds.index_of(cell)
    }

    /// Whether it takes more than the walls and the diagonal rule to tell which steps there are.
    #[inline]
    pub fn is_irregular(&self) -> bool {
        self.hexes.is_some() || !self.barriers.is_empty()
    }

    /// The edges of any cell at all.
    #[inline]
    pub fn edges(&self, cell: IVec2) -> Edges {
        if self.barriers.is_empty() || !self.contains(cell) {
            Edges::default()
        } else {
            self.barriers.get(self.index(cell))
        }
    }

    /// Marks and stops are left to the caller.
    pub fn set_edges(&mut self, cell: IVec2, edges: Edges) {
        let (index, all_cells) = (self.index(cell), self.cell_count());
        Arc::make_mut(&mut self.barriers).set(index, edges, all_cells);
    }

    #[inline]
    pub fn cost(&self, cell: IVec2) -> u8 {
        self.costs.get(self.index(cell))
    }

    /// The prices of steps onto a cell that costs 1.
    #[inline]
    pub fn prices(&self) -> Prices {
        let diagonal = match self.rule {
            _ if self.hexes.is_some() => STRAIGHT,
            Diagonals::Never => 2 * STRAIGHT,
            _ => self.diagonal_price,
        };
        Prices { straight: STRAIGHT, diagonal }
    }

    /// Whether the tile at `cell` is a wall, whatever obstacle stands on it.
    pub fn is_wall_tile(&self, cell: IVec2) -> bool {
        let [is_covered, is_wall_beneath] = self.covered.get(cell);
        if is_covered { is_wall_beneath } else { self.walls.get(cell) }
    }

    /// Blocks or opens a cell that is not so yet. Marks and stops are left to the caller.
    pub fn set_blocked(&mut self, cell: IVec2, blocked: bool) {
        self.walls.set(cell, blocked);
        let cost = self.cost(cell);
        if blocked { self.open_costs.remove(cost) } else { self.open_costs.add(cost) }
    }

    /// Marks and stops are left to the caller.
    pub fn set_cost(&mut self, cell: IVec2, cost: u8) {
        if !self.walls.get(cell) {
            self.open_costs.add(cost);
            self.open_costs.remove(self.cost(cell));
        }
        let index = self.index(cell);
        Arc::make_mut(&mut self.costs).set(index, cost);
    }

    /// The share of the open cells that are marked, in per cent. The more there are, the less a jump gains.
    #[inline]
    pub fn roughness(&self) -> usize {
        if self.hexes.is_some() { 100 } else { 100 * self.marked / self.open_costs.total().max(1) }
    }

    fn set_mark(&mut self, cell: IVec2, marked: bool) {
        self.marked =
            self.marked + usize::from(marked) - usize::from(self.marks.as_ref().is_some_and(|marks| marks.get(cell)));
        set_lazily(&mut self.marks, self.bounds, cell, marked);
    }

    /// Works out both kinds of marks anew for the cells of `area`.
    pub fn refresh_marks(&mut self, area: CellRect) {
        let bounds = self.bounds();
        for cell in area.intersection(bounds).into_iter().flat_map(CellRect::cells) {
            let cost = self.cost(cell);
            let block = CellRect { min: (cell - 1).max(bounds.min), max: (cell + 1).min(bounds.max) };
            let mut differing = block.cells().filter(|&other| self.cost(other) != cost).peekable();
            let starts_link = !self.links.is_empty() && self.links.leaving(cell).next().is_some();
            let is_near_barrier =
                !self.barriers.is_empty() && block.cells().any(|other| !self.edges(other).closed.is_empty());
            let is_special = starts_link || is_near_barrier;
            let through_walls = is_special || differing.peek().is_some();
            let marked = is_special || !self.walls.get(cell) && differing.any(|other| !self.walls.get(other));
            self.set_mark(cell, marked);
            set_lazily(&mut self.marks_through_walls, self.bounds, cell, through_walls);
        }
    }

    /// Brings the stops up to date after a change to the wall at `cell` or to marks next to it.
    pub fn refresh_stops_around(&mut self, cell: IVec2) {
        for dir in Dir::STRAIGHT {
            let lane = *self.walls.lane(dir);
            let middle = lane.bit(cell);
            for bit in [middle - lane.line_bits, middle, middle + lane.line_bits] {
                for word in (bit - 1) / 64..=(bit + 1) / 64 {
                    if lane.words().contains(&word) {
                        self.refresh_stop_word(word, lane.line_bits);
                    }
                }
            }
        }
    }

    pub fn refresh_all_stops(&mut self) {
        for dir in Dir::STRAIGHT {
            let lane = *self.walls.lane(dir);
            lane.words().for_each(|word| self.refresh_stop_word(word, lane.line_bits));
        }
    }

    fn refresh_stop_word(&mut self, word: usize, line_bits: usize) {
        let corners_along = |bit: usize| {
            let walls = [bit - 1, bit, bit + 1].map(|bit| window_at(self.walls.words.reader(), bit));
            corners(self.rule, walls)
        };
        let marks = self.marks.as_ref().map_or(0, |marks| marks.words.get(word));
        let corners = corners_along(word * 64 - line_bits) | corners_along(word * 64 + line_bits);
        self.stops.words.set(word, self.walls.words.get(word) | marks | corners);
    }
}

/// Sets a bit of a plane that takes no memory until its first bit is set.
fn set_lazily(plane: &mut Option<Plane>, bounds: CellRect, cell: IVec2, value: bool) {
    if value || plane.is_some() {
        plane.get_or_insert_with(|| Plane::filled(bounds, false)).set(cell, value);
    }
}

/// Where a straight jump must stop to turn around a corner in the line beside it.
///
/// Takes that line's walls one cell behind, level with, and one cell ahead of each position. A unit
/// that may cut corners turns at the wall's last cell; any other has to go one cell past it.
#[inline]
pub(crate) fn corners<Bits>(rule: Diagonals, [behind, level, ahead]: [Bits; 3]) -> Bits
where
    Bits: BitAnd<Output = Bits> + Not<Output = Bits>,
{
    if rule.cuts_corners() { level & !ahead } else { behind & !level }
}
