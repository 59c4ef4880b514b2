//! What an agent costs: in a frame, in memory, to spawn, to clone and to save.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use gbfs_core::{AgentSettings, Movement, Order, Simulation, TrafficRules};

use crate::{
    Error,
    agents::{stage::headless, stage_map},
    arena::{FRAMES_A_SECOND, SPEED, bare_frame},
    generate::{queries, shuffled_floor},
    maps::BenchMap,
    measure::{cpu_timed, mean, median, memory},
    table::{figure, heading, row, times},
};

const WALKERS: usize = 100_000;
const IN_TRAFFIC: usize = 2000;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_A_SECOND as u64);

pub fn run(maps: &[BenchMap]) -> Result<(), Error> {
    let BenchMap { name, grid, .. } = stage_map(maps)?;
    heading(&format!("The simulation on {name}, in CPU time"), &["measure", "measured", "beside", "ratio"]);
    let compare = |name: &str, own: f64, other: f64| row(name, &[figure(own), figure(other), times(own / other)]);
    let alone = |name: &str, own: f64| row(name, &[figure(own), String::new(), String::new()]);

    let (frame, bytes) = walk(grid);
    compare("a frame of 100,000 walking agents, beside bare: ms", frame / 1e3, bare_frame(WALKERS) / 1e3);
    alone("bytes for each of them, with its entity and all its components", bytes);
    compare(
        "a spawn and a despawn among 100,000 in traffic, beside 100: µs",
        turnover(grid, WALKERS),
        turnover(grid, 100),
    );

    let (mut small, mut big) = (grid.clone(), grid.clone());
    big.set_bounds(CellRect::new(grid.bounds().min(), grid.bounds().min() + 4 * grid.size().as_ivec2() - 1), |_| {
        Tile::Wall
    })?;
    let [(simulation, tick, clone), (.., on_big)] = [&mut small, &mut big].map(roll_back);
    compare("a clone of 2,000 in traffic, beside one of their ticks: µs", clone, tick);
    compare("that clone on a map of 16 times the cells, beside this map: µs", on_big, clone);

    let (bytes, saving) = cpu_timed(|| postcard::to_allocvec(&(&small, &simulation)));
    let bytes = bytes?;
    let (loaded, loading) = cpu_timed(|| postcard::from_bytes::<(Grid, Simulation)>(&bytes));
    if loaded?.1.checksum() != simulation.checksum() {
        return Err("a loaded simulation differs from the saved one".into());
    }
    alone("a save of those and their map: kB", bytes.len() as f64 / 1e3);
    alone("saving it: ms", saving / 1e3);
    alone("loading it: ms", loading / 1e3);
    Ok(())
}

fn app_on(grid: &Grid) -> App {
    let mut app = headless(2, GbfsPlugin::default());
    app.insert_resource(GridMap::from(grid.clone())).update();
    app
}

fn spawn(app: &mut App, cell: IVec2, bundle: impl Bundle) -> Entity {
    let position = app.world().resource::<GridMap>().cell_to_world(cell);
    app.world_mut().spawn((Transform::from_translation(position), bundle)).id()
}

/// The mean microseconds of a frame in the first two seconds that all walk, and the bytes for each agent then.
fn walk(grid: &Grid) -> (f64, f64) {
    let (orders, mut app) = (queries(grid, grid.bounds(), WALKERS), app_on(grid));
    let before = memory();
    // Their speeds differ, or all would end their steps in the same frames.
    for (index, order) in orders.iter().enumerate() {
        let mut follow = FollowPath::at_speed(SPEED + (index % 97) as f32 / 48.0 - 1.0);
        follow.paused = true;
        spawn(&mut app, order.start, (PathRequest::to(order.goal), follow));
    }
    app.update();
    while app.world().resource::<GbfsSimulation>().waiting() > 0 {
        app.update();
    }
    let world = app.world_mut();
    world.query::<&mut FollowPath>().iter_mut(world).for_each(|mut follow| follow.paused = false);
    (0..FRAMES_A_SECOND / 2).for_each(|_| app.update());
    let frame = mean((0..2 * FRAMES_A_SECOND).map(|_| cpu_timed(|| app.update()).1));
    (frame, (memory() - before) / WALKERS as f64)
}

/// The microseconds that a frame takes more for each agent that is despawned and spawned in it.
fn turnover(grid: &Grid, count: usize) -> f64 {
    const EACH_FRAME: usize = 100;
    let (floor, mut app) = (shuffled_floor(grid), app_on(grid));
    let add = |app: &mut App, index: usize| {
        spawn(app, floor[index % floor.len()], (FollowPath::at_speed(SPEED), Avoidance::yielding()))
    };
    let mut agents: Vec<_> = (0..count).map(|index| add(&mut app, index)).collect();
    let mut frame = |replaced: usize| {
        for (index, agent) in agents.iter_mut().enumerate().take(replaced) {
            app.world_mut().despawn(*agent);
            *agent = add(&mut app, index);
        }
        app.update();
    };
    median((0..200).map(|_| cpu_timed(|| frame(EACH_FRAME)).1 - cpu_timed(|| frame(0)).1)) / EACH_FRAME as f64
}

/// A crowd after ten seconds, and the mean microseconds of a tick and of a clone, if it is cloned before each tick.
fn roll_back(grid: &mut Grid) -> (Simulation, f64, f64) {
    let (floor, mut simulation) = (shuffled_floor(grid), Simulation::default());
    let (movement, avoidance) = (Some(Movement::at_speed(SPEED)), Some(TrafficRules::default()));
    for (&start, &goal) in floor.iter().zip(floor.iter().rev()).take(IN_TRAFFIC) {
        let agent = simulation.add(start, AgentSettings { movement, avoidance, ..default() });
        agent.into_iter().for_each(|agent| simulation.order(agent, Order::to(goal)));
    }
    let (mut copy, mut times) = (None, Vec::new());
    for _ in 0..10 * FRAMES_A_SECOND {
        let ((), clone) = cpu_timed(|| copy = Some((grid.clone(), simulation.clone())));
        let ((), tick) = cpu_timed(|| simulation.advance([&mut *grid], FRAME));
        simulation.take_events().for_each(drop);
        times.push([tick, clone]);
    }
    let [tick, clone] = [0, 1].map(|column| mean(times[5 * FRAMES_A_SECOND..].iter().map(|times| times[column])));
    (simulation, tick, clone)
}
