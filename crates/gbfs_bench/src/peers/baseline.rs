//! A* of the `pathfinding` crate, with small nodes, integer costs, the exact open-ground heuristic and no
//! allocation for successors.

use std::collections::HashMap;

use gbfs_core::{CellRect, Diagonals, Hexes, IVec2, Link, ivec2};
use pathfinding::prelude::astar;

use crate::{
    check::leans_toward,
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
};

pub const STRAIGHT: u64 = 2378;
pub const DIAGONAL: u64 = 3363;

struct Baseline {
    /// For each anchor, with a border. 0 is a wall.
    costs: Vec<u8>,
    stride: i32,
    rule: Diagonals,
    hexes: Option<Hexes>,
    cheapest: u64,
    links: Vec<Link>,
}

pub fn baseline() -> Contender {
    let set_up = |map: &BenchMap| -> Box<dyn Pathfinder> {
        let (grid, bordered) = (&map.grid, CellRect::new(IVec2::NEG_ONE, map.grid.size().as_ivec2()));
        let mut costs: Vec<_> = bordered.cells().map(|cell| map.entry_cost(cell)).collect();
        costs.shrink_to_fit();
        let cheapest = costs.iter().copied().filter(|&cost| cost > 0).min().unwrap_or(1).into();
        Box::new(Baseline {
            costs,
            stride: grid.size().x as i32 + 2,
            rule: grid.diagonals(),
            hexes: grid.hexes(),
            cheapest,
            links: grid.links().collect(),
        })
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

    fn hex_successors(&self, hexes: Hexes, from: i32) -> impl Iterator<Item = (i32, u64)> + use<'_> {
        let cell = self.cell(from);
        let side = if leans_toward(hexes, cell, cell + 1) { 1 } else { -1 };
        let slants = if hexes.is_pointy() { [(side, 1), (side, -1)] } else { [(1, side), (-1, side)] };
        let near = [(1, 0), (-1, 0), (0, 1), (0, -1), slants[0], slants[1]].map(|(x, y)| from + y * self.stride + x);
        near.into_iter().map(|to| (to, STRAIGHT * u64::from(self.costs[to as usize]))).filter(|&(_, price)| price > 0)
    }

    fn over_open_ground(&self, from: IVec2, to: IVec2) -> u64 {
        if let Some(hexes) = self.hexes {
            return self.cheapest * STRAIGHT * u64::from(hexes.distance(from, to));
        }
        let (gap, diagonal) =
            ((from - to).abs().as_u64vec2(), if self.rule == Diagonals::Never { 2 * STRAIGHT } else { DIAGONAL });
        self.cheapest * (STRAIGHT * gap.max_element() + (diagonal - STRAIGHT) * gap.min_element())
    }

    fn search<Next: Iterator<Item = (i32, u64)>>(
        &self,
        query: Query,
        successors: impl Fn(i32) -> Next,
        estimate: impl Fn(IVec2) -> u64,
    ) -> (Answer, f64) {
        let (goal, mut expanded) = (self.index(query.goal), 0);
        let counted = |&index: &i32| {
            expanded += 1;
            successors(index)
        };
        let (found, time) = timed(|| {
            astar(&self.index(query.start), counted, |&index| estimate(self.cell(index)), |&index| index == goal)
        });
        let cells = found.map(|(path, _)| path.into_iter().map(|index| self.cell(index)).collect());
        (Answer { cells, expanded: Some(expanded) }, time)
    }

    /// A way that takes a link costs at least the walk to the nearest entrance, and the best way on from any.
    fn search_with_links<Next: Iterator<Item = (i32, u64)>>(
        &self,
        query: Query,
        steps: impl Fn(i32) -> Next,
    ) -> (Answer, f64) {
        let price = |link: &Link| (link.cost().in_cells() * STRAIGHT as f64).round() as u64;
        let exits: HashMap<_, _> = self
            .links
            .iter()
            .map(|link| (self.index(link.entrance()), (self.index(link.exit()), price(link))))
            .collect();
        let onward = self
            .links
            .iter()
            .map(|link| price(link) + self.over_open_ground(link.exit(), query.goal))
            .min()
            .unwrap_or(0);
        let estimate = |cell| {
            let by_links = self.links.iter().map(|link| self.over_open_ground(cell, link.entrance()) + onward);
            by_links.fold(self.over_open_ground(cell, query.goal), u64::min)
        };
        let exit = |index| exits.get(&index).copied().filter(|&(exit, _)| self.costs[exit as usize] > 0);
        self.search(query, |index| steps(index).chain(exit(index)), estimate)
    }
}

impl Pathfinder for Baseline {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        match self.hexes {
            Some(hexes) if !self.links.is_empty() => {
                self.search_with_links(query, |index| self.hex_successors(hexes, index))
            }
            Some(hexes) => {
                let estimate = |cell| self.cheapest * STRAIGHT * u64::from(hexes.distance(cell, query.goal));
                self.search(query, |index| self.hex_successors(hexes, index), estimate)
            }
            None if self.links.is_empty() => {
                self.search(query, |index| self.successors(index), |cell| self.over_open_ground(cell, query.goal))
            }
            None => self.search_with_links(query, |index| self.successors(index)),
        }
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        let index = self.index(cell) as usize;
        self.costs[index] = u8::from(!is_wall);
    }
}
