//! A cost together with a tie-breaker, in one number.

/// The low bits, which hold the tie-breaker. The dearest path on the biggest map fits in the other 48.
const TIE_BITS: u32 = 16;
const MOST_TIE: u64 = (1 << TIE_BITS) - 1;

/// Orders ways by cost, and equally cheap ones by a second count, such as their length or their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Score(pub u64);

impl Score {
    pub const ZERO: Self = Self(0);
    /// Worse than any way, and it stays so whatever is added.
    pub const NO_WAY: Self = Self(u64::MAX);

    /// The second count stops at its greatest value, so that it never spills into the cost.
    #[inline]
    pub fn plus(self, price: u64, tie: u64) -> Self {
        let room = MOST_TIE - (self.0 & MOST_TIE);
        Self(self.0.saturating_add((price << TIE_BITS) + tie.min(room)))
    }

    #[inline]
    pub fn cost(self) -> u64 {
        self.0 >> TIE_BITS
    }
}
