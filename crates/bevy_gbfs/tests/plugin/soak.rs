//! Random orders, edits, spawns and despawns, for a long time.

use std::{collections::HashSet, process::Command};

use bevy::{app::TaskPoolThreadAssignmentPolicy, prelude::*, tasks::ComputeTaskPool};
use bevy_gbfs::{Destination, FloorId, Formation, Portal, prelude::*};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::{
    checker::body,
    game::{Game, Heard, Log},
};

/// Set in a child process to its number of threads. The compute pool is one per process.
const THREADS: &str = "GBFS_SOAK_THREADS";
const SIDE: i32 = 48;
/// The checksums of all ticks of the first four seeds, which are the same on every machine.
///
/// If a change to how agents play is meant, pin the new value, and raise `REVISION` in the core's `model/snapshot.rs`.
const PINNED: u64 = 4_632_176_052_604_620_003;

#[test]
fn soak() {
    if let Ok(threads) = std::env::var(THREADS) {
        let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let states: Vec<_> = (0..4 * rounds).map(|seed| run_twins(seed, threads.parse().unwrap())).collect();
        assert_eq!(states[..4].iter().copied().fold(0, mix), PINNED, "the game plays otherwise than it did");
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

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Plays one game on two peers, compares them in every tick, and returns a hash of all ticks.
fn run_twins(seed: u64, threads: usize) -> u64 {
    let mut twins = [Peer::Plain, Peer::Cluttered].map(|peer| Soak::new(seed, threads, peer));
    let mut hash = 0;
    // In the second half there are no more orders or edits, and the queue drains.
    for tick in 0..1200 {
        let [plain, cluttered] = twins.each_mut().map(|soak| {
            if tick < 600 {
                (0..soak.rng.random_range(0..6)).for_each(|_| soak.act());
            }
            soak.tick()
        });
        assert_eq!(plain, cluttered, "seed {seed}, tick {tick}");
        hash = mix(hash, plain.0);
    }
    twins.iter().for_each(Soak::check_end);
    hash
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
    /// Whether each is on the upper floor, and the cells that it covers.
    bodies: Vec<(bool, CellRect)>,
    upstairs: Entity,
    obstacles: Vec<Entity>,
    /// Agents whose last order has had no outcome yet.
    owed: HashSet<Entity>,
    arrivals: usize,
    climbs: usize,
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
        let floors = [0, 1].map(|floor| {
            let tile = |_| if rng.random_bool(0.15) { Tile::Wall } else { Tile::FLOOR };
            let grid = Grid::from_fn(SIDE as u32, SIDE as u32, tile).unwrap().with_floor(FloorId(floor));
            let layout = GridLayout::xy(1.0).with_origin(Vec3::Z * floor as f32);
            let rule = [Diagonals::Strict, Diagonals::Never][seed as usize / 2 % 2];
            let mut map = GridMap::from(grid).with_diagonals(rule).with_layout(layout);
            for stair in [ivec2(10, 10), ivec2(30, 35)] {
                map.fill(CellRect::new(stair - 1, stair + 2), Tile::FLOOR).unwrap();
                if floor == 0 {
                    map.add_portal(Portal::two_way(stair, FloorId(1), stair, 2)).unwrap();
                }
            }
            if seed % 3 == 1 {
                // Or else the peer that has been in the lobby for longer would have more of it.
                map.build_guide();
            }
            map
        });
        let [ground, upstairs] = floors;
        game.insert_resource(ground);
        let upstairs = game.world_mut().spawn(LocalMap(upstairs)).id();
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
            bodies: default(),
            upstairs,
            arrivals: 0,
            climbs: 0,
        }
    }

    fn check_end(&self) {
        assert!(self.owed.is_empty(), "no outcome for {:?}", self.owed);
        assert!(self.arrivals > 50 && self.climbs > 0, "{} arrivals, {} climbs", self.arrivals, self.climbs);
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
            (0..5, _) | (_, None) if self.bodies.iter().all(|(_, taken)| cell.chebyshev_distance(taken.min()) > 2) => {
                let (size, speed) = (1 + u32::from(self.rng.random_bool(0.15)), self.rng.random_range(3.0..7.0));
                let agent = self.game.spawn_sized(cell, size, FollowPath::at_speed(speed));
                if self.rng.random_bool(0.6) {
                    self.game.insert(agent, if self.rng.random() { Avoidance::firm() } else { Avoidance::yielding() });
                }
                self.agents.push(agent);
                self.bodies.push((false, body(&self.game, agent)));
            }
            (5..7, Some(agent)) => {
                self.game.world_mut().despawn(agent);
                self.bodies.remove(self.agents.iter().position(|&other| other == agent).unwrap());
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
        let request = match self.rng.random_range(0..13) {
            0 => PathRequest::along(self.field),
            1 => PathRequest::chase(*self.agents.choose(&mut self.rng).unwrap(), Radius::Chebyshev(1)),
            2 => PathRequest::to(cell).with_partial().with_snap(),
            3 => PathRequest::to(Goal::NextTo(cell)).with_smoothing(),
            4 => PathRequest::to(cell).with_search(Search::Optimal).with_shortcuts(),
            5 => PathRequest::to(cell).with_priority(Priority::High),
            6 => PathRequest::to(cell).with_priority(Priority::Low),
            7 => PathRequest::patrol([cell, self.cell()]),
            8 | 9 => PathRequest::to(cell).on_floor(FloorId(self.rng.random_range(0..2))),
            10 => PathRequest::to(cell).then(PathRequest::to(self.cell())),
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

    /// Returns the checksum, and all positions and events. No agent moves a whole cell in a tick, so each step is seen.
    fn tick(&mut self) -> (u64, Vec<String>) {
        if self.peer == Peer::Cluttered {
            self.clutter();
        }
        self.game.update();
        let (mut held, mut seen) = (HashSet::new(), Vec::new());
        for (&agent, last) in self.agents.iter().zip(&mut self.bodies) {
            let (world, cells) = (self.game.world(), body(&self.game, agent));
            let is_upstairs = world.get::<OnMap>(agent).is_some();
            let map = if is_upstairs { &self.game.get::<LocalMap>(self.upstairs).0 } else { self.game.map() };
            let is_open = |cells: CellRect| cells.cells().all(|cell| map.is_open(cell));
            // One that a wall was built on may walk out, through more of it.
            assert!(is_open(cells) || !is_open(last.1), "{agent} entered the wall at {cells:?}");
            let may_share = world.get::<Avoidance>(agent).is_none();
            assert!(
                may_share || cells.cells().all(|cell| held.insert((is_upstairs, cell))),
                "{agent} shares {cells:?}"
            );
            self.climbs += usize::from(is_upstairs != last.0);
            *last = (is_upstairs, cells);
            seen.push(self.game.position(agent).to_string());
        }
        for (agent, heard) in std::mem::take(&mut self.game.world_mut().resource_mut::<Log>().0) {
            let name = |entity| self.agents.iter().position(|&agent| agent == entity);
            seen.push(match heard {
                Heard::Failed(
                    RequestError::TargetGone(_) | RequestError::UnitNotOfField(_) | RequestError::NoField(_),
                ) => {
                    format!("{:?} has failed for another entity", name(agent))
                }
                _ => format!("{:?} {heard:?}", name(agent)),
            });
            self.arrivals += usize::from(matches!(heard, Heard::Arrived(_)));
            if matches!(heard, Heard::Found | Heard::Partial | Heard::Failed(_)) {
                self.owed.remove(&agent);
            }
        }
        (self.game.world().resource::<GbfsSimulation>().checksum(), seen)
    }
}
