//! A tactics game: move ranges over kinds of terrain, fences and zones of control, with a preview of each move.

mod shared;

use bevy::prelude::*;
use bevy_gbfs::{Barrier, ClassRules, TerrainKind, UnitClass, prelude::*};
use shared::{Art, Caption, Cursor, Figure, RED, SKY, YELLOW};

const LEVEL: &str = "
    ......#.......
    ..33..#...##..
    ..33..........
    ......33..#...
    ..#..333..#...
    ..#...3.......
    .......#...33.
    ...##..#...33.
    ..............";
const CELL: f32 = 68.0;
const MOVEMENT: u32 = 5;
const SWAMP: TerrainKind = TerrainKind(1);
const KNIGHT: UnitClass = UnitClass::new(0);
const GOBLIN: UnitClass = UnitClass::new(1);

/// Knights are slow in the swamp. Goblins are at home there, and climb over fences.
fn level() -> Result<GridMap> {
    let mut map = GridMap::from_ascii(LEVEL)?.with_cell_size(CELL).with_diagonals(Diagonals::Never);
    let swamp: Vec<_> = map.bounds().cells().filter(|&cell| map.tile(cell) == Some(Tile::Floor(3))).collect();
    map.set_kinds(swamp.into_iter().map(|cell| (cell, SWAMP)))?;
    map.set_class(KNIGHT, ClassRules::new().with_cost(SWAMP, 3))?;
    map.set_class(GOBLIN, ClassRules::new().with_cost(SWAMP, 1).crossing_fences())?;
    for y in 3..6 {
        map.add_barrier(Barrier::fence(ivec2(3, y), ivec2(4, y)))?;
    }
    for x in 11..14 {
        map.add_barrier(Barrier::fence(ivec2(x, 2), ivec2(x, 3)))?;
    }
    Ok(map)
}

#[derive(Component, Clone, Copy, PartialEq)]
enum Side {
    Knights,
    Goblins,
}

#[derive(Component)]
struct Fighter {
    cell: IVec2,
    health: u32,
    /// Whom it strikes when it arrives.
    target: Option<Entity>,
}

/// The fighters in the order of their turns. The first one acts.
#[derive(Resource, Default)]
struct Turns(Vec<Entity>);

fn main() -> Result {
    shared::windowed_app("bevy_gbfs: tactics")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(level()?)
        .init_resource::<Turns>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (take_turn.run_if(not(any_with_component::<PathRequest>)), draw_health))
        .add_observer(end_turn)
        .run();
    Ok(())
}

fn spawn(mut commands: Commands, map: Res<GridMap>, art: Res<Art>, mut turns: ResMut<Turns>) {
    commands.spawn(Camera2d);
    commands.spawn(shared::caption(""));
    art.spawn_tiles(&mut commands, &map, CELL);
    shared::spawn_fences(&mut commands, &map, CELL);
    let knights = [(1, 4), (0, 6)].map(|cell| (cell, Side::Knights, Figure::Knight, 4));
    let goblins = [(12, 1), (13, 4), (9, 7)].map(|cell| (cell, Side::Goblins, Figure::Goblin, 2));
    for (cell, side, figure, health) in knights.into_iter().chain(goblins) {
        let fighter = Fighter { cell: cell.into(), health, target: None };
        let body = (art.figure(figure, CELL * 0.8), shared::at(&map, fighter.cell, 1.0), FollowPath::at_speed(7.0));
        turns.0.push(commands.spawn((fighter, side, body)).id());
    }
}

fn take_turn(
    mut commands: Commands,
    mut fighters: Query<(Entity, &mut Fighter, &Side)>,
    mut caption: Single<&mut Text, With<Caption>>,
    mut gizmos: Gizmos,
    (turns, map, cursor): (Res<Turns>, Res<GridMap>, Cursor),
) -> Result {
    let (actor, fighter, &side) = fighters.get(turns.0[0])?;
    let foes: Vec<_> =
        fighters.iter().filter(|other| *other.2 != side).map(|(foe, other, _)| (foe, other.cell)).collect();
    if foes.is_empty() {
        caption.0 = if side == Side::Knights { "The knights have won." } else { "The goblins have won." }.into();
        return Ok(());
    }

    // It may pass its allies but not its foes, and has to stop next to a foe.
    let allies = fighters.iter().filter(|other| other.0 != actor && *other.2 == side).map(|other| other.1.cell);
    let foe_cells = || foes.iter().map(|&(_, cell)| cell);
    let zones = foe_cells().flat_map(|cell| map.neighbours(cell, &Unit::default())).map(|(cell, _)| cell);
    let mask = Mask::new().with_walls(foe_cells()).with_pass_only(allies).with_stops(zones);
    let unit = Unit::of_class(if side == Side::Knights { KNIGHT } else { GOBLIN }).with_mask(mask);
    let range = map.move_range(fighter.cell, MOVEMENT, &unit)?;
    let aim = match side {
        Side::Knights => {
            for cell in range.cells() {
                let is_zone = foe_cells().any(|foe| {
                    map.line_cost(foe, cell, &Unit::default()).is_some() && foe.manhattan_distance(cell) == 1
                });
                gizmos.rect_2d(
                    map.cell_to_world(cell).xy(),
                    Vec2::splat(CELL - 12.0),
                    if is_zone { RED } else { SKY }.with_alpha(0.5),
                );
            }
            cursor.cell(&map)
        }
        Side::Goblins => Some(goblin_aim(&map, &range, &foes)?),
    };
    caption.0 =
        "Click a marked cell to move, or a goblin to attack. The swamp costs 3, and a move ends next to a goblin."
            .into();
    let Some(aim) = aim else { return Ok(()) };

    let target = foes.iter().find(|(_, cell)| *cell == aim).map(|(foe, _)| *foe);
    let goal = if target.is_some() { Goal::NextTo(aim) } else { Goal::Cell(aim) };
    let query = PathQuery::new(fighter.cell, goal).with_unit(unit).with_search(Search::Optimal);
    let Ok(path) = map.search(&query) else { return Ok(()) };
    let is_in_range = path.cost() <= MOVEMENT.into();
    caption.0 = format!("{}: costs {:.0} of {MOVEMENT}", if target.is_some() { "Attack" } else { "Move" }, path.cost());
    gizmos.linestrip(
        path.cells().into_iter().map(|cell| map.cell_to_world(cell)),
        if is_in_range { YELLOW } else { RED },
    );

    if is_in_range && (side == Side::Goblins || cursor.buttons.just_pressed(MouseButton::Left)) {
        fighters.get_mut(actor)?.1.target = target;
        commands.entity(actor).insert(PathRequest::from(query));
    }
    Ok(())
}

/// A knight that it can strike in this turn, or else the cell in range that is nearest to one on foot.
fn goblin_aim(map: &GridMap, range: &MoveRange, foes: &[(Entity, IVec2)]) -> Result<IVec2> {
    let knights: Vec<_> = foes.iter().map(|(_, cell)| *cell).collect();
    if let Some(&knight) =
        knights.iter().find(|knight| range.cells().any(|cell| cell.manhattan_distance(**knight) == 1))
    {
        return Ok(knight);
    }
    let field = map.distance_field(knights, &Unit::of_class(GOBLIN))?;
    Ok(range.cells().min_by_key(|&cell| field.distance(cell)).ok_or("a range holds its start")?)
}

fn end_turn(
    arrived: On<Arrived>,
    mut commands: Commands,
    mut fighters: Query<&mut Fighter>,
    mut turns: ResMut<Turns>,
) -> Result {
    info!("arrived at {}", arrived.cell);
    commands.entity(arrived.entity).remove::<PathRequest>();
    turns.0.rotate_left(1);
    let mut fighter = fighters.get_mut(arrived.entity)?;
    fighter.cell = arrived.cell;
    if let Some(target) = fighter.target.take() {
        let mut victim = fighters.get_mut(target)?;
        victim.health -= 1;
        if victim.health == 0 {
            commands.entity(target).despawn();
            turns.0.retain(|&other| other != target);
        }
    }
    Ok(())
}

fn draw_health(fighters: Query<(&Fighter, &Transform)>, mut gizmos: Gizmos) {
    for (fighter, transform) in &fighters {
        for pip in 0..fighter.health {
            let left = transform.translation.xy() + vec2(12.0 * pip as f32 - 6.0 * fighter.health as f32, -CELL * 0.45);
            gizmos.line_2d(left, left + Vec2::X * 9.0, Color::WHITE);
        }
    }
}
