//! The labels of LDtk's layers, values, tiles and entities.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    levels::Part,
    model::{Definitions, Entity, Layer, ValueDefinition},
};
use crate::{
    census::{Census, Facts, LayerCensus, LayerKind},
    label::Label,
};

impl Layer {
    pub fn facts(&self) -> Facts {
        vec![Label::Layer(self.name.clone())]
    }
}

impl Entity {
    pub fn facts(&self) -> Facts {
        let fields = self.fields.iter().filter_map(|field| match &field.value {
            Value::String(text) => Some(Label::Property(field.name.clone(), Some(text.clone()))),
            Value::Bool(_) | Value::Number(_) => {
                Some(Label::Property(field.name.clone(), Some(field.value.to_string())))
            }
            _ => None,
        });
        [Label::Name(self.name.clone())]
            .into_iter()
            .chain(self.tags.iter().cloned().map(Label::Tag))
            .chain(fields)
            .collect()
    }
}

impl Definitions {
    /// Of each value that a layer holds or could hold: its name, its number and its group.
    pub fn values_of(&self, layer: &Layer) -> BTreeMap<u32, Facts> {
        let definition = self.layers.iter().find(|definition| definition.identifier == layer.name);
        let facts = |value: &ValueDefinition| {
            let mut groups = definition.into_iter().flat_map(|definition| &definition.int_grid_values_groups);
            let group = groups.find(|group| Some(group.uid) == value.group).and_then(|group| group.identifier.clone());
            let names = [value.identifier.clone().unwrap_or_else(|| value.value.to_string()), value.value.to_string()];
            (value.value, names.into_iter().chain(group).map(Label::Value).collect())
        };
        let nameless = layer
            .placed_values()
            .into_iter()
            .map(|value| facts(&ValueDefinition { value, identifier: None, group: None }));
        nameless.chain(definition.into_iter().flat_map(|definition| &definition.int_grid_values).map(facts)).collect()
    }

    /// Gives the tags and the id of a tile of a layer.
    pub fn tiles_of(&self, layer: &Layer) -> impl Fn(Option<u32>) -> Facts {
        let mut tags = BTreeMap::<_, Vec<_>>::new();
        for tag in self
            .tilesets
            .iter()
            .filter(|tileset| Some(tileset.uid) == layer.tileset)
            .flat_map(|tileset| &tileset.enum_tags)
        {
            tag.tile_ids.iter().for_each(|&id| tags.entry(id).or_default().push(Label::Tag(tag.enum_value_id.clone())));
        }
        move |id| {
            id.and_then(|id| tags.get(&id)).into_iter().flatten().cloned().chain(id.map(Label::LocalTile)).collect()
        }
    }

    pub fn census(&self, parts: &[Part]) -> Census {
        let mut census = Census::default();
        for layer in parts.iter().flat_map(|part| part.level.layers()) {
            let index = census.layers.iter().position(|own| own.path == layer.name).unwrap_or(census.layers.len());
            let kind = if layer.is_int_grid() {
                LayerKind::IntGrid
            } else if layer.has_entities() {
                LayerKind::Things
            } else {
                LayerKind::Art
            };
            census.layers.extend(
                (index == census.layers.len()).then(|| LayerCensus::new(layer.name.clone(), kind, layer.facts())),
            );
            let (own, placed) = (&mut census.layers[index], layer.placed_values());
            for (value, facts) in self.values_of(layer) {
                if placed.contains(&value) { &mut own.things } else { &mut own.unplaced }.insert(facts);
            }
            own.things.extend(
                layer.tiles().map(|tile| tile.id).collect::<BTreeSet<_>>().into_iter().map(self.tiles_of(layer)),
            );
            own.things.extend(layer.entities.iter().map(Entity::facts));
        }
        let tags = self.tilesets.iter().flat_map(|tileset| &tileset.enum_tags).map(|tag| &tag.enum_value_id);
        census
            .defined
            .extend(tags.chain(self.entities.iter().flat_map(|entity| &entity.tags)).cloned().map(Label::Tag));
        census.defined.extend(self.entities.iter().map(|entity| Label::Name(entity.identifier.clone())));
        census
    }
}

impl Layer {
    fn placed_values(&self) -> BTreeSet<u32> {
        self.values.chunk_by(PartialEq::eq).map(|run| run[0]).filter(|&value| value != 0).collect()
    }
}
