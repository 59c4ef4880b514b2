//! Cells, directions, lines and costs, with no knowledge of any map.

pub(crate) mod cost;
pub(crate) mod digest;
pub(crate) mod direction;
pub(crate) mod hex;
pub(crate) mod layout;
pub(crate) mod limits;
pub(crate) mod line;
pub(crate) mod parse;
pub(crate) mod rect;
pub(crate) mod rule;
pub(crate) mod score;
pub(crate) mod sparse;
pub(crate) mod topology;
