//! A map file of any format, with the other files that it names.

use std::path::Path;

use crate::{
    FormatError, Map, MapOptions,
    companions::{Companions, FOLDER},
    decode::{Decoded, MALFORMED, decode},
    draft::Draft,
    format::Format,
    options::Anchor,
};

/// A map file, from which [`MapFile::to_map`] takes maps.
#[derive(Clone, Debug)]
pub struct MapFile {
    content: Content,
    companions: Companions,
    is_malformed: bool,
}

#[derive(Clone, Debug)]
enum Content {
    #[cfg(feature = "text")]
    Text(String),
    #[cfg(feature = "movingai")]
    MovingAi(String),
    #[cfg(feature = "png")]
    Png(Vec<u8>),
    #[cfg(feature = "tiled")]
    Tiled(crate::tiled::TiledFile),
    #[cfg(feature = "ldtk")]
    Ldtk(crate::ldtk::Project),
}

/// The content, if the format's feature is on.
macro_rules! with_feature {
    ($feature:literal, $content:expr) => {
        cfg_select! {
            feature = $feature => { Ok($content) }
            _ => { Err(FormatError::FeatureOff($feature)) }
        }
    };
}

impl MapFile {
    /// The name by which a Tiled world with patterns asks for its own folder. [Supply](MapFile::supply) the names of the
    /// files there, one on each line.
    pub const FOLDER: &str = FOLDER;

    /// Reads a file, and the tilesets, templates or level files that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        let unreadable = |error: std::io::Error| FormatError::Unreadable {
            name: path.display().to_string(),
            cause: error.to_string(),
        };
        let mut file = Self::from_bytes(path, std::fs::read(path).map_err(unreadable)?)?;
        while let names = file.missing_companions()
            && !names.is_empty()
        {
            for name in names {
                let companion = Path::new(".").join(path.parent().unwrap_or(path)).join(&name);
                let bytes = match companion.metadata() {
                    _ if name == FOLDER => list_folder(&companion),
                    // A map could name a device, which would never end.
                    Ok(metadata) if !metadata.is_file() => Err(std::io::Error::other("it is not a file")),
                    _ => std::fs::read(companion),
                };
                file.supply(name, bytes);
            }
        }
        Ok(file)
    }

    /// Reads a file from memory, and tells its format from its content. Give it the files that it names with
    /// [`MapFile::supply`].
    ///
    /// The extension of `name` decides the format where only one format has that. The name may be empty.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self, FormatError> {
        let companions = Companions::default();
        if bytes.starts_with(b"\x89PNG") {
            return with_feature!("png", Self { content: Content::Png(bytes), companions, is_malformed: false });
        }
        let Decoded { text, is_malformed } = decode(&bytes);
        let content = Content::of(text, Format::of_name(name.as_ref()))
            .map_err(|error| error.noting(is_malformed.then_some(MALFORMED)))?;
        Ok(Self { content, companions, is_malformed })
    }

    /// The other files that this one names, by their paths from its folder. It includes those that the supplied ones name.
    pub fn companion_names(&self) -> Vec<String> {
        let mut names: Vec<String> = match &self.content {
            #[cfg(feature = "tiled")]
            Content::Tiled(file) => file.companion_names(&self.companions),
            #[cfg(feature = "ldtk")]
            Content::Ldtk(project) => project.companion_names(),
            _ => Vec::new(),
        };
        names.sort();
        names.dedup();
        names
    }

    /// Those that have not been supplied. One file can name others, so ask again until none is left.
    pub fn missing_companions(&self) -> Vec<String> {
        self.companion_names().into_iter().filter(|name| !self.companions.0.contains_key(name)).collect()
    }

    /// Hands over one of those files, or why it could not be read. That is an error only for a map that needs it.
    pub fn supply(&mut self, name: String, bytes: Result<Vec<u8>, impl ToString>) {
        self.companions.0.insert(name, bytes.map(|bytes| decode(&bytes).text).map_err(|cause| cause.to_string()));
    }

    /// Takes a map from the file.
    pub fn to_map(&self, options: &MapOptions) -> Result<Map, FormatError> {
        self.check_world_options(options)?;
        let draft: Result<Draft, FormatError> = match self.content {
            #[cfg(feature = "text")]
            Content::Text(ref text) => crate::text::read(text, options),
            #[cfg(feature = "movingai")]
            Content::MovingAi(ref text) => crate::movingai::read(text, options),
            #[cfg(feature = "png")]
            Content::Png(ref bytes) => crate::image::read(bytes, options),
            #[cfg(feature = "tiled")]
            Content::Tiled(ref file) => file.read(options, &self.companions),
            #[cfg(feature = "ldtk")]
            Content::Ldtk(ref project) => project.read(options, &self.companions),
        };
        let note = self.is_malformed.then_some(MALFORMED);
        let mut draft = draft.map_err(|error| error.noting(note))?;
        draft.warnings.extend(note.map(str::to_owned));
        draft.into_map()
    }

    fn check_world_options(&self, options: &MapOptions) -> Result<(), FormatError> {
        let (has_levels, is_world, is_tiled) = match &self.content {
            #[cfg(feature = "ldtk")]
            Content::Ldtk(_) => (true, true, false),
            #[cfg(feature = "tiled")]
            Content::Tiled(file) => (false, file.is_world(), true),
            _ => (false, false, false),
        };
        if !has_levels && (options.level.is_some() || options.whole_world) {
            Err(FormatError::Options("the file has no levels to choose from, as an LDtk project has".into()))
        } else if !is_world && options.anchor == Anchor::World {
            Err(FormatError::Options("the file is no world, so it has no world position".into()))
        } else if !is_tiled && options.anchor == Anchor::Centre {
            Err(FormatError::Options(
                "only a Tiled map can be read centered: move others with GridMap::centered".into(),
            ))
        } else {
            Ok(())
        }
    }
}

fn list_folder(folder: &Path) -> std::io::Result<Vec<u8>> {
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned() + "\n"));
    names.collect::<std::io::Result<String>>().map(String::into_bytes)
}

impl Content {
    fn of(text: String, format: Option<Format>) -> Result<Self, FormatError> {
        if text.contains('\0') {
            return Err(FormatError::Unsupported(
                "files that cannot be decoded as text (save a spreadsheet as CSV, and text as UTF-8)".into(),
            ));
        }
        match format.map_or_else(|| Format::of_content(&text), Ok)? {
            Format::Text => with_feature!("text", Self::Text(text)),
            Format::MovingAi => with_feature!("movingai", Self::MovingAi(text)),
            Format::Tiled => with_feature!("tiled", Self::Tiled(crate::tiled::TiledFile::parse_map(&text)?)),
            Format::TiledWorld => with_feature!("tiled", Self::Tiled(crate::tiled::TiledFile::parse_world(&text)?)),
            Format::Ldtk => with_feature!("ldtk", Self::Ldtk(crate::ldtk::Project::parse(&text)?)),
        }
    }
}
