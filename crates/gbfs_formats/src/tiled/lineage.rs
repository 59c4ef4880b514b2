//! Layers in groups, and what they inherit from them.

use glam::{DVec2, dvec2};

use super::model::Layer;
use crate::{offers::is_among, options::WallRule};

/// A layer, with the groups that it lies in. It comes last.
pub(super) struct Lineage<'a>(pub Vec<&'a Layer>);

impl<'a> Lineage<'a> {
    pub fn of_all(layers: &'a [Layer], above: &[&'a Layer]) -> Vec<Self> {
        let with_inner = |layer: &'a Layer| {
            let own = [above, &[layer]].concat();
            let inner = Self::of_all(&layer.layers, &own);
            std::iter::once(Self(own)).chain(inner)
        };
        layers.iter().flat_map(with_inner).collect()
    }

    pub fn layer(&self) -> &'a Layer {
        self.0[self.0.len() - 1]
    }

    /// Whether `rule` makes walls of all that is in it.
    pub fn is_wall_layer(&self, rule: &WallRule) -> bool {
        self.0.iter().any(|layer| {
            is_among(&layer.name, &rule.layers)
                || is_among(&layer.class, &rule.classes)
                || layer.properties.has_any_true(&rule.properties)
        })
    }

    pub fn offset(&self) -> DVec2 {
        self.0.iter().map(|layer| dvec2(layer.offsetx, layer.offsety)).sum()
    }

    pub fn cost(&self) -> Option<Result<u8, &'a str>> {
        self.0.iter().rev().find_map(|layer| layer.properties.cost())
    }
}
