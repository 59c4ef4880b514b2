//! One board with its regions and its guide, kept in step under edits.

use std::sync::Arc;

use glam::IVec2;

use crate::{
    geometry::rect::CellRect,
    guide::{Edit, GuideKeeper},
    map::{barriers::Edges, board::Board, regions::Regions},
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
    pub guide: Arc<GuideKeeper>,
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
            guide: Arc::default(),
            has_joined_regions: false,
        }
    }

    pub(super) fn board_mut(&mut self) -> &mut Board {
        Arc::make_mut(&mut self.board)
    }

    pub(super) fn guide_mut(&mut self) -> &mut GuideKeeper {
        Arc::make_mut(&mut self.guide)
    }

    pub(super) fn set_cost(&mut self, cell: IVec2, cost: u8, upkeep: Upkeep) -> bool {
        let old = self.board.cost(cell);
        if old == cost {
            return false;
        }
        let board = self.board_mut();
        board.set_cost(cell, cost);
        if upkeep == Upkeep::AtOnce {
            board.refresh_marks(CellRect::from(cell).grown(1));
            board.refresh_stops_around(cell);
            Arc::make_mut(&mut self.guide).note(
                &self.board,
                cell,
                if cost < old { Edit::Eased } else { Edit::Hindered },
            );
        }
        true
    }

    /// Closes or opens a cell to the searches.
    pub(super) fn set_blocked(&mut self, cell: IVec2, blocked: bool, upkeep: Upkeep) -> bool {
        if self.board.walls.get(cell) == blocked {
            return false;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_blocked(cell, blocked);

        if upkeep == Upkeep::AtOnce {
            if !board.costs.tally.is_uniform() {
                board.refresh_marks(CellRect::from(cell).grown(1));
            }
            board.refresh_stops_around(cell);
            if blocked {
                Arc::make_mut(&mut self.regions).closed(board, cell);
            } else {
                self.has_joined_regions |= Arc::make_mut(&mut self.regions).opened(board, cell);
            }
            Arc::make_mut(&mut self.guide).note(board, cell, if blocked { Edit::Closed } else { Edit::Opened });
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
        if self.board.edges(cell) == edges {
            return false;
        }
        let board = Arc::make_mut(&mut self.board);
        board.set_edges(cell, edges);
        board.refresh_marks(CellRect::from(cell).grown(1));
        board.refresh_stops_around(cell);
        Arc::make_mut(&mut self.regions).fenced(board, cell);
        self.has_joined_regions = true;
        Arc::make_mut(&mut self.guide).note(board, cell, Edit::Eased);
        true
    }

    /// Takes a one-way link.
    pub(super) fn add_link(&mut self, way: Link) {
        Arc::make_mut(&mut self.board_mut().links).insert(way);
        if self.link_changed(way) {
            Arc::make_mut(&mut self.regions).join_regions(way.from, way.to);
            self.has_joined_regions = true;
        }
        Arc::make_mut(&mut self.guide).note(&self.board, way.from, Edit::Eased);
    }

    /// Takes a one-way link that it has.
    pub(super) fn remove_link(&mut self, way: Link) {
        Arc::make_mut(&mut self.board_mut().links).remove(way.from, way.to);
        if self.link_changed(way) {
            Arc::make_mut(&mut self.regions).split_region(&self.board, [way.from, way.to].into_iter());
        }
        Arc::make_mut(&mut self.guide).note(&self.board, way.from, Edit::Hindered);
    }

    /// Returns whether both its ends are open.
    fn link_changed(&mut self, way: Link) -> bool {
        let board = self.board_mut();
        board.refresh_marks(way.from.into());
        board.refresh_stops_around(way.from);
        !board.walls.get(way.from) && !board.walls.get(way.to)
    }

    /// Works out anew the marks around `changed`, and all stops and regions.
    pub(super) fn catch_up(&mut self, changed: Option<CellRect>) {
        let board = self.board_mut();
        if let Some(area) = changed.filter(|_| board.marks_through_walls.is_some() || !board.costs.tally.is_uniform()) {
            board.refresh_marks(area.grown(1));
        }
        board.refresh_all_stops();
        self.regions = Arc::new(Regions::new(&self.board));
        self.has_joined_regions = true;
        self.guide_mut().outdate();
    }
}
