//! Keeping pace with a chased entity.

use bevy::prelude::*;

/// A target that has not moved for this many seconds has stopped. It may be moved in a slower schedule than ours.
const STILL: f32 = 0.1;
/// So has one that has stayed within half a cell for this many seconds, however it bobs or jitters.
const LINGERING: f32 = 1.5;
/// Over about this many seconds, its velocity is averaged.
const AVERAGING: f32 = 0.25;
/// A move of more cells than this in one frame is a jump, and says nothing of its pace.
const JUMP: f32 = 2.0;
/// A chaser with more cells than this to go has lost its target, and arrives anew when it catches up.
const LOST: f32 = 4.0;

#[derive(Default)]
pub(crate) struct Pursuit {
    /// Where the target was last seen, in cells.
    point: Option<Vec2>,
    /// In cells a second.
    velocity: Vec2,
    still_for: f32,
    /// The point that it has stayed near, and for how long.
    lingering: (Vec2, f32),
    pub has_caught_up: bool,
}

impl Pursuit {
    pub fn watch(&mut self, point: Vec2, seconds: f32) {
        let moved = point - self.point.replace(point).unwrap_or(point);
        self.still_for = if moved == Vec2::ZERO { self.still_for + seconds } else { 0.0 };
        let (spot, since) = self.lingering;
        self.lingering = if spot.distance(point) <= 0.5 { (spot, since + seconds) } else { (point, 0.0) };
        let has_stopped = self.still_for >= STILL || self.lingering.1 >= LINGERING;
        if has_stopped || moved.length() > JUMP || !moved.is_finite() {
            self.velocity = Vec2::ZERO;
        } else if seconds > 0.0 {
            self.velocity += (moved - self.velocity * seconds) / (AVERAGING + seconds);
        }
    }

    pub fn is_keeping_pace(&self) -> bool {
        self.has_caught_up && self.velocity != Vec2::ZERO
    }

    /// The most speed for a chaser with `cells_left` to go in the direction `heading`.
    ///
    /// Near the end of its path it is a little slower than its target, so the next plan comes before it gets there.
    pub fn top_speed(&mut self, cells_left: f32, heading: Vec2) -> f32 {
        self.has_caught_up &= cells_left <= LOST;
        let is_following = self.is_keeping_pace() && self.velocity.dot(heading) > 0.0;
        if is_following { self.velocity.length() * (0.8 + 0.3 * cells_left) } else { f32::INFINITY }
    }
}
