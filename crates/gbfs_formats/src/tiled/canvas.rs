//! The cells of a Tiled map, and where they lie on its screen.

use gbfs_core::{CellRect, Grid, GridLayout, Tile};
use glam::{DAffine2, DMat2, DVec2, I64Vec2, Vec3, dvec2, i64vec2};

use super::{
    model::{Layer, TiledMap},
    shape::Shape,
};
use crate::{FormatError, Map};

pub(super) struct Canvas {
    tiles: Vec<Tile>,
    /// In the file's own coordinates.
    first: I64Vec2,
    size: I64Vec2,
    pub tile_size: DVec2,
    /// From the file's cells to the screen's pixels, with y down.
    pub to_screen: DAffine2,
    /// From the pixels that objects are measured in to the screen's.
    pub projection: DAffine2,
}

impl Canvas {
    /// Takes each layer with its offset.
    pub fn new<'a>(map: &TiledMap, layers: impl Iterator<Item = (&'a Layer, DVec2)>) -> Result<Self, FormatError> {
        let tile_size = dvec2(map.tilewidth.into(), map.tileheight.into());
        let (to_screen, projection) = match map.orientation.as_str() {
            "orthogonal" => (DAffine2::from_scale(tile_size), DAffine2::IDENTITY),
            "isometric" => {
                let axes = DMat2::from_cols(tile_size / 2.0, tile_size / dvec2(-2.0, 2.0));
                (DAffine2::from_mat2(axes), DAffine2::from_mat2(axes / tile_size.y))
            }
            other => return Err(FormatError::Unsupported(format!("{other} maps"))),
        };
        if tile_size.min_element() == 0.0 {
            return Err(FormatError::damaged("the Tiled file", "its tiles have no size"));
        }

        let chunks = layers.filter(|_| map.infinite).flat_map(|(layer, offset)| {
            layer.chunks.iter().map(move |chunk| {
                let corner = i64vec2(chunk.x.into(), chunk.y.into()) + shift(to_screen, offset);
                [corner, corner + i64vec2(chunk.width.into(), chunk.height.into())]
            })
        });
        let around = chunks.reduce(|[first, past], [min, max]| [first.min(min), past.max(max)]);
        let [first, past] = around.unwrap_or([I64Vec2::ZERO, i64vec2(map.width.into(), map.height.into())]);
        let size = past - first;
        let [width, height] = size.to_array().map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        Grid::check_size(width, height)?;
        Ok(Self { tiles: vec![Tile::FLOOR; (width * height) as usize], first, size, tile_size, to_screen, projection })
    }

    /// A later cost replaces an earlier one, but never a wall. What lies off the map is left out.
    pub fn paint(&mut self, cell: I64Vec2, tile: Tile) {
        let cell = cell - self.first;
        if cell.cmpge(I64Vec2::ZERO).all() && cell.cmplt(self.size).all() {
            let old = &mut self.tiles[(cell.y * self.size.x + cell.x) as usize];
            *old = if *old == Tile::Wall { Tile::Wall } else { tile };
        }
    }

    /// Paints the cells whose centre a shape on the screen covers, or that a polyline crosses.
    pub fn paint_shape(&mut self, shape: Shape, tile: Tile) {
        let shape = shape.moved(DAffine2::from_translation(-self.first.as_dvec2()) * self.to_screen.inverse());
        let [min, max] = shape.bounds().map(|corner| corner.floor().as_ivec2());
        let whole = CellRect::new(Default::default(), self.size.as_ivec2() - 1);
        let area = CellRect::new(min, max).intersection(whole).filter(|_| min.cmple(max).all());
        for &[from, to] in shape.line().array_windows() {
            // Several marks to a cell, for any line up to the length of the longest map.
            let marks = (8.0 * from.distance(to)).min(f64::from(16 * Grid::MAX_SIDE)) as u32 + 1;
            for point in (0..marks).map(|mark| from.lerp(to, (f64::from(mark) + 0.5) / f64::from(marks))) {
                self.paint(self.first + point.floor().as_ivec2().as_i64vec2(), tile);
            }
        }
        let covers = shape.covers();
        for cell in area.into_iter().flat_map(CellRect::cells).filter(|cell| covers(cell.as_dvec2() + 0.5)) {
            self.paint(self.first + cell.as_i64vec2(), tile);
        }
    }

    pub fn into_map(self) -> Result<Map, FormatError> {
        let (width, height) = (self.size.x as u32, self.size.y as u32);
        let grid = Grid::from_fn(width, height, |cell| self.tiles[cell.y as usize * width as usize + cell.x as usize])?;
        let y_up = |axis: DVec2| Vec3::new(axis.x as f32, -axis.y as f32, 0.0);
        let (column, row) = (y_up(self.to_screen.x_axis), y_up(self.to_screen.y_axis));
        let lower_left = (column * width as f32).min(Vec3::ZERO) + (row * height as f32).min(Vec3::ZERO);
        let layout = GridLayout::from_axes(column, row).with_origin(-lower_left);
        Ok(Map { grid, layout: Some(layout), first_cell: self.first.as_ivec2() })
    }
}

/// By how many cells an offset in pixels moves a layer's tiles: each counts for the cell whose centre it covers.
pub(super) fn shift(to_screen: DAffine2, offset: DVec2) -> I64Vec2 {
    (to_screen.inverse().transform_vector2(offset) - 0.5).ceil().as_ivec2().as_i64vec2()
}
