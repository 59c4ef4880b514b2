//! A step checker that knows a grid only by its tiles, and shares no code with the searches.

use gbfs_core::{Diagonals, Grid, IVec2, Tile};

/// The cost of walking `cells` from `start` to `goal`, with √2 for a diagonal, or `None` if a step is illegal.
pub fn walked_cost(grid: &Grid, start: IVec2, goal: IVec2, cells: &[IVec2]) -> Option<f64> {
    let entry_cost = |cell| match grid.tile(cell) {
        Some(Tile::Floor(cost)) => Some(f64::from(cost)),
        _ => None,
    };
    let step_cost = |&[from, to]: &[IVec2; 2]| {
        let open_sides = || [from.with_x(to.x), from.with_y(to.y)].into_iter().filter_map(entry_cost).count();
        let length = match ((to - from).abs().to_array(), grid.diagonals()) {
            ([1, 0] | [0, 1], _) => 1.0,
            ([1, 1], Diagonals::Strict) if open_sides() == 2 => std::f64::consts::SQRT_2,
            ([1, 1], Diagonals::OneSideFree) if open_sides() > 0 => std::f64::consts::SQRT_2,
            ([1, 1], Diagonals::Always) => std::f64::consts::SQRT_2,
            _ => return None,
        };
        Some(length * entry_cost(to)?)
    };
    entry_cost(start).filter(|_| cells.first() == Some(&start) && cells.last() == Some(&goal))?;
    cells.array_windows().map(step_cost).sum()
}
