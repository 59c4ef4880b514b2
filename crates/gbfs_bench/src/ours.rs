//! Our searches as contenders.

use std::time::Duration;

use gbfs_core::{
    AgentId, AgentSettings, ClassRules, Grid, GuideState, IVec2, Mask, Order, OrderOptions, Overlay, PathQuery, Search,
    Simulation, TerrainKind, Tile, Unit, UnitClass,
};

use crate::{
    contender::{Answer, Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::timed,
    terrain::{Feature, THREAT},
};

const ORDERS_A_FRAME: usize = 8;
const EDITS_A_FRAME: usize = 10;
const FRAMES_AFTER_EDITS: usize = 30;

/// If this many orders have not paid for a guide, the map goes without.
const MOST_ORDERS: usize = 20_000;

struct Ours {
    grid: Grid,
    options: PathQuery,
    warms_up: bool,
}

/// Takes a search's name. With `, cold` after it, it is measured before any warm-up, and so with no guide.
pub fn ours(name: &str) -> Contender {
    let search = name.strip_suffix(", cold").unwrap_or(name);
    let (warms_up, search): (_, Search) = (search == name, search.parse().expect("the suites name real searches"));
    let warms_up = warms_up && !matches!(search, Search::Reference(_));
    let set_up = move |map: &BenchMap| -> Box<dyn Pathfinder> {
        let (mut grid, unit) = own_map(map).expect("the benchmark's maps are sound");
        grid.prepare_for(&unit).expect("the size is possible");
        let options = PathQuery::new(IVec2::ZERO, IVec2::ZERO).with_search(search.clone()).with_unit(unit);
        Box::new(Ours { grid, options, warms_up })
    };
    Contender { name: name.into(), is_ours: true, set_up: Box::new(set_up) }
}

/// A map and a unit to which that is as `map` says. It is made anew, so that its time and memory count.
fn own_map(map: &BenchMap) -> Result<(Grid, Unit), gbfs_core::GridError> {
    let (source, class, has) =
        (&map.grid, UnitClass::new(0).with_size(map.unit_size), |feature| map.features.contains(&feature));
    let tile = |cell| match source.tile(cell) {
        Some(Tile::Floor(cost)) if map.door != Some(cell) => {
            Tile::Floor(cost - THREAT * u8::from(map.threatened.contains(&cell)))
        }
        _ => Tile::Wall,
    };
    // With a class, the map is all floor, and has a kind of terrain for each cost.
    let mut grid =
        Grid::from_bounds(source.bounds(), |cell| if has(Feature::Class) { Tile::FLOOR } else { tile(cell) })?;
    source.hexes().inspect(|&hexes| grid.set_hexes(hexes));
    grid.set_diagonals(source.diagonals());
    source.links().try_for_each(|link| grid.add_link(link))?;
    source.barriers().try_for_each(|barrier| grid.add_barrier(barrier))?;
    if has(Feature::Class) {
        let kind = |cell| TerrainKind(if let Tile::Floor(cost) = tile(cell) { cost } else { 0 });
        grid.set_kinds(source.bounds().cells().map(|cell| (cell, kind(cell))))?;
        let rules = (1..=u8::MAX).fold(ClassRules::new(), |rules, cost| rules.with_cost(TerrainKind(cost), cost));
        grid.set_class(class, rules.banning_other_kinds())?;
    }
    let mut mask = Mask::new();
    if let Some((door, Tile::Floor(cost))) = map.door.and_then(|door| Some((door, source.tile(door)?))) {
        // A wall keeps the cost beneath it.
        let beneath = cost - THREAT * u8::from(map.threatened.contains(&door));
        grid.set_tiles([(door, Tile::Floor(beneath)), (door, Tile::Wall)])?;
        mask = mask.with_opened([door]);
    }
    if has(Feature::Threat) {
        grid.set_overlay(class, map.threatened.iter().map(|&cell| (cell, Overlay::ExtraCost(THREAT))))?;
    } else {
        mask = mask.with_extra_cost(map.threatened.iter().copied(), THREAT);
    }
    let unit = if grid.class_rules(class).is_some() { Unit::of_class(class) } else { Unit::of_size(map.unit_size) };
    Ok((grid, unit.with_mask(mask)))
}

/// A simulation with default settings, in which a few agents get new orders in each frame.
struct Game<'a> {
    simulation: Simulation,
    agents: Vec<AgentId>,
    queries: &'a [Query],
    orders: usize,
}

/// Plays until a plain unit has a guide, and returns how many orders that took.
pub fn warm_up(grid: &mut Grid, queries: &[Query]) -> Option<usize> {
    Game::new(queries, &Unit::default()).earn_guide(grid, &Unit::default(), &Search::Auto)
}

impl<'a> Game<'a> {
    fn new(queries: &'a [Query], unit: &Unit) -> Self {
        let (mut simulation, settings) =
            (Simulation::default(), AgentSettings { unit: Some(unit.clone()), ..Default::default() });
        let agents = (0..ORDERS_A_FRAME).map_while(|_| simulation.add(IVec2::ZERO, settings.clone()).ok()).collect();
        Self { simulation, agents, queries, orders: 0 }
    }

    fn earn_guide(&mut self, grid: &mut Grid, unit: &Unit, search: &Search) -> Option<usize> {
        while grid.guide_state_for(unit) != GuideState::Fresh && self.orders < MOST_ORDERS {
            self.play_frame(grid, search);
        }
        Some(self.orders).filter(|_| grid.guide_state_for(unit) == GuideState::Fresh)
    }

    fn play_frame(&mut self, grid: &mut Grid, search: &Search) {
        for &agent in &self.agents {
            if self.simulation.state(agent) != gbfs_core::AgentState::Pending {
                // A stride that shares no factor with their number mixes short queries with long ones.
                let query = self.queries[self.orders * 7919 % self.queries.len()];
                let options = OrderOptions { search: search.clone(), ..Default::default() };
                self.simulation.stop(agent);
                self.simulation.set_position(agent, query.start);
                self.simulation.order(agent, Order::to(query.goal).with_options(options));
                self.orders += 1;
            }
        }
        self.simulation.advance([&mut *grid], Duration::from_secs(1) / 60);
        self.simulation.take_events().for_each(drop);
    }
}

impl Pathfinder for Ours {
    /// It plays on the map as that was at first until there is a guide, and then while the map's edits are made.
    fn warm_up(&mut self, map: &BenchMap) -> Option<usize> {
        let (grid, unit, search) = (&mut self.grid, self.options.unit(), self.options.search());
        let mut game = self.warms_up.then(|| Game::new(&map.queries, unit))?;
        let edits: Vec<_> = map.history.iter().filter_map(|&(cell, _)| Some((cell, grid.tile(cell)?))).collect();
        grid.set_tiles(map.history.iter().copied()).expect("the cells are on the map");
        let orders = game.earn_guide(grid, unit, search);
        for edits in edits.chunks(EDITS_A_FRAME) {
            grid.set_tiles(edits.iter().copied()).expect("the same");
            game.play_frame(grid, search);
        }
        // The queries are timed on a grid that stands still, which must not be caught in the middle of a repair.
        (0..FRAMES_AFTER_EDITS).take_while(|_| !edits.is_empty()).for_each(|_| game.play_frame(grid, search));
        orders
    }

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
