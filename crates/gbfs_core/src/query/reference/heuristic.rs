//! How near a cell looks.

use std::sync::Arc;

use glam::IVec2;

use crate::{
    geometry::{
        cost::{Cost, Prices},
        hex::Hexes,
    },
    model::shared::Shared,
};

/// How a reference search guesses the cost from a cell to the goal.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Heuristic {
    /// Columns plus rows. It guesses too high where there are diagonal steps.
    Manhattan,
    /// The exact cost over open ground, under the map's rule or on its hexes.
    #[default]
    Octile,
    /// The greater of columns and rows.
    Chebyshev,
    /// As the crow flies.
    Euclidean,
    /// The game's own. See [`Heuristic::custom`].
    Custom(CustomHeuristic),
}

/// A game's own heuristic, made by [`Heuristic::custom`]. It is equal only to its clones.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CustomHeuristic(Shared<dyn Fn(IVec2, IVec2) -> Cost + Send + Sync>);

impl Heuristic {
    /// A heuristic of the game's own, from a cell and the goal.
    pub fn custom(guess: impl Fn(IVec2, IVec2) -> Cost + Send + Sync + 'static) -> Self {
        Self::Custom(CustomHeuristic(Shared(Arc::new(guess))))
    }

    pub(in crate::query) fn guess(&self, cell: IVec2, goal: IVec2, prices: Prices, hexes: Option<Hexes>) -> u64 {
        /// Above any path's cost, and low enough to be weighed without overflow.
        const HIGHEST: u64 = 1 << 54;
        match self {
            Self::Manhattan => prices.straight * u64::from(cell.manhattan_distance(goal)),
            Self::Octile => prices.between(hexes, cell, goal.into()),
            Self::Chebyshev => prices.straight * u64::from(cell.chebyshev_distance(goal)),
            Self::Euclidean => (prices.straight as f64 * f64::from(cell.distance_squared(goal)).sqrt()) as u64,
            Self::Custom(CustomHeuristic(Shared(guess))) => guess(cell, goal).0.min(HIGHEST),
        }
    }
}
