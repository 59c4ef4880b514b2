//! Each wall of a map file lies under the tile that `bevy_ecs_tiled` or `bevy_ecs_ldtk` draws for it.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use bevy::{
    asset::io::{
        AssetSourceBuilder, AssetSourceId,
        memory::{Dir, MemoryAssetReader},
    },
    log::LogPlugin,
    prelude::*,
    render::{RenderApp, RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use bevy_ecs_ldtk::{ldtk, prelude::*};
use bevy_ecs_tiled::prelude::{TiledMap, TiledPlugin, TiledPluginConfig};
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs::prelude::*;

/// Draws nothing, but places every tile.
fn app_with(name: &str, text: &str) -> App {
    let (root, mut app) = (Dir::default(), App::new());
    root.insert_asset_text(Path::new(name), text);
    root.insert_asset(Path::new("tiles.png"), include_bytes!("../assets/art/tiles.png"));
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    let render = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins(DefaultPlugins.set(render).disable::<WinitPlugin>().disable::<LogPlugin>());
    // The tilemap plugin asks for a renderer while it is being added.
    app.insert_sub_app(RenderApp, SubApp::new());
    app.add_plugins((TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() }), LdtkPlugin))
        .add_plugins(GbfsPlugin::default())
        .add_observer(|failed: On<MapLoadFailed>| panic!("{}", failed.cause));
    app.remove_sub_app(RenderApp);
    app.finish();
    app
}

/// Every tile of these files is a wall.
fn assert_aligned(mut app: App, name: &'static str, options: MapOptions, case: &str) {
    let source = MapSource::new(app.world().resource::<AssetServer>().load(name)).with_options(options);
    app.world_mut().spawn(source);
    let (mut tiles, began) = (app.world_mut().query::<(&TilePos, &TilemapId)>(), Instant::now());
    while !app.world().contains_resource::<GridMap>() || tiles.iter(app.world()).next().is_none() {
        assert!(began.elapsed() < Duration::from_secs(60), "{case} never loaded");
        app.update();
    }
    (0..3).for_each(|_| app.update());
    let (world, map) = (app.world(), app.world().resource::<GridMap>());
    let drawn_at = |(tile, tilemap): (&TilePos, &TilemapId)| {
        let parts = world.entity(tilemap.0).components::<(
            &TilemapSize,
            &TilemapGridSize,
            &TilemapTileSize,
            &TilemapType,
            &TilemapAnchor,
            &GlobalTransform,
        )>();
        let (size, grid, tile_size, kind, anchor, transform) = parts;
        transform.transform_point(tile.center_in_world(size, grid, tile_size, kind, anchor).extend(0.0)).xy()
    };
    let drawn: Vec<_> = tiles.iter(world).map(drawn_at).collect();
    let walls: Vec<_> =
        map.bounds().cells().filter(|&cell| !map.is_open(cell)).map(|cell| map.cell_to_world(cell).xy()).collect();
    let is_drawn = |wall: &Vec2| drawn.iter().any(|tile| tile.distance(*wall) < 0.01);
    assert!(walls.len() == drawn.len() && walls.iter().all(is_drawn), "{case}: walls at {walls:?}, tiles at {drawn:?}");
}

fn check_tiled(attributes: &str, [width, height]: [u32; 2], layers: &str) {
    let sizes = format!(r#"tilewidth="{width}" tileheight="{height}""#);
    let text = format!(
        r#"<map version="1.10" {attributes} width="5" height="4" {sizes}><tileset firstgid="1" name="t" {sizes} tilecount="1" columns="1">
        <image source="tiles.png" width="{width}" height="{height}"/></tileset>{layers}</map>"#
    );
    for (anchor, options) in
        [(TilemapAnchor::BottomLeft, MapOptions::default()), (TilemapAnchor::Center, MapOptions::default().centered())]
    {
        let mut app = app_with("level.tmx", &text);
        let map = TiledMap(app.world().resource::<AssetServer>().load("level.tmx"));
        app.world_mut().spawn((map, anchor));
        assert_aligned(app, "level.tmx", options, &format!("{attributes} at {anchor:?}"));
    }
}

fn walls(data: &str) -> String {
    format!(r#"<layer id="1" name="Walls" width="5" height="4"><data encoding="csv">{data}</data></layer>"#)
}

#[test]
fn squares_diamonds_and_hexes_lie_under_their_tiles() {
    let layer = walls("1,0,0,0,0, 0,0,1,0,0, 0,0,0,0,0, 0,1,0,0,1");
    check_tiled(r#"orientation="orthogonal""#, [16, 24], &layer);
    check_tiled(r#"orientation="isometric""#, [32, 16], &layer);
    for (axis, index, side) in [("y", "odd", 16), ("y", "even", 10), ("x", "odd", 21), ("x", "even", 14)] {
        let attributes =
            format!(r#"orientation="hexagonal" staggeraxis="{axis}" staggerindex="{index}" hexsidelength="{side}""#);
        check_tiled(&attributes, [28, 32], &layer);
    }
}

#[test]
fn an_infinite_map_lies_under_its_tiles_wherever_its_chunks_are() {
    let chunk =
        |x: i32, y: i32| format!(r#"<chunk x="{x}" y="{y}" width="16" height="16">0,1{}</chunk>"#, ",0".repeat(254));
    let in_group = format!(r#"<group id="2" name="All">{}</group>"#, walls(&chunk(0, 0)));
    for layers in [walls(&(chunk(-16, 0) + &chunk(16, 16))), walls(&chunk(-32, -48)), walls(&chunk(32, 16)), in_group] {
        check_tiled(r#"orientation="orthogonal" infinite="1""#, [16, 16], &layers);
    }
}

#[test]
fn an_ldtk_level_lies_under_its_tiles() {
    let kind = ldtk::Type::IntGrid;
    let level = |name: &str, [x, y]: [i32; 2], height: i32| {
        let rows = (height + 15) / 16;
        let values = (0..3 * rows).map(|index| i32::from(index % 50 == 1)).collect();
        let layer = LayerInstance {
            identifier: "Walls".into(),
            layer_instance_type: kind,
            c_wid: 3,
            c_hei: rows,
            grid_size: 16,
            int_grid_csv: values,
            visible: true,
            ..default()
        };
        ldtk::Level {
            identifier: name.into(),
            iid: name.into(),
            px_wid: 48,
            px_hei: height,
            world_x: x,
            world_y: y,
            layer_instances: Some(vec![layer]),
            ..default()
        }
    };
    let values = vec![ldtk::IntGridValueDefinition { value: 1, ..default() }];
    let layers = vec![ldtk::LayerDefinition {
        identifier: "Walls".into(),
        purple_type: kind,
        grid_size: 16,
        int_grid_values: values,
        ..default()
    }];
    let cases = [(ldtk::WorldLayout::Free, [96, -64], 1080), (ldtk::WorldLayout::LinearHorizontal, [-1, -1], 64)];
    for ((layout, position, height), is_in_world) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let project = ldtk::LdtkJson {
            json_version: "1.5.3".into(),
            world_layout: Some(layout),
            defs: ldtk::Definitions { layers: layers.clone(), ..default() },
            levels: vec![level("First", [0, 0], 32), level("Second", position, height)],
            ..default()
        };
        let mut app = app_with("world.ldtk", &serde_json::to_string(&project).unwrap());
        let (level_spawn_behavior, options) = match MapOptions::default().with_level("Second") {
            options if is_in_world => {
                (LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: false }, options.at_world_position())
            }
            options => (LevelSpawnBehavior::UseZeroTranslation, options),
        };
        let ldtk_handle = app.world().resource::<AssetServer>().load("world.ldtk").into();
        app.insert_resource(LevelSelection::index(1))
            .insert_resource(LdtkSettings { level_spawn_behavior, ..default() });
        app.world_mut().spawn(LdtkWorldBundle { ldtk_handle, ..default() });
        assert_aligned(app, "world.ldtk", options, &format!("{layout:?}, {level_spawn_behavior:?}"));
    }
}
