//! Following a body that the game moves.

use bevy::prelude::*;
use gbfs_core::{Step, Travel};

use super::walker::Walker;
use crate::{
    PathState,
    route::{Stride, StrideKind},
};

impl Walker<'_> {
    pub fn has_body_reached(&self, Stride { step, kind, .. }: Stride, end: Vec2, tolerance: f32) -> bool {
        let has_more =
            self.route.detour.is_some() || self.route.way_ahead(step.to, self.map, self.field).next().is_some();
        let is_past = match kind {
            StrideKind::Along => {
                step.travel == Travel::Walk && (self.point - end).dot((step.to - step.from).as_vec2()) >= 0.0
            }
            // A body needs no centring.
            StrideKind::Onto => step.from == step.to,
            StrideKind::Placing => false,
        };
        self.point.distance(end) <= tolerance || has_more && is_past
    }

    /// Names the end of the straight stretch that a body is on, as far as that is known to be clear.
    pub fn point_the_way(&mut self, position: Vec3) {
        let target = self.route.step().map(|step| {
            let sees_far =
                self.avoidance.is_none() && self.follow.steps_left.is_none() && *self.state != PathState::Pending;
            let is_along = self.route.stride.is_some_and(|stride| stride.kind == StrideKind::Along);
            let turn = self.route.walk().filter(|_| sees_far && is_along).and_then(|walk| {
                let is_at_turn = walk.path.waypoints().iter().any(|waypoint| waypoint.cell == step.to);
                walk.cursor.waypoints_ahead(&walk.path).first().filter(|_| !is_at_turn)
            });
            self.route.end_of(turn.map_or(step, |turn| Step::new(step.from, turn.cell, step.travel)))
        });
        self.route.next_waypoint = target.map(|point| self.map.layout().moved_to(position, point));
        self.route.heading =
            self.route.next_waypoint.and_then(|waypoint| Dir3::new(waypoint - position).ok()).or(self.route.heading);
    }
}
