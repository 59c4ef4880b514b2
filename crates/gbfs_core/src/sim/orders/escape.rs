//! Walking out from under whatever has been built on an agent.

use glam::IVec2;

use crate::{
    geometry::{
        cost::STRAIGHT,
        direction::{Dir, DirSet},
    },
    map::view::View,
    model::{
        path::{Path, Waypoint},
        work::{Meter, Work},
    },
    sim::{
        Simulation,
        agent::{Stage, Try, Urgency},
        flood::{EXPANSION_UNITS, Flood},
        ids::Slot,
        maps::Maps,
        way::{PackedPath, Way},
    },
};

/// The most cells to look at, which is enough for a building of 64 x 64.
const MOST_CELLS: u64 = 5000;

impl Simulation {
    /// Whether it moves, and is on its map at an anchor where it does not fit.
    pub(in crate::sim) fn is_buried(&self, slot: Slot, view: &View) -> bool {
        let anchor = self.bodies[slot].next().1;
        !view.fits(anchor) && view.board.contains(anchor) && self.agents[slot].can_move()
    }

    /// Whether the map has room for it where it stands.
    pub(in crate::sim) fn fits(&self, slot: Slot, maps: Maps) -> bool {
        let body = &self.bodies[slot];
        maps.view(body.map, self.agents[slot].unit()).is_some_and(|view| view.fits(body.cell))
    }

    /// The shortest walk to where a buried agent fits, and if there is a choice, from where its goal can be reached.
    pub(in crate::sim) fn way_out(&self, slot: Slot, maps: Maps, meter: &mut Meter) -> Option<Path> {
        let (own, (map, start)) = (&self.agents[slot], self.bodies[slot].next());
        let (grid, view) = (maps.get(map)?, maps.view(map, own.unit())?);
        let query = self.aim(slot, maps).ok().filter(|aim| aim.map == map).map(|aim| self.query(slot, aim.goal));
        Flood::with(|flood| {
            flood.add_source(start);
            let (mut nearest, mut useful) = (None, None);
            while useful.is_none()
                && flood.expanded < MOST_CELLS
                && let Some(reached) = flood.pop()
            {
                meter.charge(EXPANSION_UNITS * view.effort());
                if view.fits(reached.cell) {
                    nearest.get_or_insert(reached.cell);
                    let leads_on =
                        |query| grid.prospect(query, reached.cell, meter).is_some_and(|prospect| prospect.is_goal());
                    let is_free = self.member(slot).is_none() || self.owner_of(slot, reached.cell).is_none();
                    useful = (is_free && query.as_ref().is_none_or(leads_on)).then_some(reached.cell);
                    continue;
                }
                for dir in view.board.hexes.map_or(DirSet::STRAIGHT, |hexes| hexes.directions(reached.cell)) {
                    let to = reached.cell + dir.offset();
                    if self.may_escape(slot, &view, reached.cell, to) && !self.is_walled(slot, to) {
                        flood.offer(reached.cell, dir, reached.cost + STRAIGHT, |_| 0);
                    }
                }
            }
            let exit = useful.or(nearest)?;
            let waypoint = |cell| Waypoint::walked_to(cell, flood.cost(cell).unwrap_or(0));
            let mut waypoints: Vec<_> = flood.trail(exit).map(waypoint).collect();
            waypoints.reverse();
            Some(Path::new(&waypoints, own.unit(), Work::default()))
        })
    }

    /// Obstacles are floor to a buried agent, and walls, fences and ledges are as they are. Only one that snaps may go
    /// on through a wall that it is in.
    pub(in crate::sim) fn may_escape(&self, slot: Slot, view: &View, from: IVec2, to: IVec2) -> bool {
        let (old, new) = (view.unit.footprint(from), view.unit.footprint(to));
        let is_in_wall = || old.cells().any(|cell| view.board.contains(cell) && view.is_wall(cell));
        let is_passable = |cell| old.contains(cell) || view.board.contains(cell) && !view.is_wall(cell);
        let digs =
            || self.agents[slot].has_option(|options| options.snap) && view.board.bounds().holds(new) && is_in_wall();
        view.board.contains(to)
            && !view.edges(from).closed.contains(Dir::toward(to - from))
            && (new.cells().all(is_passable) || digs())
    }

    /// Sends an agent along its way out. Its order is planned anew at the end of that.
    pub(in crate::sim) fn escape(&mut self, slot: Slot, way_out: &Path) {
        self.drop_way(slot);
        self.set_way(slot, Way::along(PackedPath::new(way_out)));
        self.stop_resting(slot);
        let own = &mut self.agents[slot];
        own.is_escaping = true;
        if own.has_way() || own.stage == Stage::Failed {
            own.stage = Stage::Queued(Urgency::Now, Try::First);
        }
    }
}
