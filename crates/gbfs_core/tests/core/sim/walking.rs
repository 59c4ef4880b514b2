//! One or two agents, and what a game does to them and to their map.

use std::time::Duration;

use gbfs_core::{
    AgentEvent, AgentSettings, AgentState, AtRest, CellRect, Goal, IVec2, MapId, Mask, Movement, Objective, Order,
    PathQuery, Position, Radius, Tile, Traffic, TrafficLayers, Unit, ivec2,
};
use glam::vec2;

use super::stage::{Stage, to, walker, with, yielder};

#[test]
fn a_walker_goes_on_after_a_push_at_any_moment() {
    for (frames, settings) in (0..24).flat_map(|frames| [(frames, walker()), (frames, yielder())]) {
        for push in [-0.75, -0.3, 0.3, 0.75] {
            let mut stage = Stage::new(".....");
            let agent = stage.send((1, 0), settings.clone(), to(4, 0));
            (0..frames).for_each(|_| stage.tick());
            let Position { cell, offset, .. } = stage.position(agent);
            let x = (cell.x as f32 + offset.x + push).min(4.0);
            stage.sim.set_position(
                agent,
                Position { offset: vec2(x - x.round(), 0.0), ..ivec2(x.round() as i32, 0).into() },
            );
            stage.until_all_arrive(2.0);
            assert_eq!(stage.position(agent), ivec2(4, 0).into());
        }
    }
}

#[test]
fn a_field_follows_a_map_that_shrinks() {
    let (mut grid, unit) = (Stage::new("2.../..../....").grids.remove(0), Unit::of_size(2));
    let mut field = grid.distance_field(IVec2::ZERO, &unit).unwrap();
    grid.set_bounds(CellRect::new(IVec2::ZERO, ivec2(3, 1)), |_| Tile::FLOOR).unwrap();
    field.update(&grid).unwrap();
    let fresh = grid.distance_field(IVec2::ZERO, &unit).unwrap();
    assert!(grid.bounds().cells().all(|cell| field.distance(cell) == fresh.distance(cell)));
    assert!(field.distance(ivec2(2, 0)).is_some() && field.distance(ivec2(0, 1)).is_none());
}

#[test]
fn a_walker_arrives_when_the_map_shrinks_behind_it() {
    let mut stage = Stage::new("....");
    stage.send((0, 0), yielder(), to(3, 0));
    (0..5).for_each(|_| stage.tick());
    stage.grids[0].set_bounds(CellRect::new(IVec2::X, ivec2(3, 0)), |_| Tile::FLOOR).unwrap();
    stage.until_all_arrive(1.0);
}

#[test]
fn turns_keep_a_goal_in_sight_when_walls_go_up() {
    let (mut grid, mut traffic) = (crate::grid("...../....."), Traffic::default());
    let agent = traffic.add(IVec2::ZERO, Unit::default(), AtRest::Yields, TrafficLayers::default());
    traffic.send(&grid, agent, Goal::InSight(ivec2(4, 0), Radius::Chebyshev(3))).unwrap();
    grid.fill(CellRect::new(ivec2(2, 0), ivec2(3, 0)), Tile::Wall).unwrap();
    (0..10).for_each(|_| drop(traffic.take_turn(&grid)));
    assert_eq!((traffic.cell(agent), traffic.is_underway(agent)), (Some(ivec2(4, 1)), false));
}

#[test]
fn a_patrol_takes_as_many_steps_at_any_frame_rate() {
    for frames_a_second in [1, 32] {
        let mut stage = Stage::new("..");
        stage.frame = Duration::from_secs(1) / frames_a_second;
        let agent = stage.send((0, 0), walker(), Objective::Patrol([IVec2::X.into(), IVec2::ZERO.into()].into()));
        stage.run(32.0);
        assert_eq!(stage.count(agent, |event| matches!(event, AgentEvent::Stepped(_))), 128);
    }
}

#[test]
fn an_order_with_a_start_never_moves_its_agent_over_a_wall() {
    let mut stage = Stage::new("..@.....");
    let agent = stage.send((0, 0), walker(), PathQuery::new(ivec2(5, 0), ivec2(7, 0)));
    stage.run(2.0);
    assert_eq!((stage.cell(agent), stage.sim.state(agent)), (IVec2::ZERO, AgentState::Failed));
}

#[test]
fn a_given_path_is_walked_as_its_own_unit() {
    let mut stage = Stage::new("..@..");
    let key = Unit::default().with_mask(Mask::new().with_opened([ivec2(2, 0)]));
    let path = stage.grids[0].search(&PathQuery::new(IVec2::ZERO, ivec2(4, 0)).with_unit(key)).unwrap();
    stage.send((0, 0), walker(), path);
    stage.until_all_arrive(2.0);

    let mut stage = Stage::new("...../...../.....");
    let wary = Unit::default().with_mask(Mask::new().with_walls([ivec2(2, 0)]));
    let path = stage.grids[0].search(&PathQuery::new(IVec2::ZERO, ivec2(4, 0)).with_unit(wary)).unwrap();
    let agent = stage.send((0, 0), walker(), path);
    stage.tick();
    stage.grids[0].set_tile(ivec2(2, 1), Tile::Wall).unwrap();
    stage.until_all_arrive(4.0);
    assert_eq!(stage.count(agent, |event| matches!(event, AgentEvent::Stepped(step) if step.to == ivec2(2, 0))), 0);
}

#[test]
fn a_field_takes_an_order_that_names_its_unit() {
    let mut stage = Stage::new("..../....");
    let field = stage.sim.add_field(MapId(0), ivec2(2, 0), Unit::of_size(2));
    let order = with(Order::from(Objective::Field(field)), |options| options.unit = Some(Unit::of_size(2)));
    stage.send((0, 0), walker(), order);
    stage.until_all_arrive(2.0);
}

#[cfg(feature = "serde")]
mod saves {
    use gbfs_core::Simulation;

    use super::*;

    /// A save in format 1. It must load for ever, so it is never written again.
    const FORMAT_1: &str = include_str!("../../fixtures/simulation-format-1.json");

    #[test]
    fn a_save_at_any_frame_costs_no_move() {
        for frames in 0..30 {
            let mut stage = Stage::new("..........");
            let movement = Some(Movement { steps_left: Some(3), ..Movement::at_speed(4.0) });
            let agent = stage.send((0, 0), AgentSettings { movement, ..walker() }, to(9, 0));
            (0..frames).for_each(|_| stage.tick());
            (stage.grids, stage.sim) = stage.saved_and_loaded();
            stage.run(2.0);
            assert_eq!(stage.position(agent), ivec2(3, 0).into());
        }
    }

    #[test]
    fn an_agent_that_is_saved_while_it_makes_way_goes_back_with_no_event() {
        let mut stage = Stage::new("@@@.@@@/.......");
        let settler = stage.send((2, 1), yielder(), to(3, 1));
        stage.until_all_arrive(1.0);
        stage.send((0, 1), yielder(), to(6, 1));
        stage.until(3.0, |stage| stage.cell(settler) != ivec2(3, 1));
        (stage.grids, stage.sim) = stage.saved_and_loaded();
        stage.until_rest(5.0);
        assert_eq!(stage.cell(settler), ivec2(3, 1));
        assert_eq!(stage.count(settler, |event| matches!(event, AgentEvent::Arrived { .. })), 1);
    }

    /// It holds a walker with a queued order, a group of two, a chaser, and a big unit on a field, all under way.
    #[test]
    fn format_1_loads() {
        assert_carries_on(FORMAT_1);
    }

    #[test]
    fn a_snapshot_of_another_release_is_left_out() {
        assert!(FORMAT_1.contains(r#""revision":1"#));
        assert_carries_on(&FORMAT_1.replace(r#""revision":1"#, r#""revision":0"#));
    }

    fn assert_carries_on(save: &str) {
        let mut stage = Stage::new(&["............"; 8].join("/"));
        stage.sim = serde_json::from_str(save).unwrap();
        stage.until_rest(10.0);
        let mut cells: Vec<_> = stage.sim.agents().map(|agent| stage.cell(agent)).collect();
        assert_eq!(cells.remove(3).chebyshev_distance(cells[0]), 1);
        assert_eq!(cells, [[5, 0], [10, 2], [11, 2], [10, 6]].map(IVec2::from));
        assert!(stage.sim.agents().all(|agent| stage.sim.state(agent) == AgentState::Arrived));
    }

    #[test]
    fn a_later_format_or_a_cut_save_is_an_error() {
        let later = FORMAT_1.replacen(r#""version":1"#, r#""version":2"#, 1);
        assert!(serde_json::from_str::<Simulation>(&later).unwrap_err().to_string().contains("format 2"));
        assert!(serde_json::from_str::<Simulation>(&FORMAT_1[..FORMAT_1.len() / 2]).is_err());
    }
}
