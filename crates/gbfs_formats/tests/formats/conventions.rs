//! Which walls are found with no option, and what is said when none can be.

use gbfs_core::{TerrainKind, ivec2};
use gbfs_formats::MapOptions;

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
fn the_surer_convention_wins_and_the_other_is_named() {
    let map = read(tmx(&(layer("Walls", "1,0,0,0,0,0") + &layer("Obstacles", "0,1,1,0,0,0"))), &MapOptions::default())
        .unwrap();
    assert_eq!(map.warnings, [r#"going by the layer "Obstacles" would make walls of 2 more cells"#]);
    assert_eq!(shown(Ok(map)), "#../...");
    assert_eq!(plain(with_tiles("collides", &layer("Ground", "1,0,0,2,2,0"))), "#../...");
    assert_eq!(plain(with_tiles("collides", &layer("Ground", "1,0,0,2,3,0"))), ".../##.");
    assert_eq!(plain(with_tiles("wet", &layer("Obstacles", "4,4,2,0,0,0"))), "###/...");
}

#[test]
fn a_guess_of_no_wall_or_all_wall_is_refused_with_all_that_the_file_offers() {
    assert_has(plain(tmx(&layer("Walls", "0,0,0,0,0,0"))), "gives no wall");
    let full =
        with_tiles("wet", &(layer("Walls", "1,1,1,1,1,1") + &objects("Items", r#"<object name="key" x="1" y="1"/>"#)));
    for part in [
        "nothing but wall",
        r#""Walls", "Items" (--layer"#,
        r#""wet" (--property"#,
        r#""water" (--class"#,
        r#""key" (--name"#,
        "--tile-shapes",
    ] {
        assert_has(plain(&full), part);
    }
    assert_eq!(shown(read(&full, &MapOptions::default().with_layer("Walls"))), "###/###");
    assert_has(shown(read(&full, &MapOptions::default().with_wall_class("lava"))), r#"there is no class "lava""#);
    assert_has(shown(read(&full, &MapOptions::default().with_wall_tag("Solid"))), "has no tags");

    let terrain = include_str!("../fixtures/small/terrain_only.ldtk").replace("\"wall\"", "\"rock\"");
    assert_has(plain(&terrain), r#"the values are: "grass", "rock" (--legend"#);
    assert_eq!(shown(read(&terrain, &legend("rock=wall"))), "../.#");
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
