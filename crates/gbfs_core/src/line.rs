//! Straight lines between cell centres: the cells they cross, what they cost, and line of sight.

use std::cmp::Ordering;

use glam::{IVec2, ivec2};

use crate::{
    Cost, Diagonals, Grid, Unit,
    cost::STRAIGHT,
    direction::Dir,
    terrain::Terrain,
    view::View,
    work::{Meter, Watcher},
};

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

    /// Whether a line by `offset` runs along a row, a column or a diagonal.
    #[inline]
    pub fn follows_grid(offset: IVec2) -> bool {
        offset.x == 0 || offset.y == 0 || offset.x.abs() == offset.y.abs()
    }

    /// Adds the cells after `from`, up to and with `to`.
    #[inline]
    pub fn append(from: IVec2, to: IVec2, cells: &mut Vec<IVec2>) {
        let offset = to - from;
        if Self::follows_grid(offset) {
            let (step, mut cell) = (offset.signum(), from);
            cells.extend((0..offset.abs().max_element()).map(|_| {
                cell += step;
                cell
            }));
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

/// Whether a line may go from one cell to the next, as far as the cells at its sides are concerned.
#[inline]
pub(crate) fn passes_sides(rule: Diagonals, from: IVec2, to: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
    from.x == to.x || from.y == to.y || rule.passes(is_open(ivec2(from.x, to.y)), is_open(ivec2(to.x, from.y)))
}

/// Both cells must be on the map.
pub(crate) fn is_in_sight(terrain: &Terrain, from: IVec2, to: IVec2) -> bool {
    // With no diagonal steps to go by, sight passes a corner as the strictest step would.
    let rule = if terrain.rule == Diagonals::Never { Diagonals::Strict } else { terrain.rule };
    let is_open = |cell| !terrain.walls.get(cell);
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
        self.terrain.prices().across(step) * (1..=length).map(|steps| self.cost(from + step * steps)).sum::<u64>()
    }
}

impl Grid {
    /// Whether no wall or obstacle lies on the line between two cell centres. It is the same both ways.
    ///
    /// Either end may be a wall, so a unit can see the tower that it attacks. Where the line passes
    /// exactly through a corner the diagonal rule decides, with `Never` as strict as `Strict`.
    pub fn line_of_sight(&self, from: IVec2, to: IVec2) -> bool {
        self.contains(from) && self.contains(to) && is_in_sight(&self.terrain, from, to)
    }

    /// What `unit` pays to walk the straight line between two cells, or `None` if it can't.
    ///
    /// For neighbours this is the cost of one step. A line off the grid's eight directions costs its
    /// length times the dearest cell that it enters.
    pub fn line_cost(&self, from: IVec2, to: IVec2, unit: &Unit) -> Option<Cost> {
        let view = self.view(unit).ok().filter(|view| view.fits(from) && view.fits(to))?;
        view.line_price(from, to, &mut Meter::up_to(u64::MAX)).map(Cost)
    }
}
