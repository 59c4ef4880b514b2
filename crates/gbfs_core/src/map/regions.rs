//! Which cells are connected, kept up under edits.

mod across;
mod forest;

use std::collections::VecDeque;

use glam::{IVec2, ivec2};

use self::forest::Forest;
use super::{
    board::Board,
    paged::{OVERLAP, Paged},
    view::View,
};
use crate::geometry::{
    direction::{Around, Dir, DirSet},
    rect::CellRect,
    rule::Diagonals,
};

/// A zone is 2 to the power of this many cells a side.
const ZONE_BITS: i32 = 8;

/// Names a connected part of a grid. It is good until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region(u32);

impl Region {
    /// A number that no other region of the grid has, to pick a colour by.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// The label of a cell with no neighbours. It needs no entry in the forest, which keeps a
/// checkerboard as small as any other map.
const ALONE: u32 = 0;

/// A label on each open cell, which says what *piece* it belongs to, and for each piece its region.
///
/// A piece is a connected part of one zone of 256x256 cells. Opening a cell unites pieces and regions. Closing one
/// floods from each side at the same pace until only one side is left: cell by cell within its zone, and from there
/// on piece by piece. So it costs little on a map of any size. Links and one-way steps count as two-way.
#[derive(Clone, Debug)]
pub(crate) struct Regions {
    labels: Paged<u32, { 4096 + OVERLAP }>,
    grain: Grain,
    bounds: CellRect,
    labels_per_row: usize,
    /// Which labels are one piece.
    pieces: Forest,
    /// By the root of a piece: a node of `regions`.
    region_nodes: Vec<u32>,
    regions: Forest,
    /// The size at which the forests are cleared of the nodes that edits left behind.
    forest_limit: usize,
}

/// What shares a label, and is flooded in one go.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Grain {
    /// Open cells that lie side by side are connected. So each pair in a row has one label, and a flood takes whole spans.
    Spans,
    /// Each cell by itself, for maps with hexes or barriers.
    Cells,
}

impl Grain {
    fn label_shift(self) -> u32 {
        u32::from(self == Self::Spans)
    }
}

/// Open cells in a row, from wall to wall.
#[derive(Clone, Copy)]
struct Span {
    first: IVec2,
    last_x: i32,
}

/// One side of a possible split.
#[derive(Default)]
struct Flood {
    label: u32,
    spans: VecDeque<Span>,
    cells: usize,
}

impl Regions {
    pub fn new(board: &Board) -> Self {
        let mut new = Self::unlabelled(board);
        new.zones().for_each(|zone| new.label_zone(board, zone));
        new.zones().for_each(|zone| new.join_zone(board, zone));
        new
    }

    /// Those of a board that is all wall.
    pub fn unlabelled(board: &Board) -> Self {
        let (bounds, grain) = (board.bounds(), if board.is_irregular() { Grain::Cells } else { Grain::Spans });
        let labels_per_row = (bounds.size().x as usize).div_ceil(1 << grain.label_shift());
        let labels = Paged::filled(labels_per_row * bounds.size().y as usize, ALONE);
        let (pieces, region_nodes, regions) = Default::default();
        let mut new = Self { labels, grain, bounds, labels_per_row, pieces, region_nodes, regions, forest_limit: 0 };
        assert_eq!(new.new_piece(None), ALONE);

        new.forest_limit = 4096 + board.cell_count() / 8;
        new
    }

    /// The zones, row by row.
    pub fn zones(&self) -> impl ExactSizeIterator<Item = CellRect> + DoubleEndedIterator + use<> {
        let (bounds, count) = (self.bounds, ((self.bounds.size() - 1) >> ZONE_BITS) + 1);
        (0..count.element_product())
            .map(move |index| zone_of(bounds, bounds.min + (ivec2(index % count.x, index / count.x) << ZONE_BITS)))
    }

    /// Call after a zone that was all wall has been given its cells.
    pub fn zone_opened(&mut self, board: &Board, zone: CellRect) {
        if board.is_irregular() {
            self.label_each_cell();
        }
        self.label_zone(board, zone);
        self.join_zone(board, zone);
    }

    fn join_zone(&mut self, board: &Board, zone: CellRect) {
        across::crossings(board, zone).for_each(|[own, other]| self.join_regions(own, other));
    }

    /// Changes to the grain of cells, with no flood.
    fn label_each_cell(&mut self) {
        if self.grain == Grain::Spans {
            let labels: Vec<_> = self.bounds.cells().map(|cell| self.label(cell)).collect();
            (self.labels, self.labels_per_row) = (Paged::from_slice(&labels, ALONE), self.bounds.size().x as usize);
            self.grain = Grain::Cells;
        }
    }

    fn label_zone(&mut self, board: &Board, zone: CellRect) {
        let (grain, mut flood) = (self.grain, Flood::default());
        let mut fill_from = |cell| {
            if self.label(cell) != ALONE || neighbours(board, cell).next().is_none() {
                return;
            }
            flood.label = self.new_piece(None);
            self.forest_limit += 2;
            self.paint(board, cell, &mut flood);
            while let Some(span) = flood.spans.pop_front() {
                beside_span(board, grain, zone, span, |cell| {
                    if self.label(cell) == ALONE {
                        self.paint(board, cell, &mut flood);
                    }
                });
            }
        };
        match grain {
            Grain::Spans => {
                (zone.min.y..=zone.max.y).for_each(|y| spans_touching(board, y, zone.min.x, zone.max.x, &mut fill_from))
            }
            Grain::Cells => zone.cells().filter(|&cell| !board.walls.get(cell)).for_each(fill_from),
        }
    }

    /// The region of an open cell.
    #[inline]
    pub fn of(&self, cell: IVec2) -> Region {
        match self.label(cell) {
            ALONE => Region(!(self.slot(cell) as u32)),
            label => Region(self.regions.root(self.region_nodes[self.pieces.root(label) as usize])),
        }
    }

    /// Call after `cell` became open. Returns whether that has joined two regions.
    pub fn opened(&mut self, board: &Board, cell: IVec2) -> bool {
        let slot = self.slot(cell);
        // The slot is stale, unless the other cell of the pair has kept it true.
        let other = cell.with_x(self.bounds.min.x + ((cell.x - self.bounds.min.x) ^ 1));
        if self.grain == Grain::Cells || board.walls.get(other) {
            self.labels.set(slot, ALONE);
        }
        let mut around = neighbours(board, cell).map(|neighbour| self.of(neighbour));
        let joins_regions = around.next().is_some_and(|first| around.any(|region| region != first));
        drop(around);
        self.join_neighbours(board, cell);
        self.tidy(board);
        joins_regions
    }

    /// Call after `cell` became a wall.
    pub fn closed(&mut self, board: &Board, cell: IVec2) {
        let zone = self.zone_of(cell);
        let outside: DirSet = DirSet::ALL.filter(|dir| !zone.contains(cell + dir.offset())).collect();
        let [all_sides, sides_in_zone] = [DirSet::NONE, outside].map(|hidden| match self.grain {
            Grain::Spans => sides(board.rule, hidden.fold(View::plain(board).around(cell), Around::with_wall)),
            Grain::Cells => joined(board, cell).without(hidden),
        });
        if sides_in_zone.count() > 1 {
            self.split_piece(board, sides_in_zone.map(|dir| cell + dir.offset()));
        }
        let linked = board.partners(cell);
        if all_sides.count() > 1 || !linked.is_empty() {
            self.split_region(board, all_sides.map(|dir| cell + dir.offset()).chain(linked));
        }
        self.tidy(board);
    }

    /// Call after the edges of `cell` have changed.
    pub fn fenced(&mut self, board: &Board, cell: IVec2, has_opened: bool) {
        self.label_each_cell();
        // A diagonal step between two cells beside it may have come or gone too.
        let cells: Vec<_> =
            CellRect::from(cell).grown(1).cells().filter(|&cell| View::plain(board).fits(cell)).collect();
        cells.iter().filter(|_| has_opened).for_each(|&cell| self.join_neighbours(board, cell));
        // Cells that are still joined nearby need no flood to show it, and after most edits that is all of them.
        let seeds = one_of_each_part(board, CellRect::from(cell).grown(3), &cells, |cell| self.zone_of(cell));
        if seeds.len() < 2 {
            return self.tidy(board);
        }
        let labelled = || seeds.iter().copied().filter(|&cell| self.label(cell) != ALONE);
        let (by_piece, by_region) =
            (grouped(labelled(), |cell| self.piece(cell)), grouped(labelled(), |cell| self.of(cell)));
        by_piece.into_iter().for_each(|seeds| self.split_piece(board, seeds.into_iter()));
        by_region.into_iter().for_each(|seeds| self.split_region(board, seeds.into_iter()));
        self.tidy(board);
    }

    /// Call after links between some of these open cells have gone.
    pub fn unlinked(&mut self, board: &Board, cells: impl Iterator<Item = IVec2>) {
        let by_region = grouped(cells.filter(|&cell| self.label(cell) != ALONE), |cell| self.of(cell));
        by_region.into_iter().for_each(|seeds| self.split_region(board, seeds.into_iter()));
        self.tidy(board);
    }

    fn join_neighbours(&mut self, board: &Board, cell: IVec2) {
        let zone = self.zone_of(cell);
        for next in joined(board, cell).map(|dir| cell + dir.offset()) {
            if zone.contains(next) { self.join_pieces(cell, next) } else { self.join_regions(cell, next) }
        }
        board.partners(cell).into_iter().for_each(|partner| self.join_regions(cell, partner));
    }

    fn join_pieces(&mut self, a: IVec2, b: IVec2) {
        let label = match (self.label(a), self.label(b)) {
            (ALONE, ALONE) => self.new_piece(None),
            (ALONE, label) | (label, ALONE) => label,
            (one, other) => self.unite_pieces(one, other),
        };
        for slot in [self.slot(a), self.slot(b)] {
            self.labels.set(slot, label);
        }
    }

    /// Puts two open cells in one region.
    pub fn join_regions(&mut self, a: IVec2, b: IVec2) {
        let [one, other] = [a, b].map(|cell| {
            self.join_pieces(cell, cell);
            self.region_nodes[self.piece(cell) as usize]
        });
        self.regions.unite(one, other);
    }

    /// Finds out which of `seeds`, open cells that were one piece, still are. All stay in their region.
    fn split_piece(&mut self, board: &Board, seeds: impl Iterator<Item = IVec2>) {
        let first_new = self.pieces.len() as u32;
        let (mut old, mut zone, mut floods) = (ALONE, self.bounds, Vec::new());
        for seed in seeds {
            if self.label(seed) < first_new {
                (old, zone) = (self.piece(seed), self.zone_of(seed));
                let mut flood =
                    Flood { label: self.new_piece(Some(self.region_nodes[old as usize])), ..Flood::default() };
                self.paint(board, seed, &mut flood);
                floods.push(flood);
            }
        }

        while floods.len() > 1 {
            let smallest = (0..floods.len()).min_by_key(|&index| floods[index].cells).unwrap_or(0);
            let mut flood = floods.swap_remove(smallest);
            // A flood that runs dry without meeting another is a piece of its own.
            let Some(span) = flood.spans.pop_front() else { continue };
            beside_span(board, self.grain, zone, span, |cell| {
                if self.label(cell) < first_new {
                    self.paint(board, cell, &mut flood);
                } else if let Some(met) = floods.iter().position(|other| other.label == self.piece(cell)) {
                    let mut met = floods.swap_remove(met);
                    flood.label = self.unite_pieces(flood.label, met.label);
                    flood.cells += met.cells;
                    flood.spans.append(&mut met.spans);
                }
            });
            floods.push(flood);
        }
        // The last flood stands for all that no flood reached.
        if let Some(last) = floods.pop() {
            self.unite_pieces(old, last.label);
        }
    }

    fn size(&self) -> usize {
        self.pieces.len() + self.regions.len()
    }

    fn tidy(&mut self, board: &Board) {
        if self.size() > self.forest_limit {
            *self = Self::new(board);
        }
    }

    /// Gives the span through `cell`, as far as that lies in its zone, the flood's label, and queues it.
    fn paint(&mut self, board: &Board, cell: IVec2, flood: &mut Flood) {
        let zone = if self.grain == Grain::Spans { self.zone_of(cell) } else { cell.into() };
        let first = cell.with_x(cell.x - open_beyond(board, cell, Dir::NEG_X, cell.x - zone.min.x));
        let last_x = cell.x + open_beyond(board, cell, Dir::POS_X, zone.max.x - cell.x);
        self.labels.fill(self.slot(first)..self.slot(first.with_x(last_x)) + 1, flood.label);
        flood.cells += (last_x - first.x + 1) as usize;
        flood.spans.push_back(Span { first, last_x });
    }

    #[inline]
    fn zone_of(&self, cell: IVec2) -> CellRect {
        zone_of(self.bounds, cell)
    }

    #[inline]
    fn slot(&self, cell: IVec2) -> usize {
        let offset = cell - self.bounds.min;
        offset.y as usize * self.labels_per_row + (offset.x as usize >> self.grain.label_shift())
    }

    #[inline]
    fn label(&self, cell: IVec2) -> u32 {
        self.labels.get(self.slot(cell))
    }

    fn piece(&self, cell: IVec2) -> u32 {
        self.pieces.root(self.label(cell))
    }

    /// With no node of a region, the piece is a new region.
    fn new_piece(&mut self, region_node: Option<u32>) -> u32 {
        self.region_nodes.push(region_node.unwrap_or_else(|| self.regions.add()));
        self.pieces.add()
    }

    fn unite_pieces(&mut self, a: u32, b: u32) -> u32 {
        let [one, other] = [a, b].map(|label| self.region_nodes[self.pieces.root(label) as usize]);
        self.regions.unite(one, other);
        self.pieces.unite(a, b)
    }
}

#[inline]
fn zone_of(bounds: CellRect, cell: IVec2) -> CellRect {
    let zone = CellRect::of_block((cell - bounds.min) >> ZONE_BITS, ZONE_BITS).moved(bounds.min);
    CellRect { max: zone.max.min(bounds.max), ..zone }
}

/// Leaves out each of `cells` that a way within its zone and an area of up to 8x8 cells joins to an earlier one.
fn one_of_each_part(board: &Board, area: CellRect, cells: &[IVec2], zone_of: impl Fn(IVec2) -> CellRect) -> Vec<IVec2> {
    let bit = |cell| 1_u64 << area.index_of(cell);
    let (mut unseen, mut seen, mut seeds) = (cells.iter().fold(0, |all, &cell| all | bit(cell)), 0, Vec::new());
    for &seed in cells {
        if seen & bit(seed) != 0 {
            continue;
        }
        seeds.push(seed);
        seen |= bit(seed);
        let (within, mut waiting) = (zone_of(seed).intersection(area).unwrap_or(area), VecDeque::from([seed]));
        while let Some(cell) = waiting.pop_front().filter(|_| unseen & !seen != 0) {
            for next in joined(board, cell).map(|dir| cell + dir.offset()).filter(|&next| within.contains(next)) {
                waiting.extend((seen & bit(next) == 0).then_some(next));
                seen |= bit(next);
            }
        }
        unseen &= !seen;
    }
    seeds
}

/// The groups of two or more cells that have the same key.
fn grouped<Key: Ord>(cells: impl Iterator<Item = IVec2>, key: impl Fn(IVec2) -> Key) -> Vec<Vec<IVec2>> {
    let mut cells: Vec<_> = cells.collect();
    cells.sort_by_key(|&cell| key(cell));
    cells.chunk_by(|&a, &b| key(a) == key(b)).filter(|group| group.len() > 1).map(<[_]>::to_vec).collect()
}

/// One neighbour from each group of neighbours that stay connected without the middle cell.
pub(crate) fn sides(rule: Diagonals, around: Around) -> DirSet {
    let open = |dir: Dir, turn| around.is_open(dir.turned(turn));
    let follows_another = |dir: Dir| match rule {
        Diagonals::Always => open(dir, -1) || !dir.is_diagonal() && open(dir, -2),
        _ => open(dir, -1) && open(dir, -2),
    };
    let mut neighbours = joining_rule(rule).exits(around);
    let firsts: DirSet = { neighbours }.filter(|&dir| !follows_another(dir)).collect();
    // In a closed ring, every neighbour follows another.
    if firsts.is_empty() { neighbours.next().into_iter().collect() } else { firsts }
}

/// A diagonal with an open side connects nothing that two straight steps don't.
fn joining_rule(rule: Diagonals) -> Diagonals {
    if rule == Diagonals::Always { rule } else { Diagonals::Never }
}

/// The directions of the open cells that a step joins `cell` to, either way. It may leave out diagonals that add nothing.
fn joined(board: &Board, cell: IVec2) -> DirSet {
    let view = View::plain(board);
    if !board.is_irregular() {
        return joining_rule(board.rule).exits(view.around(cell));
    }
    if board.hexes.is_some() || board.rule == Diagonals::Always {
        return view.exits(cell) | view.entries(cell);
    }
    let is_shut = |&dir: &Dir| board.edges(cell + dir.offset()).closed.contains(dir.turned(4));
    Diagonals::Never.exits(view.around(cell)).without(board.edges(cell).closed.filter(is_shut).collect())
}

fn neighbours(board: &Board, cell: IVec2) -> impl Iterator<Item = IVec2> {
    let steps = joined(board, cell).map(move |dir| cell + dir.offset());
    steps.chain(board.partners(cell))
}

/// Calls `each` with a cell of every span in `zone` that `span` touches.
fn beside_span(board: &Board, grain: Grain, zone: CellRect, Span { first, last_x }: Span, mut each: impl FnMut(IVec2)) {
    if grain == Grain::Cells {
        return joined(board, first).map(|dir| first + dir.offset()).filter(|&next| zone.contains(next)).for_each(each);
    }
    let reach = i32::from(board.rule == Diagonals::Always);
    for y in [first.y - 1, first.y + 1].into_iter().filter(|y| (zone.min.y..=zone.max.y).contains(y)) {
        spans_touching(board, y, (first.x - reach).max(zone.min.x), (last_x + reach).min(zone.max.x), &mut each);
    }
}

/// Calls `each` with a cell of every span in row `y` that reaches into the given columns.
fn spans_touching(board: &Board, y: i32, first_x: i32, last_x: i32, mut each: impl FnMut(IVec2)) {
    let mut open_before = 0;
    for x in (first_x..=last_x).step_by(64) {
        let open = !board.walls.window(ivec2(x, y), Dir::POS_X) & !0 >> (63 - (last_x - x).min(63));
        let mut starts = open & !(open << 1 | open_before);
        open_before = open >> 63;
        while starts != 0 {
            each(ivec2(x + starts.trailing_zeros() as i32, y));
            starts &= starts - 1;
        }
    }
}

/// How many cells in a line after `cell` are open, up to `most`.
fn open_beyond(board: &Board, cell: IVec2, dir: Dir, most: i32) -> i32 {
    let mut length = 0;
    while length < most {
        match board.walls.window(cell + dir.offset() * (length + 1), dir) {
            0 => length += 64,
            walls => return most.min(length + walls.trailing_zeros() as i32),
        }
    }
    most
}
