//! What a file gives.

use gbfs_core::{Grid, GridLayout, IVec2};

/// A map that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// Its cells. Row 0 is the top one, as in the file.
    pub grid: Grid,
    /// For Tiled and LDtk, where the cells are drawn, in pixels and with y up. The map's lower left corner is at the
    /// origin, unless it was asked for [at its world position](crate::MapOptions::at_world_position).
    pub layout: Option<GridLayout>,
    /// The file's own coordinates of cell (0, 0). They are zero but in an infinite Tiled map or a world, which counts
    /// from the corner of its first map or the chosen level.
    pub first_cell: IVec2,
    /// In words, what was taken for walls.
    pub wall_rule: String,
    /// What may not be as the file's author meant it. Show these to the user.
    pub warnings: Vec<String>,
}

impl Map {
    pub(crate) fn new(grid: Grid, wall_rule: impl ToString) -> Self {
        Self { grid, layout: None, first_cell: IVec2::ZERO, wall_rule: wall_rule.to_string(), warnings: Vec::new() }
    }
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        Self::new(grid, "the grid's own")
    }
}
