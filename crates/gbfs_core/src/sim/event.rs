//! What a game hears of its agents.

use glam::IVec2;
use thiserror::Error;

use super::ids::{AgentId, MapId};
use crate::model::{
    cursor::Step,
    error::{Failure, Refusal},
    portal::FloorId,
};

/// Where an agent's order stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AgentState {
    /// It has no order.
    #[default]
    Idle,
    /// It waits for a path.
    Pending,
    /// It has a path to its goal.
    Found,
    /// Its path leads as near to the goal as can be.
    Partial,
    /// It has no path. [`Simulation::error`](crate::Simulation::error) says why.
    Failed,
    /// It has reached its last goal. A chaser is in this state just while it has its target in reach.
    Arrived,
}

/// Something that has happened to an agent.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AgentEvent {
    /// It has a new path.
    PathFound {
        /// Whether that stops short of the goal.
        is_partial: bool,
    },
    /// There is no path.
    PathFailed(OrderError),
    /// It has finished a step.
    Stepped(Step),
    /// It has reached a goal, and goes on to its next goal or order.
    LegFinished {
        /// The index of the goal in its order's list.
        leg: usize,
        /// Where it stands.
        cell: IVec2,
    },
    /// It has reached its last goal.
    Arrived {
        /// Where it stands.
        cell: IVec2,
        /// If not, the goal was a blocked cell that it snapped from, or one cell that another agent stands on.
        is_at_goal: bool,
    },
    /// It has gone through a portal.
    FloorChanged {
        /// The floor that it has left.
        from: FloorId,
        /// The floor that it is on.
        to: FloorId,
        /// That floor's map.
        map: MapId,
        /// Where it stands.
        cell: IVec2,
    },
    /// It is stuck behind this agent, or waits for that one's place. It keeps trying.
    Blocked(AgentId),
    /// The first order of its queue has become its order.
    NextOrder,
}

/// Why an order has no path.
#[derive(Clone, Debug, Error, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OrderError {
    /// The search failed.
    #[error(transparent)]
    Search(#[from] Failure),
    /// Two long searches in a row found no path, but each time an edit had opened part of the map meanwhile.
    #[error("there was no way, but the map changes faster than that can be confirmed")]
    Outdated,
    /// The chased agent is on another map, and the two are not both floors.
    #[error("the chased agent is on another map")]
    TargetElsewhere,
    /// The chased agent has been removed, or is nowhere.
    #[error("the chased agent is gone")]
    TargetGone,
    /// The field has been removed, or is on another map.
    #[error("there is no such field on this agent's map")]
    NoField,
    /// An order along a field has search options. The field's own goal and unit decide.
    #[error("an order along a field takes no search options")]
    OptionsOnField,
    /// The agent's unit is not the one that the field was made for.
    #[error("the field is for another unit than this agent")]
    UnitNotOfField,
}

impl From<Refusal> for OrderError {
    fn from(refusal: Refusal) -> Self {
        Self::Search(refusal.into())
    }
}
