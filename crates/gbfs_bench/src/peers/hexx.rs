//! A* of the `hexx` crate, on hexes with odd rows shifted.

use gbfs_core::{IVec2, UVec2};
use hexx::{Hex, HexOrientation, OffsetHexMode, algorithms::a_star};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
};

struct Hexx {
    /// Row by row. 0 is a wall.
    costs: Vec<u8>,
    size: UVec2,
}

pub fn hexx() -> Contender {
    let set_up = |map: &BenchMap| -> Box<dyn Pathfinder> {
        Box::new(Hexx {
            costs: map.grid.bounds().cells().map(|cell| map.entry_cost(cell)).collect(),
            size: map.grid.size(),
        })
    };
    Contender { name: "hexx A*".into(), is_ours: false, set_up: Box::new(set_up) }
}

fn cell_of(hex: Hex) -> IVec2 {
    hex.to_offset_coordinates(OffsetHexMode::Odd, HexOrientation::Pointy).into()
}

impl Hexx {
    fn index(&self, cell: IVec2) -> Option<usize> {
        cell.as_uvec2().cmplt(self.size).all().then(|| (cell.y * self.size.x as i32 + cell.x) as usize)
    }
}

impl Pathfinder for Hexx {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        let [start, goal] = [query.start, query.goal]
            .map(|cell| Hex::from_offset_coordinates(cell.into(), OffsetHexMode::Odd, HexOrientation::Pointy));
        let cost = |_, to| Some(u32::from(self.costs[self.index(cell_of(to))?])).filter(|&cost| cost > 0);
        let (path, time) = timed(|| a_star(start, goal, cost));
        (Answer { cells: path.map(|path| path.into_iter().map(cell_of).collect()), expanded: None }, time)
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        if let Some(index) = self.index(cell) {
            self.costs[index] = u8::from(!is_wall);
        }
    }
}
