//! `gbfs path`.

use std::path::PathBuf;

use gbfs_core::{Diagonals, Failure, Goal, Grid, IVec2, Path, PathError, PathQuery, Progress, Radius, Search, Unit};
use serde_json::json;

use crate::{Error, Report, map, picture::Picture};

#[derive(clap::Args)]
pub struct Arguments {
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true)]
    from: IVec2,
    /// The goal; if repeated, the nearest of them
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, required = true)]
    to: Vec<IVec2>,
    /// auto, greedy, bounded:W, optimal, walk, plain-greedy, breadth-first, dijkstra or a-star
    #[arg(long, default_value_t)]
    search: Search,
    /// never, strict, one or always
    #[arg(long, value_name = "RULE", default_value_t, conflicts_with = "hex")]
    diagonals: Diagonals,
    /// Build a guide first
    #[arg(long)]
    guide: bool,
    /// The unit covers N x N cells
    #[arg(long, value_name = "N", default_value_t = 1)]
    size: u32,
    /// If the goal can't be reached, go as near as possible
    #[arg(long)]
    partial: bool,
    /// Move a blocked start or goal to the nearest floor
    #[arg(long)]
    snap: bool,
    /// Stop within N cells of the goal, as the crow flies
    #[arg(long, value_name = "N")]
    within: Option<u32>,
    /// Give up after N units of work
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// Draw the map, the search and the path into this file
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    map: map::Arguments,
}

fn cell(text: &str) -> Result<IVec2, &'static str> {
    // A number too big for any map is outside this one too, so it is cut short and not refused.
    let number = |text: &str| {
        text.trim().parse::<i128>().ok().map(|number| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    };
    let cell = text.split_once(',').and_then(|(x, y)| Some(IVec2::new(number(x)?, number(y)?)));
    cell.ok_or("a cell is two whole numbers, such as 3,14")
}

impl Arguments {
    fn query(&self) -> Result<PathQuery, Error> {
        let goal = match (&self.to[..], self.within) {
            (&[cell], None) => Goal::Cell(cell),
            (&[cell], Some(cells)) => Goal::Within(cell, Radius::Euclidean(cells)),
            (cells, None) => Goal::AnyOf(cells.into()),
            (_, Some(_)) => return Err("--within takes a single --to".into()),
        };
        if self.guide && matches!(self.search, Search::Reference(_)) {
            eprintln!("warning: --guide does not serve reference searches");
        }
        let mut query =
            PathQuery::new(self.from, goal).with_search(self.search.clone()).with_unit(Unit::of_size(self.size));
        if self.partial {
            query = query.with_partial();
        }
        if self.snap {
            query = query.with_snap();
        }
        Ok(self.budget.into_iter().fold(query, PathQuery::with_budget))
    }
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let query = arguments.query()?;
    let mut grid = arguments.map.read()?.grid.with_diagonals(arguments.diagonals);
    if arguments.guide {
        // A unit that is refused learns why from its search.
        _ = grid.prepare_for(query.unit());
        grid.build_guide();
    }
    let outcome = grid.search(&query);
    let report = outcome.as_ref().map_or_else(failed, |path| Ok(found(path)))?;
    if let Some(file) = &arguments.png {
        let picture = draw(&grid, query, &outcome, &arguments.to);
        picture.save(file).map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(report)
}

fn found(path: &Path) -> Report {
    let status = if path.is_partial() { "partial" } else { "found" };
    let (cells, work) = (path.cells(), path.work());
    let turns: Vec<_> = path.waypoints().iter().map(|waypoint| waypoint.cell).collect();
    let mut for_people = format!(
        "{status}: cost {}, {} steps, {} expanded\n{}",
        path.cost(),
        cells.len() - 1,
        work.expanded,
        spelled(&turns)
    );
    for (is_snapped, end) in [(path.snapped_start(), "start"), (path.snapped_goal(), "goal")] {
        if is_snapped {
            for_people += &format!("\nthe {end} is blocked, and was moved to the nearest floor");
        }
    }
    let json = json!({
        "status": status, "cost": path.cost().in_cells(), "cells": pairs(&cells), "waypoints": pairs(&turns),
        "expanded": work.expanded, "work": work.units, "goal_index": path.goal_index(),
        "snapped_start": path.snapped_start(), "snapped_goal": path.snapped_goal(),
    });
    Report { for_people, json, succeeded: !path.is_partial() }
}

fn failed(error: &PathError) -> Result<Report, Error> {
    let (status, cells) = match error.reason() {
        Failure::StartBlocked => ("start_blocked", &[][..]),
        Failure::GoalBlocked => ("goal_blocked", &[][..]),
        Failure::OutOfBounds => ("out_of_bounds", &[][..]),
        Failure::Unreachable => ("unreachable", &[][..]),
        Failure::OverBudget => ("over_budget", &[][..]),
        Failure::DeadEnd(cells) => ("dead_end", &cells[..]),
        refusal => return Err(refusal.clone().into()),
    };
    let work = error.work();
    let for_people = format!("no path: {error} ({} expanded)\n{}", work.expanded, spelled(cells)).trim_end().to_owned();
    let json =
        json!({ "status": status, "cost": null, "cells": pairs(cells), "expanded": work.expanded, "work": work.units });
    Ok(Report { for_people, json, succeeded: false })
}

fn pairs(cells: &[IVec2]) -> Vec<[i32; 2]> {
    cells.iter().map(IVec2::to_array).collect()
}

fn spelled(cells: &[IVec2]) -> String {
    cells.iter().map(|cell| format!("{},{}", cell.x, cell.y)).collect::<Vec<_>>().join(" -> ")
}

fn draw(grid: &Grid, query: PathQuery, outcome: &Result<Path, PathError>, goals: &[IVec2]) -> Picture {
    let (mut picture, start) = (Picture::of(grid), query.start());
    let mut progress = Progress::Paused(grid.start_search(query));
    while let Progress::Paused(search) = progress {
        progress = search.advance_watched(u64::MAX, |visit| picture.show_visit(visit));
    }
    match outcome.as_ref().map_err(PathError::reason) {
        Ok(path) => picture.show_path(&path.cells()),
        Err(Failure::DeadEnd(cells)) => picture.show_path(cells),
        Err(_) => {}
    }
    picture.show_ends(start, goals);
    picture
}
