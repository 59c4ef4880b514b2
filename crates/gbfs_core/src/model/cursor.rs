//! Going along a path one cell at a time.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, Vec2};

use super::path::{Path, Travel, Waypoint};
use crate::geometry::{cost::Cost, line::Line};

/// One move to a neighbouring cell, or through a link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Step {
    /// The cell that it leaves.
    pub from: IVec2,
    /// The cell that it enters.
    pub to: IVec2,
    /// How it gets there.
    pub travel: Travel,
    /// Where to stand in that cell, in cells from its centre. It is zero except along a smoothed line.
    pub offset: Vec2,
}

impl Step {
    /// A move from centre to centre.
    pub fn new(from: IVec2, to: IVec2, travel: Travel) -> Self {
        Self { from, to, travel, offset: Vec2::ZERO }
    }
}

/// A place along a [`Path`]. The default is its start.
///
/// It borrows nothing, so it can be kept from frame to frame. Use it with one path only.
///
/// ```
/// use gbfs_core::{Grid, PathCursor, Unit, ivec2};
///
/// let grid = Grid::new(4, 1)?;
/// let path = grid.find_path(ivec2(0, 0), ivec2(3, 0))?;
/// let mut cursor = PathCursor::default();
/// while let Some(step) = cursor.advance(&path) {
///     assert!(grid.allows(step, &Unit::default()));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PathCursor {
    /// The waypoint at which `line` ends.
    pub(crate) waypoint: usize,
    pub(crate) line: Line,
}

impl Path {
    /// Every step, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> + '_ {
        let mut cursor = PathCursor::default();
        std::iter::from_fn(move || cursor.advance(self))
    }
}

impl PathCursor {
    /// Moves on by one step and returns it, or `None` at the path's end.
    pub fn advance(&mut self, path: &Path) -> Option<Step> {
        loop {
            let from = self.line.cell();
            let end = path.waypoints().get(self.waypoint)?.cell;
            if let Some(to) = self.line.next() {
                let start = path.waypoints()[self.waypoint - 1].cell;
                let offset = match Line::follows_grid(end - start) {
                    true => Vec2::ZERO,
                    false => (start - to).as_vec2() + (end - start).as_vec2() * self.line.share_done(),
                };
                return Some(Step { from, to, travel: Travel::Walk, offset });
            }
            let next = path.waypoints().get(self.waypoint + 1)?;
            self.waypoint += 1;
            if next.travel == Travel::Link {
                return Some(Step::new(end, next.cell, Travel::Link));
            }
            self.line = Line::new(end, next.cell);
        }
    }

    /// The waypoints that it has not come to yet.
    pub fn waypoints_ahead<'a>(&self, path: &'a Path) -> &'a [Waypoint] {
        path.waypoints().get(self.waypoint + usize::from(self.is_at_waypoint())..).unwrap_or_default()
    }

    /// The cost of the rest of the path. Within a straight stretch it is shared out by length.
    pub fn remaining_cost(&self, path: &Path) -> Cost {
        let Some(end) = path.waypoints().get(self.waypoint) else { return Cost::ZERO };
        let stretch = end.cost.0 - path.waypoints()[self.waypoint.saturating_sub(1)].cost.0;
        let ahead = stretch as f64 * f64::from(1.0 - self.line.share_done());
        Cost(path.cost().0 - end.cost.0 + ahead.round() as u64)
    }

    fn is_at_waypoint(&self) -> bool {
        { self.line }.next().is_none()
    }
}
