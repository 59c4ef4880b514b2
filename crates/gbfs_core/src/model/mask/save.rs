//! The saved form of a mask: the cells that it names, row by row.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Mask, cells_in};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Mask", default)]
pub(super) struct SavedMask {
    walls: Vec<IVec2>,
    opened_walls: Vec<IVec2>,
    opened_obstacles: Vec<IVec2>,
    extra_costs: Vec<(IVec2, u8)>,
    pass_only: Vec<IVec2>,
    stops: Vec<IVec2>,
}

fn by_rows(cells: impl Iterator<Item = impl Into<IVec2>>) -> Vec<IVec2> {
    let mut cells: Vec<_> = cells.map(Into::into).collect();
    cells.sort_by_key(|cell: &IVec2| (cell.y, cell.x));
    cells
}

impl From<Mask> for SavedMask {
    fn from(mask: Mask) -> Self {
        let Some(layers) = &mask.0 else { return Self::default() };
        let [walls, opened_walls, opened_obstacles] = [0, 1, 2].map(|index| by_rows(layers.bits.cells(index)));
        let priced = layers.blocks.iter().flat_map(|(&place, block)| cells_in(place, block.priced));
        let extra_costs = by_rows(priced).into_iter().map(|cell| (cell, mask.extra_costs()(cell))).collect();
        let [pass_only, stops] = [&layers.pass_only, &layers.stops].map(|cells| by_rows(cells.iter().copied()));
        Self { walls, opened_walls, opened_obstacles, extra_costs, pass_only, stops }
    }
}

impl From<SavedMask> for Mask {
    fn from(saved: SavedMask) -> Self {
        let mask = Self::new().with_walls(saved.walls).with_opened_walls(saved.opened_walls);
        let mask =
            mask.with_opened_obstacles(saved.opened_obstacles).with_pass_only(saved.pass_only).with_stops(saved.stops);
        saved.extra_costs.into_iter().fold(mask, |mask, (cell, extra)| mask.with_extra_cost([cell], extra))
    }
}
