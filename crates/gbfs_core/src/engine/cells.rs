//! The space of single cells: for floods, the reference searches, and wherever jumps are not possible.

use glam::IVec2;

use super::{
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

    /// Told of each cell as it comes off the open list. Returns whether the search ends there.
    fn settle(&mut self, cell: IVec2) -> bool;
}

/// A search for a target.
pub(crate) struct Toward<'a> {
    view: View<'a>,
    target: &'a Target,
    estimator: &'a Estimator,
}

impl<'a> Toward<'a> {
    pub fn space(view: View<'a>, target: &'a Target, estimator: &'a Estimator) -> CellSpace<'a, Self> {
        CellSpace { view, rules: Self { view, target, estimator } }
    }
}

impl CellRules for Toward<'_> {
    fn estimate(&self, cell: IVec2) -> u64 {
        self.estimator.from(cell)
    }

    fn settle(&mut self, cell: IVec2) -> bool {
        self.target.accepts(&self.view, cell)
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
        successors.meter.charge(self.view.effort());
        let cell = self.cell(node.place);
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
