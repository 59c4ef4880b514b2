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
    map::{barriers::Edges, board::Board, costs::Costs, plane::Plane, regions::Regions, view::View},
    model::{
        error::{GridError, Refusal},
        setting::Setting,
        tile::Tile,
        unit::Unit,
        work::Work,
    },
};

/// A unit without its mask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Build {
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
    layer: Layer,
}

/// What a prepared layer holds at one anchor.
#[derive(Clone, Copy)]
struct Anchor {
    is_blocked: bool,
    cost: u8,
    edges: Edges,
    /// As in [`Board::covered`]. Only masks read it, and they never use the layer of a size.
    covered: [bool; 2],
}

impl Grid {
    /// Makes the searches of a big unit as fast as plain ones, and gives it regions. Returns the work that took.
    ///
    /// The grid then keeps a map for that size and class, as for [`Grid::set_class`], for up to 32 of them. The plugin
    /// calls this by itself. A unit with a mask gains only the regions. Paths keep their bound, but of several good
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
        self.layers_for(unit)?;
        self.check_room_for(Build::of(unit))?;
        let cells = if self.prepare(Build::of(unit)) { self.base.board.cell_count() as u64 } else { 0 };
        let per_cell = if self.base.board.costs.tally.is_uniform() && self.classes.is_empty() {
            1
        } else {
            4 + unit.size().pow(2) / 4
        };
        Ok(Work { expanded: 0, units: cells * u64::from(per_cell) })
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
        let build = Build::of(unit);
        let ground = self.layer(build.ground()).ok_or(Refusal::UnknownClass(build.class.unwrap_or(0)))?;
        // A mask names cells, and not anchors.
        Ok([self.layer(build).filter(|_| unit.mask.is_empty()).unwrap_or(ground), ground, &self.base])
    }

    /// The finest regions that hold for a unit that has a view. They prove nothing for one that passes walls.
    #[inline]
    pub(crate) fn regions_for(&self, unit: &Unit) -> Option<&Regions> {
        let layer = self.layer(Build::of(unit)).or_else(|| self.layer(Build::of(unit).ground()))?;
        (!unit.mask.opens_cells()).then_some(&*layer.regions)
    }

    /// Whether `unit` has a way between any two anchors of one of its regions.
    pub(crate) fn has_exact_regions(&self, unit: &Unit) -> bool {
        let is_two_way = |layer: &Layer| !layer.board.links.has_one_way() && layer.board.barriers.is_empty();
        unit.mask.is_empty() && self.layer(Build::of(unit)).is_some_and(is_two_way)
    }

    #[inline]
    fn layer(&self, build: Build) -> Option<&Layer> {
        if build == Build::PLAIN {
            return Some(&self.base);
        }
        self.prepared.iter().find(|prepared| prepared.build == build).map(|prepared| &prepared.layer)
    }

    #[cfg(feature = "serde")]
    pub(super) fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.base).chain(self.prepared.iter().map(|prepared| &prepared.layer))
    }

    pub(super) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        std::iter::once(&mut self.base).chain(self.prepared.iter_mut().map(|prepared| &mut prepared.layer))
    }

    pub(super) fn check_size_of(&self, unit: &Unit) -> Result<(), Refusal> {
        unit.check()?;
        if self.hexes().is_some() && unit.size() > 1 { Err(Refusal::NotOnHexes(Setting::BigUnit)) } else { Ok(()) }
    }

    pub(super) fn check_room_for(&self, build: Build) -> Result<(), GridError> {
        let big = self.prepared.iter().filter(|prepared| prepared.build.size > 1).count();
        let has_room = build.size == 1 || big < MAX_PREPARED || self.layer(build).is_some();
        if has_room { Ok(()) } else { Err(GridError::TooManyPrepared) }
    }

    /// Makes the layer for `build`, whose ground must be there if it is big. Says whether it was missing.
    pub(super) fn prepare(&mut self, build: Build) -> bool {
        let is_missing = self.layer(build).is_none();
        if is_missing {
            self.prepared.push(Prepared { build, layer: self.make_layer(build) });
            self.prepared.sort_by_key(|prepared| (prepared.build.size, prepared.build.class));
        }
        is_missing
    }

    pub(super) fn prepare_anew(&mut self, is_outdated: impl Fn(Build) -> bool) {
        for index in 0..self.prepared.len() {
            let build = self.prepared[index].build;
            if is_outdated(build) {
                self.prepared[index].layer = self.make_layer(build);
            }
        }
    }

    /// Brings every prepared layer up to date with an edit of the cells in `area`.
    pub(super) fn refresh_prepared(&mut self, area: CellRect) {
        for index in 0..self.prepared.len() {
            let build = self.prepared[index].build;
            let Some(area) = Unit::of_size(build.size).anchors_over(area).intersection(self.bounds()) else { continue };
            let mut anchors = Vec::new();
            self.survey(build, area, |cell, anchor| anchors.push((cell, anchor)));
            let layer = &mut self.prepared[index].layer;
            for (cell, anchor) in anchors {
                layer.set_cost(cell, anchor.cost, Upkeep::AtOnce);
                layer.set_blocked(cell, anchor.is_blocked, Upkeep::AtOnce);
                layer.set_edges(cell, anchor.edges);
                layer.set_covered(cell, anchor.covered);
            }
        }
    }

    fn make_layer(&self, build: Build) -> Layer {
        let (bounds, count) = (self.bounds(), self.base.board.cell_count());
        let (mut blocked, mut costs, mut rare) = (Vec::with_capacity(count), Vec::with_capacity(count), Vec::new());
        self.survey(build, bounds, |cell, anchor| {
            blocked.push(anchor.is_blocked);
            costs.push(anchor.cost);
            if anchor.edges != Edges::default() || anchor.covered[0] {
                rare.push((cell, anchor));
            }
        });
        let walls = Plane::from_fn(bounds, |index| blocked[index]);
        let mut draft = Board::draft(bounds, walls, Costs::from_cells(costs)).with_rules_of(&self.base.board);
        for (cell, anchor) in rare {
            draft.set_edges(cell, anchor.edges);
            Arc::make_mut(&mut draft.covered).set(cell, anchor.covered);
        }
        Layer::new(draft)
    }

    /// Works out each anchor of `area`, row by row: for a class from the map, and for a size from its ground.
    fn survey(&self, build: Build, area: CellRect, mut each: impl FnMut(IVec2, Anchor)) {
        let Some(ground) = self.layer(build.ground()).filter(|_| build.size > 1) else {
            return area.cells().for_each(|cell| each(cell, self.as_class_sees(build.class, cell)));
        };
        let unit = Unit::of_size(build.size);
        let (view, mut walls) = (View::new([&ground.board; 3], &unit), 0);
        for cell in area.cells() {
            let bit = (cell.x - area.min.x) % 64;
            if bit == 0 {
                walls = view.walls(cell, Dir::POS_X);
            }
            let is_blocked = walls >> bit & 1 == 1;
            let cost = if is_blocked { ground.board.cost(cell) } else { view.cost(cell) as u8 };
            each(cell, Anchor { is_blocked, cost, edges: view.edges(cell), covered: [false; 2] });
        }
    }

    fn as_class_sees(&self, class: Option<u8>, cell: IVec2) -> Anchor {
        let rules = class.and_then(|class| self.classes.get(&class));
        let tile = rules.and_then(|rules| rules.tile_for(self.kind(cell)?));
        let is_banned = tile == Some(Tile::Wall);
        let [is_covered, is_wall_beneath] =
            if self.base.board.walls.get(cell) { self.base.board.covered.get(cell) } else { [false; 2] };
        let edges = self.base.board.edges(cell);
        Anchor {
            is_blocked: is_banned || self.base.board.walls.get(cell),
            cost: if let Some(Tile::Floor(cost)) = tile { cost } else { self.base.board.cost(cell) },
            edges: if rules.is_some_and(|rules| rules.crosses_fences()) {
                Edges { closed: edges.opaque, ..edges }
            } else {
                edges
            },
            covered: [is_covered, is_covered && (is_wall_beneath || is_banned)],
        }
    }
}
