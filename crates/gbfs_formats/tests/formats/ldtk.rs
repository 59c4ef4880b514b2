//! LDtk projects.

use gbfs_core::ivec2;
use gbfs_formats::{MapFile, MapOptions};
use glam::vec3;

use crate::{assert_has, legend, read, shown};

pub const PROJECT: &str = include_str!("../fixtures/two-worlds.ldtk");

fn level(name: &str) -> MapOptions {
    MapOptions::default().with_level(name)
}

#[test]
fn values_are_walls_unless_a_legend_says_otherwise() {
    assert_eq!(shown(read(PROJECT, &MapOptions::default())), "#.#/..#");
    assert_eq!(shown(read(PROJECT, &legend("mud=4"))), "#.4/..#");
    assert_eq!(shown(read(PROJECT, &legend("stone=wall,2=4"))), "#.4/...");
    assert_has(shown(read(PROJECT, &legend("rock=wall"))), "value:3, value:mud, value:stone, value:table");
}

#[test]
fn levels_and_layers_are_chosen_by_name() {
    assert_eq!(shown(read(PROJECT, &level("House/Hall").with_layer("Walls").with_layer("furniture"))), "#.#/#.#");
    assert_eq!(shown(read(PROJECT, &level("hall-2").with_layer("Furniture"))), "#");
    assert_has(shown(read(PROJECT, &level("Hall"))), "several worlds");
    assert_has(shown(read(PROJECT, &level("Cellar"))), r#""House/Attic", "Castle/Hall""#);
    assert_has(shown(read(PROJECT, &level("hall-1").with_layer("Roof"))), "layer:Furniture, layer:Walls");
}

#[test]
fn a_level_file_is_needed_only_for_its_level() {
    let file = MapFile::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/two-worlds.ldtk")).unwrap();
    assert_eq!(shown(file.to_map(&level("Attic"))), ".#");
    assert_has(shown(read(PROJECT, &level("Attic"))), "cannot read two-worlds/Attic.ldtkl");
}

#[test]
fn the_layout_heeds_a_layer_offset() {
    let layout = read(PROJECT, &level("Castle/Hall").with_layer("Furniture")).unwrap().layout.unwrap();
    assert_eq!(layout.cell_to_world(ivec2(0, 0)), vec3(12.0, 0.0, 0.0));
}
