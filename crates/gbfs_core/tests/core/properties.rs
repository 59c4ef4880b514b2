//! Every kind of query, held to the naive model on random maps.

use std::collections::HashMap;

use gbfs_core::{
    CellRect, Diagonals, DistanceField, Failure, Goal, Grid, IVec2, Path, PathCursor, PathError, PathQuery, Progress,
    Search, Travel, Unit, Waypoint, ivec2, reference::Reference,
};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use crate::{
    complete_searches,
    model::{Model, Mover, STRAIGHT, units},
    random::{self, for_seeds},
};

/// The most that a search may pay for each unit of the optimal cost.
pub fn bound(search: &Search) -> f64 {
    match search {
        Search::Optimal | Search::Reference(Reference::Dijkstra | Reference::AStar(_)) => 1.0,
        Search::Bounded(bound) => f64::from(*bound),
        Search::Auto => 1.25,
        _ => f64::MAX,
    }
}

#[test]
fn every_search_agrees_with_dijkstra_under_every_rule() {
    for_seeds(200, |rng| {
        let (mut model, mover) =
            (if rng.random() { random::model(rng) } else { random::rich_model(rng) }, Mover::plain());
        for &rule in Diagonals::ALL {
            if model.hexes.is_none() {
                model.rule = rule;
            }
            let plain = model.to_grid();
            let mut guided = plain.clone();
            guided.build_guide();
            let start = random::likely_open(rng, &model, &mover);
            if !model.fits(&mover, start) {
                continue;
            }
            let cheapest = model.costs_from(&mover, start);
            for _ in 0..6 {
                let goal = random::likely_open(rng, &model, &mover);
                for (search, grid) in
                    complete_searches().iter().flat_map(|search| [(search, &plain), (search, &guided)])
                {
                    let outcome = grid.search(&PathQuery::new(start, goal).with_search(search.clone()));
                    assert_eq!(outcome.is_ok(), cheapest.contains_key(&goal), "{search} under {rule}");
                    let Ok(path) = outcome else { continue };
                    model.check(&mover, &path);
                    assert_eq!([path.start(), path.end()], [start, goal]);
                    let most = cheapest[&goal] as f64 * bound(search);
                    assert!(units(path.cost()) as f64 <= most, "{search} under {rule}: {path:?}");
                }
            }
        }
    });
}

#[test]
fn every_query_is_right_between_edits() {
    for_seeds(100, |rng| check_between_edits(random::model(rng), rng));
}

#[test]
fn every_query_is_right_between_edits_with_classes_barriers_hexes_and_moving_bounds() {
    for_seeds(400, |rng| check_between_edits(random::rich_model(rng), rng));
}

#[test]
fn every_query_is_right_between_edits_on_levels_and_over_seams() {
    for_seeds(800, |rng| check_between_edits(random::world_model(rng), rng));
}

#[test]
fn regions_are_right_after_each_edit_where_four_zones_meet() {
    for_seeds(300, |rng| {
        let mut model = random::model_around_zero(rng);
        let mut grid = model.to_grid();
        for _ in 0..30 {
            random::edit(rng, &mut model, &mut grid);
            check_regions(rng, &model, &grid);
        }
    });
}

fn check_between_edits(mut model: Model, rng: &mut StdRng) {
    let mut grid = model.to_grid();
    let field_mover = random::mover(rng, &model);
    let mut field = DistanceField::new(random::goal(rng, &model, &field_mover), field_mover.unit());
    for _ in 0..12 {
        let mover = random::mover(rng, &model);
        let path = check_search(rng, &model, &grid, &mover);
        let checked = grid.version();
        for _ in 0..rng.random_range(1..5) {
            random::edit(rng, &mut model, &mut grid);
            if let Err(failure) = field.advance(&grid, rng.random_range(0..600)) {
                assert!(failure == Failure::OutOfBounds && !model.classes.is_empty());
                field = DistanceField::new(random::goal(rng, &model, &field_mover), field_mover.unit());
            }
        }
        if let Some((query, path)) = path.filter(|(_, path)| model.contains(path.start())) {
            let is_cut = grid.cuts(&path, PathCursor::default(), &mover.unit(), checked);
            assert_eq!(is_cut, model.price(&mover, &path).is_none());
            let has_way =
                model.fits(&mover, path.start()) && model.costs_from(&mover, path.start()).contains_key(&path.end());
            if let Some(mended) = grid.mend(&path, &query, u64::MAX) {
                model.check(&mover, &mended);
                assert!(has_way && [mended.start(), mended.end()] == [path.start(), path.end()]);
            } else {
                // A one-way move can lead it to an old waypoint from which there is no way on.
                let has_one_way_moves =
                    !model.links.is_empty() || !model.barriers.is_empty() || !mover.stops.is_empty();
                assert!(!has_way || is_cut && has_one_way_moves);
            }
        }
        check_search(rng, &model, &grid, &Mover::plain());
        match rng.random_range(0..5) {
            0 => check_regions(rng, &model, &grid),
            1 => check_range(rng, &model, &grid, &mover),
            2 => check_field(&model, &grid, &field_mover, &mut field),
            3 => check_disconnect(rng, &model, &grid, &mover),
            _ => check_lines(rng, &model, &grid, &mover),
        }
    }
    assert_eq!(grid, model.to_grid());
}

#[test]
fn every_bound_holds_while_the_guide_is_half_repaired() {
    for_seeds(60, |rng| {
        let mut model = random::guided_model(rng);
        let mut grid = model.to_grid();
        if model.hexes.is_none() && rng.random() {
            grid.prepare_for(&Unit::of_size(2)).unwrap();
        }
        match rng.random_range(0..10) {
            0 => {}
            1..4 => random::build_coarse_guide(&mut grid),
            _ => _ = grid.build_guide(),
        }
        for _ in 0..10 {
            for _ in 0..rng.random_range(0..12) {
                random::flip_at_zone_border(rng, &mut model, &mut grid);
                if rng.random() {
                    random::edit(rng, &mut model, &mut grid);
                }
                grid.advance_guide(*[0, 0, 300, 5000, 300_000].choose(rng).unwrap());
            }
            let mut mover = random::mover(rng, &model);
            mover.pass_only.clear();
            mover.size = if model.hexes.is_some() { 1 } else { mover.size.min(2) };
            let start = random::likely_open(rng, &model, &mover);
            let cheapest = if model.fits(&mover, start) { model.costs_from(&mover, start) } else { continue };
            for search in [Search::Auto, Search::Greedy, Search::Bounded(1.03), Search::Bounded(2.0), Search::Optimal]
                .into_iter()
                .cycle()
                .take(24)
            {
                let goal = random::likely_open(rng, &model, &mover);
                let query = PathQuery::new(start, goal).with_search(search.clone()).with_unit(mover.unit());
                let outcome = grid.search(&query);
                assert_eq!((outcome.is_ok(), &outcome), (cheapest.contains_key(&goal), &in_slices(rng, &grid, &query)));
                let Ok(path) = outcome else { continue };
                model.check(&mover, &path);
                assert!(
                    path.end() == goal && units(path.cost()) as f64 <= cheapest[&goal] as f64 * bound(&search),
                    "{query:?}"
                );
            }
            let other = random::mover(rng, &model);
            if rng.random() || model.hexes.is_some() && other.size > 1 {
                check_regions(rng, &model, &grid)
            } else {
                drop(check_search(rng, &model, &grid, &other))
            }
        }
    });
}

fn check_search(rng: &mut StdRng, model: &Model, grid: &Grid, mover: &Mover) -> Option<(PathQuery, Path)> {
    let (start, goal) = (random::likely_open(rng, model, mover), random::goal(rng, model, mover));
    let search = [Search::Auto, Search::Greedy, Search::Bounded(1.2), Search::Optimal].choose(rng).unwrap().clone();
    let [snap, partial] = [rng.random_bool(0.4), rng.random_bool(0.4)];
    let mut query = PathQuery::new(start, goal.clone()).with_search(search.clone()).with_unit(mover.unit());
    query = if snap { query.with_snap() } else { query };
    query = if partial { query.with_partial() } else { query };
    let outcome = grid.search(&query);
    assert_eq!(in_slices(rng, grid, &query), outcome);
    let reason = outcome.as_ref().err().map(PathError::reason);

    let to_floor =
        model.cells().filter(|&cell| model.fits(mover, cell)).map(|cell| model.distance_squared(cell, start)).min();
    if to_floor.is_none_or(|distance| distance > 0 && !snap) {
        assert_eq!(reason, Some(&Failure::StartBlocked));
        return None;
    }
    // Any of the equally near cells is a right start, so a failed query is asked again to learn which it took.
    let Ok(from) = outcome.clone().or_else(|_| grid.search(&query.clone().with_partial())).map(|path| path.start())
    else {
        assert!(to_floor != Some(0) || model.costs_from(mover, start).keys().all(|&cell| !mover.may_end_at(cell)));
        return None;
    };
    assert_eq!(Some(model.distance_squared(from, start)), to_floor);

    let (mut cheapest, ends) = (model.costs_from(mover, from), model.ends(mover, &goal));
    cheapest.retain(|&cell, _| mover.may_end_at(cell));
    let is_reached = ends.iter().any(|end| cheapest.contains_key(end));
    // Only a search can tell that no cell passes a test.
    let is_blocked = ends.is_empty() && !matches!(goal, Goal::Matching(_));
    assert!(!is_reached || from != start || grid.rules_out(&query).is_none());
    let is_snapped = is_blocked && snap;
    if !is_reached && !is_snapped && !partial {
        assert_eq!(reason, Some(if is_blocked { &Failure::GoalBlocked } else { &Failure::Unreachable }));
        return None;
    }
    let path = outcome.unwrap();
    model.check(mover, &path);
    assert_eq!(path.snapped_start(), from != start);
    assert_eq!([path.snapped_goal(), path.is_partial()], [is_snapped, !is_reached && !is_snapped]);
    let ends = if is_reached { ends } else { nearest_of(&cheapest, |cell| model.nearness(mover, &goal, cell)) };
    assert_eq!(path.cells().iter().position(|cell| ends.contains(cell)), Some(path.cells().len() - 1), "{query:?}");
    let best = *ends.iter().filter_map(|end| cheapest.get(end)).min().unwrap();
    assert!(units(path.cost()) as f64 <= best as f64 * bound(&search), "{query:?}: {path:?}");
    if let (Goal::AnyOf(cells), true) = (&goal, is_reached) {
        assert_eq!(cells[path.goal_index().unwrap()], path.end());
        assert!(search != Search::Auto || cells.iter().all(|&cell| cell == cells[0]) || units(path.cost()) == best);
    }

    if let (Goal::NextToAny(cells), true) = (&goal, is_reached) {
        assert!(model.ends(mover, &Goal::NextTo(cells[path.goal_index().unwrap()])).contains(&path.end()));
    }
    if search == Search::Optimal {
        let straight = grid.search(&query.clone().with_fewest_turns()).unwrap();
        model.check(mover, &straight);
        assert_eq!(straight.cost(), path.cost());
        assert_eq!(Some(turns(model, &straight)), model.fewest_turns(mover, from, &ends), "{straight:?}");
    }
    let smooth = grid.search(&query.clone().with_smoothing());
    if model.hexes.is_some() {
        assert!(matches!(smooth.unwrap_err().reason(), Failure::Refused(_)));
        return Some((query, path));
    }
    let smooth = smooth.unwrap();
    model.check(mover, &smooth);
    assert!(smooth.cost() <= path.cost() && smooth.end() == path.end());

    let radius = rng.random_range(0.0..=mover.size as f32 / 2.0);
    let wide = grid.search(&query.clone().with_clearance(radius)).unwrap();
    model.check(mover, &wide);
    for [from, to] in wide.waypoints().array_windows().filter(|[_, to]| to.travel == Travel::Walk) {
        let offset = (to.cell - from.cell).abs();
        let follows_grid = offset.min_element() == 0 || offset.x == offset.y;
        assert!(follows_grid || model.distance_to_walls(mover, from.cell, to.cell) >= radius - 1e-3, "{wide:?}");
    }
    Some((query, if rng.random() { path } else { smooth }))
}

fn turns(model: &Model, path: &Path) -> u64 {
    let is_turn = |[last, here, next]: &&[Waypoint; 3]| {
        let is_on_foot = here.travel == Travel::Walk && next.travel == Travel::Walk;
        is_on_foot && model.heading(last.cell, here.cell) != model.heading(here.cell, next.cell)
    };
    path.waypoints().array_windows().filter(is_turn).count() as u64
}

/// A path bulges if it leaves a row or column and comes back, though staying in it would cost no more.
fn bulges(model: &Model, cells: &[IVec2]) -> bool {
    let price = |cells: &[IVec2]| -> Option<u64> {
        cells.array_windows().map(|&[from, to]| model.step(&Mover::plain(), from, to)).sum()
    };
    (0..cells.len()).flat_map(|first| (first + 2..cells.len()).map(move |last| &cells[first..=last])).any(|part| {
        let line = CellRect::new(part[0], part[part.len() - 1]);
        let leaves_line = line.min().cmpeq(line.max()).any() && !part.iter().all(|&cell| line.contains(cell));
        leaves_line && model.line(&Mover::plain(), part[0], part[part.len() - 1]) == price(part)
    })
}

#[test]
fn no_cheapest_path_bulges() {
    for_seeds(300, |rng| {
        let (mut model, mover) = (random::model(rng), Mover::plain());
        if rng.random() {
            model.diagonal = STRAIGHT;
        }
        let (grid, unit) = (model.to_grid(), mover.unit());
        let [start, goal] = [(); 2].map(|()| random::likely_open(rng, &model, &mover));
        let Ok(path) = grid.search(&PathQuery::new(start, goal).with_search(Search::Optimal)) else { return };
        assert!(!bulges(&model, &path.cells()), "{path:?}");
        let by_range = grid.move_range(start, path.cost(), &unit).unwrap().path_to(goal).unwrap();
        assert!(!bulges(&model, &by_range.cells()), "{by_range:?}");
        let field = grid.distance_field(goal, &unit).unwrap();
        let by_field: Vec<_> =
            std::iter::successors(Some(start), |&cell| Some(field.next_step(&grid, cell)?.to)).collect();
        assert!(!bulges(&model, &by_field), "{by_field:?}");
    });
}

#[test]
fn equal_grids_give_equal_paths() {
    for_seeds(100, |rng| {
        let mut model = random::model(rng);
        let mut edited = model.to_grid();
        (0..20).for_each(|_| random::edit(rng, &mut model, &mut edited));
        edited.clear_obstacles();
        edited.drop_guide();
        model.obstacles.clear();
        // Only the costs beneath the walls differ.
        model.costs.extend(model.walls.iter().map(|&wall| (wall, 7)).collect::<Vec<_>>());
        let fresh = model.to_grid();
        assert_eq!(edited, fresh);
        for _ in 0..10 {
            let query = PathQuery::new(random::cell(rng, &model), random::cell(rng, &model))
                .with_unit(Unit::of_size(rng.random_range(1..3)));
            assert_eq!(edited.search(&query), fresh.search(&query));
        }
    });
}

/// These maps are big enough for jumps that pause, for more links than an estimate lists, and for more changes
/// than a grid remembers.
#[test]
fn every_query_is_right_past_the_limits_of_the_shortcuts() {
    for_seeds(3, |rng| {
        let mut model = random::large_model(rng);
        let (mut grid, mover) = (model.to_grid(), Mover::plain());
        let mut field = grid.distance_field(random::likely_open(rng, &model, &mover), &mover.unit()).unwrap();
        for _ in 0..2 {
            let paths: Vec<_> = (0..3).filter_map(|_| check_search(rng, &model, &grid, &mover)).collect();
            let checked = grid.version();
            while grid.changes_since(checked).is_some() {
                random::flip_wall(rng, &mut model, &mut grid);
            }
            for (_, path) in paths {
                let is_cut = grid.cuts(&path, PathCursor::default(), &mover.unit(), checked);
                assert_eq!(is_cut, model.price(&mover, &path).is_none());
            }
            (0..40).for_each(|_| random::add_link(rng, &mut model, &mut grid));
        }
        check_field(&model, &grid, &mover, &mut field);
    });
}

fn nearest_of(reachable: &HashMap<IVec2, u64>, nearness: impl Fn(IVec2) -> i32) -> Vec<IVec2> {
    let least = reachable.keys().map(|&cell| nearness(cell)).min();
    reachable.keys().copied().filter(|&cell| Some(nearness(cell)) == least).collect()
}

pub fn in_slices(rng: &mut StdRng, grid: &Grid, query: &PathQuery) -> Result<Path, PathError> {
    let mut search = grid.start_search(query.clone());
    loop {
        match search.advance_watched(rng.random_range(0..200), |_| {}) {
            Progress::Paused(paused) => search = paused,
            Progress::Done(outcome) => return outcome,
        }
    }
}

#[test]
fn a_partial_path_is_right_where_a_flood_takes_over_the_looking() {
    for_seeds(2, |rng| {
        let (model, mover) = (random::pocket_model(rng), Mover::plain());
        let goal = model.size - 1 - ivec2(rng.random_range(0..9), rng.random_range(0..9));
        let path = model.to_grid().search(&PathQuery::new(IVec2::ZERO, goal).with_partial()).unwrap();
        model.check(&mover, &path);
        let nearest = nearest_of(&model.costs_from(&mover, IVec2::ZERO), |cell| cell.distance_squared(goal));
        assert!(nearest.contains(&path.end()) && path.work().units > 20_000, "{path:?}");
    });
}

fn check_regions(rng: &mut StdRng, model: &Model, grid: &Grid) {
    let start = random::likely_open(rng, model, &Mover::plain());
    let region = model.region_of(&Mover::plain(), start);
    assert!(model.cells().all(|cell| grid.connected(start, cell) == region.contains(&cell)));

    let Mover { size, class, .. } = random::mover(rng, model);
    let mover = Mover { size, class, shape: model.shape.clone(), ..Mover::plain() };
    let (unit, region) = (mover.unit(), model.region_of(&mover, start));
    if let Some(own) = grid.region_for(start, &unit).filter(|_| grid.is_prepared_for(&unit)) {
        assert!(model.cells().all(|cell| (grid.region_for(cell, &unit) == Some(own)) == region.contains(&cell)));
    }
}

fn check_range(rng: &mut StdRng, model: &Model, grid: &Grid, mover: &Mover) {
    let (start, limit) = (random::likely_open(rng, model, mover), rng.random_range(0..12_u32));
    let range = grid.move_range(start, limit, &mover.unit());
    assert_eq!(range.is_ok(), model.fits(mover, start));
    let Ok(range) = range else { return };
    let mut cheapest = model.costs_from(mover, start);
    let places = grid.cells_near(start, 5, &mover.unit()).unwrap();
    cheapest.retain(|&cell, _| cell == start || mover.may_end_at(cell));
    assert!(places.iter().all(|&place| cheapest.contains_key(&place) && mover.may_end_at(place)));
    assert_eq!(places.first() == Some(&start), mover.may_end_at(start));
    let covered: std::collections::HashSet<_> = places.iter().flat_map(|&place| mover.covers(place)).collect();
    assert_eq!(covered.len(), places.len() * mover.covers(start).count());

    cheapest.retain(|_, cost| *cost <= u64::from(limit) * STRAIGHT);
    assert_eq!([range.cells().count(), range.by_cost().count()], [cheapest.len(); 2]);
    assert!(range.by_cost().map(|(cell, _)| cheapest[&cell]).is_sorted());
    for (cell, cost) in cheapest {
        let path = range.path_to(cell).unwrap();
        model.check(mover, &path);
        assert_eq!((path.end(), units(path.cost()), range.cost_to(cell)), (cell, cost, Some(path.cost())));
    }
}

fn check_field(model: &Model, grid: &Grid, mover: &Mover, field: &mut DistanceField) {
    field.update(grid).unwrap();
    assert!(field.is_current(grid));
    let cheapest = model.costs_to(mover, field.goal());
    for cell in model.cells() {
        assert_eq!(field.distance(cell).map(units), cheapest.get(&cell).copied(), "at {cell}");

        let Some(&here) = cheapest.get(&cell) else { continue };
        let by_step = field.next_step(grid, cell).map(|step| {
            let price = if step.travel == Travel::Link { Model::link } else { Model::step };
            price(model, mover, cell, step.to).unwrap() + cheapest[&step.to]
        });
        assert_eq!(by_step, (here > 0).then_some(here));
        let farthest = model.moves(mover, cell).iter().filter_map(|(next, _)| cheapest.get(next).copied()).max();
        assert_eq!(field.flee_step(grid, cell).map(|step| cheapest[&step.to]), farthest.filter(|&cost| cost > here));
    }
}

fn check_disconnect(rng: &mut StdRng, model: &Model, grid: &Grid, mover: &Mover) {
    let walls: Vec<_> = (0..2).flat_map(|_| random::area(rng, model, 3).cells()).collect();
    let cells: Vec<_> = (0..6).map(|_| random::cell(rng, model)).collect();
    let goal = random::goal(rng, model, mover);
    let mut built = model.clone();
    built.walls.extend(&walls);
    let (before, after) = (model.costs_to(mover, &goal), built.costs_to(mover, &goal));
    let is_cut = cells.iter().any(|cell| before.contains_key(cell) && !after.contains_key(cell));
    assert_eq!(grid.would_disconnect(&walls, &cells, goal, &mover.unit()), Ok(is_cut));
}

fn check_lines(rng: &mut StdRng, model: &Model, grid: &Grid, mover: &Mover) {
    for _ in 0..30 {
        let (from, to) = (random::cell(rng, model), random::cell(rng, model));
        assert_eq!([grid.line_of_sight(from, to), grid.line_of_sight(to, from)], [model.sees(from, to); 2]);
        let price = model.line(mover, from, to).filter(|_| model.fits(mover, from));
        assert_eq!(grid.line_cost(from, to, &mover.unit()).map(units), price);
    }
    let (from, radius) = (random::cell(rng, model), random::radius(rng, 30));
    let is_near = |cell| model.shape.shifts().into_iter().any(|shift| model.is_within([from, cell + shift], radius));
    let seen: Vec<_> = model.cells().filter(|&cell| is_near(cell) && model.sees(from, cell)).collect();
    assert_eq!(grid.field_of_view(from, radius), seen, "from {from} within {radius:?}");
}
