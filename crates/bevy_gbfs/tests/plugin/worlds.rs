//! Followers on levels, on voxels and over seams.

use bevy::prelude::*;
use bevy_gbfs::{Block, Hexes, Locomotion, MovementPoints, Wrap, prelude::*};

use crate::game::{Game, Heard, map, strolling, walled};

#[test]
fn a_follower_walks_off_one_edge_and_on_at_the_other() {
    for hexes in [None, Some(Hexes::OddR)] {
        let globe = hexes
            .into_iter()
            .fold(walled(5, 2, |cell| cell.x == 2).with_cell_size(16.0), GridMap::with_hexes)
            .with_wrap(Wrap::X)
            .unwrap();
        let mut game = Game::real_time_on(globe);
        let agent = game.spawn_at(1, 0, (PathRequest::to(ivec2(3, 0)), strolling(), Avoidance::default()));
        let mut xs = vec![game.position(agent).x];
        let seconds = game.until(2.0, |game| {
            xs.push(game.position(agent).x);

            game.state(agent) == PathState::Arrived
        });
        let is_short = |&[from, to]: &[f32; 2]| (from - to).rem_euclid(5.0 * 16.0) < 1.5;
        assert!((seconds - 0.75).abs() < 0.05 && xs.array_windows().all(is_short), "{xs:?}");
        assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(3, 0))]);
        assert_eq!(game.map().world_to_cell(game.position(agent) + Vec3::X * 48.0), Some(ivec2(1, 0)));
    }
}

#[test]
fn a_follower_takes_the_stairs_and_keeps_its_height_above_the_floor() {
    let mut grid = Grid::from_levels(uvec3(5, 3, 4), |_| Tile::FLOOR).unwrap();
    let stairs =
        |grid: &Grid, level| Link::two_way(grid.cell_at(ivec3(4, 0, level)), grid.cell_at(ivec3(4, 0, level + 1)), 1);
    (0..2).for_each(|level| grid.add_link(stairs(&grid, level)).unwrap());
    let mut game =
        Game::real_time_on(GridMap::from(grid).with_layout(GridLayout::xz(1.0).with_level_step(Vec3::Y * 3.0)));
    let request = PathRequest::to_world(vec3(0.5, 9.0, 2.5));
    let agent = game.world_mut().spawn((Transform::from_xyz(0.5, 0.8, 0.5), request, strolling())).id();
    game.ticks(9);
    assert!(matches!(game.state(agent), PathState::Failed(_)));

    let last = stairs(game.map(), 2);
    game.map_mut().add_link(last).unwrap();
    game.until_arrival(5.0, agent);
    assert!(game.position(agent).abs_diff_eq(vec3(0.5, 9.8, 2.5), 1e-3), "{}", game.position(agent));
    let ray = Ray3d::new(vec3(1.5, 7.0, 0.5), Dir3::new(vec3(1.0, -1.0, 0.0)).unwrap());
    assert_eq!(game.map().ray_to_cell_on(ray, 2), Some(game.map().cell_at(ivec3(2, 0, 2))));
}

#[test]
fn a_walker_goes_through_a_hill_once_it_is_mined() {
    let block_at = |at: IVec3| if at.z == 0 || at.x == 2 && at.z < 5 { Block::Solid } else { Block::Air };
    let grid = Grid::from_voxels(uvec3(5, 1, 8), Locomotion::walking(2, 1, 3), block_at).unwrap();
    let goal = grid.cell_at(ivec3(4, 0, 1));
    let mut game = Game::real_time_on(GridMap::from(grid).with_layout(GridLayout::xz(1.0)));
    let agent = game.world_mut().spawn((Transform::from_xyz(0.5, 1.0, 0.5), PathRequest::to(goal), strolling())).id();
    for level in [3, 2] {
        game.ticks(9);
        assert!(matches!(game.state(agent), PathState::Failed(_)));
        game.map_mut().set_block(ivec3(2, 0, level), Block::Air).unwrap();
    }
    let mut highest = 0.0_f32;
    game.until(3.0, |game| {
        highest = highest.max(game.position(agent).y);
        game.state(agent) == PathState::Arrived
    });
    assert_eq!((highest, game.position(agent)), (2.0, vec3(4.5, 1.0, 0.5)));
}

#[test]
fn a_request_with_movement_points_has_its_turns_in_its_route() {
    let mut game = Game::new(map(".2222/...3."));
    let agent = game.spawn_at(0, 0, PathRequest::to(ivec2(4, 0)).with_movement_points(MovementPoints::per_turn(3)));
    game.update();
    assert_eq!((game.get::<Route>(agent).path().unwrap().turn_ends().len(), game.cost(agent)), (3, 9.0));
}

#[test]
fn a_big_unit_crosses_a_seam_though_the_game_touches_its_transform() {
    let mut game = Game::real_time_on(map("...@.../...@...").with_wrap(Wrap::X).unwrap());
    let tank = game.spawn_sized(ivec2(4, 0), 2, (PathRequest::to(ivec2(1, 0)), strolling()));
    let seconds = game.until(2.0, |game| {
        game.world_mut().get_mut::<Transform>(tank).unwrap().translation.z += 0.1;
        game.state(tank) == PathState::Arrived
    });
    assert!((seconds - 1.0).abs() < 0.05, "{seconds} s");
    assert_eq!(game.heard(tank), [Heard::Found, Heard::Arrived(ivec2(1, 0))]);
}
