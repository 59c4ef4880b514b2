//! Many agents with one purpose: at bridges, at a gap, round a target and at one goal.

use bevy::prelude::*;
use bevy_gbfs::{Reach, prelude::*};
use rand::RngExt;

use crate::{
    Error,
    arena::{Arena, Company, FRAMES_A_SECOND, MINUTE, SPEED},
    generate::{seeded, shuffled_floor, walled},
    measure::cpu_timed,
    table::{figure, heading, row, times},
};

pub fn run() -> Result<(), Error> {
    heading("Armies", &["scene", "measured", "beside", "ratio"]);
    let compare = |name: &str, own: f64, other: f64| row(name, &[figure(own), figure(other), times(own / other)]);
    for width in [1, 4] {
        let name = format!("256 over two bridges {width} wide, beside the same split by hand: s");
        compare(&name, over_bridges(width, Split::ByTraffic)?, over_bridges(width, Split::ByHand)?);
    }
    let own_requests = to_one_cell(|_, goal| PathRequest::to(goal))?;
    let on_field = to_one_cell(|field, _| PathRequest::along(field))?;
    compare("256 along a field, beside their own requests: s", on_field, own_requests);
    compare("3,000 gather at one cell, beside 300: ms a frame", gather(3000)?, gather(300)?);
    compare("2,000 chase one, beside 200: ms in the worst frame", chase(2000), chase(200));

    heading("Armies: 60 archers of range 5 round a target", &["archers", "in range", "at rest after, s"]);
    for (name, avoidance) in [("yielding", Avoidance::yielding()), ("firm", Avoidance::firm())] {
        let (in_range, seconds) = besiege(avoidance)?;
        row(name, &[in_range.to_string(), figure(seconds)]);
    }

    let title = "Armies: 300 of sizes 1 to 3 and mixed speeds, head-on through a gap 6 wide";
    heading(title, &["rule", "arrive", "last arrival, s"]);
    for rule in [Diagonals::Strict, Diagonals::Never] {
        let frames = through_gap(rule)?;
        let last = frames.iter().flatten().max().map_or(f64::NAN, |&frame| frame as f64 / FRAMES_A_SECOND as f64);
        row(&rule.to_string(), &[frames.iter().flatten().count().to_string(), figure(last)]);
    }
    Ok(())
}

fn block(arena: &mut Arena, min: IVec2, size: IVec2) -> Vec<Entity> {
    CellRect::new(min, min + size - 1).cells().map(|cell| arena.add(cell, 1, SPEED)).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Split {
    ByTraffic,
    /// Each half of the army has a mask that shuts the other bridge.
    ByHand,
}

fn over_bridges(width: i32, split: Split) -> Result<f64, Error> {
    let bridges = [18, 30].map(|y| CellRect::new(ivec2(48, y), ivec2(51, y + width - 1)));
    let is_river = |cell: IVec2| (48..52).contains(&cell.x) && !bridges.iter().any(|bridge| bridge.contains(cell));
    let mut arena = Arena::new(walled(ivec2(100, 40), is_river), Company::Yielding);
    let army = block(&mut arena, ivec2(10, 10), IVec2::splat(16));
    if split == Split::ByTraffic {
        arena.world().spawn(GroupOrder::new(army, ivec2(82, 18)));
    } else {
        for (half, shut, y) in [(&army[..128], bridges[1], 14), (&army[128..], bridges[0], 22)] {
            let unit = Unit::default().with_mask(Mask::new().with_walls(shut.cells()));
            arena.world().spawn(GroupOrder::new(half.to_vec(), PathRequest::to(ivec2(82, y)).with_unit(unit)));
        }
    }
    arena.until_rest(5 * MINUTE)
}

fn to_one_cell(request: fn(Entity, IVec2) -> PathRequest) -> Result<f64, Error> {
    let (mut arena, goal) = (Arena::new(walled(ivec2(70, 40), |_| false), Company::Yielding), ivec2(55, 20));
    let field = arena.world().spawn(SharedField::to(goal)).id();
    for agent in block(&mut arena, ivec2(2, 12), IVec2::splat(16)) {
        arena.world().entity_mut(agent).insert(request(field, goal));
    }
    arena.until_rest(5 * MINUTE)
}

/// The mean CPU time of a frame until all are at rest, in milliseconds.
fn gather(count: usize) -> Result<f64, Error> {
    let grid = walled(IVec2::splat(200), |_| false);
    let (starts, mut arena) = (shuffled_floor(&grid), Arena::new(grid, Company::Yielding));
    starts[..count].iter().for_each(|&start| arena.spawn(start, 1, SPEED, IVec2::splat(100)));
    let seconds = arena.until_rest(5 * MINUTE)?;
    Ok(arena.cpu_time / 1e3 / ((seconds + 1.0) * FRAMES_A_SECOND as f64))
}

/// The CPU time of the worst frame of half a minute, in milliseconds.
fn chase(count: usize) -> f64 {
    let grid = walled(IVec2::splat(200), |_| false);
    let (starts, mut arena) = (shuffled_floor(&grid), Arena::new(grid, Company::Yielding));
    let target = arena.add(starts[count], 1, SPEED / 2.0);
    arena.world().entity_mut(target).insert(PathRequest::patrol([IVec2::splat(60), IVec2::splat(140)]));
    for &start in &starts[..count] {
        let chaser = arena.add(start, 1, SPEED);
        arena.world().entity_mut(chaser).insert(PathRequest::chase(target, Reach::NextTo));
    }
    (0..MINUTE / 2).map(|_| cpu_timed(|| arena.frame()).1 / 1e3).fold(0.0, f64::max)
}

fn besiege(avoidance: Avoidance) -> Result<(usize, f64), Error> {
    let (mut arena, middle) = (Arena::new(walled(ivec2(60, 40), |_| false), Company::Yielding), ivec2(40, 20));
    let archers = block(&mut arena, ivec2(5, 15), ivec2(6, 10));
    let target = arena.add(middle, 1, SPEED);
    arena.world().entity_mut(target).insert(Avoidance::firm());
    for &archer in &archers {
        arena.world().entity_mut(archer).insert((avoidance.clone(), PathRequest::chase(target, Radius::Euclidean(5))));
    }
    let seconds = arena.until_rest(MINUTE)?;
    Ok(((0..archers.len()).filter(|&archer| arena.body(archer).min().distance_squared(middle) <= 25).count(), seconds))
}

/// Each agent is bound for its mirror image.
fn through_gap(rule: Diagonals) -> Result<Vec<Option<usize>>, Error> {
    let size = ivec2(121, 60);
    let grid = walled(size, |cell| cell.x == size.x / 2 && !(27..33).contains(&cell.y)).with_diagonals(rule);
    let (mut arena, mut rng) = (Arena::new(grid, Company::Yielding), seeded());
    for slot in CellRect::new(IVec2::ZERO, ivec2(9, 14)).cells() {
        let side = rng.random_range(1..=3);
        let ends = [slot * 4, (slot * 4).with_x(size.x - slot.x * 4 - side)];
        for [start, goal] in [ends, [ends[1], ends[0]]] {
            arena.spawn(start, side as u32, rng.random_range(2.0..6.0), goal);
        }
    }
    arena.until_all_arrive(20 * MINUTE)
}
