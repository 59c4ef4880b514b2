//! What the examples promise, as far as that needs no window. `.ci/windows` plays them.

use std::time::{Duration, Instant};

use bevy::{asset::AssetPlugin, prelude::*, tasks::block_on};
use bevy_ecs_ldtk::assets::LdtkAssetPlugin;
use bevy_gbfs::prelude::*;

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
