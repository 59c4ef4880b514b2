//! The labels of Tiled's tiles and objects, and the census of a map.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    data::Gid,
    level::{Entry, Level, Part},
    lineage::Lineage,
    model::Object,
    properties::Properties,
};
use crate::{
    FormatError,
    census::{Census, Facts, LayerCensus, LayerKind},
    label::Label,
};

/// An object's own properties override its tile's.
pub(super) fn properties_of(object: Option<&Object>, entry: Entry) -> Properties {
    let of_tile = entry.info.map(|info| info.properties.clone()).unwrap_or_default();
    object.map_or(of_tile.clone(), |object| object.properties.over(&of_tile))
}

/// Those of a tile, or of an object that may show one. `id` is the map's own for that tile.
pub(super) fn facts_of(object: Option<&Object>, id: Option<u32>, entry: Entry) -> Facts {
    let (name, own_class) = object.map_or(("", ""), |object| (&object.name, object.class()));
    let class = if own_class.is_empty() { entry.info.map_or("", |info| info.class()) } else { own_class };
    let names =
        [Label::Class(class.into()), Label::Name(name.into())].into_iter().filter(|fact| !fact.parts().1.is_empty());
    let shape = entry.info.is_some_and(|info| !info.objectgroup.objects.is_empty()).then_some(Label::Shape);
    names.chain(id.map(Label::Tile)).chain(properties_of(object, entry).facts()).chain(shape).collect()
}

pub(super) fn census(parts: &[Part]) -> Result<Census, FormatError> {
    let (mut census, mut places, mut seen) = (Census::default(), BTreeMap::new(), BTreeSet::new());
    // A world may place one map many times.
    for level in parts.iter().map(|part| &*part.level).filter(|&level| seen.insert(std::ptr::from_ref(level))) {
        for lineage in Lineage::of_all(&level.map.layers, &[]) {
            let has_tiles = lineage.layer().data.is_some() || !lineage.layer().chunks.is_empty();
            let index = *places.entry((has_tiles, lineage.facts())).or_insert_with(|| {
                let kind = if has_tiles { LayerKind::Tiles } else { LayerKind::Things };
                census.layers.push(LayerCensus::new(lineage.path(), kind, lineage.facts()));
                census.layers.len() - 1
            });
            count_layer(level, &lineage, &mut census.layers[index])?;
        }
        for tileset in level.all_tilesets().flatten() {
            let entries = tileset.tiles.values().map(|info| Entry { tileset: Some(tileset), info: Some(info) });
            census.defined.extend(entries.flat_map(|entry| facts_of(None, None, entry)));
        }
    }
    Ok(census)
}

fn count_layer(level: &Level, lineage: &Lineage, census: &mut LayerCensus) -> Result<(), FormatError> {
    let (layer, mut counts) = (lineage.layer(), BTreeMap::<_, u64>::new());
    layer.for_each_tile(level.map.infinite, |_, gid| {
        *counts.entry(gid.id()).or_default() += 1;
        Ok(())
    })?;
    let chunks: u64 = layer.chunks.iter().map(|chunk| u64::from(chunk.width) * u64::from(chunk.height)).sum();
    let cells = if level.map.infinite { chunks } else { u64::from(layer.width) * u64::from(layer.height) };
    census.cells[2] += cells.saturating_sub(counts.values().sum());
    for (id, count) in counts {
        let facts = facts_of(None, Some(id), level.tilesets.find(Gid(id)).unwrap_or_default());
        census.cells[usize::from(!facts.contains(&Label::Shape))] += count;
        census.things.insert(facts);
    }
    for object in &layer.objects {
        let (object, tilesets) = level.resolve(object).unwrap_or((std::borrow::Cow::Borrowed(object), &level.tilesets));
        let gid = Gid(object.gid.unwrap_or(0));
        census.things.insert(facts_of(
            Some(&object),
            level.id_of(gid, tilesets),
            tilesets.find(gid).unwrap_or_default(),
        ));
    }
    Ok(())
}
