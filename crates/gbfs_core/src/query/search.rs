//! Running a query, at once or a slice at a time.

use std::{fmt, sync::Arc};

use glam::IVec2;

use super::{
    path_query::{PathQuery, Search},
    phases::Phases,
};
use crate::{
    grid::{
        Grid,
        guide::{Demand, Funding},
        prepared::Build,
    },
    map::{board::Board, history::Version, view::View},
    model::{
        error::PathError,
        goal::Goal,
        path::{Path, Travel},
        work::{Meter, Visit, Watcher, Work},
    },
};

impl Grid {
    /// Finds a path with [`Search::Auto`](crate::Search::Auto) and no options.
    pub fn find_path(&self, start: IVec2, goal: impl Into<Goal>) -> Result<Path, PathError> {
        self.search(&PathQuery::new(start, goal))
    }

    /// Finds a path for `query`, and blocks until the search is done. The error says why there is no path.
    ///
    /// Each thread reuses its working memory, so a search that is similar to an earlier one allocates only its path.
    pub fn search(&self, query: &PathQuery) -> Result<Path, PathError> {
        let mut meter = Meter::up_to(u64::MAX);
        let mut phases = Phases::new(self, query, &mut meter);
        let view = View::new(self.boards_for(query).map(|board| &**board), &query.unit);
        loop {
            if let Some(outcome) = phases.advance(view, query, &mut meter) {
                return outcome;
            }
        }
    }

    /// Starts a search that can be spread over several frames, and watched as it runs.
    ///
    /// Its result is exactly what [`Grid::search`] would return now, however the work is divided and even if the grid
    /// is edited in the meantime. Use [`Grid::cuts`] to check whether such edits have blocked the path.
    ///
    /// ```
    /// use gbfs_core::{Grid, PathQuery, Progress, ivec2};
    ///
    /// let grid = Grid::from_ascii(".#...\n.#.#.\n...#.")?;
    /// let query = PathQuery::new(ivec2(0, 0), ivec2(4, 2));
    /// let mut search = grid.start_search(query.clone());
    /// let outcome = loop {
    ///     match search.advance(20) {
    ///         Progress::Paused(paused) => search = paused,
    ///         Progress::Done(outcome) => break outcome,
    ///     }
    /// };
    /// assert_eq!(outcome, grid.search(&query));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_search(&self, query: PathQuery) -> PathSearch {
        let mut meter = Meter::up_to(u64::MAX);
        let phases = Phases::new(self, &query, &mut meter);
        let boards = self.boards_for(&query).map(Arc::clone);
        PathSearch { boards, version: self.version(), query, phases, work: meter.work }
    }

    /// Lets a search pay toward the [guide](Grid::build_guide), and returns the work that it has then spent on that.
    ///
    /// The guide for the query's unit is built once it would have saved as much work as it takes, and is kept up in the
    /// same way. That happens within this call. The plugin and a [`Simulation`](crate::Simulation) count their own
    /// searches, and spread the work over frames.
    ///
    /// ```
    /// use gbfs_core::{Grid, GuideState, PathQuery, Tile, ivec2};
    ///
    /// let mut grid = Grid::from_fn(64, 64, |cell| Tile::Floor(1 + (cell.x * cell.y % 7) as u8))?;
    /// let query = PathQuery::new(ivec2(1, 1), ivec2(60, 50));
    /// while grid.guide_state() == GuideState::Absent {
    ///     let path = grid.search(&query)?;
    ///     grid.record_search(&query, &path);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record_search(&mut self, query: &PathQuery, path: &Path) -> Work {
        self.add_demand(Build::of(&query.unit), query.demand(path));
        self.tend_guides(Funding::BySearches, u64::MAX)
    }

    /// The boards of the unit's view. A query that is refused reads none, so any will do.
    #[inline]
    fn boards_for(&self, query: &PathQuery) -> [&Arc<Board>; 3] {
        self.layers_for(&query.unit).unwrap_or([&self.base; 3]).map(|layer| &layer.board)
    }
}

impl PathQuery {
    /// What the search that has found `path` pays toward a guide. One that a guide does not serve pays nothing.
    pub(crate) fn demand(&self, path: &Path) -> Demand {
        if self.fewest_turns || matches!(self.search, Search::Reference(_)) || matches!(self.goal, Goal::Matching(_)) {
            return Demand::default();
        }
        let segments = path.waypoints().array_windows().filter(|[_, to]| to.travel == Travel::Walk);
        Demand::new(path.work, segments.map(|[from, to]| u64::from(from.cell.chebyshev_distance(to.cell))).sum())
    }
}

/// A search in progress, which runs on a snapshot of its grid. Drop it to cancel the search.
///
/// The snapshot costs nothing until the grid is edited. An edit then copies the pages of the map that it touches.
pub struct PathSearch {
    boards: [Arc<Board>; 3],
    version: Version,
    query: PathQuery,
    phases: Phases,
    work: Work,
}

/// The result of advancing a [`PathSearch`].
#[derive(Debug)]
#[must_use]
#[allow(
    clippy::large_enum_variant,
    reason = "it is matched at once, and a box would cost an allocation for each slice"
)]
pub enum Progress {
    /// There is more to do.
    Paused(PathSearch),
    /// The search has ended.
    Done(Result<Path, PathError>),
}

impl PathSearch {
    /// Goes on for about this many [units of work](Work::units). With 1, it takes a single step.
    pub fn advance(self, units: u64) -> Progress {
        self.advance_with(units, ())
    }

    /// Like [`PathSearch::advance`], and tells `watch` of all that the search does.
    pub fn advance_watched(self, units: u64, mut watch: impl FnMut(Visit)) -> Progress {
        self.advance_with(units, &mut watch as &mut dyn FnMut(Visit))
    }

    /// The query that it answers.
    pub fn query(&self) -> &PathQuery {
        &self.query
    }

    /// The state of the grid that it answers for.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The work done so far.
    pub fn work(&self) -> Work {
        self.work
    }

    fn advance_with(mut self, units: u64, watcher: impl Watcher) -> Progress {
        let mut meter = Meter { work: self.work, limit: self.work.units.saturating_add(units), watcher };
        let view = View::new(self.boards.each_ref().map(|board| &**board), &self.query.unit);
        match self.phases.advance(view, &self.query, &mut meter) {
            Some(outcome) => Progress::Done(outcome),
            None => Progress::Paused(Self { work: meter.work, ..self }),
        }
    }
}

impl fmt::Debug for PathSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PathSearch").field("query", &self.query).field("work", &self.work).finish_non_exhaustive()
    }
}
