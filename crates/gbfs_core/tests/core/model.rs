//! A naive model of the rules, which shares no code with the crate: the oracle and the step checker.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap, HashSet},
};

use gbfs_core::{
    Cost, Diagonals, Goal, Grid, IVec2, Link, Mask, Path, PathCursor, Radius, Reach, Tile, Travel, Unit, ivec2,
};

pub const STRAIGHT: u64 = 2378;

pub fn units(cost: Cost) -> u64 {
    (cost.in_cells() * STRAIGHT as f64).round() as u64
}

#[derive(Clone, Debug)]
pub struct Model {
    pub size: IVec2,
    pub rule: Diagonals,
    pub diagonal: u64,
    pub walls: HashSet<IVec2>,
    /// Of every cell, walls too.
    pub costs: HashMap<IVec2, u8>,
    pub obstacles: Vec<gbfs_core::CellRect>,
    /// In cells, by entrance and exit.
    pub links: BTreeMap<([i32; 2], [i32; 2]), u32>,
}

#[derive(Clone, Debug)]
pub struct Mover {
    pub size: i32,
    pub walls: HashSet<IVec2>,
    pub opened_walls: HashSet<IVec2>,
    pub opened_obstacles: HashSet<IVec2>,
    pub dearer: HashSet<IVec2>,
    pub extra: u8,
}

impl Mover {
    pub fn plain() -> Self {
        let none = HashSet::new;
        Self { size: 1, walls: none(), opened_walls: none(), opened_obstacles: none(), dearer: none(), extra: 0 }
    }

    pub fn unit(&self) -> Unit {
        let mask = Mask::new()
            .with_opened_walls(self.opened_walls.clone())
            .with_opened_obstacles(self.opened_obstacles.clone())
            .with_walls(self.walls.clone());
        Unit::of_size(self.size as u32).with_mask(mask.with_extra_cost(self.dearer.clone(), self.extra))
    }

    pub fn covers(&self, anchor: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size * size).map(move |index| anchor + ivec2(index % size, index / size))
    }
}

impl Model {
    pub fn to_grid(&self) -> Grid {
        let floor = |cell| Tile::Floor(self.costs[&cell]);
        let mut grid = Grid::from_fn(self.size.x as u32, self.size.y as u32, floor).unwrap().with_diagonals(self.rule);
        grid.set_tiles(self.cells().filter(|cell| self.walls.contains(cell)).map(|cell| (cell, Tile::Wall))).unwrap();
        grid.set_diagonal_cost(self.diagonal as f64 / STRAIGHT as f64).unwrap();
        for (&(from, to), &cost) in &self.links {
            grid.add_link(Link::one_way(from.into(), to.into(), cost)).unwrap();
        }
        self.obstacles.iter().for_each(|&area| grid.add_obstacle(area));
        grid
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.x * size.y).map(move |index| ivec2(index % size.x, index / size.x))
    }

    pub fn contains(&self, cell: IVec2) -> bool {
        self.costs.contains_key(&cell)
    }

    pub fn is_floor(&self, mover: &Mover, cell: IVec2) -> bool {
        let is_walled = self.walls.contains(&cell) && !mover.opened_walls.contains(&cell);
        let is_covered =
            self.obstacles.iter().any(|area| area.contains(cell)) && !mover.opened_obstacles.contains(&cell);
        self.contains(cell) && !mover.walls.contains(&cell) && !is_walled && !is_covered
    }

    pub fn fits(&self, mover: &Mover, anchor: IVec2) -> bool {
        mover.covers(anchor).all(|cell| self.is_floor(mover, cell))
    }

    pub fn entry(&self, mover: &Mover, anchor: IVec2) -> u64 {
        let extra = |cell| if mover.dearer.contains(&cell) { mover.extra } else { 0 };
        mover.covers(anchor).map(|cell| u64::from(self.costs[&cell]) + u64::from(extra(cell))).max().unwrap()
    }

    /// The price of one step, if it is legal.
    pub fn step(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        let gap = (to - from).abs();
        let legal = gap.max_element() == 1
            && self.fits(mover, to)
            && sides_allow(self.rule, from, to, |side| self.fits(mover, side));
        legal.then(|| self.entry(mover, to) * if gap == IVec2::ONE { self.diagonal } else { STRAIGHT })
    }

    pub fn link(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        let cost = self.links.get(&(from.into(), to.into())).filter(|_| self.fits(mover, to))?;
        Some(u64::from(*cost) * STRAIGHT)
    }

    pub fn moves(&self, mover: &Mover, from: IVec2) -> Vec<(IVec2, u64)> {
        let near = (0..9).map(|index| from + ivec2(index % 3 - 1, index / 3 - 1));
        let steps = near.filter_map(|to| Some((to, self.step(mover, from, to)?)));
        let exits = self.links.keys().filter(|link| link.0 == from.to_array()).map(|link| IVec2::from(link.1));
        steps.chain(exits.filter_map(|to| Some((to, self.link(mover, from, to)?)))).collect()
    }

    /// The cheapest cost to every cell that can be reached.
    pub fn costs_from(&self, mover: &Mover, start: IVec2) -> HashMap<IVec2, u64> {
        dijkstra([start], |cell| self.moves(mover, cell))
    }

    /// The cheapest cost from every cell that has a way to the goal.
    pub fn costs_to(&self, mover: &Mover, goal: &Goal) -> HashMap<IVec2, u64> {
        let mut into: HashMap<IVec2, Vec<(IVec2, u64)>> = HashMap::new();
        for from in self.cells().filter(|&cell| self.fits(mover, cell)) {
            self.moves(mover, from).into_iter().for_each(|(to, price)| into.entry(to).or_default().push((from, price)));
        }
        dijkstra(self.ends(mover, goal), |cell| into.get(&cell).cloned().unwrap_or_default())
    }

    /// The fewest turns on any cheapest way to the nearest of `ends`.
    pub fn fewest_turns(&self, mover: &Mover, start: IVec2, ends: &[IVec2]) -> Option<u64> {
        let mut open = BinaryHeap::from([Reverse((0, 0, start.to_array(), None))]);
        let mut seen = HashSet::new();
        while let Some(Reverse((cost, turns, cell, heading))) = open.pop() {
            let from = IVec2::from(cell);
            if ends.contains(&from) {
                return Some(turns);
            }
            for (to, _) in self.moves(mover, from).into_iter().filter(|&(to, _)| seen.insert((from, to, heading))) {
                if let Some(price) = self.step(mover, from, to) {
                    let onward = Some((to - from).to_array());
                    let turn = u64::from(heading.is_some() && heading != onward);
                    open.push(Reverse((cost + price, turns + turn, to.to_array(), onward)));
                }
                if let Some(price) = self.link(mover, from, to) {
                    open.push(Reverse((cost + price, turns, to.to_array(), None)));
                }
            }
        }
        None
    }

    /// How near the middle of the mover comes to a wall between two anchors, by trying many points.
    pub fn distance_to_walls(&self, mover: &Mover, from: IVec2, to: IVec2) -> f32 {
        let area = gbfs_core::CellRect::new(from.min(to) - 1, from.max(to) + mover.size);
        let walls: Vec<_> =
            area.cells().filter(|&cell| !self.is_floor(mover, cell)).map(|cell| cell.as_vec2()).collect();
        let points =
            (0..=200).map(|step| from.as_vec2().lerp(to.as_vec2(), step as f32 / 200.0) + mover.size as f32 / 2.0);
        let gaps =
            points.flat_map(|point| walls.iter().map(move |&wall| point.distance(point.clamp(wall, wall + 1.0))));
        gaps.fold(f32::MAX, f32::min)
    }

    /// Every anchor at which the goal is met.
    pub fn ends(&self, mover: &Mover, goal: &Goal) -> Vec<IVec2> {
        let meets = |anchor: IVec2| {
            let nearest = |cell: IVec2| mover.covers(anchor).min_by_key(|own| own.distance_squared(cell)).unwrap();
            match *goal {
                Goal::Cell(cell) => anchor == cell,
                Goal::AnyOf(ref cells) => cells.contains(&anchor),
                Goal::Rect(area) => area.contains(anchor),
                Goal::NextTo(cell) => {
                    nearest(cell).chebyshev_distance(cell) == 1
                        && sides_allow(self.rule, nearest(cell), cell, |side| self.is_floor(mover, side))
                }
                Goal::Within(cell, radius) => is_within(nearest(cell), cell, radius),
                Goal::InSight(cell, radius) => is_within(nearest(cell), cell, radius) && self.sees(nearest(cell), cell),
                Goal::Near(area, reach) => {
                    let pairs = || area.cells().map(|cell| (nearest(cell), cell));
                    let (own, cell) = pairs().min_by_key(|(own, cell)| own.distance_squared(*cell)).unwrap();
                    let is_outer = |cell: IVec2| cell.cmpeq(area.min()).any() || cell.cmpeq(area.max()).any();
                    match reach {
                        Reach::NextTo => {
                            own.chebyshev_distance(cell) == 1
                                && sides_allow(self.rule, own, cell, |side| self.is_floor(mover, side))
                        }
                        Reach::Within(radius) => is_within(own, cell, radius),
                        Reach::InSight(radius) => {
                            let sees =
                                |(own, cell)| is_outer(cell) && is_within(own, cell, radius) && self.sees(own, cell);
                            own == cell || pairs().any(sees)
                        }
                        _ => unreachable!(),
                    }
                }
                _ => unreachable!(),
            }
        };
        self.cells().filter(|&anchor| self.fits(mover, anchor) && meets(anchor)).collect()
    }

    /// The square of the distance by which snapping and partial paths choose.
    pub fn nearness(&self, mover: &Mover, goal: &Goal, anchor: IVec2) -> i32 {
        let nearest = |cells: Vec<IVec2>, to: IVec2| cells.iter().map(|cell| cell.distance_squared(to)).min().unwrap();
        match *goal {
            Goal::Cell(cell) => anchor.distance_squared(cell),
            Goal::AnyOf(ref cells) => nearest(cells.to_vec(), anchor),
            Goal::Rect(area) => nearest(area.cells().filter(|&cell| self.contains(cell)).collect(), anchor),
            Goal::NextTo(cell) | Goal::Within(cell, _) | Goal::InSight(cell, _) => {
                nearest(mover.covers(anchor).collect(), cell)
            }
            Goal::Near(area, _) => {
                area.cells().map(|cell| nearest(mover.covers(anchor).collect(), cell)).min().unwrap()
            }
            _ => unreachable!(),
        }
    }

    pub fn sees(&self, from: IVec2, to: IVec2) -> bool {
        let rule = if self.rule == Diagonals::Never { Diagonals::Strict } else { self.rule };
        let is_open = |cell| self.is_floor(&Mover::plain(), cell);
        crossed_cells(from, to)
            .windows(2)
            .all(|pair| (pair[1] == to || is_open(pair[1])) && sides_allow(rule, pair[0], pair[1], is_open))
    }

    /// The price of a straight line, if it can be walked.
    pub fn line(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        let cells = crossed_cells(from, to);
        let by_steps = cells.windows(2).map(|pair| self.step(mover, pair[0], pair[1])).sum::<Option<u64>>()?;
        let gap = (to - from).abs();
        if gap.min_element() == 0 || gap.x == gap.y {
            return Some(by_steps);
        }
        let dearest = cells[1..].iter().map(|&cell| self.entry(mover, cell)).max()?;
        Some((gap.as_dvec2().length() * STRAIGHT as f64).ceil() as u64 * dearest)
    }

    /// The path's cost on this map, or `None` if it can't be walked.
    pub fn price(&self, mover: &Mover, path: &Path) -> Option<u64> {
        let legs = path.waypoints().windows(2).map(|pair| match pair[1].travel {
            Travel::Link => self.link(mover, pair[0].cell, pair[1].cell),
            _ => self.line(mover, pair[0].cell, pair[1].cell),
        });
        legs.sum()
    }

    /// Checks that the path is legal, that its cost is true, and that its cells and steps agree with its waypoints.
    pub fn check(&self, mover: &Mover, path: &Path) {
        assert!(self.fits(mover, path.start()));
        assert_eq!(self.price(mover, path), Some(units(path.cost())), "{path:?}");
        let mut cells = vec![path.start()];
        for pair in path.waypoints().windows(2) {
            match pair[1].travel {
                Travel::Link => cells.push(pair[1].cell),
                _ => cells.extend(&crossed_cells(pair[0].cell, pair[1].cell)[1..]),
            }
        }
        assert_eq!(path.cells(), cells);
        let mut cursor = PathCursor::default();
        let steps: Vec<_> = std::iter::from_fn(|| cursor.advance(path)).collect();
        assert!(steps.iter().map(|step| [step.from, step.to]).eq(cells.array_windows().copied()));
        assert!(steps.iter().all(|step| step.offset.abs().max_element() < 0.5), "{steps:?}");
    }
}

fn sides_allow(rule: Diagonals, from: IVec2, to: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
    if from.x == to.x || from.y == to.y {
        return true;
    }
    let open_sides = [ivec2(from.x, to.y), ivec2(to.x, from.y)].into_iter().filter(|&side| is_open(side)).count();
    match rule {
        Diagonals::Never => false,
        Diagonals::Strict => open_sides == 2,
        Diagonals::OneSideFree => open_sides >= 1,
        _ => true,
    }
}

fn is_within(a: IVec2, b: IVec2, radius: Radius) -> bool {
    match radius {
        Radius::Euclidean(cells) => a.as_dvec2().distance(b.as_dvec2()) <= cells.into(),
        Radius::Manhattan(cells) => a.manhattan_distance(b) <= cells,
        Radius::Chebyshev(cells) => a.chebyshev_distance(b) <= cells,
        _ => unreachable!(),
    }
}

/// The cells whose inside the line between two centres passes, found by testing every cell near it.
fn crossed_cells(from: IVec2, to: IVec2) -> Vec<IVec2> {
    let offset = to - from;
    let is_crossed =
        |cell: &IVec2| *cell == from || 2 * offset.perp_dot(cell - from).abs() < offset.abs().element_sum();
    let mut cells: Vec<_> = gbfs_core::CellRect::new(from, to).cells().filter(is_crossed).collect();
    cells.sort_by_key(|cell| cell.manhattan_distance(from));
    cells
}

fn dijkstra(
    starts: impl IntoIterator<Item = IVec2>,
    moves: impl Fn(IVec2) -> Vec<(IVec2, u64)>,
) -> HashMap<IVec2, u64> {
    let mut open: BinaryHeap<_> = starts.into_iter().map(|cell| Reverse((0, cell.to_array()))).collect();
    let mut costs = HashMap::new();
    while let Some(Reverse((cost, cell))) = open.pop() {
        if let std::collections::hash_map::Entry::Vacant(entry) = costs.entry(IVec2::from(cell)) {
            entry.insert(cost);
            open.extend(moves(cell.into()).into_iter().map(|(next, price)| Reverse((cost + price, next.to_array()))));
        }
    }
    costs
}
