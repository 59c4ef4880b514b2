//! Random orders, edits, spawns and despawns, for a long time.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use bevy::{app::TaskPoolThreadAssignmentPolicy, prelude::*, tasks::ComputeTaskPool};
use bevy_gbfs::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::game::{Game, Heard, Log};

/// Set in a child process to its number of threads. The compute pool is one per process.
const THREADS: &str = "GBFS_SOAK_THREADS";
const SIDE: i32 = 48;

#[test]
fn soak() {
    if let Ok(threads) = std::env::var(THREADS) {
        let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let states: Vec<_> = (0..4 * rounds).map(|seed| Soak::new(seed, threads.parse().unwrap()).run()).collect();
        return println!("\nstates {states:?}");
    }
    let [one, two] = ["1", "2"].map(|threads| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--exact", "soak::soak", "--nocapture"]).env(THREADS, threads).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).lines().find(|line| line.starts_with("states")).unwrap().to_owned()
    });
    assert_eq!(one, two);
}

struct Soak {
    game: Game,
    rng: StdRng,
    field: Entity,
    agents: Vec<Entity>,
    obstacles: Vec<Entity>,
    /// Agents whose last order has had no outcome yet.
    owed: HashSet<Entity>,
    cells: BTreeMap<Entity, IVec2>,
    hasher: DefaultHasher,
    arrivals: usize,
}

impl Soak {
    fn new(seed: u64, threads: usize) -> Self {
        let exactly = |count| TaskPoolThreadAssignmentPolicy {
            min_threads: count,
            max_threads: count,
            ..TaskPoolOptions::default().compute
        };
        let pools = TaskPoolPlugin { task_pool_options: TaskPoolOptions { compute: exactly(threads), ..default() } };
        let plugin = GbfsPlugin::default().with_frame_budget([4000, 30_000][seed as usize % 2]);
        let mut game =
            Game::without_map((MinimalPlugins.set(pools), if seed % 3 == 1 { plugin.with_guide() } else { plugin }));
        assert_eq!(ComputeTaskPool::get().thread_num(), threads);

        let mut rng = StdRng::seed_from_u64(seed);
        let grid =
            Grid::from_fn(SIDE as u32, SIDE as u32, |_| if rng.random_bool(0.2) { Tile::Wall } else { Tile::FLOOR })
                .unwrap();
        game.insert_resource(
            GridMap::from(grid).with_diagonals([Diagonals::Strict, Diagonals::Never][seed as usize / 2 % 2]),
        );
        let field = game.world_mut().spawn(SharedField::to([ivec2(5, 5), ivec2(40, 30)])).id();
        Self {
            game,
            rng,
            field,
            agents: Vec::new(),
            obstacles: Vec::new(),
            owed: default(),
            cells: default(),
            hasher: default(),
            arrivals: 0,
        }
    }

    fn run(mut self) -> u64 {
        for _ in 0..600 {
            (0..self.rng.random_range(0..6)).for_each(|_| self.act());
            self.tick();
        }
        // With no more orders or edits, the queue drains. Only a chase can go on asking.
        (0..600).for_each(|_| self.tick());
        assert!(self.owed.is_empty(), "no outcome for {:?}", self.owed);
        assert!(self.arrivals > 100, "{} arrivals", self.arrivals);
        for &agent in self.agents.iter().filter(|&&agent| self.game.world().get::<Avoidance>(agent).is_none()) {
            let is_chasing = format!("{:?}", self.game.world().get::<PathRequest>(agent)).contains("Chase");
            let state = self.game.world().get::<PathState>(agent);
            assert!(
                is_chasing || !matches!(state, Some(PathState::Pending | PathState::Found)),
                "{:?}",
                self.game.get::<Route>(agent)
            );
        }
        self.hasher.finish()
    }

    fn cell(&mut self) -> IVec2 {
        ivec2(self.rng.random_range(0..SIDE), self.rng.random_range(0..SIDE))
    }

    fn act(&mut self) {
        let (cell, agent) = (self.cell(), self.agents.choose(&mut self.rng).copied());
        match (self.rng.random_range(0..40), agent) {
            (0..5, _) | (_, None) if self.cells.values().all(|&taken| taken.chebyshev_distance(cell) > 1) => {
                let agent = self.game.spawn_at(cell.x, cell.y, FollowPath::at_speed(self.rng.random_range(3.0..7.0)));
                if self.rng.random_bool(0.4) {
                    self.game.insert(agent, Avoidance::default());
                }
                self.agents.push(agent);
                self.cells.insert(agent, cell);
            }
            (5..7, Some(agent)) => {
                self.game.world_mut().despawn(agent);
                self.agents.retain(|&other| other != agent);
                self.cells.remove(&agent);
                self.owed.remove(&agent);
            }
            (7, Some(agent)) => {
                self.game.world_mut().entity_mut(agent).remove::<PathRequest>();
                self.owed.remove(&agent);
            }
            (8, _) => self.obstacles.push(self.game.spawn_at(cell.x, cell.y, Obstacle::of_size(3, 1))),
            (9, _) if !self.obstacles.is_empty() => _ = self.game.world_mut().despawn(self.obstacles.remove(0)),
            (10, _) if self.rng.random_bool(0.1) => {
                let copy = self.game.map().clone();
                self.game.insert_resource(copy);
            }
            (11..26, _) => {
                self.game.set(cell.x, cell.y, if self.rng.random_bool(0.25) { Tile::Wall } else { Tile::FLOOR })
            }
            (_, Some(agent)) => self.order(agent, cell),
            _ => {}
        }
    }

    fn order(&mut self, agent: Entity, cell: IVec2) {
        let request = match self.rng.random_range(0..10) {
            0 => PathRequest::along(self.field),
            1 => PathRequest::chase(*self.agents.choose(&mut self.rng).unwrap(), Radius::Chebyshev(1)),
            2 => PathRequest::to(cell).with_partial().with_snap(),
            3 => PathRequest::to(Goal::NextTo(cell)).with_smoothing(),
            4 => PathRequest::to(cell).with_search(Search::Optimal).with_shortcuts(),
            5 => PathRequest::to(cell).with_priority(Priority::High),
            6 => PathRequest::to(cell).with_priority(Priority::Low),
            _ => PathRequest::to(cell),
        };
        if self.game.world().get(agent) != Some(&request) {
            self.owed.insert(agent);
        }
        self.game.insert(agent, request);
    }

    /// No agent moves a whole cell in a tick, so each cell that one enters is seen.
    fn tick(&mut self) {
        self.game.update();
        let mut held = HashSet::new();
        for (&agent, last) in &mut self.cells {
            let cell = self.game.cell(agent);
            // One that a wall was built on may walk out, through more of it.
            let was_walled_in = !self.game.map().is_open(*last);
            assert!(
                cell == *last || self.game.map().is_open(cell) || was_walled_in,
                "{agent} entered the wall at {cell}: {:?}",
                self.game.get::<Route>(agent)
            );
            assert!(
                self.game.world().get::<Avoidance>(agent).is_none() || held.insert(cell),
                "{agent} shares {cell}: {:?}",
                self.game.get::<Route>(agent)
            );
            *last = cell;
            self.game.position(agent).to_array().map(f32::to_bits).hash(&mut self.hasher);
        }
        for (agent, heard) in std::mem::take(&mut self.game.world_mut().resource_mut::<Log>().0) {
            format!("{agent} {heard:?}").hash(&mut self.hasher);
            self.arrivals += usize::from(matches!(heard, Heard::Arrived(_)));
            if matches!(heard, Heard::Found | Heard::Partial | Heard::Failed(_)) {
                self.owed.remove(&agent);
            }
        }
    }
}
