//! Deciding what in a Tiled map is wall and what is cost.

use std::collections::{BTreeMap, BTreeSet};

use gbfs_core::Tile;
use glam::{DAffine2, DVec2, I64Vec2, dvec2};

use super::{
    canvas::{Canvas, shift},
    data::Gid,
    lineage::Lineage,
    model::{Object, Properties, Template, TiledMap},
    parse,
    shape::Shape,
    tilesets::{Entry, Tilesets},
};
use crate::{FormatError, Map, MapOptions, file::Companions, options::is_usual_wall_layer};

/// The property that marks walls where no option names another.
const SOLID: &str = "solid";

pub(super) fn paint(map: &TiledMap, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
    let layers = Lineage::of_all(&map.layers, &[]);
    let canvas = Canvas::new(map, layers.iter().map(|lineage| (lineage.layer(), lineage.offset())))?;
    let refusal =
        |problem: String| FormatError::choose(problem, "layers", layers.iter().map(|lineage| &lineage.layer().name));
    if let Some(name) = options.layers.iter().find(|name| !layers.iter().any(|lineage| lineage.is_named(name))) {
        return Err(refusal(format!("there is no layer {name:?}")));
    }

    let is_set = !options.layers.is_empty() || options.property.is_some() || options.tile_shapes;
    let is_wall_layer = |lineage: &Lineage| match is_set {
        true => {
            options.layers.iter().any(|name| lineage.is_named(name))
                || options.property.iter().any(|name| lineage.has(name))
        }
        false => lineage.has(SOLID) || lineage.0.iter().any(|layer| is_usual_wall_layer(&layer.name)),
    };
    let has_wall_layer = layers.iter().any(is_wall_layer);
    // With no option and no usual layer, the tiles and objects may say for themselves what is solid.
    let is_guessing = !is_set && !has_wall_layer;
    let tilesets = Tilesets::new(map, companions);
    let mut painter = Painter {
        canvas,
        map,
        options,
        companions,
        tilesets: &tilesets,
        property: if is_guessing { Some(SOLID) } else { options.property.as_deref() },
        uses_shapes: is_guessing || options.tile_shapes,
        has_walls: has_wall_layer,
        classes: tilesets.classes().map(str::to_owned).collect(),
        missed: None,
    };
    for lineage in &layers {
        painter.paint_layer(lineage, is_wall_layer(lineage))?;
    }

    let mut keys = options.legend.entries().map(|(key, _)| key);
    match (painter.missed, painter.has_walls) {
        (Some(missed), false) if is_guessing => Err(refusal(format!("name the layer that holds the walls ({missed})"))),
        (Some(missed), _) => Err(missed),
        (None, false) if is_set => {
            Err(refusal("no layer, object or tile has that property or a collision shape".into()))
        }
        (None, false) => Err(refusal("name the layer that holds the walls".into())),
        (None, true) if !has_wall_layer && keys.next().is_some() => {
            Err(refusal("name the layer that the legend is for".into()))
        }
        (None, true) => match keys.find(|key| key.parse::<u32>().is_err() && !painter.classes.contains(*key)) {
            Some(key) => {
                let classes = painter.classes.iter().filter(|class| !class.is_empty());
                Err(FormatError::choose(format!("there is no class {key:?}"), "classes", classes))
            }
            None => painter.canvas.into_map(),
        },
    }
}

struct Painter<'a> {
    canvas: Canvas,
    map: &'a TiledMap,
    options: &'a MapOptions,
    companions: &'a Companions,
    tilesets: &'a Tilesets<'a>,
    /// The property that makes a wall of a tile or an object, in any layer.
    property: Option<&'a str>,
    uses_shapes: bool,
    /// Whether anything has said where the walls are.
    has_walls: bool,
    /// Of all tiles and objects.
    classes: BTreeSet<String>,
    /// A file that could not be read, and that the walls depend on.
    missed: Option<FormatError>,
}

/// Each method's `whole` is what the layer makes of all that says nothing else.
impl<'a> Painter<'a> {
    fn paint_layer(&mut self, lineage: &Lineage, is_wall: bool) -> Result<(), FormatError> {
        let (offset, whole) = (lineage.offset(), lineage.cost()?.map(Tile::Floor).or(is_wall.then_some(Tile::Wall)));
        let shift = shift(self.canvas.to_screen, offset);
        let mut known = BTreeMap::new();
        lineage.layer().for_each_tile(self.map.infinite, |cell, gid| {
            let (tile, entry) = match known.get(&gid.id()) {
                Some(&meaning) => meaning,
                None => {
                    let entry = self.look_up(gid, whole);
                    *known.entry(gid.id()).or_insert((self.meaning(None, gid, entry, whole)?, entry))
                }
            };
            tile.into_iter().for_each(|tile| self.canvas.paint(cell + shift, tile));
            self.paint_tile_shapes(entry, gid, |painter, size| painter.picture_in_cell(cell, offset, entry, gid, size));
            Ok(())
        })?;
        lineage.layer().objects.iter().try_for_each(|object| self.paint_object(object, offset, whole))
    }

    fn look_up(&mut self, gid: Gid, whole: Option<Tile>) -> Entry<'a> {
        self.tilesets.find(gid.id()).unwrap_or_else(|error| {
            let is_needed = match whole {
                Some(Tile::Wall) => self.options.legend.entries().any(|(key, _)| key.parse::<u32>().is_err()),
                _ => self.property.is_some() || self.uses_shapes,
            };
            if is_needed {
                self.missed = Some(error.clone());
            }
            Entry::default()
        })
    }

    /// What a tile or an object makes of its cells.
    fn meaning(
        &mut self,
        object: Option<&Object>,
        gid: Gid,
        entry: Entry,
        whole: Option<Tile>,
    ) -> Result<Option<Tile>, FormatError> {
        let properties =
            || object.map(|object| &object.properties).into_iter().chain(entry.info.map(|info| &info.properties));
        let in_wall_layer = whole == Some(Tile::Wall);
        let is_solid = self
            .property
            .or(in_wall_layer.then_some(SOLID))
            .is_some_and(|name| properties().any(|own| own.is_true(name)));
        self.has_walls |= is_solid;
        // On a thing that is no ground, such as an item in a shop, `cost` may well mean something else.
        let is_area = |object: &Object| object.gid.is_none() && object.width > Some(0.0) || object.polygon.is_some();
        let has_cost = !is_solid && (whole.is_some() || object.is_none_or(is_area));
        let cost = properties().filter(|_| has_cost).map(Properties::cost).find_map(Result::transpose).transpose()?;
        let own = if is_solid { Some(Tile::Wall) } else { cost.map(Tile::Floor) };
        if !in_wall_layer {
            return Ok(own.or(whole));
        }
        let (legend, id) = (&self.options.legend, gid.id().to_string());
        let keys = [object.map(|object| &object.class), Some(&id), entry.info.map(|info| &info.class)];
        Ok(Some(keys.into_iter().flatten().find_map(|key| legend.get(key)).or(own).unwrap_or(legend.unlisted())))
    }

    fn paint_object(&mut self, object: &Object, offset: DVec2, whole: Option<Tile>) -> Result<(), FormatError> {
        let template = object.template.as_ref().map(|name| self.companions.read(name, parse::<Template>));
        let object = match template.transpose() {
            Ok(template) => object.over(template.map(|template| template.object).unwrap_or_default()),
            Err(error) => {
                if whole.is_some() || self.property.is_some() {
                    self.missed = Some(error);
                }
                return Ok(());
            }
        };
        self.classes.insert(object.class.clone());
        let gid = Gid(object.gid.unwrap_or(0));
        let entry = if gid.id() == 0 { Entry::default() } else { self.look_up(gid, whole) };
        let anchor = entry.tileset.and_then(|tileset| tileset.anchor());
        let shape = Shape::on_screen(&object, self.canvas.projection, anchor).moved(DAffine2::from_translation(offset));
        self.paint_tile_shapes(entry, gid, |_, size| shape.picture_placement(size));
        if let Some(tile) = self.meaning(Some(&object), gid, entry, whole)? {
            self.canvas.paint_shape(shape, tile);
        }
        Ok(())
    }

    /// A tile's picture stands on the lower left corner of its cell's box, and may be larger than that.
    fn picture_in_cell(&self, cell: I64Vec2, offset: DVec2, entry: Entry, gid: Gid, size: DVec2) -> DAffine2 {
        let overhang = ((gid.flip() * size).abs() - self.canvas.tile_size) * dvec2(0.5, -0.5);
        let nudge = entry.tileset.map_or(DVec2::ZERO, |tileset| tileset.tileoffset.into());
        DAffine2::from_translation(
            self.canvas.to_screen.transform_point2(cell.as_dvec2() + 0.5) + overhang + offset + nudge,
        )
    }

    /// `placement` takes the size of the tile's picture, and says where that lies, with its middle at zero.
    fn paint_tile_shapes(&mut self, entry: Entry, gid: Gid, placement: impl Fn(&Self, DVec2) -> DAffine2) {
        let Some((tileset, info)) = entry.tileset.zip(entry.info).filter(|_| self.uses_shapes) else { return };
        let size = tileset.size_of(info);
        let placement =
            placement(self, size) * DAffine2::from_mat2(gid.flip()) * DAffine2::from_translation(-size / 2.0);
        for object in &info.objectgroup.objects {
            self.has_walls = true;
            self.canvas.paint_shape(Shape::on_screen(object, DAffine2::IDENTITY, None).moved(placement), Tile::Wall);
        }
    }
}
