//! The space of single cells: for floods, the reference searches, and wherever jumps are not possible.

use glam::IVec2;

use super::{
    dense::{Course, Verdict},
    estimate::Estimator,
    frontier::{Frontier, Offer, Ranking, Space, Successors},
    nodes::{NO_PARENT, Node, Place},
    target::Target,
};
use crate::{
    geometry::direction::DirSet,
    map::{steps::Move, view::View},
    model::work::{Meter, Watcher},
};

/// What sets one cell-by-cell search apart from another.
pub(crate) trait CellRules {
    /// The cost at the end of a move, or `None` to leave the move out.
    fn cost_after(&self, cost: u64, next: Move) -> Option<u64> {
        Some(cost + next.price)
    }

    fn estimate(&self, _cell: IVec2) -> u64 {
        0
    }

    /// The work of settling a cell, beyond that of a plain step.
    fn settling_units(&self, _cell: IVec2) -> u64 {
        0
    }

    /// Told of each cell as it comes off the open list. Returns whether the search ends there.
    fn settle(&mut self, cell: IVec2) -> bool;
}

/// A search for a target.
pub(crate) struct Toward<'a> {
    view: View<'a>,
    target: &'a Target,
    estimator: &'a Estimator,
    /// The work of testing the last cell.
    units: u64,
}
impl<'a> Toward<'a> {
    pub fn space(view: View<'a>, target: &'a Target, estimator: &'a Estimator) -> CellSpace<'a, Self> {
        CellSpace { view, rules: Self { view, target, estimator, units: 0 } }
    }
}

impl CellRules for Toward<'_> {
    fn estimate(&self, cell: IVec2) -> u64 {
        self.estimator.from(self.view.fitted, cell)
    }

    fn settling_units(&self, _: IVec2) -> u64 {
        self.units
    }

    fn settle(&mut self, cell: IVec2) -> bool {
        self.units = 0;
        self.target.test(&self.view, cell, &mut self.units)
    }
}

/// The same as a dense search.
pub(crate) struct DenseToward<'a, const PLAIN: bool> {
    pub view: View<'a, PLAIN>,
    pub target: &'a Target,
    pub estimator: &'a Estimator,
    pub weights: Weights,
}

/// The work of measuring a cell's neighbours from one more place.
const SPOT_UNITS: u64 = 4;

/// How a dense search ranks a cell: by the lesser of `bound` x (cost + estimate) and cost + `haste` x estimate.
///
/// The first keeps the bound, and lets the search pass over more cells than weighted A* could. The second takes over near
/// the goal, and leads straight there. Both are in 256ths.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Weights {
    pub bound: u64,
    pub haste: u64,
}

impl Weights {
    pub const OPTIMAL: Self = Self { bound: Ranking::SCALE, haste: Ranking::SCALE };
}

impl<const PLAIN: bool> Course for DenseToward<'_, PLAIN> {
    fn units(&self) -> u64 {
        if self.estimator.has_landmarks() { 12 } else { 7 + SPOT_UNITS * self.estimator.spot_count() }
    }

    #[inline(always)]
    fn rank(&self, cost: u64, cell: IVec2) -> u64 {
        let (estimate, Weights { bound, haste }) = (self.estimator.from(self.view.fitted, cell), self.weights);
        (bound * (cost + estimate)).min(Ranking::SCALE * cost + haste * estimate) / Ranking::SCALE
    }

    /// As late as the bound allows. Any sooner, and each small saving would sweep through all that lies behind it.
    #[inline]
    fn rank_again(&self, cost: u64, cell: IVec2) -> u64 {
        self.weights.bound * (cost + self.estimator.from(self.view.fitted, cell)) / Ranking::SCALE
    }

    #[inline(always)]
    fn judge(&mut self, cell: IVec2, meter: &mut Meter<impl Watcher>) -> Verdict {
        if self.target.test(&self.view, cell, &mut meter.work.units) { Verdict::Goal } else { Verdict::Expand }
    }
}

pub(crate) struct CellSpace<'a, Rules> {
    pub view: View<'a>,
    pub rules: Rules,
}

impl<Rules: CellRules> CellSpace<'_, Rules> {
    pub fn start(&self, frontier: &mut Frontier, start: IVec2, meter: &mut Meter<impl Watcher>) {
        self.start_ranked(Ranking::UNSCALED, frontier, start, meter);
    }

    pub fn start_ranked(
        &self,
        ranking: Ranking,
        frontier: &mut Frontier,
        start: IVec2,
        meter: &mut Meter<impl Watcher>,
    ) {
        frontier
            .restart(ranking, meter)
            .offer(self, Offer::on_foot(Place::of(start, self.view.board), 0, DirSet::NONE));
    }
}

impl<Rules: CellRules> Space for CellSpace<'_, Rules> {
    fn cell(&self, place: Place) -> IVec2 {
        place.cell(self.view.board)
    }

    fn estimate(&self, place: Place) -> u64 {
        self.rules.estimate(place.cell(self.view.board))
    }

    fn is_goal(&mut self, node: &Node) -> bool {
        self.rules.settle(node.place.cell(self.view.board))
    }

    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let cell = self.cell(node.place);
        successors.meter.charge(self.view.effort() + self.rules.settling_units(cell));
        if node.parent != NO_PARENT && self.view.ends_move(cell) {
            return DirSet::NONE;
        }
        self.view.moves_from(cell, |next| {
            if let Some(cost) = self.rules.cost_after(node.cost, next) {
                successors.offer(
                    self,
                    Offer {
                        place: Place::of(next.cell, self.view.board),
                        cost,
                        leads: DirSet::NONE,
                        travel: next.travel,
                    },
                );
            }
        });
        DirSet::NONE
    }
}
