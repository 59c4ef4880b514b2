//! What the plugin knows of an entity's order.

use bevy::prelude::*;
use gbfs_core::{
    Path,
    internal::{Commitment, Filing, Plan, Stage},
};

use super::{
    pursuit::Pursuit,
    request::{PathRequest, Priority},
};

/// An entity has it for as long as it has a [`PathRequest`].
#[derive(Component)]
pub(crate) struct Order {
    pub stage: Stage,
    /// Its place in the planner's queue, or among the long searches.
    pub turn: Option<Turn>,
    /// The last one that had an outcome.
    pub plan: Option<Box<Plan>>,
    /// Its path's place in the index that edits are held to.
    pub filing: Option<Filing>,
    pub next_leg: NextLeg,
    pub commitment: Commitment,
    /// Whether the game has put the agent somewhere else since it arrived. The same request then means a new walk.
    pub has_left_goal: bool,
    /// The cells of agents that the next plan should go around.
    pub crowd: Vec<IVec2>,
    pub pursuit: Option<Box<Pursuit>>,
    /// The old request, for the moment in which another is inserted.
    pub replaced: Option<Box<PathRequest>>,
}

impl Default for Order {
    fn default() -> Self {
        Self {
            stage: Stage::NEW,
            turn: None,
            plan: None,
            filing: None,
            next_leg: NextLeg::Unplanned,
            commitment: Commitment::default(),

            has_left_goal: false,
            crowd: Vec::new(),
            pursuit: None,

            replaced: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turn {
    pub ticket: Ticket,
    pub priority: Priority,
}

/// Names one turn. No two are alike, so an answer can't reach an order that it was not searched for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ticket(pub u64);

/// The leg after the one that the agent is on.
pub(crate) enum NextLeg {
    Unplanned,
    Asked(Ticket),
    Ready(Box<(Plan, Path)>),
}

/// What a turn is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    PresentLeg,
    NextLeg,
}

impl Order {
    /// `None` if the ticket has been called off.
    pub fn purpose_of(&self, ticket: Ticket) -> Option<Purpose> {
        match self.next_leg {
            NextLeg::Asked(asked) if asked == ticket => Some(Purpose::NextLeg),
            _ => self.turn.filter(|turn| turn.ticket == ticket).map(|_| Purpose::PresentLeg),
        }
    }
}
