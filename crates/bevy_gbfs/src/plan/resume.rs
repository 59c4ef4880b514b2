//! Letting the agents and groups of a loaded scene carry on.

use std::collections::BTreeMap;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use gbfs_core::internal::Stage;

use crate::{
    order::{
        bookmark::{Bookmark, Home},
        events::PathState,
        group::{GroupStage, GroupState, Stamp},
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
    mut groups: Query<&mut GroupState, Allow<Disabled>>,
    mut notices: ResMut<Notices>,
) {
    let candidates: Vec<_> = routes.p0().iter().chain(notices.agents.iter().copied()).collect();
    let mut agents = routes.p1();
    let take = |entity| Some((entity, agents.get_mut(entity).ok()?.0.bypass_change_detection().loaded.take()?.0));
    let loaded: Vec<_> = candidates.into_iter().filter_map(take).collect();

    // The saved numbers may be taken in this game. New ones in the same order keep who goes first, and who is in which group.
    let mut groups: Vec<_> = groups.iter_mut().filter(|group| !group.stamp.is_live).collect();
    let saved = loaded.iter().flat_map(|(_, saved)| [saved.number, saved.decided_at]);
    let mut numbers: BTreeMap<_, _> =
        saved.chain(groups.iter().map(|group| group.stamp.number)).map(|saved| (saved, 0)).collect();
    numbers.values_mut().for_each(|number| *number = notices.next_number());
    for group in &mut groups {
        let (number, is_sent) = (numbers[&group.stamp.number], group.stamp.is_sent);
        let stage = if is_sent { GroupStage::Underway } else { GroupStage::New };
        **group = GroupState { stamp: Stamp { number, is_sent, is_live: true }, stage };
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
