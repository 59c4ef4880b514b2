//! Which walls are found with no option, and what is said when none can be.

use gbfs_core::{TerrainKind, ivec2};
use gbfs_formats::{Legend, MapOptions};

use crate::{
    assert_has, legend, plain, read, shown,
    tiled::{layer, objects, tmx},
};

/// Tile 1 has `property`, tiles 2 and 3 have a collision shape, and tile 4 is water.
fn with_tiles(property: &str, content: &str) -> String {
    let shape = r#"<objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup>"#;
    tmx(&format!(
        r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="16">
        <tile id="0"><properties><property name="{property}" value="true"/></properties></tile>
        <tile id="1">{shape}</tile><tile id="2">{shape}</tile><tile id="3" type="water"/></tileset>{content}"#
    ))
}

#[test]
fn the_usual_names_are_known() {
    for property in ["collides", "Collide", "ge_collide"] {
        assert_eq!(plain(with_tiles(property, &layer("Ground", "1,4,1,0,0,0"))), "#.#/...");
    }
    for name in ["Obstacles", "colliders", "WALL"] {
        assert_eq!(plain(tmx(&layer(name, "0,1,0,0,0,0"))), ".#./...");
    }
    let things = r#"<object type="Collision" x="0" y="0" width="16" height="16"/><object name="bush" x="16" y="0" width="16" height="16"/>"#;
    let map = tmx(&objects("Things", things));
    assert_eq!([plain(&map), shown(read(&map, &MapOptions::default().with_wall_name("bush")))], ["#../...", ".#./..."]);
}

#[test]
fn two_readings_with_different_walls_are_refused_with_both() {
    let two = |obstacles| plain(tmx(&(layer("Walls", "1,1,0,0,0,0") + &layer("Obstacles", obstacles))));
    assert_eq!(two("0,1,0,0,0,0"), "##./...");
    assert_has(two("0,0,1,0,0,0"), "--layer Walls  gives 2 walls\n  --layer Obstacles  gives 1 wall");
    assert_has(plain(with_tiles("collides", &layer("Ground", "1,0,0,2,3,0"))), "--tile-shapes  gives 2 walls");
}

#[test]
fn a_stray_collision_shape_raises_no_doubt() {
    assert_eq!(plain(with_tiles("collides", &layer("Ground", "1,0,0,2,2,0"))), "#../...");
    assert_eq!(plain(with_tiles("wet", &layer("Obstacles", "4,4,2,0,0,0"))), "###/...");
}

#[test]
fn a_guess_of_no_wall_or_all_wall_is_refused_with_all_that_the_file_offers() {
    assert_has(plain(tmx(&layer("Walls", "0,0,0,0,0,0"))), "gives no wall");
    let full =
        with_tiles("wet", &(layer("Walls", "1,1,1,1,1,1") + &objects("Items", r#"<object name="key" x="1" y="1"/>"#)));
    for part in ["nothing but wall", "--layer Walls  gives 6 walls", "--layer Items  gives 1 wall", "--name key"] {
        assert_has(plain(&full), part);
    }
    assert_eq!(shown(read(&full, &MapOptions::default().with_layer("Walls"))), "###/###");
    assert_has(shown(read(&full, &MapOptions::default().with_wall_class("lava"))), r#"matches the class "lava""#);
    assert_has(shown(read(&full, &MapOptions::default().with_wall_tag("Solid"))), r#"matches the tag "Solid""#);

    let terrain = include_str!("../fixtures/small/terrain_only.ldtk").replace("\"wall\"", "\"rock\"");
    assert_has(plain(&terrain), "value:rock=wall  gives 1 wall");
    assert_eq!(shown(read(&terrain, &legend("rock=wall"))), "../.#");
}

#[test]
fn each_kind_of_key_picks_walls_or_floor() {
    let bush = r#"<object name="a, b" type="bush" x="32" y="16" width="16" height="16">
        <properties><property name="kind" value="thorn"/></properties></object>"#;
    let content = format!(r#"<group name="Up">{}</group>{}"#, layer("Ground", "1,2,4,0,4,0"), objects("Plants", bush));
    let map = with_tiles("wet", &content);
    for (key, picked) in [
        ("layer:Up/Ground", "###/.#."),
        ("class:water", "..#/.#."),
        (r#"name:"a, b""#, ".../..#"),
        ("tile:2", ".#./..."),
        ("tile:shape", ".#./..."),
        ("property:wet", "#../..."),
        ("property:kind:thorn", ".../..#"),
        ("layer:Ground+cell:empty", ".../#.#"),
        ("layer:Up+tile:4", "..#/.#."),
    ] {
        let walls = legend(&format!("{key}=wall"));
        assert_eq!(shown(read(&map, &walls)), picked, "{key}");
        let inverse: String = picked
            .chars()
            .map(|cell| match cell {
                '#' => '.',
                '.' => '#',
                other => other,
            })
            .collect();
        let floor: Legend = format!("{key}=floor,cell:other=wall").parse().unwrap();
        assert_eq!(floor.to_string().parse(), Ok(floor.clone()));
        assert_eq!(shown(read(&map, &MapOptions::default().with_legend(floor))), inverse, "{key}");
    }
    assert_eq!(shown(read("ab\nc.", &legend("a=floor,cell:other=wall"))), ".#/##");
    assert_has(read("#.", &legend("T=wall")).unwrap().warnings.concat(), r#"no cell matches "T""#);
}

#[test]
fn a_legend_gives_kinds_in_every_format() {
    let tiled = with_tiles("solid", &layer("Ground", "1,4,0,0,0,0"));
    let terrain = include_str!("../fixtures/small/terrain_only.ldtk");
    for (text, key, cell) in
        [(&tiled[..], "water", ivec2(1, 0)), (terrain, "grass", ivec2(0, 1)), ("#W\n..", "W", ivec2(1, 0))]
    {
        let grid = read(text, &legend(&format!("{key}=kind:7"))).unwrap().grid;
        assert!(grid.is_open(cell) && grid.bounds().cells().any(|cell| !grid.is_open(cell)), "{text}");
        assert_eq!([cell, ivec2(1, 1)].map(|cell| grid.kind(cell).unwrap()), [TerrainKind(7), TerrainKind(0)]);
    }
}
