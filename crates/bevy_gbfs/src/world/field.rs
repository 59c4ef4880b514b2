//! One distance field for many agents.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{Cost, DistanceField, Failure, Goal, Grid, Unit};

use serde::{Deserialize, Serialize};

use super::notices::Notices;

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
#[derive(Component, Clone, Debug, Deref, Reflect, Serialize, Deserialize)]
#[component(on_insert = inserted)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedField", into = "SavedField")]
#[type_path = "bevy_gbfs::field"]
pub struct SharedField {
    #[deref]
    pub(crate) field: DistanceField,
    /// Why it can't be worked out on its map.
    pub(crate) failure: Option<Failure>,
}

impl SharedField {
    /// A field to a cell, or any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self { field: DistanceField::new(goal, Unit::default()), failure: None }
    }

    /// The same field for bigger units, or ones with a mask.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { field: DistanceField::new(self.goal().clone(), unit), failure: None }
    }

    /// Whether `cell` is a goal, or has a step toward one.
    pub(crate) fn leads_on(&self, grid: &Grid, cell: IVec2) -> bool {
        self.is_goal(grid, cell) || self.next_step(grid, cell).is_some()
    }

    pub(crate) fn is_goal(&self, grid: &Grid, cell: IVec2) -> bool {
        self.distance(cell) == Some(Cost::ZERO) && grid.entry_cost(cell, self.unit()).is_some()
    }
}

/// The distances are worked out anew after a load.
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

fn inserted(mut world: DeferredWorld, _: HookContext) {
    if let Some(mut notices) = world.get_resource_mut::<Notices>() {
        notices.has_new_field = true;
    }
}
