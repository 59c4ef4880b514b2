//! Why a file gave no map.

use gbfs_core::GridError;
use thiserror::Error;

use crate::options::Reading;

/// Why a file gave no map.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum FormatError {
    /// The file, or one that it needs, could not be read.
    #[error("cannot read {name}: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// The file's path.
        name: String,
        /// What went wrong.
        cause: String,
    },
    /// Something is wrong at one place in a text.
    #[error("line {line}, column {column}: {cause}")]
    #[non_exhaustive]
    At {
        /// Counted from 1.
        line: usize,
        /// Counted from 1, in characters.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The file breaks its format's rules.
    #[error("{0}")]
    Damaged(String),
    /// The file is sound, but of a kind that is not read.
    #[error("{0} are not supported")]
    Unsupported(String),
    /// The file's format is a cargo feature that is off.
    #[error("reading this file needs the cargo feature `{0}`")]
    FeatureOff(&'static str),
    /// The file does not say beyond doubt where its walls are. Choose one of the readings, or give a legend.
    #[error("{cause}, so choose a reading:{}", readings.iter().map(|reading| format!("\n  {reading}")).collect::<String>())]
    #[non_exhaustive]
    Doubt {
        /// Why.
        cause: String,
        /// The ways to read it, the likeliest first. Each has been tried.
        readings: Vec<Reading>,
    },
    /// An option does not fit the file. The text lists what the file has.
    #[error("{0}")]
    Options(String),
    /// The file would take too much time or memory. The text names the limit.
    #[error("the file is past a limit: {0}")]
    Limit(String),
    /// The map is not possible.
    #[error(transparent)]
    Grid(#[from] GridError),
}

impl FormatError {
    /// An error at the place where `part`, a slice of `text`, begins.
    pub(crate) fn at(text: &str, part: &str, cause: impl Into<String>) -> Self {
        let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
        let column = before.chars().rev().take_while(|&symbol| symbol != '\n').count() + 1;
        Self::At { line: before.matches('\n').count() + 1, column, cause: cause.into() }
    }

    pub(crate) fn damaged(what: &str, cause: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("{what} is damaged: {cause}"))
    }

    /// Adds what may be the deeper cause.
    pub(crate) fn noting(mut self, note: Option<impl std::fmt::Display>) -> Self {
        if let (
            Self::At { cause, .. } | Self::Doubt { cause, .. } | Self::Damaged(cause) | Self::Options(cause),
            Some(note),
        ) = (&mut self, note)
        {
            *cause += &format!(" ({note})");
        }
        self
    }
}
