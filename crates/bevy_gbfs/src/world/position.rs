//! World positions that are right in this very frame, which a `GlobalTransform` is not.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::{Affine3A, Mat3A},
    prelude::*,
};

/// Works out world positions from the `Transform`s of an entity and its ancestors.
#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    enabled: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    /// A parent that is disabled still places its children.
    ancestors: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Positions<'_, '_> {
    pub fn of(&self, entity: Entity) -> Option<Vec3> {
        let (transform, child_of) = self.enabled.get(entity).ok()?;
        Some(
            child_of.map_or(transform.translation, |child_of| {
                self.space_of(child_of.parent()).to_world(transform.translation)
            }),
        )
    }

    /// The space of an entity's children.
    pub fn space_of(&self, parent: Entity) -> ParentSpace {
        let lineage = std::iter::successors(self.ancestors.get(parent).ok(), |(_, above)| {
            self.ancestors.get((*above)?.parent()).ok()
        });
        ParentSpace(lineage.fold(Affine3A::IDENTITY, |below, (transform, _)| transform.compute_affine() * below))
    }
}

/// The space in which a child's `Transform` is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParentSpace(Affine3A);

impl ParentSpace {
    pub fn to_world(self, local: Vec3) -> Vec3 {
        self.0.transform_point3(local)
    }

    /// From offsets in the world to offsets in this space. `None` if it has shrunk to a line or a point.
    ///
    /// A 2D game may well scale a parent by (1, 1, 0). Such a flat axis has no inverse, so a unit one stands in for it.
    pub fn inverse(self) -> Option<Mat3A> {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = self.0.matrix3;
        let axis =
            |own: Vec3A, one: Vec3A, other: Vec3A| if own == Vec3A::ZERO { one.cross(other).normalize() } else { own };
        Some(Mat3A::from_cols(axis(x, y, z), axis(y, z, x), axis(z, x, y)).inverse()).filter(Mat3A::is_finite)
    }
}
