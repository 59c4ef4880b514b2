//! Layers in groups, and what they inherit from them.

use std::collections::BTreeSet;

use glam::{DVec2, dvec2};

use super::model::{Layer, TiledMap};
use crate::{census::Facts, label::Label};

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

    pub fn path(&self) -> String {
        self.0.iter().map(|layer| layer.name.as_str()).collect::<Vec<_>>().join("/")
    }

    /// The name, the path, the class and the properties of the layer and of each group.
    pub fn facts(&self) -> Facts {
        let of_one = |(index, layer): (usize, &&'a Layer)| {
            let names = [layer.name.clone(), Self(self.0[..=index].to_vec()).path()].map(Label::Layer);
            let class = Some(Label::Class(layer.class.clone())).filter(|_| !layer.class.is_empty());
            names.into_iter().chain(class).chain(layer.properties.facts())
        };
        self.0.iter().enumerate().flat_map(of_one).collect()
    }

    pub fn offset(&self) -> DVec2 {
        self.0.iter().map(|layer| dvec2(layer.offsetx, layer.offsety)).sum()
    }

    pub fn cost(&self) -> Option<Result<u8, &'a str>> {
        self.0.iter().rev().find_map(|layer| layer.properties.cost())
    }
}

impl TiledMap {
    pub fn template_names(&self) -> BTreeSet<&str> {
        let objects = Lineage::of_all(&self.layers, &[]).into_iter().flat_map(|lineage| &lineage.layer().objects);
        objects.filter_map(|object| object.template.as_deref()).collect()
    }
}
