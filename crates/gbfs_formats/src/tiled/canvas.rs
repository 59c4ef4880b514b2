//! The cells of a Tiled map, and where they lie on its screen.

use gbfs_core::{Grid, GridLayout, Hexes, IVec2, Tile, ivec2};
use glam::{DAffine2, DMat2, DVec2, I64Vec2, Vec3, dvec2, i64vec2};

use super::{level::Part, lineage::Lineage, model::TiledMap, shape::Shape};
use crate::{
    FormatError, Map,
    sheet::{Mark, Sheet, around},
};

/// A line that keeps this near to the borders between cells, in cells, is a thin wall.
const NEAR_BORDER: f64 = 0.07;
/// It closes each border that it runs along for at least this far.
const SHORTEST_THIN_WALL: f64 = 0.3;
/// A line is looked at this often in the length of one cell.
const POINTS_PER_CELL: f64 = 8.0;

/// How a map's cells lie on its screen, which has y down.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Geometry {
    pub tile_size: DVec2,
    pub hexes: Option<Hexes>,
    /// From the points of a [`GridLayout`] to the screen's pixels.
    to_screen: DAffine2,
    /// From the pixels that objects are measured in to the screen's.
    pub projection: DAffine2,
}

pub(super) fn isometric_projection(tile_size: DVec2) -> DAffine2 {
    DAffine2::from_mat2(DMat2::from_cols(tile_size / 2.0, tile_size / dvec2(-2.0, 2.0)) / tile_size.y)
}

impl Geometry {
    fn of(map: &TiledMap) -> Result<Self, FormatError> {
        let tile_size = dvec2(map.tilewidth.into(), map.tileheight.into());
        if tile_size.min_element() == 0.0 {
            return Err(FormatError::damaged("the Tiled file", "its tiles have no size"));
        }
        let square =
            Self { tile_size, hexes: None, to_screen: DAffine2::from_scale(tile_size), projection: DAffine2::IDENTITY };
        match map.orientation.as_str() {
            "orthogonal" => Ok(square),
            "isometric" => {
                let projection = isometric_projection(tile_size);
                Ok(Self { to_screen: DAffine2::from_mat2(projection.matrix2 * tile_size.y), projection, ..square })
            }
            "hexagonal" => {
                let (hexes, across) = match (map.staggeraxis.as_str(), map.staggerindex.as_str()) {
                    ("x", "even") => (Hexes::EvenQ, DVec2::X),
                    ("x", _) => (Hexes::OddQ, DVec2::X),
                    (_, "even") => (Hexes::EvenR, DVec2::Y),
                    _ => (Hexes::OddR, DVec2::Y),
                };
                // Regular hexes that are 1 apart lie in rows that are half the root of 3 apart.
                let between_rows = (tile_size + f64::from(map.hexsidelength)) / 3.0_f64.sqrt();
                let along = 1.0 - across;
                let first_centre = tile_size / 2.0 * (1.0 + along * f64::from(map.staggerindex == "even"));
                let to_screen = DAffine2::from_scale_angle_translation(
                    along * tile_size + across * between_rows,
                    0.0,
                    first_centre,
                );
                Ok(Self { hexes: Some(hexes), to_screen, ..square })
            }
            other => Err(FormatError::Unsupported(format!("{other} maps"))),
        }
    }

    pub fn is_isometric(&self) -> bool {
        self.projection != DAffine2::IDENTITY
    }

    fn point_of(&self, cell: I64Vec2) -> DVec2 {
        self.hexes.map_or(cell.as_dvec2() + 0.5, |hexes| hexes.offset(IVec2::ZERO, cell.as_ivec2()).as_dvec2())
    }

    fn cell_at(&self, point: DVec2) -> I64Vec2 {
        let on_hexes =
            |hexes| GridLayout::default().with_hexes(hexes).point_to_cell(point.as_vec2()).unwrap_or(IVec2::MIN);
        self.hexes.map_or(point.floor().as_ivec2(), on_hexes).as_i64vec2()
    }

    pub fn centre(&self, cell: I64Vec2) -> DVec2 {
        self.to_screen.transform_point2(self.point_of(cell))
    }

    /// Where an offset in pixels takes a tile: to the cell whose centre it then covers.
    pub fn mover(self, offset: DVec2) -> impl Fn(I64Vec2) -> I64Vec2 {
        let shift = self.to_screen.inverse().transform_vector2(offset);
        let whole_cells = (shift - 0.5).ceil().as_ivec2().as_i64vec2();
        move |cell| match self.hexes {
            Some(_) if offset != DVec2::ZERO => self.cell_at(self.point_of(cell) + shift),
            _ => cell + whole_cells,
        }
    }
}

#[derive(Clone)]
pub(super) struct Canvas {
    pub sheet: Sheet,
    pub geometry: Geometry,
    /// Where the screen's zero lies in the world. It is that of the first map.
    origin: DVec2,
}

impl Canvas {
    pub fn new(parts: &[Part]) -> Result<Self, FormatError> {
        let geometry = Geometry::of(&parts[0].level.map)?;
        let (origin, mut areas) = (zero_of(&parts[0], geometry), Vec::new());
        for part in parts {
            let (map, offset) = (&part.level.map, zero_of(part, geometry) - origin);
            if Geometry::of(map)? != geometry {
                return Err(FormatError::Unsupported("worlds whose maps differ in orientation or tile size".into()));
            }
            let area = |offset, x: i32, y: i32, width: u32, height: u32| {
                let corner = geometry.mover(offset)(ivec2(x, y).into());
                [corner, corner + i64vec2(width.into(), height.into())]
            };
            let layers = Lineage::of_all(&map.layers, &[]);
            let chunks = layers.iter().filter(|_| map.infinite).flat_map(|lineage| {
                lineage
                    .layer()
                    .chunks
                    .iter()
                    .map(|chunk| area(offset + lineage.offset(), chunk.x, chunk.y, chunk.width, chunk.height))
            });
            areas.push(around(chunks).unwrap_or(area(offset, 0, 0, map.width, map.height)));
        }
        Ok(Self { sheet: Sheet::new(&areas)?, geometry, origin })
    }

    /// How far a part lies from the first, in pixels.
    pub fn offset_of(&self, part: &Part) -> DVec2 {
        zero_of(part, self.geometry) - self.origin
    }

    /// Marks the cells whose centre a shape on the screen covers, or that a polyline crosses. Says whether there was one.
    pub fn mark_shape(&mut self, shape: Shape, mark: Mark) -> Result<bool, FormatError> {
        let shape = shape.moved(self.geometry.to_screen.inverse());
        shape.line().array_windows().try_for_each(|&[from, to]| self.mark_line(from, to, mark))?;

        let [min, max] = shape.bounds().map(|corner| self.geometry.cell_at(corner));
        let margin = i64::from(self.geometry.hexes.is_some());
        let (covers, mut has_marked) = (shape.covers(), false);
        for cell in self.sheet.cover([min - margin, max + margin + 1], shape.weight())? {
            let is_settled = has_marked && mark.kind.is_none() && self.sheet.is_wall(cell);
            if !is_settled && covers(self.geometry.point_of(cell)) {
                self.sheet.mark(cell, mark);
                has_marked = true;
            }
        }
        Ok(has_marked)
    }

    fn mark_line(&mut self, from: DVec2, to: DVec2, mark: Mark) -> Result<(), FormatError> {
        // Enough for any line up to the length of the longest map.
        let count = (POINTS_PER_CELL * from.distance(to)).min(f64::from(16 * Grid::MAX_SIDE)) as u32 + 1;
        self.sheet.charge(8 * u64::from(count))?;
        let points = (0..count).map(|index| from.lerp(to, (f64::from(index) + 0.5) / f64::from(count)));
        let (geometry, aside) = (self.geometry, (to - from).normalize_or_zero().perp() * NEAR_BORDER);
        let sides: Vec<_> =
            points.clone().map(|point| [point + aside, point - aside].map(|side| geometry.cell_at(side))).collect();

        if mark.tile == Some(Tile::Wall) && from != to && sides.iter().all(|[left, right]| left != right) {
            let spacing = from.distance(to) / f64::from(count);
            let borders = sides.chunk_by(PartialEq::eq).filter(|run| run.len() as f64 * spacing >= SHORTEST_THIN_WALL);
            borders.for_each(|run| self.sheet.add_thin_wall(run[0]));
        } else {
            points.for_each(|point| self.sheet.mark(geometry.cell_at(point), mark));
        }
        Ok(())
    }

    /// The map, with its lower left corner at the origin, or else at its place in the world.
    pub fn into_map(self, rule: impl ToString, at_world_position: bool) -> Result<Map, FormatError> {
        let Self { sheet, geometry, origin } = self;
        let (first, last) = (sheet.first, sheet.first + sheet.size - 1);
        // On hexes, the outermost cells lie in the first two rows and columns, or in the last two.
        let rim = |axis: usize| [first, first + 1, last - 1, last].map(|cell| cell.clamp(first, last)[axis]);
        let centres = rim(0).into_iter().flat_map(|x| rim(1).map(|y| geometry.centre(i64vec2(x, y))));
        let y_up = |pixels: DVec2| Vec3::new(pixels.x as f32, -pixels.y as f32, 0.0);
        let lower_left =
            centres.map(y_up).fold(Vec3::MAX, Vec3::min) - (geometry.tile_size / 2.0).extend(0.0).as_vec3();

        let hexes = geometry.hexes.map(|hexes| match (hexes, first.to_array().map(|coordinate| coordinate & 1 == 1)) {
            (Hexes::OddR, [_, true]) => Hexes::EvenR,
            (Hexes::EvenR, [_, true]) => Hexes::OddR,
            (Hexes::OddQ, [true, _]) => Hexes::EvenQ,
            (Hexes::EvenQ, [true, _]) => Hexes::OddQ,
            (same, [_, _]) => same,
        });
        let axes = GridLayout::from_axes(y_up(geometry.to_screen.x_axis), y_up(geometry.to_screen.y_axis));
        let axes = hexes.into_iter().fold(axes, GridLayout::with_hexes);
        let first_centre = y_up(geometry.centre(first)) + if at_world_position { y_up(origin) } else { -lower_left };
        let layout = axes.with_origin(first_centre - axes.cell_to_world(IVec2::ZERO));
        Ok(Map { layout: Some(layout), first_cell: first.as_ivec2(), ..Map::new(sheet.into_grid(hexes)?, rule) })
    }
}

/// Where the zero of a part's screen lies in the world. On an isometric map, it is the top of the diamond.
fn zero_of(part: &Part, geometry: Geometry) -> DVec2 {
    let to_top = f64::from(part.level.map.height) * geometry.tile_size.x / 2.0;
    part.position + DVec2::X * if geometry.is_isometric() { to_top } else { 0.0 }
}
