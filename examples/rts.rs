//! An RTS on the XZ plane: box selection, group orders, and tanks that are too big for the narrow gate.

mod shared;

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_gbfs::prelude::*;
use shared::{BLUE, Cursor, ORANGE, YELLOW};

const LEVEL: &str = "
    ...............#................
    ...............#................
    ................................
    ................................
    ................................
    ...............#......###.......
    ...............#......###.......
    ...............#................
    ...............#................
    ...............#................
    ................................
    ...............#................
    ...............#................
    ...##..........#........##......
    ...##..........#........##......
    ...............#................
    ...............#................
    ...............#................";

#[derive(Component, Deref)]
struct Troop(Unit);

#[derive(Component)]
struct Selected;

#[derive(Component)]
struct SelectionBox;

fn main() -> Result {
    shared::windowed_app("bevy_gbfs: RTS")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(GridMap::from_ascii(LEVEL)?.with_layout(GridLayout::xz(1.0)).centered())
        .add_systems(Startup, spawn)
        .add_systems(Update, ((select, order).before(GbfsSystems::Prepare), draw_selection.after(GbfsSystems::Follow)))
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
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
        Transform::from_xyz(0.0, 23.0, 17.0).looking_at(Vec3::Z, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-4.0, 9.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn(shared::caption("Drag to select, right click to send. Tanks need the wide gate."));
    commands.spawn((SelectionBox, Node::default(), BackgroundColor(YELLOW.with_alpha(0.08))));

    let mut block = |size: Vec3, colour: Color| {
        let material = StandardMaterial { perceptual_roughness: 1.0, ..colour.into() };
        (Mesh3d(meshes.add(Cuboid::from_size(size))), MeshMaterial3d(materials.add(material)))
    };
    let ground = block(vec3(map.size().x as f32, 1.0, map.size().y as f32), Color::srgb_u8(62, 100, 82));
    commands.spawn((ground, Transform::from_xyz(0.0, -0.5, 0.0)));
    let wall = block(vec3(0.96, 2.0, 0.96), Color::srgb_u8(185, 178, 164));
    for cell in map.bounds().cells().filter(|&cell| !map.is_open(cell)) {
        commands.spawn((wall.clone(), Transform::from_translation(map.cell_to_world(cell))));
    }

    let soldiers = CellRect::new(ivec2(6, 8), ivec2(9, 11)).cells().map(|cell| (cell, 1, 5.0, ORANGE));
    let tanks = [ivec2(2, 6), ivec2(2, 9)].map(|cell| (cell, 2, 3.5, BLUE));
    for (anchor, size, speed, colour) in soldiers.chain(tanks) {
        let (unit, scale) = (Unit::of_size(size), size as f32);
        commands.spawn((
            block(vec3(0.55, 0.4, 0.7) * scale, colour),
            Transform::from_translation(map.anchor_to_world(anchor, &unit).with_y(0.2 * scale)),
            children![
                (
                    block(vec3(0.35, 0.2, 0.35) * scale, colour.lighter(0.15)),
                    Transform::from_xyz(0.0, 0.3 * scale, 0.0)
                ),
                (
                    block(vec3(0.08, 0.08, 0.4) * scale, Color::WHITE),
                    Transform::from_xyz(0.0, 0.3 * scale, -0.3 * scale)
                ),
            ],
            // An order to stay tells the others how much room it takes.
            PathRequest::to(anchor).with_unit(unit.clone()),
            FollowPath::at_speed(speed).facing(Dir3::NEG_Z),
            Avoidance::default(),
            Troop(unit),
        ));
    }
}

fn select(
    mut commands: Commands,
    troops: Query<(Entity, &Transform), With<Troop>>,
    mut selection_box: Single<&mut Node, With<SelectionBox>>,
    mut first_corner: Local<Vec2>,
    cursor: Cursor,
) {
    **selection_box = Node::default();
    let Some(position) = cursor.position() else { return };
    if cursor.buttons.just_pressed(MouseButton::Left) {
        *first_corner = position;
    }
    let area = Rect::from_corners(*first_corner, position);
    if cursor.buttons.pressed(MouseButton::Left) {
        **selection_box = Node {
            left: px(area.min.x),
            top: px(area.min.y),
            width: px(area.width()),
            height: px(area.height()),
            ..default()
        };
    }
    if cursor.buttons.just_released(MouseButton::Left) {
        let (camera, eye) = *cursor.camera;
        for (troop, transform) in &troops {
            match camera.world_to_viewport(eye, transform.translation) {
                Ok(on_screen) if area.inflate(14.0).contains(on_screen) => commands.entity(troop).insert(Selected),
                _ => commands.entity(troop).remove::<Selected>(),
            };
        }
    }
}

/// All get the same goal. Avoidance spreads them around it as they arrive.
fn order(mut commands: Commands, selected: Query<(Entity, &Troop), With<Selected>>, map: Res<GridMap>, cursor: Cursor) {
    let Some(cell) = cursor.clicked_cell(&map, MouseButton::Right) else { return };
    for (troop, unit) in &selected {
        let request = PathRequest::to(cell)
            .with_unit(unit.0.clone())
            .with_search(Search::Bounded(1.1))
            .with_snap()
            .with_smoothing();
        commands.entity(troop).insert(request);
    }
}

fn draw_selection(
    selected: Query<(&Transform, &Troop, &Route), With<Selected>>,
    map: Res<GridMap>,
    mut gizmos: Gizmos,
) {
    let lift = Vec3::Y * 0.03;
    for (transform, unit, route) in &selected {
        let feet = transform.translation.with_y(0.0) + lift;
        gizmos.circle(
            Isometry3d::new(feet, Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
            0.5 * unit.size() as f32,
            YELLOW,
        );
        if let Some(path) = route.path().filter(|_| route.step().is_some()) {
            let ahead = route
                .cursor()
                .waypoints_ahead(path)
                .iter()
                .map(|waypoint| map.anchor_to_world(waypoint.cell, unit) + lift);
            gizmos.linestrip(std::iter::once(feet).chain(ahead), YELLOW.with_alpha(0.15));
        }
    }
}
