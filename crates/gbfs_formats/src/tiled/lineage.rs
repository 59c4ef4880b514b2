//! Layers in groups, and what they inherit from them.

use glam::{DVec2, dvec2};

use super::model::Layer;
use crate::FormatError;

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

    pub fn is_named(&self, name: &str) -> bool {
        self.0.iter().any(|layer| layer.name.eq_ignore_ascii_case(name))
    }

    pub fn has(&self, property: &str) -> bool {
        self.0.iter().any(|layer| layer.properties.is_true(property))
    }

    pub fn offset(&self) -> DVec2 {
        self.0.iter().map(|layer| dvec2(layer.offsetx, layer.offsety)).sum()
    }

    pub fn cost(&self) -> Result<Option<u8>, FormatError> {
        self.0.iter().rev().find_map(|layer| layer.properties.cost().transpose()).transpose()
    }
}
