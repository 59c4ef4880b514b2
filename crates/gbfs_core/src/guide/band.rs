//! The cheapest way to a cell nearby that never turns back, by dynamic programming over a band around the line there.
//!
//! It needs no open list and has no branch that depends on the ground, so it is many times as fast as a search.
//!
//! ```text
//!   . . . . . x x x to      Each cell may go on ahead, ahead and to either side, or sideways toward `to`.
//!   . . x x x x x x x       The lines across the band are worked out from the last to the first.
//!   from  x x x x . .
//! ```

use glam::IVec2;

use crate::{
    geometry::{direction::Dir, rect::CellRect, rule::Diagonals},
    map::view::View,
};

/// The most cells that the ends may be apart along either axis.
const LONGEST: u32 = 40;

/// The cells of one line, and the place in it of the one on the straight line between the ends.
const WIDTH: usize = 8;
const MIDDLE: i32 = 4;

/// The work of one line.
const LINE_UNITS: u64 = 3;

/// A value is a price above these bits, and in them which of the four steps leads on.
const STEP_BITS: u32 = 2;
const NO_WAY: u32 = 1 << 30;

/// How each of the four steps moves along the band and across it.
const MOVES: [[i32; 2]; 4] = [[1, 0], [1, 1], [1, -1], [0, 1]];

/// The band between two cells.
struct Band {
    from: IVec2,
    /// The four steps. The last leads across the band.
    dirs: [Dir; 4],
    length: i32,
    /// How far across the straight line moves with each step ahead, in 65,536ths.
    slope: i32,
}

impl Band {
    /// How far across from `from` the first cell of a line lies.
    #[inline(always)]
    fn shift(&self, line: i32) -> i32 {
        ((line * self.slope + (1 << 15)) >> 16) - MIDDLE
    }

    #[inline(always)]
    fn cell(&self, line: i32, across: i32) -> IVec2 {
        self.from + self.dirs[0].offset() * line + self.dirs[3].offset() * across
    }

    /// For each step, a bit for each cell of a line that may take it. The open cells start one before that line's first.
    #[inline(always)]
    fn allowed<const PLAIN: bool>(&self, view: &View<PLAIN>, first: IVec2, own: u64, next: u64) -> [u64; 4] {
        let passes = |step: usize, one: u64, other: u64| match (view.board.hexes, view.rule()) {
            (Some(hexes), _) => {
                let leans = |cell| u64::from(hexes.directions(cell).contains(self.dirs[step]));
                0x55 * leans(first) + 0xaa * leans(first + self.dirs[3].offset())
            }
            (_, Diagonals::Never) => 0,
            (_, Diagonals::Strict) => one & other,
            (_, Diagonals::OneSideFree) => one | other,
            (_, Diagonals::Always) => !0,
        };
        [next >> 1, next >> 2 & passes(1, next >> 1, own >> 2), next & passes(2, next >> 1, own), own >> 2]
    }
}

/// Tells `take` of each step between two open cells, if there is such a way and no barrier near it.
pub(super) fn walk<const PLAIN: bool>(
    view: &View<PLAIN>,
    [from, to]: [IVec2; 2],
    units: &mut u64,
    mut take: impl FnMut(Dir),
) -> Option<()> {
    let offset = to - from;
    let axis = offset.abs().max_position();
    let length = Some(offset[axis].abs()).filter(|length| (1..=LONGEST as i32).contains(length))?;
    let ahead = Dir::toward(offset * IVec2::AXES[axis]);
    let side = if ahead.turned(2).offset().dot(offset) >= 0 { 1 } else { -1 };
    let dirs = [ahead, ahead.turned(side), ahead.turned(-side), ahead.turned(2 * side)];
    let band = Band { from, dirs, length, slope: (offset[1 - axis].abs() << 16) / length };
    let mut steps = [[0; WIDTH]; LONGEST as usize + 1];
    let is_plain = view.is_plain_in(CellRect::new(from, to).grown(MIDDLE + 2));
    let total = match is_plain {
        true => fill(&View::plain(view.fitted), &band, &mut steps),
        false => fill(&view.general(), &band, &mut steps),
    };
    *units += (length as u64 + 1) * LINE_UNITS * if is_plain { 1 } else { view.effort() };
    total?;
    let (mut line, mut across) = (0, 0);
    while line < length || across < offset[1 - axis].abs() {
        let step = usize::from(steps[line as usize][(across - band.shift(line)) as usize]);
        (line, across) = (line + MOVES[step][0], across + MOVES[step][1]);
        take(dirs[step]);
    }
    Some(())
}

/// Works out the best step from each cell.
#[inline(never)]
fn fill<const PLAIN: bool>(view: &View<PLAIN>, band: &Band, steps: &mut [[u8; WIDTH]]) -> Option<()> {
    let (board, across) = (view.board, band.dirs[3]);
    let [straight, diagonal] = [0, 1].map(|step| (board.prices().step(band.dirs[step]) as u32) << STEP_BITS);
    // For each cell of the line ahead and some spare ones: the price of a step onto it, and of the way on from there.
    let (mut by_straight, mut by_diagonal) = ([NO_WAY; WIDTH + 3], [NO_WAY; WIDTH + 3]);
    let (mut next_open, mut total) = (0, NO_WAY);
    for line in (0..=band.length).rev() {
        let (first, lag) = (band.cell(line, band.shift(line)), (band.shift(line + 1) - band.shift(line)) as usize & 1);
        let (before, on_map) =
            (first - across.offset(), |place| board.bounds().nearest(first + across.offset() * place));
        if !board.barriers.is_empty() && (0..WIDTH as i32).any(|place| view.may_be_near_barrier(on_map(place))) {
            return None;
        }
        let open = !view.walls(before, across) & view.on_map(before, across);
        let allowed = band.allowed(view, first, open, next_open << lag);
        let mut costs = [1; WIDTH];
        for (cost, place) in costs.iter_mut().zip(0..) {
            *cost = view.cost(on_map(place)) as u32;
        }
        let mut values = [NO_WAY; WIDTH];
        for (place, value) in values.iter_mut().enumerate() {
            let offer =
                |step: usize, onward: u32| onward | step as u32 | ((!(allowed[step] >> place) as u32 & 1) * NO_WAY);
            let at = place + 2 - lag;
            *value = offer(0, by_straight[at]).min(offer(1, by_diagonal[at + 1])).min(offer(2, by_diagonal[at - 1]));
        }
        if line == band.length {
            values[MIDDLE as usize] = 0;
        }
        let mut beside = NO_WAY;
        for place in (0..WIDTH).rev() {
            let best = values[place].min(beside | 3 | ((!(allowed[3] >> place) as u32 & 1) * NO_WAY));
            let (onward, cost) = (best.min(NO_WAY) & !3, costs[place]);
            steps[line as usize][place] = best as u8 & 3;
            beside = onward + straight * cost;
            (by_straight[place + 2], by_diagonal[place + 2]) = (beside, onward + diagonal * cost);
            total = if place == MIDDLE as usize { onward } else { total };
        }
        next_open = open;
    }
    (total < NO_WAY).then_some(())
}
