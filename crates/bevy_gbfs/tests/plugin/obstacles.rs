//! Obstacles that turn, that can be seen through, or that are agents themselves.

use bevy::prelude::*;
use bevy_gbfs::{Hexes, prelude::*};

use crate::game::{Game, Heard, map, strolling, walled};

fn blocked(game: &Game) -> Vec<IVec2> {
    game.map().bounds().cells().filter(|&cell| !game.map().is_open(cell)).collect()
}

#[test]
fn a_turned_obstacle_covers_the_cells_under_it() {
    let (row, column, slant) = ([(2, 3), (3, 3), (4, 3)], [(3, 2), (3, 3), (3, 4)], [(4, 2), (3, 3), (2, 4)]);
    for (degrees, cells) in [(0.0, row), (180.0, row), (90.0, column), (-90.0, column), (45.0, slant)] {
        for layout in [GridLayout::xy(8.0), GridLayout::xz(2.0)] {
            let mut game = Game::new(walled(7, 7, |_| false).with_layout(layout));
            let turn = Quat::from_axis_angle(layout.normal(), f32::to_radians(degrees));
            let parent = Transform::from_translation(game.map().cell_to_world(ivec2(3, 3))).with_rotation(turn);
            // A tilt plays no part.
            let tilt = Transform::from_rotation(Quat::from_rotation_x(1.0));
            game.world_mut().spawn((parent, children![(Obstacle::of_size(3, 1), tilt)]));
            game.update();
            assert_eq!(blocked(&game), cells.map(IVec2::from), "at {degrees} degrees");
        }
    }
}

#[test]
fn a_thin_obstacle_has_no_gap_at_any_angle_and_keeps_its_area() {
    for (hexes, degrees) in [None, Some(Hexes::OddR)].into_iter().flat_map(|hexes| (0..180).map(move |by| (hexes, by)))
    {
        let (open, turn) = (walled(21, 21, |_| false), Quat::from_rotation_z((degrees as f32).to_radians()));
        let mut map = hexes.into_iter().fold(open, GridMap::with_hexes);
        let middle = map.cell_to_world(ivec2(10, 10));
        let cells = |size| map.cover(map.layout(), size, middle, turn).into_iter().flat_map(CellRect::cells).count();
        assert!((38..=56).contains(&cells(uvec2(9, 5))), "{} cells at {degrees} degrees", cells(uvec2(9, 5)));
        let wall = map.cover(map.layout(), uvec2(u32::MAX >> 8, 1 + u32::from(hexes.is_some())), middle, turn);
        map.set_obstacles(wall);
        let [one, other] = [4.0, -4.0].map(|side| map.world_to_cell(middle + turn * Vec3::Y * side).unwrap());
        assert!(!map.connected(one, other), "at {degrees} degrees");
    }
}

#[test]
fn an_agent_that_is_an_obstacle_blocks_only_the_others() {
    for uses_field in [false, true] {
        let mut game = Game::real_time_on(walled(20, 7, |cell| cell.x == 10 && cell.y != 3));
        let field = game.world_mut().spawn(SharedField::to(ivec2(17, 1))).id();
        let request = if uses_field { PathRequest::along(field) } else { PathRequest::to(ivec2(17, 1)) };
        let cart = game.spawn_at(1, 5, (Obstacle::of_size(3, 1), request, strolling().facing(Dir3::X)));
        let seconds = game.until(10.0, |game| {
            let door_is_shut = game.cell(cart) == ivec2(10, 3) && !game.map().is_open(ivec2(10, 3));
            assert!(!door_is_shut || game.map().find_path(ivec2(0, 0), ivec2(19, 6)).is_err());
            game.state(cart) == PathState::Arrived
        });
        assert!(seconds < 4.8, "{seconds} s");
        assert_eq!(game.heard(cart), [Heard::Found, Heard::Arrived(ivec2(17, 1))]);
        game.update();
        assert!(!game.map().is_open(ivec2(17, 1)));
    }
}

#[test]
fn an_agents_own_obstacle_opens_no_wall_and_no_other_obstacle() {
    let mut game = Game::new(map(".#./.../..."));
    game.spawn_at(1, 1, Obstacle::default());
    let cart = game.spawn_at(0, 0, (Obstacle::of_size(5, 5), PathRequest::to(ivec2(2, 0))));
    game.update();
    assert_eq!(game.cost(cart), 6.0);
}

#[test]
fn sight_passes_an_obstacle_that_can_be_seen_through() {
    for (obstacle, is_seen) in [(Obstacle::default(), false), (Obstacle::default().see_through(), true)] {
        let mut game = Game::new(map("..."));
        game.spawn_at(1, 0, obstacle);
        game.update();
        assert_eq!((blocked(&game), game.map().line_of_sight(IVec2::ZERO, ivec2(2, 0))), (vec![IVec2::X], is_seen));
    }
}
