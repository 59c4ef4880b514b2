//! Deciding what in a Tiled map is wall and what is cost.

use std::{borrow::Cow, collections::BTreeMap};

use gbfs_core::Tile;
use glam::{DAffine2, DMat2, DVec2, I64Vec2, dvec2};

use super::{
    canvas::Canvas,
    data::Gid,
    model::{Layer, Object, Properties, Template, TileInfo, TiledMap, Tileset},
    parse,
    shape::Shape,
};
use crate::{FormatError, Map, MapOptions, file::Companions, options::is_usual_wall_layer};

/// The property that marks walls where no option names another.
const SOLID: &str = "solid";

/// A layer, with the groups that it lies in. It comes last.
struct Lineage<'a>(Vec<&'a Layer>);

impl<'a> Lineage<'a> {
    fn of_all(layers: &'a [Layer], above: &[&'a Layer]) -> Vec<Self> {
        let with_inner = |layer: &'a Layer| {
            let own = [above, &[layer]].concat();
            let inner = Self::of_all(&layer.layers, &own);
            std::iter::once(Self(own)).chain(inner)
        };
        layers.iter().flat_map(with_inner).collect()
    }

    fn layer(&self) -> &'a Layer {
        self.0[self.0.len() - 1]
    }

    fn is_named(&self, name: &str) -> bool {
        self.0.iter().any(|layer| layer.name.eq_ignore_ascii_case(name))
    }

    fn has(&self, property: &str) -> bool {
        self.0.iter().any(|layer| layer.properties.is_true(property))
    }

    fn offset(&self) -> DVec2 {
        self.0.iter().map(|layer| dvec2(layer.offsetx, layer.offsety)).sum()
    }

    fn cost(&self) -> Result<Option<u8>, FormatError> {
        self.0.iter().rev().find_map(|layer| layer.properties.cost().transpose()).transpose()
    }
}

pub(super) fn paint(map: &TiledMap, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
    let layers = Lineage::of_all(&map.layers, &[]);
    let canvas = Canvas::new(map, layers.iter().map(Lineage::layer))?;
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
    // With no option and no usual layer, the tiles and objects may say for themselves what is solid.
    let is_guessing = !is_set && !layers.iter().any(is_wall_layer);
    let tilesets = Tilesets::new(map, companions);
    let mut painter = Painter {
        canvas,
        options,
        companions,
        tilesets: &tilesets,
        property: if is_guessing { Some(SOLID) } else { options.property.as_deref() },
        uses_shapes: is_guessing || options.tile_shapes,
        has_found: false,
        missed: None,
    };
    for lineage in &layers {
        painter.paint_layer(lineage, is_wall_layer(lineage))?;
    }
    match (painter.missed, painter.has_found) {
        (Some(missed), false) if is_guessing => Err(refusal(format!("name the layer that holds the walls ({missed})"))),
        (Some(missed), _) => Err(missed),
        (None, false) if is_set => {
            Err(refusal("no layer, object or tile has that property or a collision shape".into()))
        }
        (None, false) => Err(refusal("name the layer that holds the walls".into())),
        (None, true) if !layers.iter().any(is_wall_layer) && options.legend.entries().next().is_some() => {
            Err(refusal("name the layer that the legend is for".into()))
        }
        (None, true) => painter.canvas.into_map(),
    }
}

/// Each tileset by its first id, or why it could not be read.
struct Tilesets<'a>(BTreeMap<u32, Result<Cow<'a, Tileset>, FormatError>>);

impl<'a> Tilesets<'a> {
    fn new(map: &'a TiledMap, companions: &Companions) -> Self {
        let load = |tileset: &'a Tileset| match &tileset.source {
            Some(name) => companions.read(name, parse).map(Cow::Owned),
            None => Ok(Cow::Borrowed(tileset)),
        };
        Self(map.tilesets.iter().map(|tileset| (tileset.firstgid, load(tileset))).collect())
    }

    /// A tile has an entry only if something was said about it.
    fn find(&self, id: u32) -> Result<Option<(&Tileset, &TileInfo)>, &FormatError> {
        let Some((first, tileset)) = self.0.range(..=id).next_back() else { return Ok(None) };
        let tileset = tileset.as_deref()?;
        Ok(tileset.tiles.iter().find(|tile| tile.id == id - first).map(|tile| (tileset, tile)))
    }
}

struct Painter<'a> {
    canvas: Canvas,
    options: &'a MapOptions,
    companions: &'a Companions,
    tilesets: &'a Tilesets<'a>,
    /// The property that makes a wall of a tile or an object.
    property: Option<&'a str>,
    uses_shapes: bool,
    /// Whether anything has said where walls or costs are.
    has_found: bool,
    /// A file that could not be read, and that the walls depend on.
    missed: Option<FormatError>,
}

impl<'a> Painter<'a> {
    fn paint_layer(&mut self, lineage: &Lineage, is_wall: bool) -> Result<(), FormatError> {
        let (offset, cost) = (lineage.offset(), lineage.cost()?);
        let whole = cost.map(Tile::Floor).or(is_wall.then_some(Tile::Wall));
        self.has_found |= whole.is_some();
        let shift = self.canvas.shift(offset);
        let mut known = BTreeMap::new();
        lineage.layer().for_each_tile(|cell, gid| {
            let (tile, info) = match known.get(&gid.id()) {
                Some(&meaning) => meaning,
                None => *known.entry(gid.id()).or_insert(self.meaning(gid, whole)?),
            };
            tile.into_iter().for_each(|tile| self.canvas.paint(cell + shift, tile));
            if let Some((tileset, info)) = info.filter(|_| self.uses_shapes) {
                self.paint_tile_shapes(cell, offset, gid, tileset, info);
            }
            Ok(())
        })?;
        lineage.layer().objects.iter().try_for_each(|object| self.paint_object(object, offset, whole))
    }

    /// What a tile makes of its cell, in a layer whose tiles are all `whole` unless they say otherwise.
    fn meaning(
        &mut self,
        gid: Gid,
        whole: Option<Tile>,
    ) -> Result<(Option<Tile>, Option<(&'a Tileset, &'a TileInfo)>), FormatError> {
        let legend = &self.options.legend;
        let names_classes = whole == Some(Tile::Wall) && legend.entries().any(|(key, _)| key.parse::<u32>().is_err());
        let found = self.tilesets.find(gid.id()).unwrap_or_else(|error| {
            if names_classes || whole != Some(Tile::Wall) && (self.property.is_some() || self.uses_shapes) {
                self.missed = Some(error.clone());
            }
            None
        });
        let own = found.map(|(_, info)| self.by_properties(&info.properties)).transpose()?.flatten();
        let tile = if whole == Some(Tile::Wall) {
            let listed = legend.get(&gid.id().to_string()).or_else(|| legend.get(&found?.1.class));
            Some(listed.or(own).unwrap_or(legend.unlisted()))
        } else {
            own.or(whole)
        };
        Ok((tile, found))
    }

    fn by_properties(&mut self, properties: &Properties) -> Result<Option<Tile>, FormatError> {
        let is_wall = self.property.is_some_and(|name| properties.is_true(name));
        let tile = if is_wall { Some(Tile::Wall) } else { properties.cost()?.map(Tile::Floor) };
        self.has_found |= tile.is_some();
        Ok(tile)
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
        // On an object that is no area, such as an item in a shop, `cost` may well mean something else.
        let own = self
            .by_properties(&object.properties)
            .or_else(|error| if whole.is_some() { Err(error) } else { Ok(None) })?;
        if let Some(tile) = own.filter(|tile| whole.is_some() || *tile == Tile::Wall).or(whole) {
            let shape = Shape::on_screen(&object, self.canvas.projection);
            self.canvas.paint_shape(shape.moved(DAffine2::from_translation(offset)), tile);
        }
        Ok(())
    }

    /// A tile's image stands on the lower left corner of its cell's box, and may be larger than that.
    fn paint_tile_shapes(&mut self, cell: I64Vec2, offset: DVec2, gid: Gid, tileset: &Tileset, info: &TileInfo) {
        let size = dvec2(info.imagewidth.unwrap_or(tileset.tilewidth), info.imageheight.unwrap_or(tileset.tileheight));
        let [across, down, diagonal] = gid.flips();
        let swap = if diagonal { DMat2::from_cols(DVec2::Y, DVec2::X) } else { DMat2::IDENTITY };
        let mirror = DMat2::from_diagonal(dvec2(if across { -1.0 } else { 1.0 }, if down { -1.0 } else { 1.0 }));
        let cell_centre = self.canvas.to_screen.transform_point2(cell.as_dvec2() + 0.5);
        let image_centre = cell_centre
            + (swap * size - self.canvas.tile_size) * dvec2(0.5, -0.5)
            + offset
            + DVec2::from(tileset.tileoffset);
        let placement =
            DAffine2::from_mat2_translation(mirror * swap, image_centre) * DAffine2::from_translation(-size / 2.0);
        for object in &info.objectgroup.objects {
            self.has_found = true;
            self.canvas.paint_shape(Shape::on_screen(object, DAffine2::IDENTITY).moved(placement), Tile::Wall);
        }
    }
}
