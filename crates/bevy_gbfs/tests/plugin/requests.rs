//! A request's life.

use bevy::{
    ecs::{
        entity_disabling::Disabled,
        schedule::{LogLevel, ScheduleBuildSettings},
    },
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_gbfs::{
    prelude::*,
    reference::{Heuristic, Reference},
};

use crate::game::{Game, Heard, UNREACHABLE, map, walking, winding};

#[test]
fn an_outcome_is_a_state_and_an_event() {
    let mut game = Game::new(map("...@."));
    let requests =
        [PathRequest::to(ivec2(2, 0)), PathRequest::to(ivec2(4, 0)), PathRequest::to(ivec2(4, 0)).with_partial()];
    let [found, failed, partial] = requests.map(|request| game.spawn_at(0, 0, request));
    assert_eq!(game.state(found), PathState::Pending);
    game.ticks(3);
    assert_eq!((game.state(found), game.heard(found), game.cost(found)), (PathState::Found, vec![Heard::Found], 2.0));
    assert_eq!(
        (game.state(failed), game.heard(failed)),
        (PathState::Failed(UNREACHABLE), vec![Heard::Failed(UNREACHABLE)])
    );
    assert_eq!((game.state(partial), game.heard(partial)), (PathState::Partial, vec![Heard::Partial]));
}

#[test]
fn a_new_request_voids_the_outcome_at_once_and_an_equal_one_does_not() {
    let mut game = Game::new(map("....."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 0)), walking()));
    for _ in 0..8 {
        game.update();
        game.insert(agent, PathRequest::to(ivec2(4, 0)));
        assert_ne!(game.state(agent), PathState::Pending);
    }
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(4, 0))]);
    game.insert(agent, PathRequest::to(ivec2(3, 0)));
    assert_eq!((game.state(agent), game.get::<Route>(agent).path()), (PathState::Pending, None));
}

#[test]
fn the_same_order_from_another_place_is_a_new_one() {
    let mut game = Game::new(map("..."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), walking()));
    game.ticks(3);
    game.put(agent, 0, 0);
    game.insert(agent, PathRequest::to(ivec2(2, 0)));
    game.ticks(3);
    assert_eq!(
        game.heard(agent),
        [Heard::Found, Heard::Arrived(ivec2(2, 0)), Heard::Found, Heard::Arrived(ivec2(2, 0))]
    );
}

#[test]
fn a_search_can_be_replaced_removed_or_despawned() {
    let mut game = Game::with(GbfsPlugin::default().with_frame_budget(600), winding(101));
    let [replaced, removed, despawned] = [(); 3].map(|()| game.spawn_at(0, 0, PathRequest::to(ivec2(100, 100))));
    game.ticks(3);
    assert_eq!(game.state(replaced), PathState::Pending);
    game.insert(replaced, PathRequest::to(ivec2(5, 0)));
    game.world_mut().entity_mut(removed).remove::<PathRequest>();
    game.world_mut().despawn(despawned);
    game.ticks(100);
    assert_eq!((game.heard(replaced), game.cost(replaced)), (vec![Heard::Found], 5.0));
    assert!(game.heard(removed).is_empty() && game.heard(despawned).is_empty());
    assert!(game.world().get::<PathState>(removed).is_none());
}

#[test]
fn an_observer_may_give_the_next_order_or_despawn() {
    let mut game = Game::new(map("..."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)), walking()));
    game.world_mut().entity_mut(agent).observe(|arrived: On<Arrived>, mut commands: Commands| match arrived.cell.x {
        0 => commands.entity(arrived.entity).despawn(),
        _ => _ = commands.entity(arrived.entity).insert(PathRequest::to(IVec2::ZERO)),
    });
    game.ticks(8);
    assert!(game.world().get_entity(agent).is_err());
}

#[test]
fn a_request_waits_for_its_map() {
    let mut game = Game::without_map((MinimalPlugins, GbfsPlugin::default()));
    let agent = game.world_mut().spawn(PathRequest::to(ivec2(2, 0)).with_start(IVec2::ZERO)).id();
    game.ticks(3);
    assert_eq!(game.state(agent), PathState::Pending);
    game.insert_resource(map("...")).update();
    assert_eq!(game.cost(agent), 2.0);
}

#[test]
fn a_goal_may_be_a_world_position() {
    let mut game = Game::new(map("...."));
    let near_last = game.map().cell_to_world(ivec2(3, 0)) + vec3(7.0, -7.0, 99.0);
    let [inside, outside, nowhere] =
        [near_last, Vec3::X * 32.0, Vec3::NAN].map(|goal| game.spawn_at(0, 0, PathRequest::to_world(goal)));
    game.update();
    assert_eq!(game.cost(inside), 3.0);
    for agent in [outside, nowhere] {
        assert_eq!(game.state(agent), PathState::Failed(Failure::OutOfBounds.into()));
    }
}

#[test]
fn a_request_can_name_a_reference_search() {
    let mut game = Game::new(map("...../.@@@./...@./.@@@./....."));
    let agent = game.spawn_at(0, 2, PathRequest::to(ivec2(4, 2)).with_search(Reference::Walk(Heuristic::Manhattan)));
    game.update();
    assert!(
        matches!(game.state(agent), PathState::Failed(RequestError::Search(Failure::DeadEnd(cells))) if cells.len() == 3)
    );
}

#[test]
fn a_chase_follows_its_target_and_reports_its_despawn() {
    let mut game = Game::new(map("........"));
    let prey = game.spawn_at(3, 0, ());
    let hunter = game.spawn_at(0, 0, (PathRequest::chase(prey, Radius::Chebyshev(1)), walking()));
    game.ticks(5);
    game.put(prey, 7, 0);
    game.ticks(6);
    assert_eq!(
        game.heard(hunter),
        [Heard::Found, Heard::Arrived(ivec2(2, 0)), Heard::Found, Heard::Arrived(ivec2(6, 0))]
    );
    game.world_mut().despawn(prey);
    game.ticks(3);
    assert_eq!(game.heard(hunter), [Heard::Failed(RequestError::TargetGone(prey))]);
}

#[test]
fn agents_on_other_maps_use_their_own() {
    let mut game = Game::new(map(".@."));
    let cellar = game.world_mut().spawn(LocalMap(map("..."))).id();
    let [upstairs, downstairs] = [(); 2].map(|()| game.spawn_at(0, 0, PathRequest::to(ivec2(2, 0))));
    game.insert(downstairs, OnMap(cellar));
    game.update();
    assert_eq!([game.state(upstairs), game.state(downstairs)], [PathState::Failed(UNREACHABLE), PathState::Found]);

    game.insert(upstairs, OnMap(cellar));
    game.world_mut().entity_mut(downstairs).remove::<OnMap>();
    game.update();
    assert_eq!([game.state(upstairs), game.state(downstairs)], [PathState::Found, PathState::Failed(UNREACHABLE)]);
}

#[test]
fn it_runs_in_frames_with_no_fixed_step_and_with_two() {
    let mut game = Game::with(GbfsPlugin::default().in_schedule(FixedUpdate), map("......"));
    game.insert_resource(Time::<Fixed>::from_seconds(0.125));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 0)), walking()));
    game.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    game.ticks(3);
    assert_eq!(game.state(agent), PathState::Pending);
    game.insert_resource(TimeUpdateStrategy::FixedTimesteps(2)).update();
    assert_eq!(game.cell(agent), ivec2(2, 0));
}

#[test]
fn the_systems_have_one_order() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GbfsPlugin::default())).edit_schedule(Update, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    });
    assert!(app.world_mut().schedule_scope(Update, |world, schedule| schedule.initialize(world).is_ok()));
}

#[test]
fn the_components_are_copied_by_reflection_under_their_released_names() {
    let mut game = Game::new(map("..."));
    let settings = (walking().slowed_by_terrain(), Avoidance::yielding());
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(2, 0)).with_snap(), settings));
    let copy = game.spawn_at(1, 0, ());
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let names =
        ["request::PathRequest", "events::PathState", "follow::settings::FollowPath", "follow::settings::Avoidance"];
    for name in names {
        let component =
            registry.get_with_type_path(&format!("bevy_gbfs::{name}")).unwrap().data::<ReflectComponent>().unwrap();
        let value = component.reflect(game.world().entity(agent)).unwrap().to_dynamic();
        component.insert(&mut game.world_mut().entity_mut(copy), &*value, &registry);
    }
    assert_eq!(game.get::<PathRequest>(copy), game.get::<PathRequest>(agent));
    assert_eq!(format!("{:?}", game.get::<FollowPath>(copy)), format!("{:?}", game.get::<FollowPath>(agent)));
    game.until_arrival(2.0, copy);
    for name in [
        "route::Route",
        "map::GridMap",
        "map::LocalMap",
        "map::OnMap",
        "obstacle::Obstacle",
        "field::SharedField",
        "plugin::GbfsSettings",
    ] {
        assert!(registry.get_with_type_path(&format!("bevy_gbfs::{name}")).is_some(), "{name}");
    }
}

#[test]
fn a_cloned_agent_gets_its_own_path() {
    let mut game = Game::new(map("...."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(3, 0)), walking()));
    game.update();
    let twin = game.world_mut().entity_mut(agent).clone_and_spawn();
    game.ticks(4);
    assert_eq!(game.heard(twin), [Heard::Found, Heard::Arrived(ivec2(3, 0))]);
}

#[test]
fn a_disabled_agent_goes_on_when_enabled() {
    let mut game = Game::with(GbfsPlugin::default().with_frame_budget(1), map("..."));
    let agents = [(); 2].map(|()| game.spawn_at(0, 0, PathRequest::to(ivec2(2, 0))));
    game.update();
    game.insert(agents[1], Disabled);
    game.ticks(5);
    game.world_mut().entity_mut(agents[1]).remove::<Disabled>();
    game.ticks(9);
    assert_eq!(game.heard(agents[1]), [Heard::Found]);
}

#[test]
fn a_failed_agent_is_tried_again_where_it_is_put_and_only_once() {
    let mut game = Game::new(map("@..@.@@"));
    let agent = game.spawn_at(6, 0, (PathRequest::to(ivec2(2, 0)), walking()));
    game.update();
    game.put(agent, 1, 0);
    game.ticks(3);
    assert_eq!(game.heard(agent)[1..], [Heard::Found, Heard::Arrived(ivec2(2, 0))]);
    game.put(agent, 4, 0);
    for _ in 0..5 {
        game.insert(agent, PathRequest::to(ivec2(1, 0)));
        game.update();
    }
    assert_eq!(game.heard(agent), [Heard::Failed(UNREACHABLE)]);
}

#[test]
fn a_lost_map_and_a_target_on_another_are_noticed() {
    let mut game = Game::new(map("....."));
    let cellar = game.world_mut().spawn(LocalMap(map("....."))).id();
    let prey = game.spawn_at(0, 0, (OnMap(cellar), PathRequest::to(ivec2(4, 0)), FollowPath::steering(0.1)));
    let hunter = game.spawn_at(4, 0, PathRequest::chase(prey, Radius::Manhattan(1)));
    game.update();
    assert_eq!(game.state(hunter), PathState::Failed(RequestError::TargetElsewhere(prey)));
    game.world_mut().despawn(cellar);
    game.update();
    assert_eq!((game.state(prey), game.get::<Route>(prey).next_waypoint()), (PathState::Pending, None));
}

#[test]
fn a_request_from_a_query_gets_the_same_path() {
    let mut game = Game::new(map("..../.@../...."));
    let query = PathQuery::new(ivec2(0, 1), Goal::NextTo(ivec2(3, 1))).with_search(Search::Optimal);
    let agent = game.spawn_at(3, 2, PathRequest::from(query.clone()));
    game.update();
    assert_eq!(game.get::<Route>(agent).path(), game.map().search(&query).ok());
}
