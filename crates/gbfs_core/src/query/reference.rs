//! Textbook searches that go cell by cell, for teaching and comparison, and a place for a game's own.
//!
//! They take a start, one goal cell and a budget. They refuse every other option, and maps with links.
//! They use neither regions nor the guide, so the work that they report is the textbook's.
//!
//! ```
//! use gbfs_core::{Failure, Grid, PathQuery, ivec2, reference::{Heuristic, Reference}};
//!
//! let trap = Grid::from_ascii(".....\n.###.\n...#.\n.###.\n.....")?;
//! let query = PathQuery::new(ivec2(0, 2), ivec2(4, 2));
//! let stuck = trap.search(&query.clone().with_search(Reference::Walk(Heuristic::Manhattan))).unwrap_err();
//! assert!(matches!(stuck.reason(), Failure::DeadEnd(_)));
//! assert!(trap.search(&query.with_search(Reference::PlainGreedy(Heuristic::Manhattan))).is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(super) mod heuristic;

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

pub use self::heuristic::{CustomHeuristic, Heuristic};
use crate::{grid::Grid, model::shared::Shared};

/// A search for [`Search::Reference`](crate::Search::Reference).
///
/// Neighbours are listed in this order, and the first wins a tie: +x, +x+y, +y, -x+y, -x, -x-y, -y, +x-y.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Reference {
    /// The classic greedy walk of game tutorials, which use [`Heuristic::Manhattan`].
    ///
    /// It marks all new neighbours as reached, steps to the one that looks nearest, and forgets the
    /// others. So it can run into a [dead end](crate::Failure::DeadEnd) where there is a path.
    Walk(Heuristic),
    /// Greedy best-first search: like the walk, but it remembers the others, and so is complete.
    PlainGreedy(Heuristic),
    /// The fewest steps, whatever they cost.
    BreadthFirst,
    /// The cheapest path, searched evenly in all directions.
    Dijkstra,
    /// The cheapest path, as long as the heuristic never falls by more than a step costs.
    AStar(Heuristic),
    /// The game's own search. See [`Reference::custom`].
    Custom(CustomSearch),
}

impl Reference {
    /// A search of the game's own. It gets the grid, the start and the goal, both of them open.
    ///
    /// It returns every cell from start to goal, or `None` if there is no way. The cells are checked and
    /// priced. It runs in one piece, so a query with a budget is refused.
    ///
    /// ```
    /// use gbfs_core::{Grid, PathQuery, ivec2, reference::Reference};
    ///
    /// let along_the_row = Reference::custom(|_, start, goal| Some((start.x..=goal.x).map(|x| start.with_x(x)).collect()));
    /// let query = PathQuery::new(ivec2(0, 0), ivec2(2, 0)).with_search(along_the_row);
    /// assert!(Grid::from_ascii("...")?.search(&query).is_ok());
    /// assert!(Grid::from_ascii(".#.")?.search(&query).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn custom(search: impl Fn(&Grid, IVec2, IVec2) -> Option<Vec<IVec2>> + Send + Sync + 'static) -> Self {
        Self::Custom(CustomSearch(Shared(Arc::new(search))))
    }
}

type SearchFn = dyn Fn(&Grid, IVec2, IVec2) -> Option<Vec<IVec2>> + Send + Sync;

/// A game's own search, made by [`Reference::custom`]. It is equal only to its clones.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CustomSearch(pub(super) Shared<SearchFn>);
