//! Random orders, edits, spawns and despawns, for a long time.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use bevy::{app::TaskPoolThreadAssignmentPolicy, prelude::*, tasks::ComputeTaskPool};
use bevy_gbfs::{Destination, Formation, prelude::*};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::game::{Game, Heard, Log};

/// Set in a child process to its number of threads. The compute pool is one per process.
const THREADS: &str = "GBFS_SOAK_THREADS";
const SIDE: i32 = 48;

#[test]
fn soak() {
    if let Ok(threads) = std::env::var(THREADS) {
        let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let states: Vec<_> = (0..4 * rounds).map(|seed| run_twins(seed, threads.parse().unwrap())).collect();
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

/// Plays one game on two peers, compares them in every tick, and returns a hash of all ticks.
fn run_twins(seed: u64, threads: usize) -> u64 {
    let mut twins = [Peer::Plain, Peer::Cluttered].map(|peer| Soak::new(seed, threads, peer));
    let mut hasher = DefaultHasher::new();
    // In the second half there are no more orders or edits, and the queue drains.
    for tick in 0..1200 {
        let [plain, cluttered] = twins.each_mut().map(|soak| {
            if tick < 600 {
                (0..soak.rng.random_range(0..6)).for_each(|_| soak.act());
            }
            soak.tick()
        });
        assert_eq!(plain, cluttered, "seed {seed}, tick {tick}");
        plain.hash(&mut hasher);
    }
    twins.iter().for_each(Soak::check_end);
    hasher.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Peer {
    Plain,
    /// Its entities have other ids and extra components, so its queries list them in another order.
    Cluttered,
}

#[derive(Component)]
struct Clutter<const KIND: u8>;

struct Soak {
    game: Game,
    peer: Peer,
    rng: StdRng,
    /// For the clutter alone.
    own_rng: StdRng,
    field: Entity,
    agents: Vec<Entity>,
    /// The cell of each.
    cells: Vec<IVec2>,
    obstacles: Vec<Entity>,
    /// Agents whose last order has had no outcome yet.
    owed: HashSet<Entity>,
    arrivals: usize,
}

impl Soak {
    fn new(seed: u64, threads: usize, peer: Peer) -> Self {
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
        if seed % 3 == 1 {
            // Or else the peer that has been in the lobby for longer would have more of it.
            game.map_mut().build_guide();
        }
        let mut own_rng = StdRng::seed_from_u64(!seed);
        if peer == Peer::Cluttered {
            let mut spare: Vec<_> = (0..3000).map(|_| game.world_mut().spawn_empty().id()).collect();
            // It has been in the lobby for longer, and has previewed a path there.
            game.world_mut().entity_mut(spare[0]).insert(Route::default());
            game.ticks(37);
            spare.shuffle(&mut own_rng);
            spare.into_iter().for_each(|entity| _ = game.world_mut().despawn(entity));
        }
        let field = game.world_mut().spawn(SharedField::to([ivec2(5, 5), ivec2(40, 30)])).id();
        Self {
            game,
            peer,
            rng,
            own_rng,
            field,
            agents: Vec::new(),
            obstacles: Vec::new(),
            owed: default(),
            cells: default(),
            arrivals: 0,
        }
    }

    fn check_end(&self) {
        assert!(self.owed.is_empty(), "no outcome for {:?}", self.owed);
        assert!(self.arrivals > 100, "{} arrivals", self.arrivals);
        for &agent in self.agents.iter().filter(|&&agent| self.game.world().get::<Avoidance>(agent).is_none()) {
            let destination = self.game.world().get(agent).map(PathRequest::destination);
            let is_endless = matches!(destination, Some(Destination::Chase(..) | Destination::Patrol(_)));
            let state = self.game.world().get::<PathState>(agent);
            assert!(
                is_endless || !matches!(state, Some(PathState::Pending | PathState::Found)),
                "{:?}",
                self.game.get::<Route>(agent)
            );
        }
    }

    fn cell(&mut self) -> IVec2 {
        ivec2(self.rng.random_range(0..SIDE), self.rng.random_range(0..SIDE))
    }

    fn act(&mut self) {
        let (cell, agent) = (self.cell(), self.agents.choose(&mut self.rng).copied());
        match (self.rng.random_range(0..40), agent) {
            (0..5, _) | (_, None) if self.cells.iter().all(|&taken| taken.chebyshev_distance(cell) > 1) => {
                let agent = self.game.spawn_at(cell.x, cell.y, FollowPath::at_speed(self.rng.random_range(3.0..7.0)));
                if self.rng.random_bool(0.6) {
                    self.game
                        .insert(agent, if self.rng.random() { Avoidance::default() } else { Avoidance::yielding() });
                }
                self.agents.push(agent);
                self.cells.push(cell);
            }
            (5..7, Some(agent)) => {
                self.game.world_mut().despawn(agent);
                self.cells.remove(self.agents.iter().position(|&other| other == agent).unwrap());
                self.agents.retain(|&other| other != agent);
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
            (26, _) => {
                let mut members: Vec<_> = self.agents.sample(&mut self.rng, 5).copied().collect();
                self.clutter_order(&mut members);
                self.game
                    .world_mut()
                    .spawn(GroupOrder::new(members, cell).in_formation(Formation::Box).at_slowest_pace());
            }
            // Several queue for one cell.
            (27, _) => {
                let mut members: Vec<_> = self.agents.sample(&mut self.rng, 6).copied().collect();
                self.clutter_order(&mut members);
                members.into_iter().for_each(|agent| self.game.insert(agent, PathRequest::to(cell)));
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
            7 => PathRequest::patrol([cell, self.cell()]),
            _ => PathRequest::to(cell),
        };
        if self.game.world().get(agent) != Some(&request) {
            self.owed.insert(agent);
        }
        self.game.insert(agent, request);
    }

    /// A game's own query lists a selection in any order.
    fn clutter_order(&mut self, agents: &mut [Entity]) {
        if self.peer == Peer::Cluttered {
            agents.shuffle(&mut self.own_rng);
        }
    }

    fn clutter(&mut self) {
        for &entity in [&self.agents, &self.obstacles].map(|all| all.choose(&mut self.own_rng)).iter().flatten() {
            let mut entity = self.game.world_mut().entity_mut(*entity);
            match self.own_rng.random_range(0..3) {
                0 => entity.insert(Clutter::<0>),
                1 => entity.insert(Clutter::<1>),
                _ => entity.remove::<(Clutter<0>, Clutter<1>)>(),
            };
        }
    }

    /// Returns all positions and events. No agent moves a whole cell in a tick, so each cell that one enters is seen.
    fn tick(&mut self) -> Vec<String> {
        if self.peer == Peer::Cluttered {
            self.clutter();
        }
        self.game.update();
        let (mut held, mut seen) = (HashSet::new(), Vec::new());
        for (&agent, last) in self.agents.iter().zip(&mut self.cells) {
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
            seen.push(self.game.position(agent).to_string());
        }
        for (agent, heard) in std::mem::take(&mut self.game.world_mut().resource_mut::<Log>().0) {
            let name = |entity| self.agents.iter().position(|&agent| agent == entity);
            seen.push(match heard {
                Heard::Failed(RequestError::TargetGone(_)) => format!("{:?} has lost its target", name(agent)),
                _ => format!("{:?} {heard:?}", name(agent)),
            });
            self.arrivals += usize::from(matches!(heard, Heard::Arrived(_)));
            if matches!(heard, Heard::Found | Heard::Partial | Heard::Failed(_)) {
                self.owed.remove(&agent);
            }
        }
        seen
    }
}
