//! Ways from one map to another.

use std::fmt;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use crate::geometry::cost::Cost;

/// Names one of several maps that [`Portal`]s join: a storey, a cave, a ship's deck. The game chooses the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct FloorId(pub i32);

impl fmt::Display for FloorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "floor {}", self.0)
    }
}

/// A way from a cell of the grid that holds it to a cell of another floor: stairs, a lift, a cave's mouth.
///
/// Like a [`Link`](crate::Link), its cost is the whole price of the jump, and it can be taken while the unit fits at both
/// ends. [`Floors`](crate::Floors) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Portal {
    entrance: IVec2,
    floor: FloorId,
    exit: IVec2,
    cost: Cost,
    is_two_way: bool,
}

impl Portal {
    /// A portal from `entrance` to the cell `exit` of `floor`.
    pub fn one_way(entrance: IVec2, floor: FloorId, exit: IVec2, cost: impl Into<Cost>) -> Self {
        Self { entrance, floor, exit, cost: cost.into(), is_two_way: false }
    }

    /// A portal that also leads back, at the same cost. Only one of the two grids needs to hold it.
    pub fn two_way(entrance: IVec2, floor: FloorId, exit: IVec2, cost: impl Into<Cost>) -> Self {
        Self { is_two_way: true, ..Self::one_way(entrance, floor, exit, cost) }
    }

    /// Its cell on the grid that holds it.
    pub fn entrance(self) -> IVec2 {
        self.entrance
    }

    /// The floor that it leads to.
    pub fn exit_floor(self) -> FloorId {
        self.floor
    }

    /// Its cell on that floor.
    pub fn exit(self) -> IVec2 {
        self.exit
    }

    /// The price of taking it.
    pub fn cost(self) -> Cost {
        self.cost
    }

    /// Whether it also leads back.
    pub fn is_two_way(self) -> bool {
        self.is_two_way
    }

    /// What tells it from a grid's other portals, and orders them.
    pub(crate) fn ends(self) -> ([i32; 2], FloorId, [i32; 2]) {
        (self.entrance.into(), self.floor, self.exit.into())
    }
}
