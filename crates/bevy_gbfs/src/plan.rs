//! Planning: noticing what has happened to each order, whose turn it is, and the searches.

pub(crate) mod agent;
pub(crate) mod deliver;
pub(crate) mod fields;
pub(crate) mod group;
pub(crate) mod planner;
pub(crate) mod prepare;
pub(crate) mod queue;
pub(crate) mod resume;
pub(crate) mod review;
pub(crate) mod search;
pub(crate) mod threads;
pub(crate) mod watch;
