//! Telling which format a file has.

use std::path::Path;

use crate::FormatError;

/// A format that is saved as text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Text,
    MovingAi,
    Tiled,
    TiledWorld,
    Ldtk,
}

impl Format {
    /// `None` for an extension that several formats use, such as `json`, `txt` or `map`.
    pub fn of_name(name: &Path) -> Option<Self> {
        match name.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "tmx" | "tmj" => Some(Self::Tiled),
            "world" => Some(Self::TiledWorld),
            "ldtk" => Some(Self::Ldtk),
            _ => None,
        }
    }

    pub fn of_content(text: &str) -> Result<Self, FormatError> {
        let has_all = |marks: &[&str]| marks.iter().all(|mark| text.contains(mark));
        let start = text.trim_start();
        let begins_word =
            |rest: &str| rest.starts_with(|symbol: char| symbol.is_ascii_alphabetic() || "_?!".contains(symbol));
        let is_json =
            start.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')).is_some_and(begins_word);
        let is_size_line = |line: &str| {
            let first_word = line.split_whitespace().next().unwrap_or_default();
            ["height", "width"].iter().any(|key| first_word.eq_ignore_ascii_case(key))
        };

        if has_all(&["\"jsonVersion\""]) && !start.starts_with('<') {
            Ok(Self::Ldtk)
        } else if has_all(&["<map", "tilewidth"]) || has_all(&["\"layers\"", "\"tilewidth\""]) {
            Ok(Self::Tiled)
        } else if has_all(&["\"maps\"", "\"fileName\""]) || has_all(&["\"patterns\"", "\"regexp\""]) {
            Ok(Self::TiledWorld)
        } else if is_json || start.strip_prefix('<').is_some_and(begins_word) {
            let cause =
                "this is no whole Tiled map or LDtk project: for a tileset or level, open the file that uses it";
            Err(FormatError::Damaged(cause.into()))
        } else if text.lines().filter(|line| !line.trim().is_empty()).take(6).any(is_size_line) {
            Ok(Self::MovingAi)
        } else {
            Ok(Self::Text)
        }
    }
}

/// Reads a JSON object. `what` names the file in an error.
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(crate) fn from_json<T: serde::de::DeserializeOwned>(text: &str, what: &str) -> Result<T, FormatError> {
    if text.trim().is_empty() {
        return Err(FormatError::Damaged("the file holds no map".into()));
    }
    if !text.trim_start().starts_with('{') {
        let cause = format!("{what} does not begin as one should: remove any comment or title above its first {{ or <");
        return Err(FormatError::at(text, text.trim_start(), cause));
    }
    serde_json::from_str(text).map_err(|error| FormatError::damaged(what, error))
}
