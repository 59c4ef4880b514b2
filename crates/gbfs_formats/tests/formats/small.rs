//! One small file for each way in which a real level can be misread. `expected.tsv` has the right walls.

use gbfs_core::{CellRect, IVec2, Tile, ivec2};
use gbfs_formats::{FormatError, Map, MapFile, MapOptions};

use crate::{assert_has, checked, shown};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/small");

fn open(name: &str, flags: &str) -> Result<Map, FormatError> {
    let (mut options, mut words) = (MapOptions::default(), flags.split(' '));
    while let Some(flag) = words.next() {
        options = match flag {
            "-" => options,
            "--tile-shapes" => options.with_tile_shapes(),
            "--layer" => options.with_layer(words.next().unwrap()),
            "--property" => options.with_property(words.next().unwrap()),
            "--legend" => options.with_legend(words.next().unwrap().parse().unwrap()),
            _ => panic!("{flag}"),
        };
    }
    checked(&MapFile::open(format!("{FOLDER}/{name}"))?, &options)
}

/// The files that are refused, and a part of each refusal.
const REFUSALS: [(&str, &str); 8] = [
    ("short_rows_dropped.txt", "line 4, column 5"),
    ("codes_without_zero.csv", "--legend 1=floor  gives 0 walls"),
    ("legend_colour_absent.png", "'#2040c0=3,#2040c1=floor'"),
    ("spawn_colours.png", "'#0000ff=floor,#ff0000=floor'  gives 12 walls"),
    ("wall_objects_beside_art.tmx", "--name wall  gives 2 walls"),
    ("one_shaped_tile.tmx", "--layer Platforms  gives 6 walls"),
    ("empty_first_level.ldtk", "--level Cave  gives 3 walls"),
    ("second_wall_grid.ldtk", "--layer Walls --layer Obstacles  gives 4 walls"),
];

#[test]
fn every_row_of_the_table_holds() {
    let table = std::fs::read_to_string(format!("{FOLDER}/expected.tsv")).unwrap();
    for row in table.lines().skip(1) {
        let [name, flags, walls, why] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        if let Some((_, refusal)) = REFUSALS.iter().find(|(refused, _)| *refused == name) {
            assert_has(open(name, flags).unwrap_err().to_string(), refusal);
            continue;
        }
        let map = open(name, flags).unwrap_or_else(|error| panic!("{name}: {error}"));
        let cells = || map.grid.bounds().cells();
        let assert_fenced = |area: CellRect| {
            assert!(cells().all(|cell| map.grid.is_open(cell)), "{name}");
            assert!(cells().all(|cell| map.grid.find_path(area.min(), cell).is_ok() == area.contains(cell)), "{name}");
        };
        let assert_parted = |ends: [IVec2; 2]| {
            assert!(ends.iter().all(|&end| map.grid.is_open(end)) && !map.grid.connected(ends[0], ends[1]), "{name}");
        };
        match name {
            "json_1_0_tile_cost.json" => {
                assert_eq!(cells().filter(|&cell| map.grid.tile(cell) == Some(Tile::Floor(5))).count(), 2)
            }
            "polyline_outline.tmx" => assert_fenced(IVec2::ONE.into()),
            "polyline_corridor.tmx" => assert_fenced(CellRect::new(IVec2::Y, ivec2(3, 1))),
            "fence_tile_shape.tmx" => assert_parted([ivec2(1, 0), ivec2(1, 2)]),
            "slanted_thin_wall.tmx" => assert_parted([ivec2(4, 0), ivec2(0, 2)]),
            "point_in_wall_layer.tmx" => assert!(!map.grid.is_open(ivec2(2, 1))),
            "cost_in_other_grid.ldtk" => assert_eq!(shown(Ok(map)).replace('3', "."), walls),
            _ => assert_eq!(shown(Ok(map)), walls, "{name}: {why}"),
        }
    }
}

#[test]
fn a_map_says_what_it_took_for_walls_and_what_it_left_out() {
    let open = |name, flags| open(name, flags).unwrap();
    assert_eq!(open("collides_and_one_shape.tmx", "-").wall_rule, r#"the property "collides""#);
    let both = open("second_wall_grid.ldtk", "--layer Walls --layer Obstacles");
    let causes: Vec<_> = both.grid.bounds().cells().filter_map(|cell| both.wall_cause(cell)).collect();
    assert_eq!(
        causes,
        [r#"the layer "Walls""#, r#"the layer "Walls""#, r#"the layer "Walls""#, r#"the layer "Obstacles""#]
    );
    assert_has(
        open("cost_on_shop_area.tmx", "--layer Collision").warnings.concat(),
        r#"the cost "500" of the object "inn""#,
    );
    assert_has(open("cost_fraction.tmx", "--layer Collision").warnings.concat(), r#"the cost "1.5" of tile 1"#);
    assert_has(open("storeys_in_groups.tmx", "--layer Walls").warnings.concat(), "are merged");
    assert_eq!(open("template_solid_tile.tmx", "-").warnings, [""; 0]);
}
