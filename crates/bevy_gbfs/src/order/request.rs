//! The order that a game gives an entity.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{Goal, PathQuery, Radius, Search, Unit};

use crate::{PathState, Route, plan::Planner};

/// A standing order to find a path, and to keep it true until the agent arrives or the order is removed.
///
/// The path starts at the entity's world position, which is worked out from its own and its parents'
/// `Transform`s. To change the order, insert another. [`PathState`] tells what becomes of it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn order(mut commands: Commands, worker: Entity, tree: IVec2) {
///     commands.entity(worker).insert(PathRequest::to(Goal::NextTo(tree)).with_search(Search::Optimal));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[component(immutable, on_insert = given, on_remove = withdrawn)]
#[require(PathState, Route)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct PathRequest {
    pub(crate) destination: Destination,
    /// The search options. Each plan fills in its ends.
    pub(crate) query: PathQuery,
    pub(crate) start: Option<IVec2>,
    pub(crate) priority: Priority,
    pub(crate) takes_shortcuts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Destination {
    /// The query's own goal.
    Goal,
    World(Vec3),
    Chase(Entity, Radius),
    Field(Entity),
}

/// Whose turn comes first when there are more requests than one frame can answer.
///
/// Of every 21 turns, `High` gets 16, `Normal` 4 and `Low` 1, so none starves. A turn that is not
/// wanted goes to the highest that waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Priority {
    /// For what the player has just ordered.
    High,
    /// The default.
    #[default]
    Normal,
    /// For what can wait.
    Low,
}

impl PathRequest {
    /// To a cell, or any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        let query = PathQuery::new(IVec2::ZERO, goal);
        Self { destination: Destination::Goal, query, start: None, priority: Priority::Normal, takes_shortcuts: false }
    }

    /// To the cell at a world position. A big unit ends with its middle as near to it as can be.
    pub fn to_world(position: Vec3) -> Self {
        Self::toward(Destination::World(position))
    }

    /// To within `reach` of another entity's cell. A reach of 0 is that very cell.
    ///
    /// It plans anew whenever the other changes cell, also after an arrival, until the order is removed.
    pub fn chase(target: Entity, reach: Radius) -> Self {
        Self::toward(Destination::Chase(target, reach))
    }

    /// Along the [`SharedField`](crate::SharedField) of another entity. It takes no search, and has no [`Path`](crate::Path).
    pub fn along(field: Entity) -> Self {
        Self::toward(Destination::Field(field))
    }

    fn toward(destination: Destination) -> Self {
        Self { destination, ..Self::to(IVec2::ZERO) }
    }

    /// Starts at this cell, and not at the entity's position. A follower is put there.
    #[must_use]
    pub fn with_start(self, start: IVec2) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Sets whose turn comes first.
    #[must_use]
    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Plans anew when an edit may have opened a cheaper way, and takes that if it is cheaper.
    #[must_use]
    pub fn with_shortcuts(self) -> Self {
        Self { takes_shortcuts: true, ..self }
    }

    /// See [`PathQuery::with_search`].
    #[must_use]
    pub fn with_search(self, search: impl Into<Search>) -> Self {
        Self { query: self.query.with_search(search), ..self }
    }

    /// See [`PathQuery::with_unit`]. A big unit's `Transform` sits in the middle of the cells that it covers.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { query: self.query.with_unit(unit), ..self }
    }

    /// See [`PathQuery::with_snap`]. The end of a snapped path counts as an arrival.
    #[must_use]
    pub fn with_snap(self) -> Self {
        Self { query: self.query.with_snap(), ..self }
    }

    /// See [`PathQuery::with_partial`].
    #[must_use]
    pub fn with_partial(self) -> Self {
        Self { query: self.query.with_partial(), ..self }
    }

    /// See [`PathQuery::with_smoothing`].
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { query: self.query.with_smoothing(), ..self }
    }

    /// See [`PathQuery::with_budget`]. It caps each plan, over however many frames that takes.
    #[must_use]
    pub fn with_budget(self, units: u64) -> Self {
        Self { query: self.query.with_budget(units), ..self }
    }

    /// The goal of a request that was made by [`PathRequest::to`] or from a query.
    pub fn goal(&self) -> Option<&Goal> {
        (self.destination == Destination::Goal).then(|| self.query.goal())
    }

    /// Whose turn comes first.
    pub fn priority(&self) -> Priority {
        self.priority
    }

    pub(crate) fn has_search_options(&self) -> bool {
        self.query != Self::to(self.query.goal().clone()).query
    }
}

impl From<PathQuery> for PathRequest {
    /// A request with the query's start, goal and options. It gets the path that the plain call gives.
    fn from(query: PathQuery) -> Self {
        Self { start: Some(query.start()), query: query.with_start(IVec2::ZERO), ..Self::to(IVec2::ZERO) }
    }
}

fn given(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(request) = world.get::<PathRequest>(entity).cloned() else { return };
    let Some(mut route) = world.get_mut::<Route>(entity) else { return };
    if route.order.request.as_deref() != Some(&request) {
        route.take_order(request);
        world.get_mut::<PathState>(entity).into_iter().for_each(|mut state| *state = PathState::Pending);
    }
    match world.get_resource_mut::<Planner>() {
        Some(mut planner) => planner.to_review.push(entity),
        None => warn_once!("a PathRequest gets no answer unless GbfsPlugin is added first"),
    }
}

fn withdrawn(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.get_mut::<Route>(entity).into_iter().for_each(|mut route| route.drop_order());
    world.commands().queue(move |world: &mut World| {
        // By now the entity may be gone, or have a new request.
        if let Some(mut agent) = world.get_entity_mut(entity).ok().filter(|agent| !agent.contains::<PathRequest>()) {
            agent.remove::<PathState>();
        }
    });
}
