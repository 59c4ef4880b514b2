//! Our searches as contenders.

use gbfs_core::{Grid, IVec2, PathQuery, Search, Tile};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::Query,
    measure::timed,
};

struct Ours {
    grid: Grid,
    search: Search,
}

/// Takes a search's name, with `, guide` after it for one that has a guide.
pub fn ours(name: &str) -> Contender {
    let unguided = name.strip_suffix(", guide");
    let search: Search = unguided.unwrap_or(name).parse().expect("the suites name real searches");
    let has_guide = unguided.is_some();
    let set_up = move |source: &Grid| -> Box<dyn Pathfinder> {
        let tile = |cell| source.tile(cell).unwrap_or(Tile::Wall);
        let grid = Grid::from_fn(source.size().x, source.size().y, tile).expect("the size is that of a map");
        let mut grid = grid.with_diagonals(source.diagonals());
        if has_guide {
            grid.build_guide();
        }
        Box::new(Ours { grid, search: search.clone() })
    };
    Contender { name: name.into(), is_ours: true, set_up: Box::new(set_up) }
}

impl Pathfinder for Ours {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        timed(|| match self.grid.search(&PathQuery::new(query.start, query.goal).with_search(self.search.clone())) {
            Ok(path) => Answer { cells: Some(path.cells()), expanded: Some(path.work().expanded) },
            Err(error) => Answer { cells: None, expanded: Some(error.work().expanded) },
        })
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        self.grid.set_tile(cell, if is_wall { Tile::Wall } else { Tile::FLOOR }).expect("the cell is on the map");
    }
}
