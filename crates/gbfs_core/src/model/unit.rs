//! Who is moving: a size, a class, and a view of the map of its own.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::IVec2;

use super::{class::UnitClass, error::Refusal, mask::Mask};
use crate::geometry::{limits::MAX_UNIT_SIZE, rect::CellRect};

/// The size, class and mask of whatever follows a path. The default unit covers one cell and has no class or mask.
///
/// A unit of size *n* covers *n* x *n* cells. In queries and paths, its position is its *anchor*: the covered cell with
/// the lowest x and y. Each step costs as much as the most expensive cell that the unit then covers.
///
/// ```
/// use gbfs_core::{Grid, PathQuery, Unit, ivec2};
///
/// let grid = Grid::from_ascii("..#..\n.....\n..#..")?;
/// let query = PathQuery::new(ivec2(0, 0), ivec2(3, 0));
/// assert!(grid.search(&query).is_ok());
/// assert!(grid.search(&query.with_unit(Unit::of_size(2))).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Unit {
    size: u32,
    class: Option<u8>,
    pub(crate) mask: Mask,
}

impl Default for Unit {
    fn default() -> Self {
        Self::of_size(1)
    }
}

impl Unit {
    /// The side of the biggest unit, in cells.
    pub const MAX_SIZE: u32 = MAX_UNIT_SIZE;

    /// A unit of `size` x `size` cells. Queries refuse a size of 0 or above [`Unit::MAX_SIZE`].
    pub const fn of_size(size: u32) -> Self {
        Self { size, class: None, mask: Mask::new() }
    }

    /// A unit of this class, and of its size.
    pub const fn of_class(class: UnitClass) -> Self {
        Self { size: class.size(), class: Some(class.number()), mask: Mask::new() }
    }

    /// Gives the unit a [`Mask`], which overrides parts of the map for this unit only.
    #[must_use]
    pub fn with_mask(mut self, mask: Mask) -> Self {
        self.mask = mask;
        self
    }

    /// The unit's side, in cells.
    #[inline]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Its class, if it has one.
    #[inline]
    pub fn class(&self) -> Option<UnitClass> {
        self.class.map(|number| UnitClass::new(number).with_size(self.size))
    }

    /// The mask through which it sees the map.
    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    /// The cells that the unit covers when it stands at `anchor`.
    #[inline]
    pub fn footprint(&self, anchor: IVec2) -> CellRect {
        CellRect { min: anchor, max: anchor.saturating_add(IVec2::splat(self.overhang())) }
    }

    /// The anchors at which the unit covers some cell of `area`.
    #[inline]
    pub(crate) fn anchors_over(&self, area: CellRect) -> CellRect {
        CellRect { min: area.min - self.overhang(), max: area.max }
    }

    /// How far the unit reaches past its anchor.
    #[inline]
    pub(crate) fn overhang(&self) -> i32 {
        self.size.clamp(1, Self::MAX_SIZE) as i32 - 1
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.size == 1 && self.class.is_none() && self.mask.is_empty()
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        if (1..=Self::MAX_SIZE).contains(&self.size) { Ok(()) } else { Err(Refusal::UnitSize(self.size)) }
    }
}
