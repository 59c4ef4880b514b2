//! Moving agents along their ways.
//!
//! A frame goes in rounds. In each, an agent finishes at most one step, and then the observers run. So they can stop
//! or turn it on that very cell, however many steps it takes in a frame.

pub(crate) mod crowd;
pub(crate) mod ending;
pub(crate) mod lending;
pub(crate) mod pace;
pub(crate) mod portal;
pub(crate) mod steer;
pub(crate) mod walker;

use std::collections::BTreeMap;

use bevy::{
    ecs::system::{SystemParam, SystemState},
    prelude::*,
};
use gbfs_core::GridLayout;

use self::{
    crowd::Crowds,
    ending::Events,
    lending::TrafficPart,
    portal::take_portals,
    walker::{Scene, Walker, WalkerItem},
};
use crate::{
    order::avoidance::Avoidance,
    plan::planner::Planner,
    world::{
        budget::{GbfsSettings, Spending},
        field::SharedField,
        map::{MapId, Maps},
    },
};

#[derive(SystemParam)]
pub(crate) struct FollowParams<'w, 's> {
    alone: Query<'w, 's, Walker, Without<Avoidance>>,
    in_traffic: Query<'w, 's, (Walker, TrafficPart)>,
    fields: Query<'w, 's, &'static SharedField>,
    maps: Maps<'w, 's>,
    time: Res<'w, Time>,
    planner: ResMut<'w, Planner>,
    spending: ResMut<'w, Spending>,
    settings: Res<'w, GbfsSettings>,
}

/// What is kept from round to round, and for its memory from frame to frame.
#[derive(Default)]
pub(crate) struct Rounds {
    layouts: BTreeMap<MapId, GridLayout>,
    layout_changes: u32,
    /// The agents outside traffic that have finished a step in the last round.
    going_on: Vec<Entity>,
    at_portals: Vec<(u64, Entity)>,
    crowds: Crowds,
    events: Events,
}

pub(crate) fn follow_ways(
    world: &mut World,
    state: &mut SystemState<FollowParams>,
    mut rounds: Local<Rounds>,
) -> Result {
    let Rounds { layouts, layout_changes, going_on, at_portals, crowds, events } = &mut *rounds;
    for round in 0.. {
        let FollowParams { mut alone, mut in_traffic, fields, maps, time, mut planner, mut spending, settings } =
            state.get_mut(world)?;
        let new_layouts = maps.iter().map(|(id, map)| (id, *map.layout())).collect();
        if std::mem::replace(layouts, new_layouts) != *layouts {
            *layout_changes = layout_changes.wrapping_add(1);
        }
        if round == 0 {
            crowds.advance_clock(time.delta());
        }
        let (seconds, now, layout_changes) = (time.delta_secs(), crowds.now(), *layout_changes);
        let mut scene = Scene {
            maps: &maps,
            fields: &fields,
            planner: &mut planner,
            events,
            at_portals,
            seconds,
            now,
            layout_changes,
        };
        let last_round = std::mem::take(going_on);
        let mut go_on = |mut walker: WalkerItem, is_first| {
            if walker.walk_alone(&mut scene, is_first) {
                going_on.push(walker.entity);
            }
        };
        if round == 0 {
            alone.iter_mut().for_each(|walker| go_on(walker, true));
            crowds.open_frame(&mut in_traffic, &mut scene, settings.frame_budget / 2, &mut spending);
        } else {
            last_round.into_iter().for_each(|entity| _ = alone.get_mut(entity).map(|walker| go_on(walker, false)));
            crowds.take_round(&mut in_traffic, &mut scene, &mut spending);
        }
        let is_last = going_on.is_empty() && !crowds.want_round();
        if is_last {
            take_portals(&mut alone, &mut in_traffic, crowds, &mut scene);
        }
        events.trigger(world);
        if is_last {
            break;
        }
    }
    Ok(())
}
