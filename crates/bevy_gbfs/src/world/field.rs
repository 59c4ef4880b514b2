//! One distance field for many agents.

use std::{ops::Deref, sync::Arc};

use bevy::prelude::*;
use gbfs_core::{DistanceField, Goal, Unit};
use serde::{Deserialize, Serialize};

/// A [`DistanceField`] (a flow field) that many agents can follow with
/// [`PathRequest::along`](crate::PathRequest::along).
///
/// One field serves any number of agents, and none of them needs a search of its own. The plugin repairs the field when
/// the map is edited, and the agents change course as soon as that is done.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn send_wave(mut commands: Commands, base: IVec2, gate: Vec3) {
///     let field = commands.spawn(SharedField::to(base)).id();
///     for _ in 0..500 {
///         commands.spawn((Transform::from_translation(gate), PathRequest::along(field), FollowPath::at_speed(3.0)));
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedField", into = "SavedField")]
#[type_path = "bevy_gbfs::field"]
pub struct SharedField(pub(crate) Arc<DistanceField>);

impl Deref for SharedField {
    type Target = DistanceField;

    fn deref(&self) -> &DistanceField {
        &self.0
    }
}

impl SharedField {
    /// A field to a cell, or any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self(Arc::new(DistanceField::new(goal, Unit::default())))
    }

    /// The same field for bigger units, or ones with a mask.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self(Arc::new(DistanceField::new(self.goal().clone(), unit)))
    }
}

/// The simulation has the distances.
#[derive(Serialize, Deserialize)]
#[serde(rename = "SharedField")]
struct SavedField {
    goal: Goal,
    unit: Unit,
}

impl From<SharedField> for SavedField {
    fn from(field: SharedField) -> Self {
        Self { goal: field.goal().clone(), unit: field.unit().clone() }
    }
}

impl From<SavedField> for SharedField {
    fn from(SavedField { goal, unit }: SavedField) -> Self {
        Self::to(goal).with_unit(unit)
    }
}
