//! Maps from files, with hot reload.

mod loader;

use std::sync::Arc;

use bevy::{
    asset::{AssetLoadFailedEvent, LoadState},
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};
use gbfs_formats::{FormatError, Map, MapOptions, Reading};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::loader::MapAsset;
use crate::{
    order::events::announce,
    world::map::{ExpectsMap, GridMap, LocalMap},
};

/// Makes the [`GridMap`] from a file once that has loaded, and again whenever it changes.
///
/// If the file is broken, there is a [`MapLoadFailed`] and the last good map stays. For hot reload, turn on Bevy's
/// feature `file_watcher`. A Tiled or LDtk map is laid out in its own pixels with its lower left corner at
/// the origin, and any other like [`GridMap::from_ascii`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// fn load(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(MapSource::new(assets.load("town.tmx")));
///
///     let cellar = MapOptions::default().with_level("Cellar");
///     commands.spawn(MapSource::new(assets.load("world.ldtk")).with_options(cellar).local());
/// }
/// ```
#[derive(Component, Clone, Reflect)]
#[reflect(opaque, Component, Clone, Serialize, Deserialize)]
pub struct MapSource {
    file: Handle<MapAsset>,
    options: MapOptions,
    set_up: Arc<dyn Fn(GridMap) -> GridMap + Send + Sync>,
    is_local: bool,
}

impl MapSource {
    /// The default map, from a file with the usual conventions.
    pub fn new(file: Handle<MapAsset>) -> Self {
        Self { file, options: MapOptions::default(), set_up: Arc::new(|map| map), is_local: false }
    }

    /// Chooses the level, layers and legend.
    #[must_use]
    pub fn with_options(self, options: MapOptions) -> Self {
        Self { options, ..self }
    }

    /// Passes each map that it makes through `set_up`: to move it, or to give it rules and links.
    #[must_use]
    pub fn with_set_up(self, set_up: impl Fn(GridMap) -> GridMap + Send + Sync + 'static) -> Self {
        let earlier = self.set_up;
        Self { set_up: Arc::new(move |map| set_up(earlier(map))), ..self }
    }

    /// Makes a [`LocalMap`] on this entity, and not the default map.
    #[must_use]
    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }
}

impl Serialize for MapSource {
    /// Saves nothing. A scene keeps the map itself, with its edits, which the file must not overwrite after a load.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de> Deserialize<'de> for MapSource {
    /// A source with no file.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self::new(Handle::default()))
    }
}

/// A [`MapSource`]'s file could not be read, or gave no map. The cause is logged too.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct MapLoadFailed {
    /// The entity with the source.
    pub entity: Entity,
    /// Why, in words for the game's developer or a level's author.
    pub cause: String,
    /// If the file's walls are in doubt, the ways to read it.
    pub readings: Vec<Reading>,
}

/// A [`MapSource`] has put its map in place, for the first time or after a change.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct MapLoaded {
    /// The entity with the source.
    pub entity: Entity,
}

impl From<Map> for GridMap {
    fn from(map: Map) -> Self {
        let made = Self::from(map.grid);
        if let Some(layout) = map.layout { made.with_layout(layout) } else { made }
    }
}

/// Does nothing without Bevy's asset plugin, or the second time.
pub(crate) fn register(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() && !app.world().contains_resource::<Assets<MapAsset>>() {
        loader::register(app);
        // Before any fixed step, so that the messages are read in every frame.
        app.add_message::<MapLoaded>()
            .add_message::<MapLoadFailed>()
            .register_type::<MapSource>()
            .add_systems(PreUpdate, make_maps);
    }
}

fn make_maps(
    sources: Query<(Entity, Ref<MapSource>, Has<Disabled>), Allow<Disabled>>,
    files: Res<Assets<MapAsset>>,
    mut events: MessageReader<AssetEvent<MapAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<MapAsset>>,
    server: Res<AssetServer>,
    mut made: Local<EntityHashSet>,
    mut commands: Commands,
) {
    let modified: Vec<_> = events
        .read()
        .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(*id) } else { None })
        .collect();
    let failures: Vec<_> = failures.read().collect();
    match sources.iter().any(|(_, source, _)| source.file != Handle::default()) {
        true => commands.init_resource::<ExpectsMap>(),
        false => commands.remove_resource::<ExpectsMap>(),
    }
    made.retain(|&entity| {
        sources.get(entity).is_ok_and(|(_, source, _)| !source.is_changed() && !modified.contains(&source.file.id()))
    });
    // One that is disabled is not forgotten, or enabling it would make its map anew and lose the edits.
    for (entity, source, _) in sources.iter().filter(|(.., is_disabled)| !is_disabled) {
        let fail =
            |cause, readings| move |world: &mut World| announce(world, MapLoadFailed { entity, cause, readings });
        // Bevy has logged these. The second is for a source that comes after its file has failed.
        if let Some(failure) = failures.iter().find(|failure| failure.id == source.file.id()) {
            commands.queue(fail(failure.error.to_string(), Vec::new()));
        } else if source.is_changed()
            && let LoadState::Failed(error) = server.load_state(&source.file)
        {
            commands.queue(fail(error.to_string(), Vec::new()));
        }

        let Some(file) = files.get(&source.file).filter(|_| made.insert(entity)) else { continue };
        let name = source.file.path().map_or("a file".into(), ToString::to_string);
        let map = match file.to_map(&source.options) {
            Ok(map) => map,
            Err(error) => {
                error!("no map from {name}: {error}");
                let readings =
                    if let FormatError::Doubt { readings, .. } = &error { readings.clone() } else { Vec::new() };
                commands.queue(fail(error.to_string(), readings));
                continue;
            }
        };
        info!("{name}: the walls are from {}", map.wall_rule);
        map.warnings.iter().for_each(|warning| warn!("{name}: {warning}"));
        match (source.set_up)(map.into()) {
            map if source.is_local => _ = commands.entity(entity).try_insert(LocalMap(map)),
            map => commands.insert_resource(map),
        }
        commands.queue(move |world: &mut World| announce(world, MapLoaded { entity }));
    }
}
