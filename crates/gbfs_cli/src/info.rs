//! `gbfs info`.

use std::collections::{BTreeMap, HashSet};

use gbfs_core::{Barrier, IVec2, Tile};
use gbfs_formats::Map;
use serde_json::json;

use crate::{Error, Report, map};

/// The symbol for the walls of each cause. Causes past these share the last.
const WALL_SYMBOLS: &[u8] = b"#ABCDEFGHIJKLMNOPQRSTUVWXYZ?";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    map: map::Arguments,
    /// Draw the map, with a symbol for each cause of walls
    #[arg(long)]
    show: bool,
}

pub fn run(arguments: &Arguments) -> Result<Report, Error> {
    let map = arguments.map.read()?;
    let (grid, size) = (&map.grid, map.grid.size());
    let count = |wanted: fn(Tile) -> bool| {
        grid.bounds().cells().filter_map(|cell| grid.tile(cell)).filter(|&tile| wanted(tile)).count()
    };
    let walls = count(|tile| tile == Tile::Wall);
    let dear = count(|tile| matches!(tile, Tile::Floor(2..)));
    let regions = grid.bounds().cells().filter_map(|cell| grid.region(cell)).collect::<HashSet<_>>().len();

    let mut for_people = format!(
        "size     {}x{}\nwalls    {walls}, from {}\ndear     {dear} (cells that cost more than 1)\nregions  {regions}",
        size.x, size.y, map.wall_rule
    );
    let thin_walls = grid.barriers().count();
    if thin_walls > 0 {
        for_people += &format!("\nthin     {thin_walls} (walls between two cells)");
    }
    if let Some(hexes) = grid.hexes() {
        for_people += &format!("\nhexes    {hexes}");
    }
    if map.first_cell != IVec2::ZERO {
        for_people += &format!("\noffset   cell 0,0 is the file's {},{}", map.first_cell.x, map.first_cell.y);
    }
    let mut causes = BTreeMap::<_, usize>::new();
    grid.bounds()
        .cells()
        .filter_map(|cell| map.wall_cause(cell))
        .for_each(|cause| *causes.entry(cause).or_default() += 1);
    let symbol_of = |cause: &str| WALL_SYMBOLS[causes.range(..cause).count().min(WALL_SYMBOLS.len() - 1)];
    let rows = arguments.show.then(|| draw(&map, symbol_of));
    if let Some(rows) = &rows {
        for_people += &format!("\n\n{}\n", rows.join("\n"));
        for (cause, count) in &causes {
            for_people += &format!("\n{}  {cause} ({count})", char::from(symbol_of(cause)));
        }
    }
    let json = json!({
        "causes": causes, "rows": rows,
        "width": size.x, "height": size.y, "walls": walls, "dear": dear, "regions": regions, "hexes": grid.hexes().map(|hexes| hexes.to_string()),
        "thin_walls": thin_walls, "rule": map.wall_rule, "warnings": map.warnings, "offset": map.first_cell.to_array(),
    });
    Ok(Report { for_people, json, succeeded: true })
}

/// A cost is its digit, or `+` from 10 on. If there are thin walls, the cells stand apart to make room for them.
fn draw(map: &Map, symbol_of: impl Fn(&str) -> u8) -> Vec<String> {
    let grid = &map.grid;
    let stride = if grid.barriers().next().is_some() { 2 } else { 1 };
    let size = (grid.size().as_ivec2() - 1) * stride + 1;
    let mut rows = vec![vec![b' '; size.x as usize]; size.y as usize];
    for cell in grid.bounds().cells() {
        rows[(stride * cell.y) as usize][(stride * cell.x) as usize] = match (map.wall_cause(cell), grid.tile(cell)) {
            (Some(cause), _) => symbol_of(cause),
            (_, Some(Tile::Floor(cost @ 2..=9))) => b'0' + cost,
            (_, Some(Tile::Floor(10..))) => b'+',
            _ => b'.',
        };
    }
    for [one, other] in grid.barriers().map(Barrier::cells) {
        let between = one + other;
        rows[between.y as usize][between.x as usize] = if one.y == other.y { b'|' } else { b'-' };
    }
    rows.into_iter().map(|row| row.into_iter().map(char::from).collect()).collect()
}
