//! Saving and loading a grid.

use gbfs_core::{Diagonals, Grid, Link, Tile, ivec2};

use crate::random::{self, for_seeds};

/// A save in format 1. It must load for ever, so it is never written again.
const FORMAT_1: &str = include_str!("../fixtures/grid-format-1.json");

#[test]
fn format_1_loads() {
    let mut expected = Grid::from_ascii("..#.9\n.3#..\n.....").unwrap().with_diagonals(Diagonals::OneSideFree);
    expected.set_diagonal_cost(1.5).unwrap();
    expected.add_link(Link::one_way(ivec2(0, 0), ivec2(4, 2), 2)).unwrap();
    expected.add_link(Link::two_way(ivec2(1, 0), ivec2(3, 0), 7)).unwrap();
    assert_eq!(serde_json::from_str::<Grid>(FORMAT_1).unwrap(), expected);
}

#[test]
fn a_loaded_grid_gives_the_same_paths() {
    for_seeds(60, |rng| {
        let mut model = random::model(rng);
        let mut grid = model.to_grid();
        (0..20).for_each(|_| random::edit(rng, &mut model, &mut grid));
        let loaded: Grid = serde_json::from_str(&serde_json::to_string(&grid).unwrap()).unwrap();
        grid.clear_obstacles();
        grid.drop_guide();
        assert_eq!(loaded, grid);
        for _ in 0..10 {
            let (start, goal) = (random::cell(rng, &model), random::cell(rng, &model));
            assert_eq!(loaded.find_path(start, goal), grid.find_path(start, goal));
        }
    });
}

#[test]
fn obstacles_stay_out_of_a_save() {
    let mut grid = Grid::from_ascii("..").unwrap();
    grid.add_obstacle(ivec2(1, 0).into());
    let loaded: Grid = serde_json::from_value(serde_json::to_value(&grid).unwrap()).unwrap();
    assert!(loaded.is_open(ivec2(1, 0)) && loaded.tile(ivec2(1, 0)) == Some(Tile::FLOOR));
}

#[test]
fn any_changed_digit_or_cut_is_an_error() {
    let save = FORMAT_1.trim_end();
    for (index, digit) in save.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_digit()) {
        let damaged = format!("{}{}{}", &save[..index], (digit - b'0' + 1) % 10, &save[index + 1..]);
        assert!(serde_json::from_str::<Grid>(&damaged).is_err(), "{damaged}");
        assert!(serde_json::from_str::<Grid>(&save[..index]).is_err());
    }
}

#[test]
fn a_later_format_is_named() {
    let error = serde_json::from_str::<Grid>(r#"{"version":2,"tiles":[]}"#).unwrap_err();
    assert!(error.to_string().contains("format 2"), "{error}");
}
