//! `bevy_northstar`, with chunks of 16. It prices a diagonal step like a straight one.

use bevy::math::UVec3;
use bevy_northstar::prelude as peer;
use gbfs_core::{Diagonals, Grid, IVec2, Tile};
use peer::{Nav, Neighborhood, PathfindMode};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
};

struct Northstar<N: Neighborhood> {
    grid: peer::Grid<N>,
    mode: PathfindMode,
}

pub fn position(cell: IVec2) -> UVec3 {
    cell.as_uvec2().extend(0)
}

pub fn own_grid<N: Neighborhood + Default>(grid: &Grid) -> peer::Grid<N> {
    let mut settings = peer::GridSettingsBuilder::new_2d(grid.size().x, grid.size().y).chunk_size(16);
    if grid.diagonals() == Diagonals::Strict {
        settings = settings.add_neighbor_filter(peer::filter::NoCornerCutting);
    }
    let mut own = peer::Grid::new(&settings.build());
    for cell in grid.bounds().cells() {
        match grid.tile(cell) {
            Some(Tile::FLOOR) => {}
            Some(Tile::Floor(cost)) => own.set_nav(position(cell), Nav::Passable(cost.into())),
            _ => own.set_nav(position(cell), Nav::Impassable),
        }
    }
    own.build();
    own
}

pub fn northstar(mode: PathfindMode) -> Contender {
    let set_up = move |BenchMap { grid, .. }: &BenchMap| -> Box<dyn Pathfinder> {
        match grid.diagonals() {
            Diagonals::Never => Box::new(Northstar { grid: own_grid::<peer::CardinalNeighborhood>(grid), mode }),
            _ => Box::new(Northstar { grid: own_grid::<peer::OrdinalNeighborhood>(grid), mode }),
        }
    };
    Contender { name: format!("bevy_northstar {mode:?}"), is_ours: false, set_up: Box::new(set_up) }
}

impl<N: Neighborhood + Default> Pathfinder for Northstar<N> {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        let mut request = peer::PathfindArgs::new(position(query.start), position(query.goal)).mode(self.mode);
        let (path, time) = timed(|| self.grid.pathfind(&mut request));
        let cells = path.map(|path| {
            // Its paths may leave out the start, or name a cell twice.
            let steps = path.path().iter().map(|position| position.truncate().as_ivec2());
            let mut cells: Vec<_> = std::iter::once(query.start).chain(steps).collect();
            cells.dedup();
            cells
        });
        (Answer { cells, expanded: None }, time)
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        self.grid.set_nav(position(cell), if is_wall { Nav::Impassable } else { Nav::Passable(1) });
        self.grid.build();
    }
}
