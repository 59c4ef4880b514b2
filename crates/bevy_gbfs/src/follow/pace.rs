//! How fast a follower goes in a frame.

use bevy::prelude::*;
use gbfs_core::{Step, Travel};

use super::walker::WalkerItem;
use crate::world::{
    field::SharedField,
    map::{GridMap, offset_between},
};

/// The most steps ahead that a follower looks for the place where it has to stop.
const BRAKING_STEPS: usize = 32;

/// How traffic stands on the cell after the one that an agent is entering.
#[derive(Clone, Copy)]
pub(crate) enum Ahead {
    /// It will be free in this many seconds, which may be none.
    FreeIn(f32),
    /// Another agent stands there.
    Taken,
}

impl WalkerItem<'_, '_> {
    /// Works out this frame's allowance of movement.
    pub fn open_frame(&mut self, map: &GridMap, field: Option<&SharedField>, seconds: f32, ahead: Option<Ahead>) {
        let mut speed = self.follow.speed.min(self.motion.group_pace.take().unwrap_or(f32::INFINITY));
        let follower = &self.route.follower;
        let stride_left = follower.stride.map_or(0.0, |stride| self.motion.offset_from(stride.step.to).length());
        let steps_ahead = || follower.steps_ahead(map, field.map(|field| &**field));
        let length = |step: Step| {
            if step.travel == Travel::Link { 1.0 } else { offset_between(map.hexes(), step.from, step.to).length() }
        };
        let cells_left = || stride_left + steps_ahead().take(BRAKING_STEPS).map(length).sum::<f32>();
        let step = || self.route.step().or_else(|| steps_ahead().next());

        if let Some(pursuit) = self.ordered.as_mut().and_then(|ordered| ordered.order.pursuit.as_mut()) {
            let heading = step().map_or(Vec2::ZERO, |step| offset_between(map.hexes(), step.from, step.to));
            speed = speed.min(pursuit.top_speed(cells_left(), heading));
        }
        self.motion.top_speed = speed;

        if let Some(acceleration) = self.follow.acceleration {
            let goes_on = self.ordered.as_ref().is_some_and(|ordered| {
                let keeps_pace = ordered.order.pursuit.as_ref().is_some_and(|pursuit| pursuit.is_keeping_pace());
                keeps_pace || ordered.request.destination.leg_after(self.route.leg).is_some()
            });
            let room = match ahead {
                Some(Ahead::Taken) => stride_left,
                _ if goes_on => f32::INFINITY,
                _ => cells_left(),
            };
            let last_speed = if self.motion.seconds > 0.0 { self.motion.used / self.motion.seconds } else { 0.0 };
            let mut allowed = (2.0 * acceleration * room).sqrt();
            if let Some(Ahead::FreeIn(wait)) = ahead.filter(|_| stride_left > 0.0) {
                // It comes to the cell just as that is left, and so need not stop before it.
                allowed = allowed.min((stride_left / wait).max(last_speed - acceleration * seconds));
            }
            speed = speed.min(allowed.min(last_speed) + acceleration * seconds);
        }
        if let Some(rate) = self.follow.turn_rate {
            let direction = match follower.stride {
                Some(stride) => self.glide(stride, map, field).direction(stride.progress),
                None => step().map_or(Vec2::ZERO, |step| offset_between(map.hexes(), step.from, step.to)),
            };
            speed *= self.turn_toward(map.layout().offset_to_world(direction), rate * seconds, map);
        }
        let motion = &mut *self.motion;
        // An infinite speed times no time at all is no movement.
        (motion.allowance, motion.used, motion.seconds) = ((speed * seconds).max(0.0), 0.0, seconds);
    }

    /// Turns by up to about `angle`, and returns the share of its speed that it keeps while it does not face the way.
    fn turn_toward(&mut self, direction: Vec3, angle: f32, map: &GridMap) -> f32 {
        let Ok(wanted) = Dir3::new(direction) else { return 1.0 };
        let normal = map.layout().normal();
        let of_transform =
            || Dir3::new((self.transform.rotation * *self.follow.forward?).reject_from_normalized(normal)).ok();
        let heading = self.route.heading.or_else(of_transform).unwrap_or(wanted);
        // Cosine and sine from the tangent of half the angle, which is about that half. This needs no function whose
        // result differs between machines.
        let tangent = (angle / 2.0).min(1e3);
        let [cosine, sine] = [1.0 - tangent * tangent, 2.0 * tangent].map(|part| part / (1.0 + tangent * tangent));
        let side = normal.cross(*heading) * normal.dot(heading.cross(*wanted)).signum();
        let turned =
            Dir3::new(heading * cosine + side * sine).ok().filter(|_| heading.dot(*wanted) < cosine).unwrap_or(wanted);
        self.face(turned, map);
        turned.dot(*wanted).max(0.0)
    }
}
