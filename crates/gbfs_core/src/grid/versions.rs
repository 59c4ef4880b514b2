//! Giving each state of a grid a version that depends only on what it was made of, and what was done to it since.

use glam::IVec2;

use super::{Grid, layer::Layer};
use crate::{
    geometry::{digest::Digest, limits::MAX_UNIT_SIZE, rect::CellRect},
    map::history::{Change, ChangeKind},
    model::{link::Link, tile::Tile},
};

impl Grid {
    /// Call once every layer has been edited.
    pub(super) fn record(&mut self, area: CellRect, kind: ChangeKind) {
        let take = |any: bool, layer: &mut Layer| std::mem::take(&mut layer.has_joined_regions) || any;
        let joins_regions = kind == ChangeKind::Opened && self.layers_mut().fold(false, take);
        let (topology, digest) = (self.topology(), self.digest_of(area));
        // Whoever looks at the cells around a change finds those across a seam by its copy beyond the edge.
        let reach = CellRect { min: area.min - MAX_UNIT_SIZE as i32, max: area.max + 1 };
        let is_near = |&shift: &IVec2| shift == IVec2::ZERO || reach.moved(shift).overlaps(topology.sheet());
        for shift in topology.shifts().filter(is_near) {
            self.history.record(
                Change { area: area.moved(shift), kind, joins_regions },
                digest,
                self.base.board.cell_count(),
            );
        }
    }

    /// Records a change to the rules, after which anything may differ.
    pub(super) fn record_new_rules(&mut self) {
        let board = &self.base.board;
        let mut rules = Digest(board.diagonal_price)
            .and(board.rule as u8)
            .and_all(board.hexes.map(|hexes| hexes as u8))
            .and_all(self.wrap().map(|wrap| 4 + wrap as u8))
            .and(self.floor.map_or(u64::MAX, |floor| u64::from(floor.0 as u32)));
        for (&number, class) in &self.classes {
            rules = rules.and(number).and(class.bans_other_kinds()).and(class.crosses_fences());
            for (kind, &tile) in &class.kinds {
                rules = rules.and(kind.0).and(if let Tile::Floor(cost) = tile { cost } else { 0 });
            }
        }
        self.history.forget(rules);
    }

    /// Of all that `area` holds now.
    pub(super) fn digest_of(&self, area: CellRect) -> Digest {
        let board = &self.base.board;
        let mut digest = Digest::default().and_cell(area.min).and_cell(area.max);
        for cell in area.cells() {
            let (edges, kind) = (board.edges(cell), self.kind(cell).unwrap_or_default());
            let blocked = u8::from(board.walls.get(cell)) + u8::from(board.is_wall_tile(cell));
            let sight = board.sight.get(cell).into_iter().fold(0, |bits, bit| bits << 1 | u8::from(bit));
            let block = board.voxels.as_ref().map_or(0, |voxels| voxels.get(board.topology.position(cell)) as u8);
            let held = [blocked, board.cost(cell), kind.0, edges.closed.0, edges.opaque.0, sight, block, 0];
            digest = digest.and(u64::from_le_bytes(held));
            for &class in self.overlays.keys() {
                let code = self.overlay_at(class, cell).code();
                digest = digest.and_all((code != 0).then_some(u32::from(class) << 16 | u32::from(code)));
            }
        }
        let with_link = |digest: Digest, link: Link| digest.and_cell(link.from).and_cell(link.to).and(link.cost.0);
        digest = board.links.leaving(area).fold(digest, with_link);
        for portal in self.portals().filter(|portal| area.contains(portal.entrance())) {
            digest = digest.and_cell(portal.entrance()).and_cell(portal.exit()).and(portal.exit_floor().0 as u32);
            digest = digest.and(portal.cost().0).and(portal.is_two_way());
        }
        digest
    }
}
