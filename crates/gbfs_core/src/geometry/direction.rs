//! The eight directions, sets of them, and the walls around a cell.

use std::ops::{BitOr, BitOrAssign};

use glam::{IVec2, ivec2};

/// One of eight directions, numbered around the circle from +x toward +y. Odd ones are diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Dir(u8);

impl Dir {
    pub const POS_X: Self = Self(0);
    pub const POS_Y: Self = Self(2);
    pub const NEG_X: Self = Self(4);
    pub const NEG_Y: Self = Self(6);
    pub const STRAIGHT: [Self; 4] = [Self::POS_X, Self::POS_Y, Self::NEG_X, Self::NEG_Y];

    /// The direction with the signs of `offset`, which must not be zero.
    #[inline]
    pub fn toward(offset: IVec2) -> Self {
        const BY_SIGNS: [u8; 9] = [5, 6, 7, 4, 0, 0, 3, 2, 1];
        Self(BY_SIGNS[(offset.y.signum() * 3 + offset.x.signum() + 4) as usize])
    }

    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & 7) as usize
    }

    #[inline]
    pub const fn offset(self) -> IVec2 {
        const OFFSETS: [IVec2; 8] = [
            ivec2(1, 0),
            ivec2(1, 1),
            ivec2(0, 1),
            ivec2(-1, 1),
            ivec2(-1, 0),
            ivec2(-1, -1),
            ivec2(0, -1),
            ivec2(1, -1),
        ];
        OFFSETS[self.index()]
    }

    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self.0 & 1 == 1
    }

    /// The length of a step, in half cells and rounded. Of equally cheap ways, the shortest does not bulge.
    #[inline]
    pub const fn length(self) -> u64 {
        if self.is_diagonal() { 3 } else { 2 }
    }

    /// For a straight direction, whether it runs along a row.
    #[inline]
    pub const fn is_horizontal(self) -> bool {
        self.0 & 3 == 0
    }

    /// This direction turned by eighths of a circle.
    #[inline]
    pub const fn turned(self, eighths: i8) -> Self {
        Self(self.0.wrapping_add_signed(eighths) & 7)
    }
}

/// A set of directions, which iterates in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DirSet(pub u8);

impl DirSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0xff);
    pub const STRAIGHT: Self = Self(0x55);

    /// Asks of the index of each direction, with no branch between them.
    #[inline(always)]
    pub fn from_fn(is_in: impl Fn(usize) -> bool) -> Self {
        Self((0..8).fold(0, |bits, index| bits | u8::from(is_in(index)) << index))
    }

    #[inline]
    pub fn contains(self, dir: Dir) -> bool {
        self.0 >> dir.index() & 1 == 1
    }

    #[inline]
    pub fn with(self, dir: Dir) -> Self {
        Self(self.0 | 1 << dir.index())
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Dir> for DirSet {
    #[inline]
    fn from(dir: Dir) -> Self {
        Self(1 << dir.index())
    }
}

impl BitOr for DirSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for DirSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Iterator for DirSet {
    type Item = Dir;

    #[inline]
    fn next(&mut self) -> Option<Dir> {
        if self.0 == 0 {
            return None;
        }
        let dir = Dir(self.0.trailing_zeros() as u8);
        self.0 &= self.0 - 1;
        Some(dir)
    }
}

impl FromIterator<Dir> for DirSet {
    fn from_iter<I: IntoIterator<Item = Dir>>(dirs: I) -> Self {
        dirs.into_iter().fold(Self::NONE, |set, dir| set | dir.into())
    }
}

/// The walls of a 3x3 block, row by row from the lowest bit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Around(pub u16);

impl Around {
    /// How many different blocks there are.
    pub const COUNT: usize = 512;

    /// Takes the lowest three bits of each row.
    #[inline]
    pub fn from_rows([above, middle, below]: [u64; 3]) -> Self {
        Self((above & 7 | (middle & 7) << 3 | (below & 7) << 6) as u16)
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline]
    pub fn is_open(self, dir: Dir) -> bool {
        self.0 & Self::bit(dir) == 0
    }

    pub fn with_wall(self, dir: Dir) -> Self {
        Self(self.0 | Self::bit(dir))
    }

    #[inline]
    fn bit(dir: Dir) -> u16 {
        1 << (dir.offset().y * 3 + dir.offset().x + 4)
    }
}
