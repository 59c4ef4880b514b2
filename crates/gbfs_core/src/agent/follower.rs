//! An agent's way, and how far along it is.

use std::collections::VecDeque;

use glam::IVec2;

use crate::{
    geometry::{
        cost::{Cost, DIAGONAL, Prices, STRAIGHT},
        rect::CellRect,
    },
    grid::Grid,
    model::{
        cursor::{PathCursor, Step},
        path::{Path, Travel},
        unit::Unit,
    },
    query::field::DistanceField,
};

/// Where an agent is, and the steps that it means to take.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    /// Its size and mask.
    pub unit: Unit,
    /// The anchor at which it last stood, or was planned for.
    pub cell: Option<IVec2>,
    /// The step that it is in the middle of.
    pub stride: Option<Stride>,
    pub(crate) way: Way,
    /// Steps that traffic has put before the rest of the way.
    pub(crate) detour: VecDeque<Step>,
    /// The cell near a crowded goal that it makes do with. The detour leads there, and the way no longer counts.
    pub(crate) place: Option<IVec2>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Way {
    #[default]
    None,
    /// With a cursor that has passed every step begun.
    Path(Box<Path>, PathCursor),
    /// The field itself is shared, so it is passed to each call that needs it.
    Field,
}

/// A step under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stride {
    /// The step.
    pub step: Step,
    /// What it is for.
    pub kind: StrideKind,
    /// How much of it is done, up to [`Stride::WHOLE`]. On foot, the agent changes cells at [`Stride::HALF`].
    pub progress: u32,
}

/// What a [`Stride`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrideKind {
    /// A step of the way, which the map must go on allowing.
    Along,
    /// Back from a step that was given up, or to the middle of the agent's own cell.
    Back,
    /// A straight walk out of a wall, to the floor where a snapped path starts.
    OutOfWall,
    /// A jump to the start that the order names.
    Placing,
}

impl Stride {
    /// The progress of a finished stride.
    pub const WHOLE: u32 = 1 << 24;
    /// The progress at which a walker crosses into the next cell.
    pub const HALF: u32 = Self::WHOLE / 2;

    /// A stride that has not begun.
    pub fn new(from: IVec2, to: IVec2, kind: StrideKind) -> Self {
        Self { step: Step::new(from, to, Travel::Walk), kind, progress: 0 }
    }

    pub(crate) fn heading(self) -> IVec2 {
        (self.step.to - self.step.from).signum()
    }

    /// Whether the agent is in the cell that the step enters. A link is crossed at its very end.
    pub fn is_across(self) -> bool {
        self.progress >= if self.step.travel == Travel::Link { Self::WHOLE } else { Self::HALF }
    }
}

impl Follower {
    /// The path of the last plan.
    pub fn path(&self) -> Option<&Path> {
        if let Way::Path(path, _) = &self.way { Some(path) } else { None }
    }

    /// The place on that path from which its steps are still to be taken.
    pub fn cursor(&self) -> PathCursor {
        if let Way::Path(_, cursor) = self.way { cursor } else { PathCursor::default() }
    }

    /// Whether its way is a field.
    pub fn is_on_field(&self) -> bool {
        matches!(self.way, Way::Field)
    }

    /// The steps that come before the rest of its way.
    pub fn detour(&self) -> impl ExactSizeIterator<Item = Step> + '_ {
        self.detour.iter().copied()
    }

    /// Whether it is bound for a cell near its goal, since others stand on the goal itself.
    pub fn makes_do(&self) -> bool {
        self.place.is_some()
    }

    /// The anchor from which its next step starts. An agent finishes its stride before it does anything else.
    pub fn next_cell(&self) -> Option<IVec2> {
        self.stride.map(|stride| stride.step.to).or(self.cell)
    }

    /// The cost of the steps that it has not begun. Those of a detour count as if over plain floor.
    pub fn remaining_cost(&self, field: Option<&DistanceField>) -> Option<Cost> {
        let prices = Prices { straight: STRAIGHT, diagonal: DIAGONAL };
        let detour = Cost(self.detour.iter().map(|step| prices.across((step.to - step.from).signum())).sum());
        let way = match &self.way {
            _ if self.place.is_some() => Cost::ZERO,
            Way::Path(path, cursor) => cursor.remaining_cost(path),
            Way::Field => field?.distance(self.way_resumes_at()?)?,
            Way::None => return None,
        };
        Some(detour + way)
    }

    /// Where an agent with no errand stands once it has finished its steps, if it has any.
    pub(crate) fn home(&self) -> Option<IVec2> {
        self.detour.back().or(self.stride.as_ref().map(|stride| &stride.step)).map(|step| step.to)
    }

    fn way_resumes_at(&self) -> Option<IVec2> {
        self.detour.back().map(|step| step.to).or(self.next_cell())
    }

    /// The steps that it has not begun. Those of a path or detour are not checked against the map.
    pub fn steps_ahead<'a>(&'a self, grid: &'a Grid, field: Option<&'a DistanceField>) -> impl Iterator<Item = Step> {
        let (mut cell, mut cursor) = (self.way_resumes_at(), self.cursor());
        let of_way = std::iter::from_fn(move || {
            let step = match &self.way {
                _ if self.place.is_some() => None,
                Way::Path(path, _) => cursor.advance(path),
                Way::Field => field?.next_step(grid, cell?),
                Way::None => None,
            }?;
            cell = Some(step.to);
            Some(step)
        });
        self.detour().chain(of_way)
    }

    /// The stride that it would take next, or `None` at the end of its way.
    pub fn next_stride(&self, grid: &Grid, field: Option<&DistanceField>) -> Option<Stride> {
        let cell = self.next_cell()?;
        let is_unbegun = self.cursor() == PathCursor::default() && self.detour.is_empty() && self.place.is_none();
        if let Some(path) = self.path().filter(|path| path.snapped_start() && is_unbegun && path.start() != cell) {
            return Some(Stride::new(cell, path.start(), StrideKind::OutOfWall));
        }
        self.steps_ahead(grid, field).next().map(|step| Stride { step, kind: StrideKind::Along, progress: 0 })
    }

    /// Whether the map as it is now lets it take `stride`.
    pub fn may_take(&self, grid: &Grid, stride: Stride) -> bool {
        match stride.kind {
            StrideKind::Along => self.cell == Some(stride.step.from) && grid.allows(stride.step, &self.unit),
            StrideKind::OutOfWall => grid.entry_cost(stride.step.to, &self.unit).is_some(),
            StrideKind::Back | StrideKind::Placing => true,
        }
    }

    /// Takes up what [`Follower::next_stride`] has named.
    pub fn begin(&mut self, stride: Stride) {
        if stride.kind == StrideKind::Along {
            self.skip_steps(1);
        }
        self.stride = Some(stride);
    }

    /// Ends its stride, and returns it.
    pub fn finish(&mut self) -> Option<Stride> {
        self.cell = self.next_cell();
        self.stride.take()
    }

    /// Puts `steps` in place of the first `count` ahead.
    pub(crate) fn replace_steps(&mut self, count: usize, steps: &[Step]) {
        self.skip_steps(count);
        steps.iter().rev().for_each(|&step| self.detour.push_front(step));
    }

    /// Takes the first `count` steps off those ahead.
    fn skip_steps(&mut self, count: usize) {
        let of_detour = count.min(self.detour.len());
        self.detour.drain(..of_detour);
        if let Way::Path(path, cursor) = &mut self.way {
            (of_detour..count).for_each(|_| _ = cursor.advance(path));
        }
    }

    /// Gives up its stride and walks back. The step is the next one ahead again.
    pub fn turn_back(&mut self) {
        let Some(Stride { step, kind, progress }) = self.stride else { return };
        match kind {
            StrideKind::Along => self.detour.push_front(step),
            // Turning back twice is going on.
            StrideKind::Back if self.detour.front().is_some_and(|next| next.to == step.from) => self.skip_steps(1),
            _ => {}
        }
        let back = Stride { progress: Stride::WHOLE - progress, ..Stride::new(step.to, step.from, StrideKind::Back) };
        self.stride = (step.travel == Travel::Walk).then_some(back);
        self.cell = Some(step.from);
    }

    /// Turns back if the map no longer allows its stride, unless it is safely across. Returns whether it did.
    pub fn turn_back_if_cut(&mut self, grid: &Grid) -> bool {
        let Some(stride) = self.stride.filter(|&stride| !self.may_take(grid, stride)) else { return false };
        let fits = |cell| grid.entry_cost(cell, &self.unit).is_some();
        let is_better_off_going_on = stride.is_across() && (fits(stride.step.to) || !fits(stride.step.from));
        if !is_better_off_going_on {
            self.turn_back();
        }
        !is_better_off_going_on
    }

    /// Stops where it is, and counts as standing on the cell that its middle is in.
    pub fn halt(&mut self) {
        if self.stride.is_some_and(|stride| !stride.is_across()) {
            self.turn_back();
        }
        self.finish();
    }

    /// Whether an agent at `anchor` is at most `slack` cells from where its follower has it.
    pub fn is_in_place(&self, anchor: IVec2, slack: u32) -> bool {
        let expected = match self.stride {
            Some(Stride { kind: StrideKind::Placing, .. }) => return true,
            Some(Stride { step, .. }) => CellRect::new(step.from, step.to),
            None => self.cell.unwrap_or(anchor).into(),
        };
        expected.nearest(anchor).chebyshev_distance(anchor) <= slack
    }

    /// Takes a path, or with `None` a field, as its way. It keeps its stride.
    pub fn set_way(&mut self, path: Option<Path>) {
        self.drop_way();
        self.way = path.map_or(Way::Field, |path| Way::Path(Box::new(path), PathCursor::default()));
    }

    /// Takes a path that leads round other agents to the goal. An agent on a field stays on it.
    pub fn take_way_round(&mut self, path: Path) {
        if self.is_on_field() {
            (self.detour, self.place) = (path.steps().collect(), None);
        } else {
            self.set_way(Some(path));
        }
    }

    /// Forgets the steps ahead. It keeps its stride, so that a later way goes on from the middle of that.
    pub fn drop_way(&mut self) {
        (self.way, self.detour, self.place) = (Way::None, VecDeque::new(), None);
    }

    /// Call on arrival. It keeps its path to be read, but takes no further step of its way.
    pub fn stay(&mut self) {
        self.place = self.place.and(self.cell);
        if self.is_on_field() {
            self.way = Way::None;
        }
    }

    /// Forgets a detour that the map no longer allows.
    pub fn drop_detour(&mut self) {
        (self.detour, self.place) = (VecDeque::new(), self.place.filter(|_| !self.is_on_field()));
    }
}
