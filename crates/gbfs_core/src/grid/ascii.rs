//! A grid typed into source code.

use super::Grid;
use crate::model::{error::GridError, tile::Tile};

impl Grid {
    /// Reads ASCII art: `.` is floor, `#` or `@` a wall, and `1` to `9` the cost to enter.
    ///
    /// The first line is row 0. Blank lines and the spaces around a row are skipped, so a string
    /// literal can be indented. For files, in any encoding or with a legend, use `gbfs_formats`.
    ///
    /// ```
    /// use gbfs_core::{Grid, Tile, ivec2};
    ///
    /// let grid = Grid::from_ascii("
    ///     ..#
    ///     .5.
    /// ")?;
    /// assert_eq!(grid.tile(ivec2(1, 1)), Some(Tile::Floor(5)));
    /// # Ok::<(), gbfs_core::GridError>(())
    /// ```
    pub fn from_ascii(art: &str) -> Result<Self, GridError> {
        let rows = || art.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty());
        let width = rows().next().map_or(0, |(text, _)| text.trim().chars().count());
        let [columns, height] = [width, rows().count()].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        Self::check_size(columns, height)?;

        let mut tiles = Vec::new();
        for (text, line) in rows() {
            let indent = text.chars().take_while(|symbol| symbol.is_whitespace()).count();
            let row_start = tiles.len();
            for (symbol, column) in text.trim().chars().zip(indent + 1..) {
                tiles.push(Tile::from_symbol(symbol).ok_or(GridError::Symbol { line, column, symbol })?);
            }
            let found = tiles.len() - row_start;
            if found != width {
                return Err(GridError::Ragged { line, found, expected: width });
            }
        }
        Self::from_fn(columns, height, |cell| tiles[cell.y as usize * width + cell.x as usize])
    }
}
