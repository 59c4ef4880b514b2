//! Running a reference search.

mod walk;

use glam::IVec2;

use self::walk::ClassicWalk;
use super::reference::{CustomSearch, Heuristic, Reference};
use crate::{
    engine::{
        cells::{CellRules, CellSpace},
        frontier::Stop,
        waypoints::{chain, lay_out},
    },
    geometry::{cost::Prices, hex::Hexes},
    grid::Grid,
    map::{steps::Move, view::View},
    model::{
        cursor::Step,
        error::{Failure, Refusal},
        goal::Goal,
        path::{Travel, Waypoint},
        setting::Setting,
        shared::Shared,
        work::{Meter, Watcher},
    },
    query::{path_query::PathQuery, scratch::Scratch},
};

pub(crate) struct ReferenceSearch {
    start: IVec2,
    goal: IVec2,
    state: Box<State>,
}

enum State {
    Walking(ClassicWalk, Heuristic),
    BestFirst(Textbook),
    /// A custom search has returned these legal cells.
    Returned(Vec<IVec2>),
}

/// The four best-first searches differ only in what a step adds to a cell's rank, and in their heuristic.
struct Textbook {
    step_price: fn(Move) -> u64,
    heuristic: Option<Heuristic>,
    goal: IVec2,
    prices: Prices,
    hexes: Option<Hexes>,
}

impl CellRules for &Textbook {
    fn cost_after(&self, cost: u64, next: Move) -> Option<u64> {
        Some(cost + (self.step_price)(next))
    }

    fn estimate(&self, cell: IVec2) -> u64 {
        self.heuristic.as_ref().map_or(0, |heuristic| heuristic.guess(cell, self.goal, self.prices, self.hexes))
    }

    fn settle(&mut self, cell: IVec2) -> bool {
        cell == self.goal
    }
}

impl ReferenceSearch {
    pub fn new(
        reference: &Reference,
        grid: &Grid,
        query: &PathQuery,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Self, Failure> {
        let (start, goal) = (query.start, checked_goal(reference, grid, query)?);
        let view = grid.view(&query.unit)?;
        let mut best_first = |step_price, heuristic: Option<&Heuristic>| {
            let textbook = Textbook {
                step_price,
                heuristic: heuristic.cloned(),
                goal,
                prices: view.lowest_prices(),
                hexes: view.board.hexes,
            };
            CellSpace { view, rules: &textbook }.start(&mut scratch.frontier, start, meter);
            State::BestFirst(textbook)
        };
        let state = match reference {
            Reference::Walk(heuristic) => State::Walking(ClassicWalk::new(start), heuristic.clone()),
            Reference::PlainGreedy(heuristic) => best_first(|_| 0, Some(heuristic)),
            Reference::BreadthFirst => best_first(|_| 1, None),
            Reference::Dijkstra => best_first(|next| next.price, None),
            Reference::AStar(heuristic) => best_first(|next| next.price, Some(heuristic)),
            Reference::Custom(CustomSearch(Shared(search))) => {
                let cells = search(grid, start, goal).ok_or(Failure::Unreachable)?;
                check_cells(grid, query, goal, &cells)?;
                State::Returned(cells)
            }
        };
        Ok(Self { start, goal, state: Box::new(state) })
    }

    /// Returns `None` if the work ran out. On success, the path is in the scratch.
    pub fn advance(
        &mut self,
        view: View,
        scratch: &mut Scratch,
        meter: &mut Meter<impl Watcher>,
    ) -> Option<Result<(), Failure>> {
        let cells = match &mut *self.state {
            State::Walking(walk, heuristic) => walk.advance(&view, self.goal, heuristic, meter)?,
            State::Returned(cells) => Ok(std::mem::take(cells)),
            State::BestFirst(textbook) => match scratch.frontier.run(&mut CellSpace { view, rules: &*textbook }, meter)
            {
                Stop::Paused => return None,
                Stop::Exhausted => Err(Failure::Unreachable),
                Stop::Found(last) => {
                    chain(scratch.frontier.nodes(), last, |place| place.cell(view.board), &mut scratch.waypoints);
                    Ok(scratch.waypoints.iter().map(|waypoint| waypoint.cell).collect())
                }
            },
        };
        Some(cells.map(|cells| {
            let steps: Vec<_> = cells.iter().map(|&cell| Waypoint::walked_to(cell, 0)).collect();
            lay_out(&view, self.start, &steps, &mut scratch.waypoints);
        }))
    }
}

fn checked_goal(reference: &Reference, grid: &Grid, query: &PathQuery) -> Result<IVec2, Failure> {
    let Goal::Cell(goal) = query.goal else { return Err(Refusal::NotInReference(Setting::GoalSet).into()) };
    let options = [
        (query.unit.class().is_some(), Setting::Class),
        (!query.unit.is_plain(), Setting::SizeOrMask),
        (query.snap, Setting::Snap),
        (query.partial, Setting::Partial),
        (query.smoothing.is_some(), Setting::Smoothing),
        (query.fewest_turns, Setting::FewestTurns),
        (query.points.is_some(), Setting::Points),
        (grid.base.board.has_links(), Setting::Links),
        (query.budget.is_some() && matches!(reference, Reference::Custom(_)), Setting::CustomBudget),
    ];
    if let Some((_, option)) = options.into_iter().find(|(is_used, _)| *is_used) {
        Err(Refusal::NotInReference(option).into())
    } else if !grid.contains(query.start) || !grid.contains(goal) {
        Err(Failure::OutOfBounds)
    } else if !grid.is_open(query.start) {
        Err(Failure::StartBlocked)
    } else if !grid.is_open(goal) {
        Err(Failure::GoalBlocked)
    } else {
        Ok(goal)
    }
}

fn check_cells(grid: &Grid, query: &PathQuery, goal: IVec2, cells: &[IVec2]) -> Result<(), Refusal> {
    let wrong_end =
        [(cells.first(), query.start), (cells.last(), goal)].into_iter().find(|(end, cell)| *end != Some(cell));
    let wrong_step =
        || cells.array_windows().find(|&&[from, to]| !grid.allows(Step::new(from, to, Travel::Walk), &query.unit));
    let wrong_cell = wrong_end.map(|(end, cell)| *end.unwrap_or(&cell)).or_else(|| wrong_step().map(|step| step[1]));
    wrong_cell.map_or(Ok(()), |cell| Err(Refusal::IllegalPath(cell)))
}
