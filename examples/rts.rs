//! An RTS on the XZ plane: 200 units, formations, queued orders, attacks, and tanks that are too big for a gate.

mod shared;

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_gbfs::{Destination, Formation, Reach, prelude::*};
use shared::{BLUE, Cursor, ORANGE, RED, YELLOW};

const FORMATIONS: [(KeyCode, Formation); 4] = [
    (KeyCode::Digit1, Formation::Box),
    (KeyCode::Digit2, Formation::Line),
    (KeyCode::Digit3, Formation::Blob),
    (KeyCode::Digit4, Formation::Keep),
];

/// A wall with a wide and a narrow gate, and some rocks.
fn level() -> Result<Grid> {
    let mut grid = Grid::new(64, 36)?;
    let walls =
        [((30, 0), (30, 7)), ((30, 14), (30, 24)), ((30, 26), (30, 35)), ((52, 4), (55, 6)), ((40, 29), (43, 31))];
    for (from, to) in walls {
        grid.fill(CellRect::new(from.into(), to.into()), Tile::Wall)?;
    }
    Ok(grid)
}

/// From how far a unit hits its target.
#[derive(Component)]
struct Weapon(Reach);

/// How many seconds of fire from one unit it can take.
#[derive(Component)]
struct Enemy {
    health: f32,
}

#[derive(Component)]
struct Selected;

#[derive(Component)]
struct SelectionBox;

fn main() -> Result {
    shared::windowed_app("bevy_gbfs: RTS")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(GridMap::from(level()?).with_layout(GridLayout::xz(1.0)).centered())
        .add_systems(Startup, spawn)
        .add_systems(Update, (select, order).before(GbfsSystems::Prepare))
        .add_systems(Update, (fire, draw_selection, draw_orders).after(GbfsSystems::Follow))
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
        Transform::from_xyz(0.0, 47.0, 31.0).looking_at(Vec3::Z * 2.0, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-4.0, 9.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn(shared::caption(
        "Drag to select, right click to send or to attack. Hold shift to queue the order.\n\
         1 box, 2 line, 3 blob, 4 keep the shape. Tanks need the wide gate.",
    ));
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

    let enemy = block(Vec3::splat(1.7), RED);
    let beat = PathRequest::patrol([ivec2(58, 10), ivec2(58, 28)]);
    for (anchor, request) in [(ivec2(44, 16), PathRequest::to(ivec2(44, 16))), (ivec2(58, 28), beat)] {
        let unit = Unit::of_size(2);
        let position = Transform::from_translation(map.anchor_to_world(anchor, &unit));
        let body = (PathUnit(unit), FollowPath::at_speed(1.5), Avoidance::firm());
        commands.spawn((Enemy { health: 300.0 }, enemy.clone(), position, body, request));
    }

    let soldiers: Vec<_> = CellRect::new(ivec2(9, 10), ivec2(20, 25)).cells().collect();
    let tanks = (0..8).map(|row| ivec2(4, 6 + 3 * row)).collect();
    for (anchors, size, speed, range, colour) in [(soldiers, 1, 5.0, 6, ORANGE), (tanks, 2, 4.0, 10, BLUE)] {
        let (unit, scale) = (Unit::of_size(size), size as f32);
        // Like units share their meshes and materials, so that Bevy draws them together.
        let hull = block(vec3(0.55, 0.4, 0.7) * scale, colour);
        let turret = block(vec3(0.35, 0.2, 0.35) * scale, colour.lighter(0.15));
        let gun = block(vec3(0.08, 0.08, 0.4) * scale, Color::WHITE);
        for anchor in anchors {
            commands.spawn((
                hull.clone(),
                Transform::from_translation(map.anchor_to_world(anchor, &unit).with_y(0.2 * scale)),
                children![
                    (turret.clone(), Transform::from_xyz(0.0, 0.3 * scale, 0.0)),
                    (gun.clone(), Transform::from_xyz(0.0, 0.3 * scale, -0.3 * scale)),
                ],
                PathUnit(unit.clone()),
                Weapon(Reach::InSight(Radius::Euclidean(range))),
                FollowPath::at_speed(speed)
                    .facing(Dir3::NEG_Z)
                    .with_turn_rate(14.0 / scale)
                    .with_acceleration(20.0)
                    .rounding_corners(),
                Avoidance::default(),
            ));
        }
    }
}

fn select(
    mut commands: Commands,
    troops: Query<(Entity, &Transform), With<Weapon>>,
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

fn order(
    mut commands: Commands,
    selected: Query<(Entity, &Weapon), With<Selected>>,
    enemies: Query<(Entity, &Transform), With<Enemy>>,
    map: Res<GridMap>,
    keys: Res<ButtonInput<KeyCode>>,
    mut chosen: Local<usize>,
    cursor: Cursor,
) {
    *chosen = FORMATIONS.iter().position(|(key, _)| keys.just_pressed(*key)).unwrap_or(*chosen);
    let Some(cell) = cursor.clicked_cell(&map, MouseButton::Right) else { return };
    let is_queued = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    let is_clicked = |(_, enemy): &(Entity, &Transform)| enemy.translation.distance(map.cell_to_world(cell)) < 2.0;
    if let Some((enemy, _)) = enemies.iter().find(is_clicked) {
        for (troop, weapon) in &selected {
            let attack = PathRequest::chase(enemy, weapon.0).until_gone();
            let mut troop = commands.entity(troop);
            if is_queued {
                troop.queue(Enqueue(attack))
            } else {
                troop.insert(attack)
            };
        }
    } else {
        let members = selected.iter().map(|(troop, _)| troop);
        let group = GroupOrder::new(members, cell).in_formation(FORMATIONS[*chosen].1).at_slowest_pace();
        commands.spawn(if is_queued { group.queued() } else { group });
    }
}

/// A chaser's state is `Arrived` just while its target is in reach, so there is no test of range here.
fn fire(
    mut commands: Commands,
    troops: Query<(&Transform, &PathRequest, &PathState)>,
    mut enemies: Query<(Entity, &Transform, &mut Enemy)>,
    time: Res<Time>,
    mut gizmos: Gizmos,
) {
    for (troop, request, state) in &troops {
        if let (&Destination::Chase(target, _), PathState::Arrived) = (request.destination(), state)
            && let Ok((_, position, mut enemy)) = enemies.get_mut(target)
        {
            enemy.health -= time.delta_secs();
            gizmos.line(troop.translation.with_y(0.6), position.translation.with_y(1.0), RED.with_alpha(0.3));
        }
    }
    for (entity, ..) in enemies.iter().filter(|(.., enemy)| enemy.health <= 0.0) {
        info!("an enemy is destroyed");
        commands.entity(entity).despawn();
    }
}

/// A ring on the goal of each group that is under way or waits its turn.
fn draw_orders(groups: Query<&GroupOrder>, map: Res<GridMap>, mut gizmos: Gizmos) {
    for group in &groups {
        if let &Destination::Goal(Goal::Cell(cell)) = group.request().destination() {
            gizmos.circle(on_ground(map.cell_to_world(cell)), 0.8, Color::WHITE);
        }
    }
}

fn on_ground(position: Vec3) -> Isometry3d {
    Isometry3d::new(position.with_y(0.03), Quat::from_rotation_arc(Vec3::Z, Vec3::Y))
}

fn draw_selection(selected: Query<(&Transform, &PathUnit), With<Selected>>, mut gizmos: Gizmos) {
    for (transform, unit) in &selected {
        gizmos
            .circle(on_ground(transform.translation), 0.5 * unit.size() as f32, YELLOW.with_alpha(0.5))
            .resolution(12);
    }
}
