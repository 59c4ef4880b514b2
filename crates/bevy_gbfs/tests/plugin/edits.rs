//! Paths on a map that changes.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, UNREACHABLE, map, walking};

#[test]
fn an_agent_heeds_new_towers() {
    let mut game = Game::new(map("......./...@.../...@.../......."));
    let agent =
        game.spawn_at(0, 0, (PathRequest::to(ivec2(6, 0)).with_search(Search::Optimal), walking().step_by_step()));
    game.world_mut().get_mut::<FollowPath>(agent).unwrap().allow_steps(1);
    game.update();
    assert_eq!((game.cell(agent), game.heard(agent)), (ivec2(1, 0), vec![Heard::Found]));

    game.set(0, 3, Tile::Wall);
    game.ticks(2);
    assert_eq!(game.heard(agent), []);

    game.set(0, 3, Tile::FLOOR);
    game.set(3, 0, Tile::Wall);
    game.update();
    assert_eq!((game.heard(agent), game.cost(agent)), (vec![Heard::Found], 11.0));
    assert!(game.get::<Route>(agent).path().unwrap().cells().contains(&ivec2(3, 3)));

    game.set(3, 3, Tile::Wall);
    game.insert(agent, walking());
    game.ticks(5);
    assert_eq!((game.cell(agent), game.heard(agent)), (ivec2(1, 0), vec![Heard::Failed(UNREACHABLE)]));

    game.set(3, 0, Tile::FLOOR);
    game.ticks(5);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(6, 0))]);
}

#[test]
fn an_opening_that_does_not_help_causes_no_new_try() {
    let mut game = Game::new(map("..@./@@@."));
    let agent = game.spawn_at(0, 0, PathRequest::to(ivec2(3, 0)));
    game.update();
    game.set(0, 1, Tile::FLOOR);
    game.ticks(3);
    assert_eq!(game.heard(agent), [Heard::Failed(UNREACHABLE)]);
}

#[test]
fn a_wall_on_the_next_cell_turns_an_agent_back() {
    let mut game = Game::new(map(".../..."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), FollowPath::at_speed(1.0)));
    game.ticks(3);
    game.set(1, 0, Tile::Wall);
    for _ in 0..40 {
        game.update();
        assert_ne!(game.cell(agent), ivec2(1, 0));
    }
    assert_eq!(game.state(agent), PathState::Arrived);
}

#[test]
fn until_its_turn_comes_an_agent_walks_up_to_the_cut() {
    let mut game = Game::new(map("....../......"));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 0)), walking()));
    game.update();
    game.world_mut().resource_mut::<GbfsSettings>().frame_budget = 0;
    game.set(4, 0, Tile::Wall);
    game.ticks(9);
    assert_eq!((game.state(agent), game.cell(agent)), (PathState::Pending, ivec2(3, 0)));
}

#[test]
fn a_swapped_map_replans_just_the_paths_it_cuts() {
    let mut game = Game::new(map("..../..../...."));
    let [cut, whole, outside] =
        [0, 1, 2].map(|y| game.spawn_at(0, y, PathRequest::to(ivec2(3, y)).with_start(ivec2(0, y))));
    game.update();
    game.insert_resource(map(".@../...."));
    game.ticks(2);
    assert_eq!([game.heard(cut).len(), game.heard(whole).len()], [2, 1]);
    assert_eq!(game.state(outside), PathState::Failed(Failure::OutOfBounds.into()));
    game.insert_resource(map("..../..../...."));
    game.update();
    assert_eq!(game.state(outside), PathState::Found);
}

#[test]
fn a_shortcut_is_taken_only_by_those_who_ask() {
    let mut game = Game::new(map(".@./.@./.@./..."));
    let request = PathRequest::to(ivec2(2, 0));
    let [loyal, eager] = [request.clone(), request.with_shortcuts()].map(|request| game.spawn_at(0, 0, request));
    game.update();
    game.set(1, 1, Tile::FLOOR);
    game.update();
    assert_eq!([game.cost(loyal), game.cost(eager)], [8.0, 4.0]);
}

#[test]
fn a_removed_link_cuts_a_path() {
    let mut game = Game::new(map(".@."));
    let link = Link::two_way(IVec2::ZERO, ivec2(2, 0), 1);
    game.map_mut().add_link(link).unwrap();
    let agent = game.spawn_at(0, 0, PathRequest::to(ivec2(2, 0)));
    game.update();
    game.map_mut().remove_link(link);
    game.update();
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Failed(UNREACHABLE)]);
}

fn blocked_columns(game: &mut Game) -> Vec<i32> {
    game.update();
    (0..game.map().size().x as i32).filter(|&x| !game.map().is_open(ivec2(x, 0))).collect()
}

#[test]
fn obstacles_move_overlap_and_leave_walls_alone() {
    let mut game = Game::new(map("..@....."));
    let (wide, small) = (game.spawn_at(2, 0, Obstacle::of_size(3, 1)), game.spawn_at(3, 0, Obstacle::default()));
    assert_eq!(blocked_columns(&mut game), [1, 2, 3]);
    game.put(wide, 7, 0);
    assert_eq!(blocked_columns(&mut game), [2, 3, 6, 7]);
    game.set(3, 0, Tile::Wall);
    game.world_mut().despawn(small);
    game.world_mut().entity_mut(wide).remove::<Obstacle>();
    assert_eq!(blocked_columns(&mut game), [2, 3]);
}

#[test]
fn obstacles_outlive_a_swap_of_the_map() {
    let mut game = Game::new(map("...."));
    let crate_ = game.spawn_at(1, 0, Obstacle::default());
    game.update();
    for next in [map("...@"), game.map().clone()] {
        game.insert_resource(next);
        assert!(blocked_columns(&mut game).contains(&1));
    }
    game.world_mut().despawn(crate_);
    assert_eq!(blocked_columns(&mut game), [0; 0]);
}

#[test]
fn agents_along_a_field_turn_with_it() {
    let mut game = Game::new(map("...../.@@@./....."));
    let field = game.world_mut().spawn(SharedField::to(ivec2(4, 0))).id();
    let creep = game.spawn_at(0, 0, (PathRequest::along(field), walking()));
    game.update();
    game.set(3, 0, Tile::Wall);
    game.update();
    assert_eq!(game.cell(creep), IVec2::ZERO);
    game.set(2, 2, Tile::Wall);
    game.ticks(3);
    assert_eq!(game.heard(creep), [Heard::Found, Heard::Failed(UNREACHABLE)]);
    game.set(2, 2, Tile::FLOOR);
    game.ticks(9);
    assert_eq!(game.heard(creep), [Heard::Found, Heard::Arrived(ivec2(4, 0))]);
}

#[test]
fn a_field_that_cannot_serve_says_why() {
    let mut game = Game::new(map("....."));
    let [field, outside] = [4, 5].map(|x| game.world_mut().spawn(SharedField::to(ivec2(x, 0))).id());
    let requests = [PathRequest::along(field), PathRequest::along(field).with_smoothing(), PathRequest::along(outside)];
    let agents = requests.map(|request| game.spawn_at(0, 0, (request, walking())));
    game.update();
    game.world_mut().despawn(field);
    game.ticks(3);
    let errors = [RequestError::NoField(field), RequestError::OptionsOnField, Failure::OutOfBounds.into()];
    assert_eq!(agents.map(|agent| game.state(agent)), errors.map(PathState::Failed));
}

#[test]
fn a_field_that_comes_late_is_taken_up() {
    let mut game = Game::new(map("..."));
    let field = game.world_mut().spawn_empty().id();
    let creep = game.spawn_at(0, 0, (PathRequest::along(field), walking()));
    game.update();
    game.insert(field, SharedField::to(ivec2(2, 0)));
    game.ticks(3);
    assert_eq!(game.state(creep), PathState::Arrived);
}

#[test]
fn a_path_that_got_dearer_is_left_for_a_cheaper_one() {
    let mut game = Game::new(map(".../..."));
    let agent = game.spawn_at(0, 0, PathRequest::to(ivec2(2, 0)).with_shortcuts());
    game.update();
    game.set(1, 0, Tile::Floor(9));
    game.update();
    assert_eq!(game.cost(agent), 4.0);
}

#[test]
fn a_checkpoint_brings_no_old_obstacle_back() {
    let mut game = Game::new(map("..."));
    let tower = game.spawn_at(1, 0, Obstacle::default());
    game.update();
    let checkpoint = game.map().clone();
    game.world_mut().despawn(tower);
    game.ticks(2);
    game.insert_resource(checkpoint);
    assert_eq!(blocked_columns(&mut game), [0; 0]);
}
