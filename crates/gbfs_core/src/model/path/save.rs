//! The saved form of a path.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Clearance, Ending, Path, TurnEnd, Unit, Waypoint, Work};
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
    WithTurns(Ending, Unit, Vec<TurnEnd>),
}

impl From<Path> for SavedPath {
    fn from(
        Path { waypoints, bounds: _, work, ending, snapped_start, goal_index, clearance, unit, turns }: Path,
    ) -> Self {
        let ending = if turns.is_empty() {
            SavedEnding::WithUnit(ending, unit)
        } else {
            SavedEnding::WithTurns(ending, unit, turns)
        };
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
            let (ending, unit, turns) = match ending {
                SavedEnding::AtGoal => (Ending::AtGoal, Unit::default(), Vec::new()),
                SavedEnding::Snapped => (Ending::Snapped, Unit::default(), Vec::new()),
                SavedEnding::Partial => (Ending::Partial, Unit::default(), Vec::new()),
                SavedEnding::WithUnit(ending, unit) => (ending, unit, Vec::new()),
                SavedEnding::WithTurns(ending, unit, turns) => (ending, unit, turns),
            };
            Ok(Self { ending, snapped_start, goal_index, clearance, turns, ..Self::new(&waypoints, &unit, work) })
        }
    }
}
