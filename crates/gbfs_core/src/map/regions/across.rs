//! Splitting a region, by floods that go from piece to piece.

use foldhash::HashMap;
use glam::IVec2;

use super::{Regions, joined};
use crate::{geometry::rect::CellRect, map::board::Board};

/// One side of a possible split.
struct Side {
    /// A cell of each piece that it has reached.
    reached: Vec<IVec2>,
    /// Those of them that it has yet to go on from.
    waiting: Vec<IVec2>,
}

/// Each pair of an open cell of `zone` and one that a link, or a step over the zone's border, joins it to.
pub(super) fn crossings(board: &Board, zone: CellRect) -> impl Iterator<Item = [IVec2; 2]> {
    let border = zone.outline().take_while(move |_| zone != board.bounds()).filter(|&cell| !board.walls.get(cell));
    let steps = border.flat_map(|cell| joined(board, cell).map(move |dir| [cell, cell + dir.offset()]));
    let linked = board.link_ends_in(zone).filter(|&cell| !board.walls.get(cell));
    let links = linked.flat_map(|cell| board.partners(cell).into_iter().map(move |partner| [cell, partner]));
    steps.filter(move |&[_, next]| !zone.contains(next)).chain(links)
}

impl Regions {
    /// Finds out which of `seeds`, open cells that were one region, still are.
    pub fn split_region(&mut self, board: &Board, seeds: impl Iterator<Item = IVec2>) {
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
                for piece in side.reached.iter().map(|&cell| self.piece(cell)).collect::<Vec<_>>() {
                    self.region_nodes[piece as usize] = region;
                }
                continue;
            };
            let (zone, own) = (self.zone_of(cell), self.piece(cell));
            let exits: &Vec<_> = by_zone.entry(zone).or_insert_with(|| self.exits_of(board, zone));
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
    fn exits_of(&self, board: &Board, zone: CellRect) -> Vec<(u32, u32, IVec2)> {
        let mut exits: Vec<_> =
            crossings(board, zone).map(|[own, other]| (self.piece(own), self.piece(other), other)).collect();
        exits.sort_unstable_by_key(|&(own, other, _)| (own, other));
        exits.dedup_by_key(|&mut (own, other, _)| (own, other));
        exits
    }
}
