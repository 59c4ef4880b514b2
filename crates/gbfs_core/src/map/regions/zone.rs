//! Which cells of one zone are connected within it.

use std::{collections::VecDeque, sync::Arc};

use glam::{IVec2, ivec2};

use super::{forest::Forest, neighbours::joined};
use crate::{
    geometry::{direction::Dir, rect::CellRect, rule::Diagonals},
    map::board::Board,
};

/// The label of a cell with no neighbours. It needs no entry in the forest, which keeps a
/// checkerboard as small as any other map.
pub(super) const ALONE: u32 = 0;

/// How many nodes edits may leave behind in a forest, beyond as many as are in use, before it is cleared of them.
pub(super) const SPARE_NODES: usize = 4096;

/// A label on each open cell of an area, which says what piece it belongs to.
#[derive(Clone, Debug)]
pub(super) struct Zone {
    pub area: CellRect,
    grain: Grain,
    /// Empty until the zone is labelled.
    labels: Arc<[u32]>,
    /// Which labels are one piece.
    pieces: Forest,
    /// By the root of a piece: its node in the forest of regions.
    pub region_nodes: Vec<u32>,
    most_pieces: usize,
}

/// What shares a label, and is flooded in one go.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Grain {
    /// Open cells that lie side by side are connected. So each pair in a row has one label, and a flood takes whole spans.
    Spans,
    /// Each cell by itself, where there are hexes or barriers.
    Cells,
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

impl Zone {
    /// A zone that is all wall.
    pub fn unlabelled(area: CellRect) -> Self {
        let (labels, pieces, region_nodes) = Default::default();
        Self { area, grain: Grain::Spans, labels, pieces, region_nodes, most_pieces: 0 }
    }

    /// Makes each of its pieces a new region.
    pub fn new(board: &Board, area: CellRect, regions: &mut Forest) -> Self {
        let has_barriers = board.near_barriers.as_ref().is_some_and(|near| near.cells_in(area).next().is_some());
        let grain = if board.hexes.is_some() || has_barriers { Grain::Cells } else { Grain::Spans };
        let mut zone = Self { grain, ..Self::unlabelled(area) };
        zone.labels = std::iter::repeat_n(ALONE, zone.slot(area.max) + 1).collect();
        zone.new_piece(regions.add());

        let mut flood = Flood::default();
        let mut fill_from = |cell| {
            if zone.label(cell) != ALONE || joined(board, cell).is_empty() && !board.is_link_end(cell) {
                return;
            }
            flood.label = zone.new_piece(regions.add());
            zone.paint(board, cell, &mut flood);
            while let Some(span) = flood.spans.pop_front() {
                beside_span(board, grain, area, span, |cell| {
                    if zone.label(cell) == ALONE {
                        zone.paint(board, cell, &mut flood);
                    }
                });
            }
        };
        match grain {
            Grain::Spans => {
                (area.min.y..=area.max.y).for_each(|y| spans_touching(board, y, area.min.x, area.max.x, &mut fill_from))
            }
            Grain::Cells => area.cells().filter(|&cell| !board.walls.get(cell)).for_each(fill_from),
        }
        Self { most_pieces: SPARE_NODES + 2 * zone.pieces.len(), ..zone }
    }

    /// The piece of an open cell, which may be [`ALONE`].
    #[inline]
    pub fn piece(&self, cell: IVec2) -> u32 {
        self.pieces.root(self.label(cell))
    }

    /// Makes it fit to hold barriers, with no flood.
    pub fn label_each_cell(&mut self) {
        if self.grain == Grain::Spans {
            (self.labels, self.grain) = (self.area.cells().map(|cell| self.label(cell)).collect(), Grain::Cells);
        }
    }

    /// Call after `cell` became open. Its label is stale, unless the other cell of its pair has kept it true.
    pub fn opened(&mut self, board: &Board, cell: IVec2) {
        if self.grain == Grain::Cells || board.walls.get(cell.with_x(cell.x ^ 1)) {
            self.set_label(cell, ALONE);
        }
    }

    /// Puts two open cells in one piece.
    pub fn join(&mut self, cells: [IVec2; 2], regions: &mut Forest) {
        let label = match cells.map(|cell| self.label(cell)) {
            [ALONE, ALONE] => self.new_piece(regions.add()),
            [ALONE, label] | [label, ALONE] => label,
            [one, other] => {
                regions.unite(self.region_node(one), self.region_node(other));
                self.pieces.unite(one, other)
            }
        };
        cells.into_iter().for_each(|cell| self.set_label(cell, label));
    }

    /// The node of an open cell in the forest of regions. A cell that was alone gets one.
    pub fn region_node_at(&mut self, cell: IVec2, regions: &mut Forest) -> u32 {
        if self.label(cell) == ALONE {
            self.join([cell; 2], regions);
        }
        self.region_node(self.label(cell))
    }

    /// Finds out which of `seeds`, open cells that were one piece, still are. All stay in their region.
    pub fn split(&mut self, board: &Board, seeds: impl Iterator<Item = IVec2>) {
        let first_new = self.pieces.len() as u32;
        let (mut old, mut floods) = (ALONE, Vec::new());
        for seed in seeds {
            if self.label(seed) < first_new {
                old = self.piece(seed);
                let mut flood = Flood { label: self.new_piece(self.region_node(old)), ..Flood::default() };
                self.paint(board, seed, &mut flood);
                floods.push(flood);
            }
        }

        while floods.len() > 1 {
            let smallest = (0..floods.len()).min_by_key(|&index| floods[index].cells).unwrap_or(0);
            let mut flood = floods.swap_remove(smallest);
            // A flood that runs dry without meeting another is a piece of its own.
            let Some(span) = flood.spans.pop_front() else { continue };
            beside_span(board, self.grain, self.area, span, |cell| {
                if self.label(cell) < first_new {
                    self.paint(board, cell, &mut flood);
                } else if let Some(met) = floods.iter().position(|other| other.label == self.piece(cell)) {
                    let mut met = floods.swap_remove(met);
                    flood.label = self.pieces.unite(flood.label, met.label);
                    flood.cells += met.cells;
                    flood.spans.append(&mut met.spans);
                }
            });
            floods.push(flood);
        }
        // The last flood stands for all that no flood reached.
        if let Some(last) = floods.pop() {
            self.pieces.unite(old, last.label);
        }
    }

    /// Clears the forest of the nodes that edits have left behind, once there are many.
    pub fn tidy(&mut self) {
        if self.pieces.len() <= self.most_pieces {
            return;
        }
        let old = std::mem::take(&mut self.pieces);
        let (old_nodes, mut renamed) = (std::mem::take(&mut self.region_nodes), vec![None; old.len()]);
        let mut rename = |label| {
            let root = old.root(label) as usize;
            *renamed[root].get_or_insert_with(|| {
                self.region_nodes.push(old_nodes[root]);
                self.pieces.add()
            })
        };
        assert_eq!(rename(ALONE), ALONE);
        Arc::make_mut(&mut self.labels).iter_mut().for_each(|label| *label = rename(*label));
        self.most_pieces = SPARE_NODES + 2 * self.pieces.len();
    }

    /// Gives the span through `cell` the flood's label, and queues it.
    fn paint(&mut self, board: &Board, cell: IVec2, flood: &mut Flood) {
        let within = if self.grain == Grain::Spans { self.area } else { cell.into() };
        let first = cell.with_x(cell.x - open_beyond(board, cell, Dir::NEG_X, cell.x - within.min.x));
        let last_x = cell.x + open_beyond(board, cell, Dir::POS_X, within.max.x - cell.x);
        let slots = self.slot(first)..=self.slot(first.with_x(last_x));
        Arc::make_mut(&mut self.labels)[slots].fill(flood.label);
        flood.cells += (last_x - first.x + 1) as usize;
        flood.spans.push_back(Span { first, last_x });
    }

    #[inline]
    fn slot(&self, cell: IVec2) -> usize {
        let shift = ivec2(i32::from(self.grain == Grain::Spans), 0);
        CellRect { min: self.area.min >> shift, max: self.area.max >> shift }.index_of(cell >> shift)
    }

    #[inline]
    fn label(&self, cell: IVec2) -> u32 {
        self.labels[self.slot(cell)]
    }

    fn set_label(&mut self, cell: IVec2, label: u32) {
        if self.label(cell) != label {
            let slot = self.slot(cell);
            Arc::make_mut(&mut self.labels)[slot] = label;
        }
    }

    fn region_node(&self, label: u32) -> u32 {
        self.region_nodes[self.pieces.root(label) as usize]
    }

    fn new_piece(&mut self, region_node: u32) -> u32 {
        self.region_nodes.push(region_node);
        self.pieces.add()
    }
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
