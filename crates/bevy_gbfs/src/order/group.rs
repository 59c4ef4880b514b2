//! The order that a game gives a group.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{Formation, Unit, internal::March};

use serde::{Deserialize, Serialize};

use crate::world::{notices::next_number, saved_entity};

/// Sends several agents to a destination in a [`Formation`]. Spawn it on an entity of its own.
///
/// Each member gets a [`PathRequest`](crate::PathRequest) to its place in the formation, and reports its own outcome.
/// Members with the same unit share one search, and walk side by side where walls allow. With
/// [`Avoidance`](crate::Avoidance), they pass a gap in single file and form up again behind it. A member that is given
/// another request leaves the group.
///
/// The order's entity is despawned once no member is still travelling. Add an [`OnMap`](crate::OnMap) to it if the goal
/// is not on the default map. Members for which the formation has no room are sent to the goal cell itself, as is the
/// whole group if no formation is possible.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::{Formation, prelude::*};
/// # #[derive(Component)] struct Selected;
/// fn send(mut commands: Commands, selected: Query<Entity, With<Selected>>) {
///     commands.spawn(GroupOrder::new(selected, ivec2(40, 12)).in_formation(Formation::Box).at_slowest_pace());
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[component(immutable, on_insert = give_number)]
#[require(GroupState)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_gbfs::group"]
pub struct GroupOrder {
    #[entities]
    #[serde(with = "saved_entity::list")]
    members: Vec<Entity>,
    goal: IVec2,
    formation: Formation,
    holds_slowest_pace: bool,
    is_smooth: bool,
}

impl GroupOrder {
    /// Sends `members` to the cells around `goal`, keeping their current arrangement. The order in which they are
    /// listed does not matter.
    pub fn new(members: impl IntoIterator<Item = Entity>, goal: IVec2) -> Self {
        let members = members.into_iter().collect();
        Self { members, goal, formation: Formation::Keep, holds_slowest_pace: false, is_smooth: false }
    }

    /// Chooses the shape that the group takes.
    #[must_use]
    pub fn in_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// Limits all members to the speed of the slowest, and slows those that are far ahead so that the rest catch up.
    #[must_use]
    pub fn at_slowest_pace(self) -> Self {
        Self { holds_slowest_pace: true, ..self }
    }

    /// Smooths the members' paths. See [`PathQuery::with_smoothing`](crate::PathQuery::with_smoothing).
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    /// Returns the entities that the order was given to.
    pub fn members(&self) -> &[Entity] {
        &self.members
    }

    /// The middle of the formation.
    pub fn goal(&self) -> IVec2 {
        self.goal
    }

    /// The shape that the group takes.
    pub fn formation(&self) -> Formation {
        self.formation
    }

    /// Whether it goes [at the slowest pace](GroupOrder::at_slowest_pace).
    pub fn holds_slowest_pace(&self) -> bool {
        self.holds_slowest_pace
    }

    /// Whether its paths are smoothed.
    pub fn is_smooth(&self) -> bool {
        self.is_smooth
    }
}

#[derive(Component, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_gbfs::group"]
pub(crate) struct GroupState {
    pub stamp: Stamp,
    #[reflect(ignore)]
    pub stage: GroupStage,
}

/// All that a scene keeps of a group's state.
#[derive(Default, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Serialize, Deserialize)]
#[type_path = "bevy_gbfs::group"]
pub(crate) struct Stamp {
    /// Where it comes among all agents and orders.
    pub number: u64,
    /// Whether its members have their requests.
    pub is_sent: bool,
    /// Whether the number is of this game, and not from a scene.
    #[serde(skip)]
    pub is_live: bool,
}

impl Clone for Stamp {
    /// Only a scene makes a copy.
    fn clone(&self) -> Self {
        Self { is_live: false, ..*self }
    }
}

#[derive(Default)]
pub(crate) enum GroupStage {
    #[default]
    New,
    /// With each member and its unit, in the order of the march's. Those that are not on the group's map come last.
    Planning(March, Vec<(Entity, Unit)>),
    /// The members have been given their requests.
    Underway,
}

fn give_number(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let number = next_number(&mut world);
    if let Some(mut state) = world.get_mut::<GroupState>(entity) {
        // A scene may have put the state in first.
        if state.stamp.is_live || state.stamp.number == 0 {
            *state = GroupState { stamp: Stamp { number, is_sent: false, is_live: true }, stage: GroupStage::New };
        }
    }
}
