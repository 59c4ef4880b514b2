//! Saving a game in mid-walk by reflection, and loading it into a new `App`.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    world_serialization::{DynamicWorldBuilder, WorldFilter, serde::WorldDeserializer},
};
use bevy_gbfs::{FloorId, Formation, Portal, prelude::*};
use serde::de::DeserializeSeed;

use crate::game::{Game, Log, UNREACHABLE, map, strolling, walled};

/// A component of the game's own, which holds our types.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
struct Errand {
    goal: Goal,
    unit: Unit,
    path: Path,
    query: PathQuery,
}

fn new_game() -> Game {
    let mut game = Game::without_map((MinimalPlugins, GbfsPlugin::default()));
    game.register_type::<(Errand, Name, Transform)>();
    game.set_tick(1.0 / 30.0);
    game
}

fn errand() -> Errand {
    let mask = Mask::new().with_walls([ivec2(-70, 3)]).with_opened([ivec2(2, 0)]).with_extra_cost([IVec2::ONE], 9);
    let unit = Unit::of_size(2).with_mask(mask.with_pass_only([IVec2::X]).with_stops([ivec2(5, 5)]));
    let goal = Goal::Near(CellRect::new(ivec2(4, 4), ivec2(2, 5)), Radius::Euclidean(2).into());
    let query = PathQuery::new(IVec2::ZERO, goal.clone())
        .with_unit(unit.clone())
        .with_search(Search::Bounded(1.5))
        .with_clearance(0.5);
    let path = Grid::new(9, 9).unwrap().search(&query).unwrap();
    Errand { goal, unit, path, query }
}

/// A game of every kind of order, two seconds after they were given.
fn busy_game() -> Game {
    let mut game = new_game();
    let mut ground = walled(24, 16, |cell| cell.x == 12 && cell.y > 2).with_floor(FloorId(0));
    ground.add_portal(Portal::two_way(ivec2(2, 14), FloorId(1), IVec2::ZERO, 1)).unwrap();
    game.insert_resource(ground);
    let attic =
        game.world_mut().spawn((Name::new("attic"), LocalMap(walled(24, 1, |_| false).with_floor(FloorId(1))))).id();
    let field = game.world_mut().spawn((Name::new("field"), SharedField::to(ivec2(20, 14)))).id();
    game.spawn_at(12, 0, (Name::new("crate"), Obstacle::default(), errand()));

    let mut send = |name: &str, x, y, request| game.spawn_at(x, y, (Name::new(name.to_owned()), request, strolling()));
    let walker = send("walker", 0, 0, PathRequest::to(ivec2(23, 8)).with_start(ivec2(0, 1)));
    send("chaser", 0, 9, PathRequest::chase(walker, Radius::Chebyshev(0)));
    send("creep", 0, 5, PathRequest::along(field));
    send("courier", 3, 3, PathRequest::through([ivec2(1, 3), ivec2(11, 15), ivec2(5, 5)]));
    send("sitter", 6, 6, PathRequest::to(ivec2(6, 7)));
    send("dreamer", 7, 7, PathRequest::to(ivec2(12, 9)));
    let climber = send("climber", 0, 0, PathRequest::to(ivec2(22, 12)).on_floor(FloorId(0)));
    let upstairs = Transform::from_translation(game.get::<LocalMap>(attic).cell_to_world(ivec2(20, 0)));
    game.insert(climber, (OnMap(attic), upstairs));

    let members = [0, 1, 2, 3]
        .map(|x| game.spawn_at(x, 11, (Name::new(format!("soldier {x}")), strolling(), Avoidance::yielding())));
    game.world_mut().spawn((
        Name::new("group"),
        GroupOrder::new(members, ivec2(19, 4)).in_formation(Formation::Line).at_slowest_pace(),
    ));
    game.ticks(10);
    game.insert(members[3], PathRequest::to(ivec2(9, 15)));
    game.ticks(51);
    game
}

/// Without the simulation, so that each agent plans anew.
fn save(game: &mut Game) -> Result<String, ron::Error> {
    save_with(game, WorldFilter::deny_all().allow::<GridMap>())
}

fn save_exactly(game: &mut Game) -> String {
    save_with(game, WorldFilter::deny_all().allow::<GridMap>().allow::<GbfsSimulation>()).unwrap()
}

fn save_with(game: &mut Game, resources: WorldFilter) -> Result<String, ron::Error> {
    let entities: Vec<_> = game.world_mut().query_filtered::<Entity, With<Name>>().iter(game.world()).collect();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(game.world(), &registry).with_resource_filter(resources);
    builder.extract_entities(entities.into_iter()).extract_resources().build().serialize(&registry)
}

/// These scenes hold no asset handles.
struct NoAssets;

impl bevy::asset::LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: std::any::TypeId, path: bevy::asset::AssetPath<'static>) -> UntypedHandle {
        panic!("{path}")
    }
}

fn load(text: &str) -> Game {
    let mut game = new_game();
    // So that no entity keeps its id, and the saved numbers are taken.
    (0..50).for_each(|_| _ = game.world_mut().spawn_empty());
    load_into(&mut game, text);
    game
}

fn load_into(game: &mut Game, text: &str) {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).unwrap();
    scene.write_to_world(game.world_mut(), &mut EntityHashMap::default()).unwrap();
}

/// The checksum, the positions and the events of each of the next ticks.
fn play_on(game: &mut Game, ticks: usize) -> Vec<String> {
    game.world_mut().resource_mut::<Log>().0.clear();
    let tick = |_| {
        game.update();
        let log = std::mem::take(&mut game.world_mut().resource_mut::<Log>().0);
        let events: Vec<_> = log.iter().map(|(agent, heard)| (game.get::<Name>(*agent).clone(), heard)).collect();
        let mut agents = game.world_mut().query::<(&Name, &Transform, Option<&PathState>)>();
        let mut agents: Vec<_> = agents.iter(game.world()).map(|agent| format!("{agent:?}")).collect();
        agents.sort();
        format!("{:x} {events:?} {agents:?}", game.world().resource::<GbfsSimulation>().checksum())
    };
    (0..ticks).map(tick).collect()
}

fn find(game: &mut Game, name: &str) -> Option<Entity> {
    game.world_mut()
        .query::<(Entity, &Name)>()
        .iter(game.world())
        .find(|(_, own)| own.as_str() == name)
        .map(|(entity, _)| entity)
}

fn assert_carries_on(text: &str) {
    let mut game = load(text);
    let named = |game: &mut Game, name: &str| find(game, name).unwrap();
    let [walker, courier, sitter, dreamer, barrel] =
        ["walker", "courier", "sitter", "dreamer", "crate"].map(|name| named(&mut game, name));
    let (loaded, expected, before) = (game.get::<Errand>(barrel).clone(), errand(), game.position(walker));
    assert_eq!(
        (loaded.goal, loaded.unit, loaded.query, loaded.path.end()),
        (expected.goal, expected.unit, expected.query, expected.path.end())
    );

    game.ticks(2);
    assert!((0.1..0.5).contains(&game.position(walker).distance(before)), "it walks on from where it was");
    assert!(!game.map().is_open(ivec2(12, 0)) && find(&mut game, "group").is_some());
    assert_eq!((game.get::<Route>(courier).leg(), game.state(sitter)), (1, PathState::Arrived));

    game.ticks(900);
    let ends = [
        ("walker", 23, 8),
        ("chaser", 23, 8),
        ("creep", 20, 14),
        ("courier", 5, 5),
        ("climber", 22, 12),
        ("soldier 3", 9, 15),
    ];
    for (name, x, y) in ends {
        let agent = named(&mut game, name);
        assert_eq!((game.cell(agent), game.state(agent)), (ivec2(x, y), PathState::Arrived), "{name}");
    }
    for soldier in ["soldier 0", "soldier 1", "soldier 2"].map(|name| named(&mut game, name)) {
        assert!(game.state(soldier) == PathState::Arrived && game.cell(soldier).chebyshev_distance(ivec2(19, 4)) <= 2);
    }
    assert_eq!((game.heard(sitter), find(&mut game, "group")), (vec![], None));
    assert!(matches!(game.state(dreamer), PathState::Failed(error) if error != UNREACHABLE));
}

#[test]
fn a_game_that_is_saved_in_mid_walk_carries_on() {
    let text = save(&mut busy_game()).unwrap();
    assert_carries_on(&text);
    assert_carries_on(&save(&mut load(&text)).unwrap());
}

/// The fixtures are never rewritten.
#[test]
fn a_scene_of_each_format_carries_on() {
    assert_carries_on(include_str!("../fixtures/scene-1.ron"));
    assert_carries_on(include_str!("../fixtures/scene-2.ron"));
}

#[test]
fn a_scene_with_the_simulation_plays_on_exactly_in_a_new_app_and_in_the_same() {
    for ticks in [0, 1, 7, 23, 60, 110] {
        let mut game = busy_game();
        for y in 4..8 {
            game.spawn_at(
                11,
                y,
                (Name::new(format!("east {y}")), PathRequest::to(ivec2(14, y)), Avoidance::yielding(), strolling()),
            );
            game.spawn_at(
                13,
                y,
                (Name::new(format!("west {y}")), PathRequest::to(ivec2(10, y)), Avoidance::yielding(), strolling()),
            );
        }
        game.ticks(ticks);
        let text = save_exactly(&mut game);
        let expected = play_on(&mut game, 200);

        let entities: Vec<_> = game.world_mut().query_filtered::<Entity, With<Name>>().iter(game.world()).collect();
        entities.into_iter().for_each(|entity| _ = game.world_mut().despawn(entity));
        load_into(&mut game, &text);
        for mut copy in [load(&text), game] {
            for (tick, (seen, expected)) in play_on(&mut copy, 200).iter().zip(&expected).enumerate() {
                assert_eq!(seen, expected, "{tick} ticks after a save at {ticks}");
            }
        }
    }
}

#[test]
fn a_save_costs_no_move() {
    for (ticks, is_exact) in (0..30).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let (mut game, mut follow) = (new_game(), strolling().step_by_step());
        follow.allow_steps(3);
        game.insert_resource(map(".........."));
        game.spawn_at(0, 0, (Name::new("pawn"), PathRequest::to(ivec2(9, 0)), follow));
        game.ticks(ticks);
        let mut game = load(&if is_exact { save_exactly(&mut game) } else { save(&mut game).unwrap() });
        game.ticks(40);
        let pawn = find(&mut game, "pawn").unwrap();
        assert_eq!(game.position(pawn), game.map().cell_to_world(ivec2(3, 0)), "saved after {ticks} ticks");
    }
}

#[test]
fn a_field_that_a_scene_lacks_gets_its_default() {
    let mut game = new_game();
    game.insert_resource(map("...."));
    game.spawn_at(0, 0, (Name::new("walker"), PathRequest::to(ivec2(3, 0)), strolling()));
    let text = save(&mut game).unwrap();
    let mut game = load(&text.lines().filter(|line| !line.contains("speed:")).collect::<String>());
    let walker = find(&mut game, "walker").unwrap();
    assert_eq!(game.get::<FollowPath>(walker).speed, FollowPath::default().speed);
    game.until_arrival(4.0, walker);
}

#[test]
fn an_agent_that_has_left_its_given_path_does_not_go_back_to_it() {
    let mut game = new_game();
    game.insert_resource(walled(20, 9, |_| false));
    let path = game.map().find_path(IVec2::ZERO, ivec2(19, 0)).unwrap();
    let agent = game.spawn_at(0, 0, (Name::new("scout"), PathRequest::from(path), strolling()));
    game.ticks(5);
    game.map_mut().fill(CellRect::new(ivec2(9, 0), ivec2(9, 7)), Tile::Wall).unwrap();
    game.until(9.0, |game| game.cell(agent).x == 10);
    game.map_mut().fill(CellRect::new(ivec2(9, 0), ivec2(9, 7)), Tile::FLOOR).unwrap();

    let mut game = load(&save(&mut game).unwrap());
    let agent = find(&mut game, "scout").unwrap();
    game.until_arrival(4.0, agent);
}

#[test]
fn a_group_that_is_saved_before_it_is_sent_keeps_to_later_orders() {
    let mut game = new_game();
    game.insert_resource(walled(20, 9, |_| false));
    let members = [("loyal", 0), ("stray", 1)].map(|(name, y)| game.spawn_at(0, y, (Name::new(name), strolling())));
    game.world_mut().spawn((Name::new("group"), GroupOrder::new(members, ivec2(15, 4))));
    game.insert(members[1], PathRequest::to(ivec2(0, 8)));

    let mut game = load(&save(&mut game).unwrap());
    game.ticks(200);
    let [loyal, stray] = ["loyal", "stray"].map(|name| find(&mut game, name).unwrap());
    assert_eq!((game.cell(loyal).x, game.cell(stray)), (15, ivec2(0, 8)));
}

#[test]
fn a_goal_that_is_a_function_is_refused_by_name() {
    let mut game = new_game();
    game.world_mut().spawn((Name::new("seeker"), PathRequest::to(Goal::matching(|cell| cell.x > 3))));
    assert!(save(&mut game).unwrap_err().to_string().contains("the game's own function"));
}

#[test]
fn events_can_be_read_as_messages() {
    let mut game = Game::real_time("...");
    let agent = game.spawn_at(0, 0, (PathRequest::to(IVec2::X), strolling()));
    game.until_arrival(1.0, agent);
    let messages = game.world().resource::<Messages<Arrived>>();
    assert!(messages.get_cursor().read(messages).map(|arrived| (arrived.entity, arrived.cell)).eq([(agent, IVec2::X)]));
}
