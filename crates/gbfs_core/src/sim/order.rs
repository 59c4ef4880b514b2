//! What a game tells an agent to do.

use std::sync::{Arc, LazyLock};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::ids::{AgentId, FieldId};
use crate::{
    geometry::digest::Digest,
    model::{
        goal::{Goal, Reach},
        path::Path,
        points::MovementPoints,
        portal::FloorId,
        unit::Unit,
    },
    query::path_query::{PathQuery, Search},
};

/// A standing wish to get somewhere. It outlives any one path.
///
/// ```
/// use gbfs_core::{Objective, Order, OrderOptions, ivec2};
///
/// let click = Order::to(ivec2(9, 4)).with_options(OrderOptions { snap: true, ..Default::default() });
/// let round = Order::from(Objective::Patrol([ivec2(1, 1).into(), ivec2(8, 1).into()].into()));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Order {
    /// Where it leads.
    pub objective: Objective,
    /// How. Many orders can share one set of options.
    pub options: Arc<OrderOptions>,
}

/// Where an [`Order`] leads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Objective {
    /// To one goal.
    Goal(Goal),
    /// To each of these goals in turn. The way to one of them is a *leg*.
    Through(Arc<[Goal]>),
    /// The same, over and over. With an order queued behind it, it ends at its last goal.
    Patrol(Arc<[Goal]>),
    /// To within reach of another agent, wherever that goes.
    Chase(AgentId, Reach),
    /// Along a shared field, to that field's goal.
    Field(FieldId),
}

/// How far an agent's smoothed path keeps from walls. See [`PathQuery::with_clearance`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Smoothing {
    /// Far enough for a round body that is as wide as its unit.
    Body,
    /// This many cells.
    Radius(f32),
}

/// The options of an [`Order`]. Those that a [`PathQuery`] has too mean the same here.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct OrderOptions {
    /// See [`PathQuery::with_search`].
    pub search: Search,
    /// The unit for this order, in place of the agent's own.
    pub unit: Option<Unit>,
    /// See [`PathQuery::with_snap`]. The end of a snapped path counts as an arrival.
    pub snap: bool,
    /// See [`PathQuery::with_partial`]. The end of a partial path is no arrival.
    pub partial: bool,
    /// With a value, the path is smoothed.
    pub smoothing: Option<Smoothing>,
    /// See [`PathQuery::with_fewest_turns`].
    pub fewest_turns: bool,
    /// See [`PathQuery::with_budget`].
    pub budget: Option<u64>,
    /// See [`PathQuery::with_movement_points`]. The agent walks all turns of that path.
    pub points: Option<MovementPoints>,
    /// Where the path starts, if not where the agent stands. An agent that moves walks there first.
    pub start: Option<IVec2>,
    /// The floor of the goals. The default is the floor that the agent starts on, or that of a chased agent.
    pub floor: Option<FloorId>,
    /// A path to follow with no search. An agent that is not on it first walks to its start.
    pub path: Option<Arc<Path>>,
    /// Its place in the queue of searches.
    pub priority: Priority,
    /// Whether it also plans anew when an edit may have opened a cheaper way.
    pub shortcuts: bool,
    /// Whether it waits for a goal cell that another stands on, and does not arrive beside it.
    #[cfg_attr(feature = "serde", serde(rename = "exact"))]
    pub exactly: bool,
    /// Whether it goes on to its next goal or order when there is no way to this one, and does not wait for one.
    pub skip_unreachable: bool,
    /// Whether a chase goes on until its target is gone, though another order is queued behind it.
    pub until_gone: bool,
    /// The agents that carry it out together. Give the same order to each of them.
    pub group: Option<Group>,
}

/// Decides which orders are searched for first when there are more than one frame's budget can answer.
///
/// Of every 21 turns in the queue, `High` gets 16, `Normal` 4 and `Low` 1, so no order waits for ever. If none of a
/// priority is waiting, its turn goes to the highest priority that has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "bevy_gbfs::request")]
pub enum Priority {
    /// For what the player has just ordered.
    High,
    /// The default.
    #[default]
    Normal,
    /// For what can wait.
    Low,
}

/// The shape that a group takes at its goal. Lines and boxes run along the grid, and face the way that it came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Formation {
    /// The shape that it has. Members that stand far from the others close up.
    #[default]
    Keep,
    /// Side by side, in ranks of up to 128 cells.
    Line,
    /// Ranks that are about as wide as the box is deep. Members of one size stand together.
    Box,
    /// As near to the goal as can be, on foot.
    Blob,
}

/// Makes one order of many agents' own: they share a search, keep their shape, and set out on each leg together.
///
/// ```
/// use gbfs_core::{AgentId, Formation, Group, Order, OrderOptions, Simulation, ivec2};
///
/// fn march(simulation: &mut Simulation, members: &[AgentId]) {
///     let group = Some(Group::of(members.iter().copied(), Formation::Line).at_slowest_pace());
///     let order = Order::to(ivec2(40, 12)).with_options(OrderOptions { group, ..Default::default() });
///     members.iter().for_each(|&member| simulation.order(member, order.clone()));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Group {
    /// Tells groups apart, and makes the same order to the same members an equal one.
    members: Digest,
    pub(super) formation: Formation,
    pub(super) holds_slowest_pace: bool,
}

impl Group {
    /// A group of these agents, listed in any order.
    pub fn of(members: impl IntoIterator<Item = AgentId>, formation: Formation) -> Self {
        let mut slots: Vec<_> = members.into_iter().map(|member| member.0.slot).collect();
        slots.sort_unstable();
        slots.dedup();
        Self { members: Digest::default().and_all(slots), formation, holds_slowest_pace: false }
    }

    /// Limits all members to the speed of the slowest, and slows those that are far ahead so that the rest catch up.
    #[must_use]
    pub fn at_slowest_pace(self) -> Self {
        Self { holds_slowest_pace: true, ..self }
    }
}

static NO_OPTIONS: LazyLock<Arc<OrderOptions>> = LazyLock::new(Arc::default);

impl Order {
    /// An order to a cell, or to any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Objective::Goal(goal.into()).into()
    }

    /// The same order with these options.
    #[must_use]
    pub fn with_options(self, options: impl Into<Arc<OrderOptions>>) -> Self {
        Self { options: options.into(), ..self }
    }

    pub(super) fn leg_count(&self) -> u32 {
        match &self.objective {
            Objective::Through(goals) | Objective::Patrol(goals) => goals.len() as u32,
            _ => 1,
        }
    }
}

impl From<Objective> for Order {
    fn from(objective: Objective) -> Self {
        Self { objective, options: NO_OPTIONS.clone() }
    }
}

impl From<Path> for Order {
    /// An order to walk this very path, as the unit that it was found for. If an edit cuts it, the agent plans anew.
    fn from(path: Path) -> Self {
        let unit = Some(path.unit.clone()).filter(|unit| !unit.is_plain());
        Self::to(path.end()).with_options(OrderOptions { unit, path: Some(path.into()), ..Default::default() })
    }
}

impl From<PathQuery> for Order {
    /// An order with the query's start, goal and options. If the query has the default unit, the agent's own is used.
    fn from(query: PathQuery) -> Self {
        let PathQuery { start, goal, search, unit, snap, partial, smoothing, fewest_turns, budget, points } = query;
        let (start, unit, rest) = (Some(start), Some(unit).filter(|unit| !unit.is_plain()), OrderOptions::default());
        let smoothing = smoothing.map(Smoothing::Radius);
        Self::to(goal).with_options(OrderOptions {
            search,
            unit,
            snap,
            partial,
            smoothing,
            fewest_turns,
            budget,
            points,
            start,
            ..rest
        })
    }
}

impl OrderOptions {
    /// The query that these options make of a start, a goal and a unit.
    pub fn query(&self, start: IVec2, goal: Goal, unit: Unit) -> PathQuery {
        let Self { snap, partial, smoothing, fewest_turns, budget, points, .. } = *self;
        let smoothing = smoothing.map(|smoothing| match smoothing {
            Smoothing::Body => unit.size() as f32 / 2.0,
            Smoothing::Radius(radius) => radius,
        });
        PathQuery {
            start,
            goal,
            search: self.search.clone(),
            unit,
            snap,
            partial,
            smoothing,
            fewest_turns,
            budget,
            points,
        }
    }

    pub(super) fn shapes_search(&self) -> bool {
        let plain = PathQuery::new(IVec2::ZERO, IVec2::ZERO);
        self.floor.is_some() || self.query(plain.start, plain.goal.clone(), Unit::default()) != plain
    }

    /// Whether any good path will do, so that one may be extended, or led round traffic.
    pub(super) fn is_lenient(&self) -> bool {
        matches!(self.search, Search::Auto | Search::Greedy)
            && !self.fewest_turns
            && self.points.is_none()
            && self.path.is_none()
    }
}
