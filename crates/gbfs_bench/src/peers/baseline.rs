//! A* of the `pathfinding` crate, with small nodes, integer costs, the exact open-ground heuristic and no
//! allocation for successors.

use gbfs_core::{Diagonals, Grid, IVec2, Tile, ivec2};
use pathfinding::prelude::astar;

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::Query,
    measure::timed,
};

const STRAIGHT: u64 = 2378;
const DIAGONAL: u64 = 3363;

struct Baseline {
    /// With a border. 0 is a wall.
    costs: Vec<u8>,
    stride: i32,
    rule: Diagonals,
    cheapest: u64,
}

pub fn baseline() -> Contender {
    let set_up = |grid: &Grid| -> Box<dyn Pathfinder> {
        let bordered = gbfs_core::CellRect::new(IVec2::NEG_ONE, grid.size().as_ivec2());
        let cost = |cell| if let Some(Tile::Floor(cost)) = grid.tile(cell) { cost } else { 0 };
        let mut costs: Vec<_> = bordered.cells().map(cost).collect();
        costs.shrink_to_fit();
        let cheapest = costs.iter().copied().filter(|&cost| cost > 0).min().unwrap_or(1).into();
        Box::new(Baseline { costs, stride: grid.size().x as i32 + 2, rule: grid.diagonals(), cheapest })
    };
    Contender { name: "pathfinding A* (baseline)".into(), is_ours: false, set_up: Box::new(set_up) }
}

impl Baseline {
    fn index(&self, cell: IVec2) -> i32 {
        (cell.y + 1) * self.stride + cell.x + 1
    }

    fn cell(&self, index: i32) -> IVec2 {
        ivec2(index % self.stride - 1, index / self.stride - 1)
    }

    fn successors(&self, from: i32) -> impl Iterator<Item = (i32, u64)> + use<'_> {
        let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        let count = if self.rule == Diagonals::Never { 4 } else { 8 };
        steps.into_iter().take(count).filter_map(move |(x, y)| {
            let cost = |x, y| u64::from(self.costs[(from + y * self.stride + x) as usize]);
            let is_diagonal = x != 0 && y != 0;
            let is_legal =
                cost(x, y) > 0 && (!is_diagonal || self.rule == Diagonals::Always || cost(x, 0) > 0 && cost(0, y) > 0);
            is_legal.then(|| (from + y * self.stride + x, cost(x, y) * if is_diagonal { DIAGONAL } else { STRAIGHT }))
        })
    }
}

impl Pathfinder for Baseline {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        let diagonal = if self.rule == Diagonals::Never { 2 * STRAIGHT } else { DIAGONAL };
        let estimate = |&index: &i32| {
            let gap = (self.cell(index) - query.goal).abs().as_u64vec2();
            self.cheapest * (STRAIGHT * gap.max_element() + (diagonal - STRAIGHT) * gap.min_element())
        };
        let (goal, mut expanded) = (self.index(query.goal), 0);
        let successors = |&index: &i32| {
            expanded += 1;
            self.successors(index)
        };
        let (found, time) = timed(|| astar(&self.index(query.start), successors, estimate, |&index| index == goal));
        let cells = found.map(|(path, _)| path.into_iter().map(|index| self.cell(index)).collect());
        (Answer { cells, expanded: Some(expanded) }, time)
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        let index = self.index(cell) as usize;
        self.costs[index] = u8::from(!is_wall);
    }
}
