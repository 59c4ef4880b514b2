//! Seeded crowds on tiny maps, each of which can be sorted out.

use std::collections::HashSet;

use gbfs_core::{Diagonals, Grid, IVec2, Order, Tile};
use rand::{
    RngExt,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use super::stage::{Stage, sized};
use crate::random::for_seeds;

/// Two to five yielders on a map of up to 6 x 5, of which most have a goal. They take at most half of the floor.
pub fn crowd(rng: &mut StdRng) -> Stage {
    loop {
        let (width, height, density) = (rng.random_range(3..=6), rng.random_range(2..=5), rng.random_range(0.1..0.45));
        let grid = Grid::from_fn(width, height, |_| if rng.random_bool(density) { Tile::Wall } else { Tile::FLOOR });
        let grid = grid.unwrap().with_diagonals(*[Diagonals::Strict, Diagonals::Never].choose(rng).unwrap());
        let mut floor: Vec<_> = grid.bounds().cells().filter(|&cell| grid.is_open(cell)).collect();
        let count = rng.random_range(2..=5);
        if floor.len() < 2 * count || floor.iter().any(|&cell| grid.region(cell) != grid.region(floor[0])) {
            continue;
        }
        let [starts, goals] = [(); 2].map(|()| floor.partial_shuffle(rng, count).0.to_vec());
        // One with no order has its own cell for a goal.
        let is_idle = |index: usize| index == 2 && !goals.contains(&starts[index]);
        let ends: Vec<_> = (0..count).map(|index| if is_idle(index) { starts[index] } else { goals[index] }).collect();
        if !is_solvable(&grid, &starts, &ends) {
            continue;
        }
        let (mut stage, has_one_speed) = (Stage::on(grid), rng.random());
        for index in 0..count {
            let agent =
                stage.add(starts[index], sized(1, if has_one_speed { 4.0 } else { rng.random_range(2.0..6.0) }));
            if !is_idle(index) {
                stage.sim.order(agent, Order::to(goals[index]));
            }
        }
        return stage;
    }
}

/// By trying every straight step of one agent at a time. It gives up on a map that is too roomy to be of interest.
fn is_solvable(grid: &Grid, starts: &[IVec2], ends: &[IVec2]) -> bool {
    let (mut seen, mut open) = (HashSet::from([starts.to_vec()]), vec![starts.to_vec()]);
    while let Some(cells) = open.pop().filter(|_| seen.len() < 20_000) {
        for (index, step) in (0..cells.len())
            .flat_map(|index| [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| (index, step)))
        {
            let mut next = cells.clone();
            next[index] += step;
            if grid.is_open(next[index]) && !cells.contains(&next[index]) && seen.insert(next.clone()) {
                open.push(next);
            }
        }
        if seen.contains(ends) {
            return true;
        }
    }
    false
}

#[test]
fn every_cramped_crowd_finishes_and_comes_to_rest() {
    for_seeds(1000, |rng| {
        let mut stage = crowd(rng);
        stage.until_all_arrive(300.0);
        stage.until_rest(60.0);
    });
}
