//! Telling the game what has happened.

use bevy::{ecs::entity::EntityIndexMap, prelude::*};

use super::observers::RequestChange;
use crate::{
    order::{
        events::{Arrived, Blocked, FloorChanged, LegFinished, PathFailed, PathFound, Stepped, announce},
        request::PathRequest,
    },
    world::map::OnMap,
};

/// All that an exchange can't do through queries.
#[derive(Default)]
pub(super) struct Outbox {
    /// The agents that have gone through a portal, each with its new map.
    pub maps: Vec<(Entity, Option<Entity>)>,
    /// Those that have gone on to a request from their queue.
    pub requests: EntityIndexMap<PathRequest>,
    pub events: Vec<Outgoing>,
}

pub(super) enum Outgoing {
    Stepped(Stepped),
    PathFound(PathFound),
    PathFailed(Box<PathFailed>),
    LegFinished(LegFinished),
    Arrived(Arrived),
    FloorChanged(FloorChanged),
    Blocked(Blocked),
}

impl Outbox {
    /// Observers come last, so that they find every component up to date.
    pub fn deliver(self, world: &mut World) {
        for (entity, map) in self.maps {
            match (world.get_entity_mut(entity), map) {
                (Ok(mut agent), Some(map)) => _ = agent.insert(OnMap(map)),
                (Ok(mut agent), None) => _ = agent.remove::<OnMap>(),
                (Err(_), _) => {}
            }
        }
        for (entity, request) in self.requests {
            world.resource_mut::<RequestChange>().is_own = world.get_entity(entity).is_ok();
            _ = world.get_entity_mut(entity).map(|mut agent| _ = agent.insert(request));
        }
        for event in self.events {
            match event {
                Outgoing::Stepped(event) => announce(world, event),
                Outgoing::PathFound(event) => announce(world, event),
                Outgoing::PathFailed(event) => announce(world, *event),
                Outgoing::LegFinished(event) => announce(world, event),
                Outgoing::Arrived(event) => announce(world, event),
                Outgoing::FloorChanged(event) => announce(world, event),
                Outgoing::Blocked(event) => announce(world, event),
            }
            world.flush();
        }
    }
}
