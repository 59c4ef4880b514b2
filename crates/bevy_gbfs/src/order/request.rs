//! The order that a game gives an entity.

mod saved;

use std::sync::Arc;

use bevy::{ecs::entity::MapEntities, prelude::*};
use gbfs_core::{
    FloorId, Goal, MovementPoints, Order, OrderError, OrderOptions, Path, PathQuery, Priority, Reach, Search,
    Smoothing, Unit,
};
use serde::{Deserialize, Serialize};

use self::saved::Saved;
use super::{
    events::{PathState, RequestError},
    route::Route,
};
use crate::world::{saved_entity, settings::warn_without_plugin};

/// Asks the plugin to find a path for this entity, and to replan whenever a change to the map blocks that path.
///
/// The path starts at the entity's world position, which is computed from its own and its parents' `Transform`s. The
/// request stays active until the agent arrives or the component is removed. To change it, insert a new one.
///
/// [`PathState`] reports the outcome, and [`Route`] holds the path. A request does not move the entity by itself: add a
/// [`FollowPath`](crate::FollowPath) for that.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn order(mut commands: Commands, worker: Entity, tree: IVec2) {
///     commands.entity(worker).insert(PathRequest::to(Goal::NextTo(tree)).with_search(Search::Optimal));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[component(immutable, map_entities, on_add = warn_without_plugin)]
#[require(PathState, Route)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
#[type_path = "bevy_gbfs::request"]
pub struct PathRequest {
    destination: Destination,
    pub(crate) options: Arc<OrderOptions>,
    /// None of these has a queue of its own.
    queue: Option<Arc<Vec<PathRequest>>>,
}

/// A command that adds a request to those that an entity has, as a shift-click does. See [`PathRequest::then`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn add_waypoint(mut commands: Commands, unit: Entity, cell: IVec2) {
///     commands.entity(unit).queue(Enqueue(PathRequest::to(cell)));
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Enqueue(pub PathRequest);

impl EntityCommand for Enqueue {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        let request = match entity.get::<PathRequest>() {
            Some(own) => own.clone().then(self.0),
            None => self.0,
        };
        entity.insert(request);
    }
}

/// Where a [`PathRequest`] leads, as returned by [`PathRequest::destination`].
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::request"]
pub enum Destination {
    /// See [`PathRequest::to`].
    Goal(Goal),
    /// See [`PathRequest::to_world`].
    World(Vec3),
    /// See [`PathRequest::chase`].
    Chase(#[serde(with = "saved_entity")] Entity, Reach),
    /// See [`PathRequest::along`].
    Field(#[serde(with = "saved_entity")] Entity),
    /// See [`PathRequest::through`].
    Through(Arc<[Goal]>),
    /// See [`PathRequest::patrol`].
    Patrol(Arc<[Goal]>),
}

impl MapEntities for PathRequest {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Destination::Chase(entity, _) | Destination::Field(entity) = &mut self.destination {
            entity.map_entities(mapper);
        }
        if let Some(queue) = &mut self.queue {
            Arc::make_mut(queue).map_entities(mapper);
        }
    }
}

/// The size, class and mask of an entity, used for all of its requests.
///
/// It also determines which cells the entity covers when other agents avoid it or chase it, even while it has no
/// request. [`PathRequest::with_unit`] overrides it for one request. Inserting a different unit makes the agent replan.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// let tank = (PathUnit(Unit::of_size(2)), FollowPath::at_speed(3.0), Avoidance::default());
/// ```
#[derive(Component, Clone, Debug, Default, Deref, PartialEq, Reflect)]
#[component(immutable)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_gbfs::request"]
pub struct PathUnit(pub Unit);

impl PathRequest {
    /// Requests a path to a cell, or to any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::toward(Destination::Goal(goal.into()))
    }

    /// Requests a path to the cell at a world position. A big unit ends with its centre as close to it as possible.
    ///
    /// If the agent is on a [floor](crate::GridMap::with_floor), the goal is on the nearest floor above or below that
    /// position.
    pub fn to_world(position: Vec3) -> Self {
        Self::toward(Destination::World(position))
    }

    /// Follows another entity until the agent is within `reach` of it, given as a [`Radius`](crate::Radius) or any
    /// other [`Reach`]. A radius of 0 means the target's own cell.
    ///
    /// The distance is measured to the nearest cell that the target covers, which matters if it is an
    /// [`Obstacle`](crate::Obstacle) or a big unit. The agent replans whenever the target changes cell, until the
    /// request is removed.
    ///
    /// The state is [`PathState::Arrived`] just while the target is in reach. [`Arrived`](crate::Arrived) is triggered
    /// when the agent first catches up, and again only if the target has got away and been caught once more.
    pub fn chase(target: Entity, reach: impl Into<Reach>) -> Self {
        Self::toward(Destination::Chase(target, reach.into()))
    }

    /// Visits each of these goals in order. The agent does not pause between them.
    ///
    /// Reaching any goal but the last triggers [`LegFinished`](crate::LegFinished).
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gbfs::prelude::*;
    /// let errand = PathRequest::through([Goal::NextTo(ivec2(4, 2)), Goal::Cell(ivec2(0, 0))]);
    /// let round = PathRequest::patrol([ivec2(1, 1), ivec2(8, 1), ivec2(8, 6)]);
    /// ```
    pub fn through(goals: impl IntoIterator<Item = impl Into<Goal>>) -> Self {
        Self::toward(Destination::Through(goals.into_iter().map(Into::into).collect()))
    }

    /// Visits these goals in a loop: like [`PathRequest::through`], but the first goal follows the last.
    pub fn patrol(goals: impl IntoIterator<Item = impl Into<Goal>>) -> Self {
        Self::toward(Destination::Patrol(goals.into_iter().map(Into::into).collect()))
    }

    /// Follows the [`SharedField`](crate::SharedField) on the entity `field` to that field's goal.
    ///
    /// The agent reads each step from the field, so it needs no search of its own and has no [`Path`].
    pub fn along(field: Entity) -> Self {
        Self::toward(Destination::Field(field))
    }

    fn toward(destination: Destination) -> Self {
        Self { destination, options: Order::to(IVec2::ZERO).options, queue: None }
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut OrderOptions)) -> Self {
        change(Arc::make_mut(&mut self.options));
        self
    }

    /// Adds a request to carry out after this one, and after any that were added before. Each has its own options.
    ///
    /// When a request ends, the agent gets a [`LegFinished`](crate::LegFinished) event, and the next one becomes its
    /// component. A chase ends when it catches up, and a patrol at its last goal. To add to the request that an agent
    /// has, use [`Enqueue`].
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gbfs::{Reach, prelude::*};
    /// fn raid(enemy: Entity, camp: IVec2) -> PathRequest {
    ///     PathRequest::chase(enemy, Reach::NextTo).until_gone().then(PathRequest::to(camp))
    /// }
    /// ```
    #[must_use]
    pub fn then(mut self, next: Self) -> Self {
        Arc::make_mut(self.queue.get_or_insert_default()).extend(next.chain().map(Self::first));
        self
    }

    /// Lets a chase go on until its target is gone, though another request [follows](PathRequest::then) it.
    #[must_use]
    pub fn until_gone(self) -> Self {
        self.with(|options| options.until_gone = true)
    }

    /// Goes on to the next goal or request when there is no path to this one. By default, the agent waits for a path.
    #[must_use]
    pub fn skipping_unreachable(self) -> Self {
        self.with(|options| options.skip_unreachable = true)
    }

    /// Starts the path at this cell instead of the entity's position. An agent that follows the path walks there first.
    #[must_use]
    pub fn with_start(self, start: IVec2) -> Self {
        self.with(|options| options.start = Some(start))
    }

    /// Sets the [floor](crate::GridMap::with_floor) that the goals are on. The default is the agent's starting floor.
    ///
    /// The agent takes [portals](crate::Portal) as needed, and each one triggers [`FloorChanged`](crate::FloorChanged).
    /// A chase follows its target to any floor, unless a floor is set here.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gbfs::{FloorId, prelude::*};
    /// let to_the_attic = PathRequest::to(ivec2(3, 2)).on_floor(FloorId(1));
    /// ```
    #[must_use]
    pub fn on_floor(self, floor: FloorId) -> Self {
        self.with(|options| options.floor = Some(floor))
    }

    /// Sets the request's [`Priority`] in the search queue.
    #[must_use]
    pub fn with_priority(self, priority: Priority) -> Self {
        self.with(|options| options.priority = priority)
    }

    /// Also replans when an edit may have opened a cheaper path, and switches to the new path if it is cheaper.
    ///
    /// Each time a shortcut turns the agent around, the next one has to save more, so the agent does not oscillate.
    #[must_use]
    pub fn with_shortcuts(self) -> Self {
        self.with(|options| options.shortcuts = true)
    }

    /// Requires the agent to end on the goal cell itself.
    ///
    /// With [`Avoidance`](crate::Avoidance), an agent whose goal is occupied normally arrives beside it. With this option, it waits until
    /// the goal is free.
    #[must_use]
    pub fn exactly(self) -> Self {
        self.with(|options| options.exactly = true)
    }

    /// Chooses the search algorithm. See [`Search`].
    #[must_use]
    pub fn with_search(self, search: impl Into<Search>) -> Self {
        self.with(|options| options.search = search.into())
    }

    /// Sets the agent's size, class and mask for this request, overriding its [`PathUnit`].
    ///
    /// The `Transform` of a big unit is at the centre of the cells that it covers.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        self.with(|options| options.unit = Some(unit))
    }

    /// Moves a blocked start or goal to the nearest walkable cell. See [`PathQuery::with_snap`].
    ///
    /// Reaching the end of a snapped path counts as arriving.
    #[must_use]
    pub fn with_snap(self) -> Self {
        self.with(|options| options.snap = true)
    }

    /// Goes as close as possible to a goal that is blocked or unreachable. See [`PathQuery::with_partial`].
    ///
    /// Reaching the end of a partial path does not count as arriving.
    #[must_use]
    pub fn with_partial(self) -> Self {
        self.with(|options| options.partial = true)
    }

    /// Smooths the path into straight lines at any angle, which keep a body as wide as the unit clear of walls.
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        self.with(|options| options.smoothing = options.smoothing.or(Some(Smoothing::Body)))
    }

    /// Smooths the path and keeps it `radius` cells away from walls. See [`PathQuery::with_clearance`].
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        self.with(|options| options.smoothing = Some(Smoothing::Radius(radius)))
    }

    /// Picks the path with the fewest turns among the cheapest ones. See [`PathQuery::with_fewest_turns`].
    #[must_use]
    pub fn with_fewest_turns(self) -> Self {
        self.with(|options| options.fewest_turns = true)
    }

    /// Finds the path that takes the fewest turns of a game. See [`PathQuery::with_movement_points`].
    #[must_use]
    pub fn with_movement_points(self, points: MovementPoints) -> Self {
        self.with(|options| options.points = Some(points))
    }

    /// Limits the work of each search, however many frames it is spread over. See [`PathQuery::with_budget`].
    #[must_use]
    pub fn with_budget(self, units: u64) -> Self {
        self.with(|options| options.budget = Some(units))
    }

    /// Returns where the request leads.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Returns the request's priority in the search queue.
    pub fn priority(&self) -> Priority {
        self.options.priority
    }

    /// Returns all its options.
    pub fn options(&self) -> &OrderOptions {
        &self.options
    }

    /// Returns the requests that [follow](PathRequest::then) it.
    pub fn queue(&self) -> &[Self] {
        self.queue.as_deref().map_or(&[], Vec::as_slice)
    }

    /// This request, and then each in its queue.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.queue())
    }

    /// The same with no queue.
    pub(crate) fn first(&self) -> Self {
        Self { queue: None, ..self.clone() }
    }

    /// What is left once this has ended.
    pub(crate) fn successor(&self) -> Option<Self> {
        self.queue().iter().cloned().reduce(Self::then)
    }

    /// Whether the two differ at most in their queues.
    pub(crate) fn begins_like(&self, other: &Self) -> bool {
        (&self.destination, &self.options) == (&other.destination, &other.options)
    }

    /// The same error, with the entity that it is about.
    pub(crate) fn error(&self, error: OrderError) -> RequestError {
        let named = match self.destination {
            Destination::Chase(entity, _) | Destination::Field(entity) => entity,
            _ => Entity::PLACEHOLDER,
        };
        match error {
            OrderError::Search(failure) => RequestError::Search(failure),
            OrderError::Outdated => RequestError::Outdated,
            OrderError::TargetElsewhere => RequestError::TargetElsewhere(named),
            OrderError::TargetGone => RequestError::TargetGone(named),
            OrderError::NoField => RequestError::NoField(named),
            OrderError::OptionsOnField => RequestError::OptionsOnField,
            OrderError::UnitNotOfField => RequestError::UnitNotOfField(named),
        }
    }
}

impl From<IVec2> for PathRequest {
    fn from(cell: IVec2) -> Self {
        Self::to(cell)
    }
}

impl From<PathQuery> for PathRequest {
    /// Creates a request with the query's start, goal and options. It finds the same path as
    /// [`Grid::search`](crate::Grid::search).
    ///
    /// If the query has the default unit, the entity's [`PathUnit`] is used.
    fn from(query: PathQuery) -> Self {
        Self { destination: Destination::Goal(query.goal().clone()), options: Order::from(query).options, queue: None }
    }
}

impl From<Path> for PathRequest {
    /// Creates a request to follow an existing path without a search, such as one that the player has previewed.
    ///
    /// An agent that stands on the path joins it there. Any other agent first walks to its start. It walks as the unit
    /// that the path was found for. If an edit blocks the path, the agent replans to the path's end.
    fn from(path: Path) -> Self {
        Self { destination: Destination::Goal(path.end().into()), options: Order::from(path).options, queue: None }
    }
}
