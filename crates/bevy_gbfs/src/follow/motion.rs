//! Moving a `Transform` along a step.

use bevy::prelude::*;
use gbfs_core::Step;

use super::walker::Walker;
use crate::{map::middle_of, route::Stride};

/// A stride this near to its end, in cells, is finished. It keeps rounding from costing a frame.
const NEAR_ENOUGH: f32 = 1e-3;

impl Walker<'_> {
    /// The corner that a diagonal step has yet to pass. By way of it, an agent that is off centre enters no third cell.
    pub fn corner_ahead(&self, Stride { step, .. }: Stride) -> Option<Vec2> {
        let (along, corner) = (
            step.to - step.from,
            middle_of(step.from, &self.route.unit).midpoint(middle_of(step.to, &self.route.unit)),
        );
        (along.abs() == IVec2::ONE && (corner - self.point).dot(along.as_vec2()) > NEAR_ENOUGH).then_some(corner)
    }

    /// Right on a corner, rounding could put the agent in a cell at the step's side, which may be a wall.
    pub fn step_off_corner(&mut self) {
        if let Some(step) = self.route.step().filter(|step| (step.to - step.from).abs() == IVec2::ONE) {
            let [from, to] = [step.from, step.to].map(|cell| middle_of(cell, &self.route.unit));
            if self.point.distance(from.midpoint(to)) < 4.0 * NEAR_ENOUGH {
                self.point = from.midpoint(to) + (to - from) * 4.0 * NEAR_ENOUGH;
            }
        }
    }

    /// Returns whether it got there.
    pub fn walk_toward(&mut self, step: Step, end: Vec2) -> bool {
        let cost = self.follow.is_slowed_by_terrain.then(|| self.map.entry_cost(step.to, &self.route.unit)).flatten();
        let (distance, slowness) = (self.point.distance(end), cost.unwrap_or(1) as f32);
        let reach = self.allowance / slowness;
        if distance > NEAR_ENOUGH && reach > 0.0 {
            self.route.heading = Dir3::new(self.map.layout().offset_to_world(end - self.point)).ok();
        }
        self.allowance = (self.allowance - distance * slowness).max(0.0);
        let is_there = distance <= reach + NEAR_ENOUGH;
        self.point = if is_there { end } else { self.point.lerp(end, reach / distance) };
        is_there
    }

    /// The agent stays at the entrance until the link's time is up.
    pub fn spend_in_link(&mut self, stride: Stride) -> bool {
        let is_this_link =
            |link: &gbfs_core::Link| (link.entrance(), link.exit()) == (stride.step.from, stride.step.to);
        let link = self.follow.is_slowed_by_terrain.then(|| self.map.links().find(is_this_link)).flatten();
        let due = link.map_or(1.0, |link| link.cost().in_cells() as f32) - stride.spent;
        let spent = self.allowance.min(due);
        self.allowance -= spent;
        self.route.stride = Some(Stride { spent: stride.spent + spent, ..stride });
        due - spent <= NEAR_ENOUGH
    }

    pub fn move_transform(&mut self, position: Vec3) {
        let (moved, to_parent) =
            (self.map.layout().moved_to(position, self.point), self.parent_space.map(|space| space.inverse()));
        self.transform.translation = to_parent.map_or(moved, |space| space.transform_point3(moved));
        if let Some((forward, heading)) = self.follow.forward.zip(self.route.heading) {
            let normal = self.map.layout().normal();
            let turn = Quat::from_axis_angle(normal, forward.cross(*heading).dot(normal).atan2(forward.dot(*heading)));
            self.transform.rotation = to_parent.map_or(turn, |space| space.to_scale_rotation_translation().1 * turn);
        }
    }
}
