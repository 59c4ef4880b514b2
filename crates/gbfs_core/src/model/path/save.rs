//! The saved form of a path.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Clearance, Ending, Path, Waypoint, Work};
use crate::geometry::{limits::MAX_COORDINATE, rect::CellRect};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Path")]
pub(super) struct SavedPath {
    waypoints: Vec<Waypoint>,
    work: Work,
    ending: Ending,
    snapped_start: bool,
    goal_index: Option<usize>,
    clearance: Clearance,
}

impl From<Path> for SavedPath {
    fn from(Path { waypoints, bounds: _, work, ending, snapped_start, goal_index, clearance }: Path) -> Self {
        Self { waypoints, work, ending, snapped_start, goal_index, clearance }
    }
}

impl TryFrom<SavedPath> for Path {
    type Error = &'static str;

    fn try_from(
        SavedPath { waypoints, work, ending, snapped_start, goal_index, clearance }: SavedPath,
    ) -> Result<Self, Self::Error> {
        let any_map = CellRect::from(IVec2::ZERO).grown(MAX_COORDINATE);
        if waypoints.is_empty() || !waypoints.iter().all(|waypoint| any_map.contains(waypoint.cell)) {
            Err("the saved path is damaged: it has no waypoint, or one that lies on no map")
        } else if !waypoints.is_sorted_by_key(|waypoint| waypoint.cost) {
            Err("the saved path is damaged: its cost falls along the way")
        } else {
            Ok(Self { ending, snapped_start, goal_index, clearance, ..Self::new(&waypoints, work) })
        }
    }
}
