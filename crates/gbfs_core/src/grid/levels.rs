//! Maps with levels, and maps that wrap.

use std::sync::Arc;

use glam::{IVec2, IVec3, UVec3};

use super::{Grid, bounds::draft, layer::Layer};
use crate::{
    geometry::{
        hex::Hexes,
        layout::GridLayout,
        limits::MAX_SIDE,
        topology::{Topology, Wrap},
    },
    map::board::Board,
    model::{error::GridError, tile::Tile},
};

/// With fewer cells from seam to seam, a cell would be its own neighbour, or have another on both sides.
const SHORTEST_PERIOD: i32 = 3;

impl Grid {
    /// Creates a grid with `size.z` levels of one size, by calling `tile_at` for each column, row and level.
    ///
    /// Join the levels with [`Link`](crate::Link)s, of which there may be any number. Each cell of any level is still named by
    /// an `IVec2`: get that from [`Grid::cell_at`], and its column, row and level from [`Grid::position_of`].
    ///
    /// ```
    /// use gbfs_core::{Grid, Link, Tile, ivec3, uvec3};
    ///
    /// let mut mine = Grid::from_levels(uvec3(8, 8, 3), |_| Tile::FLOOR)?;
    /// let [top, bottom] = [0, 1].map(|level| mine.cell_at(ivec3(4, 0, level)));
    /// mine.add_link(Link::two_way(top, bottom, 2))?;
    ///
    /// let path = mine.find_path(mine.cell_at(ivec3(0, 0, 0)), mine.cell_at(ivec3(0, 0, 1)))?;
    /// assert_eq!((path.cost(), mine.position_of(path.end()).z), (10.into(), 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_levels(size: UVec3, tile_at: impl FnMut(IVec3) -> Tile) -> Result<Self, GridError> {
        draft_levels(size, tile_at).map(Self::from_draft)
    }

    /// The columns and rows of one level, and the number of levels.
    pub fn level_size(&self) -> UVec3 {
        self.topology().size().as_uvec3()
    }

    /// The cell at a column, row and level. If the map has none there, it is a cell that is off the map.
    ///
    /// Where the map [wraps](Grid::with_wrap), any column or row is on it.
    pub fn cell_at(&self, position: IVec3) -> IVec2 {
        let topology = self.topology();
        topology.cell(topology.wrapped(topology.first.min, position.truncate()).extend(position.z))
    }

    /// The column, row and level of a cell. On a map with one level, they are its x, its y and 0.
    pub fn position_of(&self, cell: IVec2) -> IVec3 {
        self.topology().position(cell)
    }

    /// Every cell of the map, level by level and row by row.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> + Clone + use<> {
        let topology = self.topology();
        (0..topology.levels).flat_map(move |level| topology.first.moved(topology.shift_of(level)).cells())
    }

    /// Which edges of the map are joined, if any.
    pub fn wrap(&self) -> Option<Wrap> {
        self.topology().wrap
    }

    /// Joins opposite edges of the map, so that paths, ranges, fields, sight and agents cross the seam.
    ///
    /// A path takes a step over the seam as a [link](crate::Travel::Link) that costs what the step does. The map must be at least
    /// 3 cells from seam to seam, and an even number if those are staggered lines of hexes. It takes a pass over the map.
    ///
    /// ```
    /// use gbfs_core::{Grid, Wrap, ivec2};
    ///
    /// let globe = Grid::from_ascii("..#..")?.with_wrap(Wrap::X)?;
    /// assert_eq!(globe.find_path(ivec2(1, 0), ivec2(3, 0))?.cells(), [1, 0, 4, 3].map(|x| ivec2(x, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_wrap(mut self, wrap: Wrap) -> Result<Self, GridError> {
        let topology = self.topology().with_wrap(Some(wrap));
        if self.wrap().is_some_and(|old| old != wrap) {
            return Err(GridError::FixedShape);
        }
        check_wrap(topology, self.hexes())?;
        self.replacing_obstacles(|grid| {
            let mut board = Arc::unwrap_or_clone(grid.base.board.clone());
            board.topology = topology;
            grid.base = Layer::new(board);
            grid.rules_changed();
        });
        Ok(self)
    }

    /// `layout`, with the hexes and the levels of this grid. The plugin's `GridMap` sees to that by itself.
    pub fn fit_layout(&self, layout: GridLayout) -> GridLayout {
        layout.with_shape(self.hexes(), self.topology())
    }

    #[inline]
    pub(crate) fn topology(&self) -> Topology {
        self.base.board.topology
    }
}

pub(super) fn check_wrap(topology: Topology, hexes: Option<Hexes>) -> Result<(), GridError> {
    let is_short = topology.period().to_array().into_iter().any(|period| (1..SHORTEST_PERIOD).contains(&period));
    if is_short || !topology.suits(hexes) { Err(GridError::Wrap(topology.first.size().as_uvec2())) } else { Ok(()) }
}

pub(super) fn topology_of(size: UVec3) -> Result<Topology, GridError> {
    let topology = (size.min_element() > 0 && size.max_element() <= MAX_SIDE).then(|| Topology::of_levels(size));
    let fits = |topology: &Topology| {
        let sheet = topology.sheet().size().as_uvec2();
        Grid::check_size(sheet.x, sheet.y).is_ok()
    };
    topology.filter(fits).ok_or(GridError::Levels(size))
}

pub(super) fn draft_levels(size: UVec3, mut tile_at: impl FnMut(IVec3) -> Tile) -> Result<Board, GridError> {
    let topology = topology_of(size)?;
    let tile_at = |cell| {
        Some(topology.position(cell))
            .filter(|position| topology.first.contains(position.truncate()))
            .map_or(Tile::Wall, &mut tile_at)
    };
    let mut draft = draft(topology.sheet(), tile_at)?;
    draft.topology = topology;
    Ok(draft)
}
