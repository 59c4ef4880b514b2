//! What the examples promise, as far as that needs no window. `.ci/windows` plays them.

#[allow(dead_code, reason = "some of it serves only the window")]
#[path = "../../examples/demo/model/mod.rs"]
mod model;
mod playground;
#[path = "../../examples/rollback/game.rs"]
mod rollback;

use std::time::{Duration, Instant};

use bevy::{asset::AssetPlugin, prelude::*, tasks::block_on, time::TimeUpdateStrategy};
use bevy_ecs_ldtk::assets::LdtkAssetPlugin;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs::{Hexes, prelude::*};
use bevy_ggrs::{GgrsSchedule, SyncTestMismatch};

#[test]
fn the_readme_shows_the_minimal_example() {
    let (_, code) = include_str!("../../examples/minimal.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../../README.md").contains(code));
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

/// For each frame of ten seconds of the example, the checksum and the position of each agent.
fn play_with_rollback(check_distance: usize, extra: impl Plugin) -> Vec<(u64, Vec<Vec3>)> {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_667)));
    rollback::add_to(&mut app, check_distance).unwrap();
    app.add_plugins(extra).add_observer(|_: On<SyncTestMismatch>| panic!("a replay differs"));
    let play = |frame: i32| {
        app.world_mut().resource_mut::<rollback::Click>().0 = (frame % 200 == 20).then(|| ivec2(20 - frame / 40, 6));
        app.update();
        let simulation = app.world().resource::<GbfsSimulation>();
        let position = |agent| Some(app.world().get::<Transform>(simulation.entity_of(agent)?)?.translation);
        (simulation.checksum(), simulation.agents().filter_map(position).collect())
    };
    (0..600).map(play).collect()
}

#[test]
fn a_game_that_is_rolled_back_in_every_frame_plays_as_one_that_never_is() {
    let [straight, replayed] = [0, 7].map(|distance| play_with_rollback(distance, |_: &mut App| {}));
    for (frame, (straight, replayed)) in straight.iter().zip(&replayed).enumerate() {
        assert_eq!(straight, replayed, "in frame {frame}");
    }
    let counts = || straight.array_windows().map(|[before, after]| after.1.len().cmp(&before.1.len()));
    assert!(counts().filter(|change| change.is_gt()).count() > 10 && counts().any(|change| change.is_lt()));
}

#[test]
#[should_panic = "a replay differs"]
fn the_checksum_finds_a_game_that_forgets_to_roll_something_back() {
    let hurry = |mut followers: Query<&mut FollowPath>, mut calls: Local<f32>| {
        *calls += 1.0;
        followers.iter_mut().for_each(|mut follower| follower.speed = 1.0 + *calls / 100.0);
    };
    play_with_rollback(7, move |app: &mut App| _ = app.add_systems(GgrsSchedule, hurry.after(GbfsSystems::Follow)));
}
