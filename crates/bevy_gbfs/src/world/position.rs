//! World positions that are right in this very frame, which a `GlobalTransform` is not.

use bevy::{
    ecs::entity_disabling::Disabled,
    math::{Affine3A, Mat3A},
    prelude::*,
};

/// A parent that is disabled still places its children.
pub(crate) type Transforms<'w, 's> = Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>;

/// The space in which an entity's `Transform` is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Space(Option<Affine3A>);

pub(crate) fn position_of(entity: Entity, transforms: &Transforms) -> Option<Vec3> {
    let (transform, child_of) = transforms.get(entity).ok()?;
    Some(Space::of(child_of, transforms).to_world(transform.translation))
}

pub(crate) fn rotation_of(entity: Entity, transforms: &Transforms) -> Option<Quat> {
    let parent = |&(_, child_of): &(_, Option<&ChildOf>)| transforms.get(child_of?.parent()).ok();
    let lineage = std::iter::successors(transforms.get(entity).ok(), parent);
    lineage.map(|(transform, _)| transform.rotation).reduce(|below, above| above * below)
}

impl Space {
    pub fn of(child_of: Option<&ChildOf>, transforms: &Transforms) -> Self {
        let parent = |child_of: Option<&ChildOf>| transforms.get(child_of?.parent()).ok();
        let lineage = std::iter::successors(parent(child_of), |&(_, above)| parent(above));
        Self(lineage.map(|(transform, _)| transform.compute_affine()).reduce(|below, above| above * below))
    }

    pub fn to_world(self, local: Vec3) -> Vec3 {
        self.0.map_or(local, |space| space.transform_point3(local))
    }

    /// The translation that takes an entity from `local` to a world position.
    pub fn moved(self, local: Vec3, world: Vec3) -> Vec3 {
        match self.0 {
            Some(_) => self.inverse().map_or(local, |inverse| local + inverse * (world - self.to_world(local))),
            None => world,
        }
    }

    /// The rotation that gives an entity this one in the world.
    pub fn turned(self, world: Quat) -> Quat {
        let unturn = |inverse: Mat3A| Affine3A::from_mat3(inverse.into()).to_scale_rotation_translation().1;
        self.inverse().map_or(world, |inverse| unturn(inverse) * world)
    }

    /// From offsets in the world to offsets in a parent's space, unless that has shrunk to a line or a point.
    ///
    /// A 2D game may well scale a parent by (1, 1, 0). Such a flat axis has no inverse, so a unit one stands in for it.
    fn inverse(self) -> Option<Mat3A> {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = self.0?.matrix3;
        let axis =
            |own: Vec3A, one: Vec3A, other: Vec3A| if own == Vec3A::ZERO { one.cross(other).normalize() } else { own };
        Some(Mat3A::from_cols(axis(x, y, z), axis(y, z, x), axis(z, x, y)).inverse()).filter(Mat3A::is_finite)
    }
}
