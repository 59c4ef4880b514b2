//! One board with its regions and its guide, kept in step under edits.

use std::sync::Arc;

use glam::IVec2;

use crate::{
    geometry::rect::CellRect,
    guide::{Edit, GuideKeeper},
    map::{barriers::Edges, board::Board, history::ChangeKind, regions::Regions},
    model::link::Link,
};

/// When marks, stops and regions catch up with an edited cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Upkeep {
    AtOnce,
    /// With [`Layer::catch_up`].
    AfterBatch,
}

#[derive(Clone)]
pub(crate) struct Layer {
    /// Shared with clones and paused searches. An edit then copies the pages that it writes to.
    pub board: Arc<Board>,
    pub regions: Arc<Regions>,
    pub guide: Option<Arc<GuideKeeper>>,
    /// The work that searches have paid toward the guide, and that has not been spent on it yet.
    pub(super) credit: u64,
    /// How many of its [zones](Regions::zones) are still all wall, since it is being made. They are the last ones.
    pub(super) zones_left: usize,
    /// Whether two regions may have become one since the grid last recorded an opening.
    pub(super) has_joined_regions: bool,
}

/// The methods that set something say whether that has changed it.
impl Layer {
    pub(super) fn new(draft: Board) -> Self {
        let board = draft.finish();
        Self {
            regions: Arc::new(Regions::new(&board)),
            board: Arc::new(board),
            guide: None,
            credit: 0,
            zones_left: 0,
            has_joined_regions: false,
        }
    }

    /// A layer that is all wall, and has yet to be given each of its zones.
    pub(super) fn begin(blank: Board) -> Self {
        let regions = Regions::unlabelled(&blank);
        let zones_left = regions.zones().len();
        let (regions, board) = (Arc::new(regions), Arc::new(blank));
        Self { board, regions, guide: None, credit: 0, zones_left, has_joined_regions: false }
    }

    pub(super) fn board_mut(&mut self) -> &mut Board {
        Arc::make_mut(&mut self.board)
    }

    fn tell_guide(&mut self, cell: IVec2, edit: Edit) {
        if let Some(guide) = self.guide.as_mut().map(Arc::make_mut) {
            guide.note(&self.board, cell, edit);
            guide.note_area(&self.board, cell.into());
        }
    }

    pub(super) fn set_cost(&mut self, cell: IVec2, cost: u8, upkeep: Upkeep) -> bool {
        let differs = self.board.cost(cell) != cost;
        match upkeep {
            Upkeep::AtOnce => self.set_costs([(cell, cost)]),
            Upkeep::AfterBatch if differs => self.board_mut().set_cost(cell, cost),
            Upkeep::AfterBatch => {}
        }
        differs
    }

    /// For cells that lie close together, since it looks at all that lies between them.
    pub(super) fn set_costs(&mut self, costs: impl IntoIterator<Item = (IVec2, u8)>) {
        let mut changed = None;
        for (cell, cost) in costs {
            let old = self.board.cost(cell);
            if old != cost {
                self.board_mut().set_cost(cell, cost);
                changed = Some(CellRect::from(cell).union(changed.unwrap_or(cell.into())));
                if let Some(guide) = self.guide.as_mut().map(Arc::make_mut) {
                    guide.note(&self.board, cell, if cost < old { Edit::Cheapened } else { Edit::Hindered });
                }
            }
        }
        let Some(area) = changed else { return };
        let board = Arc::make_mut(&mut self.board);
        board.refresh_marks(area.grown(1));
        board.refresh_stops_around(area);
        if let Some(guide) = &mut self.guide {
            Arc::make_mut(guide).note_area(board, area);
        }
    }

    /// Closes or opens a cell to the searches.
    pub(super) fn set_blocked(&mut self, cell: IVec2, blocked: bool, upkeep: Upkeep) -> bool {
        if self.board.walls.get(cell) == blocked {
            return false;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_blocked(cell, blocked);

        if upkeep == Upkeep::AtOnce {
            if !board.costs.tally.is_uniform() || board.is_link_end(cell) {
                board.refresh_marks(CellRect::from(cell).grown(1));
            }
            board.refresh_stops_around(cell.into());
            if blocked {
                Arc::make_mut(&mut self.regions).closed(board, cell);
            } else {
                self.has_joined_regions |= Arc::make_mut(&mut self.regions).opened(board, cell);
            }
            self.tell_guide(cell, if blocked { Edit::Closed } else { Edit::Opened });
        }
        true
    }

    /// Sets whether an obstacle is on `cell`, and whether there is a wall beneath that.
    pub(super) fn set_covered(&mut self, cell: IVec2, bits: [bool; 2]) -> bool {
        let differs = self.board.covered.get(cell) != bits;
        if differs {
            Arc::make_mut(&mut self.board_mut().covered).set(cell, bits);
        }
        differs
    }

    pub(super) fn set_edges(&mut self, cell: IVec2, edges: Edges) -> bool {
        let old = self.board.edges(cell);
        if old == edges {
            return false;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_edges(cell, edges);
        // Marks tell only of whether a cell has any barrier.
        if old.closed.is_empty() != edges.closed.is_empty() {
            board.refresh_marks(CellRect::from(cell).grown(1));
            board.refresh_stops_around(cell.into());
        }
        let has_opened = !old.closed.without(edges.closed).is_empty();
        Arc::make_mut(&mut self.regions).fenced(board, cell, has_opened);
        self.has_joined_regions = true;
        self.tell_guide(cell, if has_opened { Edit::Joined } else { Edit::Hindered });
        true
    }

    /// Takes a one-way link.
    pub(super) fn add_link(&mut self, way: Link) {
        let Board { links, topology, .. } = self.board_mut();
        Arc::make_mut(links).insert(way, *topology);
        self.link_came([way.from, way.to]);
    }

    /// Takes a one-way link that it has.
    pub(super) fn remove_link(&mut self, way: Link) {
        let Board { links, topology, .. } = self.board_mut();
        Arc::make_mut(links).remove(way.from, way.to, *topology);
        if self.link_changed([way.from, way.to]) {
            Arc::make_mut(&mut self.regions).unlinked(&self.board, [way.from, way.to].into_iter());
        }
        self.tell_guide(way.from, Edit::Hindered);
    }

    pub(super) fn implied_links(&self, entrances: &[IVec2]) -> Vec<[IVec2; 2]> {
        let mut links = Vec::new();
        entrances.iter().for_each(|&cell| self.board.implied_links_from(cell, &mut links));
        links
    }

    /// Call after an edit, with the links that these cells implied before it. Returns the entrance of each that came or went.
    pub(super) fn relink(&mut self, entrances: &[IVec2], before: &[[IVec2; 2]]) -> Vec<(IVec2, ChangeKind)> {
        let after = self.implied_links(entrances);
        let [gained, lost] = [(&after[..], before), (before, &after[..])]
            .map(|(links, others)| Vec::from_iter(links.iter().copied().filter(|link| !others.contains(link))));
        lost.iter().for_each(|&ends| _ = self.link_changed(ends));
        gained.iter().for_each(|&ends| self.link_came(ends));
        if !lost.is_empty() {
            let seeds =
                entrances.iter().chain(lost.as_flattened()).copied().filter(|&cell| !self.board.walls.get(cell));
            Arc::make_mut(&mut self.regions).unlinked(&self.board, seeds);
        }
        lost.iter().for_each(|&[from, _]| self.tell_guide(from, Edit::Hindered));
        let changes = |links: Vec<[IVec2; 2]>, kind| links.into_iter().map(move |[from, _]| (from, kind));
        changes(lost, ChangeKind::Closed).chain(changes(gained, ChangeKind::Opened)).collect()
    }

    fn link_came(&mut self, ends: [IVec2; 2]) {
        if self.link_changed(ends) {
            Arc::make_mut(&mut self.regions).join_regions(ends[0], ends[1]);
            self.has_joined_regions = true;
        }
        ends.into_iter().for_each(|end| self.tell_guide(end, Edit::Cheapened));
    }

    /// Returns whether both its ends are open.
    fn link_changed(&mut self, ends: [IVec2; 2]) -> bool {
        let board = self.board_mut();
        for end in ends {
            board.refresh_marks(end.into());
            board.refresh_stops_around(end.into());
        }
        !ends.iter().any(|&end| board.walls.get(end))
    }

    /// Call once the board has moved from the `old` bounds and has had its cells set, with the areas that this has changed.
    pub(super) fn bounds_moved(&mut self, old: CellRect, changed: &[CellRect]) {
        let board = Arc::make_mut(&mut self.board);
        for &area in changed {
            // Marks may have to go as well as come, but new cells have none yet.
            if let Some(kept) = area.grown(1).intersection(old).filter(|_| board.marks_through_walls.is_some()) {
                board.refresh_marks(kept);
            }
            board.finish_area(area);
        }
        Arc::make_mut(&mut self.regions).bounds_moved(board, changed);
        (self.guide, self.credit) = (None, 0);
    }

    /// Works out anew the marks around `changed`, and all stops and regions.
    pub(super) fn catch_up(&mut self, changed: Option<CellRect>) {
        let board = self.board_mut();
        if let Some(area) = changed
            .filter(|_| board.marks_through_walls.is_some() || board.has_links() || !board.costs.tally.is_uniform())
        {
            board.refresh_marks(area.grown(1));
        }
        board.refresh_stops_around(board.bounds());
        self.regions = Arc::new(Regions::new(&self.board));
        self.has_joined_regions = true;
        self.guide = None;
    }
}
