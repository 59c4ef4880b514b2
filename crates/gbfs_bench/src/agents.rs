//! Thousands of agents in a headless app: all ordered at once, then walking under new orders and edits.

pub mod stage;

use std::{collections::HashMap, process::Command, str::FromStr};

use gbfs_core::IVec2;
use rand::{RngExt, seq::IndexedRandom};

use self::stage::{NorthstarStage, OurStage, Stage};
use crate::{
    Error,
    generate::{queries, seeded},
    maps::{BenchMap, game_maps},
    measure::{median, memory, percentile, timed},
    table::{figure, heading, row, times},
};

const ORDERS_A_FRAME: usize = 200;
const EDITS_A_FRAME: usize = 10;
/// Runs of our plugin are short, so each figure is the median of this many.
const ROUNDS: usize = 5;

/// One run: whose plugin, how many agents, how many threads.
#[derive(Clone, Copy)]
pub struct Crowd {
    is_ours: bool,
    agents: usize,
    threads: usize,
}

impl FromStr for Crowd {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<usize>> = text.split(',').map(|number| number.parse().ok()).collect();
        let Some(&[is_ours, agents, threads]) = numbers.as_deref() else { return Err("a crowd is three numbers") };
        Ok(Self { is_ours: is_ours == 1, agents, threads })
    }
}

/// By name. Times are in milliseconds.
type Figures = HashMap<String, f64>;

/// The largest game map of at most 512x512, by its floor.
pub fn stage_map(maps: &[BenchMap]) -> Result<&BenchMap, Error> {
    let floor = |map: &&BenchMap| map.grid.bounds().cells().filter(|&cell| map.grid.is_open(cell)).count();
    let fitting = game_maps(maps).filter(|map| map.grid.size().max_element() <= 512);
    Ok(fitting.max_by_key(floor).ok_or("the parts `agents` and `traffic-cost` need a map of at most 512x512")?)
}

pub fn run(maps: &[BenchMap]) -> Result<(), Error> {
    let ours = |agents, threads| Crowd { is_ours: true, agents, threads };
    let crowds = [ours(10_000, 1), ours(10_000, 2), ours(100_000, 2)];
    let rounds = (0..ROUNDS).map(|_| crowds.into_iter().map(in_child).collect()).collect::<Result<Vec<Vec<_>>, _>>()?;
    let usual = |index: usize| -> Figures {
        rounds[0][index]
            .keys()
            .map(|name| (name.clone(), median(rounds.iter().map(|round| round[index][name]))))
            .collect()
    };
    let [one, two, many] = [0, 1, 2].map(usual);
    let peer = in_child(Crowd { is_ours: false, ..ours(10_000, 2) })?;

    let columns = [
        "plugin",
        "paths a second",
        "frames to order all",
        "median frame ms",
        "p99",
        "worst",
        "walking: median ms",
        "p99",
        "worst",
        "left waiting",
        "bytes an agent",
    ];
    heading(&format!("Agents on {}", stage_map(maps)?.name), &columns);
    let runs = [
        ("10,000, 1 thread", &one),
        ("10,000, 2 threads", &two),
        ("100,000, 2 threads", &many),
        ("bevy_northstar, 10,000", &peer),
    ];
    for (name, figures) in runs {
        let keys = [
            "rate",
            "frames",
            "burst-median",
            "burst-p99",
            "burst-worst",
            "walk-median",
            "walk-p99",
            "walk-worst",
            "backlog",
            "bytes",
        ];
        row(name, &keys.map(|key| figure(figures[key])));
    }
    heading("Agents: ratios", &["ratio", "measured"]);
    let ratios = [
        ("paths a second, over bevy_northstar", two["rate"] / peer["rate"]),
        ("the plugin's time over the core's, 1 thread", one["overhead"]),
        ("paths a second, 2 threads over 1", two["rate"] / one["rate"]),
        ("worst frame over the median, all ordered at once", two["burst-worst"] / two["burst-median"]),
        ("worst frame over the median, walking", two["walk-worst"] / two["walk-median"]),
        ("time to order all, 100,000 over 10,000", 10.0 * two["rate"] / many["rate"]),
        ("a walking frame, 100,000 over 10,000", many["walk-median"] / two["walk-median"]),
    ];
    ratios.into_iter().for_each(|(name, ratio)| row(name, &[times(ratio)]));
    Ok(())
}

fn in_child(Crowd { is_ours, agents, threads }: Crowd) -> Result<Figures, Error> {
    eprintln!("Agents: {agents} on {threads} threads");
    let mut child = Command::new(std::env::current_exe()?);
    let output = child
        .args(std::env::args_os().skip(1))
        .arg(format!("--crowd={},{agents},{threads}", u8::from(is_ours)))
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let lines = str::from_utf8(&output.stdout)?.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(name, value)| Ok((name.to_owned(), value.parse()?))).collect()
}

pub fn run_crowd(maps: &[BenchMap], crowd: Crowd) -> Result<(), Error> {
    let grid = &stage_map(maps)?.grid;
    let orders = queries(grid, grid.bounds(), crowd.agents);
    let in_core = || timed(|| orders.iter().map(|order| grid.find_path(order.start, order.goal)).collect::<Vec<_>>());
    let mut stage: Box<dyn Stage> = match crowd.is_ours {
        true => Box::new(OurStage::new(grid, crowd.threads)),
        false => Box::new(NorthstarStage::new(grid, crowd.threads)),
    };
    // The core keeps its paths too, so that it pays for fresh memory as the plugin does.
    let core_before = (crowd.threads == 1).then(in_core);
    let before = memory();
    let agents: Vec<_> = orders.iter().map(|order| stage.spawn(order.start)).collect();
    stage.update();

    // Giving the orders counts toward the rate. It is the game's own call, so it counts toward no frame.
    let ((), ordering) =
        timed(|| agents.iter().zip(&orders).for_each(|(&agent, order)| stage.order(agent, order.goal)));
    let mut burst = Vec::new();
    while burst.is_empty() || stage.waiting() > 0 {
        burst.push(timed(|| stage.update()).1 / 1e3);
    }
    let (total, bytes) = (ordering / 1e3 + burst.iter().sum::<f64>(), memory() - before);
    let core = core_before.as_ref().map_or(f64::NAN, |(_, before)| before.midpoint(in_core().1) / 1e3);

    // Each wall stands for a while and goes again, so that the map keeps its shape.
    let (mut rng, mut walls) = (seeded(), std::collections::VecDeque::<IVec2>::new());
    agents.iter().for_each(|&agent| stage.let_walk(agent));
    let mut frame = || {
        for _ in 0..ORDERS_A_FRAME {
            stage.order(agents[rng.random_range(0..agents.len())], orders[rng.random_range(0..orders.len())].goal);
        }
        let built: Vec<_> = orders.sample(&mut rng, EDITS_A_FRAME / 2).map(|order| order.start).collect();
        walls.extend(&built);
        let razed: Vec<_> = walls.drain(..walls.len().saturating_sub(100)).collect();
        stage.edit(&built, &razed);
        stage.update();
    };
    let mut walk: Vec<_> = (0..if crowd.is_ours { 220 } else { 60 }).map(|_| timed(&mut frame).1 / 1e3).collect();
    walk.drain(..20);

    println!(
        "rate {}\nframes {}\nbytes {}",
        agents.len() as f64 / total * 1e3,
        burst.len(),
        bytes / agents.len() as f64
    );
    println!("overhead {}\nbacklog {}", total / core, stage.waiting());
    for (name, frames) in [("burst", burst), ("walk", walk)] {
        for (kind, share) in [("median", 0.5), ("p99", 0.99), ("worst", 1.0)] {
            println!("{name}-{kind} {}", percentile(frames.iter().copied(), share));
        }
    }
    Ok(())
}
