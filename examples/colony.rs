//! A colony on two floors, drawn side by side. Pawns haul from the field, through doors and up the stairs, to the store.

mod shared;

use bevy::prelude::*;
use bevy_gbfs::{Barrier, ClassRules, FloorChanged, FloorId, Portal, TerrainKind, UnitClass, prelude::*};
use shared::{Art, Caption, Cursor, Figure, ORANGE, SKY, YELLOW};

/// `D` is a door, `S` a staircase, and `*` where pawns pick up or put down.
const GROUND_PLAN: &str = "
    ..............
    .***...#######
    .***...#....S#
    .***...D.....#
    .***...#.....#
    .......###D###
    .......#.....#
    .......D.....#
    .......#....S#
    .......#######
    ..............";
const UPSTAIRS_PLAN: &str = "
    ##############
    ##############
    #***..#.....S#
    #***..D......#
    #***..#......#
    #***..####D###
    #.....#......#
    #.....D......#
    #.....#.....S#
    ##############
    ##############";
const CELL: f32 = 42.0;
const GROUND: FloorId = FloorId(0);
const UPSTAIRS: FloorId = FloorId(1);

const DOOR: TerrainKind = TerrainKind(1);
const LOCKED_DOOR: TerrainKind = TerrainKind(2);
const STAIRS: TerrainKind = TerrainKind(3);
const PILE: TerrainKind = TerrainKind(4);
const PAWN: UnitClass = UnitClass::new(0);

/// The sack on a pawn's back, which is shown while it carries one.
#[derive(Component)]
struct Sack;

#[derive(Resource, Default)]
struct Hauls(u32);

fn main() -> AppExit {
    shared::windowed_app("bevy_gbfs: colony")
        .add_plugins(GbfsPlugin::default())
        .init_resource::<Hauls>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (lock_doors, draw_marks))
        .add_observer(next_errand)
        .add_observer(|changed: On<FloorChanged>| debug!("{} is on {}", changed.entity, changed.to))
        .run()
}

fn floor(plan: &str, number: FloorId, middle: Vec3) -> Result<GridMap> {
    let mut map = GridMap::from_ascii(&plan.replace(['D', 'S', '*'], "."))?.with_floor(number).with_cell_size(CELL);
    map.set_layout(map.layout().with_origin(map.layout().origin() + middle));
    let kinds = [('D', DOOR), ('S', STAIRS), ('*', PILE)];
    let symbols = map.bounds().cells().zip(plan.chars().filter(|symbol| !symbol.is_whitespace()));
    map.set_kinds(symbols.filter_map(|(cell, symbol)| Some((cell, kinds.iter().find(|kind| kind.0 == symbol)?.1))))?;
    map.set_class(PAWN, ClassRules::new().with_cost(DOOR, 2).with_ban(LOCKED_DOOR))?;
    Ok(map)
}

fn cells_of(map: &GridMap, kind: TerrainKind) -> Vec<IVec2> {
    map.bounds().cells().filter(|&cell| map.kind(cell) == Some(kind)).collect()
}

fn spawn(mut commands: Commands, art: Res<Art>) -> Result {
    commands.spawn(Camera2d);
    commands.spawn(shared::caption("Click a door to lock or unlock it."));
    let mut ground = floor(GROUND_PLAN, GROUND, Vec3::NEG_X * 315.0)?;
    let upstairs = floor(UPSTAIRS_PLAN, UPSTAIRS, Vec3::X * 315.0)?;
    for cell in cells_of(&ground, STAIRS) {
        ground.add_portal(Portal::two_way(cell, UPSTAIRS, cell, 2))?;
    }
    for y in 1..5 {
        ground.add_barrier(Barrier::fence(ivec2(3, y), ivec2(4, y)))?;
    }
    shared::spawn_fences(&mut commands, &ground, CELL);
    for map in [&ground, &upstairs] {
        art.spawn_tiles(&mut commands, map, CELL);
    }

    let ground_floor = commands.spawn_empty().id();
    for cell in CellRect::new(ivec2(1, 7), ivec2(4, 9)).cells() {
        let sack = Sprite::from_color(YELLOW, Vec2::splat(14.0));
        commands.spawn((
            (art.figure(Figure::Robot, 34.0), shared::at(&ground, cell, 1.0), OnMap(ground_floor)),
            (PathUnit(Unit::of_class(PAWN)), FollowPath::at_speed(4.0).slowed_by_terrain(), Avoidance::yielding()),
            errand_to(&ground),
            children![(Sack, sack, Transform::from_xyz(11.0, 11.0, 0.5), Visibility::Hidden)],
        ));
    }
    commands.entity(ground_floor).insert(LocalMap(ground));
    commands.spawn(LocalMap(upstairs));
    Ok(())
}

/// To the nearest pile of a floor, from whichever floor the pawn is on.
fn errand_to(map: &GridMap) -> PathRequest {
    PathRequest::to(cells_of(map, PILE)).on_floor(map.floor().unwrap_or(GROUND))
}

fn next_errand(
    arrived: On<Arrived>,
    mut commands: Commands,
    pawns: Query<(&OnMap, &Children)>,
    floors: Query<(Entity, &LocalMap)>,
    mut hauls: ResMut<Hauls>,
    mut caption: Single<&mut Text, With<Caption>>,
) -> Result {
    let (on_map, children) = pawns.get(arrived.entity)?;
    let (_, other) = floors.iter().find(|(floor, _)| *floor != on_map.0).ok_or("the colony has two floors")?;
    let has_delivered = other.floor() == Some(GROUND);
    commands.entity(arrived.entity).insert(errand_to(other));
    commands.entity(children[0]).insert(if has_delivered { Visibility::Hidden } else { Visibility::Inherited });
    if has_delivered {
        hauls.0 += 1;
        info!("haul {}", hauls.0);
        caption.0 = format!("Click a door to lock or unlock it. Hauls: {}", hauls.0);
    }
    Ok(())
}

fn lock_doors(mut floors: Query<&mut LocalMap>, cursor: Cursor) -> Result {
    for mut map in &mut floors {
        let Some(cell) = cursor.clicked_cell(&map, MouseButton::Left) else { continue };
        match map.kind(cell) {
            Some(DOOR) => map.set_kind(cell, LOCKED_DOOR)?,
            Some(LOCKED_DOOR) => map.set_kind(cell, DOOR)?,
            _ => {}
        }
    }
    Ok(())
}

fn draw_marks(floors: Query<&LocalMap>, mut gizmos: Gizmos) {
    for map in &floors {
        for (kind, colour) in
            [(DOOR, SKY), (LOCKED_DOOR, shared::RED), (STAIRS, ORANGE), (PILE, YELLOW.with_alpha(0.3))]
        {
            for cell in cells_of(map, kind) {
                gizmos.rect_2d(map.cell_to_world(cell).xy(), Vec2::splat(CELL - 8.0), colour);
            }
        }
    }
}
