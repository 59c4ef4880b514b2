//! Moving along a path.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, map, walking};

#[test]
fn a_long_tick_does_not_overshoot() {
    let mut game = Game::new(map("..../@@@./@@@."));
    game.set_tick(0.5);
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(3, 2)), FollowPath::at_speed(8.0)));
    for cell in [ivec2(3, 1), ivec2(3, 2), ivec2(3, 2)] {
        game.update();
        assert_eq!(game.position(agent), game.map().cell_to_world(cell));
    }
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(3, 2))]);
}

#[test]
fn an_agent_at_its_goal_arrives_once_and_stays() {
    let mut game = Game::new(map(".../.../..."));
    let agent = game.spawn_at(1, 1, (PathRequest::to(IVec2::ONE), walking()));
    game.ticks(3);
    assert_eq!((game.heard(agent), game.position(agent)), (vec![Heard::Found, Heard::Arrived(IVec2::ONE)], Vec3::ZERO));
}

#[test]
fn the_end_of_a_partial_path_is_no_arrival() {
    let mut game = Game::new(map("..@."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(3, 0)).with_partial(), walking()));
    game.ticks(5);
    assert_eq!((game.heard(agent), game.cell(agent)), (vec![Heard::Partial], IVec2::X));
    game.set(2, 0, Tile::FLOOR);
    game.ticks(3);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(3, 0))]);
}

#[test]
fn depth_and_height_are_kept_in_every_layout() {
    let layouts = [
        (GridLayout::xy_up(3.0), Vec3::Z),
        (GridLayout::xz(0.5), Vec3::Y),
        (GridLayout::isometric(vec2(64.0, 32.0)), Vec3::Z),
    ];
    for (layout, up) in layouts {
        let mut game = Game::new(map(".../.@./...").with_layout(layout).centered());
        let start = Transform::from_translation(game.map().cell_to_world(IVec2::ZERO) + up * 7.0);
        let agent = game.world_mut().spawn((start, PathRequest::to(ivec2(2, 2)), FollowPath::at_speed(3.0))).id();
        game.ticks(12);
        assert_eq!(game.position(agent), game.map().cell_to_world(ivec2(2, 2)) + up * 7.0);
    }
}

#[test]
fn a_child_walks_in_the_world_from_its_first_frame() {
    let mut game = Game::new(map("..../@@@."));
    let frame =
        Transform::from_xyz(50.0, -9.0, 0.0).with_rotation(Quat::from_rotation_z(1.0)).with_scale(Vec3::splat(2.0));
    let local = frame.compute_affine().inverse().transform_point3(game.map().cell_to_world(IVec2::ZERO));
    let parent = game.world_mut().spawn(frame).id();
    let agent = (ChildOf(parent), Transform::from_translation(local), PathRequest::to(ivec2(3, 1)), walking());
    let agent = game.world_mut().spawn(agent).id();
    game.ticks(5);
    assert_eq!(game.cost(agent), 4.0);
    assert!(frame.transform_point(game.position(agent)).abs_diff_eq(game.map().cell_to_world(ivec2(3, 1)), 1e-3));
}

#[test]
fn a_new_goal_in_mid_step_neither_snaps_back_nor_cuts_a_corner() {
    let mut game = Game::new(map("../@.").with_diagonals(Diagonals::Strict));
    let agent = game.spawn_at(0, 0, (PathRequest::to(IVec2::X), FollowPath::at_speed(1.0)));
    game.ticks(3);
    game.insert(agent, PathRequest::to(IVec2::ONE));
    for _ in 0..13 {
        let before = game.position(agent);
        game.update();
        let moved = game.position(agent) - before;
        assert!(moved.abs_diff_eq(Vec3::X * 2.0, 1e-3) || moved.abs_diff_eq(Vec3::NEG_Y * 2.0, 1e-3), "{moved}");
    }
    assert_eq!(game.state(agent), PathState::Arrived);
}

#[test]
fn terrain_slows_and_a_pause_stops() {
    let mut game = Game::new(map(".4."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), walking().slowed_by_terrain().facing(Dir3::Y)));
    game.ticks(2);
    assert_eq!(game.position(agent).x, -8.0);
    assert!(game.get::<Transform>(agent).up().abs_diff_eq(Vec3::X, 1e-5));
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().paused = true;
    game.ticks(9);
    assert_eq!(game.position(agent).x, -8.0);
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().paused = false;
    game.ticks(3);
    assert_eq!(game.state(agent), PathState::Arrived);
}

#[test]
fn a_turn_based_agent_takes_the_steps_it_is_given() {
    let mut game = Game::new(map("......"));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 0)), FollowPath::at_speed(f32::INFINITY).step_by_step()));
    game.ticks(2);
    assert_eq!(game.cell(agent), IVec2::ZERO);
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().allow_steps(2);
    game.ticks(4);
    assert_eq!((game.cell(agent), game.get::<Route>(agent).remaining_cost()), (ivec2(2, 0), Some(3.into())));
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().allow_steps(3);
    game.update();
    assert_eq!(game.state(agent), PathState::Arrived);
}

#[test]
fn a_link_is_a_jump() {
    let mut game = Game::new(map("..@@@.."));
    game.map_mut().add_link(Link::one_way(ivec2(1, 0), ivec2(5, 0), 3)).unwrap();
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(6, 0)), walking().slowed_by_terrain()));
    let columns = [(); 5].map(|()| {
        game.update();
        game.cell(agent).x
    });
    assert_eq!(columns, [1, 1, 1, 5, 6]);
}

#[test]
fn a_smoothed_path_is_walked_in_a_straight_line() {
    let mut game = Game::new(GridMap::from(Grid::new(13, 6).unwrap()));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(12, 5)).with_smoothing(), walking()));
    let [start, end] = [IVec2::ZERO, ivec2(12, 5)].map(|cell| game.map().cell_to_world(cell));
    for tick in 1..=13 {
        game.update();
        assert!(game.position(agent).abs_diff_eq(start.lerp(end, tick as f32 / 13.0), 1e-3));
    }
    assert_eq!(game.state(agent), PathState::Arrived);
}

#[test]
fn a_big_unit_sits_in_the_middle_of_its_cells() {
    let mut game = Game::new(map("..../...."));
    let request = PathRequest::to(ivec2(2, 0)).with_unit(Unit::of_size(2));
    let agent = game.world_mut().spawn((Transform::from_xyz(-16.0, 0.0, 0.0), request, walking())).id();
    game.ticks(2);
    assert_eq!((game.state(agent), game.position(agent)), (PathState::Arrived, Vec3::X * 16.0));
}

#[test]
fn an_agent_that_is_put_elsewhere_plans_from_there() {
    let mut game = Game::new(map("......"));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), FollowPath::at_speed(4.0)));
    game.update();
    game.put(agent, 5, 0);
    game.ticks(2);
    assert!(game.cost(agent) == 3.0 && game.cell(agent).x >= 4);
}

#[test]
fn a_follower_walks_to_a_named_start_and_out_of_a_wall() {
    let mut game = Game::new(map("@@...."));
    let named = game.spawn_at(4, 0, (PathRequest::to(ivec2(5, 0)).with_start(ivec2(2, 0)), walking()));
    let snapped = game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 0)).with_snap(), walking()));
    let columns = [(); 5].map(|()| {
        game.update();
        [game.cell(named).x, game.cell(snapped).x]
    });
    assert_eq!(columns, [[3, 1], [2, 2], [3, 3], [4, 4], [5, 5]]);
}

#[test]
fn a_body_is_steered_and_never_moved() {
    let mut game = Game::new(map("....../@@@@@./......"));
    let body = game.spawn_at(0, 0, (PathRequest::to(ivec2(0, 2)), FollowPath::steering(0.2)));
    let mut waypoints = Vec::new();
    for _ in 0..90 {
        let before = game.position(body);
        game.update();
        assert_eq!(game.position(body), before);
        if let Some(waypoint) = game.get::<Route>(body).next_waypoint() {
            waypoints.push(game.map().world_to_cell(waypoint).unwrap());
            game.insert(body, Transform::from_translation(before + (waypoint - before).normalize() * 2.9));
        }
    }
    waypoints.dedup();
    assert_eq!(waypoints, [ivec2(5, 0), ivec2(5, 2), ivec2(0, 2)]);
    assert_eq!(game.heard(body), [Heard::Found, Heard::Arrived(ivec2(0, 2))]);
}
