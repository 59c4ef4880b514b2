//! The error for a name that is not known.

use thiserror::Error;

/// Text that names no search or diagonal rule.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{found:?} is not one of: {expected}")]
pub struct ParseError {
    found: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(found: &str, expected: &'static str) -> Self {
        Self { found: found.to_owned(), expected }
    }
}
