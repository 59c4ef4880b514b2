//! A small game to drive.

use std::time::Duration;

use bevy::{diagnostic::DiagnosticsStore, prelude::*, time::TimeUpdateStrategy};
use bevy_gbfs::prelude::*;

/// An event, as a test compares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    Found,
    Partial,
    Failed(RequestError),
    Arrived(IVec2),
    Blocked,
}

pub const UNREACHABLE: RequestError = RequestError::Search(Failure::Unreachable);

#[derive(Resource, Default)]
pub struct Log(pub Vec<(Entity, Heard)>);

#[derive(Deref, DerefMut)]
pub struct Game(pub App);

/// A 4-way map from rows split by `/`, with cells of 16.
pub fn map(rows: &str) -> GridMap {
    GridMap::from_ascii(&rows.replace('/', "\n")).unwrap().with_diagonals(Diagonals::Never).with_cell_size(16.0)
}

/// A corridor that winds from (0, 0) to the last row.
pub fn winding(side: u32) -> GridMap {
    let is_wall = |cell: IVec2| cell.y % 2 == 1 && cell.x != if cell.y % 4 == 1 { side as i32 - 1 } else { 0 };
    walled(side, side, is_wall)
}

/// Four cells a second.
pub fn strolling() -> FollowPath {
    FollowPath::at_speed(4.0)
}

/// A map of this size with strict diagonals and cells of 1.
pub fn walled(width: u32, height: u32, is_wall: impl Fn(IVec2) -> bool) -> GridMap {
    Grid::from_fn(width, height, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap().into()
}

/// One step a tick.
pub fn walking() -> FollowPath {
    FollowPath::at_speed(8.0)
}

impl Game {
    pub fn new(map: GridMap) -> Self {
        Self::with(GbfsPlugin::default(), map)
    }

    /// A game as most are played: strict diagonals, and 60 frames a second.
    pub fn real_time(rows: &str) -> Self {
        Self::real_time_on(map(rows).with_diagonals(Diagonals::Strict))
    }

    pub fn real_time_on(map: GridMap) -> Self {
        let mut game = Self::new(map);
        game.set_tick(1.0 / 60.0);
        game
    }

    /// Runs until `is_done`, and returns the seconds that took. Fails if it takes more than `seconds`.
    #[track_caller]
    pub fn until(&mut self, seconds: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        let began = self.seconds();
        while !is_done(self) {
            assert!(self.seconds() - began <= seconds, "it is not done after {seconds} s");
            self.update();
        }
        self.seconds() - began
    }

    #[track_caller]
    pub fn until_arrival(&mut self, seconds: f32, agent: Entity) -> f32 {
        self.until(seconds, |game| game.state(agent) == PathState::Arrived)
    }

    pub fn seconds(&self) -> f32 {
        self.world().resource::<Time>().elapsed_secs()
    }

    pub fn with(plugin: GbfsPlugin, map: GridMap) -> Self {
        let mut game = Self::without_map((MinimalPlugins, plugin));
        game.insert_resource(map);
        game
    }

    /// A tick is an eighth of a second.
    pub fn without_map<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins(plugins)
            .init_resource::<Log>()
            .add_observer(|on: On<PathFound>, mut log: ResMut<Log>| {
                log.0.push((on.entity, if on.is_partial { Heard::Partial } else { Heard::Found }));
            })
            .add_observer(|on: On<PathFailed>, mut log: ResMut<Log>| {
                log.0.push((on.entity, Heard::Failed(on.error.clone())))
            })
            .add_observer(|on: On<Arrived>, mut log: ResMut<Log>| log.0.push((on.entity, Heard::Arrived(on.cell))))
            .add_observer(|on: On<Blocked>, mut log: ResMut<Log>| log.0.push((on.entity, Heard::Blocked)));
        app.finish();
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(60));
        let mut game = Self(app);
        game.set_tick(0.125);
        // The first update only starts the clock.
        game.update();
        game
    }

    pub fn set_tick(&mut self, seconds: f32) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    pub fn map(&self) -> &GridMap {
        self.world().resource()
    }

    pub fn map_mut(&mut self) -> Mut<'_, GridMap> {
        self.world_mut().resource_mut()
    }

    pub fn set(&mut self, x: i32, y: i32, tile: Tile) {
        self.map_mut().set_tile(ivec2(x, y), tile).unwrap();
    }

    pub fn spawn_at(&mut self, x: i32, y: i32, bundle: impl Bundle) -> Entity {
        let position = self.map().cell_to_world(ivec2(x, y));
        self.world_mut().spawn((Transform::from_translation(position), bundle)).id()
    }

    /// Spawns an entity that covers `size` x `size` cells from `anchor` on.
    pub fn spawn_sized(&mut self, anchor: IVec2, size: u32, bundle: impl Bundle) -> Entity {
        let position = self.map().anchor_to_world(anchor, &Unit::of_size(size));
        self.world_mut().spawn((Transform::from_translation(position), PathUnit(Unit::of_size(size)), bundle)).id()
    }

    pub fn put(&mut self, entity: Entity, x: i32, y: i32) {
        let position = self.map().cell_to_world(ivec2(x, y));
        self.insert(entity, Transform::from_translation(position));
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    pub fn state(&self, entity: Entity) -> PathState {
        self.get::<PathState>(entity).clone()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub fn cell(&self, entity: Entity) -> IVec2 {
        self.map().world_to_cell(self.position(entity)).unwrap()
    }

    pub fn cost(&self, entity: Entity) -> f64 {
        self.get::<Route>(entity).path().unwrap().cost().in_cells()
    }

    /// An entity's events since the last time they were asked for.
    pub fn heard(&mut self, entity: Entity) -> Vec<Heard> {
        let mut log = self.world_mut().resource_mut::<Log>();
        log.0.extract_if(.., |(of, _)| *of == entity).map(|(_, heard)| heard).collect()
    }

    pub fn last_work(&self) -> f64 {
        self.world().resource::<DiagnosticsStore>().get_measurement(&GbfsPlugin::WORK).unwrap().value
    }
}
