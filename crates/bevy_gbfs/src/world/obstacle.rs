//! Entities that block cells.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use gbfs_core::{CellRect, Grid, GridLayout};

use super::{
    map::{MapsMut, OnMap},
    position::{Transforms, position_of, rotation_of},
};

/// Blocks a rectangle of cells around an entity's position, until the component is removed.
///
/// The rectangle moves and turns with the entity's `Transform`, and blocks the cells whose centres it covers. Obstacles
/// may overlap each other and walls. They still apply after the map is replaced. An agent that one lands on walks out
/// of it. On an agent, it blocks only the others.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn build_barracks(mut commands: Commands, middle: Vec3) {
///     commands.spawn((Obstacle::of_size(3, 2), Transform::from_translation(middle)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[require(Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_gbfs::obstacle"]
pub struct Obstacle {
    size: UVec2,
    is_see_through: bool,
}

impl Default for Obstacle {
    /// One cell.
    fn default() -> Self {
        Self::of_size(1, 1)
    }
}

impl Obstacle {
    /// Blocks this many columns and rows, with the entity in their middle. With either 0, it blocks nothing.
    pub fn of_size(columns: u32, rows: u32) -> Self {
        Self { size: uvec2(columns, rows), is_see_through: false }
    }

    /// Lets sight through, as a table does.
    #[must_use]
    pub fn see_through(self) -> Self {
        Self { is_see_through: true, ..self }
    }
}

/// Where the obstacles were last put.
#[derive(Resource, Default)]
pub(crate) struct Placements {
    maps: HashMap<Option<Entity>, OnOneMap>,
    /// The areas of each obstacle.
    areas: EntityHashMap<Vec<CellRect>>,
    /// Whether an obstacle has gone, or has lost its parent or its map.
    pub is_stale: bool,
}

struct OnOneMap {
    /// What they were worked out by.
    shape: (GridLayout, CellRect),
    opaque: Arc<[CellRect]>,
    clear: Arc<[CellRect]>,
}

impl Placements {
    /// The columns and rows that an obstacle spans, as it is turned.
    pub fn extent(&self, entity: Entity, obstacle: &Obstacle) -> UVec2 {
        let around = self.areas.get(&entity).and_then(|areas| areas.iter().copied().reduce(CellRect::union));
        let span = |around: CellRect| (around.max().as_i64vec2() - around.min().as_i64vec2() + 1).as_uvec2();
        // Its parts lie far apart if a seam runs through it.
        around.map_or(obstacle.size, span).min(UVec2::splat(obstacle.size.as_vec2().length().ceil() as u32))
    }

    /// The cells that no obstacle but this one stands on.
    pub fn cells_under_only(&self, entity: Entity, grid: &Grid) -> Vec<IVec2> {
        self.areas.get(&entity).map_or_else(Vec::new, |areas| grid.cells_under_only(areas))
    }
}

pub(crate) fn place_obstacles(
    obstacles: Query<(Entity, &Obstacle, Option<&OnMap>)>,
    moved: Query<(), (With<Obstacle>, Or<(Changed<Obstacle>, Changed<Transform>, With<ChildOf>)>)>,
    transforms: Transforms,
    mut maps: MapsMut,
    mut placements: ResMut<Placements>,
) {
    let mut maps: HashMap<_, _> = maps.iter().collect();
    let shapes: HashMap<_, _> = maps.iter().map(|(&id, map)| (id, (*map.layout(), map.bounds()))).collect();
    let is_known = |(id, shape)| placements.maps.get(id).is_some_and(|known| &known.shape == shape);
    if !shapes.iter().all(is_known) | !moved.is_empty() | std::mem::take(&mut placements.is_stale) {
        let mut lists: HashMap<_, Vec<_>> = HashMap::new();
        placements.areas.clear();
        for (entity, obstacle, on_map) in &obstacles {
            let (id, pose) = (OnMap::entity(on_map), position_of(entity, &transforms));
            let Some((map, (position, rotation))) = maps.get(&id).zip(pose.zip(rotation_of(entity, &transforms)))
            else {
                continue;
            };
            let areas = map.cover(map.layout(), obstacle.size, position, rotation);
            lists.entry((id, obstacle.is_see_through)).or_default().extend(&areas);
            placements.areas.insert(entity, areas);
        }
        let mut list = |id, is_see_through| lists.remove(&(id, is_see_through)).unwrap_or_default().into();
        let on_one_map = |(id, shape)| (id, OnOneMap { shape, opaque: list(id, false), clear: list(id, true) });
        placements.maps = shapes.into_iter().map(on_one_map).collect();
    }
    for (id, map) in &mut maps {
        let (version, placed) = (map.version(), &placements.maps[id]);
        map.bypass_change_detection().set_obstacles(placed.opaque.clone());
        map.bypass_change_detection().set_see_through_obstacles(placed.clear.clone());
        if map.version() != version {
            map.set_changed();
        }
    }
}
