//! Sizes, memory and overflow.

use allocation_counter::measure;
use gbfs_core::{
    Barrier, Diagonals, Grid, GridError, GuideState, IVec2, PathQuery, Progress, Search, Tile, Unit, ivec2,
};

use crate::{optimal, winding};

#[test]
fn an_impossible_size_is_refused_before_any_allocation() {
    for (width, height) in [(0, 5), (5, 0), (Grid::MAX_SIDE + 1, 1), (8193, 8192), (u32::MAX, u32::MAX)] {
        let used = measure(|| assert!(matches!(Grid::new(width, height), Err(GridError::Size(_)))));
        assert_eq!(used.count_total, 0);
    }
}

#[test]
fn the_largest_map_is_small_and_its_costs_do_not_overflow() {
    let side = 8192;
    let mut built = None;
    let tile = |cell: IVec2| {
        if cell.y % 2 == 1 && cell.x != (cell.y % 4 == 1) as i32 * 8191 { Tile::Wall } else { Tile::Floor(255) }
    };
    let used = measure(|| built = Grid::from_fn(side, side, tile).ok());
    assert!(used.bytes_max <= 5 * u64::from(side * side), "{} bytes", used.bytes_max);
    let grid = built.unwrap();

    let near = measure(|| drop(grid.search(&optimal((8000, 8000), (8000, 8002))).unwrap()));
    assert!(near.bytes_max < 4 << 20, "{} bytes of scratch", near.bytes_max);
    let path = grid.search(&optimal((0, 0), (0, 8190))).unwrap();
    assert_eq!(path.cost().in_cells(), 255.0 * (4096.0 * 8191.0 + 8190.0));
}

#[test]
fn a_checkerboard_is_as_small_as_any_map() {
    let tile = |cell: IVec2| if cell.element_sum() % 2 == 1 { Tile::Wall } else { Tile::FLOOR };
    assert!(measure(|| drop(Grid::from_fn(512, 512, tile))).bytes_max <= 5 * 512 * 512);
}

#[test]
fn a_warm_search_allocates_only_its_path() {
    let mut grid = winding(65);
    for _ in 0..2 {
        for search in [Search::Greedy, Search::Bounded(1.5), Search::Optimal] {
            let query = PathQuery::new(IVec2::ZERO, ivec2(64, 64)).with_search(search);
            // Tightening swaps two buffers, so it takes two searches to warm both.
            (0..2).for_each(|_| drop(grid.search(&query)));
            assert_eq!(measure(|| drop(grid.search(&query))).count_total, 1);
        }
        grid.build_guide();
    }
}

#[test]
fn one_step_on_a_wide_open_map_is_a_short_one() {
    for &rule in Diagonals::ALL {
        let tile = |cell: IVec2| if cell.x == 2000 && cell.y > 5 { Tile::Wall } else { Tile::FLOOR };
        let grid = Grid::from_fn(2048, 2048, tile).unwrap().with_diagonals(rule);
        let mut search = grid.start_search(optimal((5, 1000), (2040, 2000)));
        for _ in 0..50 {
            let before = search.work().units;
            match search.advance(1) {
                Progress::Paused(paused) => search = paused,
                Progress::Done(outcome) => {
                    assert!(outcome.unwrap().work().units - before < 15_000);
                    break;
                }
            }
            assert!(search.work().units - before < 15_000);
        }
    }
}

#[test]
fn an_edit_under_a_paused_search_copies_little() {
    let mut grid =
        Grid::from_fn(4096, 4096, |cell| if cell.x == 2000 && cell.y > 5 { Tile::Wall } else { Tile::FLOOR }).unwrap();
    let _paused = grid.start_search(optimal((5, 3000), (4000, 3000)));
    let copied = measure(|| grid.set_tile(ivec2(700, 900), Tile::Wall).unwrap()).bytes_total;
    assert!(copied < 128 << 10, "{copied} bytes");
}

#[test]
fn the_scratch_of_a_huge_search_is_given_back() {
    let grid = Grid::new(1024, 1024).unwrap();
    let kept = measure(|| drop(grid.move_range(IVec2::ZERO, 2000, &Unit::default()))).bytes_current;
    assert!(kept < 1 << 20, "{kept} bytes");
}

#[test]
fn a_guide_takes_at_most_20_bytes_a_cell_and_a_coarse_one_6() {
    let cost =
        |cell: IVec2| Tile::Floor(1 + ((cell.x * cell.x * 7 + cell.y * cell.y * 3 + cell.x * cell.y) % 13 % 4) as u8);
    // The last has so many small parts in each block that its hubs would not fit.
    for is_wall in [|_| false, |cell: IVec2| cell.y % 2 == 1 && cell.x % 64 != 0] {
        let mut grid = Grid::from_fn(512, 512, |cell| if is_wall(cell) { Tile::Wall } else { cost(cell) }).unwrap();
        for (limit, most) in [(Grid::GUIDE_MEMORY, 20.25), (2 << 20, 6.0)] {
            grid.drop_guide();
            let bytes = measure(|| assert_eq!(grid.build_guide_within(limit), GuideState::Fresh)).bytes_current;
            assert!(bytes as f64 <= most * 512.0 * 512.0, "{bytes} bytes");
        }
        assert_eq!(grid.build_guide_within(1 << 20), GuideState::Absent);
    }
}

#[test]
fn a_barrier_takes_no_pass_over_the_map() {
    let mut grid = Grid::new(256, 256).unwrap();
    let fence = |index: i32| {
        let cell = ivec2(index * 7919 % 255, index * 104_729 % 65_521 % 256);
        Barrier::fence(cell, cell + IVec2::X)
    };
    grid.add_barrier(fence(0)).unwrap();
    // A flood of the map would label it anew, which takes 256 KiB. The list of changes takes less as it grows.
    let most = (1..20_000).map(|index| measure(|| grid.add_barrier(fence(index)).unwrap()).bytes_total).max();
    assert!(most < Some(200 << 10), "{most:?} bytes");
}
