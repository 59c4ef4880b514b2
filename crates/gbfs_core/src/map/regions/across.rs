//! Splitting a region, by floods that go from piece to piece.

use foldhash::HashMap;
use glam::IVec2;

use super::{Piece, Regions, neighbours::joined};
use crate::{
    geometry::{direction::Dir, rect::CellRect, rule::Diagonals},
    map::{board::Board, plane::set_bits},
};

/// One side of a possible split.
struct Side {
    /// A cell of each piece that it has reached.
    reached: Vec<IVec2>,
    /// Those of them that it has yet to go on from.
    waiting: Vec<IVec2>,
}

/// Calls `each` with pairs of an open cell of `zone` and one that a link, or a step over one of these sides, joins it to.
/// It leaves out pairs that others make needless.
pub(super) fn crossings(board: &Board, zone: CellRect, sides: &[Dir], mut each: impl FnMut(IVec2, IVec2)) {
    sides.iter().for_each(|&outward| steps_over(board, zone, outward, &mut each));
    for cell in board.link_ends_in(zone).filter(|&cell| !board.walls.get(cell)) {
        board.partners(cell).into_iter().for_each(|partner| each(cell, partner));
    }
}

fn steps_over(board: &Board, zone: CellRect, outward: Dir, mut each: impl FnMut(IVec2, IVec2)) {
    let along = if outward.is_horizontal() { Dir::POS_Y } else { Dir::POS_X };
    let corner = zone.nearest(zone.min + outward.offset() * zone.size());
    if !board.bounds().contains(corner + outward.offset()) {
        return;
    }
    let length = zone.size().dot(along.offset());
    for passed in (0..length).step_by(64) {
        let first = corner + along.offset() * passed;
        let cells = |bits| set_bits(bits).map(|bit| first + along.offset() * bit);
        let open = !board.walls.window(first, along) & u64::MAX >> (64 - (length - passed).min(64));
        let near_barriers = board.near_barriers.as_ref().map_or(0, |near| near.window(first, along));
        // Where both sides are open, one straight step stands for a whole stretch.
        let clear = open & !board.walls.window(first + outward.offset(), along) & !near_barriers;
        cells(clear & !(clear << 1)).for_each(|cell| each(cell, cell + outward.offset()));

        let has_slants = board.hexes.is_some() || board.rule == Diagonals::Always;
        for cell in cells(open & if has_slants { !clear } else { near_barriers }) {
            let around = joined(board, cell).map(|dir| cell + dir.offset());
            around.filter(|&next| !zone.contains(next)).for_each(|next| each(cell, next));
        }
    }
}

impl Regions {
    /// Finds out which of `seeds`, open cells that were one region, still are.
    pub(super) fn split_region(&mut self, board: &Board, seeds: impl Iterator<Item = IVec2>) {
        let mut seeds: Vec<_> = seeds.collect();
        seeds.sort_by_key(|&seed| self.piece(seed));
        seeds.dedup_by_key(|seed| self.piece(*seed));
        if seeds.len() < 2 {
            return;
        }
        let mut owners: HashMap<_, _> = seeds.iter().map(|&seed| self.piece(seed)).zip(0..).collect();
        let mut sides: Vec<_> =
            seeds.iter().map(|&seed| Some(Side { reached: vec![seed], waiting: vec![seed] })).collect();
        let mut by_zone = HashMap::default();

        while sides.iter().flatten().count() > 1 {
            let size = |&index: &usize| sides[index].as_ref().map_or(usize::MAX, |side| side.reached.len());
            let smallest = (0..sides.len()).min_by_key(size).unwrap_or(0);
            let Some(mut side) = sides[smallest].take() else { return };
            let Some(cell) = side.waiting.pop() else {
                // It has run dry without meeting another.
                let region = self.regions.add();
                for cell in side.reached {
                    let Piece { zone, root } = self.piece(cell);
                    self.zones[zone as usize].region_nodes[root as usize] = region;
                }
                continue;
            };
            let own = self.piece(cell);
            let exits: &Vec<_> = by_zone.entry(own.zone).or_insert_with(|| self.exits_of(board, self.zone(cell).area));
            for &(_, piece, next) in
                exits[exits.partition_point(|&(from, ..)| from < own)..].iter().take_while(|&&(from, ..)| from == own)
            {
                match owners.insert(piece, smallest).map(|owner| sides[owner].take()) {
                    None => [&mut side.reached, &mut side.waiting].into_iter().for_each(|cells| cells.push(next)),
                    Some(Some(met)) => {
                        owners.extend(met.reached.iter().map(|&cell| (self.piece(cell), smallest)));
                        side.reached.extend(met.reached);
                        side.waiting.extend(met.waiting);
                    }
                    Some(None) => {}
                }
            }
            sides[smallest] = Some(side);
        }
    }

    /// Each piece of a zone with each piece that it is joined to, and a cell of that, in order.
    fn exits_of(&self, board: &Board, zone: CellRect) -> Vec<(Piece, Piece, IVec2)> {
        let mut exits = Vec::new();
        crossings(board, zone, &Dir::STRAIGHT, |own, other| exits.push((self.piece(own), self.piece(other), other)));
        exits.sort_unstable_by_key(|&(own, other, _)| (own, other));
        exits.dedup_by_key(|&mut (own, other, _)| (own, other));
        exits
    }
}
