//! Choosing landmarks, and measuring every cell's distances to them, in counted slices.
//!
//! Each landmark is the cell farthest from those before it, and every region has its own. The survey runs on the live
//! map. What is edited meanwhile is repaired at the end, just as a later edit would be.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use super::{Edit, repair::Landmarks};
use crate::{
    engine::{
        buckets::BUCKET_BITS,
        dense::{Course, Dense},
        landmarks::{LANDMARKS, LandmarkTable, Scale},
    },
    geometry::cost::{Prices, STRAIGHT},
    map::{
        board::Board,
        regions::{Region, Regions},
        view::View,
    },
    model::work::Meter,
};

/// Landmarks are looked for among the cells whose x + 2y is a multiple of this. Any corridor has some.
const SAMPLING: i32 = 5;
/// The finest scale. At that, the dearest step still fits in 16 bits.
const MOST_PER_STEP: u64 = 128;
/// Scaled prices are shifted up by this, so that those of a step differ by a few buckets.
const SHIFT: u32 = BUCKET_BITS - 3;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Survey {
    landmarks: Option<Landmarks>,
    search: Dense,
    round: Round,
    task: Task,
    /// The starts of this round's search, one in each region.
    starts: Vec<IVec2>,
    /// For each region, the cell that is farthest from the landmarks so far, and how far.
    farthest: BTreeMap<Region, (u64, [i32; 2])>,
    /// Whether the map has been edited since those were filed.
    is_edited: bool,
    /// Whether they are filed by this very grid's numbers for its regions. An edit or a load gives them others.
    #[cfg_attr(feature = "serde", serde(skip))]
    knows_regions: bool,
    /// Whether the distances to a landmark are those from it.
    is_symmetric: bool,
}

/// What a search measures.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Round {
    /// How big the map is on foot, and where the first landmarks go.
    Trial,
    From(usize),
    To(usize),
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

struct Measuring<const IS_BACKWARD: bool> {
    prices: Prices,
    scale: Scale,
}

impl<const IS_BACKWARD: bool> Course for Measuring<IS_BACKWARD> {
    const IS_BACKWARD: bool = IS_BACKWARD;

    fn prices(&self) -> Prices {
        self.scale.of_prices(self.prices).times(1 << SHIFT)
    }

    fn link_price(&self, price: u64) -> Option<u64> {
        Some(self.scale.of(price) << SHIFT)
    }
}

impl Survey {
    pub fn new(board: &Board) -> Self {
        let table =
            LandmarkTable { scale: Scale { per_step: MOST_PER_STEP / 4 }, ..LandmarkTable::new(board.bounds()) };
        Self {
            landmarks: Some(Landmarks::new(table)),
            search: Dense::default(),
            round: Round::Trial,
            task: Task::Seeding(board.bounds().min.y),
            starts: Vec::new(),
            farthest: BTreeMap::new(),
            is_edited: false,
            knows_regions: true,
            is_symmetric: board.open_costs.is_uniform() && board.links.is_empty() && board.barriers.is_empty(),
        }
    }

    pub fn note(&mut self, cell: IVec2, edit: Edit, board: &Board) {
        (self.is_edited, self.knows_regions) = (true, false);
        if let Some(landmarks) = &mut self.landmarks {
            // A dearer move changes the distances in one direction, and the rows may have them for both.
            landmarks.note_for_later(cell, if edit == Edit::Hindered { Edit::Eased } else { edit }, board);
        }
    }

    /// Does a little of the work, and returns the landmarks once they are whole and sound.
    pub fn advance(&mut self, board: &Board, regions: &Regions, meter: &mut Meter) -> Option<Landmarks> {
        if !self.knows_regions {
            self.file_anew(board, regions, meter);
        }
        let (view, landmarks) = (View::plain(board), self.landmarks.as_mut()?);
        let (prices, scale) = (board.prices(), landmarks.table.scale);
        match self.task {
            Task::Seeding(y) if y <= board.bounds().max.y => {
                for cell in (board.bounds().min.x..=board.bounds().max.x).map(|x| IVec2::new(x, y)) {
                    if is_sample(cell) && view.is_open(cell) && !view.exits(cell).is_empty() {
                        self.farthest.entry(regions.of(cell)).or_insert((0, cell.into()));
                    }
                }
                meter.charge(board.bounds().size().x as u64);
                self.task = Task::Seeding(y + 1);
            }
            Task::Seeding(_) => self.start(Round::Trial, board),
            Task::Searching => {
                let has_ended = match self.round {
                    Round::To(_) => self.search.run(&view, &mut Measuring::<true> { prices, scale }, meter),
                    _ => self.search.run(&view, &mut Measuring::<false> { prices, scale }, meter),
                };
                if has_ended {
                    self.task = Task::Recording(0);
                }
            }
            Task::Recording(page) if page < self.search.page_count() => {
                self.task = Task::Recording(page + 1);
                self.record(page, &view, regions, meter);
            }
            Task::Recording(_) => match self.round {
                Round::Trial => {
                    // The trial began anywhere, so two cells may be up to twice as far apart as it has seen.
                    let seen =
                        self.farthest.values().map(|&(distance, _)| distance).max().unwrap_or(0) / scale.per_step;
                    Arc::make_mut(&mut landmarks.table).scale = scale_for(seen * 7 / 4 + 1, prices);
                    self.start(Round::From(0), board);
                }
                Round::From(landmark) if !self.is_symmetric => self.start(Round::To(landmark), board),
                Round::From(landmark) | Round::To(landmark) if landmark + 1 < LANDMARKS => {
                    self.start(Round::From(landmark + 1), board)
                }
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
        if !matches!(round, Round::To(_)) {
            // The numbers of regions depend on past edits, so the cells decide the order.
            self.starts = std::mem::take(&mut self.farthest).into_values().map(|(_, cell)| cell.into()).collect();
            self.starts.sort_by_key(IVec2::to_array);
        }
        (self.round, self.task) = (round, Task::Searching);
        self.search.restart(board.bounds(), u64::MAX);
        let course = Measuring::<false> { prices: board.prices(), scale: Scale::default() };
        self.starts.iter().for_each(|&start| self.search.add_start(start, &course));
    }

    fn record(&mut self, page: usize, view: &View<true>, regions: &Regions, meter: &mut Meter) {
        let Some(landmarks) = &mut self.landmarks else { return };
        let rows = &mut Arc::make_mut(&mut landmarks.table).rows;
        meter.charge(64);
        for (cell, cost) in self.search.reached_in(page) {
            meter.charge(2);
            let (mut clearance, distance) = (cost >> SHIFT, u16::try_from(cost >> SHIFT).unwrap_or(u16::MAX));
            match self.round {
                Round::Trial => {}
                Round::From(landmark) => {
                    let row = rows.get_mut(cell);
                    row.from[landmark] = distance;
                    if self.is_symmetric {
                        row.to[landmark] = distance;
                    }
                    clearance = row.from.into_iter().fold(u16::MAX, u16::min).into();
                }
                Round::To(landmark) => {
                    rows.get_mut(cell).to[landmark] = distance;
                    continue;
                }
            }
            if is_sample(cell) && view.is_open(cell) {
                let farthest = self.farthest.entry(regions.of(cell)).or_insert((clearance, cell.into()));
                *farthest = (clearance, cell.into()).max(*farthest);
            }
        }
    }
}

fn is_sample(cell: IVec2) -> bool {
    (cell.x + 2 * cell.y) % SAMPLING == 0
}

/// A fine scale at which a distance of this many steps fits, and a diagonal step loses little by rounding.
fn scale_for(steps: u64, prices: Prices) -> Scale {
    let finest = (u64::from(u16::MAX) / steps).clamp(1, MOST_PER_STEP);
    let loss = |&per_step: &u64| 1024 * (prices.diagonal * per_step % STRAIGHT) / per_step;
    Scale { per_step: (finest.div_ceil(2)..=finest).rev().min_by_key(loss).unwrap_or(1) }
}
