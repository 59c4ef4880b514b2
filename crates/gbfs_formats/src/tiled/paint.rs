//! Marking the walls, costs and kinds of a Tiled map by one rule.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine2, DVec2, dvec2};

use super::{
    canvas::Canvas,
    data::Gid,
    labels::{census, facts_of, properties_of},
    level::{Entry, Level, Part, Tilesets},
    lineage::Lineage,
    model::Object,
    shape::{Shape, pivot},
};
use crate::{
    FormatError,
    census::{Census, Facts},
    draft::Draft,
    guess::Source,
    label::{Label, is_false},
    options::Anchor,
    rule::Rule,
    sheet::Mark,
};

/// A map, or all maps of a world.
pub(super) struct Maps<'a> {
    parts: &'a [Part<'a>],
    blank: Canvas,
    census: Census,
    anchor: Anchor,
}

impl<'a> Maps<'a> {
    pub fn new(parts: &'a [Part<'a>], anchor: Anchor) -> Result<Self, FormatError> {
        Ok(Self { parts, blank: Canvas::new(parts)?, census: census(parts)?, anchor })
    }

    /// Each layer with its level and its offset in pixels.
    fn layers(&self) -> impl Iterator<Item = (&Level<'a>, Lineage<'_>, DVec2)> {
        self.parts.iter().flat_map(move |part| {
            let place = move |lineage: Lineage<'a>| {
                let offset = self.blank.offset_of(part) + self.blank.geometry.shift_of_layer(lineage.offset());
                (&*part.level, lineage, offset)
            };
            part.layers().into_iter().map(place)
        })
    }
}

impl Source for Maps<'_> {
    fn census(&self) -> &Census {
        &self.census
    }

    fn paint(&self, rule: &Rule) -> Result<Draft, FormatError> {
        let mut painter = Painter {
            canvas: self.blank.clone(),
            rule,
            layer: Facts::new(),
            layer_cost: None,
            warnings: BTreeSet::new(),
        };
        self.layers().try_for_each(|(level, lineage, offset)| painter.paint_layer(level, &lineage, offset))?;
        let Painter { mut canvas, warnings, .. } = painter;
        for (mark, counts) in rule.of_empty_cells() {
            let mut is_taken = vec![false; canvas.sheet.size.element_product() as usize];
            for (level, lineage, offset) in self.layers().filter(|(_, lineage, _)| counts(&lineage.facts())) {
                let cell_of = canvas.geometry.placer(offset);
                lineage.layer().for_each_tile(level.map.infinite, |tile, _| {
                    canvas.sheet.index(cell_of(tile)).into_iter().for_each(|index| is_taken[index] = true);
                    Ok(())
                })?;
            }
            canvas.sheet.mark_all_but(&is_taken, mark);
        }
        Ok(Draft { warnings: warnings.into_iter().collect(), ..canvas.into_draft(self.anchor) })
    }
}

struct Painter<'a> {
    canvas: Canvas,
    rule: &'a Rule,
    /// Of the layer that it is painting.
    layer: Facts,
    layer_cost: Option<u8>,
    warnings: BTreeSet<String>,
}

impl Painter<'_> {
    fn paint_layer(&mut self, level: &Level, lineage: &Lineage, offset: DVec2) -> Result<(), FormatError> {
        let (layer, geometry) = (lineage.layer(), self.canvas.geometry);
        self.layer = lineage.facts();
        self.layer_cost = self.checked(lineage.cost(), || format!("the layer {:?}", layer.name));
        let (cell_of, mut known) = (geometry.placer(offset), BTreeMap::new());
        layer.for_each_tile(level.map.infinite, |tile, gid| {
            let ([mark, of_shapes], entry) = match known.get(&gid.id()) {
                Some(&meaning) => meaning,
                None => {
                    let entry = self.look_up(&level.tilesets, gid)?;
                    *known.entry(gid.id()).or_insert((self.meaning(None, Some(gid.id()), entry), entry))
                }
            };
            self.canvas.sheet.mark(cell_of(tile), mark);
            if of_shapes.is_nothing() {
                return Ok(());
            }
            // A tile's box stands on the lower left corner of its cell's, and may be larger than that.
            let size = entry.size_in_layer(geometry.tile_size);
            let turned = if geometry.hexes.is_some() { size } else { (gid.flip() * size).abs() };
            let middle = geometry.centre_of_tile(tile) + offset + (turned - geometry.tile_size) * dvec2(0.5, -0.5);
            self.paint_tile_shapes(entry, gid, size, DAffine2::from_translation(middle), of_shapes)
        })?;
        layer.objects.iter().try_for_each(|object| self.paint_object(level, object, offset))
    }

    /// A tileset that could not be read is an error only if the rule depends on it.
    fn look_up<'a>(&self, tilesets: &'a Tilesets, gid: Gid) -> Result<Entry<'a>, FormatError> {
        tilesets
            .find(gid)
            .or_else(|error| if self.rule.looks_inside() { Err(error.clone()) } else { Ok(Entry::default()) })
    }

    /// A `cost` that no cell can have is more likely a price than a mistake, so it only gets a warning.
    fn checked(&mut self, cost: Option<Result<u8, &str>>, owner: impl FnOnce() -> String) -> Option<u8> {
        let warn =
            |text| format!("the cost {text:?} of {} is left out: a cost is a whole number from 1 to 255", owner());
        cost?.map_err(|text| self.warnings.insert(warn(text))).ok()
    }

    /// What a tile or an object makes of its cells, and what its collision shapes make of theirs.
    fn meaning(&mut self, object: Option<&Object>, id: Option<u32>, entry: Entry) -> [Mark; 2] {
        let (facts, properties) = (facts_of(object, id, entry), properties_of(object, entry));
        // On a thing that is no ground, such as an item in a shop, `cost` may well mean something else.
        let is_area = |object: &Object| object.gid.is_none() && object.width > Some(0.0) || object.polygon.is_some();
        let is_wall = self.rule.of_thing(&self.layer, &facts, None).is_wall();
        let cost = properties.cost().filter(|_| !is_wall && (self.layer_cost.is_some() || object.is_none_or(is_area)));
        let cost = self
            .checked(cost, || object.map_or_else(|| format!("tile {}", id.unwrap_or(0)), described))
            .or(self.layer_cost);
        // An object that says that it is not solid has no use for its tile's shapes.
        let is_excused = object.is_some_and(|object| object.properties.get("solid").is_some_and(is_false));
        let has_shapes = facts.contains(&Label::Shape) && !is_excused;
        [
            self.rule.of_thing(&self.layer, &facts, cost),
            if has_shapes { self.rule.of_shapes(&self.layer, &facts) } else { Mark::default() },
        ]
    }

    fn paint_object(&mut self, level: &Level, object: &Object, offset: DVec2) -> Result<(), FormatError> {
        let marks_all = !self.rule.of_layer(&self.layer).is_nothing() || self.layer_cost.is_some();
        let (object, tilesets) = match level.resolve(object) {
            Ok((object, _)) if object.text.is_some() => return Ok(()),
            Ok(resolved) => resolved,
            Err(error) if marks_all || self.rule.looks_inside() => return Err(error.clone()),
            Err(_) => return Ok(()),
        };
        let (gid, geometry) = (Gid(object.gid.unwrap_or(0)), self.canvas.geometry);
        let has_size = object.size() != DVec2::ZERO;
        let entry = match tilesets.find(gid) {
            Err(error) if marks_all && !has_size => return Err(error.clone()),
            _ => self.look_up(tilesets, gid)?,
        };
        let [mark, of_shapes] = self.meaning(Some(&object), level.id_of(gid, tilesets), entry);
        let projection = DAffine2::from_translation(offset) * geometry.projection;

        let mut shape = Shape::on_screen(&object, projection);
        if object.gid.is_some() {
            // A tile stands upright on its lower left corner or, on an isometric map, the middle of its lower edge.
            let anchor = entry.anchor().unwrap_or(dvec2(if geometry.is_isometric { 0.5 } else { 0.0 }, 1.0));
            let size = if has_size { object.size() } else { entry.size() };
            let middle = pivot(&object, projection) * DAffine2::from_translation((0.5 - anchor) * size);
            let picture = entry.picture_in(size);
            shape = Shape::of_picture(
                &object,
                picture.size * picture.scale,
                middle * DAffine2::from_translation(picture.offset),
            );

            if !of_shapes.is_nothing() {
                self.paint_tile_shapes(entry, gid, size, middle, of_shapes)?;
            }
        }
        if !mark.is_nothing() && !self.canvas.mark_shape(shape, mark)? {
            self.warnings.insert(format!(
                "{} is off the map or covers the centre of no cell, so it marks none",
                described(&object)
            ));
        }
        Ok(())
    }

    /// `middle` leads to the screen from the middle of the tile's box, which is of `size`.
    fn paint_tile_shapes(
        &mut self,
        entry: Entry,
        gid: Gid,
        size: DVec2,
        middle: DAffine2,
        mark: Mark,
    ) -> Result<(), FormatError> {
        let Some(info) = entry.info.filter(|info| !info.objectgroup.objects.is_empty()) else { return Ok(()) };
        let (picture, canvas) = (entry.picture_in(size), &mut self.canvas);
        let flip = if canvas.geometry.hexes.is_some() { gid.flip_on_hexes() } else { gid.flip() };
        let placement = middle
            * DAffine2::from_mat2_translation(flip, picture.offset)
            * DAffine2::from_scale(picture.scale)
            * DAffine2::from_translation(-picture.size / 2.0);
        let mut has_marked = false;
        for object in &info.objectgroup.objects {
            canvas.sheet.charge(4)?;
            has_marked |=
                canvas.mark_shape(Shape::on_screen(object, entry.shape_projection()).moved(placement), mark)?;
        }
        if !has_marked {
            self.warnings
                .insert(format!("in places, the collision shapes of tile {} block no cell and no step", gid.id()));
        }
        Ok(())
    }
}

fn described(object: &Object) -> String {
    let name = if object.name.is_empty() { String::new() } else { format!(" {:?}", object.name) };
    format!("the object{name} at {}, {}", object.x, object.y)
}
