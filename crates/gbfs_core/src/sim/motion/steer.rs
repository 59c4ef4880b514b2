//! Following a body that the game moves.

use glam::{IVec2, IVec3, Vec2};

use crate::{
    model::{cursor::Step, path::Travel},
    sim::{
        Simulation,
        body::{CELL, Drive, Motion, WHOLE, offset_between},
        ids::{AgentId, Slot},
        position::Position,
    },
};

/// A body slows down from this share of a step behind the one ahead of it.
const CLOSING_UP: f32 = 0.1;
/// A body that rounds corners turns this far before the middle of a cell.
const CORNER_RADIUS: f32 = 0.4;

/// What a body that the game moves should do now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// Where to head for. Beyond a link, the game has to put the body there.
    pub waypoint: Position,
    /// In cells a second. It falls as the body closes up on the one ahead.
    pub velocity: Vec2,
}

impl Simulation {
    /// Takes note of where the game has a steered body. Returns whether that is still near enough to its way.
    pub(in crate::sim) fn track_steered(&mut self, slot: Slot, position: Position) -> bool {
        let (body, own) = (self.bodies[slot], &self.agents[slot]);
        let tolerance = own.movement().and_then(|movement| movement.steering).unwrap_or(0.0);
        let slack = if own.order.is_some() || body.is_moving() { (tolerance.ceil() as u32).max(1) } else { 0 };
        let to = |cell| self.review.topology(body.map).offset(position.cell, cell);
        let [from, to] = [body.cell, body.next().1].map(to);
        if position.map != body.map || IVec3::ZERO.clamp(from.min(to), from.max(to)).abs().max_element() as u32 > slack
        {
            return false;
        }
        if let (Motion::Walking { .. }, Some((_, to))) = (body.motion, body.destination()) {
            let along = offset_between(self.review.hexes(body.map), body.cell, to);
            let phase =
                (self.steered_offset(slot, body.cell).dot(along) / along.length_squared() * WHOLE as f32) as u32;
            let phase = if position.cell == to { phase.clamp(WHOLE / 2, WHOLE - 1) } else { phase.min(WHOLE / 2 - 1) };
            self.bodies[slot].tally = body.tally_at(phase);
        }
        true
    }

    /// Where the game has it, from the centre of `cell`.
    fn steered_offset(&self, slot: Slot, cell: IVec2) -> Vec2 {
        let (body, hexes) = (&self.bodies[slot], self.review.hexes(self.bodies[slot].map));
        let position = self.agents[slot].gait().steered_to.unwrap_or_else(|| body.position(hexes));
        offset_between(hexes, cell, cell + self.review.topology(body.map).offset(cell, position.cell).truncate())
            + position.offset
    }

    pub(super) fn has_steered_to_end(&self, slot: Slot) -> bool {
        let (body, hexes) = (&self.bodies[slot], self.review.hexes(self.bodies[slot].map));
        let Some((step, movement)) = body.step(hexes).zip(self.agents[slot].movement()) else { return true };
        if body.next().0 != body.map {
            // The event tells the game where to put the body. Until the exit is free, it waits.
            return self.room_ahead(slot) == WHOLE;
        }
        let (beyond, along) =
            (self.steered_offset(slot, step.to) - step.offset, offset_between(hexes, step.from, step.to));
        let is_past = beyond.dot(along) >= 0.0 || movement.rounds_corners && beyond.length() <= CORNER_RADIUS;
        let is_past = is_past && step.travel == Travel::Walk && self.steps_ahead(slot).next().is_some();
        // In traffic, it has to be out of its old cell before it lets go of that.
        let has_left =
            !body.is_in_traffic() || self.agents[slot].gait().steered_to.is_some_and(|at| at.cell != step.from);
        let level = |cell| self.review.topology(body.map).position(cell).z;
        let is_on_level = self.agents[slot].gait().steered_to.is_none_or(|at| level(at.cell) == level(step.to));
        !movement.paused
            && is_on_level
            && has_left
            && (is_past || movement.steering.is_some_and(|tolerance| beyond.length() <= tolerance))
    }

    /// What a [steered](crate::Movement::steering) body should do now. `None` means stop.
    pub fn steering(&self, agent: AgentId) -> Option<Steering> {
        let slot = self.slot(agent).filter(|&slot| self.bodies[slot].drive == Drive::Steered)?;
        let (body, hexes) = (&self.bodies[slot], self.review.hexes(self.bodies[slot].map));
        let movement = self.agents[slot].movement().filter(|own| !own.paused)?;
        let step = body.step(hexes).filter(|_| body.next().0 == body.map)?;
        let (along, allowed) = (offset_between(hexes, step.from, step.to), self.room_ahead(slot));
        let share = |phase: u32| phase as f32 / WHOLE as f32;
        let pace =
            if allowed == WHOLE { 1.0 } else { ((share(allowed) - share(body.phase())) / CLOSING_UP).clamp(0.0, 1.0) };
        let (cell, offset) = match self.next_turn(slot, step) {
            _ if allowed < WHOLE / 2 => (step.from, along * share(allowed)),
            Some(turn) => (turn, Vec2::ZERO),
            None => (step.to, step.offset),
        };
        let to_waypoint = offset - self.steered_offset(slot, cell);
        // By way of the corner, a body that is off centre touches neither cell at the sides of a diagonal step.
        let is_before_corner = along.abs() == Vec2::ONE && !body.is_across() && allowed >= WHOLE / 2;
        let to_corner = is_before_corner.then(|| along / 2.0 - self.steered_offset(slot, step.from));
        let toward = to_corner.and_then(Vec2::try_normalize).unwrap_or(to_waypoint.normalize_or_zero());
        let speed = if movement.has_inertia() { body.speed } else { self.steady_speed(slot, 0) } as f32 / CELL as f32;
        // Such a step counts as longer or shorter than it is.
        let is_timed = step.travel == Travel::Walk && (movement.slowed_by_terrain || movement.even_steps);
        let counted = || (body.lengths[0] + body.lengths[1]) as f32 / CELL as f32;
        let speed = if is_timed { speed * along.length() / counted() } else { speed };
        Some(Steering { waypoint: Position { map: body.map, cell, offset }, velocity: toward * speed * pace })
    }

    /// The end of the straight stretch that a body is on, as far as that is known to be clear.
    fn next_turn(&self, slot: Slot, step: Step) -> Option<IVec2> {
        let own = &self.agents[slot];
        let sees_far = own.steps_left().is_none() && own.has_way() && !self.bodies[slot].is_in_traffic();
        let mut turn = Some(own.way.cursor).filter(|_| sees_far)?;
        while !turn.is_at_waypoint() {
            own.way.step_from(&mut turn)?;
        }
        (turn.cell != step.to).then_some(turn.cell)
    }
}
