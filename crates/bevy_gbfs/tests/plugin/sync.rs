//! What the plugin carries between entities and the simulation, and what it leaves alone.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::game::{Game, Heard, map, strolling};

#[test]
fn a_walker_goes_on_after_a_push() {
    for (ticks, x) in (1..20).flat_map(|ticks| [(ticks, 0.2), (ticks, 1.25)]) {
        let mut game = Game::real_time("....");
        let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(3, 0)), strolling()));
        game.ticks(ticks);
        let pushed = game.map().layout().point_to_world(vec2(x, 0.5));
        game.insert(agent, Transform::from_translation(pushed));
        game.until_arrival(2.0, agent);
    }
}

#[derive(Resource, Default)]
struct Changes([usize; 3]);

#[test]
fn only_what_has_changed_is_marked_so() {
    let mut game = Game::real_time("......./@@@@@@@/..@....");
    let count = |agents: Query<(Ref<Route>, Ref<PathState>, Ref<FollowPath>)>, mut changes: ResMut<Changes>| {
        for (route, state, follow) in &agents {
            let marks = [route.is_changed(), state.is_changed(), follow.is_changed()];
            changes.0.iter_mut().zip(marks).for_each(|(count, mark)| *count += usize::from(mark));
        }
    };
    game.add_systems(Last, count).init_resource::<Changes>();
    game.spawn_at(0, 0, (PathRequest::to(ivec2(6, 0)), strolling()));
    let failed = game.spawn_at(0, 2, (PathRequest::to(ivec2(6, 2)), strolling(), Avoidance::yielding()));
    game.ticks(5);
    game.insert_resource(Changes::default());
    let moved_at = |game: &Game| game.world().entity(failed).get_change_ticks::<Transform>().unwrap().changed;
    let before = moved_at(&game);
    game.ticks(60);
    assert_eq!((game.world().resource::<Changes>().0, moved_at(&game)), ([4, 0, 0], before));
}

#[test]
fn a_new_map_keeps_its_own_obstacles() {
    let mut game = Game::new(map("...."));
    let obstacle = game.spawn_at(1, 0, Obstacle::default());
    game.update();
    game.world_mut().despawn(obstacle);
    game.update();
    let mut new = map("....");
    new.add_obstacle(CellRect::from(ivec2(2, 0)));
    game.insert_resource(new);
    game.ticks(2);
    assert_eq!([1, 2].map(|x| game.map().is_open(ivec2(x, 0))), [true, false]);
}

#[test]
fn a_new_unit_is_no_new_arrival() {
    let mut game = Game::new(map("...."));
    let agent = game.spawn_at(0, 0, (PathRequest::to(IVec2::X), strolling()));
    game.until_arrival(1.0, agent);
    game.heard(agent);
    game.insert(agent, PathUnit(Unit::default().with_mask(Mask::new().with_walls([ivec2(3, 0)]))));
    game.ticks(8);
    assert_eq!((game.heard(agent), game.state(agent)), (Vec::<Heard>::new(), PathState::Arrived));
}
