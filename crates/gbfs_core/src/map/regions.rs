//! Which cells are connected, kept up under edits.

mod across;
mod forest;
mod neighbours;
mod zone;

use glam::IVec2;

pub(crate) use self::neighbours::sides;
use self::{
    across::crossings,
    forest::Forest,
    neighbours::{is_regular, joined, neighbours, one_of_each_part},
    zone::{ALONE, SPARE_NODES, Zone},
};
use super::{board::Board, view::View};
use crate::geometry::{
    direction::{Around, Dir, DirSet},
    rect::CellRect,
};

/// A zone is 2 to the power of this many cells a side.
const ZONE_BITS: i32 = 8;

/// Names a connected part of a grid. It is good until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region(u32);

impl Region {
    /// A number that no other region of the grid has, to pick a colour by.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// The *piece* of each open cell, and the region of each piece.
///
/// A piece is a connected part of one zone of 256x256 cells. Opening a cell unites pieces and regions. Closing one
/// floods from each side at the same pace until only one side is left: cell by cell within its zone, and from there
/// on piece by piece. So it costs little on a map of any size. Links and one-way steps count as two-way.
#[derive(Clone, Debug)]
pub(crate) struct Regions {
    bounds: CellRect,
    /// Row by row. Their borders lie at multiples of their size, so most stay as they are when the bounds move.
    zones: Vec<Zone>,
    regions: Forest,
    /// The size at which that forest is cleared of the nodes that edits left behind.
    most_regions: usize,
}

/// One piece among those of all zones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Piece {
    zone: u32,
    root: u32,
}

impl Regions {
    pub fn new(board: &Board) -> Self {
        let mut new = Self::unlabelled(board);
        new.zones.iter_mut().for_each(|zone| *zone = Zone::new(board, zone.area, &mut new.regions));
        new.join_all(board);
        new
    }

    /// Those of a board that is all wall.
    pub fn unlabelled(board: &Board) -> Self {
        let (bounds, most_regions) = (board.bounds(), SPARE_NODES + board.cell_count() / 8);
        let zones = zones_in(bounds).map(Zone::unlabelled).collect();
        Self { bounds, zones, regions: Forest::default(), most_regions }
    }

    /// The zones, row by row.
    pub fn zones(&self) -> impl ExactSizeIterator<Item = CellRect> + DoubleEndedIterator {
        self.zones.iter().map(|zone| zone.area)
    }

    /// Call for each zone in turn, after it has been given its cells.
    pub fn zone_opened(&mut self, board: &Board, area: CellRect) {
        let index = self.zone_index(area.min);
        self.zones[index] = Zone::new(board, area, &mut self.regions);
        self.most_regions += 2 * self.zones[index].region_nodes.len();
        crossings(board, area, &Dir::STRAIGHT, |own, other| self.join_regions(own, other));
        // A barrier in a later zone may bar a diagonal step that joined two earlier ones.
        if area.max == self.bounds.max && !board.barriers.is_empty() {
            self.join_all(board);
        }
    }

    /// Call after the board has got new bounds, with areas that hold all cells that have changed.
    pub fn bounds_moved(&mut self, board: &Board, changed: &[CellRect]) {
        let old = std::mem::replace(self, Self::unlabelled(board));
        let is_kept = |area| board.bounds().holds(area) && !changed.iter().any(|part| part.overlaps(area));
        for zone in old.zones.into_iter().filter(|zone| is_kept(zone.area)) {
            let index = self.zone_index(zone.area.min);
            self.zones[index] = zone;
        }
        for (zone, area) in self.zones.iter_mut().zip(zones_in(self.bounds)).filter(|&(_, area)| !is_kept(area)) {
            *zone = Zone::new(board, area, &mut self.regions);
        }
        self.join_all(board);
    }

    /// Works out anew which pieces are one region.
    fn join_all(&mut self, board: &Board) {
        self.regions = Forest::default();
        self.zones.iter_mut().flat_map(|zone| &mut zone.region_nodes).for_each(|node| *node = self.regions.add());
        for area in zones_in(self.bounds) {
            crossings(board, area, &[Dir::POS_X, Dir::POS_Y], |own, other| self.join_regions(own, other));
        }
        self.most_regions = SPARE_NODES + board.cell_count() / 8 + 2 * self.regions.len();
    }

    /// The region of an open cell.
    #[inline]
    pub fn of(&self, cell: IVec2) -> Region {
        let zone = self.zone(cell);
        match zone.piece(cell) {
            ALONE => Region(!(self.bounds.index_of(cell) as u32)),
            piece => Region(self.regions.root(zone.region_nodes[piece as usize])),
        }
    }

    /// Call after `cell` became open. Returns whether that has joined two regions.
    pub fn opened(&mut self, board: &Board, cell: IVec2) -> bool {
        self.zone_mut(cell).opened(board, cell);
        let mut around = neighbours(board, cell).map(|neighbour| self.of(neighbour));
        let joins_regions = around.next().is_some_and(|first| around.any(|region| region != first));
        drop(around);
        self.join_neighbours(board, cell);
        self.zone_mut(cell).tidy();
        self.tidy(board);
        joins_regions
    }

    /// Call after `cell` became a wall.
    pub fn closed(&mut self, board: &Board, cell: IVec2) {
        let area = self.zone(cell).area;
        let outside: DirSet = DirSet::ALL.filter(|dir| !area.contains(cell + dir.offset())).collect();
        let [all_sides, sides_in_zone] = [DirSet::NONE, outside].map(|hidden| match is_regular(board, cell) {
            true => sides(board.rule, hidden.fold(View::plain(board).around(cell), Around::with_wall)),
            false => joined(board, cell).without(hidden),
        });
        if sides_in_zone.count() > 1 {
            self.zone_mut(cell).split(board, sides_in_zone.map(|dir| cell + dir.offset()));
        }
        let linked = board.partners(cell);
        if all_sides.count() > 1 || !linked.is_empty() {
            self.split_region(board, all_sides.map(|dir| cell + dir.offset()).chain(linked));
        }
        self.zone_mut(cell).tidy();
        self.tidy(board);
    }

    /// Call after the edges of `cell` have changed.
    pub fn fenced(&mut self, board: &Board, cell: IVec2, has_opened: bool) {
        self.zone_mut(cell).label_each_cell();
        // A diagonal step between two cells beside it may have come or gone too.
        let cells: Vec<_> =
            CellRect::from(cell).grown(1).cells().filter(|&cell| View::plain(board).fits(cell)).collect();
        cells.iter().filter(|_| has_opened).for_each(|&cell| self.join_neighbours(board, cell));
        // Cells that are still joined nearby need no flood to show it, and after most edits that is all of them.
        let seeds = one_of_each_part(board, CellRect::from(cell).grown(3), &cells, |cell| self.zone(cell).area);
        if seeds.len() > 1 {
            let labelled = || seeds.iter().copied().filter(|&cell| self.piece(cell).root != ALONE);
            let (by_piece, by_region) =
                (grouped(labelled(), |cell| self.piece(cell)), grouped(labelled(), |cell| self.of(cell)));
            by_piece.into_iter().for_each(|seeds| self.zone_mut(seeds[0]).split(board, seeds.into_iter()));
            by_region.into_iter().for_each(|seeds| self.split_region(board, seeds.into_iter()));
        }
        self.zone_mut(cell).tidy();
        self.tidy(board);
    }

    /// Call after links between some of these open cells have gone.
    pub fn unlinked(&mut self, board: &Board, cells: impl Iterator<Item = IVec2>) {
        let by_region = grouped(cells.filter(|&cell| self.piece(cell).root != ALONE), |cell| self.of(cell));
        by_region.into_iter().for_each(|seeds| self.split_region(board, seeds.into_iter()));
        self.tidy(board);
    }

    fn join_neighbours(&mut self, board: &Board, cell: IVec2) {
        let index = self.zone_index(cell);
        for next in joined(board, cell).map(|dir| cell + dir.offset()) {
            if self.zones[index].area.contains(next) {
                self.zones[index].join([cell, next], &mut self.regions);
            } else {
                self.join_regions(cell, next);
            }
        }
        board.partners(cell).into_iter().for_each(|partner| self.join_regions(cell, partner));
    }

    /// Puts two open cells in one region.
    pub fn join_regions(&mut self, a: IVec2, b: IVec2) {
        let [one, other] = [a, b].map(|cell| {
            let index = self.zone_index(cell);
            self.zones[index].region_node_at(cell, &mut self.regions)
        });
        self.regions.unite(one, other);
    }

    fn tidy(&mut self, board: &Board) {
        if self.regions.len() > self.most_regions {
            self.join_all(board);
        }
    }

    #[inline]
    fn zone_index(&self, cell: IVec2) -> usize {
        self.bounds.in_blocks(ZONE_BITS).index_of(cell >> ZONE_BITS)
    }

    #[inline]
    fn zone(&self, cell: IVec2) -> &Zone {
        &self.zones[self.zone_index(cell)]
    }

    fn zone_mut(&mut self, cell: IVec2) -> &mut Zone {
        let index = self.zone_index(cell);
        &mut self.zones[index]
    }

    fn piece(&self, cell: IVec2) -> Piece {
        Piece { zone: self.zone_index(cell) as u32, root: self.zone(cell).piece(cell) }
    }
}

/// The part of `area` in each zone, row by row.
pub(crate) fn zones_in(area: CellRect) -> impl Iterator<Item = CellRect> {
    area.split(ZONE_BITS)
}

/// The groups of two or more cells that have the same key.
fn grouped<Key: Ord>(cells: impl Iterator<Item = IVec2>, key: impl Fn(IVec2) -> Key) -> Vec<Vec<IVec2>> {
    let mut cells: Vec<_> = cells.collect();
    cells.sort_by_key(|&cell| key(cell));
    cells.chunk_by(|&a, &b| key(a) == key(b)).filter(|group| group.len() > 1).map(<[_]>::to_vec).collect()
}
