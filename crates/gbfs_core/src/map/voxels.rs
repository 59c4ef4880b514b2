//! Where a unit can be among blocks, and which of those places it can climb or drop between.

use std::ops::RangeInclusive;

use glam::{IVec2, IVec3};

use super::paged::{OVERLAP, Paged};
use crate::model::voxel::{Block, InAir, Locomotion};

#[derive(Clone, Debug)]
pub(crate) struct Voxels {
    size: IVec3,
    /// Level by level, and in each row by row.
    blocks: Paged<Block, { 4096 + OVERLAP }>,
    pub locomotion: Locomotion,
}

/// All positions of a volume, in the order in which its blocks are kept.
pub(crate) fn positions(size: IVec3) -> impl Iterator<Item = IVec3> + Clone {
    (0..size.z).flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec3::new(x, y, z))))
}

impl Voxels {
    pub fn new(size: IVec3, locomotion: Locomotion, block_at: impl FnMut(IVec3) -> Block) -> Self {
        Self { size, blocks: Paged::from_slice(&Vec::from_iter(positions(size).map(block_at)), Block::Air), locomotion }
    }

    #[inline]
    pub fn contains(&self, position: IVec3) -> bool {
        position.as_uvec3().cmplt(self.size.as_uvec3()).all()
    }

    #[inline]
    fn index(&self, IVec3 { x, y, z }: IVec3) -> usize {
        ((z * self.size.y + y) * self.size.x + x) as usize
    }

    /// Outside there is air.
    #[inline]
    pub fn get(&self, position: IVec3) -> Block {
        if self.contains(position) { self.blocks.get(self.index(position)) } else { Block::Air }
    }

    /// Its locomotion, and then each block.
    pub fn values(&self) -> impl Iterator<Item = u8> {
        self.locomotion.values().into_iter().chain(positions(self.size).map(|position| self.get(position) as u8))
    }

    pub fn set(&mut self, position: IVec3, block: Block) {
        self.blocks.set(self.index(position), block);
    }

    #[inline]
    fn has_room(&self, column: IVec2, mut levels: std::ops::Range<i32>) -> bool {
        levels.all(|level| self.locomotion.passes(self.get(column.extend(level))))
    }

    /// Whether the unit can stay with its feet in this block.
    #[inline]
    pub fn holds(&self, feet: IVec3) -> bool {
        let is_held_up = match (self.locomotion.in_air, self.get(feet)) {
            (_, Block::Solid) => false,
            (InAir::Walks, Block::Air) => matches!(self.get(feet - IVec3::Z), Block::Solid | Block::Ladder),
            _ => true,
        };
        is_held_up
            && self.contains(feet)
            && self.has_room(feet.truncate(), feet.z..feet.z + i32::from(self.locomotion.height))
    }

    /// By how many levels a step to the side may rise.
    #[inline]
    pub fn rises(&self) -> RangeInclusive<i32> {
        -i32::from(self.locomotion.drop)..=self.locomotion.climb.into()
    }

    /// Whether a step leads between two places that hold it, in columns side by side. It rises first, or falls last, onto the
    /// first place that holds it.
    #[inline]
    pub fn joins(&self, from: IVec3, to: IVec3) -> bool {
        let (height, [low, high]) =
            (i32::from(self.locomotion.height), if from.z < to.z { [from, to] } else { [to, from] });
        self.has_room(low.truncate(), low.z + height..high.z + height)
            && !(to.z + 1..=from.z).any(|level| self.holds(to.with_z(level)))
    }

    /// The levels on which a block can bear on where the unit can be, and on the steps that it can take from there.
    pub fn levels_near(&self, level: i32) -> RangeInclusive<i32> {
        let Locomotion { height, climb, drop, .. } = self.locomotion;
        (level - i32::from(height + climb)).max(0)..=(level + i32::from(drop.max(1)) + 1).min(self.size.z - 1)
    }
}
