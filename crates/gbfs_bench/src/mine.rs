//! A generated map with many levels.

use gbfs_core::{Grid, IVec3, Link, Tile, ivec2, ivec3};
use rand::RngExt;

use crate::{
    Error,
    generate::{is_rock, seeded},
    maps::Query,
};

const SIDE: i32 = 256;
pub const STAIR_COST: u32 = 2;

/// Caves on every level, with stairs at random between them.
pub struct Mine {
    pub size: IVec3,
    /// The upper end of each.
    pub stairs: Vec<IVec3>,
}

impl Mine {
    pub fn new(levels: i32, stairs: usize) -> Self {
        let mut mine = Self { size: ivec3(SIDE, SIDE, levels), stairs: Vec::new() };
        // Its ends lie on even and odd columns in turn, since a peer has room for one staircase in a cell.
        let fits = |at: &IVec3| (at.x + at.z) % 2 == 0 && mine.is_open(*at + IVec3::Z);
        mine.stairs = mine.floors().filter(fits).take(stairs).collect();
        mine
    }

    pub fn is_open(&self, at: IVec3) -> bool {
        at.cmpge(IVec3::ZERO).all() && at.cmplt(self.size).all() && !is_rock(at.truncate() + ivec2(at.z * SIDE, 0))
    }

    pub fn anywhere(&self) -> impl Iterator<Item = IVec3> + use<> {
        let (mut rng, size) = (seeded(), self.size);
        std::iter::repeat_with(move || size.to_array().map(|side| rng.random_range(0..side)).into())
    }

    pub fn floors(&self) -> impl Iterator<Item = IVec3> {
        self.anywhere().filter(|&at| self.is_open(at))
    }

    pub fn grid(&self) -> Result<Grid, Error> {
        let mut grid =
            Grid::from_levels(self.size.as_uvec3(), |at| if self.is_open(at) { Tile::FLOOR } else { Tile::Wall })?;
        self.stairs.iter().try_for_each(|&top| grid.add_link(staircase(&grid, top)))?;
        Ok(grid)
    }

    /// Pairs that are, or are not, connected. They lie at least a quarter of the levels apart.
    pub fn queries(&self, grid: &Grid, are_connected: bool, count: usize) -> Vec<Query> {
        let pairs = self.floors().skip(1 << 17).zip(self.floors().skip(1 << 18));
        let long = pairs.filter(|(start, goal)| (start.z - goal.z).abs() >= self.size.z / 4);
        let queries = long.map(|(start, goal)| Query { start: grid.cell_at(start), goal: grid.cell_at(goal) });
        queries.filter(|query| grid.connected(query.start, query.goal) == are_connected).take(count).collect()
    }
}

pub fn staircase(grid: &Grid, top: IVec3) -> Link {
    Link::two_way(grid.cell_at(top), grid.cell_at(top + IVec3::Z), STAIR_COST)
}
