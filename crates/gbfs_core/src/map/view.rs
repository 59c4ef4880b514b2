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
    },
    model::{mask::MaskBits, unit::Unit},
};

/// The board in terms of a unit's anchor: a cell is open if the whole unit fits there.
///
/// With the unit's size and mask folded in here, every search treats every unit as a point. `PLAIN`
/// promises that the board has all of that folded in already, which takes those checks out of the hot loops.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, const PLAIN: bool = false> {
    /// What searches read: `fitted`, or with a mask `ground`, since a mask names cells and not anchors.
    pub board: &'a Board,
    /// The board that was prepared for the unit's size, or else `ground`. It knows no mask, and the guide is made for it.
    pub fitted: &'a Board,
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
    pub fn new([fitted, ground, sight]: [&'a Board; 3], unit: &'a Unit) -> Self {
        let board = if unit.mask.is_empty() { fitted } else { ground };
        let view = Self { board, fitted, ground, sight, unit, plain: false };
        Self { plain: view.is_size_folded_in() && unit.mask.is_empty(), ..view }
    }

    /// The same view with the promise, if it can give that.
    #[inline]
    pub fn as_plain(&self) -> Option<View<'a, true>> {
        let Self { board, fitted, ground, sight, unit, plain } = *self;
        plain.then_some(View { board, fitted, ground, sight, unit, plain })
    }
}

impl<'a> View<'a, true> {
    #[inline]
    pub fn plain(board: &'a Board) -> Self {
        static PLAIN_UNIT: Unit = Unit::of_size(1);
        Self { board, fitted: board, ground: board, sight: board, unit: &PLAIN_UNIT, plain: true }
    }
}

/// Unless a method says otherwise, its cell must be on the map or the border.
impl<'a, const PLAIN: bool> View<'a, PLAIN> {
    /// The same view without the promise, for code that is not worth compiling twice.
    #[inline]
    pub fn general(&self) -> View<'a> {
        let Self { board, fitted, ground, sight, unit, .. } = *self;
        View { board, fitted, ground, sight, unit, plain: self.is_plain() }
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        PLAIN || self.plain
    }

    #[inline]
    pub fn is_size_folded_in(&self) -> bool {
        self.unit.size() == 1 || !std::ptr::eq(self.fitted, self.ground)
    }

    /// Whether `fitted` tells the truth about all these anchors.
    #[inline(always)]
    pub fn is_plain_in(&self, anchors: CellRect) -> bool {
        let covered = || CellRect { max: anchors.max + self.unit.overhang(), ..anchors };
        self.is_plain()
            || self.is_size_folded_in() && !self.unit.mask.may_name_any(covered()) && !self.is_astride(anchors)
    }

    /// The same for where the unit fits, whatever that costs.
    #[inline(always)]
    fn has_plain_walls_in(&self, anchors: CellRect) -> bool {
        self.is_plain() || self.is_size_folded_in() && !self.unit.mask.changes_walls() || self.is_plain_in(anchors)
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
        self.board.bounds().contains(cell) && self.is_open(cell)
    }

    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        if self.has_plain_walls_in(cell.into()) {
            !self.fitted.walls.get(cell)
        } else {
            self.strip(cell, Dir::POS_X, 1).walls & 1 == 0
        }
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
    #[inline]
    pub fn on_map(&self, first: IVec2, dir: Dir) -> u64 {
        if self.board.topology.has_levels() {
            return (0..64)
                .fold(0, |bits, steps| bits | u64::from(self.board.contains(first + dir.offset() * steps)) << steps);
        }
        let Some(part) = CellRect::new(first, first + dir.offset() * 63).intersection(self.board.bounds()) else {
            return 0;
        };
        let [one, other] = [part.min, part.max].map(|end| (end - first).dot(dir.offset()));
        u64::MAX << one.min(other) & u64::MAX >> (63 - one.max(other))
    }

    /// Whether the unit's move ends when it comes to `anchor`.
    #[inline]
    pub fn ends_move(&self, anchor: IVec2) -> bool {
        !PLAIN && self.unit.mask.has_stops() && self.covered(anchor).any(|part| self.unit.mask.has_stop_in(part))
    }

    /// Whether a path or a range may end at `anchor`, if the unit fits there.
    #[inline]
    pub fn may_end_at(&self, anchor: IVec2) -> bool {
        PLAIN
            || !self.unit.mask.has_pass_only()
            || !self.covered(anchor).any(|part| self.unit.mask.has_pass_only_in(part))
    }

    #[inline]
    pub fn is_marked(&self, cell: IVec2) -> bool {
        if self.is_plain_in(CellRect::from(cell).grown(1)) {
            self.fitted.marks.as_ref().is_some_and(|marks| marks.get(cell))
        } else {
            self.strip(cell, Dir::POS_X, 1).marks & 1 == 1
        }
    }

    /// The cost to enter an open cell.
    #[inline]
    pub fn cost(&self, cell: IVec2) -> u64 {
        if self.is_plain() { self.board.cost(cell).into() } else { self.dearest_covered(cell) }
    }

    /// The costs to enter the eight cells around one of the map, by direction. Only those of open cells mean anything.
    #[inline(always)]
    pub fn costs_around(&self, cell: IVec2) -> [u16; 8] {
        if self.is_plain() {
            return self.board.costs_around(cell).map(u16::from);
        }
        if self.is_astride(CellRect::from(cell).grown(1)) {
            return std::array::from_fn(|index| {
                self.dearest_covered(cell + Dir::POS_X.turned(index as i8).offset()) as u16
            });
        }
        // A big unit's own board has no cost where only its mask lets it go.
        let is_fitted =
            self.unit.size() == 1 || self.is_size_folded_in() && self.has_plain_walls_in(CellRect::from(cell).grown(1));
        match self.unit.mask.even_extra_cost(self.unit.footprint(cell).grown(1)).filter(|_| is_fitted) {
            Some(extra) => self.fitted.costs_around(cell).map(|cost| u16::from(cost) + u16::from(extra)),
            None => self.dearest_covered_around(cell),
        }
    }

    /// The walls of `first` and the 63 cells after it.
    #[inline]
    pub fn walls(&self, first: IVec2, dir: Dir) -> u64 {
        if self.has_plain_walls_in(CellRect::new(first, first + dir.offset() * 63)) {
            self.fitted.walls.window(first, dir)
        } else {
            self.strip(first, dir, 64).walls as u64
        }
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
        if self.has_plain_walls_in(CellRect::from(cell).grown(1)) {
            return Around::from_rows(self.fitted.walls.rows_around(cell));
        }
        let row = |dy| self.strip(cell + ivec2(-1, dy), Dir::POS_X, 3).walls as u64;
        Around::from_rows([row(-1), row(0), row(1)])
    }

    #[inline(never)]
    fn dearest_covered(&self, anchor: IVec2) -> u64 {
        if self.has_uniform_costs() {
            return self.tally().cheapest().into();
        }
        // The map may have shrunk under a unit, or under a field's old distances.
        let mut own_cost = self.own_costs();
        let dearest = |part: CellRect| part.cells().map(&mut own_cost).max();
        match self.board.topology.wrap {
            None => self.unit.footprint(anchor).intersection(self.board.bounds()).and_then(dearest),
            Some(_) => self.covered(anchor).flat_map(dearest).max(),
        }
        .unwrap_or(1)
        .into()
    }

    /// It reads each cell once, though up to nine footprints cover it.
    #[inline(never)]
    fn dearest_covered_around(&self, anchor: IVec2) -> [u16; 8] {
        if self.unit.size() == 1 {
            let (mut costs, mut extra_cost) =
                (self.board.costs_around(anchor).map(u16::from), self.unit.mask.extra_costs());
            for (cost, dir) in costs.iter_mut().zip(DirSet::ALL) {
                *cost += u16::from(extra_cost(anchor + dir.offset()));
            }
            return costs;
        }
        let (area, mut own_cost) = (
            self.unit.footprint(anchor).grown(1).intersection(self.board.bounds()).unwrap_or(anchor.into()),
            self.own_costs(),
        );
        let covers = |shift: usize, offset: i32| (offset + 1 - shift as i32) as u32 <= self.unit.overhang() as u32;
        let mut dearest = [[0; 3]; 3];
        for y in area.min.y..area.max.y + 1 {
            let mut row = [0; 3];
            for x in area.min.x..area.max.x + 1 {
                let cost = own_cost(ivec2(x, y));
                row = std::array::from_fn(|shift| row[shift].max(cost * u16::from(covers(shift, x - anchor.x))));
            }
            for (_, own) in dearest.iter_mut().enumerate().filter(|&(shift, _)| covers(shift, y - anchor.y)) {
                *own = std::array::from_fn(|shift| row[shift].max(own[shift]));
            }
        }
        let [above, level, below] = dearest;
        [level[2], below[2], below[1], below[0], level[0], above[0], above[1], above[2]]
    }

    /// Gives the cost of single cells of the map, whatever the unit's size.
    #[inline(always)]
    fn own_costs(&self) -> impl FnMut(IVec2) -> u16 {
        let mut extra_cost = self.unit.mask.extra_costs();
        move |cell| u16::from(self.board.cost(cell)) + u16::from(extra_cost(cell))
    }

    /// The stops among the 64 cells after a cell of the map: what [`Board::stops`] holds for the plain unit.
    #[inline(never)]
    pub fn work_out_stops(&self, cell: IVec2, dir: Dir) -> u64 {
        if self.is_plain_in(CellRect::new(cell, cell + dir.offset() * 64).grown(1)) {
            return self.fitted.stops.window(cell + dir.offset(), dir);
        }
        let corners_beside = |turn| {
            let walls = self.strip(cell + dir.turned(turn).offset(), dir, 66).walls;
            corners(self.rule(), [walls, walls >> 1, walls >> 2])
        };
        let own = self.strip(cell, dir, 65);
        ((own.walls | own.marks) >> 1 | corners_beside(-2) | corners_beside(2)) as u64
    }

    /// For `length` anchors from `first` on, whether the unit covers a wall there, and whether a mark.
    #[inline(never)]
    fn strip(&self, first: IVec2, dir: Dir, length: i32) -> Strip {
        let mut strip = self.strip_within_edges(first, dir, length);
        if self.is_astride(CellRect::new(first, first + dir.offset() * (length - 1)).grown(1)) {
            for (anchor, bit) in (0..length).map(|steps| (first + dir.offset() * steps, 1 << steps)) {
                if self.board.contains(anchor) && self.is_astride(anchor.into()) {
                    strip.walls = if self.fits_astride(anchor) { strip.walls & !bit } else { strip.walls | bit };
                    strip.marks |= bit;
                }
            }
        }
        strip
    }

    /// The same, as if the map did not wrap.
    #[inline(always)]
    fn strip_within_edges(&self, first: IVec2, dir: Dir, length: i32) -> Strip {
        let overhang = self.unit.overhang();
        let across = IVec2::ONE - dir.offset().abs();
        // Going backward, a footprint's first cell is its far end.
        let lead = first - dir.offset().min(IVec2::ZERO) * overhang;
        let marks = if self.unit.mask.opens_cells() { &self.board.marks_through_walls } else { &self.board.marks };
        let (mut lines, mut fenced) = (Strip::default(), 0);
        for line in 0..=overhang {
            let start = lead + across * line;
            if !self.board.bounds().contains(start * across + self.board.bounds().min * (1 - across)) {
                return Strip { walls: !0, marks: 0 };
            }
            for shift in (0..length + overhang).step_by(64) {
                let cell = start + dir.offset() * shift;
                let mask = self.unit.mask.window(cell, dir);
                let walls = self.masked_walls(cell, dir, mask);
                let marks = marks.as_ref().map_or(0, |marks| marks.window(cell, dir)) | mask.marks;
                lines.walls |= u128::from(walls) << shift;
                lines.marks |= u128::from(marks) << shift;
                if let Some(near) = self.board.near_barriers.as_ref().filter(|_| overhang > 0) {
                    fenced |= u128::from(near.window(cell, dir)) << shift;
                }
            }
        }
        let smear = |bits: u128| (0..=overhang).fold(0, |all, shift| all | bits >> shift);
        let mut strip = Strip { walls: smear(lines.walls), marks: smear(lines.marks) };
        let mut suspects = smear(fenced) & !strip.walls & !(u128::MAX << length);
        while suspects != 0 {
            let bit = suspects.trailing_zeros();
            strip.walls |= u128::from(self.straddles_barrier(first + dir.offset() * bit as i32)) << bit;
            suspects &= suspects - 1;
        }
        strip
    }

    /// Whether a wall or a fence runs through the cells that the unit covers.
    pub(super) fn straddles_barrier(&self, anchor: IVec2) -> bool {
        let is_closed = |cell, dir| self.board.edges(self.board.topology.wrapped(anchor, cell)).closed.contains(dir);
        let body = self.unit.footprint(anchor);
        body.cells().any(|cell| {
            [Dir::POS_X, Dir::POS_Y].into_iter().any(|dir| {
                let next = cell + dir.offset();
                body.contains(next) && is_closed(cell, dir) && is_closed(next, dir.turned(4))
            })
        })
    }
}
