//! A goal, resolved for one map and unit into a test on cells.

use glam::{IVec2, ivec2};

use super::nodes::Place;
use crate::{
    geometry::{direction::Dir, line::passes_sides, rect::CellRect},
    map::{lines::is_in_sight, view::View},
    model::{
        error::{Failure, Refusal},
        goal::{Goal, Radius, Reach},
    },
};

#[derive(Clone, Copy, Debug, Default)]
enum Shape {
    /// All of the bounds.
    #[default]
    Rect,
    Listed,
    Near(CellRect, Reach),
}

/// The anchors at which a path may end, if the unit fits there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Target {
    shape: Shape,
    /// Holds them all, and lies on the map.
    pub bounds: CellRect,
    /// What a shape is measured from: the anchors at which the unit covers one of the goal's own cells.
    core: CellRect,
    /// The listed cells in order, and the same with x and y swapped, so that a jump can bisect them.
    by_row: Vec<u32>,
    by_column: Vec<u32>,
}

impl Target {
    pub fn aim_at(&mut self, goal: &Goal, view: &View) -> Result<(), Failure> {
        let map = view.board.bounds();
        let (area, reach) = match *goal {
            Goal::Cell(cell) => return self.aim_at_rect(cell.into(), map),
            Goal::Rect(area) => return self.aim_at_rect(area, map),
            Goal::AnyOf(ref cells) if cells.is_empty() => return Err(Refusal::NoGoals.into()),
            Goal::AnyOf(ref cells) if !cells.iter().all(|&cell| map.contains(cell)) => {
                return Err(Failure::OutOfBounds);
            }
            Goal::AnyOf(ref cells) => {
                self.aim_at_cells(cells);
                return Ok(());
            }
            Goal::NextTo(cell) => (cell.into(), Reach::NextTo),
            Goal::Within(cell, radius) => (cell.into(), Reach::Within(radius)),
            Goal::InSight(cell, radius) => (cell.into(), Reach::InSight(radius)),
            Goal::Near(area, reach) => (area, reach),
        };
        let area = area.intersection(map).ok_or(Failure::OutOfBounds)?;
        self.shape = Shape::Near(area, reach);
        self.core = view.unit.anchors_over(area);
        let margin = self.radius().map_or(0, Radius::cells);
        self.bounds = self.core.grown(margin).intersection(map).ok_or(Failure::OutOfBounds)?;
        Ok(())
    }

    fn aim_at_rect(&mut self, area: CellRect, map: CellRect) -> Result<(), Failure> {
        self.bounds = area.intersection(map).ok_or(Failure::OutOfBounds)?;
        (self.shape, self.core) = (Shape::Rect, self.bounds);
        Ok(())
    }

    /// Takes cells of the map, and at least one.
    pub fn aim_at_cells(&mut self, cells: &[IVec2]) {
        self.bounds = CellRect::around(cells.iter().copied()).unwrap_or_default();
        self.core = self.bounds;
        self.shape = if self.bounds.min == self.bounds.max { Shape::Rect } else { Shape::Listed };
        for (keys, dir) in [(&mut self.by_row, Dir::POS_X), (&mut self.by_column, Dir::POS_Y)] {
            keys.clear();
            keys.extend(cells.iter().map(|&cell| key_along(cell, dir)));
            keys.sort_unstable();
            keys.dedup();
        }
    }

    /// The one cell that it consists of, if so.
    #[inline]
    pub fn only_cell(&self) -> Option<IVec2> {
        (matches!(self.shape, Shape::Rect) && self.bounds.min == self.bounds.max).then_some(self.bounds.min)
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.shape, Shape::Listed)
    }

    pub fn needs_sight(&self) -> bool {
        matches!(self.shape, Shape::Near(_, Reach::InSight(_)))
    }

    pub fn radius(&self) -> Option<Radius> {
        match self.shape {
            Shape::Near(_, Reach::Within(radius) | Reach::InSight(radius)) => Some(radius),
            Shape::Near(_, Reach::NextTo) => Some(Radius::Chebyshev(1)),
            Shape::Rect | Shape::Listed => None,
        }
    }

    /// What "near the goal" is measured from: each listed cell, or else the core.
    pub fn spots(&self) -> impl ExactSizeIterator<Item = CellRect> + Clone + '_ {
        let count = if self.is_listed() { self.by_row.len() } else { 1 };
        (0..count).map(|index| if self.is_listed() { Place(self.by_row[index]).cell().into() } else { self.core })
    }

    /// The square of the distance to the nearest spot, as the crow flies.
    pub fn distance_squared(&self, cell: IVec2) -> i32 {
        self.spots().map(|spot| spot.gap(cell).length_squared()).min().unwrap_or(0)
    }

    /// Rectangles that together hold every accepted cell.
    pub fn areas(&self) -> impl Iterator<Item = CellRect> + '_ {
        self.spots().map(|spot| if self.is_listed() { spot } else { self.bounds })
    }

    #[inline]
    pub fn accepts<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2) -> bool {
        self.bounds.contains(cell) && self.shape_holds(view, cell)
    }

    /// How many cells after `from` the first accepted one lies, from 0 to `length`, along a row or column.
    #[inline(never)]
    pub fn first_hit<const PLAIN: bool>(&self, view: &View<PLAIN>, from: IVec2, dir: Dir, length: i32) -> Option<i32> {
        let ray = CellRect::new(from, from + dir.offset() * length).intersection(self.bounds)?;
        if self.is_listed() {
            let keys = if dir.is_horizontal() { &self.by_row } else { &self.by_column };
            let first = keys.partition_point(|&key| key < key_along(ray.min, dir));
            let past = keys.partition_point(|&key| key <= key_along(ray.max, dir));
            let ends = [keys[first..past].first()?, keys[first..past].last()?];
            return ends.map(|key| key.abs_diff(key_along(from, dir)) as i32).into_iter().min();
        }
        let [one, other] = [ray.min, ray.max].map(|end| (end - from).dot(dir.offset()));
        (one.min(other)..=one.max(other)).find(|&steps| self.shape_holds(view, from + dir.offset() * steps))
    }

    fn shape_holds<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2) -> bool {
        let nearest_covered = |goal: IVec2| view.unit.footprint(cell).nearest(goal);
        match self.shape {
            Shape::Rect => true,
            Shape::Listed => self.by_row.binary_search(&key_along(cell, Dir::POS_X)).is_ok(),
            Shape::Near(area, Reach::NextTo) => {
                let own = nearest_covered(area.min);
                !self.core.contains(cell)
                    && passes_sides(view.rule(), own, area.nearest(own), |side| view.is_floor(side))
            }
            Shape::Near(_, Reach::Within(radius)) => radius.reaches(self.core.gap(cell)),
            Shape::Near(area, Reach::InSight(radius)) => {
                let sees = |seen: IVec2| {
                    let own = nearest_covered(seen);
                    radius.reaches((seen - own).abs()) && is_in_sight(view.board, seen, own)
                };
                self.core.contains(cell) || radius.reaches(self.core.gap(cell)) && area.outline().any(sees)
            }
        }
    }
}

/// Orders cells line by line, for lines that run in `dir`.
fn key_along(cell: IVec2, dir: Dir) -> u32 {
    Place::of(if dir.is_horizontal() { cell } else { ivec2(cell.y, cell.x) }).0
}
