//! From the simulation to components. Only what has changed is marked so.

use std::{hint::black_box, mem::discriminant, sync::Arc};

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use gbfs_core::{AgentEvent, AgentId, AgentState, MapId, Position, Steering};

use super::announce::{Outbox, Outgoing};
use crate::{
    order::{
        events::{Arrived, Blocked, FloorChanged, LegFinished, PathFailed, PathFound, PathState, Stepped},
        follow_path::FollowPath,
        request::PathRequest,
        route::{Home, Rare, Route},
    },
    world::{
        field::SharedField,
        map::{Atlas, GridMap, Maps},
        position::{Space, position_of},
        simulation::GbfsSimulation,
    },
};

/// How many agents are written at a time. Their components fit in the cache together.
const BATCH: usize = 64;

#[derive(SystemParam)]
pub(super) struct Writer<'w, 's> {
    entities: Entities<'w, 's>,
    fields: Query<'w, 's, &'static mut SharedField>,
    maps: Maps<'w, 's>,
}

#[derive(SystemParam)]
struct Entities<'w, 's> {
    agents: Query<'w, 's, (&'static mut Route, Option<&'static mut PathState>, Option<&'static mut FollowPath>)>,
    requests: Query<'w, 's, &'static PathRequest>,
    transforms: Query<'w, 's, (&'static mut Transform, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Writer<'_, '_> {
    /// Takes each field that is about to be repaired from its component until the next write, so that it needs no copy.
    pub fn release_fields(&mut self, state: &GbfsSimulation) {
        let atlas = self.maps.atlas(&state.local_maps);
        for field in state.fields.iter().filter(|field| state.field(field.id).is_some()) {
            if let (Ok(mut shown), Some(map)) = (self.fields.get_mut(field.entity), atlas.get(field.map))
                && !shown.is_current(map)
            {
                *shown = SharedField::to(IVec2::ZERO);
            }
        }
    }

    /// Writes these agents and all fields, and returns what has happened.
    pub fn write(&mut self, state: &mut GbfsSimulation, agents: &[AgentId]) -> Outbox {
        let (atlas, mut outbox) = (self.maps.atlas(&state.local_maps), Outbox::default());
        for (agent, event) in state.core.take_events() {
            let outgoing = self.entities.translate(state, &atlas, agent, event, &mut outbox);
            outbox.events.extend(outgoing);
        }
        for agents in agents.chunks(BATCH) {
            agents.iter().filter_map(|&agent| state.entity_of(agent)).for_each(|entity| self.entities.fetch(entity));
            agents.iter().for_each(|&agent| _ = self.entities.show(state, &atlas, agent, &outbox));
        }
        for field in &state.fields {
            if let (Ok(mut shown), Some(current)) = (self.fields.get_mut(field.entity), state.field(field.id))
                && !Arc::ptr_eq(&shown.0, current)
            {
                shown.0 = current.clone();
            }
        }
        outbox
    }

    /// Writes every body that has moved in this frame. For most, that touches nothing but a translation.
    pub fn move_bodies(&mut self, state: &GbfsSimulation) {
        let (atlas, outbox) = (self.maps.atlas(&state.local_maps), Outbox::default());
        let layouts = atlas.layouts();
        for agent in state.agents() {
            let Some((moved, entity)) = state.moved(agent).zip(state.entity_of(agent)) else { continue };
            match (self.entities.transforms.get_mut(entity), layouts.get(usize::from(moved.position.map.0))) {
                (Ok((mut transform, None)), Some(Some(layout))) if moved.is_straight => {
                    transform.translation =
                        layout.moved_to(transform.translation, moved.position.point(layout, moved.size));
                }
                _ => _ = self.entities.show(state, &atlas, agent, &outbox),
            }
        }
    }
}

impl Entities<'_, '_> {
    fn translate(
        &mut self,
        state: &GbfsSimulation,
        atlas: &Atlas,
        agent: AgentId,
        event: AgentEvent,
        outbox: &mut Outbox,
    ) -> Option<Outgoing> {
        let entity = state.entity_of(agent)?;
        Some(match event {
            AgentEvent::Stepped(step) => Outgoing::Stepped(Stepped { entity, step }),
            AgentEvent::PathFound { is_partial } => Outgoing::PathFound(PathFound { entity, is_partial }),
            AgentEvent::PathFailed(error) => {
                Outgoing::PathFailed(Box::new(PathFailed { entity, error: self.request(entity, outbox)?.error(error) }))
            }
            AgentEvent::LegFinished { leg, cell } => Outgoing::LegFinished(LegFinished { entity, leg, cell }),
            AgentEvent::Arrived { cell, is_at_goal } => Outgoing::Arrived(Arrived { entity, cell, is_at_goal }),
            AgentEvent::Blocked(other) => Outgoing::Blocked(Blocked { entity, by: state.entity_of(other)? }),
            AgentEvent::NextOrder => {
                let next = self.request(entity, outbox)?.successor()?;
                outbox.requests.insert(entity, next);
                return None;
            }
            AgentEvent::FloorChanged { from, to, map, cell } => {
                let old = position_of(entity, &self.transforms.as_readonly())?;
                let lift = atlas.get(atlas.of_floor(from)?)?.layout().lift(old);
                let position = atlas.get(map)?.anchor_to_world(cell, state.unit(agent)?) + lift;
                if state.agent_settings(agent)?.movement?.steering.is_none() {
                    self.put(entity, |_| position);
                }
                outbox.maps.push((entity, state.map_entity(map)));
                Outgoing::FloorChanged(FloorChanged { entity, from, to, cell, position })
            }
        })
    }

    /// Brings an agent's components into the cache. In a loop of nothing else, the waits for memory overlap.
    #[inline]
    fn fetch(&mut self, entity: Entity) {
        if let Ok((route, state, follow)) = self.agents.get_mut(entity) {
            let (state, follow) = (state.map(|state| discriminant(&*state)), follow.map(|follow| follow.steps_left));
            black_box((route.view.leg(), route.view.cell(), route.last_changed(), state, follow));
        }
    }

    fn request<'a>(&'a self, entity: Entity, outbox: &'a Outbox) -> Option<&'a PathRequest> {
        outbox.requests.get(&entity).or(self.requests.get(entity).ok())
    }

    /// Moves an entity from one world position to another, and returns the offset and the space of its `Transform`.
    #[inline]
    fn put(&mut self, entity: Entity, to: impl FnOnce(Vec3) -> Vec3) -> Option<(Vec3, Space)> {
        let transforms = self.transforms.as_readonly();
        let (&Transform { translation, .. }, child_of) = transforms.get(entity).ok()?;
        let space = Space::of(child_of, &transforms);
        let (old, (transform, _)) = (space.to_world(translation), self.transforms.get_mut(entity).ok()?);
        let new = to(old);
        transform.map_unchanged(|transform| &mut transform.translation).set_if_neq(space.moved(translation, new));
        Some((new - old, space))
    }

    fn show(&mut self, state: &GbfsSimulation, atlas: &Atlas, agent: AgentId, outbox: &Outbox) -> Option<()> {
        let entity = state.entity_of(agent)?;
        let error = state.error(agent).and_then(|error| Some(self.request(entity, outbox)?.error(error.clone())));
        let (mut route, path_state, follow) = self.agents.get_mut(entity).ok()?;
        if state.update_route(agent, &mut route.bypass_change_detection().view) {
            route.set_changed();
        }
        let shown = match route.view.state() {
            AgentState::Idle | AgentState::Pending => PathState::Pending,
            AgentState::Found => PathState::Found,
            AgentState::Partial => PathState::Partial,
            AgentState::Arrived => PathState::Arrived,
            AgentState::Failed => error.map_or(PathState::Pending, PathState::Failed),
        };
        path_state.map(|mut path_state| path_state.set_if_neq(shown));

        let steering = state.steering(agent).and_then(|steering| steering_in_world(steering, state, agent, atlas));
        let home = |map: MapId| state.map_entity(map).map_or(Home::DefaultMap, Home::LocalMap);
        let home = route.view.bookmark().home.map_or(Home::Here, home);
        if route.rare.is_some() || steering.is_some() || home != Home::Here {
            let lift =
                |map: &GridMap| position_of(entity, &self.transforms.as_readonly()).map(|at| map.layout().lift(at));
            let steering = steering.and_then(|(map, waypoint, velocity)| Some((waypoint + lift(map)?, velocity)));
            if route.steering() != steering {
                route.set_changed();
            }
            let rare = &mut route.bypass_change_detection().rare;
            *rare = (steering.is_some() || home != Home::Here).then(|| Box::new(Rare { steering, home, loaded: None }));
        }

        let mut follow = follow?;
        if follow.steps_left.is_some() {
            follow
                .reborrow()
                .map_unchanged(|follow| &mut follow.steps_left)
                .set_if_neq(state.steps_left(agent).or(Some(0)));
        }
        let (forward, moved) = (follow.forward, state.moved(agent)?);
        let is_steered = follow.tolerance.is_some();
        let layout = atlas.get(moved.position.map)?.layout();
        let to = |old| if is_steered { old } else { layout.moved_to(old, moved.position.point(layout, moved.size)) };
        let (offset, space) = self.put(entity, to)?;
        // One that has finished its step within a round has no direction but that of its move.
        let heading = Dir3::new(state.heading(agent).map_or(offset, |heading| layout.offset_to_world(heading))).ok()?;
        let (route, ..) = self.agents.get_mut(entity).ok()?;
        route.map_unchanged(|route| &mut route.heading).set_if_neq(Some(heading));
        let (forward, normal) = (forward?, layout.normal());
        let turn = Quat::from_axis_angle(normal, forward.cross(*heading).dot(normal).atan2(forward.dot(*heading)));
        let (transform, _) = self.transforms.get_mut(entity).ok()?;
        transform.map_unchanged(|transform| &mut transform.rotation).set_if_neq(space.turned(turn));
        Some(())
    }
}

fn steering_in_world<'a>(
    Steering { waypoint, velocity, .. }: Steering,
    state: &GbfsSimulation,
    agent: AgentId,
    atlas: &Atlas<'a>,
) -> Option<(&'a GridMap, Vec3, Vec3)> {
    let map = atlas.get(waypoint.map)?;
    let point = Position::point(&waypoint, map.layout(), state.unit(agent)?.size());
    Some((map, map.layout().point_to_world(point), map.layout().offset_to_world(velocity)))
}
