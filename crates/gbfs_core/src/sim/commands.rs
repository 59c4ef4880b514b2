//! What a game does to its agents. A call that names an agent which has been removed does nothing.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::{
    Simulation,
    agent::{Agent, Profile, Progress, Stage, Try, Urgency},
    body::{Body, CELL, Drive, Motion, to_fixed},
    ids::{AgentId, MapId, Slot, put},
    order::{Objective, Order},
    position::Position,
    settings::{AgentSettings, Movement, MovementError},
};

/// How many profiles are remembered, for new agents to share.
const SHARED_PROFILES: usize = 16;

impl Simulation {
    /// Adds an agent with no order. Agents that are added on each other part as they move.
    pub fn add(&mut self, position: impl Into<Position>, settings: AgentSettings) -> Result<AgentId, MovementError> {
        settings.movement.iter().try_for_each(Movement::check)?;
        let agent = AgentId(self.keys.add());
        self.put_agent(agent, position.into(), settings).map(|()| agent)
    }

    pub(super) fn put_agent(
        &mut self,
        agent: AgentId,
        position: Position,
        settings: AgentSettings,
    ) -> Result<(), MovementError> {
        let (slot, profile) = (agent.index(), self.share(Profile::default()));
        let is_changed = self.agents.get(slot).is_some_and(|old| old.is_changed);
        put(&mut self.bodies, slot, Body::at(Position::nowhere(position.map)));
        put(&mut self.agents, slot, Agent { is_changed, ..Agent::new(Position::NO_CELL, profile) });
        self.configure(agent, settings)?;
        self.set_position(agent, position);
        Ok(())
    }

    /// Removes an agent, and says whether it was there.
    pub fn remove(&mut self, agent: AgentId) -> bool {
        let Some(slot) = self.slot(agent) else { return false };
        self.leave_traffic(slot);
        self.take_order(slot, None);
        (self.bodies[slot], self.agents[slot].extras) = (Body::at(Position::nowhere(MapId(0))), None);
        self.keys.remove(slot);
        if self.keys.is_empty() {
            // So a game that is loaded after another plays as in a new process.
            (self.now, self.planner) = Default::default();
            self.crowd = self.crowd.emptied();
            self.squads.clear();
        }
        true
    }

    /// Changes what an agent is. With another unit, an order that is under way is planned anew.
    pub fn configure(&mut self, agent: AgentId, mut settings: AgentSettings) -> Result<(), MovementError> {
        settings.movement.iter().try_for_each(Movement::check)?;
        let Some(slot) = self.slot(agent).filter(|_| self.agent_settings(agent).as_ref() != Some(&settings)) else {
            return Ok(());
        };
        let take = |movement: &mut Movement| (std::mem::take(&mut movement.speed), movement.steps_left.take());
        let (speed, steps_left) = settings.movement.as_mut().map_or((0.0, None), take);
        let own = &mut self.agents[slot];
        own.speed = speed;
        if own.steps_left() != steps_left {
            own.extras_mut().steps_left = steps_left;
        }
        let old_unit = own.profile.unit.clone();
        self.set_profile(slot, settings);
        let own = &self.agents[slot];
        if own.profile.unit != old_unit && !matches!(own.stage, Stage::Idle | Stage::Arrived) {
            self.ask(slot, Urgency::Now, Try::First);
        }
        self.wake(slot);
        Ok(())
    }

    /// Gives an agent these settings, and the unit that they and its order come to.
    pub(super) fn set_profile(&mut self, slot: Slot, settings: AgentSettings) {
        let own = &self.agents[slot];
        let of_order = own.order.as_ref().and_then(|order| order.options.unit.as_ref());
        let of_field =
            || if let &Objective::Field(id) = own.objective()? { Some(self.field(id)?.unit()) } else { None };
        // With no order and no unit of its own, it stays as big as it was.
        let kept = own.order.is_none().then_some(&own.profile.unit);
        let unit = of_order.or(settings.unit.as_ref()).or_else(of_field).or(kept).cloned().unwrap_or_default();
        let mask = || unit.mask.clone().with_opened_obstacles(settings.own_obstacle.iter().copied());
        let opened = (!settings.own_obstacle.is_empty()).then(|| unit.clone().with_mask(mask()));
        let (old, new) = (own.profile.clone(), Profile { settings, unit, opened });
        if *old != new {
            let shape = |profile: &Profile| {
                let steering = profile.settings.movement.map(|movement| movement.steering.is_some());
                (profile.unit.overhang(), profile.settings.avoidance.map(|rules| rules.layers), steering)
            };
            let (was, is) = (shape(&old), shape(&new));
            let middle = self.position(self.id(slot)).filter(|_| was != is);
            if middle.is_some() {
                self.halt(slot);
                self.leave_traffic(slot);
            }
            self.review.note_unit(self.bodies[slot].map, &new.unit);
            self.agents[slot].profile = self.share(new);
            if let Some(middle) = middle {
                self.resize(slot, middle);
                self.enter_traffic(slot);
            }
        }
        self.refresh_drive(slot);
    }

    /// Gives a body its unit's size. Its middle stays where it is.
    fn resize(&mut self, slot: Slot, Position { map, cell, offset }: Position) {
        let (body, size) = (self.bodies[slot], self.agents[slot].unit().overhang() as u8 + 1);
        self.bodies[slot].size = size;
        if size != body.size && cell != Position::NO_CELL && self.review.hexes(map).is_none() {
            let offset = offset + (f32::from(body.size) - f32::from(size)) / 2.0;
            let shift = (offset + 0.5).floor();
            self.put(slot, Position { map, cell: cell + shift.as_ivec2(), offset: offset - shift });
        }
    }

    fn share(&mut self, profile: Profile) -> Arc<Profile> {
        if let Some(known) = self.profiles.iter().find(|known| ***known == profile) {
            return known.clone();
        }
        self.profiles.truncate(SHARED_PROFILES - 1);
        self.profiles.insert(0, Arc::new(profile));
        self.profiles[0].clone()
    }

    /// Puts an agent somewhere, at any moment. After a small push it walks on, and after any other it plans anew.
    ///
    /// Call it in each frame for a [steered](Movement::steering) body.
    pub fn set_position(&mut self, agent: AgentId, position: impl Into<Position>) {
        let position = position.into().checked();
        let Some(slot) = self.slot(agent).filter(|_| self.position(agent) != Some(position)) else { return };
        let body = self.bodies[slot];
        if body.drive == Drive::Steered {
            self.agents[slot].extras_mut().gait.steered_to = Some(position);
            if self.track_steered(slot, position) {
                return;
            }
        } else if position.map == body.map && position.cell == body.held_cell() {
            return self.nudge(slot, to_fixed(position.offset));
        }
        self.put(slot, position);
    }

    /// Has an agent stand somewhere else, where nothing that was planned for it is of use.
    fn put(&mut self, slot: Slot, position @ Position { map, cell, offset }: Position) {
        let is_in_traffic = self.leave_traffic(slot);
        let (body, own) = (&mut self.bodies[slot], &mut self.agents[slot]);
        if let Some(extras) = &mut own.extras {
            extras.home.take_if(|_| body.map != map);
            extras.gait.steered_to = extras.gait.steered_to.and(Some(position));
        }
        (body.map, body.cell, body.offset, body.motion, body.tally) = (map, cell, to_fixed(offset), Motion::Asleep, 0);
        self.review.note_unit(map, own.unit());
        self.lose_way(slot);
        if is_in_traffic {
            self.enter_traffic(slot);
        }
    }

    /// Says which way an agent with a [turn rate](Movement::turn_rate) faces, as an offset in cells.
    pub fn set_heading(&mut self, agent: AgentId, heading: Vec2) {
        if let Some((slot, heading)) = self.slot(agent).zip(heading.try_normalize()) {
            self.agents[slot].extras_mut().gait.heading =
                Some((heading * CELL as f32).as_ivec2()).filter(|&heading| heading != IVec2::ZERO);
        }
    }

    /// Gives an agent an order in place of the one that it has. Those in its queue stay there.
    ///
    /// The order that it has already changes nothing, unless [there is something to do again](Simulation::is_repeatable).
    pub fn order(&mut self, agent: AgentId, order: impl Into<Order>) {
        let order = Some(order.into());
        if let Some(slot) =
            self.slot(agent).filter(|&slot| self.agents[slot].order != order || self.is_repeatable(agent))
        {
            self.take_order(slot, order);
        }
    }

    /// Whether an agent has arrived, and has been put somewhere else since or has several goals to visit again.
    pub fn is_repeatable(&self, agent: AgentId) -> bool {
        self.slot(agent).map(|slot| &self.agents[slot]).is_some_and(|own| {
            let has_legs = own.order.as_ref().is_some_and(|order| order.leg_count() > 1);
            own.stage == Stage::Arrived && (own.progress == Progress::LeftGoal || has_legs)
        })
    }

    /// Takes away an agent's order. It stops where it is, or goes on to the first order of its queue.
    pub fn stop(&mut self, agent: AgentId) {
        if let Some(slot) = self.slot(agent).filter(|&slot| self.agents[slot].order.is_some()) {
            self.halt(slot);
            self.take_order(slot, None);
            self.take_next_order(slot);
        }
    }

    /// Adds an order for an agent to carry out after those that it has, as a shift-click does.
    pub fn enqueue(&mut self, agent: AgentId, order: impl Into<Order>) {
        let queue: Vec<_> = self.queue(agent).cloned().chain([order.into()]).collect();
        self.set_queue(agent, queue);
    }

    /// Replaces the orders that wait behind an agent's present one.
    pub fn set_queue(&mut self, agent: AgentId, orders: impl IntoIterator<Item = Order>) {
        let orders: Vec<_> = orders.into_iter().collect();
        let Some(slot) = self.slot(agent).filter(|_| !self.queue(agent).eq(&orders)) else { return };
        orders.iter().for_each(|order| _ = self.join_squad(slot, order));
        self.agents[slot].extras_mut().queue = orders.into();
        if self.is_done(slot) {
            self.take_next_order(slot);
        }
    }
}
