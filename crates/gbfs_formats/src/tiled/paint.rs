//! Marking the walls, costs and kinds of a Tiled map by one rule.

use std::collections::{BTreeMap, BTreeSet};

use gbfs_core::Tile;
use glam::{DAffine2, DVec2, dvec2};

use super::{
    canvas::Canvas,
    data::Gid,
    level::{Entry, Level, Part, Tilesets},
    lineage::Lineage,
    model::Object,
    properties::Properties,
    shape::{Shape, pivot},
};
use crate::{FormatError, Legend, offers::is_among, options::WallRule, sheet::Mark};

/// The property that means a wall under any rule, in a wall layer.
pub(super) const SOLID: &str = "solid";

/// What one rule makes of a map.
pub(super) struct Painting {
    pub rule: WallRule,
    pub canvas: Canvas,
    pub warnings: BTreeSet<String>,
    /// The tiles whose collision shapes were used, by id.
    pub shaped_tiles: BTreeSet<u32>,
}

/// Whether a rule's classes and properties pick tiles and objects, or only whole layers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Layers,
    Everything,
}

pub(super) fn paint(parts: &[Part], rule: WallRule, scope: Scope, legend: &Legend) -> Result<Painting, FormatError> {
    let has_wall_layer = parts.iter().flat_map(Part::layers).any(|lineage| lineage.is_wall_layer(&rule));
    let own = if scope == Scope::Layers { WallRule::default() } else { rule.clone() };
    let painting =
        Painting { rule, canvas: Canvas::new(parts)?, warnings: BTreeSet::new(), shaped_tiles: BTreeSet::new() };
    let mut painter = Painter { painting, own, legend, has_wall_layer };
    for part in parts {
        let offset = painter.painting.canvas.offset_of(part);
        part.layers()
            .iter()
            .try_for_each(|lineage| painter.paint_layer(&part.level, lineage, offset + lineage.offset()))?;
    }
    Ok(painter.painting)
}

struct Painter<'a> {
    painting: Painting,
    /// The rule as it holds for single tiles and objects.
    own: WallRule,
    legend: &'a Legend,
    has_wall_layer: bool,
}

/// Each method's `whole` is what the layer makes of all that says nothing else.
impl Painter<'_> {
    fn paint_layer(&mut self, level: &Level, lineage: &Lineage, offset: DVec2) -> Result<(), FormatError> {
        let (layer, geometry) = (lineage.layer(), self.painting.canvas.geometry);
        let cost = self.checked(lineage.cost(), || format!("the layer {:?}", layer.name));
        let whole = cost.or(lineage.is_wall_layer(&self.painting.rule).then_some(Tile::Wall));
        let (moved, mut known) = (geometry.mover(offset), BTreeMap::new());
        layer.for_each_tile(level.map.infinite, |cell, gid| {
            let (mark, entry) = match known.get(&gid.id()) {
                Some(&meaning) => meaning,
                None => {
                    let entry = self.look_up(&level.tilesets, gid, whole)?;
                    *known.entry(gid.id()).or_insert((self.meaning(None, gid, entry, whole), entry))
                }
            };
            self.painting.canvas.sheet.mark(moved(cell), mark);
            if !self.own.tile_shapes {
                return Ok(());
            }
            // A tile's box stands on the lower left corner of its cell's, and may be larger than that.
            let size = entry.size_in_layer(geometry.tile_size);
            let turned = if geometry.hexes.is_some() { size } else { (gid.flip() * size).abs() };
            let middle = geometry.centre(cell) + offset + (turned - geometry.tile_size) * dvec2(0.5, -0.5);
            self.paint_tile_shapes(entry, gid, size, DAffine2::from_translation(middle))
        })?;
        layer.objects.iter().try_for_each(|object| self.paint_object(level, object, offset, whole))
    }

    /// Whether the rule looks at single tiles and objects outside the wall layers.
    fn looks_inside(&self) -> bool {
        WallRule { layers: Vec::new(), ..self.own.clone() } != WallRule::default() || !self.has_wall_layer
    }

    /// A tileset that could not be read is an error only if the walls depend on it.
    fn look_up<'a>(&self, tilesets: &'a Tilesets, gid: Gid, whole: Option<Tile>) -> Result<Entry<'a>, FormatError> {
        tilesets.find(gid).or_else(|error| {
            let is_needed = match whole {
                Some(Tile::Wall) => self.legend.entries().any(|(key, _)| key.parse::<u32>().is_err()),
                _ => self.looks_inside(),
            };
            if is_needed { Err(error.clone()) } else { Ok(Entry::default()) }
        })
    }

    /// A `cost` that no cell can have is more likely a price than a mistake, so it only gets a warning.
    fn checked(&mut self, cost: Option<Result<u8, &str>>, owner: impl FnOnce() -> String) -> Option<Tile> {
        let warn =
            |text| format!("the cost {text:?} of {} is left out: a cost is a whole number from 1 to 255", owner());
        cost?.map(Tile::Floor).map_err(|text| self.painting.warnings.insert(warn(text))).ok()
    }

    /// What a tile or an object makes of its cells.
    fn meaning(&mut self, object: Option<&Object>, gid: Gid, entry: Entry, whole: Option<Tile>) -> Mark {
        let properties = properties_of(object, entry);
        let (name, own_class) = object.map_or(("", ""), |object| (&object.name, object.class()));
        let tile_class = entry.info.map_or("", |info| info.class());
        let in_wall_layer = whole == Some(Tile::Wall);
        let is_solid = properties.has_any_true(&self.own.properties)
            || in_wall_layer && self.own.properties.is_empty() && properties.has_any_true(&[SOLID])
            || is_among(if own_class.is_empty() { tile_class } else { own_class }, &self.own.classes)
            || is_among(name, &self.own.names);

        // On a thing that is no ground, such as an item in a shop, `cost` may well mean something else.
        let is_area = |object: &Object| object.gid.is_none() && object.width > Some(0.0) || object.polygon.is_some();
        let cost = properties.cost().filter(|_| !is_solid && (whole.is_some() || object.is_none_or(is_area)));
        let cost = self.checked(cost, || object.map_or_else(|| format!("tile {}", gid.id()), described));
        let own = Mark::from(is_solid.then_some(Tile::Wall).or(cost));

        let keys = [own_class, name, &gid.id().to_string(), tile_class];
        let listed =
            keys.into_iter().filter(|key| !key.is_empty()).find_map(|key| self.legend.get(key)).unwrap_or_default();
        if in_wall_layer {
            let unlisted = if self.legend.names_walls() { Tile::FLOOR } else { Tile::Wall };
            return listed.among_walls().or(own).or(Some(unlisted).into());
        }
        // Where there are wall layers, the legend picks its walls from those alone.
        let tile = listed.tile.filter(|&tile| tile != Tile::Wall || !self.has_wall_layer);
        Mark { tile, ..listed }.or(own).or(whole.into())
    }

    fn paint_object(
        &mut self,
        level: &Level,
        object: &Object,
        offset: DVec2,
        whole: Option<Tile>,
    ) -> Result<(), FormatError> {
        let (object, tilesets) = match level.resolve(object) {
            Ok((object, _)) if object.text.is_some() => return Ok(()),
            Ok(resolved) => resolved,
            Err(error) if whole.is_some() || self.looks_inside() => return Err(error.clone()),
            Err(_) => return Ok(()),
        };
        let (gid, geometry) = (Gid(object.gid.unwrap_or(0)), self.painting.canvas.geometry);
        let has_size = object.size() != DVec2::ZERO;
        let entry = match tilesets.find(gid) {
            Err(error) if whole.is_some() && !has_size => return Err(error.clone()),
            _ => self.look_up(tilesets, gid, whole)?,
        };
        let projection = DAffine2::from_translation(offset) * geometry.projection;

        let mut shape = Shape::on_screen(&object, projection);
        if object.gid.is_some() {
            // A tile stands upright on its lower left corner or, on an isometric map, the middle of its lower edge.
            let anchor = entry.anchor().unwrap_or(dvec2(if geometry.is_isometric() { 0.5 } else { 0.0 }, 1.0));
            let size = if has_size { object.size() } else { entry.size() };
            let middle = pivot(&object, projection) * DAffine2::from_translation((0.5 - anchor) * size);
            let picture = entry.picture_in(size);
            shape = Shape::of_picture(
                &object,
                picture.size * picture.scale,
                middle * DAffine2::from_translation(picture.offset),
            );

            let is_overridden =
                |name: &String| object.properties.get(name).is_some() && !object.properties.has_any_true(&[name]);
            if self.own.tile_shapes && !self.own.properties.iter().any(is_overridden) {
                self.paint_tile_shapes(entry, gid, size, middle)?;
            }
        }

        let (mark, has_area) = (self.meaning(Some(&object), gid, entry, whole), shape.has_area());
        if mark != Mark::default() && !self.painting.canvas.mark_shape(shape, mark)? && has_area && mark == Mark::WALL {
            self.painting
                .warnings
                .insert(format!("{} covers the centre of no cell, so it blocks none", described(&object)));
        }
        Ok(())
    }

    /// `middle` leads to the screen from the middle of the tile's box, which is of `size`.
    fn paint_tile_shapes(&mut self, entry: Entry, gid: Gid, size: DVec2, middle: DAffine2) -> Result<(), FormatError> {
        let Some(info) = entry.info.filter(|info| !info.objectgroup.objects.is_empty()) else { return Ok(()) };
        let (picture, canvas) = (entry.picture_in(size), &mut self.painting.canvas);
        let flip = if canvas.geometry.hexes.is_some() { gid.flip_on_hexes() } else { gid.flip() };
        let placement = middle
            * DAffine2::from_mat2_translation(flip, picture.offset)
            * DAffine2::from_scale(picture.scale)
            * DAffine2::from_translation(-picture.size / 2.0);
        self.painting.shaped_tiles.insert(gid.id());
        for object in &info.objectgroup.objects {
            canvas.sheet.charge(4)?;
            canvas.mark_shape(Shape::on_screen(object, entry.shape_projection()).moved(placement), Mark::WALL)?;
        }
        Ok(())
    }
}

/// An object's own properties override its tile's.
fn properties_of(object: Option<&Object>, entry: Entry) -> Properties {
    let of_tile = entry.info.map(|info| info.properties.clone()).unwrap_or_default();
    object.map_or(of_tile.clone(), |object| object.properties.over(&of_tile))
}

fn described(object: &Object) -> String {
    let name = if object.name.is_empty() { String::new() } else { format!(" {:?}", object.name) };
    format!("the object{name} at {}, {}", object.x, object.y)
}
