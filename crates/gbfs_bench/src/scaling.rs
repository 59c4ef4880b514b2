//! How queries, memory and set-up grow with the map.

use gbfs_core::{CellRect, IVec2};

use crate::{
    generate::{is_rock, queries, walled},
    maps::BenchMap,
    measure::{mean, median, memory, timed},
    ours::ours,
    table::{figure, heading, row, times},
};

const ROUNDS: usize = 7;
const SEARCHES: [&str; 2] = ["auto, cold", "optimal, cold"];

fn rocky(side: i32) -> BenchMap {
    BenchMap::new("rocks", "game", walled(IVec2::splat(side), is_rock), Vec::new())
}

pub fn run(count: usize) {
    // The big map has the small one in its corner, so both get the very same queries.
    let grids = [256, 4096].map(rocky);
    let short = queries(&grids[0].grid, CellRect::new(IVec2::splat(96), IVec2::splat(160)), count);
    heading("A short query", &["search", "256x256 µs", "4096x4096 µs", "ratio"]);
    for name in SEARCHES {
        let mut pathfinders = grids.each_ref().map(|grid| (ours(name).set_up)(grid));
        let rounds =
            [(); ROUNDS].map(|()| pathfinders.each_mut().map(|own| mean(short.iter().map(|&query| own.find(query).1))));
        let [small, big] = [0, 1].map(|side| median(rounds.map(|round| round[side])));
        row(name, &[figure(small), figure(big), times(big / small)]);
    }

    let grids = [512, 1619].map(rocky);
    heading("Ten times the cells (512x512 to 1619x1619)", &["what", "set-up grows", "memory grows"]);
    for (name, has_guide) in [("the map", false), ("with its guide", true)] {
        let set_up = |map: &BenchMap| {
            let before = memory();
            let (_grid, time) = timed(|| {
                let mut grid = walled(map.grid.size().as_ivec2(), |cell| !map.grid.is_open(cell));
                _ = has_guide.then(|| grid.build_guide());
                grid
            });
            [time, memory() - before]
        };
        let rounds = [(); ROUNDS].map(|()| grids.each_ref().map(set_up));
        row(name, &[0, 1].map(|kind| times(median(rounds.map(|[small, big]| big[kind] / small[kind])))));
    }
}
