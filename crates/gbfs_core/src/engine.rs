//! The parts that searches are built from.
//!
//! [`frontier`] is the one best-first loop. It runs over a *space*: jump points ([`jump`]), single cells
//! ([`cells`]) or the guide's corners.

pub(crate) mod cells;
pub(crate) mod estimate;
pub(crate) mod frontier;
pub(crate) mod jump;
pub(crate) mod nearest;
pub(crate) mod nodes;
pub(crate) mod open_list;
pub(crate) mod prune;
pub(crate) mod scan;
pub(crate) mod shorten;
pub(crate) mod target;
pub(crate) mod turns;
pub(crate) mod waypoints;
