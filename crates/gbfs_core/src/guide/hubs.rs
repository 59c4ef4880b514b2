//! A coarse graph of a map, with a *hub* in each connected part of each block of 8x8 cells.
//!
//! An edge is the cheapest way to a hub up to two blocks away, and keeps its steps. Nothing relies on the graph being
//! right: while the blocks around an edit wait for their turn, a path over it is checked step by step.

use std::{collections::VecDeque, sync::Arc};

use foldhash::HashSet;
use glam::IVec2;

use crate::{
    engine::{
        dense::{Course, Dense, Verdict},
        nodes::Place,
    },
    geometry::{cost::Prices, direction::Dir, rect::CellRect},
    map::{board::Board, paged::Chunked, view::View},
    model::work::{Meter, Watcher},
};

const BLOCK_BITS: i32 = 3;
/// How many blocks away an edge may lead.
const REACH: i32 = 2;
/// An edge is left out if the way over another hub costs at most this many 256ths of it.
const DISPENSABLE: u64 = 266;
/// A part of fewer cells than this gets no hub, unless it is the biggest of its block.
const SMALLEST_PART: u32 = 3;

/// The steps of an edge, three bits each from the lowest, with a set bit after the last.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Steps([u64; 2]);

impl Steps {
    /// For an edge that is too long to keep them, or that takes a link. It has to be searched for when it is used.
    const UNKNOWN: Self = Self([0; 2]);
    const MOST: usize = 42;

    /// Takes the cells from the edge's end back to its start.
    fn of(mut cells: impl Iterator<Item = IVec2>) -> Self {
        let (mut bits, mut last) = (1_u128, cells.next().unwrap_or_default());
        for (count, cell) in cells.enumerate() {
            if count == Self::MOST {
                return Self::UNKNOWN;
            }
            bits = bits << 3 | Dir::toward(std::mem::replace(&mut last, cell) - cell).index() as u128;
        }
        Self([bits as u64, (bits >> 64) as u64])
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Dir> {
        let mut bits = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        std::iter::from_fn(move || {
            let dir = (bits > 1).then(|| Dir::POS_X.turned(bits as i8 & 7))?;
            bits >>= 3;
            Some(dir)
        })
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Edge {
    /// A hub's cell, unless that has moved since, or the exit of a link.
    pub to: Place,
    pub price: u32,
    pub steps: Steps,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hub {
    pub cell: IVec2,
    /// The cells of its part, a bit for each cell of the block.
    part: u64,
    pub edges: Box<[Edge]>,
}

/// The hubs of each block.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hubs {
    by_block: Chunked<Option<Arc<[Hub]>>>,
    /// Whether every edge is known to hold on the map as it is.
    pub are_fresh: bool,
}

impl Hubs {
    #[inline]
    fn of_block(&self, block: IVec2) -> &[Hub] {
        self.by_block.get(block).as_deref().unwrap_or_default()
    }

    /// The hub of the part that a cell of the map lies in.
    #[inline]
    pub fn hub_of(&self, cell: IVec2) -> Option<&Hub> {
        self.of_block(cell >> BLOCK_BITS).iter().find(|hub| hub.part & bit_of(cell) != 0)
    }
}

#[inline]
fn bit_of(cell: IVec2) -> u64 {
    1 << ((cell.y & 7) << BLOCK_BITS | cell.x & 7)
}

/// What has to be done for a block. Jobs are done in this order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Job {
    PlaceHubs,
    FindEdges,
    /// Finding them only if an old one has been cut.
    CheckEdges,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct HubKeeper {
    hubs: Arc<Hubs>,
    blocks: CellRect,
    /// How many jobs of the first build are done. That places all hubs, and then finds all edges.
    built: usize,
    /// The blocks that wait for each job.
    queues: [VecDeque<IVec2>; 3],
    queued: HashSet<(Job, IVec2)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    search: Dense,
}

impl HubKeeper {
    pub fn new(board: &Board) -> Self {
        let blocks = board.bounds().in_blocks(BLOCK_BITS);
        let (queues, queued, search) = Default::default();
        Self {
            hubs: Arc::new(Hubs { by_block: Chunked::filled(blocks, None), are_fresh: false }),
            blocks,
            built: 0,
            queues,
            queued,
            search,
        }
    }

    fn block_count(&self) -> usize {
        self.blocks.size().element_product() as usize
    }

    /// The hubs, once the first build is done.
    pub fn whole(&self) -> Option<Arc<Hubs>> {
        (self.built == 2 * self.block_count()).then(|| self.hubs.clone())
    }

    pub fn is_fresh(&self) -> bool {
        self.hubs.are_fresh
    }

    pub fn note(&mut self, cell: IVec2, board: &Board) {
        if self.hubs.are_fresh {
            Arc::make_mut(&mut self.hubs).are_fresh = false;
        }
        let near = CellRect::from(cell).grown(1).intersection(board.bounds()).unwrap_or(cell.into());
        // It may cut or open a diagonal step in the block beside it too.
        for block in near.in_blocks(BLOCK_BITS).cells() {
            self.queue(Job::PlaceHubs, block);
            self.queue(Job::FindEdges, block);
        }
    }

    fn queue(&mut self, job: Job, block: IVec2) {
        if self.blocks.contains(block) && self.queued.insert((job, block)) {
            self.queues[job as usize].push_back(block);
        }
    }

    pub fn advance(&mut self, board: &Board, meter: &mut Meter) {
        let view = View::plain(board);
        while meter.has_work_left() && !self.is_fresh() {
            let Some((job, block)) = self.next_job() else {
                (Arc::make_mut(&mut self.hubs).are_fresh, self.search) = (true, Dense::default());
                return;
            };
            meter.charge(8);
            match job {
                Job::PlaceHubs => self.place_hubs(&view, block, meter),
                Job::CheckEdges if self.edges_hold(&view, block, meter) => {}
                Job::FindEdges | Job::CheckEdges => self.find_edges(&view, block, meter),
            }
        }
    }

    fn next_job(&mut self) -> Option<(Job, IVec2)> {
        if self.built < 2 * self.block_count() {
            let (pass, index) = (self.built / self.block_count(), (self.built % self.block_count()) as i32);
            let width = self.blocks.size().x;
            self.built += 1;
            return Some((
                [Job::PlaceHubs, Job::FindEdges][pass],
                self.blocks.min + IVec2::new(index % width, index / width),
            ));
        }
        let jobs = [Job::PlaceHubs, Job::FindEdges, Job::CheckEdges];
        let next = jobs.into_iter().find_map(|job| Some((job, self.queues[job as usize].pop_front()?)))?;
        self.queued.remove(&next);
        Some(next)
    }

    /// Puts each hub on the cheapest cell of its part that is nearest to the middle of the block.
    fn place_hubs(&mut self, view: &View<true>, block: IVec2, meter: &mut Meter) {
        let (area, old) = (CellRect::of_block(block, BLOCK_BITS), self.hubs.of_block(block));
        let (mut hubs, mut seen) = (Vec::new(), 0);
        meter.charge(32);
        for seed in area.cells().filter(|&cell| view.fits(cell)) {
            if seen & bit_of(seed) != 0 {
                continue;
            }
            let (mut part, mut waiting) = (bit_of(seed), vec![seed]);
            while let Some(cell) = waiting.pop() {
                meter.charge(4);
                for next in view.exits(cell).map(|dir| cell + dir.offset()).filter(|&next| area.contains(next)) {
                    if (part | seen) & bit_of(next) == 0 {
                        part |= bit_of(next);
                        waiting.push(next);
                    }
                }
            }
            seen |= part;
            let rank = |&cell: &IVec2| (view.cost(cell), (2 * cell - area.min - area.max).length_squared());
            let cell = area.cells().filter(|&cell| part & bit_of(cell) != 0).min_by_key(rank).unwrap_or(seed);
            let edges = old.iter().find(|hub| hub.cell == cell).map(|hub| hub.edges.clone());
            hubs.push(Hub { cell, part, edges: edges.unwrap_or_default() });
        }
        let biggest = hubs.iter().map(|hub| hub.part.count_ones()).max().unwrap_or(0);
        hubs.retain(|hub| hub.part.count_ones() >= SMALLEST_PART.min(biggest));

        let have_moved = !hubs.iter().map(|hub| hub.cell).eq(old.iter().map(|hub| hub.cell));
        self.store(block, hubs);
        if self.built == 2 * self.block_count() {
            for near in CellRect::from(block).grown(REACH).cells() {
                let is_beside = near.chebyshev_distance(block) <= 1;
                self.queue(if is_beside && have_moved { Job::FindEdges } else { Job::CheckEdges }, near);
            }
        }
    }

    fn store(&mut self, block: IVec2, hubs: Vec<Hub>) {
        if !hubs.is_empty() || !self.hubs.of_block(block).is_empty() {
            *Arc::make_mut(&mut self.hubs).by_block.get_mut(block) = Some(hubs.into());
        }
    }

    fn edges_hold(&self, view: &View<true>, block: IVec2, meter: &mut Meter) -> bool {
        let prices = view.board.prices();
        let mut holds = |from: IVec2, edge: &Edge| {
            meter.charge(24);
            let step = |(cell, price): (IVec2, u64), dir: Dir| {
                let next = cell + dir.offset();
                view.allows_step(cell, next).then(|| (next, price + prices.step(dir) * view.cost(next)))
            };
            let is_as_it_was = |(end, price)| {
                price == u64::from(edge.price) && self.hubs.hub_of(end).is_some_and(|hub| hub.cell == end)
            };
            edge.steps == Steps::UNKNOWN || edge.steps.iter().try_fold((from, 0), step).is_some_and(is_as_it_was)
        };
        self.hubs.of_block(block).iter().all(|hub| hub.edges.iter().all(|edge| holds(hub.cell, edge)))
    }

    fn find_edges(&mut self, view: &View<true>, block: IVec2, meter: &mut Meter) {
        let mut hubs = self.hubs.of_block(block).to_vec();
        for hub in hubs.iter_mut().filter(|hub| view.is_open(hub.cell)) {
            hub.edges = self.edges_of(view, hub, meter).into();
        }
        self.store(block, hubs);
    }

    fn edges_of(&mut self, view: &View<true>, hub: &Hub, meter: &mut Meter) -> Vec<Edge> {
        let (board, block) = (view.board, hub.cell >> BLOCK_BITS);
        let blocks = CellRect::from(block).grown(REACH).intersection(self.blocks).unwrap_or(block.into());
        let area = CellRect::of_block(blocks.min, BLOCK_BITS).union(CellRect::of_block(blocks.max, BLOCK_BITS));
        let (mut course, mut own_meter) = (Within { area, prices: board.prices() }, Meter::up_to(u64::MAX));
        self.search.restart(board.bounds(), u64::MAX);
        self.search.add_start(hub.cell, &course);
        self.search.run(view, &mut course, &mut own_meter);
        meter.charge(own_meter.work.units);

        let others = blocks.cells().flat_map(|block| self.hubs.of_block(block)).filter(|other| other.cell != hub.cell);
        let mut reached: Vec<_> = others.filter_map(|other| Some((self.search.cost(other.cell)?, other))).collect();
        reached.sort_by_key(|&(cost, _)| cost);
        let mut edges: Vec<Edge> = Vec::new();
        for (index, &(cost, other)) in reached.iter().enumerate() {
            let to = Place::of(other.cell, board);
            let by_way_of = |&(before, middle): &(u64, &Hub)| {
                Some(before + u64::from(middle.edges.iter().find(|edge| edge.to == to)?.price))
            };
            let is_far = (other.cell >> BLOCK_BITS).chebyshev_distance(block) > 1;
            let mut passed = self.search.way_back(other.cell).skip(1).filter(|step| step.cell != hub.cell);
            let is_on_the_way = passed.any(|step| reached[..index].iter().any(|(_, middle)| middle.cell == step.cell));
            meter.charge(32);
            let has_stand_in =
                is_far && reached[..index].iter().filter_map(by_way_of).any(|price| 256 * price <= DISPENSABLE * cost);
            if !is_on_the_way && !has_stand_in {
                let steps = Steps::of(self.search.way_back(other.cell).map(|step| step.cell));
                edges.push(Edge { to, price: cost as u32, steps });
            }
        }
        for link in board
            .links
            .leaving_area(CellRect::of_block(block, BLOCK_BITS))
            .filter(|link| hub.part & bit_of(link.from) != 0)
        {
            let price = self.search.cost(link.from).map(|cost| (cost + link.cost.0) as u32);
            edges.extend(price.map(|price| Edge { to: Place::of(link.to, board), price, steps: Steps::UNKNOWN }));
        }
        edges
    }
}

/// Dijkstra's search on foot, inside an area.
struct Within {
    area: CellRect,
    prices: Prices,
}

impl Course for Within {
    fn prices(&self) -> Prices {
        self.prices
    }

    fn link_price(&self, _: u64) -> Option<u64> {
        None
    }

    #[inline(always)]
    fn judge(&mut self, cell: IVec2, _: &mut Meter<impl Watcher>) -> Verdict {
        if self.area.contains(cell) { Verdict::Expand } else { Verdict::Skip }
    }
}
