//! Putting up and taking down thin walls, fences and one-way steps.

use glam::IVec2;

use super::Grid;
use crate::{
    geometry::direction::{Dir, DirSet},
    map::{barriers::Edges, board::Board, history::ChangeKind},
    model::{
        barrier::{Barrier, BarrierKind},
        error::GridError,
    },
};

impl Grid {
    /// Puts up a barrier, in place of any other between the same two cells.
    pub fn add_barrier(&mut self, barrier: Barrier) -> Result<(), GridError> {
        check_barrier(&self.base.board, barrier)?;
        self.set_barrier(barrier.cells(), Some(barrier.kind()));
        Ok(())
    }

    /// Takes down the barrier between two cells, and says whether there was one.
    pub fn remove_barrier(&mut self, a: IVec2, b: IVec2) -> bool {
        self.barrier(a, b).map(|_| self.set_barrier([a, b], None)).is_some()
    }

    /// The barrier between two cells, given in any order.
    pub fn barrier(&self, a: IVec2, b: IVec2) -> Option<Barrier> {
        let dir = direction(&self.base.board, [a, b])?;
        let (there, back) = (self.base.board.edges(a), self.base.board.edges(b));
        match (there.closed.contains(dir), back.closed.contains(dir.turned(4))) {
            _ if there.opaque.contains(dir) => Some(Barrier::wall(a, b)),
            (true, true) => Some(Barrier::fence(a, b)),
            (false, true) => Some(Barrier::one_way(a, b)),
            (true, false) => Some(Barrier::one_way(b, a)),
            (false, false) => None,
        }
    }

    /// Every barrier, in a fixed order. If there is any, it takes a pass over the map.
    pub fn barriers(&self) -> impl Iterator<Item = Barrier> + '_ {
        self.bounds().cells().take_while(|_| !self.base.board.barriers.is_empty()).flat_map(move |cell| {
            let closed = self
                .base
                .board
                .edges(cell)
                .closed
                .filter_map(move |dir| self.barrier(cell, self.topology().wrapped(cell, cell + dir.offset())));
            // Every barrier closes the way back from its second cell, so each is listed there.
            closed.filter(move |barrier| barrier.cells()[1] == cell)
        })
    }

    fn set_barrier(&mut self, cells: [IVec2; 2], kind: Option<BarrierKind>) {
        let (mut gained, mut lost) = (false, false);
        for (cell, new) in edges_with(&self.base.board, cells, kind) {
            let old = self.base.board.edges(cell);
            let grows =
                |from: Edges, to: Edges| !(to.closed.without(from.closed) | to.opaque.without(from.opaque)).is_empty();
            (gained, lost) = (gained || grows(old, new), lost || grows(new, old));
            self.relinking(cell, |grid| _ = grid.base.set_edges(cell, new));
        }
        cells.into_iter().for_each(|cell| self.refresh_prepared(cell.into()));
        for (_, kind) in
            [(gained, ChangeKind::Closed), (lost, ChangeKind::Opened)].into_iter().filter(|change| change.0)
        {
            cells.into_iter().for_each(|cell| self.record(cell.into(), kind));
        }
    }
}

/// From one cell to another, if both are on the map and touch.
fn direction(board: &Board, [from, to]: [IVec2; 2]) -> Option<Dir> {
    let offset = (board.contains(from) && board.contains(to)).then(|| board.topology.offset(from, to))?;
    (offset.z == 0 && offset.abs().max_element() == 1).then(|| Dir::toward(offset.truncate()))
}

fn check_barrier(board: &Board, barrier: Barrier) -> Result<(), GridError> {
    let [a, b] = barrier.cells();
    if let Some(outside) = [a, b].into_iter().find(|&cell| !board.contains(cell)) {
        return Err(GridError::OutOfBounds(outside));
    }
    let sides = board.hexes.map_or(DirSet::STRAIGHT, |hexes| hexes.directions(a));
    if direction(board, [a, b]).is_some_and(|dir| sides.contains(dir)) {
        Ok(())
    } else {
        Err(GridError::NoSharedEdge(a, b))
    }
}

/// Puts up a barrier on a board that is not finished yet.
#[cfg(feature = "serde")]
pub(super) fn draft_barrier(draft: &mut Board, barrier: Barrier) -> Result<(), GridError> {
    check_barrier(draft, barrier)?;
    edges_with(draft, barrier.cells(), Some(barrier.kind()))
        .into_iter()
        .for_each(|(cell, edges)| draft.set_edges(cell, edges));
    Ok(())
}

/// The edges of two neighbouring cells, once this stands between them.
fn edges_with(board: &Board, [first, second]: [IVec2; 2], kind: Option<BarrierKind>) -> [(IVec2, Edges); 2] {
    [[first, second], [second, first]].map(|[from, to]| {
        let (old, edge) = (board.edges(from), DirSet::from_iter(direction(board, [from, to])));
        let with = |edges: DirSet, is_set| if is_set { edges | edge } else { edges.without(edge) };
        let is_closed = kind.is_some_and(|kind| kind != BarrierKind::OneWay || from == second);
        (from, Edges { closed: with(old.closed, is_closed), opaque: with(old.opaque, kind == Some(BarrierKind::Wall)) })
    })
}
