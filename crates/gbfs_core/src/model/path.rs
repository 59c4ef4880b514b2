//! What a search returns.

#[cfg(feature = "serde")]
mod save;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::{clearance::Clearance, points::TurnEnd, unit::Unit, work::Work};
use crate::geometry::{cost::Cost, line::Line, rect::CellRect};

/// How a unit gets to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Travel {
    /// Over the ground.
    Walk,
    /// Through a [`Link`](crate::Link), over the seam of a map that wraps, or to another level of voxels.
    Link,
}

/// A cell where a path starts, turns, takes or leaves a link, or ends. On hexes, every cell is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Waypoint {
    /// Where it is.
    pub cell: IVec2,
    /// How the path gets here from the waypoint before: in a straight line, or by a link.
    pub travel: Travel,
    /// The path's cost from its start to here.
    pub cost: Cost,
}

impl Waypoint {
    #[inline]
    pub(crate) fn walked_to(cell: IVec2, cost: u64) -> Self {
        Self { cell, travel: Travel::Walk, cost: Cost(cost) }
    }
}

/// A path across a grid, with its exact cost and the work that it took to find.
///
/// It stores only its waypoints, so even a long path takes little memory. [`Path::cells`] lists every cell.
///
/// ```
/// use gbfs_core::{Grid, ivec2};
///
/// let path = Grid::from_ascii("...\n##.")?.find_path(ivec2(0, 0), ivec2(2, 1))?;
/// assert_eq!(path.cells(), [ivec2(0, 0), ivec2(1, 0), ivec2(2, 0), ivec2(2, 1)]);
/// assert_eq!(path.waypoints().len(), 3);
/// assert_eq!(path.cost().in_cells(), 3.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "save::SavedPath", into = "save::SavedPath")
)]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Path {
    /// Never empty.
    waypoints: Vec<Waypoint>,
    pub(crate) bounds: CellRect,
    pub(crate) work: Work,
    pub(crate) ending: Ending,
    pub(crate) snapped_start: bool,
    pub(crate) goal_index: Option<usize>,
    /// What its smoothed lines keep from walls.
    pub(crate) clearance: Clearance,
    pub(crate) unit: Unit,
    pub(crate) turns: Vec<TurnEnd>,
}

/// Where a path ends, compared with the goal that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub(crate) enum Ending {
    AtGoal,
    Snapped,
    Partial,
}

impl Path {
    /// Takes a path that is not empty.
    pub(crate) fn new(waypoints: &[Waypoint], unit: &Unit, work: Work) -> Self {
        let bounds = CellRect::around(waypoints.iter().map(|waypoint| waypoint.cell)).unwrap_or_default();
        Self {
            waypoints: waypoints.to_vec(),
            bounds,
            work,
            ending: Ending::AtGoal,
            snapped_start: false,
            goal_index: None,
            clearance: Clearance::NONE,
            unit: unit.clone(),
            turns: Vec::new(),
        }
    }

    /// The turning points, with the start first and the end last.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// Lists every cell, both ends included. Each is one legal step or one link from the one before.
    pub fn cells(&self) -> Vec<IVec2> {
        let segments = || self.waypoints.array_windows().map(|[from, to]| (from.cell, to.cell, to.travel));
        let length = |(from, to, travel): (IVec2, IVec2, _)| match travel {
            Travel::Walk => (to - from).abs().max_element() as usize,
            Travel::Link => 1,
        };
        let mut cells = Vec::with_capacity(1 + Line::SPARE + segments().map(length).sum::<usize>());
        cells.push(self.start());
        for (from, to, travel) in segments() {
            match travel {
                Travel::Walk => Line::append(from, to, &mut cells),
                Travel::Link => cells.push(to),
            }
        }
        cells
    }

    /// The first cell.
    pub fn start(&self) -> IVec2 {
        self.waypoints[0].cell
    }

    /// The last cell.
    pub fn end(&self) -> IVec2 {
        self.last().cell
    }

    /// Returns the path's total cost, on the map as it was at the time of the search.
    pub fn cost(&self) -> Cost {
        self.last().cost
    }

    /// The unit that it was found for.
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// The work it took to find.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Whether it stops short of a goal that it could not reach.
    pub fn is_partial(&self) -> bool {
        self.ending == Ending::Partial
    }

    /// Whether the start was blocked, and the path begins on the nearest floor.
    pub fn snapped_start(&self) -> bool {
        self.snapped_start
    }

    /// Whether the goal was blocked, and the path ends on the nearest floor that can be reached.
    pub fn snapped_goal(&self) -> bool {
        self.ending == Ending::Snapped
    }

    /// For a goal with a list of cells, returns the index of the cell that the path ends on or next to.
    pub fn goal_index(&self) -> Option<usize> {
        self.goal_index
    }

    /// For a query with [movement points](crate::PathQuery::with_movement_points), where each turn ends. The last is the path's end.
    pub fn turn_ends(&self) -> &[TurnEnd] {
        &self.turns
    }

    /// The part that the unit walks in the present turn. Without movement points, that is all of it.
    #[must_use]
    pub fn first_turn(&self) -> Self {
        let [end, _, ..] = self.turns[..] else { return self.clone() };
        let mut waypoints = vec![self.waypoints[0]];
        let mut steps = 0;
        for [from, to] in self.waypoints.array_windows() {
            let length = if to.travel == Travel::Link { 1 } else { from.cell.chebyshev_distance(to.cell) as usize };
            if steps < end.steps {
                waypoints.push(if steps + length < end.steps {
                    *to
                } else {
                    Waypoint { cell: end.cell, cost: end.cost, ..*to }
                });
            }
            steps += length;
        }
        Self { turns: vec![end], ..Self::new(&waypoints, &self.unit, self.work) }
    }

    fn last(&self) -> &Waypoint {
        &self.waypoints[self.waypoints.len() - 1]
    }
}

/// Adds a waypoint to a path, in place of the last one if the path goes straight on through that.
#[inline]
pub(crate) fn extend_waypoints(waypoints: &mut Vec<Waypoint>, next: Waypoint) {
    match waypoints.as_mut_slice() {
        [.., last] if last.cell == next.cell => {}
        [.., before, last] if goes_straight(before, last, &next) => *last = next,
        _ => waypoints.push(next),
    }
}

/// Lines at other angles are never joined, since each is priced by its own dearest cell.
#[inline]
pub(crate) fn goes_straight(before: &Waypoint, last: &Waypoint, next: &Waypoint) -> bool {
    let (one, other) = (last.cell - before.cell, next.cell - last.cell);
    one.signum() == other.signum()
        && last.travel == Travel::Walk
        && next.travel == Travel::Walk
        && Line::follows_grid(one)
        && Line::follows_grid(other)
}
