//! Kinds of terrain, and the classes of unit that cross them.

use bevy::prelude::*;
use bevy_gbfs::{ClassRules, TerrainKind, UnitClass, prelude::*};
use serde::{Deserialize, Serialize};

pub const LAND: TerrainKind = TerrainKind(0);
pub const WATER: TerrainKind = TerrainKind(1);
pub const FOREST: TerrainKind = TerrainKind(2);

/// How the robot gets about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Traveller {
    #[default]
    OnFoot,
    Hovercraft,
    Flier,
}

impl Traveller {
    /// Each with its name, and what terrain means to it.
    pub const ALL: [(Self, &str, &str); 3] = [
        (Self::OnFoot, "On foot", "Forest costs 3. Water and fences stop it."),
        (Self::Hovercraft, "Hovercraft", "It crosses water, but no forest or fence."),
        (Self::Flier, "Flier", "Only walls stop it, and all else costs 1."),
    ];

    fn rules(self) -> ClassRules {
        match self {
            Self::OnFoot => ClassRules::new().with_cost(FOREST, 3).with_ban(WATER),
            Self::Hovercraft => ClassRules::new().with_cost(WATER, 1).with_ban(FOREST),
            Self::Flier => {
                ClassRules::new().with_cost(LAND, 1).with_cost(WATER, 1).with_cost(FOREST, 1).crossing_fences()
            }
        }
    }

    pub fn unit(self, grid: &Grid) -> Unit {
        let class = UnitClass::new(self as u8);
        grid.class_rules(class).map_or(Unit::default(), |_| Unit::of_class(class))
    }

    /// Gives a map this traveller's rules. One on foot needs none on plain land, where the textbook searches can then run.
    pub fn teach(self, grid: &mut Grid) {
        let class = UnitClass::new(self as u8);
        if grid.class_rules(class).is_none() {
            // Only a map from a game of its own can have too many, and is then walked as it is.
            _ = grid.set_class(class, self.rules());
        }
    }
}

/// Has a map that was made at once know how its water and forest are walked.
pub fn teach_if_wild(grid: &mut Grid) {
    if grid.cells().any(|cell| grid.kind(cell) != Some(LAND)) {
        Traveller::OnFoot.teach(grid);
    }
}

/// From a column, row and level to the level below.
pub fn stairs(grid: &Grid, top: IVec3) -> Link {
    Link::two_way(grid.cell_at(top), grid.cell_at(top + IVec3::Z), 2)
}
