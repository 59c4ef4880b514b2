//! The space of cells with a heading, in which the cheapest path with the fewest turns is found.

use glam::IVec2;

use super::{
    estimate::Estimator,
    frontier::{Frontier, Offer, Ranking, Space, Successors},
    nodes::{NO_PARENT, Node, Place},
    target::Target,
};
use crate::{
    geometry::{
        direction::{Dir, DirSet},
        score::Score,
    },
    map::{board::Board, view::View},
    model::{
        path::Travel,
        work::{Meter, Watcher},
    },
};

/// A [`Place`] has two spare bits above each coordinate. They hold the heading.
const LOW_SHIFT: u32 = 14;
const HIGH_SHIFT: u32 = 30;
/// The heading at the start and after a link, from which no step is a turn. The others are the directions' indices.
const NO_HEADING: u32 = 8;

/// Its nodes hold a [`Score`] of cost and turns in place of a cost.
pub(crate) struct TurnSpace<'a> {
    pub view: View<'a>,
    pub target: &'a Target,
    pub estimator: &'a Estimator,
}

fn place_of(cell: IVec2, heading: u32, board: &Board) -> Place {
    Place(Place::of(cell, board).0 | (heading & 3) << LOW_SHIFT | (heading >> 2) << HIGH_SHIFT)
}

fn heading_at(place: Place) -> u32 {
    place.0 >> LOW_SHIFT & 3 | (place.0 >> HIGH_SHIFT) << 2
}

impl TurnSpace<'_> {
    pub fn start(&self, frontier: &mut Frontier, start: IVec2, meter: &mut Meter<impl Watcher>) {
        let offer = Offer::on_foot(place_of(start, NO_HEADING, self.view.board), Score::ZERO.0, DirSet::NONE);
        frontier.restart(Ranking::UNSCALED, meter).offer(self, offer);
    }
}

impl Space for TurnSpace<'_> {
    fn cell(&self, place: Place) -> IVec2 {
        Place(place.0 & !(3 << LOW_SHIFT | 3 << HIGH_SHIFT)).cell(self.view.board)
    }

    fn estimate(&self, place: Place) -> u64 {
        Score::ZERO.plus(self.estimator.from(self.view.fitted, self.cell(place)), 0).0
    }

    fn is_goal(&mut self, node: &Node) -> bool {
        self.target.accepts(&self.view, self.cell(node.place))
    }

    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let (cell, heading) = (self.cell(node.place), heading_at(node.place));
        successors.meter.charge(self.view.effort());
        if node.parent != NO_PARENT && self.view.ends_move(cell) {
            return DirSet::NONE;
        }
        let unstaggered = |cell| self.view.board.hexes.map_or(cell, |hexes| hexes.to_axial(cell));
        self.view.moves_from(cell, |next| {
            let onward = match next.travel {
                Travel::Walk => Dir::toward(unstaggered(next.cell) - unstaggered(cell)).index() as u32,
                Travel::Link => NO_HEADING,
            };
            let is_turn = heading != onward && heading != NO_HEADING && onward != NO_HEADING;
            let cost = Score(node.cost).plus(next.price, is_turn.into()).0;
            let offer = Offer {
                place: place_of(next.cell, onward, self.view.board),
                cost,
                leads: DirSet::NONE,
                travel: next.travel,
            };
            successors.offer(self, offer);
        });
        DirSet::NONE
    }
}
