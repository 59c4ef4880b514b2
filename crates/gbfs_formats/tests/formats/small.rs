//! One small file for each way in which a real level can be misread. `expected.tsv` has the right walls.

use gbfs_core::{CellRect, IVec2, Tile, ivec2};
use gbfs_formats::{Map, MapFile, MapOptions};

use crate::{assert_has, shown};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/small");

fn open(name: &str, flags: &str) -> Map {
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
    MapFile::open(format!("{FOLDER}/{name}"))
        .and_then(|file| file.to_map(&options))
        .unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
fn every_row_of_the_table_holds() {
    let table = std::fs::read_to_string(format!("{FOLDER}/expected.tsv")).unwrap();
    for row in table.lines().skip(1) {
        let [name, flags, walls, why] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let map = open(name, flags);
        let cells = || map.grid.bounds().cells();
        let assert_fenced = |area: CellRect| {
            assert!(cells().all(|cell| map.grid.is_open(cell)), "{name}");
            assert!(cells().all(|cell| map.grid.find_path(area.min(), cell).is_ok() == area.contains(cell)), "{name}");
        };
        match name {
            "json_1_0_tile_cost.json" => {
                assert_eq!(cells().filter(|&cell| map.grid.tile(cell) == Some(Tile::Floor(5))).count(), 2)
            }
            "polyline_outline.tmx" => assert_fenced(IVec2::ONE.into()),
            "polyline_corridor.tmx" => assert_fenced(CellRect::new(IVec2::Y, ivec2(3, 1))),
            _ => assert_eq!(shown(Ok(map)), walls, "{name}: {why}"),
        }
    }
}

#[test]
fn a_map_says_which_rule_it_took_and_what_it_left_out() {
    assert_eq!(open("collides_and_one_shape.tmx", "-").wall_rule, r#"the true property "collides""#);
    assert_eq!(open("terrain_only.ldtk", "-").wall_rule, r#""wall" in the layer "Terrain""#);
    assert_has(
        open("cost_on_shop_area.tmx", "--layer Collision").warnings.concat(),
        r#"the cost "500" of the object "inn""#,
    );
    assert_has(open("cost_fraction.tmx", "--layer Collision").warnings.concat(), r#"the cost "1.5" of tile 1"#);
    assert_eq!(open("template_solid_tile.tmx", "-").warnings, [""; 0]);
}
