//! A map file of any format, with the other files that it names.

use std::path::Path;

use crate::{
    FormatError, Legend, Map, MapOptions,
    companions::Companions,
    decode::{Decoded, MALFORMED, decode},
    format::Format,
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
                let companion = path.parent().unwrap_or(path).join(&name);
                // A map could name a device, which would never end.
                let is_special = companion.metadata().is_ok_and(|metadata| !metadata.is_file());
                file.supply(
                    name,
                    if is_special { Err(std::io::Error::other("it is not a file")) } else { std::fs::read(companion) },
                );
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
        let map: Result<Map, FormatError> = match self.content {
            #[cfg(feature = "text")]
            Content::Text(ref text) => crate::text::read(text, options),
            #[cfg(feature = "movingai")]
            Content::MovingAi(ref text) => crate::movingai::read(text, options),
            #[cfg(feature = "png")]
            Content::Png(ref bytes) => crate::image::read(bytes, options),
            #[cfg(feature = "tiled")]
            Content::Tiled(ref file) => file.to_map(options, &self.companions),
            #[cfg(feature = "ldtk")]
            Content::Ldtk(ref project) => project.to_map(options, &self.companions),
        };
        let note = self.is_malformed.then_some(MALFORMED);
        let mut map = map.map_err(|error| error.noting(note))?;
        map.warnings.extend(note.map(str::to_owned));
        if options.legend != Legend::default() && !map.wall_rule.ends_with("legend") {
            map.wall_rule += ", as amended by the legend";
        }
        Ok(map)
    }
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
