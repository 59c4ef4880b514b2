//! Jumps between cells that are not neighbours.

use std::collections::BTreeMap;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, ivec2};

use crate::geometry::{cost::Cost, rect::CellRect};

/// A jump from one cell to another: stairs, a ladder, a teleporter.
///
/// Its cost is the whole price of the jump; the cell that it lands on is not charged. It can be
/// taken while the unit fits at both ends.
///
/// ```
/// use gbfs_core::{Grid, Link, ivec2};
///
/// let mut grid = Grid::from_ascii("..#..")?;
/// grid.add_link(Link::two_way(ivec2(1, 0), ivec2(3, 0), 5))?;
/// assert_eq!(grid.find_path(ivec2(0, 0), ivec2(4, 0))?.cost().in_cells(), 7.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Link {
    pub(crate) from: IVec2,
    pub(crate) to: IVec2,
    pub(crate) cost: Cost,
    two_way: bool,
}

impl Link {
    /// The most that a link may cost, in cells.
    pub const MAX_COST: u32 = 65_535;

    /// A link that leads from `from` to `to` only.
    pub fn one_way(from: IVec2, to: IVec2, cost: impl Into<Cost>) -> Self {
        Self { from, to, cost: cost.into(), two_way: false }
    }

    /// A link that leads both ways, at the same cost. A grid keeps it as two one-way links.
    pub fn two_way(a: IVec2, b: IVec2, cost: impl Into<Cost>) -> Self {
        Self { two_way: true, ..Self::one_way(a, b, cost) }
    }

    /// Where it starts.
    pub fn entrance(self) -> IVec2 {
        self.from
    }

    /// Where it lands.
    pub fn exit(self) -> IVec2 {
        self.to
    }

    /// The price of taking it.
    pub fn cost(self) -> Cost {
        self.cost
    }

    pub(crate) fn is_valid(self) -> bool {
        self.from != self.to && self.cost > Cost::ZERO && self.cost <= Self::MAX_COST.into()
    }

    /// The one or two one-way links that this one stands for.
    pub(crate) fn ways(self) -> impl Iterator<Item = Self> {
        let back = self.two_way.then(|| Self::one_way(self.to, self.from, self.cost));
        std::iter::once(Self::one_way(self.from, self.to, self.cost)).chain(back)
    }
}

/// Both ends of a link as `[y, x, y, x]`, so that the links along a row sort together.
type Key = [i32; 4];

fn key(near: IVec2, far: IVec2) -> Key {
    [near.y, near.x, far.y, far.x]
}

/// A grid's one-way links, to be looked up by either end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Links {
    by_entrance: BTreeMap<Key, Link>,
    by_exit: BTreeMap<Key, Link>,
    /// How many have no link that leads back.
    one_way: usize,
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_entrance.is_empty()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.by_entrance.len()
    }

    pub fn has_one_way(&self) -> bool {
        self.one_way > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Link> + Clone + '_ {
        self.by_entrance.values().copied()
    }

    pub fn get(&self, from: IVec2, to: IVec2) -> Option<Link> {
        self.by_entrance.get(&key(from, to)).copied()
    }

    pub fn insert(&mut self, link: Link) {
        self.remove(link.from, link.to);
        self.one_way = if self.get(link.to, link.from).is_some() { self.one_way - 1 } else { self.one_way + 1 };
        self.by_entrance.insert(key(link.from, link.to), link);
        self.by_exit.insert(key(link.to, link.from), link);
    }

    pub fn remove(&mut self, from: IVec2, to: IVec2) {
        if self.by_entrance.remove(&key(from, to)).is_some() {
            self.by_exit.remove(&key(to, from));
            self.one_way = if self.get(to, from).is_some() { self.one_way + 1 } else { self.one_way - 1 };
        }
    }

    pub fn leaving(&self, cell: IVec2) -> impl Iterator<Item = Link> + '_ {
        along_row(&self.by_entrance, cell, cell.x)
    }

    pub fn entering(&self, cell: IVec2) -> impl Iterator<Item = Link> + '_ {
        along_row(&self.by_exit, cell, cell.x)
    }

    /// The links that start in `area`.
    pub fn leaving_area(&self, area: CellRect) -> impl Iterator<Item = Link> + '_ {
        in_area(&self.by_entrance, area)
    }

    /// The links that end in `area`.
    pub fn entering_area(&self, area: CellRect) -> impl Iterator<Item = Link> + '_ {
        in_area(&self.by_exit, area)
    }

    /// The far ends of all links, either way, that touch `cell`.
    pub fn partners(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + '_ {
        self.leaving_area(cell.into()).map(Link::exit).chain(self.entering_area(cell.into()).map(Link::entrance))
    }
}

fn along_row(links: &BTreeMap<Key, Link>, first: IVec2, last_x: i32) -> impl Iterator<Item = Link> + '_ {
    links.range(key(first, IVec2::MIN)..=key(ivec2(last_x, first.y), IVec2::MAX)).map(|(_, link)| *link)
}

fn in_area(links: &BTreeMap<Key, Link>, CellRect { min, max }: CellRect) -> impl Iterator<Item = Link> + '_ {
    (min.y..=max.y).take_while(|_| !links.is_empty()).flat_map(move |y| along_row(links, min.with_y(y), max.x))
}
