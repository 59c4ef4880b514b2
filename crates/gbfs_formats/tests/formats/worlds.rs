//! Hex maps, and several maps or levels as one.

use gbfs_core::{Hexes, IVec2, ivec2};
use gbfs_formats::{Map, MapFile, MapOptions};
use glam::{Vec3, vec3};
use serde_json::{Value, json};

use crate::{
    assert_has, legend, open, read, shown,
    tiled::{TILESET, layer, objects, tmx},
};

/// Hexes that are 16 wide and high, with sides of 8.
fn hex_map(axis: &str, index: &str, content: &str) -> String {
    tmx(content).replace(
        "\"orthogonal\"",
        &format!(r#""hexagonal" hexsidelength="8" staggeraxis="{axis}" staggerindex="{index}""#),
    )
}

#[test]
fn an_object_marks_the_hex_that_tiled_draws_it_on() {
    let cases = [
        ("y", "odd", Hexes::OddR, [32.0, 20.0]),
        ("y", "even", Hexes::EvenR, [24.0, 20.0]),
        ("x", "odd", Hexes::OddQ, [20.0, 32.0]),
        ("x", "even", Hexes::EvenQ, [20.0, 24.0]),
    ];
    for (axis, index, hexes, [x, y]) in cases {
        let dot = format!(r#"<object x="{}" y="{}" width="2" height="2"/>"#, x - 1.0, y - 1.0);
        let map = read(hex_map(axis, index, &objects("Walls", &dot)), &MapOptions::default()).unwrap();
        let walls: Vec<_> = map.grid.bounds().cells().filter(|&cell| !map.grid.is_open(cell)).collect();
        assert_eq!((map.grid.hexes(), walls), (Some(hexes), vec![IVec2::ONE]));
    }

    let outline = r#"<object x="32" y="12"><polyline points="0,0 8,4 8,12 0,16 -8,12 -8,4 0,0"/></object>"#;
    let grid = read(hex_map("y", "odd", &objects("Walls", outline)), &MapOptions::default()).unwrap().grid;
    assert!(grid.is_open(IVec2::ONE) && grid.barriers().count() == 4 && !grid.connected(IVec2::ONE, IVec2::ZERO));

    let odd_chunk = layer("Walls", r#"<chunk x="0" y="-1" width="2" height="2">1,0,0,0</chunk>"#);
    let infinite = hex_map("y", "odd", &odd_chunk).replace("<map ", "<map infinite=\"1\" ");
    assert_eq!(read(infinite, &MapOptions::default()).unwrap().grid.hexes(), Some(Hexes::EvenR));
}

#[test]
fn a_tiled_world_is_one_map() {
    let world =
        r#"{"maps": [{"fileName": "rooms/a.tmx", "x": 160, "y": 0}, {"fileName": "rooms/b.tmx", "x": 112, "y": 16}]}"#;
    let room = |csv| tmx(&format!(r#"<tileset firstgid="1" source="../t.tsx"/>{}"#, layer("Ground", csv)));
    let files = [
        ("all.world", world),
        ("rooms/a.tmx", &room("1,2,1,1,1,3")),
        ("rooms/b.tmx", &room("1,1,1,1,1,1")),
        ("t.tsx", TILESET),
    ];
    let file = open("all.world", &files);
    assert_eq!(shown(file.to_map(&MapOptions::default())), "###.#./.....3/...###");
    let placed = file.to_map(&MapOptions::default().at_world_position()).unwrap();
    assert_eq!((placed.first_cell, placed.layout.unwrap().origin()), (ivec2(-3, 0), vec3(112.0, 0.0, 0.0)));
    assert_has(shown(open("all.world", &files[..2]).to_map(&MapOptions::default())), "cannot read rooms/b.tmx");
}

#[test]
fn a_world_finds_its_maps_by_a_pattern() {
    let world =
        r#"{"patterns": [{"regexp": "r(\\d)-(\\d)\\.tmx", "multiplierX": 48, "multiplierY": 32, "offsetX": 16}]}"#;
    let room = tmx(&layer("Walls", "1,0,0,0,0,0"));
    let files = [
        ("all.world", world),
        (MapFile::FOLDER, "notes.txt\nr1-1.tmx\nr0-0.tmx"),
        ("r0-0.tmx", &room),
        ("r1-1.tmx", &room),
    ];
    assert_eq!(shown(open("all.world", &files).to_map(&MapOptions::default())), "#..###/...###/####../###...");
    assert_has(shown(read(world, &MapOptions::default())), "cannot read the folder");
}

#[test]
fn the_diamonds_of_a_staggered_map_are_square_cells() {
    let text = tmx(&layer("Walls", "0,1,0,0,0,0"))
        .replace("\"orthogonal\"", r#""staggered" staggeraxis="y" staggerindex="odd""#);
    let Map { grid, layout, .. } = read(text, &MapOptions::default()).unwrap();
    let centre = |cell| layout.unwrap().cell_to_world(cell).truncate().as_ivec2().to_array();
    let mut floor: Vec<_> = grid.bounds().cells().filter(|&cell| grid.is_open(cell)).map(centre).collect();
    floor.sort_unstable();
    assert_eq!(floor, [[8, 16], [16, 8], [32, 8], [40, 16], [48, 8]]);
}

/// Two levels of 2x2 cells. Each has a tagged tile in its first cell and a crate in its last.
fn project(layout: &str, second: [i32; 2]) -> String {
    let layer = |name: &str, kind: &str, key: &str, things: Value| json!({ "__identifier": name, "__type": kind, "__cWid": 2, "__cHei": 2, "__gridSize": 8, "__tilesetDefUid": 1, key: things });
    let level = |name: &str, [x, y]: [i32; 2]| {
        let things = json!([{ "__identifier": "Crate", "__tags": ["prop"], "__pivot": [0.5, 1], "px": [12, 16], "width": 8, "height": 8 }]);
        let tiles = json!([{ "px": [0, 0], "t": 5 }, { "px": [8, 0], "t": 6 }]);
        let layers =
            [layer("Things", "Entities", "entityInstances", things), layer("Art", "Tiles", "gridTiles", tiles)];
        json!({ "identifier": name, "pxWid": 16, "pxHei": 16, "worldX": x, "worldY": y, "layerInstances": layers })
    };
    let tags = json!([{ "enumValueId": "Solid", "tileIds": [5] }, { "enumValueId": "Mud", "tileIds": [6] }]);
    let defs = json!({ "layers": [], "tilesets": [{ "uid": 1, "enumTags": tags }] });
    json!({ "jsonVersion": "1.5.3", "worldLayout": layout, "defs": defs, "levels": [level("A", [80, 40]), level("B", second)] }).to_string()
}

#[test]
fn ldtk_walls_come_from_tags_and_entities() {
    let with = |options| shown(read(project("Free", [0, 0]), &options));
    assert_eq!(with(MapOptions::default()), "#./..");
    assert_eq!(with(legend("Mud=3,Crate=wall")), "#3/.#");
    assert_eq!(with(MapOptions::default().with_wall_tag("prop")), "../.#");
    assert_eq!(with(MapOptions::default().with_wall_name("Crate").with_layer("Art")), "##/.#");
    assert_has(with(MapOptions::default().with_wall_tag("Lava")), "tag:Mud, tag:Solid, tag:prop");
}

#[test]
fn an_ldtk_world_is_one_map_and_a_level_can_keep_its_place() {
    let whole = MapOptions::default().with_whole_world();
    assert_eq!(shown(read(project("Free", [96, 48]), &whole)), "#.##/..#./##..");
    assert_eq!(shown(read(project("LinearVertical", [-1, -1]), &whole)), "#./../#./..");
    assert_has(shown(read(project("Free", [99, 48]), &whole)), "between the cells");
    assert_has(shown(read(project("Free", [800_000, 0]), &whole)), "not possible");

    let map = |options| read(project("GridVania", [96, 48]), &options).unwrap();
    assert_eq!(map(whole.clone()).layout.unwrap().origin(), Vec3::Y * 24.0);
    assert_eq!(
        map(MapOptions::default().with_level("B").at_world_position()).layout.unwrap().origin(),
        vec3(96.0, -48.0, 0.0)
    );
    assert_has(map(MapOptions::default()).warnings.concat(), r#"the levels "B" are left out"#);
}
