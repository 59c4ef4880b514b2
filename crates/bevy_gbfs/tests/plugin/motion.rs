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
    for follow in [
        strolling().with_turn_rate(0.0),
        strolling().with_acceleration(f32::NAN),
        FollowPath::steering(0.1).rounding_corners(),
    ] {
        let mut game = hall();
        let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(0, 4)), follow));
        game.ticks(9);
        assert_eq!(
            (game.position(agent), game.get::<Route>(agent).next_waypoint()),
            (game.map().cell_to_world(IVec2::ZERO), None)
        );
    }
}
