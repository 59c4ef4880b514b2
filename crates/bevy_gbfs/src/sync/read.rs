//! From components to the simulation.

use std::sync::Arc;

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};
use gbfs_core::{AgentId, AgentSettings, FieldId, Movement, Position, Unit, integration::Bookmark};

use super::orders::Orders;
use crate::{
    order::{
        avoidance::Avoidance,
        follow_path::FollowPath,
        request::{PathRequest, PathUnit},
        route::{Home, Route, SavedRoute},
    },
    world::{
        field::SharedField,
        map::{Atlas, ExpectsMap, Maps, OnMap},
        obstacle::{Obstacle, Placements},
        position::{Transforms, position_of},
        simulation::{GbfsSimulation, NO_MAP, Note},
    },
};

/// A `Transform` within this many cells of its agent has only been rounded, or moved in depth.
const ROUNDING: f32 = 1e-3;

#[derive(QueryData)]
struct Agent {
    route: Option<&'static Route>,
    request: Option<&'static PathRequest>,
    follow: Option<&'static FollowPath>,
    avoidance: Option<&'static Avoidance>,
    unit: Option<&'static PathUnit>,
    obstacle: Option<&'static Obstacle>,
    on_map: Option<&'static OnMap>,
    transform: &'static Transform,
    is_disabled: Has<Disabled>,
}

#[derive(SystemParam)]
pub(super) struct Reader<'w, 's> {
    agents: Query<'w, 's, Agent, Allow<Disabled>>,
    all: Query<'w, 's, Entity, (With<Route>, Allow<Disabled>)>,
    /// A child moves with its parent, though its own `Transform` stays as it is.
    moved: Query<'w, 's, Entity, (With<Route>, Or<(Changed<Transform>, With<ChildOf>)>)>,
    /// What else stands under an agent's obstacle may change at any time.
    changed: Query<'w, 's, Entity, (With<Route>, Or<(Changed<FollowPath>, Changed<Avoidance>, With<Obstacle>)>)>,
    placements: Res<'w, Placements>,
    fields: Query<'w, 's, (&'static SharedField, Option<&'static OnMap>)>,
    transforms: Transforms<'w, 's>,
    maps: Maps<'w, 's>,
    expects_map: Option<Res<'w, ExpectsMap>>,
}

impl Reader<'_, '_> {
    /// Returns the agents whose routes have to be written again, whatever the simulation does with them.
    pub fn read(&self, state: &mut GbfsSimulation) -> Vec<AgentId> {
        let atlas = self.maps.atlas(&state.local_maps);
        let layouts = atlas.layouts();
        if self.read_fields(state) | (state.seen.layouts != layouts) {
            state.seen.layouts = layouts;
            self.all.iter().for_each(|entity| _ = state.add(entity));
            let is_marker = |&agent: &AgentId| state.entity_of(agent).is_some_and(|entity| !self.all.contains(entity));
            state.seen.markers = state.agents().filter(is_marker).collect();
            state.notes.extend(state.core.agents().map(|agent| (agent, Note::Changed)));
        }
        state.seen.markers.retain(|&marker| state.core.position(marker).is_some());
        state.notes.extend(state.seen.markers.iter().map(|&marker| (marker, Note::Changed)));
        self.moved.iter().for_each(|entity| state.note(entity, Note::Moved));
        self.changed.iter().for_each(|entity| state.note(entity, Note::Changed));

        let mut due = Vec::new();
        // An order may add the entity that it chases.
        while !state.notes.is_empty() {
            let mut notes = std::mem::take(&mut state.notes);
            notes.sort_unstable_by_key(|&(agent, note)| (agent, std::cmp::Reverse(note)));
            notes.dedup_by_key(|&mut (agent, _)| agent);
            state.remove_gone();
            for (agent, note) in notes {
                let entity = state.entity_of(agent).filter(|&entity| state.id_of(entity) == Some(agent));
                entity.inspect(|&entity| self.read_agent(state, &atlas, entity, agent, note));
                due.extend(entity.filter(|_| note > Note::Moved).map(|_| agent));
            }
        }
        state.remove_gone();
        due
    }

    /// Returns whether a field has come or gone.
    fn read_fields(&self, state: &mut GbfsSimulation) -> bool {
        let (mut fields, mut has_changed) = (std::mem::take(&mut state.fields), false);
        for field in &mut fields {
            let (own, old) = (self.fields.get(field.entity).ok(), state.field(field.id));
            let map = own.map_or(NO_MAP, |(_, on_map)| state.map_id(OnMap::entity(on_map)));
            let is_same = own.zip(old).map_or(own.is_none() && old.is_none(), |((own, _), old)| {
                Arc::ptr_eq(&own.0, old) || (own.goal(), own.unit()) == (old.goal(), old.unit())
            });
            if !is_same || map != field.map {
                state.core.remove_field(field.id);
                let id = own.map(|(own, _)| state.core.add_field(map, own.goal().clone(), own.unit().clone()));
                (field.id, field.map, has_changed) = (id.unwrap_or(FieldId::NONE), map, true);
            }
        }
        state.fields = fields;
        has_changed
    }

    fn read_agent(&self, state: &mut GbfsSimulation, atlas: &Atlas, entity: Entity, agent: AgentId, note: Note) {
        let Some((own, world)) = self.agents.get(entity).ok().zip(position_of(entity, &self.transforms)) else {
            return state.remove(entity);
        };
        let loaded = own.route.and_then(Route::loaded).filter(|_| note == Note::Spawned);
        if let Some(loaded) = loaded {
            // With no request and no unit of its own, it stays as big as it was.
            _ = state.core.configure(agent, AgentSettings { unit: Some(loaded.unit.clone()), ..default() });
        }
        if note > Note::Moved {
            let grid = atlas.get(state.map_id(OnMap::entity(own.on_map)));
            let own_obstacle = grid
                .filter(|_| own.route.and(own.obstacle).is_some())
                .map(|grid| self.placements.cells_under_only(entity, grid));
            let extent = own.obstacle.map(|obstacle| self.placements.extent(entity, obstacle));
            let settings =
                AgentSettings { extent, own_obstacle: own_obstacle.unwrap_or_default(), ..own.settings(entity) };
            _ = state.core.configure(agent, settings);
        }

        let old = state.position(agent).unwrap_or(Position::nowhere(NO_MAP));
        let map = match own.on_map {
            _ if own.is_disabled => NO_MAP,
            // A marker is on the map of those that chase it, or on the floor that it lies on.
            None if own.route.is_none() && old.map != NO_MAP => atlas.map_at(world, old.map),
            on_map => state.map_id(OnMap::entity(on_map)),
        };
        let layout = atlas.get(map).map(|map| map.layout());
        if let Some(layout) = layout {
            let (point, size) = (layout.world_to_point(world), state.unit(agent).map_or(1, Unit::size));
            let rounding = ROUNDING + 4.0 * f32::EPSILON * point.abs().max_element();
            // By way of its cell, since the middle of a big unit may lie over a seam.
            let new = Position::from_point(map, layout, point, size);
            if old.map != map || !new.point(layout, size).abs_diff_eq(old.point(layout, size), rounding) {
                state.core.set_position(agent, new);
            }
        } else if old.map != map {
            state.core.set_position(agent, Position::nowhere(map));
        }
        if note == Note::Moved || own.route.is_none() {
            return;
        }

        if own.request.is_some() && layout.is_none() && !own.is_disabled && self.expects_map.is_none() {
            warn_once!("{entity} has a PathRequest, but its map is not there. It waits for one.");
        }
        Orders { state, atlas, agent, transforms: &self.transforms }.give(own.request, note);
        if let Some(loaded) = loaded {
            resume(state, agent, loaded);
        }
        let turns = own.follow.filter(|follow| follow.turn_rate.is_some() && state.heading(agent).is_none());
        let faced = || Some(own.transform.rotation * turns?.forward?);
        if let Some(heading) = turns.and_then(|_| own.route?.heading.or_else(faced))
            && let Some(layout) = layout
        {
            state.core.set_heading(agent, layout.world_to_offset(*heading));
        }
    }
}

impl AgentItem<'_, '_> {
    fn settings(&self, entity: Entity) -> AgentSettings {
        let movement = |follow: &FollowPath| {
            let movement = follow.movement();
            movement
                .inspect_err(|fault| warn_once!("the FollowPath of {entity} does not move: {fault}"))
                .unwrap_or_default()
        };
        AgentSettings {
            unit: self.unit.map(|unit| unit.0.clone()),
            movement: self.follow.map(movement),
            avoidance: self.avoidance.map(Avoidance::rules),
            ..default()
        }
    }
}

/// Has an agent from a scene go on where it was.
fn resume(state: &mut GbfsSimulation, agent: AgentId, saved: &SavedRoute) {
    let home = match saved.home {
        Home::Here => None,
        Home::DefaultMap => Some(state.map_id(None)),
        Home::LocalMap(map) => Some(state.map_id(Some(map))),
    };
    let SavedRoute { leg, has_set_out, has_arrived, .. } = *saved;
    state.core.resume(agent, Bookmark { leg, has_set_out, has_arrived, home });

    // It takes the step that it was in once more, and must not pay for that twice.
    let steps_again = saved.is_stepping && saved.cell == state.position(agent).map(|position| position.cell);
    if let Some(mut settings) = state.agent_settings(agent).filter(|_| steps_again)
        && let Some(Movement { steps_left: Some(steps), .. }) = &mut settings.movement
    {
        *steps = steps.saturating_add(1);
        _ = state.core.configure(agent, settings);
    }
}
