//! Following another agent.
//!
//! A chaser aims at the cell that its target is stepping into, and takes as long over its own step as the target does.
//! So the two cross their borders together, and it stays in reach.

use glam::{IVec2, UVec2};

use super::aim::holds_at;
use crate::{
    geometry::rect::CellRect,
    model::{
        error::Failure,
        goal::{Goal, Radius, Reach},
    },
    sim::{
        Simulation,
        agent::{Aim, Stage, Try, Urgency},
        body::{Motion, Nanos, SECOND, to_float},
        event::OrderError,
        ids::{AgentId, MapId, Slot},
        maps::Maps,
        order::Objective,
        position::Position,
    },
};

impl Simulation {
    pub(super) fn aim_of_chase(
        &self,
        slot: Slot,
        target: AgentId,
        reach: Reach,
        named: Option<MapId>,
        maps: Maps,
    ) -> Result<Aim, OrderError> {
        let target = self.slot(target).ok_or(OrderError::TargetGone)?;
        let ((map, anchor), here) = (self.bodies[target].next(), self.bodies[slot].next().0);
        if anchor == Position::NO_CELL && maps.get(map).is_none() {
            return Err(OrderError::TargetGone);
        }
        let are_joined = map == here || maps.floor(map).and(maps.floor(here)).is_some();
        let grid = maps.get(map).filter(|_| are_joined && named.is_none_or(|named| named == map));
        let grid = grid.ok_or(OrderError::TargetElsewhere)?;
        let area = self.covered_by(target, anchor).intersection(grid.bounds()).ok_or(Failure::OutOfBounds)?;
        let is_exact =
            matches!(reach, Reach::Within(Radius::Euclidean(0) | Radius::Manhattan(0) | Radius::Chebyshev(0)));
        // One cell is the goal that searches are quickest for, and that a crowd packs around.
        let is_one_cell = is_exact && self.bodies[slot].size == 1 && area.min == area.max;
        Ok(Aim { map, goal: if is_one_cell { Goal::Cell(area.min) } else { Goal::Near(area, reach) } })
    }

    /// The cells that a chase measures to, with the target at `anchor`.
    fn covered_by(&self, target: Slot, anchor: IVec2) -> CellRect {
        let body = &self.bodies[target];
        let extent = self.agents[target].profile.settings.extent;
        let Some(overhang) = extent.and_then(|extent| extent.checked_sub(UVec2::ONE)) else {
            return body.area_at((body.map, anchor)).cells;
        };
        let shift = match self.review.hexes(body.map) {
            Some(_) => -(overhang / 2).as_ivec2(),
            None => (to_float(body.offset) + (f32::from(body.size) - overhang.as_vec2()) / 2.0).floor().as_ivec2(),
        };
        let min = anchor.saturating_add(shift);
        CellRect { min, max: min.saturating_add_unsigned(overhang) }
    }

    fn target(&self, slot: Slot) -> Option<(Slot, Reach)> {
        let &Objective::Chase(target, reach) = self.agents[slot].objective()? else { return None };
        Some((self.slot(target)?, reach))
    }

    /// Whether it is in reach of its target, by the cells that the two are in now.
    fn is_in_reach(&self, slot: Slot, maps: Maps) -> bool {
        let body = &self.bodies[slot];
        let target = self.target(slot).filter(|&(target, _)| self.bodies[target].map == body.map);
        target.zip(maps.view(body.map, self.agents[slot].unit())).is_some_and(|((target, reach), view)| {
            holds_at(
                &view,
                &Goal::Near(self.covered_by(target, self.bodies[target].held_cell()), reach),
                body.held_cell(),
            )
        })
    }

    /// Whether an agent whose goal holds may arrive. A chaser waits until its target has come as near as it aims at.
    pub(super) fn has_reached_target(&mut self, slot: Slot, maps: Maps) -> bool {
        let own = &self.agents[slot];
        if self.target(slot).is_none() || own.stand_in().is_some() || self.is_in_reach(slot, maps) {
            return true;
        }
        self.wait(slot, 0);
        false
    }

    /// Plans anew for each chaser whose target has moved, and notes who is in reach.
    pub(in crate::sim) fn watch_targets(&mut self, maps: Maps) {
        for slot in Vec::from_iter(self.chasers.iter().copied()) {
            let is_in_reach = self.is_in_reach(slot, maps);
            if std::mem::replace(&mut self.agents[slot].extras_mut().is_in_reach, is_in_reach) != is_in_reach {
                self.note_change(slot);
            }
            let own = &self.agents[slot];
            if own.is_pending() || maps.get(self.bodies[slot].next().0).is_none() {
                continue;
            }
            let aim = self.aim(slot, maps);
            let is_one_cell = matches!(aim, Ok(Aim { goal: Goal::Cell(_), .. }));
            let has_moved = own.notes().is_none_or(|notes| notes.aim != Some(aim));
            let may_pack = is_one_cell || own.stand_in().is_some();
            let is_cut_off =
                own.stage == Stage::Arrived && !may_pack && !self.is_displaced(slot) && !self.goal_holds(slot, maps);
            if has_moved && is_one_cell && self.regroup(slot) {
                continue;
            }
            if has_moved || is_cut_off {
                self.ask(slot, Urgency::Now, Try::First);
            }
        }
    }

    /// Whether it has caught up with a target that is on its way.
    pub(in crate::sim) fn keeps_pace(&self, slot: Slot) -> Option<Slot> {
        self.agents[slot].extras.as_ref().filter(|extras| extras.has_caught_up)?;
        self.target(slot)
            .map(|(target, _)| target)
            .filter(|&target| matches!(self.bodies[target].motion, Motion::Walking { .. }))
    }

    /// The speed at which a chaser in the last step of its way ends that with its target, if it has `time` left of this frame.
    pub(in crate::sim) fn pace_of_chase(&self, slot: Slot, time: Nanos) -> Option<u32> {
        let target = self.keeps_pace(slot).filter(|_| self.steps_ahead(slot).next().is_none())?;
        // A target that is gathering speed will be quicker than it seems.
        let time = self.bodies[target].time_left().min(4 * self.step_time(target)).saturating_add(time).max(1);
        u32::try_from((self.bodies[slot].length_left() * SECOND).div_ceil(time)).ok()
    }
}
