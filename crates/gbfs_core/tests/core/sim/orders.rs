//! What orders mean, for one agent and for many.

use gbfs_core::{
    AgentEvent, AgentId, AgentSettings, AgentState, Barrier, CellRect, Failure, FloorId, Floors, Formation, Goal, Grid,
    Hexes, IVec2, MapId, Mask, Objective, Order, OrderError, PathQuery, Portal, Radius, Reach, Refusal, Tile, Unit,
    ivec2,
};

use super::stage::{Stage, firm, sized, to, walker, walled, with, yielder};

fn is_arrival(event: &AgentEvent) -> bool {
    matches!(event, AgentEvent::Arrived { .. })
}

fn open(width: u32, height: u32) -> Stage {
    Stage::on(Grid::new(width, height).unwrap())
}

fn cells(stage: &Stage, agents: &[AgentId]) -> Vec<IVec2> {
    agents.iter().map(|&agent| stage.cell(agent)).collect()
}

fn through(cells: &[(i32, i32)]) -> std::sync::Arc<[Goal]> {
    cells.iter().map(|&cell| IVec2::from(cell).into()).collect()
}

#[test]
fn chasers_each_get_a_cell_beside_their_target() {
    let mut stage = Stage::new("..../....");
    let target = stage.add((0, 1), firm());
    let chasers =
        [(2, 0), (3, 0), (3, 1)].map(|cell| stage.send(cell, yielder(), Objective::Chase(target, Reach::NextTo)));
    stage.until_all_arrive(10.0);
    stage.until_rest(2.0);
    assert!(cells(&stage, &chasers).iter().all(|cell| cell.chebyshev_distance(IVec2::Y) == 1), "{}", stage.picture());
}

#[test]
fn sixty_archers_all_come_to_rest_in_range() {
    for settings in [yielder(), firm()] {
        let mut stage = open(60, 40);
        let (target, archers) = (stage.add((40, 20), firm()), stage.block((5, 15), (10, 24), settings));
        stage.order_all(&archers, Objective::Chase(target, Reach::Within(Radius::Euclidean(5))));
        stage.until_all_arrive(30.0);
        stage.until_rest(5.0);
        assert!(cells(&stage, &archers).iter().all(|cell| cell.distance_squared(ivec2(40, 20)) <= 25));
    }
}

#[test]
fn a_place_is_not_taken_from_its_owner() {
    let (mut stage, order) = (Stage::new(".../..."), with(to(2, 0), |options| options.exactly = true));
    let [first, second] = [(1, 0), (0, 0)].map(|cell| stage.send(cell, yielder(), order.clone()));
    stage.run(10.0);
    assert_eq!((stage.cell(first), stage.sim.blocked_by(second)), (ivec2(2, 0), Some(first)));
    assert_eq!(stage.count(second, is_arrival), 0);
    stage.sim.order(first, to(0, 1));
    stage.until_all_arrive(3.0);
    assert_eq!(stage.cell(second), ivec2(2, 0));
}

#[test]
fn each_colonist_gets_a_bed() {
    let (mut stage, beds) = (Stage::new("......./......."), [ivec2(2, 0), ivec2(6, 0)]);
    let colonists = [(0, 0), (0, 1)].map(|cell| stage.send(cell, yielder(), Order::to(Goal::AnyOf(beds.into()))));
    stage.until_all_arrive(3.0);
    assert!(beds.iter().all(|bed| cells(&stage, &colonists).contains(bed)));
}

#[test]
fn a_buried_agent_crosses_no_wall_or_fence() {
    for (rows, is_group) in [(".@....", false), (".@....", true), ("......", false)] {
        let mut stage = Stage::new(rows);
        stage.grids[0].add_barrier(Barrier::fence(IVec2::X, ivec2(2, 0))).unwrap();
        let agent = stage.add((2, 0), yielder());
        stage.grids[0].add_obstacle(CellRect::new(ivec2(2, 0), ivec2(4, 0)));
        match is_group {
            true => stage.order_group(&[agent], Formation::Keep, to(0, 0)),
            false => stage.sim.order(agent, with(to(0, 0), |options| options.snap = true)),
        }
        stage.run(3.0);
        assert_eq!(stage.cell(agent), ivec2(5, 0));
    }
}

#[test]
fn every_agent_walks_out_of_a_building() {
    let mut stage = open(12, 7);
    let field = stage.sim.add_field(MapId(0), ivec2(11, 5), Unit::default());
    stage.send((3, 2), yielder(), to(11, 1));
    stage.send((3, 4), yielder(), Objective::Field(field));
    let idle = stage.add((4, 3), yielder());
    stage.run(0.2);
    stage.grids[0].add_obstacle(CellRect::new(ivec2(3, 2), ivec2(5, 4)));
    stage.until_all_arrive(6.0);
    assert!(stage.grids[0].is_open(stage.cell(idle)));
    assert!(!stage.events.iter().any(|(_, event)| matches!(event, AgentEvent::PathFailed(_))));
}

#[test]
fn an_agent_that_is_walled_in_during_its_last_step_fails() {
    for frames in 9..16 {
        let mut stage = Stage::new("...");
        let agent = stage.send((0, 0), yielder(), to(2, 0));
        (0..frames).for_each(|_| stage.tick());
        stage.grids[0].set_tile(ivec2(2, 0), Tile::Wall).unwrap();
        stage.run(1.0);
        assert_eq!((stage.sim.state(agent), stage.count(agent, is_arrival)), (AgentState::Failed, 0));
    }
}

#[test]
fn a_fast_chaser_stays_in_reach_and_its_state_says_so() {
    let mut stage = open(12, 1);
    let target = stage.send((1, 0), sized(1, 1.0), to(11, 0));
    let chaser = stage.send((0, 0), sized(1, 8.0), Objective::Chase(target, Reach::NextTo));
    let mut in_reach = 0;
    for _ in 0..320 {
        stage.tick();
        let has_arrived = stage.sim.state(chaser) == AgentState::Arrived;
        assert!(!has_arrived || stage.cell(target).x - stage.cell(chaser).x == 1);
        in_reach += usize::from(has_arrived);
    }
    assert!(in_reach >= 300, "{in_reach} of 320 frames");
}

#[test]
fn a_crowd_on_a_field_is_as_quick_as_with_its_own_orders() {
    let [own, shared] = [false, true].map(|is_shared| {
        let (mut stage, goal) = (open(70, 40), ivec2(55, 20));
        let (crowd, field) =
            (stage.block((2, 12), (17, 27), yielder()), stage.sim.add_field(MapId(0), goal, Unit::default()));
        stage.order_all(&crowd, if is_shared { Objective::Field(field).into() } else { Order::to(goal) });
        let seconds = stage.until_all_arrive(40.0);
        stage.until_rest(15.0);
        seconds
    });
    assert!(shared <= 1.1 * own, "{shared} s against {own} s");
}

#[test]
fn a_group_goes_to_the_near_bank() {
    let mut stage = Stage::new("....@@@./....@@@.");
    let group = stage.block((0, 0), (0, 1), yielder());
    stage.order_group(&group, Formation::Keep, to(6, 0));
    stage.until_rest(3.0);
    assert!(cells(&stage, &group).contains(&ivec2(3, 0)) && cells(&stage, &group).iter().all(|cell| cell.x >= 2));
}

#[test]
fn the_same_order_again_moves_nobody() {
    for (formation, corner) in [(Formation::Line, (2, 2)), (Formation::Box, (1, 2))] {
        let mut stage = open(30, 20);
        let group = stage.block((0, 0), corner, yielder());
        stage.order_group(&group, formation, to(20, 10));
        stage.until_all_arrive(15.0);
        stage.until_rest(2.0);
        stage.events.clear();
        stage.order_group(&group, formation, to(20, 10));
        stage.run(2.0);
        assert_eq!(stage.events, []);
    }
}

#[track_caller]
fn assert_is_line(mut cells: Vec<IVec2>) {
    cells.sort_by_key(IVec2::to_array);
    let gaps: Vec<_> = cells.array_windows().map(|[one, other]| other - one).collect();
    assert!(gaps.iter().all(|&gap| gap == gaps[0] && gap.length_squared() == 1), "{cells:?}");
}

#[test]
fn a_group_keeps_its_shape_on_another_floor() {
    for settings in [yielder(), walker()] {
        let mut stage = open(12, 9);
        stage.grids = [0, 1].map(|floor| stage.grids[0].clone().with_floor(FloorId(floor))).into();
        stage.grids[0].add_portal(Portal::two_way(ivec2(9, 4), FloorId(1), ivec2(1, 4), 1)).unwrap();
        let group = stage.block((0, 2), (0, 5), settings);
        stage.order_group(&group, Formation::Line, with(to(8, 4), |options| options.floor = Some(FloorId(1))));
        stage.until_all_arrive(15.0);
        assert!(group.iter().all(|&agent| stage.position(agent).map == MapId(1)));
        assert_is_line(cells(&stage, &group));
    }
}

#[test]
fn a_group_keeps_its_shape_at_each_waypoint_and_behind_a_target() {
    let mut stage = open(30, 30);
    let group = stage.block((0, 2), (0, 5), yielder());
    stage.order_group(&group, Formation::Line, Objective::Patrol(through(&[(20, 4), (20, 24)])));
    stage.run(20.0);
    for leg in [0, 1] {
        let end = |&agent: &AgentId| {
            stage.events.iter().find_map(|(own, event)| match *event {
                AgentEvent::LegFinished { leg: done, cell } if *own == agent && done == leg => Some(cell),
                _ => None,
            })
        };
        assert_is_line(group.iter().map(|agent| end(agent).unwrap()).collect());
    }
    let target = stage.send((5, 15), walker(), to(5, 25));
    stage.order_group(&group, Formation::Line, Objective::Chase(target, Reach::Within(Radius::Euclidean(0))));
    stage.until_rest(15.0);
    assert!(cells(&stage, &group).contains(&ivec2(5, 25)));
    assert_is_line(cells(&stage, &group));
}

#[test]
fn a_group_that_is_too_big_is_refused_by_name() {
    let mut stage = open(60, 30);
    let group = stage.block((0, 0), (40, 24), yielder());
    stage.order_group(&group, Formation::Box, to(50, 15));
    stage.run(0.1);
    let error = OrderError::Search(Failure::Refused(Refusal::GroupSize(1025)));
    assert!(group.iter().all(|&agent| stage.sim.error(agent) == Some(&error)));
}

#[test]
fn a_path_leaves_ground_that_has_turned_dear() {
    for is_group in [false, true] {
        let mut stage = open(12, 3);
        let agent = stage.send((0, 1), yielder(), to(11, 1));
        if is_group {
            stage.order_group(&[agent], Formation::Keep, to(11, 1));
        }
        stage.run(0.5);
        stage.grids[0].set_tile(ivec2(8, 1), Tile::Floor(200)).unwrap();
        stage.until_all_arrive(4.0);
        assert_eq!(stage.count(agent, |event| matches!(event, AgentEvent::Stepped(step) if step.to == ivec2(8, 1))), 0);
    }
}

#[test]
fn a_new_mask_is_no_new_arrival() {
    let mut stage = open(6, 3);
    let agent = stage.send((0, 0), yielder(), to(2, 0));
    for x in 0..6 {
        stage.run(1.0);
        let unit = Some(Unit::default().with_mask(Mask::new().with_walls([ivec2(x, 2)])));
        stage.sim.configure(agent, AgentSettings { unit, ..yielder() }).unwrap();
    }
    assert_eq!(stage.count(agent, is_arrival), 1);
}

#[test]
fn a_patrol_can_skip_a_sealed_waypoint_meanwhile() {
    let mut stage = Stage::new(".....@.");
    let patrol =
        with(Objective::Patrol(through(&[(4, 0), (6, 0), (0, 0)])).into(), |options| options.skip_unreachable = true);
    let agent = stage.send((0, 0), yielder(), patrol);
    let visits = |stage: &Stage, x| {
        stage.count(agent, |event| matches!(event, AgentEvent::LegFinished { cell, .. } if cell.x == x))
    };
    stage.run(6.5);
    assert_eq!([0, 4, 6].map(|x| visits(&stage, x)), [3, 3, 0]);
    stage.grids[0].set_tile(ivec2(5, 0), Tile::FLOOR).unwrap();
    stage.until(4.0, |stage| visits(stage, 6) == 1);
}

#[test]
fn queued_orders_of_any_kind_follow_each_other() {
    let mut stage = open(12, 6);
    let (target, field) = (stage.add((11, 5), firm()), stage.sim.add_field(MapId(0), ivec2(0, 5), Unit::default()));
    let agent = stage.send((0, 0), yielder(), to(6, 0));
    stage.run(0.5);
    for objective in [Objective::Chase(target, Reach::NextTo), Objective::Field(field)] {
        stage.sim.enqueue(agent, objective);
    }
    stage.until_all_arrive(10.0);
    let end = |(_, event): &(AgentId, AgentEvent)| match *event {
        AgentEvent::LegFinished { cell, .. } | AgentEvent::Arrived { cell, .. } => Some(cell),
        _ => None,
    };
    let ends: Vec<_> = stage.events.iter().filter_map(end).collect();
    assert_eq!(
        (ends.len(), ends[0], ends[1].chebyshev_distance(ivec2(11, 5)), ends[2]),
        (3, ivec2(6, 0), 1, ivec2(0, 5))
    );
    assert_eq!(stage.count(agent, is_arrival), 1);
}

#[test]
fn a_portal_works_on_a_cell_that_a_mask_marks() {
    let mut grids = [0, 1].map(|floor| crate::grid("..").with_floor(FloorId(floor)));
    grids[0].add_portal(Portal::one_way(IVec2::X, FloorId(1), IVec2::ZERO, 1)).unwrap();
    let floors = Floors::new(&grids).unwrap();
    for (start, mask) in
        [(IVec2::ZERO, Mask::new().with_pass_only([IVec2::X])), (IVec2::X, Mask::new().with_stops([IVec2::X]))]
    {
        let query = PathQuery::new(start, IVec2::ZERO).with_unit(Unit::default().with_mask(mask));
        assert!(floors.search(FloorId(0), FloorId(1), &query).is_ok(), "from {start}");
    }
}

#[test]
fn ranges_and_fields_keep_near_the_straight_line_on_hexes() {
    let (grid, goal, unit) = (walled(7, 5, |_| false).with_hexes(Hexes::OddR), ivec2(6, 4), Unit::default());
    let field = grid.distance_field(goal, &unit).unwrap();
    let along_field = std::iter::successors(Some(IVec2::ZERO), |&cell| Some(field.next_step(&grid, cell)?.to));
    let in_range = grid.move_range(IVec2::ZERO, 20, &unit).unwrap().path_to(goal).unwrap().cells();
    let point = |cell: IVec2| glam::vec2(cell.x as f32 + (cell.y % 2) as f32 / 2.0, cell.y as f32 * 0.866);
    for cell in along_field.chain(in_range) {
        assert!(point(goal).normalize().perp_dot(point(cell)).abs() <= 1.0, "{cell}");
    }
}
