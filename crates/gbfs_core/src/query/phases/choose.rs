//! Choosing the fastest search that keeps a query's promise.

use std::cell::RefCell;

use glam::IVec2;

use super::{AUTO, Phase, Phases, pass_after_hubs};
use crate::{
    engine::{
        cells::{DenseToward, Toward, Weights},
        estimate::Estimator,
        frontier::{Offer, Ranking, Stop},
        jump::JumpSpace,
        nodes::Place,
        points::{Passed, PointsSpace},
        shorten::end_at_first_goal,
        turns::TurnSpace,
        waypoints::{chain, two_segments},
    },
    geometry::direction::DirSet,
    guide::{
        route::{HubGoal, HubSpace},
        trail::Paver,
    },
    map::{board::Board, view::View},
    model::{
        path::{Waypoint, extend_waypoints},
        points::Overspend,
        work::{Meter, OPEN_UNITS, Watcher},
    },
    query::{
        path_query::{PathQuery, Search},
        scratch::Scratch,
    },
};

/// From this roughness on, a dense search is faster than jumps.
const ROUGH_FOR_DENSE: usize = 12;
/// So it is if a mask prices more than one open cell in this many.
const PRICED_SHARE: usize = 100;

/// Hubs serve a target of up to this many cells.
const HUB_GOAL_CELLS: i32 = 289;
/// They serve a start that is at least this many cells from it.
const SHORTEST_HUB_TRIP: u32 = 14;

/// Up to this many cells, the way straight ahead is tried first.
const SHORT_TRIP: u32 = 40;
/// A way over hubs costs about a tenth more than the landmarks say. With more weight than that, a search goes on from
/// the hub that looks nearest, and looks at few others.
const GREEDY_OVER_HUBS: Ranking = Ranking::hasty(336);
const BOUNDED_OVER_HUBS: Ranking = Ranking::hasty(294);
/// Landmarks know the terrain so well that a weight of more 256ths than this would only make a path dearer.
const MOST_GUIDED_WEIGHT: u64 = 300;
/// On even ground, landmarks are worth reading only if they show a detour of at least one part in this many.
const NOTABLE_DETOUR: u64 = 12;

impl Phases {
    /// Takes the direct way if nothing can beat it, or else starts a search.
    pub(super) fn choose<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let Scratch { frontier, target, estimator, .. } = &mut *self.scratch;
        meter.charge(estimator.aim_at(target, self.ends.start, &view.general()));
        if query.fewest_turns {
            TurnSpace { view: view.general(), target, estimator }.start(frontier, self.ends.start, meter);
            return Phase::CountingTurns;
        }
        if let Some(points) = query.points {
            let (view, mut passed) = (view.general(), Box::<Passed>::default());
            if let Some(guide) =
                self.guide.as_ref().filter(|guide| guide.is_sound && points.overspend == Overspend::Never)
            {
                meter.charge(estimator.use_landmarks(&guide.landmarks, target, &view));
            }
            PointsSpace { view, target, estimator, points, passed: RefCell::new(&mut passed) }.start(
                frontier,
                self.ends.start,
                meter,
            );
            return Phase::SpendingPoints(points, passed);
        }
        self.ranking = match query.search {
            // With no estimate, any other ranking would have nothing to go by.
            _ if target.is_tested() => Ranking::OPTIMAL,
            Search::Greedy => Ranking::GREEDY,
            Search::Bounded(bound) => Ranking::bounded(bound),
            Search::Auto if !target.is_listed() => AUTO,
            _ => Ranking::OPTIMAL,
        };
        if self.goes_direct(&view, meter) {
            return self.shorten(None, query);
        }
        let Scratch { target, estimator, .. } = &mut *self.scratch;
        if let Some(guide) = self.guide.as_ref().filter(|guide| guide.is_sound) {
            meter.charge(estimator.use_landmarks(&guide.landmarks, target, &view.general()));
            if guide.landmarks.table.is_coarse() {
                self.ranking = self.ranking.for_inconsistent_estimates();
            }
        }
        self.start_over_hubs(view, query, meter).unwrap_or_else(|| self.start_search(view, query, meter))
    }

    /// Whether a line of hexes, or a way with at most one bend, is as cheap as a path can be. If so, it is the path.
    fn goes_direct<const PLAIN: bool>(&mut self, view: &View<PLAIN>, meter: &mut Meter<impl Watcher>) -> bool {
        let Scratch { target, estimator, waypoints, .. } = &mut *self.scratch;
        let (start, least) = (Waypoint::walked_to(self.ends.start, 0), estimator.from(view.fitted, self.ends.start));
        let could_be_cheapest =
            |&goal: &IVec2| view.has_uniform_costs() || view.cost(goal) == view.tally().cheapest().into();
        let Some(goal) = target.only_cell().filter(could_be_cheapest) else { return false };
        waypoints.clear();
        waypoints.push(start);
        if let Some(hexes) = view.board.hexes {
            let Some(line) = view.hex_line(hexes, start.cell, goal, meter).filter(|line| line.price <= least) else {
                return false;
            };
            view.append_hex_line(line, waypoints);
        } else {
            let Some(segments) = two_segments(view, start, goal, least + 1, meter) else { return false };
            segments.into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
        }
        meter.expanded(|| start.cell);
        true
    }

    /// `None` if the hubs don't serve this query.
    fn start_over_hubs<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Phase> {
        let (Scratch { frontier, target, estimator, dense, trail, waypoints, .. }, start) =
            (&mut *self.scratch, self.ends.start);
        let guide =
            self.guide.as_ref().filter(|_| self.ranking != Ranking::OPTIMAL && !target.accepts(&view, start))?;
        let is_served = view.is_size_folded_in() && !view.unit.mask.has_stops();
        let hubs =
            guide.hubs.as_deref().filter(|_| is_served && target.bounds.size().element_product() <= HUB_GOAL_CELLS)?;
        let goal = target.only_cell().or_else(|| {
            meter.charge(OPEN_UNITS * target.bounds.size().element_product() as u64);
            let least = |&cell: &IVec2| {
                guide.landmarks.bearing(view.fitted, [cell.into()].into_iter()).from(view.fitted, start)
            };
            target
                .bounds
                .cells()
                .filter(|&cell| view.is_open(cell) && target.test(&view, cell, &mut meter.work.units))
                .min_by_key(least)
        })?;
        let mut paver = Paver::new(view, start, dense, trail, waypoints);
        if start.chebyshev_distance(goal) <= SHORT_TRIP && paver.go_ahead(goal, meter).is_some() {
            let needed = if self.ranking.is_greedy() { AUTO } else { self.ranking }.least_to_excuse(paver.cost());
            if estimator.from(view.fitted, start) >= needed {
                return Some(self.prove(view, query, meter));
            }
        }
        if start.chebyshev_distance(goal) < SHORTEST_HUB_TRIP {
            return None;
        }
        let mut goal = HubGoal::new(view, hubs, &guide.landmarks, [start, goal])?;
        if query.unit.mask.has_costs() && !self.ranking.is_greedy() {
            // A dearer path would not be kept.
            goal.ceiling = self.ranking.rank(0, estimator.from(view.fitted, start)) / Ranking::SCALE;
        }
        let ranking = if self.ranking.is_greedy() { GREEDY_OVER_HUBS } else { BOUNDED_OVER_HUBS };
        let offer = Offer::on_foot(Place::of(start, view.board), 0, DirSet::NONE);
        frontier
            .restart(ranking, meter)
            .offer(&HubSpace { view, hubs, doors: &guide.landmarks.doors, goal: &goal }, offer);
        Some(Phase::OverHubs(Box::new(goal)))
    }

    /// Returns the next phase, or `None` if the work ran out first.
    pub(super) fn search_hubs<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Phase> {
        let Scratch { frontier, dense, trail, waypoints, shortener, .. } = &mut *self.scratch;
        let (Phase::OverHubs(goal), Some(guide)) = (&self.phase, &self.guide) else { return None };
        let mut space = HubSpace { view, hubs: guide.hubs.as_deref()?, doors: &guide.landmarks.doors, goal };
        let found = match frontier.run(&mut space, meter) {
            Stop::Paused => return None,
            Stop::Exhausted => None,
            Stop::Found(last) => {
                chain(frontier.nodes(), last, |place| place.cell(view.board), &mut shortener.old);
                Paver::new(view, self.ends.start, dense, trail, waypoints).follow(
                    space.hubs,
                    &shortener.old,
                    goal.cell,
                    meter,
                )
            }
        };
        Some(if found.is_some() { self.prove(view, query, meter) } else { self.start_search(view, query, meter) })
    }

    /// The phase after one that has left a path with no bound.
    fn prove<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let (Scratch { target, estimator, dense, waypoints, .. }, start) = (&mut *self.scratch, self.ends.start);
        end_at_first_goal(&view, target, waypoints, meter);
        let needed = self.ranking.least_to_excuse(waypoints[waypoints.len() - 1].cost.0);
        if estimator.from(view.fitted, start) >= needed {
            return self.shorten(pass_after_hubs(&view), query);
        }
        // The landmarks know nothing of a mask's costs, and nor did the way over the hubs. So both may be far off.
        if query.unit.mask.has_costs() {
            return self.start_search(view, query, meter);
        }
        dense.restart(view.board.bounds(), needed);
        dense.add_start(start, &DenseToward { view, target, estimator, weights: Weights::OPTIMAL });
        Phase::Proving
    }

    fn start_search<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let (Scratch { frontier, target, estimator, dense, .. }, start) = (&mut *self.scratch, self.ends.start);
        // The distance allows for a seam, but for no other link.
        let detours_can_pay = !view.has_uniform_costs() || !view.board.links.is_empty() || view.board.voxels.is_some();
        let direct = estimator.over_open_ground(start);
        // A jump stops at each cell that a mask prices, and is slow to find it.
        let is_rough = view.board.roughness() >= ROUGH_FOR_DENSE
            || query.unit.mask.priced_cells() * PRICED_SHARE > view.tally().total();
        let can_jump = view.board.hexes.is_none() && !query.unit.mask.has_stops() && !target.is_tested();

        let auto = auto_on_even_ground(view.board, estimator);
        let detour = estimator.from(view.fitted, start).saturating_sub(direct);
        if can_jump && !detours_can_pay && detour <= direct / NOTABLE_DETOUR {
            estimator.drop_landmarks();
        }
        let is_guided = estimator.has_landmarks();
        // The landmarks know the terrain, but not the costs of a mask.
        let knows_costs = is_guided && !query.unit.mask.has_costs();
        let weight = match self.ranking.weight() {
            Some(weight) if knows_costs => Some(weight.min(MOST_GUIDED_WEIGHT)),
            weight => weight.or(is_guided.then_some(MOST_GUIDED_WEIGHT)),
        };
        if let Some(weight) = weight.filter(|_| is_rough || !can_jump) {
            dense.restart(view.board.bounds(), u64::MAX);
            // A path keeps to the cheaper cells, so it costs about four fifths of the mean.
            let haste = if knows_costs { weight } else { weight.max(view.tally().mean_over_cheapest() * 4 / 5) };
            let weights = Weights { bound: weight, haste };
            dense.add_start(start, &DenseToward { view, target, estimator, weights });
            return Phase::Dense(weights);
        }
        if !can_jump {
            estimator.suit(self.ranking);
            Toward::space(view.general(), target, estimator).start_ranked(self.ranking, frontier, start, meter);
            return Phase::Stepping;
        }

        let mut ceiling = None;
        if query.search == Search::Auto && self.ranking == AUTO && !detours_can_pay {
            // No path is cheaper than the estimate, so one within the bound of that is within the bound of the best.
            ceiling = (!is_guided).then(|| auto.rank(0, direct) / Ranking::SCALE);
            self.ranking = if is_guided { auto } else { Ranking::GREEDY_FOR_NOW };
        }
        estimator.suit(self.ranking);
        let offer = Offer::on_foot(Place::of(start, view.board), 0, DirSet::ALL);
        frontier.restart(self.ranking, meter).offer(&JumpSpace { view, target, estimator, ceiling }, offer);
        Phase::Jumping { ceiling }
    }

    /// Goes on from a greedy try that has strayed too far. It has met a detour after all, so landmarks are worth reading.
    pub(super) fn resume_bounded<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let Scratch { frontier, target, estimator, .. } = &mut *self.scratch;
        if let Some(guide) = self.guide.as_ref().filter(|guide| guide.is_sound) {
            meter.charge(estimator.use_landmarks(&guide.landmarks, target, &view.general()));
        }
        self.ranking = auto_on_even_ground(view.board, estimator);
        estimator.suit(self.ranking);
        frontier.rerank(self.ranking, &JumpSpace { view, target, estimator, ceiling: None }, meter);
        Phase::Jumping { ceiling: None }
    }
}

/// Landmarks let `Auto` keep a tighter bound at little cost. On a map that wraps they are too inexact for that.
fn auto_on_even_ground(board: &Board, estimator: &Estimator) -> Ranking {
    match estimator.has_landmarks() && board.topology.wrap.is_none() {
        true => Ranking::bounded(MOST_GUIDED_WEIGHT as f32 / Ranking::SCALE as f32),
        false => AUTO,
    }
}
