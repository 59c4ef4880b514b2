//! The movement points of a turn-based game.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::link::Link;
use crate::geometry::cost::Cost;

/// How far a unit moves in each turn. Points that a turn leaves unspent are lost.
///
/// [`PathQuery::with_movement_points`](crate::PathQuery::with_movement_points) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
pub struct MovementPoints {
    pub(crate) per_turn: Cost,
    pub(crate) left: Cost,
    pub(crate) overspend: Overspend,
}

/// When a unit may take a step that costs more points than it has. Such a step ends its turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
pub enum Overspend {
    /// Never, so a cell that costs more than a whole turn can't be entered.
    #[default]
    Never,
    /// As the first step of a turn, when it has all its points.
    WithAllPoints,
    /// While it has any point left.
    WithAnyPoint,
}

/// Where a turn of a path ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
pub struct TurnEnd {
    /// The cell that the unit stands on.
    pub cell: IVec2,
    /// How many steps lead there from the path's start.
    pub steps: usize,
    /// The cost of those steps.
    pub cost: Cost,
    /// The points that the turn has not spent.
    pub points_left: Cost,
}

impl MovementPoints {
    /// So many points in each turn, the present one too. A straight step onto plain floor takes one.
    pub fn per_turn(points: impl Into<Cost>) -> Self {
        let per_turn = points.into();
        Self { per_turn, left: per_turn, overspend: Overspend::Never }
    }

    /// Says that the present turn has only these points left.
    #[must_use]
    pub fn with_left(self, points: impl Into<Cost>) -> Self {
        Self { left: points.into(), ..self }
    }

    /// Allows a step that the unit can't pay for in full.
    #[must_use]
    pub fn with_overspend(self, overspend: Overspend) -> Self {
        Self { overspend, ..self }
    }

    pub(crate) fn is_valid(self) -> bool {
        Cost::ZERO < self.per_turn && self.per_turn <= Link::MAX_COST.into() && self.left <= self.per_turn
    }

    /// The points that are left after a step, if that is allowed.
    #[inline]
    pub(crate) fn after(self, left: u64, price: u64) -> Option<u64> {
        let may_overspend = match self.overspend {
            Overspend::Never => false,
            Overspend::WithAllPoints => left == self.per_turn.0,
            Overspend::WithAnyPoint => left > 0,
        };
        left.checked_sub(price).or(may_overspend.then_some(0))
    }
}
