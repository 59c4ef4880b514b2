//! Where an agent is.

use glam::{IVec2, Vec2};

use super::ids::MapId;
use crate::geometry::{
    layout::GridLayout,
    limits::{MAX_COORDINATE, MAX_SIDE},
};

/// Where an agent is: a cell, and how far off its centre.
///
/// ```
/// use gbfs_core::{GridLayout, MapId, Position, ivec2};
/// use glam::vec2;
///
/// let layout = GridLayout::xy(16.0);
/// let position = Position::from_point(MapId(0), &layout, vec2(2.75, 0.5), 1);
/// assert_eq!((position.cell, position.offset), (ivec2(2, 0), vec2(0.25, 0.0)));
/// assert_eq!(position.point(&layout, 1), vec2(2.75, 0.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Position {
    /// The map that it is on.
    pub map: MapId,
    /// The cell that it is in. For a big unit, that is the anchor.
    pub cell: IVec2,
    /// From the centre of that cell, in cells.
    pub offset: Vec2,
}

impl Position {
    /// The cell of an agent whose place is not known. It is on no map, and far from an overflow.
    pub(super) const NO_CELL: IVec2 = IVec2::splat(-MAX_COORDINATE - MAX_SIDE as i32);

    /// The position of an agent that is meant for `map`, but whose place is not known.
    pub const fn nowhere(map: MapId) -> Self {
        Self { map, cell: Self::NO_CELL, offset: Vec2::ZERO }
    }

    /// The position of a unit of `size` whose middle is at a [point](GridLayout::world_to_point) of a layout.
    pub fn from_point(map: MapId, layout: &GridLayout, point: Vec2, size: u32) -> Self {
        let corner = point - overhang(layout, size);
        let at = |cell| Self { map, cell: layout.wrapped(cell, point), offset: corner - layout.cell_to_point(cell) };
        layout.point_to_cell(corner).map_or(Self::nowhere(map), at).checked()
    }

    /// The [point](GridLayout::point_to_world) in the middle of a unit of `size` that is here.
    #[inline]
    pub fn point(&self, layout: &GridLayout, size: u32) -> Vec2 {
        layout.cell_to_point(self.cell) + (self.offset + overhang(layout, size))
    }

    /// The same position if a map could hold it, and else nowhere.
    pub(super) fn checked(self) -> Self {
        let is_near = self.cell.chebyshev_distance(IVec2::ZERO) <= MAX_COORDINATE as u32;
        let offset = self.offset.clamp(Vec2::NEG_ONE, Vec2::ONE);
        if is_near && self.offset.is_finite() { Self { offset, ..self } } else { Self::nowhere(self.map) }
    }
}

impl From<IVec2> for Position {
    /// The centre of a cell of the first map.
    fn from(cell: IVec2) -> Self {
        Self { map: MapId(0), cell, offset: Vec2::ZERO }
    }
}

/// From the centre of a unit's anchor to its middle. Hexes have no big units.
#[inline]
fn overhang(layout: &GridLayout, size: u32) -> f32 {
    if layout.hexes().is_some() { 0.0 } else { (size.max(1) - 1) as f32 / 2.0 }
}
