//! How big things can be.

/// The longest side, in cells. A coordinate then fits in 14 bits.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// The most cells in all.
pub(crate) const MAX_CELLS: u32 = 1 << 26;
/// The most members of one group. Giving them their places takes time that grows with the square of this.
pub(crate) const MAX_GROUP: usize = 1024;
/// How far from zero a map's cells may lie. Beyond that, an `f32` position is too coarse for a step.
pub(crate) const MAX_COORDINATE: i32 = 1 << 20;
/// The most classes of unit on one map.
pub(crate) const MAX_CLASSES: usize = 32;
/// The most pairs of a class and a size above 1 that a map can be prepared for.
pub(crate) const MAX_PREPARED: usize = 32;
/// The most portals of one map. Setting up a search across floors takes time that grows with the square of this.
pub(crate) const MAX_PORTALS: usize = 64;

/// The side of the biggest unit, in cells.
pub(crate) const MAX_UNIT_SIZE: u32 = 32;
