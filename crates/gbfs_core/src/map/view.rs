//! The board as one unit sees it.

use glam::{IVec2, ivec2};

use super::{
    board::{Board, corners},
    costs::Tally,
};
use crate::{
    geometry::{
        cost::Prices,
        direction::{Around, Dir, DirSet},
        rect::CellRect,
        rule::Diagonals,
        score::Score,
    },
    model::{link::Link, mask::MaskBits, path::Travel, unit::Unit},
};

/// The board in terms of a unit's anchor: a cell is open if the whole unit fits there.
///
/// With the unit's size and mask folded in here, every search treats every unit as a point. `PLAIN`
/// promises a default unit, which takes the checks for any other out of the hot loops.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, const PLAIN: bool = false> {
    pub board: &'a Board,
    pub unit: &'a Unit,
    plain: bool,
}

/// One move out of a cell, or into it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    /// The cell at the move's other end.
    pub cell: IVec2,
    pub price: u64,
    /// In half cells. A link has none.
    pub length: u64,
    pub travel: Travel,
}

impl Move {
    fn by_link(cell: IVec2, link: Link) -> Self {
        Self { cell, price: link.cost.0, length: 0, travel: Travel::Link }
    }

    /// The score of a way with this move added, where the shorter of equally cheap ways is the better.
    #[inline]
    pub fn added_to(self, score: Score) -> Score {
        score.plus(self.price, self.length)
    }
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
    pub fn new(board: &'a Board, unit: &'a Unit) -> Self {
        Self { board, unit, plain: unit.is_plain() }
    }
}

impl<'a> View<'a, true> {
    #[inline]
    pub fn plain(board: &'a Board) -> Self {
        static PLAIN_UNIT: Unit = Unit::of_size(1);
        Self { board, unit: &PLAIN_UNIT, plain: true }
    }
}

/// Unless a method says otherwise, its cell must be on the map or the border.
impl<'a, const PLAIN: bool> View<'a, PLAIN> {
    /// The same view without the promise, for code that is not worth compiling twice.
    #[inline]
    pub fn general(&self) -> View<'a> {
        View { board: self.board, unit: self.unit, plain: self.is_plain() }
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
        prices.diagonal == prices.straight || !self.has_uniform_costs()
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

    /// Which of `first` and the 63 cells after it are closed to the unit, whatever its size.
    fn masked_walls(&self, first: IVec2, dir: Dir, mask: MaskBits) -> u64 {
        let blocked = self.board.walls.window(first, dir);
        if mask.opened_walls == mask.opened_obstacles {
            return blocked & !mask.opened_walls | mask.walls;
        }
        let [covered, walls_beneath] = self.board.covered.window(first, dir);
        let wall_tiles = blocked & !covered | walls_beneath;
        wall_tiles & !mask.opened_walls | covered & !mask.opened_obstacles | mask.walls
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
    pub fn open_stretches(&self, area: CellRect, y: i32) -> impl Iterator<Item = CellRect> {
        (area.min.x..=area.max.x).step_by(64).flat_map(move |x| {
            let mut open = !self.walls(ivec2(x, y), Dir::POS_X) & u64::MAX >> (63 - (area.max.x - x).min(63));
            std::iter::from_fn(move || {
                let skipped = Some(open.trailing_zeros()).filter(|_| open != 0)?;
                let (first, length) = (ivec2(x + skipped as i32, y), (open >> skipped).trailing_ones() as i32);
                open &= open.wrapping_add(1 << skipped);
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

    /// The legal steps out of a cell of the map.
    #[inline]
    pub fn exits(&self, cell: IVec2) -> DirSet {
        self.rule().exits(self.around(cell))
    }

    /// Every step and link out of an open cell.
    #[inline]
    pub fn moves_from(&self, cell: IVec2, mut each: impl FnMut(Move)) {
        for dir in self.exits(cell) {
            let next = cell + dir.offset();
            each(Move {
                cell: next,
                price: self.board.prices().step(dir) * self.cost(next),
                length: dir.length(),
                travel: Travel::Walk,
            });
        }
        self.links_from(cell, each);
    }

    /// Every step and link into an open cell.
    #[inline]
    pub fn moves_into(&self, cell: IVec2, mut each: impl FnMut(Move)) {
        let prices = self.board.prices().times(self.cost(cell));
        for dir in self.exits(cell) {
            each(Move {
                cell: cell + dir.offset(),
                price: prices.step(dir),
                length: dir.length(),
                travel: Travel::Walk,
            });
        }
        if !self.board.links.is_empty() {
            for link in self.board.links.entering(cell).filter(|link| self.is_open(link.from)) {
                each(Move::by_link(link.from, link));
            }
        }
    }

    #[inline]
    pub fn links_from(&self, cell: IVec2, mut each: impl FnMut(Move)) {
        if !self.board.links.is_empty() {
            for link in self.board.links.leaving(cell).filter(|link| self.is_open(link.to)) {
                each(Move::by_link(link.to, link));
            }
        }
    }

    #[inline(never)]
    fn dearest_covered(&self, anchor: IVec2) -> u64 {
        if self.has_uniform_costs() {
            return self.tally().cheapest().into();
        }
        let cost = |cell| u64::from(self.board.cost(cell)) + u64::from(self.unit.mask.extra_cost(cell));
        self.unit.footprint(anchor).cells().map(cost).max().unwrap_or(1)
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
            if !self.board.contains(start * across) {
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
        Strip { walls: smear(lines.walls), marks: smear(lines.marks) }
    }
}
