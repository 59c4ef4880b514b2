//! Edits, versions and the guide's upkeep.

use gbfs_core::{CellRect, ChangeKind, Grid, GridError, GuideState, IVec2, Link, PathCursor, Tile, Unit, ivec2};

use crate::{assert_costs, grid, optimal, winding};

#[test]
fn a_refused_edit_changes_nothing() {
    let mut grid = grid(".../...");
    let version = grid.version();
    let outside = ivec2(3, 0);
    assert_eq!(
        grid.set_tiles([(IVec2::ZERO, Tile::Wall), (outside, Tile::Wall)]),
        Err(GridError::OutOfBounds(outside))
    );
    assert_eq!(grid.fill(CellRect::new(IVec2::ZERO, outside), Tile::Wall), Err(GridError::OutOfBounds(outside)));
    assert_eq!(grid.set_tile(IVec2::ONE, Tile::Floor(0)), Err(GridError::ZeroCost(IVec2::ONE)));
    assert!(grid.add_link(Link::two_way(IVec2::ZERO, outside, 1)).is_err());
    assert!(grid.add_link(Link::two_way(IVec2::ZERO, IVec2::ONE, 0)).is_err());
    assert!([0.9, 2.1, f64::NAN].iter().all(|&cost| grid.set_diagonal_cost(cost).is_err()));
    assert_eq!((grid.version(), &grid), (version, &crate::grid(".../...")));
}

#[test]
fn bad_ascii_art_names_its_place() {
    assert_eq!(
        Grid::from_ascii("..\n.x").unwrap_err().to_string(),
        "line 2, column 2: unknown symbol 'x' (use . # @ or 1 to 9)"
    );
    assert_eq!(Grid::from_ascii("..\n\n...").unwrap_err().to_string(), "line 3 has 3 cells, but the first row has 2");
    assert!(matches!(Grid::from_ascii(" \n"), Err(GridError::Size(_))));
}

#[test]
fn changes_are_listed_for_the_same_grid_only() {
    let mut grid = grid(".../...");
    let (before, mut twin) = (grid.version(), grid.clone());
    grid.set_tile(IVec2::ONE, Tile::Wall).unwrap();
    grid.set_tile(IVec2::ONE, Tile::Wall).unwrap();
    let changes: Vec<_> = grid.changes_since(before).unwrap().map(|change| (change.area, change.kind)).collect();
    assert_eq!(changes, [(IVec2::ONE.into(), ChangeKind::Closed)]);

    // A clone shares its past with the original, and no later state that differs.
    twin.set_tile(IVec2::ONE, Tile::Floor(2)).unwrap();
    assert_eq!(twin.changes_since(before).map(|changes| changes.len()), Some(1));
    assert!(twin.changes_since(grid.version()).is_none());
    let mut peer = crate::grid(".../...");
    peer.set_tile(IVec2::ONE, Tile::Wall).unwrap();
    assert_eq!(peer.version(), grid.version());
}

#[test]
fn regions_stay_right_through_many_edits() {
    let mut grid = grid("...../...../.....");
    grid.set_tiles([0, 2].map(|y| (ivec2(2, y), Tile::Wall))).unwrap();
    for round in 0..20_000 {
        let is_open = round % 2 == 1;
        grid.set_tile(ivec2(2, 1), if is_open { Tile::FLOOR } else { Tile::Wall }).unwrap();
        assert_eq!(grid.connected(IVec2::ZERO, ivec2(4, 2)), is_open);
    }
}

#[test]
fn only_the_part_ahead_can_be_cut() {
    let mut grid = grid("......");
    let (path, version) = (grid.find_path(IVec2::ZERO, ivec2(5, 0)).unwrap(), grid.version());
    grid.set_tile(ivec2(2, 0), Tile::Wall).unwrap();
    let mut cursor = PathCursor::default();
    for walked in 0..5 {
        assert_eq!(grid.cuts(&path, cursor, &Unit::default(), version), walked < 2);
        assert_eq!(cursor.remaining_cost(&path).in_cells().round(), f64::from(5 - walked));
        cursor.advance(&path);
    }
    assert!(cursor.waypoints_ahead(&path).is_empty());
}

#[test]
fn a_stale_guide_never_hides_a_new_shortcut() {
    let mut grid = winding(9);
    assert_eq!(grid.build_guide(), GuideState::Fresh);
    grid.set_tile(ivec2(1, 1), Tile::FLOOR).unwrap();
    assert_eq!(grid.guide_state(), GuideState::Stale);
    assert_costs(grid.search(&optimal((0, 0), (0, 2))), 4.0);
    grid.set_tile(ivec2(1, 1), Tile::Wall).unwrap();
    grid.advance_guide(100_000);
    assert_eq!(grid.guide_state(), GuideState::Fresh);
}

#[test]
fn a_guide_built_in_slices_is_the_same() {
    let (mut whole, mut sliced) = (winding(41), winding(41));
    whole.build_guide();
    let mut slices = 0;
    while sliced.guide_state() != GuideState::Fresh {
        assert!(sliced.advance_guide(500).units < 3000);
        slices += 1;
    }
    assert!(slices > 10);
    assert_eq!(sliced.find_path(ivec2(3, 0), ivec2(7, 40)), whole.find_path(ivec2(3, 0), ivec2(7, 40)));
}

#[test]
fn a_scattered_batch_is_recorded_as_places() {
    let mut grid = Grid::new(512, 512).unwrap();
    let before = grid.version();
    grid.set_tiles((0..100).map(|index| (ivec2(index % 10, index / 10) * 50, Tile::Wall))).unwrap();
    assert_eq!(grid.changes_since(before).unwrap().map(|change| change.area.cells().count()).sum::<usize>(), 100);
}

#[test]
fn links_elsewhere_do_not_tax_a_short_path() {
    let mut grid = Grid::new(512, 512).unwrap();
    (0..10_000).for_each(|link| {
        grid.add_link(Link::one_way(ivec2(link % 100, link / 100), ivec2(300, link % 500), 5)).unwrap()
    });
    assert!(grid.find_path(ivec2(150, 7), ivec2(153, 7)).unwrap().work().units < 100);
}

#[test]
fn a_field_repairs_only_what_changed() {
    let mut grid = Grid::new(128, 128).unwrap();
    let mut field = gbfs_core::DistanceField::new(IVec2::ZERO, Unit::default());
    let whole = field.update(&grid).unwrap();
    grid.set_tile(ivec2(100, 120), Tile::Wall).unwrap();
    assert!(field.update(&grid).unwrap().units * 100 < whole.units);
}
