//! The searches on offer. Each has one name, here and in the lessons.

use bevy_gbfs::{
    prelude::*,
    reference::{Heuristic, Reference},
};

pub const WALK: Search = Search::Reference(Reference::Walk(Heuristic::Manhattan));
pub const PLAIN_GREEDY: Search = Search::Reference(Reference::PlainGreedy(Heuristic::Octile));
pub const BREADTH_FIRST: Search = Search::Reference(Reference::BreadthFirst);
pub const A_STAR: Search = Search::Reference(Reference::AStar(Heuristic::Octile));

pub struct Offer {
    pub name: &'static str,
    pub search: Search,
    pub about: &'static str,
}

pub fn all() -> [Offer; 9] {
    [
        ("Auto", Search::Auto, "The default. It is fast, and at most a quarter dearer than the cheapest path."),
        ("Greedy", Search::Greedy, "It goes on from whatever looks nearest to the goal, and jumps over open ground."),
        ("Bounded", Search::Bounded(1.25), "Its path costs at most this many times the cheapest."),
        ("Optimal", Search::Optimal, "It always finds the cheapest path."),
        ("Classic walk", WALK, "It steps to the neighbour nearest to the goal, and never goes back."),
        ("Plain greedy", PLAIN_GREEDY, "The textbook's greedy best-first search, cell by cell."),
        ("Breadth-first", BREADTH_FIRST, "It floods evenly in all directions, and finds the fewest steps."),
        ("Dijkstra", Reference::Dijkstra.into(), "It floods by cost, and finds the cheapest path."),
        ("A*", A_STAR, "It floods by cost plus the distance that is left, so it leans toward the goal."),
    ]
    .map(|(name, search, about)| Offer { name, search, about })
}

/// The offer that a search is, whatever its bound or heuristic.
pub fn offer_of(search: &Search) -> Offer {
    let kind = |search: &Search| search.to_string().split(':').next().map(str::to_owned);
    let listed = all().into_iter().find(|offer| kind(&offer.search) == kind(search));
    listed.unwrap_or(Offer { name: "Custom", search: search.clone(), about: "" })
}
