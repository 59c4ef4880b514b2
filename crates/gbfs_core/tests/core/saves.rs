//! Saving and loading a grid.

use gbfs_core::{
    Barrier, CellRect, ClassRules, Diagonals, FloorId, Grid, Hexes, Link, PathQuery, Portal, TerrainKind, Tile,
    UnitClass, ivec2,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    model::Model,
    random::{self, for_seeds},
};

/// A save in format 1. It must load for ever, so it is never written again.
const FORMAT_1: &str = include_str!("../fixtures/grid-format-1.json");
/// The same for format 2.
const FORMAT_2: &str = include_str!("../fixtures/grid-format-2.json");
/// And for format 3.
const FORMAT_3: &str = include_str!("../fixtures/grid-format-3.json");

#[test]
fn format_1_loads() {
    let mut expected = Grid::from_ascii("..#.9\n.3#..\n.....").unwrap().with_diagonals(Diagonals::OneSideFree);
    expected.set_diagonal_cost(1.5).unwrap();
    expected.add_link(Link::one_way(ivec2(0, 0), ivec2(4, 2), 2)).unwrap();
    expected.add_link(Link::two_way(ivec2(1, 0), ivec2(3, 0), 7)).unwrap();
    assert_eq!(serde_json::from_str::<Grid>(FORMAT_1).unwrap(), expected);
}

#[test]
fn format_2_loads() {
    let tile = |cell: gbfs_core::IVec2| {
        if cell.x == 0 {
            Tile::Floor(4)
        } else if cell.y == 5 {
            Tile::Wall
        } else {
            Tile::FLOOR
        }
    };
    let mut expected = Grid::from_bounds(CellRect::new(ivec2(-2, 3), ivec2(2, 5)), tile).unwrap();
    expected = expected.with_hexes(Hexes::EvenQ).with_floor(FloorId(-1));
    expected.set_kinds([(ivec2(-1, 3), TerrainKind(7)), (ivec2(0, 3), TerrainKind(2))]).unwrap();
    let rules = ClassRules::new().with_cost(TerrainKind(7), 3).with_ban(TerrainKind(2));
    expected.set_class(UnitClass::new(4), rules.clone().crossing_fences()).unwrap();
    expected.set_class(UnitClass::new(9), rules.banning_other_kinds()).unwrap();
    for (barrier, x) in [Barrier::wall, Barrier::fence, Barrier::one_way].into_iter().zip(-2..) {
        expected.add_barrier(barrier(ivec2(x, 4), ivec2(x, 3))).unwrap();
    }
    expected.add_link(Link::one_way(ivec2(-2, 3), ivec2(2, 4), 2)).unwrap();
    expected.add_portal(Portal::two_way(ivec2(2, 3), FloorId(0), ivec2(-8, 9), 5)).unwrap();
    assert_eq!(serde_json::from_str::<Grid>(FORMAT_2).unwrap(), expected);
}

/// Such a format names no fields, so a value of format 1 simply ends sooner.
#[test]
fn old_formats_load_from_a_compact_form() {
    let grid: Grid = serde_json::from_str(FORMAT_2).unwrap();
    assert_eq!(postcard::from_bytes::<Grid>(&postcard::to_allocvec(&grid).unwrap()).unwrap(), grid);

    type Links = Vec<([i32; 2], [i32; 2], u64)>;
    let old: serde_json::Value = serde_json::from_str(FORMAT_1).unwrap();
    let links =
        old["links"].as_array().unwrap().iter().map(|link| serde_json::json!([link["from"], link["to"], link["cost"]]));
    let mut fields = ["version", "width", "height", "diagonals", "diagonal_cost", "runs", "links", "checksum"]
        .map(|name| old[name].clone());
    fields[6] = links.collect();
    let fields: (u32, u32, u32, String, u64, Vec<(u32, bool, u8)>, Links, u32) =
        serde_json::from_value(fields.into()).unwrap();
    let (grid, after): (Grid, u8) = postcard::from_bytes(&postcard::to_allocvec(&(fields, 77_u8)).unwrap()).unwrap();
    assert_eq!((grid, after), (serde_json::from_str(FORMAT_1).unwrap(), 77));
}

fn saved_and_loaded(grid: &Grid) -> Grid {
    serde_json::from_str(&serde_json::to_string(grid).unwrap()).unwrap()
}

/// The guide is saved at any point of its build or repair.
#[test]
fn a_loaded_grid_goes_on_exactly_like_the_original() {
    for_seeds(60, |rng| {
        let mut model = if rng.random() { random::model(rng) } else { random::rich_model(rng) };
        let mut grid = model.to_grid();
        for _ in 0..12 {
            let (mut loaded, units, seed) = (saved_and_loaded(&grid), rng.random_range(0..30_000), rng.random());
            let go_on = |model: &mut Model, grid: &mut Grid| {
                let rng = &mut StdRng::seed_from_u64(seed);
                (0..3).for_each(|_| random::edit(rng, model, grid));
                let work = grid.advance_guide(units);
                let mut query = || {
                    let unit = random::mover(rng, model).unit();
                    PathQuery::new(random::cell(rng, model), random::cell(rng, model)).with_unit(unit)
                };
                (work, grid.version(), [(); 5].map(|()| grid.search(&query())))
            };
            assert_eq!(go_on(&mut model.clone(), &mut loaded), go_on(&mut model, &mut grid));
            assert_eq!(loaded, grid);
        }
    });
}

fn with_obstacles() -> Grid {
    let mut grid = Grid::from_ascii("..#..").unwrap();
    grid.add_obstacle(CellRect::new(ivec2(1, 0), ivec2(2, 0)));
    grid.set_obstacles([ivec2(4, 0).into()]);
    grid
}

#[test]
fn obstacles_are_saved_and_can_be_removed_after_a_load() {
    for mut loaded in [saved_and_loaded(&with_obstacles()), serde_json::from_str(FORMAT_3).unwrap()] {
        let open = |grid: &Grid| (0..5).filter(|&x| grid.is_open(ivec2(x, 0))).collect::<Vec<_>>();
        assert_eq!(open(&loaded), [0, 3]);
        loaded.set_obstacles([]);
        assert_eq!(open(&loaded), [0, 3, 4]);
        loaded.remove_obstacle(CellRect::new(ivec2(1, 0), ivec2(2, 0)));
        assert_eq!(open(&loaded), [0, 1, 3, 4]);
    }
}

#[test]
fn any_changed_digit_or_cut_is_an_error() {
    // The snapshot of another release is left out unread, so the last is saved anew.
    let latest = serde_json::to_string(&with_obstacles()).unwrap();
    for save in [FORMAT_1, FORMAT_2, &latest].map(str::trim_end) {
        for (index, digit) in save.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_digit()) {
            let damaged = format!("{}{}{}", &save[..index], (digit - b'0' + 1) % 10, &save[index + 1..]);
            assert!(serde_json::from_str::<Grid>(&damaged).is_err(), "{damaged}");
            assert!(serde_json::from_str::<Grid>(&save[..index]).is_err());
        }
    }
}

#[test]
fn a_later_format_is_named() {
    let error = serde_json::from_str::<Grid>(r#"{"version":4,"tiles":[]}"#).unwrap_err();
    assert!(error.to_string().contains("format 4"), "{error}");
}
