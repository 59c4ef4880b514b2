//! Counting a search's work, and watching it.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use crate::geometry::rect::CellRect;

/// The units that taking a cell off an open list stands for.
pub(crate) const EXPAND_UNITS: u64 = 12;
/// The units that offering a cell to an open list stands for.
pub(crate) const OPEN_UNITS: u64 = 4;

/// How much a search did. It is counted, not timed, so it is the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Work {
    /// How many cells the search went on from.
    pub expanded: u64,
    /// All of its work, in the units that budgets use. One unit is about one read of 64 cells.
    pub units: u64,
}

/// Something that a watched search did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visit {
    /// It put this cell on its frontier.
    Opened(IVec2),
    /// It went on from this cell.
    Expanded(IVec2),
    /// It jumped over these cells, which lie in a row or a column.
    Scanned(CellRect),
}

/// Whoever is told of visits. `()` is nobody, and compiles to nothing.
pub(crate) trait Watcher {
    fn see(&mut self, visit: impl FnOnce() -> Visit);
}

impl Watcher for () {
    #[inline]
    fn see(&mut self, _: impl FnOnce() -> Visit) {}
}

impl Watcher for &mut dyn FnMut(Visit) {
    fn see(&mut self, visit: impl FnOnce() -> Visit) {
        self(visit());
    }
}

/// The work done so far, and the count at which to pause.
#[derive(Debug)]
pub(crate) struct Meter<W = ()> {
    pub work: Work,
    pub limit: u64,
    pub watcher: W,
}

impl Meter {
    pub fn up_to(limit: u64) -> Self {
        Self { work: Work::default(), limit, watcher: () }
    }
}

impl<W: Watcher> Meter<W> {
    #[inline]
    pub fn has_work_left(&self) -> bool {
        self.work.units < self.limit
    }

    #[inline]
    pub fn charge(&mut self, units: u64) {
        self.work.units += units;
    }

    #[inline]
    pub fn expanded(&mut self, cell: impl FnOnce() -> IVec2) {
        self.expanded_for(EXPAND_UNITS, cell);
    }

    #[inline]
    pub fn expanded_for(&mut self, units: u64, cell: impl FnOnce() -> IVec2) {
        self.work.expanded += 1;
        self.charge(units);
        self.watcher.see(|| Visit::Expanded(cell()));
    }
}
