//! Agents that move by turns, watched by a checker that knows only the naive model.

use std::collections::{HashMap, HashSet};

use gbfs_core::{
    AtRest, CellRect, Diagonals, Failure, Formation, Grid, IVec2, Refusal, Step, Tile, Traffic, TrafficId,
    TrafficLayers, Travel, Unit, ivec2,
};
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};

use crate::{
    grid,
    hexes::LAYOUTS,
    model::{Model, Mover},
    random::{self, for_seeds},
};

#[derive(Default)]
struct Crowd {
    traffic: Traffic,
    agents: Vec<(TrafficId, Mover)>,
}

impl Crowd {
    fn add(&mut self, anchor: IVec2, size: i32, at_rest: AtRest) -> TrafficId {
        let mover = Mover { size, ..Mover::plain() };
        let agent = self.traffic.add(anchor, mover.unit(), at_rest, TrafficLayers::default());
        self.agents.push((agent, mover));
        agent
    }

    fn holders(&self) -> HashMap<IVec2, TrafficId> {
        let mut holders = HashMap::new();
        for (agent, mover) in &self.agents {
            for cell in mover.covers(self.traffic.cell(*agent).unwrap()) {
                assert_eq!(holders.insert(cell, *agent), None, "{agent:?} shares {cell}");
            }
        }
        holders
    }

    /// Takes a turn, and checks that no two agents share or swap cells.
    fn turn(&mut self, grid: &Grid) -> Vec<(TrafficId, Step)> {
        let before = self.holders();
        let steps = self.traffic.take_turn(grid);
        let taken_over = self.holders().into_iter().filter_map(|(cell, agent)| Some((agent, *before.get(&cell)?)));
        let taken_over: HashSet<_> = taken_over.filter(|(agent, other)| agent != other).collect();
        assert!(taken_over.iter().all(|&(agent, other)| !taken_over.contains(&(other, agent))), "a swap");
        let midpoints: Vec<_> = steps
            .iter()
            .filter(|(_, step)| step.travel == Travel::Walk)
            .map(|(agent, step)| step.from + step.to + self.mover(*agent).size)
            .collect();
        assert_eq!(midpoints.iter().collect::<HashSet<_>>().len(), midpoints.len(), "two steps cross");
        steps
    }

    fn mover(&self, agent: TrafficId) -> &Mover {
        &self.agents.iter().find(|(other, _)| *other == agent).unwrap().1
    }

    /// Returns how many turns it took until all had arrived.
    #[track_caller]
    fn run(&mut self, grid: &Grid, most_turns: usize) -> usize {
        for turn in 0..most_turns {
            if !self.agents.iter().any(|(agent, _)| self.traffic.is_underway(*agent)) {
                return turn;
            }
            self.turn(grid);
        }
        let holders = self.holders();
        let symbol = |cell| match holders.get(&cell) {
            Some(&agent) => ["o", "X"][usize::from(self.traffic.is_underway(agent))],
            None => ["#", "."][usize::from(grid.is_open(cell))],
        };
        let symbols: Vec<_> = grid.bounds().cells().map(symbol).collect();
        panic!(
            "not all arrive:\n{}",
            symbols.chunks(grid.size().x as usize).map(<[_]>::concat).collect::<Vec<_>>().join("\n")
        );
    }
}

/// Anchors at which movers of these sizes fit side by side, in a random order.
fn spread(rng: &mut StdRng, model: &Model, sizes: &[i32], is_wanted: impl Fn(IVec2) -> bool) -> Vec<Option<IVec2>> {
    let mut cells: Vec<_> = model.cells().filter(|&cell| is_wanted(cell)).collect();
    cells.shuffle(rng);
    let mut taken = HashSet::new();
    let place = |&size: &i32| {
        let mover = Mover { size, ..Mover::plain() };
        let is_free =
            |anchor: &&IVec2| model.fits(&mover, **anchor) && mover.covers(**anchor).all(|cell| !taken.contains(&cell));
        let anchor = *cells.iter().find(is_free)?;
        taken.extend(mover.covers(anchor));
        Some(anchor)
    };
    sizes.iter().map(place).collect()
}

#[test]
fn every_step_is_legal_and_no_cell_is_shared_under_edits() {
    for_seeds(120, |rng| {
        let mut model = if rng.random() { random::model(rng) } else { random::rich_model(rng) };
        let biggest = if model.hexes.is_some() { 1 } else { 3 };
        let (mut grid, mut crowd) = (model.to_grid(), Crowd::default());
        let sizes: Vec<_> =
            (0..rng.random_range(2..40)).map(|_| [1, 1, 1, 2, 3][rng.random_range(0..5)].min(biggest)).collect();
        let mut idle = HashSet::new();
        for (anchor, size) in spread(rng, &model, &sizes, |_| true).into_iter().zip(sizes) {
            let at_rest = if rng.random() { AtRest::Yields } else { AtRest::Stands };
            idle.extend(anchor.map(|anchor| crowd.add(anchor, size, at_rest)).filter(|_| at_rest == AtRest::Stands));
        }
        for _ in 0..80 {
            if rng.random_bool(0.3) {
                random::edit(rng, &mut model, &mut grid);
            }
            for (agent, mover) in crowd.agents.iter().filter(|_| rng.random_bool(0.1)).collect::<Vec<_>>() {
                _ = crowd.traffic.send(&grid, *agent, random::goal(rng, &model, mover));
            }
            let standing: Vec<_> = idle.iter().copied().filter(|&agent| !crowd.traffic.is_underway(agent)).collect();
            for (agent, step) in crowd.turn(&grid) {
                let price = if step.travel == Travel::Link { Model::link } else { Model::step };
                let mover = crowd.mover(agent);
                let is_legal = price(&model, mover, step.from, step.to).is_some();
                assert!(is_legal || model.lets_out(mover, step.from, step.to), "{step:?}");
                assert!(!standing.contains(&agent) || !model.fits(mover, step.from), "{agent:?} was moved");
            }
        }
    });
}

/// There is room to pass: a third of the floor at most is taken, and the map has junctions.
#[test]
fn every_yielding_crowd_with_room_to_pass_gets_there() {
    for_seeds(100, |rng| {
        let (mut model, mover) = (random::model(rng), Mover::plain());
        let start = random::likely_open(rng, &model, &mover);
        if rng.random_bool(0.25) {
            (model.hexes, model.rule, model.diagonal) =
                (Some(LAYOUTS[rng.random_range(0..4)]), Diagonals::Strict, 3363);
        }
        let floor = model.costs_from(&mover, start);
        let roomy = floor.keys().filter(|&&cell| model.fits(&Mover { size: 2, ..Mover::plain() }, cell)).count();
        let sizes = vec![1; roomy / 3];
        let [starts, goals] = [(); 2].map(|()| spread(rng, &model, &sizes, |cell| floor.contains_key(&cell)));
        let (grid, mut crowd) = (model.to_grid(), Crowd::default());
        for (start, goal) in starts.into_iter().flatten().zip(goals.into_iter().flatten()) {
            let agent = crowd.add(start, 1, AtRest::Yields);
            _ = crowd.traffic.send(&grid, agent, goal);
        }
        crowd.run(&grid, 3000);
    });
}

#[test]
fn mixed_sizes_get_through_a_gap_head_on() {
    for_seeds(4, |rng| {
        let mut model = random::model(rng);
        (model.size, model.rule) = (ivec2(61, 30), if rng.random() { Diagonals::Strict } else { Diagonals::Never });
        model.costs = model.cells().map(|cell| (cell, 1)).collect();
        model.walls = model.cells().filter(|cell| cell.x == 30 && !(12..18).contains(&cell.y)).collect();
        let (grid, mut crowd) = (model.to_grid(), Crowd::default());
        let sizes: Vec<_> = [3, 2, 1].into_iter().flat_map(|size| vec![size; 15]).collect();
        let sides = [|cell: IVec2| cell.x < 24, |cell: IVec2| cell.x > 34];
        for [from, to] in [sides, [sides[1], sides[0]]] {
            let (starts, goals) = (spread(rng, &model, &sizes, from), spread(rng, &model, &sizes, to));
            for ((start, goal), &size) in starts.into_iter().zip(goals).zip(&sizes) {
                let agent = crowd.add(start.unwrap(), size, AtRest::Yields);
                crowd.traffic.send(&grid, agent, goal.unwrap()).unwrap();
            }
        }
        crowd.run(&grid, 1500);
    });
}

#[test]
fn two_agents_change_places_in_a_dead_end() {
    let (grid, mut crowd) = (grid("..@@@@/......"), Crowd::default());
    let cells = [ivec2(4, 1), ivec2(5, 1)];
    let agents = cells.map(|cell| crowd.add(cell, 1, AtRest::Yields));
    crowd.traffic.send(&grid, agents[0], cells[1]).unwrap();
    crowd.traffic.send(&grid, agents[1], cells[0]).unwrap();
    (0..20).for_each(|_| drop(crowd.turn(&grid)));
    assert_eq!(agents.map(|agent| crowd.traffic.cell(agent).unwrap()), [cells[1], cells[0]]);
}

#[test]
fn a_queue_moves_nose_to_tail() {
    let (grid, mut crowd) = (grid(".........."), Crowd::default());
    for x in 0..4 {
        let agent = crowd.add(ivec2(x, 0), 1, AtRest::Stands);
        crowd.traffic.send(&grid, agent, ivec2(x + 6, 0)).unwrap();
    }
    assert_eq!(crowd.run(&grid, 20), 6);
}

#[test]
fn agents_on_other_layers_pass_through() {
    let (grid, mut traffic) = (grid("..."), Traffic::default());
    traffic.add(IVec2::X, Unit::default(), AtRest::Stands, TrafficLayers::new(1, 1));
    let bird = traffic.add(IVec2::ZERO, Unit::default(), AtRest::Stands, TrafficLayers::new(2, 2));
    traffic.send(&grid, bird, ivec2(2, 0)).unwrap();
    (0..2).for_each(|_| drop(traffic.take_turn(&grid)));
    assert_eq!(traffic.cell(bird), Some(ivec2(2, 0)));
    assert!(traffic.remove(bird) && traffic.cell(bird).is_none() && traffic.send(&grid, bird, IVec2::X).is_err());
}

#[test]
fn a_crowd_sent_to_one_cell_packs_round_it() {
    for (rule, at_rest) in [Diagonals::Strict, Diagonals::Never]
        .into_iter()
        .flat_map(|rule| [(rule, AtRest::Stands), (rule, AtRest::Yields)])
    {
        let tile = |cell: IVec2| if cell.x == 30 && !(17..23).contains(&cell.y) { Tile::Wall } else { Tile::FLOOR };
        let (grid, goal) = (Grid::from_fn(70, 40, tile).unwrap().with_diagonals(rule), ivec2(50, 20));
        let mut crowd = Crowd::default();
        for cell in CellRect::new(ivec2(2, 10), ivec2(16, 29)).cells() {
            let agent = crowd.add(cell, 1, at_rest);
            crowd.traffic.send(&grid, agent, goal).unwrap();
        }
        crowd.run(&grid, 250);
        (0..30).for_each(|_| drop(crowd.turn(&grid)));
        // A disc of 300 cells has a radius of 10, and a diamond of 12.
        let farthest = crowd.holders().keys().map(|cell| cell.distance_squared(goal)).max().unwrap();
        assert!(farthest <= 14 * 14, "{farthest} under {rule}");
    }
}

#[test]
fn an_agent_that_insists_on_a_taken_cell_says_who_is_there() {
    let (grid, mut crowd) = (grid("..../...."), Crowd::default());
    let [guard, agent] = [ivec2(3, 0), IVec2::ZERO].map(|cell| crowd.add(cell, 1, AtRest::Stands));
    crowd.traffic.send_exactly(&grid, agent, ivec2(3, 0)).unwrap();
    (0..20).for_each(|_| drop(crowd.turn(&grid)));
    assert_eq!(crowd.traffic.blocked_by(agent), Some(guard));
    crowd.traffic.remove(crowd.agents.remove(0).0);
    crowd.run(&grid, 5);
    assert_eq!((crowd.traffic.cell(agent), crowd.traffic.blocked_by(agent)), (Some(ivec2(3, 0)), None));
}

#[test]
fn a_formation_refuses_what_it_cannot_place() {
    let (grid, member) = (grid("..@."), (IVec2::ZERO, Unit::default()));
    let form = |count, goal| grid.form_up(&vec![member.clone(); count], goal, Formation::Box);
    assert_eq!(form(1025, IVec2::X), Err(Refusal::GroupSize(1025).into()));
    assert_eq!(form(1, ivec2(4, 0)), Err(Failure::OutOfBounds));
    assert_eq!(form(3, IVec2::X).unwrap().iter().flatten().count(), 2);
}
