//! The other files that a map names: tilesets, templates, level files and the maps of a world.

use std::collections::BTreeMap;

use crate::FormatError;

/// Stands for the list of the files in the first file's folder.
pub(crate) const FOLDER: &str = ".";

/// By their paths from the first file's folder: the text of each, or why it could not be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Companions(pub BTreeMap<String, Result<String, String>>);

impl Companions {
    /// Parses a file that is now needed.
    pub fn read<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T, FormatError>) -> Result<T, FormatError> {
        let parsed = match self.0.get(name) {
            Some(Ok(text)) => parse(text).map_err(|error| error.to_string()),
            Some(Err(cause)) => Err(cause.clone()),
            None => Err("it was not supplied".to_owned()),
        };
        parsed.map_err(|cause| FormatError::Unreadable {
            name: if name == FOLDER { "the folder of the file" } else { name }.into(),
            cause,
        })
    }
}

/// The path of a file that the companion `owner` calls `name`.
pub(crate) fn beside(owner: &str, name: &str) -> String {
    let Some((folder, _)) = owner.rsplit_once('/').filter(|_| !name.starts_with('/')) else { return name.to_owned() };
    let mut parts: Vec<_> = folder.split('/').collect();
    for part in name.split('/') {
        match (part, parts.last()) {
            ("..", Some(&last)) if !["..", ".", ""].contains(&last) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
