//! The phases of one query, from its checked ends to its path.

use std::sync::Arc;

use super::{
    ends::{Ends, settle_ends},
    path_query::{PathQuery, Search},
    reference::textbook::ReferenceSearch,
    scratch::{Lease, Scratch},
};
use crate::{
    engine::{
        cells::{CellSpace, Toward},
        frontier::{Offer, Ranking, Space, Stop},
        jump::JumpSpace,
        nearest::NearestReachable,
        nodes::Place,
        shorten::{Shortcut, end_at_first_goal},
        target::goal_index,
        turns::TurnSpace,
        waypoints::{chain, lay_out, two_legs},
    },
    geometry::direction::DirSet,
    grid::Grid,
    guide::{Guide, space::Trust},
    map::view::View,
    model::{
        error::{Failure, PathError},
        path::{Ending, Path, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// What `Auto` promises, as a ranking and as a fraction.
const AUTO: Ranking = Ranking::bounded(1.25);
const AUTO_BOUND: [u64; 2] = [5, 4];

/// Where a query stands. A phase ends by naming the next.
enum Phase {
    /// The target is aimed, and the way to search for it is still to be chosen.
    Choosing,
    Guided(Arc<Guide>, Trust),
    /// With a ceiling, it is the greedy first try of `Auto`.
    Jumping {
        ceiling: Option<u64>,
    },
    /// Cell by cell, where jumps are not possible.
    Stepping,
    CountingTurns,
    /// Looking for the reachable cells nearest to the goal.
    Flooding {
        started: bool,
    },
    Reference(ReferenceSearch),
    Shortening(Shortcut),
    Found,
    Failed(Failure),
}

pub(super) struct Phases {
    phase: Phase,
    ends: Ends,
    ranking: Ranking,
    guide: Option<(Arc<Guide>, Trust)>,
    scratch: Lease,
}

impl Phases {
    /// Does all that needs the whole grid. The rest needs only the unit's view.
    pub fn new(grid: &Grid, query: &PathQuery, meter: &mut Meter) -> Self {
        let mut scratch = Lease::new();
        let mut ends = Ends { start: query.start, ending: Ending::AtGoal, needs_flood: false };
        let phase = match &query.search {
            Search::Reference(reference) => {
                ReferenceSearch::new(reference, grid, query, &mut scratch, meter).map(Phase::Reference)
            }
            _ => settle_ends(grid, query, &mut scratch, meter).map(|settled| {
                ends = settled;
                if ends.needs_flood { Phase::Flooding { started: false } } else { Phase::Choosing }
            }),
        };
        let guide = grid
            .layers_for(&query.unit)
            .ok()
            .and_then(|layers| layers[0].guide.usable(&View::new(layers.map(|layer| &*layer.board), &query.unit)));
        Self { phase: phase.unwrap_or_else(Phase::Failed), ends, ranking: Ranking::OPTIMAL, guide, scratch }
    }

    /// Works until the meter's limit. Returns the outcome, once there is one.
    pub fn advance(
        &mut self,
        view: View,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Result<Path, PathError>> {
        // Pauses and the budget are checked at the same points, so slicing never changes the outcome.
        let budget = query.budget.unwrap_or(u64::MAX);
        meter.limit = meter.limit.min(budget);
        loop {
            let next = match &self.phase {
                Phase::Found => return Some(Ok(self.path(&view, query, meter))),
                Phase::Failed(reason) => return Some(Err(PathError { reason: reason.clone(), work: meter.work })),
                _ if !meter.has_work_left() => None,
                _ => match view.as_plain() {
                    Some(plain) => self.work_on(plain, query, meter),
                    None => self.work_on(view, query, meter),
                },
            };
            self.phase = match next {
                Some(phase) => phase,
                None if meter.work.units >= budget => Phase::Failed(Failure::OverBudget),
                None => return None,
            };
        }
    }

    /// Returns the next phase, or `None` if the work ran out first.
    fn work_on<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Phase> {
        let Scratch { frontier, target, estimator, nearest, approaches, waypoints, shortener } = &mut *self.scratch;
        let start = self.ends.start;
        Some(match &mut self.phase {
            Phase::Choosing => self.choose(view, query, meter),
            Phase::Guided(guide, trust) => match frontier.run(&mut guide.space(approaches), meter) {
                Stop::Paused => return None,
                Stop::Found(last) => {
                    guide.lay_out(frontier.nodes(), last, start, approaches, &mut shortener.old, waypoints);
                    if trust.confirms(&view, waypoints, meter) {
                        let first_pass = first_pass(self.ranking == Ranking::GREEDY, &view);
                        self.shorten(first_pass, query)
                    } else {
                        Phase::Choosing
                    }
                }
                Stop::Exhausted => Phase::Choosing,
            },
            &mut Phase::Jumping { ceiling } => {
                match frontier.run(&mut JumpSpace { view, target, estimator, ceiling }, meter) {
                    Stop::Paused => return None,
                    Stop::Found(last) => self.found(view, last, query),
                    Stop::Exhausted if ceiling.is_some() => {
                        self.ranking = AUTO;
                        estimator.suit(AUTO, &view);
                        frontier.rerank(AUTO, &JumpSpace { view, target, estimator, ceiling: None }, meter);
                        Phase::Jumping { ceiling: None }
                    }
                    Stop::Exhausted => self.missed(view.general(), query),
                }
            }
            Phase::Stepping => match frontier.run(&mut Toward::space(view.general(), target, estimator), meter) {
                Stop::Paused => return None,
                Stop::Found(last) => self.found(view, last, query),
                Stop::Exhausted => self.missed(view.general(), query),
            },
            Phase::CountingTurns => {
                let mut space = TurnSpace { view: view.general(), target, estimator };
                match frontier.run(&mut space, meter) {
                    Stop::Paused => return None,
                    Stop::Found(last) => {
                        chain(frontier.nodes(), last, |place| Space::cell(&space, place), &mut shortener.old);
                        lay_out(&view, start, &shortener.old, waypoints);
                        self.shorten(None, query)
                    }
                    Stop::Exhausted => self.missed(view.general(), query),
                }
            }
            Phase::Flooding { started } => {
                let is_new = !std::mem::replace(started, true);
                if is_new {
                    nearest.clear();
                }
                let mut space = CellSpace {
                    view: view.general(),
                    rules: NearestReachable { view: view.general(), target, nearest },
                };
                if is_new {
                    space.start(frontier, start, meter);
                }
                if let Stop::Paused = frontier.run(&mut space, meter) {
                    return None;
                }
                if nearest.cells.is_empty() {
                    return Some(Phase::Failed(Failure::Unreachable));
                }
                target.aim_at_cells(&nearest.cells);
                Phase::Choosing
            }
            Phase::Reference(run) => match run.advance(view.general(), &mut self.scratch, meter)? {
                Ok(()) => Phase::Found,
                Err(failure) => Phase::Failed(failure),
            },
            Phase::Shortening(shortcut) => {
                if !shortener.advance(*shortcut, &view, waypoints, meter) {
                    return None;
                }
                match shortcut {
                    Shortcut::TwoLegs if view.has_equally_cheap_detours() => {
                        return Some(self.shorten(Some(Shortcut::Straight), query));
                    }
                    Shortcut::AnyAngle(_) => return Some(Phase::Found),
                    Shortcut::TwoLegs | Shortcut::Straight => {}
                }
                if target.only_cell().is_none() {
                    end_at_first_goal(&view, target, waypoints, meter);
                }
                self.shorten(None, query)
            }
            Phase::Found | Phase::Failed(_) => return None,
        })
    }

    /// Takes the direct way if nothing can beat it, or else starts the fastest search that fits.
    fn choose<const PLAIN: bool>(
        &mut self,
        view: View<PLAIN>,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let Scratch { frontier, target, estimator, approaches, waypoints, .. } = &mut *self.scratch;
        let start = Waypoint::walked_to(self.ends.start, 0);
        meter.charge(estimator.aim_at(target, &view.general()));
        if query.fewest_turns {
            TurnSpace { view: view.general(), target, estimator }.start(frontier, start.cell, meter);
            return Phase::CountingTurns;
        }
        let ranking = match query.search {
            Search::Greedy => Ranking::GREEDY,
            Search::Bounded(bound) => Ranking::bounded(bound),
            Search::Auto if !target.is_listed() => AUTO,
            _ => Ranking::OPTIMAL,
        };

        if view.board.hexes.is_some() || query.unit.mask.has_stops() || target.is_tested() {
            return self.choose_steps(ranking, view.general(), query, meter);
        }
        if let Some(goal) = target.only_cell() {
            if let Some(legs) = two_legs(&view, start, goal, estimator.from(start.cell) + 1, meter) {
                meter.expanded(|| start.cell);
                waypoints.clear();
                [start, legs[0], legs[1]].into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
                return self.shorten(None, query);
            }
            // Taken, so that a guide whose answer does not hold is not asked again.
            if let Some((guide, trust)) =
                self.guide.take().filter(|(guide, trust)| guide.can_answer(*trust, start, goal, meter))
            {
                self.ranking = ranking;
                guide.start(start.cell, goal, approaches, frontier.restart(self.ranking, meter));
                return Phase::Guided(guide, trust);
            }
        }

        let detours_can_pay = !view.has_uniform_costs() || !view.board.links.is_empty();
        let tries_greedy = query.search == Search::Auto && ranking == AUTO && !detours_can_pay;
        // No path is cheaper than the estimate, so one within the bound of that is within the bound of the best.
        let ceiling = tries_greedy.then(|| estimator.from(start.cell) * AUTO_BOUND[0] / AUTO_BOUND[1]);
        self.ranking = if tries_greedy { Ranking::GREEDY_FOR_NOW } else { ranking };
        estimator.suit(self.ranking, &view);
        let offer = Offer::on_foot(Place::of(start.cell, view.board), 0, DirSet::ALL);
        frontier.restart(self.ranking, meter).offer(&JumpSpace { view, target, estimator, ceiling }, offer);
        Phase::Jumping { ceiling }
    }

    /// Takes the line of hexes if nothing can beat it, or else starts a search that goes cell by cell.
    fn choose_steps(
        &mut self,
        ranking: Ranking,
        view: View,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Phase {
        let Scratch { frontier, target, estimator, waypoints, .. } = &mut *self.scratch;
        let start = self.ends.start;
        let line =
            view.board.hexes.zip(target.only_cell()).and_then(|(hexes, goal)| view.hex_line(hexes, start, goal, meter));
        if let Some(line) = line.filter(|line| line.price <= estimator.from(start)) {
            waypoints.clear();
            waypoints.push(Waypoint::walked_to(start, 0));
            view.append_hex_line(line, waypoints);
            return self.shorten(None, query);
        }
        // With no estimate, a greedy ranking would have nothing to go by.
        self.ranking = if target.is_tested() { Ranking::OPTIMAL } else { ranking };
        estimator.suit(self.ranking, &view);
        Toward::space(view, target, estimator).start_ranked(self.ranking, frontier, start, meter);
        Phase::Stepping
    }

    /// The phase after a search over cells or jump points that has ended at node `last`.
    fn found<const PLAIN: bool>(&mut self, view: View<PLAIN>, last: u32, query: &PathQuery) -> Phase {
        let Scratch { frontier, waypoints, shortener, .. } = &mut *self.scratch;
        chain(frontier.nodes(), last, |place| place.cell(view.board), &mut shortener.old);
        lay_out(&view, self.ends.start, &shortener.old, waypoints);
        self.shorten(first_pass(self.ranking != Ranking::OPTIMAL, &view), query)
    }

    /// The phase after one that left a whole path: the pass that is named, or else smoothing if that is asked for.
    fn shorten(&mut self, pass: Option<Shortcut>, query: &PathQuery) -> Phase {
        let Scratch { waypoints, shortener, .. } = &mut *self.scratch;
        let smoothing = || query.smoothing.map(|_| Shortcut::AnyAngle(query.clearance().unwrap_or_default()));
        let Some(shortcut) = pass.or_else(smoothing) else { return Phase::Found };
        shortener.start(waypoints);
        Phase::Shortening(shortcut)
    }

    /// The phase after a search that ran dry, though regions had not ruled its target out.
    fn missed(&mut self, view: View, query: &PathQuery) -> Phase {
        if self.ends.ending == Ending::AtGoal {
            if !query.partial {
                return Phase::Failed(Failure::Unreachable);
            }
            self.ends.ending = Ending::Partial;
        }
        // Nearness is to the goal itself, not to the cells that stood in for it.
        let aimed = query.aim(&mut self.scratch.target, &view);
        aimed.map_or_else(Phase::Failed, |_| Phase::Flooding { started: false })
    }

    fn path(&self, view: &View, query: &PathQuery, meter: &Meter<impl Watcher>) -> Path {
        let mut path = view.path(&self.scratch.waypoints, meter.work);
        (path.ending, path.snapped_start) = (self.ends.ending, self.ends.start != query.start);
        path.clearance = query.clearance().unwrap_or_default();
        path.goal_index = goal_index(&query.goal, view, path.end());
        path
    }
}

/// The first pass over a path that a search has found, if it needs any along the grid.
fn first_pass<const PLAIN: bool>(wants_tightening: bool, view: &View<PLAIN>) -> Option<Shortcut> {
    if wants_tightening {
        Some(Shortcut::TwoLegs)
    } else {
        view.has_equally_cheap_detours().then_some(Shortcut::Straight)
    }
}
