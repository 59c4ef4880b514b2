//! The life of an order, from when it is given until it is done.

pub(super) mod aim;
mod chase;
mod escape;
pub(super) mod group;
mod life;
pub(super) mod review;
