//! Coming to stand on a place.

use glam::IVec2;

use super::hand_out::{INTERVAL, goal_cells, is_passage};
use crate::{
    map::view::View,
    model::{cursor::Step, goal::Goal, path::Travel, work::Work},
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
/// How many steps before its end a way shows from which side an agent comes to its place.
const LAST_STEPS: usize = 6;

impl Simulation {
    /// Whether an agent at the end of its way may end its leg there. If not, it has been given something else to do.
    pub(in crate::sim) fn may_stop(&mut self, slot: Slot, goal_holds: bool, maps: Maps) -> bool {
        let (body, profile) = (self.bodies[slot], self.agents[slot].profile.clone());
        let is_resting = self.member(slot).is_none_or(|member| member.rests_since.is_some());
        let Some(view) = maps.view(body.map, &profile.unit).filter(|view| !is_resting && view.fits(body.cell)) else {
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

        // A crowd packs around its one goal cell, so that is kept, unless it is the crowd's way in.
        let is_centre = goal_holds && matches!(goal, Some(Goal::Cell(_))) && !self.is_in_formation(slot);
        let is_way_in = has_mates && is_passage(&view, body.cell);
        if (!is_centre || is_way_in) && self.move_up(slot, &view, maps) {
            return false;
        }
        if goal_holds {
            return !is_way_in || self.crowd.placed_at > since || self.wait_for_place(slot, None, maps);
        }
        let packs = self.agents[slot].stage == Stage::Partial || !self.agents[slot].has_option(|options| options.exact);
        match goal {
            Some(Goal::Cell(cell)) => {
                let holder = self.owner_of(slot, cell);
                packs && holder.is_some_and(|holder| self.has_settled(holder))
                    || self.wait_for_place(slot, holder, maps)
            }
            _ => self.wait_for_place(slot, self.nearest_owner(slot, goal, &view), maps),
        }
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

    /// Whether two agents could as well have each other's places.
    fn are_mates(&self, one: Slot, other: Slot, maps: Maps) -> bool {
        let [own, theirs] = [one, other].map(|slot| &self.agents[slot]);
        let have_one_goal = match [one, other].map(|slot| self.is_in_formation(slot)) {
            [true, true] => own.order == theirs.order && own.leg == theirs.leg,
            _ => self.goal(one, maps) == self.goal(other, maps),
        };
        theirs.has_way()
            && self.crowd.members[other].rests_since.is_none()
            && own.unit() == theirs.unit()
            && have_one_goal
    }

    /// Where a mate would have to pass this agent to get to the place beside it, the two trade places. So a crowd fills
    /// from the back. Returns whether the agent has a step to take.
    fn move_up(&mut self, slot: Slot, view: &View, maps: Maps) -> bool {
        let (here, size) = (self.bodies[slot].cell, i32::from(self.bodies[slot].size));
        let mut best: Option<(i32, Slot, IVec2, Vec<Step>)> = None;
        for dir in view.exits(here).within(view.entries(here)).filter(|_| self.agents[slot].can_step()) {
            let place = here + dir.offset() * size;
            let is_mate =
                |&other: &Slot| self.crowd.members[other].place == Some(place) && self.bodies[other].next().1 != place;
            let Some(mate) =
                self.owner_of(slot, place).filter(is_mate).filter(|&mate| self.are_mates(slot, mate, maps))
            else {
                continue;
            };
            let steps: Vec<_> = self.steps_ahead(mate).collect();
            let comes_from = steps.iter().rev().take(LAST_STEPS).next_back().map_or(place, |step| step.from);
            let gain = comes_from.distance_squared(place) - comes_from.distance_squared(here);
            let is_clear =
                (0..size).all(|done| view.allows_step(here + dir.offset() * done, here + dir.offset() * (done + 1)));
            if gain > 0 && is_clear && best.as_ref().is_none_or(|&(most, ..)| gain > most) {
                best = Some((gain, mate, place, steps));
            }
        }
        let Some((_, mate, place, mut steps)) = best else { return false };

        // The mate leaves its way at the first of its last steps from which it can get here at once.
        let (start, toward) = (self.bodies[mate].next().1, (place - here).signum());
        let line = |from: IVec2, by: IVec2| {
            (0..size).map(move |done| Step::new(from + by * done, from + by * (done + 1), Travel::Walk))
        };
        let cell_before = |index: usize| index.checked_sub(1).map_or(start, |last| steps[last].to);
        let is_beside =
            |cell: IVec2| cell == here || cell.chebyshev_distance(here) == 1 && view.allows_step(cell, here);
        match (steps.len().saturating_sub(LAST_STEPS + size as usize)..=steps.len())
            .find(|&index| is_beside(cell_before(index)))
        {
            Some(index) => {
                let last = Some(cell_before(index))
                    .filter(|&cell| cell != here)
                    .map(|cell| Step::new(cell, here, Travel::Walk));
                steps.truncate(index);
                steps.extend(last);
            }
            None => steps.extend(line(place, -toward)),
        }
        if self.is_in_formation(slot) && self.is_in_formation(mate) {
            let [own, theirs] = [slot, mate].map(|member| self.agents[member].stand_in());
            self.agents[slot].notes_mut().stand_in = theirs;
            self.agents[mate].notes_mut().stand_in = own;
        }
        self.send_along(mate, steps, view);
        self.send_along(slot, line(here, toward).collect(), view);
        true
    }

    /// Gives an agent the place where these steps end.
    pub(super) fn send_along(&mut self, slot: Slot, steps: Vec<Step>, view: &View) {
        let path = view.path(&view.lay(self.bodies[slot].next().1, steps.into_iter()), Work::default());
        self.set_place(slot, Some(path.end()));
        self.amend_way(slot, path);
        self.crowd.members[slot].trip.nearest = None;
    }
}
