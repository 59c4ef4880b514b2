//! Carrying data between entities and the simulation, which decides everything.
//!
//! Each exchange [reads](read) what the game has changed, lets the simulation go on until something happens,
//! [writes](write) the outcome, and then runs the observers. So these can stop or turn an agent on any cell of its
//! path, however many steps it takes in a frame.

pub(crate) mod announce;
pub(crate) mod groups;
pub(crate) mod observers;
mod orders;
mod read;
mod write;

use bevy::{
    diagnostic::{DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore},
    platform::time::Instant,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use gbfs_core::{AgentEvent, SimulationSettings, integration::Threads};

use self::{announce::Outbox, read::Reader, write::Writer};
use crate::{
    order::events::Stepped,
    world::{map::MapsMut, settings::GbfsSettings, simulation::GbfsSimulation},
};

pub(crate) const QUEUE_LENGTH: DiagnosticPath = DiagnosticPath::const_new("gbfs/queue_length");
pub(crate) const WORK: DiagnosticPath = DiagnosticPath::const_new("gbfs/work");
pub(crate) const TIME: DiagnosticPath = DiagnosticPath::const_new("gbfs/time");

/// How far an exchange takes the simulation.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Plan,
    MoveOn { are_steps_observed: bool },
    NextRounds,
}

struct ComputePool;

impl Threads for ComputePool {
    fn run(&self, most: usize, work: &(dyn Fn() + Sync)) {
        let pool = ComputeTaskPool::get_or_init(TaskPool::default);
        match pool.thread_num().min(most) {
            0 | 1 => work(),
            threads => _ = pool.scope(|scope| (0..threads).for_each(|_| scope.spawn(async { work() }))),
        }
    }
}

pub(crate) fn plan(world: &mut World) -> Result {
    let began = Instant::now();
    let (outbox, _) = world.run_system_cached_with(exchange, Phase::Plan)?;
    measure(world, &TIME, began.elapsed().as_secs_f64() * 1e3);
    outbox.deliver(world);
    Ok(())
}

pub(crate) fn follow(world: &mut World) -> Result {
    let observers = world.event_key::<Stepped>().and_then(|key| world.observers().try_get_observers(key));
    let are_steps_observed =
        observers.is_some_and(|all| all.global_observers().len() + all.entity_observers().len() > 0);
    let mut phase = Some(Phase::MoveOn { are_steps_observed });
    while let Some(present) = phase {
        let (outbox, goes_on) = world.run_system_cached_with(exchange, present)?;
        outbox.deliver(world);
        phase = goes_on.then_some(Phase::NextRounds);
    }
    let simulation = world.resource::<GbfsSimulation>();
    let (waiting, work) = (simulation.waiting(), simulation.work());
    measure(world, &QUEUE_LENGTH, waiting as f64);
    measure(world, &WORK, work as f64);
    Ok(())
}

fn measure(world: &mut World, path: &DiagnosticPath, value: f64) {
    let store = world.get_resource_mut::<DiagnosticsStore>().map(Mut::into_inner);
    if let Some(diagnostic) = store.and_then(|store| store.get_mut(path)).filter(|own| own.is_enabled) {
        diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value });
    }
}

/// Returns whether the frame needs another. It is one system for all phases, so its own writes never look changed to it.
fn exchange(
    In(phase): In<Phase>,
    mut state: ResMut<GbfsSimulation>,
    mut params: ParamSet<(Reader, MapsMut, Writer)>,
    settings: Res<GbfsSettings>,
    time: Res<Time>,
) -> (Outbox, bool) {
    let state = &mut *state;
    let mut due = params.p0().read(state);
    if phase == Phase::Plan {
        params.p2().release_fields(state);
    }

    let mut maps = params.p1();
    let mut maps = maps.by_id(&state.local_maps);
    // The simulation edits nothing that a game could draw.
    let mut grids: Vec<_> = maps.iter_mut().map(|map| Some(&mut **map.as_mut()?.bypass_change_detection())).collect();
    let core = &mut state.core;
    let mut goes_on = true;
    if phase == Phase::Plan {
        let GbfsSettings { frame_budget, guide, guide_memory } = *settings;
        core.settings = SimulationSettings { frame_budget, guide, guide_memory };
        core.plan(&mut grids, &ComputePool);
    }
    let grids: Vec<_> = grids.iter().map(Option::as_deref).collect();
    if let Phase::MoveOn { .. } = phase {
        core.move_on(&grids, time.delta());
    }
    while phase == Phase::NextRounds && goes_on && core.events().is_empty() {
        goes_on = core.next_round(&grids, &ComputePool);
    }

    if phase == (Phase::MoveOn { are_steps_observed: false }) {
        // Those that have only ended a step are written once, when they have begun the next.
        let has_news = |(_, event): &&(_, AgentEvent)| !matches!(event, AgentEvent::Stepped(_));
        due.extend(core.events().iter().filter(has_news).map(|&(agent, _)| agent));
    } else {
        due.extend(core.take_changed());
    }
    let mut writer = params.p2();
    let outbox = writer.write(state, &due);
    if let Phase::MoveOn { .. } = phase {
        writer.move_bodies(state);
    }
    (outbox, goes_on)
}
