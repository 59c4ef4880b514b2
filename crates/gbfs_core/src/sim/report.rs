//! What a game reads of its agents.

use std::sync::Arc;

use glam::{I16Vec2, IVec2, Vec2};

use super::{
    Simulation,
    agent::{Agent, Profile, Progress, Stage},
    body::{Body, Drive, Motion, WHOLE, glide, offset_between, to_fixed, to_float},
    event::{AgentEvent, AgentState, OrderError},
    ids::{AgentId, MapId},
    order::Order,
    position::Position,
    settings::{AgentSettings, Movement},
    way::PackedPath,
};
use crate::{
    geometry::{cost::Cost, digest::Digest},
    model::{
        cursor::Step,
        goal::Goal,
        path::{Path, Travel},
        portal::FloorId,
        unit::Unit,
    },
};

/// An agent's path, and how far along that it was when this was taken. It shares the path, so it is small to keep.
#[derive(Clone, Debug, Default)]
pub struct AgentRoute {
    path: Option<PackedPath>,
    profile: Option<Arc<Profile>>,
    cost_left: u64,
    cell: IVec2,
    /// Where its step ends, and how far off that cell's centre.
    to: IVec2,
    offset: I16Vec2,
    travel: Option<Travel>,
    state: AgentState,
    leg: u16,
    has_set_out: bool,
    has_arrived: bool,
    home: Option<MapId>,
}

impl AgentRoute {
    /// Where its order stands.
    pub fn state(&self) -> AgentState {
        self.state
    }

    /// The unit that it is, for its present order.
    pub fn unit(&self) -> Option<&Unit> {
        self.profile.as_ref().map(|profile| &profile.unit)
    }

    /// The path, from where the agent last planned. It is unpacked for each call. An agent on a field has none.
    pub fn path(&self) -> Option<Path> {
        Some(self.path.as_ref()?.unpack(self.unit()?))
    }

    /// The cost of the steps that it has not begun, with those on later floors.
    pub fn remaining_cost(&self) -> Option<Cost> {
        self.path.as_ref().map(|_| Cost(self.cost_left))
    }

    /// The cell on which it last stood. For a big unit, that is the anchor.
    pub fn cell(&self) -> Option<IVec2> {
        self.profile.as_ref().map(|_| self.cell).filter(|&cell| cell != Position::NO_CELL)
    }

    /// The step that it is in the middle of.
    pub fn step(&self) -> Option<Step> {
        self.travel.map(|travel| Step { from: self.cell, to: self.to, travel, offset: to_float(self.offset) })
    }

    /// Of an order with several goals, the index of the one that it is bound for.
    pub fn leg(&self) -> usize {
        self.leg.into()
    }

    /// How far it has got with its order.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { leg: self.leg(), has_set_out: self.has_set_out, has_arrived: self.has_arrived, home: self.home }
    }

    /// The same with no path, as it will be once the agent has been given a new order.
    #[must_use]
    pub fn pending(&self) -> Self {
        let Self { cell, to, offset, travel, .. } = *self;
        Self { profile: self.profile.clone(), cell, to, offset, travel, state: AgentState::Pending, ..Self::default() }
    }
}

/// Where an agent has moved to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// Where it is.
    pub position: Position,
    /// That of its unit.
    pub size: u32,
    /// If not, its [heading](Simulation::heading) or its [steering](Simulation::steering) may have changed too.
    pub is_straight: bool,
}

/// How far an agent has got with its order, as far as its position does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct Bookmark {
    /// The index of the goal that it is bound for.
    pub leg: usize,
    /// Whether it has had a path. From then on, the start that its order names no longer counts.
    pub has_set_out: bool,
    /// Whether it has reached its last goal.
    pub has_arrived: bool,
    /// The map that its order was given on, if a portal has led it away from that.
    pub home: Option<MapId>,
}

impl Simulation {
    /// A body's position, which glides along a link that leads next door.
    #[inline]
    pub(super) fn shown_position(&self, body: &Body) -> Position {
        let hexes = self.review.hexes(body.map);
        let position = body.position(hexes);
        let Motion::Jumping { map, to, glides: true } = body.motion else { return position };
        let along = glide(self.review.topology(map), Step::new(body.cell, to, Travel::Link));
        let Some(along) = along.map(|along| offset_between(hexes, body.cell, body.cell + along)) else {
            return position;
        };
        // It keeps off the very border, which is the map's edge too.
        match body.phase() as f32 / WHOLE as f32 {
            share @ ..0.5 => {
                Position { offset: position.offset * (1.0 - 2.0 * share) + along * share.min(0.49), ..position }
            }
            share => Position { cell: to, offset: along * (share.max(0.51) - 1.0), ..position },
        }
    }

    #[inline]
    fn agent(&self, agent: AgentId) -> Option<&Agent> {
        Some(&self.agents[self.slot(agent)?])
    }

    /// Every agent, in the order in which they take turns.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> + '_ {
        self.keys.slots().map(|slot| self.id(slot))
    }

    /// What has happened since the last call, in order. Events are kept until they are taken.
    pub fn take_events(&mut self) -> impl ExactSizeIterator<Item = (AgentId, AgentEvent)> + use<> {
        std::mem::take(&mut self.events).into_iter()
    }

    /// The events that have not been taken.
    pub fn events(&self) -> &[(AgentId, AgentEvent)] {
        &self.events
    }

    /// The agents whose [route](Simulation::route) may have changed since the last call.
    pub fn take_changed(&mut self) -> impl Iterator<Item = AgentId> + use<> {
        let slots = std::mem::take(&mut self.changed);
        slots.iter().for_each(|&slot| self.agents[slot].is_changed = false);
        Vec::from_iter(slots.into_iter().map(|slot| self.id(slot))).into_iter()
    }

    /// Where an agent is.
    #[inline]
    pub fn position(&self, agent: AgentId) -> Option<Position> {
        let slot = self.slot(agent)?;
        Some(self.agents[slot].gait().steered_to.unwrap_or_else(|| self.shown_position(&self.bodies[slot])))
    }

    /// Where an agent is, if it has moved or turned in this frame, or is to be steered. It touches very little memory.
    #[inline]
    pub fn moved(&self, agent: AgentId) -> Option<Moved> {
        let is_steered = |body: &Body| body.drive == Drive::Steered && body.is_moving();
        let body = self.bodies.get(agent.index()).filter(|body| body.has_moved || is_steered(body))?;
        let is_straight = body.drive == Drive::Even && !matches!(body.motion, Motion::Walking { is_curved: true, .. });
        Some(Moved { position: self.shown_position(body), size: body.size.into(), is_straight })
    }

    /// The direction in which an agent is going, as an offset in cells. With a turn rate, it is the one that it faces.
    pub fn heading(&self, agent: AgentId) -> Option<Vec2> {
        let slot = self.slot(agent)?;
        let faced = self.agents[slot]
            .gait()
            .heading
            .filter(|_| self.agents[slot].movement().is_some_and(|own| own.turn_rate.is_some()));
        faced.map_or(self.bodies[slot].direction().as_vec2(), |heading| heading.as_vec2()).try_normalize()
    }

    /// What an agent is, with the steps that it has left.
    pub fn agent_settings(&self, agent: AgentId) -> Option<AgentSettings> {
        let own = self.agent(agent)?;
        let movement =
            own.movement().map(|&movement| Movement { speed: own.speed, steps_left: own.steps_left(), ..movement });
        Some(AgentSettings { movement, ..own.profile.settings.clone() })
    }

    /// How many more steps an agent may begin, if there is a limit.
    pub fn steps_left(&self, agent: AgentId) -> Option<u32> {
        self.agent(agent)?.steps_left()
    }

    /// The unit that an agent is, for its present order.
    pub fn unit(&self, agent: AgentId) -> Option<&Unit> {
        self.agent(agent).map(|own| &own.profile.unit)
    }

    /// The order that an agent has.
    pub fn order_of(&self, agent: AgentId) -> Option<&Order> {
        self.agent(agent)?.order.as_ref()
    }

    /// The orders that wait behind that.
    pub fn queue(&self, agent: AgentId) -> impl Iterator<Item = &Order> {
        self.agent(agent).and_then(|own| own.extras.as_ref()).into_iter().flat_map(|extras| &extras.queue)
    }

    /// Where an agent's order stands.
    #[inline]
    pub fn state(&self, agent: AgentId) -> AgentState {
        let Some(own) = self.agent(agent) else { return AgentState::Idle };
        let chase = own.extras.as_ref().filter(|extras| extras.has_caught_up);
        let packs = || matches!(own.notes().and_then(|notes| notes.aim.as_ref()), Some(Ok(aim)) if matches!(aim.goal, Goal::Cell(_)));
        match own.stage {
            Stage::Idle => AgentState::Idle,
            Stage::Failed => AgentState::Failed,
            _ if chase.is_some_and(|chase| chase.is_in_reach) => AgentState::Arrived,
            Stage::Arrived if chase.is_some() && !packs() && own.stand_in().is_none() => AgentState::Found,
            Stage::Arrived => AgentState::Arrived,
            Stage::Queued(..) | Stage::Searching(_) | Stage::Parked => AgentState::Pending,
            Stage::Underway => AgentState::Found,
            Stage::Partial => AgentState::Partial,
        }
    }

    /// Why an agent's order has [failed](AgentState::Failed).
    pub fn error(&self, agent: AgentId) -> Option<&OrderError> {
        self.agent(agent).filter(|own| own.stage == Stage::Failed)?.notes()?.error.as_ref()
    }

    /// The one that an agent is [stuck behind](AgentEvent::Blocked), until it moves again.
    pub fn blocked_by(&self, agent: AgentId) -> Option<AgentId> {
        self.blocker(self.slot(agent)?)
    }

    /// An agent's path, and how far along that it is.
    pub fn route(&self, agent: AgentId) -> AgentRoute {
        let mut route = AgentRoute::default();
        self.update_route(agent, &mut route);
        route
    }

    /// Brings a route up to date, which is quicker than taking a new one. Returns whether it has changed.
    #[inline]
    pub fn update_route(&self, agent: AgentId, route: &mut AgentRoute) -> bool {
        let Some(slot) = self.slot(agent) else { return false };
        let (own, body) = (&self.agents[slot], &self.bodies[slot]);
        let path =
            own.way.path.as_ref().filter(|_| own.order.is_some() && !own.is_escaping && self.field_of(slot).is_none());
        let has_same_path =
            path.zip(route.path.as_ref()).map_or(path.is_none() && route.path.is_none(), |(new, old)| new.is(old));
        if !has_same_path {
            route.path = path.cloned();
        }
        if route.profile.as_ref().is_none_or(|profile| !Arc::ptr_eq(profile, &own.profile)) {
            route.profile = Some(own.profile.clone());
        }
        let step = body.step(self.review.hexes(body.map));
        let (to, offset, travel) =
            step.map_or((body.cell, I16Vec2::ZERO, None), |step| (step.to, to_fixed(step.offset), Some(step.travel)));
        let new = (self.cost_left(slot), body.cell, to, offset, travel, self.state(agent), own.leg as u16);
        let old = (route.cost_left, route.cell, route.to, route.offset, route.travel, route.state, route.leg);
        (route.cost_left, route.cell, route.to, route.offset, route.travel, route.state, route.leg) = new;
        Bookmark { has_set_out: route.has_set_out, has_arrived: route.has_arrived, home: route.home, .. } =
            self.bookmark(agent);
        !has_same_path || new != old
    }

    /// The steps that an agent has not begun, as far as its next portal, with any detour round other agents.
    pub fn steps_ahead_of(&self, agent: AgentId) -> impl Iterator<Item = Step> + '_ {
        self.slot(agent).into_iter().flat_map(|slot| self.steps_ahead(slot))
    }

    /// The paths beyond that portal, each with its floor.
    pub fn later_paths(&self, agent: AgentId) -> impl Iterator<Item = (FloorId, Path)> + '_ {
        self.agent(agent)
            .into_iter()
            .flat_map(|own| own.onward().map(|part| (part.floor, part.path.unpack(own.unit()))))
    }

    /// How far an agent has got with its order.
    pub fn bookmark(&self, agent: AgentId) -> Bookmark {
        self.agent(agent).map_or_else(Bookmark::default, |own| Bookmark {
            leg: own.leg as usize,
            has_set_out: own.progress != Progress::New,
            has_arrived: own.stage == Stage::Arrived,
            home: own.extras.as_ref().and_then(|extras| extras.home),
        })
    }

    /// Has an agent go on with the order that it has just been given as if it had got this far, with a new plan.
    pub fn resume(&mut self, agent: AgentId, Bookmark { leg, has_set_out, has_arrived, home }: Bookmark) {
        let Some((slot, legs)) = self.slot(agent).zip(self.order_of(agent).map(Order::leg_count)) else { return };
        self.start_leg(slot, leg.min(legs.saturating_sub(1) as usize) as u32);
        let own = &mut self.agents[slot];
        own.progress = if has_set_out { Progress::SetOut } else { Progress::New };
        if home.is_some() {
            own.extras_mut().home = home;
        }
        if has_arrived {
            own.stage = Stage::Arrived;
            if self.chasers.contains(&slot) {
                own.extras_mut().has_caught_up = true;
            }
            self.rest(slot);
        }
    }

    /// The [units of work](crate::Work::units) of the last frame.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// About how many orders are waiting, or being searched for.
    pub fn waiting(&self) -> usize {
        self.planner.waiting()
    }

    /// A hash of where all agents are and what they are doing, and of the maps as it last saw them.
    ///
    /// Peers that have made the same calls have the same checksum, so they can compare theirs to find a desync.
    pub fn checksum(&self) -> u64 {
        let mut digest = Digest(self.now).and_all(self.review.versions().map(|version| version.digest.0));
        for slot in self.keys.slots() {
            let (body, own) = (&self.bodies[slot], &self.agents[slot]);
            let tally = if body.motion == Motion::Asleep { 0 } else { body.tally };
            digest = digest.and(slot as u64).and(body.map.0).and_cell(body.cell).and_cell(body.next().1).and(tally);
            digest = digest.and_cell(body.offset.into()).and_cell(own.way.cursor.cell).and(own.way.cost_left());
            digest = digest.and(own.leg).and(self.state(self.id(slot)) as u8);
        }
        digest.0
    }
}
