//! Rollback netcode with `bevy_ggrs`: a crowd with orders, edits, spawns and despawns, replayed in every frame.

mod game;
#[path = "../shared/mod.rs"]
mod shared;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use bevy_ggrs::{RollbackFrameCount, prelude::*};
use game::{Click, Role};
use shared::{Art, Caption, Cursor, Figure};

fn main() -> Result {
    let mut app = shared::windowed_app("bevy_gbfs: rollback");
    game::add_to(&mut app, 7)?;
    app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn(Camera2d);
        commands.spawn(shared::caption(""));
    })
    .add_systems(Update, (click, dress, draw_map, show_checksum))
    .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
    .add_observer(|on: On<SyncTestMismatch>| error!("a replay of the frames {:?} differs", on.mismatched_frames))
    .run();
    Ok(())
}

fn click(cursor: Cursor, map: Res<GridMap>, mut click: ResMut<Click>) {
    click.0 = cursor.clicked_cell(&map, MouseButton::Left).or(click.0);
}

/// An entity that a rollback brings back has only the components that are rolled back.
fn dress(mut commands: Commands, bare: Query<(Entity, &Role), Without<Sprite>>, art: Res<Art>) {
    for (entity, role) in &bare {
        let figure = match role {
            Role::Soldier => Figure::Knight,
            Role::Hunter => Figure::Goblin,
            Role::Creep => Figure::Slime,
            Role::Boulder => Figure::Tower,
        };
        commands.entity(entity).try_insert(art.figure(figure, 44.0));
    }
}

fn draw_map(
    mut commands: Commands,
    map: Res<GridMap>,
    tiles: Query<Entity, (With<Sprite>, Without<Role>)>,
    art: Res<Art>,
) {
    if map.is_changed() {
        tiles.iter().for_each(|tile| commands.entity(tile).despawn());
        art.spawn_tiles(&mut commands, &map, 48.0);
    }
}

fn show_checksum(
    mut text: Single<&mut Text, With<Caption>>,
    frame: Res<RollbackFrameCount>,
    state: Res<GbfsSimulation>,
) {
    text.0 = format!("Click to send the knights. Frame {}, checksum {:016x}", frame.0, state.checksum());
}
