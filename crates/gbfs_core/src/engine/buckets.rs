//! An open list that sorts ranks into buckets, and so takes the same time however long it is.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::map::paged::Page;

/// A bucket spans 2 to the power of this many ranks, which is about a fifth of a step.
pub(crate) const BUCKET_BITS: u32 = 9;
/// How many buckets the ring has.
const RING: usize = 2048;
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    rank: u64,
    node: u32,
    /// The next entry of its bucket, or of the unused ones.
    next: u32,
}

/// Within a bucket the newest node comes first. So a search that wants an exact answer has to finish its last bucket.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Buckets {
    /// The first entry of each bucket whose bit is set in `filled`.
    heads: Box<Page<u32, RING>>,
    filled: [u64; RING / 64],
    entries: Vec<Entry>,
    unused: u32,
    in_ring: usize,
    /// No entry of the ring has a lower bucket.
    lowest: u64,
    /// The entries that were found a lap or more ahead of their turn.
    far: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Default for Buckets {
    fn default() -> Self {
        let (heads, filled, far) = (Box::new(Page([END; RING])), [0; _], BinaryHeap::new());
        Self { heads, filled, entries: Vec::new(), unused: END, in_ring: 0, lowest: u64::MAX, far }
    }
}

impl Buckets {
    pub fn clear(&mut self) {
        (self.filled, self.unused, self.in_ring, self.lowest) = ([0; _], END, 0, u64::MAX);
        self.entries.clear();
        self.far.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, rank: u64, node: u32) {
        let place = (rank >> BUCKET_BITS) as usize % RING;
        let is_filled = self.filled[place / 64] >> (place % 64) & 1 == 1;
        let entry = Entry { rank, node, next: if is_filled { self.heads[place] } else { END } };
        if let Some(unused) = self.entries.get_mut(self.unused as usize) {
            self.heads[place] = std::mem::replace(&mut self.unused, std::mem::replace(unused, entry).next);
        } else {
            self.heads[place] = self.entries.len() as u32;
            self.entries.push(entry);
        }
        self.filled[place / 64] |= 1 << (place % 64);
        self.in_ring += 1;
        self.lowest = self.lowest.min(rank >> BUCKET_BITS);
    }

    /// A node of the lowest bucket. `None` once no node has a rank below `ceiling`.
    #[inline(always)]
    pub fn pop_below(&mut self, ceiling: u64) -> Option<u32> {
        loop {
            let is_far_due =
                self.far.peek().is_some_and(|far| self.in_ring == 0 || far.0.0 >> BUCKET_BITS <= self.lowest);
            if is_far_due && let Some(Reverse((rank, node))) = self.far.pop() {
                if rank < ceiling {
                    return Some(node);
                }
                self.far.clear();
            }
            if self.in_ring == 0 || self.lowest << BUCKET_BITS >= ceiling {
                return None;
            }
            let place = self.lowest as usize % RING;
            let ahead = self.filled[place / 64] >> (place % 64);
            if ahead & 1 == 0 {
                self.lowest += u64::from(ahead.trailing_zeros()).min(64 - place as u64 % 64);
                continue;
            }

            let first = self.heads[place];
            let Entry { rank, node, next } = self.entries[first as usize];
            self.entries[first as usize].next = std::mem::replace(&mut self.unused, first);
            self.heads[place] = next;
            self.filled[place / 64] ^= u64::from(next == END) << (place % 64);
            self.in_ring -= 1;
            if rank >> BUCKET_BITS != self.lowest {
                self.far.push(Reverse((rank, node)));
            } else if rank < ceiling {
                return Some(node);
            }
        }
    }
}
