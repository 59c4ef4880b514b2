//! Where a follower is between two cells.

use bevy::prelude::*;
use gbfs_core::{Hexes, Step, Travel, internal::Stride};

use crate::world::{
    map::{MapId, offset_between},
    position::{ParentSpace, Positions},
};

/// A stride this near to its end, in cells, is finished. It keeps rounding from costing a frame.
const NEAR_ENOUGH: f32 = 1e-3;
/// How far a body keeps from a border that rounding could put it on the wrong side of, in cells.
const OFF_BORDER: f32 = 4e-3;

/// A follower's exact place and pace. A `Transform` far from the origin is too coarse to add small moves to.
#[derive(Component, Default)]
pub(crate) struct Motion {
    /// From the middle of the unit at its [`Motion::base`], in cells.
    pub offset: Vec2,
    pub base: IVec2,
    /// The world position that those stand for. If the entity is at another, the game has moved it.
    pub position: Option<Vec3>,
    /// What that position was turned into cells by.
    pub reckoning: Reckoning,
    pub glide: Option<Glide>,
    /// The length of the frame that these are for.
    pub seconds: f32,
    /// The cells' worth of movement that this frame has left, and has used.
    pub allowance: f32,
    pub used: f32,
    /// Its speed in this frame, as far as its group and a chased target allow.
    pub top_speed: f32,
    /// The most speed that its group lets it have in this frame.
    pub group_pace: Option<f32>,
    /// The cells' worth of movement that it has spent waiting at a portal.
    pub in_portal: f32,
    pub parent: Option<Box<ParentSpace>>,
}

impl Motion {
    /// The offset from the centre of a step's first cell to that of its second.
    pub fn along(&self, step: Step) -> Vec2 {
        offset_between(self.reckoning.hexes, step.from, step.to)
    }

    /// Where the body's middle is, in cells from that of its unit at `anchor`.
    pub fn offset_from(&self, anchor: IVec2) -> Vec2 {
        self.offset + offset_between(self.reckoning.hexes, anchor, self.base)
    }
}

/// If any of these changes, a world position may stand for another anchor.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Reckoning {
    pub map: MapId,
    /// How often the layout of some map has changed.
    pub layout_changes: u32,
    pub hexes: Option<Hexes>,
    pub unit_size: u32,
}

/// The line or curve that a body takes through a stride, in cells from the middle of the unit at the stride's start.
///
/// It has two halves, which meet on the border between the two cells. So a stride's progress says exactly which
/// cell the body is in, and a body that is off centre touches no third cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Glide {
    pub step: Step,
    /// From centre to centre.
    along: Vec2,
    halves: [Curve; 2],
    /// How much longer than its length it takes.
    slowness: f32,
}

/// A quadratic Bézier curve, over a range of a stride's progress.
#[derive(Clone, Copy, Debug)]
struct Curve {
    points: [Vec2; 3],
    progress: [u32; 2],
    length: f32,
}

impl Curve {
    fn new([start, control, end]: [Vec2; 3], progress: [u32; 2]) -> Self {
        let length = start.distance(end).midpoint(start.distance(control) + control.distance(end));
        Self { points: [start, control, end], progress, length }
    }

    /// How much of it lies before `progress`, from 0 to 1.
    fn share(&self, progress: u32) -> f32 {
        let [first, last] = self.progress;
        if progress >= last { 1.0 } else { progress.saturating_sub(first) as f32 / (last - first) as f32 }
    }

    /// The curve's parameter at `progress`. It makes the speed even, given that a bend's own changes about linearly.
    fn parameter(&self, progress: u32) -> f32 {
        let ([start, control, end], share) = (self.points, self.share(progress));
        let (first, last) = (start.distance(control), control.distance(end));
        if (last - first).abs() < NEAR_ENOUGH || share == 1.0 {
            return share;
        }
        ((first * first + share * (last * last - first * first)).sqrt() - first) / (last - first)
    }
}

/// How a glide treats the turns at its ends.
#[derive(Clone, Copy)]
pub(crate) enum Corners {
    Sharp,
    /// With the offset from the centre of its last cell to where the next step is likely to end.
    Rounded(Option<Vec2>),
}

impl Glide {
    /// The rest of a stride on foot, from the point `start`.
    pub fn on_foot(
        Stride { step, progress, .. }: Stride,
        along: Vec2,
        start: Vec2,
        corners: Corners,
        slowness: f32,
    ) -> Self {
        let centre = along + step.offset;
        // A turn is the curve from one border of its cell to the next, drawn toward the centre. Each of the two steps
        // takes half of it.
        let is_out_of_turn = matches!(corners, Corners::Rounded(_))
            && progress == 0
            && step.offset == Vec2::ZERO
            && start.abs().max_element() < 0.2;
        let gate = match along.abs().to_array() {
            _ if progress >= Stride::HALF => start,
            _ if is_out_of_turn => along / 2.0,
            [1.0, 1.0] => along / 2.0,
            _ if is_across_edge(along) => {
                let share = (0.5 - start.dot(along)) / (centre - start).dot(along).max(NEAR_ENOUGH);
                start.lerp(centre, share.clamp(0.0, 1.0))
            }
            _ => start.midpoint(centre),
        };
        let leaving = if is_out_of_turn { gate / 2.0 } else { start.midpoint(gate) };
        let end = match corners {
            Corners::Rounded(Some(onward)) => gate.midpoint(centre.midpoint(along + onward)).midpoint(centre),
            _ => centre,
        };
        let halves = [
            Curve::new([start, leaving, gate], [progress.min(Stride::HALF), Stride::HALF]),
            Curve::new([gate, gate.midpoint(centre), end], [progress.max(Stride::HALF), Stride::WHOLE]),
        ];
        Self { step, along, halves, slowness }
    }

    /// A link, which takes as long as walking `cells`. The body waits at the entrance until its time is up.
    pub fn by_link(step: Step, along: Vec2, start: Vec2, cells: f32) -> Self {
        let half = |progress| Curve { points: [start; 3], progress, length: cells / 2.0 };
        Self { step, along, halves: [half([0, Stride::HALF]), half([Stride::HALF, Stride::WHOLE])], slowness: 1.0 }
    }

    /// The cells' worth of movement between two values of progress.
    pub fn effort(&self, from: u32, to: u32) -> f32 {
        self.halves.iter().map(|half| (half.share(to) - half.share(from)) * half.length * self.slowness).sum()
    }

    /// How far `allowance` takes it from `progress`.
    pub fn reach(&self, mut progress: u32, mut allowance: f32) -> u32 {
        for half in &self.halves {
            let [first, last] = half.progress;
            let due = (1.0 - half.share(progress)) * half.length * self.slowness;
            if due > allowance + if last == Stride::WHOLE { NEAR_ENOUGH } else { 0.0 } {
                let gained = allowance / (half.length * self.slowness) * (last - first) as f32;
                return (progress + gained.round() as u32).min(last - 1);
            }
            (progress, allowance) = (progress.max(last), (allowance - due).max(0.0));
        }
        progress
    }

    pub fn point(&self, progress: u32) -> Vec2 {
        if self.step.travel == Travel::Link && progress == Stride::WHOLE {
            return self.along;
        }
        let half = &self.halves[usize::from(progress >= Stride::HALF)];
        let ([start, control, end], share) = (half.points, half.parameter(progress));
        if share == 1.0 { end } else { start.lerp(control, share).lerp(control.lerp(end, share), share) }
    }

    /// The direction in which it runs at `progress`. It is zero in a link.
    pub fn direction(&self, progress: u32) -> Vec2 {
        let half = &self.halves[usize::from(progress >= Stride::HALF)];
        let [start, control, end] = half.points;
        (control - start).lerp(end - control, half.parameter(progress))
    }
}

/// Whether a step by this offset leads to a cell that shares an edge with its first.
fn is_across_edge(along: Vec2) -> bool {
    (along.length_squared() - 1.0).abs() < NEAR_ENOUGH
}

/// Moves an offset that is on or near the border of a step well into the cell that the stride's progress says.
pub(crate) fn off_border(offset: Vec2, along: Vec2, stride: Stride) -> Vec2 {
    // How far it is past the border. A diagonal step has one for each axis.
    let past = match stride.step.travel {
        Travel::Walk if along.abs() == Vec2::ONE => offset * along - 0.5,
        Travel::Walk if is_across_edge(along) => Vec2::splat(offset.dot(along) - 0.5),
        _ => return offset,
    };
    let kept = if stride.is_across() { past.max(Vec2::splat(OFF_BORDER)) } else { past.min(Vec2::splat(-OFF_BORDER)) };
    offset + (kept - past) * along
}

/// Keeps each child's parent space, since a follower can't read parents while it writes transforms.
pub(crate) fn note_parents(mut children: Query<(&ChildOf, &mut Motion)>, positions: Positions) {
    for (child_of, mut motion) in &mut children {
        let space = positions.space_of(child_of.parent());
        **motion.parent.get_or_insert_with(|| Box::new(space)) = space;
    }
}
