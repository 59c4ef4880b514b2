//! Yielding agents in a headless app: whether all arrive, how fast, and what that costs.

use std::path::Path;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    Error,
    agents::stage_map,
    arena::{Arena, Company, FRAMES_A_SECOND, MINUTE, SPEED, bare_frame},
    generate::{self, shuffled_floor, walled},
    maps::{self, BenchMap},
    measure::{cpu_timed, mean, median, percentile},
    table::{figure, heading, row, times},
};

/// How many agents the maps of the public benchmark get. Any other map gets one for each eight cells of floor.
const COUNTS: [(&str, usize); 8] = [
    ("den312d", 300),
    ("empty-32-32", 300),
    ("maze-32-32-4", 100),
    ("random-32-32-10", 200),
    ("random-64-64-20", 400),
    ("room-32-32-4", 100),
    ("room-64-64-8", 200),
    ("warehouse-10-20-10-2-1", 200),
];
const MOST_AGENTS: usize = 400;

pub fn run(folder: Option<&Path>) -> Result<(), Error> {
    let maps = folder.map_or_else(|| Ok(generate::traffic_maps()), |folder| maps::read(folder, usize::MAX))?;
    heading("Traffic, 4-way", &["map", "agents", "arrive", "time over alone", "flow in the fifth minute"]);
    let mut figures = Vec::new();
    for map in &maps {
        eprintln!("Traffic: {}", map.name);
        let floor = map.grid.bounds().cells().filter(|&cell| map.grid.is_open(cell)).count();
        let listed = COUNTS.iter().find(|(name, _)| *name == map.name).map(|&(_, count)| count);
        let count = listed.unwrap_or((floor / 8).min(MOST_AGENTS)).min(map.queries.len() * 3 / 4);

        let (together, alone) =
            (first_arrivals(map, count, Company::Yielding)?, first_arrivals(map, count, Company::Alone)?);
        // One that never arrives counts as eight times the longest walk.
        let never = 8 * alone.iter().flatten().max().unwrap_or(&0);
        let total = |frames: &[Option<usize>]| frames.iter().map(|frame| frame.unwrap_or(never)).sum::<usize>() as f64;
        let time = total(&together) / total(&alone);
        let flow = 100.0 * fifth_minute(map, count, Company::Yielding)? / fifth_minute(map, count, Company::Alone)?;
        let arrived = together.iter().flatten().count();
        row(&map.name, &[count.to_string(), arrived.to_string(), format!("{time:.2}"), format!("{flow:.0}%")]);
        figures.push([time, flow]);
    }
    let [time, flow] = [0, 1].map(|column| mean(figures.iter().map(|figures| figures[column])));
    row("mean", &[String::new(), String::new(), format!("{time:.2}"), format!("{flow:.0}%")]);
    Ok(())
}

pub fn run_cost(maps: &[BenchMap]) -> Result<(), Error> {
    let columns =
        ["map", "no avoidance: median ms", "yielding: median ms", "p99", "over no avoidance", "over bare", "held up"];
    heading("Traffic: the CPU time of a frame of 10,000 agents", &columns);
    let (game, open) = (stage_map(maps)?, walled(IVec2::splat(512), |_| false));
    for (name, grid) in [(game.name.as_str(), &game.grid), ("open ground", &open)] {
        let ([alone, together], held) = frame_times(grid);
        let ratio = median(together.iter().zip(&alone).map(|(own, alone)| own / alone));
        let over_bare = median(together.clone()) / (bare_frame(10_000) / 1e3);
        let [alone, usual, slow] = [median(alone), median(together.clone()), percentile(together, 0.99)].map(figure);
        row(name, &[alone, usual, slow, times(ratio), times(over_bare), format!("{:.0}%", 100.0 * held)]);
    }
    Ok(())
}

fn set_out(map: &BenchMap, count: usize, company: Company) -> Arena {
    let mut arena = Arena::new(map.grid.clone().with_diagonals(Diagonals::Never), company);
    map.queries[..count].iter().for_each(|query| arena.spawn(query.start, 1, SPEED, query.goal));
    arena
}

/// For each agent, the frame in which it arrived on its own goal.
fn first_arrivals(map: &BenchMap, count: usize, company: Company) -> Result<Vec<Option<usize>>, Error> {
    set_out(map, count, company).until_all_arrive(10 * MINUTE)
}

/// The arrivals in the fifth minute, when each arrival gets the scenario's next goal that nobody has.
fn fifth_minute(map: &BenchMap, count: usize, company: Company) -> Result<f64, Error> {
    let mut arena = set_out(map, count, company);
    let mut goals = map.queries.iter().map(|query| query.goal).cycle().skip(count).take(100 * MINUTE);
    let mut arrivals = 0.0;
    for frame in 0..5 * MINUTE {
        for agent in arena.checked_frame()? {
            arrivals += f64::from(frame >= 4 * MINUTE && arena.is_on_goal(agent));
            let goal = goals.find(|goal| !arena.goals().contains(goal)).ok_or("the scenario has too few goals")?;
            arena.send(agent, goal);
        }
    }
    Ok(arrivals)
}

/// The milliseconds of each frame of half a minute, without and with avoidance, and the share of agents that are held
/// up at its end. The two apps take turns.
fn frame_times(grid: &Grid) -> ([Vec<f64>; 2], f64) {
    let floor = shuffled_floor(grid);
    let count = 10_000.min(floor.len() / 3);

    let mut arenas = [Company::Alone, Company::Yielding].map(|company| {
        let mut arena = Arena::new(grid.clone(), company);
        floor[..count].iter().zip(&floor[count..]).for_each(|(&start, &goal)| arena.spawn(start, 1, SPEED, goal));
        (arena, floor.iter().cycle().skip(2 * count), Vec::new())
    });
    for _ in 0..35 {
        for (arena, goals, frames) in &mut arenas {
            for _ in 0..FRAMES_A_SECOND {
                let (arrived, micros) = cpu_timed(|| arena.frame());
                frames.push(micros / 1e3);
                arrived.into_iter().zip(&mut *goals).for_each(|(agent, &goal)| arena.send(agent, goal));
            }
        }
    }
    let held = arenas[1].0.standing() as f64 / count as f64;
    // In the first seconds, the budget goes to the first paths.
    (arenas.map(|(.., mut frames)| frames.split_off(5 * FRAMES_A_SECOND)), held)
}
