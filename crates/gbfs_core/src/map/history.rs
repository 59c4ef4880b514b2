//! What has changed on a grid, for whoever holds paths or fields of it.

use std::{collections::VecDeque, sync::Arc};

use crate::geometry::{digest::Digest, rect::CellRect};

/// A grid remembers one change for this many cells, within the next two limits.
const CELLS_PER_CHANGE: usize = 16;
const LEAST_REMEMBERED: usize = 1024;
const MOST_REMEMBERED: usize = 16_384;

/// One state of one grid. Equal versions mean an equal map.
///
/// A version is a hash of the map that the grid began as, and of each edit since. So a clone, a loaded save and another
/// peer's copy have the same version for as long as they get the same edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Version {
    origin: Digest,
    changes: u64,
    pub(crate) digest: Digest,
}

impl Version {
    /// Whether both are states of grids that began as the same map.
    pub fn is_same_grid(self, other: Self) -> bool {
        self.origin == other.origin
    }
}

/// Something that happened to some cells of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Change {
    /// Holds the cells that changed, and perhaps others. For a link, it is the entrance. A change near a seam
    /// comes once more, moved beyond the opposite edge.
    pub area: CellRect,
    /// What happened.
    pub kind: ChangeKind,
    /// Whether it may have joined two regions, for any class or size.
    pub(crate) joins_regions: bool,
}

/// What a [`Change`] means for paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ChangeKind {
    /// A wall, obstacle or barrier came, or a link or portal went: a path may be cut.
    Closed,
    /// A wall, obstacle or barrier went, or a link or portal came: there may be a new way.
    Opened,
    /// A cost or a kind of terrain changed.
    Repriced,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct History {
    version: Version,
    /// Each with the digest of the version before it, which tells this grid's past from that of a clone.
    recent: Arc<VecDeque<(Digest, Change)>>,
}

impl History {
    pub fn new(map: Digest) -> Self {
        Self { version: Version { origin: map, changes: 0, digest: map }, recent: Arc::default() }
    }

    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    /// The changes after `version`, oldest first, if it is in this grid's past and they are all remembered.
    pub fn since(&self, version: Version) -> Option<impl ExactSizeIterator<Item = Change> + Clone + '_> {
        let missed = self.version.changes.checked_sub(version.changes)?;
        let first = (self.recent.len() as u64).checked_sub(missed)? as usize;
        let digest = self.recent.get(first).map_or(self.version.digest, |&(before, _)| before);
        (digest == version.digest).then(|| self.recent.range(first..).map(|&(_, change)| change))
    }

    /// `contents` stands for what the changed area holds now.
    pub fn record(&mut self, change: Change, contents: Digest, cells: usize) {
        let recent = Arc::make_mut(&mut self.recent);
        if recent.len() >= (cells / CELLS_PER_CHANGE).clamp(LEAST_REMEMBERED, MOST_REMEMBERED) {
            recent.pop_front();
        }
        recent.push_back((self.version.digest, change));
        self.count(contents);
    }

    /// Records a change to everything.
    pub fn forget(&mut self, contents: Digest) {
        self.recent = Arc::default();
        self.count(contents);
    }

    fn count(&mut self, contents: Digest) {
        self.version.changes += 1;
        self.version.digest = self.version.digest.and(contents.0);
    }
}
