//! Which paths pass where, so that an edit is held only to those near it.

use foldhash::HashMap;
use glam::{I8Vec2, IVec2};

use crate::{
    geometry::{
        line::{Line, comes_near},
        rect::CellRect,
    },
    model::{
        path::{Path, Travel},
        unit::Unit,
    },
};

/// Legs are listed by sector. A sector is 2 to the power of this many cells a side.
const SECTOR_BITS: i32 = 6;
/// A longer leg is listed in pieces, so that its ends fit in a byte.
const LONGEST_LEG: i32 = 60;
/// The low bits of a [`Filing`], which count how often its slot has been used.
const USE_BITS: u32 = 8;

/// Names one path in a [`PathIndex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Filing(u32);

impl Filing {
    fn slot(self) -> usize {
        (self.0 >> USE_BITS) as usize
    }
}

/// A straight stretch of a path. Its ends count from the first cell of the sector that lists it.
#[derive(Clone, Copy, Debug)]
struct Listing {
    filing: Filing,
    ends: [I8Vec2; 2],
}

/// Paths by place, each with its owner. It may name a path that is not near, but never leaves one out.
#[derive(Debug)]
pub struct PathIndex<Owner> {
    /// A path that has been removed stays listed until its sector's list is full.
    sectors: HashMap<IVec2, Vec<Listing>>,
    slots: Vec<(Filing, Option<Owner>)>,
    free: Vec<Filing>,
    /// How far from a listed leg an edit can matter: for the biggest unit, and for a smoothed line.
    margin: i32,
}

impl<Owner> Default for PathIndex<Owner> {
    fn default() -> Self {
        Self { sectors: HashMap::default(), slots: Vec::new(), free: Vec::new(), margin: 0 }
    }
}

impl<Owner: Copy> PathIndex<Owner> {
    /// Lists a path that `unit` walks.
    pub fn insert(&mut self, owner: Owner, path: &Path, unit: &Unit) -> Filing {
        let filing = self.free.pop().unwrap_or_else(|| {
            let new = Filing((self.slots.len() as u32) << USE_BITS);
            self.slots.push((new, None));
            new
        });
        self.slots[filing.slot()] = (filing, Some(owner));

        // A goal such as "next to" depends on the cells around the end too.
        self.list(filing, path.end() - 1, path.end() + 1);
        self.list(filing, path.end() + IVec2::new(1, -1), path.end() + IVec2::new(-1, 1));
        self.margin = self.margin.max(unit.overhang());
        for [from, to] in path.waypoints().array_windows().filter(|[_, to]| to.travel == Travel::Walk) {
            let (along, pieces) = (to.cell - from.cell, 1 + from.cell.chebyshev_distance(to.cell) as i32 / LONGEST_LEG);
            self.margin = self.margin.max(unit.overhang() + 2 * i32::from(!Line::follows_grid(along)));
            (0..pieces).for_each(|piece| {
                self.list(filing, from.cell + along * piece / pieces, from.cell + along * (piece + 1) / pieces)
            });
        }
        for ends in path.waypoints().array_windows().filter(|[_, to]| to.travel == Travel::Link) {
            ends.iter().for_each(|end| self.list(filing, end.cell, end.cell));
        }
        filing
    }

    fn list(&mut self, filing: Filing, from: IVec2, to: IVec2) {
        for sector in CellRect::new(from, to).in_blocks(SECTOR_BITS).cells() {
            let listings = self.sectors.entry(sector).or_default();
            if listings.len() == listings.capacity() {
                listings
                    .retain(|old| matches!(self.slots[old.filing.slot()], (current, Some(_)) if current == old.filing));
                listings.reserve_exact(16 + listings.len() / 4);
            }
            listings.push(Listing { filing, ends: [from, to].map(|end| (end - (sector << SECTOR_BITS)).as_i8vec2()) });
        }
    }

    /// Forgets a path.
    pub fn remove(&mut self, filing: Filing) {
        if self.slots[filing.slot()].1.take().is_some() {
            self.free.push(Filing(filing.0 >> USE_BITS << USE_BITS | filing.0.wrapping_add(1) & ((1 << USE_BITS) - 1)));
        }
    }

    /// Tells `each` of the owners of the paths that touch `area`, some more than once. Returns the work that took.
    pub fn near(&self, area: CellRect, mut each: impl FnMut(Owner)) -> u64 {
        let (area, mut looks) = (area.grown(self.margin), 0);
        for (sector, listings) in
            area.in_blocks(SECTOR_BITS).cells().filter_map(|sector| Some((sector, self.sectors.get(&sector)?)))
        {
            let area = area.moved(-(sector << SECTOR_BITS));
            looks += listings.len() as u64;
            for listing in
                listings.iter().filter(|listing| comes_near(listing.ends[0].into(), listing.ends[1].into(), area))
            {
                if let (current, Some(owner)) = self.slots[listing.filing.slot()]
                    && current == listing.filing
                {
                    each(owner);
                }
            }
        }
        1 + looks / 4
    }
}
