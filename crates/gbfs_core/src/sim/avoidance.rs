//! How an agent behaves toward others.

use std::time::Duration;

/// Keeps an agent out of the cells of others that have such rules too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TrafficRules {
    /// Who blocks it.
    pub layers: TrafficLayers,
    /// What it does for others while it has nowhere to go.
    pub at_rest: AtRest,
    /// How long it is stuck before it says so, looks for another way, or squeezes past a friend.
    pub patience: Duration,
}

impl Default for TrafficRules {
    /// It makes way for all, and has a patience of 2 seconds.
    fn default() -> Self {
        Self { layers: TrafficLayers::default(), at_rest: AtRest::Yields, patience: Duration::from_secs(2) }
    }
}

impl TrafficRules {
    #[inline]
    pub(super) fn minds(&self, other: &Self) -> bool {
        self.layers.blocked_by & other.layers.member_of != 0
    }

    pub(super) fn is_friend_of(&self, other: &Self) -> bool {
        self.layers.blocked_by & !self.layers.friends & other.layers.member_of == 0
    }

    pub(super) fn yields_to(&self, other: &Self) -> bool {
        match self.at_rest {
            AtRest::Stands => false,
            AtRest::Yields => true,
            AtRest::YieldsTo(layers) => layers & other.layers.member_of != 0,
        }
    }
}

/// Says who blocks whom, as sets of up to 32 layers. By default every agent is on layer 0 and blocked by all.
///
/// ```
/// use gbfs_core::TrafficLayers;
///
/// const GROUND: u32 = 1 << 0;
/// const AIR: u32 = 1 << 1;
/// let soldier = TrafficLayers::new(GROUND, GROUND);
/// let bird = TrafficLayers::new(AIR, AIR);
/// let ghost = TrafficLayers::new(0, 0);
/// let colonist = soldier.squeezing_past(GROUND);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TrafficLayers {
    member_of: u32,
    blocked_by: u32,
    friends: u32,
}

impl Default for TrafficLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl TrafficLayers {
    /// An agent that is on the layers `member_of`, and keeps out of the cells of those on the layers `blocked_by`.
    pub const fn new(member_of: u32, blocked_by: u32) -> Self {
        Self { member_of, blocked_by, friends: 0 }
    }

    /// Lets the agent walk through those on the layers `friends`, once they have held it up for as long as its
    /// patience lasts. It never ends its way on a cell that one of them stands on.
    #[must_use]
    pub const fn squeezing_past(self, friends: u32) -> Self {
        Self { friends, ..self }
    }

    /// The layers that the agent is on.
    pub const fn member_of(self) -> u32 {
        self.member_of
    }

    /// The layers whose agents block it.
    pub const fn blocked_by(self) -> u32 {
        self.blocked_by
    }

    /// The layers whose agents it may squeeze past.
    pub const fn friends(self) -> u32 {
        self.friends
    }
}

/// What an agent does for others while it has nowhere to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AtRest {
    /// It is never moved, and others have to go round it.
    Stands,
    /// It makes way, and goes back to its cell afterward.
    Yields,
    /// It makes way for the agents on these layers, such as its own team, and stands firm against the rest.
    YieldsTo(u32),
}
