//! What the playground has to tell the visitor.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_gbfs::formats::{MapFile, Reading};

#[derive(Resource, Clone, Default)]
pub struct Notice {
    /// In plain words. If it is empty, there is nothing to tell.
    pub text: String,
    /// For something that went wrong: its cause, as a programmer would want it.
    pub fault: Option<String>,
    pub choice: Option<Choice>,
}

/// The ways to read a file whose walls are in doubt.
#[derive(Clone)]
pub struct Choice {
    pub name: String,
    pub file: Arc<MapFile>,
    pub readings: Vec<Reading>,
    pub chosen: Option<usize>,
}

impl Notice {
    pub fn info(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..default() }
    }

    pub fn error(text: impl Into<String>, cause: impl ToString) -> Self {
        Self { fault: Some(cause.to_string()), ..Self::info(text) }
    }
}
