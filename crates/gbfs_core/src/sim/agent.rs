//! What is kept of each agent, apart from its body and its part in traffic.

use std::{collections::VecDeque, sync::Arc};

use glam::IVec2;

use super::{
    Simulation,
    avoidance::AtRest,
    body::CELL,
    event::{AgentEvent, OrderError},
    ids::{AgentId, MapId, Slot},
    order::{Objective, Order, OrderOptions, Priority},
    position::Position,
    settings::{AgentSettings, Movement},
    way::{PackedPath, Way},
};
use crate::{
    geometry::cost::Cost,
    model::{goal::Goal, portal::FloorId, unit::Unit},
};

/// In cells a second, for an agent that makes way and has no speed of its own.
const STEP_ASIDE_SPEED: f32 = 3.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Agent {
    pub order: Option<Order>,
    /// It starts where the agent's step and any detour end.
    pub way: Way,
    pub profile: Arc<Profile>,
    pub extras: Option<Box<Extras>>,
    /// In cells a second. It is not in the profile, so that agents of any speeds can share that.
    pub speed: f32,
    /// The index of the goal that it is bound for.
    pub leg: u32,
    /// The state of its field for which its way was drawn.
    pub field_revision: u16,
    pub stage: Stage,
    /// The lane of the planner's queue in which it has a turn. A new order keeps that.
    pub lane: Option<Priority>,
    pub progress: Progress,
    /// Whether its way leads out of whatever has been built on it, and not to its goal.
    pub is_escaping: bool,
    /// Whether it is in [`Simulation::changed`].
    pub is_changed: bool,
}

/// Where an order stands. docs/architecture.md has it as a diagram.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Stage {
    /// There is no order.
    Idle,
    /// It waits for its turn to be planned. Meanwhile the agent may walk what is clear of its old way.
    Queued(Urgency, Try),
    /// Its search goes on over several frames. The agent stays where that starts.
    Searching(Try),
    /// It waits for its map, its field or its group.
    Parked,
    /// It has a way to its goal, or to the floor that a blocked goal was snapped to.
    Underway,
    /// Its way leads as near as can be, and ends with no arrival.
    Partial,
    Arrived,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Urgency {
    /// The agent has nothing to do without a plan.
    Now,
    /// It can walk on, so it lets new orders go first.
    Later,
}

/// Whether the map has already outdated an answer. If it changes faster than it is searched, asking again never ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Try {
    First,
    Again,
}

/// How far an order has got, as far as the agent's position does not tell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Progress {
    /// The start and the path that the order names still count.
    New,
    SetOut,
    /// It has arrived, and has been put somewhere else since. The same order then means a new walk.
    LeftGoal,
}

/// What like agents have in common.
#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Profile {
    /// With no speed and no limit on steps.
    pub settings: AgentSettings,
    /// The one that it has for its present order.
    pub unit: Unit,
    /// That, with its own obstacle opened, if it has one.
    pub opened: Option<Unit>,
}

impl Profile {
    /// The unit that it sees the map as.
    #[inline]
    pub fn walker(&self) -> &Unit {
        self.opened.as_ref().unwrap_or(&self.unit)
    }
}

/// What few agents need.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Extras {
    pub queue: VecDeque<Order>,
    pub steps_left: Option<u32>,
    pub gait: Gait,
    /// The map that its order was given on, once a portal has led it away from that.
    pub home: Option<MapId>,
    /// How many legs in a row it has skipped.
    pub skipped: u32,
    /// Whether a chaser has reached its target, and has not lost it since.
    pub has_caught_up: bool,
    pub is_in_reach: bool,
    pub leg: LegNotes,
}

/// What is forgotten at each new leg.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LegNotes {
    pub error: Option<OrderError>,
    /// For a chase, what the last plan was made for.
    pub aim: Option<Result<Aim, OrderError>>,
    /// The cell that it goes to in place of its goal: its place in a formation, or the end of a path that stops short.
    pub stand_in: Option<IVec2>,
    /// Whether its next path is the first of its group's leg.
    pub joins_march: bool,
    /// The parts of its journey on later floors.
    pub onward: VecDeque<Onward>,
    pub side_search: Option<SideSearch>,
    pub commitment: Commitment,
}

/// Where a leg leads.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Aim {
    pub map: MapId,
    pub goal: Goal,
}

/// A portal, and the path beyond it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Onward {
    pub toll: Cost,
    pub floor: FloorId,
    pub path: PackedPath,
}

/// A search that traffic asks for. If it fails, the agent keeps the way that it has.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SideSearch {
    pub goal: Goal,
    /// The cells of the agents to go round.
    pub walls: Vec<IVec2>,
}

/// How often new plans have turned an agent round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Commitment {
    pub turnabouts: u32,
    /// Where the path ended that last turned it round.
    pub end: IVec2,
    /// The cost that has been added to a chaser's path since that was searched for, in whole cells.
    pub extended_by: u32,
}

/// The state of a body that does not go at an even speed.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Gait {
    /// The most speed that its group lets it have.
    pub group_pace: Option<u32>,
    /// The direction that it faces, with a length of about one [`CELL`].
    pub heading: Option<IVec2>,
    /// Where the game has a steered body.
    pub steered_to: Option<Position>,
}

impl Agent {
    pub fn new(cell: IVec2, profile: Arc<Profile>) -> Self {
        Self {
            order: None,
            way: Way::at(cell),
            profile,
            extras: None,
            speed: 0.0,
            leg: 0,
            field_revision: 0,
            stage: Stage::Idle,
            lane: None,
            progress: Progress::New,
            is_escaping: false,
            is_changed: false,
        }
    }

    #[inline]
    pub fn unit(&self) -> &Unit {
        self.profile.walker()
    }

    #[inline]
    pub fn movement(&self) -> Option<&Movement> {
        self.profile.settings.movement.as_ref()
    }

    #[inline]
    pub fn objective(&self) -> Option<&Objective> {
        self.order.as_ref().map(|order| &order.objective)
    }

    #[inline]
    pub fn has_option(&self, is_set: impl FnOnce(&OrderOptions) -> bool) -> bool {
        self.order.as_ref().is_some_and(|order| is_set(&order.options))
    }

    pub fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub fn notes(&self) -> Option<&LegNotes> {
        self.extras.as_ref().map(|extras| &extras.leg)
    }

    pub fn notes_mut(&mut self) -> &mut LegNotes {
        &mut self.extras_mut().leg
    }

    pub fn stand_in(&self) -> Option<IVec2> {
        self.notes()?.stand_in
    }

    #[inline]
    pub fn onward(&self) -> impl Iterator<Item = &Onward> {
        self.notes().into_iter().flat_map(|notes| &notes.onward)
    }

    pub fn has_queue(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| !extras.queue.is_empty())
    }

    #[inline]
    pub fn steps_left(&self) -> Option<u32> {
        self.extras.as_ref()?.steps_left
    }

    pub fn gait(&self) -> Gait {
        self.extras.as_ref().map_or_else(Gait::default, |extras| extras.gait)
    }

    /// As a length a second.
    #[inline]
    pub fn top_speed(&self) -> u32 {
        (self.speed() * CELL as f32).ceil() as u32
    }

    #[inline]
    fn speed(&self) -> f32 {
        let yields = || self.profile.settings.avoidance.is_some_and(|rules| rules.at_rest != AtRest::Stands);
        let only_steps_aside = self.speed == 0.0 && matches!(self.stage, Stage::Idle | Stage::Arrived) && yields();
        if only_steps_aside { STEP_ASIDE_SPEED } else { self.speed }
    }

    /// Whether it ever moves by itself, or tells the game where to move it.
    #[inline]
    pub fn can_move(&self) -> bool {
        self.movement().is_some_and(|movement| self.speed() > 0.0 || movement.steering.is_some())
    }

    /// Whether it is to decide anything now.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.movement().is_some_and(|movement| !movement.paused) && !matches!(self.stage, Stage::Searching(_))
    }

    /// Whether it could begin a step now.
    #[inline]
    pub fn can_step(&self) -> bool {
        self.is_active() && self.can_move() && self.steps_left() != Some(0)
    }

    pub fn has_way(&self) -> bool {
        matches!(self.stage, Stage::Underway | Stage::Partial)
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.stage, Stage::Queued(..) | Stage::Searching(_) | Stage::Parked)
    }
}

impl Simulation {
    #[inline]
    pub(super) fn slot(&self, agent: AgentId) -> Option<Slot> {
        self.keys.slot(agent.0)
    }

    #[inline]
    pub(super) fn id(&self, slot: Slot) -> AgentId {
        AgentId(self.keys.key(slot))
    }

    #[inline]
    pub(super) fn report(&mut self, slot: Slot, event: AgentEvent) {
        self.events.push((self.id(slot), event));
        self.note_change(slot);
    }

    #[inline]
    pub(super) fn note_change(&mut self, slot: Slot) {
        if !std::mem::replace(&mut self.agents[slot].is_changed, true) {
            self.changed.push(slot);
        }
    }
}
