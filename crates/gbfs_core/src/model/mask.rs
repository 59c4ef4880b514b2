//! Changes to the map that only some units see.

#[cfg(feature = "serde")]
mod save;

use std::{collections::BTreeMap, sync::Arc};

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
    /// The cells that it opens, by block.
    opened: BTreeMap<BlockKey, u64>,
    /// For each cell, the fields of [`MaskBits`] in their order.
    bits: SparseBits<4>,
    /// Every block in which it names a cell.
    blocks: HashMap<BlockKey, Block>,
    priced_cells: usize,
    changes_walls: bool,
    pass_only: HashSet<[i32; 2]>,
    stops: HashSet<[i32; 2]>,
}

/// A block is 2 to the power of this many cells a side, so its cells fit in the bits of one word.
const BLOCK_BITS: i32 = 3;

/// The extra costs of one block.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Block {
    /// The cells that have been given one, even if that is 0.
    priced: u64,
    /// The extra cost that all its cells have, if there is one.
    even: Option<u8>,
    extra_costs: [u8; 64],
}

/// Both coordinates of a block in one number, which is quicker to hash.
type BlockKey = u64;

#[inline(always)]
fn block_of(cell: IVec2) -> BlockKey {
    u64::from((cell.y >> BLOCK_BITS) as u32) << 32 | u64::from((cell.x >> BLOCK_BITS) as u32)
}

#[inline(always)]
fn place_in_block(cell: IVec2) -> usize {
    ((cell.y & 7) << BLOCK_BITS | cell.x & 7) as usize
}

/// The cells of a block that have their bit set.
fn cells_in(block: BlockKey, bits: u64) -> impl Iterator<Item = IVec2> {
    CellRect::of_block(IVec2::new(block as i32, (block >> 32) as i32), BLOCK_BITS)
        .cells()
        .filter(move |&cell| bits >> place_in_block(cell) & 1 == 1)
}

impl Layers {
    fn set_opened(&mut self, cell: IVec2, is_opened: bool) {
        self.changes_walls = true;
        let others = self.opened.remove(&block_of(cell)).unwrap_or(0) & !(1 << place_in_block(cell));
        let bits = others | u64::from(is_opened) << place_in_block(cell);
        self.opened.extend((bits != 0).then_some((block_of(cell), bits)));
    }

    fn block_mut(&mut self, cell: IVec2) -> &mut Block {
        self.blocks.entry(block_of(cell)).or_insert(Block { priced: 0, even: Some(0), extra_costs: [0; 64] })
    }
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
            layers.set_opened(cell, false);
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
            layers.set_opened(cell, true);
        })
    }

    /// Like [`Mask::with_opened`], for obstacles alone: the unit passes a gate, but not a wall that is built under it.
    #[must_use]
    pub fn with_opened_obstacles(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| {
            let [_, wall, _, mark] = layers.bits.get(cell);
            layers.bits.set(cell, [false, wall, true, mark]);
            layers.set_opened(cell, true);
        })
    }

    /// Adds `extra` to the map's cost of entering each of `cells`, in place of any earlier extra.
    #[must_use]
    pub fn with_extra_cost(self, cells: impl IntoIterator<Item = IVec2>, extra: u8) -> Self {
        self.with(cells, |layers, cell| {
            let block = layers.block_mut(cell);
            let is_new = block.priced >> place_in_block(cell) & 1 == 0;
            block.priced |= 1 << place_in_block(cell);
            block.extra_costs[place_in_block(cell)] = extra;
            block.even = (block.extra_costs == [extra; 64]).then_some(extra);
            layers.priced_cells += usize::from(is_new);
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
            layers.block_mut(cell);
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
        self.0.as_ref().is_some_and(|layers| !layers.opened.is_empty())
    }

    #[inline]
    pub(crate) fn has_costs(&self) -> bool {
        self.priced_cells() > 0
    }

    /// How many cells have an extra cost.
    #[inline]
    pub(crate) fn priced_cells(&self) -> usize {
        self.0.as_ref().map_or(0, |layers| layers.priced_cells)
    }

    /// Whether it may close or open any cell.
    #[inline]
    pub(crate) fn changes_walls(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| layers.changes_walls)
    }

    /// Gives the extra cost of each cell that it is asked for. Cells in a row that share a block share one look for it.
    #[inline(always)]
    pub(crate) fn extra_costs(&self) -> impl FnMut(IVec2) -> u8 {
        let blocks = self.0.as_ref().filter(|layers| layers.priced_cells > 0).map(|layers| &layers.blocks);
        let (mut key, mut block) = (None, None);
        move |cell| {
            if key.replace(block_of(cell)) != Some(block_of(cell)) {
                block = blocks.and_then(|blocks| blocks.get(&block_of(cell)));
            }
            block.map_or(0, |block: &Block| block.extra_costs[place_in_block(cell)])
        }
    }

    /// The extra cost of all cells in a small area, if they have the same one. `None` may also mean that it is hard to tell.
    #[inline(always)]
    pub(crate) fn even_extra_cost(&self, area: CellRect) -> Option<u8> {
        let Some(layers) = self.0.as_ref().filter(|layers| layers.priced_cells > 0 && layers.area.overlaps(area))
        else {
            return Some(0);
        };
        let even = |cell| layers.blocks.get(&block_of(cell)).map_or(Some(0), |block| block.even);
        match (area.max >> BLOCK_BITS) - (area.min >> BLOCK_BITS) {
            IVec2::ZERO => even(area.min),
            IVec2::X | IVec2::Y => even(area.min).filter(|&extra| even(area.max) == Some(extra)),
            IVec2::ONE => even(area.min).filter(|&extra| {
                [area.max, area.min.with_x(area.max.x), area.max.with_x(area.min.x)]
                    .into_iter()
                    .all(|cell| even(cell) == Some(extra))
            }),
            _ => None,
        }
    }

    /// `false` if it says nothing of any cell in `area`. It takes a look for each block there.
    #[inline]
    pub(crate) fn may_name_any(&self, area: CellRect) -> bool {
        let Some((layers, area)) = self.0.as_ref().and_then(|layers| Some((layers, area.intersection(layers.area)?)))
        else {
            return false;
        };
        let CellRect { min, max } = area.in_blocks(BLOCK_BITS);
        (min.y..max.y + 1)
            .any(|y| (min.x..max.x + 1).any(|x| layers.blocks.contains_key(&block_of(IVec2::new(x, y) << BLOCK_BITS))))
    }

    /// Rectangles of up to 8x8 cells that together hold every cell that it opens, in a fixed order.
    pub(crate) fn opened_areas(&self) -> impl Iterator<Item = CellRect> {
        let blocks = self.0.iter().flat_map(|layers| &layers.opened);
        blocks.filter_map(|(&block, &bits)| CellRect::around(cells_in(block, bits)))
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
