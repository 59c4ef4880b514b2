//! The map.

mod ascii;
mod barriers;
mod bounds;
mod classes;
mod edit;
pub(crate) mod guide;
pub(crate) mod layer;
mod levels;
mod obstacles;
mod opacity;
mod overlays;
mod portals;
pub(crate) mod prepared;
#[cfg(feature = "serde")]
mod save;
mod versions;
mod voxels;

use std::{collections::BTreeMap, fmt, sync::Arc};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, UVec2, uvec2};

use self::{layer::Layer, obstacles::Obstacles, overlays::Overlays, prepared::Prepared};
use crate::{
    geometry::{
        cost::Cost,
        hex::Hexes,
        limits::{MAX_CELLS, MAX_CLASSES, MAX_COORDINATE, MAX_PORTALS, MAX_SIDE},
        rect::CellRect,
        rule::Diagonals,
    },
    map::{
        board::Board,
        history::{Change, History, Version},
        paged::{OVERLAP, Paged},
        regions::Region,
        view::View,
    },
    model::{
        class::{ClassRules, TerrainKind},
        error::{GridError, Refusal},
        link::Link,
        portal::{FloorId, Portal},
        tile::Tile,
        unit::Unit,
    },
};

/// A rectangular map of walls and walkable cells, together with the rules for moving across it.
///
/// A cell is an [`IVec2`] in which x is the column and y is the row. They start at (0, 0) unless you move the
/// [bounds](Grid::set_bounds). Edits take effect immediately, so every query sees the current map and there is nothing
/// to rebuild. A clone is cheap, since it shares its memory with the original until one of them is edited.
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
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Grid {
    /// The map as a unit of size 1 with no class sees it.
    pub(crate) base: Layer,
    /// The same for each class and each prepared size. They are in the order of size, and then of class.
    prepared: Vec<Prepared>,
    /// By index. Empty while all are the default.
    kinds: Arc<Paged<TerrainKind, { 4096 + OVERLAP }>>,
    classes: BTreeMap<u8, ClassRules>,
    /// For each class that has had one, by index.
    overlays: BTreeMap<u8, Arc<Overlays>>,
    floor: Option<FloorId>,
    /// In the order of their ends.
    portals: Vec<Portal>,
    obstacles: Arc<Obstacles>,
    history: History,
}

impl Grid {
    /// The longest side that a grid can have.
    pub const MAX_SIDE: u32 = MAX_SIDE;
    /// The most cells that a grid can have: 8192 x 8192.
    pub const MAX_CELLS: u32 = MAX_CELLS;
    /// How far from zero a cell's coordinates may be.
    pub const MAX_COORDINATE: i32 = MAX_COORDINATE;
    /// The most [classes](Grid::set_class) that a grid can have.
    pub const MAX_CLASSES: usize = MAX_CLASSES;
    /// The most [portals](Grid::add_portal) that a grid can hold.
    pub const MAX_PORTALS: usize = MAX_PORTALS;

    /// Creates a grid in which every cell is walkable and costs 1.
    pub fn new(width: u32, height: u32) -> Result<Self, GridError> {
        Self::from_fn(width, height, |_| Tile::FLOOR)
    }

    /// Creates a grid by calling `tile_at` for each cell, row by row.
    pub fn from_fn(width: u32, height: u32, tile_at: impl FnMut(IVec2) -> Tile) -> Result<Self, GridError> {
        Self::check_size(width, height)?;
        Self::from_bounds(CellRect::new(IVec2::ZERO, uvec2(width, height).as_ivec2() - 1), tile_at)
    }

    fn from_draft(draft: Board) -> Self {
        Self {
            history: History::new(draft.digest()),
            base: Layer::new(draft),
            prepared: Vec::new(),
            kinds: Arc::default(),
            classes: BTreeMap::new(),
            overlays: BTreeMap::new(),
            floor: None,
            portals: Vec::new(),
            obstacles: Arc::default(),
        }
    }

    /// Checks that a grid of this size is allowed, so that a map loader can fail before it allocates memory.
    pub fn check_size(width: u32, height: u32) -> Result<(), GridError> {
        let sides = 1..=Self::MAX_SIDE;
        if sides.contains(&width) && sides.contains(&height) && width * height <= Self::MAX_CELLS {
            Ok(())
        } else {
            Err(GridError::Size(uvec2(width, height)))
        }
    }

    /// Returns the number of columns and rows. With [levels](Grid::from_levels), it spans them all, laid side by side.
    pub fn size(&self) -> UVec2 {
        self.bounds().size().as_uvec2()
    }

    /// The rectangle around all cells.
    pub fn bounds(&self) -> CellRect {
        self.base.board.bounds()
    }

    /// Whether `cell` is on the map.
    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.base.board.contains(cell)
    }

    /// Returns the tile at `cell`, ignoring any obstacle on it, or `None` outside the map.
    pub fn tile(&self, cell: IVec2) -> Option<Tile> {
        let tile =
            || if self.base.board.is_wall_tile(cell) { Tile::Wall } else { Tile::Floor(self.base.board.cost(cell)) };
        self.contains(cell).then(tile)
    }

    /// Whether `cell` is walkable: it is on the map, is not a wall and has no obstacle on it.
    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        View::plain(&self.base.board).fits(cell)
    }

    /// Returns the cost for `unit` of a non-diagonal step onto `anchor`, or `None` if the unit does not fit there.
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

    /// Returns how the hexagonal cells are arranged, or `None` if the cells are squares.
    pub fn hexes(&self) -> Option<Hexes> {
        self.base.board.hexes
    }

    /// Returns the rule for when a diagonal step is allowed.
    pub fn diagonals(&self) -> Diagonals {
        self.base.board.rule
    }

    /// The cost of a diagonal step onto plain floor.
    pub fn diagonal_cost(&self) -> Cost {
        Cost(self.base.board.diagonal_price)
    }

    /// Every link. A two-way link comes as two one-way links.
    pub fn links(&self) -> impl Iterator<Item = Link> + '_ {
        self.base.board.links.iter()
    }

    /// The link that leads from `entrance` to `exit`, if there is one.
    pub fn link(&self, entrance: IVec2, exit: IVec2) -> Option<Link> {
        self.base.board.links.get(entrance, exit)
    }

    /// Returns the region (connected component) that `cell` belongs to, or `None` if the cell is not walkable.
    #[inline]
    pub fn region(&self, cell: IVec2) -> Option<Region> {
        self.is_open(cell).then(|| self.base.regions.of(cell))
    }

    /// Returns the region of `anchor` for the class of `unit`, or `None` if the unit does not fit there.
    ///
    /// The unit's size is also taken into account once the grid is [prepared](Grid::prepare_for) for it. The result is
    /// always `None` for a unit whose mask opens walls.
    pub fn region_for(&self, anchor: IVec2, unit: &Unit) -> Option<Region> {
        self.view(unit).ok().filter(|view| view.fits(anchor))?;
        Some(self.regions_for(unit)?.of(anchor))
    }

    /// Whether both cells are walkable and in the same region. This is a lookup, not a search.
    ///
    /// Regions are computed for the default [`Unit`], and treat links and one-way steps as two-way. So `true` does not
    /// guarantee a path for a bigger unit, for a mask with extra walls, or on a map with one-way moves.
    #[inline]
    pub fn connected(&self, a: IVec2, b: IVec2) -> bool {
        self.region(a).is_some_and(|region| Some(region) == self.region(b))
    }

    /// Returns a value that identifies the grid's current state. Every edit that changes something gives a new one.
    #[inline]
    pub fn version(&self) -> Version {
        self.history.version()
    }

    /// Returns the changes made since `version`, oldest first.
    ///
    /// `None` means that anything may have changed. That happens if `version` is from another grid, if the rules, a
    /// class or the bounds have changed, or if there were more changes than the grid remembers (one for every 16 cells,
    /// from 1,024 to 16,384).
    pub fn changes_since(&self, version: Version) -> Option<impl ExactSizeIterator<Item = Change> + Clone + '_> {
        self.history.since(version)
    }

    #[inline]
    pub(crate) fn view<'a>(&'a self, unit: &'a Unit) -> Result<View<'a>, Refusal> {
        Ok(View::new(self.layers_for(unit)?.map(|layer| &*layer.board), unit))
    }
}

impl PartialEq for Grid {
    /// Compares the maps and their rules. Obstacles, the guide and the costs beneath walls play no part.
    fn eq(&self, other: &Self) -> bool {
        let rules = |grid: &Self| {
            (grid.topology(), grid.hexes(), grid.diagonals(), grid.diagonal_cost(), grid.floor, grid.locomotion())
        };
        let holds = |grid: &Self, cell| {
            (
                grid.tile(cell),
                grid.kind(cell),
                grid.base.board.edges(cell),
                grid.opacity(cell),
                grid.block(grid.position_of(cell)),
            )
        };
        rules(self) == rules(other)
            && (&self.base.board.links, &self.portals, &self.classes)
                == (&other.base.board.links, &other.portals, &other.classes)
            && self.bounds().cells().all(|cell| holds(self, cell) == holds(other, cell))
            && self.overlays.keys().chain(other.overlays.keys()).all(|&class| {
                self.bounds().cells().all(|cell| self.overlay_at(class, cell) == other.overlay_at(class, cell))
            })
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("size", &self.size()).field("diagonals", &self.diagonals()).finish_non_exhaustive()
    }
}
