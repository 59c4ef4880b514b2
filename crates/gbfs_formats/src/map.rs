//! What a file gives.

use gbfs_core::{Grid, GridLayout, IVec2, Tile};

use crate::sheet::Cause;

/// A map that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// Its cells. Row 0 is the top one, as in the file.
    pub grid: Grid,
    /// For Tiled and LDtk, where the cells are drawn, in pixels and with y up. The map's lower left corner is at the
    /// origin, unless the options say otherwise.
    pub layout: Option<GridLayout>,
    /// The file's own coordinates of cell (0, 0). They are zero but in an infinite Tiled map or a world, which counts
    /// from the corner of its first map or the chosen level.
    pub first_cell: IVec2,
    /// In words, what was taken for walls.
    pub wall_rule: String,
    /// What may not be as the file's author meant it. Show these to the user.
    pub warnings: Vec<String>,
    /// Of each cell, row by row, and the name of each.
    pub(crate) causes: Vec<Cause>,
    pub(crate) cause_names: Vec<String>,
}

impl Map {
    /// In words, what in the file has made a wall of `cell`. `None` if it is no wall.
    pub fn wall_cause(&self, cell: IVec2) -> Option<&str> {
        let index = self
            .grid
            .tile(cell)
            .filter(|&tile| tile == Tile::Wall)
            .map(|_| cell.y * self.grid.size().x as i32 + cell.x)?;
        let named = self.causes.get(index as usize).and_then(|cause| self.cause_names.get(usize::from(cause.0)));
        Some(named.unwrap_or(&self.wall_rule))
    }
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        let (wall_rule, (warnings, causes, cause_names)) = ("the grid's own".into(), Default::default());
        Self { grid, layout: None, first_cell: IVec2::ZERO, wall_rule, warnings, causes, cause_names }
    }
}
