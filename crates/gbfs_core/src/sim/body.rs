//! The little that a frame touches of each agent: where it is, and how far through its step.
//!
//! All of it is integers. Floats only show where on its line or curve a body is.

use glam::{I16Vec2, I64Vec2, IVec2, Vec2};

use super::{ids::MapId, position::Position};
use crate::{
    geometry::{
        direction::Dir,
        hex::Hexes,
        rect::CellRect,
        topology::{Period, Topology},
    },
    model::{cursor::Step, path::Travel},
};

/// A time, or a span of time, in nanoseconds.
pub(super) type Nanos = u64;
pub(super) const SECOND: Nanos = 1_000_000_000;
/// One cell as a length. Speeds are lengths a second.
pub(super) const CELL: u64 = 1 << 16;
/// One cell as an offset within a step.
pub(super) const SPAN: i64 = 1 << 12;
/// The phase of a finished step. At half of it, a body on foot crosses into the next cell.
pub(super) const WHOLE: u32 = 1 << 16;
/// A step this near to its end is finished, so that rounding never costs a frame.
const NEAR_ENOUGH: u64 = CELL * SECOND / 1000;
/// How far a body keeps from a border that rounding could put it on the wrong side of, in cells.
const OFF_BORDER: f32 = 4e-3;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Body {
    pub map: MapId,
    /// The anchor at which it stands, or that its step leaves.
    pub cell: IVec2,
    /// From that cell's centre to where it stands, or to where its step began.
    pub offset: I16Vec2,
    pub motion: Motion,
    /// Of its step, before and after the border. Slow ground makes them longer.
    pub lengths: [u32; 2],
    /// In a step, the length that it has covered times [`SECOND`]. In a wait, the time that remains. Else, the time
    /// that it has left of this frame.
    pub tally: u64,
    pub speed: u32,
    pub size: u8,
    /// As in [`Area`].
    pub period: Period,
    pub drive: Drive,
    pub company: Company,
    /// In this frame.
    pub has_moved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Motion {
    /// It stands until something wakes it.
    Asleep,
    /// It stands, and is due to decide what it does next.
    Ready,
    /// It stands for a time.
    Waiting,
    /// With no direction, it walks to the middle of its own cell. Both points count from that cell's centre.
    Walking { dir: Option<Dir>, border: I16Vec2, end: I16Vec2, is_curved: bool },
    /// Through a link or a portal. Unless it [glides](glide), the body is at the entrance until its time is up.
    Jumping { map: MapId, to: IVec2, glides: bool },
}

/// What sets a body's speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Drive {
    /// It is the same for a whole step.
    Even,
    /// It is worked out in each frame.
    Paced,
    /// The game moves it.
    Steered,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Company {
    /// It walks through others.
    Alone,
    InTraffic,
    /// It is in traffic, and enters cells that another may still be leaving.
    Following,
}

/// Some cells of a map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Area {
    pub map: MapId,
    pub cells: CellRect,
    /// For a big unit in traffic, which may reach over a seam: how the map repeats.
    pub period: Period,
}

impl Area {
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.map == other.map && self.cells.overlaps(self.nearest_copy(other))
    }

    /// Whether a body that moves from here to `to` comes onto a cell of `other`. So agents on one cell can part.
    #[inline]
    pub fn enters(self, to: Self, other: Self) -> bool {
        let shared = to.cells.intersection(to.nearest_copy(other)).filter(|_| to.map == other.map);
        shared.is_some_and(|shared| self.map != to.map || !to.nearest_copy(self).holds(shared))
    }

    #[must_use]
    pub fn grown(self, margin: i32) -> Self {
        Self { cells: self.cells.grown(margin), ..self }
    }

    #[inline]
    fn nearest_copy(self, other: Self) -> CellRect {
        match (self.period, other.period) {
            (Period::NONE, Period::NONE) => other.cells,
            (Period::NONE, period) | (period, _) => period.nearest_copy(self.cells, other.cells),
        }
    }
}

/// A step, with the map that it ends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stride {
    pub step: Step,
    pub map: MapId,
}

pub(super) fn to_fixed(offset: Vec2) -> I16Vec2 {
    (offset * SPAN as f32).round().as_i16vec2()
}

#[inline]
pub(super) fn to_float(offset: I16Vec2) -> Vec2 {
    offset.as_vec2() / SPAN as f32
}

/// From the centre of one cell to that of another, in cells.
#[inline]
pub(super) fn offset_between(hexes: Option<Hexes>, from: IVec2, to: IVec2) -> Vec2 {
    hexes.map_or((to - from).as_vec2(), |hexes| hexes.offset(from, to))
}

/// For a link that leads one cell aside at most, over a seam or to another level: that offset. A body is seen to go along it.
pub(super) fn glide(topology: Topology, step: Step) -> Option<IVec2> {
    let offset = topology.offset(step.from, step.to).truncate();
    (offset.abs().max_element() <= 1 && offset != step.to - step.from).then_some(offset)
}

pub(super) fn length_of(offset: I64Vec2) -> u64 {
    (offset.length_squared() as u64 * (CELL / SPAN as u64).pow(2)).isqrt()
}

fn middle(one: I64Vec2, other: I64Vec2) -> I64Vec2 {
    (one + other) / 2
}

impl Body {
    pub fn at(Position { map, cell, offset }: Position) -> Self {
        Self {
            map,
            cell,
            offset: to_fixed(offset),
            motion: Motion::Asleep,
            lengths: [0; 2],
            tally: 0,
            speed: 0,
            size: 1,
            period: Period::NONE,
            drive: Drive::Even,
            company: Company::Alone,
            has_moved: false,
        }
    }

    #[inline]
    pub fn is_in_traffic(&self) -> bool {
        self.company != Company::Alone
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        matches!(self.motion, Motion::Walking { .. } | Motion::Jumping { .. })
    }

    /// The map and the anchor that its step leads to, if it is in one that leaves its cell.
    #[inline]
    pub fn destination(&self) -> Option<(MapId, IVec2)> {
        match self.motion {
            Motion::Walking { dir, .. } => Some((self.map, self.cell + dir?.offset())),
            Motion::Jumping { map, to, .. } => Some((map, to)),
            _ => None,
        }
    }

    /// Where its next step will start.
    #[inline]
    pub fn next(&self) -> (MapId, IVec2) {
        self.destination().unwrap_or((self.map, self.cell))
    }

    #[inline]
    pub fn area_at(&self, (map, anchor): (MapId, IVec2)) -> Area {
        Area { map, cells: CellRect { min: anchor, max: anchor + (i32::from(self.size) - 1) }, period: self.period }
    }

    #[inline]
    pub fn area(&self) -> Area {
        self.area_at((self.map, self.cell))
    }

    #[inline]
    pub fn next_area(&self) -> Area {
        self.area_at(self.next())
    }

    #[inline]
    pub fn area_after(&self, stride: Stride) -> Area {
        self.area_at((stride.map, stride.step.to))
    }

    /// Whether its middle has left its cell. A link that it does not glide along is crossed at its very end.
    #[inline]
    pub fn is_across(&self) -> bool {
        matches!(self.motion, Motion::Walking { dir: Some(_), .. } | Motion::Jumping { glides: true, .. })
            && self.tally >= u64::from(self.lengths[0]) * SECOND
    }

    /// The anchor that its middle is at.
    #[inline]
    pub fn held_cell(&self) -> IVec2 {
        if self.is_across() { self.next().1 } else { self.cell }
    }

    pub fn step(&self, hexes: Option<Hexes>) -> Option<Step> {
        let (_, to) = self.destination()?;
        Some(match self.motion {
            Motion::Walking { end, is_curved: false, .. } => {
                let offset = to_float(end - to_fixed(offset_between(hexes, self.cell, to)));
                Step { offset, ..Step::new(self.cell, to, Travel::Walk) }
            }
            Motion::Walking { .. } => Step::new(self.cell, to, Travel::Walk),
            _ => Step::new(self.cell, to, Travel::Link),
        })
    }

    #[inline]
    fn whole(&self) -> u64 {
        (u64::from(self.lengths[0]) + u64::from(self.lengths[1])) * SECOND
    }

    /// The length of its step that lies ahead.
    pub fn length_left(&self) -> u64 {
        if self.is_moving() { self.whole().saturating_sub(self.tally) / SECOND } else { 0 }
    }

    pub fn time_left(&self) -> Nanos {
        match self.motion {
            Motion::Asleep | Motion::Ready => 0,
            Motion::Waiting => self.tally,
            _ => self.whole().saturating_sub(self.tally) / u64::from(self.speed.max(1)),
        }
    }

    /// What a body that stands has of the `time` that its pusher has left of this frame. It can't spend any twice.
    pub fn time_within(&self, time: Nanos) -> Nanos {
        match self.motion {
            _ if !self.has_moved => time,
            Motion::Waiting => 0,
            _ => time.min(self.tally),
        }
    }

    /// Goes on with its step for `time`, and may overshoot it.
    #[inline]
    pub fn advance(&mut self, time: Nanos) {
        self.tally = self.tally.saturating_add(u64::from(self.speed).saturating_mul(time));
        self.has_moved |= self.speed > 0;
    }

    #[inline]
    pub fn is_at_end_of_step(&self) -> bool {
        self.tally.saturating_add(NEAR_ENOUGH) >= self.whole()
    }

    /// The time by which it has overshot its step.
    pub fn overshoot(&self) -> Nanos {
        self.tally.saturating_sub(self.whole()) / u64::from(self.speed.max(1))
    }

    /// How far through its step it is, up to [`WHOLE`].
    pub fn phase(&self) -> u32 {
        let [first, second] = self.lengths.map(u64::from);
        let share = |done: u64, length: u64| (done / SECOND * u64::from(WHOLE / 2) / length) as u32;
        match self.tally.checked_sub(first * SECOND) {
            _ if self.is_at_end_of_step() => WHOLE,
            None => share(self.tally, first),
            Some(beyond) => WHOLE / 2 + share(beyond, second),
        }
    }

    /// The tally at a phase before the end. One before the border stays before it.
    pub fn tally_at(&self, phase: u32) -> u64 {
        let [first, second] = self.lengths.map(u64::from);
        let part = |phase: u32, length: u64| u64::from(phase) * length / u64::from(WHOLE / 2);
        let length =
            phase.checked_sub(WHOLE / 2).map_or_else(|| part(phase, first), |beyond| first + part(beyond, second));
        (length * SECOND).min(self.whole().saturating_sub(NEAR_ENOUGH + 1))
    }

    /// Begins a step on foot from where it stands, by `along` and then `beside` that cell's centre.
    ///
    /// The line has a kink on the border, if it needs one to touch no third cell. With `onward`, the offset to the cell
    /// after, it ends halfway round a curve, which the next step completes.
    pub fn walk(&mut self, dir: Option<Dir>, along: I16Vec2, beside: I16Vec2, curve: Option<Curve>) {
        let [start, along] = [self.offset, along].map(|offset| offset.as_i64vec2());
        let centre = along + beside.as_i64vec2();
        let curve = curve.filter(|_| beside == I16Vec2::ZERO && start.abs().max_element() < SPAN / 5);
        let border = match dir {
            None => start,
            _ if curve.is_some() || along.abs() == I64Vec2::splat(SPAN) || start + centre == along => along / 2,
            _ => {
                let (before, all) = (along.length_squared() / 2 - start.dot(along), (centre - start).dot(along).max(1));
                start + (centre - start) * before.clamp(0, all) / all
            }
        };
        let end = match curve {
            Some(Curve { onward: Some(onward) }) => middle(middle(border, along + onward.as_i64vec2() / 2), along),
            _ => centre,
        };
        self.motion =
            Motion::Walking { dir, border: border.as_i16vec2(), end: end.as_i16vec2(), is_curved: curve.is_some() };
        self.lengths = [0, 1].map(|half| {
            let [start, control, end] = self.half(half);
            let chord = length_of(end - start);
            // A quadratic curve is about halfway between its chord and its control polygon.
            (if curve.is_some() {
                chord.midpoint(length_of(control - start) + length_of(end - control))
            } else {
                chord
            }) as u32
        });
        // Even from the border itself, it is not across before it has moved.
        self.lengths[0] = self.lengths[0].max(dir.is_some().into());
        self.tally = 0;
    }

    /// The start, the control point and the end of the line or curve before the border, or of that after it.
    fn half(&self, half: usize) -> [I64Vec2; 3] {
        let Motion::Walking { border, end, is_curved, .. } = self.motion else { return [self.offset.as_i64vec2(); 3] };
        let [start, border, end] = [self.offset, border, end].map(|point| point.as_i64vec2());
        match (half, is_curved) {
            (0, true) => [start, border / 2, border],
            (0, false) => [start, middle(start, border), border],
            (_, true) => [border, border * 3 / 2, end],
            (_, false) => [border, middle(border, end), end],
        }
    }

    /// The direction in which it is going. It is zero unless it walks.
    pub fn direction(&self) -> I64Vec2 {
        let (phase, half) = (i64::from(self.phase()), i64::from(WHOLE / 2));
        let [start, control, end] = self.half(usize::from(phase >= half));
        let share = if phase >= half { phase - half } else { phase };
        ((control - start) * (half - share) + (end - control) * share) / half
    }

    /// From the centre of [`Body::cell`] to where it is.
    #[inline]
    pub fn point(&self) -> Vec2 {
        let Motion::Walking { border, end, is_curved, .. } = self.motion else { return to_float(self.offset) };
        let first = u64::from(self.lengths[0]) * SECOND;
        let (half, done, ends) = if self.tally < first {
            (0, self.tally, [self.offset, border])
        } else {
            (1, self.tally - first, [border, end])
        };
        let share = (done as i64 as f32 / (self.lengths[half].max(1) as f32 * SECOND as f32)).min(1.0);
        if !is_curved {
            return to_float(ends[0]).lerp(to_float(ends[1]), share);
        }
        let [start, control, end] = self.half(half).map(|point| to_float(point.as_i16vec2()));
        // The curve's own speed changes about linearly from one end to the other. This evens that out.
        let (first, last) = (start.distance(control), control.distance(end));
        let even = || ((first * first + share * (last * last - first * first)).sqrt() - first) / (last - first);
        let share = if (last - first).abs() < 1e-3 { share } else { even() };
        start.lerp(control, share).lerp(control.lerp(end, share), share)
    }

    #[inline]
    pub fn position(&self, hexes: Option<Hexes>) -> Position {
        let (mut cell, mut offset) = (self.cell, self.point());
        if let Motion::Walking { dir: Some(dir), .. } = self.motion {
            let mut along = offset_between(hexes, cell, cell + dir.offset());
            if self.is_across() {
                (cell, offset, along) = (cell + dir.offset(), offset - along, -along);
            }
            // Right on a corner, rounding could put it in a wall at the step's side. In traffic, any border matters.
            if hexes.is_none() && (dir.is_diagonal() || self.is_in_traffic()) {
                offset = offset.clamp(Vec2::splat(OFF_BORDER - 0.5), Vec2::splat(0.5 - OFF_BORDER));
            } else if self.is_in_traffic() {
                offset -= along * (offset.dot(along) - 0.5 + OFF_BORDER).max(0.0);
            }
        }
        Position { map: self.map, cell, offset }
    }
}

/// Asks for a step that rounds the turns at its ends.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    /// From the cell that it enters to the one after, if it is likely to go on.
    pub onward: Option<I16Vec2>,
}
