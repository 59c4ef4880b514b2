//! What has become of a request: a state to poll, and events to observe or to read as messages.

use bevy::prelude::*;
use gbfs_core::{Failure, FloorId, Step};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::world::saved_entity;

/// The status of an entity's [`PathRequest`](crate::PathRequest). It is added and removed together with the request.
///
/// You can poll this component or react to the events. Inserting a request that equals the current one changes
/// nothing, unless the agent has arrived and has since been moved, or has several goals to visit again.
///
/// | What happens | State | Event |
/// |---|---|---|
/// | a request is inserted, or replaced by a different one | `Pending`, immediately | |
/// | the search ends | `Found`, `Partial` or `Failed` | [`PathFound`] or [`PathFailed`] |
/// | an edit blocks the path or opens one to the goal, or a chased entity moves | `Pending` | |
/// | your game moves an agent that is following a path, or whose request failed | `Pending` | |
/// | the agent reaches a goal that another goal or request follows | `Pending` | [`LegFinished`] |
/// | the agent takes a portal | unchanged | [`FloorChanged`] |
/// | the agent reaches its final goal | `Arrived` | [`Arrived`] |
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn report_failures(agents: Query<(Entity, &PathState), Changed<PathState>>) {
///     for (agent, state) in &agents {
///         if let PathState::Failed(error) = state {
///             warn!("{agent} has no path: {error}");
///         }
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::events"]
pub enum PathState {
    /// The request is waiting in the queue, or its search is in progress.
    #[default]
    Pending,
    /// A path to the goal was found. It is in the entity's [`Route`](crate::Route).
    Found,
    /// The goal cannot be reached, so the path leads to the nearest reachable cell. Reaching that does not count as
    /// arriving. See [`PathRequest::with_partial`](crate::PathRequest::with_partial).
    Partial,
    /// No path was found. If the goal was blocked or unreachable, the request is retried when an edit opens the map.
    Failed(RequestError),
    /// The agent has followed its path to the goal. A chaser is in this state just while its target is in reach.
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
    /// Several long searches in a row found no path, but each time an edit had opened part of the map before the search
    /// ended. The request will be retried.
    #[error("there was no way, but the map changes faster than that can be confirmed")]
    Outdated,
    /// The chased entity is on another map, and the two are not both floors. The chase goes on when it is back.
    #[error("the chased entity {0} is on another map")]
    TargetElsewhere(#[serde(with = "saved_entity")] Entity),
    /// The chased entity is gone, or has no `Transform`.
    #[error("the chased entity {0} is gone")]
    TargetGone(#[serde(with = "saved_entity")] Entity),
    /// The entity given to [`PathRequest::along`](crate::PathRequest::along) has no
    /// [`SharedField`](crate::SharedField), or is on a different map than the agent.
    #[error("{0} has no field on this agent's map")]
    NoField(#[serde(with = "saved_entity")] Entity),
    /// A request along a field was given search options. The field's own goal and unit decide.
    #[error("a request along a field takes no search options")]
    OptionsOnField,
    /// The unit of the request, or else the [`PathUnit`](crate::PathUnit), is not the one that the field was made for.
    #[error("the field of {0} is for another unit than this agent")]
    UnitNotOfField(#[serde(with = "saved_entity")] Entity),
}

/// Triggered when a complete or partial path is found, also after a replan. It is in the [`Route`](crate::Route).
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct PathFound {
    /// The agent.
    pub entity: Entity,
    /// Whether the path stops short of the goal.
    pub is_partial: bool,
}

/// Triggered when no path is found for a request.
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct PathFailed {
    /// The agent.
    pub entity: Entity,
    /// Why there is no path.
    pub error: RequestError,
}

/// Triggered when an agent with [`FollowPath`](crate::FollowPath) reaches its goal.
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// Where it stands.
    pub cell: IVec2,
    /// Whether that cell is the goal itself. If not, it is the nearest available cell: either the goal was blocked and
    /// [snapped](crate::PathRequest::with_snap), or it is one cell and [another agent](crate::Avoidance) stands on it.
    pub is_at_goal: bool,
}

/// Triggered when an agent reaches a goal and continues to its next goal or request. The final goal triggers [`Arrived`]
/// instead.
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct LegFinished {
    /// The agent.
    pub entity: Entity,
    /// The index of the reached goal in the request's list.
    pub leg: usize,
    /// Where the agent stands.
    pub cell: IVec2,
}

/// Triggered when an agent has gone through a [`Portal`](crate::Portal). Its [`OnMap`](crate::OnMap) has already been
/// updated for the new floor.
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct FloorChanged {
    /// The agent.
    pub entity: Entity,
    /// The floor that it has left.
    pub from: FloorId,
    /// The floor that it is on.
    pub to: FloorId,
    /// The portal's exit, on which it stands.
    pub cell: IVec2,
    /// Its world position there. The game has to put a [steered](crate::FollowPath::steering) body there itself.
    pub position: Vec3,
}

/// Triggered when an agent finishes one step of its path.
///
/// Observers run before the next step begins, so they can stop or redirect the agent on that cell. The event can also
/// be read afterwards with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Stepped {
    /// The agent.
    pub entity: Entity,
    /// The step.
    pub step: Step,
}

/// Triggered when an agent with [`Avoidance`](crate::Avoidance) is stuck behind other agents. It keeps trying.
///
/// An agent is stuck once it has waited for its [patience](crate::Avoidance::patience) behind agents that are not
/// moving either. Waiting in a queue that moves does not count.
///
/// Observe it with `On`, or read it with a `MessageReader`.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Blocked {
    /// The agent.
    pub entity: Entity,
    /// The agent in its way.
    pub by: Entity,
}

/// Tells observers of an event, and those that read it as a message.
#[inline]
pub(crate) fn announce<E>(world: &mut World, event: E)
where
    E: for<'a> Event<Trigger<'a>: Default> + Message + Clone,
{
    world.write_message(event.clone());
    world.trigger(event);
}
