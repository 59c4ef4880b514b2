//! Crowds that avoid each other, and march to and fro.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use serde::{Deserialize, Serialize};

use super::terrain::WATER;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum March {
    Doorway,
    Crossing,
    Bridges,
    Formation,
}

/// Agents that set out together.
pub struct Team {
    pub cells: Vec<IVec2>,
    /// From where each begins to where it turns back.
    pub distance: IVec2,
}

impl March {
    pub const ALL: [Self; 4] = [Self::Doorway, Self::Crossing, Self::Bridges, Self::Formation];

    pub fn text(self) -> &'static str {
        match self {
            Self::Doorway => "Two crowds change rooms through one door. They never share a cell.",
            Self::Crossing => "Two columns cross, and each agent finds its own gap.",
            Self::Bridges => {
                "The middle bridge is the shortest way for all. As it fills, the crowd spreads over the others."
            }
            Self::Formation => "One group order: they file through the gap, and form up as a box or a line behind it.",
        }
    }

    pub fn grid(self) -> Grid {
        let is_wall = |cell: IVec2| match self {
            Self::Doorway => cell.x == 22 && !(13..=15).contains(&cell.y),
            Self::Crossing => !(18..=26).contains(&cell.x) && !(10..=18).contains(&cell.y),
            Self::Bridges => false,
            Self::Formation => cell.x == 22 && !(12..=16).contains(&cell.y),
        };
        let mut grid = Grid::from_fn(45, 29, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR })
            .expect("the size is possible");
        let is_river =
            |cell: &IVec2| self == Self::Bridges && (20..=24).contains(&cell.x) && ![5, 14, 23].contains(&cell.y);
        grid.set_kinds(grid.cells().filter(is_river).map(|cell| (cell, WATER))).expect("the cells are on the map");
        grid
    }

    pub fn teams(self) -> Vec<Team> {
        let team = |min: (i32, i32), max: (i32, i32), spacing: i32, distance: (i32, i32)| Team {
            cells: CellRect::new(min.into(), max.into())
                .cells()
                .filter(|cell| cell.element_sum() % spacing == 0)
                .collect(),
            distance: distance.into(),
        };
        match self {
            Self::Doorway => vec![team((3, 8), (9, 20), 2, (32, 0)), team((35, 8), (41, 20), 2, (-32, 0))],
            Self::Crossing => vec![team((6, 11), (15, 17), 2, (23, 0)), team((19, 1), (25, 8), 2, (0, 19))],
            Self::Bridges => vec![team((1, 11), (14, 17), 1, (29, 0))],
            Self::Formation => vec![team((5, 12), (9, 16), 1, (30, 0))],
        }
    }
}
