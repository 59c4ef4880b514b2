//! What the examples promise, as far as that needs no window. `.ci/windows` plays them.

use std::time::{Duration, Instant};

use bevy::{asset::AssetPlugin, prelude::*, tasks::block_on};
use bevy_ecs_ldtk::assets::LdtkAssetPlugin;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs::{Hexes, prelude::*};

#[test]
fn the_readme_shows_the_minimal_example() {
    let (_, code) = include_str!("../examples/minimal.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../README.md").contains(code));
}

#[test]
fn our_loader_leaves_ldtk_files_to_their_usual_plugin() {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: "crates/gbfs_formats/tests/fixtures".into(), ..default() };
    app.add_plugins((MinimalPlugins, assets, LdtkAssetPlugin, GbfsPlugin::default()));
    let server = app.world().resource::<AssetServer>().clone();
    let usual = block_on(server.get_asset_loader_with_extension("ldtk")).unwrap();
    assert!(usual.type_path().starts_with("bevy_ecs_ldtk"));

    app.world_mut().spawn(MapSource::new(server.load("two-worlds.ldtk")));
    let began = Instant::now();
    while !app.world().contains_resource::<GridMap>() {
        assert!(began.elapsed() < Duration::from_secs(60), "the map never loaded");
        app.update();
    }
    assert_eq!(app.world().resource::<GridMap>().size(), uvec2(3, 2));
}

#[test]
fn a_click_lands_on_the_hex_that_bevy_ecs_tilemap_draws() {
    use HexCoordSystem::{ColumnEven, ColumnOdd, RowEven, RowOdd};
    for (hexes, system) in
        [(Hexes::OddR, RowOdd), (Hexes::EvenR, RowEven), (Hexes::OddQ, ColumnOdd), (Hexes::EvenQ, ColumnEven)]
    {
        let tile = if hexes.is_pointy() { vec2(50.0, 58.0) } else { vec2(64.0, 40.0) };
        let map = GridMap::from(Grid::new(7, 6).unwrap()).with_layout(GridLayout::hex_tiles(hexes, tile));
        let (size, kind) = (map.size().into(), TilemapType::Hexagon(system));
        for pixel in CellRect::new(IVec2::splat(-20), IVec2::splat(130)).cells() {
            let click = pixel.as_vec2() * 3.1 + vec2(0.013, 0.029);
            let drawn = TilePos::from_world_pos(&click, &size, &tile.into(), &tile.into(), &kind, &TilemapAnchor::None);
            assert_eq!(
                map.world_to_cell(click.extend(0.0)),
                drawn.map(|tile| UVec2::from(tile).as_ivec2()),
                "{hexes}: {click}"
            );
        }
    }
}
