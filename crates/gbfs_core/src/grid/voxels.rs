//! Maps that are made of blocks.

use std::sync::Arc;

use glam::{IVec2, IVec3, UVec3};

use super::{
    Grid,
    levels::{draft_levels, topology_of},
};
use crate::{
    map::{history::ChangeKind, voxels::Voxels},
    model::{
        error::GridError,
        tile::Tile,
        voxel::{Block, Locomotion},
    },
};

impl Grid {
    /// Creates a grid of [levels](Grid::from_levels) from the blocks of a voxel world, in which z is the height.
    ///
    /// A cell is walkable where a unit with this locomotion can have its feet. The grid finds the steps between levels by
    /// itself, and a path takes each as a [link](crate::Travel::Link) that costs one cell more for each level. Units that move
    /// in other ways need a grid of their own, and none may be wider than one block.
    ///
    /// ```
    /// use gbfs_core::{Block, Grid, Locomotion, ivec3, uvec3};
    ///
    /// let steps = |block: gbfs_core::IVec3| if block.z <= block.x { Block::Solid } else { Block::Air };
    /// let mut hill = Grid::from_voxels(uvec3(4, 1, 8), Locomotion::walking(2, 1, 3), steps)?;
    /// let [foot, top] = [ivec3(0, 0, 1), ivec3(3, 0, 4)].map(|position| hill.cell_at(position));
    /// assert_eq!(hill.find_path(foot, top)?.cost(), 6.into());
    ///
    /// hill.set_block(ivec3(1, 0, 1), Block::Air)?;
    /// assert!(hill.find_path(foot, top).is_err() && hill.find_path(top, foot).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_voxels(
        size: UVec3,
        locomotion: Locomotion,
        block_at: impl FnMut(IVec3) -> Block,
    ) -> Result<Self, GridError> {
        if !locomotion.is_valid() {
            return Err(GridError::Locomotion);
        }
        let voxels = Voxels::new(topology_of(size)?.size(), locomotion, block_at);
        let mut draft = draft_levels(size, |feet| tile_at(&voxels, feet))?;
        draft.voxels = Some(Arc::new(voxels));
        Ok(Self::from_draft(draft))
    }

    /// How its units move, if it is made of voxels.
    pub fn locomotion(&self) -> Option<Locomotion> {
        self.base.board.voxels.as_ref().map(|voxels| voxels.locomotion)
    }

    /// The block at a position, or `None` if that is outside the map or the map has no blocks.
    pub fn block(&self, position: IVec3) -> Option<Block> {
        self.base.board.voxels.as_ref().filter(|voxels| voxels.contains(position)).map(|voxels| voxels.get(position))
    }

    /// Mines or places a block. The cells around it and the steps between those follow at once.
    pub fn set_block(&mut self, position: IVec3, block: Block) -> Result<(), GridError> {
        let mut voxels = self.base.board.voxels.clone().ok_or(GridError::NoVoxels)?;
        let cell = self.topology().cell(position);
        if self.block(position).ok_or(GridError::OutOfBounds(cell))? == block {
            return Ok(());
        }
        let levels = voxels.levels_near(position.z);
        Arc::make_mut(&mut voxels).set(position, block);
        self.relinking(cell, |grid| {
            grid.layers_mut().for_each(|layer| layer.board_mut().voxels = Some(voxels.clone()));
        });
        let tiles: Vec<_> = levels
            .map(|level| position.with_z(level))
            .map(|feet| (self.cell_at(feet), tile_at(&voxels, feet)))
            .collect();
        self.edit(tiles.iter().copied(), tiles.len(), Self::put_tile);
        // It may hide or show something, whatever it does to the cells.
        self.record(cell.into(), if block == Block::Solid { ChangeKind::Closed } else { ChangeKind::Opened });
        Ok(())
    }

    /// Makes an edit at `cell` that may change the links which the map implies, and tells all that depends on those.
    pub(super) fn relinking(&mut self, cell: IVec2, edit: impl FnOnce(&mut Self)) {
        let near = self.base.board.entrances_near(cell);
        let before: Vec<_> = self.layers().map(|layer| layer.implied_links(&near)).collect();
        edit(self);
        let changes: Vec<_> =
            self.layers_mut().zip(before).flat_map(|(layer, before)| layer.relink(&near, &before)).collect();
        changes.into_iter().for_each(|(entrance, kind)| self.record(entrance.into(), kind));
    }
}

fn tile_at(voxels: &Voxels, feet: IVec3) -> Tile {
    if voxels.holds(feet) { Tile::FLOOR } else { Tile::Wall }
}
