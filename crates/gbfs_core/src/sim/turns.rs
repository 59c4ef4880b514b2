//! Traffic for a turn-based game, as a plain call.

use std::time::Duration;

use glam::IVec2;

use super::{
    Simulation,
    avoidance::{AtRest, TrafficLayers, TrafficRules},
    event::{AgentEvent, AgentState},
    ids::AgentId,
    order::{Objective, Order, OrderOptions},
    settings::{AgentSettings, Movement},
};
use crate::{
    grid::Grid,
    model::{
        cursor::Step,
        error::{Failure, PathError},
        goal::Goal,
        unit::Unit,
        work::Work,
    },
    query::path_query::PathQuery,
};

/// Each wait in traffic is a whole number of such turns, so no turn ends in the middle of a step.
const TURNS_A_SECOND: u32 = 8;
/// Eight turns.
const PATIENCE: Duration = Duration::from_secs(1);

/// Names an agent of one [`Traffic`].
pub type TrafficId = AgentId;

/// Agents that move by turns, and never share or swap cells.
///
/// In each turn every agent takes one step or stays. Those that are on their way push each other aside, back out of
/// dead ends and queue nose to tail. Several that are sent to one cell spread around it. The same calls give the same
/// steps on every machine. It is a [`Simulation`] in which each step takes one frame.
///
/// ```
/// use gbfs_core::{AtRest, Grid, Traffic, TrafficLayers, Unit, ivec2};
///
/// let grid = Grid::from_ascii("##.##\n.....")?;
/// let mut traffic = Traffic::default();
/// let ends = [ivec2(0, 1), ivec2(4, 1)];
/// let [west, east] = ends.map(|cell| traffic.add(cell, Unit::default(), AtRest::Stands, TrafficLayers::default()));
/// traffic.send(&grid, west, ends[1])?;
/// traffic.send(&grid, east, ends[0])?;
/// while traffic.is_underway(west) || traffic.is_underway(east) {
///     for (agent, step) in traffic.take_turn(&grid) {
///         println!("{agent:?} steps to {}", step.to);
///     }
/// }
/// assert_eq!([traffic.cell(east), traffic.cell(west)], ends.map(Some));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Traffic(Simulation);

impl Default for Traffic {
    fn default() -> Self {
        let mut simulation = Simulation::default();
        // A turn takes as long as its searches do.
        simulation.settings.frame_budget = u64::MAX / 4;
        Self(simulation)
    }
}

impl Traffic {
    /// Adds an agent that stands at `anchor`. Agents that are added on each other part as they move.
    pub fn add(&mut self, anchor: IVec2, unit: Unit, at_rest: AtRest, layers: TrafficLayers) -> TrafficId {
        let movement = Some(Movement { even_steps: true, ..Movement::at_speed(TURNS_A_SECOND as f32) });
        let avoidance = Some(TrafficRules { layers, at_rest, patience: PATIENCE });
        self.0
            .add(anchor, AgentSettings { unit: Some(unit), movement, avoidance, ..Default::default() })
            .unwrap_or(AgentId::NONE)
    }

    /// Removes an agent, and says whether it was there.
    pub fn remove(&mut self, agent: TrafficId) -> bool {
        self.0.remove(agent)
    }

    /// Sends an agent to a goal. If an edit cuts its path, it finds another, or waits until there is one.
    ///
    /// If there is no path now, the agent stops. One that has been removed has no start, so it is out of bounds.
    pub fn send(&mut self, grid: &Grid, agent: TrafficId, goal: impl Into<Goal>) -> Result<(), PathError> {
        self.send_with(grid, agent, Order::to(goal))
    }

    /// Like [`Traffic::send`], for an agent that waits for this very cell, and does not arrive beside it.
    pub fn send_exactly(&mut self, grid: &Grid, agent: TrafficId, cell: IVec2) -> Result<(), PathError> {
        self.send_with(grid, agent, Order::to(cell).with_options(OrderOptions { exactly: true, ..Default::default() }))
    }

    fn send_with(&mut self, grid: &Grid, agent: TrafficId, order: Order) -> Result<(), PathError> {
        self.stop(agent);
        let (start, unit) = self.cell(agent).zip(self.0.unit(agent)).ok_or(Failure::OutOfBounds)?;
        if let Objective::Goal(goal) = &order.objective {
            grid.search(&PathQuery::new(start, goal.clone()).with_unit(unit.clone()))?;
        }
        self.0.order(agent, order);
        Ok(())
    }

    /// Lets an agent stay where it is.
    pub fn stop(&mut self, agent: TrafficId) {
        self.0.stop(agent);
    }

    /// Where an agent stands, unless it has been removed.
    pub fn cell(&self, agent: TrafficId) -> Option<IVec2> {
        self.0.position(agent).map(|position| position.cell)
    }

    /// Whether an agent has been sent somewhere, and has not arrived yet.
    pub fn is_underway(&self, agent: TrafficId) -> bool {
        !matches!(self.0.state(agent), AgentState::Idle | AgentState::Arrived)
    }

    /// The one in an agent's way, if it has stood for eight turns behind others that don't move either.
    pub fn blocked_by(&self, agent: TrafficId) -> Option<TrafficId> {
        self.0.blocked_by(agent)
    }

    /// The work that the last turn took.
    pub fn work(&self) -> Work {
        Work { expanded: 0, units: self.0.work() }
    }

    /// Moves all agents at once, and returns the steps that they took, in the order of their ids.
    pub fn take_turn(&mut self, grid: &Grid) -> Vec<(TrafficId, Step)> {
        self.0.advance_reading(&[Some(grid)], Duration::from_secs(1) / TURNS_A_SECOND);
        self.0.take_changed().for_each(drop);
        let step = |(agent, event)| if let AgentEvent::Stepped(step) = event { Some((agent, step)) } else { None };
        let mut steps: Vec<_> = self.0.take_events().filter_map(step).collect();
        steps.sort_by_key(|&(agent, _)| agent);
        steps
    }
}
