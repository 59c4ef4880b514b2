//! An agent's path, packed into about two bytes for each straight stretch, and how far along it the agent is.

use std::sync::Arc;

use glam::{IVec2, U16Vec2, Vec2, ivec2};

use crate::{
    geometry::{
        cost::{Cost, DIAGONAL, STRAIGHT},
        direction::Dir,
        line::Line,
        rect::CellRect,
    },
    model::{
        clearance::Clearance,
        cursor::Step,
        path::{Ending, Path, Travel, Waypoint},
        points::TurnEnd,
        unit::Unit,
        work::Work,
    },
};

// A stretch begins with a number that has a direction in its lowest three bits, then these flags, then a length.
/// Its price is not that of plain floor, and follows.
const PRICED: u64 = 1 << 3;
/// It is a line at any angle or, with a direction of 1, a link. Its offset follows.
const FREE: u64 = 1 << 4;
const LENGTH_SHIFT: u32 = 5;
/// The header's flags end in the number of turns, whose ends follow it.
const TURNS_SHIFT: u32 = 11;

/// A [`Path`] without its unit, as numbers of seven bits a byte (LEB128): a header, and then each stretch.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PackedPath(Arc<[u8]>);

pub(super) struct Header {
    pub start: IVec2,
    pub end: IVec2,
    pub bounds: CellRect,
    pub cost: u64,
    pub ending: Ending,
    pub clearance: Clearance,
    snapped_start: bool,
    goal_index: Option<usize>,
    work: Work,
    turns: Vec<TurnEnd>,
}

/// From one waypoint to the next.
struct Stretch {
    offset: IVec2,
    travel: Travel,
    price: u64,
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// Signs go in the lowest bit, so that small offsets stay short either way.
    fn offset(&mut self, offset: IVec2) {
        offset.to_array().into_iter().for_each(|part| self.number(u64::from((part << 1 ^ part >> 31) as u32)));
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    #[inline]
    fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.bytes[self.at];
            (number, shift, self.at) = (number | u64::from(byte & 0x7f) << shift, shift + 7, self.at + 1);
            if byte < 0x80 {
                return number;
            }
        }
    }

    fn offset(&mut self) -> IVec2 {
        let [x, y] = [self.number(), self.number()].map(|part| (part >> 1) as i32 ^ -(part as i32 & 1));
        ivec2(x, y)
    }

    fn header(&mut self) -> Header {
        let start = self.offset();
        let [end, min, max] = [(); 3].map(|()| start + self.offset());
        let [cost, flags, goal_index, expanded, units] = [(); 5].map(|()| self.number());
        let turn = |_| {
            let (cell, [steps, cost, left]) = (start + self.offset(), [(); 3].map(|()| self.number()));
            TurnEnd { cell, steps: steps as usize, cost: Cost(cost), points_left: Cost(left) }
        };
        Header {
            turns: (0..flags >> TURNS_SHIFT).map(turn).collect(),
            start,
            end,
            bounds: CellRect { min, max },
            cost,
            ending: [Ending::AtGoal, Ending::Snapped, Ending::Partial][flags as usize & 3],
            snapped_start: flags & 4 != 0,
            clearance: Clearance((flags >> 3) as u8),
            goal_index: (goal_index as usize).checked_sub(1),
            work: Work { expanded, units },
        }
    }

    #[inline]
    fn stretch(&mut self) -> Option<Stretch> {
        let first = (self.at < self.bytes.len()).then(|| self.number())?;
        let (dir, length) = (Dir::POS_X.turned(first as i8 & 7), first >> LENGTH_SHIFT);
        let offset = if first & FREE == 0 { dir.offset() * length as i32 } else { self.offset() };
        let travel = if first & FREE != 0 && dir.index() == 1 { Travel::Link } else { Travel::Walk };
        Some(Stretch {
            offset,
            travel,
            price: if first & PRICED == 0 { plain_price(dir, length) } else { self.number() },
        })
    }
}

#[inline]
fn plain_price(dir: Dir, length: u64) -> u64 {
    length * if dir.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

impl PackedPath {
    pub fn new(path: &Path) -> Self {
        let mut writer = Writer(Vec::with_capacity(32 + 2 * path.waypoints().len()));
        writer.offset(path.start());
        [path.end(), path.bounds.min, path.bounds.max].into_iter().for_each(|cell| writer.offset(cell - path.start()));
        let flags = path.ending as u64 | u64::from(path.snapped_start) << 2 | u64::from(path.clearance.0) << 3;
        let flags = flags | (path.turns.len() as u64) << TURNS_SHIFT;
        let goal_index = path.goal_index.map_or(0, |index| index as u64 + 1);
        let cost = path.cost().0 - path.waypoints()[0].cost.0;
        [cost, flags, goal_index, path.work.expanded, path.work.units].into_iter().for_each(|part| writer.number(part));
        for end in &path.turns {
            writer.offset(end.cell - path.start());
            [end.steps as u64, end.cost.0, end.points_left.0].into_iter().for_each(|part| writer.number(part));
        }
        for [from, to] in path.waypoints().array_windows().filter(|[from, to]| from.cell != to.cell) {
            let (offset, price) = (to.cell - from.cell, to.cost.0 - from.cost.0);
            let (dir, length) = (Dir::toward(offset), offset.abs().max_element() as u64);
            let is_free = to.travel == Travel::Link || !Line::follows_grid(offset);
            let is_priced = is_free || price != plain_price(dir, length);
            let shape = if is_free {
                FREE | u64::from(to.travel == Travel::Link)
            } else {
                length << LENGTH_SHIFT | dir.index() as u64
            };
            writer.number(shape | if is_priced { PRICED } else { 0 });
            if is_free {
                writer.offset(offset);
            }
            if is_priced {
                writer.number(price);
            }
        }
        Self(writer.0.into())
    }

    pub fn header(&self) -> Header {
        Reader { bytes: &self.0, at: 0 }.header()
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn unpack(&self, unit: &Unit) -> Path {
        let waypoints: Vec<_> = Way::along(self.clone()).waypoints().collect();
        let header = self.header();
        let mut path = header.dress(Path::new(&waypoints, unit, Work::default()));
        path.turns = header.turns;
        path
    }
}

impl Header {
    /// Gives `path` what this says of its ends and its work.
    pub fn dress(&self, mut path: Path) -> Path {
        (path.ending, path.snapped_start, path.clearance) = (self.ending, self.snapped_start, self.clearance);
        (path.goal_index, path.work) = (self.goal_index, self.work);
        path
    }
}

/// A place along a packed path.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cursor {
    /// The cell from which the next step starts.
    pub cell: IVec2,
    /// The first byte of the stretch that it is in.
    at: u32,
    /// How many columns and rows of that it has crossed.
    crossed: U16Vec2,
    /// The cost from the start of that stretch to the path's end.
    cost_left: u64,
}

impl Cursor {
    pub fn is_at_waypoint(&self) -> bool {
        self.crossed == U16Vec2::ZERO
    }
}

/// The steps that an agent has yet to begin.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Way {
    pub path: Option<PackedPath>,
    pub cursor: Cursor,
}

impl Way {
    /// No steps at all.
    pub fn at(cell: IVec2) -> Self {
        Self { path: None, cursor: Cursor { cell, at: 0, crossed: U16Vec2::ZERO, cost_left: 0 } }
    }

    pub fn along(path: PackedPath) -> Self {
        let mut reader = Reader { bytes: &path.0, at: 0 };
        let Header { start, cost, .. } = reader.header();
        let cursor = Cursor { cell: start, at: reader.at as u32, crossed: U16Vec2::ZERO, cost_left: cost };
        Self { path: Some(path), cursor }
    }

    #[inline]
    fn reader(&self, cursor: Cursor) -> Reader<'_> {
        Reader { bytes: self.path.as_ref().map_or(&[], |path| &path.0), at: cursor.at as usize }
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.reader(self.cursor).bytes.len() <= self.cursor.at as usize
    }

    #[inline]
    pub fn next_byte(&self) -> Option<u8> {
        self.reader(self.cursor).bytes.get(self.cursor.at as usize).copied()
    }

    pub fn end(&self) -> IVec2 {
        self.path.as_ref().filter(|_| !self.is_at_end()).map_or(self.cursor.cell, |path| path.header().end)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.path.as_ref().map(|path| path.header().ending)
    }

    /// The step from `cursor`, which it moves past that.
    #[inline]
    pub fn step_from(&self, cursor: &mut Cursor) -> Option<Step> {
        let (mut reader, from) = (self.reader(*cursor), cursor.cell);
        let Stretch { offset, travel, price } = reader.stretch()?;
        let mut step = Step { from, to: from + offset.signum(), travel, offset: Vec2::ZERO };
        if travel == Travel::Link {
            step.to = from + offset;
        } else if !Line::follows_grid(offset) {
            let start = from - cursor.crossed.as_ivec2() * offset.signum();
            let mut line = Line::resumed(start, offset, cursor.crossed.as_ivec2());
            step.to = line.next()?;
            step.offset = (start - step.to).as_vec2() + offset.as_vec2() * line.share_done();
        }
        let crossed = cursor.crossed.as_ivec2() + (step.to - from).abs();
        *cursor = match crossed == offset.abs() {
            true => Cursor {
                cell: step.to,
                at: reader.at as u32,
                crossed: U16Vec2::ZERO,
                cost_left: cursor.cost_left - price,
            },
            false => Cursor { cell: step.to, crossed: crossed.as_u16vec2(), ..*cursor },
        };
        Some(step)
    }

    #[inline]
    pub fn advance(&mut self) -> Option<Step> {
        let mut cursor = self.cursor;
        let step = self.step_from(&mut cursor)?;
        self.cursor = cursor;
        Some(step)
    }

    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = Step> + '_ {
        let mut cursor = self.cursor;
        std::iter::from_fn(move || self.step_from(&mut cursor))
    }

    /// Within a stretch, the cost is shared out by length.
    #[inline]
    pub fn cost_from(&self, cursor: Cursor) -> u64 {
        let crossed = cursor.crossed.as_uvec2().element_sum();
        let share = |stretch: Stretch| stretch.price * u64::from(crossed) / stretch.offset.abs().element_sum() as u64;
        cursor.cost_left - if crossed == 0 { 0 } else { self.reader(cursor).stretch().map_or(0, share) }
    }

    #[inline]
    pub fn cost_left(&self) -> u64 {
        self.cost_from(self.cursor)
    }

    /// The cell that it is at, and each waypoint ahead, with the cost from here.
    ///
    /// The rest of a smoothed line comes cell by cell, since a line from the middle of it would cross other cells.
    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> + '_ {
        let (mut cursor, all) = (self.cursor, self.cost_left());
        let ahead = std::iter::from_fn(move || {
            let mut reader = self.reader(cursor);
            let Stretch { offset, travel, price } = reader.stretch()?;
            if cursor.crossed == U16Vec2::ZERO || Line::follows_grid(offset) {
                let cell = cursor.cell + offset - cursor.crossed.as_ivec2() * offset.signum();
                cursor =
                    Cursor { cell, at: reader.at as u32, crossed: U16Vec2::ZERO, cost_left: cursor.cost_left - price };
            } else {
                self.step_from(&mut cursor);
            }
            Some(Waypoint { cell: cursor.cell, travel, cost: Cost(all - self.cost_from(cursor)) })
        });
        std::iter::once(Waypoint::walked_to(self.cursor.cell, 0)).chain(ahead)
    }
}

/// The few steps that traffic puts before the rest of a way: three bits each from the lowest, and then a set bit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Detour([u64; 2]);

impl Detour {
    pub const NONE: Self = Self([1, 0]);
    const MOST: usize = 42;

    /// `None` if there are too many.
    pub fn of(dirs: impl DoubleEndedIterator<Item = Dir> + ExactSizeIterator) -> Option<Self> {
        (dirs.len() <= Self::MOST).then(|| Self::from_bits(dirs.rfold(1, |bits, dir| bits << 3 | dir.index() as u128)))
    }

    fn from_bits(bits: u128) -> Self {
        Self([bits as u64, (bits >> 64) as u64])
    }
}

impl Default for Detour {
    fn default() -> Self {
        Self::NONE
    }
}

impl Iterator for Detour {
    type Item = Dir;

    #[inline]
    fn next(&mut self) -> Option<Dir> {
        let bits = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        (bits > 1).then(|| {
            *self = Self::from_bits(bits >> 3);
            Dir::POS_X.turned(bits as i8 & 7)
        })
    }
}
