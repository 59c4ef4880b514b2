//! Getting an agent out of the way of one that has cornered it.
//!
//! Pushing can't help where the pusher wants the very dead end that the other is in. So the two swap roles (after
//! Okumura, 2023). The cornered agent takes over the pusher's rank, and heads for the nearest cell that is off the
//! pusher's way. That backs the pusher out to a junction. There it waits until the pusher has passed.

use glam::IVec2;

use super::member::GivingWay;
use crate::{
    geometry::{cost::STRAIGHT, direction::Dir},
    map::{steps::Move, view::View},
    model::{cursor::Step, path::Travel},
    sim::{
        Simulation,
        body::Area,
        flood::{EXPANSION_UNITS, Flood, moves_from, steps_along},
        ids::Slot,
        maps::Maps,
    },
};

/// How much of the other's way an agent keeps clear, in steps.
const CLEARED_STEPS: usize = 128;
/// The most cells to look at for a refuge.
const MOST_CELLS: u64 = 1024;

/// The steps and links that can be taken back.
fn two_way_moves(view: &View, cell: IVec2) -> Vec<Move> {
    let (mut moves, entries) = (moves_from(view, cell), view.entries(cell));
    moves.retain(|next| match next.travel {
        Travel::Walk => entries.contains(Dir::toward(next.cell - cell)),
        Travel::Link => view.link_price(next.cell, cell).is_some(),
    });
    moves
}

impl Simulation {
    #[inline]
    pub(super) fn is_giving_way(&self, slot: Slot) -> bool {
        self.member(slot).is_some_and(|member| member.gives_way.is_some())
    }

    /// Call when an agent could not move, since `blocker` could not either.
    pub(super) fn swap_roles(&mut self, slot: Slot, blocker: Slot, maps: Maps) {
        if self.is_diverted(slot) || self.is_diverted(blocker) || self.crowd.members[slot].rests_since.is_some() {
            return;
        }
        // One that is out of steps for this turn can't be moved, but may want to come this way in its next.
        let comes_later = self.agents[blocker].has_way()
            && self.areas_ahead(blocker, 1).any(|area| area.overlaps(self.bodies[slot].area()));
        let [giver, taker] = match self.is_fixed_for(slot, blocker) {
            false => [blocker, slot],
            true if comes_later => [slot, blocker],
            true => return,
        };
        // In a corridor with no junction, backing the other out would only corner it in turn.
        let smaller = if self.bodies[taker].size < self.bodies[giver].size && self.agents[taker].can_step() {
            taker
        } else {
            giver
        };
        let profile = self.agents[smaller].profile.clone();
        let Some(view) = maps.view(self.bodies[smaller].map, profile.walker()) else { return };
        let is_junction = |simulation: &Self, cell| {
            let is_open = |to| {
                let mut others = simulation.standing_at(smaller, to).filter(|other| ![giver, taker].contains(other));
                others.all(|other| !simulation.is_fixed_for(smaller, other))
            };
            two_way_moves(&view, cell).iter().filter(|next| is_open(next.cell)).count() > 2
        };
        if self.steps_to(smaller, &view, None, is_junction).is_none() {
            return;
        }
        self.crowd.members[giver].gives_way =
            Some(GivingWay { to: self.id(taker), corner: Some(self.bodies[giver].cell) });
    }

    /// The cell to which an agent that gives way should step, which is none while it waits in its refuge. `None` if it
    /// is free to go on.
    pub(super) fn steps_to_give_way(
        &mut self,
        slot: Slot,
        view: &View,
        can_return: impl Fn(IVec2) -> bool,
    ) -> Option<Option<IVec2>> {
        let (corner, ahead) = (self.crowd.members[slot].gives_way?.corner, self.favoured(slot));
        let mut way: Vec<Area> =
            ahead.map(|other| self.areas_ahead(other, CLEARED_STEPS).collect()).unwrap_or_default();
        way.extend(ahead.filter(|_| !way.is_empty()).map(|other| self.bodies[other].next_area()));
        let is_in_way = |simulation: &Self, cell| way.iter().any(|area| area.overlaps(simulation.area_at(slot, cell)));

        let step = if is_in_way(self, self.bodies[slot].cell) {
            let is_refuge = |simulation: &Self, cell| {
                !is_in_way(simulation, cell) && simulation.standing_at(slot, cell).next().is_none()
            };
            let steps = self.steps_to(slot, view, corner, is_refuge);
            steps.and_then(|steps| Some(steps.first()?.to)).filter(|&to| can_return(to)).map(Some)
        } else {
            self.steps_ahead(slot).next().filter(|step| is_in_way(self, step.to)).map(|_| None)
        };
        if step.is_none() {
            self.crowd.members[slot].gives_way = None;
        }
        step
    }

    /// The steps to the nearest cell that is wanted, past all but fixed agents, and not by way of `shunned`. Free cells
    /// come first, since they need no push.
    pub(super) fn steps_to(
        &mut self,
        slot: Slot,
        view: &View,
        shunned: Option<IVec2>,
        mut is_wanted: impl FnMut(&Self, IVec2) -> bool,
    ) -> Option<Vec<Step>> {
        let start = Some(self.bodies[slot].cell).filter(|&start| view.fits(start))?;
        Flood::with(|flood| {
            flood.add_source(start);
            while let Some(reached) = flood.pop().filter(|_| flood.expanded < MOST_CELLS) {
                self.work += EXPANSION_UNITS * view.effort();
                if is_wanted(self, reached.cell) {
                    let cells: Vec<_> = flood.trail(reached.cell).collect();
                    return Some(steps_along(cells.into_iter().rev()).collect());
                }
                for Move { cell: to, price, .. } in two_way_moves(view, reached.cell) {
                    let toll = self.standing_at(slot, to).count() as u64 * STRAIGHT / 2;
                    if !self.is_walled(slot, to) && Some(to) != shunned {
                        flood.offer_move(reached.cell, to, reached.cost + price / view.cost(to) + toll, |_| 0);
                    }
                }
            }
            None
        })
    }
}
