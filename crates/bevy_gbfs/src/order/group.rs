//! The order that a game gives a group.

use bevy::{ecs::entity::MapEntities, prelude::*};
use gbfs_core::Formation;
use serde::{Deserialize, Serialize};

use super::request::{Destination, PathRequest};
use crate::world::saved_entity::SavedEntity;

/// Gives several agents one request, which they carry out in a [`Formation`]. Spawn it on an entity of its own.
///
/// A group takes every request that one agent takes. Its members share one search, walk side by side where walls allow,
/// and set out on each leg together. Each reports its own outcome. A member that is given another request leaves the
/// group, and the order's entity is despawned once no member is still travelling.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::{Formation, prelude::*};
/// fn send(mut commands: Commands, squad: &[Entity]) {
///     commands.spawn(GroupOrder::new(squad.to_vec(), ivec2(40, 12)).in_formation(Formation::Box).at_slowest_pace());
///     let round = PathRequest::patrol([ivec2(40, 30), ivec2(40, 12)]);
///     commands.spawn(GroupOrder::new(squad.to_vec(), round).queued());
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
#[type_path = "bevy_gbfs::group"]
pub struct GroupOrder {
    pub(crate) members: Vec<Entity>,
    /// Once the members have it, its options name their group.
    pub(crate) request: PathRequest,
    pub(crate) formation: Formation,
    pub(crate) holds_slowest_pace: bool,
    pub(crate) is_queued: bool,
    /// If not, its goals are on the map that the order is on.
    pub(crate) names_floor: bool,
    /// Whether it comes from a scene, whose other entities may not be there yet.
    pub(crate) is_loaded: bool,
}

impl GroupOrder {
    /// Gives `members`, listed in any order, a request or sends them to a cell. They keep their current arrangement.
    ///
    /// A blocked goal is [snapped](PathRequest::with_snap), unless the request is [partial](PathRequest::with_partial).
    pub fn new(members: impl IntoIterator<Item = Entity>, request: impl Into<PathRequest>) -> Self {
        let request: PathRequest = request.into();
        let snapped = |request: &PathRequest| {
            let snaps = !request.options().partial && !matches!(request.destination(), Destination::Field(_));
            if snaps { request.first().with_snap() } else { request.first() }
        };
        Self {
            members: members.into_iter().collect(),
            names_floor: request.chain().any(|request| request.options().floor.is_some()),
            request: request.chain().map(snapped).reduce(PathRequest::then).unwrap_or_else(|| request.clone()),
            formation: Formation::Keep,
            holds_slowest_pace: false,
            is_queued: false,
            is_loaded: false,
        }
    }

    /// Chooses the shape that the group takes.
    #[must_use]
    pub fn in_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// Limits all members to the speed of the slowest, and slows those that are far ahead so that the rest catch up.
    #[must_use]
    pub fn at_slowest_pace(self) -> Self {
        Self { holds_slowest_pace: true, ..self }
    }

    /// Smooths the members' paths, as [`PathRequest::with_smoothing`] does.
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { request: self.request.with_smoothing(), ..self }
    }

    /// Adds the request to those that the members have, as [`Enqueue`](crate::Enqueue) does.
    #[must_use]
    pub fn queued(self) -> Self {
        Self { is_queued: true, ..self }
    }

    /// Returns the entities that the order was given to.
    pub fn members(&self) -> &[Entity] {
        &self.members
    }

    /// Returns the request that each of them gets.
    pub fn request(&self) -> &PathRequest {
        &self.request
    }

    pub(crate) fn is_sent(&self) -> bool {
        self.request.options().group.is_some()
    }
}

impl MapEntities for GroupOrder {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.members.map_entities(mapper);
        MapEntities::map_entities(&mut self.request, mapper);
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "GroupOrder", default)]
struct Saved {
    members: Vec<SavedEntity>,
    request: Option<PathRequest>,
    formation: Formation,
    holds_slowest_pace: bool,
    is_queued: bool,
    /// Format 1 has these two, and no request.
    #[serde(skip_serializing)]
    goal: IVec2,
    #[serde(skip_serializing)]
    is_smooth: bool,
}

impl From<GroupOrder> for Saved {
    fn from(GroupOrder { members, request, formation, holds_slowest_pace, is_queued, .. }: GroupOrder) -> Self {
        let members = members.into_iter().map(SavedEntity).collect();
        Self { members, request: Some(request), formation, holds_slowest_pace, is_queued, ..default() }
    }
}

impl From<Saved> for GroupOrder {
    fn from(Saved { members, request, formation, holds_slowest_pace, is_queued, goal, is_smooth }: Saved) -> Self {
        let order = Self::new(members.into_iter().map(|member| member.0), request.unwrap_or(goal.into()));
        let order = if is_smooth { order.with_smoothing() } else { order };
        Self { formation, holds_slowest_pace, is_queued, is_loaded: true, ..order }
    }
}

/// What a scene of format 1 has beside each group.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_gbfs::group"]
pub(crate) struct GroupState {
    pub stamp: Stamp,
}

#[derive(Clone, Copy, Reflect)]
#[type_path = "bevy_gbfs::group"]
pub(crate) struct Stamp {
    /// When the order was given.
    pub number: u64,
    /// Whether each member has a request for its place.
    pub is_sent: bool,
}
