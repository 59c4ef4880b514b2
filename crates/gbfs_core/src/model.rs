//! The plain values that questions and answers are made of.

pub(crate) mod barrier;
pub(crate) mod class;
pub(crate) mod clearance;
pub(crate) mod cursor;
pub(crate) mod error;
pub(crate) mod goal;
pub(crate) mod link;
pub(crate) mod mask;
pub(crate) mod path;
pub(crate) mod points;
pub(crate) mod portal;
pub(crate) mod setting;
pub(crate) mod shared;
#[cfg(feature = "serde")]
pub(crate) mod snapshot;
pub(crate) mod tile;
pub(crate) mod unit;
pub(crate) mod voxel;
pub(crate) mod work;
