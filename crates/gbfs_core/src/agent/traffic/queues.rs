//! Keeping agents apart while they move: each may enter a cell as the one ahead leaves it, but no faster.

use super::{
    mover::{Fleet, Mover},
    roster::Roster,
};
use crate::{
    agent::follower::{Stride, StrideKind},
    model::path::Travel,
};

/// Which agents move into cells that others are in.
#[derive(Debug, Default)]
pub(crate) struct Queues {
    /// The agents that have been entered on another step or cell, and not looked at since.
    moved: Vec<usize>,
    /// By agent: those whose cells it enters as they leave, and perhaps some that have left by now.
    ahead: Vec<Vec<usize>>,
    /// Each agent whose stride leads onto another, and that other.
    clashes: Vec<[usize; 2]>,
    /// For each agent that follows another, the most progress that it may have.
    limits: Vec<Option<u32>>,
}

impl Queues {
    pub fn clear(&mut self) {
        self.moved.clear();
        self.ahead.clear();
        self.clashes.clear();
        self.limits.clear();
    }

    pub fn note_move(&mut self, agent: usize) {
        self.moved.push(agent);
    }
}

impl Roster {
    fn look_at_moves(&mut self) {
        let mut queues = std::mem::take(&mut self.queues);
        queues.ahead.resize_with(self.entries.len(), Vec::new);
        queues.limits.resize(self.entries.len(), None);
        for agent in queues.moved.drain(..) {
            if self.entries[agent].stride.is_none() {
                queues.limits[agent] = None;
            }
            let own = &self.entries[agent];
            let entered = own.stride.map(|_| own.destination());
            for (other, _) in [own.body()].into_iter().chain(entered).flat_map(|area| self.others_in(area, agent)) {
                for pair @ [behind, ahead] in [[agent, other], [other, agent]] {
                    if self.runs_into(pair) {
                        queues.clashes.push(pair);
                    } else if self.entries[behind].follows(&self.entries[ahead])
                        && !queues.ahead[behind].contains(&ahead)
                    {
                        queues.ahead[behind].push(ahead);
                        queues.limits[behind].get_or_insert(Stride::WHOLE);
                    }
                }
            }
        }
        self.queues = queues;
    }

    /// Turns back each agent whose stride leads onto another. That happens when the one ahead of it has stopped or
    /// turned back, or when the game has put one there.
    pub fn turn_back_from_taken_cells(&mut self, fleet: &mut dyn Fleet) {
        let mut turned = Vec::new();
        loop {
            self.look_at_moves();
            let mut clashes = std::mem::take(&mut self.queues.clashes);
            if clashes.is_empty() {
                return;
            }
            // An agent that has turned back already is the last to be turned again.
            clashes.sort_by_key(|&[agent, _]| {
                self.entries[agent].stride.is_some_and(|stride| stride.kind == StrideKind::Back)
            });
            for pair @ [agent, _] in clashes {
                let is_due = self.runs_into(pair) && !turned.contains(&agent);
                let Some(Mover { follower, memory, .. }) = fleet.mover(agent).filter(|_| is_due) else { continue };
                follower.turn_back();
                self.enter(Some(agent), self.entries[agent].profile, follower, memory);
                turned.push(agent);
            }
        }
    }

    fn runs_into(&self, pair: [usize; 2]) -> bool {
        let [own, other] = pair.map(|agent| &self.entries[agent]);
        let can_turn = own.stride.is_some_and(|stride| !stride.is_across() && stride.kind != StrideKind::Placing);
        can_turn && own.enters(other.destination()) && own.is_blocked_by(other) && !other.is_squeezing
    }

    /// Notes how far an agent's stride has got.
    pub fn note_progress(&mut self, agent: usize, progress: u32) {
        if let Some(stride) = &mut self.entries[agent].stride {
            stride.progress = progress;
        }
    }

    /// Takes how far each of the agents that move in this round would get, and works out their [limits](Roster::limit).
    ///
    /// An agent may be no further than the one ahead, so it crosses into a cell only once the other has crossed out.
    pub fn resolve_limits(&mut self, proposals: &[(usize, u32)]) {
        self.look_at_moves();
        proposals.iter().for_each(|&(agent, progress)| self.note_progress(agent, progress));
        let (entries, Queues { ahead, limits, .. }) = (&self.entries, &mut self.queues);
        // Each agent, the one ahead of it, and that one's stride.
        let mut pairs = Vec::new();
        for &(agent, _) in proposals {
            ahead[agent].retain(|&other| entries[agent].follows(&entries[other]));
            limits[agent] = (!ahead[agent].is_empty()).then_some(Stride::WHOLE);
            pairs.extend(ahead[agent].iter().filter_map(|&other| Some((agent, other, entries[other].stride?))));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &(agent, other, stride) in &pairs {
                let progress = stride.progress.min(limits[other].unwrap_or(Stride::WHOLE));
                let is_in_link = stride.step.travel == Travel::Link && progress < Stride::WHOLE;
                let limit = Some(if is_in_link { progress.min(Stride::HALF / 2) } else { progress });
                if limit < limits[agent] {
                    (limits[agent], has_changed) = (limit, true);
                }
            }
        }
    }

    /// The most progress that an agent may have. `None` if it follows nobody.
    pub fn limit(&self, agent: usize) -> Option<u32> {
        self.queues.limits.get(agent).copied().flatten()
    }
}
