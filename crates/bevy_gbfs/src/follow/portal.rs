//! Taking followers through portals, at the end of a frame.

use bevy::prelude::*;
use gbfs_core::{
    CellRect, Portal,
    internal::{Commitment, Extent, Leg, News, Stage},
};

use super::{
    crowd::Crowds,
    ending::Happening,
    lending::Agents,
    walker::{Scene, Walker, WalkerItem},
};
use crate::{
    order::{avoidance::Avoidance, events::FloorChanged},
    world::map::{GridMap, MapId},
};

/// How many cells around a portal's exit an agent may come out on. With only the exit itself, two agents that stood on
/// the ends of one staircase would wait for each other for ever.
const LANDING_CELLS: usize = 9;

pub(crate) fn take_portals(
    alone: &mut Query<Walker, Without<Avoidance>>,
    in_traffic: &mut Agents,
    crowds: &Crowds,
    scene: &mut Scene,
) {
    let mut waiting = std::mem::take(scene.at_portals);
    waiting.sort_unstable();
    waiting.dedup();
    // The rosters learn of these only in the next frame.
    let mut landed: Vec<(MapId, CellRect)> = Vec::new();
    for (_, entity) in waiting {
        if let Ok(mut walker) = alone.get_mut(entity) {
            walker.take_portal(scene, |_, _| true);
        } else if let Ok((mut walker, part)) = in_traffic.get_mut(entity) {
            let has_room = |map, area: CellRect| {
                let is_in_way =
                    |&(other, theirs): &(MapId, CellRect)| other == map && theirs.intersection(area).is_some();
                crowds.has_room(map, area, part.avoidance.layers()) && !landed.iter().any(is_in_way)
            };
            let landing = walker.take_portal(scene, has_room);
            landed.extend(landing);
        }
    }
}

impl WalkerItem<'_, '_> {
    /// Returns the map and the cells that the agent has come out on, unless it has to wait.
    fn take_portal(
        &mut self,
        scene: &mut Scene,
        has_room: impl Fn(MapId, CellRect) -> bool,
    ) -> Option<(MapId, CellRect)> {
        let (maps, unit) = (scene.maps, self.route.follower.unit.clone());
        let portal = self.route.next_portal().filter(|&portal| self.has_waited_for(portal))?;
        if !maps.floors().is_ok_and(|floors| self.route.itinerary.iter().any(|rest| rest.is_next_portal_open(&floors)))
        {
            self.tell(scene, News::Stranded);
            return None;
        }
        let (old, (id, new)) = (maps.get(self.route.map)?, maps.find_floor(portal.floor()).ok()?);
        let near = new.cells_near(portal.exit(), LANDING_CELLS, &unit).ok()?;
        let cell = near.into_iter().find(|&anchor| has_room(id, unit.footprint(anchor)))?;

        let position = new.anchor_to_world(cell, &unit) + old.lift_of(self.position());
        let event = FloorChanged { entity: self.entity, from: old.floor()?, to: portal.floor(), cell, position };
        scene.events.push(&self.route, Happening::FloorChanged(event, id));
        if !self.is_steered() {
            self.put_body(position);
        }
        self.go_on_from(id, new, cell, scene);
        Some((id, unit.footprint(cell)))
    }

    /// Spends the rest of the frame's movement in the portal, if the agent may take that now.
    fn has_waited_for(&mut self, portal: Portal) -> bool {
        let is_on_it = self.route.cell() == Some(portal.entrance()) && self.route.step().is_none();
        if !is_on_it || self.stage() != Some(Stage::Underway(Extent::Whole)) || self.follow.steps_left == Some(0) {
            return false;
        }
        self.motion.in_portal += self.motion.top_speed * self.motion.seconds;
        let length = if self.follow.is_slowed_by_terrain { portal.cost().in_cells() as f32 } else { 1.0 };
        self.is_steered() || self.motion.in_portal >= length
    }

    /// Sets out on the next part of the journey if that holds from `cell`. If not, the order waits for a plan.
    fn go_on_from(&mut self, id: MapId, map: &GridMap, cell: IVec2, scene: &mut Scene) {
        let (Some(ordered), route) = (&mut self.ordered, &mut *self.route) else { return };
        scene.planner.tell(ordered, route, News::AtGoal(Leg::ToPortal));
        ordered.order.home.get_or_insert(std::mem::replace(&mut route.map, id));
        ordered.order.commitment = Commitment::default();
        route.put_at(Some(cell));
        self.motion.in_portal = 0.0;
        self.follow.steps_left = self.follow.steps_left.map(|steps| steps.saturating_sub(1));

        let next = route.itinerary.as_mut().and_then(|itinerary| itinerary.cross());
        match next.map(|(plan, path)| (plan.judge(map, Ok(&path)), plan, path)) {
            Some((news @ News::Found(_), plan, path)) if path.start() == cell => {
                scene.planner.tell(ordered, route, news);
                route.follower.set_way(Some(path));
                ordered.order.plan = Some(Box::new(plan));
            }
            _ => scene.planner.queue_if_due(ordered, route),
        }
    }
}
