//! Finding the floor nearest to a spot, for snapping and partial paths.

use glam::{IVec2, ivec2};

use super::{
    cells::CellRules,
    target::{Target, distance_squared},
};
use crate::{geometry::rect::CellRect, map::view::View, model::work::Meter};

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

    /// Considers the open cells around a spot of `home`'s level, until none can be nearer or the work is used up.
    ///
    /// `is_wanted` must answer alike for open cells that are side by side, since it is asked once for each stretch.
    pub fn look_around(
        &mut self,
        home: IVec2,
        spot: CellRect,
        view: &View,
        is_wanted: impl Fn(IVec2) -> bool,
        meter: &mut Meter,
    ) {
        let topology = view.board.topology;
        let own = topology.position(home).z;
        let rises = (0..topology.levels).flat_map(|rise| [-rise, rise]).skip(1);
        for rise in rises.filter(|rise| (0..topology.levels).contains(&(own + rise))) {
            let (to_level, level) = (
                topology.shift_of(own + rise) - topology.shift_of(own),
                topology.first.moved(topology.shift_of(own + rise)),
            );
            for shift in topology.shifts() {
                self.look_on_level(level, spot.moved(to_level + shift), rise * rise, view, &is_wanted, meter);
            }
        }
    }

    /// Row by row outward. `height` is the square of the distance from the spot's own level.
    fn look_on_level(
        &mut self,
        map: CellRect,
        spot: CellRect,
        height: i32,
        view: &View,
        is_wanted: impl Fn(IVec2) -> bool,
        meter: &mut Meter,
    ) {
        for away in 0.. {
            let spare = self.distance_squared - height - away * away;
            let rows = [spot.min.y - away, spot.max.y + away];
            if spare < 0 || !meter.has_work_left() || rows[0] < map.min.y && rows[1] > map.max.y {
                return;
            }
            let reach =
                if view.board.hexes.is_some() { self.distance_squared.isqrt() } else { spare.isqrt().max(away) };
            let Some(area) = spot.grown(reach).intersection(map) else { continue };
            let stride = if away == 0 { 1 } else { rows[1] - rows[0] };
            for y in (rows[0]..=rows[1]).step_by(stride as usize).filter(|y| (map.min.y..=map.max.y).contains(y)) {
                meter.charge(view.effort() * (1 + (area.max.x - area.min.x) as u64 / 64));
                for CellRect { min, max } in view.open_stretches(area, y) {
                    meter.charge(1);
                    let nearest = spot.min.x.clamp(min.x, max.x)..=spot.max.x.clamp(min.x, max.x);
                    for cell in nearest.map(|x| ivec2(x, y)).take_while(|_| is_wanted(min)) {
                        self.consider(cell, distance_squared(view.board.hexes, spot, cell).saturating_add(height));
                    }
                }
            }
        }
    }
}

/// Floods all that can be reached, and keeps the cells nearest to a target.
pub(crate) struct NearestReachable<'a> {
    pub view: View<'a>,
    pub target: &'a Target,
    pub nearest: &'a mut Nearest,
    /// The work of measuring the last cell.
    pub units: u64,
}

impl CellRules for NearestReachable<'_> {
    fn settling_units(&self, _: IVec2) -> u64 {
        self.units
    }

    fn settle(&mut self, cell: IVec2) -> bool {
        let distance;
        (distance, self.units) = self.target.distance_squared_up_to(cell, self.nearest.distance_squared);
        if let Some(distance) = distance.filter(|_| self.view.may_end_at(cell)) {
            self.nearest.consider(cell, distance);
        }
        false
    }
}
