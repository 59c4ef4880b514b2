//! A seeded game on tiny maps that does all that a game can do to its agents, at any moment.

use std::collections::BTreeMap;

use gbfs_core::{
    AgentId, AgentSettings, AtRest, FieldId, FloorId, Formation, Goal, Grid, IVec2, MapId, Movement, Objective, Order,
    OrderOptions, Portal, Position, Radius, Reach, Smoothing, TrafficLayers, TrafficRules,
};
use glam::vec2;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use super::stage::Stage;
use crate::{
    model::{Model, Mover},
    random,
};

pub const TOP_SPEED: f32 = 8.0;
const MOST_AGENTS: usize = 9;

#[derive(Clone)]
pub struct Game {
    pub stage: Stage,
    /// One for each grid.
    pub models: Vec<Model>,
    pub movers: BTreeMap<AgentId, Mover>,
    fields: Vec<FieldId>,
}

impl Game {
    pub fn new(rng: &mut StdRng) -> Self {
        let count = *[1, 1, 2].choose(rng).unwrap();
        let models: Vec<_> = (0..count).map(|_| random::tiny_model(rng, count == 1)).collect();
        let mut stage = Stage::on(models[0].to_grid());
        if let [below, above] = &models[..] {
            stage.grids = vec![below.to_grid().with_floor(FloorId(0)), above.to_grid().with_floor(FloorId(1))];
            for portal in [Portal::two_way, Portal::one_way] {
                let [entrance, exit] = [below, above].map(|model| random::likely_open(rng, model, &Mover::plain()));
                stage.grids[0].add_portal(portal(entrance, FloorId(1), exit, rng.random_range(1..4))).unwrap();
            }
        }
        // With the smallest, searches, fields and guides go on over many frames.
        stage.sim.settings.frame_budget = *[600, 1_000_000, 1_000_000].choose(rng).unwrap();
        stage.sim.settings.guide = rng.random();
        stage.sim.settings.guide_memory = *[0, 66_000, Grid::GUIDE_MEMORY, Grid::GUIDE_MEMORY].choose(rng).unwrap();
        let mut game = Self { stage, models, movers: BTreeMap::new(), fields: Vec::new() };
        (0..rng.random_range(2..MOST_AGENTS)).for_each(|_| game.spawn(rng));
        game
    }

    /// Does something, now and then.
    pub fn act(&mut self, rng: &mut StdRng) {
        let agents: Vec<_> = self.movers.keys().copied().collect();
        let Some(&agent) = agents.choose(rng) else { return self.spawn(rng) };
        let (map, position) = (rng.random_range(0..self.models.len()), self.stage.position(agent));
        match rng.random_range(0..240) {
            0..8 => random::edit(rng, &mut self.models[map], &mut self.stage.grids[map]),
            8..12 => {
                let offset = vec2(rng.random_range(-0.35..0.35), rng.random_range(-0.35..0.35));
                self.stage.sim.set_position(agent, Position { offset, ..position });
            }
            12 => {
                if let Some(position) = self.free_place(rng, &self.movers[&agent]) {
                    self.stage.sim.set_position(agent, position);
                }
            }
            13 | 14 if agents.len() < MOST_AGENTS => self.spawn(rng),
            15 => {
                self.movers.remove(&agent);
                self.stage.sim.remove(agent);
            }
            16 => self.stage.sim.stop(agent),
            17 => {
                let settings = self.stage.sim.agent_settings(agent).unwrap();
                self.stage.sim.configure(agent, AgentSettings { movement: Some(movement(rng)), ..settings }).unwrap();
            }
            18 => {
                let goal = self.goal(rng, usize::from(position.map.0), agent);
                self.fields.push(self.stage.sim.add_field(position.map, goal, self.movers[&agent].unit()));
            }
            19 if self.fields.len() > 1 => _ = self.stage.sim.remove_field(self.fields.remove(0)),
            20..32 => {
                let order = self.order(rng, agent, &agents);
                self.stage.sim.order(agent, order);
            }
            32..35 => {
                let order = self.order(rng, agent, &agents);
                self.stage.sim.enqueue(agent, order);
            }
            35 => {
                let order = self.order(rng, agent, &agents);
                self.stage.order_all(&agents, order);
            }
            36 | 37 => {
                let members: Vec<_> = agents.sample(rng, 4).copied().collect();
                let formation =
                    *[Formation::Keep, Formation::Line, Formation::Box, Formation::Blob].choose(rng).unwrap();
                let order = self.order(rng, agent, &agents);
                self.stage.order_group(&members, formation, order);
            }
            _ => {}
        }
    }

    fn free_place(&self, rng: &mut StdRng, mover: &Mover) -> Option<Position> {
        let map = MapId(rng.random_range(0..self.models.len() as u16));
        let model = &self.models[usize::from(map.0)];
        let cell = random::likely_open(rng, model, mover);
        let is_on_it = |(&agent, other): (&AgentId, &Mover)| {
            let position = self.stage.position(agent);
            position.map == map && other.covers(position.cell).any(|own| mover.covers(cell).any(|new| new == own))
        };
        (!self.movers.iter().any(is_on_it)).then_some(Position { map, ..cell.into() })
    }

    fn spawn(&mut self, rng: &mut StdRng) {
        let has_hexes = self.models.iter().any(|model| model.hexes.is_some());
        let size = if has_hexes { 1 } else { *[1, 1, 1, 1, 2].choose(rng).unwrap() };
        let has_classes = self.models.iter().all(|model| !model.classes.is_empty());
        let mover = Mover {
            size,
            shape: self.models[0].shape.clone(),
            class: (has_classes && rng.random()).then_some(0),
            ..Mover::plain()
        };
        let team = TrafficLayers::new(1 << rng.random_range(0..2), 3);
        let avoidance = match rng.random_range(0..10) {
            0 => None,
            1 | 2 => Some(TrafficRules { at_rest: AtRest::Stands, ..Default::default() }),
            3 => Some(TrafficRules { layers: team, at_rest: AtRest::YieldsTo(team.member_of()), ..Default::default() }),
            4 => Some(TrafficRules { layers: team.squeezing_past(team.member_of()), ..Default::default() }),
            _ => Some(TrafficRules::default()),
        };
        let settings =
            AgentSettings { unit: Some(mover.unit()), movement: Some(movement(rng)), avoidance, ..Default::default() };
        if let Some(position) = self.free_place(rng, &mover) {
            self.movers.insert(self.stage.sim.add(position, settings).unwrap(), mover);
        }
    }

    /// None is a closure, which could not be saved.
    fn goal(&self, rng: &mut StdRng, map: usize, agent: AgentId) -> Goal {
        match random::goal(rng, &self.models[map], &self.movers[&agent]) {
            Goal::Matching(_) => IVec2::ZERO.into(),
            goal => goal,
        }
    }

    fn order(&self, rng: &mut StdRng, agent: AgentId, agents: &[AgentId]) -> Order {
        let map = rng.random_range(0..self.models.len());
        let goals: Vec<_> = (0..3).map(|_| self.goal(rng, map, agent)).collect();
        let reach = *[Reach::NextTo, Reach::Within(Radius::Euclidean(0)), Reach::InSight(Radius::Chebyshev(2))]
            .choose(rng)
            .unwrap();
        let objective = match (rng.random_range(0..10), self.fields.choose(rng)) {
            (0, Some(&field)) => return Objective::Field(field).into(),
            (1, _) => return Objective::Chase(*agents.choose(rng).unwrap(), reach).into(),
            (2, _) => Objective::Through(goals.into()),
            (3, _) => Objective::Patrol(goals.into()),
            _ => Objective::Goal(goals[0].clone()),
        };
        let [snap, partial, exactly, skip_unreachable, shortcuts, is_smooth] = [(); 6].map(|()| rng.random_bool(0.15));
        let (smoothing, floor) = (
            is_smooth.then(|| *[Smoothing::Body, Smoothing::Radius(0.0)].choose(rng).unwrap()),
            self.stage.grids[map].floor(),
        );
        let rest = OrderOptions::default();
        let options = OrderOptions { snap, partial, exactly, skip_unreachable, shortcuts, smoothing, floor, ..rest };
        Order::from(objective).with_options(options)
    }
}

fn movement(rng: &mut StdRng) -> Movement {
    let [rounds_corners, turns, accelerates] = [(); 3].map(|()| rng.random_bool(0.15));
    let speed = if rng.random() { 4.0 } else { rng.random_range(2.0..TOP_SPEED) };
    let (turn_rate, acceleration) = (turns.then_some(6.0), accelerates.then_some(10.0));
    Movement { rounds_corners, turn_rate, acceleration, ..Movement::at_speed(speed) }
}
