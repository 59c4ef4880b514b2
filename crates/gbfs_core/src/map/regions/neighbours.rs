//! Which cells are joined close by.

use std::collections::VecDeque;

use glam::IVec2;

use crate::{
    geometry::{
        direction::{Around, Dir, DirSet},
        rect::CellRect,
        rule::Diagonals,
    },
    map::{board::Board, view::View},
};

/// Whether the walls and the diagonal rule are enough to tell which steps there are around `cell`.
pub(super) fn is_regular(board: &Board, cell: IVec2) -> bool {
    board.hexes.is_none() && !View::plain(board).may_be_near_barrier(cell)
}

/// One neighbour from each group of neighbours that stay connected without the middle cell.
pub(crate) fn sides(rule: Diagonals, around: Around) -> DirSet {
    let open = |dir: Dir, turn| around.is_open(dir.turned(turn));
    let follows_another = |dir: Dir| match rule {
        Diagonals::Always => open(dir, -1) || !dir.is_diagonal() && open(dir, -2),
        _ => open(dir, -1) && open(dir, -2),
    };
    let mut neighbours = joining_rule(rule).exits(around);
    let firsts: DirSet = { neighbours }.filter(|&dir| !follows_another(dir)).collect();
    // In a closed ring, every neighbour follows another.
    if firsts.is_empty() { neighbours.next().into_iter().collect() } else { firsts }
}

/// A diagonal with an open side connects nothing that two straight steps don't.
fn joining_rule(rule: Diagonals) -> Diagonals {
    if rule == Diagonals::Always { rule } else { Diagonals::Never }
}

/// The directions of the open cells that a step joins `cell` to, either way. It may leave out diagonals that add nothing.
pub(super) fn joined(board: &Board, cell: IVec2) -> DirSet {
    let view = View::plain(board);
    if is_regular(board, cell) {
        return joining_rule(board.rule).exits(view.around(cell));
    }
    if board.hexes.is_some() || board.rule == Diagonals::Always {
        return view.exits(cell) | view.entries(cell);
    }
    let is_shut = |&dir: &Dir| board.edges(cell + dir.offset()).closed.contains(dir.turned(4));
    Diagonals::Never.exits(view.around(cell)).without(board.edges(cell).closed.filter(is_shut).collect())
}

/// With the cells that a link joins it to.
pub(super) fn neighbours(board: &Board, cell: IVec2) -> impl Iterator<Item = IVec2> {
    let steps = joined(board, cell).map(move |dir| cell + dir.offset());
    steps.chain(board.partners(cell))
}

/// Leaves out each of `cells` that a way within its zone and an area of up to 8x8 cells joins to an earlier one.
pub(super) fn one_of_each_part(
    board: &Board,
    area: CellRect,
    cells: &[IVec2],
    zone_of: impl Fn(IVec2) -> CellRect,
) -> Vec<IVec2> {
    let bit = |cell| 1_u64 << area.index_of(cell);
    let (mut unseen, mut seen, mut seeds) = (cells.iter().fold(0, |all, &cell| all | bit(cell)), 0, Vec::new());
    for &seed in cells {
        if seen & bit(seed) != 0 {
            continue;
        }
        seeds.push(seed);
        seen |= bit(seed);
        let (within, mut waiting) = (zone_of(seed).intersection(area).unwrap_or(area), VecDeque::from([seed]));
        while let Some(cell) = waiting.pop_front().filter(|_| unseen & !seen != 0) {
            for next in joined(board, cell).map(|dir| cell + dir.offset()).filter(|&next| within.contains(next)) {
                waiting.extend((seen & bit(next) == 0).then_some(next));
                seen |= bit(next);
            }
        }
        unseen &= !seen;
    }
    seeds
}
