//! Distance fields that many agents follow, and that are repaired as their maps change.

use std::sync::Arc;

use glam::IVec2;

use super::attempt::Answer;
use crate::{
    geometry::cost::{Cost, STRAIGHT},
    grid::Grid,
    model::{error::Failure, goal::Goal, path::Path, unit::Unit, work::Work},
    query::{field::DistanceField, path_query::PathQuery},
    sim::{
        Simulation,
        agent::{Stage, Try, Urgency},
        event::OrderError,
        ids::{FieldId, Keys, MapId, Slot, put},
        maps::Maps,
        order::Objective,
        traffic::flow::HORIZON,
        way::{PackedPath, Way},
    },
};

/// How many steps of its field an agent outside traffic draws at a time.
const DRAWN_STEPS: usize = 16;
/// The units of work that reading one step from a field stands for.
const STEP_UNITS: u64 = 8;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Fields {
    pub keys: Keys,
    shared: Vec<Option<Shared>>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Shared {
    map: MapId,
    field: Arc<DistanceField>,
    /// Why it can't be worked out on its map.
    failure: Option<Failure>,
    /// Counts the frames in which it has changed.
    revision: u16,
    /// Whether the last frame's share did not bring it up to date.
    is_behind: bool,
}

impl Fields {
    fn get(&self, id: FieldId) -> Option<&Shared> {
        self.shared[self.keys.slot(id.0)?].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FieldId, MapId, &DistanceField)> {
        let described = |id| self.get(id).map(|shared| (id, shared.map, &*shared.field));
        self.keys.slots().map(|slot| FieldId(self.keys.key(slot))).filter_map(described)
    }

    pub fn on_map(&self, id: FieldId, map: MapId) -> Result<&DistanceField, OrderError> {
        let shared = self.get(id).filter(|shared| shared.map == map).ok_or(OrderError::NoField)?;
        shared.failure.clone().map_or(Ok(&shared.field), |failure| Err(failure.into()))
    }

    /// Whether `cell` is a goal, or has a step toward one.
    pub fn leads_on(&self, id: FieldId, grid: &Grid, cell: IVec2) -> bool {
        self.get(id).is_some_and(|Shared { field, .. }| {
            let is_goal = field.is_current(grid) && field.distance(cell) == Some(Cost::ZERO);
            grid.entry_cost(cell, field.unit()).is_some() && (is_goal || field.next_step(grid, cell).is_some())
        })
    }

    /// Whether a field that is being worked out may yet lead on from `cell`.
    pub fn lags_at(&self, id: FieldId, grid: &Grid, cell: IVec2) -> bool {
        let is_at_work = self.get(id).is_some_and(|shared| shared.failure.is_none() && !shared.field.is_current(grid));
        is_at_work && !self.leads_on(id, grid, cell)
    }

    pub(super) fn join(&self, id: FieldId, grid: &Grid, query: &PathQuery) -> Result<Answer, OrderError> {
        match grid.rules_out(query) {
            Some(failure) => Err(failure.into()),
            None if self.leads_on(id, grid, query.start) => Ok(Answer::OnField),
            None if self.lags_at(id, grid, query.start) => Ok(Answer::Waits),
            None => Err(Failure::Unreachable.into()),
        }
    }
}

impl Simulation {
    /// Adds a field that leads `unit` to `goal` from every cell of a map. Any number of agents can [follow](Objective::Field)
    /// it, with no search of their own.
    pub fn add_field(&mut self, map: MapId, goal: impl Into<Goal>, unit: Unit) -> FieldId {
        let id = FieldId(self.fields.keys.add());
        self.put_field(id, map, goal.into(), unit);
        id
    }

    pub(in crate::sim) fn put_field(&mut self, id: FieldId, map: MapId, goal: Goal, unit: Unit) {
        self.review.note_unit(map, &unit);
        let field = Arc::new(DistanceField::new(goal, unit));
        put(
            &mut self.fields.shared,
            id.0.slot as usize,
            Some(Shared { map, field, failure: None, revision: 0, is_behind: false }),
        );
    }

    /// Removes a field, and says whether it was there. The orders along it fail.
    pub fn remove_field(&mut self, id: FieldId) -> bool {
        let Some(slot) = self.fields.keys.slot(id.0) else { return false };
        self.fields.shared[slot] = None;
        self.fields.keys.remove(slot);
        for slot in 0..self.agents.len() {
            if self.agents[slot].has_way() && self.agents[slot].objective() == Some(&Objective::Field(id)) {
                self.lose_way(slot);
            }
        }
        true
    }

    /// A field as far as it has been worked out.
    pub fn field(&self, id: FieldId) -> Option<&Arc<DistanceField>> {
        self.fields.get(id).map(|shared| &shared.field)
    }

    /// The field that it takes its steps from. A group goes to a field's goal by a path, to keep its shape. So does an
    /// agent that is an obstacle, since the field leads round it.
    #[inline]
    pub(in crate::sim) fn field_of(&self, slot: Slot) -> Option<FieldId> {
        let order = self.agents[slot].order.as_ref()?;
        let Objective::Field(id) = order.objective else { return None };
        (order.options.group.is_none() && self.agents[slot].profile.settings.extent.is_none()).then_some(id)
    }

    /// Shares `units` evenly among the fields that lag.
    pub(in crate::sim) fn advance_fields(&mut self, maps: Maps, units: u64) {
        let lags = |&(_, map, field): &(FieldId, MapId, &DistanceField)| {
            maps.get(map).is_some_and(|grid| !field.is_current(grid))
        };
        let lagging: Vec<_> = self.fields.iter().filter(lags).map(|(id, ..)| id).collect();
        let share = units.div_ceil(lagging.len().max(1) as u64);
        for id in lagging {
            // A field that one frame did not bring up to date sees first to the edits near its agents.
            let looked_at =
                if self.fields.get(id).is_some_and(|shared| shared.is_behind) { self.agents.len() } else { 0 };
            let cells: Vec<_> = (0..looked_at)
                .filter(|&slot| self.field_of(slot) == Some(id))
                .map(|slot| self.bodies[slot].cell)
                .collect();
            let Some(shared) = &mut self.fields.shared[id.0.slot as usize] else { continue };
            let Some(grid) = maps.get(shared.map) else { continue };
            let outcome = Arc::make_mut(&mut shared.field).advance_near(grid, share, &cells);
            self.work += outcome.as_ref().map_or(0, |work| work.units);
            (shared.revision, shared.failure) = (shared.revision.wrapping_add(1), outcome.err());
            shared.is_behind = shared.failure.is_none() && !shared.field.is_current(grid);
            self.review.is_due |= shared.failure.is_none();
        }
    }

    /// Draws the next steps of an agent's field as its way, if that has grown short or is no longer a good one.
    pub(in crate::sim) fn follow_field(&mut self, slot: Slot, maps: Maps) {
        let own = &self.agents[slot];
        let is_following = own.stage == Stage::Underway && !self.goes_to_start(slot) && !self.has_place(slot);
        let Some(id) = self.field_of(slot).filter(|_| is_following) else { return };
        let (map, here) = self.bodies[slot].next();
        let shared = self.fields.get(id).filter(|shared| shared.map == map && shared.failure.is_none());
        let (Some(Shared { field, revision, .. }), Some(grid), Some(view)) =
            (shared, maps.get(map), maps.view(map, own.unit()))
        else {
            return self.ask(slot, Urgency::Now, Try::First);
        };
        let wanted = if self.bodies[slot].is_in_traffic() { HORIZON } else { DRAWN_STEPS };
        let is_short = self.cost_left(slot) < wanted as u64 * STRAIGHT * 3 / 4
            && field.distance(own.way.end()) != Some(Cost::ZERO);
        if !is_short && own.field_revision == *revision {
            return;
        }
        let mut steps: Vec<_> = self.steps_ahead(slot).collect();
        let [from, to] = [here, own.way.end()].map(|cell| field.distance(cell).map(|distance| distance.0));
        let is_good = from.zip(to).is_some_and(|(from, to)| self.cost_left(slot) + to <= from + self.leeway(slot));
        let is_kept =
            own.field_revision == *revision || is_good && steps.iter().all(|&step| grid.allows(step, own.unit()));
        if !is_kept {
            steps.clear();
        }
        let known = steps.len();
        while steps.len() < wanted
            && let Some(step) = field.next_step(grid, steps.last().map_or(here, |last| last.to))
        {
            steps.push(step);
        }
        let path = (!is_kept || steps.len() > known)
            .then(|| Path::new(&view.lay(here, steps.iter().copied()), own.unit(), Work::default()));
        self.agents[slot].field_revision = *revision;
        self.work += STEP_UNITS * steps.len() as u64;
        if let Some(path) = path {
            self.set_way(slot, Way::along(PackedPath::new(&path)));
        }
    }
}
