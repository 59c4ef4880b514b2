//! `gbfs info`.

use std::collections::HashSet;

use gbfs_core::{IVec2, Tile};
use serde_json::json;

use crate::{Error, Report, map};

pub fn run(arguments: &map::Arguments) -> Result<Report, Error> {
    let map = arguments.read()?;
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
    let json = json!({
        "width": size.x, "height": size.y, "walls": walls, "dear": dear, "regions": regions, "hexes": grid.hexes().map(|hexes| hexes.to_string()),
        "thin_walls": thin_walls, "rule": map.wall_rule, "warnings": map.warnings, "offset": map.first_cell.to_array(),
    });
    Ok(Report { for_people, json, succeeded: true })
}
