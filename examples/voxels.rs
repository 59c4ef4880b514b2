//! A world of blocks, with a hill, a cave and a bridge. The walker is two blocks tall, climbs one and drops three.

mod shared;

use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use bevy_gbfs::{Block, Locomotion, prelude::*};
use shared::{Cursor, ORANGE, YELLOW};

/// Columns, rows and levels. A grid counts height as z, which the layout turns into the world's y.
const SIZE: UVec3 = uvec3(18, 12, 9);

/// The cube of a block.
#[derive(Component)]
struct Cube(IVec3);

fn block_at(at: IVec3) -> Block {
    let hill = (at.x - 1).clamp(0, 4) * i32::from(at.x < 9 && at.y < 7);
    let is_cave = at.x == 7 && (1..3).contains(&at.z) && at.y > 1;
    let is_bridge = at.y == 3 && at.z == 4 && (9..14).contains(&at.x);
    let is_tower = (14..17).contains(&at.x) && (2..5).contains(&at.y) && at.z <= 4;
    if at.z <= hill && !is_cave || is_bridge || is_tower { Block::Solid } else { Block::Air }
}

fn main() -> Result {
    let grid = Grid::from_voxels(SIZE, Locomotion::walking(2, 1, 3), block_at)?;
    shared::windowed_app("bevy_gbfs: voxels")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(GridMap::from(grid).with_layout(GridLayout::xz(1.0)).centered())
        .add_systems(Startup, spawn)
        .add_systems(Update, (walk_or_mine, draw_path))
        .add_observer(|arrived: On<Arrived>, map: Res<GridMap>| info!("arrived at {}", map.position_of(arrived.cell)))
        .run();
    Ok(())
}

fn spawn(
    mut commands: Commands,
    map: Res<GridMap>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Transform::from_xyz(2.0, 15.0, 19.0).looking_at(Vec3::Y * 2.0, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(-1.0, 3.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn(shared::caption("Click a block to walk onto it. Right-click to mine it."));

    // A cell's position is at the feet of whoever stands in it.
    let cube = meshes.add(Cuboid::from_length(0.97).mesh().build().translated_by(Vec3::Y * 0.5));
    let colours: Vec<_> =
        (0..SIZE.z).map(|level| materials.add(Color::hsl(130.0 - 22.0 * level as f32, 0.3, 0.32))).collect();
    for at in map.cells().map(|cell| map.position_of(cell)).filter(|&at| map.block(at) == Some(Block::Solid)) {
        let place = Transform::from_translation(map.cell_to_world(map.cell_at(at)));
        commands.spawn((Cube(at), Mesh3d(cube.clone()), MeshMaterial3d(colours[at.z as usize].clone()), place));
    }
    commands.spawn((
        Mesh3d(meshes.add(Capsule3d::new(0.35, 1.1).mesh().build().translated_by(Vec3::Y * 0.9))),
        MeshMaterial3d(materials.add(ORANGE)),
        Transform::from_translation(map.cell_to_world(map.cell_at(ivec3(12, 9, 1)))),
        FollowPath::at_speed(6.0),
    ));
}

fn walk_or_mine(
    mut commands: Commands,
    mut map: ResMut<GridMap>,
    walker: Single<Entity, With<FollowPath>>,
    cubes: Query<(Entity, &Cube, &Transform)>,
    cursor: Cursor,
) -> Result {
    let Some((button, ray)) = cursor.buttons.get_just_pressed().next().zip(cursor.ray()) else { return Ok(()) };
    let ray = RayCast3d::from_ray(ray, 100.0);
    let hits = cubes.iter().filter_map(|(entity, cube, place)| {
        let bounds = Aabb3d::new(place.translation + Vec3::Y * 0.5, Vec3::splat(0.5));
        Some((ray.aabb_intersection_at(&bounds)?, entity, cube.0))
    });
    let Some((_, cube, at)) = hits.min_by(|one, other| one.0.total_cmp(&other.0)) else { return Ok(()) };
    if *button == MouseButton::Left {
        commands.entity(*walker).insert(PathRequest::to(map.cell_at(at + IVec3::Z)).with_snap());
    } else {
        map.set_block(at, Block::Air)?;
        commands.entity(cube).despawn();
    }
    Ok(())
}

fn draw_path(route: Single<&Route>, map: Res<GridMap>, mut gizmos: Gizmos) {
    let cells = route.path().map(|path| path.cells()).unwrap_or_default();
    gizmos.linestrip(cells.into_iter().map(|cell| map.cell_to_world(cell) + Vec3::Y * 0.6), YELLOW);
}
