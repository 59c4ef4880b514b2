//! The agents that carry out one order together.
//!
//! Each member has the order for its own, and waits at the start of each leg until the others have come. Then one of
//! them searches for all, and each gets a place at the end of that path and a lane beside it.

use std::sync::Arc;

use glam::IVec2;

use crate::{
    geometry::{cost::STRAIGHT, limits::MAX_GROUP},
    model::{error::Refusal, goal::Goal, path::Path, work::Meter},
    sim::{
        Simulation,
        agent::{Stage, Try, Urgency},
        ids::{AgentId, Slot},
        maps::Maps,
        order::{Objective, Order},
        places::{
            formation::{form_up, middle},
            march::March,
        },
    },
};

/// A member may be this many cells ahead of its group's middle at full pace.
const FREE_LEAD: u64 = 2;
/// For each further cell it loses this many per cent of its pace, down to the least.
const PACE_LOST_PER_CELL: u64 = 8;
const LEAST_PACE: u64 = 60;

/// The state of a [`Group`](crate::Group).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Squad {
    order: Order,
    /// Those that have the order, or have it in their queue.
    pub members: Vec<AgentId>,
    leg: u32,
    pub phase: Phase,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) enum Phase {
    Gathering,
    /// This member searches for all.
    Planning(Slot),
    Marching {
        /// `None` if each member has to find its own way.
        march: Option<Arc<March>>,
        /// Whether the places lie short of the goal.
        is_partial: bool,
    },
}

impl Simulation {
    fn squad_index(&self, order: &Order) -> Option<usize> {
        let group = order.options.group?;
        self.squads.iter().position(|squad| squad.order.options.group == Some(group) && squad.order == *order)
    }

    pub(in crate::sim) fn squad(&self, slot: Slot) -> Option<&Squad> {
        Some(&self.squads[self.squad_index(self.agents[slot].order.as_ref()?)?])
    }

    /// Makes an agent a member, if the order is a group's. Returns the leg that the group is on.
    pub(in crate::sim) fn join_squad(&mut self, slot: Slot, order: &Order) -> u32 {
        if order.options.group.is_none() {
            return 0;
        }
        let (agent, index) = (self.id(slot), self.squad_index(order).unwrap_or(self.squads.len()));
        if index == self.squads.len() {
            self.squads.push(Squad { order: order.clone(), members: Vec::new(), leg: 0, phase: Phase::Gathering });
        }
        let squad = &mut self.squads[index];
        if let Err(place) = squad.members.binary_search(&agent) {
            squad.members.insert(place, agent);
        }
        squad.leg
    }

    /// Whether its group has no plan yet for the leg that it is on.
    pub(in crate::sim) fn waits_for_squad(&self, slot: Slot) -> bool {
        self.squad(slot).is_some_and(|squad| match squad.phase {
            Phase::Gathering => true,
            Phase::Planning(leader) => leader != slot,
            Phase::Marching { .. } => squad.leg != self.agents[slot].leg,
        })
    }

    /// The members that are on the order now.
    fn present(&self, index: usize) -> Vec<Slot> {
        let Squad { order, members, .. } = &self.squads[index];
        let slots = members.iter().filter_map(|&member| self.slot(member));
        slots.filter(|&slot| self.agents[slot].order.as_ref() == Some(order)).collect()
    }

    /// Has the agent's whole group planned anew. Returns whether it is in one.
    pub(in crate::sim) fn regroup(&mut self, slot: Slot) -> bool {
        let Some(index) = self.agents[slot].order.as_ref().and_then(|order| self.squad_index(order)) else {
            return false;
        };
        self.squads[index].phase = Phase::Gathering;
        self.present(index).into_iter().for_each(|member| self.start_leg(member, self.squads[index].leg));
        true
    }

    /// Forgets the groups that are done, and picks a leader for each whose members are all ready for a leg.
    pub(in crate::sim) fn muster_squads(&mut self) {
        let mut squads = std::mem::take(&mut self.squads);
        squads.retain_mut(|Squad { order, members, .. }| {
            let is_done = |slot: Slot| {
                self.agents[slot].stage == Stage::Arrived && !matches!(order.objective, Objective::Chase(..))
            };
            let has_order = |slot: Slot| self.agents[slot].order.as_ref() == Some(order);
            members.retain(|&member| {
                self.slot(member).is_some_and(has_order) || self.queue(member).any(|own| own == order)
            });
            members.iter().any(|member| !has_order(member.index()) || !is_done(member.index()))
        });
        self.squads = squads;

        for index in 0..self.squads.len() {
            let present = self.present(index);
            if let Phase::Planning(leader) = self.squads[index].phase {
                if present.contains(&leader) && self.agents[leader].is_pending() && self.blocker(leader).is_none() {
                    continue;
                }
                self.squads[index].phase = Phase::Gathering;
            }
            let is_ready = |slot: &Slot| self.agents[*slot].stage == Stage::Parked && self.waits_for_squad(*slot);
            let ready: Vec<_> = present.iter().copied().filter(is_ready).collect();
            // One that is stuck or can't move does not keep the others waiting.
            let is_coming = |member: &AgentId| {
                let (slot, own) = (member.index(), &self.agents[member.index()]);
                let is_busy = own.stage == Stage::Underway || own.is_pending();
                let is_paused = own.movement().is_none_or(|movement| movement.paused);
                is_busy && !is_paused && self.blocker(slot).is_none() && ready.binary_search(&slot).is_err()
            };
            if ready.is_empty() || self.squads[index].members.iter().any(is_coming) {
                continue;
            }
            // The biggest unit's way serves the smaller ones too.
            let centre = middle(ready.iter().map(|&slot| self.bodies[slot].next().1));
            let rank = |&slot: &Slot| {
                let body = &self.bodies[slot];
                let distance = body.next().1.as_i64vec2().distance_squared(centre.as_i64vec2());
                (self.agents[slot].is_escaping, std::cmp::Reverse(body.size), distance)
            };
            let Some(leader) = ready.iter().copied().min_by_key(rank) else { continue };
            let squad = &mut self.squads[index];
            (squad.leg, squad.phase) = (self.agents[leader].leg, Phase::Planning(leader));
            present.into_iter().for_each(|member| self.start_leg(member, self.squads[index].leg));
        }
    }

    /// Gives each member its place, now that the leader has found these paths, or none.
    pub(in crate::sim) fn march_off(&mut self, leader: Slot, paths: &[Path], maps: Maps) {
        let Some(index) = self.agents[leader].order.as_ref().and_then(|order| self.squad_index(order)) else { return };
        let (members, (map, start)) = (self.present(index), self.bodies[leader].next());
        let last = paths.last();
        let mut phase = Phase::Marching { march: None, is_partial: last.is_some_and(Path::is_partial) };
        let mut meter = Meter::up_to(u64::MAX);

        let aim = self.aim(leader, maps).ok();
        let stops_short = last.is_some_and(|last| last.is_partial() || last.snapped_goal());
        let centre = match aim.as_ref().map(|aim| &aim.goal) {
            Some(_) if stops_short => last.map(Path::end),
            Some(&Goal::Cell(cell)) => Some(cell),
            _ => None,
        };
        // The group comes onto the goal's floor in the shape that it has now.
        let shift = last.map_or(IVec2::ZERO, |last| last.start() - start);
        let entrant = |&slot: &Slot| {
            let (own_map, anchor) = self.bodies[slot].next();
            let is_near = own_map == map && maps.get(map).is_some_and(|grid| grid.contains(anchor));
            (if is_near { anchor } else { start } + shift, self.agents[slot].unit().clone())
        };
        let entrants: Vec<_> = members.iter().map(entrant).collect();
        let formation = self.squads[index].order.options.group.map(|group| group.formation).unwrap_or_default();
        let grid = aim.and_then(|aim| maps.get(aim.map)).filter(|_| members.len() <= MAX_GROUP);
        let places =
            grid.zip(centre).and_then(|(grid, centre)| form_up(grid, &entrants, centre, formation, &mut meter).ok());

        if let (Phase::Marching { march, .. }, [spine], Some(grid)) = (&mut phase, paths, grid) {
            *march = March::new(grid, spine, entrants.iter().map(|&(anchor, _)| anchor), &mut meter).map(Arc::new);
        }
        self.squads[index].phase = phase;
        self.work += meter.work.units;
        for (rank, &slot) in members.iter().enumerate() {
            let notes = self.agents[slot].notes_mut();
            (notes.stand_in, notes.joins_march) = (places.as_ref().and_then(|places| places[rank]), true);
            match members.len() {
                count if count > MAX_GROUP => self.fail(slot, Refusal::GroupSize(count).into()),
                _ => self.ask(slot, Urgency::Now, Try::First),
            }
        }
    }

    /// Sets the pace of each group that holds its slowest member's.
    pub(in crate::sim) fn pace_squads(&mut self) {
        for index in 0..self.squads.len() {
            if !self.squads[index].order.options.group.is_some_and(|group| group.holds_slowest_pace) {
                continue;
            }
            let mut members = self.present(index);
            members.retain(|&slot| self.agents[slot].has_way());
            let speeds = members.iter().map(|&slot| self.agents[slot].top_speed());
            let Some(slowest) = speeds.filter(|&speed| speed > 0).min() else { continue };
            let mean = members.iter().map(|&slot| self.cost_left(slot)).sum::<u64>() / members.len() as u64;
            for slot in members {
                let lead = mean.saturating_sub(self.cost_left(slot) + FREE_LEAD * STRAIGHT);
                let share = 100_u64.saturating_sub(lead * PACE_LOST_PER_CELL / STRAIGHT).max(LEAST_PACE);
                self.agents[slot].extras_mut().gait.group_pace = Some((u64::from(slowest) * share / 100) as u32);
            }
        }
    }
}
