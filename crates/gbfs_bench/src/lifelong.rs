//! Dense crowds in which each arrival gets a new goal, as in lifelong multi-agent pathfinding.

use std::path::Path;

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use gbfs_formats::{Legend, MapFile, MapOptions};

use crate::{
    Error,
    arena::{Arena, Company, FRAMES_A_SECOND, SPEED},
    generate::{self, shuffled_floor},
    table::{figure, heading, row},
};

const STEPS: usize = 500;
const FRAMES_A_STEP: usize = FRAMES_A_SECOND / SPEED as usize;
/// How many agents the public instances get. Any other gets one for each six cells of floor.
const COUNTS: [(&str, usize); 3] = [("ost003d", 2000), ("room-64-64-8", 500), ("sortation_small", 600)];

struct Instance {
    name: String,
    grid: Grid,
    starts: Vec<IVec2>,
    /// Of `n` agents, each takes every `n`th.
    tasks: Vec<IVec2>,
}

pub fn run(folder: Option<&Path>) -> Result<(), Error> {
    heading("Lifelong, 4-way", &["map", "agents", "goals reached in a step", "CPU for each agent and step, µs"]);
    for instance in folder.map_or_else(|| Ok(generated()), read)? {
        eprintln!("Lifelong: {}", instance.name);
        let listed = COUNTS.iter().find(|(name, _)| *name == instance.name).map(|&(_, count)| count);
        let count = listed.unwrap_or(shuffled_floor(&instance.grid).len() / 6).min(instance.starts.len());
        let (goals, micros) = play(&instance, count)?;
        let figures = [goals as f64 / STEPS as f64, micros / (STEPS * count) as f64].map(figure);
        row(&instance.name, &[&[count.to_string()], &figures[..]].concat());
    }
    Ok(())
}

/// Returns the goals that were reached, and the CPU time in microseconds.
fn play(Instance { grid, starts, tasks, .. }: &Instance, count: usize) -> Result<(usize, f64), Error> {
    let mut arena = Arena::new(grid.clone().with_diagonals(Diagonals::Never), Company::Yielding);
    let (mut current, mut reached) = (Vec::from_iter(0..count), 0);
    (0..count).for_each(|agent| arena.spawn(starts[agent], 1, SPEED, tasks[agent % tasks.len()]));
    for _ in 0..STEPS * FRAMES_A_STEP {
        for agent in arena.checked_frame()? {
            // One that has come to stand beside a goal that is taken tries again.
            if arena.is_on_goal(agent) {
                (reached, current[agent]) = (reached + 1, current[agent] + count);
            }
            arena.send_anew(agent, tasks[current[agent] % tasks.len()]);
        }
    }
    Ok((reached, arena.cpu_time))
}

fn generated() -> Vec<Instance> {
    let instance = |map: crate::maps::BenchMap| {
        let starts = shuffled_floor(&map.grid);
        Instance { name: map.name, grid: map.grid, tasks: starts.iter().rev().copied().collect(), starts }
    };
    generate::traffic_maps().into_iter().map(instance).collect()
}

fn read(folder: &Path) -> Result<Vec<Instance>, Error> {
    let entries = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{} holds no .map file", folder.display()).into());
    }
    paths.iter().map(|path| read_one(path).map_err(|error| format!("{}: {error}", path.display()).into())).collect()
}

/// Beside the map are two lists: a count, and then that many cells, each as `y * width + x`.
fn read_one(path: &Path) -> Result<Instance, Error> {
    // The stations of a warehouse are floor.
    let legend = Legend::default().with('E', Tile::FLOOR);
    let grid = MapFile::open(path)?.to_map(&MapOptions::default().with_legend(legend))?.grid;
    let cells = |extension: &str| -> Result<Vec<IVec2>, Error> {
        let text = std::fs::read_to_string(path.with_extension(extension));
        let text = text.map_err(|error| format!("cannot read its .{extension} file: {error}"))?;
        let cell = |number: i32| ivec2(number % grid.size().x as i32, number / grid.size().x as i32);
        let cells =
            text.split_whitespace().skip(1).map(|word| word.parse().map(cell)).collect::<Result<Vec<_>, _>>()?;
        if cells.is_empty() { Err(format!("its .{extension} file lists no cell").into()) } else { Ok(cells) }
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Instance { name, starts: cells("agents")?, tasks: cells("tasks")?, grid })
}
