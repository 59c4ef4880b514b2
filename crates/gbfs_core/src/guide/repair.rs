//! Keeping the landmarks' bounds true under edits.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use foldhash::HashSet;
use glam::IVec2;

use crate::{
    engine::landmarks::{COARSE_BITS, Distances, LandmarkTable, Rows, Span, TOLERANCE},
    geometry::rect::CellRect,
    map::{board::Board, view::View},
    model::work::Meter,
};

/// The work of looking at all moves into and out of one cell.
const CELL_UNITS: u64 = 18;

/// An edit repairs this many cells at once. That is enough for a door that opens again, or an obstacle that moves on.
const CELLS_AT_ONCE: u64 = 32;

/// A coarse table is far off once its slack is this many steps.
const MOST_SLACK: u64 = 256;

/// What has happened to a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    Closed,
    Opened,
    /// A move into or out of it has gone, or become dearer.
    Hindered,
    /// One has become cheaper.
    Cheapened,
    /// One may have come.
    Joined,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LandmarkKeeper {
    pub table: Arc<LandmarkTable>,
    /// The cells whose distances may be too far from those of a neighbour, each with the price of the way there from
    /// its edit. With the nearest first, a shortcut lowers most cells only once, and a new one catches up with the old.
    unsettled: BinaryHeap<Reverse<(u64, [i32; 2])>>,
    is_unsettled: HashSet<IVec2>,
    /// The cells that have become walls since the survey, or have stopped being walls.
    flipped: HashSet<IVec2>,
    /// Those that the table knows as open, but that are walls now.
    closed: HashSet<IVec2>,
    other_edits: usize,
    lowered_rows: usize,
}

impl LandmarkKeeper {
    pub fn new(table: LandmarkTable) -> Self {
        let (unsettled, is_unsettled, flipped, closed) = Default::default();
        Self { table: Arc::new(table), unsettled, is_unsettled, flipped, closed, other_edits: 0, lowered_rows: 0 }
    }

    pub fn bytes(&self) -> usize {
        match &self.table.rows {
            Rows::Fine(rows) => rows.bytes(),
            Rows::Coarse(spans) => spans.bytes(),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.unsettled.is_empty()
    }

    pub fn is_fresh(&self) -> bool {
        self.is_sound() && self.flipped.is_empty() && self.other_edits == 0 && self.table.slack == Distances::default()
    }

    /// Whether so much has changed that its bounds are likely to be weak.
    pub fn is_far_off(&self, board: &Board) -> bool {
        let (cells, scale) = (board.open_costs.total(), self.table.scale);
        self.flipped.len() + self.other_edits > 64 + cells / 256
            || self.lowered_rows > cells / 2
            || self.table.slack.0.iter().any(|&slack| u64::from(slack) << scale.shift > MOST_SLACK * scale.straight)
    }

    pub fn note(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        let was_sound = self.is_sound();
        if edit == Edit::Closed && was_sound && self.table.is_coarse() {
            self.closed.insert(cell);
        }
        self.note_for_later(cell, edit, board);
        if was_sound {
            self.repair(board, &mut Meter::up_to(CELLS_AT_ONCE * CELL_UNITS));
        }
    }

    pub fn note_for_later(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        match edit {
            Edit::Closed | Edit::Opened => _ = self.flipped.remove(&cell) || self.flipped.insert(cell),
            Edit::Hindered | Edit::Cheapened | Edit::Joined => self.other_edits += 1,
        }
        match edit {
            Edit::Closed | Edit::Hindered => {}
            Edit::Opened if self.closed.remove(&cell) => {}
            _ if self.table.is_coarse() => self.unsettle(cell, 0),
            Edit::Cheapened => self.unsettle(cell, 0),
            // A diagonal step between two of its neighbours may have opened too.
            Edit::Opened | Edit::Joined => CellRect::from(cell)
                .grown(1)
                .cells()
                .filter(|&near| View::plain(board).fits(near))
                .for_each(|near| self.unsettle(near, 0)),
        }
    }

    fn unsettle(&mut self, cell: IVec2, from_edit: u64) {
        if self.is_unsettled.insert(cell) {
            self.unsettled.push(Reverse((from_edit, cell.into())));
        }
    }

    pub fn repair(&mut self, board: &Board, meter: &mut Meter) {
        while meter.has_work_left()
            && let Some(Reverse((from_edit, cell))) = self.unsettled.pop()
        {
            let cell = IVec2::from(cell);
            self.is_unsettled.remove(&cell);
            meter.charge(CELL_UNITS);
            if self.table.is_coarse() {
                self.allow_for_shortcut(board, cell);
            } else if !board.walls.get(cell) {
                self.settle(board, cell, from_edit);
            }
        }
    }

    /// Lowers the distances of a cell to what its neighbours offer, and then theirs to what it offers.
    fn settle(&mut self, board: &Board, cell: IVec2, from_edit: u64) {
        let scale = self.table.scale;
        let (dirs, prices) = scale.steps(board, cell);
        let mut links = Vec::new();
        scale.links(board, cell, |end, price| links.push((end, price)));
        let moves = || dirs.map(move |dir| (cell + dir.offset(), prices[dir.index()])).chain(links.iter().copied());
        // Only an edit can leave a cell too high. One that was a wall during the survey has no distances to spare.
        if from_edit == 0 {
            let tolerance = if self.row(cell) == Distances::UNREACHED { u64::MAX } else { TOLERANCE };
            moves().for_each(|(other, price)| _ = self.lower(cell, self.row(other), price, tolerance));
        }
        let own = self.row(cell);
        moves().for_each(|(other, price)| {
            if self.lower(other, own, price, TOLERANCE) {
                self.unsettle(other, from_edit + price.max(1));
            }
        });
    }

    #[inline(always)]
    fn row(&self, cell: IVec2) -> Distances {
        self.table.span(cell).low
    }

    /// Lowers the distances of a cell to those of a neighbour and the price between them. Returns whether they changed.
    #[inline(always)]
    fn lower(&mut self, cell: IVec2, neighbour: Distances, price: u64, tolerance: u64) -> bool {
        let own = self.row(cell);
        if own.zip(neighbour.plus(price), u16::min) == own {
            return false;
        }
        let (table, lowered) =
            (Arc::make_mut(&mut self.table), own.zip(neighbour.plus(price + price / tolerance), u16::min));
        table.is_worn |= tolerance == TOLERANCE;
        if let Rows::Fine(rows) = &mut table.rows
            && lowered != own
        {
            *rows.get_mut(cell) = lowered;
            self.lowered_rows += 1;
        }
        lowered != own
    }

    /// No way through the cells around an edit can save more than their distances differ by.
    fn allow_for_shortcut(&mut self, board: &Board, cell: IVec2) {
        let LandmarkTable { rows: Rows::Coarse(spans), slack, .. } = Arc::make_mut(&mut self.table) else { return };
        let near = || CellRect::from(cell).grown(1).cells().chain(board.partners(cell));
        let blocks = || near().filter(|&near| board.contains(near)).map(|near| near >> COARSE_BITS);
        let mut all = blocks().fold(Span::EMPTY, |all, block| all.union(*spans.get(block)));
        if all == Span::EMPTY {
            all = Span { low: Distances::UNREACHED, high: Distances::UNREACHED };
        }
        for block in blocks() {
            if *spans.get(block) == Span::EMPTY {
                *spans.get_mut(block) = all;
            }
        }
        *slack = slack.zip(all.high.zip(all.low, u16::saturating_sub), u16::saturating_add);
    }
}
