//! Running every contender on the same queries, and summing up.

use bevy_northstar::prelude::PathfindMode;
use gbfs_core::Diagonals;

use crate::{
    Error,
    check::walked_cost,
    contender::{Contender, Pathfinder},
    maps::{BenchMap, Query},
    measure::{geometric_mean, mean, median, memory, percentile, timed},
    ours::ours,
    peers::{baseline, grid_pathfinding, hexx, northstar},
    table::{figure, heading, row, times},
};

/// Contenders take turns after this many queries, so that a slow spell of the machine hits them all.
const TURN: usize = 100;
/// How many of a map's queries are run again after a wall is put on their path.
const EDITED_QUERIES: usize = 5;

/// A movement rule and those who compete under it. The baseline comes first.
pub struct Suite {
    title: &'static str,
    /// `None` leaves each map its own.
    rule: Option<Diagonals>,
    contenders: Vec<Contender>,
}

/// One contender's figures on one map. Times are in microseconds.
#[derive(Default)]
struct Record {
    times: Vec<f64>,
    /// By query. `None` where there was no legal path.
    costs: Vec<Option<f64>>,
    illegal: usize,
    expanded: Vec<f64>,
    set_up: f64,
    /// Its queries and its time, if it has gained anything.
    warm_up: Option<[f64; 2]>,
    bytes_per_cell: f64,
    edit_and_query: Vec<f64>,
}

/// One contender's place on the chart.
pub struct Summary {
    pub name: String,
    pub is_ours: bool,
    pub speed_up: f64,
    pub solved: f64,
    pub mean_cost: f64,
}

impl Suite {
    fn new(
        title: &'static str,
        rule: Diagonals,
        peers: impl IntoIterator<Item = Contender>,
        searches: &[&str],
    ) -> Self {
        let contenders = [baseline()].into_iter().chain(peers).chain(searches.iter().copied().map(ours)).collect();
        Self { title, rule: Some(rule), contenders }
    }

    pub fn strict() -> Self {
        let peers = [PathfindMode::Refined, PathfindMode::Coarse, PathfindMode::AStar].map(northstar);
        let searches = [
            "auto",
            "greedy",
            "bounded:1.25",
            "optimal",
            "auto, cold",
            "greedy, cold",
            "optimal, cold",
            "walk",
            "plain-greedy",
            "a-star",
            "breadth-first",
        ];
        Self::new("8-way, strict corners", Diagonals::Strict, peers, &searches)
    }

    pub fn four_way() -> Self {
        let peers = [PathfindMode::Refined, PathfindMode::Coarse, PathfindMode::AStar].map(northstar);
        let peers = peers.into_iter().chain([grid_pathfinding()]);
        Self::new("4-way", Diagonals::Never, peers, &["auto", "greedy", "optimal", "auto, cold"])
    }

    pub fn always() -> Self {
        Self::new(
            "8-way, corners cut",
            Diagonals::Always,
            [grid_pathfinding(), northstar(PathfindMode::Refined)],
            &["auto", "greedy", "optimal"],
        )
    }

    pub fn terrain() -> Self {
        let searches = ["auto", "greedy", "optimal", "auto, cold"];
        Self::new("Terrain costs", Diagonals::Strict, [northstar(PathfindMode::Refined)], &searches)
    }

    pub fn hexes() -> Self {
        Self::new("Hexes", Diagonals::Strict, [hexx()], &["auto", "greedy", "optimal", "auto, cold"])
    }

    pub fn units() -> Self {
        Self::new("Units with a view of their own", Diagonals::Strict, [], &["auto", "auto, cold"])
    }

    pub fn pairs() -> Self {
        Self { rule: None, ..Self::new("Pairs", Diagonals::Strict, [], &["auto, cold", "auto"]) }
    }

    /// Of each contender but the baseline.
    pub fn speed_ups(&self, map: &BenchMap) -> Result<Vec<f64>, Error> {
        let times: Vec<_> = self.run_map(map)?.into_iter().map(|record| mean(record.times)).collect();
        Ok(times[1..].iter().map(|own| times[0] / own).collect())
    }

    pub fn worst_cases() -> Self {
        Self::new("Worst cases", Diagonals::Strict, [], &["auto", "greedy", "optimal", "auto, cold"])
    }

    /// Prints a table for each group and one for all maps, and returns the last.
    pub fn run(&self, maps: &[BenchMap]) -> Result<Vec<Summary>, Error> {
        let records = maps.iter().map(|map| self.run_map(map)).collect::<Result<Vec<_>, _>>()?;
        let mut groups: Vec<_> = maps.iter().map(|map| &map.group).collect();
        groups.sort();
        groups.dedup();
        for group in groups {
            let in_group = maps.iter().zip(&records).filter(|(map, _)| map.group == *group);
            self.print(group, &in_group.map(|(_, records)| &records[..]).collect::<Vec<_>>());
        }
        Ok(self.print("all maps", &records.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }

    fn run_map(&self, map: &BenchMap) -> Result<Vec<Record>, Error> {
        eprintln!("{}: {}", self.title, map.name);
        let map = &BenchMap {
            grid: map.grid.clone().with_diagonals(self.rule.unwrap_or(map.grid.diagonals())),
            ..map.clone()
        };
        let mut entrants: Vec<_> = self.contenders.iter().map(|contender| set_up(contender, map)).collect();
        for turn in map.queries.chunks(TURN) {
            for (pathfinder, record) in &mut entrants {
                turn.iter().for_each(|&query| record.add(pathfinder.as_mut(), map, query));
            }
        }
        for &query in map.queries.iter().step_by(map.queries.len().div_ceil(EDITED_QUERIES)) {
            let Some(cells) = entrants[0].0.find(query).0.cells.filter(|cells| cells.len() > 2) else { continue };
            let wall = cells[cells.len() / 2];
            for (pathfinder, record) in &mut entrants {
                let ((), edit) = timed(|| pathfinder.set_wall(wall, true));
                record.edit_and_query.push(edit + pathfinder.find(query).1);
                pathfinder.set_wall(wall, false);
            }
        }
        match self
            .contenders
            .iter()
            .zip(&entrants)
            .find(|(contender, (_, record))| contender.is_ours && record.illegal > 0)
        {
            Some((contender, _)) => Err(format!("{} took an illegal step on {}", contender.name, map.name).into()),
            None => Ok(entrants.into_iter().map(|(_, record)| record).collect()),
        }
    }

    /// Takes each map's records.
    fn print(&self, group: &str, maps: &[&[Record]]) -> Vec<Summary> {
        let columns = [
            "search",
            "faster by",
            "median µs",
            "p99 µs",
            "solved",
            "mean cost",
            "worst cost",
            "expanded",
            "set-up ms",
            "set-up in queries",
            "warmed up",
            "warm-up queries",
            "warm-up in queries",
            "bytes a cell",
            "edit + query µs",
        ];
        heading(&format!("{}: {group}", self.title), &columns);
        let summarise = |(index, contender): (usize, &Contender)| {
            let records = || maps.iter().map(move |records| (&records[index], &records[0]));
            let all_times = || records().flat_map(|(own, _)| own.times.iter().copied());
            let query_time = |record: &Record| mean(record.times.iter().copied());
            let speed_up = geometric_mean(records().map(|(own, base)| query_time(base) / query_time(own)));
            let solved = mean(records().map(|(own, base)| own.ratios(base).count() as f64 / own.costs.len() as f64));
            let mean_cost = mean(records().map(|(own, base)| mean(own.ratios(base))).filter(|cost| cost.is_finite()));
            let illegal: usize = records().map(|(own, _)| own.illegal).sum();
            let cells = [
                times(speed_up),
                figure(median(all_times())),
                figure(percentile(all_times(), 0.99)),
                format!(
                    "{:.1}%{}",
                    100.0 * solved,
                    if illegal > 0 { format!(" ({illegal} illegal)") } else { String::new() }
                ),
                format!("{mean_cost:.3}"),
                format!("{:.2}", percentile(records().flat_map(|(own, base)| own.ratios(base)), 1.0)),
                figure(geometric_mean(records().map(|(own, _)| mean(own.expanded.iter().copied())))),
                figure(geometric_mean(records().map(|(own, _)| own.set_up / 1000.0))),
                figure(geometric_mean(records().map(|(own, base)| own.set_up / query_time(base)))),
                format!("{} of {}", records().filter(|(own, _)| own.warm_up.is_some()).count(), maps.len()),
                figure(median(records().filter_map(|(own, _)| Some(own.warm_up?[0])))),
                figure(median(records().filter_map(|(own, base)| Some(own.warm_up?[1] / query_time(base))))),
                figure(geometric_mean(records().map(|(own, _)| own.bytes_per_cell))),
                figure(median(records().flat_map(|(own, _)| own.edit_and_query.iter().copied()))),
            ];
            row(&contender.name, &cells);
            Summary { name: contender.name.clone(), is_ours: contender.is_ours, speed_up, solved, mean_cost }
        };
        self.contenders.iter().enumerate().map(summarise).collect()
    }
}

fn set_up(contender: &Contender, map: &BenchMap) -> (Box<dyn Pathfinder>, Record) {
    let before = memory();
    let (mut pathfinder, set_up) = timed(|| (contender.set_up)(map));
    // On a thread of its own, which takes the scratch memory of its searches with it.
    let (queries, time) =
        std::thread::scope(|scope| scope.spawn(|| timed(|| pathfinder.warm_up(map))).join()).expect("it ends well");
    let warm_up = queries.map(|queries| [queries as f64, time]);
    let bytes_per_cell = (memory() - before) / f64::from(map.grid.size().element_product());
    (pathfinder, Record { set_up, warm_up, bytes_per_cell, ..Record::default() })
}

impl Record {
    fn add(&mut self, pathfinder: &mut dyn Pathfinder, map: &BenchMap, query: Query) {
        let (answer, time) = pathfinder.find(query);
        let cost = answer.cells.map(|cells| walked_cost(&map.grid, map.unit_size, [query.start, query.goal], &cells));
        self.times.push(time);
        self.costs.push(cost.flatten());
        self.illegal += usize::from(cost == Some(None));
        self.expanded.extend(answer.expanded.map(|count| count as f64));
    }

    /// For each solved query, its cost over the baseline's, which is optimal.
    fn ratios<'a>(&'a self, baseline: &'a Self) -> impl Iterator<Item = f64> + 'a {
        self.costs.iter().zip(&baseline.costs).filter_map(|(&own, &best)| Some(own? / best?))
    }
}
