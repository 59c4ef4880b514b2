//! What a scene keeps of a route.

use bevy::{ecs::entity::MapEntities, prelude::*};
use gbfs_core::Unit;
use serde::{Deserialize, Serialize};

use super::route::{Progress, Route};
use crate::world::{map::MapId, saved_entity};

/// The saved form of a route. The path is planned anew after a load.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Route")]
pub(crate) struct Bookmark {
    pub number: u64,
    pub decided_at: u64,
    pub leg: usize,
    pub cell: Option<IVec2>,
    pub unit: Unit,
    pub heading: Option<Vec3>,
    pub has_set_out: bool,
    pub has_arrived: bool,
    pub home: Home,
}

/// [`Progress::home`], as it is saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Home {
    Here,
    DefaultMap,
    LocalMap(#[serde(with = "saved_entity")] Entity),
}

#[derive(Clone, Debug)]
pub(crate) struct Loaded(pub Box<Bookmark>);

impl MapEntities for Loaded {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Home::LocalMap(entity) = &mut self.0.home {
            entity.map_entities(mapper);
        }
    }
}

impl From<Route> for Bookmark {
    fn from(route: Route) -> Self {
        let Route { number, decided_at, leg, progress: Progress { has_set_out, has_arrived, home }, .. } = route;
        let home = home.map_or(Home::Here, |MapId(entity)| entity.map_or(Home::DefaultMap, Home::LocalMap));
        let (cell, heading) = (route.cell(), route.heading.map(Vec3::from));
        let own =
            Self { number, decided_at, leg, cell, unit: route.follower.unit, heading, has_set_out, has_arrived, home };
        route.loaded.map_or(own, |loaded| *loaded.0)
    }
}

impl From<Bookmark> for Route {
    fn from(saved: Bookmark) -> Self {
        Self { number: saved.number, decided_at: saved.decided_at, loaded: Some(Loaded(Box::new(saved))), ..default() }
    }
}
