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
        cells::CellSpace,
        frontier::{Offer, Ranking, Stop},
        jump::JumpSpace,
        nearest::NearestReachable,
        nodes::Place,
        shorten::{Shortcut, end_at_first_goal},
        waypoints::{chain, lay_out, two_legs},
    },
    geometry::direction::DirSet,
    grid::Grid,
    guide::{Guide, space::Trust},
    map::{board::Board, view::View},
    model::{
        error::{Failure, PathError},
        goal::Goal,
        path::{Ending, Path, Waypoint, extend_waypoints},
        work::{Meter, Watcher},
    },
};

/// What `Auto` promises where it does not go greedy.
const AUTO: Ranking = Ranking::bounded(1.25);

/// Where a run stands. A phase ends by naming the next.
enum Phase {
    /// The target is aimed, and the way to search for it is still to be chosen.
    Choosing,
    Guided(Arc<Guide>, Trust),
    Jumping,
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
    /// Does all that needs the whole grid. The rest needs only its board.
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
        let guide = grid.guide.usable(&grid.board, &query.unit);
        Self { phase: phase.unwrap_or_else(Phase::Failed), ends, ranking: Ranking::OPTIMAL, guide, scratch }
    }

    /// Works until the meter's limit. Returns the outcome, once there is one.
    pub fn advance(
        &mut self,
        board: &Board,
        query: &PathQuery,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Result<Path, PathError>> {
        // Pauses and the budget are checked at the same points, so slicing never changes the outcome.
        let budget = query.budget.unwrap_or(u64::MAX);
        meter.limit = meter.limit.min(budget);
        loop {
            let next = match &self.phase {
                Phase::Found => return Some(Ok(self.path(query, meter))),
                Phase::Failed(reason) => return Some(Err(PathError { reason: reason.clone(), work: meter.work })),
                _ if !meter.has_work_left() => None,
                _ if query.unit.is_plain() => self.work_on(View::plain(board), query, meter),
                _ => self.work_on(View::new(board, &query.unit), query, meter),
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
                        let wants_tightening = self.ranking == Ranking::GREEDY;
                        self.found(wants_tightening, query)
                    } else {
                        Phase::Choosing
                    }
                }
                Stop::Exhausted => Phase::Choosing,
            },
            Phase::Jumping => match frontier.run(&mut JumpSpace { view, target, estimator }, meter) {
                Stop::Paused => return None,
                Stop::Found(last) => {
                    chain(frontier.nodes(), last, Place::cell, &mut shortener.old);
                    lay_out(&view, start, &shortener.old, waypoints);
                    self.found(self.ranking != Ranking::OPTIMAL, query)
                }
                Stop::Exhausted => self.missed(view.general(), query),
            },
            Phase::Flooding { started } => {
                let is_new = !std::mem::replace(started, true);
                if is_new {
                    nearest.clear();
                }
                let mut space = CellSpace { view: view.general(), rules: NearestReachable { target, nearest } };
                if is_new {
                    space.start(frontier, start, meter);
                }
                if let Stop::Paused = frontier.run(&mut space, meter) {
                    return None;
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
                if *shortcut == Shortcut::AnyAngle {
                    return Some(Phase::Found);
                }
                if target.only_cell().is_none() {
                    end_at_first_goal(&view, target, waypoints, meter);
                }
                self.found(false, query)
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
        let ranking = |for_auto| match query.search {
            Search::Greedy => Ranking::GREEDY,
            Search::Bounded(bound) => Ranking::bounded(bound),
            Search::Auto if !target.is_listed() => for_auto,
            _ => Ranking::OPTIMAL,
        };

        if let Some(goal) = target.only_cell() {
            if let Some(legs) = two_legs(&view, start, goal, estimator.from(start.cell) + 1, meter) {
                meter.expanded(|| start.cell);
                waypoints.clear();
                [start, legs[0], legs[1]].into_iter().for_each(|waypoint| extend_waypoints(waypoints, waypoint));
                return self.found(false, query);
            }
            // Taken, so that a guide whose answer does not hold is not asked again.
            if let Some((guide, trust)) =
                self.guide.take().filter(|(guide, trust)| guide.can_answer(*trust, start, goal, meter))
            {
                self.ranking = ranking(AUTO);
                guide.start(start.cell, goal, approaches, frontier.restart(self.ranking, meter));
                return Phase::Guided(guide, trust);
            }
        }

        let detours_can_pay = !view.has_uniform_costs() || !view.board.links.is_empty();
        self.ranking = ranking(if detours_can_pay { AUTO } else { Ranking::GREEDY });
        if self.ranking == Ranking::GREEDY {
            estimator.favour_longer_axis();
        }
        let offer = Offer::on_foot(Place::of(start.cell), 0, DirSet::ALL);
        frontier.restart(self.ranking, meter).offer(&JumpSpace { view, target, estimator }, offer);
        Phase::Jumping
    }

    /// The phase after one that left a whole path.
    fn found(&mut self, wants_tightening: bool, query: &PathQuery) -> Phase {
        let Scratch { waypoints, shortener, .. } = &mut *self.scratch;
        if !wants_tightening && !query.smooth {
            return Phase::Found;
        }
        shortener.start(waypoints);
        Phase::Shortening(if wants_tightening { Shortcut::TwoLegs } else { Shortcut::AnyAngle })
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
        let aimed = self.scratch.target.aim_at(&query.goal, &view);
        aimed.map_or_else(Phase::Failed, |()| Phase::Flooding { started: false })
    }

    fn path(&self, query: &PathQuery, meter: &Meter<impl Watcher>) -> Path {
        let mut path = Path::new(&self.scratch.waypoints, meter.work);
        (path.ending, path.snapped_start) = (self.ends.ending, self.ends.start != query.start);
        if let Goal::AnyOf(cells) = &query.goal {
            path.goal_index = (0..cells.len()).min_by_key(|&index| cells[index].distance_squared(path.end()));
        }
        path
    }
}
