//! The simulation as a resource, with the entity that each of its ids stands for.

use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    prelude::*,
};
use gbfs_core::{AgentId, AgentSettings, FieldId, GridLayout, MapId, Position, Simulation};
use serde::{Deserialize, Serialize};

use super::saved_entity::{self, SavedEntity};

/// The map of an entity that is disabled, or whose [`OnMap`](crate::OnMap) names none. Its order waits.
pub(crate) const NO_MAP: MapId = MapId(u16::MAX);

/// The state of all agents. Save it in a scene, or clone it, and the game plays on exactly from there.
///
/// Restore it together with the maps and the agents' components, and after them. It dereferences to the
/// [`Simulation`], to be read.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn log_checksum(simulation: Res<GbfsSimulation>) {
///     info!("peers that are in step all have {:x}", simulation.checksum());
/// }
/// ```
#[derive(Resource, Clone, Debug, Default, Deref, Reflect, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(opaque, Resource, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
#[type_path = "bevy_gbfs::simulation"]
pub struct GbfsSimulation {
    #[deref]
    pub(crate) core: Simulation,
    /// By [`AgentId::index`].
    entities: Vec<Option<Entity>>,
    ids: EntityHashMap<AgentId>,
    /// The agents whose entities are gone. They are removed together, so that the order of that plays no part.
    gone: Vec<AgentId>,
    /// By [`MapId`], from 1. The first map is the default one.
    pub(crate) local_maps: Vec<Option<Entity>>,
    pub(crate) fields: Vec<FieldEntity>,
    /// What has happened to agents' components since they were last read.
    pub(crate) notes: Vec<(AgentId, Note)>,
    pub(crate) seen: Seen,
}

/// How much of an entity has to be read again. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Note {
    Moved,
    Changed,
    /// It was given a request, perhaps the same again.
    Ordered,
    /// Its request was removed, and it may have a new one.
    Stopped,
    Spawned,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FieldEntity {
    #[serde(with = "saved_entity")]
    pub entity: Entity,
    pub id: FieldId,
    pub map: MapId,
}

/// What is known of the world that the resource is in. A copy knows nothing, and so reads every entity once.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    /// By [`MapId`]. It is empty until every entity has been read.
    pub layouts: Vec<Option<GridLayout>>,
    /// The chased entities that are no agents of their own.
    pub markers: Vec<AgentId>,
}

impl Clone for Seen {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl GbfsSimulation {
    /// The id that an entity has in the simulation, if it is an agent or is chased.
    #[inline]
    pub fn id_of(&self, entity: Entity) -> Option<AgentId> {
        self.ids.get(&entity).copied()
    }

    /// The entity of one of the simulation's [agents](Simulation::agents).
    #[inline]
    pub fn entity_of(&self, agent: AgentId) -> Option<Entity> {
        *self.entities.get(agent.index())?
    }

    /// Makes an entity an agent, unless it is one. Agents take turns in the order in which they were added.
    pub(crate) fn add(&mut self, entity: Entity) -> AgentId {
        self.id_of(entity).unwrap_or_else(|| {
            self.remove_gone();
            let agent = self.core.add(Position::nowhere(NO_MAP), AgentSettings::default()).unwrap_or(AgentId::NONE);
            self.name(agent, entity);
            self.notes.push((agent, Note::Spawned));
            agent
        })
    }

    fn name(&mut self, agent: AgentId, entity: Entity) {
        self.entities.resize(self.entities.len().max(agent.index() + 1), None);
        self.entities[agent.index()] = Some(entity);
        self.ids.insert(entity, agent);
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if let Some(agent) = self.ids.remove(&entity) {
            self.entities[agent.index()] = None;
            self.gone.push(agent);
        }
    }

    pub(crate) fn remove_gone(&mut self) {
        self.gone.sort_unstable();
        self.gone.drain(..).for_each(|agent| _ = self.core.remove(agent));
    }

    pub(crate) fn note(&mut self, entity: Entity, note: Note) {
        self.notes.extend(self.id_of(entity).map(|agent| (agent, note)));
    }

    /// The id of an entity's map, or with `None` of the default one.
    pub(crate) fn map_id(&self, map: Option<Entity>) -> MapId {
        let index = map.map_or(Some(0), |_| Some(self.local_maps.iter().position(|&own| own == map)? + 1));
        index.and_then(|index| u16::try_from(index).ok()).map_or(NO_MAP, MapId)
    }

    pub(crate) fn map_entity(&self, map: MapId) -> Option<Entity> {
        *self.local_maps.get(usize::from(map.0).checked_sub(1)?)?
    }
}

impl MapEntities for GbfsSimulation {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.entities.map_entities(mapper);
        self.local_maps.map_entities(mapper);
        self.fields.iter_mut().for_each(|field| field.entity.map_entities(mapper));
        self.ids = self.core.agents().filter_map(|agent| Some((self.entity_of(agent)?, agent))).collect();
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "GbfsSimulation")]
struct Saved {
    simulation: Simulation,
    /// That of each agent of the simulation, in order.
    entities: Vec<Option<SavedEntity>>,
    local_maps: Vec<Option<SavedEntity>>,
    fields: Vec<FieldEntity>,
    notes: Vec<(AgentId, Note)>,
}

impl From<GbfsSimulation> for Saved {
    fn from(state: GbfsSimulation) -> Self {
        let entities = state.agents().map(|agent| state.entity_of(agent).map(SavedEntity)).collect();
        let local_maps = state.local_maps.iter().map(|map| map.map(SavedEntity)).collect();
        Self { simulation: state.core, entities, local_maps, fields: state.fields, notes: state.notes }
    }
}

impl From<Saved> for GbfsSimulation {
    fn from(Saved { simulation, entities, local_maps, fields, notes }: Saved) -> Self {
        let local_maps = local_maps.into_iter().map(|map| Some(map?.0)).collect();
        let mut state = Self { local_maps, fields, notes, ..default() };
        let mut entities = entities.into_iter();
        for agent in simulation.agents() {
            match entities.next().flatten() {
                Some(SavedEntity(entity)) => state.name(agent, entity),
                None => state.gone.push(agent),
            }
        }
        Self { core: simulation, ..state }
    }
}
