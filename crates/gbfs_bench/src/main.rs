//! The benchmark: bevy_gbfs beside its peers, as ratios in one run. docs/performance.md has the method.

mod agents;
mod arena;
mod armies;
mod chart;
#[path = "../../gbfs_cli/src/check.rs"]
mod check;
mod contender;
mod edits;
mod generate;
mod lifelong;
mod maps;
mod measure;
mod mine;
mod ours;
mod pairs;
mod peers;
mod scaling;
mod searches;
mod simulation;
mod stalls;
mod table;
mod terrain;
mod traffic;
mod worlds;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, ValueEnum};

use crate::{searches::Suite, terrain::Feature};

/// Prints its tables as Markdown.
#[derive(Parser)]
struct Arguments {
    /// A folder of Moving AI .map and .scen files; each subfolder is a group [default: generated maps]
    maps: Option<PathBuf>,
    /// A folder of multi-agent .map and .scen files, for the part `traffic` [default: generated maps]
    #[arg(long, value_name = "FOLDER")]
    mapf: Option<PathBuf>,
    /// A folder of .map, .agents and .tasks files, for the part `lifelong` [default: generated maps]
    #[arg(long, value_name = "FOLDER")]
    lifelong: Option<PathBuf>,
    /// The parts to run [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// The queries to take from each map, evenly from short to long
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    queries: u32,
    /// Draw time against path cost into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run one crowd and print its figures. The part `agents` starts a process for each, since a process has one thread pool.
    #[arg(long, hide = true)]
    crowd: Option<agents::Crowd>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// 8-way, no corner cut
    Strict,
    /// 4-way
    FourWay,
    /// 8-way, corners cut: the rule of grid_pathfinding
    Always,
    /// The game maps with biomes, with speckle, and with biomes after edits
    Terrain,
    /// The game maps with biomes, as hexes
    Hexes,
    /// The game maps with links, and for units with a size, a class, an overlay or a mask
    Units,
    /// Each pair of features together
    Pairs,
    /// Spirals, combs, checkerboards and an empty map
    Worst,
    /// Fifty levels with thousands of stairs, and maps that wrap
    Worlds,
    /// The cost of one wall edit
    Edits,
    /// Small maps against big ones
    Scaling,
    /// Thousands of agents in a headless Bevy app
    Agents,
    /// What an agent costs: in a frame, in memory, to spawn, to clone and to save
    Simulation,
    /// The worst frame of scenes that could stall a game
    Stalls,
    /// Agents that avoid each other, in a headless Bevy app
    Traffic,
    /// Dense crowds in which each arrival gets a new goal
    Lifelong,
    /// Groups at bridges, at a gap, round a target and at one goal
    Armies,
    /// The frames of 10,000 agents with and without avoidance
    TrafficCost,
}

type Groups = &'static [(&'static str, &'static [Feature])];

const TERRAINS: Groups = &[
    ("biomes", &[Feature::Biomes]),
    ("speckle", &[Feature::Speckle]),
    ("edited", &[Feature::Biomes, Feature::Edited]),
];
const HEXES: Groups = &[("hex biomes", &[Feature::Biomes, Feature::Hexes])];
const UNITS: Groups = &[
    ("plain", &[]),
    ("size 2", &[Feature::Size2]),
    ("links", &[Feature::Links]),
    ("class", &[Feature::Biomes, Feature::Class]),
    ("threat", &[Feature::Biomes, Feature::Threat]),
    ("threat in a mask", &[Feature::Biomes, Feature::ThreatMask]),
    ("key", &[Feature::Biomes, Feature::Key]),
];

type Error = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    run(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: &Arguments) -> Result<(), Error> {
    let queries = arguments.queries as usize;
    let maps =
        arguments.maps.as_ref().map_or_else(|| Ok(generate::maps(queries)), |folder| maps::read(folder, queries))?;
    if let Some(crowd) = arguments.crowd {
        return agents::run_crowd(&maps, crowd);
    }
    let parts = if arguments.only.is_empty() { Part::value_variants() } else { &arguments.only };
    if arguments.chart.is_some() && !parts.contains(&Part::Strict) {
        return Err("--chart draws the part `strict`, which --only leaves out".into());
    }
    if arguments.mapf.is_some() && !parts.contains(&Part::Traffic) {
        return Err("--mapf is for the part `traffic`, which --only leaves out".into());
    }
    if arguments.lifelong.is_some() && !parts.contains(&Part::Lifelong) {
        return Err("--lifelong is for the part `lifelong`, which --only leaves out".into());
    }
    for part in parts {
        match part {
            Part::Strict => {
                let summaries = Suite::strict().run(&maps)?;
                arguments.chart.iter().try_for_each(|file| std::fs::write(file, chart::draw(&summaries)))?;
            }
            Part::FourWay => drop(Suite::four_way().run(&maps)?),
            Part::Always => drop(Suite::always().run(&maps)?),
            Part::Terrain => drop(Suite::terrain().run(&terrain::groups(&maps, TERRAINS))?),
            Part::Hexes => drop(Suite::hexes().run(&terrain::groups(&maps, HEXES))?),
            Part::Units => drop(Suite::units().run(&terrain::groups(&maps, UNITS))?),
            Part::Pairs => pairs::run(&maps)?,
            Part::Stalls => stalls::run(),
            Part::Worst => drop(Suite::worst_cases().run(&generate::worst_cases(queries))?),
            Part::Worlds => worlds::run(queries)?,
            Part::Edits => edits::run(&maps),
            Part::Agents => agents::run(&maps)?,
            Part::Traffic => traffic::run(arguments.mapf.as_deref())?,
            Part::Simulation => simulation::run(&maps)?,
            Part::Lifelong => lifelong::run(arguments.lifelong.as_deref())?,
            Part::Armies => armies::run()?,
            Part::TrafficCost => traffic::run_cost(&maps)?,
            Part::Scaling => scaling::run(queries),
        }
    }
    Ok(())
}
