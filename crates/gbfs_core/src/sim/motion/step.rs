//! Beginning, finishing and giving up one step.

use glam::{I16Vec2, IVec2};

use crate::{
    geometry::{cost::STRAIGHT, direction::Dir, rect::CellRect},
    model::{cursor::Step, path::Travel, portal::Portal},
    sim::{
        Simulation,
        body::{CELL, Curve, Drive, Motion, Nanos, Stride, glide, length_of, offset_between, to_fixed},
        event::AgentEvent,
        ids::{MapId, Slot},
        maps::Maps,
        way::Way,
    },
};

/// Edits are noted by blocks of 2 to the power of this many cells a side, in a pattern that repeats after 64 of them.
const BLOCK_BITS: i32 = 3;

impl Simulation {
    /// The steps that it has not begun, on the map of its way. They are not checked against that.
    #[inline]
    pub(in crate::sim) fn steps_ahead(&self, slot: Slot) -> impl Iterator<Item = Step> + '_ {
        let mut cell = self.bodies[slot].next().1;
        let detour = self.detour(slot).map(move |dir| {
            cell += dir.offset();
            Step::new(cell - dir.offset(), cell, Travel::Walk)
        });
        detour.chain(self.agents[slot].way.steps())
    }

    /// The cost of those, and of all beyond its next portal. The steps of a detour count as if straight and over plain floor.
    pub(in crate::sim) fn cost_left(&self, slot: Slot) -> u64 {
        let own = &self.agents[slot];
        let onward: u64 = own.onward().map(|part| part.toll.0 + part.path.header().cost).sum();
        self.detour(slot).count() as u64 * STRAIGHT + own.way.cost_left() + onward
    }

    /// The step that an agent which stands would take next.
    #[inline]
    pub(in crate::sim) fn next_stride(&self, slot: Slot, maps: Maps) -> Option<Stride> {
        let body = &self.bodies[slot];
        if let Some(step) = self.steps_ahead(slot).next() {
            return Some(Stride { step, map: body.map });
        }
        let part = self.agents[slot].onward().next()?;
        // A floor that is gone leaves a step that no map allows.
        let map = maps.of_floor(part.floor).unwrap_or(MapId(u16::MAX));
        Some(Stride { step: Step::new(body.cell, part.path.header().start, Travel::Link), map })
    }

    /// Whether the maps as they are now let an agent take a step from its cell.
    #[inline]
    pub(in crate::sim) fn may_take(&self, slot: Slot, Stride { step, map }: Stride, maps: Maps) -> bool {
        let (own, here) = (&self.agents[slot], self.bodies[slot].map);
        if own.is_escaping {
            maps.view(here, own.unit()).is_some_and(|view| self.may_escape(slot, &view, step.from, step.to))
        } else if map == here {
            maps.get(here).is_some_and(|grid| grid.allows(step, own.unit()))
        } else {
            self.has_portal(slot, (here, step.from), (map, step.to), maps)
        }
    }

    /// Whether a portal leads from one anchor to the other, where the agent fits.
    pub(in crate::sim) fn has_portal(&self, slot: Slot, from: (MapId, IVec2), to: (MapId, IVec2), maps: Maps) -> bool {
        let holds = |(map, entrance): (MapId, IVec2), (beyond, exit): (MapId, IVec2), is_backward: bool| {
            let leads = |portal: Portal| {
                let has_ends = (portal.entrance(), Some(portal.exit_floor()), portal.exit())
                    == (entrance, maps.floor(beyond), exit);
                has_ends && (portal.is_two_way() || !is_backward)
            };
            maps.get(map).is_some_and(|grid| grid.portals().any(leads))
        };
        let fits = maps.view(to.0, self.agents[slot].unit()).is_some_and(|view| view.fits(to.1));
        fits && (holds(from, to, false) || holds(to, from, true))
    }

    /// Begins the next step of an agent's way, or with `None` a walk to the middle of its cell. It has `time` left.
    #[inline]
    pub(in crate::sim) fn begin_step(&mut self, slot: Slot, stride: Option<Stride>, time: Nanos, maps: Maps) {
        let (own, body) = (&self.agents[slot], &mut self.bodies[slot]);
        let movement = own.movement().copied().unwrap_or_default();
        if body.drive == Drive::Steered {
            body.offset = I16Vec2::ZERO;
        }
        let Some(Stride { step, map }) = stride else {
            body.walk(None, I16Vec2::ZERO, I16Vec2::ZERO, None);
            self.note_change(slot);
            return self.set_off(slot, time);
        };
        let (hexes, here) = (self.review.hexes(map), body.map);
        let toll = own.onward().next().filter(|_| map != here).map(|part| part.toll);
        match toll {
            Some(_) => self.enter_portal(slot, Stride { step, map }),
            None => self.skip_steps(slot, 1),
        }
        let own = &mut self.agents[slot];
        if let Some(steps) = own.extras.as_mut().and_then(|extras| extras.steps_left.as_mut()) {
            *steps = steps.saturating_sub(1);
        }
        let grid = maps.get(map).filter(|_| movement.slowed_by_terrain);
        if step.travel == Travel::Link {
            let price = || grid?.view(own.unit()).ok()?.link_price(step.from, step.to);
            let price = toll.filter(|_| movement.slowed_by_terrain).map(|toll| toll.0).or_else(price);
            let along = glide(self.review.topology(map), step).filter(|_| map == here);
            let measured = along.filter(|_| !movement.even_steps);
            let length = measured
                .map_or(0, |along| {
                    length_of(to_fixed(offset_between(hexes, step.from, step.from + along)).as_i64vec2())
                })
                .max(CELL);
            let half = (price.map_or(length, |price| price * CELL / STRAIGHT) / 2).max(1) as u32;
            let body = &mut self.bodies[slot];
            let off_centre = measured.map_or(0, |_| length_of(body.offset.as_i64vec2()));
            body.motion = Motion::Jumping { map, to: step.to, glides: along.is_some() };
            (body.lengths, body.tally) = ([half + off_centre as u32, half], 0);
        } else {
            let slowness = grid.and_then(|grid| grid.entry_cost(step.to, own.unit())).unwrap_or(1);
            let along = |step: Step| to_fixed(offset_between(hexes, step.from, step.to));
            let dir = Dir::toward(step.to - step.from);
            self.bodies[slot].walk(Some(dir), along(step), to_fixed(step.offset), None);
            if movement.rounds_corners && movement.steering.is_none() {
                let goes_on = |next: &Step| {
                    self.agents[slot].steps_left() != Some(0) && next.travel == Travel::Walk && next.to != step.from
                };
                let onward = self.steps_ahead(slot).next().filter(goes_on).map(along);
                self.bodies[slot].walk(Some(dir), along(step), to_fixed(step.offset), Some(Curve { onward }));
            }
            let lengths = &mut self.bodies[slot].lengths;
            *lengths =
                if movement.even_steps { [CELL as u32 / 2; 2] } else { *lengths }.map(|length| length * slowness);
        }
        self.note_change(slot);
        self.set_off(slot, time);
    }

    /// The way goes on beyond the portal from the moment that the agent enters it.
    fn enter_portal(&mut self, slot: Slot, stride: Stride) {
        let (here, extras) = (self.bodies[slot].map, self.agents[slot].extras_mut());
        extras.home.get_or_insert(here);
        extras.leg.commitment = Default::default();
        let way = extras.leg.onward.pop_front().map_or(Way::at(stride.step.to), |part| Way::along(part.path));
        self.cancel_bookings(slot);
        self.bodies[slot].motion = Motion::Jumping { map: stride.map, to: stride.step.to, glides: false };
        self.set_way(slot, way);
    }

    /// Ends the step that an agent is in. Only one through a portal needs the maps.
    #[inline]
    pub(super) fn finish_step(&mut self, slot: Slot, maps: Option<Maps>) {
        let old = self.bodies[slot];
        let (hexes, (map, cell)) = (self.review.hexes(old.map), old.next());
        let offset = match old.motion {
            Motion::Walking { end, .. } => end - to_fixed(offset_between(hexes, old.cell, cell)),
            _ => I16Vec2::ZERO,
        };
        let body = &mut self.bodies[slot];
        (body.map, body.cell, body.offset, body.motion) = (map, cell, offset, Motion::Ready);
        (body.tally, body.has_moved) = (old.overshoot(), true);
        self.round.ready.push(slot);
        let Some(step) = old.step(hexes) else { return };
        self.note_step_done(slot, old.area());
        match maps.filter(|_| map != old.map).and_then(|maps| maps.floor(old.map).zip(maps.floor(map))) {
            Some((from, to)) => {
                self.note_seams(slot);
                let steered_to = &mut self.agents[slot].extras_mut().gait.steered_to;
                *steered_to = steered_to.map(|_| self.bodies[slot].position(None));
                self.report(slot, AgentEvent::FloorChanged { from, to, map, cell });
            }
            None => self.report(slot, AgentEvent::Stepped(step)),
        }
    }

    /// Stops an agent where it is, so that it stands on the cell that its middle is in. So do those that counted on it.
    pub(in crate::sim) fn halt(&mut self, slot: Slot) {
        let mut stopping = vec![slot];
        while let Some(slot) = stopping.pop() {
            let old = self.bodies[slot];
            if !old.is_moving() {
                continue;
            }
            let offset = to_fixed(self.shown_position(&old).offset);
            if old.is_across() || old.destination().is_none() {
                self.finish_step(slot, None);
            } else {
                self.give_up_step(slot);
            }
            (self.bodies[slot].offset, self.bodies[slot].tally) = (offset, 0);
            self.wake(slot);
            stopping.extend(self.running_into(slot));
        }
    }

    fn give_up_step(&mut self, slot: Slot) {
        let old = self.bodies[slot];
        if let Some(steps) = self.agents[slot].extras.as_mut().and_then(|extras| extras.steps_left.as_mut()) {
            *steps += 1;
        }
        // Bookings are on the map that the way is on.
        self.cancel_bookings(slot);
        self.bodies[slot].motion = Motion::Asleep;
        self.note_step_done(slot, old.next_area());
        self.note_change(slot);
        match old.motion {
            Motion::Walking { dir: Some(dir), .. } if self.put_step_back(slot, dir) => self.book_ahead(slot),
            _ => self.lose_way(slot),
        }
    }

    /// Moves a body within the cell that its middle is in. It goes on with its step from there.
    pub(in crate::sim) fn nudge(&mut self, slot: Slot, offset: I16Vec2) {
        let (old, hexes) = (self.bodies[slot], self.review.hexes(self.bodies[slot].map));
        let body = &mut self.bodies[slot];
        match (old.motion, old.step(hexes)) {
            (Motion::Walking { dir, .. }, Some(step)) => {
                let (along, beside) = (to_fixed(offset_between(hexes, step.from, step.to)), to_fixed(step.offset));
                body.offset = if old.is_across() { offset + along } else { offset };
                body.walk(dir.filter(|_| !old.is_across()), along, beside, None);
                if let Motion::Walking { dir: own, .. } = &mut body.motion {
                    *own = dir;
                }
            }
            (Motion::Walking { .. }, None) => {
                body.offset = offset;
                body.walk(None, I16Vec2::ZERO, I16Vec2::ZERO, None);
            }
            _ => body.offset = offset,
        }
    }

    /// Stops the agents whose steps an edit has cut, and wakes those that it has buried. With no areas, it may be anywhere.
    pub(in crate::sim) fn check_bodies(
        &mut self,
        map: MapId,
        areas: Option<impl Iterator<Item = CellRect>>,
        is_reshaped: bool,
        maps: Maps,
    ) {
        let mut edited = [if areas.is_some() { 0 } else { u64::MAX }; 64];
        for block in areas.into_iter().flatten().flat_map(|area| area.grown(1).in_blocks(BLOCK_BITS).cells()) {
            edited[block.y as usize % 64] |= 1 << (block.x & 63);
        }
        for slot in 0..self.bodies.len() {
            let body = &self.bodies[slot];
            let block = body.cell >> BLOCK_BITS;
            let is_near = body.size > 1 || edited[block.y as usize % 64] >> (block.x & 63) & 1 == 1;
            let is_jumping = matches!(body.motion, Motion::Jumping { .. });
            if !is_jumping && (body.map != map || !is_near) {
                continue;
            }
            let fits = maps.view(body.next().0, self.agents[slot].unit()).is_some_and(|view| view.fits(body.next().1));
            let stride = body.step(self.review.hexes(body.map)).map(|step| Stride { step, map: body.next().0 });
            let is_cut = |stride| !(self.may_take(slot, stride, maps) || fits && body.is_across());
            if is_reshaped || stride.is_some_and(is_cut) {
                self.halt(slot);
            } else if !fits {
                self.wake(slot);
            }
        }
    }
}
