//! The cells that a straight line between two cell centres crosses.

use std::cmp::Ordering;

use glam::IVec2;

use super::rect::CellRect;

/// Yields each cell that a line enters. It steps diagonally only where it passes exactly through a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Line {
    from: IVec2,
    offset: IVec2,
    /// How many cell borders it has crossed along each axis.
    crossed: IVec2,
}

impl Line {
    pub fn new(from: IVec2, to: IVec2) -> Self {
        Self { from, offset: to - from, crossed: IVec2::ZERO }
    }

    /// The rest of a line that has crossed so many borders along each axis.
    pub fn resumed(from: IVec2, offset: IVec2, crossed: IVec2) -> Self {
        Self { from, offset, crossed }
    }

    /// Whether a line by `offset` runs along a row, a column or a diagonal.
    #[inline]
    pub fn follows_grid(offset: IVec2) -> bool {
        offset.x == 0 || offset.y == 0 || offset.x.abs() == offset.y.abs()
    }

    /// How many cells past its end [`Line::append`] may need room for.
    pub const SPARE: usize = 3;

    /// Adds the cells after `from`, up to and with `to`.
    #[inline]
    pub fn append(from: IVec2, to: IVec2, cells: &mut Vec<IVec2>) {
        let offset = to - from;
        if Self::follows_grid(offset) {
            // Most lines are short, and a loop of their own length would end where the processor does not expect it.
            let (step, end) =
                (offset.clamp(IVec2::NEG_ONE, IVec2::ONE), cells.len() + offset.abs().max_element() as usize);
            let mut last = from;
            while cells.len() < end {
                cells.extend_from_slice(&[last + step, last + 2 * step, last + 3 * step, last + 4 * step]);
                last += 4 * step;
            }
            cells.truncate(end);
        } else {
            cells.extend(Self::new(from, to));
        }
    }

    pub fn ends(&self) -> [IVec2; 2] {
        [self.from, self.from + self.offset]
    }

    /// The cell that it has come to.
    pub fn cell(&self) -> IVec2 {
        self.from + self.crossed * self.offset.signum()
    }

    /// How much of the line, from 0 to 1, lies before the middle of its stretch in that cell.
    pub fn share_done(&self) -> f32 {
        let span = self.offset.abs();
        if self.crossed == span {
            return 1.0;
        }
        let border = |ahead: f32| (self.crossed.as_vec2() + ahead) / span.as_vec2();
        (border(-0.5).max_element() + border(0.5).min_element()) / 2.0
    }
}

impl Iterator for Line {
    type Item = IVec2;

    #[inline]
    fn next(&mut self) -> Option<IVec2> {
        let span = self.offset.abs();
        if self.crossed == span {
            return None;
        }
        // Which axis has its next border first.
        self.crossed += match ((2 * self.crossed.x + 1) * span.y).cmp(&((2 * self.crossed.y + 1) * span.x)) {
            Ordering::Less => IVec2::X,
            Ordering::Greater => IVec2::Y,
            Ordering::Equal => IVec2::ONE,
        };
        Some(self.cell())
    }
}

/// Whether the line between two cells may touch `area`, if only at a corner.
#[inline]
pub(crate) fn comes_near(from: IVec2, to: IVec2, area: CellRect) -> bool {
    CellRect::new(from, to).intersection(area).is_some_and(|area| {
        // Both in half cells, and square to the line: how far the area's middle lies, and how far it reaches.
        let (along, extent) = ((to - from).as_i64vec2(), (area.max - area.min + 1).as_i64vec2());
        let middle = along.perp_dot((area.min + area.max - 2 * from).as_i64vec2());
        middle.abs() <= along.x.abs() * extent.y + along.y.abs() * extent.x
    })
}
