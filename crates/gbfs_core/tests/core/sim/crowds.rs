//! Agents in each other's way.

use std::time::Duration;

use gbfs_core::{
    AgentEvent, AgentId, AgentSettings, AgentState, AtRest, Barrier, CellRect, FloorId, Formation, IVec2, MapId,
    Movement, Order, Portal, Position, Tile, TrafficLayers, TrafficRules, ivec2,
};

use super::stage::{Stage, firm, to, walled, with, yielder};

fn is_blocked(event: &AgentEvent) -> bool {
    matches!(event, AgentEvent::Blocked(_))
}

fn is_step(event: &AgentEvent) -> bool {
    matches!(event, AgentEvent::Stepped(_))
}

#[test]
fn nobody_is_pushed_into_a_pit() {
    let mut stage = Stage::new("@.@.@@@/.......");
    stage.grids[0].add_barrier(Barrier::one_way(ivec2(3, 1), ivec2(3, 0))).unwrap();
    stage.send((0, 1), yielder(), to(6, 1));
    stage.send((6, 1), yielder(), to(0, 1));
    stage.until_all_arrive(10.0);
}

#[test]
fn an_idle_agent_is_not_pushed_off_a_ledge() {
    let mut stage = Stage::new("......./.......");
    (0..7).for_each(|x| stage.grids[0].add_barrier(Barrier::one_way(ivec2(x, 0), ivec2(x, 1))).unwrap());
    let [idle, walker] = [stage.add((3, 0), yielder()), stage.send((0, 0), yielder(), to(6, 0))];
    stage.run(30.0);
    assert_eq!([stage.cell(idle).y, stage.cell(walker).y], [0, 0]);
    assert!(stage.count(walker, is_blocked) > 0 || !stage.is_underway(walker));
}

#[test]
fn two_rest_apart_when_a_wall_goes_up_in_mid_step() {
    for frames in 0..16 {
        let mut stage = Stage::new("....");
        stage.send((1, 0), yielder(), to(3, 0));
        stage.send((0, 0), yielder(), to(2, 0));
        (0..frames).for_each(|_| stage.tick());
        stage.grids[0].set_tile(ivec2(2, 0), Tile::Wall).unwrap();
        stage.until_rest(5.0);
    }
}

/// Two floors with a portal between these cells, and an order to a cell of the upper one.
fn floors(below: &str, above: &str, [entrance, exit, goal]: [IVec2; 3]) -> (Stage, Order) {
    let mut stage = Stage::new(below);
    stage.grids.append(&mut Stage::new(above).grids);
    stage.grids = stage.grids.into_iter().zip(0..).map(|(grid, floor)| grid.with_floor(FloorId(floor))).collect();
    stage.grids[0].add_portal(Portal::two_way(entrance, FloorId(1), exit, 1)).unwrap();
    (stage, with(Order::to(goal), |options| options.floor = Some(FloorId(1))))
}

fn upstairs(cell: IVec2) -> Position {
    Position { map: MapId(1), ..cell.into() }
}

#[test]
fn a_guard_shuts_a_stair() {
    let (mut stage, order) = floors("....", "........", [ivec2(3, 0), IVec2::ZERO, ivec2(7, 0)]);
    let guard = stage.sim.add(upstairs(IVec2::ZERO), firm()).unwrap();
    let agent = stage.send((0, 0), yielder(), order);
    stage.run(10.0);
    assert_eq!((stage.position(agent), stage.sim.blocked_by(agent)), (ivec2(3, 0).into(), Some(guard)));
    stage.sim.remove(guard);
    stage.until_all_arrive(4.0);
}

#[test]
fn idle_agents_make_way_at_a_stair() {
    let open = ["........."; 9].join("/");
    let (mut stage, order) = floors(&open, &open, [ivec2(2, 2), ivec2(2, 2), ivec2(6, 6)]);
    (0..9).for_each(|index| _ = stage.sim.add(upstairs(ivec2(1 + index % 3, 1 + index / 3)), yielder()).unwrap());
    let crowd = stage.block((1, 4), (8, 8), yielder());
    stage.order_all(&crowd, order);
    stage.until_all_arrive(90.0);
    assert!(crowd.iter().all(|&agent| stage.position(agent).map == MapId(1)));
}

#[test]
fn two_with_no_room_to_pass_come_to_rest() {
    let mut stage = Stage::new("....");
    stage.add((1, 0), yielder());
    stage.send((0, 0), yielder(), to(2, 0));
    stage.until_rest(15.0);
}

#[test]
fn a_failed_agent_is_in_the_way_as_an_idle_one_is() {
    let [beside_idle, beside_failed] = [false, true].map(|has_order| {
        let mut stage = Stage::new("..@.");
        let holder = stage.add((0, 0), yielder());
        if has_order {
            stage.sim.order(holder, to(3, 0));
        }
        let agent = stage.send((1, 0), yielder(), to(0, 0));
        stage.run(10.0);
        (stage.sim.state(agent), stage.cell(agent))
    });
    assert_eq!([beside_idle, beside_failed], [(AgentState::Arrived, IVec2::X); 2]);
}

#[test]
fn three_sort_themselves_out_at_a_fork() {
    let mut stage = Stage::new("@@../@@.@/....");
    for (start, goal) in [((2, 1), to(3, 2)), ((3, 0), to(0, 2)), ((0, 2), to(2, 2))] {
        stage.send(start, yielder(), goal);
    }
    stage.until_all_arrive(60.0);
}

#[test]
fn two_that_move_on_alternate_turns_use_a_niche() {
    let mut stage = Stage::new("@@.@@/.....");
    let with_steps = |steps| AgentSettings {
        movement: Some(Movement { steps_left: Some(steps), ..Movement::at_speed(4.0) }),
        ..yielder()
    };
    let agents = [stage.send((0, 1), with_steps(0), to(4, 1)), stage.send((4, 1), with_steps(0), to(0, 1))];
    for &agent in agents.iter().cycle().take(30) {
        stage.sim.configure(agent, with_steps(1)).unwrap();
        stage.run(1.0);
        stage.sim.configure(agent, with_steps(0)).unwrap();
    }
    assert_eq!(agents.map(|agent| stage.cell(agent).x), [4, 0]);
}

#[test]
fn friends_squeeze_past_each_other_and_do_not_back_out() {
    let mut stage = Stage::new("..@@@@@@@@@@../............../..@@@@@@@@@@..");
    let rules = TrafficRules {
        layers: TrafficLayers::default().squeezing_past(1),
        patience: Duration::ZERO,
        ..Default::default()
    };
    let friend = AgentSettings { avoidance: Some(rules), ..yielder() };
    let agents = [stage.send((0, 1), friend.clone(), to(13, 1)), stage.send((13, 1), friend, to(0, 1))];
    stage.until_all_arrive(5.0);
    assert_eq!(agents.map(|agent| stage.count(agent, is_step)), [13, 13]);
}

#[test]
fn an_agent_makes_way_for_its_team_and_for_no_other() {
    let of_team = |team| {
        let layers = TrafficLayers::new(team, u32::MAX);
        AgentSettings {
            avoidance: Some(TrafficRules { layers, at_rest: AtRest::YieldsTo(team), ..Default::default() }),
            ..yielder()
        }
    };
    for (team, state) in [(1, AgentState::Arrived), (2, AgentState::Found)] {
        let mut stage = Stage::new("@@.@@/.....");
        let guard = stage.add((2, 1), of_team(1));
        let agent = stage.send((0, 1), of_team(team), to(4, 1));
        stage.run(5.5);
        assert_eq!((stage.sim.state(agent), stage.cell(guard)), (state, ivec2(2, 1)));
        assert_eq!(stage.sim.blocked_by(agent), Some(guard).filter(|_| team == 2));
    }
}

/// A river down the middle of 100 x 40 cells, with two bridges that are 12 rows apart.
fn river(bridge_width: i32) -> Stage {
    let is_bridge = |y| [18, 30].iter().any(|first| (0..bridge_width).contains(&(y - first)));
    Stage::on(walled(100, 40, |cell| (48..52).contains(&cell.x) && !is_bridge(cell.y)))
}

#[test]
fn an_army_takes_both_bridges() {
    for (width, seconds) in [(1, 65.0), (4, 42.0)] {
        let mut stage = river(width);
        let army = stage.block((10, 10), (25, 25), yielder());
        stage.order_group(&army, Formation::Keep, to(82, 18));
        stage.until_all_arrive(seconds);
        let takes_second =
            |event: &AgentEvent| matches!(event, AgentEvent::Stepped(step) if step.to.x == 50 && step.to.y >= 30);
        let second = army.iter().filter(|&&agent| stage.count(agent, takes_second) > 0).count();
        assert!(second >= 50, "{second} take the second bridge of width {width}");
    }
}

#[test]
fn two_firm_groups_cross_head_on() {
    let mut stage = river(3);
    let groups: [Vec<AgentId>; 2] = [stage.block((10, 19), (20, 29), firm()), stage.block((79, 19), (89, 29), firm())];
    stage.order_group(&groups[0], Formation::Keep, to(84, 24));
    stage.order_group(&groups[1], Formation::Keep, to(15, 24));
    stage.until_all_arrive(120.0);
}

#[test]
fn a_formation_is_whole_again_soon_after_a_gap() {
    let mut stage = Stage::on(walled(90, 30, |cell| cell.x == 20 && !(14..16).contains(&cell.y)));
    let group = stage.block((4, 11), (9, 18), yielder());
    stage.order_group(&group, Formation::Keep, to(30, 15));
    stage.until(30.0, |stage| group.iter().all(|&agent| stage.cell(agent).x > 20));
    stage.until_all_arrive(6.0);
    stage.until_rest(2.0);
    let [min, max] =
        [IVec2::min, IVec2::max].map(|pick| group.iter().map(|&agent| stage.cell(agent)).reduce(pick).unwrap());
    assert_eq!(max - min + 1, ivec2(6, 8), "{}", stage.picture());
}

/// Both ends of the corridor are crowded, and nobody can pass in it.
#[test]
fn two_crowds_take_turns_at_a_long_corridor() {
    let mut stage = Stage::on(walled(40, 9, |cell| (11..29).contains(&cell.x) && cell.y != 4));
    for cell in CellRect::new(ivec2(0, 2), ivec2(5, 6)).cells().step_by(2) {
        stage.send(cell, yielder(), to(39 - cell.x, cell.y));
        stage.send((39 - cell.x, cell.y), yielder(), Order::to(cell));
    }
    stage.until_all_arrive(35.0);
}

#[test]
fn the_work_of_a_gathering_grows_far_less_than_the_square_of_the_crowd() {
    let [few, many] = [10, 32].map(|side| {
        let (mut stage, mut work) = (Stage::on(walled(96, 96, |_| false)), 0);
        for cell in CellRect::new(IVec2::ZERO, IVec2::splat(side - 1)).cells() {
            stage.send(cell * 96 / side, yielder(), to(48, 48));
        }
        while stage.seconds() < 30.0 {
            stage.advance();
            work += stage.sim.work();
        }
        assert!(!stage.sim.agents().any(|agent| stage.is_underway(agent)));
        work
    });
    assert!(many < 30 * few, "{many} units for ten times the agents, and {few} before");
}
