//! Turning an agent's request into a query.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use gbfs_core::{Failure, Goal, PathQuery, Radius};

use crate::{
    FollowPath, GridMap, OnMap, PathRequest, PathState, RequestError, Route, SharedField,
    map::{MapId, Maps},
    position::Positions,
    request::Destination,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Agent {
    pub entity: Entity,
    pub request: &'static PathRequest,
    pub state: &'static mut PathState,
    pub route: &'static mut Route,
    pub on_map: Option<&'static OnMap>,
    pub follow: Option<&'static FollowPath>,
}

/// All that a plan reads, apart from the agent.
#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    pub maps: Maps<'w, 's>,
    pub positions: Positions<'w, 's>,
    fields: Query<'w, 's, (&'static SharedField, Option<&'static OnMap>)>,
    /// An entity that is no agent and names no map, such as a marker, is on any.
    targets: Query<'w, 's, Option<&'static OnMap>, Or<(With<OnMap>, With<Route>)>>,
}

impl Surroundings<'_, '_> {
    /// The query for a plan that is made now.
    pub fn query(&self, agent: &AgentReadOnlyItem, map: &GridMap) -> Result<PathQuery, RequestError> {
        let query = match agent.request.destination {
            Destination::Field(_) if agent.request.has_search_options() => return Err(RequestError::OptionsOnField),
            Destination::Field(entity) => {
                let field = self.field(entity, agent.on_map.into())?;
                PathQuery::new(IVec2::ZERO, field.goal().clone()).with_unit(field.unit().clone())
            }
            _ => agent.request.query.clone().with_goal(self.goal(agent.request, agent.route, map)?),
        };
        let position = self.positions.of(agent.entity).unwrap_or(Vec3::NAN);
        let anchor = crate::map::anchor_at(map.layout().world_to_point(position), UVec2::splat(query.unit().size()));
        // An agent in the middle of a step finishes it, so that it neither snaps back nor cuts a corner.
        let stepping_to =
            agent.follow.filter(|follow| agent.route.is_in_place(anchor, follow.slack())).and(agent.route.step());
        let named = agent.request.start.filter(|_| !agent.route.order.has_set_out);
        Ok(query.with_start(named.or(stepping_to.map(|step| step.to)).unwrap_or(anchor)))
    }

    /// The goal of a request that is not along a field.
    pub fn goal(&self, request: &PathRequest, route: &Route, map: &GridMap) -> Result<Goal, RequestError> {
        Ok(match request.destination {
            Destination::Goal | Destination::Field(_) => request.query.goal().clone(),
            Destination::World(position) => Goal::Cell(route.anchor_at(map, position)),
            Destination::Chase(target, reach) => {
                let position = self.positions.of(target).ok_or(RequestError::TargetGone(target))?;
                if self.targets.get(target).is_ok_and(|on_map| route.order.map != on_map.into()) {
                    return Err(RequestError::TargetElsewhere(target));
                }
                let cell = map.world_to_cell(position).ok_or(Failure::OutOfBounds)?;
                let is_exact = matches!(reach, Radius::Euclidean(0) | Radius::Manhattan(0) | Radius::Chebyshev(0));
                // One cell is the goal that searches are quickest for.
                if is_exact && route.unit.size() == 1 { Goal::Cell(cell) } else { Goal::Within(cell, reach) }
            }
        })
    }

    pub fn field(&self, entity: Entity, map: MapId) -> Result<&SharedField, RequestError> {
        let (field, _) = self
            .fields
            .get(entity)
            .ok()
            .filter(|(_, on_map)| map == (*on_map).into())
            .ok_or(RequestError::NoField(entity))?;
        field.failure.clone().map_or(Ok(field), |failure| Err(failure.into()))
    }
}

impl<'w, 's> AgentItem<'w, 's> {
    pub fn read(&self) -> AgentReadOnlyItem<'_, 's> {
        let Self { entity, request, on_map, follow, .. } = *self;
        AgentReadOnlyItem { entity, request, state: &self.state, route: &self.route, on_map, follow }
    }
}
