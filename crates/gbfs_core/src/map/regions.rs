//! Which cells are connected, kept up under edits.

use std::collections::VecDeque;

use glam::{IVec2, ivec2};

use super::{board::Board, view::View};
use crate::geometry::{
    direction::{Around, Dir, DirSet},
    rect::CellRect,
    rule::Diagonals,
};

/// Names a connected part of a grid. It is good until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// A label on each open cell, and a union-find forest that says which labels are one region.
///
/// Opening a cell unites labels. Closing one floods from each side at the same pace until only one
/// side is left, so it costs about the smaller sides. Links and one-way steps count as two-way.
#[derive(Clone, Debug)]
pub(crate) struct Regions {
    labels: Vec<u32>,
    grain: Grain,
    bounds: CellRect,
    labels_per_row: usize,
    /// A label's parent or, for a root, minus the height of its tree.
    forest: Vec<i32>,
    /// The size at which the forest is cleared of the labels that edits left behind.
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
        let (bounds, grain) = (board.bounds(), if board.is_irregular() { Grain::Cells } else { Grain::Spans });
        let labels_per_row = (bounds.size().x as usize).div_ceil(1 << grain.label_shift());
        let labels = vec![ALONE; labels_per_row * bounds.size().y as usize];
        let mut regions = Self { labels, grain, bounds, labels_per_row, forest: vec![-1], forest_limit: 0 };
        let mut flood = Flood::default();
        let mut fill_from = |cell| {
            if regions.label(cell) != ALONE || neighbours(board, cell).next().is_none() {
                return;
            }
            flood.label = regions.new_label();
            regions.paint(board, cell, &mut flood);
            while let Some(span) = flood.spans.pop_front() {
                beside_span(board, grain, span, |cell| {
                    if regions.label(cell) == ALONE {
                        regions.paint(board, cell, &mut flood);
                    }
                });
            }
        };
        match grain {
            Grain::Spans => (bounds.min.y..=bounds.max.y)
                .for_each(|y| spans_touching(board, y, bounds.min.x, bounds.max.x, &mut fill_from)),
            Grain::Cells => bounds.cells().filter(|&cell| !board.walls.get(cell)).for_each(fill_from),
        }
        regions.forest.shrink_to_fit();
        regions.forest_limit = regions.forest.len() + 1024 + board.cell_count() / 16;
        regions
    }

    /// The region of an open cell.
    #[inline]
    pub fn of(&self, cell: IVec2) -> Region {
        match self.label(cell) {
            ALONE => Region(!(self.slot(cell) as u32)),
            label => Region(self.root(label)),
        }
    }

    /// Call after `cell` became open.
    pub fn opened(&mut self, board: &Board, cell: IVec2) {
        let slot = self.slot(cell);
        // The slot is stale, unless the other cell of the pair has kept it true.
        let other = cell.with_x(self.bounds.min.x + ((cell.x - self.bounds.min.x) ^ 1));
        if self.grain == Grain::Cells || board.walls.get(other) {
            self.labels[slot] = ALONE;
        }
        neighbours(board, cell).for_each(|neighbour| self.join(cell, neighbour));
        self.tidy(board);
    }

    /// Call after `cell` became a wall.
    pub fn closed(&mut self, board: &Board, cell: IVec2) {
        let sides = match self.grain {
            Grain::Spans => sides(board.rule, View::plain(board).around(cell)),
            Grain::Cells => joined(board, cell),
        };
        let mut linked = open_partners(board, Span { first: cell, last_x: cell.x }).peekable();
        if sides.count() > 1 || linked.peek().is_some() {
            self.split(board, sides.map(|dir| cell + dir.offset()).chain(linked));
        }
    }

    /// Call after the edges of the cells in `area` have changed.
    pub fn fenced(&mut self, board: &Board, area: CellRect) {
        if self.grain == Grain::Spans {
            *self = Self::new(board);
            return;
        }
        // A diagonal step between two cells beside the area may have come or gone too.
        let mut cells: Vec<_> = area.grown(1).cells().filter(|&cell| View::plain(board).fits(cell)).collect();
        for &cell in &cells {
            neighbours(board, cell).for_each(|neighbour| self.join(cell, neighbour));
        }
        while let Some(region) = cells.first().map(|&cell| self.of(cell)) {
            let seeds: Vec<_> = cells.extract_if(.., |&mut cell| self.of(cell) == region).collect();
            if seeds.len() > 1 {
                self.split(board, seeds.into_iter());
            }
        }
    }

    /// Puts two open cells in one region.
    pub fn join(&mut self, a: IVec2, b: IVec2) {
        let label = match (self.label(a), self.label(b)) {
            (ALONE, ALONE) => self.new_label(),
            (ALONE, label) | (label, ALONE) => label,
            (one, other) => self.unite(one, other),
        };
        for slot in [self.slot(a), self.slot(b)] {
            self.labels[slot] = label;
        }
    }

    /// Finds out which of `seeds`, open cells that were one region, still are.
    pub fn split(&mut self, board: &Board, seeds: impl Iterator<Item = IVec2>) {
        let first_new = self.forest.len() as u32;
        let mut old = ALONE;
        let mut floods = Vec::new();
        for seed in seeds {
            if self.label(seed) < first_new {
                old = self.label(seed);
                let mut flood = Flood { label: self.new_label(), ..Flood::default() };
                self.paint(board, seed, &mut flood);
                floods.push(flood);
            }
        }
        while floods.len() > 1 {
            let smallest = (0..floods.len()).min_by_key(|&index| floods[index].cells).unwrap_or(0);
            let mut flood = floods.swap_remove(smallest);
            // A flood that runs dry without meeting another is a region of its own.
            let Some(span) = flood.spans.pop_front() else { continue };
            beside_span(board, self.grain, span, |cell| {
                let label = self.label(cell);
                if label < first_new {
                    self.paint(board, cell, &mut flood);
                } else if let Some(met) = floods.iter().position(|other| other.label == self.root(label)) {
                    let mut met = floods.swap_remove(met);
                    flood.label = self.unite(flood.label, met.label);
                    flood.cells += met.cells;
                    flood.spans.append(&mut met.spans);
                }
            });
            floods.push(flood);
        }
        // The last flood stands for all that no flood reached.
        if let Some(last) = floods.pop() {
            self.unite(old, last.label);
        }
        self.tidy(board);
    }

    fn tidy(&mut self, board: &Board) {
        if self.forest.len() > self.forest_limit {
            *self = Self::new(board);
        }
    }

    /// Gives the whole span through `cell` the flood's label, and queues it.
    fn paint(&mut self, board: &Board, cell: IVec2, flood: &mut Flood) {
        let reach = |dir| if self.grain == Grain::Spans { open_stretch(board, cell, dir) - 1 } else { 0 };
        let (first, last_x) = (cell.with_x(cell.x - reach(Dir::NEG_X)), cell.x + reach(Dir::POS_X));
        let slots = self.slot(first)..=self.slot(first.with_x(last_x));
        self.labels[slots].fill(flood.label);
        flood.cells += (last_x - first.x + 1) as usize;
        flood.spans.push_back(Span { first, last_x });
    }

    #[inline]
    fn slot(&self, cell: IVec2) -> usize {
        let offset = cell - self.bounds.min;
        offset.y as usize * self.labels_per_row + (offset.x as usize >> self.grain.label_shift())
    }

    #[inline]
    fn label(&self, cell: IVec2) -> u32 {
        self.labels[self.slot(cell)]
    }

    fn new_label(&mut self) -> u32 {
        self.forest.push(-1);
        self.forest.len() as u32 - 1
    }

    #[inline]
    fn root(&self, mut label: u32) -> u32 {
        while let Ok(parent) = u32::try_from(self.forest[label as usize]) {
            label = parent;
        }
        label
    }

    /// Hangs the lower tree under the higher, so that no label is far from its root.
    fn unite(&mut self, a: u32, b: u32) -> u32 {
        let mut roots = [self.root(a) as usize, self.root(b) as usize];
        roots.sort_by_key(|&root| self.forest[root]);
        let [high, low] = roots;
        if high != low {
            self.forest[high] = self.forest[high].min(self.forest[low] - 1);
            self.forest[low] = high as i32;
        }
        high as u32
    }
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
    let needs_diagonals = board.hexes.is_some() || board.rule == Diagonals::Always;
    (view.exits(cell) | view.entries(cell)).within(if needs_diagonals { DirSet::ALL } else { DirSet::STRAIGHT })
}

fn neighbours(board: &Board, cell: IVec2) -> impl Iterator<Item = IVec2> {
    let steps = joined(board, cell).map(move |dir| cell + dir.offset());
    steps.chain(open_partners(board, Span { first: cell, last_x: cell.x }))
}

fn open_partners(board: &Board, span: Span) -> impl Iterator<Item = IVec2> {
    board.links.partners(span.first, span.last_x).filter(|&cell| !board.walls.get(cell))
}

/// Calls `each` with a cell of every span that `span` touches or is linked to.
fn beside_span(board: &Board, grain: Grain, span: Span, mut each: impl FnMut(IVec2)) {
    if grain == Grain::Cells {
        return neighbours(board, span.first).for_each(each);
    }
    let reach = i32::from(board.rule == Diagonals::Always);
    for y in [span.first.y - 1, span.first.y + 1] {
        spans_touching(board, y, span.first.x - reach, span.last_x + reach, &mut each);
    }
    if !board.links.is_empty() {
        open_partners(board, span).for_each(each);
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

/// How many cells are open from `cell` on.
fn open_stretch(board: &Board, cell: IVec2, dir: Dir) -> i32 {
    let mut length = 0;
    loop {
        match board.walls.window(cell + dir.offset() * length, dir) {
            0 => length += 64,
            walls => return length + walls.trailing_zeros() as i32,
        }
    }
}
