//! What agents move in: maps, obstacles, shared fields, and the simulation itself.

pub(crate) mod field;
pub(crate) mod map;
pub(crate) mod obstacle;
pub(crate) mod position;
pub(crate) mod saved_entity;
pub(crate) mod settings;
pub(crate) mod simulation;
