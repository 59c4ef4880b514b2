//! Paths that take the fewest turns of a game.

use std::collections::{HashMap, HashSet};

use gbfs_core::{Failure, IVec2, MovementPoints, Overspend, PathQuery, Refusal, Travel, ivec2};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    failure, grid,
    model::{Model, Mover, STRAIGHT, units},
    properties::in_slices,
    random::{self, for_seeds},
};

#[derive(Clone, Copy)]
struct Rules {
    per_turn: u64,
    overspend: Overspend,
}

impl Rules {
    fn after(self, mover: &Mover, left: u64, (to, price): (IVec2, u64)) -> Option<u64> {
        let is_free = match self.overspend {
            Overspend::WithAllPoints => left == self.per_turn,
            Overspend::WithAnyPoint => left > 0,
            _ => false,
        };
        (price <= left || is_free).then(|| if mover.stops_at(to) { 0 } else { left.saturating_sub(price) })
    }

    /// For each cell that the mover can stay on, the first turn in which it gets there and the most points that it has then.
    fn play(self, model: &Model, mover: &Mover, start: IVec2, left: u64) -> HashMap<IVec2, (usize, u64)> {
        let (mut reached, mut starts) = (HashMap::from([(start, (0, left))]), vec![(start, left)]);
        for turn in 1.. {
            let mut seen = HashSet::new();
            while let Some((cell, left)) = starts.pop() {
                let onward = model
                    .moves(mover, cell)
                    .into_iter()
                    .filter_map(|next| Some((next.0, self.after(mover, left, next)?)));
                starts.extend(onward.filter(|&state| seen.insert(state)));
            }
            for (cell, left) in seen.into_iter().filter(|&(cell, _)| mover.may_end_at(cell)) {
                let best = reached.entry(cell).or_insert((turn, left));
                best.1 = if best.0 == turn { best.1.max(left) } else { best.1 };
            }
            let is_fresh = |first: usize| first == turn || first == 0 && turn == 1;
            starts =
                reached.iter().filter(|(_, best)| is_fresh(best.0)).map(|(&cell, _)| (cell, self.per_turn)).collect();
            if starts.is_empty() {
                break;
            }
        }
        reached
    }
}

#[test]
fn no_way_takes_fewer_turns_or_leaves_more_points() {
    for_seeds(400, |rng| {
        let mut model = if rng.random() { random::rich_model(rng) } else { random::world_model(rng) };
        let mut grid = model.to_grid();
        (0..rng.random_range(0..12)).for_each(|_| random::edit(rng, &mut model, &mut grid));
        let mut mover = random::mover(rng, &model);
        mover.pass_only.extend(model.cells().filter(|_| rng.random_bool(0.15)));
        let (start, per_turn) = (random::likely_open(rng, &model, &mover), rng.random_range(1..7_u32));
        if !model.fits(&mover, start) || !mover.may_end_at(start) {
            return;
        }
        let overspend = *[Overspend::Never, Overspend::WithAllPoints, Overspend::WithAnyPoint].choose(rng).unwrap();
        let (left, rules) =
            (rng.random_range(0..=per_turn), Rules { per_turn: u64::from(per_turn) * STRAIGHT, overspend });
        let reached = rules.play(&model, &mover, start, u64::from(left) * STRAIGHT);
        for _ in 0..4 {
            let (goal, points) = (
                random::goal(rng, &model, &mover),
                MovementPoints::per_turn(per_turn).with_left(left).with_overspend(overspend),
            );
            let query =
                PathQuery::new(start, goal.clone()).with_unit(mover.unit()).with_movement_points(points).with_partial();
            let path = grid.search(&query).unwrap();
            assert_eq!(Ok(&path), in_slices(rng, &grid, &query).as_ref());
            let mut ends: Vec<_> =
                model.ends(&mover, &goal).into_iter().filter(|end| reached.contains_key(end)).collect();
            assert_eq!(path.is_partial(), ends.is_empty());
            let least = reached.keys().map(|&cell| model.nearness(&mover, &goal, cell)).min();
            ends.extend(
                reached.keys().filter(|&&cell| path.is_partial() && Some(model.nearness(&mover, &goal, cell)) == least),
            );
            let best = ends
                .iter()
                .map(|end| reached[end])
                .min_by_key(|&(turns, left)| (turns.max(1), u64::MAX - left))
                .unwrap();
            assert!(ends.contains(&path.end()) && path.turn_ends().len() == best.0, "{query:?}: {path:?}");

            let (steps, mut left, mut done) = (Vec::from_iter(path.steps()), u64::from(left) * STRAIGHT, 0);
            for end in path.turn_ends() {
                for step in &steps[std::mem::replace(&mut done, end.steps)..end.steps] {
                    let price = if step.travel == Travel::Link { Model::link } else { Model::step };
                    left = rules
                        .after(&mover, left, (step.to, price(&model, &mover, step.from, step.to).unwrap()))
                        .unwrap();
                }
                assert!(end.cell == path.cells()[done] && mover.may_end_at(end.cell));
                assert_eq!(units(end.points_left), std::mem::replace(&mut left, rules.per_turn));
            }
            assert_eq!(
                (done, path.turn_ends().last().map_or(best.1, |end| units(end.points_left))),
                (steps.len(), best.1)
            );
            model.check(&mover, &path.first_turn());
            assert_eq!(path.first_turn().end(), path.turn_ends().first().map_or(start, |end| end.cell));
        }
    });
}

#[test]
fn the_fewest_turns_are_not_the_cheapest_way() {
    let (grid, query) = (grid(".2222/...3."), PathQuery::new(IVec2::ZERO, ivec2(4, 0)));
    let path = grid.search(&query.clone().with_movement_points(MovementPoints::per_turn(3))).unwrap();
    assert_eq!((path.turn_ends().len(), path.cost()), (3, 9.into()));
    assert_eq!(
        failure(grid.search(&query.with_movement_points(MovementPoints::per_turn(0)))),
        Failure::Refused(Refusal::Points)
    );
}
