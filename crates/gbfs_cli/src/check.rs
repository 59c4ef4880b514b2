//! A step checker that knows a grid only by its tiles and links, and shares no code with the searches.

use std::f64::consts::SQRT_2;

use gbfs_core::{CellRect, Diagonals, Grid, Hexes, IVec2, Tile};

/// What a unit of `size` pays to walk `cells` between two ends, with √2 for a diagonal. `None` if a step is illegal.
pub fn walked_cost(grid: &Grid, size: u32, [start, goal]: [IVec2; 2], cells: &[IVec2]) -> Option<f64> {
    let entry_cost = |anchor: IVec2| {
        CellRect::new(anchor, anchor + (size as i32 - 1)).cells().try_fold(0.0, |dearest, cell| match grid.tile(cell) {
            Some(Tile::Floor(cost)) => Some(f64::from(cost).max(dearest)),
            _ => None,
        })
    };
    let on_foot = |from: IVec2, to: IVec2| {
        let open_sides = || [from.with_x(to.x), from.with_y(to.y)].into_iter().filter_map(entry_cost).count();
        let length = match ((to - from).abs().to_array(), grid.hexes(), grid.diagonals()) {
            ([1, 0] | [0, 1], ..) => 1.0,
            ([1, 1], Some(hexes), _) => Some(1.0).filter(|_| leans_toward(hexes, from, to))?,
            ([1, 1], _, Diagonals::Strict) if open_sides() == 2 => SQRT_2,
            ([1, 1], _, Diagonals::OneSideFree) if open_sides() > 0 => SQRT_2,
            ([1, 1], _, Diagonals::Always) => SQRT_2,
            _ => return None,
        };
        Some(length * entry_cost(to)?)
    };
    let by_link = |from, to| entry_cost(to).and(grid.link(from, to)).map(|link| link.cost().in_cells());
    entry_cost(start).filter(|_| cells.first() == Some(&start) && cells.last() == Some(&goal))?;
    cells.array_windows().map(|&[from, to]| on_foot(from, to).or_else(|| by_link(from, to))).sum()
}

/// Whether the row or column of `from` is staggered toward the diagonal neighbour `to`.
pub fn leans_toward(hexes: Hexes, from: IVec2, to: IVec2) -> bool {
    let (line, onward) = if hexes.is_pointy() { (from.y, to.x > from.x) } else { (from.x, to.y > from.y) };
    onward == ((line % 2 != 0) == matches!(hexes, Hexes::OddR | Hexes::OddQ))
}
