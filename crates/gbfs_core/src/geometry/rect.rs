//! Rectangles of cells.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, ivec2};

/// A rectangle of cells that includes both its corners, and so is never empty.
///
/// ```
/// use gbfs_core::{CellRect, ivec2};
///
/// let room = CellRect::new(ivec2(4, 1), ivec2(2, 2));
/// assert_eq!(room.cells().count(), 6);
/// assert!(room.contains(ivec2(4, 2)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct CellRect {
    pub(crate) min: IVec2,
    pub(crate) max: IVec2,
}

impl CellRect {
    /// The rectangle between two opposite corners, given in any order.
    #[inline]
    pub fn new(a: IVec2, b: IVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The corner with the lowest x and y.
    pub fn min(self) -> IVec2 {
        self.min
    }

    /// The corner with the highest x and y.
    pub fn max(self) -> IVec2 {
        self.max
    }

    /// The rectangle moved by `offset`.
    #[must_use]
    pub fn moved(self, offset: IVec2) -> Self {
        Self { min: self.min.saturating_add(offset), max: self.max.saturating_add(offset) }
    }

    /// Columns and rows. It must be no bigger than a map.
    #[inline]
    pub(crate) fn size(self) -> IVec2 {
        self.max - self.min + 1
    }

    /// The blocks that it touches, where a block is 2 to the power of `bits` cells a side.
    #[inline]
    pub(crate) fn in_blocks(self, bits: i32) -> Self {
        Self { min: self.min >> bits, max: self.max >> bits }
    }

    /// The cells of such a block.
    #[inline]
    pub(crate) fn of_block(block: IVec2, bits: i32) -> Self {
        Self { min: block << bits, max: ((block + 1) << bits) - 1 }
    }

    /// Its part in each such block, row by row.
    pub(crate) fn split(self, bits: i32) -> impl Iterator<Item = Self> {
        self.in_blocks(bits).cells().filter_map(move |block| Self::of_block(block, bits).intersection(self))
    }

    /// Up to four rectangles, in reading order, that hold those of its cells that `other` does not.
    pub(crate) fn without(self, other: Self) -> Vec<Self> {
        let Some(hole) = self.intersection(other) else { return vec![self] };
        let parts = [
            Self { max: self.max.with_y(hole.min.y - 1), ..self },
            Self { min: hole.min.with_x(self.min.x), max: hole.max.with_x(hole.min.x - 1) },
            Self { min: hole.min.with_x(hole.max.x + 1), max: hole.max.with_x(self.max.x) },
            Self { min: self.min.with_y(hole.max.y + 1), ..self },
        ];
        parts.into_iter().filter(|part| part.min.cmple(part.max).all()).collect()
    }

    /// The place of one of its cells, counted row by row.
    #[inline]
    pub(crate) fn index_of(self, cell: IVec2) -> usize {
        ((cell.y - self.min.y) * self.size().x + cell.x - self.min.x) as usize
    }

    /// Whether `cell` lies inside.
    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        cell.x >= self.min.x && cell.x <= self.max.x && cell.y >= self.min.y && cell.y <= self.max.y
    }

    /// The cells that both rectangles hold, if there are any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        (min.x <= max.x && min.y <= max.y).then_some(Self { min, max })
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> + Clone {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| ivec2(x, y)))
    }

    /// The smallest rectangle that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn grown(self, margin: i32) -> Self {
        let margin = IVec2::splat(margin);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// How far `cell` lies outside, along each axis.
    #[inline]
    pub(crate) fn gap(self, cell: IVec2) -> IVec2 {
        (self.min - cell).max(cell - self.max).max(IVec2::ZERO)
    }

    /// The cell in its middle, or just before that.
    pub(crate) fn middle(self) -> IVec2 {
        ((self.min.as_i64vec2() + self.max.as_i64vec2()) >> 1_i32).as_ivec2()
    }

    /// The cells along its edges.
    pub(crate) fn outline(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y).flat_map(move |y| {
            let is_whole_row = y == self.min.y || y == self.max.y;
            let stride = if is_whole_row { 1 } else { (self.max.x - self.min.x).max(1) };
            (self.min.x..=self.max.x).step_by(stride as usize).map(move |x| ivec2(x, y))
        })
    }

    /// The cell of this rectangle that is nearest to `cell`.
    #[inline]
    pub(crate) fn nearest(self, cell: IVec2) -> IVec2 {
        cell.clamp(self.min, self.max)
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    /// Whether all of `other` lies inside.
    #[inline]
    pub(crate) fn holds(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    pub(crate) fn around(cells: impl IntoIterator<Item = IVec2>) -> Option<Self> {
        cells.into_iter().map(Self::from).reduce(Self::union)
    }
}

impl From<IVec2> for CellRect {
    #[inline]
    fn from(cell: IVec2) -> Self {
        Self { min: cell, max: cell }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for CellRect {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.min, self.max].serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for CellRect {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[IVec2; 2]>::deserialize(deserializer).map(|[a, b]| Self::new(a, b))
    }
}
