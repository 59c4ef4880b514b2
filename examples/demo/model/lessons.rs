//! Scenes that teach. Each sets everything, and its text is shown only while nothing is changed.

use std::sync::LazyLock;

use bevy::prelude::*;
use bevy_gbfs::{PathError, prelude::*};

use super::{
    scene::{Scene, Setup},
    searches::{A_STAR, PLAIN_GREEDY, WALK},
};

pub struct Lesson {
    pub name: &'static str,
    /// `tests/examples` holds each claim in it to the figures.
    pub text: &'static str,
    pub scene: Scene,
    /// Of each of its searches.
    pub figures: Vec<Figures>,
}

#[derive(Clone, Copy, Debug)]
pub struct Figures {
    pub expanded: u64,
    /// `None` if it found no path.
    pub cost: Option<Cost>,
}

impl From<&Result<Path, PathError>> for Figures {
    fn from(outcome: &Result<Path, PathError>) -> Self {
        let expanded = outcome.as_ref().map_or_else(PathError::work, Path::work).expanded;
        Self { expanded, cost: outcome.as_ref().ok().map(Path::cost) }
    }
}

impl Lesson {
    fn new(name: &'static str, art: &str, setup: Setup, text: &'static str) -> Self {
        let mut grid = Grid::from_ascii(art).expect("the lessons' maps are sound");
        if setup.guide {
            grid.build_guide();
        }
        let query = PathQuery::new(setup.start, setup.goal.unwrap_or_default());
        let searches = std::iter::once(&setup.searches.0).chain(&setup.searches.1);
        let figures =
            searches.map(|search| Figures::from(&grid.search(&query.clone().with_search(search.clone())))).collect();
        Self { name, text, scene: Scene { grid, setup }, figures }
    }

    /// The lesson that a scene is, if it is one.
    pub fn of(scene: &Scene) -> Option<&'static Self> {
        COURSE
            .iter()
            .chain(&*CONTESTS)
            .find(|lesson| lesson.scene.setup == scene.setup && lesson.scene.grid == scene.grid)
    }
}

fn trip([start, goal]: [(i32, i32); 2], first: Search, second: Option<Search>) -> Setup {
    Setup { start: start.into(), goal: Some(goal.into()), searches: (first, second), ..default() }
}

/// From the classic walk to the guide. Each step changes one thing.
pub static COURSE: LazyLock<[Lesson; 4]> = LazyLock::new(|| {
    let step = |name, search, guide, text| {
        let setup = Setup { guide, ..trip([(2, 8), (35, 9)], search, None) };
        Lesson::new(name, include_str!("../../../assets/maps/course.txt"), setup, text)
    };
    [
        step(
            "Classic walk",
            WALK,
            false,
            "Classic walk always steps to the neighbour that looks nearest to the goal. It gets stuck in a dead end.",
        ),
        step(
            "Plain greedy",
            PLAIN_GREEDY,
            false,
            "Plain greedy keeps the cells that it passed over, so it gets there. But it wades through the swamp, and its path costs three times the cheapest.",
        ),
        step(
            "Greedy",
            Search::Greedy,
            false,
            "Greedy jumps over open ground, so it expands under a fifth as many cells. It still wades through the swamp.",
        ),
        step(
            "Greedy with a guide",
            Search::Greedy,
            true,
            "The search is the same, but a guide tells it of the walls and the swamp. It goes round both, for under half the cost and with fewer cells expanded.",
        ),
    ]
});

/// Two searches side by side.
pub static CONTESTS: LazyLock<[Lesson; 3]> = LazyLock::new(|| {
    [
        Lesson::new(
            "Greedy trap",
            include_str!("../../../assets/maps/trap.txt"),
            trip([(1, 4), (26, 8)], PLAIN_GREEDY, Some(A_STAR)),
            "Plain greedy takes the opening that looks nearest, and never regrets it. A* expands more cells, and finds the cheapest way.",
        ),
        Lesson::new(
            "Dead end",
            include_str!("../../../assets/maps/dead-end.txt"),
            trip([(2, 4), (17, 4)], WALK, Some(PLAIN_GREEDY)),
            "Classic walk forgets the cells that it passed over, and gets stuck. Plain greedy remembers them, and gets there.",
        ),
        Lesson::new(
            "Swamp",
            include_str!("../../../assets/maps/swamp.txt"),
            trip([(2, 8), (26, 8)], PLAIN_GREEDY, Some(Search::Auto)),
            "Plain greedy looks only at distance, and wades through the swamp. Auto sees that costs differ, and goes round for less.",
        ),
    ]
});
