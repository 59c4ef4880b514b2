//! A scene's marchers and wanderers, with a timeline.
//!
//! They are a [`Simulation`] of their own, which advances by even ticks. A clone of it plays on exactly as it would, so a few
//! clones are all that it takes to go back to any moment.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gbfs::{
    AgentId, AgentSettings, AgentState, Formation, Group, Movement, Order, OrderOptions, Position, Simulation,
    TrafficRules, prelude::*,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{marches::March, scene::Scene, terrain::Traveller};

pub const MOST_WANDERERS: usize = 10_000;
pub const TICKS_A_SECOND: u32 = 60;
const KEYFRAME_TICKS: u32 = TICKS_A_SECOND;
/// The timeline is as long as fits in this many copies of agents, and at most two minutes.
const MOST_COPIES: usize = 100_000;
const MOST_KEYFRAMES: usize = 120;
/// The ticks for which marchers rest at either end, and after which they turn back wherever they are.
const REST: u32 = 3 * TICKS_A_SECOND / 2;
const LONGEST_MARCH: u32 = 90 * TICKS_A_SECOND;

#[derive(Resource)]
pub struct Crowd {
    march: Option<March>,
    pub members: Vec<Member>,
    now: Moment,
    /// Oldest first. There is always one.
    keyframes: Vec<Moment>,
    latest: u32,
}

pub struct Member {
    pub agent: AgentId,
    /// Those of one team look alike.
    pub team: usize,
    /// For a marcher, the two cells that it goes between.
    pub ends: Option<[IVec2; 2]>,
}

/// All that changes as the crowd plays.
#[derive(Clone)]
struct Moment {
    simulation: Simulation,
    /// The simulation may build a guide on it.
    grid: Grid,
    tick: u32,
    laps: usize,
    /// The ticks that are left of the marchers' rest, and of their march.
    rest: u32,
    patience: u32,
}

/// A few tries are enough, since there is always the next tick.
fn any_cell(grid: &Grid, rng: &mut StdRng, is_wanted: impl Fn(IVec2) -> bool) -> Option<IVec2> {
    let last = grid.bounds().max();
    (0..16).map(|_| ivec2(rng.random_range(0..=last.x), rng.random_range(0..=last.y))).find(|&cell| is_wanted(cell))
}

impl Crowd {
    pub fn of(scene: &Scene) -> Self {
        let (grid, mut rng) = (scene.grid.clone(), StdRng::seed_from_u64(0));
        let (unit, mut simulation, mut members) = (Traveller::OnFoot.unit(&grid), Simulation::default(), Vec::new());
        let mut add = |cell, team, speed, ends: Option<_>| {
            let movement =
                Movement { slowed_by_terrain: true, rounds_corners: ends.is_some(), ..Movement::at_speed(speed) };
            let (unit, avoidance) = (Some(unit.clone()), ends.map(|_| TrafficRules::default()));
            let agent = simulation.add(cell, AgentSettings { unit, movement: Some(movement), avoidance, ..default() });
            members.extend(agent.map(|agent| Member { agent, team, ends }));
        };
        let fits = |cell| grid.entry_cost(cell, &unit).is_some();
        for (number, team) in scene.march.into_iter().flat_map(March::teams).enumerate() {
            team.cells
                .into_iter()
                .filter(|&cell| fits(cell))
                .for_each(|cell| add(cell, number, 6.0, Some([cell, cell + team.distance])));
        }
        for number in 0..scene.wanderers {
            any_cell(&grid, &mut rng, fits).inspect(|&cell| add(cell, number % 3, rng.random_range(3.0..8.0), None));
        }
        let now = Moment { simulation, grid, tick: 0, laps: 0, rest: REST / 3, patience: LONGEST_MARCH };
        Self { march: scene.march, members, keyframes: vec![now.clone()], now, latest: 0 }
    }

    /// Has the crowd go on from this moment on an edited map. The timeline begins anew, since that map had no past.
    pub fn edit(&mut self, grid: &Grid) {
        let (simulation, unit) = (&mut self.now.simulation, Some(Traveller::OnFoot.unit(grid)));
        for &Member { agent, .. } in &self.members {
            let settings = simulation.agent_settings(agent).unwrap_or_default();
            _ = simulation.configure(agent, AgentSettings { unit: unit.clone(), ..settings });
        }
        self.now.grid = grid.clone();
        (self.keyframes, self.latest) = (vec![self.now.clone()], self.now.tick);
    }

    pub fn simulation(&self) -> &Simulation {
        &self.now.simulation
    }

    pub fn position(&self, member: &Member) -> Option<Position> {
        self.now.simulation.position(member.agent)
    }

    pub fn tick(&self) -> u32 {
        self.now.tick
    }

    /// The ticks that it can go back to.
    pub fn timeline(&self) -> std::ops::RangeInclusive<u32> {
        self.keyframes[0].tick..=self.latest
    }

    /// Goes to any tick, by playing on from the keyframe before it.
    pub fn seek(&mut self, tick: u32) {
        let keyframe = self.keyframes.iter().rfind(|keyframe| keyframe.tick <= tick).unwrap_or(&self.keyframes[0]);
        if !(keyframe.tick..=tick).contains(&self.now.tick) {
            self.now = keyframe.clone();
        }
        (self.now.tick..tick).for_each(|_| self.advance());
    }

    pub fn advance(&mut self) {
        self.send_marchers();
        self.send_wanderers();
        let now = &mut self.now;
        now.simulation.advance([&mut now.grid], Duration::from_secs(1) / TICKS_A_SECOND);
        now.simulation.take_events().for_each(drop);
        now.tick += 1;
        if now.tick > self.latest && now.tick.is_multiple_of(KEYFRAME_TICKS) {
            self.keyframes.push(now.clone());
            if self.keyframes.len() > MOST_KEYFRAMES.min(MOST_COPIES / self.members.len().max(1)) {
                self.keyframes.remove(0);
            }
        }
        self.latest = self.latest.max(now.tick);
    }

    fn send_marchers(&mut self) {
        let Moment { simulation, laps, rest, patience, .. } = &mut self.now;
        let marchers = self.members.iter().map_while(|member| Some((member.agent, member.ends?)));
        let left =
            if marchers.clone().any(|(agent, _)| is_on_way(simulation, agent)) { &mut *patience } else { &mut *rest };
        *left = left.saturating_sub(1);
        if *left > 0 || marchers.clone().next().is_none() {
            return;
        }
        (*laps, *rest, *patience) = (*laps + 1, REST, LONGEST_MARCH);
        let end = *laps % 2;
        let middle = marchers.clone().map(|(_, ends)| ends[end]).sum::<IVec2>() / marchers.clone().count() as i32;
        let group = Group::of(marchers.clone().map(|(agent, _)| agent), [Formation::Line, Formation::Box][end]);
        let group = Some(group.at_slowest_pace()).filter(|_| self.march == Some(March::Formation));
        for (agent, ends) in marchers {
            let options = OrderOptions { group, snap: true, ..default() };
            simulation.order(agent, Order::to(group.map_or(ends[end], |_| middle)).with_options(options));
        }
    }

    fn send_wanderers(&mut self) {
        let Moment { simulation, grid, tick, .. } = &mut self.now;
        let (unit, mut rng) = (Traveller::OnFoot.unit(grid), StdRng::seed_from_u64((*tick).into()));
        for &Member { agent, .. } in self.members.iter().filter(|member| member.ends.is_none()) {
            let Some(position) = simulation.position(agent).filter(|_| !is_on_way(simulation, agent)) else { continue };
            let region = grid.region_for(position.cell, &unit);
            let is_wanted =
                |cell| grid.region_for(cell, &unit).is_some_and(|own| region.is_none_or(|here| here == own));
            match (region, any_cell(grid, &mut rng, is_wanted)) {
                (Some(_), Some(goal)) => simulation.order(agent, Order::to(goal)),
                // It has been painted over.
                (None, Some(cell)) => simulation.set_position(agent, cell),
                (_, None) => {}
            }
        }
    }
}

fn is_on_way(simulation: &Simulation, agent: AgentId) -> bool {
    matches!(simulation.state(agent), AgentState::Pending | AgentState::Found)
}
