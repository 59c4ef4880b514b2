//! Requests that wait for others to end.

use bevy::prelude::*;
use bevy_gbfs::{Destination, Formation, Reach, prelude::*};

use crate::game::{Game, Heard, strolling, walled};

fn enqueue(game: &mut Game, agent: Entity, request: PathRequest) {
    game.world_mut().commands().entity(agent).queue(Enqueue(request));
    game.world_mut().flush();
}

#[test]
fn a_request_can_be_added_under_way_after_an_arrival_and_to_an_idle_agent() {
    let mut game = Game::real_time_on(walled(9, 9, |_| false));
    let agent = game.spawn_at(0, 0, strolling());
    enqueue(&mut game, agent, PathRequest::to(ivec2(8, 0)));
    game.ticks(20);
    enqueue(&mut game, agent, PathRequest::to(ivec2(8, 8)));
    game.until(2.0, |game| game.cell(agent) == ivec2(8, 0));
    game.until_arrival(3.0, agent);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Found, Heard::Arrived(ivec2(8, 8))]);
    assert_eq!(game.get::<PathRequest>(agent), &PathRequest::to(ivec2(8, 8)));

    enqueue(&mut game, agent, PathRequest::to(ivec2(0, 8)));
    game.until(3.0, |game| game.cell(agent) == ivec2(0, 8) && game.state(agent) == PathState::Arrived);
}

#[test]
fn an_attack_holds_the_queue_until_its_target_is_gone() {
    let mut game = Game::real_time_on(walled(9, 3, |_| false));
    let enemy = game.spawn_at(8, 1, ());
    let attack = PathRequest::chase(enemy, Reach::NextTo).until_gone().then(PathRequest::to(IVec2::ZERO));
    let agent = game.spawn_at(3, 1, (attack, strolling()));
    game.ticks(180);
    assert_eq!((game.cell(agent), game.state(agent)), (ivec2(7, 1), PathState::Arrived));
    game.world_mut().despawn(enemy);
    game.until(3.0, |game| game.cell(agent) == IVec2::ZERO);
    assert_eq!(game.get::<PathRequest>(agent).destination(), &Destination::Goal(IVec2::ZERO.into()));
}

#[test]
fn a_group_forms_up_at_each_queued_goal() {
    let mut game = Game::real_time_on(walled(30, 30, |_| false));
    let members = [0, 1, 2].map(|x| game.spawn_at(x, 5, (strolling(), Avoidance::yielding())));
    let [first, second] =
        [ivec2(20, 5), ivec2(20, 25)].map(|goal| GroupOrder::new(members, goal).in_formation(Formation::Line));
    game.world_mut().spawn(first);
    game.ticks(30);
    game.world_mut().spawn(second.queued());
    game.until(8.0, |game| members.iter().all(|&member| game.cell(member).x == 20));
    game.until_all_arrive(8.0, &members);
    assert_eq!(members.map(|member| game.cell(member).y), [25; 3]);
    game.update();
    assert_eq!(game.world_mut().query::<&GroupOrder>().iter(game.world()).count(), 0);
}
