//! An agent's way, and how far along it is.

use bevy::{
    ecs::{
        entity::{ComponentCloneCtx, SourceComponent},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use gbfs_core::{
    Cost, FloorId, Path, PathCursor, Portal, Step,
    internal::{Follower, Itinerary},
};

use serde::{Deserialize, Serialize};

use super::bookmark::{Bookmark, Loaded};
use crate::world::{
    map::{MapId, OnMap},
    notices::next_number,
};

/// An agent's current path and its progress along it.
///
/// It is added together with a [`PathRequest`](crate::PathRequest), and the plugin keeps it up to date. A saved scene
/// keeps the agent's progress but not its path, which is planned again after loading.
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
#[component(clone_behavior = Custom(leave_out), on_insert = give_number)]
#[require(Transform)]
#[reflect(opaque, Component, Clone(as_if_saved), Debug, Default, Serialize, Deserialize)]
#[serde(from = "Bookmark", into = "Bookmark")]
#[type_path = "bevy_gbfs::route"]
pub struct Route {
    /// Wherever agents take turns, the lower number comes first.
    pub(crate) number: u64,
    /// On the same count, when it was last given an order or had one taken away.
    pub(crate) decided_at: u64,
    /// The map that its cells are on.
    pub(crate) map: MapId,
    pub(crate) follower: Follower,
    /// On a floor, what comes after the follower's path.
    pub(crate) itinerary: Option<Box<Itinerary>>,
    pub(crate) leg: usize,
    pub(crate) progress: Progress,
    /// What a scene has said of it, until the next frame takes that up.
    #[entities]
    pub(crate) loaded: Option<Loaded>,
    pub(crate) heading: Option<Dir3>,
    pub(crate) steering: Option<Steering>,
}

/// How far an order has got, as far as that can't be told from the agent's position.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// Whether it has had a way. From then on, the start and the path that its request names no longer count.
    pub has_set_out: bool,
    pub has_arrived: bool,
    /// The map that it was given on, once a portal has led the agent away from that.
    pub home: Option<MapId>,
}

/// A scene that is spawned straight from memory must bring no more with it than one from a file.
fn as_if_saved(route: &Route) -> Route {
    Bookmark::from(route.clone()).into()
}

/// A cloned entity gets a route of its own. With `Ignore`, a scene would leave the route out too.
fn leave_out(_: &SourceComponent, _: &mut ComponentCloneCtx) {}

/// What a body that the game moves should do now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Steering {
    pub waypoint: Vec3,
    pub velocity: Vec3,
}

fn give_number(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (number, map) = (next_number(&mut world), world.get::<OnMap>(entity).into());
    if let Some(mut route) = world.get_mut::<Route>(entity) {
        (route.number, route.map) = (number, map);
    }
}

impl Route {
    /// Returns the path, starting where the agent last planned. An agent that follows a field has none.
    ///
    /// A new request clears the path immediately. A path that an edit has blocked stays until the replan replaces it.
    pub fn path(&self) -> Option<&Path> {
        self.follower.path()
    }

    /// Returns how far along the path the agent is. A step in progress counts as taken.
    ///
    /// During a [detour](Route::detour), this is the point where the detour rejoins the path.
    pub fn cursor(&self) -> PathCursor {
        self.follower.cursor()
    }

    /// The steps around other agents that a follower takes before it goes on with its path or field.
    pub fn detour(&self) -> impl ExactSizeIterator<Item = Step> + '_ {
        self.follower.detour()
    }

    /// Returns the paths that follow the current one on a trip through portals, each with its floor.
    pub fn later_paths(&self) -> impl Iterator<Item = (FloorId, &Path)> {
        self.itinerary.iter().flat_map(|itinerary| itinerary.paths())
    }

    /// The cost of the rest of the path, with any detour before it and any later paths.
    pub fn remaining_cost(&self) -> Option<Cost> {
        let later = self.itinerary.as_ref().map_or(Cost::ZERO, |itinerary| itinerary.cost());
        Some(self.path().and(self.follower.remaining_cost(None))? + later)
    }

    /// The portal at the end of its path.
    pub(crate) fn next_portal(&self) -> Option<Portal> {
        self.itinerary.as_ref()?.next_portal()
    }

    /// Whether its way stops short of the goal, on this floor or a later one.
    pub(crate) fn is_partial(&self) -> bool {
        self.path().is_some_and(Path::is_partial)
            || self.itinerary.as_ref().is_some_and(|itinerary| itinerary.is_partial())
    }

    /// For a request with several goals, returns the index of the goal that the agent is heading for.
    pub fn leg(&self) -> usize {
        self.leg
    }

    /// The cell on which the agent last stood. For a big unit, it is the anchor.
    pub fn cell(&self) -> Option<IVec2> {
        self.follower.cell
    }

    /// The step that a follower is in the middle of.
    pub fn step(&self) -> Option<Step> {
        self.follower.stride.map(|stride| stride.step)
    }

    /// The direction in which a follower last moved, in the world. With a turn rate, it is the one that it faces.
    pub fn heading(&self) -> Option<Dir3> {
        self.heading
    }

    /// The world position that a [steering](crate::FollowPath::steering) follower should head for. `None` means stop.
    pub fn next_waypoint(&self) -> Option<Vec3> {
        self.steering.map(|steering| steering.waypoint)
    }

    /// The world velocity that a steering follower should have, at its [speed](crate::FollowPath::with_speed).
    ///
    /// With [`Avoidance`](crate::Avoidance), it falls as the body closes up on the one ahead, and is zero while it waits.
    pub fn desired_velocity(&self) -> Vec3 {
        self.steering.map_or(Vec3::ZERO, |steering| steering.velocity)
    }

    /// Takes the agent to be standing at `anchor`, or at a place that is not known yet.
    pub(crate) fn put_at(&mut self, anchor: Option<IVec2>) {
        self.follower.drop_way();
        (self.follower.stride, self.follower.cell, self.steering) = (None, anchor, None);
    }
}
