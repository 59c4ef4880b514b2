//! Entities that block cells.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::{CellRect, Grid, GridLayout, Version};

use super::{
    map::{MapId, MapsMut, OnMap, anchor_at},
    position::Positions,
};

/// Blocks a rectangle of cells around an entity's position, until the component is removed.
///
/// The rectangle moves with the entity's `Transform`, but does not rotate with it. Obstacles may overlap each other and
/// walls. They still apply after the map is replaced, and they are not part of a saved grid.
///
/// Don't combine this component with [`Grid::add_obstacle`], because replacing the map clears obstacles that were added
/// that way. Don't put it on an agent, which would block itself: use [`Avoidance`](crate::Avoidance) instead.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn build_barracks(mut commands: Commands, middle: Vec3) {
///     commands.spawn((Obstacle::of_size(3, 2), Transform::from_translation(middle)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[component(on_remove = removed)]
#[require(Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_gbfs::obstacle"]
pub struct Obstacle {
    size: UVec2,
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
        let anchor = anchor_at(layout, layout.world_to_point(position), self.size);
        Some(CellRect::new(anchor, anchor.saturating_add_unsigned(overhang)))
    }
}

/// Where each obstacle has been put.
#[derive(Resource, Default)]
pub(crate) struct Placements {
    placed: EntityHashMap<Placement>,
    /// Those of obstacles that are gone.
    abandoned: Vec<Placement>,
    /// Each map as it was when they were put there.
    maps: BTreeMap<MapId, (Version, GridLayout)>,
    /// Whether this game uses obstacle entities at all. If so, a grid's obstacles are theirs alone.
    is_in_use: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Placement {
    map: MapId,
    area: Option<CellRect>,
    /// A child moves with its parent, and when it loses that, though its own `Transform` stays as it is.
    has_parent: bool,
}

impl Placements {
    fn lift(&mut self, obstacle: Entity) {
        self.abandoned.extend(self.placed.remove(&obstacle));
    }
}

fn removed(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut placements) = world.get_resource_mut::<Placements>() {
        placements.lift(context.entity);
    }
}

pub(crate) fn lift_disabled(disabled: On<Add, Disabled>, mut placements: ResMut<Placements>) {
    placements.lift(disabled.entity);
}

pub(crate) fn place_obstacles(
    obstacles: Query<(Entity, Ref<Obstacle>, Ref<Transform>, Option<&OnMap>, Has<ChildOf>)>,
    positions: Positions,
    mut maps: MapsMut,
    placements: ResMut<Placements>,
) {
    let Placements { placed, abandoned, maps: known, is_in_use } = placements.into_inner();
    *is_in_use |= !placed.is_empty() || !abandoned.is_empty();
    let mut has_map_changed = false;
    known.retain(|&id, _| maps.exists(id));
    for (id, mut map) in maps.iter() {
        let (version, layout) = known.get(&id).copied().unzip();
        let is_swapped = version.is_none_or(|version| !version.is_same_grid(map.version()));
        // The new grid may be a clone from any time, with that time's obstacles in it.
        if is_swapped && *is_in_use {
            map.clear_obstacles();
            placed.retain(|_, placement| placement.map != id);
            abandoned.retain(|placement| placement.map != id);
        }
        has_map_changed |= is_swapped || layout != Some(*map.layout());
        known.insert(id, (map.version(), *map.layout()));
    }

    let mut added = Vec::new();
    for (entity, obstacle, transform, on_map, has_parent) in &obstacles {
        let (id, old) = (MapId::from(on_map), placed.get(&entity).copied());
        let may_have_moved = has_map_changed || has_parent || transform.is_changed() || obstacle.is_changed();
        if !may_have_moved && old.is_some_and(|old| old.map == id && !old.has_parent) {
            continue;
        }
        let area =
            maps.get(id).zip(positions.of(entity)).and_then(|(map, position)| obstacle.area(map.layout(), position));
        let new = Placement { map: id, area, has_parent };
        if placed.insert(entity, new).is_none_or(|old| (old.map, old.area) != (id, area)) {
            added.push(new);
            abandoned.extend(old);
        }
    }
    // New places first, so that a cell under both the old and the new one never opens in between.
    apply(&mut added, &mut maps, Grid::add_obstacle);
    apply(abandoned, &mut maps, Grid::remove_obstacle);
}

/// Makes the edits in an order that does not depend on how the entities were listed. Those of a disabled map wait.
fn apply(placements: &mut Vec<Placement>, maps: &mut MapsMut, edit: fn(&mut Grid, CellRect)) {
    placements.sort_by_key(|placement| placement.area.map(|area| [area.min(), area.max()].map(|cell| cell.to_array())));
    placements.retain(|&Placement { map, area, .. }| {
        let Some(mut map) = maps.get(map) else { return maps.exists(map) };
        if let Some(area) = area {
            edit(&mut map, area);
        }
        false
    });
}
