//! What stands between two neighbouring cells.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

/// A thin wall, a fence or a one-way step, on the edge between two neighbouring cells.
///
/// On squares, the cells must be side by side. A diagonal step counts as the two ways round its corner: the strict
/// rule needs both clear of barriers, and the others one. A big unit can't stand across a wall or a fence.
///
/// ```
/// use gbfs_core::{Barrier, Grid, ivec2};
///
/// let (top, foot) = (ivec2(0, 0), ivec2(1, 0));
/// let mut grid = Grid::new(2, 1)?;
/// grid.add_barrier(Barrier::one_way(top, foot))?;
/// assert!(grid.find_path(top, foot).is_ok());
/// assert!(grid.find_path(foot, top).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Barrier {
    cells: [IVec2; 2],
    kind: BarrierKind,
}

/// What a [`Barrier`] stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum BarrierKind {
    /// Steps and sight.
    Wall,
    /// Steps, but not sight.
    Fence,
    /// Steps from its second cell to its first.
    OneWay,
}

impl Barrier {
    /// A thin wall, which stops steps and sight.
    pub fn wall(a: IVec2, b: IVec2) -> Self {
        Self::new(a, b, BarrierKind::Wall)
    }

    /// A fence or a window, which stops steps but not sight.
    pub fn fence(a: IVec2, b: IVec2) -> Self {
        Self::new(a, b, BarrierKind::Fence)
    }

    /// A ledge or a conveyor, which can be crossed only from `from` to `to`.
    pub fn one_way(from: IVec2, to: IVec2) -> Self {
        Self::new(from, to, BarrierKind::OneWay)
    }

    pub(crate) fn new(a: IVec2, b: IVec2, kind: BarrierKind) -> Self {
        let is_turned = kind != BarrierKind::OneWay && (b.y, b.x) < (a.y, a.x);
        Self { cells: if is_turned { [b, a] } else { [a, b] }, kind }
    }

    /// The cells on its two sides. A one-way step leads from the first to the second.
    pub fn cells(self) -> [IVec2; 2] {
        self.cells
    }

    /// What it stops.
    pub fn kind(self) -> BarrierKind {
        self.kind
    }
}
