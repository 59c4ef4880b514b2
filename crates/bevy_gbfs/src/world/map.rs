//! Maps: the default one, those on entities, and which an entity is on.

use bevy::{ecs::system::SystemParam, math::FloatOrd, platform::collections::HashMap, prelude::*};
use gbfs_core::{Diagonals, FloorId, Grid, GridError, GridLayout, Hexes, MapId, Position, Unit, Wrap};
use serde::{Deserialize, Serialize};

/// A [`Grid`] together with its position in the world. As a resource, it is the default map, which every entity without
/// an [`OnMap`] uses.
///
/// It dereferences to its grid, so any system can edit it or run a search immediately. Inserting a new `GridMap`
/// replaces the map, and agents whose paths are blocked on the new one replan.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// let mut map = GridMap::from_ascii("...\n...")?.with_cell_size(32.0);
/// assert_eq!(map.cell_to_world(ivec2(0, 0)), vec3(-32.0, 16.0, 0.0));
///
/// map.set_tile(ivec2(1, 0), Tile::Wall)?;
/// assert_eq!(map.find_path(ivec2(0, 0), ivec2(2, 0))?.cells().len(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Clone, Debug, Deref, DerefMut, Reflect, Serialize, Deserialize)]
#[reflect(Resource, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_gbfs::map"]
pub struct GridMap {
    #[deref]
    grid: Grid,
    layout: GridLayout,
}

impl From<Grid> for GridMap {
    /// Lays the grid in the XY plane with cells of size 1, row 0 on top and its middle at the origin.
    fn from(grid: Grid) -> Self {
        Self { grid, layout: GridLayout::default() }.with_layout(GridLayout::default()).centered()
    }
}

impl GridMap {
    /// A map from [`Grid::from_ascii`]. It appears in a 2D camera as it was typed, with its middle at the origin.
    pub fn from_ascii(art: &str) -> Result<Self, GridError> {
        Grid::from_ascii(art).map(Self::from)
    }

    /// Scales the map around the world's origin, so that neighbouring columns are `size` world units apart.
    #[must_use]
    pub fn with_cell_size(self, size: f32) -> Self {
        Self { layout: self.layout.scaled(size / self.layout.offset_to_world(Vec2::X).length()), ..self }
    }

    /// Sets how cells map to world positions, for example for 3D, isometric or y-up maps.
    ///
    /// If either the grid or the layout is hexagonal, both become so.
    #[must_use]
    pub fn with_layout(mut self, layout: GridLayout) -> Self {
        self.set_layout(layout);
        self
    }

    /// Makes the cells [hexes](Grid::with_hexes). The map's middle stays where it is.
    #[must_use]
    pub fn with_hexes(self, hexes: Hexes) -> Self {
        let middle = self.layout.origin() - self.layout.centered_on(self.bounds()).origin();
        let centered = self.layout.with_hexes(hexes).centered_on(self.bounds());
        self.with_layout(centered.with_origin(centered.origin() + middle))
    }

    /// Makes the map one of several [floors](Grid::with_floor), which portals can join.
    #[must_use]
    pub fn with_floor(self, floor: FloorId) -> Self {
        Self { grid: self.grid.with_floor(floor), ..self }
    }

    /// Joins opposite edges of the map. See [`Grid::with_wrap`].
    ///
    /// A follower that walks off one edge has its `Transform` put at the other.
    pub fn with_wrap(self, wrap: Wrap) -> Result<Self, GridError> {
        Ok(Self { grid: self.grid.with_wrap(wrap)?, ..self }.with_layout(self.layout))
    }

    /// Moves the map's middle to the world's origin.
    #[must_use]
    pub fn centered(self) -> Self {
        Self { layout: self.layout.centered_on(self.bounds()), ..self }
    }

    /// Sets the diagonal rule.
    #[must_use]
    pub fn with_diagonals(self, rule: Diagonals) -> Self {
        Self { grid: self.grid.with_diagonals(rule), ..self }
    }

    /// Returns the grid without its layout, for example to save it.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns the layout, which converts between cells and world positions.
    pub fn layout(&self) -> &GridLayout {
        &self.layout
    }

    /// Replaces the layout. See [`GridMap::with_layout`].
    pub fn set_layout(&mut self, layout: GridLayout) {
        if let Some(hexes) = layout.hexes() {
            self.grid.set_hexes(hexes);
        }
        self.layout = self.grid.fit_layout(layout);
    }

    /// The world position of a cell's centre.
    pub fn cell_to_world(&self, cell: IVec2) -> Vec3 {
        self.layout.cell_to_world(cell)
    }

    /// Returns the world position of the centre of a unit that stands at `anchor`, which is where its `Transform` goes.
    /// See [`Unit`] for what an anchor is.
    pub fn anchor_to_world(&self, anchor: IVec2, unit: &Unit) -> Vec3 {
        self.layout.point_to_world(Position::from(anchor).point(&self.layout, unit.size()))
    }

    /// The cell at a world position, or `None` outside the map. Among levels, the position's height chooses one.
    pub fn world_to_cell(&self, world: Vec3) -> Option<IVec2> {
        self.layout.world_to_cell(world).filter(|&cell| self.contains(cell))
    }

    /// The cell that a ray points at, or `None` if it misses the map. `Camera::viewport_to_world` gives a cursor's ray.
    pub fn ray_to_cell(&self, ray: Ray3d) -> Option<IVec2> {
        self.ray_to_cell_on(ray, 0)
    }

    /// The same on one of the map's [levels](Grid::from_levels).
    pub fn ray_to_cell_on(&self, ray: Ray3d, level: i32) -> Option<IVec2> {
        let rise = self.layout.level_step() * level as f32;
        self.world_to_cell(self.layout.ray_to_world(ray.origin - rise, *ray.direction)? + rise)
    }
}

/// A map stored on an entity, for games with several maps, such as the floors of a building or separate arenas.
///
/// Other entities select it with [`OnMap`]. Only the map's layout determines where it is in the world: the entity's
/// `Transform` is ignored.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn spawn_arena(mut commands: Commands, grid: Grid) -> Entity {
///     commands.spawn(LocalMap(GridMap::from(grid).with_cell_size(32.0))).id()
/// }
/// ```
#[derive(Component, Clone, Debug, Deref, DerefMut, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_gbfs::map"]
pub struct LocalMap(pub GridMap);

/// Puts an agent, obstacle, field or group order on another entity's [`LocalMap`] instead of the default map.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn spawn_fighter(mut commands: Commands, arena: Entity) {
///     commands.spawn((OnMap(arena), PathRequest::to(ivec2(3, 0)), FollowPath::at_speed(4.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[component(immutable)]
#[reflect(Component)]
#[type_path = "bevy_gbfs::map"]
pub struct OnMap(#[entities] pub Entity);

impl OnMap {
    /// That of the map that an entity is on, or `None` for the default one.
    pub(crate) fn entity(on_map: Option<&Self>) -> Option<Entity> {
        on_map.map(|on_map| on_map.0)
    }
}

/// It is there while a map is on its way from a file, so that a missing one is no mistake.
#[derive(Resource, Default)]
pub(crate) struct ExpectsMap;

#[derive(SystemParam)]
pub(crate) struct Maps<'w, 's> {
    default: Option<Res<'w, GridMap>>,
    local: Query<'w, 's, &'static LocalMap>,
}

impl Maps<'_, '_> {
    pub fn atlas(&self, local_maps: &[Option<Entity>]) -> Atlas<'_> {
        let local = local_maps.iter().map(|&entity| Some(&self.local.get(entity?).ok()?.0));
        Atlas(std::iter::once(self.default.as_deref()).chain(local).collect())
    }
}

/// The maps that are there, by [`MapId`].
pub(crate) struct Atlas<'a>(Vec<Option<&'a GridMap>>);

impl<'a> Atlas<'a> {
    #[inline]
    pub fn get(&self, id: MapId) -> Option<&'a GridMap> {
        *self.0.get(usize::from(id.0))?
    }

    pub fn iter(&self) -> impl Iterator<Item = (MapId, &'a GridMap)> {
        self.0.iter().zip(0..u16::MAX).filter_map(|(&map, index)| Some((MapId(index), map?)))
    }

    pub fn layouts(&self) -> Vec<Option<GridLayout>> {
        self.0.iter().map(|map| map.map(|map| map.layout)).collect()
    }

    pub fn of_floor(&self, floor: FloorId) -> Option<MapId> {
        self.iter().find(|(_, map)| map.floor() == Some(floor)).map(|(id, _)| id)
    }

    /// The map that a world position means to an agent whose own is `home`.
    ///
    /// Among floors, that is the one whose plane is nearest, of those that the position lies over or under.
    pub fn map_at(&self, world: Vec3, home: MapId) -> MapId {
        let is_on_floor = self.get(home).is_some_and(|map| map.floor().is_some());
        let floors =
            self.iter().filter(|(_, map)| is_on_floor && map.floor().is_some() && map.world_to_cell(world).is_some());
        let rank =
            |&(id, map): &(MapId, &GridMap)| (FloatOrd(map.layout.lift(world).length()), id != home, map.floor());
        floors.min_by_key(rank).map_or(home, |(id, _)| id)
    }
}

#[derive(SystemParam)]
pub(crate) struct MapsMut<'w, 's> {
    default: Option<ResMut<'w, GridMap>>,
    local: Query<'w, 's, (Entity, &'static mut LocalMap)>,
}

impl MapsMut<'_, '_> {
    /// Each with its entity, unless it is the default one.
    pub fn iter(&mut self) -> impl Iterator<Item = (Option<Entity>, Mut<'_, GridMap>)> {
        let default = self.default.as_mut().map(|map| (None, map.reborrow()));
        let local = self.local.iter_mut().map(|(entity, map)| (Some(entity), map.map_unchanged(|map| &mut map.0)));
        default.into_iter().chain(local)
    }

    /// By [`MapId`].
    pub fn by_id(&mut self, local_maps: &[Option<Entity>]) -> Vec<Option<Mut<'_, GridMap>>> {
        let mut maps: HashMap<_, _> = self.iter().collect();
        let default = maps.remove(&None);
        std::iter::once(default).chain(local_maps.iter().map(|entity| maps.remove(entity))).collect()
    }
}

/// Gives each layout the shape of its grid, since a game may have put another grid in its place.
pub(crate) fn match_layouts(mut maps: MapsMut) {
    for (_, map) in maps.iter() {
        let fitting = map.fit_layout(map.layout);
        map.map_unchanged(|map| &mut map.layout).set_if_neq(fitting);
    }
}
