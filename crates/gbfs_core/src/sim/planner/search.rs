//! A search for an agent, on one map or across floors, which may go on over several frames.
//!
//! A search runs on a snapshot, so its outcome and its work are settled from the start. All that a simulation keeps
//! of it is how much work it has been granted: it ends in the frame in which that covers its work. So clones can share
//! one search, however far another has taken it, and a save can hold the outcome in place of an open list.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    geometry::cost::Cost,
    grid::Grid,
    map::history::Version,
    model::{
        error::{Failure, PathError},
        path::Path,
        portal::FloorId,
    },
    query::{
        floors::Floors,
        journey::{Journey, JourneySearch},
        path_query::PathQuery,
        search::{PathSearch, Progress},
    },
    sim::{agent::Aim, event::OrderError, ids::MapId, maps::Maps},
};

/// What a search is for.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Question {
    pub query: PathQuery,
    pub from: MapId,
    /// The goal of the agent's leg, which may not be that of the query.
    pub aim: Aim,
    /// The maps that it reads, as they were when it began.
    pub versions: Vec<(MapId, Version)>,
}

/// A path on the first map, and then each later one with the cost of the portal before it, and its floor.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Found {
    pub first: Path,
    pub onward: Vec<(Cost, FloorId, Path)>,
}

pub(super) type Outcome = Result<Found, Failure>;

impl From<Path> for Found {
    fn from(first: Path) -> Self {
        Self { first, onward: Vec::new() }
    }
}

impl Found {
    pub fn last(&self) -> &Path {
        self.onward.last().map_or(&self.first, |(.., path)| path)
    }

    fn of(journey: Journey) -> Outcome {
        let mut parts = journey.parts.into_iter();
        let first = parts.next().ok_or(Failure::Unreachable)?.path;
        Ok(Self { first, onward: parts.map(|part| (part.toll, part.floor, part.path)).collect() })
    }
}

#[derive(Debug)]
enum Task {
    OnOneMap(Box<PathSearch>),
    /// With clones of the floors.
    AcrossFloors(Box<JourneySearch>, Vec<Grid>),
    /// With all the work that it took.
    Done(Outcome, u64),
}

impl Task {
    fn work(&self) -> u64 {
        match self {
            Self::OnOneMap(search) => search.work().units,
            Self::AcrossFloors(search, _) => search.work().units,
            Self::Done(_, work) => *work,
        }
    }

    /// Goes on until it ends, or until its work in all has passed `limit`.
    fn run_to(self, limit: u64) -> Self {
        let units = limit.saturating_add(1).saturating_sub(self.work());
        match self {
            Self::OnOneMap(search) if units > 0 => Self::after(*search, units),
            Self::AcrossFloors(mut search, grids) if units > 0 => {
                let outcome = Floors::new(&grids).map(|floors| search.advance(&floors, units));
                match outcome.unwrap_or_else(|refusal| Some(Err(Failure::from(refusal).into()))) {
                    Some(outcome) => Self::ended(outcome, &search),
                    None => Self::AcrossFloors(search, grids),
                }
            }
            unchanged => unchanged,
        }
    }

    fn after(search: PathSearch, units: u64) -> Self {
        match search.advance(units) {
            Progress::Paused(search) => Self::OnOneMap(Box::new(search)),
            Progress::Done(outcome) => {
                let work = outcome.as_ref().map_or_else(PathError::work, Path::work).units;
                Self::Done(outcome.map(Found::from).map_err(|error| error.reason), work)
            }
        }
    }

    fn ended(outcome: Result<Journey, PathError>, search: &JourneySearch) -> Self {
        Self::Done(outcome.map_err(|error| error.reason).and_then(Found::of), search.work().units)
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LongSearch {
    pub question: Question,
    pub granted: u64,
    task: SharedTask,
}

#[derive(Clone, Debug)]
struct SharedTask(Arc<Mutex<Task>>);

impl SharedTask {
    fn run_to(&self, limit: u64) -> MutexGuard<'_, Task> {
        let mut task = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *task = std::mem::replace(&mut *task, Task::Done(Err(Failure::OverBudget), 0)).run_to(limit);
        task
    }
}

/// How the first slice of a search has ended.
pub(super) enum Start {
    Done(Question, Outcome),
    Paused(LongSearch),
}

/// Gives a search its first slice, and returns the work that took. With `to`, it may take portals to that map.
pub(super) fn start(
    mut question: Question,
    to: Option<MapId>,
    maps: Maps,
    units: u64,
) -> Result<(Start, u64), OrderError> {
    let grid = maps.get(question.from).ok_or(Failure::OutOfBounds)?;
    let task = match grid.floor().zip(to.and_then(|to| maps.floor(to))) {
        None => Task::after(grid.start_search(question.query.clone()), units),
        Some((from, to)) => {
            let floors = maps.floors()?;
            let mut search = Box::new(JourneySearch::new(&floors, from, to, question.query.clone()));
            let grids = maps.iter().filter(|(_, grid)| grid.floor().is_some()).map(|(_, grid)| grid.clone());
            match search.advance(&floors, units) {
                Some(outcome) => Task::ended(outcome, &search),
                None => Task::AcrossFloors(search, grids.collect()),
            }
        }
    };
    let work = task.work();
    if let Task::Done(outcome, _) = task {
        return Ok((Start::Done(question, outcome), work));
    }
    let is_read = |&(map, other): &(MapId, &Grid)| map == question.from || grid.floor().and(other.floor()).is_some();
    question.versions = maps.iter().filter(is_read).map(|(map, grid)| (map, grid.version())).collect();
    Ok((Start::Paused(LongSearch { question, granted: work, task: SharedTask(Arc::new(Mutex::new(task))) }), work))
}

impl LongSearch {
    /// The outcome if this many more units cover the search, and how many of them it needs.
    pub fn advance(&self, units: u64) -> (Option<Outcome>, u64) {
        let limit = self.granted.saturating_add(units);
        match &*self.task.run_to(limit) {
            Task::Done(outcome, work) if *work <= limit && units > 0 => (Some(outcome.clone()), work - self.granted),
            _ => (None, units),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for SharedTask {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &*self.run_to(u64::MAX) {
            Task::Done(outcome, work) => (outcome, work).serialize(serializer),
            _ => Err(serde::ser::Error::custom("a search did not end")),
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for SharedTask {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (outcome, work) = serde::Deserialize::deserialize(deserializer)?;
        Ok(Self(Arc::new(Mutex::new(Task::Done(outcome, work)))))
    }
}
