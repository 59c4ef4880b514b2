//! What format 3 holds beyond format 2.

use std::{collections::BTreeSet, sync::Arc};

use glam::IVec2;
use serde::{Deserialize, Serialize, ser};

use super::{Damage, runs_of, shape::Shape};
use crate::{
    geometry::rect::CellRect,
    grid::{Grid, obstacles::Obstacles, prepared::Build},
    guide::GuideKeeper,
    map::history::History,
    model::{
        class::{Overlay, UnitClass},
        snapshot::Snapshot,
        tile::Opacity,
    },
};

#[derive(Serialize, Deserialize)]
struct Inner {
    history: History,
    /// The layers that are being made, each with how many zones it lacks.
    unfinished: Vec<(Build, usize)>,
    /// For each layer: its guide, its credit, and whether it has joined regions.
    layers: Vec<(Option<Arc<GuideKeeper>>, u64, bool)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    /// Each cell under an obstacle, with how many stand on it.
    covered: Vec<([i32; 2], u32)>,
    /// The corners of each area, with how often it has been added.
    obstacles: Vec<([[i32; 2]; 2], i64)>,
    /// Those of them that `set_obstacles` has placed.
    listed: Vec<CellRect>,
    snapshot: Snapshot,
    /// Each class with its overlay, as runs of like cells: how many, and their [code](Overlay::code).
    #[serde(default)]
    overlays: Vec<(u8, Vec<(u32, u16)>)>,
    #[serde(default)]
    pub shape: Shape,
    /// The cells that are said to be clear, and those said to be opaque.
    #[serde(default)]
    opacity: [Vec<[i32; 2]>; 2],
    /// The areas that `set_see_through_obstacles` has placed. The fields above leave them out.
    #[serde(default)]
    clear_obstacles: Vec<CellRect>,
}

impl State {
    pub fn of<E: ser::Error>(grid: &Grid) -> Result<Self, E> {
        let Obstacles { counts, areas, listed: [listed, clear_obstacles], .. } = grid.obstacles.without_clear_ones();
        let cells_with =
            |bit| BTreeSet::from_iter(grid.base.board.sight.cells(bit).map(<[i32; 2]>::from)).into_iter().collect();
        let unfinished = grid.prepared.iter().map(|prepared| (prepared.build, prepared.layer.zones_left));
        let inner = Inner {
            history: grid.history.clone(),
            unfinished: unfinished.filter(|&(_, zones_left)| zones_left > 0).collect(),
            layers: grid.layers().map(|layer| (layer.guide.clone(), layer.credit, layer.has_joined_regions)).collect(),
        };
        let overlay =
            |&class: &u8| (class, runs_of(grid.bounds().cells().map(|cell| grid.overlay_at(class, cell).code())));
        Ok(Self {
            covered: counts.into_iter().collect(),
            obstacles: areas.into_iter().collect(),
            listed: listed.to_vec(),
            snapshot: Snapshot::of(&inner)?,
            overlays: grid.overlays.keys().map(overlay).collect(),
            shape: Shape::of(grid),
            opacity: [0, 1].map(cells_with),
            clear_obstacles: clear_obstacles.to_vec(),
        })
    }

    /// Every value for the checksum. The snapshot's data has a checksum of its own.
    pub fn values(&self) -> impl Iterator<Item = i64> {
        let covered = self.covered.iter().flat_map(|&([x, y], count)| [x.into(), y.into(), count.into()]);
        let corners = |corners: [[i32; 2]; 2]| corners.into_iter().flatten().map(i64::from);
        let obstacles = self.obstacles.iter().flat_map(move |&(area, count)| corners(area).chain([count]));
        let corners_of = move |area: &CellRect| corners([area.min.into(), area.max.into()]);
        let listed = self.listed.iter().flat_map(corners_of);
        let opacity = self.opacity.iter().flatten().flatten().copied().map(i64::from);
        let overlays = self.overlays.iter().flat_map(|(class, runs)| {
            runs.iter().flat_map(|&(count, code)| [count.into(), code.into()]).chain([i64::from(*class)])
        });
        covered
            .chain(obstacles)
            .chain(listed)
            .chain([self.snapshot.revision.into()])
            .chain(overlays)
            .chain(self.shape.values())
            .chain(opacity)
            .chain(self.clear_obstacles.iter().flat_map(corners_of))
    }

    pub fn add_to_grid(self, grid: &mut Grid) -> Result<(), Damage> {
        for &(cell, count) in &self.covered {
            grid.check_inside(cell.into())?;
            if count == 0 {
                return Err("a covered cell has no obstacle".into());
            }
            grid.add_obstacle(IVec2::from(cell).into());
        }
        grid.obstacles = Arc::new(Obstacles {
            counts: self.covered.into_iter().collect(),
            areas: self.obstacles.into_iter().collect(),
            listed: [self.listed.into(), Arc::default()],
            clear_counts: Default::default(),
        });
        grid.set_see_through_obstacles(self.clear_obstacles);
        for (cells, opacity) in self.opacity.into_iter().zip([Opacity::Clear, Opacity::Opaque]) {
            grid.set_opacity(cells.into_iter().map(|cell| (cell.into(), opacity)))?;
        }
        for (class, runs) in self.overlays {
            if runs.iter().map(|&(count, _)| u64::from(count)).sum::<u64>() != grid.base.board.cell_count() as u64 {
                return Err("an overlay does not fit the map".into());
            }
            let codes = runs.iter().flat_map(|&(count, code)| std::iter::repeat_n(code, count as usize));
            let cells = grid.bounds().cells().zip(codes).filter(|&(_, code)| code != 0);
            let cells: Option<Vec<_>> = cells.map(|(cell, code)| Some((cell, Overlay::from_code(code)?))).collect();
            grid.set_overlay(UnitClass::new(class), cells.ok_or("an overlay holds a value of no known kind")?)?;
        }
        if let Some(Inner { history, unfinished, layers }) = self.snapshot.open()? {
            grid.history = history;
            for (build, zones_left) in unfinished {
                let index = grid.begin_layer(build);
                (zones_left..grid.prepared[index].layer.zones_left).for_each(|_| _ = grid.fill_next_zone(index));
            }
            for (layer, saved) in grid.layers_mut().zip(layers) {
                (layer.guide, layer.credit, layer.has_joined_regions) = saved;
            }
        }
        Ok(())
    }
}
