//! The peers on a map with levels.

use bevy_northstar::prelude as peer;
use gbfs_core::{IVec2, IVec3, ivec3};
use pathfinding::prelude::astar;

use super::baseline::{DIAGONAL, STRAIGHT};
use crate::mine::{Mine, STAIR_COST};

const CLIMB: u64 = STAIR_COST as u64 * STRAIGHT;
const OPEN: u8 = 1;
const DOWN: u8 = 2;
const UP: u8 = 4;
/// From a position to that of the peer.
const LAYERS: IVec3 = ivec3(1, 1, 2);

fn positions(size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.z).flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec3(x, y, z))))
}

/// The exact price where nothing is in the way and there are stairs everywhere.
fn distance(offset: IVec3) -> u64 {
    let gap = offset.truncate().abs().as_u64vec2();
    STRAIGHT * gap.max_element()
        + (DIAGONAL - STRAIGHT) * gap.min_element()
        + CLIMB * u64::from(offset.z.unsigned_abs())
}

/// A* of the `pathfinding` crate, as on flat maps.
pub struct Baseline {
    /// For each cell, with a border around each level.
    flags: Vec<u8>,
    size: IVec3,
}

impl Baseline {
    pub fn new(mine: &Mine) -> Self {
        let size = mine.size + ivec3(2, 2, 0);
        let mut new =
            Self { flags: positions(size).map(|at| u8::from(mine.is_open(at - ivec3(1, 1, 0)))).collect(), size };
        for (at, flag) in mine.stairs.iter().flat_map(|&top| [(top, DOWN), (top + IVec3::Z, UP)]) {
            let index = new.index(at) as usize;
            new.flags[index] |= flag;
        }
        new
    }

    fn index(&self, at: IVec3) -> i32 {
        (at.z * self.size.y + at.y + 1) * self.size.x + at.x + 1
    }

    pub fn cost(&self, [start, goal]: [IVec3; 2]) -> Option<f64> {
        let IVec2 { x: width, y: height } = self.size.truncate();
        let has = |index: i32, flag| self.flags[index as usize] & flag != 0;
        let successors = |&from: &i32| {
            let is_open = move |x, y| has(from + y * width + x, OPEN);
            let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)].into_iter();
            let steps = steps.filter(move |&(x, y)| is_open(x, y) && is_open(x, 0) && is_open(0, y));
            let stairs = [(DOWN, 1), (UP, -1)].into_iter().filter(move |&(flag, _)| has(from, flag));
            steps
                .map(move |(x, y)| (from + y * width + x, if x * y == 0 { STRAIGHT } else { DIAGONAL }))
                .chain(stairs.map(move |(_, by)| (from + by * width * height, CLIMB)))
        };
        let position = |index: i32| ivec3(index % width - 1, index / width % height - 1, index / (width * height));
        let last = self.index(goal);
        let found =
            astar(&self.index(start), successors, |&index| distance(position(index) - goal), |&index| index == last);
        found.map(|(_, cost)| cost as f64 / STRAIGHT as f64)
    }
}

/// `bevy_northstar`, with a solid layer under each level and a portal for each staircase.
///
/// Its chunks are 32 x 32 cells of one level, since its set-up grows with the square of their number.
pub struct Northstar(peer::Grid<peer::OrdinalNeighborhood>);

impl Northstar {
    pub fn new(mine: &Mine) -> Self {
        let size = (mine.size * LAYERS).as_uvec3();
        let settings = peer::GridSettingsBuilder::new_3d(size.x, size.y, size.z).chunk_size(32).chunk_depth(2);
        let mut grid =
            peer::Grid::new(&settings.default_impassable().add_neighbor_filter(peer::filter::NoCornerCutting).build());
        let mut set = |at: IVec3, nav| grid.set_nav((at * LAYERS).as_uvec3(), nav);
        positions(mine.size).filter(|&at| mine.is_open(at)).for_each(|at| set(at, peer::Nav::Passable(1)));
        for &top in &mine.stairs {
            set(top, peer::Nav::Portal(peer::Portal::to(((top + IVec3::Z) * LAYERS).as_uvec3(), STAIR_COST, false)));
        }
        grid.build();
        Self(grid)
    }

    /// Its path, at the prices of the others.
    pub fn cost(&self, [start, goal]: [IVec3; 2]) -> Option<f64> {
        let path =
            self.0.pathfind(&mut peer::PathfindArgs::new((start * LAYERS).as_uvec3(), (goal * LAYERS).as_uvec3()))?;
        let cells: Vec<_> = std::iter::once(start).chain(path.path().iter().map(|at| at.as_ivec3() / LAYERS)).collect();
        Some(cells.array_windows().map(|&[from, to]| distance(to - from)).sum::<u64>() as f64 / STRAIGHT as f64)
    }
}
