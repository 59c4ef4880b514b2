//! Agents on maps with classes, barriers, hexes and moving bounds.

use bevy::prelude::*;
use bevy_gbfs::{Barrier, ClassRules, Hexes, TerrainKind, UnitClass, prelude::*};

use crate::game::{Game, Heard, UNREACHABLE, map, strolling, walking, walled};

const WATER: TerrainKind = TerrainKind(1);
const INFANTRY: UnitClass = UnitClass::new(0);
const LAYOUTS: [Hexes; 4] = [Hexes::OddR, Hexes::EvenR, Hexes::OddQ, Hexes::EvenQ];

#[test]
fn editing_a_cell_or_a_class_takes_effect_for_standing_orders() {
    let mut game = Game::new(map("........"));
    game.map_mut().set_class(INFANTRY, ClassRules::new().with_ban(WATER)).unwrap();
    let agent = game.spawn_at(0, 0, (PathUnit(Unit::of_class(INFANTRY)), PathRequest::to(ivec2(7, 0)), walking()));
    game.ticks(1);
    game.map_mut().set_kind(ivec2(5, 0), WATER).unwrap();
    game.ticks(10);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Failed(UNREACHABLE)]);
    game.map_mut().set_class(INFANTRY, ClassRules::new().with_cost(WATER, 3)).unwrap();
    game.until_arrival(2.0, agent);
}

#[test]
fn a_map_is_prepared_for_its_big_units_also_after_a_swap() {
    let mut game = Game::new(map("..../...."));
    game.spawn_sized(IVec2::ZERO, 2, (PathRequest::to(ivec2(2, 0)), walking()));
    for _ in 0..2 {
        assert!(!game.map().is_prepared_for(&Unit::of_size(2)));
        game.ticks(1);
        assert!(game.map().is_prepared_for(&Unit::of_size(2)));
        game.insert_resource(map("..../...."));
    }
}

#[test]
fn an_agent_goes_round_a_fence_that_is_built_in_its_way() {
    let mut game = Game::real_time("...../.....");
    let agent = game.spawn_at(0, 0, (PathRequest::to(ivec2(4, 0)), strolling()));
    game.ticks(5);
    game.map_mut().add_barrier(Barrier::fence(ivec2(2, 0), ivec2(3, 0))).unwrap();
    game.until(3.0, |game| game.cell(agent).x == 3);
    assert_eq!(game.cell(agent), ivec2(3, 1));
    game.until_arrival(1.0, agent);
}

#[test]
fn on_hexes_every_step_takes_the_same_time_and_leads_to_a_neighbour() {
    for (hexes, layout) in LAYOUTS.into_iter().zip([GridLayout::xy(20.0), GridLayout::xz(3.0)].into_iter().cycle()) {
        let mut game =
            Game::real_time_on(walled(9, 9, |cell| cell.x == 4 && cell.y < 7).with_layout(layout).with_hexes(hexes));
        let agent = game.spawn_at(1, 0, (PathRequest::to(ivec2(7, 1)), strolling()));
        let mut last = game.cell(agent);
        let seconds = game.until(9.0, |game| {
            let cell = game.cell(agent);
            assert!(game.map().is_open(cell) && hexes.distance(std::mem::replace(&mut last, cell), cell) <= 1);
            game.state(agent) == PathState::Arrived
        });
        assert!((f64::from(seconds) - game.cost(agent) / 4.0).abs() < 0.05, "{seconds} s on {hexes}");
        assert!(game.position(agent).abs_diff_eq(game.map().cell_to_world(ivec2(7, 1)), 1e-3));
    }
}

#[test]
fn crowds_on_hexes_cross_without_sharing_a_cell() {
    for hexes in LAYOUTS {
        let mut game =
            Game::real_time_on(walled(21, 10, |cell| cell.x == 10 && !(4..6).contains(&cell.y)).with_hexes(hexes));
        let mut agents = Vec::new();
        for cell in CellRect::new(ivec2(0, 1), ivec2(2, 8)).cells() {
            for [start, goal] in [[cell, cell.with_x(20 - cell.x)], [cell.with_x(20 - cell.x), cell]] {
                let follow = FollowPath::at_speed(3.0 + cell.x as f32).rounding_corners();
                agents.push(game.spawn_at(start.x, start.y, (PathRequest::to(goal), follow, Avoidance::yielding())));
            }
        }
        game.until_all_arrive(90.0, &agents);
        game.world_mut().spawn(GroupOrder::new(agents[..12].to_vec(), ivec2(15, 5)));
        game.run_apart(&agents, 3);
        game.until_all_arrive(60.0, &agents);
    }
}

#[test]
fn orders_fields_and_obstacles_carry_on_while_the_world_slides() {
    let mut game = Game::real_time_on(walled(12, 3, |_| false));
    let crate_at = game.map().cell_to_world(ivec2(-20, 1));
    game.world_mut().spawn((Obstacle::default(), Transform::from_translation(crate_at)));
    let explorer = game.spawn_at(6, 1, (PathRequest::to(ivec2(-30, 1)).with_partial(), strolling()));
    let field = game.world_mut().spawn(SharedField::to(ivec2(0, 2))).id();
    let creep = game.spawn_at(6, 2, (PathRequest::along(field), strolling()));

    let seconds = game.until(12.0, |game| {
        let cell = game.cell(explorer);
        game.map_mut().set_bounds(CellRect::new(ivec2(cell.x - 5, 0), ivec2(cell.x + 5, 2)), |_| Tile::FLOOR).unwrap();
        assert_ne!(cell, ivec2(-20, 1));
        game.state(explorer) == PathState::Arrived
    });
    assert!(seconds < 9.5 && game.cell(explorer) == ivec2(-30, 1), "{seconds} s");
    assert!(game.heard(creep).contains(&Heard::Arrived(ivec2(0, 2))));
}
