//! Crowds at 60 frames a second, where local rules are known to fail.

use bevy::prelude::*;
use bevy_gbfs::{TrafficLayers, prelude::*};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::{
    checker::body,
    game::{Game, Heard, strolling, walled},
};

fn send(game: &mut Game, from: (i32, i32), to: (i32, i32)) -> Entity {
    game.spawn_at(from.0, from.1, (PathRequest::to(IVec2::from(to)), strolling(), Avoidance::firm()))
}

fn is_blocked(heard: &Heard) -> bool {
    *heard == Heard::Blocked
}

#[test]
fn of_two_in_a_hall_one_backs_out_at_any_length() {
    for width in [20, 90] {
        let mut game =
            Game::real_time_on(walled(width as u32, 3, |cell| (2..width - 2).contains(&cell.x) && cell.y != 1));
        let agents = [send(&mut game, (0, 1), (width - 1, 0)), send(&mut game, (width - 1, 1), (0, 0))];
        game.until_all_arrive(width as f32 * 0.6, &agents);
        assert_eq!(game.count_heard(is_blocked), 0);
    }
}

#[test]
fn two_with_a_second_lane_do_not_circle() {
    let mut game = Game::real_time_on(walled(20, 3, |cell| cell.y == 1 && cell.x % 19 != 0));
    let agents = [send(&mut game, (0, 0), (19, 0)), send(&mut game, (19, 0), (0, 0))];
    agents.iter().for_each(|&agent| game.insert(agent, FollowPath::at_speed(5.0)));
    game.until_all_arrive(12.0, &agents);
}

#[test]
fn two_crowds_get_through_a_door_of_any_width() {
    for (door, avoidance) in (1..=3).flat_map(|door| [(door, Avoidance::firm()), (door, Avoidance::yielding())]) {
        let mut game = Game::real_time_on(walled(25, 13, |cell| cell.x == 12 && !(6..6 + door).contains(&cell.y)));
        let homes = CellRect::new(ivec2(0, 2), ivec2(3, 6)).cells().map(|cell| ivec2(cell.x * 2, cell.y * 2 - 2));
        let starts = homes.flat_map(|cell| [cell, cell.with_x(24 - cell.x)]);
        let agents: Vec<_> = starts.map(|cell| send(&mut game, cell.into(), (24 - cell.x, cell.y))).collect();
        agents.iter().for_each(|&agent| game.insert(agent, avoidance.clone()));
        game.until_all_arrive(40.0, &agents);
    }
}

#[test]
fn a_group_arrives_in_the_room_of_its_goal() {
    for avoidance in [Avoidance::firm(), Avoidance::yielding()] {
        let mut game = Game::real_time("....@..../........./....@....");
        let agents = [0, 1, 2, 3].map(|x| send(&mut game, (x, 1), (5, 1)));
        agents.iter().for_each(|&agent| game.insert(agent, avoidance.clone()));
        game.until_all_arrive(6.0, &agents);
        game.run_apart(&agents, 90);
        let cells = agents.map(|agent| game.cell(agent));
        assert!(cells.iter().all(|cell| (5..=6).contains(&cell.x)) && cells.contains(&ivec2(5, 1)), "{cells:?}");
    }
}

#[test]
fn nobody_arrives_across_a_wall() {
    let mut game = Game::real_time("....@../....@../....@../.......");
    let agents = [
        send(&mut game, (0, 3), (5, 0)),
        game.spawn_at(4, 3, Avoidance::firm()),
        game.spawn_at(5, 0, Avoidance::firm()),
    ];
    game.run_apart(&agents, 600);
    assert_eq!(game.heard(agents[0]), [Heard::Found, Heard::Blocked]);
}

#[test]
fn three_hundred_sent_through_a_gap_form_a_compact_blob() {
    let mut game = Game::real_time_on(walled(70, 40, |cell| cell.x == 30 && !(17..23).contains(&cell.y)));
    let goal = ivec2(50, 20);
    let agents: Vec<_> = CellRect::new(ivec2(2, 10), ivec2(16, 29))
        .cells()
        .map(|cell| send(&mut game, cell.into(), goal.into()))
        .collect();
    game.until_all_arrive(60.0, &agents);
    // A disc of 300 cells has a radius of 10.
    assert!(agents.iter().all(|&agent| game.cell(agent).distance_squared(goal) <= 13 * 13));
    assert_eq!(game.count_heard(|heard| matches!(heard, Heard::Arrived(_))), 300);
}

#[test]
fn an_arrival_says_whether_it_is_the_goal_and_an_order_can_insist() {
    #[derive(Resource, Default)]
    struct AtGoal(Vec<bool>);

    let mut game = Game::real_time("......../......../........");
    game.init_resource::<AtGoal>().add_observer(|on: On<Arrived>, mut log: ResMut<AtGoal>| log.0.push(on.is_at_goal));
    let agents = [send(&mut game, (5, 1), (6, 1)), send(&mut game, (2, 1), (6, 1)), send(&mut game, (0, 1), (6, 1))];
    game.insert(agents[2], PathRequest::to(ivec2(6, 1)).exactly());
    game.run_apart(&agents, 300);
    assert_eq!(
        (game.world().resource::<AtGoal>().0.clone(), game.state(agents[2])),
        (vec![true, false], PathState::Found)
    );
    game.world_mut().despawn(agents[0]);
    game.until_all_arrive(2.0, &agents[1..]);
    assert_eq!(game.world().resource::<AtGoal>().0, [true, false, true]);
}

#[test]
fn creeps_that_vanish_at_their_goal_all_reach_it() {
    let mut game = Game::real_time_on(walled(30, 9, |_| false));
    let field = game.world_mut().spawn(SharedField::to(ivec2(27, 4))).id();
    game.add_observer(|arrived: On<Arrived>, mut commands: Commands| commands.entity(arrived.entity).despawn());
    for cell in CellRect::new(ivec2(0, 2), ivec2(7, 6)).cells() {
        game.spawn_at(cell.x, cell.y, (PathRequest::along(field), strolling(), Avoidance::firm()));
    }
    game.until(20.0, |game| game.count_heard(|heard| *heard == Heard::Arrived(ivec2(27, 4))) == 40);
}

#[test]
fn early_arrivals_that_yield_shut_nobody_out() {
    let mut game = Game::real_time_on(walled(50, 30, |_| false));
    let mut places = game.map().cells_near(ivec2(38, 15), 100, &Unit::default()).unwrap();
    places.shuffle(&mut StdRng::seed_from_u64(1));
    let starts = CellRect::new(ivec2(2, 10), ivec2(11, 19)).cells();
    let agents: Vec<_> = starts.zip(&places).map(|(cell, &place)| send(&mut game, cell.into(), place.into())).collect();
    agents.iter().for_each(|&agent| game.insert(agent, Avoidance::yielding()));
    game.until_all_arrive(40.0, &agents);
    game.until(20.0, |game| agents.iter().zip(&places).all(|(&agent, &place)| game.cell(agent) == place));
    assert_eq!(game.count_heard(|heard| matches!(heard, Heard::Arrived(_))), 100);
}

fn by_path_or_field(game: &mut Game, goal: IVec2, along_field: bool) -> PathRequest {
    if along_field {
        PathRequest::along(game.world_mut().spawn(SharedField::to(goal)).id())
    } else {
        PathRequest::to(goal)
    }
}

#[test]
fn a_yielding_agent_in_the_only_door_steps_aside_and_returns() {
    for along_field in [false, true] {
        let mut game = Game::real_time("...@.../......./...@...");
        let request = by_path_or_field(&mut game, ivec2(6, 1), along_field);
        let agents = [
            game.spawn_at(0, 1, (request, strolling(), Avoidance::firm())),
            game.spawn_at(3, 1, (strolling(), Avoidance::yielding())),
        ];
        game.until_all_arrive(2.5, &agents);
        game.run_apart(&agents, 90);
        assert_eq!((game.position(agents[1]), game.heard(agents[1])), (game.map().cell_to_world(ivec2(3, 1)), vec![]));
    }
}

#[test]
fn a_second_door_is_taken_by_path_and_by_field_however_far() {
    for (along_field, rows) in [(false, 1), (true, 1), (true, 30)] {
        let mut game = Game::real_time(&format!("...@.../......./{}.......", "...@.../".repeat(rows)));
        let request = by_path_or_field(&mut game, ivec2(6, 1), along_field);
        let agents =
            [game.spawn_at(0, 1, (request, strolling(), Avoidance::firm())), game.spawn_at(3, 1, Avoidance::firm())];
        game.until_all_arrive(3.0 + rows as f32 * 0.6, &agents);
        assert_eq!(agents.map(|agent| game.cell(agent).x), [6, 3]);
    }
}

#[test]
fn an_attacker_finds_a_free_corner() {
    let mut game = Game::real_time_on(walled(6, 5, |_| false));
    let mut agents: Vec<_> =
        [(3, 2), (2, 2), (4, 2), (3, 1), (3, 3)].map(|(x, y)| game.spawn_at(x, y, Avoidance::firm())).into();
    agents.push(game.spawn_at(0, 2, (PathRequest::to(Goal::NextTo(ivec2(3, 2))), strolling(), Avoidance::firm())));
    game.until_all_arrive(1.5, &agents);
    assert_eq!((game.cell(agents[5]) - ivec2(3, 2)).abs(), IVec2::ONE);
}

#[test]
fn a_fast_agent_overtakes() {
    for rule in [Diagonals::Strict, Diagonals::Never] {
        let mut game = Game::real_time_on(walled(34, 3, |_| false).with_diagonals(rule));
        let agents = [send(&mut game, (0, 1), (30, 1)), send(&mut game, (3, 1), (33, 1))];
        game.insert(agents[1], FollowPath::at_speed(2.0));
        game.until(8.5, |game| {
            game.update_apart(&agents);
            game.state(agents[0]) == PathState::Arrived
        });
    }
}

#[test]
fn behind_a_slow_agent_in_a_hall_nobody_stops_at_each_cell() {
    let mut game = Game::real_time_on(walled(34, 1, |_| false));
    let agents = [send(&mut game, (0, 0), (30, 0)), send(&mut game, (1, 0), (31, 0)), send(&mut game, (3, 0), (33, 0))];
    game.insert(agents[2], FollowPath::at_speed(2.3));
    game.run_apart(&agents, 120);
    for _ in 0..480 {
        let before = game.position(agents[0]).x;
        game.update_apart(&agents);
        assert!((1.5..3.1).contains(&((game.position(agents[0]).x - before) * 60.0)));
    }
}

#[test]
fn an_agent_that_stops_in_mid_step_holds_one_cell() {
    let stops: [fn(&mut EntityWorldMut); 2] =
        [|agent| _ = agent.remove::<PathRequest>(), |agent| agent.get_mut::<FollowPath>().unwrap().paused = true];
    for stop in stops {
        let mut game = Game::real_time("@@.@@/...../@@.@@");
        let first = send(&mut game, (0, 1), (4, 1));
        game.ticks(18);
        stop(&mut game.world_mut().entity_mut(first));
        let (stopped_at, second) = (game.position(first), send(&mut game, (2, 0), (2, 2)));
        game.run_apart(&[first, second], 40);
        assert!(game.state(second) == PathState::Arrived && game.position(first).abs_diff_eq(stopped_at, 0.01));
        game.insert(first, (PathRequest::to(ivec2(4, 1)), strolling()));
        game.until_all_arrive(1.0, &[first, second]);
    }
}

#[test]
fn a_big_agent_leaves_a_wall_without_touching_its_neighbour() {
    for (neighbour, frames) in CellRect::new(ivec2(4, 1), ivec2(6, 5)).cells().zip([0, 7, 11].into_iter().cycle()) {
        let mut game = Game::real_time_on(walled(12, 8, |cell| cell.x < 4));
        let other =
            game.spawn_at(neighbour.x, neighbour.y, (PathRequest::to(ivec2(4, 7)), strolling(), Avoidance::yielding()));
        game.ticks(frames);
        let big = game.spawn_sized(
            ivec2(1, 3),
            2,
            (PathRequest::to(ivec2(10, 3)).with_snap(), strolling(), Avoidance::firm()),
        );
        game.until_all_arrive(6.0, &[big, other]);
    }
}

#[test]
fn an_open_map_gives_hardly_any_blocked() {
    let mut game = Game::real_time_on(walled(64, 32, |_| false));
    let starts = CellRect::new(ivec2(0, 1), ivec2(9, 30)).cells();
    let agents: Vec<_> = starts.map(|cell| send(&mut game, cell.into(), (cell.x * 2 + 44, cell.y))).collect();
    game.until_all_arrive(40.0, &agents);
    assert!(game.count_heard(is_blocked) <= 6, "{}", game.count_heard(is_blocked));
}

#[test]
fn layers_say_who_blocks_whom_and_friends_squeeze_past() {
    let arrives_after = |layers: TrafficLayers| {
        let mut game = Game::real_time(".....");
        game.spawn_at(2, 0, Avoidance::firm().with_layers(TrafficLayers::new(1, 1)));
        let agent =
            game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 0)), strolling(), Avoidance::firm().with_layers(layers)));
        (1..=5).find(|_| {
            game.ticks(66);
            game.state(agent) == PathState::Arrived
        })
    };
    let layers = [
        TrafficLayers::new(2, 2),
        TrafficLayers::new(1, 1),
        TrafficLayers::new(1, 1).squeezing_past(1),
        TrafficLayers::new(2, 3).squeezing_past(2),
    ];
    assert_eq!(layers.map(arrives_after), [Some(1), None, Some(3), None]);
}

#[test]
fn two_queues_share_a_link() {
    let mut game = Game::real_time("....@..../....@..../....@....");
    game.map_mut().add_link(Link::two_way(ivec2(3, 1), ivec2(5, 1), 1)).unwrap();
    let agents: Vec<_> =
        (0..3).flat_map(|y| [(0, y), (8, y)]).map(|(x, y)| send(&mut game, (x, y), (8 - x, y))).collect();
    game.until_all_arrive(10.0, &agents);
}

#[test]
fn steered_bodies_keep_apart_by_their_desired_velocity() {
    let mut game = Game::real_time_on(walled(13, 5, |cell| cell.x == 6 && cell.y != 2));
    let agents: Vec<_> =
        (0..5).flat_map(|y| [(0, y), (12, y)]).map(|(x, y)| send(&mut game, (x, y), (12 - x, y))).collect();
    for (&agent, speed) in agents.iter().zip([3.0, 4.0, 5.0].into_iter().cycle()) {
        game.insert(agent, (FollowPath::steering(0.1).with_speed(speed), Avoidance::yielding()));
    }
    let move_bodies = |mut bodies: Query<(&Route, &mut Transform)>, time: Res<Time>| {
        bodies
            .iter_mut()
            .for_each(|(route, mut body)| body.translation += route.desired_velocity() * time.delta_secs());
    };
    game.add_systems(Update, move_bodies.after(GbfsSystems::Follow));
    game.until_all_arrive(25.0, &agents);
}

/// Spawns yielding agents of mixed sizes and speeds wherever there is room.
fn scatter(game: &mut Game, rng: &mut StdRng, count: usize) -> Vec<Entity> {
    let mut agents: Vec<Entity> = Vec::new();
    for _ in 0..count {
        let (anchor, unit) = (any_cell(game, rng), Unit::of_size(*[1, 1, 1, 2, 3].choose(rng).unwrap()));
        let is_free = agents.iter().all(|&other| body(game, other).intersection(unit.footprint(anchor)).is_none());
        if is_free && game.map().entry_cost(anchor, &unit).is_some() {
            let follow = FollowPath::at_speed(rng.random_range(2.0..9.0));
            let follow = if rng.random() {
                follow.rounding_corners().with_acceleration(15.0).with_turn_rate(12.0)
            } else {
                follow
            };
            agents.push(game.spawn_sized(anchor, unit.size(), (follow, Avoidance::yielding())));
        }
    }
    agents
}

fn any_cell(game: &Game, rng: &mut StdRng) -> IVec2 {
    let last = game.map().bounds().max();
    ivec2(rng.random_range(0..=last.x), rng.random_range(0..=last.y))
}

fn seeds(count: u64) -> impl Iterator<Item = StdRng> {
    let rounds = std::env::var("GBFS_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    (0..count * rounds).inspect(|seed| println!("seed {seed}")).map(StdRng::seed_from_u64)
}

#[test]
fn no_overlap_swap_or_wall_entry_under_any_orders_and_edits() {
    for mut rng in seeds(8) {
        let rng = &mut rng;
        let grid = Grid::from_fn(24, 18, |_| if rng.random_bool(0.08) { Tile::Wall } else { Tile::FLOOR }).unwrap();
        let mut game = Game::new(GridMap::from(grid).with_diagonals(*Diagonals::ALL.choose(rng).unwrap()));
        game.set_tick(rng.random_range(0.01..0.07));
        let agents = scatter(&mut game, rng, 70);
        for _ in 0..700 {
            let (cell, other, agent) = (any_cell(&game, rng), any_cell(&game, rng), *agents.choose(rng).unwrap());
            match rng.random_range(0..24) {
                0 => game.set(cell.x, cell.y, Tile::Wall),
                1..4 => game.set(cell.x, cell.y, Tile::FLOOR),
                4 => _ = game.world_mut().entity_mut(agent).remove::<PathRequest>(),
                5 => game.world_mut().get_mut::<FollowPath>(agent).unwrap().paused = rng.random_bool(0.3),
                6 => game.insert(agent, Avoidance::firm()),
                7 if rng.random_bool(0.2) => _ = game.map_mut().add_link(Link::two_way(cell, other, 2)),
                8 => game.insert(agent, PathRequest::chase(*agents.choose(rng).unwrap(), Radius::Chebyshev(1))),
                9 => game.insert(agent, PathRequest::patrol([cell, other])),
                10 => {
                    _ = game.world_mut().spawn(GroupOrder::new(agents.sample(rng, 6).copied(), cell).at_slowest_pace())
                }
                11..14 => game.insert(agent, PathRequest::to(cell).with_smoothing().with_partial()),
                _ => game.insert(agent, PathRequest::to(cell).with_snap()),
            }
            game.update_apart(&agents);
        }
        assert!(game.count_heard(|heard| matches!(heard, Heard::Arrived(_))) > 20);
    }
}

#[test]
fn every_yielding_crowd_with_room_to_pass_gets_there() {
    for mut rng in seeds(6) {
        let rng = &mut rng;
        let gap = rng.random_range(2..14);
        let map = walled(41, 22, |cell| cell.x == 20 && !(gap..gap + 6).contains(&cell.y));
        let mut game = Game::new(map.with_diagonals(*[Diagonals::Strict, Diagonals::Never].choose(rng).unwrap()));
        game.set_tick(0.05);
        let agents = scatter(&mut game, rng, 90);
        let mirrored: Vec<_> =
            agents.iter().map(|&agent| body(&game, agent)).map(|body| body.min().with_x(40 - body.max().x)).collect();
        agents.iter().zip(&mirrored).for_each(|(&agent, &goal)| game.insert(agent, PathRequest::to(goal)));
        game.until_all_arrive(200.0, &agents);
    }
}

#[test]
fn agents_on_a_field_follow_its_new_goal() {
    let mut game = Game::real_time_on(walled(20, 3, |_| false));
    let field = game.world_mut().spawn(SharedField::to(ivec2(19, 1))).id();
    let agent = game.spawn_at(10, 1, (PathRequest::along(field), strolling(), Avoidance::firm()));
    game.ticks(30);
    game.insert(field, SharedField::to(ivec2(0, 1)));
    game.until_arrival(6.0, agent);
    assert_eq!(game.cell(agent), ivec2(0, 1));
}

#[test]
fn a_latecomer_joins_a_wide_crowd_even_if_its_middle_is_empty() {
    for has_middle in [true, false] {
        let (mut game, goal) = (Game::new(walled(40, 40, |_| false)), ivec2(25, 25));
        for cell in CellRect::new(goal - 11, goal + 11).cells().filter(|&cell| has_middle || cell != goal) {
            game.spawn_at(cell.x, cell.y, Avoidance::firm());
        }
        let agent = game.spawn_at(0, 25, (PathRequest::to(goal), strolling(), Avoidance::firm()));
        game.until(20.0, |game| game.heard(agent).iter().any(|heard| !matches!(heard, Heard::Found)));
        assert_eq!(game.state(agent) == PathState::Arrived, has_middle);
    }
}

#[test]
fn a_friend_is_squeezed_past_but_never_stood_on() {
    let mut game = Game::real_time(".....");
    let friendly = Avoidance::firm().with_patience(0.2).with_layers(TrafficLayers::default().squeezing_past(1));
    game.spawn_at(2, 0, friendly.clone());
    game.spawn_at(4, 0, friendly.clone());
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 0)).exactly(), strolling(), friendly));
    game.ticks(300);
    assert_eq!(game.cell(agent), ivec2(3, 0));
    assert!(game.heard(agent).contains(&Heard::Blocked));
}

#[test]
fn a_long_way_round_is_walked_at_full_speed() {
    let mut game = Game::new(walled(101, 3, |cell| cell.y == 1 && (1..100).contains(&cell.x)));
    let agent = game.spawn_at(4, 0, (PathRequest::to(ivec2(2, 2)), strolling(), Avoidance::firm()));
    game.ticks(2);
    game.set(0, 1, Tile::Wall);
    game.until_arrival(51.0, agent);
}

#[test]
fn a_pause_late_in_a_step_still_reports_the_step() {
    let mut game = Game::real_time("....");
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(3, 0)), strolling(), Avoidance::firm()));
    game.add_observer(|stepped: On<Stepped>, mut commands: Commands| {
        commands.entity(stepped.entity).insert(Name::new(stepped.step.to.to_string()));
    });
    game.ticks(10);
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().paused = true;
    game.ticks(2);
    assert_eq!(game.get::<Name>(agent).as_str(), "[1, 0]");
}
