//! Tiled maps.

use std::io::{Cursor, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use gbfs_core::ivec2;
use gbfs_formats::{MapFile, MapOptions};
use glam::vec3;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::{assert_has, legend, plain, read, shown};

/// Tile 1 is plain, 2 is solid, 3 is mud, and 4 is twice as wide with a shape on its right half.
pub const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="4" columns="0">
 <tile id="1"><properties><property name="solid" type="bool" value="true"/><property name="cost" type="int" value="9"/></properties></tile>
 <tile id="2" type="mud"><properties><property name="cost" type="int" value="3"/></properties></tile>
 <tile id="3"><image source="wide.png" width="32" height="16"/><objectgroup><object id="1" x="16" y="0" width="16" height="16"/></objectgroup></tile>
</tileset>"#;

pub const JSON: &str = r#"{"orientation":"orthogonal","width":3,"height":2,"tilewidth":16,"tileheight":16,"layers":[
 {"name":"Group","offsetx":16,"layers":[{"name":"Rocks","width":3,"height":2,"data":[1,0,0,0,0,0],"properties":[{"name":"solid","value":true}]}]},
 {"name":"COLLISION","objects":[{"x":32,"y":16,"polygon":[{"x":0,"y":0},{"x":20,"y":0},{"x":0,"y":20}]}]}]}"#;

/// A map of 3x2 tiles of 16 pixels.
pub fn tmx(content: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">{content}</map>"#
    )
}

pub fn layer(name: &str, csv: &str) -> String {
    format!(r#"<layer name="{name}" width="3" height="2"><data encoding="csv">{csv}</data></layer>"#)
}

pub fn objects(name: &str, objects: &str) -> String {
    format!(r#"<objectgroup name="{name}">{objects}</objectgroup>"#)
}

pub fn packed(bytes: &[u8], compression: &str) -> String {
    let mut packed = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => packed = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => packed = bytes.to_vec(),
    }
    let compression = if compression.is_empty() { String::new() } else { format!(r#" compression="{compression}""#) };
    format!(r#"<data encoding="base64"{compression}> {} </data>"#, BASE64_STANDARD.encode(packed))
}

#[test]
fn every_encoding_agrees_with_the_tiled_crate() {
    let mut rng = StdRng::seed_from_u64(0);
    for _ in 0..20 {
        let gids: [u32; 6] = std::array::from_fn(|_| [0, 1, 0x8000_0001, 0, 0x6000_0001][rng.random_range(0..5)]);
        let csv = format!(r#"<data encoding="csv">{}</data>"#, gids.map(|gid| gid.to_string()).join(",\n"));
        let bytes = gids.map(u32::to_le_bytes).concat();
        let by_oracle = |text: String| {
            let mut loader =
                ::tiled::Loader::with_reader(|_: &std::path::Path| std::io::Result::Ok(Cursor::new(text.clone())));
            let map = loader.load_tmx_map("map.tmx").unwrap();
            let layer = map.get_layer(0).unwrap().as_tile_layer().unwrap();
            [0, 1]
                .map(|y| (0..3).map(|x| if layer.get_tile(x, y).is_some() { '#' } else { '.' }).collect::<String>())
                .join("/")
        };
        let map = |data: &str| tmx(&format!(r#"{TILESET}<layer name="Walls" width="3" height="2">{data}</layer>"#));
        let expected = by_oracle(map(&csv));
        assert_eq!(by_oracle(map(&packed(&bytes, "zlib"))), expected);
        let elements = format!("<data>{}</data>", gids.map(|gid| format!(r#"<tile gid="{gid}"/>"#)).concat());
        for data in ["", "zlib", "gzip", "zstd"]
            .map(|compression| packed(&bytes, compression))
            .into_iter()
            .chain([csv, elements])
        {
            assert_eq!(shown(read(map(&data), &MapOptions::default().with_layer("Walls"))), expected, "{data}");
        }
    }
}

#[test]
fn json_has_groups_offsets_properties_and_shapes() {
    assert_eq!(plain(JSON), ".#./..#");
    assert_eq!(shown(read(JSON, &MapOptions::default().with_layer("Group"))), ".#./...");
}

#[test]
fn where_no_convention_fits_the_layers_are_listed() {
    let potion = objects(
        "Items",
        r#"<object x="8" y="8"><properties><property name="cost" value="900"/></properties></object>"#,
    );
    let map = tmx(&format!("{TILESET}{}{potion}", layer("Ground", "1,3,0,0,0,0")));
    assert_has(plain(&map), "--layer Ground  gives 2 walls\n  --layer Items  gives 1 wall");
    assert_has(shown(read(&map, &MapOptions::default().with_property("typo"))), "matches the property \"typo\"");
    assert_has(shown(read(&map, &MapOptions::default().with_layer("Roof"))), "matches the layer \"Roof\"");
    assert_has(plain(map.replace("orthogonal", "spherical")), "spherical maps are not supported");
    assert_has(plain(tmx(&layer("Walls", ""))), "0 tiles, not 6");
}

#[test]
fn tiles_and_objects_say_what_is_solid_and_what_is_dear() {
    let with = |content: String| tmx(&format!("{TILESET}{content}"));
    assert_eq!(plain(with(layer("Ground", "1,2,3,1,1,1"))), ".#3/...");
    assert_eq!(plain(with(layer("Walls", "1,2,3,0,0,0"))), "###/...");
    assert_eq!(plain(with(objects("Props", r#"<object gid="2" x="16" y="32" width="16" height="16"/>"#))), ".../.#.");
    let marsh = r#"<object x="0" y="16" width="48" height="16"><properties><property name="cost" value="5"/></properties></object>"#;
    assert_eq!(plain(with(layer("Walls", "0,0,0,0,1,0") + &objects("Terrain", marsh))), ".../5#5");

    let walls = with(layer("Walls", "1,2,3,0,0,0"));
    assert_eq!(shown(read(&walls, &legend("mud=7,1=floor"))), ".#7/...");
    assert_has(shown(read(&walls, &legend("Mud=wall"))), "class:mud");
}

#[test]
fn tile_shapes_follow_flips_and_tile_objects() {
    let shapes =
        |content: String| shown(read(tmx(&format!("{TILESET}{content}")), &MapOptions::default().with_tile_shapes()));
    assert_eq!(shapes(layer("Ground", "0,0,0,4,0,0")), ".../.#.");
    assert_eq!(shapes(layer("Ground", "0,0,0,2147483652,0,0")), ".../#..");
    assert_eq!(shapes(layer("Ground", "0,0,0,0,0,1610612740")), "..#/...");
    assert_eq!(shapes(objects("Props", r#"<object gid="4" x="16" y="32" width="32" height="32"/>"#)), "..#/..#");
}

#[test]
fn an_object_blocks_the_cells_whose_centre_it_covers() {
    let cases = [
        (r#"<object x="9" y="0" width="32" height="9"/>"#, ".##/..."),
        (r#"<object x="16" y="0" width="32" height="16" rotation="90"/>"#, "#../#.."),
        (r#"<object x="8" y="-8" width="34" height="36"><ellipse/></object>"#, ".##/.#."),
        (r#"<object x="30" y="0"><polyline points="0,0 0,32"/></object>"#, ".#./.#."),
        (r#"<object gid="1" x="16" y="16" width="16" height="16"/>"#, ".#./..."),
    ];
    for (object, expected) in cases {
        assert_eq!(plain(tmx(&format!("{TILESET}{}", objects("collisions", object)))), expected, "{object}");
    }
    let cropped = TILESET.replace(r#"<tile id="3">"#, r#"<tile id="3" x="16" y="0" width="16" height="16">"#);
    assert_eq!(plain(tmx(&(cropped + &objects("collisions", r#"<object gid="4" x="0" y="16"/>"#)))), "#../...");
    let hanging = TILESET.replace("name=\"t\"", "objectalignment=\"topleft\"") + &objects("collisions", cases[4].0);
    assert_eq!(plain(tmx(&hanging)), ".../.#.");
}

#[test]
fn a_missing_file_is_an_error_only_when_the_walls_need_it() {
    let external = r#"<tileset firstgid="1" source="t.tsx"/>"#;
    assert_eq!(plain(tmx(&format!("{external}{}", layer("Walls", "1,0,0,0,0,0")))), "#../...");

    let text = tmx(&format!(
        "{external}{}{}",
        layer("Ground", "2,1,1,1,1,1"),
        objects("Props", r#"<object template="rock.tx" x="32" y="0"/>"#)
    ));
    let (mut file, solid) =
        (MapFile::from_bytes("", text.into()).unwrap(), MapOptions::default().with_property("solid"));
    let rock = r#"<template><object width="16" height="32"><properties><property name="solid" value="true"/></properties></object></template>"#;
    assert_eq!(file.companion_names(), ["rock.tx", "t.tsx"]);
    for (name, content) in [("t.tsx", TILESET), ("rock.tx", rock)] {
        assert_has(shown(file.to_map(&solid)), &format!("cannot read {name}"));
        file.supply(name.into(), std::io::Result::Ok(content.into()));
    }
    assert_eq!(shown(file.to_map(&solid)), "#.#/..#");
}

#[test]
fn an_infinite_map_keeps_its_offset() {
    let chunks =
        r#"<chunk x="-2" y="-1" width="2" height="1">1,0</chunk><chunk x="0" y="0" width="2" height="1">0,1</chunk>"#;
    let text = tmx(&(layer("Walls", chunks).replace("name=", "offsetx=\"16\" name=") + &layer("Empty", "")))
        .replace("<map ", "<map infinite=\"1\" ");
    assert_eq!(
        (plain(&text), read(&text, &MapOptions::default()).unwrap().first_cell),
        ("#.../...#".into(), ivec2(-1, -1))
    );
}

#[test]
fn the_layout_is_where_the_map_is_drawn() {
    let text = tmx(&objects("Walls", r#"<object x="32" y="0" width="16" height="16"/>"#));
    let isometric = text.replace("orthogonal", "isometric").replace("tilewidth=\"16\"", "tilewidth=\"32\"");
    for (text, top_right) in [(text, vec3(40.0, 24.0, 0.0)), (isometric, vec3(64.0, 16.0, 0.0))] {
        assert_eq!(plain(&text), "..#/...");
        assert_eq!(read(&text, &MapOptions::default()).unwrap().layout.unwrap().cell_to_world(ivec2(2, 0)), top_right);
    }
}
