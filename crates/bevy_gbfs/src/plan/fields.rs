//! Keeping shared fields current.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    order::{
        request::{Destination, PathRequest},
        route::Route,
    },
    world::{
        budget::Spending,
        field::SharedField,
        map::{Maps, OnMap},
        notices::Notices,
    },
};

/// Shares up to half of the frame's budget evenly among the fields that lag.
pub(crate) fn advance_fields(
    mut fields: Query<(Entity, &mut SharedField, Option<&OnMap>)>,
    agents: Query<(&PathRequest, &Route)>,
    maps: Maps,
    mut spending: ResMut<Spending>,
    mut notices: ResMut<Notices>,
    mut behind: Local<EntityHashMap<Vec<IVec2>>>,
) {
    // A field that one frame did not bring up to date sees first to the edits near its agents.
    for (request, route) in agents.iter().take_while(|_| !behind.is_empty()).collect::<Vec<_>>() {
        if let Destination::Field(field) = request.destination {
            behind.get_mut(&field).into_iter().for_each(|cells| cells.extend(route.cell()));
        }
    }
    let agents_of = std::mem::take(&mut *behind);

    let lagging =
        fields.iter().filter(|&(_, field, on_map)| maps.get(on_map).is_some_and(|map| !field.is_current(map))).count();
    let share = spending.left().div_ceil(2 * lagging.max(1) as u64);
    for (entity, mut shared, on_map) in &mut fields {
        let Some(map) = maps.get(on_map).filter(|map| !shared.is_current(map)) else { continue };
        let outcome = shared.field.advance_near(map, share, agents_of.get(&entity).map_or(&[], Vec::as_slice));
        spending.spend(outcome.as_ref().map_or(0, |work| work.units));
        notices.has_new_field |= shared.failure.is_some() && outcome.is_ok();
        shared.failure = outcome.err();
        if shared.failure.is_none() && !shared.is_current(map) {
            behind.insert(entity, Vec::new());
        }
    }
}
