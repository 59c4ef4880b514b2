//! Our searches as contenders.

use gbfs_core::{ClassRules, Grid, IVec2, PathQuery, Search, TerrainKind, Tile, Unit, UnitClass};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
};

/// The plugin's default budget, which the guide gets for each ten edits.
const FRAME_BUDGET: u64 = 1_000_000;
const EDITS_A_FRAME: usize = 10;

struct Ours {
    grid: Grid,
    options: PathQuery,
}

/// Takes a search's name. With `, guide` after it, it has a guide. With `, class`, the map is made of kinds of terrain.
pub fn ours(name: &str) -> Contender {
    let (search, variant) = name.split_once(", ").unwrap_or((name, ""));
    let search: Search = search.parse().expect("the suites name real searches");
    let (has_guide, has_class) = (variant == "guide", variant == "class");
    let set_up = move |map: &BenchMap| -> Box<dyn Pathfinder> {
        let (mut grid, unit) =
            if has_class { as_class(&map.grid) } else { (copy(&map.grid), Unit::of_size(map.unit_size)) };
        grid.prepare_for(&unit).expect("the size is possible");
        if has_guide {
            build_guide_and_edit(&mut grid, map);
        }
        let options = PathQuery::new(IVec2::ZERO, IVec2::ZERO).with_search(search.clone()).with_unit(unit);
        Box::new(Ours { grid, options })
    };
    Contender { name: name.into(), is_ours: true, set_up: Box::new(set_up) }
}

/// Made anew, so that its time and memory count.
fn copy(source: &Grid) -> Grid {
    let mut grid =
        Grid::from_bounds(source.bounds(), |cell| source.tile(cell).unwrap_or(Tile::Wall)).expect("it is a map");
    source.hexes().inspect(|&hexes| grid.set_hexes(hexes));
    source.links().for_each(|link| grid.add_link(link).expect("it is a link of that map"));
    grid.with_diagonals(source.diagonals())
}

/// An empty map with a kind for each cost, and a class to which it is the same as `source`.
fn as_class(source: &Grid) -> (Grid, Unit) {
    let (mut grid, class) =
        (Grid::from_bounds(source.bounds(), |_| Tile::FLOOR).expect("it is a map"), UnitClass::new(0));
    let kind = |cell| TerrainKind(if let Some(Tile::Floor(cost)) = source.tile(cell) { cost } else { 0 });
    grid.set_kinds(source.bounds().cells().map(|cell| (cell, kind(cell)))).expect("the cells are on the map");
    let rules = (1..=u8::MAX).fold(ClassRules::new(), |rules, cost| rules.with_cost(TerrainKind(cost), cost));
    grid.set_class(class, rules.banning_other_kinds()).expect("the rules are sound");
    (grid.with_diagonals(source.diagonals()), Unit::of_class(class))
}

/// Builds the guide for the map as it was at first, and then makes its edits.
fn build_guide_and_edit(grid: &mut Grid, map: &BenchMap) {
    grid.set_tiles(map.history.iter().copied()).expect("the cells are on the map");
    grid.build_guide();
    for edits in map.history.chunks(EDITS_A_FRAME) {
        grid.set_tiles(edits.iter().filter_map(|&(cell, _)| Some((cell, map.grid.tile(cell)?)))).expect("the same");
        grid.advance_guide(FRAME_BUDGET);
    }
}

impl Pathfinder for Ours {
    fn find(&mut self, query: Query) -> (Answer, f64) {
        timed(|| match self.grid.search(&self.options.clone().with_start(query.start).with_goal(query.goal)) {
            Ok(path) => Answer { cells: Some(path.cells()), expanded: Some(path.work().expanded) },
            Err(error) => Answer { cells: None, expanded: Some(error.work().expanded) },
        })
    }

    fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        self.grid.set_tile(cell, if is_wall { Tile::Wall } else { Tile::FLOOR }).expect("the cell is on the map");
    }
}
