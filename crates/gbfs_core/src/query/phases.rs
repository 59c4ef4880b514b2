//! The phases of one query, from its checked ends to its path.

mod choose;

use std::cell::RefCell;

use super::{
    ends::{Ends, settle_ends},
    path_query::{PathQuery, Search},
    scratch::{Lease, Scratch},
    textbook::ReferenceSearch,
};
use crate::{
    engine::{
        cells::{CellSpace, DenseToward, Toward, Weights},
        frontier::{Ranking, Space, Stop},
        jump::JumpSpace,
        nearest::NearestReachable,
        points::{Passed, PointsSpace, turn_ends},
        shorten::{Shortcut, end_at_first_goal},
        target::goal_index,
        turns::TurnSpace,
        waypoints::{chain, lay_out},
    },
    grid::Grid,
    guide::{Guide, route::HubGoal},
    map::view::View,
    model::{
        error::{Failure, PathError},
        path::{Ending, Path},
        points::MovementPoints,
        work::{Meter, Watcher},
    },
};

/// What `Auto` promises.
const AUTO: Ranking = Ranking::bounded(1.25);

/// Where a query stands. A phase ends by naming the next.
enum Phase {
    /// The target is aimed, and the way to search for it is still to be chosen.
    Choosing,
    /// Over the guide's hubs, to one cell of the target.
    OverHubs(Box<HubGoal>),
    /// With a ceiling, it is the greedy first try of `Auto`.
    Jumping {
        ceiling: Option<u64>,
    },
    /// Cell by cell, where jumps don't pay.
    Dense(Weights),
    /// The same with no weight, only until it is clear that the path over the hubs keeps its bound.
    Proving,
    /// Cell by cell, for what a dense search does not serve.
    Stepping,
    CountingTurns,
    SpendingPoints(MovementPoints, Box<Passed>),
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
    guide: Option<Guide>,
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
                if ends.needs_flood && query.points.is_none() {
                    Phase::Flooding { started: false }
                } else {
                    Phase::Choosing
                }
            }),
        };
        let guide = grid.layers_for(&query.unit).ok().and_then(|layers| {
            layers[0].guide.as_ref()?.for_view(&View::new(layers.map(|layer| &*layer.board), &query.unit))
        });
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
        let Scratch { frontier, target, estimator, nearest, dense, waypoints, shortener, .. } = &mut *self.scratch;
        let start = self.ends.start;
        Some(match &mut self.phase {
            Phase::Choosing => self.choose(view, query, meter),
            Phase::OverHubs(_) => self.search_hubs(view, query, meter)?,
            Phase::Dense(_) | Phase::Proving => {
                let weights = if let Phase::Dense(weights) = self.phase { weights } else { Weights::OPTIMAL };
                if !dense.run(&view, &mut DenseToward { view, target, estimator, weights }, meter) {
                    return None;
                }
                match dense.goal() {
                    Some(goal) => {
                        shortener.old.clear();
                        shortener.old.extend(dense.way_back(goal));
                        shortener.old.reverse();
                        lay_out(&view, start, &shortener.old, waypoints);
                        self.shorten(first_pass(weights != Weights::OPTIMAL && view.has_uniform_costs(), &view), query)
                    }
                    None if matches!(self.phase, Phase::Proving) => self.shorten(pass_after_hubs(&view), query),
                    None => self.missed(view.general(), query),
                }
            }
            &mut Phase::Jumping { ceiling } => {
                match frontier.run(&mut JumpSpace { view, target, estimator, ceiling }, meter) {
                    Stop::Paused => return None,
                    Stop::Found(last) => self.found(view, last, query),
                    Stop::Exhausted if ceiling.is_some() => self.resume_bounded(view, meter),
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
            Phase::SpendingPoints(points, passed) => {
                let (view, points) = (view.general(), *points);
                let last = match frontier
                    .run(&mut PointsSpace { view, target, estimator, points, passed: RefCell::new(passed) }, meter)
                {
                    Stop::Paused => return None,
                    Stop::Found(last) => Some(last),
                    // It has been everywhere, so it takes no flood to find the nearest cell.
                    Stop::Exhausted if query.partial || self.ends.ending != Ending::AtGoal => {
                        self.ends.ending =
                            if self.ends.ending == Ending::AtGoal { Ending::Partial } else { self.ends.ending };
                        query.aim(target, &view).ok().and_then(|_| {
                            PointsSpace { view, target, estimator, points, passed: RefCell::new(passed) }
                                .nearest(frontier.nodes())
                        })
                    }
                    Stop::Exhausted => None,
                };
                let Some(last) = last else { return Some(Phase::Failed(Failure::Unreachable)) };
                let space = PointsSpace { view, target, estimator, points, passed: RefCell::new(passed) };
                chain(frontier.nodes(), last, |place| space.cell(place), &mut shortener.old);
                lay_out(&view, start, &shortener.old, waypoints);
                Phase::Found
            }
            Phase::Flooding { started } => {
                let is_new = !std::mem::replace(started, true);
                if is_new {
                    nearest.clear();
                }
                let mut space = CellSpace {
                    view: view.general(),
                    rules: NearestReachable { view: view.general(), target, nearest, units: 0 },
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
                end_at_first_goal(&view, target, waypoints, meter);
                self.shorten(None, query)
            }
            Phase::Found | Phase::Failed(_) => return None,
        })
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
        path.turns = query.points.map(|points| turn_ends(view, &path, points)).unwrap_or_default();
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

/// Hubs serve even squares only among many links or barriers. Elsewhere tightening would gain little, and take long.
fn pass_after_hubs<const PLAIN: bool>(view: &View<PLAIN>) -> Option<Shortcut> {
    (view.has_uniform_costs() && view.board.hexes.is_none()).then_some(Shortcut::TwoLegs)
}
