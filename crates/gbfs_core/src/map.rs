//! How a map is stored, and how a unit sees it.

pub(crate) mod barriers;
pub(crate) mod board;
pub(crate) mod costs;
pub(crate) mod history;
pub(crate) mod lines;
mod links;
pub(crate) mod paged;
pub(crate) mod plane;
pub(crate) mod regions;
mod seam;
#[cfg(feature = "serde")]
mod sharing;
pub(crate) mod sight;
pub(crate) mod steps;
pub(crate) mod view;
pub(crate) mod voxels;
