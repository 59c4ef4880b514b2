//! The blocks of a voxel world, and how a unit gets around among them.

/// What fills one voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Block {
    /// Open space.
    #[default]
    Air,
    /// It blocks movement and sight, and a walker can stand on it.
    Solid,
    /// Only a swimmer enters it.
    Water,
    /// A walker can climb it, and stand on top of it.
    Ladder,
}

/// How the units of a [voxel grid](crate::Grid::from_voxels) move. Each measure is in blocks, and may be up to 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Locomotion {
    pub(crate) height: u8,
    pub(crate) climb: u8,
    pub(crate) drop: u8,
    pub(crate) in_air: InAir,
    pub(crate) swims: bool,
}

/// What a unit does out of water.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum InAir {
    Nothing,
    Walks,
    Flies,
}

impl Locomotion {
    pub(crate) const MOST_BLOCKS: u8 = 32;

    /// A unit that needs support beneath it and room for its `height`. In one step it can `climb` or `drop` so far.
    pub const fn walking(height: u8, climb: u8, drop: u8) -> Self {
        Self { height, climb, drop, in_air: InAir::Walks, swims: false }
    }

    /// A unit that moves through open air: along its level, or straight up and down.
    pub const fn flying(height: u8) -> Self {
        Self { in_air: InAir::Flies, ..Self::walking(height, 0, 0) }
    }

    /// A unit that moves through water in that way, and never leaves it.
    pub const fn swimming(height: u8) -> Self {
        Self { in_air: InAir::Nothing, swims: true, ..Self::walking(height, 0, 0) }
    }

    /// Lets a walker or a flier swim too.
    #[must_use]
    pub const fn and_swimming(self) -> Self {
        Self { swims: true, ..self }
    }

    pub(crate) fn values(self) -> [u8; 5] {
        [self.height, self.climb, self.drop, self.in_air as u8, self.swims.into()]
    }

    pub(crate) fn is_valid(self) -> bool {
        self.height > 0 && self.height.max(self.climb).max(self.drop) <= Self::MOST_BLOCKS
    }

    #[inline]
    pub(crate) fn passes(self, block: Block) -> bool {
        match block {
            Block::Solid => false,
            Block::Water => self.swims,
            Block::Air | Block::Ladder => self.in_air != InAir::Nothing,
        }
    }
}
