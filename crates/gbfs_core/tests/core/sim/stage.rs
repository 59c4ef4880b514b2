//! A simulation with its grids, watched from outside in every frame.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use gbfs_core::{
    AgentEvent, AgentId, AgentSettings, AgentState, AtRest, CellRect, Formation, Grid, Group, IVec2, MapId, Movement,
    Order, OrderOptions, Position, Simulation, Tile, TrafficRules, Unit,
};

/// Four cells a second, through others.
pub fn walker() -> AgentSettings {
    AgentSettings { movement: Some(Movement::at_speed(4.0)), ..Default::default() }
}

pub fn yielder() -> AgentSettings {
    AgentSettings { avoidance: Some(TrafficRules::default()), ..walker() }
}

pub fn firm() -> AgentSettings {
    AgentSettings { avoidance: Some(TrafficRules { at_rest: AtRest::Stands, ..Default::default() }), ..walker() }
}

pub fn sized(size: u32, speed: f32) -> AgentSettings {
    AgentSettings { unit: Some(Unit::of_size(size)), movement: Some(Movement::at_speed(speed)), ..yielder() }
}

pub fn to(x: i32, y: i32) -> Order {
    Order::to(IVec2::new(x, y))
}

pub fn with(order: Order, change: impl FnOnce(&mut OrderOptions)) -> Order {
    let mut options = OrderOptions::clone(&order.options);
    change(&mut options);
    order.with_options(options)
}

pub fn walled(width: u32, height: u32, is_wall: impl Fn(IVec2) -> bool) -> Grid {
    Grid::from_fn(width, height, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap()
}

#[derive(Clone)]
pub struct Stage {
    pub grids: Vec<Grid>,
    pub sim: Simulation,
    /// A thirty-second of a second, unless a test sets another.
    pub frame: Duration,
    pub elapsed: Duration,
    pub events: Vec<(AgentId, AgentEvent)>,
}

impl Stage {
    /// From rows split by `/`, with strict diagonals.
    pub fn new(rows: &str) -> Self {
        Self::on(Grid::from_ascii(&rows.replace('/', "\n")).unwrap())
    }

    pub fn on(grid: Grid) -> Self {
        let (sim, frame) = (Simulation::default(), Duration::from_secs(1) / 32);
        Self { grids: vec![grid], sim, frame, elapsed: Duration::ZERO, events: Vec::new() }
    }

    pub fn add(&mut self, cell: impl Into<IVec2>, settings: AgentSettings) -> AgentId {
        self.sim.add(cell.into(), settings).unwrap()
    }

    pub fn send(&mut self, cell: impl Into<IVec2>, settings: AgentSettings, order: impl Into<Order>) -> AgentId {
        let agent = self.add(cell, settings);
        self.sim.order(agent, order);
        agent
    }

    /// One agent on each cell of a rectangle.
    pub fn block(&mut self, min: (i32, i32), max: (i32, i32), settings: AgentSettings) -> Vec<AgentId> {
        CellRect::new(min.into(), max.into()).cells().map(|cell| self.add(cell, settings.clone())).collect()
    }

    pub fn order_all(&mut self, agents: &[AgentId], order: impl Into<Order>) {
        let order = order.into();
        agents.iter().for_each(|&agent| self.sim.order(agent, order.clone()));
    }

    pub fn order_group(&mut self, agents: &[AgentId], formation: Formation, order: impl Into<Order>) {
        let group = Some(Group::of(agents.iter().copied(), formation));
        self.order_all(agents, with(order.into(), |options| (options.group, options.snap) = (group, true)));
    }

    /// The grids and the simulation, as a new process would read them from a file.
    #[cfg(feature = "serde")]
    pub fn saved_and_loaded(&self) -> (Vec<Grid>, Simulation) {
        serde_json::from_str(&serde_json::to_string(&(&self.grids, &self.sim)).unwrap()).unwrap()
    }

    pub fn position(&self, agent: AgentId) -> Position {
        self.sim.position(agent).unwrap()
    }

    pub fn cell(&self, agent: AgentId) -> IVec2 {
        self.position(agent).cell
    }

    pub fn seconds(&self) -> f32 {
        self.elapsed.as_secs_f32()
    }

    /// Who covers which cell, of those with avoidance that squeeze past nobody.
    fn holders(&self) -> HashMap<(MapId, IVec2), AgentId> {
        let avoids = |&agent: &AgentId| {
            self.sim.agent_settings(agent).unwrap().avoidance.is_some_and(|rules| rules.layers.friends() == 0)
        };
        let mut holders = HashMap::new();
        for agent in self.sim.agents().filter(avoids) {
            let Position { map, cell, .. } = self.position(agent);
            let (grid, anchor) = (&self.grids[usize::from(map.0)], cell);
            let on_map = |cell: IVec2| grid.cell_at(grid.position_of(anchor) + (cell - anchor).extend(0));
            for cell in
                self.sim.unit(agent).unwrap().footprint(anchor).cells().map(on_map).filter(|&cell| grid.contains(cell))
            {
                assert_eq!(holders.insert((map, cell), agent), None, "{agent:?} shares {cell}:\n{}", self.picture());
            }
        }
        holders
    }

    /// Plays a frame with no check.
    pub fn advance(&mut self) {
        self.sim.advance(&mut self.grids, self.frame);
        self.events.extend(self.sim.take_events());
        self.elapsed += self.frame;
    }

    /// Plays a frame, and checks that no two agents share or swap cells.
    pub fn tick(&mut self) {
        let before = self.holders();
        self.advance();
        let taken_over = self.holders().into_iter().filter_map(|(cell, agent)| Some((agent, *before.get(&cell)?)));
        let taken_over: HashSet<_> = taken_over.filter(|(agent, other)| agent != other).collect();
        let swap = taken_over.iter().find(|&&(agent, other)| taken_over.contains(&(other, agent)));
        assert!(swap.is_none(), "{swap:?} swap cells:\n{}", self.picture());
    }

    pub fn run(&mut self, seconds: f32) {
        let end = self.seconds() + seconds;
        self.until(seconds + 1.0, |stage| stage.seconds() >= end);
    }

    /// Runs until `is_done`, and returns the seconds that took. Fails if it takes more than `seconds`.
    #[track_caller]
    pub fn until(&mut self, seconds: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        let began = self.seconds();
        while !is_done(self) {
            assert!(self.seconds() - began <= seconds, "it is not done after {seconds} s:\n{}", self.picture());
            self.tick();
        }
        self.seconds() - began
    }

    pub fn is_underway(&self, agent: AgentId) -> bool {
        !matches!(self.sim.state(agent), AgentState::Idle | AgentState::Arrived)
    }

    #[track_caller]
    pub fn until_all_arrive(&mut self, seconds: f32) -> f32 {
        self.until(seconds, |stage| !stage.sim.agents().any(|agent| stage.is_underway(agent)))
    }

    /// Runs until nobody has moved for five seconds, and returns the seconds until the last move.
    #[track_caller]
    pub fn until_rest(&mut self, seconds: f32) -> f32 {
        let (mut last, mut since) = (Vec::new(), 0.0);
        let all = self.until(seconds + 5.0, |stage| {
            let positions: Vec<_> = stage.sim.agents().map(|agent| stage.position(agent)).collect();
            if std::mem::replace(&mut last, positions) != last {
                since = stage.seconds();
            }
            stage.seconds() - since >= 5.0
        });
        all - 5.0
    }

    pub fn count(&self, agent: AgentId, is_wanted: impl Fn(&AgentEvent) -> bool) -> usize {
        self.events.iter().filter(|(own, event)| *own == agent && is_wanted(event)).count()
    }

    /// The maps, with `X` for an agent that is on its way, `B` if that is blocked, and `o` for any other.
    pub fn picture(&self) -> String {
        let mut marks = HashMap::new();
        for agent in self.sim.agents() {
            let Position { map, cell, .. } = self.position(agent);
            let mark = if self.sim.blocked_by(agent).is_some() {
                'B'
            } else {
                ['o', 'X'][usize::from(self.is_underway(agent))]
            };
            marks.extend(self.sim.unit(agent).unwrap().footprint(cell).cells().map(|cell| ((map.0, cell), mark)));
        }
        let mut picture = String::new();
        for (grid, map) in self.grids.iter().zip(0..) {
            for cell in grid.bounds().cells() {
                picture.push(marks.get(&(map, cell)).copied().unwrap_or(if grid.is_open(cell) { '.' } else { '#' }));
                picture.extend((cell.x == grid.bounds().max().x).then_some('\n'));
            }
        }
        picture
    }
}
