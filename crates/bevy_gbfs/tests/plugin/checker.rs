//! Watching a crowd from outside, by its `Transform`s alone.

use std::collections::{HashMap, HashSet};

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, Log};

/// The cells that an agent covers.
pub fn body(game: &Game, agent: Entity) -> CellRect {
    let unit = game.world().get::<PathUnit>(agent).cloned().unwrap_or_default();
    let layout = game.map().layout();
    let corner = layout.world_to_point(game.position(agent)) - (unit.size() - 1) as f32 / 2.0;
    unit.footprint(layout.point_to_cell(corner).unwrap())
}

fn holders(game: &Game, agents: &[Entity]) -> HashMap<IVec2, Entity> {
    let mut holders = HashMap::new();
    for (cell, agent) in agents.iter().flat_map(|&agent| body(game, agent).cells().map(move |cell| (cell, agent))) {
        if let Some(other) = holders.insert(cell, agent) {
            let [one, other] = [agent, other].map(|agent| game.get::<Route>(agent));
            panic!("two agents share {cell}:\n{one:?}\n{other:?}");
        }
    }
    holders
}

impl Game {
    /// Runs a frame, and checks that no agent shares a cell, swaps cells with another, or enters a wall.
    ///
    /// It sees only a frame's ends, so in one of several steps, two that pass round each other can look swapped.
    pub fn update_apart(&mut self, agents: &[Entity]) {
        let before = holders(self, agents);
        let is_walled_in = |agent: &&Entity| body(self, **agent).cells().any(|cell| !self.map().is_open(cell));
        let walled_in: Vec<_> = agents.iter().filter(is_walled_in).copied().collect();
        self.update();
        let mut taken_over = HashSet::new();
        for (cell, agent) in holders(self, agents).into_iter().filter(|(cell, agent)| before.get(cell) != Some(agent)) {
            assert!(
                self.map().is_open(cell) || walled_in.contains(&agent),
                "{cell} is a wall: {:?}",
                self.get::<Route>(agent)
            );
            taken_over.extend(before.get(&cell).map(|&other| (agent, other)));
        }
        assert!(taken_over.iter().all(|&(agent, other)| !taken_over.contains(&(other, agent))), "two agents swap");
    }

    pub fn run_apart(&mut self, agents: &[Entity], frames: usize) {
        (0..frames).for_each(|_| self.update_apart(agents));
    }

    /// Runs until all that have an order have arrived, and returns the seconds that took.
    ///
    /// A failure shows the map, with `X` for an agent that is still on its way and `o` for any other.
    #[track_caller]
    pub fn until_all_arrive(&mut self, seconds: f32, agents: &[Entity]) -> f32 {
        let is_on_way =
            |game: &Game, agent| game.world().get::<PathState>(agent).is_some_and(|state| *state != PathState::Arrived);
        let began = self.seconds();
        while agents.iter().any(|&agent| is_on_way(self, agent)) {
            if self.seconds() - began > seconds {
                let holders = holders(self, agents);
                let symbol = |cell| match holders.get(&cell) {
                    Some(&agent) => ["o", "X"][usize::from(is_on_way(self, agent))],
                    None => ["#", "."][usize::from(self.map().is_open(cell))],
                };
                let symbols: Vec<_> = self.map().bounds().cells().map(symbol).collect();
                let rows: Vec<_> = symbols.chunks(self.map().size().x as usize).map(<[_]>::concat).collect();
                panic!("not all have arrived after {seconds} s:\n{}", rows.join("\n"));
            }
            self.update_apart(agents);
        }
        self.seconds() - began
    }

    /// How many events of all agents pass `is_wanted`.
    pub fn count_heard(&self, is_wanted: impl Fn(&Heard) -> bool) -> usize {
        self.world().resource::<Log>().0.iter().filter(|(_, heard)| is_wanted(heard)).count()
    }
}
