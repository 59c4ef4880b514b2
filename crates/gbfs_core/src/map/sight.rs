//! What can be seen from where.
//!
//! Two cells see each other if the line between their centres is clear. A cell that blocks sight is also seen wherever the
//! clear cell before one of its faces is, so that all the walls of a room show.
//!
//! Cells here may lie beyond a seam. They are counted on from the viewer's level as if the map repeated.

use glam::{IVec2, ivec2};

use super::board::Board;
use crate::{
    geometry::{
        direction::{Dir, DirSet},
        hex::Lean,
        line::Line,
        rect::CellRect,
        rule::Diagonals,
    },
    model::{tile::Opacity, voxel::Block},
};

/// The work of looking at a cell that may lie beyond a seam, or have an opacity of its own.
const CLOSE_LOOK_UNITS: u64 = 3;
/// The work of setting out a line, and of looking for a wall's face at its ends.
const LINE_UNITS: u64 = 14;

impl Board {
    /// What the game has said of a cell's tile.
    pub fn opacity(&self, cell: IVec2) -> Opacity {
        match self.sight.get(cell) {
            [true, ..] => Opacity::Clear,
            [_, true, _] => Opacity::Opaque,
            _ => Opacity::AsTile,
        }
    }

    /// For a cell of the map.
    #[inline]
    fn is_opaque(&self, cell: IVec2) -> bool {
        if self.sight.is_empty() && self.voxels.is_none() {
            return self.walls.get(cell);
        }
        let [is_clear, is_opaque, has_clear_obstacles] = self.sight.get(cell);
        let is_solid = || match &self.voxels {
            Some(voxels) => voxels.get(self.topology.position(cell)) == Block::Solid,
            None => self.is_wall_tile(cell),
        };
        is_opaque || !is_clear && is_solid() || self.covered.get(cell)[0] && !has_clear_obstacles
    }
}

/// One level of a board, as it looks.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub board: &'a Board,
    level: CellRect,
}

/// Both cells must be on the map. It adds its work to `units`.
pub(crate) fn is_in_sight(board: &Board, from: IVec2, to: IVec2, units: &mut u64) -> bool {
    *units += LINE_UNITS;
    let scene = Scene::around(board, from);
    let mut sees = |to| {
        scene.is_line_clear(from, to, units) || scene.shows_face(to, from, units) || scene.shows_face(from, to, units)
    };
    if board.topology.is_flat() {
        return sees(to);
    }
    let mut copies = board.topology.shifts().map(|shift| to + shift).filter(|&copy| scene.is_nearest_copy(copy - from));
    scene.level.contains(to) && copies.any(sees)
}

impl<'a> Scene<'a> {
    pub fn around(board: &'a Board, cell: IVec2) -> Self {
        Self { board, level: board.topology.level_around(cell) }
    }

    /// The cell of the map that one stands for.
    #[inline]
    pub fn on_map(self, cell: IVec2) -> Option<IVec2> {
        Some(self.board.topology.wrapped(self.level.min, cell)).filter(|&cell| self.level.contains(cell))
    }

    /// Whether an offset is the shorter way round, or as short as the other.
    pub fn is_nearest_copy(self, offset: IVec2) -> bool {
        let period = self.board.topology.period();
        ((2 * offset.abs()).cmple(period) | period.cmpeq(IVec2::ZERO)).all()
    }

    #[inline(always)]
    pub fn is_clear(self, cell: IVec2) -> bool {
        self.on_map(cell).is_some_and(|cell| !self.board.is_opaque(cell))
    }

    /// The edges of a cell that have a thin wall.
    #[inline]
    pub fn thin_walls(self, cell: IVec2) -> DirSet {
        self.on_map(cell).map_or(DirSet::NONE, |cell| self.board.edges(cell).opaque)
    }

    /// Whatever its two ends hold.
    pub fn is_line_clear(self, from: IVec2, to: IVec2, units: &mut u64) -> bool {
        // On most maps, only walls block sight. A line of hexes may leave the level by one cell, which is a wall too.
        let has_walls_only = self.board.sight.is_empty() && self.board.voxels.is_none();
        if has_walls_only && self.level.contains(from) && self.level.contains(to) && self.board.topology.wrap.is_none()
        {
            self.trace(from, to, |cell| !self.board.walls.get(cell), || *units += 1)
        } else {
            self.trace(from, to, |cell| self.is_clear(cell), || *units += CLOSE_LOOK_UNITS)
        }
    }

    fn trace(self, from: IVec2, to: IVec2, is_clear: impl Fn(IVec2) -> bool, mut charge: impl FnMut()) -> bool {
        // With no diagonal steps to go by, sight passes a corner as the strictest step would.
        let rule = if self.board.rule == Diagonals::Never { Diagonals::Strict } else { self.board.rule };
        let mut look_on = |last, cell| {
            charge();
            let passes = || self.board.joins(rule, [last, cell], &is_clear, |cell| self.thin_walls(cell));
            ((cell == to || is_clear(cell)) && passes()).then_some(cell)
        };
        match self.board.hexes {
            Some(hexes) => {
                Lean::BOTH.into_iter().any(|lean| hexes.steps(from, to, lean).try_fold(from, &mut look_on).is_some())
            }
            None => Line::new(from, to).try_fold(from, &mut look_on).is_some(),
        }
    }

    #[inline]
    fn shows_face(self, wall: IVec2, viewer: IVec2, units: &mut u64) -> bool {
        !self.is_clear(wall)
            && CellRect::from(wall)
                .grown(1)
                .cells()
                .any(|before| self.faces(wall, before, viewer) && self.is_line_clear(viewer, before, units))
    }

    /// Whether a wall turns a face, or the corner of a room, toward a viewer and has the clear cell `before` in front of that.
    pub fn faces(self, wall: IVec2, before: IVec2, viewer: IVec2) -> bool {
        let (step, toward) = (before - wall, (viewer - wall).signum());
        let is_bare = |other: IVec2| !self.thin_walls(before).contains(Dir::toward(other - before));
        let is_toward = match self.board.hexes {
            Some(hexes) => {
                hexes.distance(wall, before) == 1
                    && hexes.distance(before, viewer) < hexes.distance(wall, viewer)
                    && is_bare(wall)
            }
            None if step.abs() == IVec2::ONE => {
                let sides = [ivec2(wall.x, before.y), ivec2(before.x, wall.y)];
                step == toward && sides.into_iter().all(|side| !self.is_clear(side) && is_bare(side))
            }
            None => step.dot(toward) > 0 && is_bare(wall),
        };
        is_toward && self.is_clear(before)
    }
}
