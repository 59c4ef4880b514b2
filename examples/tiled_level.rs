//! One Tiled file, drawn by `bevy_ecs_tiled` and walked by us. Click to walk.
//!
//! Edit `assets/maps/garden.tmx` while it runs: the picture, the walls and the path all follow.

mod shared;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{TiledMap, TiledPlugin, TiledPluginConfig, TilemapAnchor};
use bevy_gbfs::prelude::*;
use shared::{Art, Cursor, Figure};

const LEVEL: &str = "maps/garden.tmx";

fn main() -> AppExit {
    let tiled = TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() });
    shared::windowed_app("bevy_gbfs: Tiled level")
        .add_plugins((tiled, GbfsPlugin::default(), GbfsDebugPlugin::default()))
        .add_systems(Startup, load)
        .add_systems(Update, click.run_if(resource_exists::<GridMap>))
        .add_observer(spawn_agent.run_if(not(any_with_component::<FollowPath>)))
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .run()
}

fn load(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((TiledMap(assets.load(LEVEL)), TilemapAnchor::Center));
    commands.spawn(MapSource::new(assets.load(LEVEL)).with_options(MapOptions::default().centered()));

    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection { scale: 1.0 / 1.75, ..OrthographicProjection::default_2d() }),
    ));
    commands.spawn(shared::caption("Click a tile. The swamp costs 5."));
}

fn spawn_agent(_: On<MapLoaded>, mut commands: Commands, art: Res<Art>, map: Res<GridMap>) {
    let follow = FollowPath::at_speed(10.0).slowed_by_terrain();
    commands.spawn((art.figure(Figure::Robot, 30.0), shared::at(&map, ivec2(2, 2), 1.0), follow));
}

fn click(mut commands: Commands, cursor: Cursor, map: Res<GridMap>, agent: Single<Entity, With<FollowPath>>) {
    if let Some(cell) = cursor.clicked_cell(&map, MouseButton::Left) {
        commands.entity(*agent).insert(PathRequest::to(cell).with_snap());
    }
}
