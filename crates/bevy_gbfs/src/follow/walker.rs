//! One follower's frame.

use bevy::{math::Affine3A, prelude::*};
use gbfs_core::{PathCursor, Step, Travel};

use super::{Avoidance, FollowPath, FollowerItem, crowd::Crowd};
use crate::{
    Arrived, GridMap, PathState, Route, SharedField, Stepped,
    map::{MapId, anchor_at, middle_of},
    plan::Planner,
    route::{Stride, StrideKind, Way},
};

/// A stride this near to its end, in cells, is finished. It keeps rounding from costing a frame.
const NEAR_ENOUGH: f32 = 1e-3;

pub(super) struct Walker<'a> {
    pub entity: Entity,
    pub follow: Mut<'a, FollowPath>,
    pub route: Mut<'a, Route>,
    pub state: Mut<'a, PathState>,
    pub avoidance: Option<Mut<'a, Avoidance>>,
    pub map: &'a GridMap,
    pub map_id: MapId,
    pub field: Option<&'a SharedField>,
    pub planner: &'a mut Planner,
    pub crowd: &'a mut Crowd,
    pub commands: Commands<'a, 'a>,
    transform: Mut<'a, Transform>,
    parent_space: Option<Affine3A>,
    /// Where the agent's middle is, in cells.
    point: Vec2,
    /// The cells' worth of movement that this frame has left.
    allowance: f32,
}

/// The next step of a way, and the cursor past it.
#[derive(Clone, Copy)]
pub(super) struct Ahead {
    pub step: Step,
    pub cursor: PathCursor,
}

impl Route {
    /// The steps of the way after the detour, or after the cell `from` if there is none.
    pub(super) fn way_ahead<'a>(
        &'a self,
        from: IVec2,
        map: &'a GridMap,
        field: Option<&'a SharedField>,
    ) -> impl Iterator<Item = Ahead> + 'a {
        let (mut cell, mut cursor) = (self.detour.as_ref().map_or(from, |detour| detour.path.end()), self.cursor());
        std::iter::from_fn(move || {
            let step = match &self.way {
                Way::Path(walk) => cursor.advance(&walk.path),
                Way::Field(_) => field?.next_step(map, cell),
                Way::None => None,
            }?;
            cell = step.to;
            Some(Ahead { step, cursor })
        })
    }

    pub(super) fn field<'a>(&self, fields: &'a Query<&SharedField>) -> Option<&'a SharedField> {
        if let Way::Field(entity) = self.way { fields.get(entity).ok() } else { None }
    }
}

impl<'a> Walker<'a> {
    pub fn new<'w: 'a>(
        follower: FollowerItem<'w, '_>,
        map: &'a GridMap,
        fields: &'a Query<&SharedField>,
        planner: &'a mut Planner,
        crowd: &'a mut Crowd,
        commands: Commands<'a, 'a>,
    ) -> Option<Self> {
        let FollowerItem { entity, follow, route, transform, state, avoidance, on_map, has_parent } = follower;
        let parent_space = route.parent_space.as_deref().copied().filter(|_| has_parent);
        let (state, field, map_id) = (state?, route.field(fields), on_map.into());
        let (point, allowance) = (Vec2::ZERO, 0.0);
        Some(Self {
            entity,
            follow,
            route,
            state,
            avoidance,
            map,
            map_id,
            field,
            planner,
            crowd,
            commands,
            transform,
            parent_space,
            point,
            allowance,
        })
    }

    pub fn go_on(&mut self, seconds: f32) {
        if let Some(fault) = self.follow.fault() {
            return warn_once!("the FollowPath of {} does not move: {fault}", self.entity);
        }
        if self.route.stride.is_none() && matches!(self.route.way, Way::None) || self.follow.paused {
            self.route.bypass_change_detection().next_waypoint = None;
            return;
        }
        let position = self
            .parent_space
            .map_or(self.transform.translation, |space| space.transform_point3(self.transform.translation));
        self.point = self.map.layout().world_to_point(position);
        let anchor = anchor_at(self.point, UVec2::splat(self.route.unit.size()));
        if !self.route.is_in_place(anchor, self.follow.slack()) {
            (self.route.stride, self.route.cell, self.route.next_waypoint) = (None, Some(anchor), None);
            return self.start_over();
        }
        if self.route.stride.is_some() && self.route.retreat_if_cut(self.map, anchor) {
            self.start_over();
        }

        let before = self.point;
        // An infinite speed times no time at all is no movement.
        self.allowance = (self.follow.speed * seconds).max(0.0);
        while (self.route.stride.is_some() || self.begin_step(seconds)) && self.finish_stride() {}
        self.step_off_corner();
        match self.follow.tolerance {
            Some(_) => self.point_the_way(position),
            None if self.point != before => self.move_transform(position),
            None => {}
        }
    }

    pub fn start_over(&mut self) {
        self.planner.start_over(self.entity, &mut self.state, &mut self.route);
    }

    pub fn arrive(&mut self, cell: IVec2) {
        *self.state = PathState::Arrived;
        self.commands.trigger(Arrived { entity: self.entity, cell });
    }

    /// Takes up the next step, if there is one that may be taken now.
    fn begin_step(&mut self, seconds: f32) -> bool {
        let Some(cell) = self.route.cell.filter(|_| *self.state != PathState::Arrived) else { return false };
        let unbegun =
            self.route.walk().filter(|walk| walk.cursor == PathCursor::default() && self.route.detour.is_none());
        if let Some(floor) = unbegun.map(|walk| walk.path.start()).filter(|&start| start != cell) {
            return self.begin_leaving_wall(Stride::between(cell, floor, StrideKind::Onto), seconds);
        }
        let on_detour = self.route.detour.as_ref().and_then(|detour| {
            let mut cursor = detour.cursor;
            cursor.advance(&detour.path).map(|step| Ahead { step, cursor })
        });
        if on_detour.is_none() && !self.end_detour(cell, seconds) {
            return false;
        }
        let Some(Ahead { step, cursor }) =
            on_detour.or_else(|| self.route.way_ahead(cell, self.map, self.field).next())
        else {
            self.reach_end(cell);
            return false;
        };
        if !self.map.allows(step, &self.route.unit) {
            self.planner.replan(self.entity, &mut self.state, &mut self.route);
            return false;
        }
        let can_move = self.follow.steps_left != Some(0) && (self.allowance > 0.0 || self.follow.tolerance.is_some());
        if !can_move {
            return false;
        }
        if let Err(goes_round) = self.claim(step, seconds) {
            return goes_round && self.begin_step(0.0);
        }
        let route = &mut *self.route;
        match (&mut route.detour, &mut route.way) {
            (Some(detour), _) => detour.cursor = cursor,
            (None, Way::Path(walk)) => walk.cursor = cursor,
            _ => {}
        }
        route.stride = Some(Stride::along(step));
        if let Some(steps) = self.follow.steps_left {
            self.follow.steps_left = Some(steps - 1);
        }
        true
    }

    /// The path's start was snapped out of a wall, so the agent walks there in a straight line.
    fn begin_leaving_wall(&mut self, stride: Stride, seconds: f32) -> bool {
        if self.map.entry_cost(stride.step.to, &self.route.unit).is_none() {
            self.start_over();
        } else if self.claim(stride.step, seconds).is_ok() {
            self.route.stride = Some(stride);
        }
        self.route.stride.is_some()
    }

    /// The way has no step from `cell`.
    fn reach_end(&mut self, cell: IVec2) {
        match (&self.route.way, self.field) {
            (Way::Path(_), _) if *self.state == PathState::Found => self.arrive(cell),
            (Way::Field(_), Some(field)) if field.is_goal(self.map, cell) && *self.state == PathState::Found => {
                self.arrive(cell)
            }
            // A field that lags may yet lead on.
            (Way::Field(_), Some(field)) if !field.is_current(self.map) && field.failure.is_none() => {}
            (Way::Field(_), _) => self.start_over(),
            _ => {}
        }
    }

    /// Moves along the stride, and returns whether it came to its end.
    fn finish_stride(&mut self) -> bool {
        let Some(stride @ Stride { step, .. }) = self.route.stride else { return false };
        let end = self.route.end_of(step);
        let is_finished = match self.follow.tolerance {
            Some(tolerance) => self.has_body_reached(stride, end, tolerance),
            None if stride.kind == StrideKind::Placing => true,
            None if step.travel == Travel::Link => self.spend_in_link(stride),
            None => {
                self.corner_ahead(stride).is_none_or(|corner| self.walk_toward(step, corner))
                    && self.walk_toward(step, end)
            }
        };
        if !is_finished {
            return false;
        }
        if self.follow.tolerance.is_none() {
            self.point = end;
        }
        (self.route.stride, self.route.cell) = (None, Some(step.to));
        self.release(step);
        if stride.kind == StrideKind::Along {
            self.commands.trigger(Stepped { entity: self.entity, step });
        }
        true
    }

    /// The corner that a diagonal step has yet to pass. By way of it, an agent that is off centre enters no third cell.
    fn corner_ahead(&self, Stride { step, .. }: Stride) -> Option<Vec2> {
        let (along, corner) = (
            step.to - step.from,
            middle_of(step.from, &self.route.unit).midpoint(middle_of(step.to, &self.route.unit)),
        );
        (along.abs() == IVec2::ONE && (corner - self.point).dot(along.as_vec2()) > NEAR_ENOUGH).then_some(corner)
    }

    /// Right on a corner, rounding could put the agent in a cell at the step's side, which may be a wall.
    fn step_off_corner(&mut self) {
        if let Some(step) = self.route.step().filter(|step| (step.to - step.from).abs() == IVec2::ONE) {
            let [from, to] = [step.from, step.to].map(|cell| middle_of(cell, &self.route.unit));
            if self.point.distance(from.midpoint(to)) < 4.0 * NEAR_ENOUGH {
                self.point = from.midpoint(to) + (to - from) * 4.0 * NEAR_ENOUGH;
            }
        }
    }

    /// Returns whether it got there.
    fn walk_toward(&mut self, step: Step, end: Vec2) -> bool {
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
    fn spend_in_link(&mut self, stride: Stride) -> bool {
        let is_this_link =
            |link: &gbfs_core::Link| (link.entrance(), link.exit()) == (stride.step.from, stride.step.to);
        let link = self.follow.is_slowed_by_terrain.then(|| self.map.links().find(is_this_link)).flatten();
        let due = link.map_or(1.0, |link| link.cost().in_cells() as f32) - stride.spent;
        let spent = self.allowance.min(due);
        self.allowance -= spent;
        self.route.stride = Some(Stride { spent: stride.spent + spent, ..stride });
        due - spent <= NEAR_ENOUGH
    }

    fn has_body_reached(&self, Stride { step, kind, .. }: Stride, end: Vec2, tolerance: f32) -> bool {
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
    fn point_the_way(&mut self, position: Vec3) {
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

    fn move_transform(&mut self, position: Vec3) {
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
