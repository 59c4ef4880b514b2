//! Journeys across floors, held to the naive model.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use gbfs_core::{Failure, FloorId, Floors, Grid, GridError, IVec2, PathQuery, Portal, Refusal, Search, ivec2};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    grid,
    model::{Model, Mover, STRAIGHT, units},
    properties::bound,
    random::{self, for_seeds},
};

/// A floor's index, and a cell of it.
type Spot = (usize, [i32; 2]);

/// The cheapest cost to every spot, where `stairs` are one-way and cost whole cells.
fn costs_from(models: &[Model], stairs: &[(Spot, Spot, u32)], mover: &Mover, start: Spot) -> HashMap<Spot, u64> {
    let is_usable = |(floor, cell): Spot| models[floor].fits(mover, cell.into());
    let (mut open, mut costs) = (BinaryHeap::from([Reverse((0, start))]), HashMap::new());
    while let Some(Reverse((cost, spot @ (floor, cell)))) = open.pop() {
        if *costs.entry(spot).or_insert(cost) == cost && (spot == start || !mover.stops_at(cell.into())) {
            let steps =
                models[floor].moves(mover, cell.into()).into_iter().map(|(to, price)| ((floor, to.into()), price));
            let usable = stairs.iter().filter(|&&(from, to, _)| from == spot && is_usable(from) && is_usable(to));
            let moves = steps.chain(usable.map(|&(_, to, cells)| (to, u64::from(cells) * STRAIGHT)));
            let new: Vec<_> = moves.filter(|(to, _)| !costs.contains_key(to)).collect();
            open.extend(new.into_iter().map(|(to, price)| Reverse((cost + price, to))));
            while open.peek() == Some(&Reverse((cost, spot))) {
                open.pop();
            }
        }
    }
    costs
}

#[test]
fn a_journey_keeps_its_bound_under_edits() {
    for_seeds(60, |rng| {
        let mut models: Vec<_> = (0..3).map(|_| random::rich_model(rng)).collect();
        let mut grids: Vec<_> =
            models.iter().zip(0..).map(|(model, floor)| model.to_grid().with_floor(FloorId(floor))).collect();
        let mut stairs = Vec::new();
        for round in 0..8 {
            let [here, there] = [0, rng.random_range(1..3)].map(|offset| (round + offset) % 3);
            let [from, to] = [here, there].map(|floor| random::likely_open(rng, &models[floor], &Mover::plain()));
            let (cost, make) = (rng.random_range(1..9_u32), [Portal::one_way, Portal::two_way].choose(rng).unwrap());
            grids[here].add_portal(make(from, FloorId(there as i32), to, cost)).unwrap();
            (0..3).for_each(|_| random::edit(rng, &mut models[there], &mut grids[there]));

            stairs.clear();
            for (floor, portal) in
                grids.iter().enumerate().flat_map(|(floor, grid)| grid.portals().map(move |portal| (floor, portal)))
            {
                let ends = [(floor, portal.entrance().into()), (portal.exit_floor().0 as usize, portal.exit().into())];
                let cost = portal.cost().in_cells() as u32;
                stairs.extend(
                    [(ends[0], ends[1], cost), (ends[1], ends[0], cost)]
                        .into_iter()
                        .take(1 + usize::from(portal.is_two_way())),
                );
            }
            let [first, last] = [(); 2].map(|()| rng.random_range(0..3));
            let mut mover = random::mover(rng, &models[first]);
            mover.size = if models.iter().any(|model| model.hexes.is_some()) { 1 } else { mover.size };
            let (start, goal) =
                (random::likely_open(rng, &models[first], &mover), random::goal(rng, &models[last], &mover));
            if !models[first].fits(&mover, start) {
                continue;
            }
            let (cheapest, ends) =
                (costs_from(&models, &stairs, &mover, (first, start.into())), models[last].ends(&mover, &goal));
            let best = ends.iter().filter_map(|&end| cheapest.get(&(last, end.into()))).min();

            for search in [Search::Auto, Search::Greedy, Search::Optimal] {
                let query = PathQuery::new(start, goal.clone()).with_search(search.clone()).with_unit(mover.unit());
                let journey = Floors::new(&grids).unwrap().search(FloorId(first as i32), FloorId(last as i32), &query);
                assert_eq!(journey.is_ok(), best.is_some(), "{query:?}");
                let (Ok(journey), Some(&best)) = (journey, best) else { continue };
                let (mut spot, mut cost) = (None, 0);
                for (FloorId(floor), path) in journey.paths() {
                    let entry = (floor as usize, path.start().into());
                    // A portal's entrance is only passed. The journey's end is checked below.
                    models[entry.0].check(&Mover { pass_only: Default::default(), ..mover.clone() }, path);
                    let taken =
                        stairs.iter().filter(|way| Some(way.0) == spot && way.1 == entry).map(|way| way.2).min();
                    assert!(taken.is_some() || spot.is_none() && entry == (first, start.into()));
                    cost += u64::from(taken.unwrap_or(0)) * STRAIGHT + units(path.cost());
                    spot = Some((entry.0, path.end().into()));
                }
                assert!(spot.is_some_and(|(floor, cell)| floor == last && ends.contains(&cell.into())));
                assert!(units(journey.cost()) == cost && cost as f64 <= best as f64 * bound(&search), "{query:?}");
            }
        }
    });
}

#[test]
fn a_partial_journey_ends_as_near_as_any_stairs_lead() {
    let (mut ground, attic) = (grid("......").with_floor(FloorId(0)), grid("..@.@.").with_floor(FloorId(1)));
    for x in [0, 3] {
        ground.add_portal(Portal::two_way(ivec2(x, 0), FloorId(1), ivec2(x, 0), 1)).unwrap();
    }
    let (floors, query) = (Floors::new([&attic, &ground]).unwrap(), PathQuery::new(IVec2::ZERO, ivec2(5, 0)));
    assert_eq!(floors.search(FloorId(1), FloorId(1), &query).unwrap_err().reason(), &Failure::Unreachable);
    let journey = floors.search(FloorId(1), FloorId(1), &query.with_partial()).unwrap();
    assert!(journey.paths().last().is_some_and(|(_, path)| path.is_partial() && path.end() == ivec2(3, 0)));
}

#[test]
fn floors_and_portals_that_make_no_sense_are_refused() {
    let (mut ground, portal) = (grid(".."), |x| Portal::one_way(IVec2::ZERO, FloorId(1), ivec2(x, 0), 1));
    assert_eq!(ground.add_portal(portal(0)), Err(GridError::Portal(portal(0))));
    assert_eq!(Floors::new([&ground]).unwrap_err(), Refusal::NoFloor);
    ground.set_floor(FloorId(0));
    assert_eq!(Floors::new([&ground, &ground]).unwrap_err(), Refusal::DuplicateFloor(FloorId(0)));
    (0..Grid::MAX_PORTALS as i32).for_each(|x| ground.add_portal(portal(x)).unwrap());
    assert_eq!(ground.add_portal(portal(-1)), Err(GridError::TooManyPortals));
    let lost =
        Floors::new([&ground]).unwrap().search(FloorId(0), FloorId(1), &PathQuery::new(IVec2::ZERO, IVec2::ZERO));
    assert_eq!(lost.unwrap_err().reason(), &Refusal::UnknownFloor(FloorId(1)).into());
}
