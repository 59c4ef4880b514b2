//! The one state of the playground. What is on the screen follows it, and so does the address.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_gbfs::{Hexes, Wrap, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    marches::March,
    terrain::{Traveller, teach_if_wild},
};

/// The most levels that the playground draws.
const MOST_LEVELS: u32 = 16;

#[derive(Resource, Clone, Deref, DerefMut, Serialize, Deserialize)]
pub struct Scene {
    pub grid: Grid,
    #[deref]
    #[serde(flatten)]
    pub setup: Setup,
}

/// All but the map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub start: IVec2,
    pub goal: Option<IVec2>,
    /// The robot's search, and one to compare it with.
    pub searches: (Search, Option<Search>),
    pub guide: bool,
    pub traveller: Traveller,
    pub march: Option<March>,
    pub wanderers: usize,
    /// Whether the robot's field of view is shown.
    #[serde(default)]
    pub sight: bool,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        (self.grid.version(), &self.setup) == (other.grid.version(), &other.setup)
    }
}

impl From<Grid> for Scene {
    /// With default settings. It starts in the biggest open part, toward the left.
    fn from(mut grid: Grid) -> Self {
        teach_if_wild(&mut grid);
        let mut scene = Self { grid, setup: default() };
        let (grid, unit, mut sizes) = (&scene.grid, scene.unit(), BTreeMap::<_, usize>::new());
        // A sample will do on a big map.
        let cells = grid.cells().step_by(1 + 2 * (grid.size().element_product() as usize >> 15));
        cells
            .clone()
            .filter_map(|cell| grid.region_for(cell, &unit))
            .for_each(|region| *sizes.entry(region).or_default() += 1);
        let biggest = sizes.into_iter().max_by_key(|&(_, size)| size).map(|(region, _)| region);
        let ideal = (grid.level_size().xy().as_ivec2() - 1) / ivec2(10, 2);
        let inside = cells.filter(|&cell| grid.region_for(cell, &unit) == biggest);
        scene.start = inside.min_by_key(|cell| cell.distance_squared(ideal)).unwrap_or(ideal);
        scene
    }
}

impl Scene {
    pub fn unit(&self) -> Unit {
        self.traveller.unit(&self.grid)
    }

    /// A clean start on another map: it keeps how the robot searches and travels, and no trip or crowd.
    pub fn on_new_map(&self, mut grid: Grid) -> Self {
        grid.set_diagonals(self.grid.diagonals());
        let fresh = Self::from(grid);
        let setup = Setup { start: fresh.start, goal: None, march: None, wanderers: 0, ..self.setup.clone() };
        Self { setup, ..fresh }
    }

    pub fn of_march(march: March) -> Self {
        Self { setup: Setup { start: ivec2(18, 0), march: Some(march), ..default() }, ..march.grid().into() }
    }

    /// Whether the other shows the same map, but for edits.
    pub fn has_map_of(&self, other: &Self) -> bool {
        let shape = |grid: &Grid| (grid.level_size(), grid.hexes(), grid.wrap());
        self.grid.version().is_same_grid(other.grid.version()) && shape(&self.grid) == shape(&other.grid)
    }

    /// The same drawing with other cells or other edges. A fence between cells that no longer touch is left out.
    pub fn reshaped(&self, hexes: Option<Hexes>, wrap: Option<Wrap>) -> Result<Self> {
        let old = &self.grid;
        let mut grid = Grid::from_levels(old.level_size(), |at| old.tile(old.cell_at(at)).unwrap_or(Tile::Wall))?;
        hexes.inspect(|&hexes| grid.set_hexes(hexes));
        grid = wrap.into_iter().try_fold(grid.with_diagonals(old.diagonals()), Grid::with_wrap)?;
        grid.set_kinds(old.cells().filter_map(|cell| Some((cell, old.kind(cell)?))))?;
        old.links().try_for_each(|link| grid.add_link(link))?;
        old.barriers().for_each(|barrier| _ = grid.add_barrier(barrier));
        teach_if_wild(&mut grid);
        Ok(Self { grid, setup: self.setup.clone() })
    }

    /// Makes its parts agree after any change: the map knows the traveller, and the robot can stand at its start.
    pub fn settle(&mut self) {
        if self.traveller != Traveller::OnFoot {
            self.setup.traveller.teach(&mut self.grid);
        }
        if self.grid.entry_cost(self.start, &self.unit()).is_none() {
            let nearest = self.grid.cells_near(self.start, 1, &self.unit()).unwrap_or_default();
            self.start = nearest.first().copied().unwrap_or(self.start);
        }
    }

    /// Says why the playground cannot show a map that a game has saved, if it cannot.
    pub fn check(grid: &Grid) -> Result<(), String> {
        if grid.bounds().min() != IVec2::ZERO {
            Err("its first cell is not 0, 0".into())
        } else if grid.locomotion().is_some() || grid.level_size().z > MOST_LEVELS {
            Err(format!("it is made of voxels, or has more than {MOST_LEVELS} levels"))
        } else {
            Ok(())
        }
    }
}
