//! The cells of a map while a reader marks them.

use std::collections::{BTreeMap, BTreeSet};

use gbfs_core::{Barrier, Grid, Hexes, TerrainKind, Tile};
use glam::{I64Vec2, IVec2};

use crate::FormatError;

/// How many cells all the shapes and levels of a file may cover between them: the biggest map, four times.
const MOST_COVERED: u64 = 4 * Grid::MAX_CELLS as u64;

/// Why a cell is as it is, as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause(pub u8);

impl Cause {
    /// Nothing has marked it.
    pub const NONE: Self = Self(0);
    /// The format's own meaning.
    pub const FORMAT: Self = Self(1);

    pub fn entry(index: usize) -> Self {
        Self(u8::try_from(index + 2).unwrap_or(u8::MAX))
    }
}

/// What something in a file makes of its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub tile: Option<Tile>,
    pub kind: Option<TerrainKind>,
    pub cause: Cause,
}

impl Mark {
    pub fn is_wall(self) -> bool {
        self.tile == Some(Tile::Wall)
    }

    pub fn is_nothing(self) -> bool {
        self.tile.is_none() && self.kind.is_none()
    }

    /// With `other` wherever this says nothing.
    pub fn or(self, other: Self) -> Self {
        let cause = if self.tile.is_some() || other.is_nothing() { self.cause } else { other.cause };
        Self { tile: self.tile.or(other.tile), kind: self.kind.or(other.kind), cause }
    }

    /// As it counts among walls, where what has a kind is floor unless it says otherwise.
    pub fn among_walls(self) -> Self {
        Self { tile: self.tile.or(self.kind.map(|_| Tile::FLOOR)), ..self }
    }
}

impl From<Tile> for Mark {
    /// By the format's own meaning.
    fn from(tile: Tile) -> Self {
        Self { tile: Some(tile), kind: None, cause: Cause::FORMAT }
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
    causes: Vec<Cause>,
    /// By their cells: those that were drawn as lines, and those that close what a shape leaves open between two centres.
    lines: BTreeMap<[[i64; 2]; 2], Cause>,
    seams: BTreeMap<[[i64; 2]; 2], Cause>,
    covered: u64,
}

impl Sheet {
    /// Floor in each of `areas`, and nothing between them.
    pub fn new(areas: &[Area]) -> Result<Self, FormatError> {
        let mut sheet = Self::blank(around(areas.iter().copied()).unwrap_or_default())?;
        areas.iter().try_for_each(|&area| sheet.add_floor(area))?;
        Ok(sheet)
    }

    /// With nothing in any cell.
    pub fn blank([first, past]: Area) -> Result<Self, FormatError> {
        let [width, height] = (past - first).to_array().map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        Grid::check_size(width, height)?;
        let (count, (kinds, lines, seams)) = ((width * height) as usize, Default::default());
        Ok(Self {
            first,
            size: past - first,
            tiles: vec![None; count],
            kinds,
            causes: vec![Cause::NONE; count],
            lines,
            seams,
            covered: 0,
        })
    }

    /// Takes an area of the sheet.
    pub fn add_floor(&mut self, [from, to]: Area) -> Result<(), FormatError> {
        self.charge((to - from).element_product() as u64)?;
        for row in (from.y..to.y).map(|y| ((y - self.first.y) * self.size.x + from.x - self.first.x) as usize) {
            self.tiles[row..][..(to.x - from.x) as usize].fill(Some(Tile::FLOOR));
        }
        Ok(())
    }

    /// That of a format that gives each cell one mark, row by row.
    pub fn of_marks(width: u32, height: u32, marks: impl Iterator<Item = Mark>) -> Result<Self, FormatError> {
        let mut sheet = Self::new(&[[I64Vec2::ZERO, I64Vec2::new(width.into(), height.into())]])?;
        marks.zip(0..sheet.tiles.len()).for_each(|(mark, index)| sheet.mark_at(index, mark));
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

    pub fn index(&self, cell: I64Vec2) -> Option<usize> {
        let cell = cell - self.first;
        (cell.cmpge(I64Vec2::ZERO).all() && cell.cmplt(self.size).all())
            .then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    pub fn is_wall(&self, cell: I64Vec2) -> bool {
        self.index(cell).is_some_and(|index| self.tiles[index] == Some(Tile::Wall))
    }

    /// A later cost or kind replaces an earlier one, but never a wall. What lies off the map is left out.
    pub fn mark(&mut self, cell: I64Vec2, mark: Mark) {
        if let Some(index) = self.index(cell) {
            self.mark_at(index, mark);
        }
    }

    fn mark_at(&mut self, index: usize, mark: Mark) {
        if let Some(Tile::Floor(old)) = self.tiles[index]
            && !mark.is_nothing()
        {
            (self.tiles[index], self.causes[index]) = (mark.tile.or(Some(Tile::Floor(old))), mark.cause);
        }
        if let Some(kind) = mark.kind {
            self.kinds.resize(self.tiles.len(), TerrainKind::default());
            self.kinds[index] = kind;
        }
    }

    /// Marks each cell but those that are set in `is_spared`, by index.
    pub fn mark_all_but(&mut self, is_spared: &[bool], mark: Mark) {
        (0..self.tiles.len()).filter(|&index| !is_spared[index]).for_each(|index| self.mark_at(index, mark));
    }

    /// Marks each cell that has no mark yet.
    pub fn mark_the_rest(&mut self, mark: Mark) {
        if !mark.is_nothing() {
            self.mark_all_but(&Vec::from_iter(self.causes.iter().map(|&cause| cause != Cause::NONE)), mark);
        }
    }

    fn border(&self, cells: [I64Vec2; 2]) -> Option<[[i64; 2]; 2]> {
        let [one, other] = cells.map(|cell| self.index(cell).map(|_| cell.to_array()));
        Some([one?.min(other?), one?.max(other?)])
    }

    pub fn add_thin_wall(&mut self, cells: [I64Vec2; 2], cause: Cause) {
        self.lines.extend(self.border(cells).map(|border| (border, cause)));
    }

    /// The same, unless one of the cells ends up as a wall.
    pub fn add_seam(&mut self, cells: [I64Vec2; 2], cause: Cause) {
        self.seams.extend(self.border(cells).map(|border| (border, cause)));
    }

    fn is_floor(&self, cell: [i64; 2]) -> bool {
        self.index(cell.into()).is_some_and(|index| matches!(self.tiles[index], Some(Tile::Floor(_))))
    }

    fn borders(&self) -> impl Iterator<Item = (&[[i64; 2]; 2], &Cause)> {
        let is_needed = |(cells, _): &(&[[i64; 2]; 2], _)| {
            cells.iter().all(|&cell| self.is_floor(cell)) && !self.lines.contains_key(*cells)
        };
        self.lines.iter().chain(self.seams.iter().filter(is_needed))
    }

    /// As barriers of the grid. Two cells that meet only at a corner have no border to close.
    pub fn thin_walls(&self, hexes: Option<Hexes>) -> impl Iterator<Item = Barrier> {
        let cells = self.borders().map(|(cells, _)| cells.map(|cell| (I64Vec2::from(cell) - self.first).as_ivec2()));
        let are_neighbours =
            move |&[a, b]: &[IVec2; 2]| hexes.map_or(a.manhattan_distance(b), |hexes| hexes.distance(a, b)) == 1;
        cells.filter(are_neighbours).map(|[one, other]| Barrier::wall(one, other))
    }

    /// How many cells end up as walls.
    pub fn walls(&self) -> usize {
        self.tiles.iter().filter(|tile| !matches!(tile, Some(Tile::Floor(_)))).count()
    }

    pub fn causes_of_walls(&self) -> BTreeSet<Cause> {
        let mut is_used = [false; 256];
        self.tiles
            .iter()
            .zip(&self.causes)
            .for_each(|(&tile, cause)| is_used[usize::from(cause.0)] |= tile == Some(Tile::Wall));
        (0..=u8::MAX)
            .filter(|&cause| is_used[usize::from(cause)])
            .map(Cause)
            .chain(self.borders().map(|(_, &cause)| cause))
            .collect()
    }

    /// What is wrong with these walls, if they were guessed.
    pub fn flaw(&self) -> Option<&'static str> {
        match self.walls() < self.tiles.len() {
            false => Some("nothing but wall"),
            true => (!self.tiles.contains(&Some(Tile::Wall)) && self.borders().next().is_none()).then_some("no wall"),
        }
    }

    /// How many walls it has that `other` lacks. If their cells differ in size, that is all of them.
    pub fn walls_beyond(&self, other: &Self) -> usize {
        if self.size != other.size {
            return self.walls();
        }
        let is_new = |&(&own, &theirs): &(&Option<Tile>, &Option<Tile>)| {
            own == Some(Tile::Wall) && matches!(theirs, Some(Tile::Floor(_)))
        };
        let is_open = |cells: &[[i64; 2]; 2]| {
            cells.iter().all(|&cell| other.is_floor(cell))
                && !other.lines.contains_key(cells)
                && !other.seams.contains_key(cells)
        };
        self.tiles.iter().zip(&other.tiles).filter(is_new).count()
            + self.borders().filter(|(cells, _)| is_open(cells)).count()
    }

    pub fn to_grid(&self, hexes: Option<Hexes>) -> Result<Grid, FormatError> {
        let index = |cell: IVec2| cell.y as usize * self.size.x as usize + cell.x as usize;
        let mut grid = Grid::from_fn(self.size.x as u32, self.size.y as u32, |cell| {
            self.tiles[index(cell)].unwrap_or(Tile::Wall)
        })?;
        hexes.into_iter().for_each(|hexes| grid.set_hexes(hexes));
        if !self.kinds.is_empty() {
            grid.set_kinds(grid.bounds().cells().zip(self.kinds.iter().copied()))?;
        }
        self.thin_walls(hexes).try_for_each(|barrier| grid.add_barrier(barrier))?;
        Ok(grid)
    }

    /// Of each cell, row by row.
    pub fn into_causes(self) -> Vec<Cause> {
        self.causes
    }
}

pub(crate) fn around(areas: impl Iterator<Item = Area>) -> Option<Area> {
    areas.reduce(|[first, past], [from, to]| [first.min(from), past.max(to)])
}
