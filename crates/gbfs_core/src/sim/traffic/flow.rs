//! Leading paths round the traffic that is planned on them (after Chen, Harabor, Li and Stuckey, 2024).
//!
//! Each agent books the next steps of its path, and gives each back as it takes it. A step then costs its ground, a toll
//! for each booking that comes the other way, and a smaller one for each that leads through the cell. An agent first
//! gets the usual fast path. Only if the tolls on that are high is the booked part searched for again, cell by cell.

use glam::IVec2;

use crate::{
    geometry::{cost::STRAIGHT, direction::Dir, rect::CellRect},
    map::view::View,
    model::{cursor::Step, path::Travel},
    sim::{
        Simulation,
        body::Area,
        flood::{EXPANSION_UNITS, Flood, moves_from, steps_along},
        ids::{MapId, Slot},
        maps::Maps,
        sparse::Sparse,
    },
};

/// How many steps ahead an agent books. Traffic that is further off will have changed by the time that it gets there.
pub(in crate::sim) const HORIZON: usize = 128;
/// After this many steps, it books further and looks at the traffic again.
const INTERVAL: usize = 64;
/// The tolls for one booking that comes the other way, and for one through the same cell.
const ONCOMING: u64 = STRAIGHT / 2;
const ALONGSIDE: u64 = STRAIGHT / 10;
/// Tolls of less than this, or than an eighth of the ground's cost, are not worth a search or a change of path.
const NOTABLE: u64 = 4 * STRAIGHT;
/// A cell is a choke if it has twice this many bookings.
const BUSY: u64 = 12;
/// The weight of the search's estimate, in quarters, and the most cells that it looks at.
const WEIGHT: u64 = 6;
const MOST_CELLS: u64 = 12_000;
/// Reading a cell's bookings and agents takes twice as long as the rest of its expansion.
const TOLLED_EXPANSION_UNITS: u64 = 3 * EXPANSION_UNITS;
/// These searches have this fraction of the budget on top of it.
const BUDGET_SHARE: u64 = 8;

/// For each cell, how many booked steps leave it in each direction.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bookings(Sparse<[u16; 8]>);

/// The most that going round traffic may add to a path of this cost, in all. So it ends, however the traffic shifts.
pub(super) fn leeway_for(cost: u64) -> u64 {
    cost / 2 + 32 * STRAIGHT
}

impl Bookings {
    #[inline]
    fn change(&mut self, map: MapId, step: Step, size: u8, by: i16) {
        if step.travel == Travel::Walk {
            let (dir, overhang) = (Dir::toward(step.to - step.from).index(), i32::from(size) - 1);
            for cell in CellRect::new(step.from, step.from + overhang).cells() {
                self.0.update(map, cell, |counts| counts[dir] = counts[dir].wrapping_add_signed(by));
            }
        }
    }
}

/// The bookings on the cells that a unit covers, each counted once for each cell of its side.
#[derive(Clone, Copy)]
struct Load([u64; 8]);

impl Load {
    fn all(self) -> u64 {
        self.0.iter().sum()
    }

    /// For a step onto those cells from the direction `back`, by an agent that has this many others in its own column.
    fn toll(self, back: Dir, company: u64) -> u64 {
        let from = |turn| self.0[back.turned(turn).index()];
        ONCOMING * (2 * from(0) + from(-1) + from(1)) / 2 + ALONGSIDE * self.all().saturating_sub(company)
    }
}

impl Simulation {
    #[inline]
    fn load(&self, slot: Slot, anchor: IVec2) -> Load {
        let (area, size) = (self.area_at(slot, anchor), u64::from(self.bodies[slot].size));
        if size == 1 {
            return Load(self.crowd.bookings.0.get(area.map, anchor).map(u64::from));
        }
        let add = |sums: [u64; 8], counts: [u16; 8]| std::array::from_fn(|dir| sums[dir] + u64::from(counts[dir]));
        let sums = area.cells.cells().map(|cell| self.crowd.bookings.0.get(area.map, cell)).fold([0; 8], add);
        Load(sums.map(|sum| sum / size))
    }

    /// How many more bookings at `anchor` come toward an agent on this course than go along with it.
    pub(super) fn adverse_flow(&self, slot: Slot, anchor: IVec2, course: Dir) -> u64 {
        let load = self.load(slot, anchor);
        let around = |turn: i32| (-1..=1).map(|side| load.0[course.turned((turn + side) as _).index()]).sum::<u64>();
        around(4).saturating_sub(around(0))
    }

    /// Whether any agent means to walk across one of these cells.
    pub(in crate::sim) fn is_booked(&self, area: Area) -> bool {
        area.cells.cells().any(|cell| self.crowd.bookings.0.get(area.map, cell) != [0; 8])
    }

    /// What going round traffic has added to its path.
    pub(in crate::sim) fn leeway(&self, slot: Slot) -> u64 {
        self.member(slot).map_or(0, |member| member.trip.detoured + NOTABLE)
    }

    /// Books the steps of its path up to the horizon.
    pub(in crate::sim) fn book_ahead(&mut self, slot: Slot) {
        let (body, Some(member)) = (self.bodies[slot], self.crowd.members.get_mut(slot)) else { return };
        if body.is_in_traffic() {
            for step in self.agents[slot].way.steps().take(HORIZON).skip(member.booked.into()) {
                self.crowd.bookings.change(body.next().0, step, body.size, 1);
                member.booked += 1;
            }
        }
    }

    pub(in crate::sim) fn cancel_bookings(&mut self, slot: Slot) {
        let (body, booked) =
            (self.bodies[slot], self.member_mut(slot).map_or(0, |member| std::mem::take(&mut member.booked)));
        for step in self.agents[slot].way.steps().take(booked.into()) {
            self.crowd.bookings.change(body.next().0, step, body.size, -1);
        }
    }

    /// Call when an agent has passed a step of its path.
    #[inline]
    pub(super) fn release_booking(&mut self, slot: Slot, step: Step) {
        if let Some(member) = self.member_mut(slot).filter(|member| member.booked > 0) {
            member.booked -= 1;
            self.crowd.bookings.change(self.bodies[slot].next().0, step, self.bodies[slot].size, -1);
        }
    }

    /// How bad a choke an agent is stepping into: 0 for none, and one more for each doubling of the bookings there.
    pub(super) fn choke_ahead(&self, slot: Slot, maps: Maps) -> u8 {
        let ((map, anchor), size) = (self.bodies[slot].next(), u64::from(self.bodies[slot].size));
        let load = self.load(slot, anchor).all() / size;
        let is_corridor = || {
            maps.view(map, self.agents[slot].unit())
                .is_some_and(|view| view.exits(anchor).count() <= 2 && moves_from(&view, anchor).len() <= 2)
        };
        match (load / BUSY).checked_ilog2() {
            None | Some(0) => is_corridor().into(),
            Some(degree) => degree as u8,
        }
    }

    /// Call when an agent has begun a step.
    #[inline]
    pub(super) fn top_up_bookings(&mut self, slot: Slot) {
        let member = &mut self.crowd.members[slot];
        member.steps = member.steps.wrapping_add(1);
        if usize::from(member.steps) % INTERVAL == 0 {
            self.book_ahead(slot);
            self.look_at_traffic(slot);
        }
    }

    /// Has an agent look for a way with less traffic, when its turn comes.
    pub(super) fn look_at_traffic(&mut self, slot: Slot) {
        let may_leave_path = self.agents[slot].has_option(|options| options.is_lenient());
        if may_leave_path && !std::mem::replace(&mut self.crowd.members[slot].is_looking, true) {
            self.crowd.looking.push_back(slot);
        }
    }

    /// One after another, so that each sees what those before it have booked.
    pub(super) fn spread_flows(&mut self, maps: Maps) {
        let limit = self.work + self.settings.frame_budget / BUDGET_SHARE;
        while self.work < limit
            && let Some(slot) = self.crowd.looking.pop_front()
        {
            self.crowd.members[slot].is_looking = false;
            let (own, body) = (&self.agents[slot], &self.bodies[slot]);
            let profile = (body.is_in_traffic() && own.has_way() && own.can_move()).then(|| own.profile.clone());
            if let Some(view) = profile.as_ref().and_then(|profile| maps.view(body.next().0, profile.walker())) {
                self.go_round_traffic(slot, &view);
            }
        }
    }

    fn go_round_traffic(&mut self, slot: Slot, view: &View) {
        let (here, size) = (self.bodies[slot].next().1, u64::from(self.bodies[slot].size));
        let is_clear =
            |step: &Step| step.travel == Travel::Walk && view.fits(step.to) && view.allows_step(step.from, step.to);
        let old: Vec<_> =
            self.steps_ahead(slot).take(HORIZON).take_while(|step| view.fits(here) && is_clear(step)).collect();
        let Some(end) = old.last().map(|last| last.to) else { return };
        self.work += old.len() as u64 * size * size;
        let ground = |steps: &[Step]| view.lay(here, steps.iter().copied()).last().map_or(0, |last| last.cost.0);
        // Those in its own column are not in its way, or no formation would keep its shape.
        let company = self.load(slot, here).all().max(size);
        let tolls = |simulation: &Self, company| -> u64 {
            old.iter().map(|step| simulation.load(slot, step.to).toll(Dir::toward(step.from - step.to), company)).sum()
        };
        let old_ground = ground(&old);
        let notable = NOTABLE.max(old_ground / 8);
        if tolls(self, company) < notable {
            return;
        }

        self.cancel_bookings(slot);
        let company = self.load(slot, here).all();
        let old_cost = old_ground + tolls(self, company);
        let (new, expanded) = Flood::with(|flood| {
            let cost = self.search_flow(slot, view, flood, end, company).filter(|&cost| cost + notable / 2 < old_cost);
            (cost.map(|_| steps_along(flood.trail(here)).collect::<Vec<_>>()), flood.expanded)
        });
        self.work += expanded * TOLLED_EXPANSION_UNITS * view.effort() * size;
        let extra = new.as_ref().map_or(0, |new| ground(new).saturating_sub(old_ground));
        let trip = &mut self.crowd.members[slot].trip;
        match new.filter(|_| trip.detoured + extra <= trip.leeway) {
            Some(new) => {
                (trip.detoured, trip.nearest) = (trip.detoured + extra, None);
                self.skip_steps(slot, old.len());
                self.splice(slot, new, view);
            }
            None => self.book_ahead(slot),
        }
    }

    /// Weighted A* backward from `end`. Returns the cost from where the agent is.
    fn search_flow(&self, slot: Slot, view: &View, flood: &mut Flood, end: IVec2, company: u64) -> Option<u64> {
        let (here, prices, lowest) = (self.bodies[slot].next().1, view.board.prices(), view.lowest_prices());
        let estimate = |cell| lowest.between(view.board.hexes, cell, here.into()) * WEIGHT / 4;
        flood.add_source(end);
        while let Some(reached) = flood.pop().filter(|_| flood.expanded < MOST_CELLS) {
            let cell = reached.cell;
            if cell == here {
                return Some(reached.cost);
            }
            let resting = if cell == end { Some(0) } else { self.toll(slot, cell).filter(|_| !view.ends_move(cell)) };
            if let Some(resting) = resting {
                let (prices, load) = (prices.times(view.cost(cell)), self.load(slot, cell));
                for dir in view.entries(cell) {
                    flood.offer(
                        cell,
                        dir,
                        reached.cost + prices.step(dir) + resting + load.toll(dir, company),
                        estimate,
                    );
                }
            }
        }
        None
    }
}
