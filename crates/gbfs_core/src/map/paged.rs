//! Arrays that are copied on write a page at a time, so that an edit under a paused search copies little.

use std::{
    collections::VecDeque,
    ops::{Deref, DerefMut, Range},
    sync::Arc,
};

use glam::IVec2;

use crate::geometry::rect::CellRect;

/// How many values each page repeats from the next one, so that a short run never spans two.
pub(crate) const OVERLAP: usize = 2;

/// An array of up to this many bytes is quick to copy, and is kept in one piece, which is quicker to read.
const MOST_FLAT_BYTES: usize = 640 << 10;

/// An array that, if it is big, is kept in pages of `SIZE` values, where `SIZE` is a power of two plus [`OVERLAP`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Paged<T, const SIZE: usize> {
    /// One of these two is empty.
    flat: Vec<T>,
    pages: Vec<Arc<[T; SIZE]>>,
}

/// The values of a [`Paged`], in a form that a hot loop can keep at hand.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a, T, const SIZE: usize> {
    flat: &'a [T],
    whole: &'a Paged<T, SIZE>,
}

impl<T: Copy, const SIZE: usize> Reader<'_, T, SIZE> {
    /// Up to three values from `index` on.
    #[inline(always)]
    pub fn run<const N: usize>(self, index: usize) -> [T; N] {
        match self.flat.get(index..index.wrapping_add(N)) {
            Some(values) => std::array::from_fn(|step| values[step]),
            None => {
                std::hint::cold_path();
                let stride = SIZE - OVERLAP;
                let values = &self.whole.pages[index / stride][index % stride..][..N];
                values.try_into().expect("it has this length")
            }
        }
    }
}

impl<T: Copy + PartialEq, const SIZE: usize> Paged<T, SIZE> {
    const STRIDE: usize = SIZE - OVERLAP;

    /// All pages are one until they are written.
    pub fn filled(length: usize, value: T) -> Self {
        if length * size_of::<T>() <= MOST_FLAT_BYTES {
            return Self { flat: vec![value; length + OVERLAP + 1], pages: Vec::new() };
        }
        let blank = Arc::new([value; SIZE]);
        Self { flat: Vec::new(), pages: vec![blank; length / Self::STRIDE + 1] }
    }

    pub fn from_slice(values: &[T], padding: T) -> Self {
        if size_of_val(values) <= MOST_FLAT_BYTES {
            return Self { flat: [values, &[padding; OVERLAP + 1]].concat(), pages: Vec::new() };
        }
        let page = |first: usize| {
            let (mut page, part) = ([padding; SIZE], &values[first..values.len().min(first + SIZE)]);
            page[..part.len()].copy_from_slice(part);
            Arc::new(page)
        };
        Self { flat: Vec::new(), pages: (0..=values.len()).step_by(Self::STRIDE).map(page).collect() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.flat.is_empty() && self.pages.is_empty()
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_, T, SIZE> {
        Reader { flat: &self.flat, whole: self }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        self.reader().run::<1>(index)[0]
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        let (page, place) = (index / Self::STRIDE, index % Self::STRIDE);
        if let Some(own) = self.flat.get_mut(index) {
            *own = value;
        } else if self.get(index) != value {
            Arc::make_mut(&mut self.pages[page])[place] = value;
            if place < OVERLAP && page > 0 {
                Arc::make_mut(&mut self.pages[page - 1])[Self::STRIDE + place] = value;
            }
        }
    }

    /// Sets the values from `first` on. A page that they leave as it was stays shared.
    pub fn write(&mut self, first: usize, values: &[T]) {
        let end = first + values.len();
        if let Some(own) = self.flat.get_mut(first..end) {
            return own.copy_from_slice(values);
        }
        for page in first.saturating_sub(OVERLAP) / Self::STRIDE..=(end - 1) / Self::STRIDE {
            let start = page * Self::STRIDE;
            let places = first.saturating_sub(start)..SIZE.min(end - start);
            let part = &values[start.saturating_sub(first)..][..places.len()];
            if self.pages[page][places.clone()] != *part {
                Arc::make_mut(&mut self.pages[page])[places].copy_from_slice(part);
            }
        }
    }

    pub fn drain(self) -> Drain<T, SIZE> {
        Drain { flat: self.flat, pages: self.pages.into(), freed: 0, values: Vec::new() }
    }

    /// For an array that is empty, or that has `spare` values and then one for each cell: covers other bounds. The cells
    /// that both hold keep their values, and all others get `blank`.
    pub fn move_bounds(&mut self, [old, new]: [CellRect; 2], spare: usize, blank: T) {
        if self.is_empty() {
            return;
        }
        let mut source = std::mem::replace(self, Self::filled(spare + new.index_of(new.max) + 1, blank)).drain();
        let Some(kept) = old.intersection(new) else { return };
        for first in (kept.min.y..=kept.max.y).map(|y| kept.min.with_y(y)) {
            let from = spare + old.index_of(first);
            self.write(spare + new.index_of(first), source.read(from..from + kept.size().x as usize));
        }
    }
}

/// Reads an array from front to back. It frees each page that it has passed, so that a copy can use the same memory.
pub(crate) struct Drain<T, const SIZE: usize> {
    flat: Vec<T>,
    pages: VecDeque<Arc<[T; SIZE]>>,
    freed: usize,
    values: Vec<T>,
}

impl<T: Copy, const SIZE: usize> Drain<T, SIZE> {
    /// A range may start up to a page before an earlier one did.
    pub fn read(&mut self, range: Range<usize>) -> &[T] {
        if self.pages.is_empty() {
            return &self.flat[range];
        }
        let stride = SIZE - OVERLAP;
        while self.freed + 1 < range.start / stride {
            self.pages.pop_front();
            self.freed += 1;
        }
        self.values.clear();
        for page in range.start / stride..=(range.end - 1) / stride {
            let places = range.start.saturating_sub(page * stride)..stride.min(range.end - page * stride);
            self.values.extend_from_slice(&self.pages[page - self.freed][places]);
        }
        &self.values
    }
}

/// An array that serde can save, however long it is.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned"))]
pub(crate) struct Page<T, const SIZE: usize>(
    #[cfg_attr(feature = "serde", serde(with = "serde_big_array::BigArray"))] pub [T; SIZE],
);

impl<T, const SIZE: usize> Deref for Page<T, SIZE> {
    type Target = [T; SIZE];

    #[inline(always)]
    fn deref(&self) -> &[T; SIZE] {
        &self.0
    }
}

impl<T, const SIZE: usize> DerefMut for Page<T, SIZE> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; SIZE] {
        &mut self.0
    }
}

const CHUNK_BITS: i32 = 4;
const CHUNK_CELLS: usize = 1 << (2 * CHUNK_BITS);

/// A value for each cell of a rectangle, in chunks of 16x16. A chunk takes no memory until it is written.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned"))]
pub(crate) struct Chunked<T> {
    /// In chunks.
    area: CellRect,
    /// The index of chunk (0, 0), which may be far outside, and how many make a row.
    origin: i64,
    width: i64,
    #[cfg_attr(feature = "serde", serde(with = "super::sharing"))]
    chunks: Vec<Arc<Page<T, CHUNK_CELLS>>>,
}

impl<T: Clone> Chunked<T> {
    pub fn filled(bounds: CellRect, value: T) -> Self {
        let area = bounds.in_blocks(CHUNK_BITS);
        let blank = Arc::new(Page(std::array::from_fn(|_| value.clone())));
        let width = i64::from(area.size().x);
        Self {
            area,
            origin: -(i64::from(area.min.y) * width + i64::from(area.min.x)),
            width,
            chunks: vec![blank; area.size().element_product() as usize],
        }
    }

    /// About the memory that it takes. It counts the blank chunk once, and takes a pass over all.
    pub fn bytes(&self) -> usize {
        let distinct = self.chunks.iter().map(Arc::as_ptr).collect::<foldhash::HashSet<_>>().len();
        size_of_val(&self.chunks[..]) + distinct * (size_of::<Page<T, CHUNK_CELLS>>() + 2 * size_of::<usize>())
    }

    /// Covers other bounds, and keeps the chunks that reach into both.
    pub fn move_bounds(&mut self, bounds: CellRect, blank: T) {
        let old = std::mem::replace(self, Self::filled(bounds, blank));
        for chunk in old.area.intersection(self.area).into_iter().flat_map(CellRect::cells) {
            self.chunks[self.area.index_of(chunk)] = old.chunks[old.area.index_of(chunk)].clone();
        }
    }

    #[inline(always)]
    pub fn get(&self, cell: IVec2) -> &T {
        &self.chunks[self.index_of(cell)][place_in_chunk(cell)]
    }

    #[inline]
    pub fn get_mut(&mut self, cell: IVec2) -> &mut T {
        let index = self.index_of(cell);
        &mut Arc::make_mut(&mut self.chunks[index])[place_in_chunk(cell)]
    }

    #[inline(always)]
    fn index_of(&self, cell: IVec2) -> usize {
        (self.origin + i64::from(cell.y >> CHUNK_BITS) * self.width + i64::from(cell.x >> CHUNK_BITS)) as usize
    }
}

#[inline(always)]
fn place_in_chunk(cell: IVec2) -> usize {
    let inside = cell & ((1 << CHUNK_BITS) - 1);
    (inside.y << CHUNK_BITS | inside.x) as usize
}
