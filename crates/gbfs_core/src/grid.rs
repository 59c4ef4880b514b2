//! The map.

mod ascii;
mod edit;
mod guide;
mod obstacles;
#[cfg(feature = "serde")]
mod save;

use std::{collections::BTreeMap, fmt, sync::Arc};

use glam::{IVec2, UVec2, uvec2};

use crate::{
    geometry::{
        cost::Cost,
        limits::{MAX_CELLS, MAX_SIDE},
        rect::CellRect,
        rule::Diagonals,
    },
    guide::GuideKeeper,
    map::{
        board::Board,
        costs::Costs,
        history::{Change, History, Version},
        plane::Plane,
        regions::{Region, Regions},
        view::View,
    },
    model::{
        error::{GridError, Refusal},
        link::Link,
        tile::Tile,
        unit::Unit,
    },
};

/// A rectangle of walls and floor, with the rules for moving over it.
///
/// A cell is an [`IVec2`]: x is the column and y the row, from (0, 0). Edits apply at once, and every
/// query answers for the map as it is then.
///
/// ```
/// use gbfs_core::{Grid, Tile, ivec2};
///
/// let mut grid = Grid::new(8, 8)?;
/// grid.set_tile(ivec2(3, 3), Tile::Wall)?;
/// let path = grid.find_path(ivec2(0, 3), ivec2(7, 3))?;
/// assert!(path.cells().into_iter().all(|cell| grid.is_open(cell)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    /// Shared with paused searches, and copied by the first edit while one is.
    pub(crate) board: Arc<Board>,
    pub(crate) regions: Regions,
    pub(crate) guide: GuideKeeper,
    /// How many obstacles stand on each cell that has any.
    obstacles: BTreeMap<[i32; 2], u32>,
    history: History,
}

impl Grid {
    /// The longest side that a grid can have.
    pub const MAX_SIDE: u32 = MAX_SIDE;
    /// The most cells that a grid can have: 8192 x 8192.
    pub const MAX_CELLS: u32 = MAX_CELLS;

    /// A grid of nothing but floor.
    pub fn new(width: u32, height: u32) -> Result<Self, GridError> {
        Self::from_fn(width, height, |_| Tile::FLOOR)
    }

    /// A grid that asks `tile_at` for each cell, row by row.
    pub fn from_fn(width: u32, height: u32, mut tile_at: impl FnMut(IVec2) -> Tile) -> Result<Self, GridError> {
        Self::check_size(width, height)?;
        let size = uvec2(width, height).as_ivec2();
        let mut costs = Vec::with_capacity(size.element_product() as usize);
        for cell in CellRect::new(IVec2::ZERO, size - 1).cells() {
            costs.push(match tile_at(cell) {
                Tile::Wall => 0,
                Tile::Floor(0) => return Err(GridError::ZeroCost(cell)),
                Tile::Floor(cost) => cost,
            });
        }
        Ok(Self::from_costs(size, costs))
    }

    /// Takes a cost for each cell, where 0 stands for a wall.
    fn from_costs(size: IVec2, costs: Vec<u8>) -> Self {
        let walls = Plane::from_fn(size, |index| costs[index] == 0);
        Self::from_board(Board::new(size, walls, Costs::from_cells(costs)))
    }

    fn from_board(board: Board) -> Self {
        Self {
            regions: Regions::new(&board),
            board: Arc::new(board),
            guide: GuideKeeper::default(),
            obstacles: BTreeMap::new(),
            history: History::default(),
        }
    }

    /// Says whether a grid of this size is possible, so that a reader can refuse before it allocates.
    pub fn check_size(width: u32, height: u32) -> Result<(), GridError> {
        let sides = 1..=Self::MAX_SIDE;
        if sides.contains(&width) && sides.contains(&height) && width * height <= Self::MAX_CELLS {
            Ok(())
        } else {
            Err(GridError::Size(uvec2(width, height)))
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.board.size.as_uvec2()
    }

    /// The rectangle of all cells.
    pub fn bounds(&self) -> CellRect {
        self.board.bounds()
    }

    /// Whether `cell` is on the map.
    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.board.contains(cell)
    }

    /// What `cell` holds, beneath any obstacle. `None` outside the map.
    pub fn tile(&self, cell: IVec2) -> Option<Tile> {
        let tile = || if self.board.is_wall_tile(cell) { Tile::Wall } else { Tile::Floor(self.board.cost(cell)) };
        self.contains(cell).then(tile)
    }

    /// Whether `cell` is floor with no obstacle on it.
    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        View::plain(&self.board).fits(cell)
    }

    /// What `unit` pays for a straight step to `anchor`, or `None` if it does not fit there.
    pub fn entry_cost(&self, anchor: IVec2, unit: &Unit) -> Option<u32> {
        let view = self.view(unit).ok().filter(|view| view.fits(anchor))?;
        Some(view.cost(anchor) as u32)
    }

    /// The cells that `unit` can reach from `cell` with one step or link, and the cost of each.
    ///
    /// Steps come first, in this order: +x, +x+y, +y, -x+y, -x, -x-y, -y, +x-y.
    pub fn neighbours(&self, cell: IVec2, unit: &Unit) -> Vec<(IVec2, Cost)> {
        let mut found = Vec::with_capacity(8);
        if let Some(view) = self.view(unit).ok().filter(|view| view.fits(cell)) {
            view.moves_from(cell, |next| found.push((next.cell, Cost(next.price))));
        }
        found
    }

    /// When a diagonal step is allowed.
    pub fn diagonals(&self) -> Diagonals {
        self.board.rule
    }

    /// The cost of a diagonal step onto plain floor.
    pub fn diagonal_cost(&self) -> Cost {
        Cost(self.board.diagonal_price)
    }

    /// Every link. A two-way link comes as two one-way links.
    pub fn links(&self) -> impl Iterator<Item = Link> + '_ {
        self.board.links.iter()
    }

    /// The link that leads from `entrance` to `exit`, if there is one.
    pub fn link(&self, entrance: IVec2, exit: IVec2) -> Option<Link> {
        self.board.links.get(entrance, exit)
    }

    /// The region that `cell` belongs to, or `None` if it is not open.
    #[inline]
    pub fn region(&self, cell: IVec2) -> Option<Region> {
        self.is_open(cell).then(|| self.regions.of(cell))
    }

    /// Whether both cells are open and in one region. It takes no search.
    ///
    /// Regions are those of the default [`Unit`], and count every link as two-way. So with a bigger
    /// unit, extra walls or a one-way link, `true` does not promise a path.
    #[inline]
    pub fn connected(&self, a: IVec2, b: IVec2) -> bool {
        self.region(a).is_some_and(|region| Some(region) == self.region(b))
    }

    /// The grid's present state. Every edit that changes something gives a new one.
    #[inline]
    pub fn version(&self) -> Version {
        self.history.version()
    }

    /// What has changed since `version`, oldest first.
    ///
    /// `None` means that anything may have: that was another grid, the rules have changed, or there
    /// have been more than 1024 changes.
    pub fn changes_since(&self, version: Version) -> Option<impl Iterator<Item = Change> + Clone + '_> {
        self.history.since(version)
    }

    #[inline]
    pub(crate) fn view<'a>(&'a self, unit: &'a Unit) -> Result<View<'a>, Refusal> {
        unit.check(self.bounds())?;
        Ok(View::new(&self.board, unit))
    }
}

impl PartialEq for Grid {
    /// Compares tiles, rules and links, and not obstacles, the guide or the costs beneath walls.
    fn eq(&self, other: &Self) -> bool {
        self.size() == other.size()
            && self.diagonals() == other.diagonals()
            && self.diagonal_cost() == other.diagonal_cost()
            && self.board.links == other.board.links
            && self.bounds().cells().all(|cell| self.tile(cell) == other.tile(cell))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("size", &self.size()).field("diagonals", &self.diagonals()).finish_non_exhaustive()
    }
}
