//! Agents in each other's way.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, map, walking};

fn send(game: &mut Game, from: (i32, i32), to: (i32, i32)) -> Entity {
    game.spawn_at(from.0, from.1, (PathRequest::to(IVec2::from(to)), walking(), Avoidance::firm()))
}

#[test]
fn head_on_one_steps_into_the_bay() {
    for bay in 1..6 {
        let mut game = Game::new(map("@@@@@@@/......./@@@@@@@"));
        game.set(bay, 0, Tile::FLOOR);
        let agents = [send(&mut game, (0, 1), (6, 1)), send(&mut game, (6, 1), (0, 1))];
        game.run_apart(&agents, 30);
        game.until_all_arrive(0.0, &agents);
        assert_eq!(agents.map(|agent| game.cell(agent).x), [6, 0]);
    }
}

#[test]
fn with_no_bay_both_are_blocked_once() {
    let mut game = Game::new(map("......."));
    let agents = [send(&mut game, (0, 0), (6, 0)), send(&mut game, (6, 0), (0, 0))];
    game.run_apart(&agents, 24);
    assert!(agents.iter().all(|&agent| game.heard(agent).contains(&Heard::Blocked)));
    game.run_apart(&agents, 60);
    assert!(agents.iter().all(|&agent| !game.heard(agent).contains(&Heard::Blocked)));
    game.world_mut().despawn(agents[0]);
    game.ticks(9);
    game.until_all_arrive(0.0, &agents[1..]);
}

#[test]
fn an_idle_agent_is_walked_round() {
    let mut game = Game::new(map("...../....."));
    let agents = [send(&mut game, (0, 0), (4, 0)), game.spawn_at(2, 0, Avoidance::firm())];
    game.run_apart(&agents, 7);
    assert_eq!(game.heard(agents[0]), [Heard::Found, Heard::Arrived(ivec2(4, 0))]);
}

#[test]
fn a_far_door_is_taken_when_the_near_one_stays_shut() {
    let mut game = Game::new(map(&format!(".../{}...", ".@./".repeat(400))));
    let agents = [send(&mut game, (0, 0), (2, 0)), game.spawn_at(1, 0, Avoidance::firm())];
    game.run_apart(&agents, 830);
    assert_eq!(game.heard(agents[0]), [Heard::Found, Heard::Blocked, Heard::Found, Heard::Arrived(ivec2(2, 0))]);
}

#[test]
fn a_group_sent_to_one_cell_spreads_around_it() {
    for along_field in [false, true] {
        let mut game = Game::new(Grid::new(40, 30).unwrap().into());
        let goal = ivec2(28, 15);
        let field = game.world_mut().spawn(SharedField::to(goal)).id();
        let request = if along_field { PathRequest::along(field) } else { PathRequest::to(goal) };
        let block = CellRect::new(ivec2(1, 10), ivec2(6, 19)).cells();
        let agents: Vec<_> =
            block.map(|cell| game.spawn_at(cell.x, cell.y, (request.clone(), walking(), Avoidance::firm()))).collect();
        game.run_apart(&agents, 200);
        game.until_all_arrive(0.0, &agents);
        assert!(agents.iter().all(|&agent| game.cell(agent).distance_squared(goal) <= 64));
        assert!(agents.iter().any(|&agent| game.cell(agent) == goal));
    }
}

#[test]
fn two_groups_pass_through_each_other() {
    let mut game = Game::new(Grid::new(30, 12).unwrap().into());
    let ends = (1..11).map(|y| ivec2(y % 2 * 3, y)).flat_map(|cell| [cell, cell.with_x(29 - cell.x)]);
    let agents: Vec<_> = ends.map(|cell| send(&mut game, cell.into(), (29 - cell.x, cell.y))).collect();
    game.run_apart(&agents, 150);
    game.until_all_arrive(0.0, &agents);
}

#[test]
fn two_groups_get_through_one_door() {
    for (speed, rule) in
        [2.0, 3.3, 5.0, 8.0].into_iter().flat_map(|speed| [(speed, Diagonals::Never), (speed, Diagonals::Strict)])
    {
        let mut game = Game::new(
            map("......@....../......@....../............./......@....../......@......").with_diagonals(rule),
        );
        let agents: Vec<_> =
            (0..5).flat_map(|y| [(0, y), (12, y)]).map(|(x, y)| send(&mut game, (x, y), (12 - x, y))).collect();
        agents.iter().for_each(|&agent| game.insert(agent, FollowPath::at_speed(speed)));
        game.run_apart(&agents, 600);
        game.until_all_arrive(0.0, &agents);
    }
}

#[test]
fn attackers_arrive_only_next_to_their_target() {
    let mut game = Game::new(Grid::new(12, 7).unwrap().into());
    let target = ivec2(9, 3);
    let agents = [0, 1, 2, 3]
        .map(|x| game.spawn_at(x, 3, (PathRequest::to(Goal::NextTo(target)), walking(), Avoidance::firm())));
    game.run_apart(&agents, 60);
    game.until_all_arrive(0.0, &agents);
    assert!(agents.iter().all(|&agent| game.cell(agent).chebyshev_distance(target) == 1));
}

#[test]
fn held_up_at_both_doors_it_takes_the_one_that_clears() {
    let mut game = Game::new(map(&format!(".../{}...", ".@./".repeat(20))));
    let [near, _] = [0, 21].map(|y| game.spawn_at(1, y, Avoidance::firm()));
    let agent = send(&mut game, (0, 0), (2, 0));
    game.ticks(60);
    game.world_mut().despawn(near);
    game.ticks(70);
    game.until_all_arrive(0.0, &[agent]);
}

#[test]
fn by_default_an_agent_at_rest_makes_way_even_if_it_has_no_speed() {
    for speed in [None, Some(0.0), Some(4.0)] {
        let mut game = Game::real_time("@.@/...");
        let idle = game.spawn_at(1, 1, Avoidance::default());
        speed.inspect(|&speed| game.insert(idle, FollowPath::at_speed(speed)));
        let agent = game.spawn_at(0, 1, (PathRequest::to(ivec2(2, 1)), walking(), Avoidance::default()));
        game.until_arrival(5.0, agent);
        assert_eq!(game.cell(agent), ivec2(2, 1));
        game.until(10.0, |game| game.cell(idle) == ivec2(1, 1));
    }
}
