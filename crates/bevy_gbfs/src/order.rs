//! What a game says to an agent, and what it hears back.

pub(crate) mod avoidance;
pub(crate) mod events;
pub(crate) mod follow_path;
pub(crate) mod group;
pub(crate) mod request;
pub(crate) mod route;
