//! The cells at wall corners, and the scans that lead from one to another.

use std::sync::Arc;

use glam::{IVec2, ivec2};

use crate::{
    engine::{
        nodes::Place,
        prune::onward_directions,
        scan::{Lookout, scan},
    },
    geometry::direction::{Dir, DirSet},
    map::{
        board::{Board, corners},
        costs::{Costs, Tally},
        plane::Plane,
        view::View,
    },
    model::work::{Meter, OPEN_UNITS, Watcher},
};

/// An edge keeps its corner's number in 24 bits.
pub(super) const MAX_CORNERS: usize = 1 << 24;

/// One scan's way to a corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The corner's number, above the directions worth following from it.
    packed: u32,
    pub price: u32,
}

impl Edge {
    #[inline]
    pub fn corner(self) -> u32 {
        self.packed >> 8
    }

    #[inline]
    pub fn onward(self) -> DirSet {
        DirSet(self.packed as u8)
    }
}

/// Corners are numbered row by row.
#[derive(Clone)]
pub(super) struct Graph {
    /// The walls alone, with every corner marked, so that each scan ends at the first corner it meets.
    pub board: Board,
    /// For each word of the marks, how many corners come before it.
    ranks: Vec<u32>,
    pub corners: Vec<Place>,
    /// For each corner, where its edges start in each direction, and where the last of them end.
    pub first_edges: Vec<[u32; 9]>,
    pub edges: Vec<Edge>,
}

impl Graph {
    /// A graph with no corners yet.
    pub fn new(live: &Board) -> Self {
        let mut board = live.clone();
        (board.marks, board.marks_through_walls) = (Some(Plane::filled(live.bounds(), false)), None);
        board.costs = Arc::new(Costs::uniform(live.cell_count(), 1));
        board.open_costs = Tally::uniform(live.cell_count(), 1);
        Self { board, ranks: Vec::new(), corners: Vec::new(), first_edges: Vec::new(), edges: Vec::new() }
    }

    /// Marks and numbers the corners of the next row.
    pub fn add_corners(&mut self, y: i32, meter: &mut Meter) {
        let bounds = self.board.bounds();
        for left in (bounds.min.x..=bounds.max.x).step_by(64) {
            let on_map = u64::MAX >> (64 - (bounds.max.x + 1 - left).min(64));
            let mut corners = self.corners_from(ivec2(left, y)) & on_map;
            meter.charge(8 + 4 * u64::from(corners.count_ones()));
            while corners != 0 {
                let cell = ivec2(left + corners.trailing_zeros() as i32, y);
                corners &= corners - 1;
                self.board.set_mark(cell, true);
                self.board.stops.set(cell, true);
                let word = self.board.stops.lane(Dir::POS_X).bit(cell) / 64;
                self.ranks.resize(word + 1, self.corners.len() as u32);
                self.corners.push(Place::of(cell, &self.board));
            }
        }
    }

    /// Of 64 cells in a row, the open ones at which a jump in some direction stops for a corner.
    fn corners_from(&self, first: IVec2) -> u64 {
        let walls = |offset: IVec2| self.board.walls.window(first + offset, Dir::POS_X);
        let beside = |[along, side]: [IVec2; 2]| {
            let found = corners(self.board.rule, [walls(side - along), walls(side), walls(side + along)]);
            // A unit that can't cut corners comes to one only from an open cell.
            if self.board.rule.cuts_corners() { found } else { found & !walls(-along) }
        };
        let pairs =
            Dir::STRAIGHT.into_iter().flat_map(|dir| [-2, 2].map(|turn| [dir.offset(), dir.turned(turn).offset()]));
        pairs.map(beside).fold(0, |all, corners| all | corners) & !walls(IVec2::ZERO)
    }

    /// Finds the edges of the first corner that has none yet.
    pub fn add_edges(&mut self, meter: &mut Meter) {
        let cell = self.corners[self.first_edges.len()].cell(&self.board);
        let mut edges = std::mem::take(&mut self.edges);
        let mut firsts = [edges.len() as u32; 9];
        let exits = self.view().exits(cell);
        for dir in DirSet::ALL {
            if exits.contains(dir) {
                self.scan(cell, dir, meter, |cell, arrival, price| edges.push(self.edge_to(cell, arrival, price)));
            }
            firsts[dir.index() + 1] = edges.len() as u32;
        }
        self.first_edges.push(firsts);
        self.edges = edges;
    }

    /// For some edges from the `first` on, drops the onward directions in which there is no edge. Returns where to go on.
    pub fn trim_onward(&mut self, first: usize, meter: &mut Meter) -> usize {
        let past = self.edges.len().min(first + 128);
        for edge in &mut self.edges[first..past] {
            let firsts = &self.first_edges[edge.corner() as usize];
            let barren = (0..8).fold(0, |barren, dir| barren | u32::from(firsts[dir] == firsts[dir + 1]) << dir);
            edge.packed &= !barren;
        }
        meter.charge((past - first) as u64);
        past
    }

    #[inline]
    pub fn view(&self) -> View<'_, true> {
        View::plain(&self.board)
    }

    /// The number of the corner at a marked cell.
    #[inline]
    pub fn corner_at(&self, cell: IVec2) -> u32 {
        let bit = self.board.stops.lane(Dir::POS_X).bit(cell);
        let word = self.board.marks.as_ref().map_or(0, |marks| marks.words[bit / 64]);
        self.ranks[bit / 64] + (word & !(u64::MAX << (bit % 64))).count_ones()
    }

    #[inline]
    pub fn edge_to(&self, cell: IVec2, arrival: Dir, price: u64) -> Edge {
        let onward = onward_directions(&self.view(), cell, arrival.into());
        Edge { packed: self.corner_at(cell) << 8 | u32::from(onward.0), price: price as u32 }
    }

    /// The edges in a set of directions, with those of neighbouring directions in one slice.
    #[inline]
    pub fn edges_from(&self, corner: u32, dirs: DirSet) -> impl Iterator<Item = &[Edge]> {
        let (firsts, mut left) = (&self.first_edges[corner as usize], u32::from(dirs.0));
        std::iter::from_fn(move || {
            let lowest = left.checked_sub(1).map(|below| left & !below)?;
            let [first, past] = [left, left + lowest].map(|bits| firsts[bits.trailing_zeros() as usize] as usize);
            left &= left + lowest;
            Some(&self.edges[first..past])
        })
    }

    pub fn all_edges_from(&self, corner: u32) -> &[Edge] {
        let [first, .., past] = self.first_edges[corner as usize];
        &self.edges[first as usize..past as usize]
    }

    /// Tells `found` of each corner that a scan in a legal direction meets, with the arrival and the price.
    #[inline]
    pub fn scan(&self, from: IVec2, dir: Dir, meter: &mut Meter<impl Watcher>, found: impl FnMut(IVec2, Dir, u64)) {
        let mut lookout = CornerLookout { view: self.view(), found, units: 0 };
        let reads = scan(&self.view(), from, dir, &mut lookout);
        meter.charge(reads + lookout.units);
    }
}

struct CornerLookout<'a, Found> {
    view: View<'a, true>,
    found: Found,
    units: u64,
}

impl<Found: FnMut(IVec2, Dir, u64)> Lookout for CornerLookout<'_, Found> {
    const REACH: i32 = i32::MAX - 63;

    #[inline]
    fn stopped(&mut self, cell: IVec2, arrival: Dir, price: u64) {
        debug_assert!(self.view.is_marked(cell), "a scan stopped at {cell}, which is no corner");
        self.units += OPEN_UNITS;
        (self.found)(cell, arrival, price);
    }
}
