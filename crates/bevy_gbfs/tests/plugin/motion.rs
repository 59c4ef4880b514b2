//! Movement that looks alive.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, strolling, walled};

/// A hall that turns twice, with cells of 1.
fn hall() -> Game {
    Game::real_time_on(walled(7, 5, |cell| cell.x < 6 && (1..4).contains(&cell.y)))
}

/// The agent's transform in each frame of its walk through the hall.
fn walk(follow: FollowPath) -> Vec<Transform> {
    let mut game = hall();
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(0, 4)), follow));
    let mut frames = Vec::new();
    game.until(10.0, |game| {
        frames.push(*game.get::<Transform>(agent));
        game.state(agent) == PathState::Arrived
    });
    assert_eq!(game.position(agent), game.map().cell_to_world(ivec2(0, 4)));
    frames
}

fn velocities(frames: &[Transform]) -> Vec<Vec3> {
    frames.array_windows().map(|[before, after]| (after.translation - before.translation) * 60.0).collect()
}

#[test]
fn an_agent_gathers_speed_and_brakes() {
    let speeds: Vec<_> = velocities(&walk(strolling().with_acceleration(6.0).rounding_corners()))
        .iter()
        .map(|velocity| velocity.length())
        .collect();
    assert!(speeds[0] < 0.2 && speeds[speeds.len() - 1] < 0.7 && speeds.iter().any(|&speed| speed > 3.99));
    assert!(speeds.array_windows().all(|[before, after]| (after - before).abs() < 0.6), "{speeds:?}");
}

#[test]
fn a_rounded_corner_has_no_kink_and_keeps_clear_of_the_wall() {
    let frames = walk(strolling().rounding_corners());
    assert!(velocities(&frames).array_windows().all(|[before, after]| before.angle_between(*after) < 0.25));
    let wall = Rect::new(-3.5, -1.5, 2.5, 1.5);
    let distance =
        |frame: &Transform| frame.translation.xy().distance(frame.translation.xy().clamp(wall.min, wall.max));
    assert!(frames.iter().all(|frame| distance(frame) >= 0.499));
}

#[test]
fn an_agent_turns_at_its_rate() {
    let frames = walk(strolling().facing(Dir3::X).with_turn_rate(3.0));
    assert!(frames.array_windows().all(|[before, after]| before.rotation.angle_between(after.rotation) < 3.05 / 60.0));
    assert!(frames[frames.len() - 1].right().abs_diff_eq(Vec3::NEG_X, 1e-3));
}

#[test]
fn a_setting_that_makes_no_sense_moves_nothing() {
    for follow in [strolling().with_turn_rate(0.0), strolling().with_acceleration(f32::NAN), FollowPath::steering(0.0)]
    {
        let mut game = hall();
        let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(0, 4)), follow));
        game.ticks(9);
        assert_eq!(
            (game.position(agent), game.get::<Route>(agent).next_waypoint()),
            (game.map().cell_to_world(IVec2::ZERO), None)
        );
    }
}

/// The seconds that a body takes round a bend and over a swamp, if the game moves it at its desired velocity.
fn steer(follow: FollowPath) -> (f32, Quat) {
    let mut game = Game::real_time(".3.../####./####.");
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 2)), follow.with_speed(4.0)));
    let seconds = game.until(10.0, |game| {
        let velocity = game.get::<Route>(agent).desired_velocity();
        game.world_mut().get_mut::<Transform>(agent).unwrap().translation += velocity / 60.0;
        assert!(game.map().is_open(game.cell(agent)));
        game.state(agent) == PathState::Arrived
    });
    (seconds, game.get::<Transform>(agent).rotation)
}

#[test]
fn every_option_of_motion_shapes_a_steered_body() {
    let steering = || FollowPath::steering(0.1);
    let (plain, _) = steer(steering());
    assert!((steer(steering().slowed_by_terrain()).0 - plain - 0.5).abs() < 0.1);
    assert!(steer(steering().with_acceleration(4.0)).0 > plain + 0.5);
    assert!(steer(steering().with_turn_rate(2.0)).0 > plain + 0.1);
    assert!(steer(steering().rounding_corners()).0 < plain);
    assert!((steer(steering().facing(Dir3::X)).1 * Vec3::X).abs_diff_eq(Vec3::NEG_Y, 1e-3));
}

#[test]
fn a_smoothed_path_keeps_a_body_as_wide_as_its_unit_clear_of_walls() {
    for (size, x) in [1, 2].into_iter().flat_map(|size| (5..14).map(move |x| (size, x))) {
        let mut game = Game::real_time_on(walled(16, 12, |cell| cell == ivec2(4, 4)));
        let agent = game.spawn_sized(IVec2::ZERO, size, (PathRequest::to(ivec2(x, 9)).with_smoothing(), strolling()));
        let wall = game.map().cell_to_world(ivec2(4, 4));
        game.until(10.0, |game| {
            let gap = ((game.position(agent) - wall).abs() - 0.5).max(Vec3::ZERO).length();
            assert!(gap >= size as f32 / 2.0 - 0.01, "a unit of size {size} passes at {gap}");
            game.state(agent) == PathState::Arrived
        });
    }
}
