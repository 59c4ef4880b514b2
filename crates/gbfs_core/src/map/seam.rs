//! Big units that stand astride the seam of a map that wraps.

use glam::IVec2;

use super::view::View;
use crate::geometry::rect::CellRect;

impl<const PLAIN: bool> View<'_, PLAIN> {
    /// Whether the unit reaches over the seam at any of these anchors.
    #[inline(always)]
    pub fn is_astride(&self, anchors: CellRect) -> bool {
        let (topology, overhang) = (self.board.topology, self.unit.overhang());
        // Anchors that begin on one level and end on another count too.
        !PLAIN
            && overhang > 0
            && topology.crosses_seam(anchors.min, CellRect { max: anchors.max + overhang, ..anchors })
    }

    /// The cells of the map that the unit covers, as up to four rectangles.
    #[inline]
    pub fn covered(&self, anchor: IVec2) -> impl Iterator<Item = CellRect> + Clone + use<PLAIN> {
        self.board.topology.parts(anchor, self.unit.footprint(anchor))
    }

    /// Whether the unit fits at an anchor of the map, cell by cell.
    pub(super) fn fits_astride(&self, anchor: IVec2) -> bool {
        let (topology, level) = (self.board.topology, self.board.topology.level_around(anchor));
        let mut cells = self.unit.footprint(anchor).cells().map(|cell| topology.wrapped(anchor, cell));
        cells.all(|cell| level.contains(cell) && self.is_floor(cell))
            && (self.board.barriers.is_empty() || !self.straddles_barrier(anchor))
    }
}
