//! Which agent holds which cell.

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use gbfs_core::CellRect;

use super::FollowerReadOnlyItem;
use crate::{
    PathState, SharedField,
    map::{MapId, Maps},
};

/// How many steps of its way an agent that is held up shows to the others.
pub(super) const LOOK_AHEAD: usize = 16;
/// The most agents that may look for a way round in one frame. The others wait for the next.
const MANOEUVRES: u32 = 24;

/// The agents with avoidance. It is made anew in each frame, so nothing in it can go stale.
#[derive(Default)]
pub(crate) struct Crowd {
    holders: HashMap<(MapId, IVec2), Entity>,
    members: EntityHashMap<Member>,
    pub(super) manoeuvres_left: u32,
}

pub(super) struct Member {
    pub activity: Activity,
    /// While it is held up or makes way for another: the cells that it wants next.
    pub wanted: Vec<CellRect>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    Moving,
    WaitingFor(Entity),
    /// It will not move by itself.
    Parked,
}

impl Crowd {
    pub(super) fn gather<'w, 's>(
        &mut self,
        avoiders: impl Iterator<Item = FollowerReadOnlyItem<'w, 's>>,
        maps: &Maps,
        fields: &Query<&SharedField>,
    ) {
        self.holders.clear();
        self.members.clear();
        self.manoeuvres_left = MANOEUVRES;
        for agent in avoiders {
            let (Some(map), Some(avoidance), route) = (maps.get(agent.on_map), agent.avoidance, agent.route) else {
                continue;
            };
            let space = route.parent_space.as_deref().filter(|_| agent.has_parent).copied().unwrap_or_default();
            let anchor = route.anchor_at(map, space.transform_point3(agent.transform.translation));
            let step = route.step().filter(|_| route.is_in_place(anchor, agent.follow.slack()));
            for cell in
                step.map_or([anchor; 2], |step| [step.from, step.to]).into_iter().filter(|&cell| map.contains(cell))
            {
                self.take(agent.on_map.into(), route.unit.footprint(cell), agent.entity);
            }

            let is_at_end = || {
                step.is_none()
                    && route.detour.is_none()
                    && route.way_ahead(anchor, map, route.field(fields)).next().is_none()
            };
            let activity = match (agent.state, avoidance.holdup.blocker) {
                (None | Some(PathState::Arrived | PathState::Failed(_)), _) => Activity::Parked,
                (Some(PathState::Partial), _) if is_at_end() => Activity::Parked,
                _ if agent.follow.paused => Activity::Parked,
                (_, Some(blocker)) => Activity::WaitingFor(blocker),
                (_, None) => Activity::Moving,
            };
            let is_watched = matches!(activity, Activity::WaitingFor(_));
            let detour = route.detour.iter().flat_map(|detour| detour.ahead());
            let way = route.way_ahead(step.map_or(anchor, |step| step.to), map, route.field(fields));
            let wanted = detour
                .chain(way)
                .take(if is_watched { LOOK_AHEAD } else { 0 })
                .map(|ahead| route.unit.footprint(ahead.step.to));
            self.members.insert(agent.entity, Member { activity, wanted: wanted.collect() });
        }
    }

    pub(super) fn member(&self, agent: Entity) -> Option<&Member> {
        self.members.get(&agent)
    }

    pub(super) fn set_activity(&mut self, agent: Entity, activity: Activity) {
        self.members.entry(agent).and_modify(|member| member.activity = activity);
    }

    /// The cells of `area` that others than `agent` hold, with who holds each.
    pub(super) fn others_in(
        &self,
        map: MapId,
        area: CellRect,
        agent: Entity,
    ) -> impl Iterator<Item = (IVec2, Entity)> + '_ {
        area.cells()
            .filter_map(move |cell| Some((cell, *self.holders.get(&(map, cell))?)))
            .filter(move |&(_, holder)| holder != agent)
    }

    pub(super) fn take(&mut self, map: MapId, area: CellRect, agent: Entity) {
        area.cells().for_each(|cell| _ = self.holders.entry((map, cell)).or_insert(agent));
    }

    pub(super) fn free(&mut self, map: MapId, cell: IVec2, agent: Entity) {
        if self.holders.get(&(map, cell)) == Some(&agent) {
            self.holders.remove(&(map, cell));
        }
    }
}
