//! The names of agents, fields and maps.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Names an agent of one [`Simulation`](crate::Simulation). Once the agent is removed, it names nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AgentId(pub(super) Key);

impl AgentId {
    /// An id that names nobody.
    pub const NONE: Self = Self(Key::NONE);

    /// A small number that no other living agent has, to index a table of your own by.
    #[inline]
    pub fn index(self) -> usize {
        self.0.slot as usize
    }
}

/// Names a shared field of one [`Simulation`](crate::Simulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FieldId(pub(super) Key);

impl FieldId {
    /// An id that names no field.
    pub const NONE: Self = Self(Key::NONE);
}

/// Names a map by its place among the grids that a [`Simulation`](crate::Simulation) is advanced with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MapId(pub u16);

/// A living agent's place in the tables. Wherever agents take turns, the lower one comes first.
pub(super) type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Key {
    pub slot: u32,
    generation: u32,
}

impl Key {
    const NONE: Self = Self { slot: u32::MAX, generation: 0 };
}

/// Hands out keys. It reuses the lowest free slot, so the order in which slots were freed plays no part.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Keys {
    /// Odd while the slot is in use.
    generations: Vec<u32>,
    free: BinaryHeap<Reverse<u32>>,
}

impl Keys {
    pub fn add(&mut self) -> Key {
        let slot = self.free.pop().map_or(self.generations.len(), |Reverse(slot)| slot as usize);
        let generation = self.generations.get(slot).map_or(1, |old| old.wrapping_add(1));
        put(&mut self.generations, slot, generation);
        self.key(slot)
    }

    /// With just these keys in use, which must be in order.
    #[cfg(feature = "serde")]
    pub fn reserving(used: impl Iterator<Item = Key>) -> Result<Self, String> {
        /// Far more agents than a game can have, and few enough to allocate.
        const MOST_SLOTS: u32 = 1 << 24;
        let mut keys = Self::default();
        for Key { slot, generation } in used {
            let first_free = keys.generations.len() as u32;
            if !(first_free..MOST_SLOTS).contains(&slot) || generation % 2 == 0 {
                return Err(format!("the id {slot} is out of order"));
            }
            keys.free.extend((first_free..slot).map(Reverse));
            // Orders may name agents that are gone, so a free slot goes on far from the generations that it has had.
            keys.generations.resize(slot as usize, 1 << 31);
            keys.generations.push(generation);
        }
        Ok(keys)
    }

    pub fn remove(&mut self, slot: usize) {
        self.generations[slot] = self.generations[slot].wrapping_add(1);
        self.free.push(Reverse(slot as u32));
    }

    #[inline]
    pub fn slot(&self, key: Key) -> Option<usize> {
        (self.generations.get(key.slot as usize) == Some(&key.generation)).then_some(key.slot as usize)
    }

    #[inline]
    pub fn key(&self, slot: usize) -> Key {
        Key { slot: slot as u32, generation: self.generations[slot] }
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.generations.len()).filter(|&slot| self.generations[slot] % 2 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.free.len() == self.generations.len()
    }
}

/// Writes a slot of a table, which grows to hold it: by an eighth, and not to double. Any gap gets the same value.
pub(super) fn put<T: Clone>(table: &mut Vec<T>, slot: usize, value: T) {
    if slot >= table.capacity() {
        table.reserve_exact(slot + slot / 8 + 8 - table.len());
    }
    match table.get_mut(slot) {
        Some(own) => *own = value,
        None => table.resize(slot + 1, value),
    }
}
