//! Changes to the map that only some units see.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use crate::geometry::{direction::Dir, limits::MAX_SIDE, rect::CellRect};

/// Extra walls, extra costs and opened walls, for the units that carry it.
///
/// It stores only the cells that it names, and clones share them. Where it both walls and opens a
/// cell, the later call wins. A query refuses a mask that names a cell outside the map.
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
pub struct Mask(Option<Arc<Layers>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Layers {
    area: CellRect,
    opens_walls: bool,
    /// By rows and by columns, each keyed by line and word.
    words: [BTreeMap<[i32; 2], MaskBits>; 2],
    extra_costs: BTreeMap<[i32; 2], u8>,
}

/// What a mask says of 64 cells in a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MaskBits {
    pub walls: u64,
    pub opened: u64,
    /// Cells with an extra cost on or next to them.
    pub marks: u64,
}

impl MaskBits {
    fn combine(self, other: Self, each: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            walls: each(self.walls, other.walls),
            opened: each(self.opened, other.opened),
            marks: each(self.marks, other.marks),
        }
    }
}

impl Layers {
    fn edit(&mut self, cell: IVec2, change: impl Fn(&mut MaskBits, u64)) {
        for (words, [line, along]) in self.words.iter_mut().zip([[cell.y, cell.x], [cell.x, cell.y]]) {
            change(words.entry([line, along >> 6]).or_default(), 1 << (along & 63));
        }
    }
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
            layers.edit(cell, |bits, bit| {
                bits.walls |= bit;
                bits.opened &= !bit;
            });
        })
    }

    /// Lets the unit through walls and obstacles at `cells`: doors for a key holder, water for a flier.
    ///
    /// Such a cell costs what it did before it became a wall, or else what most floor on the map did
    /// when the grid was made.
    #[must_use]
    pub fn with_opened(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with(cells, |layers, cell| {
            layers.opens_walls = true;
            layers.edit(cell, |bits, bit| {
                bits.opened |= bit;
                bits.walls &= !bit;
            });
        })
    }

    /// Adds `extra` to the map's cost of entering each of `cells`, in place of any earlier extra.
    #[must_use]
    pub fn with_extra_cost(self, cells: impl IntoIterator<Item = IVec2>, extra: u8) -> Self {
        self.with(cells, |layers, cell| {
            layers.extra_costs.insert(cell.to_array(), extra);
            for near in CellRect::from(cell).grown(1).cells() {
                layers.edit(near, |bits, bit| bits.marks |= bit);
            }
        })
    }

    fn with(mut self, cells: impl IntoIterator<Item = IVec2>, change: impl Fn(&mut Layers, IVec2)) -> Self {
        for cell in cells {
            let first = || Arc::new(Layers { area: cell.into(), ..Layers::default() });
            let layers = Arc::make_mut(self.0.get_or_insert_with(first));
            layers.area = layers.area.union(cell.into());
            // No map holds the others. They widen the area, so that queries refuse the mask.
            if cell.as_uvec2().max_element() < MAX_SIDE {
                change(layers, cell);
            }
        }
        self
    }

    /// The smallest rectangle around the cells that the mask names.
    #[inline]
    pub(crate) fn area(&self) -> Option<CellRect> {
        self.0.as_ref().map(|layers| layers.area)
    }

    #[inline]
    pub(crate) fn opens_walls(&self) -> bool {
        self.0.as_ref().is_some_and(|layers| layers.opens_walls)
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
        let Some(layers) = self.0.as_ref().filter(|layers| layers.area.grown(1).intersection(span).is_some()) else {
            return MaskBits::default();
        };
        let (words, line, lowest) = if dir.is_horizontal() {
            (&layers.words[0], first.y, span.min.x)
        } else {
            (&layers.words[1], first.x, span.min.y)
        };
        let word = |index| words.get(&[line, index]).copied().unwrap_or_default();
        word(lowest >> 6).combine(word((lowest >> 6) + 1), |low, high| {
            let ascending = ((u128::from(high) << 64 | u128::from(low)) >> (lowest & 63)) as u64;
            if first == span.min { ascending } else { ascending.reverse_bits() }
        })
    }
}
