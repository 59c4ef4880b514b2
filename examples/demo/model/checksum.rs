//! One number for many seeded searches, to compare two machines by.

use bevy::prelude::*;
use bevy_gbfs::{Hexes, prelude::*};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{
    generators::{Generator, Recipe},
    scene::Scene,
    terrain::Traveller,
};

pub fn of_seeded_paths() -> u32 {
    let (mut rng, mut sum) = (StdRng::seed_from_u64(0), 0_u32);
    for (generator, hexes) in Generator::ALL.into_iter().flat_map(|generator| [(generator, false), (generator, true)]) {
        let mut grid = Scene::from(generator.grid(Recipe { seed: 7, width: 90 }, hexes.then_some(Hexes::OddR))).grid;
        let (unit, last) = (Traveller::OnFoot.unit(&grid), grid.bounds().max());
        for round in 0..120 {
            let [start, goal, edited] =
                [(); 3].map(|()| ivec2(rng.random_range(0..=last.x), rng.random_range(0..=last.y)));
            // Between levels there is no cell to edit.
            _ = grid.set_tile(edited, if round % 2 == 0 { Tile::Wall } else { Tile::FLOOR });
            grid.advance_guide(if round < 40 { 0 } else { 100_000 });
            let search = [Search::Auto, Search::Greedy, Search::Optimal][round % 3].clone();
            let query =
                PathQuery::new(start, goal).with_search(search).with_unit(unit.clone()).with_snap().with_partial();
            let query = if round % 4 == 0 && !hexes { query.with_smoothing() } else { query };
            for cell in grid.search(&query).iter().flat_map(Path::cells) {
                sum = sum.wrapping_mul(31).wrapping_add((cell.y * 1000 + cell.x) as u32);
            }
        }
    }
    sum
}
