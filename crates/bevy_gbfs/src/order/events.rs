//! What has become of a request: a state to poll, and events to observe or to read as messages.

use bevy::prelude::*;
use gbfs_core::{Failure, FloorId, Step};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::world::saved_entity;

/// Where a [`PathRequest`](crate::PathRequest) stands. An entity has it for as long as it has a request.
///
/// | What happens | State | Event |
/// |---|---|---|
/// | a request is inserted, or replaced by another | `Pending`, at once | |
/// | an equal one is inserted again | unchanged, unless it has arrived and there is something to walk again | |
/// | the search ends | `Found`, `Partial` or `Failed` | [`PathFound`] or [`PathFailed`] |
/// | an edit cuts the path or opens the way; a chased goal moves; the game moves a follower, or an agent that failed | `Pending` | |
/// | the follower reaches a goal that is not its last | `Found`, or `Pending` until the next leg is planned | [`LegFinished`] |
/// | the follower takes a portal | unchanged, or `Pending` if it has to plan anew | [`FloorChanged`] |
/// | the follower reaches the goal | `Arrived` | [`Arrived`] |
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::events"]
pub enum PathState {
    /// It waits for its turn, or is being searched.
    #[default]
    Pending,
    /// There is a way to the goal. The entity's [`Route`](crate::Route) has it.
    Found,
    /// There is a way to the nearest cell that can be reached. Its end is no arrival.
    Partial,
    /// There is no way. If the goal was blocked or unreachable, the request is tried again when the map opens.
    Failed(RequestError),
    /// The follower is at the goal.
    Arrived,
}

/// Why a request has no path.
#[derive(Clone, Debug, Error, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::events"]
pub enum RequestError {
    /// The search failed.
    #[error(transparent)]
    Search(#[from] Failure),
    /// A long search found no way, time and again, but the map had opened somewhere before each one ended. It is tried again.
    #[error("there was no way, but the map changes faster than that can be confirmed")]
    Outdated,
    /// The chased entity is on another map, and the two are not both floors. The chase goes on when it is back.
    #[error("the chased entity {0} is on another map")]
    TargetElsewhere(#[serde(with = "saved_entity")] Entity),
    /// The chased entity is gone, or has no `Transform`.
    #[error("the chased entity {0} is gone")]
    TargetGone(#[serde(with = "saved_entity")] Entity),
    /// The entity has no [`SharedField`](crate::SharedField), or has it on another map.
    #[error("{0} has no field on this agent's map")]
    NoField(#[serde(with = "saved_entity")] Entity),
    /// A request along a field was given search options. The field's own goal and unit decide.
    #[error("a request along a field takes no search options")]
    OptionsOnField,
    /// The agent's [`PathUnit`](crate::PathUnit) is not the unit that its field was made for.
    #[error("the field of {0} is for another unit than this agent")]
    UnitNotOfField(#[serde(with = "saved_entity")] Entity),
}

/// A plan has found a way, whole or partial. The entity's [`Route`](crate::Route) has it.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct PathFound {
    /// The agent.
    pub entity: Entity,
    /// Whether the way stops short of the goal.
    pub is_partial: bool,
}

/// A plan has found no way.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct PathFailed {
    /// The agent.
    pub entity: Entity,
    /// Why.
    pub error: RequestError,
}

/// A follower has reached its goal.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// Where it stands.
    pub cell: IVec2,
    /// Whether that is the goal itself. If not, it is the nearest that could be had: the goal was blocked and
    /// [snapped](crate::PathRequest::with_snap), or [others](crate::Avoidance) stand there.
    pub is_at_goal: bool,
}

/// A follower has reached one of its goals, and goes on to the next. The last goal gives an [`Arrived`].
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct LegFinished {
    /// The agent.
    pub entity: Entity,
    /// The goal's place in the request's list.
    pub leg: usize,
    /// Where the agent stands.
    pub cell: IVec2,
}

/// A follower has gone through a [`Portal`](crate::Portal). Its [`OnMap`](crate::OnMap) names the new floor by now.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct FloorChanged {
    /// The agent.
    pub entity: Entity,
    /// The floor that it has left.
    pub from: FloorId,
    /// The floor that it is on.
    pub to: FloorId,
    /// Where it stands: on the portal's exit, or if another agent is there, on the nearest free cell.
    pub cell: IVec2,
    /// Its world position there. The game has to put a [steered](crate::FollowPath::steering) body there itself.
    pub position: Vec3,
}

/// A follower has finished one step. Observers run before it begins the next, so they can stop or turn it there.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Stepped {
    /// The agent.
    pub entity: Entity,
    /// The step.
    pub step: Step,
}

/// An agent with [`Avoidance`](crate::Avoidance) is in a jam. It keeps trying.
///
/// That is when it has stood for as long as its patience lasts, behind others that don't move either. A queue that
/// moves is no jam.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Blocked {
    /// The agent.
    pub entity: Entity,
    /// The agent in its way.
    pub by: Entity,
}
