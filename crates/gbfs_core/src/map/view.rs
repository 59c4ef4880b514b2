//! The board as one unit sees it.

use glam::{IVec2, ivec2};

use super::{
    board::{Board, corners},
    costs::Tally,
};
use crate::{
    geometry::{
        cost::Prices,
        direction::{Around, Dir},
        rect::CellRect,
        rule::Diagonals,
    },
    model::{mask::MaskBits, unit::Unit},
};

/// The board in terms of a unit's anchor: a cell is open if the whole unit fits there.
///
/// With the unit's size and mask folded in here, every search treats every unit as a point. `PLAIN`
/// promises that the board has all of that folded in already, which takes those checks out of the hot loops.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, const PLAIN: bool = false> {
    /// What searches read: `ground`, or a board that was prepared for the unit's size.
    pub board: &'a Board,
    /// The cells as the unit's class sees them, whatever its size.
    pub ground: &'a Board,
    /// The map itself, whose walls block sight.
    pub sight: &'a Board,
    pub unit: &'a Unit,
    plain: bool,
}

/// The walls and marks of 128 cells in a line.
#[derive(Clone, Copy, Default)]
struct Strip {
    walls: u128,
    marks: u128,
}

impl<'a> View<'a> {
    /// The unit must have passed [`Unit::check`].
    #[inline]
    pub fn new([board, ground, sight]: [&'a Board; 3], unit: &'a Unit) -> Self {
        let is_size_folded_in = unit.size() == 1 || !std::ptr::eq(board, ground);
        Self { board, ground, sight, unit, plain: is_size_folded_in && unit.mask.is_empty() }
    }

    /// The same view with the promise, if it can give that.
    #[inline]
    pub fn as_plain(&self) -> Option<View<'a, true>> {
        let Self { board, ground, sight, unit, plain } = *self;
        plain.then_some(View { board, ground, sight, unit, plain })
    }
}

impl<'a> View<'a, true> {
    #[inline]
    pub fn plain(board: &'a Board) -> Self {
        static PLAIN_UNIT: Unit = Unit::of_size(1);
        Self { board, ground: board, sight: board, unit: &PLAIN_UNIT, plain: true }
    }
}

/// Unless a method says otherwise, its cell must be on the map or the border.
impl<'a, const PLAIN: bool> View<'a, PLAIN> {
    /// The same view without the promise, for code that is not worth compiling twice.
    #[inline]
    pub fn general(&self) -> View<'a> {
        View { board: self.board, ground: self.ground, sight: self.sight, unit: self.unit, plain: self.is_plain() }
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        PLAIN || self.plain
    }

    #[inline]
    pub fn rule(&self) -> Diagonals {
        self.board.rule
    }

    /// The costs of the cells that the unit may enter, without its mask's extras.
    #[inline]
    pub fn tally(&self) -> &'a Tally {
        if !PLAIN && self.unit.mask.opens_cells() { &self.board.costs.tally } else { &self.board.open_costs }
    }

    #[inline]
    pub fn has_uniform_costs(&self) -> bool {
        self.tally().is_uniform() && (PLAIN || !self.unit.mask.has_costs())
    }

    /// Whether a longer way can cost just as much as a shorter one.
    pub fn has_equally_cheap_detours(&self) -> bool {
        let prices = self.board.prices();
        prices.diagonal == prices.straight && self.board.hexes.is_none() || !self.has_uniform_costs()
    }

    /// The prices of steps onto the cheapest cells, which no path can beat.
    #[inline]
    pub fn lowest_prices(&self) -> Prices {
        self.board.prices().times(self.tally().cheapest().into())
    }

    /// The units of work that one read of the map stands for.
    #[inline]
    pub fn effort(&self) -> u64 {
        if self.is_plain() { 1 } else { 8 * u64::from(self.unit.size()) }
    }

    /// Like [`Self::is_open`], for any cell at all.
    #[inline]
    pub fn fits(&self, cell: IVec2) -> bool {
        self.board.contains(cell) && self.is_open(cell)
    }

    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        if self.is_plain() { !self.board.walls.get(cell) } else { self.strip(cell, Dir::POS_X).walls & 1 == 0 }
    }

    /// Whether one cell is open to the unit, whatever its size.
    pub fn is_floor(&self, cell: IVec2) -> bool {
        self.masked_walls(cell, Dir::POS_X, self.unit.mask.window(cell, Dir::POS_X)) & 1 == 0
    }

    /// Whether a cell of the map is closed to the unit by more than an obstacle.
    pub fn is_wall(&self, cell: IVec2) -> bool {
        let mask = self.unit.mask.window(cell, Dir::POS_X);
        self.masked_walls(cell, Dir::POS_X, MaskBits { opened_obstacles: !0, ..mask }) & 1 == 1
    }

    /// Which of `first` and the 63 cells after it are closed to the unit, whatever its size.
    fn masked_walls(&self, first: IVec2, dir: Dir, mask: MaskBits) -> u64 {
        let blocked = self.ground.walls.window(first, dir);
        if mask.opened_walls | mask.opened_obstacles == 0 {
            return blocked | mask.walls;
        }
        let [covered, walls_beneath] = self.ground.covered.window(first, dir);
        let wall_tiles = blocked & !covered | walls_beneath;
        wall_tiles & !mask.opened_walls | covered & !mask.opened_obstacles | mask.walls | !self.on_map(first, dir)
    }

    /// Which of `first` and the 63 cells after it are on the map. No mask opens the others.
    fn on_map(&self, first: IVec2, dir: Dir) -> u64 {
        let Some(part) = CellRect::new(first, first + dir.offset() * 63).intersection(self.board.bounds()) else {
            return 0;
        };
        let [one, other] = [part.min, part.max].map(|end| (end - first).dot(dir.offset()));
        u64::MAX << one.min(other) & u64::MAX >> (63 - one.max(other))
    }

    /// Whether the unit's move ends when it comes to `anchor`.
    #[inline]
    pub fn ends_move(&self, anchor: IVec2) -> bool {
        !PLAIN && self.unit.mask.has_stops() && self.unit.mask.has_stop_in(self.unit.footprint(anchor))
    }

    /// Whether a path or a range may end at `anchor`, if the unit fits there.
    #[inline]
    pub fn may_end_at(&self, anchor: IVec2) -> bool {
        PLAIN || !self.unit.mask.has_pass_only() || !self.unit.mask.has_pass_only_in(self.unit.footprint(anchor))
    }

    #[inline]
    pub fn is_marked(&self, cell: IVec2) -> bool {
        if self.is_plain() {
            self.board.marks.as_ref().is_some_and(|marks| marks.get(cell))
        } else {
            self.strip(cell, Dir::POS_X).marks & 1 == 1
        }
    }

    /// The cost to enter an open cell.
    #[inline]
    pub fn cost(&self, cell: IVec2) -> u64 {
        if self.is_plain() { self.board.cost(cell).into() } else { self.dearest_covered(cell) }
    }

    /// The walls of `first` and the 63 cells after it.
    #[inline]
    pub fn walls(&self, first: IVec2, dir: Dir) -> u64 {
        if self.is_plain() { self.board.walls.window(first, dir) } else { self.strip(first, dir).walls as u64 }
    }

    /// The stretches of open cells in one row of an area of the map. One may be split at every 64th cell.
    ///
    /// Where cells that lie side by side may differ in their region or their rules, each is a stretch of its own.
    pub fn open_stretches(&self, area: CellRect, y: i32) -> impl Iterator<Item = CellRect> {
        let longest = if self.board.is_irregular() || self.unit.mask.has_pass_only() { 1 } else { 64 };
        (area.min.x..=area.max.x).step_by(64).flat_map(move |x| {
            let mut open = !self.walls(ivec2(x, y), Dir::POS_X) & u64::MAX >> (63 - (area.max.x - x).min(63));
            std::iter::from_fn(move || {
                let skipped = Some(open.trailing_zeros()).filter(|_| open != 0)?;
                let (first, length) =
                    (ivec2(x + skipped as i32, y), (open >> skipped).trailing_ones().min(longest) as i32);
                open &= !(u64::MAX >> (64 - length) << skipped);
                Some(CellRect { min: first, max: first.with_x(first.x + length - 1) })
            })
        })
    }

    /// The walls around a cell of the map.
    #[inline(always)]
    pub fn around(&self, cell: IVec2) -> Around {
        if self.is_plain() {
            return Around::from_rows(self.board.walls.rows_around(cell));
        }
        let row = |dy| self.walls(cell + ivec2(-1, dy), Dir::POS_X);
        Around::from_rows([row(-1), row(0), row(1)])
    }

    #[inline(never)]
    fn dearest_covered(&self, anchor: IVec2) -> u64 {
        if self.has_uniform_costs() {
            return self.tally().cheapest().into();
        }
        let cost = |cell| u64::from(self.board.cost(cell)) + u64::from(self.unit.mask.extra_cost(cell));
        // The map may have shrunk under a unit, or under a field's old distances.
        self.unit.footprint(anchor).cells().filter(|&cell| self.board.contains(cell)).map(cost).max().unwrap_or(1)
    }

    /// The stops among the 64 cells after a cell of the map: what [`Board::stops`] holds for the plain unit.
    #[inline(never)]
    pub fn work_out_stops(&self, cell: IVec2, dir: Dir) -> u64 {
        let corners_beside = |turn| {
            let walls = self.strip(cell + dir.turned(turn).offset(), dir).walls;
            corners(self.rule(), [walls, walls >> 1, walls >> 2])
        };
        let own = self.strip(cell, dir);
        ((own.walls | own.marks) >> 1 | corners_beside(-2) | corners_beside(2)) as u64
    }

    /// For each anchor from `first` on, whether the unit covers a wall there, and whether a mark.
    /// The unit's overhang spoils that many of the highest bits.
    #[inline(never)]
    fn strip(&self, first: IVec2, dir: Dir) -> Strip {
        let overhang = self.unit.overhang();
        let across = IVec2::ONE - dir.offset().abs();
        // Going backward, a footprint's first cell is its far end.
        let lead = first - dir.offset().min(IVec2::ZERO) * overhang;
        let marks = if self.unit.mask.opens_cells() { &self.board.marks_through_walls } else { &self.board.marks };
        let mut lines = Strip::default();
        for line in 0..=overhang {
            let start = lead + across * line;
            if !self.board.contains(start * across + self.board.bounds().min * (1 - across)) {
                return Strip { walls: !0, marks: 0 };
            }
            for shift in [0, 64] {
                let cell = start + dir.offset() * shift;
                let mask = self.unit.mask.window(cell, dir);
                let walls = self.masked_walls(cell, dir, mask);
                let marks = marks.as_ref().map_or(0, |marks| marks.window(cell, dir)) | mask.marks;
                lines.walls |= u128::from(walls) << shift;
                lines.marks |= u128::from(marks) << shift;
            }
        }
        let smear = |bits: u128| (0..=overhang).fold(0, |all, shift| all | bits >> shift);
        let mut strip = Strip { walls: smear(lines.walls), marks: smear(lines.marks) };
        let mut suspects = if overhang == 0 || self.board.barriers.is_empty() { 0 } else { strip.marks & !strip.walls };
        while suspects != 0 {
            let bit = suspects.trailing_zeros();
            strip.walls |= u128::from(self.straddles_barrier(first + dir.offset() * bit as i32)) << bit;
            suspects &= suspects - 1;
        }
        strip
    }

    /// Whether a wall or a fence runs through the cells that the unit covers.
    fn straddles_barrier(&self, anchor: IVec2) -> bool {
        let (body, is_closed) = (self.unit.footprint(anchor), |cell, dir| self.board.edges(cell).closed.contains(dir));
        body.cells().any(|cell| {
            [Dir::POS_X, Dir::POS_Y].into_iter().any(|dir| {
                let next = cell + dir.offset();
                body.contains(next) && is_closed(cell, dir) && is_closed(next, dir.turned(4))
            })
        })
    }
}
