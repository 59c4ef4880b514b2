//! The cells of a Tiled map, the shapes that are drawn on them, and where they lie in the game's world.

use gbfs_core::{Grid, GridLayout, Hexes, ivec2};
use glam::{DVec2, I64Vec2, IVec2, Vec3, i64vec2};

use super::{geometry::Geometry, level::Part, lineage::Lineage, model::TiledMap, shape::Shape};
use crate::{
    FormatError,
    draft::Draft,
    options::Anchor,
    sheet::{Area, Mark, Sheet, around},
};

/// `bevy_ecs_tiled` measures an infinite map in chunks of this many tiles a side.
const CHUNK: i64 = 16;

/// A line that keeps this near to the borders between cells, in cells, is a thin wall.
const NEAR_BORDER: f64 = 0.07;
/// It closes each border that it runs along for at least this far.
const SHORTEST_THIN_WALL: f64 = 0.3;
/// A line is looked at this often in the length of one cell.
const POINTS_PER_CELL: f64 = 8.0;

#[derive(Clone)]
pub(super) struct Canvas {
    pub sheet: Sheet,
    pub geometry: Geometry,
    /// Where the screen's zero lies in the world. It is that of the first map.
    origin: DVec2,
    /// The centres of the outermost tiles that are drawn, from which the anchor is found.
    rim: Vec<DVec2>,
}

impl Canvas {
    pub fn new(parts: &[Part]) -> Result<Self, FormatError> {
        let geometry = Geometry::of(&parts[0].level.map)?;
        let (origin, mut blocks, mut rim) = (zero_of(&parts[0], geometry), Vec::new(), Vec::new());
        for part in parts {
            let (map, offset) = (&part.level.map, zero_of(part, geometry) - origin);
            if Geometry::of(map)? != geometry {
                return Err(FormatError::Unsupported("worlds whose maps differ in orientation or tile size".into()));
            }
            blocks.push((tiles_of(map, geometry), offset));
            let drawn = if parts.len() == 1 { drawn_tiles(map) } else { None };
            rim.extend(
                rim_of(drawn.unwrap_or(tiles_of(map, geometry)))
                    .map(|tile| geometry.as_drawn().centre_of_tile(tile) + offset),
            );
        }
        let cells_around = |&([first, past], offset): &(Area, DVec2)| match geometry.stagger {
            None => [geometry.placer(offset)(first), geometry.placer(offset)(first) + past - first],
            Some(_) => {
                let near_corners = rim_of([first, past])
                    .chain(rim_of([first + 1, past - 1]))
                    .map(|tile| tile.min(past - 1).max(first));
                let each = near_corners.flat_map(|tile| {
                    [
                        tile,
                        (tile + I64Vec2::X).min(past - 1),
                        (tile - I64Vec2::X).max(first),
                        (tile + I64Vec2::Y).min(past - 1),
                        (tile - I64Vec2::Y).max(first),
                    ]
                });
                around(each.map(geometry.placer(offset)).map(|cell| [cell, cell + 1])).unwrap_or_default()
            }
        };
        let areas: Vec<_> = blocks.iter().map(cells_around).collect();
        if geometry.stagger.is_none() {
            return Ok(Self { sheet: Sheet::new(&areas)?, geometry, origin, rim });
        }
        // The tiles of a staggered map are a diamond of cells.
        let mut sheet = Sheet::blank(around(areas.into_iter()).unwrap_or_default())?;
        for ([first, past], offset) in blocks {
            Grid::check_size((past.x - first.x) as u32, (past.y - first.y) as u32)?;
            let tiles = (first.y..past.y).flat_map(|y| (first.x..past.x).map(move |x| i64vec2(x, y)));
            for cell in tiles.map(geometry.placer(offset)) {
                if sheet.index(cell).is_some() {
                    sheet.add_floor([cell, cell + 1])?;
                }
            }
        }
        Ok(Self { sheet, geometry, origin, rim })
    }

    /// How far a part lies from the first, in pixels.
    pub fn offset_of(&self, part: &Part) -> DVec2 {
        zero_of(part, self.geometry) - self.origin
    }

    /// Marks the cells whose centre a shape on the screen covers, or that hold a point or a polyline. Says whether it has
    /// marked anything.
    pub fn mark_shape(&mut self, shape: Shape, mark: Mark) -> Result<bool, FormatError> {
        let shape = shape.moved(self.geometry.to_screen.inverse());
        shape.line().array_windows().try_for_each(|&[from, to]| self.mark_line(from, to, mark))?;

        if let Some(cell) = shape.point().map(|point| self.geometry.cell_at(point)) {
            self.sheet.mark(cell, mark);
            return Ok(self.sheet.index(cell).is_some());
        }
        let [min, max] = shape.bounds().map(|corner| self.geometry.cell_at(corner));
        let margin = i64::from(self.geometry.hexes.is_some());
        let (covers, mut has_marked) = (shape.covers(), shape.line().len() > 1);
        for cell in self.sheet.cover([min - margin, max + margin + 1], shape.weight())? {
            let is_settled = has_marked && mark.kind.is_none() && self.sheet.is_wall(cell);
            if !is_settled && covers(self.geometry.point_of(cell)) {
                self.sheet.mark(cell, mark);
                has_marked = true;
            }
        }
        if mark.is_wall() {
            for &[from, to] in shape.outline().array_windows() {
                has_marked |= self.close_steps_across(from, to, &covers, mark)?;
            }
        }
        Ok(has_marked)
    }

    /// A thin wall lies between the centres that it parts, and covers none. Says whether this edge of it closes any step.
    fn close_steps_across(
        &mut self,
        from: DVec2,
        to: DVec2,
        covers: &impl Fn(DVec2) -> bool,
        mark: Mark,
    ) -> Result<bool, FormatError> {
        let (geometry, mut has_closed, mut last) = (self.geometry, false, None);
        let count = (3.0 * from.distance(to)).min(f64::from(6 * Grid::MAX_SIDE)) as u32 + 1;
        self.sheet.charge(u64::from(count) / 4)?;
        for cell in (0..=count).map(|index| geometry.cell_at(from.lerp(to, f64::from(index) / f64::from(count)))) {
            if last.replace(cell) == Some(cell) || self.sheet.index(cell).is_none() || self.sheet.is_wall(cell) {
                continue;
            }
            for next in geometry.neighbours(cell) {
                let step = [cell, next].map(|cell| geometry.point_of(cell));
                if crosses([from, to], step)
                    && self.sheet.index(next).is_some()
                    && !self.sheet.is_wall(next)
                    && !step.into_iter().any(covers)
                {
                    self.sheet.add_seam([cell, next], mark.cause);
                    has_closed = true;
                }
            }
        }
        Ok(has_closed)
    }

    fn mark_line(&mut self, from: DVec2, to: DVec2, mark: Mark) -> Result<(), FormatError> {
        // Enough for any line up to the length of the longest map.
        let count = (POINTS_PER_CELL * from.distance(to)).min(f64::from(16 * Grid::MAX_SIDE)) as u32 + 1;
        self.sheet.charge(8 * u64::from(count))?;
        let points = (0..count).map(|index| from.lerp(to, (f64::from(index) + 0.5) / f64::from(count)));
        let (geometry, aside) = (self.geometry, (to - from).normalize_or_zero().perp() * NEAR_BORDER);
        let sides: Vec<_> =
            points.clone().map(|point| [point + aside, point - aside].map(|side| geometry.cell_at(side))).collect();

        if mark.is_wall() && from != to && sides.iter().all(|[left, right]| left != right) {
            let spacing = from.distance(to) / f64::from(count);
            let borders = sides.chunk_by(PartialEq::eq).filter(|run| run.len() as f64 * spacing >= SHORTEST_THIN_WALL);
            borders.for_each(|run| self.sheet.add_thin_wall(run[0], mark.cause));
        } else {
            points.for_each(|point| self.sheet.mark(geometry.cell_at(point), mark));
        }
        Ok(())
    }

    pub fn into_draft(self, anchor: Anchor) -> Draft {
        let Self { sheet, origin, rim, .. } = self;
        let (geometry, first) = (self.geometry.as_drawn(), sheet.first);
        let y_up = |pixels: DVec2| Vec3::new(pixels.x as f32, -pixels.y as f32, 0.0);
        let (min, max) = rim
            .into_iter()
            .map(y_up)
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), centre| (min.min(centre), max.max(centre)));
        let zero = match anchor {
            Anchor::LowerLeft => min - (geometry.tile_size / 2.0).extend(0.0).as_vec3(),
            Anchor::Centre => min.midpoint(max),
            Anchor::World => -y_up(origin),
        };
        let hexes = geometry.hexes.map(|hexes| match (hexes, first.to_array().map(|coordinate| coordinate & 1 == 1)) {
            (Hexes::OddR, [_, true]) => Hexes::EvenR,
            (Hexes::EvenR, [_, true]) => Hexes::OddR,
            (Hexes::OddQ, [true, _]) => Hexes::EvenQ,
            (Hexes::EvenQ, [true, _]) => Hexes::OddQ,
            (same, [_, _]) => same,
        });
        let axes = GridLayout::from_axes(y_up(geometry.to_screen.x_axis), y_up(geometry.to_screen.y_axis));
        let axes = hexes.into_iter().fold(axes, GridLayout::with_hexes);
        let first_centre = y_up(geometry.centre(first)) - zero;
        let layout = axes.with_origin(first_centre - axes.cell_to_world(IVec2::ZERO));
        Draft { hexes, layout: Some(layout), ..Draft::new(sheet) }
    }
}

/// Where the zero of a part's screen lies in the world. On an isometric map, it is the top of the diamond.
fn zero_of(part: &Part, geometry: Geometry) -> DVec2 {
    let to_top = f64::from(part.level.map.height) * geometry.tile_size.x / 2.0;
    part.position + DVec2::X * if geometry.is_isometric { to_top } else { 0.0 }
}

/// The tiles of a map. An infinite one has those of its chunks, wherever their layers move them.
fn tiles_of(map: &TiledMap, geometry: Geometry) -> Area {
    let layers = Lineage::of_all(&map.layers, &[]);
    let chunks = layers.iter().filter(|_| map.infinite).flat_map(|lineage| {
        let offset = if geometry.stagger.is_some() { DVec2::ZERO } else { geometry.shift_of_layer(lineage.offset()) };
        lineage.layer().chunks.iter().map(move |chunk| {
            let corner = ivec2(chunk.x, chunk.y).as_i64vec2();
            let corner = if offset == DVec2::ZERO { corner } else { geometry.placer(offset)(corner) };
            [corner, corner + i64vec2(chunk.width.into(), chunk.height.into())]
        })
    });
    around(chunks).unwrap_or([I64Vec2::ZERO, i64vec2(map.width.into(), map.height.into())])
}

/// The tiles by which `bevy_ecs_tiled` anchors an infinite map: its chunks outside groups and as far as chunk (0, 0), or
/// if there are none, the size that the map states.
fn drawn_tiles(map: &TiledMap) -> Option<Area> {
    let chunks = Some(&map.layers).filter(|_| map.infinite)?.iter().flat_map(|layer| &layer.chunks).map(|chunk| {
        let (first, size) = (ivec2(chunk.x, chunk.y).as_i64vec2(), i64vec2(chunk.width.into(), chunk.height.into()));
        let in_chunks = |tile: I64Vec2| tile.div_euclid(I64Vec2::splat(CHUNK));
        [in_chunks(first) * CHUNK, (in_chunks(first + size - 1).max(I64Vec2::ZERO) + 1) * CHUNK]
    });
    Some(around(chunks).unwrap_or([I64Vec2::ZERO, i64vec2(map.width.into(), map.height.into())]))
}

/// The four corner tiles of an area.
fn rim_of([first, past]: Area) -> impl Iterator<Item = I64Vec2> {
    [first, first.with_x(past.x - 1), first.with_y(past.y - 1), past - 1].into_iter()
}

/// Whether the second line runs from one side of the first to the other.
fn crosses([from, to]: [DVec2; 2], [one, other]: [DVec2; 2]) -> bool {
    let side = |line: DVec2, point: DVec2| line.perp_dot(point);
    side(to - from, one - from) * side(to - from, other - from) < 0.0
        && side(other - one, from - one) * side(other - one, to - one) <= 0.0
}
