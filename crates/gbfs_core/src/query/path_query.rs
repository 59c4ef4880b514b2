//! A question for a path: from where, to where, how and for whom.

use std::{fmt, str::FromStr};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::reference::{Reference, heuristic::Heuristic};
use crate::{
    geometry::parse::ParseError,
    model::{clearance::Clearance, error::Refusal, goal::Goal, unit::Unit},
};

/// How to search: the dial between speed and path cost.
///
/// Every search but the classic walk is complete: it finds a path whenever there is one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Search {
    /// The fastest way to a path that costs at most 1.25 times the optimal one.
    ///
    /// Where all cells cost the same, it is `Greedy` for as long as the distance to the goal proves that bound.
    /// Otherwise it goes on as `Bounded(1.25)`. It is `Optimal` for the nearest of several cells.
    #[default]
    Auto,
    /// Always goes on from the cell that looks nearest to the goal, then tightens the path.
    ///
    /// It is the fastest, promises no bound, and ignores costs until it tightens.
    Greedy,
    /// A path that costs at most this many times the optimal one. The bound must be at least 1.
    Bounded(f32),
    /// The cheapest path.
    Optimal,
    /// A textbook search or the game's own, cell by cell.
    Reference(Reference),
}

impl From<Reference> for Search {
    fn from(reference: Reference) -> Self {
        Self::Reference(reference)
    }
}

impl fmt::Display for Search {
    /// Prints the name that [`FromStr`] reads. It leaves out the heuristic.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Greedy => "greedy",
            Self::Bounded(bound) => return f.pad(&format!("bounded:{bound}")),
            Self::Optimal => "optimal",
            Self::Reference(Reference::Walk(_)) => "walk",
            Self::Reference(Reference::PlainGreedy(_)) => "plain-greedy",
            Self::Reference(Reference::BreadthFirst) => "breadth-first",
            Self::Reference(Reference::Dijkstra) => "dijkstra",
            Self::Reference(Reference::AStar(_)) => "a-star",
            Self::Reference(Reference::Custom(_)) => "custom",
        })
    }
}

impl FromStr for Search {
    type Err = ParseError;

    /// Reads `auto`, `greedy`, `bounded:W`, `optimal`, `walk`, `plain-greedy`, `breadth-first`,
    /// `dijkstra` or `a-star`. The walk gets the Manhattan heuristic, and the others the octile one.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let bound = text.strip_prefix("bounded:").and_then(|bound| bound.parse().ok());
        let named = [
            Self::Auto,
            Self::Greedy,
            Self::Optimal,
            Reference::Walk(Heuristic::Manhattan).into(),
            Reference::PlainGreedy(Heuristic::Octile).into(),
            Reference::BreadthFirst.into(),
            Reference::Dijkstra.into(),
            Reference::AStar(Heuristic::Octile).into(),
        ];
        let expected = "auto, greedy, bounded:W (W at least 1), optimal, walk, plain-greedy, breadth-first, \
                        dijkstra or a-star";
        (bound.filter(|bound| *bound >= 1.0).map(Self::Bounded))
            .or_else(|| named.into_iter().find(|search| search.to_string() == text))
            .ok_or_else(|| ParseError::new(text, expected))
    }
}

/// A start, a goal and options, for [`Grid::search`](crate::Grid::search). All options combine.
///
/// ```
/// use gbfs_core::{Grid, PathQuery, Search, ivec2};
///
/// let grid = Grid::from_ascii("...#.")?;
/// let query = PathQuery::new(ivec2(0, 0), ivec2(4, 0)).with_search(Search::Optimal).with_partial();
/// let path = grid.search(&query)?;
/// assert!(path.is_partial());
/// assert_eq!(path.end(), ivec2(2, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct PathQuery {
    pub(crate) start: IVec2,
    pub(crate) goal: Goal,
    pub(crate) search: Search,
    pub(crate) unit: Unit,
    pub(crate) snap: bool,
    pub(crate) partial: bool,
    /// The radius of the body that smoothed lines keep clear of walls. `None` for no smoothing.
    pub(crate) smoothing: Option<f32>,
    pub(crate) fewest_turns: bool,
    pub(crate) budget: Option<u64>,
}

impl PathQuery {
    /// A query with [`Search::Auto`], the default [`Unit`] and no other option.
    #[inline]
    pub fn new(start: IVec2, goal: impl Into<Goal>) -> Self {
        Self {
            start,
            goal: goal.into(),
            search: Search::Auto,
            unit: Unit::default(),
            snap: false,
            partial: false,
            smoothing: None,
            fewest_turns: false,
            budget: None,
        }
    }

    /// The same query from another start.
    #[must_use]
    pub fn with_start(self, start: IVec2) -> Self {
        Self { start, ..self }
    }

    /// The same query to another goal.
    #[must_use]
    pub fn with_goal(self, goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..self }
    }

    /// Chooses the search.
    #[must_use]
    pub fn with_search(self, search: impl Into<Search>) -> Self {
        Self { search: search.into(), ..self }
    }

    /// Searches for a bigger unit, or one with a mask.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Moves a blocked start to the nearest floor, and a blocked goal to the nearest floor that can be
    /// reached. Nearest is as the crow flies. The path says which end was moved.
    #[must_use]
    pub fn with_snap(self) -> Self {
        Self { snap: true, ..self }
    }

    /// Where the goal is blocked or unreachable, goes to the reachable cell nearest to it as the crow
    /// flies, and of those the cheapest. The path is marked as [partial](crate::Path::is_partial).
    ///
    /// A goal beyond the map's bounds leads toward the nearest cell of its edge.
    #[must_use]
    pub fn with_partial(self) -> Self {
        Self { partial: true, ..self }
    }

    /// Joins turning points by straight lines at any angle, wherever that costs no more.
    ///
    /// Such a line costs its length times the dearest cell that it enters.
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { smoothing: self.smoothing.or(Some(0.0)), ..self }
    }

    /// Smooths the path, and keeps its new lines `radius` cells away from walls, so that a round body grazes none.
    ///
    /// The radius may be up to half the unit's size. A diagonal step that cuts a corner, where the map's rule
    /// allows one, stays as it is.
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        Self { smoothing: Some(radius), ..self }
    }

    /// Of the cheapest paths, takes one with the fewest turns: for roads, wires and vehicles.
    ///
    /// A cheapest path keeps the bound of every [`Search`]. It is searched for cell by cell, which is far slower.
    #[must_use]
    pub fn with_fewest_turns(self) -> Self {
        Self { fewest_turns: true, ..self }
    }

    /// Gives up with [`Failure::OverBudget`](crate::Failure::OverBudget) after about this many
    /// [units of work](crate::Work::units). To pause instead, see [`Grid::start_search`](crate::Grid::start_search).
    #[must_use]
    pub fn with_budget(self, units: u64) -> Self {
        Self { budget: Some(units), ..self }
    }

    /// Where the path starts.
    pub fn start(&self) -> IVec2 {
        self.start
    }

    /// Where it may end.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// How it is searched for.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// Who walks it.
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Whether it [snaps](PathQuery::with_snap) blocked ends to the nearest floor.
    pub fn snaps(&self) -> bool {
        self.snap
    }

    /// Whether it accepts a [partial](PathQuery::with_partial) path.
    pub fn allows_partial(&self) -> bool {
        self.partial
    }

    /// If the path is smoothed, the radius that it keeps clear of walls, which may be 0.
    pub fn smoothing(&self) -> Option<f32> {
        self.smoothing
    }

    /// Whether it asks for the [fewest turns](PathQuery::with_fewest_turns).
    pub fn wants_fewest_turns(&self) -> bool {
        self.fewest_turns
    }

    /// The most work that it may take.
    pub fn budget(&self) -> Option<u64> {
        self.budget
    }

    pub(crate) fn clearance(&self) -> Result<Clearance, Refusal> {
        self.smoothing.map_or(Ok(Clearance::NONE), |radius| Clearance::for_body(radius, &self.unit))
    }
}
