//! World positions that are right in this very frame, which a `GlobalTransform` is not.

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

use crate::Route;

/// Works out world positions from the `Transform`s of an entity and its ancestors.
#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl Positions<'_, '_> {
    pub fn of(&self, entity: Entity) -> Option<Vec3> {
        let (transform, child_of) = self.transforms.get(entity).ok()?;
        Some(child_of.map_or(transform.translation, |child_of| {
            self.space_of(child_of.parent()).transform_point3(transform.translation)
        }))
    }

    /// From the space of an entity's children to the world.
    fn space_of(&self, parent: Entity) -> Affine3A {
        let lineage = std::iter::successors(self.transforms.get(parent).ok(), |(_, above)| {
            self.transforms.get((*above)?.parent()).ok()
        });
        lineage.fold(Affine3A::IDENTITY, |below, (transform, _)| transform.compute_affine() * below)
    }
}

/// Keeps each agent's parent space in its route, since the follower can't read parents while it writes transforms.
pub(crate) fn note_parents(mut agents: Query<(&ChildOf, &mut Route)>, positions: Positions) {
    for (child_of, mut route) in &mut agents {
        **route.bypass_change_detection().parent_space.get_or_insert_default() = positions.space_of(child_of.parent());
    }
}
