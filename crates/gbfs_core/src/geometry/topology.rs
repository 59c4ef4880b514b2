//! Levels, and maps that wrap.
//!
//! A grid keeps its levels side by side in one sheet of cells, with a gutter of wall between them. So whatever works on a
//! flat map works on levels, and only distances have to know where a cell really is.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, IVec3, U16Vec2, UVec3, ivec2};

use super::{hex::Hexes, rect::CellRect};

/// The least width of a gutter. One cell of it lies on each side of a level.
const GUTTER: i32 = 2;

/// Which edges of a map are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
pub enum Wrap {
    /// The last column lies beside the first, as on a globe.
    X,
    /// The last row lies beside the first.
    Y,
    /// Both, as on a torus.
    Both,
}

/// The default stands for no map, and measures as a flat one does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
pub(crate) struct Topology {
    /// The cells of level 0.
    pub first: CellRect,
    pub levels: i32,
    /// How many levels lie in one row of the sheet.
    per_row: i32,
    pub wrap: Option<Wrap>,
}

/// As much of a [`Topology`] as it takes to compare two areas across a seam, in a few bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Period {
    cells: U16Vec2,
    has_levels: bool,
}

impl Period {
    pub const NONE: Self = Self { cells: U16Vec2::ZERO, has_levels: false };

    /// The copy of `other` that lies nearest to `area`. One on another level has no copies here.
    pub fn nearest_copy(self, area: CellRect, other: CellRect) -> CellRect {
        let (period, twice_apart) = (self.cells.as_ivec2(), area.min + area.max - other.min - other.max);
        let place = |area: CellRect| (area.min + 1) / pitch_of(period) * i32::from(self.has_levels);
        let is_nearer = twice_apart.abs().cmpgt(period) & place(area).cmpeq(place(other));
        other.moved(IVec2::select(is_nearer, period * twice_apart.signum(), IVec2::ZERO))
    }
}

impl From<Topology> for Period {
    fn from(topology: Topology) -> Self {
        Self { cells: topology.period().as_u16vec2(), has_levels: topology.has_levels() }
    }
}

/// From one level of this size to the next in the sheet. It is even, so that hexes are staggered alike on all.
#[inline]
fn pitch_of(size: IVec2) -> IVec2 {
    (size + GUTTER + 1) & !1
}

/// Some cells by where they really are: a rectangle as on level 0, on each of a range of levels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Volume {
    area: CellRect,
    lowest: i32,
    highest: i32,
}

impl Volume {
    pub fn union(self, other: Self) -> Self {
        Self {
            area: self.area.union(other.area),
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
        }
    }
}

impl Topology {
    pub fn flat(bounds: CellRect) -> Self {
        Self { first: bounds, levels: 1, per_row: 1, wrap: None }
    }

    /// In a sheet that is about square. Each side must be from 1 to that of the longest map.
    pub fn of_levels(size: UVec3) -> Self {
        let size = size.as_ivec3();
        let mut new = Self { levels: size.z, ..Self::flat(CellRect::new(IVec2::ZERO, size.truncate() - 1)) };
        new.per_row = (size.z * new.pitch().y / new.pitch().x).isqrt().clamp(1, size.z);
        new
    }

    pub fn with_wrap(self, wrap: Option<Wrap>) -> Self {
        Self { wrap, ..self }
    }

    #[inline]
    fn pitch(self) -> IVec2 {
        pitch_of(self.first.size())
    }

    pub fn sheet(self) -> CellRect {
        let last = ivec2(self.per_row - 1, (self.levels - 1) / self.per_row);
        CellRect { min: self.first.min, max: self.first.max + last * self.pitch() }
    }

    #[inline]
    pub fn has_levels(self) -> bool {
        self.levels > 1
    }

    #[inline]
    pub fn is_flat(self) -> bool {
        !self.has_levels() && self.wrap.is_none()
    }

    /// Of one level, with the number of levels.
    pub fn size(self) -> IVec3 {
        self.first.size().extend(self.levels)
    }

    /// From the cells of level 0 to those of another.
    #[inline]
    pub fn shift_of(self, level: i32) -> IVec2 {
        if self.has_levels() { ivec2(level % self.per_row, level / self.per_row) * self.pitch() } else { IVec2::ZERO }
    }

    /// The column, row and level of any cell. One in a gutter lies beyond the edge of the level beside it.
    #[inline]
    pub fn position(self, cell: IVec2) -> IVec3 {
        if !self.has_levels() {
            return cell.extend(0);
        }
        let place = cell.saturating_add(IVec2::ONE).max(IVec2::ZERO) / self.pitch();
        let place = place.with_x(place.x.min(self.per_row - 1));
        match place.y.saturating_mul(self.per_row).saturating_add(place.x) {
            level if level < self.levels => (cell - place * self.pitch()).extend(level),
            _ => cell.saturating_sub(self.shift_of(self.levels - 1)).extend(self.levels - 1),
        }
    }

    /// The cell at a column, row and level. If there is none, it is the nearest cell that is off the map.
    #[inline]
    pub fn cell(self, position: IVec3) -> IVec2 {
        let (level, around) = (position.z.clamp(0, self.levels - 1), self.first.grown(1));
        match position.truncate() {
            cell if level != position.z => around.nearest(cell).with_x(around.min.x) + self.shift_of(level),
            cell if self.has_levels() => around.nearest(cell) + self.shift_of(level),
            cell => cell,
        }
    }

    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        self.first.contains(self.position(cell).truncate())
    }

    /// The cells of the level that `cell` is on or beside.
    #[inline]
    pub fn level_around(self, cell: IVec2) -> CellRect {
        if self.has_levels() { self.first.moved(cell - self.position(cell).truncate()) } else { self.first }
    }

    /// The rows and columns that lie at a seam.
    pub fn seams(self) -> impl Iterator<Item = CellRect> {
        let CellRect { min, max } = self.first;
        let edges =
            [[min, max.with_x(min.x)], [min.with_x(max.x), max], [min, max.with_y(min.y)], [min.with_y(max.y), max]];
        let seams = edges.into_iter().zip([0, 0, 1, 1]).filter(move |&(_, axis)| self.period()[axis] > 0);
        seams.flat_map(move |([min, max], _)| {
            (0..self.levels).map(move |level| CellRect { min, max }.moved(self.shift_of(level)))
        })
    }

    /// After how many columns and rows the map repeats. It is 0 where that does not wrap.
    #[inline]
    pub fn period(self) -> IVec2 {
        match self.wrap {
            None => IVec2::ZERO,
            Some(Wrap::X) => self.first.size().with_y(0),
            Some(Wrap::Y) => self.first.size().with_x(0),
            Some(Wrap::Both) => self.first.size(),
        }
    }

    /// The cell that one beyond the edge of `home`'s level stands for.
    #[inline(always)]
    pub fn wrapped(self, home: IVec2, cell: IVec2) -> IVec2 {
        if self.wrap.is_none() { cell } else { self.around_seam(home, cell) }
    }

    fn around_seam(self, home: IVec2, cell: IVec2) -> IVec2 {
        let (first, period) = (self.level_around(home).min, self.period());
        let inside = first + cell.saturating_sub(first).rem_euclid(period.max(IVec2::ONE));
        IVec2::select(period.cmpgt(IVec2::ZERO), inside, cell)
    }

    /// Whether the lines of these hexes are staggered in turn across the seam too.
    pub fn suits(self, hexes: Option<Hexes>) -> bool {
        hexes.is_none_or(|hexes| self.period()[usize::from(hexes.is_pointy())] % 2 == 0)
    }

    /// Whether a cell of the map has a neighbour across the seam.
    #[inline]
    pub fn is_on_seam(self, cell: IVec2) -> bool {
        self.wrap.is_some() && self.crosses_seam(cell, CellRect::from(cell).grown(1))
    }

    /// Whether `area` reaches past an edge of `home`'s level that wraps.
    #[inline]
    pub fn crosses_seam(self, home: IVec2, area: CellRect) -> bool {
        self.wrap.is_some() && {
            let level = self.level_around(home);
            ((area.min.cmplt(level.min) | area.max.cmpgt(level.max)) & self.period().cmpgt(IVec2::ZERO)).any()
        }
    }

    /// The cells of `home`'s level that `area` covers, as one rectangle that starts on it and may reach over the seams.
    #[inline]
    pub fn clipped(self, home: IVec2, area: CellRect) -> Option<CellRect> {
        let (level, period) = (self.level_around(home), self.period());
        let (min, wraps) = (self.wrapped(home, area.min), period.cmpgt(IVec2::ZERO));
        let max = min.saturating_add(area.max.saturating_sub(area.min).min(period - 1));
        CellRect { min, max: IVec2::select(wraps, max, area.max) }
            .intersection(CellRect { max: level.max + period, ..level })
    }

    /// The same as up to four rectangles of the map.
    #[inline]
    pub fn parts(self, home: IVec2, area: CellRect) -> impl Iterator<Item = CellRect> + Clone {
        let (level, clipped) = (self.level_around(home), self.clipped(home, area));
        self.shifts().filter_map(move |shift| clipped?.moved(shift).intersection(level))
    }

    /// The cells of the sheet from which a unit with this overhang covers a part of `area`, and perhaps a few more.
    pub fn spread(self, area: CellRect, overhang: i32) -> impl Iterator<Item = CellRect> + Clone {
        let anchors = CellRect { min: area.min - overhang, ..area };
        self.shifts().filter_map(move |shift| anchors.moved(shift).intersection(self.sheet()))
    }

    /// The offsets to the copies of a level that lie around it, and to itself first.
    #[inline]
    pub fn shifts(self) -> impl Iterator<Item = IVec2> + Clone {
        let signs: &[[i32; 2]] = match self.wrap {
            None => &[[0, 0]],
            Some(Wrap::X) => &[[0, 0], [-1, 0], [1, 0]],
            Some(Wrap::Y) => &[[0, 0], [0, -1], [0, 1]],
            Some(Wrap::Both) => &[[0, 0], [-1, 0], [1, 0], [0, -1], [-1, -1], [1, -1], [0, 1], [-1, 1], [1, 1]],
        };
        signs.iter().map(move |&sign| IVec2::from(sign) * self.first.size())
    }

    /// From one cell of the map to another, by the shorter way round.
    pub fn offset(self, from: IVec2, to: IVec2) -> IVec3 {
        let (direct, period) = (self.position(to).saturating_sub(self.position(from)), self.period().extend(0));
        IVec3::select(direct.abs().cmpgt(period / 2), direct - period * direct.signum(), direct)
    }

    /// It holds all of `area`.
    #[inline]
    pub fn volume(self, area: CellRect) -> Volume {
        let [min, max] = [area.min, area.max].map(|corner| self.position(corner));
        let area = if min.z == max.z { CellRect::new(min.truncate(), max.truncate()) } else { self.first };
        Volume { area, lowest: min.z, highest: max.z }
    }

    /// The same for an area that lies around `home`, however far that reaches past its level.
    pub fn volume_around(self, home: IVec2, area: CellRect) -> Volume {
        let position = self.position(home);
        Volume { area: area.moved(position.truncate() - home), lowest: position.z, highest: position.z }
    }

    /// The least that `measure` gives between `cell` and a copy of `volume` on its level, and how many levels lie between.
    #[inline(always)]
    pub fn separation<Distance: Ord>(
        self,
        hexes: Option<Hexes>,
        cell: IVec2,
        volume: Volume,
        measure: impl Fn(IVec2, CellRect) -> Distance,
    ) -> (Distance, i32) {
        if self.is_flat() {
            (measure(cell, volume.area), 0)
        } else {
            self.separation_in_world(hexes, cell, volume, measure)
        }
    }

    fn separation_in_world<Distance: Ord>(
        self,
        hexes: Option<Hexes>,
        cell: IVec2,
        volume: Volume,
        measure: impl Fn(IVec2, CellRect) -> Distance,
    ) -> (Distance, i32) {
        let (position, area) = (self.position(cell), volume.area);
        let (own, levels) = (position.truncate(), (volume.lowest - position.z).max(position.z - volume.highest).max(0));
        if self.wrap.is_none() {
            return (measure(own, area), levels);
        }
        let beyond = own + self.period() * (area.min + area.max - 2 * own).signum();
        let nearest = match hexes {
            None => measure(IVec2::select(area.gap(beyond).cmplt(area.gap(own)), beyond, own), area),
            // Staggered lines can make the copy that is further along one axis the nearer.
            Some(_) => [beyond, own.with_x(beyond.x), own.with_y(beyond.y)]
                .into_iter()
                .map(|copy| measure(copy, area))
                .fold(measure(own, area), Ord::min),
        };
        (nearest, levels)
    }
}
