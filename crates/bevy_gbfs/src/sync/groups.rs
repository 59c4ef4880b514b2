//! Giving the members of a group their request.

use bevy::prelude::*;
use gbfs_core::Group;

use crate::{
    order::{
        events::PathState,
        group::{GroupOrder, GroupState, Stamp},
        request::{Destination, Enqueue, PathRequest},
        route::Route,
    },
    world::{
        map::{GridMap, LocalMap, OnMap},
        simulation::GbfsSimulation,
    },
};

/// At once, so that whatever a member is told later takes it out of the group. Its map may be named a moment later.
pub(crate) fn send_new(on: On<Insert, (GroupOrder, OnMap)>, groups: Query<&GroupOrder>, mut commands: Commands) {
    if groups.get(on.entity).is_ok_and(|group| !group.is_loaded) {
        let entity = on.entity;
        commands.queue(move |world: &mut World| _ = send(world, entity));
    }
}

/// Sends the groups that have waited for their scene and despawns those that are done.
pub(crate) fn tend_groups(
    groups: Query<(Entity, &GroupOrder)>,
    members: Query<(&PathRequest, &PathState)>,
    mut commands: Commands,
) {
    for (entity, group) in &groups {
        let is_under_way = |(request, state): (&PathRequest, &PathState)| {
            let has_ended = matches!(state, PathState::Arrived | PathState::Failed(_));
            let is_of_group = |request: &PathRequest| group.request.chain().any(|own| own.begins_like(request));
            is_of_group(request) && !has_ended || request.queue().iter().any(is_of_group)
        };
        if !group.is_sent() {
            commands.queue(move |world: &mut World| _ = send(world, entity));
        } else if !members.iter_many(&group.members).any(is_under_way) {
            commands.entity(entity).try_despawn();
        }
    }
}

fn send(world: &mut World, entity: Entity) -> Option<()> {
    let order = world.get::<GroupOrder>(entity)?.clone();
    let mut members = order.members.clone();
    members.retain(|&member| world.get_entity(member).is_ok());
    if let Some(GroupState { stamp }) = world.entity_mut(entity).take() {
        members.retain(|&member| needs_request(world.get(member), stamp, &order));
    }
    members.iter().for_each(|&member| _ = world.entity_mut(member).insert_if_new(Route::default()));

    let state = world.resource::<GbfsSimulation>();
    let group = Group::of(members.iter().filter_map(|&member| state.id_of(member)), order.formation);
    let group = if order.holds_slowest_pace { group.at_slowest_pace() } else { group };
    let map = match world.get::<OnMap>(entity) {
        Some(on_map) => world.get::<LocalMap>(on_map.0).map(|map| &map.0),
        None => world.get_resource::<GridMap>(),
    };
    let floor = map.and_then(|map| map.floor()).filter(|_| !order.names_floor);
    let for_group = |request: &PathRequest| {
        let names_cells =
            matches!(request.destination(), Destination::Goal(_) | Destination::Through(_) | Destination::Patrol(_));
        request.first().with(|options| {
            options.group.get_or_insert(group);
            options.floor = floor.filter(|_| names_cells).or(options.floor);
        })
    };
    let request = order.request.chain().map(for_group).reduce(PathRequest::then).filter(|new| *new != order.request)?;
    world.get_mut::<GroupOrder>(entity)?.request = request.clone();

    for member in members {
        let Ok(mut member) = world.get_entity_mut(member) else { continue };
        match member.get::<PathRequest>() {
            Some(own) if order.is_sent() => {
                let amended = |own: &PathRequest| {
                    let mut pairs = order.request.chain().zip(request.chain());
                    pairs.find(|(old, _)| old.begins_like(own)).map_or(own, |(_, new)| new).first()
                };
                let amended = own.chain().map(amended).reduce(PathRequest::then)?;
                member.insert(amended);
            }
            _ if order.is_sent() => {}
            _ if order.is_queued => Enqueue(request.clone()).apply(member),
            _ => _ = member.insert(request.clone()),
        }
    }
    Some(())
}

/// In a scene of format 1, each member of a group that was sent has a request for its own place. That holds no pace.
fn needs_request(route: Option<&Route>, Stamp { number, is_sent }: Stamp, order: &GroupOrder) -> bool {
    route
        .and_then(Route::loaded)
        .is_none_or(|saved| saved.decided_at <= number && (!is_sent || order.holds_slowest_pace && !saved.has_arrived))
}
