//! Entities that block cells.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use gbfs_core::{CellRect, GridLayout};

use super::{
    map::{MapsMut, OnMap},
    position::{Transforms, position_of},
};

/// Blocks a rectangle of cells around an entity's position, until the component is removed.
///
/// The rectangle moves with the entity's `Transform`, but does not rotate with it. Obstacles may overlap each other and
/// walls. They still apply after the map is replaced. An agent that one lands on walks out of it.
///
/// Don't put it on an agent, which would block itself: use [`Avoidance`](crate::Avoidance) instead.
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
    pub(crate) size: UVec2,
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
        Self { size: uvec2(columns, rows) }
    }

    /// Returns the cells that the obstacle blocks when it is at this world position, or `None` if it is empty.
    pub fn area(&self, layout: &GridLayout, position: Vec3) -> Option<CellRect> {
        let overhang = self.size.checked_sub(UVec2::ONE)?;
        let point = layout.world_to_point(position);
        let anchor = match layout.hexes() {
            Some(_) => layout.point_to_cell(point)?.saturating_sub_unsigned(overhang / 2),
            None => layout.point_to_cell(point - overhang.as_vec2() / 2.0)?,
        };
        Some(CellRect::new(anchor, anchor.saturating_add_unsigned(overhang)))
    }
}

/// The areas of the obstacles on each map, with the layout that they were worked out by.
#[derive(Resource, Default)]
pub(crate) struct Placements {
    maps: HashMap<Option<Entity>, (GridLayout, Arc<[CellRect]>)>,
    /// Whether an obstacle has gone, or has lost its parent or its map.
    pub is_stale: bool,
}

pub(crate) fn place_obstacles(
    obstacles: Query<(Entity, &Obstacle, Option<&OnMap>)>,
    moved: Query<(), (With<Obstacle>, Or<(Changed<Obstacle>, Changed<Transform>, With<ChildOf>)>)>,
    transforms: Transforms,
    mut maps: MapsMut,
    mut placements: ResMut<Placements>,
) {
    let layouts: HashMap<_, _> = maps.iter().map(|(id, map)| (id, *map.layout())).collect();
    let is_known = |(id, layout)| placements.maps.get(id).is_some_and(|(known, _)| known == layout);
    if !layouts.iter().all(is_known) | !moved.is_empty() | std::mem::take(&mut placements.is_stale) {
        let mut areas: HashMap<_, Vec<_>> = HashMap::new();
        for (entity, obstacle, on_map) in &obstacles {
            let (id, position) = (OnMap::entity(on_map), position_of(entity, &transforms));
            let area = layouts.get(&id).zip(position).and_then(|(layout, position)| obstacle.area(layout, position));
            areas.entry(id).or_default().extend(area);
        }
        placements.maps = layouts
            .into_iter()
            .map(|(id, layout)| (id, (layout, areas.remove(&id).unwrap_or_default().into())))
            .collect();
    }
    for (id, mut map) in maps.iter() {
        let version = map.version();
        map.bypass_change_detection().set_obstacles(placements.maps[&id].1.clone());
        if map.version() != version {
            map.set_changed();
        }
    }
}
