//! A map file of any format, with the other files that it names.

use std::{collections::BTreeMap, path::Path};

use gbfs_core::{Grid, GridLayout, IVec2};

use crate::{FormatError, MapOptions, decode::decode};

/// A map that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// Its cells. Row 0 is the top one, as in the file.
    pub grid: Grid,
    /// For Tiled and LDtk, where the cells are drawn: in pixels, with y up and the map's lower left at the origin.
    pub layout: Option<GridLayout>,
    /// The file's own coordinates of cell (0, 0). Only an infinite Tiled map has others than zero.
    pub first_cell: IVec2,
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        Self { grid, layout: None, first_cell: IVec2::ZERO }
    }
}

/// A map file, from which [`MapFile::to_map`] takes maps.
#[derive(Clone, Debug)]
pub struct MapFile {
    content: Content,
    companions: Companions,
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
    Tiled(crate::tiled::TiledMap),
    #[cfg(feature = "ldtk")]
    Ldtk(crate::ldtk::Project),
}

/// Tilesets, templates and level files by name: the text of each, or why it could not be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Companions(BTreeMap<String, Result<String, String>>);

impl Companions {
    /// Parses a file that is now needed.
    pub fn read<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T, FormatError>) -> Result<T, FormatError> {
        let parsed = match self.0.get(name) {
            Some(Ok(text)) => parse(text).map_err(|error| error.to_string()),
            Some(Err(cause)) => Err(cause.clone()),
            None => Err("it was not supplied".to_owned()),
        };
        parsed.map_err(|cause| FormatError::Unreadable { name: name.to_owned(), cause })
    }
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
        let mut file = Self::from_bytes(std::fs::read(path).map_err(unreadable)?)?;
        for name in file.companion_names() {
            let companion = path.parent().unwrap_or(path).join(&name);
            // A map could name a device, which would never end.
            let is_special = companion.metadata().is_ok_and(|metadata| !metadata.is_file());
            file.supply(
                name,
                if is_special { Err(std::io::Error::other("it is not a file")) } else { std::fs::read(companion) },
            );
        }
        Ok(file)
    }

    /// Reads a file from memory. Give it the files that it names with [`MapFile::supply`].
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, FormatError> {
        Ok(Self { content: Content::of(bytes)?, companions: Companions::default() })
    }

    /// The other files that this one names, by their paths from its folder.
    pub fn companion_names(&self) -> Vec<String> {
        let mut names: Vec<String> = match &self.content {
            #[cfg(feature = "tiled")]
            Content::Tiled(map) => map.companion_names(),
            #[cfg(feature = "ldtk")]
            Content::Ldtk(project) => project.companion_names(),
            _ => Vec::new(),
        };
        names.sort();
        names.dedup();
        names
    }

    /// Hands over one of those files, or why it could not be read. That is an error only for a map that needs it.
    pub fn supply(&mut self, name: String, bytes: Result<Vec<u8>, impl ToString>) {
        self.companions.0.insert(name, bytes.map(|bytes| decode(&bytes)).map_err(|cause| cause.to_string()));
    }

    /// Takes a map from the file.
    pub fn to_map(&self, options: &MapOptions) -> Result<Map, FormatError> {
        match self.content {
            #[cfg(feature = "text")]
            Content::Text(ref text) => crate::text::read(text, options).map(Map::from),
            #[cfg(feature = "movingai")]
            Content::MovingAi(ref text) => crate::movingai::read(text, options).map(Map::from),
            #[cfg(feature = "png")]
            Content::Png(ref bytes) => crate::image::read(bytes, options).map(Map::from),
            #[cfg(feature = "tiled")]
            Content::Tiled(ref map) => map.to_map(options, &self.companions),
            #[cfg(feature = "ldtk")]
            Content::Ldtk(ref project) => project.to_map(options, &self.companions),
        }
    }
}

impl Content {
    fn of(bytes: Vec<u8>) -> Result<Self, FormatError> {
        if bytes.starts_with(b"\x89PNG") {
            return with_feature!("png", Self::Png(bytes));
        }
        let text = decode(&bytes);
        if text.contains('\0') {
            return Err(FormatError::Unsupported(
                "binary files other than PNG images (save a spreadsheet as CSV)".into(),
            ));
        }
        let start = text.trim_start();
        let begins_word =
            |rest: &str| rest.starts_with(|symbol: char| symbol.is_ascii_alphabetic() || "_?!".contains(symbol));
        let is_json =
            start.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')).is_some_and(begins_word);
        let is_size_line = |line: &str| {
            let first_word = line.split_whitespace().next().unwrap_or_default();
            ["height", "width"].iter().any(|key| first_word.eq_ignore_ascii_case(key))
        };
        let is_markup = is_json || start.strip_prefix('<').is_some_and(begins_word);
        if is_json && text.contains("\"jsonVersion\"") {
            with_feature!("ldtk", Self::Ldtk(crate::ldtk::Project::parse(&text)?))
        } else if is_markup && !["<map", "\"layers\""].iter().any(|mark| text.contains(mark)) {
            let cause =
                "this is no whole Tiled map or LDtk project: for a tileset or level, open the file that uses it";
            Err(FormatError::Damaged(cause.into()))
        } else if is_markup {
            with_feature!("tiled", Self::Tiled(crate::tiled::TiledMap::parse(&text)?))
        } else if text.lines().filter(|line| !line.trim().is_empty()).take(6).any(is_size_line) {
            with_feature!("movingai", Self::MovingAi(text))
        } else {
            with_feature!("text", Self::Text(text))
        }
    }
}
