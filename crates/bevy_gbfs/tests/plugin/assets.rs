//! Maps from files.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use bevy::{
    asset::io::{
        AssetSourceBuilder, AssetSourceId, ErasedAssetReader,
        memory::{Dir, MemoryAssetReader},
    },
    ecs::entity_disabling::Disabled,
    prelude::*,
};
use bevy_gbfs::{MapAsset, MapLoadFailed, prelude::*};

use crate::game::{Game, Heard, UNREACHABLE};

const LDTK: &str = include_str!("../../../gbfs_formats/tests/fixtures/two-worlds.ldtk");
const LDTK_LEVEL: &str = include_str!("../../../gbfs_formats/tests/fixtures/two-worlds/Attic.ldtkl");

fn game_with(files: &[(&str, &str)]) -> (Game, Dir) {
    game_in_mode(files, AssetMode::Unprocessed)
}

fn game_in_mode(files: &[(&str, &str)], mode: AssetMode) -> (Game, Dir) {
    let folder = Dir::default();
    files.iter().for_each(|(name, text)| folder.insert_asset_text(Path::new(name), text));
    let root = folder.clone();
    let source = move |app: &mut App| {
        let root = root.clone();
        let reader = move || -> Box<dyn ErasedAssetReader> { Box::new(MemoryAssetReader { root: root.clone() }) };
        app.register_asset_source(
            AssetSourceId::Default,
            AssetSourceBuilder::new(reader.clone()).with_processed_reader(reader),
        );
    };
    let assets = AssetPlugin { mode, watch_for_changes_override: Some(true), ..default() };
    (Game::without_map((source, MinimalPlugins, GbfsPlugin::default(), assets)), folder)
}

fn load(game: &Game, name: &'static str) -> MapSource {
    MapSource::new(game.world().resource::<AssetServer>().load(name))
}

/// Loading happens on another thread.
fn wait_for(game: &mut Game, is_done: impl Fn(&Game) -> bool) {
    let began = Instant::now();
    while !is_done(game) {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
        game.update();
    }
}

#[test]
fn a_changed_file_swaps_the_map_and_a_broken_one_does_not() {
    let (mut game, folder) = game_with(&[("level.csv", "0,0,0")]);
    let source = load(&game, "level.csv").with_set_up(|map| map.with_cell_size(8.0));
    game.world_mut().spawn(source);
    let agent = game.world_mut().spawn((Transform::from_xyz(-8.0, 0.0, 0.0), PathRequest::to(ivec2(2, 0)))).id();
    wait_for(&mut game, |game| game.state(agent) == PathState::Found);

    let rewrite = |game: &mut Game, text: &str| {
        folder.insert_asset_text(Path::new("level.csv"), text);
        game.world().resource::<AssetServer>().reload("level.csv");
        wait_for(game, |game| {
            game.world().resource::<Assets<MapAsset>>().iter().any(|(_, file)| format!("{file:?}").contains(text))
        });
        game.ticks(3);
    };
    rewrite(&mut game, "0,1,0");
    let swapped = game.map().version();
    rewrite(&mut game, "0,?,0");
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Failed(UNREACHABLE)]);
    assert_eq!(game.map().version(), swapped);
}

#[test]
fn two_levels_of_one_file_give_two_maps() {
    let (mut game, _) = game_with(&[("maps/world.ldtk", LDTK), ("maps/two-worlds/Attic.ldtkl", LDTK_LEVEL)]);
    let floors = ["House/Hall", "Attic"].map(|level| {
        let source = load(&game, "maps/world.ldtk").with_options(MapOptions::default().with_level(level)).local();
        game.world_mut().spawn(source).id()
    });
    wait_for(&mut game, |game| floors.iter().all(|&floor| game.world().get::<LocalMap>(floor).is_some()));
    assert_eq!(floors.map(|floor| game.get::<LocalMap>(floor).size()), [uvec2(3, 2), uvec2(2, 1)]);
    assert!(!game.world().contains_resource::<GridMap>());
}

#[test]
fn a_source_that_is_disabled_and_enabled_keeps_its_edits() {
    let (mut game, _) = game_with(&[("level.csv", "0,0,0")]);
    let source = load(&game, "level.csv");
    let source = game.world_mut().spawn(source).id();
    wait_for(&mut game, |game| game.world().contains_resource::<GridMap>());
    game.set(1, 0, Tile::Wall);
    game.insert(source, Disabled);
    game.ticks(3);
    game.world_mut().entity_mut(source).remove::<Disabled>();
    game.ticks(3);
    assert!(!game.map().is_open(IVec2::X));
}

/// The cause for which the file gives no map.
fn failure(game: &mut Game, name: &'static str) -> String {
    let source = load(game, name);
    let source = game.world_mut().spawn(source).id();
    let cause = |game: &Game| {
        let messages = game.world().resource::<Messages<MapLoadFailed>>();
        messages.get_cursor().read(messages).find(|failed| failed.entity == source).map(|failed| failed.cause.clone())
    };
    wait_for(game, |game| cause(game).is_some());
    cause(game).unwrap()
}

#[test]
fn a_file_that_gives_no_map_says_why() {
    let outside = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="../../private.tsx"/><layer name="Ground" width="2" height="1"><data encoding="csv">1,0</data></layer></map>"#;
    let (mut game, _) = game_with(&[("ragged.csv", "0,0\n0"), ("cut.tmx", "<map"), ("maps/outside.tmx", outside)]);
    for (name, cause) in [
        ("ragged.csv", "line 2"),
        ("cut.tmx", "damaged"),
        ("absent.tmx", "absent.tmx"),
        ("maps/outside.tmx", "outside the asset folder"),
    ] {
        let found = failure(&mut game, name);
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
fn a_map_loads_beside_the_meta_file_that_the_manual_shows() {
    let meta = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_gbfs::asset::MapLoader", settings: ()))"#;
    for mode in [AssetMode::Unprocessed, AssetMode::Processed] {
        let (mut game, folder) = game_in_mode(&[("level.csv", "0,1,0")], mode);
        folder.insert_meta_text(Path::new("level.csv"), meta);
        let source = load(&game, "level.csv");
        game.world_mut().spawn(source);
        wait_for(&mut game, |game| game.world().contains_resource::<GridMap>());
        assert!(!game.map().is_open(IVec2::X));
    }
}

fn tmx(content: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">{content}</map>"#)
}

fn layer(name: &str) -> String {
    format!(r#"<layer name="{name}" width="2" height="1"><data encoding="csv">1,0</data></layer>"#)
}

#[test]
fn a_tileset_is_found_whatever_its_name_and_however_late_it_comes() {
    let map = tmx(&format!(r#"<tileset firstgid="1" source="set #2.tsx"/>{}"#, layer("Ground")));
    let (mut game, folder) = game_with(&[("maps/late.tmx", &map)]);
    assert!(failure(&mut game, "maps/late.tmx").contains("set #2.tsx"));
    let tileset = r#"<tileset tilewidth="8" tileheight="8"><tile id="0" type="wall"/></tileset>"#;
    folder.insert_asset_text(Path::new("maps/set #2.tsx"), tileset);
    wait_for(&mut game, |game| game.world().contains_resource::<GridMap>());
    assert!(!game.map().is_open(IVec2::ZERO));
}

#[test]
fn a_world_finds_its_maps_by_pattern_and_grows_with_its_folder() {
    let world = r#"{"patterns": [{"regexp": "room_(\\d+)_(\\d+)\\.tmx", "multiplierX": 16, "multiplierY": 8}]}"#;
    let room = tmx(&layer("Walls"));
    let (mut game, folder) = game_with(&[("maps/all.world", world), ("maps/room_0_0.tmx", &room)]);
    let source = load(&game, "maps/all.world");
    game.world_mut().spawn(source);
    let has_size =
        |size| move |game: &Game| game.world().get_resource::<GridMap>().is_some_and(|map| map.size() == size);
    wait_for(&mut game, has_size(uvec2(2, 1)));
    folder.insert_asset_text(Path::new("maps/room_1_0.tmx"), &room);
    wait_for(&mut game, has_size(uvec2(4, 1)));
}
