//! Seeded crowds on tiny maps, each of which can be sorted out.

use std::collections::{HashMap, HashSet};

use gbfs_core::{
    Block, Diagonals, Grid, IVec2, IVec3, Link, Locomotion, Order, OrderOptions, Tile, Unit, Wrap, ivec3, uvec3,
};
use rand::{
    RngExt,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use super::stage::{Stage, sized};
use crate::random::for_seeds;

/// A map of up to 6 x 5.
fn flat(rng: &mut StdRng) -> Grid {
    let (width, height, density) = (rng.random_range(3..=6), rng.random_range(2..=5), rng.random_range(0.1..0.45));
    Grid::from_fn(width, height, |_| if rng.random_bool(density) { Tile::Wall } else { Tile::FLOOR }).unwrap()
}

/// One as small, on which many moves are stairs, steps between blocks or steps over a seam.
fn linked(rng: &mut StdRng) -> Grid {
    let size = uvec3(rng.random_range(3..=4), rng.random_range(1..=3), 3);
    match rng.random_range(0..3) {
        0 => flat(rng).with_wrap(Wrap::X).unwrap(),
        1 => {
            let heights = [(); 12].map(|()| rng.random_range(0..2));
            let block = |at: IVec3| if at.z <= heights[(at.y * 4 + at.x) as usize] { Block::Solid } else { Block::Air };
            Grid::from_voxels(size, Locomotion::walking(1, 1, 1), block).unwrap()
        }
        _ => {
            let mut grid =
                Grid::from_levels(size, |_| if rng.random_bool(0.35) { Tile::Wall } else { Tile::FLOOR }).unwrap();
            for level in 0..2 {
                let top = ivec3(rng.random_range(0..3), 0, level);
                grid.add_link(Link::two_way(grid.cell_at(top), grid.cell_at(top + IVec3::Z), 2)).unwrap();
            }
            grid
        }
    }
}

/// Two to five yielders, of which most have a goal. They take at most half of the floor.
fn crowd(rng: &mut StdRng, map: fn(&mut StdRng) -> Grid) -> Stage {
    loop {
        let grid = map(rng).with_diagonals(*[Diagonals::Strict, Diagonals::Never].choose(rng).unwrap());
        let mut floor: Vec<_> = grid.cells().filter(|&cell| grid.is_open(cell)).collect();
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
    let straight = grid.clone().with_diagonals(Diagonals::Never);
    let moves: HashMap<_, _> = grid.cells().map(|cell| (cell, straight.neighbours(cell, &Unit::default()))).collect();
    let (mut seen, mut open) = (HashSet::from([starts.to_vec()]), vec![starts.to_vec()]);
    while let Some(cells) = open.pop().filter(|_| seen.len() < 20_000) {
        for (index, to) in
            (0..cells.len()).flat_map(|index| moves[&cells[index]].iter().map(move |&(to, _)| (index, to)))
        {
            let mut next = cells.clone();
            next[index] = to;
            if !cells.contains(&to) && seen.insert(next.clone()) {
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
        let mut stage = crowd(rng, flat);
        stage.until_all_arrive(300.0);
        stage.until_rest(60.0);
    });
}

#[test]
fn a_cramped_crowd_makes_way_over_stairs_blocks_and_seams() {
    for_seeds(600, |rng| {
        let mut stage = crowd(rng, linked);
        stage.until_all_arrive(300.0);
        stage.until_rest(60.0);
    });
}

#[test]
fn miners_keep_hauling_from_a_dead_end_at_the_foot_of_the_stairs() {
    let tile = |at: IVec3| if at.z == 0 || at.x == 4 && at.y < 2 { Tile::FLOOR } else { Tile::Wall };
    let mut grid = Grid::from_levels(uvec3(8, 5, 2), tile).unwrap();
    let [store, top, foot, face] =
        [ivec3(0, 4, 0), ivec3(4, 1, 0), ivec3(4, 1, 1), ivec3(4, 0, 1)].map(|at| grid.cell_at(at));
    grid.add_link(Link::two_way(top, foot, 2)).unwrap();
    let mut stage = Stage::on(grid);
    let mut miners: Vec<_> = stage.block((0, 0), (1, 2), sized(1, 6.0)).into_iter().map(|miner| (miner, 0)).collect();
    stage.until(120.0, |stage| {
        for (miner, trips) in miners.iter_mut().filter(|(miner, _)| !stage.is_underway(*miner)).collect::<Vec<_>>() {
            let options = OrderOptions { exactly: true, ..Default::default() };
            stage.sim.order(*miner, Order::to([face, store][*trips % 2]).with_options(options));
            *trips += 1;
        }
        miners.iter().all(|&(_, trips)| trips > 6)
    });
}
