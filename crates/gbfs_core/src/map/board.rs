//! Everything that a search reads: walls, costs, barriers, links, and where jumps stop.

use std::{
    ops::{BitAnd, Not},
    sync::Arc,
};

use glam::IVec2;

use super::{
    barriers::{Barriers, Edges},
    costs::{Costs, Tally},
    plane::{Plane, WordReader, window_at},
    voxels::Voxels,
};
use crate::{
    geometry::{
        cost::{DIAGONAL, Prices, STRAIGHT},
        digest::Digest,
        direction::{Around, Dir, DirSet},
        hex::Hexes,
        rect::CellRect,
        rule::Diagonals,
        sparse::SparseBits,
        topology::Topology,
    },
    model::link::{Link, Links},
};

/// Marks are worked out in tiles of 2 to the power of this many cells a side, which stay in the cache.
const TILE_BITS: i32 = 6;

/// The part of a grid that a paused search keeps as its snapshot.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    bounds: CellRect,
    pub topology: Topology,
    pub voxels: Option<Arc<Voxels>>,
    pub hexes: Option<Hexes>,
    pub rule: Diagonals,
    pub diagonal_price: u64,
    /// Walls, obstacles and the border.
    pub walls: Plane,
    /// For each cell under an obstacle: a set bit, and whether its tile is a wall.
    pub covered: Arc<SparseBits<2>>,
    /// Whether a cell's tile is said to be clear, whether opaque, and whether the obstacles on it all let sight through.
    pub sight: Arc<SparseBits<3>>,
    /// Cells that a jump must look at, whatever its direction: those next to an open cell of another cost or
    /// to a barrier, and those where a link starts. Absent until there is one.
    pub marks: Option<Plane>,
    /// How many are marked.
    marked: usize,
    /// The same for units that pass walls. Only they see the costs beneath walls.
    pub marks_through_walls: Option<Plane>,
    /// The cells with a barrier on them or on a neighbour. Absent until there is one.
    pub near_barriers: Option<Plane>,
    /// The cells where a link starts or ends. Absent until there is one.
    pub(super) link_ends: Option<Plane>,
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

/// What a board holds at one cell.
#[derive(Clone, Copy)]
pub(crate) struct CellState {
    pub is_blocked: bool,
    /// `None` leaves the cost as it is: beneath a new wall, or where a big unit does not fit.
    pub cost: Option<u8>,
    pub edges: Edges,
    /// As in [`Board::covered`]. Only masks read it, and they never use the layer of a size.
    pub covered: [bool; 2],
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
            topology: Topology::flat(bounds),
            voxels: None,
            sight: Arc::default(),
            hexes: None,
            rule: Diagonals::default(),
            diagonal_price: DIAGONAL,
            stops: Plane::filled(bounds, true),
            walls,
            covered: Arc::default(),
            marks: None,
            marked: 0,
            marks_through_walls: None,
            near_barriers: None,
            link_ends: None,
            open_costs,
            costs: Arc::new(costs),
            links: Arc::default(),
            barriers: Arc::default(),
        }
    }

    /// A board with the bounds, the rules and the links of this one that is all wall, with this cost beneath.
    pub fn walled_up(&self, cost: u8) -> Self {
        let draft = Self::draft(self.bounds, Plane::filled(self.bounds, true), Costs::uniform(self.cell_count(), cost));
        let Self { topology, hexes, rule, diagonal_price, .. } = *self;
        Self { topology, hexes, rule, diagonal_price, voxels: self.voxels.clone(), links: self.links.clone(), ..draft }
    }

    /// Gives a flat board other bounds, and drops all that touches a cell outside them. New cells are walls, with the
    /// commonest cost beneath, of those that stay and those `coming`. Marks and stops near the edges are left to the caller.
    pub fn move_bounds(&mut self, new: CellRect, coming: &Tally) {
        let (old, mut cut_links) = (self.bounds, Vec::new());
        for lost in old.without(new) {
            for cell in lost.cells().filter(|&cell| !self.walls.get(cell)) {
                self.open_costs.remove(self.costs.get(old.index_of(cell)));
            }
            self.marked -= self.marks.as_ref().map_or(0, |marks| marks.cells_in(lost).count());
            cut_links.extend(self.links.leaving(lost).chain(self.links.entering(lost)));
        }
        cut_links.iter().for_each(|link| Arc::make_mut(&mut self.links).remove(link.from, link.to, self.topology));
        Arc::make_mut(&mut self.costs).move_bounds([old, new], coming);
        Arc::make_mut(&mut self.barriers).move_bounds([old, new]);
        Arc::make_mut(&mut self.covered).keep_within(new);
        Arc::make_mut(&mut self.sight).keep_within(new);
        [&mut self.walls, &mut self.stops].into_iter().for_each(|plane| plane.move_bounds([old, new], true));
        let planes = [&mut self.marks, &mut self.marks_through_walls, &mut self.near_barriers, &mut self.link_ends];
        planes.into_iter().flatten().for_each(|plane| plane.move_bounds([old, new], false));
        (self.bounds, self.topology) = (new, Topology::flat(new));
        for end in cut_links.into_iter().flat_map(|link| [link.from, link.to]).filter(|&end| new.contains(end)) {
            self.refresh_marks(end.into());
            self.refresh_stops_around(end.into());
        }
    }

    /// Sets all cells of an area, row by row. Marks and stops are left to the caller.
    pub fn set_area(&mut self, area: CellRect, cells: &[CellState]) {
        for (cell, state) in area.cells().zip(cells) {
            let (was_blocked, old_cost) = (self.walls.get(cell), self.cost(cell));
            let cost = state.cost.unwrap_or(old_cost);
            if cost != old_cost {
                Arc::make_mut(&mut self.costs).set(self.bounds.index_of(cell), cost);
            }
            if !state.is_blocked {
                self.open_costs.add(cost);
            }
            if !was_blocked {
                self.open_costs.remove(old_cost);
            }
            if state.edges != self.edges(cell) {
                self.set_edges(cell, state.edges);
            }
            if state.covered[0] {
                Arc::make_mut(&mut self.covered).set(cell, state.covered);
            }
        }
        self.walls.set_area(area, |index| cells[index].is_blocked);
    }

    /// Works out the marks and stops of a draft.
    pub fn finish(mut self) -> Self {
        self.finish_area(self.bounds);
        self
    }

    /// The same for an area that has had its cells set. Where all cells cost the same, it clears no mark.
    pub fn finish_area(&mut self, area: CellRect) {
        if !self.costs.tally.is_uniform() || !self.barriers.is_empty() || self.voxels.is_some() {
            self.refresh_marks(area.grown(1));
        } else {
            let links = self.links.clone();
            let ends = links.leaving(area).map(Link::entrance).chain(links.entering(area).map(Link::exit));
            ends.for_each(|end| self.refresh_marks(end.into()));
            self.topology.seams().filter_map(|seam| seam.intersection(area)).for_each(|seam| self.refresh_marks(seam));
        }
        self.refresh_stops_around(area);
    }

    #[inline]
    pub fn bounds(&self) -> CellRect {
        self.bounds
    }

    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.bounds.contains(cell) && (!self.topology.has_levels() || self.topology.contains(cell))
    }

    /// Of the bounds, the walls, the costs and the blocks.
    pub fn digest(&self) -> Digest {
        let walls = self.walls.lane(Dir::POS_X).words().map(|word| self.walls.words.get(word));
        let differing = if self.costs.tally.is_uniform() { 1 } else { self.cell_count() };
        let costs = (0..differing).map(|index| self.costs.get(index));
        let bounds = Digest::default().and_cell(self.bounds.min).and_cell(self.bounds.max);
        bounds.and_all(walls).and_all(costs).and_all(self.voxels.iter().flat_map(|voxels| voxels.values()))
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
        if self.barriers.is_empty() || !self.bounds.contains(cell) {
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

    /// The costs of the eight cells around one, by direction. Those off the map mean nothing.
    #[inline(always)]
    pub fn costs_around(&self, cell: IVec2) -> [u8; 8] {
        self.costs.around(self.index(cell), self.bounds.size().x as usize)
    }

    /// Whether a link starts or ends on a cell of the map or its border.
    #[inline(always)]
    pub fn is_link_end(&self, cell: IVec2) -> bool {
        self.link_ends.as_ref().is_some_and(|ends| ends.get(cell))
    }

    /// The directions in which a cell of the map has the end of a link next to it.
    #[inline]
    pub fn link_ends_around(&self, cell: IVec2) -> DirSet {
        let others = |ends: &Plane| Diagonals::Always.exits(Around::from_rows(ends.rows_around(cell)));
        self.link_ends.as_ref().map_or(DirSet::NONE, |ends| DirSet::ALL.without(others(ends)))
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

    /// Works out all kinds of marks anew for the cells of `area`.
    pub fn refresh_marks(&mut self, area: CellRect) {
        let Some(area) = area.intersection(self.bounds) else { return };
        for part in area.split(TILE_BITS) {
            let has_links = self.links.leaving(part).chain(self.links.entering(part)).next().is_some();
            let marks: Vec<_> = part.cells().map(|cell| self.marks_of(cell, has_links)).collect();
            let planes = [&mut self.marks, &mut self.marks_through_walls, &mut self.near_barriers, &mut self.link_ends];
            for (kind, plane) in planes.into_iter().enumerate() {
                // A plane takes no memory until its first bit is set.
                if plane.is_some() || marks.iter().any(|marks| marks[kind]) {
                    let plane = plane.get_or_insert_with(|| Plane::filled(self.bounds, false));
                    let gained = plane.set_area(part, |index| marks[index][kind]);
                    self.marked = self.marked.wrapping_add_signed(if kind == 0 { gained } else { 0 });
                }
            }
        }
    }

    /// In the order of the planes.
    #[inline]
    fn marks_of(&self, cell: IVec2, has_links: bool) -> [bool; 4] {
        let on_map = match self.bounds.holds(CellRect::from(cell).grown(1)) {
            true => DirSet::ALL,
            false => DirSet::ALL.filter(|dir| self.bounds.contains(cell + dir.offset())).collect(),
        };
        let (cost, around) = (self.cost(cell), self.costs_around(cell));
        let differing = DirSet::from_fn(|index| around[index] != cost).within(on_map);
        let open = Diagonals::Always.exits(Around::from_rows(self.walls.rows_around(cell)));
        let is_fenced = |cell| !self.edges(cell).closed.is_empty();
        let is_near_barrier = !self.barriers.is_empty() && CellRect::from(cell).grown(1).cells().any(is_fenced);
        let implies_link = self.implies_links() && self.contains(cell) && self.implies_link_at(cell);
        let is_entrance = implies_link || has_links && self.links.leaving(cell.into()).next().is_some();
        let is_link_end = is_entrance || has_links && self.links.entering(cell.into()).next().is_some();
        let is_marked = is_near_barrier | (!self.walls.get(cell) & (is_entrance | !differing.within(open).is_empty()));
        [is_marked, is_near_barrier | is_entrance | !differing.is_empty(), is_near_barrier, is_link_end]
    }

    /// Brings the stops up to date after a change to the walls in `area`, or to the marks in it or next to it.
    pub fn refresh_stops_around(&mut self, area: CellRect) {
        for dir in Dir::STRAIGHT {
            let lane = *self.walls.lane(dir);
            for line in lane.lines(area.grown(1)) {
                for word in (line.start() / 64..=line.end() / 64).filter(|word| lane.words().contains(word)) {
                    self.refresh_stop_word(word, lane.line_bits);
                }
            }
        }
    }

    #[inline]
    fn refresh_stop_word(&mut self, word: usize, line_bits: usize) {
        let walls = self.walls.words.reader();
        let marks = self.marks.as_ref().map_or(0, |marks| marks.words.get(word));
        let corners =
            corners_at(self.rule, walls, word * 64 - line_bits) | corners_at(self.rule, walls, word * 64 + line_bits);
        self.stops.words.set(word, self.walls.words.get(word) | marks | corners);
    }
}

/// The [`corners`] of the 64 cells from `bit` on.
#[inline(always)]
fn corners_at(rule: Diagonals, walls: WordReader, bit: usize) -> u64 {
    let (behind, ahead) = (window_at(walls, bit - 1), window_at(walls, bit + 1));
    corners(rule, [behind, behind >> 1 | ahead << 1, ahead])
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
