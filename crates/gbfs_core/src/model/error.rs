//! What can go wrong, and why.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, UVec2, UVec3};
use thiserror::Error;

use super::{
    class::TerrainKind,
    link::Link,
    portal::{FloorId, Portal},
    setting::Setting,
    work::Work,
};
use crate::geometry::limits::{
    MAX_CELLS, MAX_CLASSES, MAX_COORDINATE, MAX_GROUP, MAX_PORTALS, MAX_PREPARED, MAX_SIDE, MAX_UNIT_SIZE,
};

/// Why a grid could not be made or edited. A refused edit changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum GridError {
    /// The size is zero or past the limits.
    #[error(
        "a map of {}x{} is not possible: each side must be 1 to {} cells, with at most {} cells in all",
        .0.x, .0.y, MAX_SIDE, MAX_CELLS
    )]
    Size(UVec2),
    /// The cell is not on the map.
    #[error("cell {0} is outside the map")]
    OutOfBounds(IVec2),
    /// The cell was given a cost of 0.
    #[error("cell {0} costs 0: costs run from 1 to 255")]
    ZeroCost(IVec2),
    /// The diagonal's cost is out of range.
    #[error("a diagonal step cannot cost {0}: it must be from 1 to 2")]
    DiagonalCost(f64),
    /// A link's cost is out of range, or both its ends are one cell.
    #[error("a link must join two different cells and cost more than 0, at most {}", Link::MAX_COST)]
    Link(Link),
    /// ASCII art holds a symbol with no meaning.
    #[error("line {line}, column {column}: unknown symbol {symbol:?} (use . # @ or 1 to 9)")]
    #[non_exhaustive]
    Symbol {
        /// Counted from 1.
        line: usize,
        /// Counted from 1.
        column: usize,
        /// What stands there.
        symbol: char,
    },
    /// A row of ASCII art is not as long as the first.
    #[error("line {line} has {found} cells, but the first row has {expected}")]
    #[non_exhaustive]
    Ragged {
        /// Counted from 1.
        line: usize,
        /// The cells in this row.
        found: usize,
        /// The cells in the first row.
        expected: usize,
    },
    /// A corner of the map would lie too far from cell (0, 0).
    #[error("cell {0} is too far out: coordinates run from -{max} to {max}", max = MAX_COORDINATE)]
    TooFarOut(IVec2),
    /// The two cells of a barrier share no edge.
    #[error("cells {0} and {1} share no edge, so no barrier can stand between them")]
    NoSharedEdge(IVec2, IVec2),
    /// A class was given a cost of 0 for this kind.
    #[error("terrain kind {} costs 0: costs run from 1 to 255", .0.0)]
    ZeroKindCost(TerrainKind),
    /// The grid has as many classes as it can have.
    #[error("a map can have up to {MAX_CLASSES} classes of unit")]
    TooManyClasses,
    /// The grid is prepared for as many big units as it can be.
    #[error("a map can be prepared for up to {MAX_PREPARED} kinds of big unit")]
    TooManyPrepared,
    /// The grid can't be prepared for a unit that its queries refuse.
    #[error(transparent)]
    Unit(#[from] Refusal),
    /// A portal's cost is out of range, or its grid has no floor number, or the one that it leads to.
    #[error(
        "a portal must lead from a map with a floor number to another floor, and cost more than 0, at most {}",
        Link::MAX_COST
    )]
    Portal(Portal),
    /// The grid has as many portals as it can have.
    #[error(
        "a map can have up to {MAX_PORTALS} portals: for more stairs, make one grid with levels, and join those by links"
    )]
    TooManyPortals,
    /// The levels are empty, or past the limits.
    #[error("{} levels of {}x{} are not possible: with a margin of 2 or 3 cells to each, they may have {MAX_CELLS} cells in all", .0.z, .0.x, .0.y)]
    Levels(UVec3),
    /// A map of this size can't wrap so.
    #[error("a map of {}x{} cannot wrap so: it needs 3 cells from seam to seam, and an even number of staggered lines of hexes", .0.x, .0.y)]
    Wrap(UVec2),
    /// The map has levels or wraps, and was asked to change its bounds or its seams.
    #[error("a map that has levels or wraps keeps its bounds and its seams")]
    FixedShape,
    /// A [`Locomotion`](crate::Locomotion) is out of range.
    #[error("a unit must be 1 to 32 blocks high, and may climb and drop up to 32")]
    Locomotion,
    /// A block was set on a map that has none.
    #[error("the map is not made of voxels")]
    NoVoxels,
    /// A tile was set on a map that is made of voxels.
    #[error("the tiles of a voxel map follow from its blocks: set a block, or for costs an overlay")]
    Voxels,
}

/// A search that gave no path: why, and how much work it took to know.
#[derive(Clone, Debug, Error, PartialEq)]
#[error("{reason}")]
pub struct PathError {
    pub(crate) reason: Failure,
    pub(crate) work: Work,
}

impl PathError {
    /// Why there is no path.
    pub fn reason(&self) -> &Failure {
        &self.reason
    }

    /// The work done.
    pub fn work(&self) -> Work {
        self.work
    }
}

impl From<Failure> for PathError {
    fn from(reason: Failure) -> Self {
        Self { reason, work: Work::default() }
    }
}

/// Why there is no path, range or field.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Failure {
    /// The unit does not fit where it starts.
    #[error("the start is blocked")]
    StartBlocked,
    /// The goal has no cell where the unit fits.
    #[error("the goal is blocked")]
    GoalBlocked,
    /// The start or a goal is not on the map.
    #[error("the start or goal is outside the map")]
    OutOfBounds,
    /// No way leads to the goal.
    #[error("the goal is unreachable")]
    Unreachable,
    /// The classic greedy walk got stuck after walking these cells. There may be a path all the same.
    #[error("the walk ran into a dead end")]
    DeadEnd(Vec<IVec2>),
    /// The query's budget ran out. There may be a path all the same.
    #[error("the search went over its budget")]
    OverBudget,
    /// The query cannot be run as it stands.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// What is wrong with a query.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Refusal {
    /// [`Goal::AnyOf`](crate::Goal::AnyOf) lists no cell.
    #[error("the list of goals is empty")]
    NoGoals,
    /// The bound of [`Search::Bounded`](crate::Search::Bounded) is below 1 or not a number.
    #[error("a bound of {0} is not possible: it must be at least 1")]
    Bound(f32),
    /// The unit's size is out of range.
    #[error("a unit of size {0} is not possible: sizes run from 1 to {MAX_UNIT_SIZE}")]
    UnitSize(u32),
    /// A reference search was given an option, or a map with links.
    #[error("reference searches do not support {0}")]
    NotInReference(Setting),
    /// A game's own search returned cells that are no legal way from the start to the goal.
    #[error("the custom search returned an illegal path at cell {0}")]
    IllegalPath(IVec2),
    /// The radius given to [`PathQuery::with_clearance`](crate::PathQuery::with_clearance) is out of range.
    #[error("a body of radius {0} is not possible: it must be from 0 to half the unit's size")]
    BodyRadius(f32),
    /// A group has more members than [`Formation::MAX_MEMBERS`](crate::Formation::MAX_MEMBERS).
    #[error("a group of {0} is too big: it may have up to {max} members", max = MAX_GROUP)]
    GroupSize(usize),
    /// The unit's class has no [rules](crate::Grid::set_class) on this map.
    #[error("class {0} has no rules on this map")]
    UnknownClass(u8),
    /// The query or the map has a setting that is for squares only.
    #[error("hex maps do not support {0}")]
    NotOnHexes(Setting),
    /// No map has this floor number.
    #[error("no map is {0}")]
    UnknownFloor(FloorId),
    /// Several maps have this floor number.
    #[error("more than one map is {0}")]
    DuplicateFloor(FloorId),
    /// A map that has to be a floor has no [number](crate::Grid::set_floor).
    #[error("the map has no floor number")]
    NoFloor,
    /// A unit that covers several cells was sent over a map of voxels.
    #[error("voxel maps do not support big units")]
    BigUnitOnVoxels,
    /// The map has been given hexes that don't meet at its seam.
    #[error("a map can wrap only across an even number of staggered lines of hexes")]
    OddSeam,
    /// The [`MovementPoints`](crate::MovementPoints) are out of range.
    #[error("a turn must have more than 0 movement points and at most {}, and no more may be left", Link::MAX_COST)]
    Points,
    /// A query with movement points has a setting that does not go with them.
    #[error("movement points cannot be combined with {0}")]
    NotWithPoints(Setting),
}
