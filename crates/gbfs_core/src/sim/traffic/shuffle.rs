//! Undoing a knot in which agents keep turning each other back.
//!
//! Pushes and swaps look at two agents at a time, and a knot may need several in another order. So all in it take a few
//! steps that are drawn by lot, and then give way to the one that has noticed. Any order that they can get into comes up in
//! the end.

use std::collections::BTreeSet;

use glam::IVec2;

use super::member::{GivingWay, Shuffle, Stall};
use crate::sim::{Simulation, body::Motion, ids::Slot, maps::Maps};

/// An agent is in a knot after this many setbacks, if it has come no nearer.
const MOST_SETBACKS: u8 = 6;
/// The knot is those within this many cells of it.
const KNOT_RADIUS: i32 = 3;
/// More than this are a crowd, which sorts itself out as it moves on.
const MOST_AGENTS: usize = 8;
const MOST_STEPS: u32 = 12;

impl Simulation {
    /// Has an agent and those round it shuffle, if it is in a knot.
    pub(super) fn shake_knot(&mut self, slot: Slot, maps: Maps) {
        let (member, area) = (&mut self.crowd.members[slot], self.bodies[slot].area());
        let is_knot =
            |stall: &Stall| stall.setbacks >= MOST_SETBACKS && member.rests_since.is_none() && member.shuffle.is_none();
        let Some(Stall { rival, .. }) = member.trip.stall.filter(is_knot) else { return };
        self.stall(slot).setbacks = 0;
        if let Some(blocker) = rival.and_then(|other| self.slot(other)) {
            self.report_blocked(slot, blocker);
        }
        if self.join_mates(slot, maps) {
            return;
        }
        let beyond_links = self.cells_by_way_of_links(slot, maps);
        let within = |radius: i32| -> BTreeSet<Slot> {
            let areas = beyond_links.iter().map(|&cell| self.area_at(slot, cell)).chain([area.grown(radius)]);
            let near = areas.flat_map(|area| self.others_in(slot, area));
            near.filter(|&other| self.is_blocked_by(slot, other) && !self.is_fixed_for(slot, other)).collect()
        };
        // Few big units fit near each other, so a crowd of them shows only further out.
        let (knot, around) = (within(KNOT_RADIUS), within(KNOT_RADIUS * i32::from(self.bodies[slot].size)));
        let under_way = around.iter().filter(|&&other| self.crowd.members[other].rests_since.is_none()).count();
        if knot.len().max(under_way) >= MOST_AGENTS {
            return;
        }
        // Its detours may have come to lead in circles.
        self.lose_way(slot);
        let steps_left = 1 + (self.draw(slot) % MOST_STEPS) as u8;
        let giving = GivingWay { to: self.id(slot), corner: None };
        for own in knot.into_iter().chain([slot]) {
            let (member, body) = (&mut self.crowd.members[own], &self.bodies[own]);
            member.shuffle = Some(Shuffle { steps_left, came_from: body.cell });
            member.gives_way = Some(giving).filter(|_| own != slot);
            member.trip.stall.take_if(|_| own != slot);
            if body.motion == Motion::Asleep {
                self.wake(own);
            }
        }
    }

    /// On a map with links, as many of the cells that are nearest by any move as a knot spans on open ground.
    fn cells_by_way_of_links(&mut self, slot: Slot, maps: Maps) -> Vec<IVec2> {
        let (unit, mut cells) = (self.agents[slot].unit().clone(), Vec::new());
        if let Some(view) = maps.view(self.bodies[slot].map, &unit).filter(|view| view.board.has_links()) {
            self.steps_to(slot, &view, None, |_, cell| {
                cells.push(cell);
                cells.len() as i32 == (2 * KNOT_RADIUS + 1).pow(2)
            });
        }
        cells
    }

    /// Counts a step off an agent's shuffle, if it is in one, and returns the cell that it should not go back to.
    pub(super) fn take_shuffle_step(&mut self, slot: Slot) -> Option<IVec2> {
        let shuffle = &mut self.crowd.members[slot].shuffle;
        let Shuffle { steps_left, came_from } = (*shuffle)?;
        *shuffle =
            steps_left.checked_sub(1).map(|steps_left| Shuffle { steps_left, came_from: self.bodies[slot].cell });
        shuffle.map(|_| came_from)
    }
}
