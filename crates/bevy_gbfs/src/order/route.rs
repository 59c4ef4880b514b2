//! An agent's way, and how far along it is.

use bevy::{math::Affine3A, prelude::*};
use gbfs_core::{Cost, Path, PathCursor, PathQuery, Step, Travel, Unit, Version};

use crate::{
    GridMap, PathRequest, Priority,
    map::{MapId, anchor_at, middle_of},
};

/// An agent's way, and how far along it is. It comes with a [`PathRequest`], and the plugin keeps it.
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
#[derive(Component, Clone, Debug, Default, Reflect)]
#[component(clone_behavior = Ignore)]
#[require(Transform)]
#[reflect(opaque, Component, Clone, Debug, Default)]
pub struct Route {
    pub(crate) way: Way,
    /// A short path around other agents, which is walked before the way goes on.
    pub(crate) detour: Option<Box<Walk>>,
    /// The step that a follower is in the middle of.
    pub(crate) stride: Option<Stride>,
    /// The anchor at which the agent last stood, or was planned for.
    pub(crate) cell: Option<IVec2>,
    pub(crate) unit: Unit,
    pub(crate) order: Order,
    pub(crate) heading: Option<Dir3>,
    pub(crate) next_waypoint: Option<Vec3>,
    pub(crate) parent_space: Option<Box<Affine3A>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Way {
    #[default]
    None,
    Path(Walk),
    Field(Entity),
}

/// A path, and a cursor that has passed every step begun.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    pub path: Path,
    pub cursor: PathCursor,
}

impl Walk {
    /// The steps that have not been begun.
    pub fn ahead(&self) -> impl Iterator<Item = Ahead> + '_ {
        let mut cursor = self.cursor;
        std::iter::from_fn(move || cursor.advance(&self.path).map(|step| Ahead { step, cursor }))
    }
}

/// The next step of a way, and the cursor past it.
#[derive(Clone, Copy)]
pub(crate) struct Ahead {
    pub step: Step,
    pub cursor: PathCursor,
}

impl From<Path> for Walk {
    fn from(path: Path) -> Self {
        Self { path, cursor: PathCursor::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub step: Step,
    pub kind: StrideKind,
    /// Inside a link, how many cells' worth of movement it has had.
    pub spent: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StrideKind {
    /// A step of the way, which is held to the map.
    Along,
    /// A walk to the centre of the cell where the way starts.
    Onto,
    /// A jump to the start that the request names.
    Placing,
}

impl Stride {
    pub fn along(step: Step) -> Self {
        Self { step, kind: StrideKind::Along, spent: 0.0 }
    }

    pub fn between(from: IVec2, to: IVec2, kind: StrideKind) -> Self {
        Self { step: Step::new(from, to, Travel::Walk), kind, spent: 0.0 }
    }
}

/// What the planner knows of an agent's request.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    pub request: Option<Box<PathRequest>>,
    /// Counts the orders, so that a search for an older one is not delivered.
    pub serial: u32,
    pub turn: Turn,
    pub map: MapId,
    /// The last one that had an outcome.
    pub plan: Option<Box<Plan>>,
    /// Whether a follower has been put at the request's own start.
    pub has_set_out: bool,
    /// Counts the times that the agent set out for another goal, or by a way round a crowd.
    pub attempt: u32,
    /// How many searches in a row ended on a map that had changed meanwhile.
    pub outdated: u8,
    /// The cells of agents that the next plan should go around, if it can.
    pub crowd: Vec<IVec2>,
}

impl Order {
    /// Gives up its turn, and makes sure that no search under way is delivered.
    pub fn call_off_search(&mut self) {
        (self.serial, self.turn) = (self.serial.wrapping_add(1), Turn::None);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub query: PathQuery,
    /// The state of the map for which its outcome is known to hold.
    pub checked: Version,
}

/// Where the planner keeps an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Turn {
    #[default]
    None,
    Queued(Priority),
    /// It has a long search, or waits for one, for a map or for a field.
    Held,
}

impl Route {
    /// The path, from where the last plan started. A request along a field has none.
    ///
    /// A new request takes it away at once. One that an edit has cut stays until the next plan replaces it.
    pub fn path(&self) -> Option<&Path> {
        self.walk().map(|walk| &walk.path)
    }

    /// How far along the path a follower is. It counts the step that it is in the middle of as taken.
    pub fn cursor(&self) -> PathCursor {
        self.walk().map(|walk| walk.cursor).unwrap_or_default()
    }

    /// The cost of the path from there on.
    pub fn remaining_cost(&self) -> Option<Cost> {
        self.walk().map(|walk| walk.cursor.remaining_cost(&walk.path))
    }

    /// The cell on which the agent last stood. For a big unit, it is the anchor.
    pub fn cell(&self) -> Option<IVec2> {
        self.cell
    }

    /// The step that a follower is in the middle of.
    pub fn step(&self) -> Option<Step> {
        self.stride.map(|stride| stride.step)
    }

    /// The direction in which a follower last moved, in the world.
    pub fn heading(&self) -> Option<Dir3> {
        self.heading
    }

    /// The world position that a [steering](crate::FollowPath::steering) follower should head for. `None` means stop.
    pub fn next_waypoint(&self) -> Option<Vec3> {
        self.next_waypoint
    }

    pub(crate) fn walk(&self) -> Option<&Walk> {
        if let Way::Path(walk) = &self.way { Some(walk) } else { None }
    }

    pub(crate) fn take_order(&mut self, request: PathRequest) {
        // A place in the queue is kept, or an agent that gets a new order in every frame might never have its turn.
        let turn = if self.order.turn == Turn::Held { Turn::None } else { self.order.turn };
        self.drop_order();
        self.order.turn = turn;
        self.unit = request.query.unit().clone();
        self.order.request = Some(Box::new(request));
    }

    /// Keeps the stride, so that a later order goes on from the middle of it.
    pub(crate) fn drop_order(&mut self) {
        self.drop_way();
        self.next_waypoint = None;
        self.order = Order { serial: self.order.serial.wrapping_add(1), map: self.order.map, ..Order::default() };
    }

    pub(crate) fn drop_way(&mut self) {
        (self.way, self.detour) = (Way::None, None);
    }

    /// The anchor of an agent at a world position.
    pub(crate) fn anchor_at(&self, map: &GridMap, position: Vec3) -> IVec2 {
        anchor_at(map.layout().world_to_point(position), UVec2::splat(self.unit.size()))
    }

    /// The point at which a step ends.
    pub(crate) fn end_of(&self, step: Step) -> Vec2 {
        middle_of(step.to, &self.unit) + step.offset
    }

    /// Whether an agent at `anchor` is at most `slack` cells from where its route has it.
    pub(crate) fn is_in_place(&self, anchor: IVec2, slack: u32) -> bool {
        let expected = match self.stride {
            Some(Stride { kind: StrideKind::Placing, .. }) => return true,
            Some(Stride { step, .. }) => gbfs_core::CellRect::new(step.from, step.to),
            None => self.cell.unwrap_or(anchor).into(),
        };
        anchor.clamp(expected.min(), expected.max()).chebyshev_distance(anchor) <= slack
    }

    /// If the map no longer allows the present step, turns back, unless the agent is already across. Returns whether it did.
    pub(crate) fn retreat_if_cut(&mut self, map: &GridMap, anchor: IVec2) -> bool {
        let Some(Stride { step, kind: StrideKind::Along, .. }) = self.stride else { return false };
        let fits = |cell| map.entry_cost(cell, &self.unit).is_some();
        if map.allows(step, &self.unit) || anchor == step.to && fits(anchor) {
            return false;
        }
        let back = if step.travel == Travel::Walk && fits(step.from) { step.from } else { anchor };
        self.stride = (step.travel == Travel::Walk).then(|| Stride::between(step.to, back, StrideKind::Onto));
        self.cell = Some(back);
        self.drop_way();
        true
    }
}
