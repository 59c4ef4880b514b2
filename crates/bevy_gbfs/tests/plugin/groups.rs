//! Orders to several agents at once.

use bevy::prelude::*;
use bevy_gbfs::{Formation, prelude::*};

use crate::{
    checker::body,
    game::{Game, Heard, strolling, walled},
};

const GOAL: IVec2 = ivec2(48, 14);

/// A game with a wall that has a gap 3 wide, and a block of agents before it.
fn before_a_gap(block: CellRect, avoidance: &Avoidance) -> (Game, Vec<Entity>) {
    let mut game = Game::real_time_on(walled(60, 30, |cell| cell.x == 25 && !(6..9).contains(&cell.y)));
    let agents = block.cells().map(|cell| game.spawn_at(cell.x, cell.y, (strolling(), avoidance.clone()))).collect();
    (game, agents)
}

fn sorted_cells(game: &Game, agents: &[Entity]) -> Vec<IVec2> {
    let mut cells: Vec<_> = agents.iter().map(|&agent| game.cell(agent)).collect();
    cells.sort_by_key(|cell| (cell.y, cell.x));
    cells
}

#[test]
fn a_group_squeezes_through_a_gap_and_takes_its_shape() {
    let shapes = [
        (Formation::Keep, CellRect::new(ivec2(44, 13), ivec2(51, 14))),
        (Formation::Line, CellRect::new(ivec2(48, 6), ivec2(48, 21))),
        (Formation::Box, CellRect::new(ivec2(47, 12), ivec2(50, 15))),
    ];
    for ((formation, shape), avoidance) in
        shapes.into_iter().flat_map(|shape| [(shape, Avoidance::firm()), (shape, Avoidance::yielding())])
    {
        let (mut game, agents) = before_a_gap(CellRect::new(ivec2(3, 20), ivec2(10, 21)), &avoidance);
        let group = game.world_mut().spawn(GroupOrder::new(agents.clone(), GOAL).in_formation(formation)).id();
        game.update();
        game.until_all_arrive(25.0, &agents);
        game.run_apart(&agents, 120);
        assert_eq!(sorted_cells(&game, &agents), shape.cells().collect::<Vec<_>>(), "{formation:?}");
        assert!(game.world().get_entity(group).is_err());
    }
}

#[test]
fn a_big_group_of_mixed_sizes_all_gets_there() {
    for (formation, avoidance) in [(Formation::Box, Avoidance::firm()), (Formation::Blob, Avoidance::yielding())] {
        let (mut game, mut agents) = before_a_gap(CellRect::new(ivec2(3, 14), ivec2(12, 23)), &avoidance);
        agents.extend((0..6).map(|index| {
            game.spawn_sized(ivec2(2 + index * 3, 26), 2, (FollowPath::at_speed(3.0), avoidance.clone()))
        }));
        game.world_mut().spawn(GroupOrder::new(agents.clone(), GOAL).in_formation(formation));
        game.update();
        game.until_all_arrive(60.0, &agents);
        assert!(agents.iter().all(|&agent| body(&game, agent).min().chebyshev_distance(GOAL) <= 9));
    }
}

#[test]
fn an_army_forms_up_anew_where_it_stands_at_any_frame_rate() {
    for tick in [1.0 / 30.0, 0.25] {
        let mut game = Game::real_time_on(walled(30, 36, |_| false));
        game.set_tick(tick);
        let driven = |size: f32| {
            let follow = FollowPath::at_speed(6.0 - size).with_turn_rate(14.0 / size).with_acceleration(20.0);
            (follow, Avoidance::yielding())
        };
        let soldiers = CellRect::new(ivec2(9, 10), ivec2(20, 25)).cells();
        let mut army: Vec<_> = soldiers.map(|cell| game.spawn_at(cell.x, cell.y, driven(1.0))).collect();
        army.extend((0..8).map(|row| game.spawn_sized(ivec2(4, 6 + 3 * row), 2, driven(2.0))));
        game.world_mut()
            .spawn(GroupOrder::new(army.clone(), ivec2(16, 18)).in_formation(Formation::Box).at_slowest_pace());
        game.update();
        game.until_all_arrive(8.0, &army);
        let rears: Vec<_> = army.iter().map(|&member| body(&game, member).min().x).collect();
        let (soldiers, tanks) = rears.split_at(192);
        assert!(tanks.iter().max() < soldiers.iter().min(), "the tanks stay at the back: {rears:?}");
    }
}

#[test]
fn on_open_ground_no_member_is_in_anothers_way() {
    let mut game = Game::real_time_on(walled(60, 30, |_| false));
    let block = CellRect::new(ivec2(3, 10), ivec2(8, 15)).cells();
    let agents: Vec<_> = block.map(|cell| game.spawn_at(cell.x, cell.y, (strolling(), Avoidance::firm()))).collect();
    game.world_mut().spawn(GroupOrder::new(agents.iter().rev().copied(), ivec2(46, 13)).in_formation(Formation::Box));
    game.update();
    assert!(game.until_all_arrive(11.0, &agents) > 9.5);
    assert_eq!(game.count_heard(|heard| *heard == Heard::Found), agents.len());
}

#[test]
fn a_group_can_hold_its_slowest_members_pace() {
    let lead_after_five_seconds = |order: fn(GroupOrder) -> GroupOrder| {
        let mut game = Game::real_time_on(walled(60, 3, |_| false));
        let agents = [(0, 8.0), (1, 2.0)].map(|(y, speed)| game.spawn_at(0, y, FollowPath::at_speed(speed)));
        game.world_mut().spawn(order(GroupOrder::new(agents, ivec2(55, 1))));
        game.ticks(300);
        game.cell(agents[0]).x - game.cell(agents[1]).x
    };
    assert_eq!([lead_after_five_seconds(|order| order), lead_after_five_seconds(GroupOrder::at_slowest_pace)], [30, 0]);
}

#[test]
fn a_group_takes_less_work_than_its_members_would_alone() {
    let work = |as_group: bool| {
        // Scattered pillars make a search work hard, and leave its path with few turns.
        let is_wall = |cell: IVec2| {
            cell.x == 150 && cell.y > 20 || cell.x > 30 && cell.y > 30 && cell.x < 140 && cell % 4 == IVec2::ZERO
        };
        let mut game = Game::new(walled(200, 200, is_wall));
        let block = CellRect::new(ivec2(3, 100), ivec2(8, 105)).cells();
        let agents: Vec<_> = block.map(|cell| game.spawn_at(cell.x, cell.y, ())).collect();
        if as_group {
            game.world_mut().spawn(GroupOrder::new(agents.clone(), ivec2(180, 150)));
        } else {
            agents.iter().for_each(|&agent| game.insert(agent, PathRequest::to(ivec2(180, 150))));
        }
        let mut work = 0.0;
        game.until(60.0, |game| {
            game.update();
            work += game.last_work();
            agents.iter().all(|&agent| game.world().get(agent) == Some(&PathState::Found))
        });
        work
    };
    let [together, alone] = [true, false].map(work);
    assert!(together * 3.0 < alone, "{together} against {alone}");
}

#[test]
fn a_group_with_no_formation_to_be_had_reports_through_its_members() {
    let mut game = Game::real_time(".....");
    let [agent, gone] = [0, 1].map(|x| game.spawn_at(x, 0, strolling()));
    game.world_mut().despawn(gone);
    game.world_mut().spawn(GroupOrder::new([agent, gone, agent], ivec2(9, 0)));
    game.ticks(2);
    assert_eq!(game.heard(agent), [Heard::Failed(Failure::OutOfBounds.into())]);
}

#[test]
fn a_later_order_goes_before_a_group_that_is_still_being_planned() {
    let (mut game, agents) = before_a_gap(CellRect::new(ivec2(3, 20), ivec2(4, 21)), &Avoidance::yielding());
    game.world_mut().spawn(GroupOrder::new(agents.clone(), GOAL));
    game.insert(agents[0], PathRequest::to(IVec2::ZERO));
    game.update();
    game.until_all_arrive(25.0, &agents);
    assert_eq!(game.cell(agents[0]), IVec2::ZERO);
}

#[test]
fn a_scattered_group_closes_up_within_the_budget() {
    let mut game = Game::new(walled(600, 600, |_| false));
    let agents = [0, 599].map(|corner| game.spawn_at(corner, corner, FollowPath::at_speed(200.0)));
    game.world_mut().spawn(GroupOrder::new(agents, ivec2(300, 300)));
    game.update();
    assert!(game.last_work() < 100_000.0);
    for agent in agents {
        game.until_arrival(5.0, agent);
        assert!(game.cell(agent).chebyshev_distance(ivec2(300, 300)) <= 1);
    }
}
