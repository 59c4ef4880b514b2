//! Straight lines over a map: whether they are clear, and what they cost.

use glam::IVec2;

use super::{board::Board, view::View};
use crate::{
    geometry::{
        cost::STRAIGHT,
        direction::Dir,
        line::{Line, passes_sides},
        rect::CellRect,
        rule::Diagonals,
    },
    model::{
        clearance::Clearance,
        work::{Meter, Watcher},
    },
};

/// Both cells must be on the map.
pub(crate) fn is_in_sight(board: &Board, from: IVec2, to: IVec2) -> bool {
    // With no diagonal steps to go by, sight passes a corner as the strictest step would.
    let rule = if board.rule == Diagonals::Never { Diagonals::Strict } else { board.rule };
    let is_open = |cell| !board.walls.get(cell);
    let mut last = from;
    Line::new(from, to).all(|cell| {
        passes_sides(rule, std::mem::replace(&mut last, cell), cell, is_open) && (cell == to || is_open(cell))
    })
}

/// Each line's ends must be on the map.
impl<const PLAIN: bool> View<'_, PLAIN> {
    /// The price of a line at any angle, if it is clear.
    pub fn line_price(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> Option<u64> {
        let offset = to - from;
        if Line::follows_grid(offset) {
            return self.leg_is_clear(from, to, meter).then(|| self.leg_price(from, to, meter));
        }
        let (mut last, mut dearest) = (from, 0);
        for cell in Line::new(from, to) {
            meter.charge(self.effort());
            if !self.allows_step(std::mem::replace(&mut last, cell), cell) {
                return None;
            }
            dearest = self.cost(cell).max(dearest);
        }
        let length = (offset.length_squared() as u64 * STRAIGHT.pow(2) - 1).isqrt() + 1;
        Some(length * dearest)
    }

    /// Whether a clear line keeps its distance from the cells where the unit does not fit.
    ///
    /// It starts and ends on centres, so the nearest point of any such cell is a corner of a cell that it crosses.
    pub fn keeps_clear(&self, from: IVec2, to: IVec2, clearance: Clearance, meter: &mut Meter<impl Watcher>) -> bool {
        if clearance == Clearance::NONE {
            return true;
        }
        let along = (to - from).as_i64vec2();
        // Corner (x, y) lies between the cells x - 1 and x. Its offset from the start is in half cells.
        let is_near = |corner: IVec2| {
            let offset = (2 * (corner - from) - 1).as_i64vec2();
            let is_beside = (0..=2 * along.length_squared()).contains(&along.dot(offset));
            let away = i128::from(along.perp_dot(offset) * Clearance::PER_CELL / 2);
            is_beside && away.pow(2) < i128::from(clearance.0).pow(2) * i128::from(along.length_squared())
        };
        let is_free = |corner: IVec2| CellRect::new(corner - 1, corner).cells().all(|cell| self.fits(cell));
        std::iter::once(from).chain(Line::new(from, to)).all(|cell| {
            meter.charge(2 * self.effort());
            CellRect::new(cell, cell + 1).cells().all(|corner| !is_near(corner) || is_free(corner))
        })
    }

    /// Whether the unit may step between two neighbouring cells.
    #[inline]
    pub fn allows_step(&self, from: IVec2, to: IVec2) -> bool {
        self.is_open(to) && passes_sides(self.rule(), from, to, |side| self.is_open(side))
    }

    /// Whether a leg, which is a line that follows the grid, can be walked.
    #[inline(always)]
    pub fn leg_is_clear(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> bool {
        let length = (to - from).abs().max_element();
        if length == 0 {
            return true;
        }
        let dir = Dir::toward(to - from);
        let (mut cell, mut left) = (from, length);
        while left > 0 {
            meter.charge(self.effort());
            let next = cell + dir.offset();
            let (is_clear, steps) = if dir.is_diagonal() {
                let [one, other] = [cell.with_x(next.x), cell.with_y(next.y)].map(|side| self.is_open(side));
                (self.is_open(next) & self.rule().passes(one, other), 1)
            } else {
                (self.walls(next, dir).trailing_zeros() as i32 >= left.min(64), 64)
            };
            if !is_clear {
                return false;
            }
            (cell, left) = (cell + dir.offset() * steps, left - steps);
        }
        true
    }

    /// The price of a leg that is clear.
    #[inline]
    pub fn leg_price(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> u64 {
        if self.has_uniform_costs() {
            return self.lowest_prices().across(to - from);
        }
        let (step, length) = ((to - from).signum(), (to - from).abs().max_element());
        meter.charge(self.effort() * length as u64 / 4);
        self.board.prices().across(step) * (1..=length).map(|steps| self.cost(from + step * steps)).sum::<u64>()
    }
}
