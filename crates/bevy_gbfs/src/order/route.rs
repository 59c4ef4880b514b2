//! An agent's path, and how far along it is.

use bevy::{
    ecs::entity::{ComponentCloneCtx, MapEntities, SourceComponent},
    prelude::*,
};
use gbfs_core::{Cost, Path, Step, Unit, integration::AgentRoute};
use serde::{Deserialize, Serialize};

use crate::world::saved_entity;

/// An agent's current path and its progress along it.
///
/// It is added together with a [`PathRequest`](crate::PathRequest), and the plugin keeps it up to date. It counts as
/// changed only at a step, a turn or a new plan.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn tell(found: On<PathFound>, routes: Query<&Route>) {
///     if let Some(path) = routes.get(found.entity).ok().and_then(Route::path) {
///         info!("{} cells at a cost of {}", path.cells().len(), path.cost());
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[component(clone_behavior = Custom(leave_out), map_entities)]
#[require(Transform)]
#[reflect(opaque, Component, Clone(as_if_saved), Debug, Default, Serialize, Deserialize)]
#[serde(from = "SavedRoute", into = "SavedRoute")]
#[type_path = "bevy_gbfs::route"]
pub struct Route {
    pub(crate) view: AgentRoute,
    pub(crate) heading: Option<Dir3>,
    pub(crate) rare: Option<Box<Rare>>,
}

/// What few routes have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare {
    /// The waypoint and the velocity of a body that the game moves.
    pub steering: Option<(Vec3, Vec3)>,
    pub home: Home,
    /// What a scene has said of it, until the next frame takes that up.
    pub loaded: Option<SavedRoute>,
}

/// Enough for an agent to go on with a new plan, if its scene has no [`GbfsSimulation`](crate::GbfsSimulation).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename = "Route", default)]
pub(crate) struct SavedRoute {
    /// In format 1, when it was given its order, on the count that groups have too.
    #[serde(skip_serializing)]
    pub decided_at: u64,
    pub leg: usize,
    pub cell: Option<IVec2>,
    pub is_stepping: bool,
    pub unit: Unit,
    pub heading: Option<Vec3>,
    pub has_set_out: bool,
    pub has_arrived: bool,
    pub home: Home,
}

/// The map that an order was given on, if a portal has led its agent away from that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Home {
    #[default]
    Here,
    DefaultMap,
    LocalMap(#[serde(with = "saved_entity")] Entity),
}

impl Route {
    /// Returns the path, starting where the agent last planned. An agent that follows a field has none.
    ///
    /// It is stored packed, and each call unpacks it. A new request clears the path immediately. A path that an edit
    /// has blocked stays until the replan replaces it.
    pub fn path(&self) -> Option<Path> {
        self.view.path()
    }

    /// The cost of the steps that the agent has not begun, with those on later floors.
    pub fn remaining_cost(&self) -> Option<Cost> {
        self.view.remaining_cost()
    }

    /// For a request with several goals, returns the index of the goal that the agent is heading for.
    pub fn leg(&self) -> usize {
        self.view.leg()
    }

    /// The cell on which the agent last stood. For a big unit, it is the anchor.
    pub fn cell(&self) -> Option<IVec2> {
        self.view.cell()
    }

    /// The step that a follower is in the middle of.
    pub fn step(&self) -> Option<Step> {
        self.view.step()
    }

    /// The direction in which a follower last moved, in the world. With a turn rate, it is the one that it faces.
    pub fn heading(&self) -> Option<Dir3> {
        self.heading
    }

    /// The world position that a [steering](crate::FollowPath::steering) follower should head for. `None` means stop.
    pub fn next_waypoint(&self) -> Option<Vec3> {
        self.steering().map(|(waypoint, _)| waypoint)
    }

    /// The world velocity that a steering follower should have, at its [speed](crate::FollowPath::with_speed).
    ///
    /// With [`Avoidance`](crate::Avoidance), it falls as the body closes up on the one ahead, and is zero while it waits.
    pub fn desired_velocity(&self) -> Vec3 {
        self.steering().map_or(Vec3::ZERO, |(_, velocity)| velocity)
    }

    pub(crate) fn steering(&self) -> Option<(Vec3, Vec3)> {
        self.rare.as_ref()?.steering
    }

    pub(crate) fn loaded(&self) -> Option<&SavedRoute> {
        self.rare.as_ref()?.loaded.as_ref()
    }
}

impl MapEntities for Route {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        let Some(Rare { home, loaded, .. }) = self.rare.as_deref_mut() else { return };
        if let Home::LocalMap(entity) = loaded.as_mut().map_or(home, |loaded| &mut loaded.home) {
            entity.map_entities(mapper);
        }
    }
}

impl From<Route> for SavedRoute {
    fn from(route: Route) -> Self {
        route.loaded().cloned().unwrap_or_else(|| Self {
            decided_at: 0,
            leg: route.leg(),
            cell: route.cell(),
            is_stepping: route.step().is_some(),
            unit: route.view.unit().cloned().unwrap_or_default(),
            heading: route.heading.map(Vec3::from),
            has_set_out: route.view.bookmark().has_set_out,
            has_arrived: route.view.bookmark().has_arrived,
            home: route.rare.as_ref().map_or(Home::Here, |rare| rare.home),
        })
    }
}

impl From<SavedRoute> for Route {
    fn from(saved: SavedRoute) -> Self {
        let heading = saved.heading.filter(|heading| heading.is_normalized()).map(Dir3::new_unchecked);
        Self { heading, rare: Some(Box::new(Rare { loaded: Some(saved), ..default() })), ..default() }
    }
}

/// A scene that is spawned straight from memory must bring no more with it than one from a file.
fn as_if_saved(route: &Route) -> Route {
    SavedRoute::from(route.clone()).into()
}

/// A cloned entity gets a route of its own. With `Ignore`, a scene would leave the route out too.
fn leave_out(_: &SourceComponent, _: &mut ComponentCloneCtx) {}
