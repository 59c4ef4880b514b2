//! The cost to a goal from every cell, kept current under edits.

use std::{cmp::Reverse, collections::BinaryHeap, fmt};

use foldhash::HashSet;
use glam::{IVec2, ivec2};

use crate::{
    engine::{nodes::Place, target::Target},
    geometry::{cost::Cost, rect::CellRect, score::Score},
    grid::Grid,
    map::{history::Version, paged::Chunked, steps::Move, view::View},
    model::{
        cursor::Step,
        error::Failure,
        goal::Goal,
        path::Path,
        unit::Unit,
        work::{Meter, OPEN_UNITS, Work},
    },
};

/// An edit is near an agent if their blocks touch, where a block is 2 to the power of this many cells a side.
const NEAR_BITS: i32 = 3;

/// The cost of the cheapest way to a goal from every cell: one search for any number of units.
///
/// After edits, [`DistanceField::update`] repairs just the cells whose cost changed. It takes 16 bytes for each
/// cell that has a way.
///
/// ```
/// use gbfs_core::{Grid, Tile, Unit, ivec2};
///
/// let mut grid = Grid::new(5, 1)?;
/// let mut field = grid.distance_field([ivec2(0, 0), ivec2(4, 0)], &Unit::default())?;
/// assert_eq!(field.next_step(&grid, ivec2(1, 0)).unwrap().to, ivec2(0, 0));
///
/// grid.set_tile(ivec2(0, 0), Tile::Wall)?;
/// field.update(&grid)?;
/// assert_eq!(field.distance(ivec2(1, 0)).unwrap().in_cells(), 3.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DistanceField {
    goal: Goal,
    unit: Unit,
    target: Target,
    bounds: CellRect,
    entries: Chunked<Entry>,
    /// The grid's state whose changes have all been put in `dirty` or `deferred`.
    version: Option<Version>,
    /// Cells whose moves may have changed.
    dirty: Vec<CellRect>,
    /// More of those, which wait until the repair under way is done. Else a stream of edits could keep it from ever ending.
    deferred: Vec<CellRect>,
    /// Cells whose two costs differ, by the lower one.
    unsettled: BinaryHeap<Reverse<(Score, u32)>>,
}

/// The field is right once both costs agree in every cell, as in Lifelong Planning A*.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    /// What the cell tells its neighbours.
    settled: Score,
    /// What its neighbours tell it.
    offered: Score,
}

impl Default for Entry {
    fn default() -> Self {
        Self { settled: Score::NO_WAY, offered: Score::NO_WAY }
    }
}

impl Grid {
    /// Works out the cost to `goal` from every cell. A blocked goal gives a field with no way, until it opens.
    pub fn distance_field(&self, goal: impl Into<Goal>, unit: &Unit) -> Result<DistanceField, Failure> {
        let mut field = DistanceField::new(goal, unit.clone());
        field.update(self)?;
        Ok(field)
    }
}

impl DistanceField {
    /// An empty field, to be filled by [`DistanceField::update`] or in slices by [`DistanceField::advance`].
    pub fn new(goal: impl Into<Goal>, unit: Unit) -> Self {
        Self {
            goal: goal.into(),
            unit,
            target: Target::default(),
            bounds: CellRect::default(),
            entries: Chunked::default(),
            version: None,
            dirty: Vec::new(),
            deferred: Vec::new(),
            unsettled: BinaryHeap::new(),
        }
    }

    /// Where it leads.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// Who it is for.
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Brings the field up to date with `grid`, which may be another than before.
    pub fn update(&mut self, grid: &Grid) -> Result<Work, Failure> {
        self.advance(grid, u64::MAX)
    }

    /// Does about this many [units](Work::units) of an update. The grid may be edited between slices.
    pub fn advance(&mut self, grid: &Grid, units: u64) -> Result<Work, Failure> {
        self.advance_near(grid, units, &[])
    }

    /// Like [`DistanceField::advance`], and sees first to the edits near `cells`, where its agents stand.
    pub(crate) fn advance_near(&mut self, grid: &Grid, units: u64, cells: &[IVec2]) -> Result<Work, Failure> {
        let unit = self.unit.clone();
        let view = grid
            .view(&unit)
            .map_err(Failure::from)
            .and_then(|view| self.note_changes(grid, &view, cells).map(|()| view));
        let view = view.inspect_err(|_| *self = Self::new(self.goal.clone(), unit.clone()))?;
        Ok(match view.as_plain() {
            Some(plain) => self.repair(plain, units),
            None => self.repair(view, units),
        })
    }

    fn repair<const PLAIN: bool>(&mut self, view: View<PLAIN>, units: u64) -> Work {
        let mut meter = Meter::up_to(units);
        while meter.has_work_left() {
            if let Some(area) = self.dirty.pop() {
                self.reconsider_first_row(area, &view, &mut meter);
            } else if let Some(Reverse((cost, place))) = self.unsettled.pop() {
                self.settle(Place(place).cell(view.board), cost, &view, &mut meter);
            } else if !self.deferred.is_empty() {
                std::mem::swap(&mut self.dirty, &mut self.deferred);
            } else {
                break;
            }
        }
        meter.work
    }

    /// Whether every cell is right for `grid` as it is now.
    pub fn is_current(&self, grid: &Grid) -> bool {
        self.version == Some(grid.version())
            && self.dirty.is_empty()
            && self.unsettled.is_empty()
            && self.deferred.is_empty()
    }

    /// The cost from `cell` to the nearest goal, or `None` if there is no way.
    pub fn distance(&self, cell: IVec2) -> Option<Cost> {
        self.score(cell).map(|score| Cost(score.cost()))
    }

    fn score(&self, cell: IVec2) -> Option<Score> {
        let is_inside = self.version.is_some() && self.bounds.contains(cell);
        is_inside.then(|| self.entry(cell).settled).filter(|&score| score != Score::NO_WAY)
    }

    /// The first step of a cheapest way from `cell`. `None` at a goal, and where there is no way.
    ///
    /// The step is legal on `grid` as it is now, even while the field lags behind.
    pub fn next_step(&self, grid: &Grid, cell: IVec2) -> Option<Step> {
        let view = grid.view(&self.unit).ok()?;
        let deviation = |to| grid.hexes().map(|hexes| hexes.deviation(cell, to, self.target.bounds.nearest(cell)));
        self.best_step(grid, cell, |here, there, next| {
            (there < here && leads_on(&view, next.cell, there)).then(|| (next.added_to(there), deviation(next.cell)))
        })
    }

    /// The step from `cell` to the neighbour farthest from the goals. `None` where none is farther.
    ///
    /// It looks one step ahead only, so a fleeing unit can be cornered. [`DistanceField::flee_path`] looks further.
    pub fn flee_step(&self, grid: &Grid, cell: IVec2) -> Option<Step> {
        self.best_step(grid, cell, |here, there, _| (there.cost() > here.cost()).then_some(Reverse(there.cost())))
    }

    /// The path from `cell` to the place farthest from the goals, which are threats, that costs at most `max_cost`.
    ///
    /// It enters no cell that is as near to a threat as to `cell`. A place with no way to any threat, such as one
    /// beyond a one-way link, counts as the farthest. `None` if the unit does not fit at `cell`.
    ///
    /// ```
    /// use gbfs_core::{Grid, Unit, ivec2};
    ///
    /// let grid = Grid::from_ascii("....\n##.#\n##..")?;
    /// let threat = grid.distance_field(ivec2(0, 0), &Unit::default())?;
    /// assert_eq!(threat.flee_path(&grid, ivec2(2, 0), 10).unwrap().end(), ivec2(3, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn flee_path(&self, grid: &Grid, cell: IVec2, max_cost: impl Into<Cost>) -> Option<Path> {
        let safety = |cell| self.score(cell).map_or(u64::MAX, Score::cost);
        let range = grid.move_range_where(cell, max_cost.into(), &self.unit, |cell, cost| cost < safety(cell)).ok()?;
        if self.score(cell).is_none() {
            return range.path_to(cell);
        }
        let rank = |&cell: &IVec2| (safety(cell), range.cost_to(cell));
        range.path_to(range.cells().max_by_key(rank)?)
    }

    /// The legal step with the lowest rank, which `rank` makes of the scores at both its ends.
    fn best_step<Key: Ord + Copy>(
        &self,
        grid: &Grid,
        cell: IVec2,
        rank: impl Fn(Score, Score, Move) -> Option<Key>,
    ) -> Option<Step> {
        let view = grid.view(&self.unit).ok().filter(|_| grid.contains(cell))?;
        // A unit under a new wall has no distance of its own, and takes the best way out.
        let here = self.score(cell).unwrap_or(Score::NO_WAY);
        let mut best: Option<(Key, Move)> = None;
        view.moves_from(cell, |next| {
            let rank = self.score(next.cell).and_then(|there| rank(here, there, next));
            if let Some(rank) = rank.filter(|&rank| best.is_none_or(|(lowest, _)| rank < lowest)) {
                best = Some((rank, next));
            }
        });
        best.map(|(_, next)| Step::new(cell, next.cell, next.travel))
    }

    fn note_changes(&mut self, grid: &Grid, view: &View, agents: &[IVec2]) -> Result<(), Failure> {
        if self.version == Some(grid.version()) {
            return Ok(());
        }
        let changes = self.version.and_then(|version| grid.changes_since(version));
        if let Some(changes) = changes.filter(|_| self.deferred.len() < view.board.cell_count() / 4) {
            let around = changes.map(|change| view.unit.anchors_over(change.area).grown(1));
            let areas = around.filter_map(|area| area.intersection(grid.bounds()));
            let blocks_sight = |area: CellRect| self.target.needs_sight() && area.overlaps(self.target.bounds);
            let in_sight = areas.clone().any(blocks_sight).then_some(self.target.bounds);
            let is_under_way = !self.dirty.is_empty() || !self.unsettled.is_empty();
            let near_agents: HashSet<_> =
                agents.iter().filter(|_| is_under_way).map(|&cell| cell >> NEAR_BITS).collect();
            for area in areas.chain(in_sight) {
                let is_pressing = area.in_blocks(NEAR_BITS).grown(1).cells().any(|block| near_agents.contains(&block));
                if is_pressing { self.dirty.push(area) } else { self.deferred.push(area) }
            }
        } else {
            self.target.aim_at(&self.goal, view)?;
            self.bounds = view.board.bounds();
            self.unsettled.clear();
            self.deferred.clear();
            if self.version.is_some_and(|version| version.is_same_grid(grid.version())) {
                // Most of it is likely to be right still, and agents can walk on by it while every cell is checked.
                self.entries.move_bounds(self.bounds, Entry::default());
                self.dirty = vec![self.bounds];
            } else {
                self.entries = Chunked::filled(self.bounds, Entry::default());
                self.dirty = self.target.areas().collect();
            }
        }
        self.version = Some(grid.version());
        Ok(())
    }

    fn reconsider_first_row<const PLAIN: bool>(&mut self, area: CellRect, view: &View<PLAIN>, meter: &mut Meter) {
        for cell in CellRect::new(area.min, ivec2(area.max.x, area.min.y)).cells() {
            self.reconsider(cell, view, meter);
            view.links_into(cell, |link| self.reconsider(link.cell, view, meter));
        }
        if area.min.y < area.max.y {
            self.dirty.push(CellRect::new(area.min + IVec2::Y, area.max));
        }
    }

    /// Works out anew what a cell's neighbours offer it.
    fn reconsider<const PLAIN: bool>(&mut self, cell: IVec2, view: &View<PLAIN>, meter: &mut Meter) {
        meter.charge(2 * OPEN_UNITS + 2 * view.effort());
        let mut offered = Score::NO_WAY;
        if view.is_open(cell) && self.target.test(view, cell, &mut meter.work.units) {
            offered = Score::ZERO;
        } else if view.is_open(cell) {
            view.moves_from(cell, |next| {
                let there = self.entry(next.cell).settled;
                if leads_on(view, next.cell, there) {
                    offered = offered.min(next.added_to(there));
                }
            });
        }
        if [self.entry(cell).offered, self.entry(cell).settled] != [offered; 2] {
            self.set_offered(cell, offered, view);
        }
    }

    fn settle<const PLAIN: bool>(&mut self, cell: IVec2, queued_at: Score, view: &View<PLAIN>, meter: &mut Meter) {
        let Entry { settled, offered } = self.entry(cell);
        meter.charge(OPEN_UNITS);
        if settled == offered || queued_at != settled.min(offered) {
            return;
        }
        meter.expanded(|| cell);
        meter.charge(view.effort() + 2 * OPEN_UNITS);
        if offered < settled {
            self.entry_mut(cell).settled = offered;
            if !leads_on(view, cell, offered) {
                return;
            }
            view.moves_into(cell, |before| {
                if before.added_to(offered) < self.entry(before.cell).offered {
                    self.set_offered(before.cell, before.added_to(offered), view);
                }
            });
        } else {
            // The cell got dearer: take back what it told its neighbours, and let it settle anew.
            self.entry_mut(cell).settled = Score::NO_WAY;
            self.set_offered(cell, offered, view);
            view.moves_into(cell, |before| {
                if (settled..Score::NO_WAY).contains(&self.entry(before.cell).offered) {
                    self.reconsider(before.cell, view, meter);
                }
            });
        }
    }

    fn set_offered<const PLAIN: bool>(&mut self, cell: IVec2, offered: Score, view: &View<PLAIN>) {
        let entry = self.entry_mut(cell);
        entry.offered = offered;
        if entry.settled != offered {
            let lower = offered.min(entry.settled);
            self.unsettled.push(Reverse((lower, Place::of(cell, view.board).0)));
        }
    }

    fn entry(&self, cell: IVec2) -> Entry {
        *self.entries.get(cell)
    }

    #[inline]
    fn entry_mut(&mut self, cell: IVec2) -> &mut Entry {
        self.entries.get_mut(cell)
    }
}

/// A cell that ends the unit's move is of use only if it is a goal.
fn leads_on<const PLAIN: bool>(view: &View<PLAIN>, cell: IVec2, score: Score) -> bool {
    score == Score::ZERO || !view.ends_move(cell)
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceField").field("goal", &self.goal).field("unit", &self.unit).finish_non_exhaustive()
    }
}
