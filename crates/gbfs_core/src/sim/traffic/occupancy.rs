//! Who is on which cell.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::IVec2;

use super::member::Intent;
use crate::geometry::topology::{Period, Topology};
use crate::sim::{
    Simulation,
    body::{Area, Body, Company, Motion},
    ids::{MapId, Slot},
    position::Position,
    sparse::Sparse,
};

/// Nearly every cell has at most one that leaves it, one that enters it, one that waits for it, and its owner.
const INLINE: usize = 4;

/// Lists an agent under the cells that it is on, enters, waits for and owns, once for each of those.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Occupancy {
    /// Each is one more than a slot. They come before the zeros.
    first: Sparse<[u32; INLINE]>,
    further: HashMap<(MapId, IVec2), Vec<u32>>,
    /// Of the maps that wrap.
    seams: BTreeMap<MapId, Topology>,
}

impl Occupancy {
    /// With nobody, on the same maps.
    pub fn emptied(&self) -> Self {
        Self { seams: self.seams.clone(), ..Self::default() }
    }

    #[inline]
    fn wrapped(&self, area: Area, cell: IVec2) -> IVec2 {
        if self.seams.is_empty() {
            cell
        } else {
            self.seams.get(&area.map).map_or(cell, |topology| topology.wrapped(area.cells.min, cell))
        }
    }

    #[inline]
    fn at(&self, area @ Area { map, .. }: Area, cell: IVec2) -> impl Iterator<Item = Slot> + '_ {
        let cell = self.wrapped(area, cell);
        let (first, mut index) = (self.first.get(map, cell), 0);
        std::iter::from_fn(move || {
            let listed = first.get(index).or_else(|| self.further.get(&(map, cell))?.get(index - INLINE));
            let other = (*listed? as Slot).checked_sub(1)?;
            index += 1;
            Some(other)
        })
    }

    #[inline]
    pub fn add(&mut self, slot: Slot, area @ Area { map, cells, .. }: Area) {
        for cell in cells.cells().filter(|_| cells.min != Position::NO_CELL) {
            let cell = self.wrapped(area, cell);
            self.first.update(map, cell, |first| match first.iter_mut().find(|listed| **listed == 0) {
                Some(free) => *free = slot as u32 + 1,
                None => self.further.entry((map, cell)).or_default().push(slot as u32 + 1),
            });
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot, area @ Area { map, cells, .. }: Area) {
        let own = slot as u32 + 1;
        for cell in cells.cells().filter(|_| cells.min != Position::NO_CELL) {
            let cell = self.wrapped(area, cell);
            self.first.update(map, cell, |first| {
                let mut further =
                    if first[INLINE - 1] == 0 { None } else { self.further.remove(&(map, cell)) }.unwrap_or_default();
                if let Some(index) = first.iter().position(|&listed| listed == own) {
                    first.copy_within(index + 1.., index);
                    first[INLINE - 1] = further.pop().unwrap_or(0);
                } else if let Some(index) = further.iter().position(|&listed| listed == own) {
                    further.swap_remove(index);
                }
                if !further.is_empty() {
                    self.further.insert((map, cell), further);
                }
            });
        }
    }
}

impl Simulation {
    /// The agents other than this one that are listed under a cell of `area`. One may come more than once.
    #[inline]
    pub(in crate::sim) fn others_in(
        &self,
        slot: Slot,
        area @ Area { cells, .. }: Area,
    ) -> impl Iterator<Item = Slot> + '_ {
        // Nearly every area is one cell, for which a `flat_map` takes several times as long as this.
        let occupancy = &self.crowd.occupancy;
        let (mut cell, mut listed) = (cells.min, occupancy.at(area, cells.min));
        std::iter::from_fn(move || {
            loop {
                match listed.next() {
                    Some(other) if other == slot => {}
                    None if cell != cells.max => {
                        cell = if cell.x < cells.max.x { cell + IVec2::X } else { IVec2::new(cells.min.x, cell.y + 1) };
                        listed = occupancy.at(area, cell);
                    }
                    other => return other,
                }
            }
        })
    }

    /// Lists the agents of a map anew, which has gained or lost a seam.
    pub(in crate::sim) fn move_seams(&mut self, map: MapId, topology: Topology) {
        let is_there = |body: &Body| body.is_in_traffic() && (body.map == map || body.next().0 == map);
        let slots: Vec<_> = (0..self.bodies.len()).filter(|&slot| is_there(&self.bodies[slot])).collect();
        slots.iter().for_each(|&slot| self.halt(slot));
        slots.iter().for_each(|&slot| _ = self.leave_traffic(slot));
        self.crowd.occupancy.seams.remove(&map);
        self.crowd.occupancy.seams.extend(topology.wrap.map(|_| (map, topology)));
        slots.into_iter().for_each(|slot| self.enter_traffic(slot));
    }

    /// Call when an agent has come into traffic, or onto another map.
    pub(in crate::sim) fn note_seams(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot];
        let seams = self.crowd.occupancy.seams.get(&body.map).filter(|_| body.size > 1);
        body.period = seams.map_or(Period::NONE, |&topology| topology.into());
    }

    /// Whether an agent keeps out of the cells of another now.
    #[inline]
    pub(super) fn is_blocked_by(&self, slot: Slot, other: Slot) -> bool {
        let (own, theirs) = (self.rules(slot), self.rules(other));
        own.minds(&theirs) && !(self.crowd.members[slot].is_squeezing && own.is_friend_of(&theirs))
    }

    /// The area of an agent at an anchor of the map that its way is on.
    #[inline]
    pub(in crate::sim) fn area_at(&self, slot: Slot, anchor: IVec2) -> Area {
        let body = &self.bodies[slot];
        body.area_at((body.next().0, anchor))
    }

    /// The agents that it minds, and that it would stand on at `anchor`.
    #[inline]
    pub(in crate::sim) fn standing_at(&self, slot: Slot, anchor: IVec2) -> impl Iterator<Item = Slot> + '_ {
        let area = self.area_at(slot, anchor);
        let stands_there = move |body: &Body| body.destination().is_none() && body.area().overlaps(area);
        self.others_in(slot, area)
            .filter(move |&other| stands_there(&self.bodies[other]) && self.rules(slot).minds(&self.rules(other)))
    }

    /// Whether `other` will be where it is for a while, whatever this agent does.
    #[inline]
    pub(in crate::sim) fn is_fixed_for(&self, slot: Slot, other: Slot) -> bool {
        let stands_firm =
            || self.crowd.members[other].rests_since.is_some() && !self.rules(other).yields_to(&self.rules(slot));
        !self.agents[other].can_step() || stands_firm()
    }

    /// Whether an agent that will not move keeps this one from standing at `anchor`.
    #[inline]
    pub(in crate::sim) fn is_walled(&self, slot: Slot, anchor: IVec2) -> bool {
        self.bodies[slot].is_in_traffic() && self.standing_at(slot, anchor).any(|other| self.is_fixed_for(slot, other))
    }

    /// Whether it would have to stop before `anchor`.
    pub(in crate::sim) fn is_taken_for_now(&self, slot: Slot, anchor: IVec2) -> bool {
        let stays = |other: Slot| self.bodies[other].motion == Motion::Waiting || self.is_fixed_for(slot, other);
        self.bodies[slot].is_in_traffic() && self.standing_at(slot, anchor).any(stays)
    }

    /// An agent that it minds, and whose place it would stand on at `anchor`.
    pub(in crate::sim) fn owner_of(&self, slot: Slot, anchor: IVec2) -> Option<Slot> {
        let area = self.area_at(slot, anchor);
        let owns = |other: Slot| {
            self.crowd.members[other].place.is_some_and(|place| self.area_at(other, place).overlaps(area))
        };
        let owners =
            self.others_in(slot, area).filter(|&other| owns(other) && self.rules(slot).minds(&self.rules(other)));
        owners.min_by_key(|&other| self.crowd.members[other].rests_since.unwrap_or(u64::MAX))
    }

    pub(in crate::sim) fn set_place(&mut self, slot: Slot, place: Option<IVec2>) {
        let Some(member) = self.member_mut(slot).filter(|member| member.place != place) else { return };
        member.trip.placed_at = None;
        if let Some(old) = std::mem::replace(&mut member.place, place) {
            self.crowd.occupancy.remove(slot, self.area_at(slot, old));
        }
        if let Some(place) = place {
            self.crowd.occupancy.add(slot, self.area_at(slot, place));
        }
    }

    #[inline]
    pub(in crate::sim) fn set_intent(&mut self, slot: Slot, intent: Option<Intent>) {
        let Some(member) = self.member_mut(slot).filter(|member| member.intent != intent) else { return };
        if let Some(old) = std::mem::replace(&mut member.intent, intent) {
            self.crowd.occupancy.remove(slot, self.bodies[slot].area_at(old.to));
        }
        if let Some(new) = intent {
            self.crowd.occupancy.add(slot, self.bodies[slot].area_at(new.to));
        }
    }

    /// Call when an agent has finished a step or given it up, and so no longer holds `area`.
    #[inline]
    pub(in crate::sim) fn note_step_done(&mut self, slot: Slot, area: Area) {
        if self.bodies[slot].is_in_traffic() {
            self.bodies[slot].company = Company::InTraffic;
            self.crowd.occupancy.remove(slot, area);
        }
    }
}
