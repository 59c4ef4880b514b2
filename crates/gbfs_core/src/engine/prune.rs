//! Which directions are worth following from a cell, given how the search came to it.
//!
//! Of all equally cheap paths only one kind is kept: it takes its diagonal steps, or on a 4-way grid
//! its vertical ones, as early as it can. A turn is dropped if the cell before could have made it.

use std::sync::LazyLock;

use glam::IVec2;

use crate::{
    geometry::{
        cost::{DIAGONAL, Prices, STRAIGHT},
        direction::{Around, Dir, DirSet},
        rule::Diagonals,
    },
    map::view::View,
};

/// The directions to follow from `cell`, for a search that came to it in each of `arrivals`.
#[inline(always)]
pub(crate) fn onward_directions<const PLAIN: bool>(view: &View<PLAIN>, cell: IVec2, arrivals: DirSet) -> DirSet {
    let (rule, around) = (view.rule(), view.around(cell));
    if view.may_be_near_barrier(cell) {
        // The cell before may have been fenced off from any of them.
        view.exits(cell)
    } else if arrivals == DirSet::ALL {
        rule.exits(around)
    } else if view.has_uniform_costs() || !view.is_marked(cell) {
        let by_arrival = &ON_EVEN_GROUND[rule as usize][around.index()];
        arrivals.fold(DirSet::NONE, |dirs, arrival| dirs | by_arrival[arrival.index()])
    } else {
        onward_where_costs_change(view, cell, around, arrivals)
    }
}

#[inline(never)]
fn onward_where_costs_change<const PLAIN: bool>(
    view: &View<PLAIN>,
    cell: IVec2,
    around: Around,
    arrivals: DirSet,
) -> DirSet {
    let mut costs = [0; 8];
    for dir in DirSet::ALL.filter(|&dir| around.is_open(dir)) {
        costs[dir.index()] = view.cost(cell + dir.offset());
    }
    let block = Block { rule: view.rule(), around, prices: view.board.prices(), middle: view.cost(cell), costs };
    arrivals.fold(DirSet::NONE, |dirs, arrival| dirs | block.onward(arrival))
}

/// By rule, walls and arrival. Any price of a diagonal from 1 to 2 gives the same table.
static ON_EVEN_GROUND: LazyLock<[[[DirSet; 8]; Around::COUNT]; 4]> = LazyLock::new(|| {
    let mut table = [[[DirSet::NONE; 8]; Around::COUNT]; 4];
    for (by_walls, &rule) in table.iter_mut().zip(Diagonals::ALL) {
        for (by_arrival, walls) in by_walls.iter_mut().zip(0..) {
            let prices = Prices { straight: STRAIGHT, diagonal: DIAGONAL };
            let block = Block { rule, around: Around(walls), prices, middle: 1, costs: [1; 8] };
            DirSet::ALL.for_each(|arrival| by_arrival[arrival.index()] = block.onward(arrival));
        }
    }
    table
});

/// A cell and its neighbours.
struct Block {
    rule: Diagonals,
    around: Around,
    prices: Prices,
    middle: u64,
    costs: [u64; 8],
}

impl Block {
    fn onward(&self, arrival: Dir) -> DirSet {
        let mut dirs = DirSet::from(arrival);
        for side in [-1, 1] {
            let [slight, square] = self.turns_to_keep(arrival, side);
            dirs |= DirSet(u8::from(slight) << arrival.turned(side).index());
            dirs |= DirSet(u8::from(square) << arrival.turned(2 * side).index());
        }
        DirSet(dirs.0 & self.rule.exits(self.around).0)
    }

    /// Whether to keep the turns by 45 and by 90 degrees to one side. Sharper ones never pay.
    #[inline]
    fn turns_to_keep(&self, arrival: Dir, side: i8) -> [bool; 2] {
        let Prices { straight, diagonal } = self.prices;
        let is_open = |turn| self.around.is_open(arrival.turned(turn * side));
        let cost = |turn| self.costs[arrival.turned(turn * side).index()];
        // Turn 3 is the cell next to both the one before and the one at turn 2.
        if self.rule == Diagonals::Never {
            let could_turn_before = arrival.is_horizontal() && is_open(3) && cost(3) <= self.middle;
            [false, !could_turn_before]
        } else if arrival.is_diagonal() {
            let could_go_straight = is_open(3) && straight * (cost(3) + cost(2)) <= diagonal * (self.middle + cost(2));
            [true, !could_go_straight]
        } else {
            let can_cut = is_open(2) && self.rule.passes(is_open(3), true);
            let cut_then_straight =
                diagonal * cost(2) + straight * cost(1) <= straight * self.middle + diagonal * cost(1);
            let cut_alone = diagonal * cost(2) <= straight * (self.middle + cost(2));
            let cheaper_corner = is_open(3) && cost(3) < self.middle;
            [!(can_cut && cut_then_straight), !(can_cut && cut_alone || cheaper_corner)]
        }
    }
}
