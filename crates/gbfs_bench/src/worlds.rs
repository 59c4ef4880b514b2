//! Maps with many levels, and maps that wrap.

use gbfs_core::{Grid, IVec2, IVec3, PathQuery, Search, Tile, Wrap};

use crate::{
    Error,
    generate::maps,
    maps::Query,
    measure::{mean, median, memory, timed},
    mine::{Mine, staircase},
    ours::warm_up,
    peers::levels::{Baseline, Northstar},
    table::{figure, heading, row, times},
};

const EDITS: usize = 500;
/// A baseline query takes a good part of a second here.
const MOST_QUERIES: usize = 30;

/// The mean microseconds until the cells of a path are listed, and each path's cost.
fn search(grid: &Grid, queries: &[Query], search: &Search) -> (f64, Vec<f64>) {
    let find = |&Query { start, goal }: &Query| {
        let query = PathQuery::new(start, goal).with_search(search.clone());
        timed(|| {
            grid.search(&query).map(|path| (path.cells(), path.cost().in_cells())).map_or(f64::NAN, |found| found.1)
        })
    };
    let (costs, durations): (_, Vec<_>) = queries.iter().map(find).unzip();
    (mean(durations), costs)
}

pub fn run(queries: usize) -> Result<(), Error> {
    wrap(queries)?;
    scale_levels(queries.min(MOST_QUERIES))?;
    compare_on_levels(queries.min(MOST_QUERIES))
}

fn compare_on_levels(count: usize) -> Result<(), Error> {
    let mine = Mine::new(50, 5000);
    let (mut grid, baseline) = (mine.grid()?, Baseline::new(&mine));
    let queries = mine.queries(&grid, true, count);
    let ends: Vec<_> =
        queries.iter().map(|query| [query.start, query.goal].map(|cell| grid.position_of(cell))).collect();
    let ask = |peer: &dyn Fn([IVec3; 2]) -> Option<f64>| {
        let (costs, durations): (Vec<_>, Vec<_>) =
            ends.iter().map(|&ends| timed(|| peer(ends).unwrap_or(f64::NAN))).unzip();
        (mean(durations), costs)
    };
    let (usual, cheapest) = ask(&|ends| baseline.cost(ends));
    heading("256 x 256 x 50 levels with 5,000 stairs", &["pathfinder", "µs", "speed", "mean cost", "found"]);
    let report = |name: &str, (time, costs): (f64, Vec<f64>)| {
        let ratios: Vec<_> =
            costs.iter().zip(&cheapest).map(|(own, least)| own / least).filter(|own| own.is_finite()).collect();
        let (cost, found) = (format!("{:.3}", mean(ratios.clone())), format!("{} of {count}", ratios.len()));
        row(name, &[figure(time), times(usual / time), cost, found]);
    };
    report("pathfinding A* (baseline)", (usual, cheapest.clone()));
    report("auto, cold", search(&grid, &queries, &Search::Auto));
    let orders = warm_up(&mut grid, &queries).ok_or("the levels get no guide")?;
    report(&format!("auto, after {orders} orders"), search(&grid, &queries, &Search::Auto));
    report("optimal", search(&grid, &queries, &Search::Optimal));
    let northstar = Northstar::new(&mine);
    report("bevy_northstar Refined", ask(&|ends| northstar.cost(ends)));

    heading("The same levels: other work", &["work", "median µs", "in a baseline query"]);
    let report = |name: &str, time: f64| row(name, &[figure(time), figure(usual / time)]);
    report("an unreachable goal", search(&grid, &mine.queries(&grid, false, count), &Search::Auto).0);
    let items: Vec<_> = mine.floors().skip(1 << 19).take(500).map(|at| grid.cell_at(at)).collect();
    let nearest = |query: &Query| timed(|| grid.search(&PathQuery::new(query.start, items.clone()))).1;
    report("the nearest of 500 items", median(queries.iter().map(nearest)));
    let faces = mine.anywhere().filter(|&at| !mine.is_open(at) && mine.is_open(at + IVec3::X)).take(EDITS);
    report("digging a cell", median(faces.map(|at| timed(|| grid.set_tile(grid.cell_at(at), Tile::FLOOR)).1)));
    let tops = mine.floors().skip(1 << 19).filter(|&at| mine.is_open(at + IVec3::Z)).take(EDITS);
    report("adding a staircase", median(tops.map(|top| timed(|| grid.add_link(staircase(&grid, top))).1)));
    Ok(())
}

fn scale_levels(count: usize) -> Result<(), Error> {
    let measure = |levels, stairs| -> Result<[f64; 3], Error> {
        let (mine, before) = (Mine::new(levels, stairs), memory());
        let (grid, set_up) = timed(|| mine.grid().map(|mut grid| (grid.build_guide(), grid).1));
        let (grid, bytes) = (grid?, memory() - before);
        Ok([set_up, bytes, search(&grid, &mine.queries(&grid, true, count), &Search::Auto).0])
    };
    heading("Levels, with their guide: growth for ten times as many", &["ten times the", "set-up", "memory", "query"]);
    let usual = measure(50, 5000)?;
    for (name, big) in [("stairs", measure(50, 50_000)?), ("levels", measure(500, 50_000)?)] {
        row(name, &[0, 1, 2].map(|kind| times(big[kind] / usual[kind])));
    }
    Ok(())
}

fn wrap(count: usize) -> Result<(), Error> {
    heading(
        "A map that wraps east to west: speed over the same map cut open",
        &["map", "auto, cold", "auto", "over the seam"],
    );
    for map in maps(count) {
        let mut grids = [map.grid.clone(), map.grid.clone().with_wrap(Wrap::X)?];
        let speed = |grids: &[Grid; 2]| {
            let [flat, round] =
                grids.each_ref().map(|grid| median([(); 3].map(|()| search(grid, &map.queries, &Search::Auto).0)));
            times(flat / round)
        };
        let cold = speed(&grids);
        grids.iter_mut().for_each(|grid| _ = warm_up(grid, &map.queries));
        let jumps = |cells: Vec<IVec2>| cells.array_windows().any(|[one, next]| one.chebyshev_distance(*next) > 1);
        let paths = map.queries.iter().filter_map(|query| grids[1].find_path(query.start, query.goal).ok());
        let crossing = mean(paths.map(|path| f64::from(jumps(path.cells()))));
        row(&map.name, &[cold, speed(&grids), format!("{:.0}%", crossing * 100.0)]);
    }
    Ok(())
}
