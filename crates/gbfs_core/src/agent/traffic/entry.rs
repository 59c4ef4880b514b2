//! What others need to know of an agent.

use glam::IVec2;

use super::{
    manners::{AtRest, TrafficLayers},
    mover::{Errand, Millis, Nap},
};
use crate::{
    agent::follower::{Stride, StrideKind},
    geometry::rect::CellRect,
};

/// What the engine says of an agent, beside its `Follower`.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The same on every peer. A roster lists agents in this order.
    pub number: u64,
    /// Who blocks it.
    pub layers: TrafficLayers,
    /// What it does while it has no errand.
    pub at_rest: AtRest,
    /// What it is out for.
    pub errand: Errand,
    /// How long a straight step takes it. `None` if it can't move, as when it is paused.
    pub step_time: Option<Millis>,
    /// Whether the game moves its body. It can't then keep step with a ring of agents that all move at once.
    pub is_steered: bool,
    /// How long it is held up before it counts as jammed.
    pub patience: Millis,
}

/// All that others need to know of an agent.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub profile: Profile,
    pub overhang: i32,
    /// Where it stands, or the anchor that its stride leaves.
    pub cell: IVec2,
    pub stride: Option<Stride>,
    /// The cell near its goal that it has claimed, or the one that it goes back to after making way.
    pub place: Option<IVec2>,
    pub resting_since: Option<Millis>,
    pub is_squeezing: bool,
    pub nap: Option<Nap>,
    /// The direction in which it would like to step, while it is between two strides.
    pub wish: IVec2,
    /// The stride that it has its eye on in this round, and that agents of lower rank must leave room for.
    pub intent: Option<Stride>,
}

impl Entry {
    pub fn footprint(&self, anchor: IVec2) -> CellRect {
        CellRect { min: anchor, max: anchor + self.overhang }
    }

    pub fn is_big(&self) -> bool {
        self.overhang > 0
    }

    pub fn body(&self) -> CellRect {
        self.footprint(self.cell)
    }

    /// The cells that a stride takes. A walk out of a wall may be long, and takes all that it could touch.
    pub fn taken_by(&self, stride: Stride) -> CellRect {
        let end = self.footprint(stride.step.to);
        if stride.kind == StrideKind::OutOfWall { end.union(self.body()) } else { end }
    }

    /// The cells that it stands on, or will once its stride is done.
    pub fn destination(&self) -> CellRect {
        self.stride.map_or(self.body(), |stride| self.taken_by(stride))
    }

    /// The cells that it is listed under.
    pub fn areas(&self) -> [Option<CellRect>; 4] {
        let [entered, wanted] = [self.stride, self.intent].map(|stride| stride.map(|stride| self.taken_by(stride)));
        [Some(self.body()), entered, wanted, self.place.map(|place| self.footprint(place))]
    }

    pub fn minds(&self, other: &Self) -> bool {
        self.profile.layers.blocked_by() & other.profile.layers.member_of() != 0
    }

    pub fn is_friend_of(&self, other: &Self) -> bool {
        let layers = self.profile.layers;
        layers.blocked_by() & !layers.friends() & other.profile.layers.member_of() == 0
    }

    pub fn is_blocked_by(&self, other: &Self) -> bool {
        self.minds(other) && !(self.is_squeezing && self.is_friend_of(other))
    }

    /// Whether it will be where it is for a while, whatever others do.
    pub fn is_fixed(&self) -> bool {
        let Profile { step_time, errand, at_rest, .. } = self.profile;
        self.stride.is_none() && (step_time.is_none() || errand == Errand::None && at_rest == AtRest::Stands)
    }

    /// Whether it stands where it wants to be.
    pub fn is_at_rest(&self) -> bool {
        self.is_fixed() || self.stride.is_none() && self.resting_since.is_some()
    }

    /// Whether `other` rests on the very cell that this agent is bound for, and would make do without.
    pub fn is_forestalled_by(&self, other: &Self) -> bool {
        let is_on_goal =
            matches!(self.profile.errand, Errand::Around(goal, _) if self.footprint(goal).overlaps(other.body()));
        is_on_goal && other.is_at_rest() && self.place.is_none()
    }

    /// How long its stride has yet to take.
    pub fn time_left(&self) -> Millis {
        let left = self.stride.map_or(0, |stride| Stride::WHOLE - stride.progress);
        self.profile.step_time.unwrap_or(0) * u64::from(left) / u64::from(Stride::WHOLE)
    }

    /// Whether its stride enters cells that `other` is still leaving.
    pub fn follows(&self, other: &Self) -> bool {
        let is_leaving = other.stride.is_some_and(|stride| stride.step.to != other.cell);
        is_leaving && self.is_blocked_by(other) && self.enters(other.body())
    }

    /// Whether its stride takes a cell of `area` that it is not on already.
    pub fn enters(&self, area: CellRect) -> bool {
        self.stride.is_some_and(|stride| enters(self.body(), self.taken_by(stride), area))
    }
}

/// Whether a body that moves to `taken` comes onto a cell of `area`. Agents that were spawned on each other can part.
pub(crate) fn enters(body: CellRect, taken: CellRect, area: CellRect) -> bool {
    taken.intersection(area).is_some_and(|shared| !body.holds(shared))
}
