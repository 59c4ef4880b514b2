//! What lies near a cell by the cost of walking there: movement ranges, and room for a group.

use std::collections::HashMap;

use glam::IVec2;

use super::scratch::Lease;
use crate::{
    engine::{
        cells::{CellRules, CellSpace},
        nodes::NO_PARENT,
    },
    geometry::{
        cost::Cost,
        direction::{Dir, DirSet},
        hex::Hexes,
        score::Score,
    },
    grid::Grid,
    map::{steps::Move, view::View},
    model::{
        error::Failure,
        path::{Path, Travel, Waypoint, extend_waypoints},
        unit::Unit,
        work::{Meter, Work},
    },
};

/// The cells that a unit can reach within a cost, with the cheapest path to each.
///
/// ```
/// use gbfs_core::{Grid, Unit, ivec2};
///
/// let grid = Grid::from_ascii("..3..")?;
/// let range = grid.move_range(ivec2(0, 0), 4, &Unit::default())?;
/// assert_eq!(range.cells().count(), 3);
/// assert_eq!(range.path_to(ivec2(2, 0)).unwrap().cost().in_cells(), 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MoveRange {
    reached: Vec<Reached>,
    /// Only those that the unit may end its move on.
    by_cell: HashMap<IVec2, u32>,
    hexes: Option<Hexes>,
    unit: Unit,
    work: Work,
}

#[derive(Clone, Copy, Debug)]
struct Reached {
    waypoint: Waypoint,
    parent: u32,
    /// On hexes, the directions of all neighbours that are as good as its parent.
    ways_back: DirSet,
}

impl MoveRange {
    /// Every cell in range, in a fixed order, with the start first.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> + '_ {
        self.reached.iter().map(|reached| reached.waypoint.cell).filter(|cell| self.by_cell.contains_key(cell))
    }

    /// Every cell in range with its cost, the cheapest first.
    pub fn by_cost(&self) -> impl Iterator<Item = (IVec2, Cost)> + use<> {
        let mut cells: Vec<_> = self.cells().filter_map(|cell| Some((cell, self.cost_to(cell)?))).collect();
        cells.sort_by_key(|&(_, cost)| cost);
        cells.into_iter()
    }

    /// What it costs to go to `cell`, if that is in range.
    pub fn cost_to(&self, cell: IVec2) -> Option<Cost> {
        self.by_cell.get(&cell).map(|&index| self.reached[index as usize].waypoint.cost)
    }

    /// The cheapest path to `cell`, if that is in range. Of equally cheap ones, it is the shortest.
    pub fn path_to(&self, cell: IVec2) -> Option<Path> {
        let parent = |&index: &u32| self.parent(&self.reached[index as usize]);
        let backward: Vec<_> = std::iter::successors(Some(*self.by_cell.get(&cell)?), parent).collect();
        let mut waypoints = Vec::new();
        for waypoint in backward.iter().rev().map(|&index| self.reached[index as usize].waypoint) {
            if self.hexes.is_some() { waypoints.push(waypoint) } else { extend_waypoints(&mut waypoints, waypoint) }
        }
        Some(Path::new(&waypoints, &self.unit, self.work))
    }

    fn parent(&self, reached: &Reached) -> Option<u32> {
        let (cell, start) = (reached.waypoint.cell, self.reached[0].waypoint.cell);
        let straightest = |hexes: Hexes| {
            let before = reached.ways_back.map(|dir| cell + dir.offset());
            self.by_cell.get(&before.min_by_key(|&before| hexes.deviation(cell, before, start))?).copied()
        };
        self.hexes.and_then(straightest).or(Some(reached.parent)).filter(|&parent| parent != NO_PARENT)
    }
}

/// Its nodes hold a [`Score`] in place of a cost.
struct WithinCost<F> {
    max_cost: u64,
    may_enter: F,
}

impl<F: Fn(IVec2, u64) -> bool> CellRules for WithinCost<F> {
    fn cost_after(&self, score: u64, next: Move) -> Option<u64> {
        let score = next.added_to(Score(score));
        (score.cost() <= self.max_cost && (self.may_enter)(next.cell, score.cost())).then_some(score.0)
    }

    fn settle(&mut self, _: IVec2) -> bool {
        false
    }
}

/// Collects anchors at which units don't overlap.
struct Spread<'a> {
    view: View<'a>,
    count: usize,
    anchors: Vec<IVec2>,
}

impl CellRules for Spread<'_> {
    fn cost_after(&self, cost: u64, next: Move) -> Option<u64> {
        (next.travel == Travel::Walk).then_some(cost + next.price)
    }

    fn settle(&mut self, cell: IVec2) -> bool {
        let apart = |other: IVec2| self.view.board.topology.offset(other, cell).abs().max_element() as u32;
        let overlaps = |&other: &IVec2| apart(other) < self.view.unit.size();
        let is_free = || self.view.unit.size() == 1 || !self.anchors.iter().rev().any(overlaps);
        if self.anchors.len() < self.count && self.view.may_end_at(cell) && is_free() {
            self.anchors.push(cell);
        }
        self.anchors.len() == self.count
    }
}

impl Grid {
    /// Finds every cell that `unit` can reach from `start` for at most `max_cost`.
    pub fn move_range(&self, start: IVec2, max_cost: impl Into<Cost>, unit: &Unit) -> Result<MoveRange, Failure> {
        self.move_range_where(start, max_cost.into(), unit, |_, _| true)
    }

    /// A range that takes in a cell only if `may_enter` passes it with the cost of getting there.
    pub(crate) fn move_range_where(
        &self,
        start: IVec2,
        max_cost: Cost,
        unit: &Unit,
        may_enter: impl Fn(IVec2, u64) -> bool,
    ) -> Result<MoveRange, Failure> {
        let view = self.view(unit)?;
        if !view.fits(start) {
            return Err(if self.contains(start) { Failure::StartBlocked } else { Failure::OutOfBounds });
        }
        let (mut scratch, mut meter) = (Lease::new(), Meter::up_to(u64::MAX));
        let mut space = CellSpace { view, rules: WithinCost { max_cost: max_cost.0, may_enter } };
        space.start(&mut scratch.frontier, start, &mut meter);
        scratch.frontier.run(&mut space, &mut meter);
        let nodes = scratch.frontier.nodes();
        let cells = nodes.iter().map(|node| node.place.cell(view.board)).zip(0..);
        let by_cell: HashMap<_, u32> = cells.filter(|&(cell, _)| cell == start || view.may_end_at(cell)).collect();
        let reached = nodes.iter().map(|node| {
            let (cell, mut ways_back) = (node.place.cell(view.board), DirSet::NONE);
            if self.hexes().is_some() && node.travel == Travel::Walk {
                view.moves_into(cell, |back| {
                    let before = by_cell.get(&back.cell).filter(|_| back.cell == start || !view.ends_move(back.cell));
                    let score = before.map(|&before| back.added_to(Score(nodes[before as usize].cost)));
                    if back.travel == Travel::Walk && score == Some(Score(node.cost)) {
                        ways_back = ways_back.with(Dir::toward(back.cell - cell));
                    }
                });
            }
            let waypoint = Waypoint { cell, travel: node.travel, cost: Cost(Score(node.cost).cost()) };
            Reached { waypoint, parent: node.parent, ways_back }
        });
        Ok(MoveRange { reached: reached.collect(), by_cell, hexes: self.hexes(), unit: unit.clone(), work: meter.work })
    }

    /// Finds places for `count` units around `goal`, nearest first by the cost of walking from it.
    ///
    /// Units at these anchors don't overlap, and none is behind a wall or a link. There are fewer if
    /// there is no more room. Around a blocked goal, they spread from the nearest floor.
    ///
    /// ```
    /// use gbfs_core::{Grid, Unit, ivec2};
    ///
    /// let places = Grid::from_ascii("...#.")?.cells_near(ivec2(2, 0), 2, &Unit::default())?;
    /// assert_eq!(places, [ivec2(2, 0), ivec2(1, 0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cells_near(&self, goal: IVec2, count: usize, unit: &Unit) -> Result<Vec<IVec2>, Failure> {
        let view = self.view(unit)?;
        if !self.contains(goal) {
            return Err(Failure::OutOfBounds);
        }
        let (mut scratch, mut meter) = (Lease::new(), Meter::up_to(u64::MAX));
        scratch.nearest.clear();
        scratch.nearest.look_around(goal, goal.into(), &view, |_| true, &mut meter);
        let &middle = scratch.nearest.cells.first().ok_or(Failure::GoalBlocked)?;
        let mut space = CellSpace { view, rules: Spread { view, count, anchors: Vec::new() } };
        space.start(&mut scratch.frontier, middle, &mut meter);
        scratch.frontier.run(&mut space, &mut meter);
        Ok(space.rules.anchors)
    }
}
