//! What remains of an order that leads across floors, and what edits on any of them mean for it.

use std::collections::VecDeque;

use glam::IVec2;

use super::{
    life::{Extent, News, Retry, Stage},
    plan::{Plan, Shortcuts, may_have_opened},
};
use crate::{
    geometry::cost::Cost,
    map::history::Version,
    model::{
        error::{Failure, PathError},
        path::{Ending, Path},
        portal::{FloorId, Portal},
        work::{Allowance, OPEN_UNITS},
    },
    query::{
        floors::{Crossing, Floors, Landing},
        journey::{Journey, JourneySearch, Part},
        path_query::PathQuery,
    },
};

/// A journey without the part that the agent is on, which has a [`Plan`] like any path.
#[derive(Clone, Debug)]
pub struct Itinerary {
    /// The whole question.
    pub query: PathQuery,
    /// The floor of its goal.
    pub to: FloorId,
    onward: VecDeque<Part>,
    is_whole: bool,
    /// The floors as they were when it was last reviewed.
    checked: Vec<(FloorId, Version)>,
}

impl Itinerary {
    /// Splits what a search came to into the rest, and the plan and the answer for the floor that it starts on.
    ///
    /// `version` is that floor's as it is now.
    pub fn new(
        search: JourneySearch,
        outcome: Result<Journey, PathError>,
        version: Version,
    ) -> (Self, Plan, Result<Path, Failure>) {
        let JourneySearch { query, to, versions: checked, .. } = search;
        let (mut onward, failure) = match outcome {
            Ok(journey) => (VecDeque::from(journey.parts), Failure::Unreachable),
            Err(error) => (VecDeque::new(), error.reason),
        };
        let is_whole = onward.back().is_some_and(|last| last.path.ending == Ending::AtGoal);
        let (plan, answer) = match onward.pop_front() {
            Some(first) => (plan_of(&first), Ok(first.path)),
            None => (Plan { query: query.clone(), checked: version }, Err(failure)),
        };
        (Self { query, to, onward, is_whole, checked }, plan, answer)
    }

    /// The paths that are still to come, with their floors.
    pub fn paths(&self) -> impl Iterator<Item = (FloorId, &Path)> {
        self.onward.iter().map(|part| (part.floor, &part.path))
    }

    /// Their cost, with that of the portals.
    pub fn cost(&self) -> Cost {
        self.onward.iter().fold(Cost::ZERO, |cost, part| cost + part.cost())
    }

    /// Whether the journey stops short of its goal on a later floor.
    pub fn is_partial(&self) -> bool {
        self.onward.back().is_some_and(|last| last.path.is_partial())
    }

    /// The next portal, as a one-way portal of the floor that the agent is on.
    pub fn next_portal(&self) -> Option<Portal> {
        let Crossing { entrance, exit, cost } = self.onward.front()?.entered_by?;
        Some(Portal::one_way(entrance.cell, exit.floor, exit.cell, cost))
    }

    /// Whether the agent can still take that.
    pub fn is_next_portal_open(&self, floors: &Floors) -> bool {
        let next = self.onward.front().and_then(|part| part.entered_by);
        next.is_some_and(|crossing| floors.crossings(&self.query.unit).contains(&crossing))
    }

    /// Takes off the part beyond the next portal.
    pub fn cross(&mut self) -> Option<(Plan, Path)> {
        self.onward.pop_front().map(|part| (plan_of(&part), part.path))
    }

    /// Whether the edits since the last review call for a new plan, for an agent at `here` on `floor`.
    ///
    /// The path that it is on is left to its own [`Plan`].
    pub fn is_outdated(
        &mut self,
        floors: &Floors,
        floor: FloorId,
        here: IVec2,
        stage: Stage,
        shortcuts: Shortcuts,
        Allowance(meter): &mut Allowance,
    ) -> bool {
        if floors.versions().eq(self.checked.iter().copied())
            || matches!(stage, Stage::Queued(..) | Stage::Searching(_))
        {
            return false;
        }
        let before = std::mem::replace(&mut self.checked, floors.versions().collect());
        let old = |floor| before.iter().find(|(known, _)| *known == floor).map(|&(_, version)| version);
        let has_new_grid = self.checked.iter().any(|&(floor, now)| old(floor).is_none_or(|old| !old.is_same_grid(now)));
        let has_opened = has_new_grid
            || before.iter().any(|&(floor, since)| floors.grid(floor).is_ok_and(|grid| may_have_opened(grid, since)));
        let start = Landing { floor, cell: here };
        meter.charge(self.onward.iter().map(|part| 100 + OPEN_UNITS * part.path.waypoints().len() as u64).sum());
        match stage {
            Stage::Failed(Retry::OnNewGrid) => has_new_grid || before.len() != self.checked.len(),
            Stage::Failed(Retry::OnOpening) => {
                (has_opened || self.query.snap) && floors.may_connect(start, self.to, &self.query, meter)
            }
            Stage::Underway(_) if self.is_cut(floors) => true,
            Stage::Underway(_) if has_opened => {
                let to_goal_itself = PathQuery { snap: false, partial: false, ..self.query.clone() };
                shortcuts == Shortcuts::Taken
                    || !self.is_whole && floors.may_connect(start, self.to, &to_goal_itself, meter)
            }
            _ => false,
        }
    }

    fn is_cut(&mut self, floors: &Floors) -> bool {
        let crossings = floors.crossings(&self.query.unit);
        self.onward.iter_mut().any(|part| {
            let Ok(grid) = floors.grid(part.floor) else { return true };
            let holds = plan_of(part).judge(grid, Ok(&part.path)) == News::Found(Extent::from(&part.path));
            if holds {
                part.version = grid.version();
            }
            !holds || part.entered_by.is_some_and(|crossing| !crossings.contains(&crossing))
        })
    }
}

fn plan_of(part: &Part) -> Plan {
    Plan { query: part.query.clone(), checked: part.version }
}
