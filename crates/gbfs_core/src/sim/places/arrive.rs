//! Coming to stand on a place.

use glam::IVec2;

use super::hand_out::{INTERVAL, goal_cells, is_passage};
use crate::{
    geometry::cost::STRAIGHT,
    map::view::View,
    model::{cursor::Step, goal::Goal, work::Work},
    sim::{
        Simulation,
        agent::Stage,
        body::{Nanos, SECOND},
        ids::Slot,
        maps::Maps,
    },
};

/// How long an agent must have rested on a goal for others to take it as taken, since it may leave again at once.
const LINGERING: Nanos = SECOND / 4;

impl Simulation {
    /// Whether an agent at the end of its way may end its leg there. If not, it has been given something else to do.
    pub(in crate::sim) fn may_stop(&mut self, slot: Slot, goal_holds: bool, maps: Maps) -> bool {
        let (body, profile) = (self.bodies[slot], self.agents[slot].profile.clone());
        let is_resting = self.member(slot).is_none_or(|member| member.rests_since.is_some());
        let Some(view) = maps.view(body.map, profile.walker()).filter(|view| !is_resting && view.fits(body.cell))
        else {
            return true;
        };
        match self.owner_of(slot, body.cell) {
            Some(owner) if self.crowd.members[owner].rests_since.is_some() => {
                self.set_place(slot, None);
                return self.wait_for_place(slot, Some(owner), maps);
            }
            // One that is still on its way gets another.
            Some(owner) => self.set_place(owner, None),
            None => {}
        }
        self.set_place(slot, Some(body.cell));
        let (now, goal) = (self.now, self.goal(slot, maps));
        let trip = &mut self.crowd.members[slot].trip;
        let (since, has_mates) = (*trip.placed_at.get_or_insert(now), trip.has_mates);
        // A crowd packs around its one goal cell, so that is kept, unless it would shut the crowd's way in.
        let is_centre = goal_holds && matches!(goal, Some(Goal::Cell(_))) && !self.is_in_formation(slot);
        let is_way_in = has_mates && !self.rules(slot).yields_to(&self.rules(slot)) && is_passage(&view, body.cell);
        if (!is_centre || is_way_in) && self.lets_pass(slot, &view, maps) {
            return false;
        }
        if goal_holds {
            return !is_way_in || self.crowd.placed_at > since || self.wait_for_place(slot, None, maps);
        }
        let packs =
            self.agents[slot].stage == Stage::Partial || !self.agents[slot].has_option(|options| options.exactly);
        let (holder, packs) = match goal {
            Some(Goal::Cell(cell)) => (self.owner_of(slot, cell), packs),
            _ => (self.nearest_owner(slot, goal, &view), false),
        };
        if holder.is_none() && self.crowd.placed_at > since {
            // It waits for nobody and has not been sent on, so the map has changed.
            self.lose_way(slot);
            return false;
        }
        packs && holder.is_some_and(|holder| self.has_settled(holder)) || self.wait_for_place(slot, holder, maps)
    }

    /// Has an agent that is stuck among mates who stand firm join them where it is. Returns whether it does.
    pub(in crate::sim) fn join_mates(&mut self, slot: Slot, maps: Maps) -> bool {
        let (profile, area) = (self.agents[slot].profile.clone(), self.bodies[slot].next_area());
        let is_settled_mate = |other: Slot| {
            self.agents[other].stage == Stage::Arrived
                && self.is_fixed_for(slot, other)
                && self.are_mates(slot, other, maps)
        };
        let is_among_mates = self.others_in(slot, area.grown(1)).any(is_settled_mate);
        let Some(view) = maps.view(area.map, profile.walker()).filter(|_| is_among_mates) else { return false };
        if self.is_in_formation(slot) {
            self.agents[slot].notes_mut().stand_in = Some(area.cells.min);
            self.lose_way(slot);
        } else {
            self.send_along(slot, Vec::new(), &view);
        }
        true
    }

    /// Whether it has been resting for a while.
    pub(super) fn has_settled(&self, slot: Slot) -> bool {
        self.crowd.members[slot].rests_since.is_some_and(|since| self.now - since >= LINGERING)
    }

    pub(super) fn is_in_formation(&self, slot: Slot) -> bool {
        let own = &self.agents[slot];
        own.stand_in().is_some() && own.has_option(|options| options.group.is_some())
    }

    /// Has it stand until places have been handed out again. Always returns `false`.
    fn wait_for_place(&mut self, slot: Slot, owner: Option<Slot>, maps: Maps) -> bool {
        self.wait(slot, INTERVAL - self.now % INTERVAL);
        // It is going nowhere, so all that are may push it.
        self.crowd.members[slot].trip.set_out_at = Some(self.now);
        if let Some(owner) = owner {
            self.note_holdup(slot, owner, maps);
        }
        false
    }

    /// One that owns a cell of the goal.
    fn nearest_owner(&self, slot: Slot, goal: Option<Goal>, view: &View) -> Option<Slot> {
        let known = self.crowd.members[slot].held.map(|(_, owner)| owner).filter(|&owner| self.has_place(owner));
        known.or_else(|| {
            goal_cells(view, &goal?, self.bodies[slot].cell).into_iter().find_map(|cell| self.owner_of(slot, cell))
        })
    }

    /// Whether two agents are matched to the same set of places.
    fn are_mates(&self, one: Slot, other: Slot, maps: Maps) -> bool {
        let [own, theirs] = [one, other].map(|slot| &self.agents[slot]);
        match [one, other].map(|slot| self.is_in_formation(slot)) {
            [true, true] => own.order == theirs.order && own.leg == theirs.leg,
            _ => self.goal(one, maps) == self.goal(other, maps),
        }
    }

    /// Keeps an agent from stopping where a mate has yet to pass, so that a crowd fills from the back.
    ///
    /// If the two are alike, they trade places: this one walks the rest of the other's way. If not, one that would not
    /// make way later waits for now. Returns whether it does either.
    fn lets_pass(&mut self, slot: Slot, view: &View, maps: Maps) -> bool {
        let (area, here) = (self.bodies[slot].area(), self.bodies[slot].cell);
        if !self.is_booked(area) || !self.agents[slot].can_step() {
            return false;
        }
        let mut awaited = None;
        self.work += self.crowd.claimants.len() as u64;
        for index in 0..self.crowd.claimants.len() {
            let mate = self.crowd.claimants[index];
            let place = self.member(mate).filter(|member| member.rests_since.is_none()).and_then(|member| member.place);
            let (map, start) = self.bodies[mate].next();
            let may_pass = |place: IVec2| {
                let least = start.chebyshev_distance(here) + here.chebyshev_distance(place);
                let sizes = 2 * u32::from(self.bodies[slot].size + self.bodies[mate].size);
                u64::from(least.saturating_sub(sizes)) * STRAIGHT <= self.cost_left(mate)
            };
            if mate == slot || map != area.map || !place.is_some_and(may_pass) || !self.agents[mate].has_way() {
                continue;
            }
            self.work += self.cost_left(mate) / STRAIGHT / 2;
            if !self.steps_ahead(mate).any(|step| self.area_at(mate, step.to).overlaps(area))
                || !self.are_mates(slot, mate, maps)
            {
                continue;
            }
            let mut steps: Vec<_> = self.steps_ahead(mate).collect();
            let Some(index) = steps.iter().rposition(|step| step.from == here).filter(|_| self.can_trade(slot, mate))
            else {
                let shuts_out = !self.rules(slot).yields_to(&self.rules(mate)) && self.agents[mate].can_step();
                awaited = awaited.or((shuts_out && self.blocker(mate).is_none()).then_some(mate));
                continue;
            };
            let rest = steps.split_off(index);
            self.trade([(mate, steps), (slot, rest)], view);
            return true;
        }
        awaited.is_some() && !self.wait_for_place(slot, None, maps)
    }

    /// Has two mates that want each other's cells trade places, so that neither has to pass.
    pub(in crate::sim) fn trade_head_on(&mut self, one: Slot, other: Slot, maps: Maps) {
        let wants_cell_of = |own: Slot, theirs: Slot| {
            let body = &self.bodies[theirs];
            !body.is_moving()
                && self.steps_ahead(own).next().is_some_and(|step| self.area_at(own, step.to) == body.area())
        };
        if self.can_trade(one, other)
            && wants_cell_of(one, other)
            && wants_cell_of(other, one)
            && self.are_mates(one, other, maps)
        {
            let [own, theirs] = [one, other].map(|slot| self.steps_ahead(slot).skip(1).collect());
            let profile = self.agents[one].profile.clone();
            if let Some(view) = maps.view(self.bodies[one].map, profile.walker()) {
                self.trade([(one, theirs), (other, own)], &view);
            }
        }
    }

    /// Whether two agents are alike, and each is on its way to its place.
    fn can_trade(&self, one: Slot, other: Slot) -> bool {
        let is_bound = |slot: Slot| {
            let (own, member) = (&self.agents[slot], &self.crowd.members[slot]);
            member.place.is_some_and(|place| own.has_way() && member.rests_since.is_none() && place == own.way.end())
        };
        is_bound(one) && is_bound(other) && self.agents[one].unit() == self.agents[other].unit()
    }

    /// Sends each of two agents along steps that end on the other's place.
    fn trade(&mut self, ways: [(Slot, Vec<Step>); 2], view: &View) {
        let (one, other) = (ways[0].0, ways[1].0);
        if self.is_in_formation(one) && self.is_in_formation(other) {
            let [own, theirs] = [one, other].map(|member| self.agents[member].stand_in());
            self.agents[one].notes_mut().stand_in = theirs;
            self.agents[other].notes_mut().stand_in = own;
        }
        ways.into_iter().for_each(|(slot, steps)| self.send_along(slot, steps, view));
    }

    /// Gives an agent the place where these steps end.
    pub(super) fn send_along(&mut self, slot: Slot, steps: Vec<Step>, view: &View) {
        let path = view.path(&view.lay(self.bodies[slot].next().1, steps.into_iter()), Work::default());
        self.set_place(slot, Some(path.end()));
        self.amend_way(slot, path);
        self.crowd.members[slot].trip.nearest = None;
    }
}
