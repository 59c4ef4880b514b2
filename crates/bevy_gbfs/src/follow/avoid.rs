//! What an agent does when another holds the cell that it wants.

use bevy::prelude::*;
use gbfs_core::{CellRect, Cost, Goal, MoveRange, Path, Step, Travel};

use super::{
    crowd::{Activity, LOOK_AHEAD},
    walker::Walker,
};
use crate::{Blocked, PathState, route::Way};

/// How far, in cells, an agent looks for a way round or a place to step aside.
const LOOK_AROUND: u32 = 8;
/// The seconds between two such looks, and that it first gives a moving agent to get out of the way.
const PAUSE: f32 = 0.25;

/// How an agent has been held up.
#[derive(Clone, Debug, Default)]
pub(super) struct Holdup {
    pub blocker: Option<Entity>,
    /// The order, and the attempt at it, that all this is about.
    subject: (u32, u32),
    /// The seconds spent waiting since the agent last got nearer to its goal than ever.
    waited: f32,
    nearest: Option<Cost>,
    is_reported: bool,
    next_look: f32,
    /// What `waited` was at the last plan for a way round.
    planned_at: Option<f32>,
    /// What the detour is for.
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Purpose {
    /// It ends on the way, further on.
    #[default]
    Bypass,
    /// It ends as near to a crowded goal as is free.
    Settle,
    /// It ends out of another's way. The agent waits there until the other has passed this cell.
    Yield { to: Entity, junction: IVec2, has_come: bool, seconds: f32 },
}

#[derive(PartialEq)]
pub(super) enum Claim {
    Granted,
    Wait,
    /// The agent has a detour now, whose first step it should try.
    Detour,
}

impl Walker<'_> {
    /// Takes the cells of a step, unless another holds one.
    pub fn claim(&mut self, step: Step, seconds: f32) -> Claim {
        let (entity, subject) = (self.entity, (self.route.order.serial, self.route.order.attempt));
        let Some(avoidance) = self.avoidance.as_deref_mut() else { return Claim::Granted };
        let holdup = &mut avoidance.holdup;
        if holdup.subject != subject {
            *holdup = Holdup { subject, ..Holdup::default() };
        }
        let holder = |area| self.crowd.others_in(self.map_id, area, entity).map(|(_, holder)| holder).next();
        let footprint = |anchor| self.route.unit.footprint(anchor);
        // Two diagonal steps that cross are a swap too.
        let [one, other] =
            [step.from.with_x(step.to.x), step.from.with_y(step.to.y)].map(|side| holder(footprint(side)));
        let crossing = one.filter(|_| one == other && step.travel == Travel::Walk);
        // Agents that were spawned on each other must be able to part.
        let mut entered = footprint(step.to).cells().filter(|&cell| !footprint(step.from).contains(cell));
        let Some(blocker) = entered.find_map(|cell| holder(cell.into())).or(crossing) else {
            holdup.blocker = None;
            self.crowd.take(self.map_id, footprint(step.to), entity);
            self.crowd.set_activity(entity, Activity::Moving);
            return Claim::Granted;
        };

        holdup.waited += seconds;
        holdup.next_look -= seconds;
        if holdup.blocker.replace(blocker).is_none()
            && self.crowd.member(blocker).is_some_and(|other| other.activity == Activity::Moving)
        {
            holdup.next_look = PAUSE;
        }
        let (patience, holdup) = (avoidance.patience, &mut avoidance.holdup);
        if holdup.waited >= patience && !std::mem::replace(&mut holdup.is_reported, true) {
            self.commands.trigger(Blocked { entity, by: blocker });
        }
        if holdup.waited - holdup.planned_at.unwrap_or(0.0) >= patience.max(PAUSE) {
            self.plan_around_crowd(step.from);
        } else if holdup.next_look <= 0.0 && self.crowd.manoeuvres_left > 0 {
            holdup.next_look = PAUSE;
            self.crowd.manoeuvres_left -= 1;
            if self.manoeuvre(step.from, blocker) {
                return Claim::Detour;
            }
        }
        Claim::Wait
    }

    /// Frees the cells that a finished step has left.
    pub fn release(&mut self, step: Step) {
        let Some(avoidance) = &mut self.avoidance else { return };
        let unit = &self.route.unit;
        for cell in unit.footprint(step.from).cells().filter(|&cell| !unit.footprint(step.to).contains(cell)) {
            self.crowd.free(self.map_id, cell, self.entity);
        }
        let holdup = &mut avoidance.bypass_change_detection().holdup;
        let remaining = self.route.remaining_cost().or_else(|| self.field?.distance(step.to));
        if self.route.detour.is_none()
            && remaining.is_some_and(|remaining| holdup.nearest.is_none_or(|nearest| remaining < nearest))
        {
            (holdup.nearest, holdup.waited, holdup.is_reported, holdup.planned_at) = (remaining, 0.0, false, None);
        }
    }

    /// Ends a detour that has been walked, if there is one. Returns whether the way goes on from here.
    pub fn end_detour(&mut self, cell: IVec2, elapsed: f32) -> bool {
        if self.route.detour.is_none() {
            return true;
        }
        let patience = self.avoidance.as_ref().map_or(0.0, |avoidance| avoidance.patience);
        match self.avoidance.as_mut().map(|avoidance| &mut avoidance.holdup.purpose) {
            Some(Purpose::Bypass) => {
                self.route.detour = None;
                return true;
            }
            Some(Purpose::Settle) if *self.state == PathState::Found => {
                self.route.detour = None;
                self.settle(cell);
            }
            Some(Purpose::Yield { to, junction, has_come, seconds }) => {
                let junction = self.route.unit.footprint(*junction);
                let is_here = self.crowd.others_in(self.map_id, junction, self.entity).any(|(_, holder)| holder == *to);
                *seconds += elapsed;
                *has_come |= is_here;
                if *has_come && !is_here || *seconds >= patience {
                    self.start_over();
                }
            }
            _ => self.start_over(),
        }
        false
    }

    fn settle(&mut self, cell: IVec2) {
        self.crowd.set_activity(self.entity, Activity::Parked);
        self.arrive(cell);
    }

    /// Looks around for something better than waiting. Returns whether the agent has a detour now.
    fn manoeuvre(&mut self, cell: IVec2, blocker: Entity) -> bool {
        let Some(range) = self.free_range(cell) else { return false };
        // What follows a detour that was not a bypass is not the way any more.
        let is_off_way = self.route.detour.is_some()
            && self.avoidance.as_ref().is_some_and(|avoidance| avoidance.holdup.purpose != Purpose::Bypass);
        let ahead: Vec<_> = self.route.way_ahead(cell, self.map, self.field).take(LOOK_AHEAD).collect();
        let rejoin =
            ahead.iter().find(|ahead| !is_off_way && ahead.step.to != cell && range.cost_to(ahead.step.to).is_some());
        let (end, purpose) = if let Some(rejoin) = rejoin {
            if let Way::Path(walk) = &mut self.route.way {
                walk.cursor = rejoin.cursor;
            }
            (rejoin.step.to, Purpose::Bypass)
        } else if let Some(goal) = self.crowded_goal(cell, blocker) {
            // A goal of several cells may have one free, and outside it there is no arrival.
            if !self.route.order.plan.as_ref().is_some_and(|plan| matches!(plan.query.goal(), Goal::Cell(_))) {
                if self.avoidance.as_ref().is_some_and(|avoidance| avoidance.holdup.planned_at.is_none()) {
                    self.plan_around_crowd(cell);
                }
                return false;
            }
            let nearest = range.cells().min_by_key(|cell| cell.distance_squared(goal)).unwrap_or(cell);
            (nearest, Purpose::Settle)
        } else if let Some(aside) = self.place_aside(cell, &range, blocker) {
            aside
        } else {
            return false;
        };
        self.route.detour = range.path_to(end).map(|path| Box::new(path.into()));
        self.crowd.set_activity(self.entity, Activity::Moving);
        self.avoidance.iter_mut().for_each(|avoidance| avoidance.holdup.purpose = purpose);
        true
    }

    /// What the agent can reach nearby without passing another.
    fn free_range(&self, cell: IVec2) -> Option<MoveRange> {
        let unit = &self.route.unit;
        let others = self.others_near(cell).map(|(cell, _)| cell);
        let hindered = unit.clone().with_mask(unit.mask().clone().with_walls(others));
        self.map.move_range(cell, LOOK_AROUND * self.map.entry_cost(cell, unit)?, &hindered).ok()
    }

    fn others_near(&self, cell: IVec2) -> impl Iterator<Item = (IVec2, Entity)> + '_ {
        let (own, reach) = (self.route.unit.footprint(cell), LOOK_AROUND as i32);
        let area = CellRect::new(own.min() - reach, own.max() + reach).intersection(self.map.bounds());
        let others = area.into_iter().flat_map(|area| self.crowd.others_in(self.map_id, area, self.entity));
        others.filter(move |&(cell, _)| !own.contains(cell))
    }

    /// The end of the way, if parked agents stand on it, and on most of the way there.
    fn crowded_goal(&self, cell: IVec2, blocker: Entity) -> Option<IVec2> {
        let is_parked = |agent| self.crowd.member(agent).is_some_and(|member| member.activity == Activity::Parked);
        let is_taken = |anchor| {
            self.crowd
                .others_in(self.map_id, self.route.unit.footprint(anchor), self.entity)
                .any(|(_, holder)| is_parked(holder))
        };
        if !is_parked(blocker) || *self.state != PathState::Found {
            return None;
        }
        let mut end = self.route.path().or(self.route.detour.as_ref().map(|detour| &detour.path)).map(Path::end);
        let mut gap = 0;
        for ahead in self.route.way_ahead(cell, self.map, self.field) {
            gap = if is_taken(ahead.step.to) { 0 } else { gap + 1 };
            end = Some(ahead.step.to).filter(|_| gap <= 3 * self.route.unit.size());
            end?;
        }
        end.filter(|&end| is_taken(end))
    }

    /// If this agent's queue ends in two that wait for each other: the nearest cell off the way of the one that comes toward it.
    ///
    /// Those at the back of a queue have room first, and their stepping aside gives it to those in front.
    fn place_aside(&self, cell: IVec2, range: &MoveRange, blocker: Entity) -> Option<(IVec2, Purpose)> {
        let blocker_of = |agent: &Entity| match self.crowd.member(*agent)?.activity {
            Activity::WaitingFor(blocker) => Some(blocker),
            _ => None,
        };
        let queue = std::iter::once(self.entity).chain(std::iter::successors(Some(blocker), blocker_of));
        let queue: Vec<_> = queue.take(LOOK_AHEAD).collect();
        let &[_, oncoming, _] = queue.array_windows().find(|[first, _, third]| first == third)?;
        let wanted = &self.crowd.member(oncoming)?.wanted;
        let is_in_way =
            |anchor| wanted.iter().any(|wanted| wanted.intersection(self.route.unit.footprint(anchor)).is_some());
        let aside = range
            .cells()
            .filter(|&aside| aside != cell && !is_in_way(aside))
            .min_by_key(|&cell| range.cost_to(cell))?;
        let junction = range.path_to(aside)?.cells().into_iter().rfind(|&cell| is_in_way(cell)).unwrap_or(cell);
        Some((aside, Purpose::Yield { to: oncoming, junction, has_come: false, seconds: 0.0 }))
    }

    /// Asks for a plan that goes round the agents nearby, however far that leads.
    fn plan_around_crowd(&mut self, cell: IVec2) {
        self.avoidance.iter_mut().for_each(|avoidance| avoidance.holdup.planned_at = Some(avoidance.holdup.waited));
        let is_reference =
            |request: &crate::PathRequest| matches!(request.query.search(), gbfs_core::Search::Reference(_));
        if self.field.is_none() && !self.route.order.request.as_deref().is_some_and(is_reference) {
            let stands = |agent| self.crowd.member(agent).is_some_and(|member| member.activity != Activity::Moving);
            self.route.order.crowd =
                self.others_near(cell).filter(|&(_, holder)| stands(holder)).map(|(cell, _)| cell).collect();
            self.planner.replan(self.entity, &mut self.state, &mut self.route);
        }
    }
}
