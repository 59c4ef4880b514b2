//! How fast an agent goes.

use glam::I64Vec2;

use crate::{
    model::{cursor::Step, path::Travel},
    sim::{
        Simulation,
        body::{CELL, Drive, Nanos, SECOND, length_of, offset_between, to_fixed},
        ids::Slot,
    },
};

/// The most steps ahead that an agent looks for the place where it has to stop.
const BRAKING_STEPS: usize = 32;
/// One, in the fixed point of headings and angles.
const ONE: i64 = CELL as i64;

impl Simulation {
    /// Call when an agent's settings or its order have changed.
    pub(in crate::sim) fn refresh_drive(&mut self, slot: Slot) {
        let (own, body) = (&mut self.agents[slot], &mut self.bodies[slot]);
        let movement = own.movement().copied().unwrap_or_default();
        let has_group_pace = own.has_option(|options| options.group.is_some_and(|group| group.holds_slowest_pace));
        body.drive = match movement {
            _ if movement.steering.is_some() => Drive::Steered,
            _ if movement.has_inertia() || has_group_pace => Drive::Paced,
            _ => Drive::Even,
        };
        if let Some(extras) = own.extras.as_mut().filter(|_| body.drive != Drive::Steered) {
            extras.gait.steered_to = None;
        }
        if (movement.paused || !own.can_move()) && body.is_in_traffic() {
            // Others should not have to go round two cells.
            self.halt(slot);
        } else if body.is_moving() && body.drive == Drive::Even {
            self.bodies[slot].speed = self.steady_speed(slot, 0);
        }
    }

    /// Gives an agent that has begun a step its speed. It has `time` left of this frame.
    #[inline]
    pub(super) fn set_off(&mut self, slot: Slot, time: Nanos) {
        match self.bodies[slot] {
            // It has been paced in this frame already.
            body if body.drive != Drive::Even && body.has_moved => {}
            body if body.drive != Drive::Even => self.pace(slot, time),
            _ => self.bodies[slot].speed = self.steady_speed(slot, time),
        }
    }

    /// Its speed, as far as its group and a chased target allow.
    #[inline]
    pub(super) fn steady_speed(&self, slot: Slot, time: Nanos) -> u32 {
        let own = &self.agents[slot];
        match own.movement() {
            Some(movement) if movement.paused => 0,
            _ if own.extras.is_none() => own.top_speed(),
            _ => [own.gait().group_pace, self.pace_of_chase(slot, time)]
                .into_iter()
                .flatten()
                .fold(own.top_speed(), u32::min),
        }
    }

    /// Works out the speed of a paced or steered agent for the next span of time.
    pub(super) fn pace(&mut self, slot: Slot, time: Nanos) {
        let Some(&movement) = self.agents[slot].movement().filter(|_| self.bodies[slot].drive != Drive::Even) else {
            return;
        };
        let per_frame = |per_second: f32| {
            (u128::from((per_second * CELL as f32) as u64) * u128::from(time) / u128::from(SECOND)).min(1 << 32) as u64
        };
        let mut speed = u64::from(self.steady_speed(slot, time));
        if let Some(acceleration) = movement.acceleration {
            let braking = u64::from((acceleration * CELL as f32) as u32).saturating_mul(2 * self.room(slot)).isqrt();
            speed = speed.min(braking.min(self.bodies[slot].speed.into()) + per_frame(acceleration).max(1));
        }
        if let Some(rate) = movement.turn_rate.filter(|_| speed > 0) {
            speed = speed * self.turn(slot, per_frame(rate) as i64) as u64 / CELL;
        }
        self.bodies[slot].speed = speed as u32;
    }

    /// The length in which it has to stop.
    fn room(&self, slot: Slot) -> u64 {
        let (body, mut steps) = (&self.bodies[slot], self.steps_ahead(slot).take(BRAKING_STEPS).peekable());
        if steps.peek().is_some_and(|next| self.is_taken_for_now(slot, next.to)) {
            return body.length_left();
        }
        if self.goes_on(slot) || self.keeps_pace(slot).is_some() || self.agents[slot].onward().next().is_some() {
            return u64::from(u32::MAX);
        }
        let hexes = self.review.hexes(body.map);
        let length = |step: Step| match step.travel {
            Travel::Walk => length_of(to_fixed(offset_between(hexes, step.from, step.to)).as_i64vec2()),
            Travel::Link => CELL,
        };
        body.length_left() + steps.map(length).sum::<u64>()
    }

    /// Turns by up to about `angle`, and returns the share of its speed that it keeps while it does not face its way.
    fn turn(&mut self, slot: Slot, angle: i64) -> i64 {
        let unit = |vector: I64Vec2| {
            Some(vector.length_squared().isqrt()).filter(|&length| length > 0).map(|length| vector * ONE / length)
        };
        let Some(wanted) = unit(self.bodies[slot].direction()) else { return ONE };
        let gait = &mut self.agents[slot].extras_mut().gait;
        let heading = gait.heading.map_or(wanted, |heading| heading.as_i64vec2());
        // Cosine and sine from the tangent of half the angle, which is about that half.
        let tangent = (angle / 2).clamp(1, 100 * ONE);
        let square = tangent * tangent / ONE;
        let [cosine, sine] = [ONE - square, 2 * tangent].map(|part| part * ONE / (ONE + square));
        let side = heading.perp() * (heading.perp_dot(wanted) | 1).signum();
        let is_near = heading.dot(wanted) > 0 && heading.perp_dot(wanted).abs() <= sine * ONE
            || heading.dot(wanted) > cosine * ONE;
        let turned = unit((heading * cosine + side * sine) / ONE).filter(|_| !is_near).unwrap_or(wanted);
        gait.heading = Some(turned.as_ivec2());
        self.bodies[slot].has_moved = true;
        if turned == wanted { ONE } else { (turned.dot(wanted) / ONE).clamp(0, ONE) }
    }
}
