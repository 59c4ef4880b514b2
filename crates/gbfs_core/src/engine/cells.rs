//! The space of single cells, for floods and the reference searches.

use glam::IVec2;

use super::{
    frontier::{Frontier, Offer, Ranking, Space, Successors},
    nodes::{Node, Place},
};
use crate::{
    geometry::direction::DirSet,
    map::view::{Move, View},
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

pub(crate) struct CellSpace<'a, Rules> {
    pub view: View<'a>,
    pub rules: Rules,
}

impl<Rules: CellRules> CellSpace<'_, Rules> {
    pub fn start(&self, frontier: &mut Frontier, start: IVec2, meter: &mut Meter<impl Watcher>) {
        frontier.restart(Ranking::UNSCALED, meter).offer(self, Offer::on_foot(Place::of(start), 0, DirSet::NONE));
    }
}

impl<Rules: CellRules> Space for CellSpace<'_, Rules> {
    fn cell(&self, place: Place) -> IVec2 {
        place.cell()
    }

    fn estimate(&self, place: Place) -> u64 {
        self.rules.estimate(place.cell())
    }

    fn is_goal(&mut self, node: &Node) -> bool {
        self.rules.settle(node.place.cell())
    }

    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        successors.meter.charge(self.view.effort());
        self.view.moves_from(node.place.cell(), |next| {
            if let Some(cost) = self.rules.cost_after(node.cost, next) {
                successors
                    .offer(self, Offer { place: Place::of(next.cell), cost, leads: DirSet::NONE, travel: next.travel });
            }
        });
        DirSet::NONE
    }
}
