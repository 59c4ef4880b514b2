//! Keeping agents apart while they move: each may enter a cell as the one ahead leaves it, but no faster.
//!
//! An agent is never further through its step than the one ahead, so it crosses into a cell only once the other has
//! crossed out. If that one stops short, so does it.

use crate::sim::{
    Simulation,
    body::{Body, Company, Motion, WHOLE},
    ids::Slot,
};

impl Simulation {
    /// The agents that are still leaving the cells that this one enters.
    fn leaders(&self, slot: Slot) -> impl Iterator<Item = Slot> + '_ {
        let (from, to) = (self.bodies[slot].area(), self.bodies[slot].next_area());
        self.others_in(slot, to).filter(move |&other| {
            let theirs = &self.bodies[other];
            theirs.destination().is_some() && from.enters(to, theirs.area()) && self.is_blocked_by(slot, other)
        })
    }

    /// The phase that those behind an agent may have, if its own is `phase`. A link is left at its very end.
    fn room_behind(&self, slot: Slot, phase: u32) -> u32 {
        if matches!(self.bodies[slot].motion, Motion::Jumping { .. }) && phase < WHOLE { 0 } else { phase }
    }

    /// The most phase that an agent may have now.
    pub(in crate::sim) fn room_ahead(&self, slot: Slot) -> u32 {
        let leaders = self.leaders(slot).filter(|_| self.bodies[slot].company == Company::Following);
        leaders.map(|other| self.room_behind(other, self.bodies[other].phase())).min().unwrap_or(WHOLE)
    }

    /// Holds back each of these agents that has got further than one ahead of it, but not behind where it was.
    pub(in crate::sim) fn keep_distances(&mut self, following: &[(Slot, u64)]) {
        // Each is the one ahead, and the index of one behind it.
        let mut pairs = Vec::new();
        for (index, &(slot, _)) in following.iter().enumerate() {
            let known = pairs.len();
            pairs.extend(self.leaders(slot).map(|leader| (leader, index)));
            if pairs.len() == known {
                self.bodies[slot].company = Company::InTraffic;
            }
        }
        pairs.sort_unstable();
        // Phases are passed on as they are. Rounded at each agent, they would bring a ring to a stop.
        let mut phases: Vec<_> = following.iter().map(|&(slot, _)| self.bodies[slot].phase()).collect();
        let mut due: Vec<_> =
            pairs.iter().map(|&(leader, index)| (self.bodies[leader].phase(), leader, index)).collect();
        while let Some((phase, leader, index)) = due.pop() {
            let (slot, before) = following[index];
            let room = self.room_behind(leader, phase).max(Body { tally: before, ..self.bodies[slot] }.phase());
            if room < phases[index] {
                phases[index] = room;
                self.bodies[slot].tally = self.bodies[slot].tally_at(room).max(before);
                let behind = &pairs[pairs.partition_point(|&(other, _)| other < slot)..];
                due.extend(
                    behind.iter().take_while(|&&(other, _)| other == slot).map(|&(_, index)| (room, slot, index)),
                );
            }
        }
    }

    /// The agents whose steps lead onto this one, which stands, and that have not crossed yet.
    pub(in crate::sim) fn running_into(&self, slot: Slot) -> Vec<Slot> {
        let area = self.bodies[slot].area();
        let runs_into = |&other: &Slot| {
            let theirs = &self.bodies[other];
            !theirs.is_across() && theirs.area().enters(theirs.next_area(), area) && self.is_blocked_by(other, slot)
        };
        self.others_in(slot, area).filter(|_| self.bodies[slot].is_in_traffic()).filter(runs_into).collect()
    }
}
