//! A map, with all that goes on on it.

use bevy::prelude::*;
use bevy_gbfs::{formats::Map, prelude::*};

use crate::{
    CELL,
    agent::Trip,
    crowd::CrowdSize,
    lane::{Contest, Playback},
    lessons::Course,
    marches::March,
    panel::Notice,
    terrain::Traveller,
};

/// What is `None` stays as the visitor has set it.
pub struct Scene {
    pub grid: Grid,
    pub keeps_own_diagonals: bool,
    pub trip: Trip,
    pub traveller: Traveller,
    pub contest: Option<Contest>,
    pub guide: Option<bool>,
    pub playback: Option<Playback>,
    pub wanderers: Option<usize>,
    pub march: Option<March>,
    pub notice: String,
}

impl From<Grid> for Scene {
    /// Starts in the biggest open part, toward its left.
    fn from(grid: Grid) -> Self {
        let unit = Traveller::OnFoot.unit(&grid);
        let mut sizes = std::collections::BTreeMap::<_, usize>::new();
        grid.bounds()
            .cells()
            .filter_map(|cell| grid.region_for(cell, &unit))
            .for_each(|region| *sizes.entry(region).or_default() += 1);
        let biggest = sizes.into_iter().max_by_key(|&(_, size)| size).map(|(region, _)| region);
        let ideal = grid.bounds().max() / ivec2(10, 2);
        let start = grid
            .bounds()
            .cells()
            .filter(|&cell| grid.region_for(cell, &unit) == biggest)
            .min_by_key(|cell| cell.distance_squared(ideal));
        Self {
            trip: Trip::new(start.unwrap_or(ideal), None),
            grid,
            keeps_own_diagonals: false,
            traveller: default(),
            contest: None,
            guide: None,
            playback: None,
            wanderers: None,
            march: None,
            notice: String::new(),
        }
    }
}

impl From<Map> for Scene {
    fn from(map: Map) -> Self {
        let mut causes = std::collections::BTreeMap::<_, usize>::new();
        map.grid
            .bounds()
            .cells()
            .filter_map(|cell| map.wall_cause(cell))
            .for_each(|cause| *causes.entry(cause).or_default() += 1);
        let walls = causes.iter().map(|(cause, count)| format!("Walls from {cause}: {count}."));
        let notice: Vec<_> = walls.chain(map.warnings.iter().map(|warning| format!("Warning: {warning}."))).collect();
        Self { notice: notice.join("\n"), ..map.grid.into() }
    }
}

impl Command for Scene {
    type Out = ();

    fn apply(mut self, world: &mut World) {
        let chosen_rule = world.get_resource::<GridMap>().map(|map| map.diagonals());
        if let Some(rule) = chosen_rule.filter(|_| !self.keeps_own_diagonals && self.grid.hexes().is_none()) {
            self.grid.set_diagonals(rule);
        }
        if let Some(guide) = self.guide {
            world.resource_mut::<GbfsSettings>().guide = guide;
        }
        if self.guide == Some(true) {
            self.grid.build_guide();
        }
        let map = GridMap::from(self.grid).with_layout(GridLayout::xy(CELL));
        // A hex layout counts from the first cell's centre, and some cells reach further up and left than that one.
        let layout =
            map.layout().with_origin(if map.hexes().is_some() { vec3(CELL, -CELL * 1.1, 0.0) } else { Vec3::ZERO });
        world.insert_resource(map.with_layout(layout));
        world.insert_resource(self.trip);
        world.insert_resource(self.traveller);
        world.insert_resource(Notice(self.notice));
        world.remove_resource::<Course>();
        world.remove_resource::<March>();
        insert_any(world, self.march);
        insert_any(world, self.contest);
        insert_any(world, self.playback);
        insert_any(world, self.wanderers.map(CrowdSize));
    }
}

fn insert_any(world: &mut World, resource: Option<impl Resource>) {
    if let Some(resource) = resource {
        world.insert_resource(resource);
    }
}

/// The size of the map's picture in the world. Its upper left corner is at the origin.
pub fn extent(map: &GridMap) -> Vec2 {
    map.cell_to_world(map.bounds().max()).xy().abs() + CELL * if map.hexes().is_some() { 1.1 } else { 0.5 }
}
