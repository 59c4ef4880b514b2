//! Describing and lending agents to the core's traffic.

use bevy::{ecs::query::QueryData, prelude::*};
use gbfs_core::{
    Goal,
    internal::{Errand, Extent, Fleet, Millis, Mover, Party, Profile, Stage},
};

use super::walker::{Walker, WalkerItem};
use crate::{
    order::avoidance::{Avoidance, TrafficMemory},
    plan::planner::OrderedItem,
    world::{field::SharedField, map::GridMap},
};

/// What a step is taken to take for a steered body that has no speed.
const STEERED_STEP: Millis = 250;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct TrafficPart {
    pub avoidance: &'static Avoidance,
    pub memory: &'static mut TrafficMemory,
}

pub(crate) type Agents<'w, 's> = Query<'w, 's, (Walker, TrafficPart)>;

/// Whether it has no order to carry out, and no cell to go back to.
pub(crate) fn is_idle(walker: &WalkerItem) -> bool {
    matches!(walker.stage(), None | Some(Stage::Arrived | Stage::Failed(_))) && walker.route.detour().len() == 0
}

pub(crate) fn profile(
    walker: &WalkerItem,
    avoidance: &Avoidance,
    map: &GridMap,
    field: Option<&SharedField>,
) -> Profile {
    Profile {
        number: walker.route.number,
        layers: avoidance.layers(),
        at_rest: avoidance.at_rest(),
        errand: errand(walker, map, field),
        step_time: step_time(walker),
        is_steered: walker.is_steered(),
        patience: (avoidance.patience * 1e3) as Millis,
    }
}

fn step_time(walker: &WalkerItem) -> Option<Millis> {
    let (follow, is_in_stride) = (&walker.follow, walker.route.step().is_some());
    // One that waits in a portal must not be pushed off it, or a crowd would circle the entrance for ever.
    let is_in_portal = walker.stage() == Some(Stage::Underway(Extent::Whole))
        && walker.route.next_portal().is_some_and(|portal| walker.route.cell() == Some(portal.entrance()));
    if !is_in_stride && (follow.steps_left == Some(0) || is_in_portal || walker.holds_still() || !walker.can_move()) {
        return None;
    }
    let speed = if walker.motion.top_speed > 0.0 { walker.motion.top_speed.min(follow.speed) } else { follow.speed };
    if speed > 0.0 { Some((1e3 / speed).min(1e7) as Millis) } else { walker.is_steered().then_some(STEERED_STEP) }
}

fn errand(walker: &WalkerItem, map: &GridMap, field: Option<&SharedField>) -> Errand {
    let (Some(OrderedItem { request, order, .. }), follower) = (&walker.ordered, &walker.route.follower) else {
        return Errand::None;
    };
    let is_on_way = || follower.stride.is_some() || follower.next_stride(map, field.map(|field| &**field)).is_some();
    let has_way = follower.path().is_some() || follower.is_on_field();
    let end = match (order.stage, order.plan.as_ref().map(|plan| plan.query.goal()), follower.path()) {
        (Stage::Queued(..), ..) if has_way && is_on_way() => return Errand::Exact,
        (Stage::Underway(Extent::Partial), _, Some(path)) if is_on_way() => path.end(),
        (Stage::Underway(Extent::Whole), ..) if request.is_exact() || walker.route.next_portal().is_some() => {
            return Errand::Exact;
        }
        (Stage::Underway(Extent::Whole), _, Some(path)) if path.snapped_goal() => path.end(),
        (Stage::Underway(Extent::Whole), Some(&Goal::Cell(cell)), _) => cell,
        (Stage::Underway(Extent::Whole), ..) => return Errand::Exact,
        _ => return Errand::None,
    };
    Errand::Around(
        end,
        if request.group.is_some() { Party::Group(walker.route.decided_at) } else { Party::BoundFor(end) },
    )
}

/// Lends the agents of one map to the core.
pub(crate) struct Lending<'a, 'w, 's> {
    pub agents: &'a mut Agents<'w, 's>,
    pub members: &'a [(u64, Entity)],
    pub fields: &'a Query<'a, 'a, &'static SharedField>,
}

impl Fleet for Lending<'_, '_, '_> {
    fn mover(&mut self, index: usize) -> Option<Mover<'_>> {
        let (walker, part) = self.agents.get_mut(self.members[index].1).ok()?;
        step_time(&walker)?;
        let field = walker.field(self.fields).map(|field| &**field);
        let order = walker.ordered.map(|ordered| &*ordered.order.into_inner());
        let plan =
            order.filter(|order| order.stage == Stage::Underway(Extent::Whole)).and_then(|order| order.plan.as_ref());
        let (follower, memory) = (&mut walker.route.into_inner().follower, &mut part.memory.into_inner().memory);
        Some(Mover { follower, memory, field, goal: plan.map(|plan| plan.query.goal()) })
    }
}
