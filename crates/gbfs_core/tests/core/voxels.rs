//! Maps of blocks, held to a naive model of their own while they are mined.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet, hash_map::Entry},
};

use gbfs_core::{
    Block, CellRect, Diagonals, Failure, Grid, GridError, IVec2, IVec3, Locomotion, Order, Path, PathCursor, PathQuery,
    Refusal, Search, Tile, Unit, Wrap, ivec3, uvec3,
};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use crate::{
    failure,
    model::{STRAIGHT, units},
    properties::bound,
    random::for_seeds,
    sim::stage::{Stage, yielder},
};

struct World {
    size: IVec3,
    wraps: bool,
    blocks: HashMap<IVec3, Block>,
    height: i32,
    climb: i32,
    drop: i32,
    walks: bool,
    flies: bool,
    swims: bool,
}

impl World {
    fn new(rng: &mut StdRng) -> (Self, Grid) {
        let size = ivec3(rng.random_range(3..20), rng.random_range(1..8), rng.random_range(1..9));
        let [height, climb, drop] = [rng.random_range(1..3), rng.random_range(0..3), rng.random_range(0..5)];
        let walker = Locomotion::walking(height, climb, drop);
        let (locomotion, [walks, flies, swims]) = match rng.random_range(0..6) {
            0 => (Locomotion::flying(height), [false, true, false]),
            1 => (Locomotion::swimming(height), [false, false, true]),
            2 => (walker.and_swimming(), [true, false, true]),
            _ => (walker, [true, false, false]),
        };
        let [height, climb, drop] = [height, climb, drop].map(i32::from);
        let mut world = Self {
            size,
            wraps: rng.random_bool(0.3),
            blocks: HashMap::new(),
            height,
            climb,
            drop,
            walks,
            flies,
            swims,
        };
        let above = if walks || flies { Block::Air } else { Block::Water };
        for column in CellRect::new(IVec2::ZERO, size.truncate() - 1).cells() {
            let ground = (column.x / 3 + rng.random_range(0..2)) % 4;
            let mut block = |level| {
                if rng.random_bool(0.12) {
                    any_block(rng)
                } else if level <= ground {
                    Block::Solid
                } else {
                    above
                }
            };
            world.blocks.extend((0..size.z).map(|level| (column.extend(level), block(level))));
        }
        let grid = Grid::from_voxels(size.as_uvec3(), locomotion, |at| world.blocks[&at])
            .unwrap()
            .with_diagonals(Diagonals::Never);
        let grid = if world.wraps { grid.with_wrap(Wrap::X).unwrap() } else { grid };
        (world, grid)
    }

    fn anywhere(&self, rng: &mut StdRng) -> IVec3 {
        self.size.to_array().map(|side| rng.random_range(0..side)).into()
    }

    fn likely_held(&self, rng: &mut StdRng) -> Option<IVec3> {
        (0..20).map(|_| self.anywhere(rng)).find(|&at| self.holds(at))
    }

    fn mine(&mut self, rng: &mut StdRng, grid: &mut Grid) {
        let (at, block) = (self.anywhere(rng), any_block(rng));
        self.blocks.insert(at, block);
        grid.set_block(at, block).unwrap();
    }

    fn block(&self, at: IVec3) -> Block {
        self.blocks.get(&at).copied().unwrap_or(Block::Air)
    }

    fn fits(&self, feet: IVec3) -> bool {
        let passes =
            |block| block != Block::Solid && if block == Block::Water { self.swims } else { self.walks || self.flies };
        (0..self.height).all(|up| passes(self.block(feet + IVec3::Z * up)))
    }

    fn holds(&self, feet: IVec3) -> bool {
        let stands = [Block::Solid, Block::Ladder].contains(&self.block(feet - IVec3::Z));
        self.blocks.contains_key(&feet) && self.fits(feet) && (!self.walks || stands || self.block(feet) != Block::Air)
    }

    fn moves(&self, from: IVec3) -> Vec<(IVec3, u64)> {
        let mut ends = vec![from + IVec3::Z, from - IVec3::Z];
        for aside in [IVec3::X, IVec3::Y, IVec3::NEG_X, IVec3::NEG_Y] {
            let next = from + aside;
            let next = if self.wraps { next.with_x(next.x.rem_euclid(self.size.x)) } else { next };
            let [climb, drop] = [self.climb, self.drop].map(|levels| levels * i32::from(self.walks));
            ends.extend((1..=climb).take_while(|&up| self.fits(from + IVec3::Z * up)).map(|up| next + IVec3::Z * up));
            ends.extend(
                (0..=drop)
                    .map(|down| next - IVec3::Z * down)
                    .take_while(|&at| self.fits(at))
                    .find(|&at| self.holds(at)),
            );
        }
        let price =
            |to: IVec3| (u64::from(to.truncate() != from.truncate()) + u64::from(to.z.abs_diff(from.z))) * STRAIGHT;
        ends.into_iter().filter(|&to| self.holds(to)).map(|to| (to, price(to))).collect()
    }

    fn costs_from(&self, start: IVec3) -> HashMap<IVec3, u64> {
        let (mut open, mut costs) = (BinaryHeap::from([Reverse((0, start.to_array()))]), HashMap::new());
        while let Some(Reverse((cost, at))) = open.pop() {
            if let Entry::Vacant(entry) = costs.entry(IVec3::from(at)) {
                entry.insert(cost);
                open.extend(
                    self.moves(at.into()).into_iter().map(|(to, price)| Reverse((cost + price, to.to_array()))),
                );
            }
        }
        costs
    }

    fn step(&self, grid: &Grid, [from, to]: [IVec2; 2]) -> Option<u64> {
        self.moves(grid.position_of(from))
            .into_iter()
            .find(|&(end, _)| end == grid.position_of(to))
            .map(|(_, price)| price)
    }

    fn price(&self, grid: &Grid, path: &Path) -> Option<u64> {
        path.cells().array_windows().map(|&ends| self.step(grid, ends)).sum()
    }
}

fn any_block(rng: &mut StdRng) -> Block {
    *[Block::Air, Block::Air, Block::Air, Block::Solid, Block::Solid, Block::Water, Block::Ladder].choose(rng).unwrap()
}

#[test]
fn paths_fields_and_regions_stay_right_while_blocks_are_mined() {
    for_seeds(300, |rng| {
        let (mut world, mut grid) = World::new(rng);
        let home = world.anywhere(rng);
        let mut field = grid.distance_field(grid.cell_at(home), &Unit::default()).unwrap();
        for _ in 0..12 {
            match rng.random_range(0..6) {
                0 => _ = grid.build_guide(),
                #[cfg(feature = "serde")]
                1 => grid = postcard::from_bytes(&postcard::to_allocvec(&grid).unwrap()).unwrap(),
                _ => _ = grid.advance_guide(rng.random_range(0..3000)),
            }
            assert!(world.blocks.iter().all(
                |(&at, &block)| grid.block(at) == Some(block) && grid.is_open(grid.cell_at(at)) == world.holds(at)
            ));
            let Some((from, to)) = world.likely_held(rng).zip(world.likely_held(rng)) else { continue };
            let (costs, [start, goal]) = (world.costs_from(from), [from, to].map(|at| grid.cell_at(at)));
            field.update(&grid).unwrap();
            assert_eq!(field.distance(start).map(units), costs.get(&home).copied());
            assert!(costs.keys().all(|&at| grid.connected(start, grid.cell_at(at))));
            let search = [Search::Auto, Search::Optimal, Search::Greedy].choose(rng).unwrap().clone();
            let path = grid.search(&PathQuery::new(start, goal).with_search(search.clone())).ok();
            assert_eq!(path.is_some(), costs.contains_key(&to));
            let checked = grid.version();
            if let Some(path) = &path {
                assert_eq!(world.price(&grid, path), Some(units(path.cost())));
                assert!(units(path.cost()) as f64 <= costs[&to] as f64 * bound(&search));
            }
            (0..rng.random_range(1..6)).for_each(|_| world.mine(rng, &mut grid));
            if let Some(path) = path.filter(|_| world.holds(from)) {
                assert_eq!(
                    grid.cuts(&path, PathCursor::default(), &Unit::default(), checked),
                    world.price(&grid, &path).is_none()
                );
            }
        }
        let fresh =
            Grid::from_voxels(world.size.as_uvec3(), grid.locomotion().unwrap(), |at| world.blocks[&at]).unwrap();
        let fresh = if world.wraps { fresh.with_wrap(Wrap::X).unwrap() } else { fresh };
        let any = grid.cell_at(world.likely_held(rng).unwrap_or(home));
        assert!(grid.bounds().cells().all(|cell| grid.connected(any, cell) == fresh.connected(any, cell)));
    });
}

#[test]
fn agents_take_only_legal_steps_while_blocks_are_mined() {
    for_seeds(100, |rng| {
        let (mut world, grid) = World::new(rng);
        let mut stage = Stage::on(grid);
        for _ in 0..5 {
            let Some((from, to)) = world.likely_held(rng).zip(world.likely_held(rng)) else { continue };
            let [start, goal] = [from, to].map(|at| stage.grids[0].cell_at(at));
            if stage.sim.agents().all(|other| stage.cell(other) != start) {
                stage.send(start, yielder(), Order::to(goal));
            }
        }
        // An agent whose cell is filled or undermined leaves it by any way.
        let mut escaping = HashSet::new();
        for frame in 0..400 {
            if frame % 10 == 0 {
                world.mine(rng, &mut stage.grids[0]);
            }
            let before: Vec<_> = stage.sim.agents().map(|agent| (agent, stage.cell(agent))).collect();
            escaping.extend(before.iter().filter(|&&(_, cell)| !stage.grids[0].is_open(cell)).map(|&(agent, _)| agent));
            stage.tick();
            for (agent, from) in before.into_iter().filter(|&(agent, from)| stage.cell(agent) != from) {
                let is_legal = world.step(&stage.grids[0], [from, stage.cell(agent)]).is_some();
                assert!(escaping.remove(&agent) || is_legal, "from {from} in frame {frame}");
            }
        }
    });
}

#[test]
fn a_voxel_map_refuses_what_it_cannot_hold() {
    let ground = |at: IVec3| if at.z == 0 { Block::Solid } else { Block::Air };
    assert_eq!(Grid::from_voxels(uvec3(4, 4, 2), Locomotion::flying(0), ground), Err(GridError::Locomotion));
    let mut grid = Grid::from_voxels(uvec3(4, 4, 2), Locomotion::walking(2, 1, 3), ground).unwrap();
    let cell = grid.cell_at(IVec3::Z);
    assert_eq!(grid.set_tile(cell, Tile::Wall), Err(GridError::Voxels));
    assert!(matches!(grid.set_block(ivec3(0, 0, 2), Block::Solid), Err(GridError::OutOfBounds(_))));
    let big = PathQuery::new(cell, cell).with_unit(Unit::of_size(2));
    assert_eq!(failure(grid.search(&big)), Failure::Refused(Refusal::BigUnitOnVoxels));
}
