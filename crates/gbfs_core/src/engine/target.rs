//! A goal, resolved for one map and unit into a test on cells.

use glam::{IVec2, ivec2};

use crate::{
    geometry::{
        direction::Dir,
        hex::Hexes,
        limits::MAX_COORDINATE,
        rect::CellRect,
        topology::{Topology, Volume},
    },
    map::{sight::is_in_sight, view::View},
    model::{
        error::{Failure, Refusal},
        goal::{CellTest, Goal, Radius, Reach},
        work::OPEN_UNITS,
    },
};

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Shape {
    /// All of the bounds.
    #[default]
    Rect,
    Listed,
    /// Next to a listed cell.
    BesideListed,
    Near(CellRect, Reach),
    Matching(CellTest),
}

/// The most work for the tests along one jump. A search can't pause in the middle of one.
pub(super) const RAY_UNITS: u64 = 4000;

/// A cell as its line and its place along that.
type Key = [i32; 2];

/// The anchors at which a path may end, if the unit fits there.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Target {
    shape: Shape,
    /// Holds them all, and lies on the map.
    pub bounds: CellRect,
    /// What a shape is measured from: the anchors at which the unit covers one of the goal's own cells.
    core: CellRect,
    /// The listed cells in order, and the same with x and y swapped, so that a jump can bisect them.
    by_row: Vec<Key>,
    by_column: Vec<Key>,
    hexes: Option<Hexes>,
    topology: Topology,
    /// A cell of the level that the core is on.
    home: IVec2,
    /// That of the unit.
    overhang: i32,
}

impl Target {
    pub fn aim_at(&mut self, goal: &Goal, view: &View) -> Result<(), Failure> {
        let (map, topology) = (view.board.bounds(), view.board.topology);
        (self.hexes, self.topology, self.overhang) = (view.board.hexes, topology, view.unit.overhang());
        let (area, reach) = match *goal {
            Goal::Cell(cell) | Goal::NextTo(cell) | Goal::Within(cell, _) | Goal::InSight(cell, _)
                if !view.board.contains(cell) =>
            {
                return Err(Failure::OutOfBounds);
            }
            Goal::Cell(cell) => {
                self.aim_at_rect(Shape::Rect, cell.into());
                return Ok(());
            }
            Goal::Matching(ref test) => {
                self.aim_at_rect(Shape::Matching(test.clone()), map);
                return Ok(());
            }
            Goal::AnyOf(ref cells) | Goal::NextToAny(ref cells) => {
                if cells.is_empty() {
                    return Err(Refusal::NoGoals.into());
                } else if !cells.iter().all(|&cell| view.board.contains(cell)) {
                    return Err(Failure::OutOfBounds);
                }
                self.aim_at_cells(cells);
                if let Goal::NextToAny(_) = goal {
                    self.shape = Shape::BesideListed;
                    self.aim_at_rect(Shape::BesideListed, self.areas().reduce(CellRect::union).unwrap_or(map));
                }
                return Ok(());
            }
            Goal::Rect(area) => (area, None),
            Goal::NextTo(cell) => (cell.into(), Some(Reach::NextTo)),
            Goal::Within(cell, radius) => (cell.into(), Some(Reach::Within(radius))),
            Goal::InSight(cell, radius) => (cell.into(), Some(Reach::InSight(radius))),
            Goal::Near(area, reach) => (area, Some(reach)),
        };
        self.home = topology.level_around(area.middle()).min;
        let area = topology.clipped(self.home, area).ok_or(Failure::OutOfBounds)?;
        (self.shape, self.core) = match reach {
            Some(reach) => (Shape::Near(area, reach), view.unit.anchors_over(area)),
            None if topology.crosses_seam(self.home, area) => {
                (Shape::Near(area, Reach::Within(Radius::Chebyshev(0))), area)
            }
            None => (Shape::Rect, area),
        };
        self.bounds = self.areas().reduce(CellRect::union).ok_or(Failure::OutOfBounds)?;
        Ok(())
    }

    /// Like [`Self::aim_at`], for a query that takes what it can get. A goal that lies wholly off the map is moved
    /// to the edge.
    pub fn aim_toward(&mut self, goal: &Goal, view: &View) -> Result<Aim, Failure> {
        match self.aim_at(goal, view) {
            Err(Failure::OutOfBounds) => {}
            aimed => return aimed.map(|()| Aim::AtGoal),
        }
        let (map, level) = (view.board, |cell| view.board.topology.level_around(cell));
        let onto_edge = |area: CellRect| {
            Goal::Rect(CellRect::new(level(area.middle()).nearest(area.min), level(area.middle()).nearest(area.max)))
        };
        let inside = |cells: &[IVec2]| cells.iter().copied().filter(|&cell| map.contains(cell)).collect();
        let (goal, aim) = match goal {
            Goal::AnyOf(cells) | Goal::NextToAny(cells) if !cells.iter().any(|&cell| map.contains(cell)) => {
                (Goal::AnyOf(cells.iter().map(|&cell| level(cell).nearest(cell)).collect()), Aim::AtEdge)
            }
            Goal::AnyOf(cells) => (Goal::AnyOf(inside(cells)), Aim::AtGoal),
            Goal::NextToAny(cells) => (Goal::NextToAny(inside(cells)), Aim::AtGoal),
            &(Goal::Cell(cell) | Goal::NextTo(cell) | Goal::Within(cell, _) | Goal::InSight(cell, _)) => {
                (onto_edge(cell.into()), Aim::AtEdge)
            }
            &(Goal::Rect(area) | Goal::Near(area, _)) => (onto_edge(area), Aim::AtEdge),
            Goal::Matching(_) => return Err(Failure::OutOfBounds),
        };
        self.aim_at(&goal, view).map(|()| aim)
    }

    fn aim_at_rect(&mut self, shape: Shape, area: CellRect) {
        (self.shape, self.bounds, self.core, self.home) = (shape, area, area, area.min);
    }

    /// Takes cells of the map that it was last aimed on, and at least one.
    pub fn aim_at_cells(&mut self, cells: &[IVec2]) {
        self.bounds = CellRect::around(cells.iter().copied()).unwrap_or_default();
        (self.core, self.home) = (self.bounds, self.bounds.min);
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
        matches!(self.shape, Shape::Listed | Shape::BesideListed)
    }

    /// Whether only the game's own test can tell where it is.
    pub fn is_tested(&self) -> bool {
        matches!(self.shape, Shape::Matching(_))
    }

    pub fn needs_sight(&self) -> bool {
        matches!(self.shape, Shape::Near(_, Reach::InSight(_)))
    }

    pub fn radius(&self) -> Option<Radius> {
        match self.shape {
            Shape::Near(_, Reach::Within(radius) | Reach::InSight(radius)) => Some(radius),
            Shape::Near(_, Reach::NextTo) | Shape::BesideListed => Some(Radius::Chebyshev(1)),
            Shape::Rect | Shape::Listed | Shape::Matching(_) => None,
        }
    }

    /// What "near the goal" is measured from: each listed cell, or else the core.
    pub fn spots(&self) -> impl ExactSizeIterator<Item = CellRect> + Clone + '_ {
        let listed = |index: usize| ivec2(self.by_row[index][1], self.by_row[index][0]);
        (0..if self.is_listed() { self.by_row.len() } else { 1 })
            .map(move |index| if self.is_listed() { self.spot_of(listed(index)) } else { self.core })
    }

    /// Where those really are.
    pub fn volumes(&self) -> impl Iterator<Item = Volume> + '_ {
        self.spots().map(|spot| match self.shape {
            Shape::Matching(_) => self.topology.volume(spot),
            _ => self.topology.volume_around(self.home_of(spot), spot),
        })
    }

    /// A cell of the level that a spot is on.
    pub fn home_of(&self, spot: CellRect) -> IVec2 {
        if self.is_listed() { spot.max } else { self.home }
    }

    /// The square of the distance to the nearest spot.
    pub fn distance_squared(&self, cell: IVec2) -> i32 {
        let to = |volume| {
            self.topology.separation(self.hexes, cell, volume, |cell, spot| distance_squared(self.hexes, spot, cell))
        };
        self.volumes().map(to).map(|(across, levels)| across.saturating_add(levels * levels)).min().unwrap_or(0)
    }

    /// The same, if that is at most `most`, with the work it took. Listed cells further away are not looked at.
    pub fn distance_squared_up_to(&self, cell: IVec2, most: i32) -> (Option<i32>, u64) {
        let near = CellRect::from(cell).grown(most.isqrt() + self.overhang).intersection(self.bounds);
        let (distance, looks) = match near {
            _ if !self.topology.is_flat() => (Some(self.distance_squared(cell)), self.spots().len()),
            None if self.is_listed() => (None, 0),
            Some(near) if self.is_listed() && (near.size().y as usize) < self.by_row.len() / 8 => {
                let spots = self.listed_in(near, Dir::POS_X).map(|listed| self.spot_of(listed));
                (spots.map(|spot| distance_squared(self.hexes, spot, cell)).min(), 8 * near.size().y as usize)
            }
            _ => (Some(self.distance_squared(cell)), self.spots().len()),
        };
        (distance.filter(|&distance| distance <= most), looks as u64)
    }

    fn spot_of(&self, listed: IVec2) -> CellRect {
        if matches!(self.shape, Shape::BesideListed) {
            CellRect::new(listed - self.overhang, listed)
        } else {
            listed.into()
        }
    }

    /// Rectangles that together hold every accepted cell.
    pub fn areas(&self) -> impl Iterator<Item = CellRect> + Clone + '_ {
        let margin = self.radius().map_or(0, Radius::cells);
        let parts = move |spot: CellRect| self.topology.parts(self.home_of(spot), spot.grown(margin));
        let whole = self.is_tested().then_some(self.bounds);
        self.spots().filter(move |_| whole.is_none()).flat_map(parts).chain(whole)
    }

    #[inline]
    pub fn accepts<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2) -> bool {
        self.test(view, cell, &mut 0)
    }

    /// The same, and it adds the work of that to `units`.
    #[inline]
    pub fn test<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2, units: &mut u64) -> bool {
        self.bounds.contains(cell) && self.shape_holds(view, cell, units)
    }

    /// How many cells after `from` the first accepted one lies, from 0 to `length`, along a row or column.
    ///
    /// It adds the work of its tests to `units`. If that grows long it names the cell that it has come to, to go on from later.
    #[inline(never)]
    pub fn first_hit<const PLAIN: bool>(
        &self,
        view: &View<PLAIN>,
        from: IVec2,
        dir: Dir,
        length: i32,
        units: &mut u64,
    ) -> Option<i32> {
        let ray = CellRect::new(from, from + dir.offset() * length).intersection(self.bounds)?;
        if matches!(self.shape, Shape::Listed) && (PLAIN || !view.unit.mask.has_pass_only()) {
            let keys = self.listed_along(ray, dir);
            return [keys.first()?, keys.last()?].map(|key| (key[1] - key_along(from, dir)[1]).abs()).into_iter().min();
        }
        if matches!(self.shape, Shape::BesideListed) && self.topology.wrap.is_none() {
            self.listed_in(CellRect::new(ray.min, ray.max + self.overhang).grown(1), dir).next()?;
        }
        let [one, other] = [ray.min, ray.max].map(|end| (end - from).dot(dir.offset()));
        let limit = *units + RAY_UNITS;
        (one.min(other)..=one.max(other))
            .find(|&steps| steps > 0 && *units > limit || self.shape_holds(view, from + dir.offset() * steps, units))
    }

    /// The keys of the listed cells in a part of one line that runs in `dir`.
    fn listed_along(&self, part: CellRect, dir: Dir) -> &[Key] {
        let keys = if dir.is_horizontal() { &self.by_row } else { &self.by_column };
        let first = keys.partition_point(|&key| key < key_along(part.min, dir));
        &keys[first..keys.partition_point(|&key| key <= key_along(part.max, dir))]
    }

    /// The listed cells in an area, which is read line by line in `dir`.
    fn listed_in(&self, area: CellRect, dir: Dir) -> impl Iterator<Item = IVec2> {
        let ([first, low], [last, high]) = (key_along(area.min, dir), key_along(area.max, dir));
        let cell = move |[line, along]: Key| if dir.is_horizontal() { ivec2(along, line) } else { ivec2(line, along) };
        let part = move |line| CellRect::new(cell([line, low]), cell([line, high]));
        (first..=last).flat_map(move |line| self.listed_along(part(line), dir)).copied().map(cell)
    }

    fn shape_holds<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2, units: &mut u64) -> bool {
        *units += match self.shape {
            Shape::Rect => 0,
            Shape::Near(_, Reach::Within(_)) => 1,
            _ => OPEN_UNITS,
        };
        let copies = || self.topology.shifts().map(move |shift| cell + shift);
        view.may_end_at(cell)
            && match self.shape {
                Shape::Rect => true,
                Shape::Matching(ref test) => test.passes(cell),
                Shape::Listed => self.by_row.binary_search(&key_along(cell, Dir::POS_X)).is_ok(),
                Shape::BesideListed => {
                    let mut around = self.topology.parts(cell, view.unit.footprint(cell).grown(1));
                    around.any(|part| {
                        self.listed_in(part, Dir::POS_X).any(|listed| is_next_to(view, cell, listed.into()))
                    })
                }
                Shape::Near(area, Reach::NextTo) => is_next_to(view, cell, area),
                Shape::Near(_, Reach::Within(radius)) => copies().any(|cell| radius.spans(self.hexes, cell, self.core)),
                Shape::Near(area, Reach::InSight(radius)) => copies().any(|copy| {
                    let sees = |seen: IVec2| {
                        let own = view.unit.footprint(copy).nearest(seen);
                        let ends = [seen, own].map(|end| self.topology.wrapped(cell, end));
                        *units += 1;
                        radius.spans(self.hexes, own, seen.into()) && is_in_sight(view.sight, ends[0], ends[1], units)
                    };
                    self.core.contains(copy) || radius.spans(self.hexes, copy, self.core) && area.outline().any(sees)
                }),
            }
    }
}

/// What [`Target::aim_toward`] has aimed at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    AtGoal,
    AtEdge,
}

/// Whether a step could lead from one of the unit's cells into `area`, if that were open. It must cover none of it.
fn is_next_to<const PLAIN: bool>(view: &View<PLAIN>, anchor: IVec2, area: CellRect) -> bool {
    let (ground, topology) = (view.ground, view.ground.topology);
    let (mut bodies, wrapped) =
        (topology.shifts().map(|shift| view.unit.footprint(anchor + shift)), |cell| topology.wrapped(anchor, cell));
    let joins = |step| {
        ground.joins(view.rule(), step, |side| view.is_floor(wrapped(side)), |cell| ground.edges(wrapped(cell)).closed)
    };
    let leads_in = |own| match ground.hexes {
        Some(hexes) => hexes.neighbours(own).any(|next| area.contains(next) && joins([own, next])),
        None => joins([own, area.nearest(own)]),
    };
    let is_on_level = || !topology.has_levels() || topology.level_around(anchor).overlaps(area);
    !bodies.clone().any(|body| body.overlaps(area))
        && bodies.any(|body| {
            area.grown(1).intersection(body).is_some_and(|facing| is_on_level() && facing.cells().any(leads_in))
        })
}

/// For a goal with a list of cells, the place in it of the one that a path ends on, next to, or near.
pub(crate) fn goal_index(goal: &Goal, view: &View, end: IVec2) -> Option<usize> {
    let (Goal::AnyOf(cells) | Goal::NextToAny(cells)) = goal else { return None };
    let is_met = |cell: IVec2| matches!(goal, Goal::NextToAny(_)) && is_next_to(view, end, cell.into());
    // A listed cell may lie anywhere off the map.
    let gap = |cell: IVec2| {
        view.board
            .topology
            .offset(end, cell.clamp(end - 2 * MAX_COORDINATE, end + 2 * MAX_COORDINATE))
            .as_i64vec3()
            .length_squared()
    };
    let rank = |cell: IVec2| (!is_met(cell), gap(cell));
    (0..cells.len()).min_by_key(|&index| rank(cells[index]))
}

/// The square of the distance from `cell` to `spot`: as the crow flies, or on hexes in steps.
pub(crate) fn distance_squared(hexes: Option<Hexes>, spot: CellRect, cell: IVec2) -> i32 {
    match hexes {
        Some(hexes) => (hexes.distance(cell, spot.nearest(cell)) as i32).saturating_pow(2),
        // A goal may lie far off the map, such as on another floor.
        None => spot.gap(cell).as_i64vec2().length_squared().min(i32::MAX.into()) as i32,
    }
}

/// Orders cells line by line, for lines that run in `dir`.
fn key_along(cell: IVec2, dir: Dir) -> Key {
    if dir.is_horizontal() { [cell.y, cell.x] } else { [cell.x, cell.y] }
}
