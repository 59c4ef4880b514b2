//! Finding the floor nearest to a spot, for snapping and partial paths.

use glam::{IVec2, ivec2};

use super::{cells::CellRules, target::Target};
use crate::{CellRect, direction::Dir, view::View, work::Meter};

/// The cells that tie for the least distance so far.
#[derive(Default)]
pub(crate) struct Nearest {
    pub cells: Vec<IVec2>,
    distance_squared: i32,
}

impl Nearest {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.distance_squared = i32::MAX;
    }

    fn consider(&mut self, cell: IVec2, distance_squared: i32) {
        if distance_squared < self.distance_squared {
            self.cells.clear();
            self.distance_squared = distance_squared;
        }
        if distance_squared == self.distance_squared {
            self.cells.push(cell);
        }
    }

    /// Considers the open cells around `spot`, row by row outward, until none can be nearer or the work is used up.
    ///
    /// `is_wanted` must answer alike for open cells that are side by side, since it is asked once for each stretch.
    pub fn look_around(&mut self, spot: CellRect, view: &View, is_wanted: impl Fn(IVec2) -> bool, meter: &mut Meter) {
        let map = view.terrain.bounds();
        for away in 0.. {
            let spare = self.distance_squared - away * away;
            let rows = [spot.min.y - away, spot.max.y + away];
            if spare < 0 || !meter.has_work_left() || rows[0] < 0 && rows[1] > map.max.y {
                return;
            }
            let columns = spot.grown(spare.isqrt());
            let stride = if away == 0 { 1 } else { rows[1] - rows[0] };
            for y in (rows[0]..=rows[1]).step_by(stride as usize).filter(|y| (0..=map.max.y).contains(y)) {
                for x in (columns.min.x.max(0)..=columns.max.x.min(map.max.x)).step_by(64) {
                    self.look_along(ivec2(x, y), spot, view, &is_wanted, meter);
                }
            }
        }
    }

    /// Considers the nearest cells of each open stretch among 64 cells of a row.
    fn look_along(
        &mut self,
        first: IVec2,
        spot: CellRect,
        view: &View,
        is_wanted: impl Fn(IVec2) -> bool,
        meter: &mut Meter,
    ) {
        let on_map = u64::MAX >> (64 - (view.terrain.size.x - first.x).min(64));
        let mut open = !view.walls(first, Dir::POS_X) & on_map;
        meter.charge(view.effort());
        while open != 0 {
            meter.charge(1);
            let left = first.x + open.trailing_zeros() as i32;
            let right = left + (open >> open.trailing_zeros()).trailing_ones() as i32 - 1;
            open &= open.wrapping_add(1 << open.trailing_zeros());
            if is_wanted(first.with_x(left)) {
                for x in spot.min.x.clamp(left, right)..=spot.max.x.clamp(left, right) {
                    self.consider(first.with_x(x), spot.gap(first.with_x(x)).length_squared());
                }
            }
        }
    }
}

/// Floods all that can be reached, and keeps the cells nearest to a target.
pub(super) struct NearestReachable<'a> {
    pub target: &'a Target,
    pub nearest: &'a mut Nearest,
}

impl CellRules for NearestReachable<'_> {
    fn settle(&mut self, cell: IVec2) -> bool {
        self.nearest.consider(cell, self.target.distance_squared(cell));
        false
    }
}
