//! A tower defence in which the player builds the maze. A tower that would seal it is refused, and creeps turn at once.

mod shared;

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_gbfs::prelude::*;
use shared::{Art, Caption, Cursor, Figure, RED, SKY, YELLOW};

const LEVEL: &str = "
    ......#...............
    ......#.......##......
    ......#.......##......
    ......#...............
    ......................
    ......#...............
    ......#........#......
    ......................
    ......#........#......
    ......#........#......
    ......#........#......";
const CELL: f32 = 54.0;
const GATE: IVec2 = ivec2(0, 5);
const KEEP: IVec2 = ivec2(21, 5);
const TOWER_PRICE: u32 = 5;
const TOWER_RANGE: f32 = 2.5 * CELL;

#[derive(Resource)]
struct Player {
    gold: u32,
    lives: u32,
    news: &'static str,
}

#[derive(Component)]
struct Creep {
    health: f32,
}

#[derive(Component)]
#[require(Obstacle)]
struct Tower;

fn main() -> Result {
    let is_playing = |player: Res<Player>| player.lives > 0;
    shared::windowed_app("bevy_gbfs: tower defence")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(GridMap::from_ascii(LEVEL)?.with_cell_size(CELL))
        .insert_resource(Player { gold: 50, lives: 20, news: "Left click builds a tower, right click sells it." })
        .add_systems(Startup, spawn)
        .add_systems(
            Update,
            (build, sell, shoot, send_creep.run_if(on_timer(Duration::from_secs(1)))).run_if(is_playing),
        )
        .add_systems(Update, (draw_way, show_score))
        .add_observer(reach_keep)
        .run();
    Ok(())
}

fn spawn(mut commands: Commands, map: Res<GridMap>, art: Res<Art>) {
    commands.spawn(Camera2d);
    commands.spawn(shared::caption(""));
    art.spawn_tiles(&mut commands, &map, CELL);
    // One field leads every creep, and the plugin repairs it whenever a tower comes or goes.
    commands.spawn((SharedField::to(KEEP), art.figure(Figure::Keep, CELL), shared::at(&map, KEEP, 2.0)));
}

fn send_creep(
    mut commands: Commands,
    keep: Single<Entity, With<SharedField>>,
    map: Res<GridMap>,
    art: Res<Art>,
    time: Res<Time>,
) {
    let body = (art.figure(Figure::Slime, CELL * 0.7), shared::at(&map, GATE, 1.0));
    commands.spawn((
        Creep { health: 2.0 + time.elapsed_secs() / 8.0 },
        body,
        PathRequest::along(*keep),
        FollowPath::at_speed(2.5),
    ));
}

fn build(
    mut commands: Commands,
    creeps: Query<&Transform, With<Creep>>,
    mut player: ResMut<Player>,
    mut gizmos: Gizmos,
    (map, art, cursor): (Res<GridMap>, Res<Art>, Cursor),
) -> Result {
    let Some(cell) = cursor.cell(&map).filter(|&cell| map.is_open(cell)) else { return Ok(()) };
    let must_get_through: Vec<_> =
        creeps.iter().filter_map(|creep| map.world_to_cell(creep.translation)).chain([GATE]).collect();
    let refusal = if map.would_disconnect(&[cell], &must_get_through, KEEP, &Unit::default())? {
        Some("Refused: the creeps must have a way.")
    } else {
        (player.gold < TOWER_PRICE).then_some("Refused: not enough gold.")
    };
    gizmos.rect_2d(map.cell_to_world(cell).xy(), Vec2::splat(CELL - 6.0), if refusal.is_some() { RED } else { SKY });

    if cursor.buttons.just_pressed(MouseButton::Left) {
        player.news = refusal.unwrap_or("Built.");
        info!("{} {cell}", player.news);
        if refusal.is_none() {
            player.gold -= TOWER_PRICE;
            commands.spawn((Tower, art.figure(Figure::Tower, CELL), shared::at(&map, cell, 1.0)));
        }
    }
    Ok(())
}

fn sell(
    mut commands: Commands,
    towers: Query<(Entity, &Transform), With<Tower>>,
    mut player: ResMut<Player>,
    map: Res<GridMap>,
    cursor: Cursor,
) {
    let Some(cell) = cursor.clicked_cell(&map, MouseButton::Right) else { return };
    if let Some((tower, _)) = towers.iter().find(|(_, tower)| map.world_to_cell(tower.translation) == Some(cell)) {
        commands.entity(tower).despawn();
        (player.gold, player.news) = (player.gold + TOWER_PRICE, "Sold.");
    }
}

fn shoot(
    mut commands: Commands,
    towers: Query<&Transform, With<Tower>>,
    mut creeps: Query<(Entity, &mut Creep, &Transform)>,
    mut player: ResMut<Player>,
    mut gizmos: Gizmos,
    time: Res<Time>,
) {
    for tower in towers.iter().map(|tower| tower.translation) {
        let target = creeps
            .iter_mut()
            .find(|(_, creep, body)| creep.health > 0.0 && body.translation.distance(tower) < TOWER_RANGE);
        let Some((entity, mut creep, body)) = target else { continue };
        gizmos.line_gradient(tower + Vec3::Y * CELL * 0.3, body.translation, SKY, Color::WHITE);
        creep.health -= time.delta_secs();
        if creep.health <= 0.0 {
            commands.entity(entity).try_despawn();
            player.gold += 1;
        }
    }
}

fn reach_keep(arrived: On<Arrived>, mut commands: Commands, mut player: ResMut<Player>) {
    commands.entity(arrived.entity).try_despawn();
    player.lives = player.lives.saturating_sub(1);
}

fn draw_way(field: Single<&SharedField>, map: Res<GridMap>, mut gizmos: Gizmos) {
    let cells = std::iter::successors(Some(GATE), |&cell| field.next_step(&map, cell).map(|step| step.to));
    gizmos.linestrip(cells.map(|cell| map.cell_to_world(cell)), YELLOW.with_alpha(0.35));
}

fn show_score(player: Res<Player>, mut caption: Single<&mut Text, With<Caption>>) {
    let news = if player.lives > 0 { player.news } else { "The keep has fallen." };
    caption.0 = format!("Gold {}   Lives {}\n{news}", player.gold, player.lives);
}
