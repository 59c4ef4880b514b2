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

/// How many cells around a portal's exit an agent may come out on, if another stands on the exit itself.
const LANDING_CELLS: usize = 9;

/// Some cells of a map.
type Spot = (MapId, CellRect);

pub(crate) fn take_portals(
    alone: &mut Query<Walker, Without<Avoidance>>,
    in_traffic: &mut Agents,
    crowds: &Crowds,
    scene: &mut Scene,
) {
    let mut waiting = std::mem::take(scene.at_portals);
    waiting.sort_unstable();
    waiting.dedup();
    let mut crossings = Vec::new();
    for (_, entity) in waiting {
        if let Ok(mut walker) = alone.get_mut(entity) {
            walker.ready_crossing(scene).inspect(|&[_, exit]| walker.come_out_on(exit, scene));
        } else if let Ok((mut walker, _)) = in_traffic.get_mut(entity) {
            crossings.extend(walker.ready_crossing(scene).map(|ends| (entity, ends)));
        }
    }

    // The rosters learn of these only in the next frame.
    let mut landed: Vec<Spot> = Vec::new();
    for &(entity, [entrance, exit @ (map, area)]) in &crossings {
        let Ok((mut walker, part)) = in_traffic.get_mut(entity) else { continue };
        let has_room = |&(_, area): &Spot| {
            let is_in_way = |&(other, theirs): &Spot| other == map && theirs.intersection(area).is_some();
            crowds.has_room(map, area, part.avoidance.layers()) && !landed.iter().any(is_in_way)
        };
        let unit = &walker.route.follower.unit;
        let nearest_free = || {
            let near = scene.maps.get(map)?.cells_near(area.min(), LANDING_CELLS, unit).ok()?;
            near.into_iter().map(|anchor| (map, unit.footprint(anchor))).find(has_room)
        };
        // Two that stand on the ends of one staircase pass each other on it, however crowded both ends are.
        let is_exchange = crossings.iter().any(|&(_, ends)| ends == [exit, entrance]);
        if let Some(landing) = is_exchange.then_some(exit).or_else(nearest_free) {
            walker.come_out_on(landing, scene);
            landed.push(landing);
        }
    }
}

impl WalkerItem<'_, '_> {
    /// The two ends of its portal, once it has waited for long enough, and if that is still open.
    fn ready_crossing(&mut self, scene: &mut Scene) -> Option<[Spot; 2]> {
        let portal = self.route.next_portal().filter(|&portal| self.has_waited_for(portal))?;
        let is_open = |floors| self.route.itinerary.iter().any(|rest| rest.is_next_portal_open(&floors));
        if !scene.maps.floors().is_ok_and(is_open) {
            self.tell(scene, News::Stranded);
            return None;
        }
        let (unit, (beyond, _)) = (&self.route.follower.unit, scene.maps.find_floor(portal.exit_floor()).ok()?);
        Some([(self.route.map, unit.footprint(portal.entrance())), (beyond, unit.footprint(portal.exit()))])
    }

    fn come_out_on(&mut self, (id, area): Spot, scene: &mut Scene) {
        let [old, new] = [self.route.map, id].map(|id| scene.maps.get(id).and_then(|map| Some((map, map.floor()?))));
        let (Some((old, from)), Some((new, to)), cell) = (old, new, area.min()) else { return };
        let position = new.anchor_to_world(cell, &self.route.follower.unit) + old.lift_of(self.position());
        scene.events.push(
            &self.route,
            Happening::FloorChanged(FloorChanged { entity: self.entity, from, to, cell, position }, id),
        );
        if !self.is_steered() {
            self.put_body(position);
        }
        self.go_on_from(id, new, cell, scene);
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
        scene.planner().tell(ordered, route, News::AtGoal(Leg::ToPortal));
        route.progress.home.get_or_insert(std::mem::replace(&mut route.map, id));
        ordered.order.commitment = Commitment::default();
        route.put_at(Some(cell));
        self.motion.in_portal = 0.0;
        self.follow.steps_left = self.follow.steps_left.map(|steps| steps.saturating_sub(1));

        let next = route.itinerary.as_mut().and_then(|itinerary| itinerary.cross());
        match next.map(|(plan, path)| (plan.judge(map, Ok(&path)), plan, path)) {
            Some((news @ News::Found(_), plan, path)) if path.start() == cell => {
                scene.planner().tell(ordered, route, news);
                route.follower.set_way(Some(path));
                ordered.order.plan = Some(Box::new(plan));
            }
            _ => scene.planner().queue_if_due(ordered, route),
        }
    }
}
