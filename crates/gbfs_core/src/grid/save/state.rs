//! What format 3 holds beyond format 2.

use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize, ser};

use super::Damage;
use crate::{
    geometry::rect::CellRect,
    grid::{Grid, obstacles::Obstacles},
    guide::GuideKeeper,
    map::history::History,
    model::snapshot::Snapshot,
};

/// The history, and for each layer its guide and whether it has joined regions.
type Inner = (History, Vec<(Arc<GuideKeeper>, bool)>);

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
}

impl State {
    pub fn of<E: ser::Error>(grid: &Grid) -> Result<Self, E> {
        let Obstacles { counts, areas, listed } = Obstacles::clone(&grid.obstacles);
        let layers = grid.layers().map(|layer| (layer.guide.clone(), layer.has_joined_regions));
        let inner: Inner = (grid.history.clone(), layers.collect());
        Ok(Self {
            covered: counts.into_iter().collect(),
            obstacles: areas.into_iter().collect(),
            listed: listed.to_vec(),
            snapshot: Snapshot::of(&inner)?,
        })
    }

    /// Every value for the checksum. The snapshot's data has a checksum of its own.
    pub fn values(&self) -> impl Iterator<Item = i64> {
        let covered = self.covered.iter().flat_map(|&([x, y], count)| [x.into(), y.into(), count.into()]);
        let corners = |corners: [[i32; 2]; 2]| corners.into_iter().flatten().map(i64::from);
        let obstacles = self.obstacles.iter().flat_map(move |&(area, count)| corners(area).chain([count]));
        let listed = self.listed.iter().flat_map(move |area| corners([area.min.into(), area.max.into()]));
        covered.chain(obstacles).chain(listed).chain([self.snapshot.revision.into()])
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
            listed: self.listed.into(),
        });
        if let Some((history, layers)) = self.snapshot.open::<Inner>()? {
            grid.history = history;
            for (layer, saved) in grid.layers_mut().zip(layers) {
                (layer.guide, layer.has_joined_regions) = saved;
            }
        }
        Ok(())
    }
}
