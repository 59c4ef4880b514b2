//! Keeping each map ready for the units that move on it.

use std::collections::BTreeSet;

use bevy::prelude::*;
use gbfs_core::{GridError, Unit, UnitClass};

use crate::{
    order::route::Route,
    world::{
        budget::Spending,
        field::SharedField,
        map::{MapId, MapsMut, OnMap},
        notices::Notices,
    },
};

/// A big unit that has been seen on a map. It is remembered, since the map may be swapped for a new one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sighting {
    size: u32,
    class: Option<u8>,
    map: MapId,
}

impl Sighting {
    fn of(unit: &Unit, map: MapId) -> Self {
        Self { size: unit.size(), class: unit.class().map(UnitClass::number), map }
    }

    fn unit(self) -> Unit {
        let of_class = |number| Unit::of_class(UnitClass::new(number).with_size(self.size));
        self.class.map_or(Unit::of_size(self.size), of_class)
    }
}

pub(crate) fn match_layouts(mut maps: MapsMut) {
    for (_, mut map) in maps.iter().filter(|(_, map)| map.layout().hexes() != map.hexes()) {
        map.match_layout_to_grid();
    }
}

/// Calls [`Grid::prepare_for`](crate::Grid::prepare_for) for each big unit: on its map, and if that is a floor on all floors.
pub(crate) fn prepare_maps(
    routes: Query<&Route>,
    fields: Query<(&SharedField, Option<&OnMap>)>,
    notices: Res<Notices>,
    mut maps: MapsMut,
    mut spending: ResMut<Spending>,
    mut seen: Local<BTreeSet<Sighting>>,
) {
    let of_agents = routes.iter_many(&notices.agents).map(|route| Sighting::of(&route.follower.unit, route.map));
    let of_fields = fields.iter().map(|(field, on_map)| Sighting::of(field.unit(), on_map.into()));
    seen.extend(of_agents.chain(of_fields).filter(|sighting| sighting.size > 1));
    seen.retain(|sighting| sighting.map.component().is_none() || maps.exists(sighting.map));

    for &sighting in &seen {
        let (unit, is_on_floor) = (sighting.unit(), maps.get(sighting.map).is_some_and(|map| map.floor().is_some()));
        for (_, mut map) in maps.iter().filter(|(id, map)| *id == sighting.map || is_on_floor && map.floor().is_some())
        {
            // It changes nothing that a game could draw. A unit that is refused learns why from its request.
            match map.bypass_change_detection().prepare_for(&unit) {
                Ok(work) => spending.spend(work.units),
                Err(error @ GridError::TooManyPrepared) => {
                    warn_once!("{error}, so searches for further ones are slower")
                }
                Err(_) => {}
            }
        }
    }
}
