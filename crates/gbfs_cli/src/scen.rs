//! `gbfs scen`.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use gbfs_core::{Failure, Grid, PathQuery, Search};
use gbfs_formats::{Scenario, read_scenarios};
use indicatif::ProgressIterator;
use serde_json::json;

use crate::{Error, Report, check::walked_cost, map};

/// Some files round their lengths to two decimals.
const TOLERANCE: f64 = 0.0051;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    map: map::Arguments,
    /// The queries, with their optimal lengths
    #[arg(help_heading = None)]
    scen: PathBuf,
    /// auto, greedy, bounded:W, optimal, walk, plain-greedy, breadth-first, dijkstra or a-star
    #[arg(long, default_value_t, help_heading = None)]
    search: Search,
    /// Build a guide first [default: once the queries have paid for one, which counts toward their time]
    #[arg(long, help_heading = None)]
    guide: bool,
}

#[derive(Default)]
struct Tally {
    /// Of each solved query: its cost over the published one.
    ratios: Vec<f64>,
    /// Paths with a wrong step or a wrong cost.
    illegal: usize,
    time: Duration,
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let mut grid = arguments.map.read()?.grid;
    let name = arguments.scen.display();
    let bytes = std::fs::read(&arguments.scen).map_err(|error| format!("cannot read {name}: {error}"))?;
    let scenarios = read_scenarios(&bytes).map_err(|error| format!("{name}: {error}"))?;
    if scenarios.is_empty() {
        return Err(format!("{name} holds no query").into());
    }
    if let Some(Scenario { map_size, .. }) = scenarios.iter().find(|scenario| scenario.map_size != grid.size()) {
        let size = grid.size();
        return Err(format!(
            "{name} is for a map of {}x{}, but this one is {}x{}",
            map_size.x, map_size.y, size.x, size.y
        )
        .into());
    }
    if arguments.guide {
        grid.build_guide();
    }

    let mut tally = Tally::default();
    // The bar draws itself only on a terminal.
    let bar = indicatif::ProgressBar::new(scenarios.len() as u64).with_finish(indicatif::ProgressFinish::AndClear);
    for scenario in scenarios.iter().progress_with(bar) {
        tally.add(&mut grid, scenario, &arguments.search)?;
    }
    Ok(tally.report(scenarios.len()))
}

impl Tally {
    fn add(&mut self, grid: &mut Grid, scenario: &Scenario, search: &Search) -> Result<(), Error> {
        let query = PathQuery::new(scenario.start, scenario.goal).with_search(search.clone());
        let began = Instant::now();
        let outcome = grid.search(&query).map(|path| {
            grid.record_search(&query, &path);
            (path.cells(), path.cost().in_cells())
        });
        self.time += began.elapsed();
        match outcome {
            Ok((cells, claimed)) => {
                let cost = walked_cost(grid, 1, [scenario.start, scenario.goal], &cells);
                match cost.filter(|cost| (cost - claimed).abs() <= 1e-6 * claimed) {
                    Some(cost) if (cost - scenario.length).abs() <= TOLERANCE => self.ratios.push(1.0),
                    Some(cost) => self.ratios.push(cost / scenario.length.max(TOLERANCE)),
                    None => self.illegal += 1,
                }
            }
            Err(error) if matches!(error.reason(), Failure::Refused(_)) => return Err(error.into()),
            Err(_) => {}
        }
        Ok(())
    }

    fn report(self, queries: usize) -> Report {
        let (solved, illegal) = (self.ratios.len(), self.illegal);
        let mean = (solved > 0).then(|| self.ratios.iter().sum::<f64>() / solved as f64);
        let [best, worst] = [f64::min, f64::max].map(|pick| self.ratios.iter().copied().reduce(pick));
        let mean_us = self.time.as_secs_f64() * 1e6 / queries as f64;
        let mut for_people = format!("solved  {solved} of {queries}\ntime    {mean_us:.1} us a query");
        if let (Some(mean), Some(worst)) = (mean, worst) {
            for_people += &format!("\ncost    {mean:.4} of the optimal on average, {worst:.4} at worst");
        }
        if illegal > 0 {
            for_people += &format!("\nillegal {illegal}");
        }
        let json = json!({
            "queries": queries, "solved": solved, "illegal": illegal,
            "mean_ratio": mean, "best_ratio": best, "worst_ratio": worst, "mean_us": mean_us,
        });
        Report { for_people, json, succeeded: illegal == 0 }
    }
}
