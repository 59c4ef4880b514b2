//! Following another entity.

use bevy::prelude::*;
use bevy_gbfs::{Reach, prelude::*};

use crate::game::{Game, Heard, strolling, walled};

#[test]
fn a_target_that_dodges_does_not_make_its_chaser_dither() {
    for search in ["auto", "greedy", "optimal", "plain-greedy"] {
        let mut game = Game::real_time("...../.@@@./...../.....");
        let prey = game.spawn_at(1, 0, ());
        let chase = PathRequest::chase(prey, Radius::Chebyshev(0)).with_search(search.parse::<Search>().unwrap());
        let hunter = game.spawn_at(4, 3, (chase, strolling()));
        game.until(3.0, |game| {
            game.put(prey, 1 + (game.seconds() * 2.0) as i32 % 2, 0);
            game.cell(hunter) == game.cell(prey)
        });
    }
}

#[test]
fn a_chase_measures_to_all_that_its_target_covers() {
    for is_obstacle in [true, false] {
        let mut game = Game::real_time_on(walled(12, 5, |_| false));
        let target = if is_obstacle {
            game.spawn_at(9, 2, Obstacle::of_size(3, 3))
        } else {
            game.spawn_sized(ivec2(8, 1), 3, Avoidance::firm())
        };
        let hunter =
            game.spawn_at(0, 2, (PathRequest::chase(target, Radius::Chebyshev(1)), strolling(), Avoidance::firm()));
        game.until_arrival(3.0, hunter);
        assert_eq!(game.heard(hunter), [Heard::Found, Heard::Arrived(ivec2(7, 2))]);
    }
}

#[test]
fn a_chase_can_end_next_to_its_target_or_in_sight_of_it() {
    let ends =
        [Reach::Within(Radius::Chebyshev(1)), Reach::NextTo, Reach::InSight(Radius::Chebyshev(2))].map(|reach| {
            let mut game = Game::real_time("..@./.@../....");
            let prey = game.spawn_at(2, 1, ());
            let hunter = game.spawn_at(0, 0, (PathRequest::chase(prey, reach), strolling()));
            game.until_arrival(3.0, hunter);
            game.cell(hunter)
        });
    assert_eq!(ends, [ivec2(1, 0), ivec2(2, 2), ivec2(2, 2)]);
}

#[test]
fn a_chaser_keeps_pace_and_arrives_again_when_its_target_stops() {
    let mut game = Game::real_time_on(walled(50, 1, |_| false));
    let prey = game.spawn_at(3, 0, (PathRequest::to(ivec2(45, 0)), FollowPath::at_speed(3.0)));
    let hunter = game.spawn_at(0, 0, (PathRequest::chase(prey, Radius::Chebyshev(1)), strolling()));
    game.until_arrival(5.0, hunter);
    game.ticks(30);
    game.heard(hunter);
    for _ in 0..600 {
        let before = game.position(hunter);
        game.update();
        assert!((2.0..=4.01).contains(&((game.position(hunter).x - before.x) * 60.0)));
        assert!(game.position(prey).x - game.position(hunter).x < 2.0);
    }
    assert!(game.heard(hunter).iter().all(|heard| *heard == Heard::Found));
    game.until_arrival(5.0, prey);
    game.until_arrival(0.5, hunter);
    assert_eq!(game.cell(hunter).x, 44);
}

#[test]
fn a_target_that_only_bobs_has_stopped() {
    let mut game = Game::real_time("............");
    let target = game.spawn_at(3, 0, ());
    let chaser = game.spawn_at(0, 0, (PathRequest::chase(target, Radius::Chebyshev(1)), strolling()));
    game.until_arrival(2.0, chaser);
    for frame in 0..300 {
        let point = vec2(3.5 + (frame as f32 / 20.0).min(3.0), 0.5 + 0.1 * (frame as f32 / 5.0).sin());
        let position = game.map().layout().point_to_world(point);
        game.insert(target, Transform::from_translation(position));
        game.update();
    }
    assert_eq!((game.state(chaser), game.cell(chaser)), (PathState::Arrived, ivec2(5, 0)));
}
