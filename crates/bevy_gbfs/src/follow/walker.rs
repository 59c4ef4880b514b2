//! One follower's frame: taking up steps, and finishing them.

use bevy::{math::Affine3A, prelude::*};
use gbfs_core::{PathCursor, Travel};

use super::{Avoidance, FollowPath, FollowerItem, avoid::Claim, crowd::Crowd};
use crate::{
    Arrived, GridMap, PathState, Route, SharedField, Stepped,
    map::{MapId, anchor_at},
    plan::Planner,
    route::{Ahead, Stride, StrideKind, Way},
};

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
    pub transform: Mut<'a, Transform>,
    pub parent_space: Option<Affine3A>,
    /// Where the agent's middle is, in cells.
    pub point: Vec2,
    /// The cells' worth of movement that this frame has left.
    pub allowance: f32,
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
        if self.route.retreat_if_cut(self.map, anchor) {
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
        let on_detour = self.route.detour.as_ref().and_then(|detour| detour.ahead().next());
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
        match self.claim(step, seconds) {
            Claim::Granted => {}
            Claim::Wait => return false,
            Claim::Detour => return self.begin_step(0.0),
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
        } else if self.claim(stride.step, seconds) == Claim::Granted {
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
            // It can walk no further, so it should not wait behind those that can.
            (Way::Path(_), _) if *self.state == PathState::Pending => {
                self.planner.replan(self.entity, &mut self.state, &mut self.route)
            }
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
}
