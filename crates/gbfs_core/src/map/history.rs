//! What has changed on a grid, for whoever holds paths or fields of it.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

use crate::geometry::rect::CellRect;

/// A grid remembers one change for this many cells, and at least the least.
const CELLS_PER_CHANGE: usize = 16;
const LEAST_REMEMBERED: usize = 1024;

/// One state of one grid. Equal versions mean an equal map.
///
/// A new grid, a clone and a loaded save each have an identity of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    identity: u64,
    changes: u64,
}

impl Version {
    /// Whether both are states of the same grid.
    pub fn is_same_grid(self, other: Self) -> bool {
        self.identity == other.identity
    }
}

/// Something that happened to some cells of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Holds the cells that changed, and perhaps others. For a link, it is the entrance.
    pub area: CellRect,
    /// What happened.
    pub kind: ChangeKind,
    /// Whether it may have joined two regions, for any class or size.
    pub(crate) joins_regions: bool,
}

/// What a [`Change`] means for paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// A wall, obstacle or barrier came, or a link or portal went: a path may be cut.
    Closed,
    /// A wall, obstacle or barrier went, or a link or portal came: there may be a new way.
    Opened,
    /// A cost or a kind of terrain changed.
    Repriced,
}

#[derive(Debug)]
pub(crate) struct History {
    version: Version,
    recent: VecDeque<Change>,
}

impl Default for History {
    fn default() -> Self {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let identity = NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed);
        Self { version: Version { identity, changes: 0 }, recent: VecDeque::new() }
    }
}

impl Clone for History {
    /// Starts afresh: two copies with different edits must never share a version.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl History {
    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    /// The changes after `version`, oldest first, if they are all remembered.
    pub fn since(&self, version: Version) -> Option<impl ExactSizeIterator<Item = Change> + Clone + '_> {
        let missed =
            self.version.changes.checked_sub(version.changes).filter(|_| self.version.is_same_grid(version))?;
        let known = (self.recent.len() as u64).checked_sub(missed)?;
        Some(self.recent.range(known as usize..).copied())
    }

    pub fn record(&mut self, change: Change, cells: usize) {
        if self.recent.len() >= LEAST_REMEMBERED.max(cells / CELLS_PER_CHANGE) {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.version.changes += 1;
    }

    /// Records a change to everything.
    pub fn forget(&mut self) {
        self.recent.clear();
        self.version.changes += 1;
    }
}
