//! One follower's round: taking up a stride, and moving its `Transform` along that.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{ecs::query::QueryData, math::Affine3A, prelude::*};
use gbfs_core::{
    Travel,
    internal::{Action, Millis, News, Stage, Stride, StrideKind},
};

use super::{
    ending::{Events, Happening},
    steer::progress_of_body,
};
use crate::{
    order::{
        events::Stepped,
        follow_path::FollowPath,
        motion::{Corners, Glide, Motion, Reckoning, off_border},
        request::Destination,
        route::Route,
    },
    plan::planner::{Ordered, Planner},
    world::{
        field::SharedField,
        map::{GridMap, Maps, anchor_at},
        position::ParentSpace,
    },
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Walker {
    pub entity: Entity,
    pub follow: &'static mut FollowPath,
    pub route: &'static mut Route,
    pub motion: &'static mut Motion,
    pub transform: &'static mut Transform,
    pub ordered: Option<Ordered>,
    has_parent: Has<ChildOf>,
}

/// All that a round reads and writes, apart from the agents.
pub(crate) struct Scene<'a> {
    pub maps: &'a Maps<'a, 'a>,
    pub fields: &'a Query<'a, 'a, &'static SharedField>,
    /// Agents seldom need it, so the threads share it.
    pub planner: &'a Mutex<Planner>,
    pub events: &'a mut Events,
    /// The agents that stand on a portal which they want to take, with their numbers.
    pub at_portals: &'a mut Vec<(u64, Entity)>,
    /// The length of the frame.
    pub seconds: f32,
    pub now: Millis,
    pub layout_changes: u32,
}

impl<'a> Scene<'a> {
    pub fn planner(&self) -> MutexGuard<'a, Planner> {
        self.planner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WalkerItem<'_, '_> {
    /// A round of an agent outside traffic. Returns whether it has finished a stride, and so needs another round.
    pub fn walk_alone(&mut self, scene: &mut Scene, is_first_round: bool) -> bool {
        let has_work = match self.stage() {
            None | Some(Stage::Arrived) => false,
            Some(Stage::Failed(_) | Stage::Searching(_)) => self.route.step().is_some(),
            Some(Stage::Queued(..) | Stage::Underway(_)) => true,
        };
        let map = if has_work { self.find_map(scene) } else { None };
        let Some(map) = map.filter(|_| self.can_move()) else {
            self.stand_still();
            return false;
        };
        let field = self.field(scene.fields);
        self.keep_in_touch(map, scene);
        if is_first_round {
            self.open_frame(map, field, scene.seconds, None);
        }
        while self.route.step().is_none() && !self.holds_still() {
            match self.look_ahead(map, field, scene) {
                Outlook::Stride(stride) if self.motion.allowance > 0.0 || self.is_steered() => self.begin(stride),
                Outlook::End
                    if self.news_at_end(map, field).is_some_and(|news| self.tell(scene, news) == Action::NextLeg) =>
                {
                    // The observers of that leg come before the next.
                    return true;
                }
                Outlook::Centring => {}
                _ => break,
            }
        }
        let progress = self.reach(map, field);
        self.advance(map, scene, progress, Stride::WHOLE, Company::Alone)
    }

    pub fn stage(&self) -> Option<Stage> {
        self.ordered.as_ref().map(|ordered| ordered.order.stage)
    }

    pub fn is_steered(&self) -> bool {
        self.follow.tolerance.is_some()
    }

    /// Whether it has to stay where its search starts.
    pub fn holds_still(&self) -> bool {
        matches!(self.stage(), Some(Stage::Searching(_)))
    }

    pub fn can_move(&self) -> bool {
        if let Some(fault) = self.follow.fault() {
            warn_once!("the FollowPath of {} does not move: {fault}", self.entity);
            return false;
        }
        !self.follow.paused && self.parent().is_none_or(|parent| parent.inverse().is_some())
    }

    pub fn stand_still(&mut self) {
        self.motion.used = 0.0;
        if self.route.steering.is_some() {
            self.route.steering = None;
        }
    }

    pub fn field<'a>(&self, fields: &'a Query<&SharedField>) -> Option<&'a SharedField> {
        match self.ordered.as_ref()?.request.destination {
            Destination::Field(entity) => fields.get(entity).ok(),
            _ => None,
        }
    }

    /// Its map. If that is gone, an order that was under way waits for another.
    pub fn find_map<'a>(&mut self, scene: &mut Scene<'a>) -> Option<&'a GridMap> {
        let map = scene.maps.get(self.route.map);
        if map.is_none() && matches!(self.stage(), Some(Stage::Underway(_))) {
            self.route.put_at(None);
            self.tell(scene, News::Void);
        }
        map
    }

    fn parent(&self) -> Option<ParentSpace> {
        self.motion.parent.as_deref().copied().filter(|_| self.has_parent)
    }

    pub fn position(&self) -> Vec3 {
        self.parent().map_or(self.transform.translation, |parent| parent.to_world(self.transform.translation))
    }

    /// Takes note of what the game has done to the agent and to the map under it.
    pub fn keep_in_touch(&mut self, map: &GridMap, scene: &mut Scene) {
        let position = self.position();
        let reckoning = Reckoning {
            map: self.route.map,
            layout_changes: scene.layout_changes,
            hexes: map.hexes(),
            unit_size: self.route.follower.unit.size(),
        };
        let is_known =
            self.motion.position == Some(position) && self.motion.reckoning == reckoning && self.route.cell().is_some();
        if !is_known {
            let (point, follower) = (map.layout().world_to_point(position), &self.route.follower);
            let anchor = anchor_at(map.layout(), point, UVec2::splat(follower.unit.size()));
            let motion = &mut *self.motion;
            (motion.base, motion.offset) = (anchor, point - map.middle_of(anchor, &follower.unit));
            (motion.position, motion.reckoning, motion.glide) = (Some(position), reckoning, None);
            if follower.cell.is_none() {
                self.route.follower.cell = Some(anchor);
            }
            let is_on_foot = |stride: &&mut Stride| {
                stride.step.travel == Travel::Walk && stride.step.from.chebyshev_distance(stride.step.to) == 1
            };
            if let Some(stride) = self.route.follower.stride.as_mut().filter(is_on_foot) {
                stride.progress = progress_of_body(*stride, &self.motion);
            }
        }
        let (follower, anchor) = (&self.route.follower, self.motion.base);
        if !follower.is_in_place(anchor, self.follow.slack()) {
            self.route.put_at(Some(anchor));
            if !matches!(self.stage(), Some(Stage::Arrived)) || self.is_chasing() {
                self.tell(scene, News::Void);
            } else if let Some(ordered) = &mut self.ordered {
                ordered.order.has_left_goal = true;
            }
        } else if follower.stride.is_some() && self.route.bypass_change_detection().follower.turn_back_if_cut(map) {
            self.route.set_changed();
        }
    }

    fn is_chasing(&self) -> bool {
        self.ordered.as_ref().is_some_and(|ordered| ordered.order.pursuit.is_some())
    }

    /// What comes next for an agent that is between two strides.
    pub fn look_ahead(&mut self, map: &GridMap, field: Option<&SharedField>, scene: &mut Scene) -> Outlook {
        let follower = &self.route.follower;
        match follower.next_stride(map, field.map(|field| &**field)) {
            Some(stride) if !follower.may_take(map, stride) => {
                let was_detour = follower.detour().len() > 0;
                // A field leads on from anywhere.
                if !(was_detour && follower.is_on_field()) {
                    self.tell(scene, News::Stranded);
                }
                let is_ordered = matches!(self.stage(), Some(Stage::Queued(..)));
                if was_detour && (!is_ordered || self.route.follower.is_on_field()) {
                    self.route.follower.drop_detour();
                }
                Outlook::Wait
            }
            Some(stride) if stride.kind == StrideKind::Along && self.follow.steps_left == Some(0) => Outlook::Wait,
            Some(stride) => Outlook::Stride(stride),
            None => {
                let is_underway =
                    matches!(self.stage(), Some(Stage::Underway(_))) && !self.is_steered() && self.follow.speed > 0.0;
                match follower.cell.filter(|&cell| is_underway && self.motion.offset_from(cell) != Vec2::ZERO) {
                    Some(cell) => {
                        self.route.follower.begin(Stride::new(cell, cell, StrideKind::Back));
                        Outlook::Centring
                    }
                    None => Outlook::End,
                }
            }
        }
    }

    fn begin(&mut self, stride: Stride) {
        self.route.follower.begin(stride);
        self.count_step();
    }

    /// Call when the agent has begun a stride.
    pub fn count_step(&mut self) {
        self.motion.glide = None;
        let is_step = self.route.follower.stride.is_some_and(|stride| stride.kind == StrideKind::Along);
        if let Some(steps) = self.follow.steps_left.filter(|_| is_step) {
            self.follow.steps_left = Some(steps.saturating_sub(1));
        }
    }

    /// How far its stride would get in this round if nobody were ahead of it.
    pub fn reach(&mut self, map: &GridMap, field: Option<&SharedField>) -> u32 {
        let Some(stride) = self.route.follower.stride else { return 0 };
        if self.is_steered() {
            return if self.has_body_arrived(stride, map, field) { Stride::WHOLE } else { stride.progress };
        }
        if stride.kind == StrideKind::Placing {
            return Stride::WHOLE;
        }
        self.glide(stride, map, field).reach(stride.progress, self.motion.allowance)
    }

    pub fn glide(&mut self, stride: Stride, map: &GridMap, field: Option<&SharedField>) -> Glide {
        if let Some(glide) = self.motion.glide.filter(|glide| glide.step == stride.step) {
            return glide;
        }
        let (step, along, follower) = (stride.step, self.motion.along(stride.step), &self.route.follower);
        let (start, is_slowed) = (self.motion.offset_from(step.from), self.follow.is_slowed_by_terrain);
        let glide = if step.travel == Travel::Link {
            let link = is_slowed.then(|| map.link(step.from, step.to)).flatten();
            Glide::by_link(step, along, start, link.map_or(1.0, |link| link.cost().in_cells() as f32))
        } else {
            let is_rounded = self.follow.rounds_corners && stride.kind == StrideKind::Along;
            let onward = || {
                let next = follower.steps_ahead(map, field.map(|field| &**field)).next()?;
                let goes_on = self.follow.steps_left != Some(0) && next.travel == Travel::Walk && next.to != step.from;
                goes_on.then(|| self.motion.along(next) + next.offset)
            };
            let corners = if is_rounded { Corners::Rounded(onward()) } else { Corners::Sharp };
            let slowness = is_slowed.then(|| map.entry_cost(step.to, &follower.unit)).flatten().unwrap_or(1);
            Glide::on_foot(stride, along, start, corners, slowness as f32)
        };
        *self.motion.glide.insert(glide)
    }

    /// Moves its stride on to `progress`, or to `limit` if that is less. Returns whether that has finished it.
    pub fn advance(&mut self, map: &GridMap, scene: &mut Scene, progress: u32, limit: u32, company: Company) -> bool {
        let Some(before) = self.route.follower.stride else {
            if self.route.steering.is_some() {
                self.route.steering = None;
            }
            return false;
        };
        // A body that the game moves can't be held back, only told to slow down.
        let progress = if self.is_steered() { progress } else { progress.min(limit).max(before.progress) };
        let stride = Stride { progress, ..before };
        self.route.follower.stride = Some(stride);
        if self.is_steered() {
            self.point_the_way(stride, limit, map, company);
        } else if progress != before.progress {
            self.move_body(before.progress, stride, map, company);
        }
        if progress < Stride::WHOLE {
            return false;
        }
        self.route.follower.finish();
        self.motion.glide = None;
        if stride.kind == StrideKind::Along {
            scene.events.push(&self.route, Happening::Stepped(Stepped { entity: self.entity, step: stride.step }));
        }
        true
    }

    fn move_body(
        &mut self,
        from: u32,
        stride @ Stride { step, progress, .. }: Stride,
        map: &GridMap,
        company: Company,
    ) {
        let glide = self.motion.glide.filter(|_| stride.kind != StrideKind::Placing);
        let (offset, effort) =
            glide.map_or((Vec2::ZERO, 0.0), |glide| (glide.point(progress), glide.effort(from, progress)));
        let motion = &mut *self.motion;
        (motion.allowance, motion.used) = ((motion.allowance - effort).max(0.0), motion.used + effort);
        motion.base = if stride.is_across() { step.to } else { step.from };
        let along = motion.along(step);
        motion.offset = if stride.is_across() { offset - along } else { offset };

        // Right on a corner, rounding could put it in a wall at the step's side. In traffic, any border matters.
        let is_diagonal = step.from.x != step.to.x && step.from.y != step.to.y;
        let shown =
            if is_diagonal || company == Company::InTraffic { off_border(offset, along, stride) } else { offset };
        let layout = map.layout();
        self.put_body(layout.moved_to(self.position(), map.middle_of(step.from, &self.route.follower.unit) + shown));
        self.motion.position = Some(self.position());

        let direction = glide.map_or(Vec2::ZERO, |glide| glide.direction(progress));
        if self.follow.turn_rate.is_none()
            && let Ok(heading) = Dir3::new(layout.offset_to_world(direction))
        {
            self.face(heading, map);
        }
    }

    /// Sets its `Transform` so that it is at a world position.
    pub fn put_body(&mut self, world: Vec3) {
        let to_parent = self.parent().and_then(ParentSpace::inverse);
        let moved = to_parent.map(|inverse| self.transform.translation + inverse * (world - self.position()));
        self.transform.translation = moved.unwrap_or(world);
    }

    pub fn face(&mut self, heading: Dir3, map: &GridMap) {
        self.route.heading = Some(heading);
        if let Some(forward) = self.follow.forward {
            let normal = map.layout().normal();
            let turn = Quat::from_axis_angle(normal, forward.cross(*heading).dot(normal).atan2(forward.dot(*heading)));
            let to_parent = self.parent().and_then(ParentSpace::inverse);
            let unturn = to_parent.map_or(Quat::IDENTITY, |inverse| {
                Affine3A::from_mat3(inverse.into()).to_scale_rotation_translation().1
            });
            self.transform.rotation = unturn * turn;
        }
    }
}

/// What comes next for an agent that is between two strides.
pub(crate) enum Outlook {
    Stride(Stride),
    /// It has begun a walk to the middle of its last cell.
    Centring,
    /// It has a step ahead, but may not take that now.
    Wait,
    /// It has no step ahead.
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Company {
    Alone,
    InTraffic,
}
