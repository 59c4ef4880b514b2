//! Straight lines over a map: whether they are clear, and what they cost.

use glam::IVec2;

use super::view::View;
use crate::{
    geometry::{
        cost::STRAIGHT,
        direction::Dir,
        hex::{Hexes, Lean},
        line::Line,
        rect::CellRect,
    },
    model::{
        clearance::Clearance,
        cursor::Step,
        path::{Path, Travel, Waypoint, extend_waypoints},
        work::{Meter, Watcher, Work},
    },
};

/// A line of hexes that can be walked.
#[derive(Clone, Copy)]
pub(crate) struct HexLine {
    hexes: Hexes,
    to: IVec2,
    lean: Lean,
    pub price: u64,
}

/// Each line's ends must be on the map.
impl<const PLAIN: bool> View<'_, PLAIN> {
    /// The price of a line at any angle, if it is clear.
    pub fn line_price(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> Option<u64> {
        let offset = to - from;
        if Line::follows_grid(offset) {
            return self.segment_is_clear(from, to, meter).then(|| self.segment_price(from, to, meter));
        }
        let mut dearest = 0;
        self.walk(from, to, Line::new(from, to), meter, |cell| dearest = self.cost(cell).max(dearest))?;
        let length = (offset.length_squared() as u64 * STRAIGHT.pow(2) - 1).isqrt() + 1;
        Some(length * dearest)
    }

    /// Tells `enter` of each of the cells that lead to `to`. `None` if a step is illegal, or the move ends early.
    fn walk(
        &self,
        from: IVec2,
        to: IVec2,
        mut cells: impl Iterator<Item = IVec2>,
        meter: &mut Meter<impl Watcher>,
        mut enter: impl FnMut(IVec2),
    ) -> Option<()> {
        let step = |last, cell| {
            meter.charge(self.effort());
            (self.allows_step(last, cell) && (cell == to || !self.ends_move(cell))).then(|| enter(cell)).and(Some(cell))
        };
        cells.try_fold(from, step).map(drop)
    }

    /// The cheaper way along the line between two hexes, if one is clear.
    pub fn hex_line(&self, hexes: Hexes, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> Option<HexLine> {
        let priced = |lean| {
            let mut price = 0;
            self.walk(from, to, hexes.steps(from, to, lean), meter, |cell| price += STRAIGHT * self.cost(cell))?;
            Some(HexLine { hexes, to, lean, price })
        };
        Lean::BOTH.into_iter().filter_map(priced).min_by_key(|line| line.price)
    }

    /// Adds a line that starts at the last of `waypoints`.
    pub fn append_hex_line(&self, line: HexLine, waypoints: &mut Vec<Waypoint>) {
        let mut last = waypoints[waypoints.len() - 1];
        for cell in line.hexes.steps(last.cell, line.to, line.lean) {
            last = Waypoint::walked_to(cell, last.cost.0 + STRAIGHT * self.cost(cell));
            extend_waypoints(waypoints, last);
        }
    }

    /// The waypoints of these steps from `start`, at the prices that they have now.
    pub fn lay(&self, start: IVec2, steps: impl Iterator<Item = Step>) -> Vec<Waypoint> {
        let (mut waypoints, mut cost) = (vec![Waypoint::walked_to(start, 0)], 0);
        for Step { from, to, travel, .. } in steps {
            cost += match travel {
                Travel::Link => self.board.contains(from).then(|| self.link_price(from, to)).flatten().unwrap_or(0),
                Travel::Walk if self.board.contains(to) => {
                    self.board.prices().step(Dir::toward(to - from)) * self.cost(to)
                }
                Travel::Walk => STRAIGHT,
            };
            let waypoint = Waypoint { travel, ..Waypoint::walked_to(to, cost) };
            if self.board.hexes.is_some() {
                waypoints.push(waypoint)
            } else {
                extend_waypoints(&mut waypoints, waypoint)
            }
        }
        waypoints
    }

    /// The path over `waypoints`. On hexes a column or row may zigzag in the world, so there it names every cell.
    pub fn path(&self, waypoints: &[Waypoint], work: Work) -> Path {
        let names_every_cell =
            || waypoints.array_windows().all(|[from, to]| from.cell.chebyshev_distance(to.cell) <= 1);
        if self.board.hexes.is_none() || names_every_cell() {
            return Path::new(waypoints, self.unit, work);
        }
        let mut cells = vec![waypoints[0]];
        for [from, to] in waypoints.array_windows() {
            let mut cost = from.cost.0;
            let line = (to.travel == Travel::Walk).then(|| Line::new(from.cell, to.cell));
            for cell in line.into_iter().flatten().filter(|&cell| cell != to.cell) {
                cost += STRAIGHT * self.cost(cell);
                cells.push(Waypoint::walked_to(cell, cost));
            }
            cells.push(*to);
        }
        Path::new(&cells, self.unit, work)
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
        let is_free = |corner: IVec2| {
            let block = CellRect::new(corner - 1, corner);
            let is_fenced = |cell: IVec2| self.edges(cell).closed.any(|dir| block.contains(cell + dir.offset()));
            block.cells().all(|cell| self.fits(cell) && !is_fenced(cell))
        };
        std::iter::once(from).chain(Line::new(from, to)).all(|cell| {
            meter.charge(2 * self.effort());
            CellRect::new(cell, cell + 1).cells().all(|corner| !is_near(corner) || is_free(corner))
        })
    }

    /// Whether a segment, which is a line that follows the grid, can be walked.
    #[inline(always)]
    pub fn segment_is_clear(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> bool {
        let length = (to - from).abs().max_element();
        if length == 0 {
            return true;
        }
        let passes_barrier = || {
            !self.board.barriers.is_empty()
                && std::iter::once(from).chain(Line::new(from, to)).any(|cell| self.may_be_near_barrier(cell))
        };
        if self.board.hexes.is_some() || !PLAIN && self.unit.mask.has_stops() || passes_barrier() {
            return self.walk(from, to, Line::new(from, to), meter, drop).is_some();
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

    /// The price of a segment that is clear.
    #[inline]
    pub fn segment_price(&self, from: IVec2, to: IVec2, meter: &mut Meter<impl Watcher>) -> u64 {
        if self.has_uniform_costs() {
            return self.lowest_prices().across(to - from);
        }
        let (step, length) = ((to - from).signum(), (to - from).abs().max_element());
        meter.charge(self.effort() * length as u64 / 4);
        self.board.prices().across(step) * (1..=length).map(|steps| self.cost(from + step * steps)).sum::<u64>()
    }
}
