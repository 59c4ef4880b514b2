//! All that the peers play in step. A test runs it with no window.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_gbfs::{Formation, Reach, prelude::*};
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount, prelude::*};

/// A player's input is the cell that they have clicked in this frame.
type Config = GgrsConfig<Option<[i32; 2]>>;

const LEVEL: &str = "
    ...........#............
    ...........#............
    ........................
    ...........#....###.....
    ...........#............
    ...........#............
    ........................
    ........................
    ...........#............
    ...........#....###.....
    ........................
    ...........#............";
const DOOR: IVec2 = ivec2(11, 2);

/// The click that the local player has made since the last frame.
#[derive(Resource, Default)]
pub struct Click(pub Option<IVec2>);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Rollback)]
pub enum Role {
    Soldier,
    Hunter,
    Creep,
    Boulder,
}

/// A `SyncTest` session rolls back by `check_distance` frames in every frame, and compares what comes of that.
pub fn add_to(app: &mut App, check_distance: usize) -> Result {
    let session = SessionBuilder::<Config>::new().with_num_players(1)?.with_check_distance(check_distance);
    app.add_plugins((GgrsPlugin::<Config>::default(), GbfsPlugin::default().with_rollback()))
        .rollback_component_with_copy::<Role>()
        .insert_resource(Session::SyncTest(session.add_player(PlayerType::Local, 0)?.start_synctest_session()?))
        .insert_resource(GridMap::from_ascii(LEVEL)?.with_cell_size(48.0).centered())
        .init_resource::<Click>()
        .add_systems(Startup, set_up)
        .add_systems(ReadInputs, read_input)
        .add_systems(GgrsSchedule, (obey, send_creeps, change_map).chain().before(GbfsSystems::Prepare))
        .add_observer(|arrived: On<Arrived>, roles: Query<&Role>, mut commands: Commands| {
            if roles.get(arrived.entity) == Ok(&Role::Creep) {
                commands.entity(arrived.entity).despawn();
            }
        });
    Ok(())
}

fn unit(map: &GridMap, cell: IVec2, role: Role, speed: f32) -> impl Bundle {
    (role, Transform::from_translation(map.cell_to_world(cell)), FollowPath::at_speed(speed), Avoidance::default())
}

fn set_up(mut commands: Commands, map: Res<GridMap>) {
    commands.spawn(SharedField::to(ivec2(0, 0)));
    commands.spawn(unit(&map, ivec2(14, 0), Role::Hunter, 3.0));
    for cell in CellRect::new(ivec2(2, 4), ivec2(6, 9)).cells() {
        commands.spawn(unit(&map, cell, Role::Soldier, 5.0));
    }
}

fn read_input(mut commands: Commands, players: Res<LocalPlayers>, mut click: ResMut<Click>) {
    let input = click.0.take().map(|cell| cell.to_array());
    commands
        .insert_resource(LocalInputs::<Config>(HashMap::from_iter(players.0.iter().map(|&player| (player, input)))));
}

fn with_role(roles: &Query<(Entity, &Role)>, wanted: Role) -> Vec<Entity> {
    roles.iter().filter(|(_, role)| **role == wanted).map(|(entity, _)| entity).collect()
}

fn obey(mut commands: Commands, inputs: Res<PlayerInputs<Config>>, roles: Query<(Entity, &Role)>) {
    for cell in inputs.iter().filter_map(|(input, _)| *input) {
        commands
            .spawn(GroupOrder::new(with_role(&roles, Role::Soldier), IVec2::from(cell)).in_formation(Formation::Box));
    }
}

fn send_creeps(
    mut commands: Commands,
    frame: Res<RollbackFrameCount>,
    map: Res<GridMap>,
    field: Single<Entity, With<SharedField>>,
    roles: Query<(Entity, &Role)>,
) {
    if frame.0 % 40 == 1 {
        let creep = unit(&map, ivec2(23, frame.0 / 40 % 12), Role::Creep, 7.0);
        let creep = commands.spawn((creep, PathRequest::along(*field))).id();
        for hunter in with_role(&roles, Role::Hunter) {
            commands.entity(hunter).queue(Enqueue(PathRequest::chase(creep, Reach::NextTo)));
        }
    }
}

fn change_map(
    mut commands: Commands,
    frame: Res<RollbackFrameCount>,
    mut map: ResMut<GridMap>,
    roles: Query<(Entity, &Role)>,
) -> Result {
    if frame.0 % 150 == 0 {
        let door = if map.is_open(DOOR) { Tile::Wall } else { Tile::FLOOR };
        map.set_tile(DOOR, door)?;
    }
    if frame.0 % 100 == 50 {
        with_role(&roles, Role::Boulder).into_iter().for_each(|boulder| commands.entity(boulder).despawn());
        let position = Transform::from_translation(map.cell_to_world(ivec2(13, frame.0 / 20 % 12)));
        commands.spawn((Role::Boulder, position, Obstacle::default()));
    }
    Ok(())
}
