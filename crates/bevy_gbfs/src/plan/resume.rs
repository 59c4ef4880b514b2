//! Letting the agents and groups of a loaded scene carry on.

use std::collections::BTreeMap;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use gbfs_core::internal::Stage;

use crate::{
    order::{
        bookmark::{Bookmark, Home},
        events::PathState,
        group::{GroupStage, GroupState},
        record::Order,
        route::{Progress, Route},
    },
    world::{
        map::{MapId, OnMap},
        notices::Notices,
    },
};

type Agent<'a> = (&'a mut Route, Option<&'a OnMap>, Option<(&'a mut Order, &'a mut PathState)>);

/// A scene puts components in one by one and in any order, so this waits until all are there.
pub(crate) fn resume_loaded(
    mut routes: ParamSet<(Query<Entity, (Added<Route>, Allow<Disabled>)>, Query<Agent, Allow<Disabled>>)>,
    mut groups: Query<&mut GroupState>,
    mut notices: ResMut<Notices>,
) {
    let candidates: Vec<_> = routes.p0().iter().chain(notices.agents.iter().copied()).collect();
    let mut agents = routes.p1();
    let take = |entity| Some((entity, agents.get_mut(entity).ok()?.0.bypass_change_detection().loaded.take()?.0));
    let loaded: Vec<_> = candidates.into_iter().filter_map(take).collect();

    // The saved numbers may be taken in this game. New ones in the same order keep who goes first, and who is in which group.
    let mut groups: Vec<_> = groups.iter_mut().filter(|group| matches!(group.stage, GroupStage::New)).collect();
    let saved = loaded.iter().flat_map(|(_, saved)| [saved.number, saved.decided_at]);
    let mut numbers: BTreeMap<_, _> =
        saved.chain(groups.iter().filter_map(|group| group.sent_as)).map(|saved| (saved, 0)).collect();
    numbers.values_mut().for_each(|number| *number = notices.next_number());
    groups.sort_by_key(|group| group.number);
    for mut group in groups.into_iter().filter(|_| !numbers.is_empty()) {
        *group = match group.sent_as.map(|saved| numbers[&saved]) {
            Some(number) => GroupState { number, stage: GroupStage::Underway, sent_as: Some(number) },
            // It has yet to send its members, so it must count as later than their orders.
            None => GroupState { number: notices.next_number(), ..default() },
        };
    }

    for (entity, saved) in loaded {
        let Ok((mut route, on_map, ordered)) = agents.get_mut(entity) else { continue };
        let Bookmark { number, decided_at, leg, cell, unit, heading, has_set_out, has_arrived, home } = *saved;
        let home = match home {
            Home::Here => None,
            Home::DefaultMap => Some(MapId(None)),
            Home::LocalMap(map) => Some(MapId(Some(map))),
        };
        (route.number, route.decided_at, route.map) = (numbers[&number], numbers[&decided_at], on_map.into());
        (route.leg, route.progress) = (leg, Progress { has_set_out, has_arrived, home });
        (route.follower.unit, route.heading) = (unit, heading.and_then(|heading| Dir3::new(heading).ok()));
        route.follower.cell = cell.filter(|_| has_arrived);
        if let Some((mut order, mut state)) = ordered {
            let stage = if has_arrived { Stage::Arrived } else { Stage::NEW };
            *order = Order { stage, filing: order.filing, ..default() };
            *state = if has_arrived { PathState::Arrived } else { PathState::Pending };
        }
        notices.agents.push(entity);
    }
}
