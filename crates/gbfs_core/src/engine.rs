//! The parts that searches are built from.
//!
//! [`frontier`] is the best-first loop. It runs over a *space*: jump points ([`jump`]), single cells ([`cells`]) or the
//! guide's hubs. On rough ground, where a search visits most cells of an area, [`dense`] takes its place.

pub(crate) mod bearing;
pub(crate) mod buckets;
pub(crate) mod cells;
pub(crate) mod dense;
pub(crate) mod estimate;
pub(crate) mod frontier;
pub(crate) mod jump;
pub(crate) mod landmarks;
pub(crate) mod nearest;
pub(crate) mod nodes;
pub(crate) mod open_list;
pub(crate) mod points;
pub(crate) mod prune;
pub(crate) mod scan;
pub(crate) mod shorten;
pub(crate) mod target;
pub(crate) mod turns;
pub(crate) mod waypoints;
