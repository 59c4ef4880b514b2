//! A question for a path: from where, to where, how and for whom.

use std::{fmt, str::FromStr};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::reference::{Reference, heuristic::Heuristic};
use crate::{
    geometry::parse::ParseError,
    model::{clearance::Clearance, error::Refusal, goal::Goal, points::MovementPoints, setting::Setting, unit::Unit},
};

/// The search algorithm, which trades search time against the cost of the path.
///
/// Every built-in search except [`Reference::Walk`] is complete: it finds a path whenever one exists.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Search {
    /// Quickly finds a path that costs at most 1.25 times as much as the optimal one. This is the default.
    ///
    /// It picks an algorithm to suit the map. Where all cells cost the same and there are no links, it may start as a
    /// greedy search, and continues as `Bounded(1.25)` if the heuristic cannot prove the bound. With a
    /// [guide](crate::Grid::build_guide), it uses the guide's better heuristic and coarse graph instead, and keeps the
    /// same bound. For a goal that is a list of cells or [`Goal::Matching`], it is the same as `Optimal`.
    #[default]
    Auto,
    /// Greedy best-first search, which favours speed and gives no bound on the cost of the path.
    ///
    /// Without a [guide](crate::Grid::build_guide), it always expands the node on the open list that the heuristic puts
    /// nearest to the goal, and ignores cell costs until it shortens the finished path. With a guide, it may run
    /// weighted A* instead, which does take costs into account.
    Greedy,
    /// Finds a path that costs at most this many times as much as the optimal one. The bound must be at least 1.
    Bounded(f32),
    /// Finds the cheapest path.
    Optimal,
    /// Runs a textbook algorithm, such as plain A* or Dijkstra, or a search of your own. These work cell by cell.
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

/// The start, goal and options of one search. Pass it to [`Grid::search`](crate::Grid::search).
///
/// The options can be combined with each other.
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
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) points: Option<MovementPoints>,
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
            points: None,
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

    /// Chooses the search algorithm. The default is [`Search::Auto`].
    #[must_use]
    pub fn with_search(self, search: impl Into<Search>) -> Self {
        Self { search: search.into(), ..self }
    }

    /// Searches for a [`Unit`] with its own size, class or mask.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Moves a blocked start to the nearest walkable cell, and a blocked goal to the nearest reachable one, measured in
    /// a straight line.
    ///
    /// [`Path::snapped_start`](crate::Path::snapped_start) and [`Path::snapped_goal`](crate::Path::snapped_goal) tell
    /// you which end was moved.
    #[must_use]
    pub fn with_snap(self) -> Self {
        Self { snap: true, ..self }
    }

    /// If the goal is blocked or unreachable, returns a [partial](crate::Path::is_partial) path instead of failing.
    ///
    /// The path ends on the reachable cell that is nearest to the goal in a straight line, and ties go to the cell that
    /// is cheapest to reach. For a goal outside the map, it leads toward the nearest cell on the map's edge.
    #[must_use]
    pub fn with_partial(self) -> Self {
        Self { partial: true, ..self }
    }

    /// Smooths the path by joining waypoints with straight lines at any angle, wherever that does not raise the cost.
    ///
    /// Such a line costs its length times the cost of the most expensive cell that it enters.
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { smoothing: self.smoothing.or(Some(0.0)), ..self }
    }

    /// Smooths the path, and keeps the smoothed lines `radius` cells away from walls so that a round body clears them.
    ///
    /// The radius may be up to half the unit's size. If the map's diagonal rule allows cutting corners, steps that do
    /// so are left unchanged.
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        Self { smoothing: Some(radius), ..self }
    }

    /// Picks the path with the fewest turns among the cheapest ones, which suits roads, wires and vehicles.
    ///
    /// The path is optimal whichever [`Search`] is chosen. This search works cell by cell, so it is much slower.
    #[must_use]
    pub fn with_fewest_turns(self) -> Self {
        Self { fewest_turns: true, ..self }
    }

    /// Finds the path that takes the fewest turns of a turn-based game, and of those the one that leaves the most points.
    /// [`Path::turn_ends`](crate::Path::turn_ends) says where each turn ends.
    ///
    /// A cell with a [stop](crate::Mask::with_stops) ends the turn and not the path, and no turn ends on a cell that the unit
    /// may [only pass](crate::Mask::with_pass_only). The answer is exact whichever [`Search`] is chosen.
    ///
    /// ```
    /// use gbfs_core::{Grid, MovementPoints, PathQuery, ivec2};
    ///
    /// let query = PathQuery::new(ivec2(0, 0), ivec2(4, 0)).with_movement_points(MovementPoints::per_turn(3));
    /// let path = Grid::from_ascii("..3..")?.search(&query)?;
    /// assert!(path.turn_ends().iter().map(|end| end.cell.x).eq([1, 2, 4]));
    /// assert_eq!(path.turn_ends()[2].points_left, 1.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_movement_points(self, points: MovementPoints) -> Self {
        Self { points: Some(points), ..self }
    }

    /// Gives up with [`Failure::OverBudget`](crate::Failure::OverBudget) after about this many
    /// [units of work](crate::Work::units). To pause instead, see [`Grid::start_search`](crate::Grid::start_search).
    #[must_use]
    pub fn with_budget(self, units: u64) -> Self {
        Self { budget: Some(units), ..self }
    }

    /// Returns the start cell.
    pub fn start(&self) -> IVec2 {
        self.start
    }

    /// Returns the goal.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// Returns the search algorithm.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// Returns the unit that the path is for.
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// If the path is smoothed, the radius that it keeps clear of walls, which may be 0.
    pub fn smoothing(&self) -> Option<f32> {
        self.smoothing
    }

    /// Returns the limit on the search's [units of work](crate::Work::units), if there is one.
    pub fn budget(&self) -> Option<u64> {
        self.budget
    }

    pub(crate) fn check_points(&self) -> Result<(), Refusal> {
        match self.points {
            Some(points) if !points.is_valid() => Err(Refusal::Points),
            Some(_) if self.smoothing.is_some() => Err(Refusal::NotWithPoints(Setting::Smoothing)),
            Some(_) if self.fewest_turns => Err(Refusal::NotWithPoints(Setting::FewestTurns)),
            _ => Ok(()),
        }
    }

    pub(crate) fn clearance(&self) -> Result<Clearance, Refusal> {
        self.smoothing.map_or(Ok(Clearance::NONE), |radius| Clearance::for_body(radius, &self.unit))
    }
}
