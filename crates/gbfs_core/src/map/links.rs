//! The moves between cells that are not side by side in the sheet.
//!
//! A game adds links, such as stairs. Others are *implied* by the map and are not stored: the steps over a seam, and those
//! from one level of voxels to another. Searches treat all alike.

use glam::{IVec2, IVec3};

use super::{board::Board, steps::Move, view::View};
use crate::{
    geometry::{
        cost::STRAIGHT,
        direction::{Dir, DirSet},
        rect::CellRect,
    },
    model::{link::Link, path::Travel},
};

/// A link that the shape of the map implies, whatever stands on its cells.
#[derive(Clone, Copy)]
struct Implied {
    from: IVec2,
    to: IVec2,
    /// `None` straight up or down.
    dir: Option<Dir>,
    /// In levels.
    rise: i32,
}

/// Whether to look at the moves out of a cell, or at those into it.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Leaving,
    Entering,
}

/// Each method's cell must be on the map.
impl Board {
    #[inline]
    pub fn has_links(&self) -> bool {
        !self.links.is_empty() || self.implies_links()
    }

    #[inline]
    pub fn implies_links(&self) -> bool {
        self.topology.wrap.is_some() || self.voxels.is_some()
    }

    /// Whether a link may be implied out of a cell or into it.
    pub fn implies_link_at(&self, cell: IVec2) -> bool {
        let mut is_found = self.topology.is_on_seam(cell);
        for side in [Side::Leaving, Side::Entering] {
            self.between_levels(cell, side, |_| is_found = true);
        }
        is_found
    }

    fn over_seam(&self, cell: IVec2, side: Side, mut each: impl FnMut(Implied)) {
        for dir in DirSet::ALL.take_while(|_| self.topology.is_on_seam(cell)) {
            let other = self.topology.wrapped(cell, cell + dir.offset());
            if other != cell + dir.offset() && self.contains(other) {
                let (from, to, dir) =
                    if side == Side::Leaving { (cell, other, dir) } else { (other, cell, dir.turned(4)) };
                each(Implied { from, to, dir: Some(dir), rise: 0 });
            }
        }
    }

    fn between_levels(&self, cell: IVec2, side: Side, mut each: impl FnMut(Implied)) {
        let (topology, Some(voxels)) = (self.topology, &self.voxels) else { return };
        let own = topology.position(cell);
        if !voxels.holds(own) {
            return;
        }
        let mut offer = |other: IVec3, dir: Option<Dir>| {
            let ([from, to], dir) =
                if side == Side::Leaving { ([own, other], dir) } else { ([other, own], dir.map(|dir| dir.turned(4))) };
            if voxels.holds(other) && (dir.is_none() || voxels.joins(from, to)) {
                each(Implied { from: topology.cell(from), to: topology.cell(to), dir, rise: to.z - from.z });
            }
        };
        [IVec3::Z, IVec3::NEG_Z].into_iter().for_each(|rise| offer(own + rise, None));
        for dir in self.hexes.map_or(DirSet::STRAIGHT, |hexes| hexes.directions(cell)) {
            let column = topology.wrapped(IVec2::ZERO, own.truncate() + dir.offset());
            for rise in voxels.rises().filter(|&rise| rise != 0) {
                offer(column.extend(if side == Side::Leaving { own.z + rise } else { own.z - rise }), Some(dir));
            }
        }
    }

    /// The cells of an area where a link may start or end.
    pub fn link_ends_in(&self, area: CellRect) -> impl Iterator<Item = IVec2> {
        let (ends, area) = (self.link_ends.as_ref(), area.intersection(self.bounds()));
        ends.zip(area).into_iter().flat_map(|(ends, area)| ends.cells_in(area))
    }

    /// The open cells that a link joins to `cell`, either way.
    pub fn partners(&self, cell: IVec2) -> Vec<IVec2> {
        let (view, mut partners) = (View::plain(self), Vec::new());
        view.links_from(cell, |link| partners.push(link.cell));
        view.links_into(cell, |link| partners.push(link.cell));
        partners
    }

    /// The cells whose implied links an edit at `cell` may change.
    pub fn entrances_near(&self, cell: IVec2) -> Vec<IVec2> {
        let (topology, position) = (self.topology, self.topology.position(cell));
        let levels = self.voxels.as_ref().map_or(position.z..=position.z, |voxels| voxels.levels_near(position.z));
        let columns =
            topology.parts(topology.first.min, CellRect::from(position.truncate()).grown(1)).flat_map(CellRect::cells);
        let cells = columns.flat_map(|column| levels.clone().map(move |level| topology.cell(column.extend(level))));
        cells.take_while(|_| self.implies_links()).collect()
    }

    /// Both ends of each implied link out of `cell` that nothing between those bars.
    pub fn implied_links_from(&self, cell: IVec2, links: &mut Vec<[IVec2; 2]>) {
        View::plain(self).implied(cell, Side::Leaving, |link| links.push([link.from, link.to]));
    }
}

/// Each method's cell must be on the map.
impl<const PLAIN: bool> View<'_, PLAIN> {
    /// Every link from a cell to an open one.
    #[inline]
    pub fn links_from(&self, cell: IVec2, each: impl FnMut(Move)) {
        if self.board.is_link_end(cell) {
            self.links(cell, Side::Leaving, each);
        }
    }

    /// Every link from an open cell to this one.
    #[inline]
    pub fn links_into(&self, cell: IVec2, each: impl FnMut(Move)) {
        if self.board.is_link_end(cell) {
            self.links(cell, Side::Entering, each);
        }
    }

    /// That of the cheapest link from a cell to an open one.
    pub fn link_price(&self, from: IVec2, to: IVec2) -> Option<u64> {
        let mut least = None;
        self.links_from(from, |link| least = least.into_iter().chain((link.cell == to).then_some(link.price)).min());
        least
    }

    #[inline(never)]
    fn links(&self, cell: IVec2, side: Side, mut each: impl FnMut(Move)) {
        let mut take = |cell, price| each(Move { cell, price, length: 0, travel: Travel::Link });
        let far_end = |from, to| Some(if side == Side::Leaving { to } else { from }).filter(|&end| self.is_open(end));
        let mut take_stored =
            |link: Link| far_end(link.from, link.to).into_iter().for_each(|end| take(end, link.cost.0));
        match side {
            Side::Leaving => self.board.links.leaving(cell.into()).for_each(&mut take_stored),
            Side::Entering => self.board.links.entering(cell.into()).for_each(&mut take_stored),
        }
        if self.board.implies_links() {
            self.implied(cell, side, |Implied { from, to, dir, rise }| {
                let length =
                    dir.map_or(0, |dir| self.board.prices().step(dir)) + STRAIGHT * u64::from(rise.unsigned_abs());
                far_end(from, to).into_iter().for_each(|end| take(end, length * self.cost(to)));
            });
        }
    }

    /// Those that the corners and barriers on their way allow.
    fn implied(&self, cell: IVec2, side: Side, mut each: impl FnMut(Implied)) {
        let topology = self.board.topology;
        let mut take = |link @ Implied { from, dir, rise, .. }| {
            // A unit passes from one column to the next on the higher of the two levels.
            let from = if rise > 0 { topology.cell(topology.position(from) + IVec3::Z * rise) } else { from };
            let wrapped = |cell| topology.wrapped(from, cell);
            let joins = |dir: Dir| {
                self.board.joins(
                    self.rule(),
                    [from, from + dir.offset()],
                    |side| self.is_open(wrapped(side)),
                    |cell| self.edges(wrapped(cell)).closed,
                )
            };
            if dir.is_none_or(joins) {
                each(link);
            }
        };
        self.board.over_seam(cell, side, &mut take);
        self.board.between_levels(cell, side, take);
    }
}
