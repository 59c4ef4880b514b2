//! Marking the walls, costs and kinds of LDtk levels by one rule.

use std::collections::BTreeMap;

use gbfs_core::{Grid, GridLayout, Tile};
use glam::{DVec2, I64Vec2, IVec2, UVec2, i64vec2, vec3};

use super::{
    levels::Part,
    model::{Definitions, Layer, ValueDefinition},
};
use crate::{
    FormatError, Legend, Map,
    offers::is_among,
    options::WallRule,
    sheet::{Mark, Sheet},
};

pub(super) struct Painter<'a> {
    pub defs: &'a Definitions,
    pub parts: &'a [Part<'a>],
    pub rule: &'a WallRule,
    pub legend: &'a Legend,
}

/// What one rule makes of the levels.
pub(super) struct Painting {
    pub sheet: Sheet,
    /// Where the corner of the first level's first cell lies in the world, in pixels with y down.
    origin: I64Vec2,
    cell_size: i64,
}

/// A tile or an entity, with its box in its layer's pixels.
struct Thing {
    corner: DVec2,
    size: DVec2,
    mark: Mark,
}

impl Definitions {
    pub fn values_of(&self, layer: &Layer) -> &[ValueDefinition] {
        let definition = self.layers.iter().find(|definition| definition.identifier == layer.name);
        definition.map_or(&[], |definition| &definition.int_grid_values)
    }

    /// The tags of each tile that the layer could show.
    pub fn tags_of(&self, layer: &Layer) -> BTreeMap<u32, Vec<&str>> {
        let mut tags = BTreeMap::<_, Vec<_>>::new();
        for tag in self
            .tilesets
            .iter()
            .filter(|tileset| Some(tileset.uid) == layer.tileset)
            .flat_map(|tileset| &tileset.enum_tags)
        {
            tag.tile_ids.iter().for_each(|&id| tags.entry(id).or_default().push(tag.enum_value_id.as_str()));
        }
        tags
    }
}

impl<'a> Painter<'a> {
    pub fn paint(&self) -> Result<Painting, FormatError> {
        let main = self.main_layer().ok_or_else(|| FormatError::damaged("the LDtk file", "the level has no layer"))?;
        let (origin, cell_size) = (self.parts[0].position + main.offset(), i64::from(main.cell_size));
        let mut areas = Vec::new();
        for part in self.parts {
            let layer = part.level.layers().iter().find(|layer| layer.name == main.name).unwrap_or(main);
            Grid::check_size(layer.width, layer.height)?;
            check_layer(layer)?;
            let corner = part.position + layer.offset() - origin;
            if corner % cell_size != I64Vec2::ZERO {
                let name = &part.level.identifier;
                return Err(FormatError::Options(format!(
                    "the level {name:?} lies between the cells of the first: move it, or open it by itself"
                )));
            }
            areas.push([corner / cell_size, corner / cell_size + i64vec2(layer.width.into(), layer.height.into())]);
        }

        let mut painting = Painting { sheet: Sheet::new(&areas)?, origin, cell_size };
        for (part, [first, _]) in self.parts.iter().zip(areas) {
            let is_wall_grid = |layer: &&Layer| layer.is_int_grid() && is_among(&layer.name, &self.rule.layers);
            let mut wall_grids: Vec<_> = part.level.layers().iter().filter(is_wall_grid).collect();
            // The cost of the layer that is named first goes on top.
            wall_grids.sort_by_key(|layer| self.rule.layers.iter().position(|name| is_among(&layer.name, &[name])));
            for layer in wall_grids.iter().rev() {
                let placement = |layer: &Layer| (layer.width, layer.height, layer.cell_size, layer.offset());
                if placement(layer) != placement(wall_grids[0]) {
                    let names = format!("{:?} and {:?}", wall_grids[0].name, layer.name);
                    return Err(FormatError::Options(format!("the layers {names} lie on different grids")));
                }
                check_layer(layer)?;
                self.paint_values(layer, first, &mut painting.sheet);
            }
            for layer in part.level.layers().iter().rev() {
                let offset = (part.position + layer.offset() - origin).as_dvec2();
                self.things(layer).into_iter().try_for_each(|thing| painting.mark_thing(thing, offset))?;
            }
        }
        Ok(painting)
    }

    /// The layer whose grid the map gets: the first that is named, or else the first with a wall in it.
    fn main_layer(&self) -> Option<&'a Layer> {
        let layers = self.parts[0].level.layers();
        let named =
            || self.rule.layers.iter().filter_map(|name| layers.iter().find(|layer| is_among(&layer.name, &[name])));
        let has_wall = |layer: &&Layer| self.things(layer).iter().any(|thing| thing.mark.tile == Some(Tile::Wall));
        named()
            .find(|layer| layer.is_int_grid())
            .or_else(|| named().next())
            .or_else(|| layers.iter().find(has_wall))
            .or(layers.first())
    }

    /// What the legend says of each value of a layer.
    fn meanings(&self, layer: &Layer) -> BTreeMap<u32, Mark> {
        let listed =
            |value: &ValueDefinition| self.legend.get(&value.name()).or(self.legend.get(&value.value.to_string()));
        let values = self.defs.values_of(layer).iter().filter_map(|value| Some((value.value, listed(value)?)));
        values.chain(self.legend.get("0").map(|mark| (0, mark))).collect()
    }

    fn paint_values(&self, layer: &Layer, first: I64Vec2, sheet: &mut Sheet) {
        let wall_grids = self.parts[0].level.layers().iter().filter(|layer| is_among(&layer.name, &self.rule.layers));
        let names_walls =
            wall_grids.flat_map(|layer| self.meanings(layer)).any(|(_, mark)| mark.tile == Some(Tile::Wall));
        let (meanings, unlisted) =
            (self.meanings(layer), Mark::from(Some(if names_walls { Tile::FLOOR } else { Tile::Wall })));
        for (value, index) in layer.values.iter().zip(0..) {
            if let Some(mark) = meanings.get(value).map(|mark| mark.among_walls()).or((*value != 0).then_some(unlisted))
            {
                sheet.mark(first + i64vec2(index % i64::from(layer.width), index / i64::from(layer.width)), mark);
            }
        }
    }

    /// The tiles and entities of a layer that mean something.
    fn things(&self, layer: &Layer) -> Vec<Thing> {
        let in_wall_layer = !layer.is_int_grid() && is_among(&layer.name, &self.rule.layers);
        let meaning = |name: Option<&str>, tags: &[&str]| {
            let listed = name.iter().chain(tags).filter_map(|key| self.legend.get(key)).fold(Mark::default(), Mark::or);
            let is_chosen = name.is_some_and(|name| is_among(name, &self.rule.names))
                || tags.iter().any(|tag| is_among(tag, &self.rule.tags));
            let is_wall = is_chosen || in_wall_layer && !self.legend.names_walls();
            if is_wall { listed.among_walls().or(Mark::WALL) } else { listed }
        };
        let tags = self.defs.tags_of(layer);
        let tiles = layer.tiles().map(|tile| Thing {
            corner: IVec2::from(tile.px).into(),
            size: DVec2::splat(layer.cell_size.into()),
            mark: meaning(None, tile.id.and_then(|id| tags.get(&id)).map_or(&[], Vec::as_slice)),
        });
        let entities = layer.entities.iter().map(|entity| {
            let (size, tags): (_, Vec<_>) =
                (UVec2::new(entity.width, entity.height).as_dvec2(), entity.tags.iter().map(String::as_str).collect());
            Thing {
                corner: IVec2::from(entity.px).as_dvec2() - size * DVec2::from(entity.pivot),
                size,
                mark: meaning(Some(&entity.name), &tags),
            }
        });
        tiles.chain(entities).filter(|thing| thing.mark != Mark::default()).collect()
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

impl Painting {
    /// Marks the cells whose centre a thing covers. Where it is too thin for any, the one under its middle counts.
    fn mark_thing(&mut self, Thing { corner, size, mark }: Thing, offset: DVec2) -> Result<(), FormatError> {
        let [min, max] = [corner, corner + size].map(|point| (point + offset) / self.cell_size as f64);
        let ([from, to], middle) = ([min, max].map(|point| (point - 0.5).ceil()), min.midpoint(max).floor());
        let area = [DVec2::select(from.cmplt(to), from, middle), DVec2::select(from.cmplt(to), to, middle + 1.0)];
        self.sheet.cover(area.map(|corner| corner.as_i64vec2()), 1)?.for_each(|cell| self.sheet.mark(cell, mark));
        Ok(())
    }

    /// `zero` is the point of the LDtk world that is to lie at the origin.
    pub fn into_map(self, rule: String, zero: I64Vec2) -> Result<Map, FormatError> {
        let (first, corner) = (self.sheet.first, self.origin + self.sheet.first * self.cell_size - zero);
        let layout = GridLayout::xy(self.cell_size as f32).with_origin(vec3(corner.x as f32, -corner.y as f32, 0.0));
        Ok(Map { layout: Some(layout), first_cell: first.as_ivec2(), ..Map::new(self.sheet.into_grid(None)?, rule) })
    }
}
