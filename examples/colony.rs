//! A colony that digs downward. Its three levels are one map, drawn side by side.
//!
//! Pawns go to the nearest rock that is marked for digging, on any level, and haul the stone up to the store.

mod shared;

use bevy::prelude::*;
use bevy_gbfs::{Barrier, ClassRules, TerrainKind, UnitClass, prelude::*};
use shared::{Art, Caption, Cursor, Figure, ORANGE, RED, SKY, YELLOW};

/// `D` is a door and `*` the store. Rock that is marked `x` is to be dug out, and `V` to be made a staircase down.
const PLAN: [[&str; 3]; 11] = [
    ["............", "############", "############"],
    [".######.....", "############", "############"],
    [".#**..#.....", "############", "############"],
    [".#**..D.....", "############", "##xxx#######"],
    [".#....#.....", "############", "##xxx#######"],
    [".###D##.....", "############", "##xxxxxx####"],
    ["............", "#####xVxxx##", "#####xxxx###"],
    ["............", "######xxxxx#", "######xxx###"],
    [".........V..", "########xxx#", "############"],
    ["............", "########xxx#", "############"],
    ["............", "############", "############"],
];
const CELL: f32 = 34.0;
const HELP: &str = "Click rock to dig it, or a door to lock it. Right-click for stairs down.";

const GROUND: TerrainKind = TerrainKind(0);
const DOOR: TerrainKind = TerrainKind(1);
const LOCKED_DOOR: TerrainKind = TerrainKind(2);
const STORE: TerrainKind = TerrainKind(3);
const TO_DIG: TerrainKind = TerrainKind(4);
const TO_DIG_DOWN: TerrainKind = TerrainKind(5);
const STAIRS: TerrainKind = TerrainKind(6);
const PAWN: UnitClass = UnitClass::new(0);

#[derive(Component, Default)]
struct Pawn {
    has_stone: bool,
}

/// The sprite of a cell that has not been dug out.
#[derive(Component)]
struct Rock(IVec2);

fn level() -> Result<GridMap> {
    let symbol = |at: IVec3| PLAN[at.y as usize][at.z as usize].as_bytes()[at.x as usize];
    let grid =
        Grid::from_levels(
            uvec3(12, 11, 3),
            |at| if at.z > 0 || symbol(at) == b'#' { Tile::Wall } else { Tile::FLOOR },
        )?;
    // Each level lies to the right of the one above it, and further from the camera.
    let layout = GridLayout::xy(CELL).with_origin(vec3(-628.0, 187.0, 0.0)).with_level_step(vec3(424.0, 0.0, -100.0));
    let mut map = GridMap::from(grid).with_layout(layout);
    let kind = |cell| match symbol(map.position_of(cell)) {
        b'D' => DOOR,
        b'*' => STORE,
        b'x' => TO_DIG,
        b'V' => TO_DIG_DOWN,
        _ => GROUND,
    };
    let kinds: Vec<_> = map.cells().map(|cell| (cell, kind(cell))).collect();
    map.set_kinds(kinds)?;
    map.set_class(PAWN, ClassRules::new().with_cost(DOOR, 2).with_ban(LOCKED_DOOR))?;
    for y in 5..9 {
        map.add_barrier(Barrier::fence(ivec2(7, y), ivec2(8, y)))?;
    }
    Ok(map)
}

fn main() -> Result {
    shared::windowed_app("bevy_gbfs: colony")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(level()?)
        .add_systems(Startup, spawn)
        .add_systems(Update, (mark, give_work, draw))
        .add_observer(work)
        .run();
    Ok(())
}

fn spawn(mut commands: Commands, map: Res<GridMap>, art: Res<Art>) {
    commands.spawn(Camera2d);
    commands.spawn(shared::caption(HELP));
    shared::spawn_fences(&mut commands, &map, CELL);
    for cell in map.cells() {
        if map.position_of(cell).z == 0 {
            commands.spawn((art.tile(&map, cell, CELL), shared::at(&map, cell, -1.0)));
            continue;
        }
        let square = |colour| Sprite::from_color(colour, Vec2::splat(CELL - 1.0));
        commands.spawn((square(Color::srgb_u8(128, 104, 78)), shared::at(&map, cell, -2.0)));
        commands.spawn((Rock(cell), square(Color::srgb_u8(52, 50, 56)), shared::at(&map, cell, -1.0)));
    }
    for cell in CellRect::new(ivec2(1, 8), ivec2(3, 9)).cells() {
        commands.spawn((
            (Pawn::default(), art.figure(Figure::Robot, 30.0), shared::at(&map, cell, 1.0)),
            (PathUnit(Unit::of_class(PAWN)), FollowPath::at_speed(7.0).slowed_by_terrain(), Avoidance::default()),
        ));
    }
}

fn cells_of<'a>(map: &'a GridMap, kinds: &'a [TerrainKind]) -> impl Iterator<Item = IVec2> + 'a {
    map.cells().filter(|&cell| map.kind(cell).is_some_and(|kind| kinds.contains(&kind)))
}

fn beside(cell: IVec2) -> [IVec2; 4] {
    [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| cell + side)
}

/// One search finds the nearest of all places to work from, whichever level that is on.
fn give_work(mut commands: Commands, pawns: Query<(Entity, &Pawn, Option<&PathState>)>, map: Res<GridMap>) {
    for (entity, pawn, state) in &pawns {
        let is_stuck = matches!(state, Some(PathState::Failed(_)));
        if matches!(state, None | Some(PathState::Arrived)) || is_stuck && map.is_changed() {
            let faces = cells_of(&map, &[TO_DIG, TO_DIG_DOWN]).flat_map(beside).filter(|&cell| map.is_open(cell));
            let places: Vec<_> = if pawn.has_stone { cells_of(&map, &[STORE]).collect() } else { faces.collect() };
            commands.entity(entity).insert(PathRequest::to(places));
        }
    }
}

fn work(
    arrived: On<Arrived>,
    mut pawns: Query<&mut Pawn>,
    mut map: ResMut<GridMap>,
    mut caption: Single<&mut Text, With<Caption>>,
    mut hauls: Local<u32>,
) -> Result {
    let mut pawn = pawns.get_mut(arrived.entity)?;
    if std::mem::take(&mut pawn.has_stone) {
        *hauls += 1;
        info!("haul {}", *hauls);
        caption.0 = format!("{HELP} Hauls: {}", *hauls);
        return Ok(());
    }
    // Another pawn may have been there first.
    let is_marked = |&cell: &IVec2| matches!(map.kind(cell), Some(TO_DIG | TO_DIG_DOWN));
    let Some(cell) = beside(arrived.cell).into_iter().find(is_marked) else { return Ok(()) };
    pawn.has_stone = true;
    map.set_tile(cell, Tile::FLOOR)?;
    if map.kind(cell) == Some(TO_DIG) {
        return Ok(map.set_kind(cell, GROUND)?);
    }
    let below = map.cell_at(map.position_of(cell) + IVec3::Z);
    map.set_tile(below, Tile::FLOOR)?;
    map.set_kinds([(cell, STAIRS), (below, STAIRS)])?;
    map.add_link(Link::two_way(cell, below, 2))?;
    info!("stairs to level {}", map.position_of(below).z);
    Ok(())
}

fn mark(mut map: ResMut<GridMap>, cursor: Cursor) -> Result {
    let levels = map.level_size().z as i32;
    let Some(cell) = (0..levels).find_map(|level| map.ray_to_cell_on(cursor.ray()?, level)) else { return Ok(()) };
    let level = map.position_of(cell).z;
    let kind = match (cursor.buttons.get_just_pressed().next(), map.kind(cell)) {
        (Some(MouseButton::Left), Some(DOOR)) => LOCKED_DOOR,
        (Some(MouseButton::Left), Some(LOCKED_DOOR)) => DOOR,
        (Some(MouseButton::Left), Some(GROUND)) if level > 0 && !map.is_open(cell) => TO_DIG,
        (Some(MouseButton::Right), Some(GROUND | TO_DIG)) if level + 1 < levels => TO_DIG_DOWN,
        _ => return Ok(()),
    };
    Ok(map.set_kind(cell, kind)?)
}

fn draw(
    map: Res<GridMap>,
    mut rocks: Query<(&Rock, &mut Visibility)>,
    pawns: Query<(&Pawn, &Transform)>,
    mut gizmos: Gizmos,
) {
    for (_, mut visibility) in rocks.iter_mut().filter(|(rock, _)| map.is_open(rock.0)) {
        visibility.set_if_neq(Visibility::Hidden);
    }
    let marks = [(TO_DIG, Color::WHITE.with_alpha(0.1)), (TO_DIG_DOWN, ORANGE.with_alpha(0.2)), (STAIRS, ORANGE)];
    for (kind, colour) in [(DOOR, SKY), (LOCKED_DOOR, RED), (STORE, YELLOW.with_alpha(0.3))].into_iter().chain(marks) {
        for cell in cells_of(&map, &[kind]) {
            gizmos.rect_2d(map.cell_to_world(cell).xy(), Vec2::splat(CELL - 8.0), colour);
        }
    }
    for (_, transform) in pawns.iter().filter(|(pawn, _)| pawn.has_stone) {
        gizmos.circle_2d(transform.translation.xy() + 10.0, 3.0, YELLOW);
    }
}
