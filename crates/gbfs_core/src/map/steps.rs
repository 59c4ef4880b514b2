//! The steps and links that a unit may take.

use glam::{IVec2, ivec2};

use super::{barriers::Edges, board::Board, view::View};
use crate::{
    geometry::{
        direction::{Around, Dir, DirSet},
        rect::CellRect,
        rule::Diagonals,
        score::Score,
    },
    model::path::Travel,
};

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
    /// The score of a way with this move added, where the shorter of equally cheap ways is the better.
    #[inline]
    pub fn added_to(self, score: Score) -> Score {
        score.plus(self.price, self.length)
    }
}

impl Board {
    /// Whether a step or a look may go from a cell to one of the eight around it, whatever those two hold.
    ///
    /// `is_open` is asked of the cells at the sides of a diagonal, and `shut` for the edges that can't be crossed.
    #[inline]
    pub fn joins(
        &self,
        rule: Diagonals,
        [from, to]: [IVec2; 2],
        is_open: impl Fn(IVec2) -> bool,
        shut: impl Fn(IVec2) -> DirSet,
    ) -> bool {
        let crosses = |from, to: IVec2| self.barriers.is_empty() || !shut(from).contains(Dir::toward(to - from));
        if let Some(hexes) = self.hexes {
            return hexes.directions(from).contains(Dir::toward(to - from)) && crosses(from, to);
        }
        if from.x == to.x || from.y == to.y {
            return crosses(from, to);
        }
        let sides = [ivec2(from.x, to.y), ivec2(to.x, from.y)];
        let [one, other] = sides.map(|side| crosses(from, side) && crosses(side, to));
        (one || other) && rule.passes(one && is_open(sides[0]), other && is_open(sides[1]))
    }
}

/// Each method's cell must be on the map.
impl<const PLAIN: bool> View<'_, PLAIN> {
    /// Whether the unit may step from a cell to one of the eight around it.
    #[inline]
    pub fn allows_step(&self, from: IVec2, to: IVec2) -> bool {
        self.is_open(to) && self.joins(from, to)
    }

    #[inline]
    fn joins(&self, from: IVec2, to: IVec2) -> bool {
        self.board.joins(self.rule(), [from, to], |side| self.is_open(side), |anchor| self.edges(anchor).closed)
    }

    /// The edges of an anchor. A big unit's step is closed if that of any cell under it is.
    pub fn edges(&self, anchor: IVec2) -> Edges {
        if self.is_plain() || self.board.contains(anchor) && !self.may_be_near_barrier(anchor) {
            return self.board.edges(anchor);
        }
        let covered = self.covered(anchor).flat_map(CellRect::cells);
        Edges {
            closed: covered.fold(DirSet::NONE, |all, cell| all | self.board.edges(cell).closed),
            ..Edges::default()
        }
    }

    /// The legal steps out of a cell.
    #[inline(always)]
    pub fn exits(&self, cell: IVec2) -> DirSet {
        let around = self.around(cell);
        match self.board.hexes {
            _ if self.may_be_near_barrier(cell) => self.exits_near_barrier(cell, around),
            Some(hexes) => Diagonals::Always.exits(around).within(hexes.directions(cell)),
            None => self.rule().exits(around),
        }
    }

    #[inline(never)]
    fn exits_near_barrier(&self, cell: IVec2, around: Around) -> DirSet {
        Diagonals::Always.exits(around).filter(|dir| self.joins(cell, cell + dir.offset())).collect()
    }

    /// The directions of the open cells from which a step leads to `cell`, if that is open.
    #[inline(always)]
    pub fn entries(&self, cell: IVec2) -> DirSet {
        if !self.may_be_near_barrier(cell) {
            return self.exits(cell);
        }
        let open = Diagonals::Always.exits(self.around(cell));
        open.filter(|dir| self.joins(cell + dir.offset(), cell)).collect()
    }

    #[inline]
    pub fn may_be_near_barrier(&self, cell: IVec2) -> bool {
        let Some(near) = &self.board.near_barriers else { return false };
        if self.is_plain() {
            return near.get(cell);
        }
        // A step may lead to an anchor that is astride the seam, or past one.
        if self.is_astride(CellRect::new(cell, cell + 1)) {
            return true;
        }
        let rows = (cell.y..=cell.y + self.unit.overhang()).take_while(|&y| y <= self.board.bounds().max.y);
        rows.fold(0, |any, y| any | near.window(cell.with_y(y), Dir::POS_X)) << (63 - self.unit.overhang()) != 0
    }

    /// Every step and link out of an open cell.
    #[inline]
    pub fn moves_from(&self, cell: IVec2, mut each: impl FnMut(Move)) {
        for dir in self.exits(cell) {
            each(self.step(cell, dir, self.cost(cell + dir.offset())));
        }
        self.links_from(cell, each);
    }

    /// Every step and link into an open cell.
    #[inline]
    pub fn moves_into(&self, cell: IVec2, mut each: impl FnMut(Move)) {
        let cost = self.cost(cell);
        self.entries(cell).for_each(|dir| each(self.step(cell, dir, cost)));
        self.links_into(cell, each);
    }

    #[inline]
    fn step(&self, cell: IVec2, dir: Dir, cost: u64) -> Move {
        let length = if self.board.hexes.is_some() { Dir::POS_X.length() } else { dir.length() };
        Move { cell: cell + dir.offset(), price: self.board.prices().step(dir) * cost, length, travel: Travel::Walk }
    }

    /// The least that the way from `cell` to `area` can cost, if it takes no link but those over a seam.
    pub fn least_price(&self, cell: IVec2, area: CellRect) -> u64 {
        let (Board { topology, hexes, .. }, prices) = (self.board, self.lowest_prices());
        topology.separation(*hexes, cell, topology.volume(area), |cell, area| prices.between(*hexes, cell, area)).0
    }
}
