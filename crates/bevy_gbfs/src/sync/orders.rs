//! From requests, which name entities and world positions, to orders, which name ids and cells.

use std::sync::Arc;

use gbfs_core::{AgentId, AgentState, FieldId, Goal, GridLayout, MapId, Objective, Order, Position};

use crate::{
    order::request::{Destination, PathRequest},
    world::{
        map::Atlas,
        position::Transforms,
        simulation::{GbfsSimulation, NO_MAP, Note},
    },
};

/// The orders of one agent.
pub(super) struct Orders<'a, 'w, 's> {
    pub state: &'a mut GbfsSimulation,
    pub atlas: &'a Atlas<'a>,
    pub transforms: &'a Transforms<'w, 's>,
    pub agent: AgentId,
}

impl Orders<'_, '_, '_> {
    pub fn give(&mut self, request: Option<&PathRequest>, note: Note) {
        let agent = self.agent;
        if note == Note::Stopped || request.is_none() {
            self.state.core.set_queue(agent, []);
            self.state.core.stop(agent);
        }
        let Some(request) = request else { return };
        // A new order is given on the map that the agent is on now.
        let home = self.state.bookmark(agent).home.filter(|_| note < Note::Ordered);
        let order = self.order(request, home);
        // The same request may mean another order by now: its field may be a new one, or its map may lie elsewhere.
        let has_lost_target = matches!(order.objective, Objective::Chase(AgentId::NONE, _));
        let is_outdated = self.state.order_of(agent).is_none_or(|old| *old != order && !has_lost_target);
        let is_over = self.state.state(agent) == AgentState::Arrived;
        if note >= Note::Ordered || is_outdated && !is_over {
            self.state.core.order(agent, order);
        }
        let queue: Vec<_> = request.queue().iter().map(|request| self.order(request, home)).collect();
        self.state.core.set_queue(agent, queue);
    }

    fn order(&mut self, request: &PathRequest, home: Option<MapId>) -> Order {
        let here = self.state.position(self.agent).map_or(NO_MAP, |position| position.map);
        let mut options = request.options.clone();
        let objective = match request.destination().clone() {
            Destination::Goal(goal) => Objective::Goal(goal),
            Destination::Through(goals) => Objective::Through(goals),
            Destination::Patrol(goals) => Objective::Patrol(goals),
            Destination::Field(entity) => {
                let field = self.state.fields.iter().find(|field| field.entity == entity);
                Objective::Field(field.map_or(FieldId::NONE, |field| field.id))
            }
            Destination::Chase(target, reach) => {
                if self.state.id_of(target).is_none() && self.transforms.contains(target) {
                    let marker = self.state.add(target);
                    self.state.core.set_position(marker, Position::nowhere(here));
                    self.state.seen.markers.push(marker);
                }
                Objective::Chase(self.state.id_of(target).unwrap_or(AgentId::NONE), reach)
            }
            Destination::World(world) => {
                let home = home.unwrap_or(here);
                let id = options
                    .floor
                    .and_then(|floor| self.atlas.of_floor(floor))
                    .unwrap_or(self.atlas.map_at(world, home));
                let (map, own) = (self.atlas.get(id), self.state.agent_settings(self.agent).and_then(|own| own.unit));
                let size = options.unit.as_ref().or(own.as_ref()).map_or(1, |unit| unit.size());
                if let Some(floor) = map.and_then(|map| map.floor()).filter(|_| options.floor.is_none()) {
                    Arc::make_mut(&mut options).floor = Some(floor);
                }
                let at = |layout: &GridLayout| Position::from_point(id, layout, layout.world_to_point(world), size);
                Objective::Goal(Goal::Cell(map.map_or(Position::nowhere(id), |map| at(map.layout())).cell))
            }
        };
        Order { objective, options }
    }
}
