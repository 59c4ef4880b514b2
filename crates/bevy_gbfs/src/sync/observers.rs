//! Noting the components that come and go. Unlike `Entity` values and query order, that order is the same on every peer.

use bevy::{
    ecs::{entity_disabling::Disabled, lifecycle::Discard, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::FieldId;

use crate::{
    order::{
        avoidance::Avoidance,
        events::PathState,
        follow_path::FollowPath,
        request::{PathRequest, PathUnit},
        route::Route,
    },
    world::{
        field::SharedField,
        map::{LocalMap, OnMap},
        obstacle::{Obstacle, Placements},
        simulation::{FieldEntity, GbfsSimulation, NO_MAP, Note},
    },
};

/// The insertion of a request that is under way.
#[derive(Resource, Default)]
pub(super) struct RequestChange {
    old: Option<PathRequest>,
    /// Whether it only shows what the simulation has done.
    pub is_own: bool,
}

/// While this is there, requests that come and go are no news: an earlier state is being put back.
#[derive(Resource)]
pub(crate) struct Restoring;

pub(crate) fn register(app: &mut App) {
    app.init_resource::<RequestChange>()
        .add_observer(|on: On<Add, Route>, mut state: ResMut<GbfsSimulation>| _ = state.add(on.entity))
        .add_observer(|on: On<Remove, Route>, mut state: ResMut<GbfsSimulation>| state.remove(on.entity))
        .add_observer(|on: On<Add, LocalMap>, state: ResMut<GbfsSimulation>| list_map(state, None, Some(on.entity)))
        .add_observer(|on: On<Remove, LocalMap>, state: ResMut<GbfsSimulation>| list_map(state, Some(on.entity), None))
        .add_observer(list_field)
        .add_observer(unlist_field)
        .add_observer(request_discarded)
        .add_observer(request_inserted)
        .add_observer(request_removed);
    watch::<(PathUnit, OnMap, Disabled)>(app);
    app.add_observer(changed::<Remove, (FollowPath, Avoidance, Obstacle, ChildOf)>);
}

/// Has an entity read again whenever it gains or loses one of these components.
pub(crate) fn watch<B: Bundle>(app: &mut App) {
    app.add_observer(changed::<Insert, B>).add_observer(changed::<Remove, B>);
}

fn changed<E: EntityEvent, B: Bundle>(on: On<E, B>, mut world: DeferredWorld) {
    world.resource_mut::<GbfsSimulation>().note(on.event_target(), Note::Changed);
    if world.get::<Obstacle>(on.event_target()).is_some() {
        world.resource_mut::<Placements>().is_stale = true;
    }
}

fn list_map(mut state: ResMut<GbfsSimulation>, old: Option<Entity>, new: Option<Entity>) {
    // A restored resource may know the map already.
    if new.is_none() || !state.local_maps.contains(&new) {
        match state.local_maps.iter().position(|&own| own == old) {
            Some(index) => state.local_maps[index] = new,
            None => state.local_maps.extend(new.map(Some)),
        }
    }
    state.seen.layouts.clear();
}

fn list_field(on: On<Add, SharedField>, mut state: ResMut<GbfsSimulation>) {
    if state.fields.iter().all(|field| field.entity != on.entity) {
        state.fields.push(FieldEntity { entity: on.entity, id: FieldId::NONE, map: NO_MAP });
    }
}

/// It stays listed until the simulation has let go of it.
fn unlist_field(_: On<Remove, SharedField>, mut state: ResMut<GbfsSimulation>, fields: Query<(), With<SharedField>>) {
    state.fields.retain(|field| field.id != FieldId::NONE || fields.contains(field.entity));
}

fn request_discarded(on: On<Discard, PathRequest>, mut world: DeferredWorld) {
    world.resource_mut::<RequestChange>().old = world.get::<PathRequest>(on.entity).cloned();
}

fn request_inserted(on: On<Insert, PathRequest>, mut world: DeferredWorld) {
    let RequestChange { old, is_own } = std::mem::take(&mut *world.resource_mut());
    let (state, Some(new)) = (world.resource::<GbfsSimulation>(), world.get::<PathRequest>(on.entity)) else { return };
    let is_repeatable = state.id_of(on.entity).is_some_and(|agent| state.is_repeatable(agent));
    let (is_same, begins_alike) = old.as_ref().map_or((false, false), |old| (old == new, old.begins_like(new)));
    if is_own || world.contains_resource::<Restoring>() {
        return;
    }
    // With only its queue changed, it is not given again.
    world
        .resource_mut::<GbfsSimulation>()
        .note(on.entity, if begins_alike && !is_same { Note::Changed } else { Note::Ordered });
    if !begins_alike || is_same && is_repeatable {
        start_afresh(&mut world, on.entity, old.is_some());
    }
}

fn request_removed(on: On<Remove, PathRequest>, mut world: DeferredWorld) {
    let entity = on.entity;
    world.resource_mut::<RequestChange>().old = None;
    if world.contains_resource::<Restoring>() {
        return;
    }
    world.resource_mut::<GbfsSimulation>().note(entity, Note::Stopped);
    start_afresh(&mut world, entity, true);
    world.commands().queue(move |world: &mut World| {
        // By now the entity may be gone, or have a new request.
        if let Some(mut agent) = world.get_entity_mut(entity).ok().filter(|agent| !agent.contains::<PathRequest>()) {
            agent.remove::<PathState>();
        }
    });
}

/// Shows at once that the last order is over. A scene may have put the route in before its first request.
fn start_afresh(world: &mut DeferredWorld, entity: Entity, had_request: bool) {
    if let Some(mut route) = world.get_mut::<Route>(entity).filter(|_| had_request) {
        (route.view, route.rare) = (route.view.pending(), None);
    }
    if let Some(mut state) = world.get_mut::<PathState>(entity) {
        *state = PathState::Pending;
    }
}
