//! Jumps between cells that are not neighbours.

use std::{collections::BTreeMap, sync::Arc};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, IVec3, UVec3};

use crate::geometry::{cost::Cost, rect::CellRect, topology::Topology};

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

/// Links by the cell at one of their ends. A clone shares each row until that is edited.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct ByCell(BTreeMap<i32, Arc<BTreeMap<[i32; 3], Link>>>);

impl ByCell {
    fn insert(&mut self, near: IVec2, far: IVec2, link: Link) {
        Arc::make_mut(self.0.entry(near.y).or_default()).insert([near.x, far.y, far.x], link);
    }

    fn remove(&mut self, near: IVec2, far: IVec2) -> Option<Link> {
        let row = Arc::make_mut(self.0.get_mut(&near.y)?);
        let link = row.remove(&[near.x, far.y, far.x]);
        if row.is_empty() {
            self.0.remove(&near.y);
        }
        link
    }

    fn iter(&self) -> impl Iterator<Item = Link> + Clone + '_ {
        self.0.values().flat_map(|row| row.values().copied())
    }

    fn in_area(&self, CellRect { min, max }: CellRect) -> impl Iterator<Item = Link> + '_ {
        let columns = move || [min.x, i32::MIN, i32::MIN]..=[max.x, i32::MAX, i32::MAX];
        self.0.range(min.y..=max.y).flat_map(move |(_, row)| row.range(columns()).map(|(_, link)| *link))
    }
}

/// A grid's one-way links, to be looked up by either end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Links {
    by_entrance: ByCell,
    by_exit: ByCell,
    /// *Stairs* lead to another level, and at most one cell to the side. These are the counts of each cost, by their offset.
    stairs: BTreeMap<[u32; 3], BTreeMap<Cost, u32>>,
    /// All others are *jumps*, which a distance can't allow for. These are by their exits.
    jumps: ByCell,
    jump_count: usize,
    /// How many have no link that leads back.
    one_way: usize,
}

impl Link {
    fn offset_as_stairs(self, topology: Topology) -> Option<[u32; 3]> {
        let offset = (topology.position(self.to) - topology.position(self.from)).abs().as_uvec3();
        (offset.z > 0 && offset.x.max(offset.y) <= 1).then_some(offset.into())
    }
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_entrance.0.is_empty()
    }

    pub fn has_one_way(&self) -> bool {
        self.one_way > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Link> + Clone + '_ {
        self.by_entrance.iter()
    }

    pub fn get(&self, from: IVec2, to: IVec2) -> Option<Link> {
        self.by_entrance.0.get(&from.y)?.get(&[from.x, to.y, to.x]).copied()
    }

    pub fn insert(&mut self, link: Link, topology: Topology) {
        self.remove(link.from, link.to, topology);
        self.one_way = if self.get(link.to, link.from).is_some() { self.one_way - 1 } else { self.one_way + 1 };
        self.by_entrance.insert(link.from, link.to, link);
        self.by_exit.insert(link.to, link.from, link);
        if let Some(offset) = link.offset_as_stairs(topology) {
            *self.stairs.entry(offset).or_default().entry(link.cost).or_default() += 1;
        } else {
            self.jumps.insert(link.to, link.from, link);
            self.jump_count += 1;
        }
    }

    pub fn remove(&mut self, from: IVec2, to: IVec2, topology: Topology) {
        let Some(link) = self.by_entrance.remove(from, to) else { return };
        self.by_exit.remove(to, from);
        self.one_way = if self.get(to, from).is_some() { self.one_way + 1 } else { self.one_way - 1 };
        if let Some(costs) = link.offset_as_stairs(topology).and_then(|offset| self.stairs.get_mut(&offset)) {
            let others = costs.remove(&link.cost).unwrap_or(1) - 1;
            costs.extend((others > 0).then_some((link.cost, others)));
            self.stairs.retain(|_, costs| !costs.is_empty());
        } else {
            self.jumps.remove(to, from);
            self.jump_count -= 1;
        }
    }

    /// The links that start in `area`.
    pub fn leaving(&self, area: CellRect) -> impl Iterator<Item = Link> + '_ {
        self.by_entrance.in_area(area)
    }

    /// The links that end in `area`.
    pub fn entering(&self, area: CellRect) -> impl Iterator<Item = Link> + '_ {
        self.by_exit.in_area(area)
    }

    /// For each offset that stairs have, the least that they cost.
    pub fn cheapest_stairs(&self) -> impl Iterator<Item = (IVec3, u64)> + '_ {
        self.stairs
            .iter()
            .filter_map(|(&offset, costs)| Some((UVec3::from(offset).as_ivec3(), costs.first_key_value()?.0.0)))
    }

    #[inline]
    pub fn jump_count(&self) -> usize {
        self.jump_count
    }

    pub fn jumps(&self) -> impl Iterator<Item = Link> + '_ {
        self.jumps.iter()
    }

    pub fn jumps_into(&self, area: CellRect) -> impl Iterator<Item = Link> + '_ {
        self.jumps.in_area(area)
    }
}
