//! Going from a cell to the next ones at which there is a choice to make.
//!
//! A *jump* runs along a row or column, 64 cells at a time. A *sweep* goes step by step along a
//! diagonal, or on a 4-way grid along a column, and jumps to both sides from each cell.

use glam::IVec2;

use crate::{
    geometry::{cost::STRAIGHT, direction::Dir, rect::CellRect, rule::Diagonals},
    map::{
        plane::{Lane, WordReader, is_set, window_at},
        view::View,
    },
};

/// A sweep asks whether it should end after this many steps. Asking at each one costs more than it saves.
const STEPS_BETWEEN_ASKING: i32 = 4;

/// Whoever a scan reports to. Prices are from the scan's first cell, as if every cell cost 1.
pub(crate) trait Lookout {
    /// The most cells that one jump may cover: a multiple of 64.
    const REACH: i32;

    /// Holds every goal, if there are any.
    fn goal_bounds(&self) -> Option<CellRect> {
        None
    }

    /// How many cells after `from` the first goal lies, if within `length`. `from` itself counts, as 0.
    fn goal_within(&mut self, _from: IVec2, _dir: Dir, _length: i32) -> Option<i32> {
        None
    }

    /// Whether a sweep should end at the cell that it came to after `steps` steps.
    fn ends_sweep(&self, _cell: IVec2, _steps: i32, _price: u64) -> bool {
        false
    }

    /// A jump passed `length` open cells after `from`.
    fn passed(&mut self, _from: IVec2, _dir: Dir, _length: i32) {}

    /// The scan ended at an open cell. All cells on the way there cost what that one does.
    fn stopped(&mut self, cell: IVec2, arrival: Dir, price: u64);
}

/// Scans from `from` in `dir`, which must be a legal step. Returns how many reads of the map that took.
#[inline(always)]
pub(crate) fn scan<const PLAIN: bool>(view: &View<PLAIN>, from: IVec2, dir: Dir, lookout: &mut impl Lookout) -> u64 {
    let mut reads = 0;
    // Each direction gets a loop of its own, in which all that depends on it is a constant.
    match dir.index() {
        1 => reads = sweep::<1, PLAIN>(view, from, lookout),
        3 => reads = sweep::<3, PLAIN>(view, from, lookout),
        5 => reads = sweep::<5, PLAIN>(view, from, lookout),
        7 => reads = sweep::<7, PLAIN>(view, from, lookout),
        2 if view.rule() == Diagonals::Never => reads = sweep::<2, PLAIN>(view, from, lookout),
        6 if view.rule() == Diagonals::Never => reads = sweep::<6, PLAIN>(view, from, lookout),
        _ => _ = Jumper::new(view, from, dir, lookout).jump(from, 0, &mut reads, lookout),
    }
    reads
}

#[inline(never)]
fn sweep<const DIR: i8, const PLAIN: bool>(view: &View<PLAIN>, from: IVec2, lookout: &mut impl Lookout) -> u64 {
    let dir = Dir::POS_X.turned(DIR);
    let turn = if dir.is_diagonal() { 1 } else { 2 };
    let mut sides = [-turn, turn].map(|turn| Jumper::new(view, from, dir.turned(turn), lookout));
    let (rule, step_price) = (view.rule(), view.board.prices().step(dir));
    let has_marks = !view.is_plain() || view.board.marks.is_some();
    let (mut cell, mut price, mut steps, mut reads) = (from, 0, 0, 0);
    let mut cuts_corner =
        dir.is_diagonal() && rule.cuts_corners() && !sides.iter().all(|side| view.is_open(cell + side.dir.offset()));
    loop {
        (cell, price, steps) = (cell + dir.offset(), price + step_price, steps + 1);
        let is_goal = sides[0].may_meet_goal(cell) && lookout.goal_within(cell, Dir::POS_X, 0).is_some();
        // Past a corner that it cut, a path may turn behind it.
        if cuts_corner
            || is_goal
            || has_marks && view.is_marked(cell)
            || steps % STEPS_BETWEEN_ASKING == 0 && lookout.ends_sweep(cell, steps, price)
        {
            lookout.stopped(cell, dir, price);
            return reads;
        }
        sides.iter_mut().for_each(|side| side.move_by(dir.offset()));
        let one_open = sides[0].jump(cell, price, &mut reads, lookout);
        let other_open = sides[1].jump(cell, price, &mut reads, lookout);
        cuts_corner = dir.is_diagonal() && !(one_open & other_open);
        if cuts_corner && !rule.passes(one_open, other_open) || !sides[0].is_open_beside(cell, dir.offset()) {
            return reads;
        }
    }
}

/// Jumps in one direction, from a cell that a sweep moves along.
///
/// For the plain unit it reads the board's bits itself, and keeps the cell's place among them.
struct Jumper<'a, const PLAIN: bool> {
    view: View<'a, PLAIN>,
    dir: Dir,
    stops: WordReader<'a>,
    walls: WordReader<'a>,
    lane: Lane,
    bit: usize,
    /// The first row or column that holds a goal, and how many do.
    goal_lines: (i32, u32),
}

impl<'a, const PLAIN: bool> Jumper<'a, PLAIN> {
    #[inline(always)]
    fn new(view: &View<'a, PLAIN>, from: IVec2, dir: Dir, lookout: &impl Lookout) -> Self {
        let (lane, stops) = (*view.board.stops.lane(dir), view.board.stops.words.reader());
        let lines = |CellRect { min, max }| (line_of(min, dir), line_of(max - min, dir) as u32 + 1);
        let goal_lines = lookout.goal_bounds().map_or((0, 0), lines);
        Self { view: *view, dir, stops, walls: view.board.walls.words.reader(), lane, bit: lane.bit(from), goal_lines }
    }

    #[inline(always)]
    fn move_by(&mut self, offset: IVec2) {
        self.bit = self.lane.moved(self.bit, offset);
    }

    #[inline(always)]
    fn may_meet_goal(&self, cell: IVec2) -> bool {
        ((line_of(cell, self.dir) - self.goal_lines.0) as u32) < self.goal_lines.1
    }

    #[inline(always)]
    fn is_open_beside(&self, cell: IVec2, offset: IVec2) -> bool {
        if PLAIN { !is_set(self.walls, self.lane.moved(self.bit, offset)) } else { self.view.is_open(cell + offset) }
    }

    /// Returns whether the first cell in its direction is open.
    #[inline(always)]
    fn jump<L: Lookout>(&self, from: IVec2, price: u64, reads: &mut u64, lookout: &mut L) -> bool {
        let cell_at = |distance: i32| from + self.dir.offset() * distance;
        let mut skipped = 0;
        let stops = loop {
            *reads += 1;
            let stops = if PLAIN {
                window_at(self.stops, self.bit + skipped as usize + 1)
            } else {
                self.view.work_out_stops(cell_at(skipped), self.dir)
            };
            if stops != 0 || skipped + 64 >= L::REACH {
                break stops | 1 << 63;
            }
            skipped += 64;
        };
        let length = skipped + stops.trailing_zeros() as i32 + 1;
        let ends_open =
            if PLAIN { !is_set(self.walls, self.bit + length as usize) } else { self.view.is_open(cell_at(length)) };
        let open_length = length - i32::from(!ends_open);
        lookout.passed(from, self.dir, open_length);
        let goal = if self.may_meet_goal(from) { lookout.goal_within(from, self.dir, open_length) } else { None };
        if let Some(length) = goal.or(ends_open.then_some(length)) {
            lookout.stopped(cell_at(length), self.dir, price + STRAIGHT * length as u64);
        }
        open_length > 0
    }
}

/// The number of the row or column that runs through `cell` in `dir`.
#[inline(always)]
fn line_of(cell: IVec2, dir: Dir) -> i32 {
    if dir.is_horizontal() { cell.y } else { cell.x }
}
