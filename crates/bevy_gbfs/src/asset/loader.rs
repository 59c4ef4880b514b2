//! Reading a map file, and the files that it names, through Bevy's asset server.

use std::{
    path::Path,
    sync::{Arc, Weak},
    time::Duration,
};

use bevy::{
    asset::{
        AssetLoader, AssetPath, AssetServerMode, LoadContext, ReadAssetBytesError, UnapprovedPathMode,
        io::{AssetReaderError, ErasedAssetReader, Reader},
    },
    prelude::*,
    tasks::{IoTaskPool, futures_lite::StreamExt},
    time::common_conditions::on_real_timer,
};
use gbfs_formats::MapFile;

/// How often a game that watches its assets looks for the changes that Bevy does not report.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A map file as an asset, with the tilesets, templates and level files that it names.
///
/// Its loader claims no extension, so it takes no file from another plugin. Only a typed load finds it.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct MapAsset {
    #[deref]
    file: MapFile,
    unwatched: Vec<Unwatched>,
}

/// Bevy reloads a map only for the files that its loader has read.
#[derive(Clone, Debug)]
enum Unwatched {
    MissingFile(AssetPath<'static>),
    /// With the names of its files, from which a world's patterns choose.
    Folder(AssetPath<'static>, String),
}

impl From<MapFile> for MapAsset {
    /// For a file that the game has read itself, to be added to `Assets<MapAsset>`.
    fn from(file: MapFile) -> Self {
        Self { file, unwatched: Vec::new() }
    }
}

/// A `.meta` file names it by this path.
#[derive(TypePath)]
#[type_path = "bevy_gbfs::asset"]
struct MapLoader {
    unapproved: UnapprovedPathMode,
    /// For listing folders, which a [`LoadContext`] can't do. The server owns the loader.
    server: Weak<AssetServer>,
}

#[derive(Resource)]
struct SharedServer(Arc<AssetServer>);

pub(super) fn register(app: &mut App) {
    let unapproved = app.get_added_plugins::<AssetPlugin>().first().map(|assets| assets.unapproved_path_mode.clone());
    let server = Arc::new(app.world().resource::<AssetServer>().clone());
    let is_watching = server.watching_for_changes();
    app.init_asset::<MapAsset>()
        .register_asset_loader(MapLoader {
            unapproved: unapproved.unwrap_or_default(),
            server: Arc::downgrade(&server),
        })
        .insert_resource(SharedServer(server));
    if is_watching {
        app.add_systems(PreUpdate, poll_unwatched.run_if(on_real_timer(POLL_INTERVAL)));
    }
}

impl AssetLoader for MapLoader {
    type Asset = MapAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<MapAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut map = MapAsset::from(MapFile::from_bytes(context.path().path(), bytes)?);
        let may_leave_folder = match self.unapproved {
            UnapprovedPathMode::Allow => true,
            // The game has overridden the rule for the map itself.
            UnapprovedPathMode::Deny => context.path().is_unapproved(),
            UnapprovedPathMode::Forbid => false,
        };
        while let names = map.missing_companions()
            && !names.is_empty()
        {
            for name in names {
                // A name is a plain path, in which `#` begins no label.
                let path = context.path().resolve_embed(&AssetPath::from_path(Path::new(&name)));
                let bytes = if name == MapFile::FOLDER {
                    let names = list(&*self.server.upgrade().ok_or("the app has ended")?, &path).await;
                    map.unwatched.extend(names.iter().map(|names| Unwatched::Folder(path.clone(), names.clone())));
                    names.map(String::into_bytes).map_err(|error| error.to_string())
                } else if path.is_unapproved() && !may_leave_folder {
                    Err("it lies outside the asset folder, which UnapprovedPathMode does not allow".to_owned())
                } else {
                    let bytes = context.read_asset_bytes(&path).await;
                    if let Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) = bytes {
                        map.unwatched.push(Unwatched::MissingFile(path));
                    }
                    bytes.map_err(|error| error.to_string())
                };
                map.file.supply(name, bytes);
            }
        }
        Ok(map)
    }
}

type ReadResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn reader_of<'a>(server: &'a AssetServer, path: &AssetPath) -> ReadResult<&'a dyn ErasedAssetReader> {
    let source = server.get_source(path.source())?;
    Ok(if server.mode() == AssetServerMode::Processed { source.processed_reader()? } else { source.reader() })
}

/// The names of the files in a folder, one on each line.
async fn list(server: &AssetServer, folder: &AssetPath<'_>) -> ReadResult<String> {
    let paths: Vec<_> = reader_of(server, folder)?.read_directory(folder.path()).await?.collect().await;
    let mut names: Vec<_> = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    names.sort_unstable();
    Ok(names.join("\n"))
}

impl Unwatched {
    async fn has_changed(&self, server: &AssetServer) -> ReadResult<bool> {
        Ok(match self {
            Self::MissingFile(path) => reader_of(server, path)?.read(path.path()).await.is_ok(),
            Self::Folder(path, names) => list(server, path).await? != *names,
        })
    }
}

fn poll_unwatched(maps: Res<Assets<MapAsset>>, server: Res<SharedServer>) {
    for (id, map) in maps.iter().filter(|(_, map)| !map.unwatched.is_empty()) {
        let Some(path) = server.0.get_path(id).map(AssetPath::into_owned) else { continue };
        let (server, unwatched) = (server.0.clone(), map.unwatched.clone());
        let poll = async move {
            for each in unwatched {
                if each.has_changed(&server).await.unwrap_or(false) {
                    return server.reload(path);
                }
            }
        };
        IoTaskPool::get().spawn(poll).detach();
    }
}
