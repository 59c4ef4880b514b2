//! All that an order can say, and what its observers can do.

use bevy::prelude::*;
use bevy_gbfs::{Destination, Refusal, Smoothing, prelude::*};

use crate::game::{Game, Heard, UNREACHABLE, map, strolling, walking, walled, winding};

#[test]
fn an_observer_of_a_step_stops_the_agent_on_that_cell() {
    let answers: [fn(&mut EntityWorldMut); 4] = [
        |agent| _ = agent.insert(PathRequest::to(IVec2::ZERO)),
        |agent| _ = agent.remove::<PathRequest>(),
        |agent| agent.get_mut::<FollowPath>().unwrap().paused = true,
        |agent| agent.get_mut::<FollowPath>().unwrap().allow_steps(0),
    ];
    let paces = [(60.0, 7.0), (10.0, 25.0)].into_iter().flat_map(|pace| [(pace, false), (pace, true)]);
    for (answer, ((rate, speed), avoids)) in paces.flat_map(|pace| answers.map(|answer| (answer, pace))) {
        let mut game = Game::new(map("............"));
        game.set_tick(1.0 / rate);
        let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(11, 0)), FollowPath::at_speed(speed)));
        if avoids {
            game.insert(agent, Avoidance::firm());
        }
        game.world_mut().entity_mut(agent).observe(move |stepped: On<Stepped>, mut commands: Commands| {
            assert!(stepped.step.to.x <= 3);
            if stepped.step.to.x == 3 {
                commands.entity(stepped.entity).insert(Name::new("caught"));
                commands.entity(stepped.entity).queue(move |mut agent: EntityWorldMut| answer(&mut agent));
            }
        });
        let mut farthest = f32::MIN;
        for _ in 0..60 {
            game.update();
            farthest = farthest.max(game.position(agent).x);
        }
        assert!(farthest <= game.map().cell_to_world(ivec2(3, 0)).x && game.world().get::<Name>(agent).is_some());
    }
}

#[test]
fn an_old_search_never_answers_a_new_order() {
    let mut game = Game::with(GbfsPlugin::default().with_frame_budget(600), winding(101));
    let agent = game.spawn_at(0, 0, PathRequest::to(ivec2(100, 100)));
    game.ticks(3);
    game.world_mut().entity_mut(agent).remove::<(PathRequest, Route)>().insert(PathRequest::to(ivec2(5, 0)));
    game.ticks(100);
    assert_eq!((game.heard(agent), game.cost(agent)), (vec![Heard::Found], 5.0));
}

#[test]
fn a_steered_body_stops_when_its_plan_on_another_map_fails() {
    let mut game = Game::new(map("....."));
    let cellar = game.world_mut().spawn(LocalMap(map("..@.."))).id();
    let body = game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 0)), FollowPath::steering(0.2)));
    game.update();
    assert!(game.get::<Route>(body).next_waypoint().is_some());
    game.insert(body, OnMap(cellar));
    game.update();
    assert_eq!((game.state(body), game.get::<Route>(body).next_waypoint()), (PathState::Failed(UNREACHABLE), None));
}

#[derive(Resource, Default)]
struct Legs(Vec<(usize, IVec2)>);

fn log_legs(game: &mut Game) {
    game.init_resource::<Legs>()
        .add_observer(|on: On<LegFinished>, mut legs: ResMut<Legs>| legs.0.push((on.leg, on.cell)));
}

#[test]
fn a_patrol_never_pauses() {
    for avoids in [false, true] {
        let mut game = Game::real_time_on(walled(6, 6, |_| false));
        log_legs(&mut game);
        let corners = [ivec2(5, 0), ivec2(5, 5), ivec2(0, 5), ivec2(0, 0)];
        let guard = game.spawn_at(0, 0, (PathRequest::patrol(corners), FollowPath::at_speed(7.0)));
        if avoids {
            game.insert(guard, Avoidance::firm());
        }
        for _ in 0..400 {
            let before = game.position(guard);
            game.update();
            let moved = (game.position(guard) - before).abs().element_sum();
            assert!((moved - 7.0 / 60.0).abs() < 0.01 && game.state(guard) == PathState::Found, "{moved}");
        }
        assert!(game.world().resource::<Legs>().0.iter().copied().eq(corners.into_iter().enumerate().cycle().take(9)));
        assert_eq!(game.get::<Route>(guard).leg(), 1);
    }
}

#[test]
fn a_queue_of_goals_arrives_once_and_heeds_an_edit_on_a_later_leg() {
    let mut game = Game::new(map("...../...../....."));
    log_legs(&mut game);
    let agent = game.spawn_at(0, 0, (PathRequest::through([ivec2(4, 0), ivec2(4, 2), ivec2(0, 2)]), walking()));
    game.ticks(2);
    game.set(4, 1, Tile::Wall);
    game.until_arrival(3.0, agent);
    assert_eq!(game.world().resource::<Legs>().0, [(0, ivec2(4, 0)), (1, ivec2(4, 2))]);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Found, Heard::Found, Heard::Arrived(ivec2(0, 2))]);

    game.insert(agent, PathRequest::through([IVec2::ZERO; 0]));
    game.update();
    assert_eq!(game.state(agent), PathState::Failed(Failure::from(Refusal::NoGoals).into()));
}

#[test]
fn a_follower_walks_the_very_path_that_it_is_handed() {
    let mut game = Game::new(map("...../...../....."));
    let by_the_bottom = Unit::default().with_mask(Mask::new().with_walls([ivec2(2, 0), ivec2(2, 1)]));
    let preview = game.map().search(&PathQuery::new(IVec2::ZERO, ivec2(4, 0)).with_unit(by_the_bottom)).unwrap();
    let [at_start, halfway] = [0, 4]
        .map(|index| preview.cells()[index])
        .map(|cell| game.spawn_at(cell.x, cell.y, (PathRequest::from(preview.clone()), walking())));
    game.update();
    let cells = |game: &Game, agent| game.get::<Route>(agent).path().unwrap().cells();
    assert_eq!([cells(&game, at_start), cells(&game, halfway)], [&preview.cells()[..], &preview.cells()[4..]]);
    // It stays the unit that the path was found for, to which the other rows are shut.
    game.set(2, 2, Tile::Wall);
    game.until(2.0, |game| game.state(at_start) == PathState::Failed(UNREACHABLE));
    game.set(2, 2, Tile::FLOOR);
    game.until_arrival(2.0, at_start);
    assert_eq!(game.cell(at_start), ivec2(4, 0));
}

#[test]
fn a_unit_on_the_entity_counts_for_each_order_that_names_none() {
    let mut game = Game::new(map("..@../...../..@.."));
    let tank = game.spawn_sized(IVec2::ZERO, 2, PathRequest::to(ivec2(3, 0)));
    game.update();
    game.insert(tank, PathRequest::to(ivec2(3, 0)).with_unit(Unit::default()));
    game.update();
    game.insert(tank, PathRequest::to(ivec2(3, 1)));
    game.update();
    game.insert(tank, PathUnit::default());
    game.update();
    assert_eq!(game.heard(tank), [Heard::Failed(UNREACHABLE), Heard::Found, Heard::Failed(UNREACHABLE), Heard::Found]);

    let field = game.world_mut().spawn(SharedField::to(ivec2(3, 0))).id();
    game.insert(tank, (PathUnit(Unit::of_size(2)), PathRequest::along(field)));
    game.update();
    assert_eq!(game.state(tank), PathState::Failed(RequestError::UnitNotOfField(field)));
}

#[test]
fn all_that_a_request_was_given_can_be_read_back() {
    let read = |request: &PathRequest| {
        let own = request.options().clone();
        let flags = [own.shortcuts, own.exactly, own.snap, own.partial, own.fewest_turns];
        (own.start, own.unit, own.search, own.smoothing, own.budget, flags)
    };
    let plain = PathRequest::to_world(Vec3::X);
    assert_eq!(read(&plain), (None, None, Search::Auto, None, None, [false; 5]));
    let full = plain.with_start(IVec2::ONE).with_unit(Unit::of_size(2)).with_search(Search::Greedy).with_clearance(0.3);
    let full = full.with_budget(9).with_shortcuts().exactly().with_snap().with_partial().with_fewest_turns();
    assert_eq!(
        read(&full),
        (Some(IVec2::ONE), Some(Unit::of_size(2)), Search::Greedy, Some(Smoothing::Radius(0.3)), Some(9), [true; 5])
    );
    assert_eq!(full.destination(), &Destination::World(Vec3::X));
}

#[test]
fn a_child_of_a_flat_parent_walks_on() {
    let mut game = Game::real_time("......");
    let parent = game.world_mut().spawn(Transform::default()).id();
    let agent = game.spawn_at(0, 0, (ChildOf(parent), PathRequest::to(ivec2(5, 0)), strolling().facing(Dir3::X)));
    for scale in [Vec3::ONE, vec3(1.0, 1.0, 0.0), Vec3::ZERO, Vec3::ONE] {
        game.insert(parent, Transform::from_scale(scale));
        let before = game.position(agent).x;
        game.ticks(9);
        assert!(game.get::<Transform>(agent).is_finite());
        assert_eq!(game.position(agent).x > before, scale != Vec3::ZERO);
    }
    game.until_arrival(2.0, agent);
}

#[test]
fn small_steps_far_from_the_origin_add_up() {
    let mut game = Game::new(walled(8192, 1, |_| false).with_layout(GridLayout::xy(1.0)));
    game.set_tick(1.0 / 144.0);
    let agent = game.spawn_at(8000, 0, (PathRequest::to(ivec2(8010, 0)), FollowPath::at_speed(0.1)));
    game.ticks(144 * 3);
    assert!((game.position(agent).x - 8000.8).abs() < 0.002, "{}", game.position(agent));
}

#[test]
fn an_agent_that_has_walked_can_change_its_size() {
    for avoids in [false, true] {
        let mut game = Game::new(walled(12, 6, |_| false));
        let agent = game.spawn_at(1, 1, (PathRequest::to(ivec2(3, 3)), walking()));
        if avoids {
            game.insert(agent, Avoidance::firm());
        }
        game.until_arrival(2.0, agent);
        game.insert(agent, PathRequest::to(ivec2(8, 1)).with_unit(Unit::of_size(3)));
        game.until_arrival(3.0, agent);
        assert_eq!(game.cell(agent), ivec2(9, 2));
    }
}

#[test]
fn an_equal_order_is_walked_again_if_there_is_something_to_walk() {
    let (errand, trip) = (PathRequest::through([ivec2(4, 0), IVec2::ZERO]), PathRequest::to(ivec2(4, 0)));
    for request in [errand, trip] {
        let mut game = Game::new(map("....."));
        let agent = game.spawn_at(0, 0, (walking(), Avoidance::firm()));
        for _ in 0..2 {
            game.insert(agent, request.clone());
            assert!(game.until_arrival(3.0, agent) >= 0.5);
            game.put(agent, 0, 0);
            game.ticks(2);
        }
    }
}

#[test]
fn a_partial_path_that_is_handed_over_is_walked_to_an_arrival() {
    let mut game = Game::new(map("...@."));
    let preview = game.map().search(&PathQuery::new(IVec2::ZERO, ivec2(4, 0)).with_partial()).unwrap();
    let agent = game.spawn_at(0, 0, (PathRequest::from(preview), walking()));
    game.until_arrival(2.0, agent);
    assert_eq!(game.cell(agent), ivec2(2, 0));
}

#[test]
fn a_later_leg_sees_its_goal_open() {
    let mut game = Game::new(map(".......@"));
    let agent = game.spawn_at(0, 0, (PathRequest::through([ivec2(5, 0), ivec2(7, 0)]).with_snap(), walking()));
    game.ticks(3);
    game.set(7, 0, Tile::FLOOR);
    game.until_arrival(3.0, agent);
    assert_eq!(game.cell(agent), ivec2(7, 0));
}
