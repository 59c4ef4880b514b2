//! The saved form of a simulation. docs/formats.md describes it.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    Simulation,
    agent::Agent,
    ids::{AgentId, FieldId, Keys, MapId},
    order::Order,
    position::Position,
    report::Bookmark,
    settings::{AgentSettings, SimulationSettings},
};
use crate::{
    model::{goal::Goal, snapshot::Snapshot, unit::Unit},
    query::field::DistanceField,
};

const FORMAT_VERSION: u32 = 1;

/// All that a game has said, in a form that every later release reads, and beside it the exact state.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Simulation")]
struct Saved {
    version: u32,
    settings: SimulationSettings,
    fields: Vec<SavedField>,
    agents: Vec<SavedAgent>,
    snapshot: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    id: FieldId,
    map: MapId,
    goal: Goal,
    unit: Unit,
}

#[derive(Serialize, Deserialize)]
struct SavedAgent {
    id: AgentId,
    position: Position,
    settings: AgentSettings,
    order: Option<Order>,
    queue: Vec<Order>,
    bookmark: Bookmark,
}

/// The whole of a simulation, field by field.
#[derive(Deserialize)]
struct Exact(#[serde(with = "Simulation")] Simulation);

#[derive(Serialize)]
struct Borrowed<'a>(#[serde(with = "Simulation")] &'a Simulation);

impl Serialize for Simulation {
    /// It ends any long searches first, to save their outcomes. It fails for a goal or a search that is a closure.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let field = |(id, map, field): (_, _, &DistanceField)| SavedField {
            id,
            map,
            goal: field.goal().clone(),
            unit: field.unit().clone(),
        };
        let agent = |id| {
            let (order, queue) = (self.order_of(id).cloned(), self.queue(id).cloned().collect());
            Some(SavedAgent {
                id,
                position: self.position(id)?,
                settings: self.agent_settings(id)?,
                order,
                queue,
                bookmark: self.bookmark(id),
            })
        };
        let (fields, agents) = (self.fields.iter().map(field).collect(), self.agents().filter_map(agent).collect());
        let mut saved = Saved {
            version: FORMAT_VERSION,
            settings: self.settings.clone(),
            fields,
            agents,
            snapshot: Snapshot::default(),
        };
        // What can't be saved is named by the rest, but not by the snapshot's own format.
        saved.snapshot = Snapshot::of::<S::Error>(&Borrowed(self)).unwrap_or_default();
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Simulation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        if saved.version != FORMAT_VERSION {
            let version = saved.version;
            return Err(D::Error::custom(format!(
                "the simulation was saved in format {version}, and this release reads format {FORMAT_VERSION}"
            )));
        }
        let exact = saved.snapshot.open().map(|exact| exact.map(|Exact(simulation)| simulation.shared_anew()));
        let loaded = exact.and_then(|exact| exact.map_or_else(|| saved.start_anew(), Ok));
        loaded.map_err(|cause| D::Error::custom(format!("the saved simulation is damaged: {cause}")))
    }
}

impl Simulation {
    /// A save has each agent's own copy of what like agents shared.
    fn shared_anew(mut self) -> Self {
        for slot in 1..self.agents.len() {
            let [before, own]: [&mut Agent; 2] =
                self.agents.get_disjoint_mut([slot - 1, slot]).expect("the two slots differ");
            if own.profile == before.profile {
                own.profile = before.profile.clone();
            }
            if let Some((own, before)) =
                own.order.as_mut().zip(before.order.as_ref()).filter(|(own, before)| own.options == before.options)
            {
                own.options = before.options.clone();
            }
        }
        self
    }
}

impl Saved {
    /// Every agent keeps its id, and plans anew from where it stands.
    fn start_anew(self) -> Result<Simulation, String> {
        let mut simulation = Simulation { settings: self.settings, ..Simulation::default() };
        simulation.fields.keys = Keys::reserving(self.fields.iter().map(|field| field.id.0))?;
        simulation.keys = Keys::reserving(self.agents.iter().map(|agent| agent.id.0))?;
        self.fields.into_iter().for_each(|field| simulation.put_field(field.id, field.map, field.goal, field.unit));
        for SavedAgent { id, position, settings, order, queue, bookmark } in self.agents {
            simulation.put_agent(id, position, settings).map_err(|error| error.to_string())?;
            order.into_iter().for_each(|order| simulation.order(id, order));
            simulation.resume(id, bookmark);
            simulation.set_queue(id, queue);
        }
        Ok(simulation)
    }
}
