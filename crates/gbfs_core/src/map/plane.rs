//! One bit a cell, laid out so that any straight direction reads 64 cells in one go.

use glam::{IVec2, ivec2};

use super::paged::{OVERLAP, Paged, Reader};
use crate::geometry::{direction::Dir, rect::CellRect};

/// Spare bits around each lane, so that the widest read of the biggest unit stays inside it.
const MARGIN: i32 = 256;

/// The map's lines, one after another, each in the order in which one direction meets its cells.
///
/// A border of one cell surrounds the map, so a scan always ends before it runs into the next line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane {
    /// The bit of cell (0, 0), which may be far off the map. So it wraps, and so do sums with it.
    origin: i32,
    /// How far the bit moves for one cell along x and along y.
    strides: IVec2,
    /// The distance between neighbouring lines, in bits.
    pub line_bits: usize,
    first_bit: usize,
    last_bit: usize,
}

impl Lane {
    #[inline]
    pub fn bit(&self, cell: IVec2) -> usize {
        let along = self.strides.wrapping_mul(cell);
        self.origin.wrapping_add(along.x).wrapping_add(along.y) as u32 as usize
    }

    #[inline]
    pub fn moved(&self, bit: usize, offset: IVec2) -> usize {
        bit.wrapping_add_signed(self.strides.dot(offset) as isize)
    }

    /// The bits of each line of an area of the map and its border.
    pub fn lines(self, area: CellRect) -> impl Iterator<Item = std::ops::RangeInclusive<usize>> {
        let is_row = self.strides.x.abs() == 1;
        let (across, count) = if is_row { (IVec2::Y, area.size().y) } else { (IVec2::X, area.size().x) };
        let far_end = area.max - across * (count - 1);
        (0..count).map(move |line| {
            let [one, other] = [area.min, far_end].map(|end| self.bit(end + across * line));
            one.min(other)..=one.max(other)
        })
    }

    /// The words that hold the map's own lines.
    pub fn words(&self) -> std::ops::RangeInclusive<usize> {
        self.first_bit / 64..=self.last_bit / 64
    }
}

const PAGE_WORDS: usize = 512 + OVERLAP;
type Words = Paged<u64, PAGE_WORDS>;
pub(crate) type WordReader<'a> = Reader<'a, u64, PAGE_WORDS>;

/// A bit for each cell, kept once for each straight direction.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    pub words: Words,
    lanes: [Lane; 4],
}

impl Plane {
    /// A plane with every bit the same, the border's too.
    pub fn filled(bounds: CellRect, value: bool) -> Self {
        let (lanes, words) = Self::lay_out(bounds);
        Self { words: Words::filled(words, if value { !0 } else { 0 }), lanes }
    }

    /// The lanes, and how many words they take.
    fn lay_out(bounds: CellRect) -> ([Lane; 4], usize) {
        let (size, mut end) = (bounds.size(), 0);
        let lanes = Dir::STRAIGHT.map(|dir| {
            let (length, lines) = if dir.is_horizontal() { (size.x, size.y) } else { (size.y, size.x) };
            let line_bits = length + 2;
            let first = end + MARGIN + line_bits;
            let last = first + line_bits * lines;
            end = last + line_bits + MARGIN;
            let along = dir.offset();
            let across = IVec2::ONE - along.abs();
            let strides = along + across * line_bits;
            let (corner, shift) =
                (first + if along.element_sum() > 0 { 1 } else { length }, strides.wrapping_mul(bounds.min));
            Lane {
                origin: corner.wrapping_sub(shift.x).wrapping_sub(shift.y),
                strides,
                line_bits: line_bits as usize,
                first_bit: first as usize,
                last_bit: last as usize,
            }
        });
        (lanes, end as usize / 64 + 2)
    }

    /// A plane with its border set, which asks `is_set` for the cell at each row-major index.
    pub fn from_fn(bounds: CellRect, is_set: impl Fn(usize) -> bool) -> Self {
        let (lanes, length) = Self::lay_out(bounds);
        let mut words = vec![!0; length];
        // Block by block, so that the lanes that run along columns stay in the cache.
        for top in (bounds.min.y..=bounds.max.y).step_by(64) {
            for left in (bounds.min.x..=bounds.max.x).step_by(64) {
                let corner = ivec2(left, top);
                for cell in CellRect::new(corner, (corner + 63).min(bounds.max)).cells() {
                    if !is_set(bounds.index_of(cell)) {
                        lanes.iter().map(|lane| lane.bit(cell)).for_each(|bit| words[bit / 64] &= !(1 << (bit % 64)));
                    }
                }
            }
        }
        Self { words: Words::from_slice(&words, !0), lanes }
    }

    /// Covers other bounds. The cells that both hold keep their bits, and the border and all others get `blank`.
    pub fn move_bounds(&mut self, [old, new]: [CellRect; 2], blank: bool) {
        let Self { words, lanes } = std::mem::replace(self, Self::filled(new, blank));
        let Some(kept) = old.intersection(new) else { return };
        let (mut source, mut shifted) = (words.drain(), Vec::new());
        for (from, to) in lanes.into_iter().zip(self.lanes).flat_map(|(from, to)| from.lines(kept).zip(to.lines(kept)))
        {
            let (first, last, bit) = (to.start() / 64, to.end() / 64, from.start() - to.start() % 64);
            let words = source.read(bit / 64..bit / 64 + last - first + 2);
            shifted.clear();
            shifted.extend(words.array_windows().map(|&[low, high]| low >> (bit % 64) | high << 1 << (63 - bit % 64)));
            // The words at the ends of a line also hold bits that are not its own.
            for (word, others) in [(first, !(u64::MAX << (to.start() % 64))), (last, !1 << (to.end() % 64))] {
                shifted[word - first] = shifted[word - first] & !others | self.words.get(word) & others;
            }
            self.words.write(first, &shifted);
        }
    }

    /// The cells of an area of the map whose bits are set, row by row.
    pub fn cells_in(&self, area: CellRect) -> impl Iterator<Item = IVec2> {
        let row = move |y| (area.min.x..=area.max.x).step_by(64).map(move |x| ivec2(x, y));
        (area.min.y..=area.max.y).flat_map(row).flat_map(move |first| {
            let bits = self.window(first, Dir::POS_X) & u64::MAX >> (63 - (area.max.x - first.x).min(63));
            set_bits(bits).map(move |bit| first.with_x(first.x + bit))
        })
    }

    /// How many cells have no bit set, in a plane whose border is set.
    pub fn count_unset(&self) -> usize {
        self.lanes[0].words().map(|word| self.words.get(word).count_zeros() as usize).sum()
    }

    #[inline]
    pub fn lane(&self, dir: Dir) -> &Lane {
        &self.lanes[dir.index() / 2]
    }

    /// The bit of a cell of the map or its border.
    #[inline]
    pub fn get(&self, cell: IVec2) -> bool {
        let lane = &self.lanes[0];
        let bit = lane.origin.wrapping_add(cell.x).wrapping_add(cell.y.wrapping_mul(lane.strides.y)) as u32 as usize;
        is_set(self.words.reader(), bit)
    }

    #[inline]
    pub fn set(&mut self, cell: IVec2, value: bool) {
        for lane in &self.lanes {
            let bit = lane.bit(cell);
            self.words.set(bit / 64, self.words.get(bit / 64) & !(1 << (bit % 64)) | u64::from(value) << (bit % 64));
        }
    }

    /// Sets the bits of an area of the map, by their row-major index in it. Returns how many more are set than before.
    pub fn set_area(&mut self, area: CellRect, is_set: impl Fn(usize) -> bool) -> isize {
        let (mut gained, mut is_changed) = (0, false);
        for (lane, dir) in self.lanes.into_iter().zip(Dir::STRAIGHT) {
            let [along, across] =
                [dir.offset(), 1 - dir.offset().abs()].map(|step| (step.x + step.y * area.size().x) as isize);
            let length = area.size().dot(dir.offset().abs()) as isize;
            for (line, count) in lane.lines(area).zip(0..) {
                let mut index = count * across - along.min(0) * (length - 1);
                for word in line.start() / 64..=line.end() / 64 {
                    let bits = (word * 64).max(*line.start())..(word * 64 + 64).min(line.end() + 1);
                    let old = self.words.get(word);
                    let mut new = old & !(u64::MAX >> (64 - bits.len()) << (bits.start % 64));
                    for bit in bits {
                        new |= u64::from(is_set(index as usize)) << (bit % 64);
                        index += along;
                    }
                    self.words.set(word, new);
                    is_changed |= new != old;
                    gained += if dir == Dir::POS_X { new.count_ones() as isize - old.count_ones() as isize } else { 0 };
                }
            }
            if !is_changed {
                break;
            }
        }
        gained
    }

    /// The rows above, through and below a cell of the map, each from the column before it.
    #[inline(always)]
    pub fn rows_around(&self, cell: IVec2) -> [u64; 3] {
        let lane = &self.lanes[0];
        let bit = lane.bit(cell) - 1;
        [
            window_at(self.words.reader(), bit - lane.line_bits),
            window_at(self.words.reader(), bit),
            window_at(self.words.reader(), bit + lane.line_bits),
        ]
    }

    /// The bits of `first` and the 63 cells after it in `dir`. Those past the border mean nothing.
    #[inline]
    pub fn window(&self, first: IVec2, dir: Dir) -> u64 {
        window_at(self.words.reader(), self.lane(dir).bit(first))
    }
}

/// The places of the bits that are set, lowest first.
pub(crate) fn set_bits(bits: u64) -> impl Iterator<Item = i32> {
    let rest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as i32)
}

#[inline(always)]
pub(crate) fn is_set(words: WordReader, bit: usize) -> bool {
    words.run::<1>(bit / 64)[0] >> (bit % 64) & 1 == 1
}

/// The 64 bits from `bit` on.
#[inline(always)]
pub(crate) fn window_at(words: WordReader, bit: usize) -> u64 {
    let [low, high] = words.run(bit / 64);
    ((u128::from(high) << 64 | u128::from(low)) >> (bit % 64)) as u64
}
