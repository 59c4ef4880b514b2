//! Turning an agent's request into a query.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use gbfs_core::{
    CellRect, Failure, FloorId, Goal, PathQuery, Radius, Reach, Refusal, Unit,
    internal::{Action, News},
};

use super::planner::{Ordered, OrderedItem, Planner};
use crate::{
    order::{
        avoidance::TrafficMemory,
        events::RequestError,
        follow_path::FollowPath,
        record::Order,
        request::{Destination, PathRequest, PathUnit},
        route::Route,
    },
    world::{
        field::SharedField,
        map::{GridMap, MapId, Maps, OnMap},
        obstacle::Obstacle,
        position::Positions,
    },
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Agent {
    pub ordered: Ordered,
    pub route: &'static mut Route,
    pub follow: Option<&'static FollowPath>,
    pub memory: Option<&'static mut TrafficMemory>,
}

/// The same agent, to be read only.
#[derive(Clone, Copy)]
pub(crate) struct AgentRef<'a> {
    pub entity: Entity,
    pub request: &'a PathRequest,
    pub order: &'a Order,
    pub route: &'a Route,
    pub follow: Option<&'a FollowPath>,
}

impl AgentItem<'_, '_> {
    pub fn read(&self) -> AgentRef<'_> {
        let OrderedItem { entity, request, ref order, .. } = self.ordered;
        AgentRef { entity, request, order, route: &self.route, follow: self.follow }
    }

    pub fn tell(&mut self, planner: &mut Planner, news: News) -> Action {
        planner.tell(&mut self.ordered, &mut self.route, news)
    }
}

impl<'a> From<AgentReadOnlyItem<'a, '_>> for AgentRef<'a> {
    fn from(AgentReadOnlyItem { ordered, route, follow, .. }: AgentReadOnlyItem<'a, '_>) -> Self {
        Self { entity: ordered.entity, request: ordered.request, order: ordered.order, route, follow }
    }
}

impl AgentRef<'_> {
    /// The start that its request names, while that still counts.
    pub fn named_start(&self) -> Option<IVec2> {
        self.request.start().filter(|_| !self.route.progress.has_set_out)
    }
}

/// Where one leg of an order leads.
pub(crate) struct Aim {
    pub goal: Goal,
    /// `None` unless the agent's map is a floor.
    pub floor: Option<FloorId>,
}

/// All that a plan reads, apart from the agent.
#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    pub maps: Maps<'w, 's>,
    pub positions: Positions<'w, 's>,
    fields: Query<'w, 's, (&'static SharedField, Option<&'static OnMap>)>,
    /// An entity that is no agent and names no map, such as a marker, is on any.
    on_maps: Query<'w, 's, Option<&'static OnMap>, Or<(With<OnMap>, With<Route>)>>,
    units: Query<
        'w,
        's,
        (Option<&'static PathRequest>, Option<&'static PathUnit>),
        Or<(With<PathRequest>, With<PathUnit>)>,
    >,
    obstacles: Query<'w, 's, &'static Obstacle>,
}

impl Surroundings<'_, '_> {
    /// The query for a plan that is made now.
    pub fn query(&self, agent: AgentRef, map: &GridMap) -> Result<PathQuery, RequestError> {
        let query = match agent.request.destination {
            Destination::Field(_) if agent.request.has_search_options() => return Err(RequestError::OptionsOnField),
            Destination::Field(entity) => {
                let field = self.field(entity, agent.route.map)?;
                let own = self.units.get(agent.entity).ok().and_then(|(_, own)| own.map(|own| &own.0));
                if agent.request.unit().or(own).is_some_and(|unit| unit != field.unit()) {
                    return Err(RequestError::UnitNotOfField(entity));
                }
                PathQuery::new(IVec2::ZERO, field.goal().clone()).with_unit(field.unit().clone())
            }
            _ => self.query_to(agent, agent.route.leg, map)?,
        };
        let start = agent
            .named_start()
            .unwrap_or_else(|| self.start(agent.entity, agent.route, agent.follow, query.unit(), map));
        Ok(query.with_start(start))
    }

    /// The query for the leg after the present one.
    pub fn query_ahead(&self, agent: AgentRef, map: &GridMap) -> Option<PathQuery> {
        let leg = agent.request.destination.leg_after(agent.route.leg)?;
        Some(self.query_to(agent, leg, map).ok()?.with_start(agent.route.path()?.end()))
    }

    fn query_to(&self, agent: AgentRef, leg: usize, map: &GridMap) -> Result<PathQuery, RequestError> {
        let query = agent.request.options().with_goal(self.aim(agent, leg, map)?.goal);
        Ok(query.with_unit(agent.route.follower.unit.clone()))
    }

    /// Where a plan starts. An agent in the middle of a step finishes it, so that it neither snaps back nor cuts a corner.
    pub fn start(
        &self,
        entity: Entity,
        route: &Route,
        follow: Option<&FollowPath>,
        unit: &Unit,
        map: &GridMap,
    ) -> IVec2 {
        let anchor = map.world_to_anchor(self.positions.of(entity).unwrap_or(Vec3::NAN), unit);
        let is_in_place = follow.is_some_and(|follow| route.follower.is_in_place(anchor, follow.slack()));
        route.step().filter(|_| is_in_place).map_or(anchor, |step| step.to)
    }

    /// Where one leg of a request leads, for an agent on `own`.
    pub fn aim(&self, agent: AgentRef, leg: usize, own: &GridMap) -> Result<Aim, RequestError> {
        let (unit, map) = (&agent.route.follower.unit, self.map_of_goal(agent, own)?);
        let goal = match &agent.request.destination {
            Destination::Goal(goal) => goal.clone(),
            Destination::Through(goals) | Destination::Patrol(goals) => {
                goals.get(leg).ok_or(Failure::from(Refusal::NoGoals))?.clone()
            }
            &Destination::World(position) if !position.is_finite() => return Err(Failure::OutOfBounds.into()),
            &Destination::World(position) => Goal::Cell(map.world_to_anchor(position, unit)),
            &Destination::Field(entity) => self.field(entity, agent.route.map)?.goal().clone(),
            &Destination::Chase(target, reach) => {
                let area = self.cells_of(target, map)?;
                let is_exact =
                    matches!(reach, Reach::Within(Radius::Euclidean(0) | Radius::Manhattan(0) | Radius::Chebyshev(0)));
                // One cell is the goal that searches are quickest for.
                if is_exact && unit.size() == 1 && area.min() == area.max() {
                    Goal::Cell(area.min())
                } else {
                    Goal::Near(area, reach)
                }
            }
        };
        Ok(Aim { goal, floor: map.floor() })
    }

    /// The map that a request's goals are on. It is the agent's own, unless both are floors.
    fn map_of_goal<'a>(&'a self, agent: AgentRef, own: &'a GridMap) -> Result<&'a GridMap, RequestError> {
        let home = agent.route.progress.home.unwrap_or(agent.route.map);
        let named =
            agent.request.floor().map(|floor| own.floor().ok_or(Refusal::NoFloor).and(self.maps.find_floor(floor)));
        let named = named.transpose().map_err(Failure::from)?.map(|(id, _)| id);
        let at = |position| named.unwrap_or_else(|| self.maps.map_at(position, home));
        let id = match agent.request.destination {
            Destination::World(position) => at(position),
            Destination::Chase(target, _) => {
                let position = self.positions.of(target).ok_or(RequestError::TargetGone(target))?;
                let id = self.on_maps.get(target).map_or_else(|_| at(position), MapId::from);
                let are_floors = own.floor().and_then(|_| self.maps.get(id)?.floor()).is_some();
                let may_follow = (id == agent.route.map || are_floors) && named.is_none_or(|named| named == id);
                may_follow.then_some(id).ok_or(RequestError::TargetElsewhere(target))?
            }
            _ => named.unwrap_or(home),
        };
        if id == agent.route.map { Ok(own) } else { Ok(self.maps.get(id).ok_or(Failure::Unreachable)?) }
    }

    /// The cells that a chased entity covers.
    fn cells_of(&self, target: Entity, map: &GridMap) -> Result<CellRect, RequestError> {
        let position = self.positions.of(target).ok_or(RequestError::TargetGone(target))?;
        let as_obstacle = self.obstacles.get(target).ok().and_then(|obstacle| obstacle.area(map.layout(), position));
        let area = as_obstacle.unwrap_or_else(|| {
            let unit = self.unit_of(target).unwrap_or_default();
            unit.footprint(map.world_to_anchor(position, &unit))
        });
        Ok(area.intersection(map.bounds()).ok_or(Failure::OutOfBounds)?)
    }

    /// The unit that an entity's request or its own component says that it is. `None` if it has neither.
    pub fn unit_of(&self, entity: Entity) -> Option<Unit> {
        let (request, own) = self.units.get(entity).ok()?;
        let of_field = request.and_then(|request| match request.destination {
            Destination::Field(field) => Some(self.fields.get(field).ok()?.0.unit()),
            _ => None,
        });
        Some(request.and_then(PathRequest::unit).or(own.map(|own| &own.0)).or(of_field).cloned().unwrap_or_default())
    }

    /// Whether an entity would be `unit` under a request that names none.
    pub fn has_own_unit(&self, entity: Entity, unit: &Unit) -> bool {
        self.units.get(entity).ok().and_then(|(_, own)| own).map_or(*unit == Unit::default(), |own| own.0 == *unit)
    }

    pub fn map_of(&self, agent: Entity) -> MapId {
        self.on_maps.get(agent).ok().flatten().into()
    }

    pub fn field(&self, entity: Entity, map: MapId) -> Result<&SharedField, RequestError> {
        let on_same_map = self.fields.get(entity).ok().filter(|(_, on_map)| map == (*on_map).into());
        let (field, _) = on_same_map.ok_or(RequestError::NoField(entity))?;
        field.failure.clone().map_or(Ok(field), |failure| Err(failure.into()))
    }
}
