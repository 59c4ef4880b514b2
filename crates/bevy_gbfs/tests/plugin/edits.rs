//! Paths on a map that changes.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, UNREACHABLE, map, strolling, walking, walled};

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
fn a_field_is_repaired_in_place_and_changes_only_then() {
    let mut game = Game::new(map("...../....."));
    let field = game.world_mut().spawn(SharedField::to(ivec2(4, 0))).id();
    let look = |game: &mut Game| {
        game.update();
        let shown = game.world_mut().entity(field).get_ref::<SharedField>().unwrap();
        (std::ptr::from_ref(&**shown), shown.last_changed(), shown.distance(IVec2::ZERO))
    };
    let before = look(&mut game);
    assert_eq!(look(&mut game), before);
    game.set(2, 0, Tile::Wall);
    let after = look(&mut game);
    assert!(after.0 == before.0 && after.1 != before.1 && after.2 > before.2);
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
fn a_field_refuses_a_request_for_another_unit() {
    let mut game = Game::new(map("...../....."));
    let field = game.world_mut().spawn(SharedField::to(ivec2(3, 0)).with_unit(Unit::of_size(2))).id();
    let agent = game.spawn_at(0, 0, (PathRequest::along(field).with_unit(Unit::default()), walking()));
    game.ticks(3);
    assert_eq!(game.state(agent), PathState::Failed(RequestError::UnitNotOfField(field)));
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

#[test]
fn an_obstacle_is_placed_by_its_parent_until_it_loses_that() {
    let mut game = Game::new(map("....."));
    let parent = game.world_mut().spawn(Transform::from_xyz(32.0, 0.0, 0.0)).id();
    let obstacle = game.spawn_at(1, 0, (Obstacle::default(), ChildOf(parent)));
    assert_eq!(blocked_columns(&mut game), [3]);
    game.insert(parent, Disabled);
    assert_eq!(blocked_columns(&mut game), [3]);
    game.world_mut().entity_mut(obstacle).remove::<ChildOf>();
    assert_eq!(blocked_columns(&mut game), [1]);
}

#[test]
fn a_map_that_was_disabled_has_the_obstacles_of_today() {
    let mut game = Game::new(map("..."));
    let cellar = game.world_mut().spawn(LocalMap(map("..."))).id();
    let [gone, _] = [0, 1].map(|x| game.spawn_at(x, 0, (Obstacle::default(), OnMap(cellar))));
    game.update();
    game.insert(cellar, Disabled);
    game.world_mut().despawn(gone);
    game.ticks(2);
    game.world_mut().entity_mut(cellar).remove::<Disabled>();
    game.update();
    assert_eq!([0, 1].map(|x| game.get::<LocalMap>(cellar).is_open(ivec2(x, 0))), [true, false]);
}

#[test]
fn a_door_that_keeps_toggling_does_not_make_an_agent_dither() {
    for search in [Search::Auto, Search::Greedy, Search::Optimal] {
        let mut game = Game::real_time_on(walled(21, 25, |cell| cell.x == 10 && cell.y % 24 != 0));
        let agent =
            game.spawn_at(0, 0, (PathRequest::to(ivec2(20, 0)).with_shortcuts().with_search(search), strolling()));
        game.until(29.0, |game| {
            game.set(10, 0, if game.seconds() as u32 % 2 == 1 { Tile::Wall } else { Tile::FLOOR });
            game.state(agent) == PathState::Arrived
        });
    }
}

#[test]
fn a_goal_that_no_longer_holds_is_no_arrival() {
    let target = ivec2(9, 1);
    for frames in [1, 80] {
        let mut game = Game::real_time("........../........../..........");
        let archer = game.spawn_at(0, 1, (PathRequest::to(Goal::InSight(target, Radius::Chebyshev(3))), strolling()));
        game.ticks(frames);
        game.set(7, 1, Tile::Wall);
        game.until_arrival(5.0, archer);
        assert!(game.map().line_of_sight(game.cell(archer), target));
    }
}

#[test]
fn a_snapped_order_takes_an_opening() {
    let mut game = Game::real_time("@..@../@..@..");
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 1)).with_snap(), strolling()));
    game.until(1.0, |game| game.state(agent) == PathState::Failed(UNREACHABLE));
    game.set(3, 1, Tile::FLOOR);
    game.until_arrival(3.0, agent);
}

#[test]
fn a_partial_order_goes_on_when_it_can_get_nearer() {
    let mut game = Game::new(map("..@..@."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(6, 0)).with_partial(), walking()));
    game.ticks(5);
    game.set(2, 0, Tile::FLOOR);
    game.ticks(5);
    assert_eq!((game.heard(agent), game.cell(agent)), (vec![Heard::Partial, Heard::Partial], ivec2(4, 0)));
}

#[test]
fn a_key_holder_waits_for_a_crate_in_its_door() {
    let mut game = Game::new(map(".@."));
    let key = PathUnit(Unit::default().with_mask(Mask::new().with_opened_walls([IVec2::X])));
    let (agent, obstacle) =
        (game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), key)), game.spawn_at(1, 0, Obstacle::default()));
    game.update();
    game.world_mut().despawn(obstacle);
    game.update();
    assert_eq!(game.heard(agent), [Heard::Failed(UNREACHABLE), Heard::Found]);
}
