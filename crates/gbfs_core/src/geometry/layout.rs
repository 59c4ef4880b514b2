//! Where cells lie in the world.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{IVec2, Mat2, Quat, UVec2, Vec2, Vec3, vec2, vec3};

use super::{
    hex::{HEX_ROWS, Hexes},
    rect::CellRect,
    topology::Topology,
};

/// Where cells lie in the world: an origin and two axes.
///
/// A *point* is a position in cells. Cell (0, 0) covers the points from (0, 0) to (1, 1), and the
/// origin is the world position of point (0, 0). On hexes, point (0, 0) is the centre of cell (0, 0), and
/// neighbouring centres lie 1 apart.
///
/// ```
/// use gbfs_core::{GridLayout, ivec2};
/// use glam::vec3;
///
/// let layout = GridLayout::xy(16.0);
/// assert_eq!(layout.cell_to_world(ivec2(1, 0)), vec3(24.0, -8.0, 0.0));
/// assert_eq!(layout.world_to_cell(vec3(-0.5, -20.0, 7.0)), Some(ivec2(-1, 1)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct GridLayout {
    origin: Vec3,
    column_step: Vec3,
    row_step: Vec3,
    hexes: Option<Hexes>,
    /// From one level to the next. If the game has not said, it is one column's width along the normal.
    #[cfg_attr(feature = "serde", serde(default))]
    level_step: Option<Vec3>,
    /// Of a grid that has levels or wraps.
    #[cfg_attr(feature = "serde", serde(default))]
    shape: Option<Topology>,
}

/// A position that lies this far below a level, as a share of the way to the next, still counts as on it.
const SINKING: f32 = 0.25;

impl Default for GridLayout {
    fn default() -> Self {
        Self::xy(1.0)
    }
}

impl GridLayout {
    /// A layout from the world offsets that lead to the next column and to the next row.
    pub fn from_axes(column_step: Vec3, row_step: Vec3) -> Self {
        Self { origin: Vec3::ZERO, column_step, row_step, hexes: None, level_step: None, shape: None }
    }

    /// For 2D, with row 0 on top: a map appears as it was typed.
    pub fn xy(cell_size: f32) -> Self {
        Self::from_axes(Vec3::X * cell_size, Vec3::NEG_Y * cell_size)
    }

    /// For 2D, with row 0 at the bottom, as tilemap crates count.
    pub fn xy_up(cell_size: f32) -> Self {
        Self::from_axes(Vec3::X * cell_size, Vec3::Y * cell_size)
    }

    /// For 3D, on the ground, with rows running along +z.
    pub fn xz(cell_size: f32) -> Self {
        Self::from_axes(Vec3::X * cell_size, Vec3::Z * cell_size)
    }

    /// For 2D diamonds of this width and height. Cell (0, 0) is on top, and columns run down to the right.
    pub fn isometric(tile_size: Vec2) -> Self {
        let half = tile_size / 2.0;
        Self::from_axes(vec3(half.x, -half.y, 0.0), vec3(-half.x, -half.y, 0.0))
    }

    /// For 2D hexes with tiles of this width and height, just as `bevy_ecs_tilemap` draws them: row 0 is at the bottom.
    pub fn hex_tiles(hexes: Hexes, tile_size: Vec2) -> Self {
        let steps = tile_size * if hexes.is_pointy() { vec2(1.0, HEX_ROWS) } else { vec2(HEX_ROWS, 1.0) };
        Self::from_axes(Vec3::X * steps.x, Vec3::Y * steps.y).with_hexes(hexes)
    }

    /// The same plane and directions, with hexes whose centres are one cell's size apart.
    #[must_use]
    pub fn with_hexes(self, hexes: Hexes) -> Self {
        Self { hexes: Some(hexes), ..self }
    }

    /// Sets the world offset from one [level](crate::Grid::from_levels) to the next. By default it is one cell along the
    /// [normal](GridLayout::normal). A position is on a level from a quarter of that before it to three quarters after.
    #[must_use]
    pub fn with_level_step(self, step: Vec3) -> Self {
        Self { level_step: Some(step), ..self }
    }

    pub(crate) fn with_shape(self, hexes: Option<Hexes>, topology: Topology) -> Self {
        Self { hexes, shape: (!topology.is_flat()).then_some(topology), ..self }
    }

    #[inline]
    fn levels(&self) -> Option<Topology> {
        self.shape.filter(|shape| shape.has_levels())
    }

    /// The world offset from one level to the next.
    pub fn level_step(&self) -> Vec3 {
        self.level_step.unwrap_or_else(|| self.normal() * self.column_step.length())
    }

    /// Puts the outer corner of cell (0, 0) at `origin`, or on hexes its centre.
    #[must_use]
    pub fn with_origin(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// Scales it about the world's origin.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        let [origin, column_step, row_step] = [self.origin, self.column_step, self.row_step].map(|part| part * factor);
        Self { origin, column_step, row_step, level_step: self.level_step.map(|step| step * factor), ..self }
    }

    /// Puts the middle of a map of `size` cells, from cell (0, 0) on, at the world's origin.
    #[must_use]
    pub fn centered(self, size: UVec2) -> Self {
        self.centered_on(CellRect { min: IVec2::ZERO, max: size.as_ivec2().saturating_sub(IVec2::ONE) })
    }

    /// Puts the middle of `area`, or of its part on level 0, at the world's origin.
    #[must_use]
    pub fn centered_on(self, area: CellRect) -> Self {
        let area = self.shape.and_then(|shape| shape.first.intersection(area)).unwrap_or(area);
        // On hexes, the outermost centres lie in the first two rows and columns, or in the last two.
        let corners = [area.min, area.max].map(|corner| CellRect::from(corner).grown(1).intersection(area));
        let points = corners.into_iter().flatten().flat_map(CellRect::cells).map(|cell| self.cell_to_point(cell));
        let middle = points.clone().fold(Vec2::MAX, Vec2::min).midpoint(points.fold(Vec2::MIN, Vec2::max));
        self.with_origin(-self.offset_to_world(middle))
    }

    /// The world position of the outer corner of cell (0, 0), or on hexes of its centre.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// How its hexes are staggered. `None` for squares.
    pub fn hexes(&self) -> Option<Hexes> {
        self.hexes
    }

    /// Whether the axes are finite and span a plane. If not, no world position has a cell.
    pub fn is_valid(&self) -> bool {
        self.world_to_offset(self.column_step).is_finite() && self.origin.is_finite()
    }

    /// The world position of a cell's centre.
    #[inline]
    pub fn cell_to_world(&self, cell: IVec2) -> Vec3 {
        self.point_to_world(self.cell_to_point(cell))
    }

    /// The point at a cell's centre.
    #[inline]
    pub fn cell_to_point(&self, cell: IVec2) -> Vec2 {
        self.hexes.map_or(cell.as_vec2() + 0.5, |hexes| hexes.offset(IVec2::ZERO, cell))
    }

    /// The cell at a world position, whatever its depth or height. `None` if that is not finite.
    #[inline]
    pub fn world_to_cell(&self, world: Vec3) -> Option<IVec2> {
        self.point_to_cell(self.world_to_point(world))
    }

    /// The cell that a point lies in. `None` if it is not finite.
    #[inline]
    pub fn point_to_cell(&self, point: Vec2) -> Option<IVec2> {
        point.is_finite().then(|| self.hexes.map_or(point.floor().as_ivec2(), |hexes| hexes.cell_at(point)))
    }

    /// The world position of a point.
    #[inline]
    pub fn point_to_world(&self, point: Vec2) -> Vec3 {
        let Some(levels) = self.levels() else { return self.origin + self.offset_to_world(point) };
        let level = self.point_to_cell(point).map_or(0, |cell| levels.position(cell).z);
        self.origin + self.offset_to_world(point - self.shift_to(levels, level)) + self.level_step() * level as f32
    }

    /// From the points of level 0 to those of another.
    fn shift_to(&self, levels: Topology, level: i32) -> Vec2 {
        self.cell_to_point(levels.shift_of(level)) - self.cell_to_point(IVec2::ZERO)
    }

    /// The point at a world position. Its depth or height plays no part, except to choose among levels.
    ///
    /// A position beyond the edge of a map that wraps comes out on the map.
    #[inline]
    pub fn world_to_point(&self, world: Vec3) -> Vec2 {
        let offset = world - self.origin;
        let Some(shape) = self.shape else { return self.world_to_offset(offset) };
        let height = offset.dot(self.normal()) / self.level_step().dot(self.normal());
        let level = if shape.has_levels() { (height + SINKING).floor() } else { 0.0 };
        let point = self.world_to_offset(offset - self.level_step() * level);
        let Some(cell) = self.point_to_cell(point).filter(|_| level.is_finite()) else { return Vec2::NAN };
        // Beyond its level's edge, it must not come out on another.
        match shape.cell(shape.wrapped(shape.first.min, cell).extend(level as i32)) {
            on_sheet if on_sheet == cell => point,
            on_sheet => point - self.cell_to_point(cell) + self.cell_to_point(on_sheet),
        }
    }

    /// The cell of the map that one beyond a seam stands for, on the level of `near`.
    pub(crate) fn wrapped(&self, cell: IVec2, near: Vec2) -> IVec2 {
        self.shape.zip(self.point_to_cell(near)).map_or(cell, |(shape, home)| shape.wrapped(home, cell))
    }

    /// The offset between two points that a world offset stands for.
    #[inline]
    pub fn world_to_offset(&self, offset: Vec3) -> Vec2 {
        // In double precision, so that a position on a cell's border falls on the right side of it.
        let [column, row] = [self.column_step, self.row_step].map(|axis| axis.as_dvec3());
        let (offset, normal) = (offset.as_dvec3(), column.cross(row));
        let along = |area: glam::DVec3| (area.dot(normal) / normal.length_squared()) as f32;
        vec2(along(offset.cross(row)), along(column.cross(offset)))
    }

    /// The world offset that an offset between two points stands for.
    #[inline]
    pub fn offset_to_world(&self, offset: Vec2) -> Vec3 {
        self.column_step * offset.x + self.row_step * offset.y
    }

    /// The offset to a world position from the plane of the map, or from that of its level.
    #[inline]
    pub fn lift(&self, world: Vec3) -> Vec3 {
        let on_plane =
            if self.levels().is_some() { self.point_to_world(self.world_to_point(world)) } else { self.origin };
        (world - on_plane).project_onto_normalized(self.normal())
    }

    /// Moves a world position to `point`, and keeps its [lift](GridLayout::lift).
    #[inline]
    pub fn moved_to(&self, world: Vec3, point: Vec2) -> Vec3 {
        let on_plane = self.point_to_world(point);
        let lift = self.levels().map_or(world - on_plane, |_| self.lift(world));
        // In a crowd's every frame, so it does without a square root.
        on_plane + lift.project_onto(self.row_step.cross(self.column_step))
    }

    /// From one column to the next and from one row to the next, as points.
    pub(crate) fn cell_spacing(&self) -> Vec2 {
        self.hexes.map_or(Vec2::ONE, |hexes| if hexes.is_pointy() { vec2(1.0, HEX_ROWS) } else { vec2(HEX_ROWS, 1.0) })
    }

    /// What undoes the part of a rotation that is about the normal, for offsets between points. Quarter turns are exact.
    pub(crate) fn unturned(&self, rotation: Quat) -> Mat2 {
        let twist = Vec3::project_onto_normalized(rotation.xyz(), self.normal()).extend(-rotation.w);
        let back = twist.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        let axis = |axis| {
            let turned = self.world_to_offset(back * self.offset_to_world(axis));
            if turned.abs_diff_eq(turned.round(), 1e-4) { turned.round() } else { turned }
        };
        Mat2::from_cols(axis(Vec2::X), axis(Vec2::Y))
    }

    /// Where a ray meets the plane of level 0, unless it runs along it or away from it.
    ///
    /// A 2D camera's ray may start behind the plane, so one that is square to it always meets it.
    pub fn ray_to_world(&self, origin: Vec3, direction: Vec3) -> Option<Vec3> {
        let normal = self.normal();
        let distance = (self.origin - origin).dot(normal) / direction.dot(normal);
        let is_square = direction.normalize().cross(normal).length() < 1e-4;
        (distance.is_finite() && (distance >= 0.0 || is_square)).then(|| origin + direction * distance)
    }

    /// A unit vector square to the map's plane.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        let normal = self.row_step.cross(self.column_step);
        normal / normal.length()
    }
}
