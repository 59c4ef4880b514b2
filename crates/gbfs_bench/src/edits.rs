//! The cost of one wall edit, with its upkeep of regions and jump stops.

use gbfs_core::Tile;

use crate::{
    generate::{any_cell, seeded},
    maps::BenchMap,
    measure::{mean, median, percentile, timed},
    peers::baseline,
    table::{figure, heading, row},
};

const EDITS: usize = 2000;

pub fn run(maps: &[BenchMap]) {
    heading("One wall edit", &["map", "median µs", "p99 µs", "edits in a baseline query"]);
    let has_512 = maps.iter().any(|map| map.grid.size().to_array() == [512; 2]);
    for map in maps.iter().filter(|map| !has_512 || map.grid.size().to_array() == [512; 2]) {
        let (mut grid, mut rng) = (map.grid.clone(), seeded());
        let mut peer = (baseline().set_up)(map);
        let query = mean(map.queries.iter().map(|&query| peer.find(query).1));
        let open =
            std::iter::repeat_with(|| any_cell(&mut rng, map.grid.bounds())).filter(|&cell| map.grid.is_open(cell));
        let mut edit = |cell| [Tile::Wall, Tile::FLOOR].map(|tile| timed(|| grid.set_tile(cell, tile)).1);
        let times: Vec<_> = open.take(EDITS).flat_map(&mut edit).collect();
        let usual = median(times.clone());
        row(&map.name, &[figure(usual), figure(percentile(times, 0.99)), figure(query / usual)]);
    }
}
