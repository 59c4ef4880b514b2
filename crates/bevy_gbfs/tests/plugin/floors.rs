//! Orders that lead across floors.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_gbfs::{FloorChanged, FloorId, Portal, Refusal, prelude::*};

use crate::game::{Game, Heard, UNREACHABLE, map, strolling};

const GROUND: FloorId = FloorId(0);
const ATTIC: FloorId = FloorId(1);

#[derive(Resource, Default)]
struct Climbs(Vec<(FloorId, IVec2)>);

/// The default map is the ground floor, and the attic lies 3 above it, with cells of another size.
struct House {
    game: Game,
    attic: Entity,
}

impl House {
    fn new(ground: &str, attic: &str, stairs: &[IVec2]) -> Self {
        let mut ground = map(ground).with_layout(GridLayout::xz(1.0)).with_floor(GROUND);
        stairs.iter().for_each(|&cell| ground.add_portal(Portal::two_way(cell, ATTIC, cell, 2)).unwrap());
        let mut game = Game::real_time_on(ground);
        game.init_resource::<Climbs>()
            .add_observer(|on: On<FloorChanged>, mut climbs: ResMut<Climbs>| climbs.0.push((on.to, on.cell)));
        let attic = map(attic).with_layout(GridLayout::xz(1.1).with_origin(Vec3::Y * 3.0)).with_floor(ATTIC);
        Self { attic: game.world_mut().spawn(LocalMap(attic)).id(), game }
    }

    fn upstairs(&self, x: i32, y: i32) -> Vec3 {
        self.game.get::<LocalMap>(self.attic).cell_to_world(ivec2(x, y))
    }

    fn set_upstairs(&mut self, x: i32, y: i32, tile: Tile) {
        self.game.world_mut().get_mut::<LocalMap>(self.attic).unwrap().set_tile(ivec2(x, y), tile).unwrap();
    }

    fn climbs(&self) -> &[(FloorId, IVec2)] {
        &self.game.world().resource::<Climbs>().0
    }
}

#[test]
fn an_order_climbs_the_stairs_and_says_so() {
    for is_by_position in [false, true] {
        let mut house = House::new(".....", ".....", &[ivec2(4, 0)]);
        let goal = house.upstairs(1, 0);
        let request =
            if is_by_position { PathRequest::to_world(goal) } else { PathRequest::to(ivec2(1, 0)).on_floor(ATTIC) };
        let start = Transform::from_translation(house.game.map().cell_to_world(IVec2::ZERO) + Vec3::Y * 0.4);
        let agent = house.game.world_mut().spawn((start, request, strolling())).id();
        house.game.ticks(1);
        let simulation = house.game.world().resource::<GbfsSimulation>();
        assert_eq!(simulation.later_paths(simulation.id_of(agent).unwrap()).count(), 1);

        let seconds = house.game.until_arrival(3.0, agent);
        assert!((seconds - 2.0).abs() < 0.1, "{seconds} s");
        assert!(house.game.position(agent).abs_diff_eq(goal + Vec3::Y * 0.4, 1e-4));
        assert_eq!((house.game.get::<OnMap>(agent).0, house.climbs()), (house.attic, &[(ATTIC, ivec2(4, 0))][..]));
        assert_eq!(house.game.heard(agent), [Heard::Found, Heard::Arrived(ivec2(1, 0))]);
    }
}

#[test]
fn a_way_to_the_same_floor_may_lead_over_another() {
    let mut house = House::new("..@..", ".....", &[ivec2(1, 0), ivec2(3, 0)]);
    let agent = house.game.spawn_at(0, 0, (PathRequest::patrol([ivec2(4, 0), IVec2::ZERO]), strolling()));
    house.game.ticks(175);
    assert_eq!(
        house.climbs(),
        [(ATTIC, 1), (GROUND, 3), (ATTIC, 3), (GROUND, 1)].map(|(floor, x)| (floor, ivec2(x, 0)))
    );
    assert!(house.game.world().get::<OnMap>(agent).is_none());
}

#[test]
fn an_edit_on_any_floor_makes_a_new_plan() {
    let mut house = House::new(".........", ".........", &[ivec2(2, 0), ivec2(8, 0)]);
    let agent = house.game.spawn_at(0, 0, (PathRequest::to(ivec2(5, 0)).on_floor(ATTIC), strolling()));
    house.game.ticks(2);
    for x in [3, 7] {
        house.set_upstairs(x, 0, Tile::Wall);
        house.game.ticks(2);
    }
    assert_eq!(house.game.heard(agent), [Heard::Found, Heard::Found, Heard::Failed(UNREACHABLE)]);
    house.set_upstairs(7, 0, Tile::FLOOR);
    house.game.until_arrival(4.0, agent);
    assert_eq!(house.climbs(), [(ATTIC, ivec2(8, 0))]);
}

#[test]
fn an_order_waits_for_stairs_and_for_its_floor() {
    let mut house = House::new("...", "...", &[]);
    let [agent, lost] = [ATTIC, FloorId(7)]
        .map(|floor| house.game.spawn_at(0, 0, (PathRequest::to(IVec2::X).on_floor(floor), strolling())));
    house.game.ticks(3);
    assert_eq!(house.game.heard(agent), [Heard::Failed(UNREACHABLE)]);
    assert_eq!(house.game.heard(lost), [Heard::Failed(Failure::from(Refusal::UnknownFloor(FloorId(7))).into())]);

    for floor in [ATTIC, FloorId(7)] {
        house.game.map_mut().add_portal(Portal::one_way(ivec2(2, 0), floor, IVec2::ZERO, 1)).unwrap();
    }
    house.game.until_arrival(2.0, agent);
    house.game.world_mut().spawn(LocalMap(map("..").with_floor(FloorId(7))));
    house.game.until_arrival(2.0, lost);
}

#[test]
fn a_chase_follows_its_target_upstairs_and_down() {
    let mut house = House::new("......", "......", &[ivec2(5, 0)]);
    let thief = house.game.spawn_at(3, 0, (PathRequest::to(IVec2::ZERO).on_floor(ATTIC), FollowPath::at_speed(8.0)));
    let guard = house.game.spawn_at(0, 0, (PathRequest::chase(thief, Radius::Chebyshev(1)), strolling()));
    house.game.until_arrival(4.0, guard);
    assert!(house.game.position(guard).abs_diff_eq(house.upstairs(1, 0), 1e-4));
    house.game.insert(thief, PathRequest::to(IVec2::ZERO).on_floor(GROUND));
    house.game.ticks(300);
    assert_eq!((house.game.position(guard).y, house.game.cell(guard)), (0.0, ivec2(1, 0)));
}

#[test]
fn crowds_pass_each_other_on_one_staircase() {
    let room = "......../......../......../........";
    let mut house = House::new(room, room, &[ivec2(7, 0)]);
    let mut agents = Vec::new();
    for cell in CellRect::new(IVec2::ZERO, ivec2(2, 3)).cells() {
        let pawn = |floor| (PathRequest::to(cell).on_floor(floor), strolling(), Avoidance::yielding());
        agents.push(house.game.spawn_at(cell.x, cell.y, pawn(ATTIC)));
        let upstairs = (Transform::from_translation(house.upstairs(cell.x, cell.y)), OnMap(house.attic));
        agents.push(house.game.world_mut().spawn((upstairs, pawn(GROUND))).id());
    }
    house.game.until(60.0, |game| {
        let place = |&agent: &Entity| {
            let own = game.world().get::<OnMap>(agent).map(|on_map| on_map.0);
            (own, own.map_or(game.map(), |own| game.get::<LocalMap>(own)).world_to_cell(game.position(agent)))
        };
        assert_eq!(agents.iter().map(place).collect::<HashSet<_>>().len(), agents.len(), "two agents share a cell");

        agents.iter().all(|&agent| game.state(agent) == PathState::Arrived)
    });
    assert_eq!(house.climbs().len(), agents.len());

    house.game.world_mut().spawn((GroupOrder::new(agents.clone(), ivec2(3, 2)), OnMap(house.attic)));
    house.game.ticks(3);
    house.game.until(60.0, |game| agents.iter().all(|&agent| game.state(agent) == PathState::Arrived));
    assert!(agents.iter().all(|&agent| house.game.position(agent).y == 3.0));
}
