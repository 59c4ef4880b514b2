//! Keeping the landmarks' bounds true under edits.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use foldhash::HashSet;
use glam::IVec2;

use super::Edit;
use crate::{
    engine::landmarks::{Distances, LandmarkTable, Row, tolerated},
    geometry::rect::CellRect,
    map::{board::Board, steps::Move, view::View},
    model::{path::Travel, work::Meter},
};

/// The work of looking at all moves into and out of one cell.
const CELL_UNITS: u64 = 30;
/// An edit repairs this many cells at once. That is enough for a door that opens again, or an obstacle that moves on.
const CELLS_AT_ONCE: u64 = 32;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Landmarks {
    pub table: Arc<LandmarkTable>,
    /// The cells whose distances may be too far below those of a neighbour, each with the price of the way there from
    /// its edit. With the nearest first, a shortcut lowers most cells only once, and a new one catches up with the old.
    unsettled: BinaryHeap<Reverse<(u64, [i32; 2])>>,
    is_unsettled: HashSet<IVec2>,
    /// The cells that have become walls since the survey, or have stopped being walls.
    flipped: HashSet<IVec2>,
    other_edits: usize,
    lowered_rows: usize,
}

impl Landmarks {
    pub fn new(table: LandmarkTable) -> Self {
        let (unsettled, is_unsettled, flipped) = Default::default();
        Self { table: Arc::new(table), unsettled, is_unsettled, flipped, other_edits: 0, lowered_rows: 0 }
    }

    pub fn is_sound(&self) -> bool {
        self.unsettled.is_empty()
    }

    pub fn is_fresh(&self) -> bool {
        self.is_sound() && self.flipped.is_empty() && self.other_edits == 0
    }

    /// Whether so much has changed that its bounds are likely to be weak.
    pub fn is_far_off(&self, board: &Board) -> bool {
        let cells = board.open_costs.total();
        self.flipped.len() + self.other_edits > 64 + cells / 256 || self.lowered_rows > cells / 2
    }

    pub fn note(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        let was_sound = self.is_sound();
        self.note_for_later(cell, edit, board);
        if was_sound {
            self.repair(board, &mut Meter::up_to(CELLS_AT_ONCE * CELL_UNITS));
        }
    }

    pub fn note_for_later(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        match edit {
            Edit::Closed | Edit::Opened => _ = self.flipped.remove(&cell) || self.flipped.insert(cell),
            Edit::Hindered | Edit::Eased => self.other_edits += 1,
        }
        if matches!(edit, Edit::Opened | Edit::Eased) {
            // A diagonal step between two of its neighbours may have opened too.
            let near = CellRect::from(cell).grown(1).cells().chain(board.links.partners(cell));
            std::iter::once(cell)
                .chain(near)
                .filter(|&near| View::plain(board).fits(near))
                .for_each(|near| self.unsettle(near, 0));
        }
    }

    fn unsettle(&mut self, cell: IVec2, from_edit: u64) {
        if self.is_unsettled.insert(cell) {
            self.unsettled.push(Reverse((from_edit, cell.into())));
        }
    }

    pub fn repair(&mut self, board: &Board, meter: &mut Meter) {
        let view = View::plain(board);
        while meter.has_work_left()
            && let Some(Reverse((from_edit, cell))) = self.unsettled.pop()
        {
            let cell = IVec2::from(cell);
            self.is_unsettled.remove(&cell);
            meter.charge(CELL_UNITS);
            if !view.is_open(cell) {
                continue;
            }
            if *self.table.rows.get(cell) == Row::UNREACHED {
                self.fill_in(&view, cell);
            }
            let own = *self.table.rows.get(cell);
            view.moves_from(cell, |next| {
                if self.lower(next, board, own.from, |row| &mut row.from) {
                    self.unsettle(next.cell, from_edit + next.price);
                }
            });
            view.moves_into(cell, |before| {
                if self.lower(before, board, own.to, |row| &mut row.to) {
                    self.unsettle(before.cell, from_edit + before.price);
                }
            });
        }
    }

    /// Gives a cell that was a wall during the survey the distances that its neighbours offer.
    fn fill_in(&mut self, view: &View<true>, cell: IVec2) {
        let (mut own, rows) = (Row::UNREACHED, &self.table.rows);
        view.moves_into(cell, |before| {
            own.from = capped(own.from, rows.get(before.cell).from, self.price(before, view.board))
        });
        view.moves_from(cell, |next| own.to = capped(own.to, rows.get(next.cell).to, self.price(next, view.board)));
        if own != Row::UNREACHED {
            *Arc::make_mut(&mut self.table).rows.get_mut(cell) = own;
        }
    }

    /// Lowers one half of the row at the far end of a move to what the near end offers. Returns whether it changed.
    fn lower(&mut self, step: Move, board: &Board, near: Distances, half: fn(&mut Row) -> &mut Distances) -> bool {
        let (far, price) = (*half(&mut { *self.table.rows.get(step.cell) }), self.price(step, board));
        if capped(far, near, price) == far {
            return false;
        }
        let (table, lowered) = (Arc::make_mut(&mut self.table), capped(far, near, tolerated(price)));
        table.is_worn = true;
        if lowered != far {
            *half(table.rows.get_mut(step.cell)) = lowered;
            self.lowered_rows += 1;
        }
        lowered != far
    }

    /// What the survey counts a move for.
    fn price(&self, step: Move, board: &Board) -> u64 {
        let (scale, prices) = (self.table.scale, board.prices());
        let is_diagonal = step.travel == Travel::Walk && step.length == 3;
        if is_diagonal { scale.of(prices.diagonal) * (step.price / prices.diagonal) } else { scale.of(step.price) }
    }
}

/// Each distance of `own`, or that of `other` plus `price` if that is less.
fn capped(own: Distances, other: Distances, price: u64) -> Distances {
    let price = u16::try_from(price).unwrap_or(u16::MAX);
    std::array::from_fn(|index| own[index].min(other[index].saturating_add(price)))
}
