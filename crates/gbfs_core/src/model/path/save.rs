//! The saved form of a path.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Clearance, Ending, Path, Unit, Waypoint, Work};
use crate::geometry::{limits::MAX_COORDINATE, rect::CellRect};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Path")]
pub(super) struct SavedPath {
    waypoints: Vec<Waypoint>,
    work: Work,
    ending: SavedEnding,
    snapped_start: bool,
    goal_index: Option<usize>,
    clearance: Clearance,
}

/// A compact format can't tell that a field is missing, so the unit is held by a variant that older saves never have.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Ending")]
enum SavedEnding {
    AtGoal,
    Snapped,
    Partial,
    WithUnit(Ending, Unit),
}

impl From<Path> for SavedPath {
    fn from(Path { waypoints, bounds: _, work, ending, snapped_start, goal_index, clearance, unit }: Path) -> Self {
        let ending = SavedEnding::WithUnit(ending, unit);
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
            let (ending, unit) = match ending {
                SavedEnding::AtGoal => (Ending::AtGoal, Unit::default()),
                SavedEnding::Snapped => (Ending::Snapped, Unit::default()),
                SavedEnding::Partial => (Ending::Partial, Unit::default()),
                SavedEnding::WithUnit(ending, unit) => (ending, unit),
            };
            Ok(Self { ending, snapped_start, goal_index, clearance, ..Self::new(&waypoints, &unit, work) })
        }
    }
}
