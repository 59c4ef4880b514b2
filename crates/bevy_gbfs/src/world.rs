//! What agents move in: maps, obstacles, shared fields, and the frame's budget.

pub(crate) mod budget;
pub(crate) mod field;
pub(crate) mod map;
pub(crate) mod notices;
pub(crate) mod obstacle;
pub(crate) mod position;
pub(crate) mod saved_entity;
