//! The two plugins behind one interface, each with its default settings.

use std::time::Duration;

use bevy::{app::TaskPoolThreadAssignmentPolicy, prelude::*, time::TimeUpdateStrategy};
use bevy_gbfs::{AgentState, prelude::*};
use bevy_northstar::prelude as peer;

use crate::peers::northstar::{own_grid, position};

/// In cells a second, at 60 frames a second.
const SPEED: u32 = 6;

pub trait Stage {
    fn spawn(&mut self, cell: IVec2) -> Entity;
    fn order(&mut self, agent: Entity, goal: IVec2);
    fn let_walk(&mut self, agent: Entity);
    fn edit(&mut self, built: &[IVec2], razed: &[IVec2]);
    fn update(&mut self);
    /// How many agents stand and wait for a path.
    fn waiting(&mut self) -> usize;
}

pub fn headless(threads: usize, plugin: impl Plugin) -> App {
    let compute = TaskPoolThreadAssignmentPolicy {
        min_threads: threads,
        max_threads: threads,
        ..TaskPoolOptions::default().compute
    };
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { compute, ..default() } }),
        plugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    app.finish();
    app
}

pub struct OurStage(App);

impl OurStage {
    pub fn new(grid: &Grid, threads: usize) -> Self {
        let mut app = headless(threads, GbfsPlugin::default());
        app.insert_resource(GridMap::from(grid.clone()));
        Self(app)
    }
}

impl Stage for OurStage {
    fn spawn(&mut self, cell: IVec2) -> Entity {
        let position = self.0.world().resource::<GridMap>().cell_to_world(cell);
        self.0.world_mut().spawn((Transform::from_translation(position), Route::default())).id()
    }

    fn order(&mut self, agent: Entity, goal: IVec2) {
        self.0.world_mut().entity_mut(agent).insert(PathRequest::to(goal));
    }

    fn let_walk(&mut self, agent: Entity) {
        self.0.world_mut().entity_mut(agent).insert(FollowPath::at_speed(SPEED as f32));
    }

    fn edit(&mut self, built: &[IVec2], razed: &[IVec2]) {
        let edits = built.iter().map(|&cell| (cell, Tile::Wall)).chain(razed.iter().map(|&cell| (cell, Tile::FLOOR)));
        self.0.world_mut().resource_mut::<GridMap>().set_tiles(edits).expect("the cells are on the map");
    }

    fn update(&mut self) {
        self.0.update();
    }

    fn waiting(&mut self) -> usize {
        let (map, simulation) = (self.0.world().resource::<GridMap>(), self.0.world().resource::<GbfsSimulation>());
        let can_walk_on = |agent| {
            let next = simulation.steps_ahead_of(agent).next();
            simulation.route(agent).step().is_some() || next.is_some_and(|step| map.allows(step, &Unit::default()))
        };
        simulation
            .agents()
            .filter(|&agent| simulation.state(agent) == AgentState::Pending && !can_walk_on(agent))
            .count()
    }
}

pub struct NorthstarStage {
    app: App,
    grid: Entity,
}

#[derive(Component)]
struct Walks;

impl NorthstarStage {
    pub fn new(grid: &Grid, threads: usize) -> Self {
        let mut app = headless(threads, peer::NorthstarPlugin::<peer::OrdinalNeighborhood>::default());
        app.add_systems(Update, take_steps.after(peer::PathingSet));
        let grid = app.world_mut().spawn(own_grid::<peer::OrdinalNeighborhood>(grid)).id();
        Self { app, grid }
    }
}

/// That plugin leaves movement to the game. Each agent takes a step in every tenth frame.
fn take_steps(
    mut agents: Query<(Entity, &mut peer::AgentPos, &peer::NextPos), With<Walks>>,
    mut frame: Local<u32>,
    mut commands: Commands,
) {
    *frame += 1;
    for (agent, mut position, next) in
        agents.iter_mut().filter(|(agent, ..)| (agent.index_u32() + *frame).is_multiple_of(60 / SPEED))
    {
        position.0 = next.0;
        commands.entity(agent).remove::<peer::NextPos>();
    }
}

impl Stage for NorthstarStage {
    fn spawn(&mut self, cell: IVec2) -> Entity {
        self.app.world_mut().spawn((peer::AgentPos(position(cell)), peer::AgentOfGrid(self.grid))).id()
    }

    fn order(&mut self, agent: Entity, goal: IVec2) {
        self.app.world_mut().entity_mut(agent).insert(peer::Pathfind::new(position(goal)));
    }

    fn let_walk(&mut self, agent: Entity) {
        self.app.world_mut().entity_mut(agent).insert(Walks);
    }

    fn edit(&mut self, built: &[IVec2], razed: &[IVec2]) {
        let mut grid = self.app.world_mut().get_mut::<peer::OrdinalGrid>(self.grid).expect("the grid was spawned");
        built.iter().for_each(|&cell| grid.set_nav(position(cell), peer::Nav::Impassable));
        razed.iter().for_each(|&cell| grid.set_nav(position(cell), peer::Nav::Passable(1)));
        grid.build();
    }

    fn update(&mut self) {
        self.app.update();
    }

    fn waiting(&mut self) -> usize {
        type Unanswered = (With<peer::Pathfind>, Without<peer::Path>, Without<peer::PathfindingFailed>);
        self.app.world_mut().query_filtered::<(), Unanswered>().iter(self.app.world()).count()
    }
}
