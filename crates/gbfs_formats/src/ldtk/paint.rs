//! Marking the walls, costs and kinds of LDtk levels by one rule.

use std::collections::BTreeMap;

use gbfs_core::{Grid, GridLayout};
use glam::{DVec2, I64Vec2, IVec2, UVec2, i64vec2, vec3};

use super::{
    levels::Part,
    model::{Definitions, Layer},
};
use crate::{
    FormatError,
    census::{Census, Facts},
    draft::Draft,
    guess::Source,
    rule::Rule,
    sheet::{Area, Mark, Sheet},
};

pub(super) struct Levels<'a> {
    pub defs: &'a Definitions,
    pub parts: Vec<Part<'a>>,
    pub census: Census,
    pub at_world_position: bool,
}

/// The cells of the map, which are those of one layer.
struct Canvas {
    sheet: Sheet,
    /// Where the corner of the first level's first cell lies in the world, in pixels with y down.
    origin: I64Vec2,
    cell_size: i64,
}

impl Source for Levels<'_> {
    fn census(&self) -> &Census {
        &self.census
    }

    fn paint(&self, rule: &Rule) -> Result<Draft, FormatError> {
        let main =
            self.main_layer(rule).ok_or_else(|| FormatError::damaged("the LDtk file", "the level has no layer"))?;
        let mut canvas = self.canvas(main)?;
        let layers =
            || self.parts.iter().flat_map(|part| part.level.layers().iter().rev().map(move |layer| (part, layer)));
        for (part, layer) in layers() {
            self.paint_layer(part, layer, rule, &mut canvas)?;
        }
        for (mark, counts) in rule.of_empty_cells() {
            let mut is_taken = vec![false; canvas.sheet.size.element_product() as usize];
            // Where any IntGrid counts, its values alone say what is empty.
            let has_grid = layers().any(|(_, layer)| layer.is_int_grid() && counts(&layer.facts()));
            for (part, layer) in layers().filter(|(_, layer)| layer.is_int_grid() == has_grid && counts(&layer.facts()))
            {
                let tiles = layer.tiles().filter(|_| !has_grid).map(|tile| IVec2::from(tile.px).as_dvec2());
                for corner in values(layer).map(|(corner, _)| corner).chain(tiles) {
                    let area = canvas.area(part, layer, corner, DVec2::splat(layer.cell_size.into()));
                    canvas
                        .sheet
                        .cover(area, 1)?
                        .filter_map(|cell| canvas.sheet.index(cell))
                        .for_each(|index| is_taken[index] = true);
                }
            }
            canvas.sheet.mark_all_but(&is_taken, mark);
        }
        Ok(Draft { layout: Some(self.layout(main, &canvas)), ..Draft::new(canvas.sheet) })
    }
}

/// Each value of an IntGrid that is not 0, with the corner of its cell in the layer's pixels.
fn values(layer: &Layer) -> impl Iterator<Item = (DVec2, u32)> {
    let corner =
        |index: u32| UVec2::new(index % layer.width, index / layer.width).as_dvec2() * f64::from(layer.cell_size);
    layer
        .values
        .iter()
        .zip(0..)
        .filter(|&(&value, _)| value != 0 && layer.width > 0)
        .map(move |(&value, index)| (corner(index), value))
}

impl Levels<'_> {
    /// The layer whose grid the map gets: the first that the rule names for walls, or else the first with a wall in it.
    fn main_layer(&self, rule: &Rule) -> Option<&Layer> {
        let layers = self.parts[0].level.layers();
        let named = || rule.wall_terms().filter_map(|term| layers.iter().find(|layer| term.picks(&layer.facts()[0])));
        let has_wall = |layer: &&Layer| {
            let own = self.census.layers.iter().filter(|own| own.path == layer.name);
            own.flat_map(|own| own.things.iter().chain(&own.unplaced))
                .any(|thing| rule.of_thing(&layer.facts(), thing, None).is_wall())
        };
        let grids = || layers.iter().filter(|layer| layer.is_int_grid());
        named()
            .find(|layer| layer.is_int_grid())
            .or_else(|| named().next())
            .or_else(|| grids().chain(layers).find(has_wall))
            .or_else(|| grids().chain(layers).next())
    }

    fn canvas(&self, main: &Layer) -> Result<Canvas, FormatError> {
        let (origin, cell_size) = (self.parts[0].position + main.offset(), i64::from(main.cell_size));
        let mut areas = Vec::new();
        for part in &self.parts {
            let layer = part.level.layers().iter().find(|layer| layer.name == main.name).unwrap_or(main);
            Grid::check_size(layer.width, layer.height)?;
            check_layer(layer)?;
            let corner = part.position + layer.offset() - origin;
            if corner % cell_size != I64Vec2::ZERO {
                let name = &part.level.identifier;
                return Err(FormatError::Unsupported(format!(
                    "levels that lie between the cells of the first, as {name:?} does,"
                )));
            }
            areas.push([corner / cell_size, corner / cell_size + i64vec2(layer.width.into(), layer.height.into())]);
        }
        Ok(Canvas { sheet: Sheet::new(&areas)?, origin, cell_size })
    }

    fn paint_layer(&self, part: &Part, layer: &Layer, rule: &Rule, canvas: &mut Canvas) -> Result<(), FormatError> {
        let (own, cell) = (layer.facts(), DVec2::splat(layer.cell_size.into()));
        let mut paint = |corner, size, mark: Mark| {
            if !mark.is_nothing() {
                let area = canvas.area(part, layer, corner, size);
                canvas.sheet.cover(area, 1)?.for_each(|cell| canvas.sheet.mark(cell, mark));
            }
            Ok::<_, FormatError>(())
        };
        let mark = |(value, facts): (u32, Facts)| (value, rule.of_thing(&own, &facts, None));
        let marks: BTreeMap<_, _> = self.defs.values_of(layer).into_iter().map(mark).collect();
        if marks.values().any(|mark| !mark.is_nothing()) {
            check_layer(layer)?;
            values(layer).try_for_each(|(corner, value)| paint(corner, cell, marks[&value]))?;
        }
        // An IntGrid's tiles are only its picture.
        let (facts_of, mut known) = (self.defs.tiles_of(layer), BTreeMap::new());
        for tile in layer.tiles() {
            let mark = *known.entry(tile.id).or_insert_with(|| {
                rule.of_thing(if layer.is_int_grid() { &[] } else { &own }, &facts_of(tile.id), None)
            });
            paint(IVec2::from(tile.px).into(), cell, mark)?;
        }
        layer.entities.iter().try_for_each(|entity| {
            let size = UVec2::new(entity.width, entity.height).as_dvec2();
            paint(
                IVec2::from(entity.px).as_dvec2() - size * DVec2::from(entity.pivot),
                size,
                rule.of_thing(&own, &entity.facts(), None),
            )
        })
    }

    /// As `bevy_ecs_ldtk` draws it. That stands a layer on its level's lower edge, though its last row may reach past that.
    fn layout(&self, main: &Layer, canvas: &Canvas) -> GridLayout {
        let lower_lefts = self.parts.iter().map(|part| part.position + i64vec2(0, part.level.px_hei.into()));
        let lower_left = lower_lefts.reduce(|one, other| i64vec2(one.x.min(other.x), one.y.max(other.y)));
        let overhang = i64::from(main.height) * canvas.cell_size - i64::from(self.parts[0].level.px_hei);
        let zero = lower_left.filter(|_| !self.at_world_position).unwrap_or(I64Vec2::ZERO) + i64vec2(0, overhang);
        let corner = canvas.origin + canvas.sheet.first * canvas.cell_size - zero;
        GridLayout::xy(canvas.cell_size as f32).with_origin(vec3(corner.x as f32, -corner.y as f32, 0.0))
    }
}

fn check_layer(layer: &Layer) -> Result<(), FormatError> {
    let Layer { name, width, height, cell_size, values, .. } = layer;
    if *cell_size == 0 || layer.is_int_grid() && values.len() as u64 != u64::from(*width) * u64::from(*height) {
        let cause = format!("it has {} values for {width}x{height} cells of size {cell_size}", values.len());
        return Err(FormatError::damaged(&format!("the layer {name:?}"), cause));
    }
    Ok(())
}

impl Canvas {
    /// The cells whose centre a box in a layer's pixels covers. Where it is too thin for any, the one under its middle counts.
    fn area(&self, part: &Part, layer: &Layer, corner: DVec2, size: DVec2) -> Area {
        let offset = (part.position + layer.offset() - self.origin).as_dvec2();
        let [min, max] = [corner, corner + size].map(|point| (point + offset) / self.cell_size as f64);
        let ([from, to], middle) = ([min, max].map(|point| (point - 0.5).ceil()), min.midpoint(max).floor());
        [DVec2::select(from.cmplt(to), from, middle), DVec2::select(from.cmplt(to), to, middle + 1.0)]
            .map(|corner| corner.as_i64vec2())
    }
}
