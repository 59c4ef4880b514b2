//! The space of jump points: the cells where a cheapest path may have to turn.

use glam::IVec2;

use super::{
    estimate::Estimator,
    frontier::{Offer, Space, Successors},
    nodes::{Node, Place},
    prune::onward_directions,
    scan::{Lookout, scan},
    target::{RAY_UNITS, Target},
};
use crate::{
    geometry::{
        cost::STRAIGHT,
        direction::{Dir, DirSet},
        rect::CellRect,
    },
    map::view::View,
    model::work::{Visit, Watcher},
};

/// The most steps in one sweep. With the jumps' reach, it caps the work between two pauses.
const SWEEP_STEPS: i32 = 128;
/// By how many cells a sweep may look worse than its node before it is put off, unless the ranking is greedy.
const SWEEP_SLACK: u64 = 16;

/// A node's leads are the directions in which the search came to it.
pub(crate) struct JumpSpace<'a, const PLAIN: bool> {
    pub view: View<'a, PLAIN>,
    pub target: &'a Target,
    pub estimator: &'a Estimator,
    /// The search gives up at a node by way of which no path can cost this or less.
    pub ceiling: Option<u64>,
}

impl<const PLAIN: bool> Space for JumpSpace<'_, PLAIN> {
    #[inline]
    fn cell(&self, place: Place) -> IVec2 {
        place.cell(self.view.board)
    }

    #[inline(always)]
    fn estimate(&self, place: Place) -> u64 {
        self.estimator.from(self.view.fitted, place.cell(self.view.board))
    }

    #[inline]
    fn gives_up_at(&self, node: &Node) -> bool {
        let rest = || self.view.lowest_prices().across(self.target.bounds.gap(node.place.cell(self.view.board)));
        self.ceiling.is_some_and(|ceiling| node.cost + rest() > ceiling)
    }

    #[inline]
    fn is_goal(&mut self, node: &Node) -> bool {
        self.target.accepts(&self.view, node.place.cell(self.view.board))
    }

    #[inline]
    fn expand(&self, node: &Node, successors: &mut Successors<impl Watcher>) -> DirSet {
        let cell = node.place.cell(self.view.board);
        if !node.was_expanded {
            self.view.links_from(cell, |link| {
                let (place, cost) = (Place::of(link.cell, self.view.board), node.cost + link.price);
                successors.offer(self, Offer { place, cost, leads: DirSet::ALL, travel: link.travel });
            });
        }
        let dirs = onward_directions(&self.view, cell, node.leads).without(node.followed);
        let estimate =
            if self.estimator.has_landmarks() { self.estimator.over_open_ground(cell) } else { node.estimate };
        let mut lookout =
            Expansion { space: self, cost: node.cost, estimate, work_before: successors.meter.work.units, successors };
        let mut reads = 0;
        for dir in dirs {
            reads += scan(&self.view, cell, dir, &mut lookout);
        }
        // Where costs change, pruning reads the cost of each neighbour.
        let pruning = if self.view.has_uniform_costs() { 0 } else { 8 * dirs.count() as u64 };
        successors.meter.charge((reads + pruning) * self.view.effort());
        dirs
    }
}

/// Turns what the scans from one node find into its successors.
struct Expansion<'a, 'b, const PLAIN: bool, W> {
    space: &'a JumpSpace<'a, PLAIN>,
    cost: u64,
    /// Over open ground. Landmarks would judge a sweep better, but reading them costs more than that saves.
    estimate: u64,
    work_before: u64,
    successors: &'a mut Successors<'b, W>,
}

impl<const PLAIN: bool, W: Watcher> Lookout for Expansion<'_, '_, PLAIN, W> {
    const REACH: i32 = 512;

    #[inline]
    fn goal_bounds(&self) -> Option<CellRect> {
        Some(self.space.target.bounds)
    }

    #[inline]
    fn goal_within(&mut self, from: IVec2, dir: Dir, length: i32) -> Option<i32> {
        self.space.target.first_hit(&self.space.view, from, dir, length, &mut self.successors.meter.work.units)
    }

    /// A sweep that stops paying is put on the open list, and often never taken up again.
    #[inline]
    fn ends_sweep(&self, cell: IVec2, steps: i32, price: u64) -> bool {
        let (ranking, estimate) = (self.successors.ranking(), self.space.estimator.over_open_ground(cell));
        let is_paying = if ranking.is_greedy() {
            // It goes on only while every step gains a cell. Finer choices make greedy paths 1% cheaper.
            estimate + steps as u64 * STRAIGHT <= self.estimate
        } else {
            ranking.rank(price * self.space.view.cost(cell), estimate)
                <= ranking.rank(0, self.estimate + SWEEP_SLACK * STRAIGHT)
        };
        steps >= SWEEP_STEPS || !is_paying || self.successors.meter.work.units - self.work_before > RAY_UNITS
    }

    #[inline]
    fn passed(&mut self, from: IVec2, dir: Dir, length: i32) {
        self.successors.meter.watcher.see(|| Visit::Scanned(CellRect::new(from, from + dir.offset() * length)));
    }

    #[inline(never)]
    fn stopped(&mut self, cell: IVec2, arrival: Dir, price: u64) {
        let cost = self.cost + price * self.space.view.cost(cell);
        self.successors.offer(self.space, Offer::on_foot(Place::of(cell, self.space.view.board), cost, arrival.into()));
    }
}
