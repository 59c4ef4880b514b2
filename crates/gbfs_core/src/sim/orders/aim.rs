//! Working out where an agent's order leads now.

use glam::IVec2;

use crate::{
    engine::target::{self, Target},
    map::view::View,
    model::{
        error::{Failure, Refusal},
        goal::Goal,
    },
    query::path_query::PathQuery,
    sim::{
        Simulation,
        agent::{Aim, Progress},
        event::OrderError,
        ids::Slot,
        maps::Maps,
        order::Objective,
    },
};

impl Simulation {
    /// Whether it has yet to walk to the start that its order names.
    pub(in crate::sim) fn goes_to_start(&self, slot: Slot) -> bool {
        let own = &self.agents[slot];
        own.progress == Progress::New && own.can_move() && own.has_option(|options| options.start.is_some())
    }

    /// Where its next plan starts. An agent in the middle of a step finishes that first.
    pub(in crate::sim) fn start_of(&self, slot: Slot) -> IVec2 {
        let own = &self.agents[slot];
        let named = own.order.as_ref().and_then(|order| order.options.start).filter(|_| !own.can_move());
        named.unwrap_or(self.bodies[slot].next().1)
    }

    /// The goal of the present leg, as the order names it.
    pub(in crate::sim) fn aim(&self, slot: Slot, maps: Maps) -> Result<Aim, OrderError> {
        let (own, here) = (&self.agents[slot], self.bodies[slot].next().0);
        let order = own.order.as_ref().ok_or(Refusal::NoGoals)?;
        let named = order.options.floor.map(|floor| maps.floor(here).ok_or(Refusal::NoFloor).and(maps.of_floor(floor)));
        let (named, home) = (named.transpose(), own.extras.as_ref().and_then(|extras| extras.home).unwrap_or(here));
        if let Some(start) =
            order.options.start.filter(|&start| self.goes_to_start(slot) && start != self.start_of(slot))
        {
            return Ok(Aim { map: home, goal: start.into() });
        }
        let goal = match &order.objective {
            Objective::Goal(goal) => goal,
            Objective::Through(goals) | Objective::Patrol(goals) => {
                goals.get(own.leg as usize).ok_or(Refusal::NoGoals)?
            }
            &Objective::Chase(target, reach) => return self.aim_of_chase(slot, target, reach, named?, maps),
            Objective::Field(_) if order.options.shapes_search() => return Err(OrderError::OptionsOnField),
            &Objective::Field(id) => {
                let field = self.fields.on_map(id, here)?;
                let aim = Aim { map: here, goal: field.goal().clone() };
                return if *field.unit() == own.profile.unit { Ok(aim) } else { Err(OrderError::UnitNotOfField) };
            }
        };
        let map = named?.unwrap_or(home);
        let is_joined = map == here || maps.floor(map).and(maps.floor(here)).is_some();
        if is_joined { Ok(Aim { map, goal: goal.clone() }) } else { Err(Failure::Unreachable.into()) }
    }

    /// The goal at which its way is to end: that of its leg, or the cell that stands in for that.
    pub(in crate::sim) fn goal(&self, slot: Slot, maps: Maps) -> Option<Goal> {
        self.agents[slot].stand_in().map(Goal::Cell).or_else(|| Some(self.aim(slot, maps).ok()?.goal))
    }

    /// Whether that holds where the agent stands. A wall may have come to block its sight, or a diagonal reach.
    pub(in crate::sim) fn goal_holds(&self, slot: Slot, maps: Maps) -> bool {
        let body = &self.bodies[slot];
        let is_here = self.aim(slot, maps).is_ok_and(|aim| aim.map == body.map);
        let view = maps.view(body.map, self.agents[slot].unit()).filter(|_| is_here);
        view.zip(self.goal(slot, maps)).is_some_and(|(view, goal)| holds_at(&view, &goal, body.cell))
    }

    /// The query of a plan for `goal` that is made now.
    pub(in crate::sim) fn query(&self, slot: Slot, goal: Goal) -> PathQuery {
        let (own, start) = (&self.agents[slot], self.start_of(slot));
        match &own.order {
            Some(order) => order.options.query(start, goal, own.unit().clone()),
            None => PathQuery::new(start, goal).with_unit(own.unit().clone()),
        }
    }
}

/// Whether a path to `goal` may end at `anchor`.
pub(in crate::sim) fn holds_at(view: &View, goal: &Goal, anchor: IVec2) -> bool {
    let mut target = Target::default();
    view.fits(anchor)
        && target.aim_toward(goal, view).is_ok_and(|aim| aim == target::Aim::AtGoal)
        && target.accepts(view, anchor)
}
