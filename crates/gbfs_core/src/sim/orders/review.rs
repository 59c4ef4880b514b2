//! Finding the orders that edits have outdated.
//!
//! A *sweep* holds every agent in turn to the edits that were made before it began. It has an allowance of work for each
//! frame, so among very many agents it takes several. Meanwhile an agent still checks each of its steps.

use std::collections::BTreeSet;

use glam::IVec2;

use super::aim::holds_at;
use crate::{
    engine::target::Target,
    geometry::{cost::STRAIGHT, hex::Hexes, rect::CellRect, topology::Topology},
    grid::Grid,
    map::{
        history::{Change, ChangeKind, Version},
        view::View,
    },
    model::{
        class::UnitClass,
        clearance::Clearance,
        error::{Failure, Refusal},
        goal::Goal,
        unit::Unit,
        work::{Meter, OPEN_UNITS},
    },
    query::{
        ends::Prospect,
        floors::Landing,
        path_query::PathQuery,
        recheck::{segment_price, segment_touches},
    },
    sim::{
        Simulation,
        agent::{Stage, Try, Urgency},
        event::OrderError,
        ids::{MapId, Slot},
        maps::Maps,
        order::Objective,
        way::Way,
    },
};

/// After more changes than this, it is quicker to check a whole path than to see which of them are near it.
const MOST_CHANGES: usize = 128;
/// However small the budget, this much is spent on a sweep, so that a cut path is soon reported.
const LEAST_UNITS: u64 = 100_000;
/// The work that fetching one agent's path stands for.
const AGENT_UNITS: u64 = 6;
/// A path is planned anew if its cost has risen by this many cells, and by a thirty-second.
const NOTABLE_RISE: u64 = 4;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::sim) struct Review {
    maps: Vec<Watch>,
    /// The agent that the sweep looks at next.
    next: Option<Slot>,
    /// Whether another sweep has to follow.
    pub is_due: bool,
    /// The size and the class of each big unit that has been seen on a map. The map may be swapped for a new one.
    big_units: BTreeSet<(MapId, u32, Option<u8>)>,
}

/// What is known of one map.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Watch {
    seen: Option<Version>,
    hexes: Option<Hexes>,
    topology: Topology,
    /// For the sweep that is under way, and for the next.
    current: Edits,
    coming: Edits,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Edits {
    #[default]
    None,
    Few(Vec<Change>),
    Many,
    /// The rules have changed, or it is another map.
    Anything,
}

impl Edits {
    fn add(&mut self, new: Option<impl ExactSizeIterator<Item = Change>>) {
        *self = match (std::mem::take(self), new) {
            (Self::Anything, _) | (_, None) => Self::Anything,
            (Self::None, Some(new)) if new.len() <= MOST_CHANGES => Self::Few(new.collect()),
            (Self::Few(old), Some(new)) if old.len() + new.len() <= MOST_CHANGES => {
                Self::Few(old.into_iter().chain(new).collect())
            }
            _ => Self::Many,
        };
    }

    fn any(&self, mut matters: impl FnMut(&Change) -> bool) -> bool {
        match self {
            Self::None => false,
            Self::Few(changes) => changes.iter().any(&mut matters),
            Self::Many | Self::Anything => true,
        }
    }

    fn may_have_opened(&self) -> bool {
        self.any(|change| change.kind == ChangeKind::Opened)
    }
}

/// What edits have done to a way.
#[derive(PartialEq)]
enum Harm {
    Dearer,
    Cut,
}

impl Review {
    #[inline]
    pub fn hexes(&self, map: MapId) -> Option<Hexes> {
        self.maps.get(usize::from(map.0))?.hexes
    }

    #[inline]
    pub fn topology(&self, map: MapId) -> Topology {
        self.maps.get(usize::from(map.0)).map(|watch| watch.topology).unwrap_or_default()
    }

    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.maps.iter().filter_map(|watch| watch.seen)
    }

    fn edits(&self, map: MapId) -> &Edits {
        self.maps.get(usize::from(map.0)).map_or(&Edits::None, |watch| &watch.current)
    }

    pub fn note_unit(&mut self, map: MapId, unit: &Unit) {
        if unit.size() > 1 {
            self.big_units.insert((map, unit.size(), unit.class().map(UnitClass::number)));
        }
    }

    /// Spends about this many units on preparing the map of each big unit for it, and if that is a floor, all floors.
    pub fn prepare_maps(&self, grids: &mut [Option<&mut Grid>], units: u64) -> u64 {
        let mut work = 0;
        for &(MapId(map), size, class) in &self.big_units {
            let unit =
                class.map_or(Unit::of_size(size), |number| Unit::of_class(UnitClass::new(number).with_size(size)));
            let is_on_floor = grids.get(usize::from(map)).and_then(|grid| grid.as_ref()?.floor()).is_some();
            for (grid, index) in grids.iter_mut().zip(0..=u16::MAX) {
                let grid = grid.as_mut().filter(|grid| index == map || is_on_floor && grid.floor().is_some());
                // A unit that is refused learns why from its search, and one past the limit is only slower.
                work += grid
                    .and_then(|grid| grid.prepare_in_slices(&unit, units.saturating_sub(work)).ok())
                    .map_or(0, |work| work.units);
            }
        }
        work
    }
}

impl Simulation {
    /// Takes note of all edits since the last call, and sees at once to the agents that they touch.
    pub(in crate::sim) fn note_edits(&mut self, maps: Maps) {
        let count = self.review.maps.len().max(maps.0.len());
        self.review.maps.resize_with(count, Watch::default);
        for map in (0..=u16::MAX).take(count).map(MapId) {
            let (watch, grid) = (&mut self.review.maps[usize::from(map.0)], maps.get(map));
            let seen = std::mem::replace(&mut watch.seen, grid.map(Grid::version));
            if seen == watch.seen {
                continue;
            }
            let changes = grid.zip(seen).and_then(|(grid, seen)| grid.changes_since(seen));
            watch.coming.add(changes.clone());
            let hexes = grid.and_then(Grid::hexes);
            let is_reshaped = std::mem::replace(&mut watch.hexes, hexes) != hexes;
            let topology = grid.map(Grid::topology).unwrap_or_default();
            let old = std::mem::replace(&mut watch.topology, topology);
            if old != topology && old.wrap.or(topology.wrap).is_some() {
                self.move_seams(map, topology);
            }
            self.review.is_due = true;
            self.check_bodies(map, changes.map(|changes| changes.map(|change| change.area)), is_reshaped, maps);
        }
    }

    /// Goes on with the sweep, and returns the work that took.
    pub(in crate::sim) fn review_orders(&mut self, maps: Maps) -> u64 {
        if self.review.next.is_none() && std::mem::take(&mut self.review.is_due) {
            self.review.maps.iter_mut().for_each(|watch| watch.current = std::mem::take(&mut watch.coming));
            self.review.next = Some(0);
        }
        let mut meter = Meter::up_to(LEAST_UNITS.max(self.settings.frame_budget / 2));
        while meter.has_work_left()
            && let Some(slot) = self.review.next.take().filter(|&slot| slot < self.agents.len())
        {
            self.review.next = Some(slot + 1);
            match self.agents[slot].stage {
                Stage::Underway | Stage::Partial => self.review_way(slot, maps, &mut meter),
                Stage::Failed if self.may_succeed(slot, maps, &mut meter) => self.retry(slot, Urgency::Now),
                _ => {}
            }
        }
        meter.work.units
    }

    /// Plans for the goal itself again. A group does so together.
    fn retry(&mut self, slot: Slot, urgency: Urgency) {
        if self.agents[slot].stage == Stage::Failed && self.agents[slot].stand_in().is_some() || !self.regroup(slot) {
            self.ask(slot, urgency, Try::First);
        }
    }

    fn review_way(&mut self, slot: Slot, maps: Maps, meter: &mut Meter) {
        let (own, map) = (&self.agents[slot], self.bodies[slot].next().0);
        let urgency = if own.stage == Stage::Underway && own.can_move() { Urgency::Later } else { Urgency::Now };
        let Some(view) = maps.view(map, own.unit()) else { return self.lose_way(slot) };
        // A field is repaired, and its agents follow that.
        if self.field_of(slot).is_some() {
            return;
        }
        meter.charge(AGENT_UNITS);
        let harm =
            harm_to(&own.way, &view, self.review.edits(map), meter).or_else(|| self.harm_onward(slot, maps, meter));
        let is_given = own.has_option(|options| options.path.is_some() && !options.shortcuts);
        let is_whole = own.stand_in().is_none()
            || own.stage == Stage::Underway && own.has_option(|options| options.group.is_some());
        if harm.is_some_and(|harm| harm == Harm::Cut || !is_given)
            || self.has_lost_goal(slot, &view, maps)
            || self.may_have_shortcut(slot, maps)
        {
            self.ask(slot, urgency, Try::First);
        } else if !is_whole && self.can_get_nearer(slot, maps, meter) {
            self.retry(slot, urgency);
        }
    }

    fn harm_onward(&self, slot: Slot, maps: Maps, meter: &mut Meter) -> Option<Harm> {
        let own = &self.agents[slot];
        own.onward().next()?;
        let (mut from, mut entrance) = (self.bodies[slot].next().0, own.way.end());
        for part in own.onward() {
            let way = Way::along(part.path.clone());
            let beyond = maps
                .of_floor(part.floor)
                .ok()
                .filter(|&to| self.has_portal(slot, (from, entrance), (to, way.cursor.cell), maps));
            let Some((map, view)) = beyond.and_then(|map| Some((map, maps.view(map, own.unit())?))) else {
                return Some(Harm::Cut);
            };
            if let Some(harm) = harm_to(&way, &view, self.review.edits(map), meter) {
                return Some(harm);
            }
            (from, entrance) = (map, way.end());
        }
        None
    }

    /// Whether its way ends where its goal no longer holds.
    fn has_lost_goal(&self, slot: Slot, view: &View, maps: Maps) -> bool {
        let own = &self.agents[slot];
        let is_plain = matches!(own.objective(), Some(Objective::Goal(Goal::Cell(_)))) && !own.way.is_at_end();
        let ends_at_goal = || own.onward().next().is_none() && !self.has_place(slot);
        !is_plain && ends_at_goal() && self.goal(slot, maps).is_none_or(|goal| !holds_at(view, &goal, own.way.end()))
    }

    /// Whether it takes shortcuts, and a way over a cell that has opened or changed its cost could be one.
    fn may_have_shortcut(&self, slot: Slot, maps: Maps) -> bool {
        let (own, (map, here)) = (&self.agents[slot], self.bodies[slot].next());
        own.has_option(|options| options.shortcuts)
            && (maps.floor(map).is_some() && self.may_have_opened_a_floor(maps)
                || self.review.edits(map).any(|change| {
                    let steps_to = |cell: IVec2| u64::from(cell.chebyshev_distance(change.area.nearest(cell)));
                    let least =
                        (steps_to(here) + steps_to(own.way.end())).saturating_sub(2 * u64::from(own.unit().size()));
                    let has_links = maps.get(map).is_some_and(|grid| grid.base.board.has_links());
                    change.kind != ChangeKind::Closed && (has_links || least * STRAIGHT < own.way.cost_left())
                }))
    }

    fn may_have_opened_a_floor(&self, maps: Maps) -> bool {
        maps.iter().any(|(map, grid)| grid.floor().is_some() && self.review.edits(map).may_have_opened())
    }

    /// Whether a way that stops short of its goal could now reach it, or end nearer to it.
    fn can_get_nearer(&self, slot: Slot, maps: Maps, meter: &mut Meter) -> bool {
        let (own, (map, here)) = (&self.agents[slot], self.bodies[slot].next());
        let (Ok(aim), Some(grid)) = (self.aim(slot, maps), maps.get(map)) else { return true };
        let (query, edits) = (self.query(slot, aim.goal), self.review.edits(map));
        let to_goal_itself = PathQuery { snap: false, partial: false, ..query.clone() };
        if self.may_have_opened_a_floor(maps) && self.may_connect(slot, aim.map, &to_goal_itself, maps, meter) {
            return true;
        }
        let mut target = Target::default();
        let is_aimed = aim.map == map && grid.view(own.unit()).is_ok_and(|view| query.aim(&mut target, &view).is_ok());
        // The places of a formation lie around the cell that is nearest, so the nearest of them counts.
        let ends = self
            .squad(slot)
            .map_or(vec![slot], |squad| squad.members.iter().filter_map(|&member| self.slot(member)).collect());
        let shortfall = ends
            .iter()
            .filter_map(|&member| self.agents[member].stand_in())
            .map(|end| target.distance_squared(end))
            .min();
        let Some(shortfall) = shortfall.filter(|_| is_aimed && edits.may_have_opened()) else { return false };
        may_have_new_way(grid, edits, &query, shortfall.isqrt(), meter)
            && match grid.prospect(&query, here, meter) {
                Some(Prospect::Goal) => true,
                Some(Prospect::NearestFloor(end)) => target.distance_squared(end) < shortfall,
                Some(Prospect::Unknown) | None => false,
            }
    }

    /// Whether the edits give a failed order a chance.
    fn may_succeed(&self, slot: Slot, maps: Maps, meter: &mut Meter) -> bool {
        let (own, map) = (&self.agents[slot], self.bodies[slot].next().0);
        let (Some(error), Some(grid)) = (own.notes().and_then(|notes| notes.error.as_ref()), maps.get(map)) else {
            return false;
        };
        meter.charge(AGENT_UNITS);
        let Ok(aim) = self.aim(slot, maps) else { return false };
        if let Some(field) = self.field_of(slot) {
            return self.fields.leads_on(field, grid, self.start_of(slot));
        }
        let (edits, query) = (self.review.edits(map), self.query(slot, aim.goal));
        let has_new_rules = || {
            maps.iter().any(|(other, grid)| {
                matches!(self.review.edits(other), Edits::Anything) && (other == map || grid.floor().is_some())
            })
        };
        let is_worth_a_look = match error {
            OrderError::Outdated => return true,
            OrderError::Search(Failure::Refused(Refusal::GroupSize(_))) => false,
            // No edit of cells mends a refused query, or a budget that is too small.
            OrderError::Search(Failure::OverBudget | Failure::DeadEnd(_) | Failure::Refused(_)) => has_new_rules(),
            _ if own.has_option(|options| options.skip_unreachable) => return edits.may_have_opened(),
            _ if grid.floor().is_some() => self.may_have_opened_a_floor(maps) || query.snap,
            _ => may_have_new_way(grid, edits, &query, 0, meter),
        };
        is_worth_a_look
            && (self.may_connect(slot, aim.map, &query, maps, meter)
                || aim.map == map && grid.prospect(&query, query.start, meter).is_some())
    }

    /// Whether it is on a floor, and regions leave a chance of a journey to the goal of `query` on the map `to`.
    fn may_connect(&self, slot: Slot, to: MapId, query: &PathQuery, maps: Maps, meter: &mut Meter) -> bool {
        let ends = maps.floor(self.bodies[slot].next().0).zip(maps.floor(to));
        ends.is_some_and(|(floor, to)| {
            maps.floors().is_ok_and(|floors| floors.may_connect(Landing { floor, cell: query.start }, to, query, meter))
        })
    }
}

fn harm_to(way: &Way, view: &View, edits: &Edits, meter: &mut Meter) -> Option<Harm> {
    let header = way.path.as_ref()?.header();
    let margin = i32::from(header.clearance != Clearance::NONE);
    let touched = |change: &Change| view.unit.anchors_over(change.area).grown(margin);
    let matters =
        |change: &Change| change.kind != ChangeKind::Opened && touched(change).overlaps(header.bounds.grown(1));
    if !edits.any(matters) {
        return None;
    }
    let areas: Option<Vec<CellRect>> = match edits {
        Edits::Few(changes) => Some(changes.iter().filter(|change| matters(change)).map(touched).collect()),
        _ => None,
    };
    let (mut waypoints, mut rise) = (way.waypoints(), 0);
    let mut last = waypoints.next()?;
    for next in waypoints {
        meter.charge(1 + areas.as_ref().map_or(0, Vec::len) as u64 / 2);
        if areas.as_ref().is_none_or(|areas| areas.iter().any(|&area| segment_touches(last.cell, &next, area))) {
            meter.charge(OPEN_UNITS + view.effort() * u64::from(last.cell.chebyshev_distance(next.cell)).min(64) / 2);
            let Some(price) = segment_price(view, last.cell, &next, header.clearance) else { return Some(Harm::Cut) };
            rise += price.saturating_sub(next.cost.0 - last.cost.0);
        }
        last = next;
    }
    (rise > NOTABLE_RISE * STRAIGHT + last.cost.0 / 32).then_some(Harm::Dearer)
}

/// Whether an edit may have given a query a way to within `margin` cells of its goal, where it had none.
///
/// Most openings, such as those of a moving obstacle, join nothing that was not joined before.
fn may_have_new_way(grid: &Grid, edits: &Edits, query: &PathQuery, margin: i32, meter: &mut Meter) -> bool {
    let (unit, mut target) = (&query.unit, Target::default());
    let view = grid.view(unit).ok().filter(|view| view.fits(query.start) && query.aim(&mut target, view).is_ok());
    let Some(view) = view else { return edits.any(|change| query.snap || change.kind == ChangeKind::Opened) };
    let (has_exact_regions, goal) = (grid.has_exact_regions(unit), target.bounds.grown(margin));
    edits.any(|change| {
        meter.charge(1);
        let area = unit.anchors_over(change.area).grown(1);
        let mut is_in_the_open = || {
            meter.charge(view.effort() * 2 * area.size().element_sum() as u64);
            let is_free = |cell| view.fits(cell) && !view.ends_move(cell) && !view.may_be_near_barrier(cell);
            area.outline().all(is_free) && view.board.link_ends_in(area).next().is_none()
        };
        let is_at_an_end = area.overlaps(goal) || area.contains(query.start);
        match change.kind {
            ChangeKind::Opened if has_exact_regions => is_at_an_end || change.joins_regions,
            ChangeKind::Opened => is_at_an_end || !is_in_the_open(),
            // With snapping, even a new wall can help: it turns an unreachable goal into a blocked one.
            _ => query.snap && is_at_an_end,
        }
    })
}
