//! Hexagons, named by column and row.
//!
//! In every offset layout, the cells beside, above and below a hex are its neighbours, and so are two of the four
//! diagonal ones. So a hex map is stored like a square one, and only has other steps.

use std::{fmt, str::FromStr};

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{I64Vec3, IVec2, Vec2, ivec2, vec2};

use super::{
    direction::{Dir, DirSet},
    parse::ParseError,
};

/// The distance between two rows of regular hexes whose centres are 1 apart: half the root of 3.
pub(crate) const HEX_ROWS: f32 = 0.866_025_4;

/// How the columns and rows of a hex map are staggered. Cells are always named by column and row.
///
/// ```
/// use gbfs_core::{Grid, Hexes, ivec2};
///
/// let (from, to) = (ivec2(0, 0), ivec2(3, 2));
/// let path = Grid::new(8, 8)?.with_hexes(Hexes::OddR).find_path(from, to)?;
/// assert_eq!(path.cost(), Hexes::OddR.distance(from, to).into());
/// assert_eq!(Hexes::OddR.to_axial(to), ivec2(2, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Hexes {
    /// Pointy tops. Odd rows lie half a hex further toward +x.
    OddR,
    /// Pointy tops. Even rows lie half a hex further toward +x.
    EvenR,
    /// Flat tops. Odd columns lie half a hex further toward +y.
    OddQ,
    /// Flat tops. Even columns lie half a hex further toward +y.
    EvenQ,
}

/// Which hex a line takes where it runs exactly along the edge between two.
#[derive(Clone, Copy)]
pub(crate) enum Lean {
    OneWay = 1,
    OtherWay = -1,
}

impl Lean {
    pub const BOTH: [Self; 2] = [Self::OneWay, Self::OtherWay];
}

impl Hexes {
    const NAMES: [(Self, &str); 4] =
        [(Self::OddR, "odd-r"), (Self::EvenR, "even-r"), (Self::OddQ, "odd-q"), (Self::EvenQ, "even-q")];

    /// Whether the hexes have a corner at the top, and so form rows.
    pub fn is_pointy(self) -> bool {
        matches!(self, Self::OddR | Self::EvenR)
    }

    /// The axial coordinates (q, r) of a cell. Cell (0, 0) is (0, 0) in both.
    #[inline]
    pub fn to_axial(self, cell: IVec2) -> IVec2 {
        cell.wrapping_sub(self.shear(cell))
    }

    /// The cell with the axial coordinates (q, r).
    #[inline]
    pub fn from_axial(self, axial: IVec2) -> IVec2 {
        axial.wrapping_add(self.shear(axial))
    }

    /// How far the two systems differ. It depends only on the coordinate that they share.
    #[inline]
    fn shear(self, IVec2 { x, y }: IVec2) -> IVec2 {
        match self {
            Self::OddR => ivec2(y >> 1, 0),
            Self::EvenR => ivec2(y - (y >> 1), 0),
            Self::OddQ => ivec2(0, x >> 1),
            Self::EvenQ => ivec2(0, x - (x >> 1)),
        }
    }

    /// The number of steps between two cells over open ground.
    #[inline]
    pub fn distance(self, from: IVec2, to: IVec2) -> u32 {
        (self.cube(to) - self.cube(from)).abs().max_element() as u32
    }

    /// Ranks equally good steps from `from`, so that a walk which always takes the lowest keeps near the line to `end`.
    ///
    /// A walk has no memory of where it began. So the two directions beside the line alternate by the bit-reversed
    /// number of steps that remain, which spreads each of them evenly.
    pub(crate) fn deviation(self, from: IVec2, to: IVec2, end: IVec2) -> u64 {
        let [line, step] = [end, to].map(|cell| (self.cube(cell) - self.cube(from)).truncate());
        let steps = self.distance(from, end);
        let dither = 255 - 2 * i64::from((steps as u8).reverse_bits());
        (512 * line.perp_dot(step) + dither * i64::from(steps)).unsigned_abs()
    }

    /// The offset from one cell's centre to another's, on a plane where neighbours lie 1 apart.
    pub fn offset(self, from: IVec2, to: IVec2) -> Vec2 {
        let Vec2 { x: q, y: r } = (self.cube(to) - self.cube(from)).truncate().as_vec2();
        if self.is_pointy() { vec2(q + r / 2.0, r * HEX_ROWS) } else { vec2(q * HEX_ROWS, r + q / 2.0) }
    }

    /// The cell at a finite offset from the centre of cell (0, 0).
    pub(crate) fn cell_at(self, offset: Vec2) -> IVec2 {
        let Vec2 { x, y } = offset.clamp(Vec2::splat(-1e8), Vec2::splat(1e8));
        let [q, r] = match self.is_pointy() {
            true => [x - y / HEX_ROWS / 2.0, y / HEX_ROWS],
            false => [x / HEX_ROWS, y - x / HEX_ROWS / 2.0],
        };
        let cube = vec2(q, r).extend(-q - r);
        self.from_axial(onto_plane(cube.round().as_i64vec3(), (cube - cube.round()).abs().max_position()))
    }

    /// The six cells around `cell`.
    pub fn neighbours(self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        self.directions(cell).map(move |dir| cell.wrapping_add(dir.offset()))
    }

    /// The cells along the straight line between two, with both ends. It is the same both ways.
    pub fn line(self, from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
        std::iter::once(from).chain(self.steps(from, to, Lean::OneWay))
    }

    /// The cells of a line, after `from`.
    pub(crate) fn steps(self, from: IVec2, to: IVec2, lean: Lean) -> impl Iterator<Item = IVec2> {
        let (along, steps) = (self.cube(to) - self.cube(from), i64::from(self.distance(from, to)));
        // In sixteenths of the least distance between two points of the line, so that the lean breaks only ties.
        let (scale, lean) = (16 * steps, I64Vec3::new(1, 2, -3) * lean as i64);
        (1..=steps).map(move |step| {
            let point = along.saturating_mul(I64Vec3::splat(16 * step)).saturating_add(lean);
            let rounded = point.saturating_add(I64Vec3::splat(scale / 2)).div_euclid(I64Vec3::splat(scale));
            let offset = onto_plane(rounded, (point - rounded * scale).abs().max_position());
            self.from_axial(self.to_axial(from).wrapping_add(offset))
        })
    }

    #[inline]
    fn cube(self, cell: IVec2) -> I64Vec3 {
        let axial = self.to_axial(cell).as_i64vec2();
        axial.extend(-axial.element_sum())
    }

    /// The steps from `cell` to its neighbours.
    #[inline]
    pub(crate) fn directions(self, cell: IVec2) -> DirSet {
        let (line, ahead) = if self.is_pointy() { (cell.y, Dir::POS_X) } else { (cell.x, Dir::POS_Y) };
        let is_shifted = (line & 1 == 1) == matches!(self, Self::OddR | Self::OddQ);
        let side = if is_shifted { ahead } else { ahead.turned(4) };
        DirSet::STRAIGHT | side.turned(-1).into() | side.turned(1).into()
    }
}

/// The axial part of rounded cube coordinates. They must add up to zero, so the one that was rounded most gives way.
fn onto_plane(mut rounded: I64Vec3, least_sure: usize) -> IVec2 {
    rounded[least_sure] -= rounded.element_sum();
    rounded.truncate().as_ivec2()
}

impl fmt::Display for Hexes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Hexes {
    type Err = ParseError;

    /// Reads `odd-r`, `even-r`, `odd-q` or `even-q`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let named = Self::NAMES.iter().find(|(_, name)| *name == text);
        named.map(|&(hexes, _)| hexes).ok_or_else(|| ParseError::new(text, "odd-r, even-r, odd-q or even-q"))
    }
}
