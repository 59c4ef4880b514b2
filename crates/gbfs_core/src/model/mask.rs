//! Changes to the map that only some units see.

#[cfg(feature = "serde")]
mod save;

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use foldhash::{HashMap, HashSet};
use glam::IVec2;

use crate::geometry::{direction::Dir, limits::MAX_COORDINATE, rect::CellRect, sparse::SparseBits};

/// Extra walls, extra costs, opened walls and the rules of a turn, for the units that carry it.
///
/// It stores only the cells that it names, and clones share them. Where it both walls and opens a
/// cell, the later call wins. Cells outside the map play no part.
///
/// ```
/// use gbfs_core::{Grid, Mask, PathQuery, Unit, ivec2};
///
/// let grid = Grid::from_ascii("..#..")?;
/// let key_holder = Unit::default().with_mask(Mask::new().with_opened([ivec2(2, 0)]));
/// assert!(grid.search(&PathQuery::new(ivec2(0, 0), ivec2(4, 0)).with_unit(key_holder)).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "save::SavedMask", into = "save::SavedMask")
)]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
pub struct Mask(Option<Arc<Layers>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Layers {
    area: CellRect,
    opens_cells: bool,
    /// For each cell, the fields of [`MaskBits`] in their order.
    bits: SparseBits<4>,
    extra_costs: HashMap<[i32; 2], u8>,
    pass_only: HashSet<[i32; 2]>,
    stops: HashSet<[i32; 2]>,
}

/// What a mask says of 64 cells in a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MaskBits {
    pub walls: u64,
    pub opened_walls: u64,
    pub opened_obstacles: u64,
    /// Cells with an extra cost on or next to them.
    pub marks: u64,
}

impl Mask {
    /// A mask that changes nothing.
    pub const fn new() -> Self {
        Self(None)
    }

    /// Makes `cells` walls: other units, a no-go zone.
    #[must_use]
    pub fn with_walls(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| {
            let [.., mark] = layers.bits.get(cell);
            layers.bits.set(cell, [true, false, false, mark]);
        })
    }

    /// Lets the unit through both walls and obstacles at `cells`, as for a flier or a ghost.
    ///
    /// Such a cell costs what it did before it became a wall, or else what most floor on the map did
    /// when the grid was made.
    #[must_use]
    pub fn with_opened(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        self.with_opened_walls(cells.iter().copied()).with_opened_obstacles(cells)
    }

    /// Like [`Mask::with_opened`], for walls alone: a key holder passes its door, but not a crate that stands in it.
    #[must_use]
    pub fn with_opened_walls(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| {
            let [_, _, obstacle, mark] = layers.bits.get(cell);
            layers.bits.set(cell, [false, true, obstacle, mark]);
            layers.opens_cells = true;
        })
    }

    /// Like [`Mask::with_opened`], for obstacles alone: the unit passes a gate, but not a wall that is built under it.
    #[must_use]
    pub fn with_opened_obstacles(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| {
            let [_, wall, _, mark] = layers.bits.get(cell);
            layers.bits.set(cell, [false, wall, true, mark]);
            layers.opens_cells = true;
        })
    }

    /// Adds `extra` to the map's cost of entering each of `cells`, in place of any earlier extra.
    #[must_use]
    pub fn with_extra_cost(self, cells: impl IntoIterator<Item = IVec2>, extra: u8) -> Self {
        self.with(cells, |layers, cell| {
            layers.extra_costs.insert(cell.to_array(), extra);
            for near in CellRect::from(cell).grown(1).cells() {
                let [wall, opened_wall, opened_obstacle, _] = layers.bits.get(near);
                layers.bits.set(near, [wall, opened_wall, opened_obstacle, true]);
            }
        })
    }

    /// Lets the unit pass over `cells`, but not end a path or a range on them: the cells of its allies.
    #[must_use]
    pub fn with_pass_only(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| _ = layers.pass_only.insert(cell.to_array()))
    }

    /// Ends the unit's move when it enters one of `cells`: a zone of control. It may leave the one that it starts on.
    ///
    /// ```
    /// use gbfs_core::{Grid, Mask, Unit, ivec2};
    ///
    /// let turn = Mask::new().with_pass_only([ivec2(1, 0)]).with_stops([ivec2(2, 0)]);
    /// let range = Grid::new(5, 1)?.move_range(ivec2(0, 0), 4, &Unit::default().with_mask(turn))?;
    /// assert!(range.cells().eq([ivec2(0, 0), ivec2(2, 0)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_stops(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| _ = layers.stops.insert(cell.to_array()))
    }

    fn with(mut self, cells: impl IntoIterator<Item = IVec2>, change: impl Fn(&mut Layers, IVec2)) -> Self {
        let any_map = CellRect::from(IVec2::ZERO).grown(MAX_COORDINATE);
        for cell in cells.into_iter().filter(|&cell| any_map.contains(cell)) {
            let first = || Arc::new(Layers { area: cell.into(), ..Layers::default() });
            let layers = Arc::make_mut(self.0.get_or_insert_with(first));
            layers.area = layers.area.union(cell.into());
            change(layers, cell);
        }
        self
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub(crate) fn has_stops(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| !layers.stops.is_empty())
    }

    #[inline]
    /// The same mask for a way that goes on from its end.
    pub(crate) fn without_pass_only(mut self) -> Self {
        if let Some(layers) = self.0.as_mut().filter(|layers| !layers.pass_only.is_empty()) {
            Arc::make_mut(layers).pass_only.clear();
        }
        self
    }

    pub(crate) fn has_pass_only(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| !layers.pass_only.is_empty())
    }

    pub(crate) fn has_stop_in(&self, area: CellRect) -> bool {
        self.0.as_ref().is_some_and(|layers| area.cells().any(|cell| layers.stops.contains(&cell.to_array())))
    }

    pub(crate) fn has_pass_only_in(&self, area: CellRect) -> bool {
        self.0.as_ref().is_some_and(|layers| area.cells().any(|cell| layers.pass_only.contains(&cell.to_array())))
    }

    #[inline]
    pub(crate) fn opens_cells(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| layers.opens_cells)
    }

    #[inline]
    pub(crate) fn has_costs(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| !layers.extra_costs.is_empty())
    }

    pub(crate) fn extra_cost(&self, cell: IVec2) -> u8 {
        let extra = self.0.as_ref().and_then(|layers| layers.extra_costs.get(&cell.to_array()));
        extra.copied().unwrap_or(0)
    }

    /// The bits of `first` and the 63 cells after it in the straight direction `dir`.
    pub(crate) fn window(&self, first: IVec2, dir: Dir) -> MaskBits {
        let span = CellRect::new(first, first + dir.offset() * 63);
        let Some(layers) = self.0.as_ref().filter(|layers| layers.area.grown(1).overlaps(span)) else {
            return MaskBits::default();
        };
        let [walls, opened_walls, opened_obstacles, marks] = layers.bits.window(first, dir);
        MaskBits { walls, opened_walls, opened_obstacles, marks }
    }
}
