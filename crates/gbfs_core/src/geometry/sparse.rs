//! Bits for a few cells of a large map.

use foldhash::HashMap;
use glam::IVec2;

use super::{direction::Dir, rect::CellRect};

/// `N` bits for each cell, stored only where one is set. Any straight direction reads 64 cells in one go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SparseBits<const N: usize> {
    /// By rows and by columns, each keyed by line and word.
    words: [HashMap<[i32; 2], [u64; N]>; 2],
}

impl<const N: usize> SparseBits<N> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words[0].is_empty()
    }

    pub fn get(&self, cell: IVec2) -> [bool; N] {
        let words = self.words[0].get(&[cell.y, cell.x >> 6]);
        words.map_or([false; N], |words| words.map(|word| word >> (cell.x & 63) & 1 == 1))
    }

    pub fn set(&mut self, cell: IVec2, bits: [bool; N]) {
        for (lines, [line, along]) in self.words.iter_mut().zip([[cell.y, cell.x], [cell.x, cell.y]]) {
            let (key, shift) = ([line, along >> 6], along & 63);
            let words = lines.entry(key).or_insert([0; N]);
            for (word, bit) in words.iter_mut().zip(bits) {
                *word = *word & !(1 << shift) | u64::from(bit) << shift;
            }
            if *words == [0; N] {
                lines.remove(&key);
            }
        }
    }

    /// Clears the bits of all cells outside `area`.
    pub fn keep_within(&mut self, area: CellRect) {
        let outside: Vec<_> = (0..N).flat_map(|index| self.cells(index)).filter(|&cell| !area.contains(cell)).collect();
        outside.into_iter().for_each(|cell| self.set(cell, [false; N]));
    }

    /// The cells that have the bit with this index set, in no fixed order.
    pub fn cells(&self, index: usize) -> impl Iterator<Item = IVec2> {
        self.words[0].iter().flat_map(move |(&[y, word], words)| {
            (0..64).filter(move |bit| words[index] >> bit & 1 == 1).map(move |bit| IVec2::new(word * 64 + bit, y))
        })
    }

    /// The bits of `first` and the 63 cells after it in the straight direction `dir`.
    pub fn window(&self, first: IVec2, dir: Dir) -> [u64; N] {
        let lowest = first.min(first + dir.offset() * 63);
        let (lines, line, along) =
            if dir.is_horizontal() { (&self.words[0], first.y, lowest.x) } else { (&self.words[1], first.x, lowest.y) };
        let [low, high] = [0, 1].map(|next| lines.get(&[line, (along >> 6) + next]).copied().unwrap_or([0; N]));
        std::array::from_fn(|index| {
            let ascending = ((u128::from(high[index]) << 64 | u128::from(low[index])) >> (along & 63)) as u64;
            if first == lowest { ascending } else { ascending.reverse_bits() }
        })
    }
}
