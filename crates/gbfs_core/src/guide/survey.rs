//! Choosing landmarks, and measuring every cell's distances to them, in counted slices.
//!
//! Each landmark is the cell farthest from those before it, and every region has its own. The survey runs on the live
//! map. What is edited meanwhile is repaired at the end, just as a later edit would be.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use super::repair::{Edit, LandmarkKeeper};
use crate::{
    engine::{
        buckets::BUCKET_BITS,
        dense::{Course, Dense},
        landmarks::{COARSE_BITS, Distances, LANDMARKS, LandmarkTable, Rows, Scale, Span},
    },
    geometry::{
        cost::{Prices, STRAIGHT},
        direction::DirSet,
    },
    map::{
        board::Board,
        regions::{Region, Regions},
        view::View,
    },
    model::work::Meter,
};

/// In the open, landmarks are looked for among the cells whose x + 2y is a multiple of this.
const SAMPLING: i32 = 11;
/// The finest scale. At that, the dearest step still fits in 16 bits.
const MOST_PER_STEP: u64 = 128;
/// The scale of the trial, and the least at which a coarse table is measured.
const USUAL_PER_STEP: u64 = 34;

/// Scaled prices are shifted up by this, so that those of a step differ by a few buckets.
const SHIFT: u32 = BUCKET_BITS - 3;

/// How much detail a guide has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Grain {
    /// Distances for each cell.
    Fine,
    /// Distances for each block of 4x4 cells.
    Coarse,
}

impl Grain {
    /// The most memory that such a guide keeps. The smallest maps still take whole chunks.
    pub fn bytes(self, board: &Board) -> usize {
        let quarters_a_cell = if self == Self::Fine { 80 } else { 23 };
        board.cell_count() * quarters_a_cell / 4 + (64 << 10)
    }

    /// The finest that fits in this many bytes.
    pub fn within(bytes: usize, board: &Board) -> Option<Self> {
        [Self::Fine, Self::Coarse].into_iter().find(|grain| grain.bytes(board) <= bytes)
    }
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Survey {
    landmarks: Option<LandmarkKeeper>,
    search: Dense,
    round: Round,
    task: Task,

    /// For each region, the cell that is farthest from the landmarks so far, and how far.
    farthest: BTreeMap<Region, (u64, [i32; 2])>,
    /// Whether the map has been edited since those were filed.
    is_edited: bool,
    /// Whether they are filed by this very grid's numbers for its regions. An edit or a load gives them others.
    #[cfg_attr(feature = "serde", serde(skip))]
    knows_regions: bool,
}

/// What a search measures.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Round {
    /// How big the map is on foot, and where the first landmarks go.
    Trial,
    Landmark(usize),
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Task {
    /// Finding a cell of each region, from this row on.
    Seeding(i32),
    Searching,
    /// Writing down what the search has found, from this page on.
    Recording(usize),
    Repairing,
}

struct Measuring(Scale);

impl Course for Measuring {
    #[inline(always)]
    fn steps<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2) -> (DirSet, [u64; 8]) {
        let (dirs, prices) = self.0.steps(view.board, cell);
        (dirs, std::array::from_fn(|index| prices[index] << SHIFT))
    }

    fn links<const PLAIN: bool>(&self, view: &View<PLAIN>, cell: IVec2, mut take: impl FnMut(IVec2, u64)) {
        self.0.links(view.board, cell, |end, price| take(end, price << SHIFT));
    }
}

impl Survey {
    pub fn new(board: &Board, grain: Grain) -> Self {
        let rows = if grain == Grain::Fine { Rows::fine(board.bounds()) } else { Rows::coarse(board.bounds()) };
        let table = LandmarkTable::new(rows, Scale::new(USUAL_PER_STEP, 0, board.prices()));
        Self {
            landmarks: Some(LandmarkKeeper::new(table)),
            search: Dense::default(),
            round: Round::Trial,
            task: Task::Seeding(board.bounds().min.y),

            farthest: BTreeMap::new(),
            is_edited: false,
            knows_regions: true,
        }
    }

    pub fn note(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        (self.is_edited, self.knows_regions) = (true, false);
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.note_for_later(cell, edit, board);
        }
    }

    /// Does a little of the work, and returns the landmarks once they are whole and sound.
    pub fn advance(&mut self, board: &Board, regions: &Regions, meter: &mut Meter) -> Option<LandmarkKeeper> {
        if !self.knows_regions {
            self.file_anew(board, regions, meter);
        }
        let (view, landmarks) = (View::plain(board), self.landmarks.as_mut()?);
        let (prices, scale) = (board.prices(), landmarks.table.scale);
        match self.task {
            Task::Seeding(y) if y <= board.bounds().max.y => {
                for cell in (board.bounds().min.x..=board.bounds().max.x).map(|x| IVec2::new(x, y)) {
                    if is_candidate(board, cell) && (board.is_link_end(cell) || !scale.steps(board, cell).0.is_empty())
                    {
                        self.farthest.entry(regions.of(cell)).or_insert((0, cell.into()));
                    }
                }
                meter.charge(board.bounds().size().x as u64);
                self.task = Task::Seeding(y + 1);
            }
            Task::Seeding(_) => self.start(Round::Trial, board),
            Task::Searching => {
                if self.search.run(&view, &mut Measuring(scale), meter) {
                    self.task = Task::Recording(0);
                }
            }
            Task::Recording(page) if page < self.search.page_count() => {
                self.task = Task::Recording(page + 1);
                self.record(page, board, regions, meter);
            }
            Task::Recording(_) => match self.round {
                Round::Trial => {
                    // The trial began anywhere, so two cells may be up to twice as far apart as it has seen.
                    let seen =
                        self.farthest.values().map(|&(distance, _)| distance).max().unwrap_or(0) / scale.straight;
                    let table = Arc::make_mut(&mut landmarks.table);
                    table.scale = scale_for(seen * 7 / 4 + 1, table.is_coarse(), prices);
                    self.start(Round::Landmark(0), board);
                }
                Round::Landmark(index) if index + 1 < LANDMARKS => self.start(Round::Landmark(index + 1), board),
                _ => (self.task, self.search) = (Task::Repairing, Dense::default()),
            },
            Task::Repairing => {
                landmarks.repair(board, meter);
                return self.landmarks.take_if(|landmarks| landmarks.is_sound());
            }
        }
        None
    }

    fn file_anew(&mut self, board: &Board, regions: &Regions, meter: &mut Meter) {
        meter.charge(if self.is_edited { self.farthest.len() as u64 } else { 0 });
        (self.is_edited, self.knows_regions) = (false, true);
        for own @ (_, cell) in std::mem::take(&mut self.farthest).into_values() {
            if !board.walls.get(cell.into()) {
                let farthest = self.farthest.entry(regions.of(cell.into())).or_insert(own);
                *farthest = own.max(*farthest);
            }
        }
    }

    fn start(&mut self, round: Round, board: &Board) {
        // The numbers of regions depend on past edits, so the cells decide the order.
        let mut starts: Vec<_> = std::mem::take(&mut self.farthest).into_values().map(|(_, cell)| cell).collect();
        starts.sort_unstable();
        (self.round, self.task) = (round, Task::Searching);
        self.search.restart(board.bounds(), u64::MAX);
        let course = Measuring(Scale::new(0, 0, board.prices()));
        starts.into_iter().for_each(|start| self.search.add_start(start.into(), &course));
    }

    fn record(&mut self, page: usize, board: &Board, regions: &Regions, meter: &mut Meter) {
        let Some(landmarks) = &mut self.landmarks else { return };
        let table = Arc::make_mut(&mut landmarks.table);
        meter.charge(64);
        for (cell, cost) in self.search.reached_in(page) {
            meter.charge(1);
            let mut clearance = cost >> SHIFT;
            if let Round::Landmark(index) = self.round {
                clearance =
                    write(table, cell, index, clearance).0[..=index].iter().copied().fold(u16::MAX, u16::min).into();
            }
            if is_candidate(board, cell) {
                let farthest = self.farthest.entry(regions.of(cell)).or_insert((clearance, cell.into()));
                *farthest = (clearance, cell.into()).max(*farthest);
            }
        }
    }
}

/// Notes the distance of a cell from one landmark, and returns the least that it has from each.
#[inline]
fn write(table: &mut LandmarkTable, cell: IVec2, landmark: usize, distance: u64) -> Distances {
    let fit = |distance| u16::try_from(distance).unwrap_or(u16::MAX);
    match &mut table.rows {
        Rows::Fine(rows) => {
            let row = rows.get_mut(cell);
            row.0[landmark] = fit(distance);
            *row
        }
        Rows::Coarse(spans) => {
            let Span { low, high } = spans.get_mut(cell >> COARSE_BITS);
            low.0[landmark] = low.0[landmark].min(fit(distance >> table.scale.shift));
            high.0[landmark] = high.0[landmark].max(fit(distance.div_ceil(1 << table.scale.shift)));
            *low
        }
    }
}

/// Whether a landmark may stand on a cell. Every region has one such cell, since it has a leftmost one.
#[inline]
fn is_candidate(board: &Board, cell: IVec2) -> bool {
    let view = View::plain(board);
    view.is_open(cell)
        && ((cell.x + 2 * cell.y) % SAMPLING == 0 || !view.is_open(cell - IVec2::X) || view.may_be_near_barrier(cell))
}

/// A fine scale at which a distance of this many steps fits, and steps lose little by rounding.
fn scale_for(steps: u64, is_coarse: bool, prices: Prices) -> Scale {
    if is_coarse {
        return Scale::new(
            USUAL_PER_STEP,
            ((steps * USUAL_PER_STEP) >> 16).checked_ilog2().map_or(0, |bits| bits + 1),
            prices,
        );
    }
    let finest = (u64::from(u16::MAX) / steps).clamp(1, MOST_PER_STEP);
    // An odd one also loses where costs change.
    let loss =
        |&per_step: &u64| 1024 * (prices.diagonal * per_step % STRAIGHT + per_step % 2 * STRAIGHT / 4) / per_step;
    Scale::new((finest.div_ceil(2)..=finest).rev().min_by_key(loss).unwrap_or(1), 0, prices)
}
