//! The other pathfinders that a Bevy game could use.

mod baseline;
mod grid_pathfinding;
mod hexx;
pub mod levels;
pub mod northstar;

pub use self::{baseline::baseline, grid_pathfinding::grid_pathfinding, hexx::hexx, northstar::northstar};
