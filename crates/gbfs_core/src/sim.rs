//! Agents: their orders, their searches, their steps, and how they get past each other.
//!
//! The files here hold the state, and the folders hold what is done with it. docs/architecture.md has an overview.

mod agent;
pub(crate) mod avoidance;
mod body;
mod commands;
pub(crate) mod event;
mod flood;
mod frame;
pub(crate) mod ids;
mod maps;
pub(crate) mod motion;
pub(crate) mod order;
mod orders;
mod places;
mod planner;
pub(crate) mod position;
pub(crate) mod report;
#[cfg(feature = "serde")]
mod save;
pub(crate) mod settings;
mod sparse;
pub(crate) mod threads;
mod traffic;
pub(crate) mod turns;
mod way;

use std::{collections::BTreeSet, sync::Arc};

use self::{
    agent::{Agent, Profile},
    body::{Body, Nanos},
    event::AgentEvent,
    ids::{AgentId, Keys, Slot},
    motion::Round,
    orders::{group::Squad, review::Review},
    planner::{Planner, fields::Fields},
    settings::SimulationSettings,
    traffic::Crowd,
};

/// Every agent of a game, with its orders, its searches and its place in traffic. It needs no engine.
///
/// Add agents, give them orders, and advance it in each frame. It borrows the grids for each call, so the game owns
/// them and may edit them at any time.
///
/// ```
/// use std::time::Duration;
/// use gbfs_core::{AgentEvent, AgentSettings, Grid, Movement, Order, Simulation, ivec2};
///
/// let mut grid = Grid::from_ascii("..#.\n....")?;
/// let mut simulation = Simulation::default();
/// let walker = AgentSettings { movement: Some(Movement::at_speed(4.0)), ..Default::default() };
/// let agent = simulation.add(ivec2(0, 0), walker)?;
/// simulation.order(agent, Order::to(ivec2(3, 0)));
///
/// simulation.advance([&mut grid], Duration::from_secs(2));
/// assert_eq!(simulation.position(agent).unwrap().cell, ivec2(3, 0));
/// assert!(simulation.take_events().any(|(_, event)| matches!(event, AgentEvent::Arrived { .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It is a plain value. A clone or a loaded save of it, with those of its grids, plays on exactly as the original does,
/// on any machine and with any number of threads. [`Simulation::checksum`] lets peers check that.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Simulation {
    /// They may be changed at any time.
    pub settings: SimulationSettings,
    /// It stands at zero while there is no agent, so that it does not matter when a game begins.
    now: Nanos,
    keys: Keys,
    bodies: Vec<Body>,
    agents: Vec<Agent>,
    /// The last few that were made, for like agents to share.
    profiles: Vec<Arc<Profile>>,
    chasers: BTreeSet<Slot>,
    squads: Vec<Squad>,
    fields: Fields,
    review: Review,
    planner: Planner,
    crowd: Crowd,
    round: Round,
    events: Vec<(AgentId, AgentEvent)>,
    /// The agents whose route may differ from when the game last asked.
    changed: Vec<Slot>,
    /// The units of work of this frame.
    work: u64,
}
