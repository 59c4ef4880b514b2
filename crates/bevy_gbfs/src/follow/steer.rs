//! Following a body that the game moves.

use bevy::prelude::*;
use gbfs_core::{
    Travel,
    internal::{Stage, Stride, StrideKind},
};

use super::walker::{Company, WalkerItem};
use crate::{
    order::{motion::Motion, route::Steering},
    world::{field::SharedField, map::GridMap},
};

/// A body slows down from this share of a step behind its limit.
const CLOSING_UP: f32 = 0.1;

/// The progress of a stride on foot, for a body that the game has put where it is.
pub(crate) fn progress_of_body(Stride { step, .. }: Stride, motion: &Motion) -> u32 {
    let along = motion.along(step);
    let share = motion.offset_from(step.from).dot(along) / along.length_squared();
    let progress = (share * Stride::WHOLE as f32) as u32;
    if motion.base == step.to {
        progress.clamp(Stride::HALF, Stride::WHOLE - 1)
    } else {
        progress.min(Stride::HALF - 1)
    }
}

impl WalkerItem<'_, '_> {
    pub fn has_body_arrived(
        &self,
        Stride { step, kind, .. }: Stride,
        map: &GridMap,
        field: Option<&SharedField>,
    ) -> bool {
        let beyond_end = self.motion.offset_from(step.to) - step.offset;
        let has_more = || self.route.follower.steps_ahead(map, field.map(|field| &**field)).next().is_some();
        let is_on_foot = kind == StrideKind::Along && step.travel == Travel::Walk;
        let is_past = is_on_foot && beyond_end.dot(self.motion.along(step)) >= 0.0 && has_more();
        is_past || self.follow.tolerance.is_some_and(|tolerance| beyond_end.length() <= tolerance)
    }

    /// Says where the body should head for, and how fast.
    pub fn point_the_way(&mut self, stride @ Stride { step, .. }: Stride, limit: u32, map: &GridMap, company: Company) {
        if stride.progress == Stride::WHOLE {
            self.route.steering = None;
            return;
        }
        let (position, unit) = (self.position(), &self.route.follower.unit);
        let mut point = map.middle_of(step.to, unit) + step.offset;
        let mut pace = 1.0;
        if limit < Stride::WHOLE {
            let [done, allowed] = [stride.progress, limit].map(|progress| progress as f32 / Stride::WHOLE as f32);
            pace = ((allowed - done) / CLOSING_UP).clamp(0.0, 1.0);
            if limit < Stride::HALF {
                point = map.middle_of(step.from, unit).lerp(point, allowed);
            }
        } else if let Some(turn) = self.next_turn(stride).filter(|_| company == Company::Alone) {
            point = map.middle_of(turn, unit);
        }
        let waypoint = map.layout().moved_to(position, point);
        // By way of the corner, a body that is off centre touches neither cell at the sides of a diagonal step.
        let is_before_corner =
            (step.to - step.from).abs() == IVec2::ONE && !stride.is_across() && limit >= Stride::HALF;
        let aim = if is_before_corner {
            map.middle_of(step.from, unit).midpoint(map.middle_of(step.to, unit))
        } else {
            point
        };
        let here = map.layout().world_to_point(position);
        let toward = (aim - here).try_normalize().unwrap_or((point - here).normalize_or_zero());
        let velocity = map.layout().offset_to_world(toward) * (self.motion.top_speed * pace);
        self.route.steering = Some(Steering { waypoint, velocity });
        self.route.heading = Dir3::new(waypoint - position).ok().or(self.route.heading);
    }

    /// The end of the straight stretch that the body is on, as far as that is known to be clear.
    fn next_turn(&self, Stride { step, kind, .. }: Stride) -> Option<IVec2> {
        let sees_far = self.follow.steps_left.is_none() && matches!(self.stage(), Some(Stage::Underway(_)));
        let path =
            self.route.path().filter(|_| sees_far && kind == StrideKind::Along && self.route.detour().len() == 0)?;
        let is_at_turn = path.waypoints().iter().any(|waypoint| waypoint.cell == step.to);
        self.route.cursor().waypoints_ahead(path).first().filter(|_| !is_at_turn).map(|turn| turn.cell)
    }
}
