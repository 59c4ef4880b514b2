//! The layers that a grid keeps for classes and for big units.
//!
//! On such a layer a cell is open if the whole unit fits with its anchor there. So its searches treat the unit as a
//! plain one, and it has regions and a guide of its own.

use std::sync::Arc;

use glam::IVec2;

use super::{
    Grid,
    layer::{Layer, Upkeep},
};
use crate::{
    geometry::{cost::DIAGONAL, direction::Dir, limits::MAX_PREPARED, rect::CellRect, rule::Diagonals},
    map::{barriers::Edges, board::CellState, regions::Regions, view::View},
    model::{
        class::Overlay,
        error::{GridError, Refusal},
        setting::Setting,
        tile::Tile,
        unit::Unit,
        work::{Meter, Work},
    },
};

/// The work of making one cell of a layer, where all cost the same and where they differ.
const EVEN_CELL_UNITS: u64 = 4;
const ROUGH_CELL_UNITS: u64 = 12;

/// A unit without its mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Build {
    pub class: Option<u8>,
    pub size: u32,
}

impl Build {
    const PLAIN: Self = Self { class: None, size: 1 };

    pub fn of(unit: &Unit) -> Self {
        Self { class: unit.class().map(|class| class.number()), size: unit.size() }
    }

    /// The same class, at size 1.
    pub fn ground(self) -> Self {
        Self { size: 1, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Prepared {
    pub build: Build,
    pub layer: Layer,
}

impl Grid {
    /// Makes the searches of a big unit as fast as plain ones, and gives it regions. Returns the work that took.
    ///
    /// The grid then keeps a map for that size and class, as for [`Grid::set_class`], for up to 32 of them. The plugin
    /// does this by itself, within its budget. Paths keep their bound, but of several good
    /// ones another may be found.
    ///
    /// ```
    /// use gbfs_core::{Failure, Grid, PathQuery, Unit, ivec2};
    ///
    /// let (mut grid, tank) = (Grid::from_ascii("..#..\n.....")?, Unit::of_size(2));
    /// grid.prepare_for(&tank)?;
    /// let query = PathQuery::new(ivec2(0, 0), ivec2(3, 0)).with_unit(tank);
    /// assert_eq!(grid.rules_out(&query), Some(Failure::Unreachable));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prepare_for(&mut self, unit: &Unit) -> Result<Work, GridError> {
        self.prepare_in_slices(unit, u64::MAX)
    }

    /// Goes on with [`Grid::prepare_for`] for about this many units of work. Searches gain nothing until it is done.
    pub(crate) fn prepare_in_slices(&mut self, unit: &Unit, units: u64) -> Result<Work, GridError> {
        self.layers_for(unit)?;
        self.check_room_for(Build::of(unit))?;
        Ok(self.prepare(Build::of(unit), units))
    }

    /// Whether [`Grid::prepare_for`] has nothing left to do for `unit`.
    pub fn is_prepared_for(&self, unit: &Unit) -> bool {
        self.layer(Build::of(unit)).is_some()
    }

    /// The layers of a [`View`], in the order in which it takes their boards.
    #[inline]
    pub(crate) fn layers_for(&self, unit: &Unit) -> Result<[&Layer; 3], Refusal> {
        if unit.is_plain() && self.hexes().is_none() {
            return Ok([&self.base; 3]);
        }
        self.check_size_of(unit)?;
        if self.hexes().is_some()
            && (self.base.board.rule, self.base.board.diagonal_price) != (Diagonals::default(), DIAGONAL)
        {
            return Err(Refusal::NotOnHexes(Setting::Diagonals));
        }
        if !self.topology().suits(self.hexes()) {
            return Err(Refusal::OddSeam);
        }
        let build = Build::of(unit);
        let ground = self.layer(build.ground()).ok_or(Refusal::UnknownClass(build.class.unwrap_or(0)))?;
        Ok([self.layer(build).unwrap_or(ground), ground, &self.base])
    }

    /// The finest regions that hold for a unit that has a view. They prove nothing for one that passes walls.
    #[inline]
    pub(crate) fn regions_for(&self, unit: &Unit) -> Option<&Regions> {
        let layer = self.layer(Build::of(unit)).or_else(|| self.layer(Build::of(unit).ground()))?;
        (!unit.mask.opens_cells()).then_some(&*layer.regions)
    }

    /// Whether `unit` has a way between any two anchors of one of its regions.
    pub(crate) fn has_exact_regions(&self, unit: &Unit) -> bool {
        let is_two_way = |layer: &Layer| {
            !layer.board.links.has_one_way() && layer.board.barriers.is_empty() && layer.board.voxels.is_none()
        };
        unit.mask.is_empty() && self.layer(Build::of(unit)).is_some_and(is_two_way)
    }

    #[inline]
    fn layer(&self, build: Build) -> Option<&Layer> {
        if build == Build::PLAIN {
            return Some(&self.base);
        }
        self.prepared
            .iter()
            .find(|prepared| prepared.build == build && prepared.layer.zones_left == 0)
            .map(|prepared| &prepared.layer)
    }

    pub(super) fn layer_mut(&mut self, build: Build) -> Option<&mut Layer> {
        if build == Build::PLAIN {
            return Some(&mut self.base);
        }
        self.prepared.iter_mut().find(|prepared| prepared.build == build).map(|prepared| &mut prepared.layer)
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.base).chain(self.prepared.iter().map(|prepared| &prepared.layer))
    }

    pub(super) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        std::iter::once(&mut self.base).chain(self.prepared.iter_mut().map(|prepared| &mut prepared.layer))
    }

    pub(super) fn check_size_of(&self, unit: &Unit) -> Result<(), Refusal> {
        unit.check()?;
        match unit.size() {
            2.. if self.hexes().is_some() => Err(Refusal::NotOnHexes(Setting::BigUnit)),
            2.. if self.base.board.voxels.is_some() => Err(Refusal::BigUnitOnVoxels),
            _ => Ok(()),
        }
    }

    pub(super) fn check_room_for(&self, build: Build) -> Result<(), GridError> {
        let big = self.prepared.iter().filter(|prepared| prepared.build.size > 1).count();
        let has_room =
            build.size == 1 || big < MAX_PREPARED || self.prepared.iter().any(|prepared| prepared.build == build);
        if has_room { Ok(()) } else { Err(GridError::TooManyPrepared) }
    }

    /// Makes the layer for `build`, whose ground must be there if it is big, zone by zone until the units are spent.
    pub(super) fn prepare(&mut self, build: Build, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        while self.layer(build).is_none() && meter.has_work_left() {
            let index = self.begin_layer(build);
            meter.charge(self.fill_next_zone(index));
        }
        meter.work
    }

    /// The index of the layer for `build`, which is begun if there is none.
    pub(super) fn begin_layer(&mut self, build: Build) -> usize {
        let order = |build: Build| (build.size, build.class);
        self.prepared.binary_search_by_key(&order(build), |prepared| order(prepared.build)).unwrap_or_else(|index| {
            let ground = self.layer(build.ground()).unwrap_or(&self.base);
            let layer = Layer::begin(self.base.board.walled_up(ground.board.open_costs.cheapest()));
            self.prepared.insert(index, Prepared { build, layer });
            index
        })
    }

    /// Returns the work that took.
    pub(super) fn fill_next_zone(&mut self, index: usize) -> u64 {
        let Prepared { build, ref layer } = self.prepared[index];
        let Some(zone) = layer.regions.zones().nth_back(layer.zones_left - 1) else { return 0 };
        let anchors = self.survey(build, zone);
        let layer = &mut self.prepared[index].layer;
        let board = Arc::make_mut(&mut layer.board);
        board.set_area(zone, &anchors);
        board.finish_area(zone);
        Arc::make_mut(&mut layer.regions).zone_opened(board, zone);
        layer.zones_left -= 1;
        let is_even = board.costs.tally.is_uniform() && board.barriers.is_empty();
        anchors.len() as u64
            * if is_even { EVEN_CELL_UNITS } else { ROUGH_CELL_UNITS + u64::from(build.size.pow(2)) / 2 }
    }

    pub(super) fn prepare_anew(&mut self, is_outdated: impl Fn(Build) -> bool) {
        let outdated: Vec<_> = self.prepared.extract_if(.., |prepared| is_outdated(prepared.build)).collect();
        for Prepared { build, layer } in outdated.into_iter().filter(|prepared| prepared.layer.zones_left == 0) {
            drop(layer);
            self.prepare(build, u64::MAX);
        }
    }

    /// Brings every prepared layer up to date with an edit of the cells in `area`.
    pub(super) fn refresh_prepared(&mut self, area: CellRect) {
        self.refresh_layers(area, |_| true);
    }

    pub(super) fn refresh_layers(&mut self, area: CellRect, is_touched: impl Fn(Build) -> bool) {
        for index in 0..self.prepared.len() {
            let build = self.prepared[index].build;
            if is_touched(build) {
                self.topology()
                    .spread(area, Unit::of_size(build.size).overhang())
                    .for_each(|part| self.refresh_layer(index, part));
            }
        }
    }

    fn refresh_layer(&mut self, index: usize, area: CellRect) {
        let anchors = self.survey(self.prepared[index].build, area);
        let layer = &mut self.prepared[index].layer;
        let unmade: Vec<_> =
            layer.regions.zones().rev().take(layer.zones_left).filter(|zone| zone.overlaps(area)).collect();
        let anchors = || area.cells().zip(&anchors).filter(|&(cell, _)| !unmade.iter().any(|zone| zone.contains(cell)));
        layer.set_costs(anchors().filter_map(|(cell, anchor)| Some((cell, anchor.cost?))));
        for (cell, anchor) in anchors() {
            layer.set_blocked(cell, anchor.is_blocked, Upkeep::AtOnce);
            if layer.board.edges(cell) != anchor.edges {
                let near = layer.board.entrances_near(cell);
                let before = layer.implied_links(&near);
                layer.set_edges(cell, anchor.edges);
                layer.relink(&near, &before);
            }
            layer.set_covered(cell, anchor.covered);
        }
    }

    /// Works out each anchor of `area`, row by row: for a class from the map, and for a size from its ground.
    pub(super) fn survey(&self, build: Build, area: CellRect) -> Vec<CellState> {
        let Some(ground) = self.layer(build.ground()).filter(|_| build.size > 1) else {
            return area.cells().map(|cell| self.as_class_sees(build.class, cell)).collect();
        };
        let unit = Unit::of_size(build.size);
        let (view, mut walls) = (View::new([&ground.board; 3], &unit), 0);
        let anchor = |cell: IVec2| {
            let bit = (cell.x - area.min.x) % 64;
            if bit == 0 {
                walls = view.walls(cell, Dir::POS_X);
            }
            let is_blocked = walls >> bit & 1 == 1;
            let cost = (!is_blocked).then(|| view.cost(cell) as u8);
            CellState { is_blocked, cost, edges: view.edges(cell), covered: [false; 2] }
        };
        area.cells().map(anchor).collect()
    }

    fn as_class_sees(&self, class: Option<u8>, cell: IVec2) -> CellState {
        let (board, rules) = (&self.base.board, class.and_then(|class| self.classes.get(&class)));
        let tile = rules.and_then(|rules| rules.tile_for(self.kind(cell)?));
        let [is_covered, is_wall_beneath] = if board.walls.get(cell) { board.covered.get(cell) } else { [false; 2] };
        let overlay = class.map_or(Overlay::Clear, |class| self.overlay_at(class, cell));
        let is_wall = match overlay {
            Overlay::Closed => true,
            Overlay::Opened => false,
            _ => tile == Some(Tile::Wall) || if is_covered { is_wall_beneath } else { board.walls.get(cell) },
        };
        let (cost, edges) =
            (if let Some(Tile::Floor(cost)) = tile { cost } else { board.cost(cell) }, board.edges(cell));
        CellState {
            is_blocked: is_wall || is_covered,
            cost: Some(if let Overlay::ExtraCost(extra) = overlay { cost.saturating_add(extra) } else { cost }),
            edges: if rules.is_some_and(|rules| rules.crosses_fences()) {
                Edges { closed: edges.opaque, ..edges }
            } else {
                edges
            },
            covered: [is_covered, is_covered && is_wall],
        }
    }
}
