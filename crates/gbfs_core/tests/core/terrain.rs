//! Classes, barriers and bounds, on small maps with known answers.

use allocation_counter::measure;
use gbfs_core::{
    Barrier, CellRect, ClassRules, Failure, Grid, GridError, IVec2, Mask, PathQuery, Refusal, TerrainKind, Tile, Unit,
    UnitClass, Work, ivec2,
};

use crate::{assert_costs, failure, grid, optimal, winding};

const WATER: TerrainKind = TerrainKind(1);
const INFANTRY: UnitClass = UnitClass::new(0);

#[test]
fn water_stops_feet_with_no_search_and_does_not_stop_sight() {
    let mut grid = grid("...../.....");
    grid.set_kinds([0, 1].map(|y| (ivec2(2, y), WATER))).unwrap();
    let query = optimal((0, 0), (4, 0)).with_unit(Unit::of_class(INFANTRY));
    assert_eq!(failure(grid.search(&query)), Refusal::UnknownClass(0).into());

    grid.set_class(INFANTRY, ClassRules::new().with_ban(WATER)).unwrap();
    let error = grid.search(&query).unwrap_err();
    assert_eq!((error.reason(), error.work()), (&Failure::Unreachable, Work::default()));
    assert!(grid.line_of_sight(IVec2::ZERO, ivec2(4, 0)));
    grid.set_class(INFANTRY, ClassRules::new().with_cost(WATER, 7)).unwrap();
    assert_costs(grid.search(&query), 10.0);
}

#[test]
fn a_class_does_the_work_of_a_plain_unit_on_a_map_made_for_it() {
    let (made_for_it, mut shared) = (winding(41), Grid::new(41, 41).unwrap());
    shared
        .set_kinds(made_for_it.bounds().cells().filter(|&cell| !made_for_it.is_open(cell)).map(|cell| (cell, WATER)))
        .unwrap();
    shared.set_class(INFANTRY, ClassRules::new().with_ban(WATER)).unwrap();
    let query = PathQuery::new(IVec2::ZERO, ivec2(40, 40));
    let paths = [made_for_it.search(&query), shared.search(&query.clone().with_unit(Unit::of_class(INFANTRY)))];
    let [own, as_class] = paths.map(Result::unwrap);
    assert_eq!((own.waypoints(), own.work()), (as_class.waypoints(), as_class.work()));
}

#[test]
fn a_map_that_uses_none_of_it_pays_nothing() {
    let mut kept = None;
    assert!(measure(|| kept = Grid::new(512, 512).ok()).bytes_current < 13 * 512 * 512 / 4);
}

#[test]
fn a_fence_stops_steps_and_a_thin_wall_sight_too() {
    let (mut grid, [west, east]) = (grid("../.."), [IVec2::ZERO, IVec2::X]);
    for (barrier, there, back, is_seen) in [
        (Barrier::one_way(west, east), 1.0, 3.0, true),
        (Barrier::fence(west, east), 3.0, 3.0, true),
        (Barrier::wall(east, west), 3.0, 3.0, false),
    ] {
        grid.add_barrier(barrier).unwrap();
        assert_costs(grid.find_path(west, east), there);
        assert_costs(grid.find_path(east, west), back);
        assert!(grid.line_of_sight(west, east) == is_seen && grid.barriers().eq([barrier]));
    }
    assert_eq!(grid.add_barrier(Barrier::wall(west, IVec2::ONE)), Err(GridError::NoSharedEdge(west, IVec2::ONE)));
}

#[test]
fn a_partial_path_to_a_goal_beyond_the_bounds_leads_to_the_edge() {
    let (mut grid, query) = (grid(".../..."), PathQuery::new(ivec2(2, 0), ivec2(-40, 1)).with_partial());
    let path = grid.search(&query).unwrap();
    assert!(path.is_partial() && path.end() == ivec2(0, 1));
    grid.set_bounds(CellRect::new(ivec2(-50, 0), ivec2(2, 1)), |cell| {
        if cell == ivec2(-9, 1) { Tile::Wall } else { Tile::FLOOR }
    })
    .unwrap();
    let path = grid.search(&query).unwrap();
    assert!(!path.is_partial() && !path.cells().contains(&ivec2(-9, 1)));
}

#[test]
fn a_mask_may_reach_past_the_edge() {
    let mask = Mask::new().with_walls([ivec2(5, 0), IVec2::MIN]).with_opened((0..3).map(|x| ivec2(x, -1)));
    let query = optimal((0, 0), (2, 0)).with_unit(Unit::default().with_mask(mask));
    assert_costs(grid("...").search(&query), 2.0);
    assert_eq!(failure(grid(".@.").search(&query)), Failure::Unreachable);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let mut grid = Grid::new(40, 40).unwrap();
    assert_eq!(grid.set_class(INFANTRY, ClassRules::new().with_cost(WATER, 0)), Err(GridError::ZeroKindCost(WATER)));
    (0..Grid::MAX_CLASSES as u8).for_each(|number| grid.set_class(UnitClass::new(number), ClassRules::new()).unwrap());
    assert_eq!(grid.set_class(UnitClass::new(200), ClassRules::new()), Err(GridError::TooManyClasses));
    (0..32).for_each(|number| _ = grid.prepare_for(&Unit::of_class(UnitClass::new(number).with_size(2))).unwrap());
    assert_eq!(grid.prepare_for(&Unit::of_size(2)), Err(GridError::TooManyPrepared));

    let far = IVec2::splat(Grid::MAX_COORDINATE + 1);
    assert_eq!(grid.set_bounds(far.into(), |_| Tile::FLOOR), Err(GridError::TooFarOut(far)));
    assert!(matches!(
        grid.set_bounds(CellRect::new(IVec2::ZERO, ivec2(20_000, 0)), |_| Tile::FLOOR),
        Err(GridError::Size(_))
    ));
    assert_eq!(grid.size().to_array(), [40, 40]);
}

#[test]
fn a_field_of_a_big_unit_follows_a_map_that_shrinks() {
    let (mut grid, unit) = (grid("2.../..../...."), Unit::of_size(2));
    let mut field = grid.distance_field(IVec2::ZERO, &unit).unwrap();
    grid.set_bounds(CellRect::new(IVec2::ZERO, ivec2(3, 1)), |_| Tile::FLOOR).unwrap();
    field.update(&grid).unwrap();
    assert_eq!([ivec2(2, 0), ivec2(0, 1)].map(|cell| field.distance(cell)), [Some(3.into()), None]);
}
