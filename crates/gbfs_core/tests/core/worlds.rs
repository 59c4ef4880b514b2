//! Levels and seams, in the cases that a game meets first.

use gbfs_core::{
    AgentEvent, CellRect, Failure, FloorId, Floors, Goal, Grid, GridError, GridLayout, Hexes, IVec2, IVec3, Link,
    Order, PathQuery, Portal, Radius, Refusal, Tile, Unit, Wrap, ivec2, ivec3, uvec3,
};
use glam::{Vec3, vec3};

use crate::{
    failure, grid,
    sim::stage::{Stage, sized, walker, yielder},
};

/// Stairs of each of 32 floors, of which there are 60.
fn stairs(floor: i32) -> impl Iterator<Item = IVec2> {
    (0..60).map(move |index| ivec2(8 + (index * 37 + floor * 11) % 80, 8 + index))
}

fn tower() -> Grid {
    let mut grid = Grid::from_levels(uvec3(96, 96, 32), |_| Tile::FLOOR).unwrap();
    for (floor, cell) in (0..31).flat_map(|floor| stairs(floor).map(move |cell| (floor, cell))) {
        grid.add_link(Link::two_way(grid.cell_at(cell.extend(floor)), grid.cell_at(cell.extend(floor + 1)), 2))
            .unwrap();
    }
    grid
}

#[test]
fn many_stairs_add_nothing_to_a_short_search() {
    let tower = tower();
    let [from, to] = [ivec3(3, 3, 9), ivec3(4, 3, 9)].map(|at| tower.cell_at(at));
    assert!(tower.find_path(from, to).unwrap().work().units < 30);

    let floor = |floor| {
        let mut grid = Grid::new(96, 96).unwrap().with_floor(FloorId(floor));
        stairs(floor).for_each(|cell| grid.add_portal(Portal::two_way(cell, FloorId(floor + 1), cell, 2)).unwrap());
        grid
    };
    let floors: Vec<_> = (0..32).map(floor).collect();
    let journey =
        Floors::new(&floors).unwrap().search(FloorId(9), FloorId(9), &PathQuery::new(ivec2(3, 3), ivec2(4, 3)));
    assert!(journey.unwrap().work().units < 600);
}

#[test]
fn orders_fields_and_nearest_items_cross_levels() {
    let mut stage = Stage::on(tower());
    let tower = stage.grids[0].clone();
    let items: Vec<_> = (0..500).map(|index| tower.cell_at(ivec3(index % 96, index / 7, 20 + index % 12))).collect();
    let (start, field) =
        (tower.cell_at(ivec3(50, 50, 15)), tower.distance_field(items.clone(), &Unit::default()).unwrap());
    assert_eq!(Some(tower.find_path(start, items).unwrap().cost()), field.distance(start));

    for index in 0..100 {
        stage.send(
            tower.cell_at(ivec3(index % 96, 3, index % 32)),
            walker(),
            Order::to(tower.cell_at(ivec3(90, index % 96, 31 - index % 32))),
        );
    }
    stage.until(200.0, |stage| {
        assert!(stage.sim.work() < stage.sim.settings.frame_budget * 5 / 4);
        !stage.sim.agents().any(|agent| stage.is_underway(agent))
    });
}

#[test]
fn a_path_takes_the_seam() {
    let globe = grid("..@..").with_wrap(Wrap::X).unwrap();
    let path = globe.find_path(ivec2(1, 0), ivec2(3, 0)).unwrap();
    assert_eq!((path.cells(), path.cost()), ([1, 0, 4, 3].map(|x| ivec2(x, 0)).into(), 3.into()));
    assert_eq!(
        globe.find_path(ivec2(1, 0), Goal::InSight(ivec2(3, 0), Radius::Euclidean(99))).unwrap().end(),
        IVec2::ZERO
    );
}

#[test]
fn crowds_of_any_size_pass_each_other_on_the_seam() {
    for (rows, size) in [
        ("....#..../....#..../....#....", 1),
        ("....#..../#.#.#.#.#/....#....", 1),
        (&["......#......"; 6].join("/"), 2),
    ] {
        let mut stage = Stage::on(Grid::from_ascii(&rows.replace('/', "\n")).unwrap().with_wrap(Wrap::X).unwrap());
        let wall = rows.find('#').unwrap() as i32;
        for y in [0, 2] {
            let ends = [ivec2(wall - size, y), ivec2(wall + 1, y)];
            stage.send(ends[0], sized(size as u32, 4.0), Order::to(ends[1]));
            stage.send(ends[1], sized(size as u32, 4.0), Order::to(ends[0]));
        }
        stage.until_all_arrive(30.0);
        assert_eq!(
            stage
                .events
                .iter()
                .filter(|(_, event)| matches!(event, AgentEvent::Arrived { is_at_goal: true, .. }))
                .count(),
            4
        );
    }
}

#[test]
fn two_agents_change_places_in_a_corridor_over_the_seam() {
    let mut stage = Stage::on(grid("...#.../#.#####").with_wrap(Wrap::X).unwrap());
    let ends = [ivec2(2, 0), ivec2(4, 0)];
    stage.send(ends[0], yielder(), Order::to(ends[1]));
    stage.send(ends[1], yielder(), Order::to(ends[0]));
    stage.until_all_arrive(60.0);
}

#[test]
fn a_follower_glides_over_the_seam() {
    let mut stage = Stage::on(grid("..@..").with_wrap(Wrap::X).unwrap());
    let (agent, layout) = (stage.send((1, 0), walker(), Order::to(ivec2(3, 0))), GridLayout::default());
    let mut last = 1.5;
    stage.until(1.0, |stage| {
        let x = stage.position(agent).point(&layout, 1).x;
        assert!((std::mem::replace(&mut last, x) - x).rem_euclid(5.0) < 0.15, "at {x}");
        !stage.is_underway(agent)
    });
}

#[test]
fn a_layout_stacks_the_levels() {
    for hexes in [None, Some(Hexes::OddR), Some(Hexes::EvenQ)] {
        let grid =
            hexes.into_iter().fold(Grid::from_levels(uvec3(5, 3, 7), |_| Tile::FLOOR).unwrap(), Grid::with_hexes);
        let layout = grid.fit_layout(GridLayout::xz(2.0).with_level_step(Vec3::NEG_Y * 3.0));
        for cell in grid.bounds().cells().filter(|&cell| grid.contains(cell)) {
            let (world, IVec3 { x, y, z }) = (layout.cell_to_world(cell), grid.position_of(cell));
            assert!(world.abs_diff_eq(layout.cell_to_world(ivec2(x, y)) - Vec3::Y * 3.0 * z as f32, 1e-3));
            assert_eq!(layout.world_to_cell(world + vec3(0.3, -1.5, -0.3)), Some(cell));
            for beyond in [Vec3::X * 14.0, Vec3::Z * 12.0, Vec3::Y * 30.0] {
                assert!(!grid.contains(layout.world_to_cell(world + beyond).unwrap()));
            }
        }
    }
}

#[test]
fn a_shape_that_is_not_possible_is_refused() {
    for size in [uvec3(0, 4, 4), uvec3(4096, 4096, 5), uvec3(1, 1, u32::MAX)] {
        assert_eq!(Grid::from_levels(size, |_| unreachable!()), Err(GridError::Levels(size)));
    }
    assert!(matches!(grid("../../..").with_wrap(Wrap::X), Err(GridError::Wrap(_))));
    let odd = Grid::new(5, 4).unwrap();
    assert!(matches!(odd.clone().with_hexes(Hexes::OddQ).with_wrap(Wrap::X), Err(GridError::Wrap(_))));
    let mut odd = odd.with_wrap(Wrap::X).unwrap().with_hexes(Hexes::OddQ);
    assert_eq!(failure(odd.find_path(IVec2::ZERO, IVec2::ONE)), Failure::Refused(Refusal::OddSeam));
    assert_eq!(odd.set_bounds(CellRect::new(IVec2::ZERO, IVec2::ONE), |_| Tile::FLOOR), Err(GridError::FixedShape));
}
