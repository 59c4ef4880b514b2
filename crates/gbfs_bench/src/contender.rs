//! What the benchmark asks of a pathfinder.

use gbfs_core::IVec2;

use crate::maps::{BenchMap, Query};

pub struct Answer {
    /// With both ends. `None` if it found no path.
    pub cells: Option<Vec<IVec2>>,
    /// `None` if it does not say.
    pub expanded: Option<u64>,
}

pub trait Pathfinder: Send {
    /// Plays as a game would until it has its full speed. Returns how many queries that took, if it has gained anything.
    fn warm_up(&mut self, _map: &BenchMap) -> Option<usize> {
        None
    }

    /// The answer, and the microseconds until the pathfinder had its own list of cells.
    fn find(&mut self, query: Query) -> (Answer, f64);
    /// Edits one cell, and does all that is needed before the next query.
    fn set_wall(&mut self, cell: IVec2, is_wall: bool);
}

type SetUp = dyn Fn(&BenchMap) -> Box<dyn Pathfinder>;

pub struct Contender {
    pub name: String,
    /// Whether an illegal path is a fault of ours, which ends the run.
    pub is_ours: bool,
    /// Makes the pathfinder's own map from that of the benchmark.
    pub set_up: Box<SetUp>,
}
