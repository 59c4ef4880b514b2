//! Going from a cell to the next ones at which there is a choice to make.
//!
//! A *jump* runs along a row or column, 64 cells at a time. A *sweep* goes step by step along a
//! diagonal, or on a 4-way grid along a column, and jumps to both sides from each cell.

use glam::IVec2;

use crate::{Diagonals, direction::Dir, view::View};

/// Whoever a scan reports to. Prices are from the scan's first cell, as if every cell cost 1.
pub(crate) trait Lookout {
    /// The most cells that one jump may cover: a multiple of 64.
    const REACH: i32;

    /// A jump passed `length` open cells after `from`. Returns how many of them lead up to a goal, if one is a goal.
    fn passed(&mut self, from: IVec2, dir: Dir, length: i32) -> Option<i32>;
    /// Whether a sweep should end at the cell that it came to after `steps` steps.
    fn ends_sweep(&mut self, cell: IVec2, steps: i32, price: u64) -> bool;
    /// The scan ended at an open cell. All cells on the way there cost what that one does.
    fn stopped(&mut self, cell: IVec2, arrival: Dir, price: u64);
}

/// Scans from `from` in `dir`, which must be a legal step.
#[inline]
pub(crate) fn scan<const PLAIN: bool>(view: &View<PLAIN>, from: IVec2, dir: Dir, lookout: &mut impl Lookout) {
    if dir.is_diagonal() {
        sweep(view, from, dir, [dir.turned(-1), dir.turned(1)], lookout);
    } else if view.rule() == Diagonals::Never && !dir.is_horizontal() {
        sweep(view, from, dir, [Dir::POS_X, Dir::NEG_X], lookout);
    } else {
        jump(view, from, dir, 0, lookout);
    }
}

/// Returns whether the first cell in that direction is open.
#[inline(always)]
fn jump<const PLAIN: bool, L: Lookout>(view: &View<PLAIN>, from: IVec2, dir: Dir, price: u64, lookout: &mut L) -> bool {
    let mut skipped = 0;
    let mut stops = view.stops_after(from, dir);
    while stops == 0 && skipped + 64 < L::REACH {
        skipped += 64;
        stops = view.stops_after(from + dir.offset() * skipped, dir);
    }
    let length = skipped + (stops | 1 << 63).trailing_zeros() as i32 + 1;
    let ends_open = view.is_open(from + dir.offset() * length);
    let open_length = length - i32::from(!ends_open);
    if let Some(length) = lookout.passed(from, dir, open_length).or(ends_open.then_some(length)) {
        let price = price + view.terrain.prices().straight * length as u64;
        lookout.stopped(from + dir.offset() * length, dir, price);
    }
    open_length > 0
}

fn sweep<const PLAIN: bool>(view: &View<PLAIN>, from: IVec2, dir: Dir, sides: [Dir; 2], lookout: &mut impl Lookout) {
    let step_price = view.terrain.prices().step(dir);
    let may_cut = dir.is_diagonal() && view.rule().cuts_corners();
    let (mut cell, mut price) = (from, 0);
    for steps in 1.. {
        // Past a corner that it cut, a path may turn behind it.
        let cuts_corner = may_cut && !sides.iter().all(|side| view.is_open(cell + side.offset()));
        cell += dir.offset();
        price += step_price;
        if lookout.ends_sweep(cell, steps, price) || cuts_corner || view.is_marked(cell) {
            return lookout.stopped(cell, dir, price);
        }
        let one_open = jump(view, cell, sides[0], price, lookout);
        let other_open = jump(view, cell, sides[1], price, lookout);
        if !view.is_open(cell + dir.offset()) || dir.is_diagonal() && !view.rule().passes(one_open, other_open) {
            return;
        }
    }
}
