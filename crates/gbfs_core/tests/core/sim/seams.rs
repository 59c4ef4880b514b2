//! Agents at the seam of a map that wraps, and on stairs.

use gbfs_core::{AgentSettings, Grid, Link, Order, Tile, Wrap, ivec2, ivec3, uvec3};

use super::stage::{Stage, firm, sized, to, walker, yielder};

fn ring(width: u32, height: u32) -> Stage {
    Stage::on(Grid::new(width, height).unwrap().with_wrap(Wrap::X).unwrap())
}

#[test]
fn one_that_is_stopped_beyond_the_seam_stays_there() {
    let mut stage = ring(8, 1);
    let agent = stage.send((0, 0), walker(), to(6, 0));
    stage.until(1.0, |stage| stage.cell(agent) == ivec2(7, 0));
    stage.sim.stop(agent);
    stage.run(1.0);
    assert_eq!(stage.cell(agent), ivec2(7, 0));
}

#[test]
fn a_big_unit_reaches_over_the_seam_after_all_agents_were_removed() {
    let mut stage = ring(8, 2);
    let first = stage.add((3, 0), yielder());
    stage.tick();
    stage.sim.remove(first);
    stage.add((7, 0), AgentSettings { unit: sized(2, 4.0).unit, ..firm() });
    let agent = stage.send((2, 0), yielder(), to(0, 0));
    stage.run(3.0);
    assert_eq!(stage.cell(agent).x, 1);
}

#[test]
fn a_big_unit_does_not_take_the_next_level_for_the_far_side_of_its_own() {
    let mut grid = Grid::from_levels(uvec3(6, 6, 4), |_| Tile::FLOOR).unwrap().with_wrap(Wrap::X).unwrap();
    let [top, foot] = [ivec3(4, 1, 0), ivec3(3, 1, 1)].map(|at| grid.cell_at(at));
    grid.add_link(Link::two_way(top, foot, 1)).unwrap();
    let mut stage = Stage::on(grid);
    stage.add(foot, firm());
    let agent = stage.send(top, sized(2, 4.0), Order::to(foot + ivec2(0, 3)));
    stage.run(3.0);
    assert_eq!(stage.grids[0].position_of(stage.cell(agent)).z, 0);
}
