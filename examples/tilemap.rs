//! A `bevy_ecs_tilemap` map, with a grid that lines up with it. Click to walk.

mod shared;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs::prelude::*;
use shared::{Art, Cursor, Figure};

const SIZE: TilemapSize = TilemapSize { x: 30, y: 17 };
const TILE: TilemapTileSize = TilemapTileSize { x: 32.0, y: 32.0 };

fn main() -> AppExit {
    shared::windowed_app("bevy_gbfs: tilemap")
        .add_plugins((TilemapPlugin, GbfsPlugin::default()))
        .add_systems(Startup, spawn)
        .add_systems(Update, click)
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .run()
}

fn spawn(mut commands: Commands, art: Res<Art>) -> Result {
    // The tilemap counts y upward, so the layout does too. A cell is then the very `TilePos`.
    let is_wall = |cell: IVec2| cell.x % 6 == 4 && (cell.y + cell.x) % 11 > 2;
    let grid = Grid::from_fn(SIZE.x, SIZE.y, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR })?;
    let map = GridMap::from(grid).with_layout(GridLayout::xy_up(TILE.x)).centered();

    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(SIZE));
    for cell in map.bounds().cells() {
        let (position, texture_index) = (cell.as_uvec2().into(), TileTextureIndex(shared::tile_index(&map, cell)));
        storage.set(
            &position,
            commands.spawn(TileBundle { position, texture_index, tilemap_id: TilemapId(tilemap), ..default() }).id(),
        );
    }
    commands.entity(tilemap).insert(TilemapBundle {
        size: SIZE,
        storage,
        tile_size: TILE,
        grid_size: TILE.into(),
        texture: TilemapTexture::Single(art.tiles.clone()),
        anchor: TilemapAnchor::Center,
        ..default()
    });

    commands.spawn(Camera2d);
    commands.spawn(shared::caption("Click a tile."));
    commands.spawn((art.figure(Figure::Robot, 30.0), shared::at(&map, IVec2::ONE, 1.0), FollowPath::at_speed(12.0)));
    commands.insert_resource(map);
    Ok(())
}

fn click(mut commands: Commands, cursor: Cursor, map: Res<GridMap>, agent: Single<Entity, With<FollowPath>>) {
    if let Some(cell) = cursor.clicked_cell(&map, MouseButton::Left) {
        commands.entity(*agent).insert(PathRequest::to(cell).with_snap());
    }
}
