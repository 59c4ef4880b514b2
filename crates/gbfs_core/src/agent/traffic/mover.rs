//! What traffic needs to know of an agent, and what it remembers of one.

use glam::IVec2;

use super::{chart::Chart, jam::Holdup, refuge::Evacuation, wedge::Loan};
use crate::{
    agent::follower::{Follower, Stride},
    geometry::direction::DirSet,
    grid::Grid,
    model::goal::Goal,
    query::field::DistanceField,
};

/// A time or a span of time, in milliseconds.
pub type Millis = u64;

/// An agent that has come no nearer to its goal for this long goes before all others.
const NEGLECT: Millis = 25_000;

/// The agents of one map, by their index in the `Roster`.
pub trait Fleet {
    /// `None` if the agent is gone, or can't take a step now.
    fn mover(&mut self, index: usize) -> Option<Mover<'_>>;
}

/// One agent, lent to traffic for a moment.
pub struct Mover<'a> {
    /// Traffic gives it detours, and begins its strides.
    pub follower: &'a mut Follower,
    /// Traffic's own notes.
    pub memory: &'a mut Memory,
    /// The field that it follows.
    pub field: Option<&'a DistanceField>,
    /// The goal of its order, if it has a whole way there.
    pub goal: Option<&'a Goal>,
}

impl Mover<'_> {
    /// It never squeezes onto the cell where its way ends.
    pub(crate) fn may_squeeze(&self, grid: &Grid) -> bool {
        self.follower.steps_ahead(grid, self.field).nth(1).is_some()
    }

    /// The next stride of its way, if the map allows that.
    pub(crate) fn planned(&self, grid: &Grid) -> Option<Stride> {
        self.follower.next_stride(grid, self.field).filter(|&next| self.follower.may_take(grid, next))
    }
}

/// What an agent is out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    /// Nothing. If it has steps ahead, they lead back to where it stood before it made way.
    None,
    /// A goal that only its own cells can meet, or a place where it does not stay.
    Exact,
    /// One cell, or if others stand there, the nearest that is free.
    Around(IVec2, Party),
}

/// The agents that are bound for one spot, and so should not shut each other out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    /// All that have this goal.
    BoundFor(IVec2),
    /// The members of the group with this number.
    Group(u64),
}

/// What traffic remembers of an agent from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// What its lots are drawn from.
    pub(crate) seed: u64,
    /// How often it has lost its priority, so that its ties fall differently on each trip.
    trips: u64,
    /// When it set out. The earlier, the higher its priority.
    pub(crate) set_out_at: Option<Millis>,
    /// When it entered the corridor that it is in.
    pub(crate) in_corridor_since: Option<Millis>,
    pub(crate) is_neglected: bool,
    /// Since when it has had no step ahead.
    pub(crate) resting_since: Option<Millis>,
    pub(crate) chart: Option<Box<Chart>>,
    pub(crate) holdup: Holdup,
    pub(crate) evacuation: Option<Evacuation>,
    /// When to look again for room to pass, after a look that found none.
    pub(crate) next_evacuation: Millis,
    pub(crate) nap: Option<Nap>,
    pub(crate) loan: Option<Loan>,
    /// Whether it walks through its friends.
    pub(crate) is_squeezing: bool,
    /// When it may next look for a place near its goal, or at whether it may stay on one.
    pub(crate) next_look: Millis,
    /// Counts its steps, so that its ties fall differently each time.
    pub(crate) steps_taken: u32,
}

impl Memory {
    /// The memory of a new agent. Agents that meet should have different seeds, which are the same on every peer.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Whether the agent is held up by one that will not have moved on by `now`, and so need not be asked.
    pub fn is_napping(&self, now: Millis) -> bool {
        self.nap.is_some_and(|nap| now < nap.until)
    }

    /// Whether traffic knows that the agent rests, and has no business with it unless it gets steps to take.
    pub fn is_settled(&self) -> bool {
        self.resting_since.is_some() && self.evacuation.is_none()
    }

    /// Call when the agent is given another way.
    pub fn forget_way(&mut self) {
        (self.chart, self.nap, self.next_look) = (None, None, 0);
    }

    /// Call when the goal of the same order has moved. An agent that is held up goes on losing its patience.
    pub fn follow_goal(&mut self) {
        self.forget_way();
        self.holdup.forget_nearest();
    }

    /// Call when the agent is bound for another goal. It keeps its priority, unless it has come to rest in between.
    pub fn forget_goal(&mut self) {
        self.forget_way();
        (self.holdup, self.evacuation) = (Holdup::default(), None);
    }

    /// Call when the agent has reached a goal. It loses its priority, which is what gives each agent its turn.
    pub fn note_arrival(&mut self) {
        self.forget_goal();
        self.lose_priority();
    }

    pub(crate) fn lose_priority(&mut self) {
        self.trips += u64::from(self.set_out_at.is_some());
        (self.set_out_at, self.in_corridor_since, self.is_neglected) = (None, None, false);
    }

    /// The rank of an agent that wants to take a step now, from a cell with these exits.
    pub(crate) fn rank(&mut self, exits: DirSet, now: Millis) -> Rank {
        let set_out_at = *self.set_out_at.get_or_insert(now);
        // A corridor begins where it runs straight, so the corner of a room is none.
        let runs_straight = { exits }.all(|dir| exits.contains(dir.turned(4)));
        let is_in_corridor = exits.count() <= 2 && (runs_straight || self.in_corridor_since.is_some());
        self.in_corridor_since = is_in_corridor.then(|| self.in_corridor_since.unwrap_or(now));
        self.is_neglected |= now - self.holdup.came_nearer_at().unwrap_or(set_out_at).max(set_out_at) >= NEGLECT;
        let (precedence, since) = match self.in_corridor_since {
            Some(since) if self.is_neglected => (Precedence::NeglectedInCorridor, since),
            None if self.is_neglected => (Precedence::Neglected, set_out_at),
            Some(since) => (Precedence::InCorridor, since),
            None => (Precedence::Usual, set_out_at),
        };
        Rank { precedence, since, lot: draw_lot(self.seed, self.trips) }
    }
}

/// A wait in which an agent is not asked. It keeps its rank, so only those above that may push it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nap {
    pub until: Millis,
    pub rank: Rank,
}

/// Who chooses first: the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub precedence: Precedence,
    pub since: Millis,
    /// Breaks ties in a way that is the same in every run, and yet favours no part of a crowd.
    pub lot: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// It is both of the next two.
    NeglectedInCorridor,
    /// It has come no nearer for a long time, and goes first until it arrives. So none is starved.
    Neglected,
    /// It is in a passage that only one fits through. To push it back would undo a long walk.
    InCorridor,
    Usual,
}

impl Rank {
    pub fn just_above(self) -> Self {
        Self { lot: self.lot.saturating_sub(1), ..self }
    }
}

/// A number that looks random, and depends on nothing but its arguments.
pub(crate) fn draw_lot(one: u64, other: u64) -> u64 {
    let mixed = (one ^ other.rotate_left(32)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}
