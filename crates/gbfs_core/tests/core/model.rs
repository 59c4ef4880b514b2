//! A naive model of the rules, which shares no code with the crate: the oracle and the step checker.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap, HashSet},
};

use gbfs_core::{
    Barrier, BarrierKind, CellRect, ClassRules, Cost, Diagonals, Goal, Grid, Hexes, IVec2, Link, Mask, Opacity,
    Overlay, Path, PathCursor, Radius, Reach, TerrainKind, Tile, Travel, Unit, UnitClass, ivec2,
};

use crate::{
    hexes::{hex_distance, hex_lines, to_hexx},
    shape::Shape,
};

pub const STRAIGHT: u64 = 2378;

pub fn units(cost: Cost) -> u64 {
    (cost.in_cells() * STRAIGHT as f64).round() as u64
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The first cell.
    pub origin: IVec2,
    /// Of one level.
    pub size: IVec2,
    pub shape: Shape,
    pub rule: Diagonals,
    pub diagonal: u64,
    pub walls: HashSet<IVec2>,
    /// Of every cell, walls too.
    pub costs: HashMap<IVec2, u8>,
    pub obstacles: Vec<CellRect>,
    pub clear_obstacles: Vec<CellRect>,
    pub opacity: HashMap<IVec2, Opacity>,
    /// In cells, by entrance and exit.
    pub links: BTreeMap<([i32; 2], [i32; 2]), u32>,
    pub hexes: Option<Hexes>,
    /// By the two cells of each step that one stands against.
    pub barriers: HashMap<[IVec2; 2], BarrierKind>,
    pub kinds: HashMap<IVec2, u8>,
    /// By number. A map with none gets no barriers, other bounds or rules of a turn either.
    pub classes: Vec<Class>,
    /// By class and cell.
    pub overlays: HashMap<(u8, IVec2), Overlay>,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// By kind. 0 is a ban.
    pub costs: HashMap<u8, u8>,
    pub bans_others: bool,
    pub flies: bool,
}

impl Class {
    pub fn rules(&self) -> ClassRules {
        let mut rules = ClassRules::new();
        for (&kind, &cost) in &self.costs {
            rules =
                if cost == 0 { rules.with_ban(TerrainKind(kind)) } else { rules.with_cost(TerrainKind(kind), cost) };
        }
        rules = if self.bans_others { rules.banning_other_kinds() } else { rules };
        if self.flies { rules.crossing_fences() } else { rules }
    }
}

/// The test of every [`Goal::Matching`] in these tests.
pub fn is_treasure(cell: IVec2) -> bool {
    (7 * cell.x + 3 * cell.y) % 23 == 5
}

#[derive(Clone, Debug)]
pub struct Mover {
    pub size: i32,
    /// That of its map, if it is big.
    pub shape: Shape,
    pub walls: HashSet<IVec2>,
    pub opened_walls: HashSet<IVec2>,
    pub opened_obstacles: HashSet<IVec2>,
    pub dearer: HashSet<IVec2>,
    pub extra: u8,
    pub class: Option<u8>,
    pub pass_only: HashSet<IVec2>,
    pub stops: HashSet<IVec2>,
}

impl Mover {
    pub fn plain() -> Self {
        let none = HashSet::new;
        Self {
            size: 1,
            shape: Shape::default(),
            walls: none(),
            opened_walls: none(),
            opened_obstacles: none(),
            dearer: none(),
            extra: 0,
            class: None,
            pass_only: none(),
            stops: none(),
        }
    }

    pub fn unit(&self) -> Unit {
        let mask = Mask::new()
            .with_opened_walls(self.opened_walls.clone())
            .with_opened_obstacles(self.opened_obstacles.clone())
            .with_walls(self.walls.clone())
            .with_pass_only(self.pass_only.clone())
            .with_stops(self.stops.clone());
        let of_class = |number| Unit::of_class(UnitClass::new(number).with_size(self.size as u32));
        let unit = self.class.map_or(Unit::of_size(self.size as u32), of_class);
        unit.with_mask(mask.with_extra_cost(self.dearer.clone(), self.extra))
    }

    pub fn may_end_at(&self, anchor: IVec2) -> bool {
        !self.covers(anchor).any(|cell| self.pass_only.contains(&cell))
    }

    pub fn stops_at(&self, anchor: IVec2) -> bool {
        self.covers(anchor).any(|cell| self.stops.contains(&cell))
    }

    pub fn covers(&self, anchor: IVec2) -> impl Iterator<Item = IVec2> + Clone {
        self.body(anchor).map(move |cell| self.shape.wrapped(anchor, cell))
    }

    /// The same, counted on past any seam.
    fn body(&self, anchor: IVec2) -> impl Iterator<Item = IVec2> + Clone + use<> {
        let size = self.size;
        (0..size * size).map(move |index| anchor + ivec2(index % size, index / size))
    }
}

impl Model {
    pub fn to_grid(&self) -> Grid {
        let floor = |cell| Tile::Floor(self.costs[&cell]);
        let mut grid = match self.shape.levels.len() as i32 {
            0 | 1 => Grid::from_bounds(self.bounds(), floor),
            levels => Grid::from_levels(self.size.extend(levels).as_uvec3(), |at| {
                floor(self.shape.levels[at.z as usize].min() + at.truncate())
            }),
        }
        .unwrap()
        .with_diagonals(self.rule);
        self.hexes.inspect(|&hexes| grid.set_hexes(hexes));
        self.obstacles.iter().for_each(|&area| grid.add_obstacle(area));
        grid.set_see_through_obstacles(self.clear_obstacles.clone());
        grid = self.shape.wrap.into_iter().try_fold(grid, Grid::with_wrap).unwrap();
        grid.set_opacity(self.opacity.clone()).unwrap();
        grid.set_kinds(self.kinds.iter().map(|(&cell, &kind)| (cell, TerrainKind(kind)))).unwrap();
        self.barriers.iter().for_each(|(&[from, to], &kind)| grid.add_barrier(barrier(to, from, kind)).unwrap());
        grid.set_tiles(self.cells().filter(|cell| self.walls.contains(cell)).map(|cell| (cell, Tile::Wall))).unwrap();
        grid.set_diagonal_cost(self.diagonal as f64 / STRAIGHT as f64).unwrap();
        for (&(from, to), &cost) in &self.links {
            grid.add_link(Link::one_way(from.into(), to.into(), cost)).unwrap();
        }
        for (class, number) in self.classes.iter().zip(0..) {
            grid.set_class(UnitClass::new(number), class.rules()).unwrap();
        }
        for (&(class, cell), &overlay) in &self.overlays {
            grid.set_overlay(UnitClass::new(class), [(cell, overlay)]).unwrap();
        }
        grid
    }

    pub fn bounds(&self) -> CellRect {
        CellRect::new(self.origin, self.origin + self.size - 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let levels = if self.shape.levels.is_empty() { vec![self.bounds()] } else { self.shape.levels.clone() };
        levels.into_iter().flat_map(CellRect::cells)
    }

    /// The cells of the map that an area covers. It starts on one.
    pub fn cells_of(&self, area: CellRect) -> impl Iterator<Item = IVec2> {
        area.cells().map(move |cell| self.shape.wrapped(area.min(), cell)).filter(|&cell| self.contains(cell))
    }

    fn is_under(&self, obstacles: &[CellRect], cell: IVec2) -> bool {
        obstacles.iter().any(|&area| {
            if self.shape.levels.is_empty() { area.contains(cell) } else { self.cells_of(area).any(|own| own == cell) }
        })
    }

    /// What the mover's class says that a cell costs, if it does. 0 is a ban.
    fn class_cost(&self, mover: &Mover, cell: IVec2) -> Option<u8> {
        let class = &self.classes[usize::from(mover.class?)];
        class.costs.get(self.kinds.get(&cell).unwrap_or(&0)).copied().or(class.bans_others.then_some(0))
    }

    fn overlay(&self, mover: &Mover, cell: IVec2) -> Overlay {
        mover
            .class
            .filter(|_| !self.overlays.is_empty())
            .and_then(|class| self.overlays.get(&(class, cell)).copied())
            .unwrap_or_default()
    }

    /// Whether a barrier keeps the mover from crossing the edge between two cells.
    fn is_fenced(&self, mover: &Mover, from: IVec2, to: IVec2) -> bool {
        let flies = mover.class.is_some_and(|class| self.classes[usize::from(class)].flies);
        !self.barriers.is_empty()
            && self.barriers.get(&[from, to]).is_some_and(|&kind| kind == BarrierKind::Wall || !flies)
    }

    /// Whether a step or a look can go between two cells, whatever those hold.
    fn joins(
        &self,
        rule: Diagonals,
        [from, to]: [IVec2; 2],
        is_open: impl Fn(IVec2) -> bool,
        is_shut: impl Fn(IVec2, IVec2) -> bool,
    ) -> bool {
        if let Some(hexes) = self.hexes {
            return hex_distance(hexes, from, to) == 1 && !is_shut(from, to);
        }
        if from.chebyshev_distance(to) != 1 || from.manhattan_distance(to) == 1 {
            return from.manhattan_distance(to) == 1 && !is_shut(from, to);
        }
        let sides = [ivec2(from.x, to.y), ivec2(to.x, from.y)].into_iter();
        let unfenced = sides.filter(|&side| !is_shut(from, side) && !is_shut(side, to));
        match rule {
            Diagonals::Never => false,
            Diagonals::Strict => unfenced.filter(|&side| is_open(side)).count() == 2,
            Diagonals::OneSideFree => unfenced.filter(|&side| is_open(side)).count() >= 1,
            _ => unfenced.count() >= 1,
        }
    }

    pub fn contains(&self, cell: IVec2) -> bool {
        self.costs.contains_key(&cell)
    }

    /// Whether a buried mover may take this step on its way out. It must cross no barrier, and come onto no wall.
    pub fn lets_out(&self, mover: &Mover, from: IVec2, to: IVec2) -> bool {
        let bare = Self { obstacles: Vec::new(), clear_obstacles: Vec::new(), ..self.clone() };
        let is_passable = |cell| mover.covers(from).any(|own| own == cell) || bare.is_floor(mover, cell);
        !self.fits(mover, from) && self.is_next_to(mover, from, to) && mover.covers(to).all(is_passable)
    }

    /// Whether two anchors are one straight step apart, with no barrier between them.
    pub fn is_next_to(&self, mover: &Mover, from: IVec2, to: IVec2) -> bool {
        self.joins(Diagonals::Never, [from, to], |_| true, |one, other| self.is_shut(mover, from, [one, other]))
    }

    /// Whether a barrier stands against any cell of the mover between two anchors, which are counted on from `home`.
    fn is_shut(&self, mover: &Mover, home: IVec2, [from, to]: [IVec2; 2]) -> bool {
        let wrapped = |cell| self.shape.wrapped(home, cell);
        !self.barriers.is_empty()
            && mover.body(from).any(|cell| self.is_fenced(mover, wrapped(cell), wrapped(cell + to - from)))
    }

    pub fn is_floor(&self, mover: &Mover, cell: IVec2) -> bool {
        let is_wall = match self.overlay(mover, cell) {
            Overlay::Closed => true,
            Overlay::Opened => false,
            _ => self.walls.contains(&cell) || self.class_cost(mover, cell) == Some(0),
        };
        let is_walled = is_wall && !mover.opened_walls.contains(&cell);
        let is_covered = (self.is_under(&self.obstacles, cell) || self.is_under(&self.clear_obstacles, cell))
            && !mover.opened_obstacles.contains(&cell);
        self.contains(cell) && !mover.walls.contains(&cell) && !is_walled && !is_covered
    }

    pub fn fits(&self, mover: &Mover, anchor: IVec2) -> bool {
        let is_between = |one: IVec2, other| {
            let [near, far] = [one, other].map(|cell| self.shape.wrapped(anchor, cell));
            one.manhattan_distance(other) == 1 && self.is_fenced(mover, near, far) && self.is_fenced(mover, far, near)
        };
        let straddles = || mover.body(anchor).any(|one| mover.body(anchor).any(|other| is_between(one, other)));
        self.contains(anchor)
            && mover.covers(anchor).all(|cell| self.is_floor(mover, cell))
            && (self.barriers.is_empty() || !straddles())
    }

    pub fn entry(&self, mover: &Mover, anchor: IVec2) -> u64 {
        let extra = |cell| if mover.dearer.contains(&cell) { mover.extra } else { 0 };
        let cost = |cell| self.class_cost(mover, cell).filter(|&cost| cost > 0).unwrap_or(self.costs[&cell]);
        let shared = |cell| if let Overlay::ExtraCost(extra) = self.overlay(mover, cell) { extra } else { 0 };
        mover
            .covers(anchor)
            .map(|cell| u64::from(cost(cell).saturating_add(shared(cell))) + u64::from(extra(cell)))
            .max()
            .unwrap()
    }

    /// The price of one step, if it is legal and crosses no seam.
    pub fn step(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        self.step_anywhere(mover, from, to).filter(|_| self.contains(to))
    }

    /// The same toward a cell that may lie beyond a seam.
    fn step_anywhere(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        let fits = |anchor| self.fits(mover, self.shape.wrapped(from, anchor));
        let legal =
            fits(to) && self.joins(self.rule, [from, to], fits, |one, other| self.is_shut(mover, from, [one, other]));
        let is_diagonal = self.hexes.is_none() && from.manhattan_distance(to) == 2;
        legal.then(|| {
            self.entry(mover, self.shape.wrapped(from, to)) * if is_diagonal { self.diagonal } else { STRAIGHT }
        })
    }

    fn links_from(&self, mover: &Mover, from: IVec2) -> impl Iterator<Item = (IVec2, u64)> {
        let beyond =
            CellRect::new(from - 1, from + 1).cells().filter(|&to| self.shape.wrap.is_some() && !self.contains(to));
        let over_seam =
            beyond.filter_map(move |to| Some((self.shape.wrapped(from, to), self.step_anywhere(mover, from, to)?)));
        let links =
            self.links.iter().filter(move |&(link, _)| link.0 == from.to_array() && self.fits(mover, link.1.into()));
        over_seam.chain(links.map(|(link, &cost)| (link.1.into(), u64::from(cost) * STRAIGHT)))
    }

    pub fn link(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        self.links_from(mover, from).filter(|&(exit, _)| exit == to).map(|(_, price)| price).min()
    }

    pub fn moves(&self, mover: &Mover, from: IVec2) -> Vec<(IVec2, u64)> {
        let near = (0..9).map(|index| from + ivec2(index % 3 - 1, index / 3 - 1));
        near.filter_map(|to| Some((to, self.step(mover, from, to)?))).chain(self.links_from(mover, from)).collect()
    }

    /// The cheapest cost to every cell that can be reached.
    pub fn costs_from(&self, mover: &Mover, start: IVec2) -> HashMap<IVec2, u64> {
        dijkstra(
            [start],
            |cell| if cell != start && mover.stops_at(cell) { Vec::new() } else { self.moves(mover, cell) },
        )
    }

    /// The cheapest cost from every cell that has a way to the goal.
    pub fn costs_to(&self, mover: &Mover, goal: &Goal) -> HashMap<IVec2, u64> {
        let mut into: HashMap<IVec2, Vec<(IVec2, u64)>> = HashMap::new();
        for from in self.cells().filter(|&cell| self.fits(mover, cell)) {
            self.moves(mover, from).into_iter().for_each(|(to, price)| into.entry(to).or_default().push((from, price)));
        }
        let ends = self.ends(mover, goal);
        into.retain(|cell, _| !mover.stops_at(*cell) || ends.contains(cell));
        dijkstra(ends, |cell| into.get(&cell).cloned().unwrap_or_default())
    }

    /// The anchors that moves join to `start`, in whichever direction they lead.
    pub fn region_of(&self, mover: &Mover, start: IVec2) -> HashSet<IVec2> {
        let mut joined: HashMap<IVec2, Vec<(IVec2, u64)>> = HashMap::new();
        for from in self.cells().filter(|&cell| self.fits(mover, cell)) {
            for (to, _) in self.moves(mover, from) {
                joined.entry(from).or_default().push((to, 1));
                joined.entry(to).or_default().push((from, 1));
            }
        }
        let start = Some(start).filter(|&start| self.fits(mover, start));
        dijkstra(start, |cell| joined.get(&cell).cloned().unwrap_or_default()).into_keys().collect()
    }

    /// The direction of a step or a straight stretch.
    pub fn heading(&self, from: IVec2, to: IVec2) -> [i32; 2] {
        self.hexes.map_or((to - from).signum().into(), |hexes| (to_hexx(hexes, to) - to_hexx(hexes, from)).to_array())
    }

    /// The fewest turns on any cheapest way to the nearest of `ends`.
    pub fn fewest_turns(&self, mover: &Mover, start: IVec2, ends: &[IVec2]) -> Option<u64> {
        let mut open = BinaryHeap::from([Reverse((0, 0, start.to_array(), None))]);
        let mut seen = HashSet::new();
        while let Some(Reverse((cost, turns, cell, heading))) = open.pop() {
            let from = IVec2::from(cell);
            if ends.contains(&from) {
                return Some(turns);
            } else if cost > 0 && mover.stops_at(from) {
                continue;
            }
            for (to, _) in self.moves(mover, from).into_iter().filter(|&(to, _)| seen.insert((from, to, heading))) {
                if let Some(price) = self.step(mover, from, to) {
                    let onward = Some(self.heading(from, to));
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
        let area = CellRect::new(from.min(to) - 1, from.max(to) + mover.size);
        let walls: Vec<_> = area
            .cells()
            .filter(|&cell| !self.is_floor(mover, self.shape.wrapped(from, cell)))
            .map(|cell| (cell - from).as_vec2())
            .collect();
        let points = (0..=200).map(|step| (to - from).as_vec2() * (step as f32 / 200.0) + mover.size as f32 / 2.0);
        let gaps =
            points.flat_map(|point| walls.iter().map(move |&wall| point.distance(point.clamp(wall, wall + 1.0))));
        gaps.fold(f32::MAX, f32::min)
    }

    /// Every anchor at which the goal is met.
    pub fn ends(&self, mover: &Mover, goal: &Goal) -> Vec<IVec2> {
        let is_near = |anchor: IVec2, area: CellRect, reach: Reach| {
            let (level, period) = (self.shape.level_of(anchor).unwrap_or(self.bounds()), self.shape.period());
            let whole = CellRect::new(
                area.min(),
                area.max().min(area.min() + IVec2::select(period.cmpgt(IVec2::ZERO), period - 1, IVec2::splat(99))),
            );
            let is_elsewhere = self.shape.level_of(area.min()).is_some_and(|own| own != level);
            let Some(area) =
                whole.intersection(CellRect::new(level.min(), level.max() + period)).filter(|_| !is_elsewhere)
            else {
                return false;
            };
            let wrapped = |cell| self.shape.wrapped(anchor, cell);
            let is_over = mover.covers(anchor).any(|own| self.cells_of(area).any(|cell| cell == own));
            let is_outer = |cell: IVec2| cell.cmpeq(area.min()).any() || cell.cmpeq(area.max()).any();
            self.shape.shifts().into_iter().map(|shift| mover.body(anchor + shift)).any(|body| {
                let mut pairs =
                    area.cells().map(|cell| [body.clone().min_by_key(|own| own.distance_squared(cell)).unwrap(), cell]);
                match reach {
                    Reach::NextTo => {
                        let steps = body.clone().flat_map(|own| area.cells().map(move |cell| [own, cell]));
                        let is_facing = |&[own, cell]: &[IVec2; 2]| {
                            self.hexes.is_some() || cell == own.clamp(area.min(), area.max())
                        };
                        let is_shut = |from, to| self.is_fenced(mover, wrapped(from), wrapped(to));
                        !is_over
                            && steps.filter(is_facing).any(|pair| {
                                self.joins(self.rule, pair, |side| self.is_floor(mover, wrapped(side)), is_shut)
                            })
                    }
                    Reach::Within(radius) => pairs.any(|pair| self.is_within(pair, radius)),
                    Reach::InSight(radius) => {
                        is_over
                            || pairs.any(|[own, cell]| {
                                is_outer(cell)
                                    && self.is_within([own, cell], radius)
                                    && self.sees(wrapped(own), wrapped(cell))
                            })
                    }
                    _ => unreachable!(),
                }
            })
        };
        let meets = |anchor: IVec2| match *goal {
            Goal::Cell(cell) => anchor == cell,
            Goal::AnyOf(ref cells) => cells.contains(&anchor),
            Goal::Rect(area) => self.cells_of(area).any(|cell| cell == anchor),
            Goal::Matching(_) => is_treasure(anchor),
            Goal::NextTo(cell) => is_near(anchor, cell.into(), Reach::NextTo),
            Goal::NextToAny(ref cells) => {
                let mut close =
                    cells.iter().filter(|&&cell| self.distance_squared(cell, anchor) <= 2 * mover.size.pow(2));
                close.any(|&cell| is_near(anchor, cell.into(), Reach::NextTo))
            }
            Goal::Within(cell, radius) => is_near(anchor, cell.into(), Reach::Within(radius)),
            Goal::InSight(cell, radius) => is_near(anchor, cell.into(), Reach::InSight(radius)),
            Goal::Near(area, reach) => is_near(anchor, area, reach),
            _ => unreachable!(),
        };
        self.cells().filter(|&anchor| self.fits(mover, anchor) && mover.may_end_at(anchor) && meets(anchor)).collect()
    }

    pub fn distance_squared(&self, a: IVec2, b: IVec2) -> i32 {
        let [a, b] = [a, b].map(|cell| self.shape.position(cell));
        let across = |b| {
            self.hexes
                .map_or(a.truncate().distance_squared(b), |hexes| hex_distance(hexes, a.truncate(), b).pow(2) as i32)
        };
        self.shape.shifts().into_iter().map(|shift| across(b.truncate() + shift)).min().unwrap() + (a.z - b.z).pow(2)
    }

    pub fn is_within(&self, [a, b]: [IVec2; 2], radius: Radius) -> bool {
        let (distance, cells) = match radius {
            Radius::Euclidean(cells) => (a.as_dvec2().distance(b.as_dvec2()), cells),
            Radius::Manhattan(cells) => (a.manhattan_distance(b).into(), cells),
            Radius::Chebyshev(cells) => (a.chebyshev_distance(b).into(), cells),
            _ => unreachable!(),
        };
        self.hexes.map_or(distance, |hexes| hex_distance(hexes, a, b).into()) <= cells.into()
    }

    /// The cells of the line between two. On hexes it may run along edges, so there are two of them.
    fn lines(&self, from: IVec2, to: IVec2) -> Vec<Vec<IVec2>> {
        self.hexes.map_or_else(|| vec![crossed_cells(from, to)], |hexes| hex_lines(hexes, from, to).into())
    }

    /// The square of the distance by which snapping and partial paths choose.
    pub fn nearness(&self, mover: &Mover, goal: &Goal, anchor: IVec2) -> i32 {
        let nearest =
            |cells: Vec<IVec2>, to: IVec2| cells.iter().map(|&cell| self.distance_squared(cell, to)).min().unwrap();
        match *goal {
            Goal::Cell(cell) => self.distance_squared(anchor, cell),
            Goal::Matching(_) => 0,
            Goal::NextToAny(ref cells) => {
                cells.iter().map(|&cell| nearest(mover.covers(anchor).collect(), cell)).min().unwrap()
            }
            Goal::AnyOf(ref cells) => nearest(cells.to_vec(), anchor),
            Goal::Rect(area) => nearest(self.cells_of(area).collect(), anchor),
            Goal::NextTo(cell) | Goal::Within(cell, _) | Goal::InSight(cell, _) => {
                nearest(mover.covers(anchor).collect(), cell)
            }
            Goal::Near(area, _) => {
                self.cells_of(area).map(|cell| nearest(mover.covers(anchor).collect(), cell)).min().unwrap()
            }
            _ => unreachable!(),
        }
    }

    fn is_opaque(&self, cell: IVec2) -> bool {
        let hides = match self.opacity.get(&cell) {
            Some(Opacity::Clear) => false,
            Some(Opacity::Opaque) => true,
            _ => self.walls.contains(&cell),
        };
        hides || !self.contains(cell) || self.is_under(&self.obstacles, cell)
    }

    pub fn sees(&self, home: IVec2, other: IVec2) -> bool {
        let rule = if self.rule == Diagonals::Never { Diagonals::Strict } else { self.rule };
        let wrapped = |cell| self.shape.wrapped(home, cell);
        let is_open = |cell| !self.is_opaque(wrapped(cell));
        let is_shut = |from, to| self.barriers.get(&[wrapped(from), wrapped(to)]) == Some(&BarrierKind::Wall);
        let has_line = |from, to| {
            let is_clear =
                |&pair: &[IVec2; 2]| (pair[1] == to || is_open(pair[1])) && self.joins(rule, pair, is_open, is_shut);
            self.lines(from, to).iter().any(|cells| cells.array_windows().all(is_clear))
        };
        let shows = |wall: IVec2, viewer: IVec2| {
            let toward = (viewer - wall).signum();
            let [aside, along] = [toward.with_x(0), toward.with_y(0)].map(|step| wall + step);
            let is_before = |&cell: &IVec2| match self.hexes {
                Some(hexes) => {
                    self.joins(rule, [cell, wall], is_open, is_shut)
                        && hex_distance(hexes, cell, viewer) < hex_distance(hexes, wall, viewer)
                }
                None if cell == aside || cell == along => !is_shut(cell, wall),
                None => {
                    cell == wall + toward
                        && [aside, along].into_iter().all(|side| !is_open(side) && !is_shut(cell, side))
                }
            };
            !is_open(wall)
                && CellRect::new(wall - 1, wall + 1)
                    .cells()
                    .filter(is_before)
                    .any(|cell| is_open(cell) && has_line(viewer, cell))
        };
        let copies = self.shape.shifts().into_iter().map(|shift| other + shift);
        let least = copies.clone().map(|copy| (copy - home).abs()).reduce(IVec2::min).unwrap();
        self.shape.level_of(home) == self.shape.level_of(other)
            && copies
                .filter(|&copy| (copy - home).abs() == least)
                .any(|copy| has_line(home, copy) || shows(copy, home) || shows(home, copy))
    }

    /// The price of a straight line, if it can be walked.
    pub fn line(&self, mover: &Mover, from: IVec2, to: IVec2) -> Option<u64> {
        let step =
            |&[last, cell]: &[IVec2; 2]| self.step(mover, last, cell).filter(|_| cell == to || !mover.stops_at(cell));
        let priced = |cells: Vec<IVec2>| Some((cells.array_windows().map(step).sum::<Option<u64>>()?, cells));
        let (by_steps, cells) = self.lines(from, to).into_iter().filter_map(priced).min_by_key(|(price, _)| *price)?;
        let gap = (to - from).abs();
        if gap.min_element() == 0 || gap.x == gap.y || self.hexes.is_some() {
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
        assert!(cells.array_windows().all(|&[_, passed, _]| !mover.stops_at(passed)), "{path:?}");
        let mut cursor = PathCursor::default();
        let steps: Vec<_> = std::iter::from_fn(|| cursor.advance(path)).collect();
        assert!(steps.iter().map(|step| [step.from, step.to]).eq(cells.array_windows().copied()));
        assert!(steps.iter().all(|step| step.offset.abs().max_element() < 0.5), "{steps:?}");
    }
}

/// A one-way step leads from `a` to `b`.
pub fn barrier(a: IVec2, b: IVec2, kind: BarrierKind) -> Barrier {
    match kind {
        BarrierKind::Wall => Barrier::wall(a, b),
        BarrierKind::Fence => Barrier::fence(a, b),
        _ => Barrier::one_way(a, b),
    }
}

/// The cells whose inside the line between two centres passes, found by testing every cell near it.
fn crossed_cells(from: IVec2, to: IVec2) -> Vec<IVec2> {
    let offset = to - from;
    let is_crossed =
        |cell: &IVec2| *cell == from || 2 * offset.perp_dot(cell - from).abs() < offset.abs().element_sum();
    let mut cells: Vec<_> = CellRect::new(from, to).cells().filter(is_crossed).collect();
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
