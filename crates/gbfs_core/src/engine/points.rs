//! The space in which the path that takes the fewest turns of a game is found.
//!
//! A node's cost is the points that have been spent or lost: a whole turn's for each turn before, and those spent in
//! the present one. The lower of two such costs is the better wherever a unit may wait. On a cell that it may only pass, a
//! later turn with more points may get further, so such a cell has a node for each turn.

use std::cell::RefCell;

use foldhash::HashMap;
use glam::IVec2;

use super::{
    estimate::Estimator,
    frontier::{Frontier, Offer, Ranking, Space, Successors},
    nodes::{NO_PARENT, Node, Place},
    target::Target,
};
use crate::{
    geometry::{cost::Cost, direction::DirSet},
    map::view::View,
    model::{
        path::{Path, Travel},
        points::{MovementPoints, Overspend, TurnEnd},
        work::{Meter, Watcher},
    },
};

/// A [`Place`] with this spare bit is an index of [`Passed::cells`].
const PASSED: u32 = 1 << 31;

/// The cells that a search has passed without the right to stay, once for each turn.
#[derive(Default)]
pub(crate) struct Passed {
    cells: Vec<IVec2>,
    places: HashMap<(IVec2, u64), Place>,
}

pub(crate) struct PointsSpace<'a> {
    pub view: View<'a>,
    pub target: &'a Target,
    pub estimator: &'a Estimator,
    pub points: MovementPoints,
    pub passed: RefCell<&'a mut Passed>,
}

impl PointsSpace<'_> {
    pub fn start(&self, frontier: &mut Frontier, start: IVec2, meter: &mut Meter<impl Watcher>) {
        let spent = self.points.per_turn.0 - self.points.left.0;
        frontier
            .restart(Ranking::UNSCALED, meter)
            .offer(self, Offer::on_foot(Place::of(start, self.view.board), spent, DirSet::NONE));
    }

    /// The node that is nearest to the target, and of those the soonest, among all where the unit may stay.
    pub fn nearest(&self, nodes: &[Node]) -> Option<u32> {
        let stays = nodes.iter().zip(0..).filter(|(node, _)| self.view.may_end_at(self.cell(node.place)));
        stays
            .min_by_key(|(node, _)| (self.target.distance_squared(self.cell(node.place)), node.cost))
            .map(|(_, index)| index)
    }

    fn place(&self, cell: IVec2, turn: u64) -> Place {
        if self.view.may_end_at(cell) {
            return Place::of(cell, self.view.board);
        }
        let Passed { cells, places } = &mut **self.passed.borrow_mut();
        *places.entry((cell, turn)).or_insert_with(|| {
            cells.push(cell);
            Place(PASSED | (cells.len() as u32 - 1))
        })
    }
}

impl Space for PointsSpace<'_> {
    fn cell(&self, place: Place) -> IVec2 {
        if place.0 & PASSED == 0 {
            place.cell(self.view.board)
        } else {
            self.passed.borrow().cells[(place.0 ^ PASSED) as usize]
        }
    }

    fn estimate(&self, place: Place) -> u64 {
        let (cell, per_turn, board) = (self.cell(place), self.points.per_turn.0, self.view.board);
        match self.points.overspend {
            Overspend::Never => self.estimator.from(self.view.fitted, cell),
            // One link may gain any distance for a last point.
            _ if !board.links.is_empty() || board.voxels.is_some() => 0,
            // Each turn may gain one step more than it pays for, and so may the two at the ends.
            _ => {
                let step = self.view.lowest_prices().diagonal;
                self.estimator.over_open_ground(cell).saturating_sub(2 * step) * per_turn / (per_turn + step)
            }
        }
    }

    fn is_goal(&mut self, node: &Node) -> bool {
        self.target.accepts(&self.view, self.cell(node.place))
    }

    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let (cell, per_turn) = (self.cell(node.place), self.points.per_turn.0);
        let turn = node.cost.saturating_sub(1) / per_turn;
        let may_wait = node.parent == NO_PARENT || self.view.may_end_at(cell);
        let choices = [Some((turn, (turn + 1) * per_turn - node.cost)), may_wait.then_some((turn + 1, per_turn))];
        successors.meter.charge(self.view.effort());
        self.view.moves_from(cell, |next| {
            let allowed = choices
                .into_iter()
                .flatten()
                .filter_map(|(turn, left)| Some((turn, self.points.after(left, next.price)?)));
            for (turn, left) in allowed.take(if self.view.may_end_at(next.cell) { 1 } else { 2 }) {
                let cost = (turn + 1) * per_turn - if self.view.ends_move(next.cell) { 0 } else { left };
                successors.offer(
                    self,
                    Offer { place: self.place(next.cell, turn), cost, leads: DirSet::NONE, travel: next.travel },
                );
            }
        });
        DirSet::NONE
    }
}

/// Divides a path that such a search has found. Each turn goes as far as it can.
pub(crate) fn turn_ends(view: &View, path: &Path, points: MovementPoints) -> Vec<TurnEnd> {
    let steps: Vec<_> = path.steps().collect();
    let (mut ends, mut end) =
        (Vec::new(), TurnEnd { cell: path.start(), steps: 0, cost: Cost::ZERO, points_left: points.left });
    // Only the first turn can be without a step.
    while end.steps < steps.len() && ends.len() <= steps.len() {
        let (mut left, mut cost) = (end.points_left.0, end.cost);
        for (index, step) in steps.iter().enumerate().skip(end.steps) {
            let price = match step.travel {
                Travel::Walk => Some(view.board.prices().across(step.to - step.from) * view.cost(step.to)),
                Travel::Link => view.link_price(step.from, step.to),
            };
            let Some((price, after)) = price.and_then(|price| Some((price, points.after(left, price)?))) else { break };
            (left, cost) = (if view.ends_move(step.to) { 0 } else { after }, cost + Cost(price));
            if view.may_end_at(step.to) {
                end = TurnEnd { cell: step.to, steps: index + 1, cost, points_left: Cost(left) };
            }
        }
        ends.push(end);
        end.points_left = points.per_turn;
    }
    ends
}
