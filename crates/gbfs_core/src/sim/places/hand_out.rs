//! Giving places to the agents that come near their goals.
//!
//! Those with the same goal form a *party*. Its nearest members get the free cells of the goal, the far ones first. Once
//! there are none, the rest get the cells that are nearest to it on foot, to pack there or to wait.

use glam::IVec2;

use crate::{
    engine::target::Target,
    geometry::{cost::STRAIGHT, direction::DirSet, rect::CellRect},
    map::{regions::sides, view::View},
    model::goal::Goal,
    sim::{
        Simulation,
        agent::{SideSearch, Stage},
        body::{Nanos, SECOND},
        flood::{EXPANSION_UNITS, Flood, Reached, steps_along},
        ids::Slot,
        maps::Maps,
    },
};

/// The time between two rounds of this.
pub(super) const INTERVAL: Nanos = SECOND / 8;
/// An agent gets its place when it is this many cells from the edge of the crowd, and counts as coming from this many.
const APPROACH: u64 = 8 * STRAIGHT;
const IN_RANGE: u64 = 96 * STRAIGHT;
/// It may have a place that is this much further out than the nearest free one, or a quarter in a small crowd.
const RIM: u64 = 2 * STRAIGHT;
/// Added to the distance of a place for each passage at or before it, so that a room fills up first.
const PASSAGE_PRICE: u64 = 1000 * STRAIGHT;
/// The most cells that one search looks at, and how far from an agent's end the cells of a goal are listed.
const MOST_CELLS: u64 = 8000;
const NEAR_END: i32 = 24;
/// This has this fraction of the budget on top of it.
const BUDGET_SHARE: u64 = 4;

/// An agent near the end of its way.
struct Comer {
    slot: Slot,
    goal: Goal,
    /// How far it has to go. For one that waits, that is how far it is from the goal.
    cost: u64,
}

/// Whether the cells around `anchor` are connected only by way of it.
pub(super) fn is_passage(view: &View, anchor: IVec2) -> bool {
    let exits = view.exits(anchor);
    let closed = DirSet::ALL.filter(|&dir| !exits.contains(dir) && !dir.is_diagonal());
    view.board.hexes.is_none()
        && sides(view.rule(), closed.fold(view.around(anchor), |around, dir| around.with_wall(dir))).count() > 1
}

/// The anchors at which a goal holds. Of an area, just those near `end`.
pub(super) fn goal_cells(view: &View, goal: &Goal, end: IVec2) -> Vec<IVec2> {
    let mut target = Target::default();
    if target.aim_at(goal, view).is_err() {
        return Vec::new();
    }
    let near =
        if target.is_listed() { target.bounds } else { CellRect::from(target.bounds.nearest(end)).grown(NEAR_END) };
    let cells = target.areas().filter_map(|area| area.intersection(near)).flat_map(CellRect::cells);
    cells.filter(|&cell| view.is_open(cell) && target.accepts(view, cell)).collect()
}

impl Simulation {
    pub(in crate::sim) fn hand_out_places(&mut self, maps: Maps) {
        if self.now / INTERVAL == self.crowd.placed_at / INTERVAL {
            return;
        }
        self.crowd.placed_at = self.now;
        let mut comers: Vec<_> = (0..self.crowd.members.len()).filter_map(|slot| self.comer(slot, maps)).collect();
        comers.sort_by_key(|(key, comer)| (*key, comer.cost));
        self.work += comers.len() as u64 * EXPANSION_UNITS;
        let limit = self.work + self.settings.frame_budget / BUDGET_SHARE;
        for alike in comers.chunk_by(|one, other| one.0 == other.0) {
            let mut rest: Vec<_> = alike.iter().map(|(_, comer)| comer).collect();
            while let Some(&first) = rest.first() {
                let unit = self.agents[first.slot].unit().clone();
                let party: Vec<_> = rest
                    .extract_if(.., |other| other.goal == first.goal && *self.agents[other.slot].unit() == unit)
                    .collect();
                if let Some(view) = maps.view(self.bodies[first.slot].next().0, &unit) {
                    self.serve_party(&party, &view, limit, maps);
                }
            }
        }
        self.crowd.claimants =
            comers.iter().map(|(_, comer)| comer.slot).filter(|&slot| self.has_place(slot)).collect();
    }

    /// With a key that is the same for all of a party. Big units come first, since they are the hardest to place.
    fn comer(&self, slot: Slot, maps: Maps) -> Option<((u16, i16, [i32; 2]), Comer)> {
        let (own, (map, here)) = (&self.agents[slot], self.bodies[slot].next());
        let is_underway = self.member(slot)?.rests_since.is_none() && own.has_way() && own.way.cost_left() <= IN_RANGE;
        let goes_elsewhere = || own.onward().next().is_some() || self.goes_to_start(slot);
        if !is_underway || !own.can_move() || goes_elsewhere() {
            return None;
        }
        let goal = self.goal(slot, maps)?;
        let (view, mut target) = (maps.view(map, own.unit())?, Target::default());
        target.aim_at(&goal, &view).ok().filter(|()| view.fits(here))?;
        // The way along a field may not be drawn to its end yet.
        let ends_there = self.has_place(slot)
            || own.stage == Stage::Partial
            || self.field_of(slot).is_none()
            || target.accepts(&view, own.way.end());
        let cost = self.cost_left(slot) + view.least_price(own.way.end(), target.bounds);
        ends_there.then_some((
            (map.0, -i16::from(self.bodies[slot].size), target.bounds.min.into()),
            Comer { slot, goal, cost },
        ))
    }

    /// The members are in the order of their distances.
    fn serve_party(&mut self, party: &[&Comer], view: &View, limit: u64, maps: Maps) {
        let (first, is_one_cell) = (party[0], matches!(party[0].goal, Goal::Cell(_)));
        party.iter().for_each(|comer| self.crowd.members[comer.slot].trip.has_mates = party.len() > 1);
        let end = self.agents[first.slot].way.end();
        if party.len() == 1 && !self.has_place(first.slot) && self.owner_of(first.slot, end).is_none() {
            // Alone, it claims its end when it gets there. Only a member of a formation has mates who need to know it.
            return self.set_place(first.slot, Some(end).filter(|_| self.is_in_formation(first.slot)));
        }
        let cells = goal_cells(view, &first.goal, end);
        let is_placed = |simulation: &Self, slot: Slot| {
            simulation.crowd.members[slot].place.is_some_and(|place| cells.contains(&place))
        };
        let mut unplaced: Vec<_> = party.iter().copied().filter(|comer| !is_placed(self, comer.slot)).collect();
        let Some(any) = unplaced.first().map(|comer| comer.slot) else { return };
        self.work += cells.len() as u64 * view.effort();

        let mut free = cells.iter().filter(|&&cell| self.owner_of(any, cell).is_none()).count();
        let mut waiting = unplaced.len();
        let has_room = free > 0;
        unplaced.retain(|comer| {
            // All may head for one cell until one has come to rest on it.
            let is_due = self.has_place(comer.slot)
                || !is_one_cell
                    && (comer.cost <= APPROACH || matches!(comer.goal, Goal::AnyOf(_) | Goal::NextToAny(_)));
            if is_one_cell && !self.has_place(comer.slot) {
                free = 0;
            }
            let is_served = free > 0
                && is_due
                && self.work < limit
                && self.place_at_goal(comer.slot, &cells, waiting.min(free), view, maps);
            (free, waiting) = (free - usize::from(is_served), waiting - usize::from(is_served));
            !is_served && !self.has_place(comer.slot)
        });
        let is_held = |cell: &IVec2| {
            self.owner_of(any, *cell).is_some_and(|owner| {
                let member = &self.crowd.members[owner];
                self.has_settled(owner) || member.rests_since.is_none() && member.trip.placed_at.is_some()
            })
        };
        let is_full = if is_one_cell { !has_room } else { free == 0 };
        if is_full && cells.iter().any(is_held) {
            self.place_around(&unplaced, &cells, view, limit);
        }
    }

    /// Gives an agent a free one of the cells of its goal. It leaves the nearest to those that are still to come.
    fn place_at_goal(&mut self, slot: Slot, cells: &[IVec2], comers: usize, view: &View, maps: Maps) -> bool {
        let (here, end) = (self.bodies[slot].next().1, self.agents[slot].way.end());
        let is_free = |simulation: &Self, cell| cells.contains(&cell) && simulation.owner_of(slot, cell).is_none();
        let is_alone = !cells.iter().any(|cell| cell.chebyshev_distance(end) == 1) || self.keeps_pace(slot).is_some();
        let wanted = if is_alone { 1 } else { comers };
        if wanted == 1 && is_free(self, end) {
            self.set_place(slot, Some(end));
            return true;
        }
        let (steps, is_shut_in) = Flood::with(|flood| {
            let (mut found, mut last) = (0, None::<(IVec2, u64)>);
            flood.add_source(here);
            // It looks no further than the cells that lie together with the first that it finds.
            while let Some(reached) = flood.pop()
                && found < wanted
                && flood.expanded < MOST_CELLS / 4
                && last.is_none_or(|(_, cost)| reached.cost <= cost + 4 * STRAIGHT * view.cost(reached.cell))
            {
                if is_free(self, reached.cell) {
                    (found, last) = (found + 1, Some((reached.cell, reached.cost)));
                }
                for dir in view.exits(reached.cell).filter(|_| reached.cell == here || !view.ends_move(reached.cell)) {
                    let to = reached.cell + dir.offset();
                    if let Some(toll) = self.toll(slot, to) {
                        flood.offer(
                            reached.cell,
                            dir,
                            reached.cost + view.board.prices().step(dir) * view.cost(to) + toll,
                            |_| 0,
                        );
                    }
                }
            }
            self.work += flood.expanded * (2 * EXPANSION_UNITS + cells.len() as u64 / 16) * view.effort();
            let cells = last.map(|(place, _)| flood.trail(place).collect::<Vec<_>>());
            (cells.map(|cells| steps_along(cells.into_iter().rev()).collect()), flood.expanded < MOST_CELLS / 4)
        });
        if let Some(steps) = steps {
            self.send_along(slot, steps, view);
            return true;
        }
        let may_reach = |&cell: &IVec2| {
            maps.get(self.bodies[slot].next().0)
                .is_some_and(|grid| grid.rules_out(&self.query(slot, cell.into())).is_none())
        };
        let far = cells.iter().copied().filter(|&cell| !is_shut_in && is_free(self, cell)).filter(may_reach);
        let Some(place) = far.min_by_key(|&cell| view.least_price(here, cell.into())) else { return false };
        self.send_far(slot, place);
        true
    }

    fn send_far(&mut self, slot: Slot, place: IVec2) {
        self.search_aside(slot, SideSearch { goal: place.into(), walls: Vec::new() });
        self.set_place(slot, Some(place));
    }

    /// Gives each agent that has come near enough a free cell on the rim of the crowd, on its own side if it can.
    ///
    /// The crowd grows from the goal by way of the cells that are taken, so it is all of one piece.
    fn place_around(&mut self, comers: &[&Comer], cells: &[IVec2], view: &View, limit: u64) {
        let Some(end) = comers.first().map(|first| self.agents[first.slot].way.end()) else { return };
        let is_near = |cell: IVec2| cells.len() == 1 || cell.chebyshev_distance(end) <= NEAR_END as u32;
        let comers: Vec<_> = comers.iter().filter(|comer| is_near(self.agents[comer.slot].way.end())).collect();
        let mut comers = comers.into_iter().peekable();
        Flood::with(|flood| {
            cells.iter().copied().filter(|&cell| is_near(cell)).for_each(|cell| flood.add_source(cell));
            let grow = |flood: &mut Flood, Reached { cell, cost, .. }| {
                flood.go_back_to(cell);
                for dir in view.exits(cell).within(view.entries(cell)) {
                    flood.offer(cell, dir, cost + view.board.prices().step(dir), |_| 0);
                }
            };
            // In the order of their distances.
            let mut free = Vec::<Reached>::new();
            while let Some(&&&Comer { slot, cost, .. }) = comers.peek() {
                while let Some(mut reached) = flood.pop() {
                    self.work += EXPANSION_UNITS * view.effort();
                    reached.cost += if reached.cost > 0 && is_passage(view, reached.cell) { PASSAGE_PRICE } else { 0 };
                    if view.may_end_at(reached.cell) && self.owner_of(slot, reached.cell).is_none() {
                        free.insert(free.partition_point(|other| other.cost <= reached.cost), reached);
                    } else {
                        grow(flood, reached);
                    }
                }
                let Some(&first) = free.first() else { return };
                let (here, is_held_up) = (self.bodies[slot].next().1, self.crowd.members[slot].held.is_some());
                let range = first.cost % PASSAGE_PRICE + APPROACH * (1 + u64::from(is_held_up));
                if cost > range * view.cost(first.cell) || self.work >= limit {
                    return;
                }
                let rim = first.cost + (first.cost % PASSAGE_PRICE / 4).min(RIM);
                let on_rim = 0..free.partition_point(|reached| reached.cost <= rim);
                self.work += on_rim.len() as u64;
                let nearest = on_rim.min_by_key(|&index| view.least_price(here, free[index].cell.into())).unwrap_or(0);
                let place = free.remove(nearest);
                if self.walk_to(slot, place.cell, view) {
                    grow(flood, place);
                    comers.next();
                }
            }
        });
    }

    /// Sends an agent to a place, round those that rest, unless they shut it off.
    fn walk_to(&mut self, slot: Slot, place: IVec2, view: &View) -> bool {
        let here = self.bodies[slot].next().1;
        let (steps, expanded) = Flood::with(|flood| {
            let is_found = self.search_back(slot, view, flood, place, MOST_CELLS, true);
            (is_found.then(|| steps_along(flood.trail(here)).collect()), flood.expanded)
        });
        self.work += expanded * EXPANSION_UNITS * view.effort();
        match steps {
            Some(steps) => self.send_along(slot, steps, view),
            None if expanded > MOST_CELLS => self.send_far(slot, place),
            None => return false,
        }
        true
    }
}
