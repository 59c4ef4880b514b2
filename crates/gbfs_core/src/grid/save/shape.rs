//! The levels, seams and blocks of a saved grid.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Damage, runs_of};
use crate::{
    geometry::topology::Wrap,
    grid::{
        Grid,
        levels::{check_wrap, topology_of},
    },
    map::{
        board::Board,
        voxels::{Voxels, positions},
    },
    model::voxel::{Block, Locomotion},
};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shape {
    /// The size of a level and their number, if there are several or the map has blocks.
    levels: Option<[u32; 3]>,
    wrap: Option<Wrap>,
    /// The blocks are runs of like ones, level by level and row by row.
    voxels: Option<(Locomotion, Vec<(u32, Block)>)>,
}

impl Shape {
    pub fn of(grid: &Grid) -> Self {
        let (topology, voxels) = (grid.topology(), grid.base.board.voxels.as_deref());
        let blocks = |voxels: &Voxels| runs_of(positions(topology.size()).map(|position| voxels.get(position)));
        Self {
            levels: (topology.has_levels() || voxels.is_some()).then(|| grid.level_size().into()),
            wrap: grid.wrap(),
            voxels: voxels.map(|voxels| (voxels.locomotion, blocks(voxels))),
        }
    }

    /// Every value for the checksum. One that is absent is left out.
    pub fn values(&self) -> impl Iterator<Item = i64> {
        let voxels = self.voxels.iter().flat_map(|(locomotion, runs)| {
            let rules = locomotion.values().map(i64::from);
            rules.into_iter().chain(runs.iter().flat_map(|&(count, block)| [count.into(), block as i64]))
        });
        self.levels.into_iter().flatten().map(i64::from).chain(self.wrap.map(|wrap| wrap as i64)).chain(voxels)
    }

    pub fn add_to_draft(&self, draft: &mut Board) -> Result<(), Damage> {
        let levels = self.levels.map_or(Ok(draft.topology), |size| topology_of(size.into()))?;
        draft.topology = levels.with_wrap(self.wrap);
        check_wrap(draft.topology, None)?;
        let is_open_gutter = |cell| !levels.contains(cell) && !draft.walls.get(cell);
        if levels.sheet() != draft.bounds() || levels.has_levels() && draft.bounds().cells().any(is_open_gutter) {
            return Err("its levels do not fit its size".into());
        }
        if let Some((locomotion, runs)) = &self.voxels {
            let count: u64 = runs.iter().map(|&(count, _)| u64::from(count)).sum();
            if count != levels.size().element_product() as u64 || !locomotion.is_valid() || self.levels.is_none() {
                return Err("its blocks do not fit its levels".into());
            }
            let mut blocks = runs.iter().flat_map(|&(count, block)| std::iter::repeat_n(block, count as usize));
            draft.voxels =
                Some(Arc::new(Voxels::new(levels.size(), *locomotion, |_| blocks.next().unwrap_or_default())));
        }
        Ok(())
    }
}
