//! The order that a game gives an entity.

use std::sync::{Arc, LazyLock};

use bevy::{
    ecs::{entity::MapEntities, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{FloorId, Goal, Path, PathQuery, Reach, Search, Unit, internal::Stage};

use serde::{Deserialize, Serialize};

use super::{
    avoidance::Avoidance,
    events::PathState,
    record::Order,
    route::{Progress, Route},
};
use crate::world::{
    notices::{Notices, next_number, review_agent},
    saved_entity,
};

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
#[component(immutable, on_discard = replaced, on_insert = given, on_remove = withdrawn)]
#[require(PathState, Route, Order)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_gbfs::request"]
pub struct PathRequest {
    #[entities]
    pub(crate) destination: Destination,
    /// The search options. Each plan puts its own ends in place of these. Most requests have none, and share them.
    options: Arc<PathQuery>,
    /// Whether the options' unit was given, and so goes before the entity's own.
    has_unit: bool,
    start: Option<IVec2>,
    floor: Option<FloorId>,
    ready_path: Option<Arc<Path>>,
    priority: Priority,
    takes_shortcuts: bool,
    is_exact: bool,
    /// The number of the group that it was given for.
    pub(crate) group: Option<u64>,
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

impl MapEntities for Destination {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Self::Chase(entity, _) | Self::Field(entity) = self {
            entity.map_entities(mapper);
        }
    }
}

impl Destination {
    /// The leg that comes after `leg`, if any does.
    pub(crate) fn leg_after(&self, leg: usize) -> Option<usize> {
        match self {
            Self::Through(goals) => Some(leg + 1).filter(|&next| next < goals.len()),
            Self::Patrol(goals) if goals.len() > 1 => Some((leg + 1) % goals.len()),
            _ => None,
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
#[component(immutable, on_insert = review_agent, on_remove = review_agent)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_gbfs::request"]
pub struct PathUnit(pub Unit);

/// Decides which requests are searched first when there are more than one frame's budget can answer.
///
/// Of every 21 turns in the queue, `High` gets 16, `Normal` 4 and `Low` 1, so no request waits for ever. If no request
/// of a priority is waiting, its turn goes to the highest priority that has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[type_path = "bevy_gbfs::request"]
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
    /// [`Arrived`](crate::Arrived) is triggered when the agent first catches up. From then on the agent keeps pace, and
    /// the event is triggered again only when the target has stopped, or has got away and been caught again.
    pub fn chase(target: Entity, reach: impl Into<Reach>) -> Self {
        Self::toward(Destination::Chase(target, reach.into()))
    }

    /// Visits each of these goals in order. The next leg is planned ahead, so the agent does not pause between legs.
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
        Self {
            destination,
            options: NO_OPTIONS.clone(),
            has_unit: false,
            start: None,
            floor: None,
            ready_path: None,
            priority: Priority::Normal,
            takes_shortcuts: false,
            is_exact: false,
            group: None,
        }
    }

    /// Starts the path at this cell instead of the entity's position. An agent that follows the path is teleported
    /// there.
    #[must_use]
    pub fn with_start(self, start: IVec2) -> Self {
        Self { start: Some(start), ..self }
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
        Self { floor: Some(floor), ..self }
    }

    /// Sets the request's [`Priority`] in the search queue.
    #[must_use]
    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Also replans when an edit may have opened a cheaper path, and switches to the new path if it is cheaper.
    ///
    /// Each time a shortcut turns the agent around, the next one has to save more, so the agent does not oscillate.
    #[must_use]
    pub fn with_shortcuts(self) -> Self {
        Self { takes_shortcuts: true, ..self }
    }

    /// Requires the agent to end on the goal cell itself.
    ///
    /// With [`Avoidance`], an agent whose goal is occupied normally arrives beside it. With this option, it waits until
    /// the goal is free.
    #[must_use]
    pub fn exactly(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// Chooses the search algorithm. See [`Search`].
    #[must_use]
    pub fn with_search(self, search: impl Into<Search>) -> Self {
        Self { options: self.options().with_search(search).into(), ..self }
    }

    /// Sets the agent's size, class and mask for this request, overriding its [`PathUnit`].
    ///
    /// The `Transform` of a big unit is at the centre of the cells that it covers.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { options: self.options().with_unit(unit).into(), has_unit: true, ..self }
    }

    /// Moves a blocked start or goal to the nearest walkable cell. See [`PathQuery::with_snap`].
    ///
    /// Reaching the end of a snapped path counts as arriving.
    #[must_use]
    pub fn with_snap(self) -> Self {
        Self { options: self.options().with_snap().into(), ..self }
    }

    /// Goes as close as possible to a goal that is blocked or unreachable. See [`PathQuery::with_partial`].
    ///
    /// Reaching the end of a partial path does not count as arriving.
    #[must_use]
    pub fn with_partial(self) -> Self {
        Self { options: self.options().with_partial().into(), ..self }
    }

    /// Smooths the path into straight lines at any angle. See [`PathQuery::with_smoothing`].
    #[must_use]
    pub fn with_smoothing(self) -> Self {
        Self { options: self.options().with_smoothing().into(), ..self }
    }

    /// Smooths the path and keeps it `radius` cells away from walls. See [`PathQuery::with_clearance`].
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        Self { options: self.options().with_clearance(radius).into(), ..self }
    }

    /// Picks the path with the fewest turns among the cheapest ones. See [`PathQuery::with_fewest_turns`].
    #[must_use]
    pub fn with_fewest_turns(self) -> Self {
        Self { options: self.options().with_fewest_turns().into(), ..self }
    }

    /// Limits the work of each search, however many frames it is spread over. See [`PathQuery::with_budget`].
    #[must_use]
    pub fn with_budget(self, units: u64) -> Self {
        Self { options: self.options().with_budget(units).into(), ..self }
    }

    /// Returns where the request leads.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// The goal of a request that was made by [`PathRequest::to`], or from a query or a path.
    pub fn goal(&self) -> Option<&Goal> {
        if let Destination::Goal(goal) = &self.destination { Some(goal) } else { None }
    }

    /// Returns the start cell, if one was set with [`PathRequest::with_start`] or taken from a query.
    pub fn start(&self) -> Option<IVec2> {
        self.start
    }

    /// Returns the goal's floor, if one was set with [`PathRequest::on_floor`].
    pub fn floor(&self) -> Option<FloorId> {
        self.floor
    }

    /// Returns the path that the request was created from, if any. For the path being followed, see [`Route::path`].
    pub fn path(&self) -> Option<&Path> {
        self.ready_path.as_deref()
    }

    /// Returns the request's priority in the search queue.
    pub fn priority(&self) -> Priority {
        self.priority
    }

    /// Whether it [takes shortcuts](PathRequest::with_shortcuts).
    pub fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    /// Whether it [insists](PathRequest::exactly) on the goal's own cell.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Returns the request's own unit, if it has one that overrides the entity's [`PathUnit`].
    pub fn unit(&self) -> Option<&Unit> {
        self.has_unit.then(|| self.options.unit())
    }

    /// See [`PathQuery::search`].
    pub fn search(&self) -> &Search {
        self.options.search()
    }

    /// See [`PathQuery::snaps`].
    pub fn snaps(&self) -> bool {
        self.options.snaps()
    }

    /// See [`PathQuery::allows_partial`].
    pub fn allows_partial(&self) -> bool {
        self.options.allows_partial()
    }

    /// See [`PathQuery::smoothing`].
    pub fn smoothing(&self) -> Option<f32> {
        self.options.smoothing()
    }

    /// See [`PathQuery::wants_fewest_turns`].
    pub fn wants_fewest_turns(&self) -> bool {
        self.options.wants_fewest_turns()
    }

    /// See [`PathQuery::budget`].
    pub fn budget(&self) -> Option<u64> {
        self.options.budget()
    }

    pub(crate) fn options(&self) -> PathQuery {
        PathQuery::clone(&self.options)
    }

    pub(crate) fn has_search_options(&self) -> bool {
        self.options != *NO_OPTIONS || self.floor.is_some()
    }
}

static NO_OPTIONS: LazyLock<Arc<PathQuery>> = LazyLock::new(|| Arc::new(PathQuery::new(IVec2::ZERO, IVec2::ZERO)));

impl From<PathQuery> for PathRequest {
    /// Creates a request with the query's start, goal and options. It finds the same path as
    /// [`Grid::search`](crate::Grid::search).
    ///
    /// If the query has the default unit, the entity's [`PathUnit`] is used.
    fn from(query: PathQuery) -> Self {
        let plain = Self::to(query.goal().clone()).with_start(query.start());
        let has_unit = *query.unit() != Unit::default();
        Self { options: query.with_start(IVec2::ZERO).with_goal(IVec2::ZERO).into(), has_unit, ..plain }
    }
}

impl From<Path> for PathRequest {
    /// Creates a request to follow an existing path without a search, such as one that the player has previewed.
    ///
    /// An agent that stands on the path joins it there. Any other agent first walks to its start. If an edit blocks the
    /// path, the agent replans to the path's end.
    fn from(path: Path) -> Self {
        let plain = Self::to(path.end());
        Self { ready_path: Some(Arc::new(path)), ..plain }
    }
}

fn replaced(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let request = world.get::<PathRequest>(entity).cloned();
    if let Some(mut order) = world.get_mut::<Order>(entity) {
        order.replaced = request.map(Box::new);
    }
}

fn given(mut world: DeferredWorld, context @ HookContext { entity, .. }: HookContext) {
    let old = world.get_mut::<Order>(entity).and_then(|mut order| order.replaced.take());
    let (new, order) = (world.get::<PathRequest>(entity), world.get::<Order>(entity));
    let has_several_goals = new.is_some_and(|new| new.destination.leg_after(0).is_some());
    let is_over =
        order.is_some_and(|order| order.stage == Stage::Arrived && (order.has_left_goal || has_several_goals));
    if old.as_deref() != new || is_over {
        let group = new.and_then(|new| new.group);
        if old.is_some() {
            forget_saved_progress(&mut world, entity);
        }
        start_afresh(&mut world, entity);
        note_decision(&mut world, entity, group);
    }
    if !world.contains_resource::<Notices>() {
        warn_once!("a PathRequest gets no answer unless GbfsPlugin is added first");
    }
    review_agent(world, context);
}

fn withdrawn(mut world: DeferredWorld, context @ HookContext { entity, .. }: HookContext) {
    let is_in_traffic = world.get::<Avoidance>(entity).is_some();
    if let Some(mut route) = world.get_mut::<Route>(entity).filter(|_| is_in_traffic) {
        // It stops where it is, and others should not have to go round two cells.
        route.follower.halt();
    }
    if world.get::<Order>(entity).is_some_and(|order| order.stage != Stage::Arrived) {
        note_decision(&mut world, entity, None);
    }
    forget_saved_progress(&mut world, entity);
    start_afresh(&mut world, entity);
    let filing = world.get_mut::<Order>(entity).and_then(|mut order| {
        order.turn = None;
        order.filing.take()
    });
    if let Some(mut notices) = world.get_resource_mut::<Notices>() {
        notices.ended_filings.extend(filing);
    }
    world.commands().queue(move |world: &mut World| {
        // By now the entity may be gone, or have a new request.
        if let Some(mut agent) = world.get_entity_mut(entity).ok().filter(|agent| !agent.contains::<PathRequest>()) {
            agent.remove::<(PathState, Order)>();
        }
    });
    review_agent(world, context);
}

/// Notes when the game has last decided what the entity does. For a group's member, that was when it ordered the group.
fn note_decision(world: &mut DeferredWorld, entity: Entity, group: Option<u64>) {
    // A request from a saved scene may name a number that this game has not come to.
    let number = next_number(world).min(group.unwrap_or(u64::MAX));
    if let Some(mut route) = world.get_mut::<Route>(entity) {
        route.decided_at = number;
    }
}

/// The game has changed an order that was loaded a moment ago.
fn forget_saved_progress(world: &mut DeferredWorld, entity: Entity) {
    if let Some(mut route) = world.get_mut::<Route>(entity) {
        route.loaded = None;
    }
}

/// Forgets all that was known of the entity's last order.
fn start_afresh(world: &mut DeferredWorld, entity: Entity) {
    if let Some(mut order) = world.get_mut::<Order>(entity) {
        // A place in the queue is kept, or an agent that gets a new order in every frame might never have its turn.
        let turn = order.turn.filter(|_| matches!(order.stage, Stage::Queued(..)));
        *order = Order { turn, filing: order.filing, ..default() };
    }
    if let Some(mut route) = world.get_mut::<Route>(entity) {
        route.follower.drop_way();
        (route.leg, route.progress, route.steering, route.itinerary) = (0, Progress::default(), None, None);
    }
    if let Some(mut state) = world.get_mut::<PathState>(entity) {
        *state = PathState::Pending;
    }
}
