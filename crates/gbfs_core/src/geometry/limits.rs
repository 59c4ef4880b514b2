//! How big things can be.

/// The longest side, in cells. A coordinate then fits in 14 bits.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// The most cells in all.
pub(crate) const MAX_CELLS: u32 = 1 << 26;
/// The most members of one group. Giving them their places takes time that grows with the square of this.
pub(crate) const MAX_GROUP: usize = 1024;
