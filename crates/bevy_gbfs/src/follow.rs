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

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use bevy::{
    ecs::{
        entity::EntityHashSet,
        system::{SystemParam, SystemState},
    },
    prelude::*,
    utils::Parallel,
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

/// For fewer agents than this, one thread is quicker than all.
const FEW_AGENTS: usize = 512;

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
    crowds: Crowds,
    outcome: Outcome,
    by_thread: Parallel<Outcome>,
}

/// What a round has come to.
#[derive(Default)]
struct Outcome {
    events: Events,
    at_portals: Vec<(u64, Entity)>,
    /// The agents outside traffic that have finished a step, and so need another round.
    going_on: Vec<Entity>,
}

pub(crate) fn follow_ways(
    world: &mut World,
    state: &mut SystemState<FollowParams>,
    mut rounds: Local<Rounds>,
) -> Result {
    let Rounds { layouts, layout_changes, crowds, outcome, by_thread } = &mut *rounds;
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
        let (maps, fields, shared_planner) = (&maps, &fields, Mutex::new(std::mem::take(&mut *planner)));

        let walk = |Outcome { events, at_portals, going_on }: &mut Outcome, mut walker: WalkerItem| {
            let mut scene =
                Scene { maps, fields, planner: &shared_planner, events, at_portals, seconds, now, layout_changes };
            if walker.walk_alone(&mut scene, round == 0) {
                going_on.push(walker.entity);
            }
        };
        let (last_round, own_outcome) = (std::mem::take(&mut outcome.going_on), || by_thread.borrow_local_mut());
        match round {
            0 if alone.iter().len() < FEW_AGENTS => alone.iter_mut().for_each(|walker| walk(outcome, walker)),
            0 => alone.par_iter_mut().for_each_init(own_outcome, |own, walker| walk(own, walker)),
            _ if last_round.len() < FEW_AGENTS => {
                last_round.iter().for_each(|&agent| _ = alone.get_mut(agent).map(|walker| walk(outcome, walker)))
            }
            // Not `par_iter_many_unique_mut`, which takes quadratic time to collect its entities.
            _ => {
                let due = EntityHashSet::from_iter(last_round);
                alone.par_iter_mut().for_each_init(own_outcome, |own, walker| {
                    if due.contains(&walker.entity) {
                        walk(own, walker);
                    }
                });
            }
        }
        let Outcome { events, at_portals, going_on } = outcome;
        for own in by_thread.iter_mut() {
            events.append(&mut own.events);
            at_portals.append(&mut own.at_portals);
            going_on.append(&mut own.going_on);
        }

        let mut scene =
            Scene { maps, fields, planner: &shared_planner, events, at_portals, seconds, now, layout_changes };
        match round {
            0 => crowds.open_frame(&mut in_traffic, &mut scene, settings.frame_budget / 2, &mut spending),
            _ => crowds.take_round(&mut in_traffic, &mut scene, &mut spending),
        }
        let is_last = going_on.is_empty() && !crowds.want_round();
        if is_last {
            take_portals(&mut alone, &mut in_traffic, crowds, &mut scene);
        }
        *planner = shared_planner.into_inner().unwrap_or_else(PoisonError::into_inner);
        events.trigger(world);
        if is_last {
            break;
        }
    }
    Ok(())
}
