//! Generated maps, and presets that teach.

use bevy::prelude::*;
use bevy_gbfs::{
    prelude::*,
    reference::{Heuristic, Reference},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    CELL,
    agent::Trip,
    crowd::CrowdSize,
    lane::{Contest, Playback},
    panel::Notice,
};

/// A map, with where to stand on it and what to say about it.
pub struct Scene {
    grid: Grid,
    start: IVec2,
    lesson: Option<Lesson>,
}

struct Lesson {
    goal: IVec2,
    contest: Contest,
    moral: &'static str,
}

impl From<Grid> for Scene {
    /// Starts in the biggest open part, toward its left.
    fn from(grid: Grid) -> Self {
        let mut sizes = std::collections::BTreeMap::<_, usize>::new();
        grid.bounds()
            .cells()
            .filter_map(|cell| grid.region(cell))
            .for_each(|region| *sizes.entry(region).or_default() += 1);
        let biggest = sizes.into_iter().max_by_key(|&(_, size)| size).map(|(region, _)| region);
        let ideal = grid.bounds().max() / ivec2(10, 2);
        let start = grid
            .bounds()
            .cells()
            .filter(|&cell| grid.region(cell) == biggest)
            .min_by_key(|cell| cell.distance_squared(ideal));
        Self { start: start.unwrap_or(ideal), grid, lesson: None }
    }
}

impl Command for Scene {
    type Out = ();

    fn apply(self, world: &mut World) {
        let rule = world.get_resource::<GridMap>().map_or(Diagonals::Strict, |map| map.diagonals());
        world.insert_resource(GridMap::from(self.grid).with_diagonals(rule).with_layout(GridLayout::xy(CELL)));
        world.insert_resource(Trip::new(self.start, self.lesson.as_ref().map(|lesson| lesson.goal)));
        world.insert_resource(Notice(self.lesson.as_ref().map_or("", |lesson| lesson.moral).into()));
        if let Some(lesson) = self.lesson {
            world.insert_resource(lesson.contest);
            world.insert_resource(Playback::animated());
            world.insert_resource(CrowdSize(0));
        }
    }
}

#[derive(Resource, Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub width: u32,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { seed: 1, width: 37 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Generator {
    Scatter,
    Rooms,
    Caves,
    Maze,
}

impl Generator {
    pub const ALL: [Self; 4] = [Self::Scatter, Self::Rooms, Self::Caves, Self::Maze];

    pub fn scene(self, recipe: Recipe) -> Scene {
        // Odd sides, so that a maze has a wall all round.
        let mut grid =
            Grid::new(recipe.width | 1, (recipe.width * 2 / 3) | 1).expect("the panel offers only possible sizes");
        let rng = &mut StdRng::seed_from_u64(recipe.seed);
        let walls = match self {
            Self::Scatter => scatter(grid.bounds(), rng),
            Self::Rooms => rooms(grid.bounds(), rng),
            Self::Caves => caves(grid.bounds(), rng),
            Self::Maze => maze(grid.bounds(), rng),
        };
        let bounds = grid.bounds();
        let edits = walls.into_iter().filter(|&cell| bounds.contains(cell)).map(|cell| (cell, Tile::Wall));
        grid.set_tiles(edits).expect("the cells are on the map");
        grid.into()
    }
}

fn scatter(bounds: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let shapes = [(0, 0), (1, 1), (1, 0), (3, 0), (0, 3), (0, 5), (2, 1)].map(IVec2::from);
    let mut rock =
        |cell| rng.random_bool(0.055).then(|| CellRect::new(cell, cell + shapes[rng.random_range(0..shapes.len())]));
    bounds.cells().filter_map(&mut rock).flat_map(CellRect::cells).collect()
}

/// Splits the area with a wall that has a door, and then both halves.
fn rooms(area: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let span = area.max() - area.min();
    let (across, along) = if span.x > span.y { (IVec2::X, IVec2::Y) } else { (IVec2::Y, IVec2::X) };
    if span.dot(across) < 10 {
        return Vec::new();
    }
    let first = area.min() + across * rng.random_range(4..=span.dot(across) - 4);
    let last = first + along * span;
    let doors = [(); 2].map(|()| first + along * rng.random_range(0..span.dot(along)));
    let is_door =
        |cell| doors.iter().take(1 + span.dot(along) as usize / 12).any(|&door| cell == door || cell == door + along);
    let halves = [CellRect::new(area.min(), last - across), CellRect::new(first + across, area.max())];
    let own = CellRect::new(first, last).cells().filter(|&cell| !is_door(cell));
    own.chain(halves.into_iter().flat_map(|half| rooms(half, rng))).collect()
}

/// Noise, smoothed by letting each cell follow the majority around it.
fn caves(bounds: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let index = |cell: IVec2| (cell.y * (bounds.max().x + 1) + cell.x) as usize;
    let mut rock: Vec<_> = bounds.cells().map(|_| rng.random_bool(0.43)).collect();
    for _ in 0..4 {
        let rocks_around = |cell| {
            CellRect::new(cell - 1, cell + 1)
                .cells()
                .filter(|&near| !bounds.contains(near) || rock[index(near)])
                .count()
        };
        rock = bounds.cells().map(|cell: IVec2| rocks_around(cell) >= 5).collect();
    }
    bounds.cells().filter(|&cell| rock[index(cell)]).collect()
}

/// A depth-first dig between the cells with odd coordinates.
fn maze(bounds: CellRect, rng: &mut StdRng) -> Vec<IVec2> {
    let (mut dug, mut trail) = (std::collections::HashSet::from([IVec2::ONE]), vec![IVec2::ONE]);
    while let Some(&cell) = trail.last() {
        let is_fresh = |step: &IVec2| bounds.contains(cell + 2 * step) && !dug.contains(&(cell + 2 * step));
        let steps: Vec<_> = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().filter(is_fresh).collect();
        if let Some(step) = steps.choose(rng) {
            dug.extend([cell + step, cell + 2 * step]);
            trail.push(cell + 2 * step);
        } else {
            trail.pop();
        }
    }
    bounds.cells().filter(|cell| !dug.contains(cell)).collect()
}

#[derive(Clone, Copy)]
pub enum Preset {
    GreedyTrap,
    DeadEnd,
    Swamp,
}

impl Preset {
    pub const NAMED: [(&str, Self); 3] =
        [("Greedy trap", Self::GreedyTrap), ("Dead end", Self::DeadEnd), ("Swamp", Self::Swamp)];

    pub fn scene(self) -> Scene {
        let (art, [start, goal], searches, moral) = match self {
            Self::GreedyTrap => (
                include_str!("../../assets/maps/trap.txt"),
                [(1, 4), (26, 8)],
                [Reference::PlainGreedy(Heuristic::Octile).into(), Reference::AStar(Heuristic::Octile).into()],
                "Greedy takes the opening that looks nearest, and never regrets it. A* does more work, and finds the short way.",
            ),
            Self::DeadEnd => (
                include_str!("../../assets/maps/dead-end.txt"),
                [(2, 4), (17, 4)],
                [Reference::Walk(Heuristic::Manhattan).into(), Reference::PlainGreedy(Heuristic::Manhattan).into()],
                "The classic walk forgets the cells that it passed over, and gets stuck. Greedy best-first search remembers them.",
            ),
            Self::Swamp => (
                include_str!("../../assets/maps/swamp.txt"),
                [(2, 8), (26, 8)],
                [Reference::PlainGreedy(Heuristic::Octile).into(), Search::Auto],
                "Greedy looks only at distance, and wades through. Auto sees that costs differ, and goes round.",
            ),
        };
        let [first, second] = searches;
        let lesson = Lesson { goal: goal.into(), contest: Contest { first, second: Some(second) }, moral };
        Scene { grid: Grid::from_ascii(art).expect("the presets are sound"), start: start.into(), lesson: Some(lesson) }
    }
}
