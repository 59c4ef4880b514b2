//! Who takes which cell, so that agents never share or swap cells and still get where they are going.
//!
//! docs/architecture.md has the rules on one page. Each has its file:
//!
//! - [`occupancy`] knows who is on which cell, and [`spacing`] keeps an agent behind the one whose cell it enters.
//! - [`pibt`] grants steps by priority inheritance with backtracking, and [`options`] ranks them.
//! - [`swap`] gets an agent out of a dead end that another wants to enter.
//! - [`stuck`] is the one timer, and [`shuffle`] undoes a knot.
//! - [`flow`] leads paths round the traffic that is planned on them.

pub(super) mod flow;
pub(super) mod member;
mod occupancy;
mod options;
mod pibt;
mod shuffle;
mod spacing;
mod stuck;
mod swap;

use std::collections::VecDeque;

use self::{flow::Bookings, member::Member, occupancy::Occupancy};
use super::{Simulation, body::Nanos, ids::Slot, maps::Maps};

/// The agents that have [`TrafficRules`](crate::TrafficRules).
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Crowd {
    /// By slot, as far as the last one that has been in traffic.
    pub members: Vec<Member>,
    occupancy: Occupancy,
    bookings: Bookings,
    /// Those that are due to look at the traffic on their paths.
    looking: VecDeque<Slot>,
    /// Those that have been granted a step in this round.
    decided: Vec<Slot>,
    /// Those that were on their way to a place when places were last handed out.
    pub claimants: Vec<Slot>,
    /// When places were last handed out.
    pub placed_at: Nanos,
}

impl Simulation {
    /// The work of traffic that belongs to a frame, and not to a step.
    pub(super) fn manage_traffic(&mut self, maps: Maps) {
        self.hand_out_places(maps);
        self.spread_flows(maps);
    }
}

impl Crowd {
    /// With nobody, on the same maps.
    pub fn emptied(&self) -> Self {
        Self { occupancy: self.occupancy.emptied(), ..Self::default() }
    }
}
