//! A value for a few cells of any maps, in a form that is cheap to clone.

use std::sync::Arc;

use foldhash::HashMap;
use glam::IVec2;

use super::ids::MapId;
use crate::map::paged::Page;

/// A tile is 8 x 8 cells, and a block is 8 x 8 tiles.
const BITS: i32 = 3;
const SQUARE: usize = 1 << (2 * BITS);

/// Clones share every tile that neither has written to. A tile is freed once all its values are the default again.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned"))]
pub(super) struct Sparse<T> {
    blocks: HashMap<u64, Arc<Square<Option<Arc<Square<T>>>>>>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned"))]
struct Square<T> {
    /// How many values are not the default.
    used: u32,
    values: Page<T, SQUARE>,
}

impl<T: Default> Default for Square<T> {
    fn default() -> Self {
        Self { used: 0, values: Page(std::array::from_fn(|_| T::default())) }
    }
}

#[inline]
fn block_of(map: MapId, cell: IVec2) -> u64 {
    let [x, y] = (cell >> (2 * BITS)).to_array().map(|part| part as u64 & 0xff_ffff);
    u64::from(map.0) << 48 | y << 24 | x
}

#[inline]
fn place(cell: IVec2) -> usize {
    let inside = cell & ((1 << BITS) - 1);
    (inside.y << BITS | inside.x) as usize
}

impl<T: Copy + Default + PartialEq> Sparse<T> {
    #[inline]
    pub fn get(&self, map: MapId, cell: IVec2) -> T {
        let tile = self.blocks.get(&block_of(map, cell)).and_then(|block| block.values[place(cell >> BITS)].as_ref());
        tile.map_or_else(T::default, |tile| tile.values[place(cell)])
    }

    #[inline]
    pub fn update(&mut self, map: MapId, cell: IVec2, change: impl FnOnce(&mut T)) {
        let block = Arc::make_mut(self.blocks.entry(block_of(map, cell)).or_default());
        let entry = &mut block.values[place(cell >> BITS)];
        block.used += u32::from(entry.is_none());
        let tile = Arc::make_mut(entry.get_or_insert_default());
        let value = &mut tile.values[place(cell)];
        tile.used -= u32::from(*value != T::default());
        change(value);
        tile.used += u32::from(*value != T::default());
        if tile.used == 0 {
            (*entry, block.used) = (None, block.used - 1);
            if block.used == 0 {
                self.blocks.remove(&block_of(map, cell));
            }
        }
    }
}
