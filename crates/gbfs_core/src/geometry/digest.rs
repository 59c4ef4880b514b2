//! A hash that is the same on every machine and in every run.

use glam::IVec2;

/// A running 64-bit hash. The standard hashers may differ between machines and releases of Rust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Digest(pub u64);

impl Digest {
    /// A number that looks drawn by lot, and is the same for the same values.
    pub(crate) fn lot(self) -> u32 {
        (self.and(0_u8).0 >> 32) as u32
    }

    /// The multiplier is 2^64 over the golden ratio. The shift folds the well-mixed high bits into the low ones.
    #[inline]
    pub fn and(self, value: impl Into<u64>) -> Self {
        let mixed = (self.0 ^ value.into()).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(mixed ^ mixed >> 29)
    }

    #[inline]
    pub fn and_cell(self, cell: IVec2) -> Self {
        self.and(u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32))
    }

    pub fn and_all(self, values: impl IntoIterator<Item = impl Into<u64>>) -> Self {
        values.into_iter().fold(self, Self::and)
    }
}
