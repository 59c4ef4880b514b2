//! The cells of a map while a reader marks them.

use std::collections::BTreeSet;

use gbfs_core::{Barrier, Grid, Hexes, TerrainKind, Tile};
use glam::{I64Vec2, IVec2};

use crate::FormatError;

/// How many cells all the shapes and levels of a file may cover between them: the biggest map, four times.
const MOST_COVERED: u64 = 4 * Grid::MAX_CELLS as u64;

/// What something in a file makes of its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub tile: Option<Tile>,
    pub kind: Option<TerrainKind>,
}

impl Mark {
    pub const WALL: Self = Self { tile: Some(Tile::Wall), kind: None };

    /// With `other` wherever this says nothing.
    pub fn or(self, other: Self) -> Self {
        Self { tile: self.tile.or(other.tile), kind: self.kind.or(other.kind) }
    }

    /// As it counts among walls, where what has a kind is floor unless it says otherwise.
    pub fn among_walls(self) -> Self {
        self.or(self.kind.map(|_| Tile::FLOOR).into())
    }
}

impl From<Option<Tile>> for Mark {
    fn from(tile: Option<Tile>) -> Self {
        Self { tile, kind: None }
    }
}

/// A rectangle of cells in a file's own coordinates: its first cell, and the one past its last.
pub(crate) type Area = [I64Vec2; 2];

#[derive(Clone)]
pub(crate) struct Sheet {
    pub first: I64Vec2,
    pub size: I64Vec2,
    /// `None` lies between levels, and ends up as a wall.
    tiles: Vec<Option<Tile>>,
    /// Empty until a kind is marked.
    kinds: Vec<TerrainKind>,
    thin_walls: BTreeSet<[[i64; 2]; 2]>,
    covered: u64,
}

impl Sheet {
    /// Floor in each of `areas`, and nothing between them.
    pub fn new(areas: &[Area]) -> Result<Self, FormatError> {
        let [first, past] = around(areas.iter().copied()).unwrap_or_default();
        let [width, height] = (past - first).to_array().map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        Grid::check_size(width, height)?;
        let tiles = vec![None; (width * height) as usize];
        let mut sheet =
            Self { first, size: past - first, tiles, kinds: Vec::new(), thin_walls: BTreeSet::new(), covered: 0 };
        for &[from, to] in areas {
            sheet.charge((to - from).element_product() as u64)?;
            for row in (from.y..to.y).map(|y| ((y - first.y) * sheet.size.x + from.x - first.x) as usize) {
                sheet.tiles[row..][..(to.x - from.x) as usize].fill(Some(Tile::FLOOR));
            }
        }
        Ok(sheet)
    }

    /// Counts work on this many cells against the limit.
    pub fn charge(&mut self, cells: u64) -> Result<(), FormatError> {
        self.covered = self.covered.saturating_add(cells);
        match self.covered {
            ..=MOST_COVERED => Ok(()),
            _ => Err(FormatError::Limit(format!("its levels and shapes may cover {MOST_COVERED} cells between them"))),
        }
    }

    /// Charges for the cells of `area` that lie on the sheet, `weight` times each, and lists them.
    pub fn cover(
        &mut self,
        [from, to]: Area,
        weight: u64,
    ) -> Result<impl Iterator<Item = I64Vec2> + use<>, FormatError> {
        let [from, to] = [from, to].map(|corner| corner.clamp(self.first, self.first + self.size));
        self.charge((to - from).max(I64Vec2::ZERO).element_product() as u64 * weight)?;
        Ok((from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| I64Vec2::new(x, y))))
    }

    fn index(&self, cell: I64Vec2) -> Option<usize> {
        let cell = cell - self.first;
        (cell.cmpge(I64Vec2::ZERO).all() && cell.cmplt(self.size).all())
            .then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    pub fn is_wall(&self, cell: I64Vec2) -> bool {
        self.index(cell).is_some_and(|index| self.tiles[index] == Some(Tile::Wall))
    }

    /// A later cost or kind replaces an earlier one, but never a wall. What lies off the map is left out.
    pub fn mark(&mut self, cell: I64Vec2, mark: Mark) {
        let Some(index) = self.index(cell) else { return };
        if let Some(Tile::Floor(_)) = self.tiles[index] {
            self.tiles[index] = mark.tile.or(self.tiles[index]);
        }
        if let Some(kind) = mark.kind {
            self.kinds.resize(self.tiles.len(), TerrainKind::default());
            self.kinds[index] = kind;
        }
    }

    pub fn add_thin_wall(&mut self, cells: [I64Vec2; 2]) {
        if cells.iter().all(|&cell| self.index(cell).is_some()) {
            self.thin_walls.insert(cells.map(Into::into));
        }
    }

    /// How many walls have been marked, thin ones too.
    pub fn walls(&self) -> usize {
        self.tiles.iter().filter(|&&tile| tile == Some(Tile::Wall)).count() + self.thin_walls.len()
    }

    /// What is wrong with these walls, if they were guessed.
    pub fn flaw(&self) -> Option<&'static str> {
        match self.tiles.iter().any(|tile| matches!(tile, Some(Tile::Floor(_)))) {
            false => Some("nothing but wall"),
            true => (self.walls() == 0).then_some("no wall"),
        }
    }

    /// How many cells are walls in `other`, and not here.
    pub fn lacks_from(&self, other: &Self) -> usize {
        let is_missing = |&(own, theirs): &(&Option<Tile>, &Option<Tile>)| *theirs == Some(Tile::Wall) && own != theirs;
        self.tiles.iter().zip(&other.tiles).filter(is_missing).count()
    }

    pub fn into_grid(self, hexes: Option<Hexes>) -> Result<Grid, FormatError> {
        let index = |cell: IVec2| cell.y as usize * self.size.x as usize + cell.x as usize;
        let mut grid = Grid::from_fn(self.size.x as u32, self.size.y as u32, |cell| {
            self.tiles[index(cell)].unwrap_or(Tile::Wall)
        })?;
        hexes.into_iter().for_each(|hexes| grid.set_hexes(hexes));
        if !self.kinds.is_empty() {
            grid.set_kinds(grid.bounds().cells().zip(self.kinds))?;
        }
        for cells in self.thin_walls {
            let [one, other] = cells.map(|cell| (I64Vec2::from(cell) - self.first).as_ivec2());
            // Two cells that meet only at a corner are refused, and have no border to close.
            _ = grid.add_barrier(Barrier::wall(one, other));
        }
        Ok(grid)
    }
}

/// The grid of a format that gives each cell one mark.
pub(crate) fn grid_of(width: u32, height: u32, mark_at: impl Fn(usize) -> Mark) -> Result<Grid, FormatError> {
    let mark = |cell: IVec2| mark_at(cell.y as usize * width as usize + cell.x as usize);
    let mut kinds = Vec::new();
    let mut grid = Grid::from_fn(width, height, |cell| {
        let Mark { tile, kind } = mark(cell);
        kinds.extend(kind.map(|kind| (cell, kind)));
        tile.unwrap_or(Tile::FLOOR)
    })?;
    grid.set_kinds(kinds)?;
    Ok(grid)
}

pub(crate) fn around(areas: impl Iterator<Item = Area>) -> Option<Area> {
    areas.reduce(|[first, past], [from, to]| [first.min(from), past.max(to)])
}
