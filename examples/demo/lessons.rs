//! Scenes that teach.

use bevy::prelude::*;
use bevy_gbfs::{
    PathError,
    prelude::*,
    reference::{Heuristic, Reference},
};

use crate::{
    agent::Trip,
    lane::{Contest, Playback},
    scenes::Scene,
};

fn lesson(art: &str, [start, goal]: [(i32, i32); 2], contest: Contest, moral: &str) -> Scene {
    Scene {
        trip: Trip::new(start.into(), Some(goal.into())),
        contest: Some(contest),
        guide: Some(false),
        playback: Some(Playback::animated()),
        wanderers: Some(0),
        notice: moral.into(),
        ..Grid::from_ascii(art).expect("the lessons' maps are sound").into()
    }
}

/// The step that the visitor has come to on the way from the classic walk to the guide, with the figures of each so far.
#[derive(Resource)]
pub struct Course(pub Vec<Figures>);

pub struct Figures {
    pub expanded: u64,
    /// `None` if it found no path.
    pub cost: Option<Cost>,
}

impl Course {
    pub const STEPS: [&str; 3] = ["Classic walk", "Complete greedy", "With the guide"];

    fn scene(step: usize) -> Scene {
        let (first, moral) = match step {
            0 => (
                Reference::Walk(Heuristic::Manhattan).into(),
                "1. The classic walk always steps to the neighbour that looks nearest to the goal. It has no way back out of a dead end.",
            ),
            1 => (
                Reference::PlainGreedy(Heuristic::Octile).into(),
                "2. Greedy best-first search keeps an open list, so it always gets there. But it fills each dead end first, and ignores the swamp.",
            ),
            _ => (
                Search::Greedy,
                "3. With the guide, the heuristic knows the walls and the swamp. The same greedy search now goes round both at once.",
            ),
        };
        let contest = Contest { first, second: None };
        Scene {
            guide: Some(step == 2),
            ..lesson(include_str!("../../assets/maps/course.txt"), [(2, 8), (35, 9)], contest, moral)
        }
    }

    pub fn go_to(step: usize, world: &mut World) {
        let measure = |step| {
            Self::scene(step).apply(world);
            let (trip, search) = (world.resource::<Trip>(), world.resource::<Contest>().first.clone());
            let outcome = world
                .resource::<GridMap>()
                .search(&PathQuery::new(trip.start, trip.goal.unwrap_or(trip.start)).with_search(search));
            Figures {
                expanded: outcome.as_ref().map_or_else(PathError::work, Path::work).expanded,
                cost: outcome.ok().map(|path| path.cost()),
            }
        };
        let figures = (0..=step).map(measure).collect();
        world.insert_resource(Self(figures));
    }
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
        let (art, ends, searches, moral) = match self {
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
        lesson(art, ends, Contest { first, second: Some(second) }, moral)
    }
}
