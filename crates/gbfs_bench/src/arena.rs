//! A headless app with agents, and a checker that sees only their `Transform`s.

use std::collections::{HashMap, HashSet};

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    Error,
    agents::stage::headless,
    measure::{cpu_timed, median},
};

pub const FRAMES_A_SECOND: usize = 60;
pub const MINUTE: usize = 60 * FRAMES_A_SECOND;
/// In cells a second.
pub const SPEED: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    /// Agents walk through each other.
    Alone,
    Yielding,
}

/// Agents are named by the order in which they were spawned.
pub struct Arena {
    app: App,
    company: Company,
    agents: Vec<(Entity, Unit)>,
    goals: Vec<IVec2>,
    /// Who covered which cell in the last checked frame.
    holders: HashMap<IVec2, usize>,
    /// The microseconds of CPU time that its frames have taken, without the checker's.
    pub cpu_time: f64,
}

#[derive(Component)]
struct Index(usize);

#[derive(Resource, Default)]
struct Arrivals(Vec<usize>);

impl Arena {
    pub fn new(grid: Grid, company: Company) -> Self {
        let mut app = headless(2, GbfsPlugin::default());
        app.insert_resource(GridMap::from(grid).with_layout(GridLayout::xy_up(1.0))).init_resource::<Arrivals>();
        app.add_observer(|on: On<Arrived>, indices: Query<&Index>, mut arrivals: ResMut<Arrivals>| {
            arrivals.0.extend(indices.get(on.entity).map(|index| index.0));
        });
        // The first update only starts the clock.
        app.update();
        Self { app, company, agents: Vec::new(), goals: Vec::new(), holders: HashMap::new(), cpu_time: 0.0 }
    }

    /// Adds an agent with no order.
    pub fn add(&mut self, anchor: IVec2, size: u32, speed: f32) -> Entity {
        let (unit, index) = (Unit::of_size(size), Index(self.agents.len()));
        let start = Transform::from_translation(self.map().anchor_to_world(anchor, &unit));
        let mut agent = self.app.world_mut().spawn((index, start, PathUnit(unit.clone()), FollowPath::at_speed(speed)));
        if self.company == Company::Yielding {
            agent.insert(Avoidance::yielding());
        }
        self.agents.push((agent.id(), unit));
        self.goals.push(anchor);
        agent.id()
    }

    pub fn spawn(&mut self, anchor: IVec2, size: u32, speed: f32, goal: IVec2) {
        self.add(anchor, size, speed);
        self.send(self.agents.len() - 1, goal);
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn send(&mut self, agent: usize, goal: IVec2) {
        self.goals[agent] = goal;
        self.app.world_mut().entity_mut(self.agents[agent].0).insert(PathRequest::to(goal));
    }

    /// Even to the goal at which it has just arrived.
    pub fn send_anew(&mut self, agent: usize, goal: IVec2) {
        self.app.world_mut().entity_mut(self.agents[agent].0).remove::<PathRequest>();
        self.send(agent, goal);
    }

    pub fn goals(&self) -> &[IVec2] {
        &self.goals
    }

    pub fn is_on_goal(&self, agent: usize) -> bool {
        self.body(agent).min() == self.goals[agent]
    }

    /// How many agents are not in a step.
    pub fn standing(&self) -> usize {
        self.agents
            .iter()
            .filter(|(entity, _)| self.app.world().get::<Route>(*entity).and_then(Route::step).is_none())
            .count()
    }

    fn map(&self) -> &GridMap {
        self.app.world().resource()
    }

    pub fn body(&self, agent: usize) -> CellRect {
        let (entity, unit) = &self.agents[agent];
        let middle =
            self.app.world().get::<Transform>(*entity).map_or(Vec2::NAN, |transform| transform.translation.xy());
        unit.footprint((middle - (unit.size() - 1) as f32 / 2.0).floor().as_ivec2())
    }

    /// Runs a frame, and returns who has arrived in it.
    pub fn frame(&mut self) -> Vec<usize> {
        self.cpu_time += cpu_timed(|| self.app.update()).1;
        std::mem::take(&mut self.app.world_mut().resource_mut::<Arrivals>().0)
    }

    /// The same, and an error if an agent with avoidance is in a wall, or has shared or swapped a cell.
    pub fn checked_frame(&mut self) -> Result<Vec<usize>, Error> {
        let arrived = self.frame();
        if self.company == Company::Alone {
            return Ok(arrived);
        }
        let (mut holders, mut taken_over) = (HashMap::with_capacity(self.holders.len()), HashSet::new());
        for (cell, agent) in
            (0..self.agents.len()).flat_map(|agent| self.body(agent).cells().map(move |cell| (cell, agent)))
        {
            if !self.map().is_open(cell) || holders.insert(cell, agent).is_some() {
                return Err(format!("agent {agent} is in a wall or on another, at {cell}").into());
            }
            if let Some(&other) = self.holders.get(&cell).filter(|&&other| other != agent) {
                taken_over.insert((agent, other));
                if taken_over.contains(&(other, agent)) {
                    return Err(format!("agents {agent} and {other} swap cells, at {cell}").into());
                }
            }
        }
        self.holders = holders;
        Ok(arrived)
    }

    /// The seconds until every agent with an order has arrived, and nobody has taken a step for a second.
    pub fn until_rest(&mut self, most_frames: usize) -> Result<f64, Error> {
        let mut last_busy = 0;
        for frame in 1..=most_frames {
            self.checked_frame()?;
            let mut states = self.app.world_mut().query::<&PathState>();
            let is_underway = states.iter(self.app.world()).any(|state| *state != PathState::Arrived);
            if is_underway || self.standing() < self.agents.len() {
                last_busy = frame;
            } else if frame - last_busy >= FRAMES_A_SECOND {
                return Ok(last_busy as f64 / FRAMES_A_SECOND as f64);
            }
        }
        Ok(f64::NAN)
    }

    /// For each agent, the frame in which it arrived on its own goal.
    pub fn until_all_arrive(mut self, most_frames: usize) -> Result<Vec<Option<usize>>, Error> {
        let mut arrivals = vec![None; self.agents.len()];
        for frame in 1..=most_frames {
            for agent in self.checked_frame()?.into_iter().filter(|&agent| self.is_on_goal(agent)) {
                arrivals[agent] = Some(frame);
            }
            if arrivals.iter().all(Option::is_some) {
                break;
            }
        }
        Ok(arrivals)
    }
}

#[derive(Component)]
struct Velocity(Vec3);

/// The microseconds of the least that a game can do with `count` entities: a system that adds a velocity to each `Transform`.
pub fn bare_frame(count: usize) -> f64 {
    let drift = |mut bodies: Query<(&mut Transform, &Velocity)>| {
        bodies.iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0);
    };
    let mut world = World::new();
    world.spawn_batch((0..count).map(|_| (Transform::default(), Velocity(Vec3::ONE))));
    median((0..200).map(|_| cpu_timed(|| world.run_system_cached(drift)).1))
}
