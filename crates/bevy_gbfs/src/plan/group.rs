//! Turning a group's order into requests, and holding its members to one pace.

use bevy::prelude::*;
use gbfs_core::{
    Cost, Unit,
    internal::{March, Orders, Stage},
};

use super::agent::Surroundings;
use crate::{
    order::{
        follow_path::FollowPath,
        group::{GroupOrder, GroupStage, GroupState, Stamp},
        motion::Motion,
        record::Order,
        request::PathRequest,
        route::Route,
    },
    world::{
        budget::Spending,
        map::{GridMap, MapId, OnMap},
    },
};

/// A member may be this many cells ahead of its group's middle at full pace.
const FREE_LEAD: f32 = 2.0;
/// For each further cell it loses this share of its pace, down to the least.
const PACE_LOST_PER_CELL: f32 = 0.08;
const LEAST_PACE: f32 = 0.6;

/// Spends up to half of the budget on groups, the oldest first, and gives their members their requests.
pub(crate) fn send_groups(
    mut groups: Query<(&GroupOrder, &mut GroupState, Option<&OnMap>)>,
    agents: Query<(&Route, Option<&FollowPath>)>,
    surroundings: Surroundings,
    mut spending: ResMut<Spending>,
    mut commands: Commands,
) {
    let mut waiting: Vec<_> =
        groups.iter_mut().filter(|(_, state, _)| !matches!(state.stage, GroupStage::Underway)).collect();
    waiting.sort_by_key(|(_, state, _)| state.stamp.number);
    let kept = spending.left() / 2;
    for (group, mut state, on_map) in waiting {
        let Some(map) = surroundings.maps.get(on_map).filter(|_| spending.left() > kept) else { continue };
        if matches!(state.stage, GroupStage::New) {
            let (members, present) = muster(group, &agents, &surroundings, on_map.into(), map);
            let options = request_of(group, PathRequest::to(group.goal())).options();
            let (march, work) = March::new(map, &present, group.goal(), group.formation(), &options)
                .inspect_err(|failure| warn!("a group is sent with no formation: {failure}"))
                .unwrap_or_default();
            spending.spend(work.units);
            state.stage = GroupStage::Planning(march, members);
        }
        let GroupState { stamp: Stamp { number, .. }, stage: GroupStage::Planning(march, members) } = &mut *state
        else {
            continue;
        };
        let units = spending.left().saturating_sub(kept);
        spending.spend(march.advance(map, units));
        let Some(mut orders) = march.take_orders().map(Vec::into_iter) else { continue };
        for (entity, unit) in members.drain(..) {
            let mut request = request_of(
                group,
                match orders.next() {
                    Some(Orders { path: Some(path), .. }) => path.into(),
                    Some(Orders { place: Some(place), .. }) => PathRequest::to(place),
                    _ => PathRequest::to(group.goal()),
                },
            );
            if !surroundings.has_own_unit(entity, &unit) {
                request = request.with_unit(unit);
            }
            if let Some(floor) = map.floor() {
                request = request.on_floor(floor);
            }
            request.group = Some(*number);
            let has_left = agents.get(entity).is_ok_and(|(route, _)| route.decided_at > *number);
            if let Some(mut member) = commands.get_entity(entity).ok().filter(|_| !has_left) {
                member.try_insert(request);
            }
        }
        (state.stage, state.stamp.is_sent) = (GroupStage::Underway, true);
    }
}

fn request_of(group: &GroupOrder, plain: PathRequest) -> PathRequest {
    if group.is_smooth() { plain.with_smoothing() } else { plain }.with_snap()
}

/// All members with their units, in an order that is the same on every peer, and the starts of those on the group's map.
fn muster(
    group: &GroupOrder,
    agents: &Query<(&Route, Option<&FollowPath>)>,
    surroundings: &Surroundings,
    map_id: MapId,
    map: &GridMap,
) -> (Vec<(Entity, Unit)>, Vec<(IVec2, Unit)>) {
    let idle = Route::default();
    let describe = |&entity: &Entity| {
        let (route, follow) = agents.get(entity).unwrap_or((&idle, None));
        let unit = surroundings.unit_of(entity).unwrap_or_else(|| route.follower.unit.clone());
        let start = surroundings.start(entity, route, follow, &unit, map);
        let is_away = surroundings.map_of(entity) != map_id || !map.contains(start);
        (is_away, route.number, start, entity, unit)
    };
    let mut members: Vec<_> = group.members().iter().map(describe).collect();
    members.sort_by_key(|&(is_away, number, start, ..)| (is_away, number, start.to_array()));
    members.dedup_by_key(|&mut (.., entity, _)| entity);
    let present =
        members.iter().filter(|(is_away, ..)| !is_away).map(|(.., start, _, unit)| (*start, unit.clone())).collect();
    (members.into_iter().map(|(.., entity, unit)| (entity, unit)).collect(), present)
}

/// Sets the pace of each group that holds its slowest member's, and despawns those that have no member on its way.
pub(crate) fn pace_groups(
    groups: Query<(Entity, &GroupOrder, &GroupState)>,
    mut agents: Query<(&PathRequest, &Order, &Route, &FollowPath, &mut Motion)>,
    mut commands: Commands,
) {
    for (entity, group, state) in groups.iter().filter(|(.., state)| matches!(state.stage, GroupStage::Underway)) {
        let progress = |&member: &Entity| {
            let (request, order, route, follow, _) = agents.get(member).ok()?;
            let is_on_way = request.group.is_some()
                && route.decided_at == state.stamp.number
                && !matches!(order.stage, Stage::Arrived | Stage::Failed(_));
            is_on_way.then(|| (member, follow.speed, route.remaining_cost()))
        };
        let members: Vec<_> = group.members().iter().filter_map(progress).collect();
        if members.is_empty() {
            commands.entity(entity).try_despawn();
        } else if group.holds_slowest_pace() {
            let slowest =
                members.iter().map(|&(_, speed, _)| speed).filter(|&speed| speed > 0.0).fold(f32::INFINITY, f32::min);
            // Summed as costs, which are integers, so that the order of the members plays no part.
            let costs = || members.iter().filter_map(|&(.., remaining)| remaining);
            let mean = costs().fold(Cost::ZERO, |sum, cost| sum + cost).in_cells() / costs().count().max(1) as f64;
            for &(member, _, remaining) in &members {
                let lead = remaining.map_or(0.0, |remaining| (mean - remaining.in_cells()) as f32);
                let share = (1.0 - (lead - FREE_LEAD) * PACE_LOST_PER_CELL).clamp(LEAST_PACE, 1.0);
                if let Ok((.., mut motion)) = agents.get_mut(member) {
                    motion.group_pace = Some(slowest * share);
                }
            }
        }
    }
}
