//! Choosing the fastest search that keeps a query's promise.

use glam::IVec2;

use super::{AUTO, Phase, Phases, pass_after_hubs};
use crate::{
    engine::{
        cells::{DenseToward, Toward, Weights},
        frontier::{Offer, Ranking, Stop},
        jump::JumpSpace,
        nodes::Place,
        shorten::end_at_first_goal,
        turns::TurnSpace,
        waypoints::{chain, two_legs},
    },
    geometry::{direction::DirSet, rect::CellRect},
    guide::route::HubSpace,
    map::view::View,
    model::{
        path::{Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
    query::{
        path_query::{PathQuery, Search},
        scratch::Scratch,
    },
};

/// From this roughness on, a dense search is faster than jumps.
const ROUGH_FOR_DENSE: usize = 12;
/// Hubs serve a target of up to this many cells.
const HUB_GOAL_CELLS: i32 = 289;
/// They serve a start that is at least this many cells from it.
const SHORTEST_HUB_TRIP: i32 = 14;
/// A way over hubs costs about a tenth more than the landmarks say. With more weight than that, a search goes on from
/// the hub that looks nearest, and looks at few others.
const GREEDY_OVER_HUBS: Ranking = Ranking::hasty(320);
const BOUNDED_OVER_HUBS: Ranking = Ranking::hasty(290);
/// Landmarks know the terrain so well that a weight of more 256ths than this would only make a path dearer.
const MOST_GUIDED_WEIGHT: u64 = 300;
/// On even ground, landmarks are worth reading only if they show a detour of at least one part in this many.
const NOTABLE_DETOUR: u64 = 10;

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
        }
        self.start_over_hubs(view.general(), meter).unwrap_or_else(|| self.start_search(view, query, meter))
    }

    /// Whether a line of hexes, or a way with at most one bend, is as cheap as a path can be. If so, it is the path.
    fn goes_direct<const PLAIN: bool>(&mut self, view: &View<PLAIN>, meter: &mut Meter<impl Watcher>) -> bool {
        let Scratch { target, estimator, waypoints, .. } = &mut *self.scratch;
        let (start, least) = (Waypoint::walked_to(self.ends.start, 0), estimator.from(self.ends.start));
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
            let Some(legs) = two_legs(view, start, goal, least + 1, meter) else { return false };
            legs.into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
        }
        meter.expanded(|| start.cell);
        true
    }

    /// `None` if the hubs don't serve this query.
    fn start_over_hubs(&mut self, view: View, meter: &mut Meter<impl Watcher>) -> Option<Phase> {
        let (Scratch { frontier, target, .. }, start) = (&mut *self.scratch, self.ends.start);
        let (guide, plain) = (self.guide.as_ref().filter(|_| self.ranking != Ranking::OPTIMAL)?, view.as_plain()?);
        let hubs = guide.hubs.as_deref().filter(|_| target.bounds.size().element_product() <= HUB_GOAL_CELLS)?;
        if target.bounds.gap(start).max_element() < SHORTEST_HUB_TRIP {
            return None;
        }
        meter.charge(CellRect::cells(target.bounds).map(|cell| 1 + target.test_units(cell)).sum());
        let least = |&cell: &IVec2| {
            guide.landmarks.bearing(*guide.landmarks.rows.get(cell), Ranking::SCALE).from(&guide.landmarks, start)
        };
        let goal = target
            .bounds
            .cells()
            .filter(|&cell| view.is_open(cell) && target.accepts(&view, cell))
            .min_by_key(least)?;
        let space = HubSpace::new(plain, hubs, &guide.landmarks, goal)?;
        let ranking = if self.ranking.is_greedy() { GREEDY_OVER_HUBS } else { BOUNDED_OVER_HUBS };
        frontier.restart(ranking, meter).offer(&space, Offer::on_foot(Place::of(start, view.board), 0, DirSet::NONE));
        Some(Phase::OverHubs(goal))
    }

    /// Returns the next phase, or `None` if the work ran out first.
    pub(super) fn search_hubs(
        &mut self,
        view: View,
        goal: IVec2,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Phase> {
        let Scratch { frontier, target, estimator, dense, waypoints, shortener, .. } = &mut *self.scratch;
        let (start, guide, plain) = (self.ends.start, self.guide.as_ref()?, view.as_plain()?);
        let mut space = HubSpace::new(plain, guide.hubs.as_deref()?, &guide.landmarks, goal)?;
        let found = match frontier.run(&mut space, meter) {
            Stop::Paused => return None,
            Stop::Exhausted => None,
            Stop::Found(last) => {
                chain(frontier.nodes(), last, |place| place.cell(view.board), &mut shortener.old);
                space.lay_out([start, goal], &shortener.old, dense, waypoints, meter)
            }
        };
        if found.is_none() {
            return Some(self.start_search(plain, query, meter));
        }
        if target.only_cell().is_none() {
            end_at_first_goal(&plain, target, waypoints, meter);
        }

        let needed = self.ranking.least_to_excuse(waypoints.last()?.cost.0);
        if estimator.from(start) >= needed {
            return Some(self.shorten(Some(pass_after_hubs(&view)), query));
        }
        dense.restart(view.board.bounds(), needed);
        dense.add_start(start, &DenseToward { view: plain, target, estimator, weights: Weights::OPTIMAL });
        Some(Phase::Proving)
    }

    fn start_search<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let (Scratch { frontier, target, estimator, dense, .. }, start) = (&mut *self.scratch, self.ends.start);
        let detours_can_pay = !view.has_uniform_costs() || !view.board.links.is_empty();
        let (is_guided, is_rough) = (estimator.has_landmarks(), view.board.roughness() >= ROUGH_FOR_DENSE);
        let can_jump = view.board.hexes.is_none() && !query.unit.mask.has_stops() && !target.is_tested();

        let weight = if is_guided {
            Some(self.ranking.weight().unwrap_or(u64::MAX).min(MOST_GUIDED_WEIGHT))
        } else {
            self.ranking.weight()
        };
        if let Some((plain, weight)) = view.general().as_plain().zip(weight).filter(|_| is_rough || !can_jump) {
            dense.restart(view.board.bounds(), u64::MAX);
            // A path keeps to the cheaper cells, so it costs about four fifths of the mean.
            let haste = if is_guided { weight } else { weight.max(view.tally().mean_over_cheapest() * 4 / 5) };
            let weights = Weights { bound: weight, haste };
            dense.add_start(start, &DenseToward { view: plain, target, estimator, weights });
            return Phase::Dense(weights);
        }
        if !can_jump {
            estimator.suit(self.ranking, &view);
            Toward::space(view.general(), target, estimator).start_ranked(self.ranking, frontier, start, meter);
            return Phase::Stepping;
        }

        let direct = estimator.over_open_ground(start);
        if !detours_can_pay && estimator.from(start) <= direct + direct / NOTABLE_DETOUR {
            estimator.drop_landmarks();
        }
        let tries_greedy = query.search == Search::Auto && self.ranking == AUTO && !detours_can_pay && !is_guided;
        // No path is cheaper than the estimate, so one within the bound of that is within the bound of the best.
        let ceiling = tries_greedy.then(|| AUTO.rank(0, estimator.from(start)) / Ranking::SCALE);

        if tries_greedy {
            self.ranking = Ranking::GREEDY_FOR_NOW;
        }
        estimator.suit(self.ranking, &view);
        let offer = Offer::on_foot(Place::of(start, view.board), 0, DirSet::ALL);
        frontier.restart(self.ranking, meter).offer(&JumpSpace { view, target, estimator, ceiling }, offer);
        Phase::Jumping { ceiling }
    }
}
