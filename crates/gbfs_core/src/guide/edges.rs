//! Placing hubs and finding their edges, block by block, and doing so again around each edit.

use std::{collections::VecDeque, sync::Arc};

use foldhash::HashSet;
use glam::IVec2;

use super::hubs::{BLOCK_BITS, Edge, Hub, Hubs, REACH, Steps, bit_of, surroundings};
use crate::{
    engine::{
        dense::{Course, Dense, Verdict},
        nodes::Place,
    },
    geometry::rect::CellRect,
    map::{board::Board, paged::Chunked, view::View},
    model::work::{Meter, Watcher},
};

/// The search for a hub's edges keeps within this many cells of it along each axis, and along both together.
const SEARCHED: i32 = 19;
const SEARCHED_IN_ALL: u32 = 29;

/// An edge past the next block is left out if the way over another hub costs under this many 256ths of it.
const DISPENSABLE: u64 = 266;
/// What that way is taken to cost while the edges of the hubs on it are not known yet.
const UNKNOWN_WORTH: u64 = 290;

/// Edges past the next block are kept only while a block's hub has fewer than this, and hardly at all if it has several.
const EDGES_A_BLOCK: usize = 11;

/// A part of fewer cells than this gets no hub, unless it is the biggest of its block.
const SMALLEST_PART: u32 = 3;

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
    pub hubs: Arc<Hubs>,
    /// The memory that they take.
    pub bytes: usize,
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
            bytes: blocks.in_blocks(4).size().element_product() as usize * 256 * size_of::<Arc<[Hub]>>(),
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

    /// Whether the first build is done.
    pub fn is_whole(&self) -> bool {
        self.built == 2 * self.block_count()
    }

    pub fn is_fresh(&self) -> bool {
        self.hubs.are_fresh
    }

    pub fn note(&mut self, area: CellRect, board: &Board) {
        if self.hubs.are_fresh {
            Arc::make_mut(&mut self.hubs).are_fresh = false;
        }
        let near = area.grown(1).intersection(board.bounds()).unwrap_or(area);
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

    /// Returns whether the hubs still fit in `room` bytes.
    pub fn advance(&mut self, board: &Board, room: usize, meter: &mut Meter) -> bool {
        let view = View::plain(board);
        while meter.has_work_left() && !self.is_fresh() && self.bytes <= room {
            let Some((job, block)) = self.next_job() else {
                (Arc::make_mut(&mut self.hubs).are_fresh, self.search) = (true, Dense::default());
                break;
            };
            meter.charge(8);
            match job {
                Job::PlaceHubs => self.place_hubs(&view, block, meter),
                Job::CheckEdges if self.edges_hold(&view, block, meter) => {}
                Job::FindEdges | Job::CheckEdges => self.find_edges(&view, block, meter),
            }
        }
        self.bytes <= room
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
        if self.is_whole() {
            for near in CellRect::from(block).grown(REACH).cells() {
                let is_beside = near.chebyshev_distance(block) <= 1;
                self.queue(if is_beside && have_moved { Job::FindEdges } else { Job::CheckEdges }, near);
            }
        }
    }

    fn store(&mut self, block: IVec2, hubs: Vec<Hub>) {
        let bytes = |hubs: &[Hub]| {
            let counts = if hubs.is_empty() { 0 } else { 2 * size_of::<usize>() };
            hubs.iter().map(|hub| size_of_val(&*hub.edges)).sum::<usize>() + size_of_val(hubs) + counts
        };
        let (old, new) = (bytes(self.hubs.of_block(block)), bytes(&hubs));
        if old + new > 0 {
            self.bytes = self.bytes + new - old;
            *Arc::make_mut(&mut self.hubs).by_block.get_mut(block) = (new > 0).then(|| hubs.into());
        }
    }

    fn edges_hold(&self, view: &View<true>, block: IVec2, meter: &mut Meter) -> bool {
        let mut holds = |from: IVec2, edge: &Edge| {
            meter.charge(24);
            let to = edge.to.cell(view.board);
            edge.price_for(view, from) == Some(edge.price.into())
                && (view.board.is_link_end(to) || self.hubs.hub_of(to).is_some_and(|hub| hub.cell == to))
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
        let (mut course, mut own_meter) = (Around(hub.cell), Meter::up_to(u64::MAX));
        self.search.restart(board.bounds(), u64::MAX);
        self.search.add_start(hub.cell, &course);
        self.search.run(view, &mut course, &mut own_meter);
        meter.charge(own_meter.work.units);

        let others = blocks.cells().flat_map(|block| self.hubs.of_block(block)).filter(|other| other.cell != hub.cell);
        let mut reached: Vec<_> = others.filter_map(|other| Some((self.search.cost(other.cell)?, other))).collect();
        reached.sort_by_key(|&(cost, _)| cost);
        // Each with how much dearer the way over another hub is, in 256ths.
        let mut edges: Vec<(u64, Edge)> = Vec::new();
        for (index, &(cost, other)) in reached.iter().enumerate() {
            let to = Place::of(other.cell, board);
            let by_way_of = |&(before, middle): &(u64, &Hub)| {
                Some(before + u64::from(middle.edges.iter().find(|edge| edge.to == to)?.price))
            };
            let mut passed = self.search.way_back(other.cell).skip(1).filter(|step| step.cell != hub.cell);
            let is_on_the_way = passed.any(|step| reached[..index].iter().any(|(_, middle)| middle.cell == step.cell));
            meter.charge(32);
            let steps = Steps::of(self.search.way_back(other.cell).map(|step| step.cell));
            let worth = match steps {
                _ if (other.cell >> BLOCK_BITS).chebyshev_distance(block) <= 1 => u64::MAX,
                Some(_) => reached[..index]
                    .iter()
                    .filter_map(by_way_of)
                    .min()
                    .map_or(UNKNOWN_WORTH, |price| 256 * price / cost),
                None => 0,
            };
            if !is_on_the_way && worth >= DISPENSABLE {
                edges.push((worth, Edge { to, price: cost as u32, steps: steps.unwrap_or(Steps::NONE) }));
            }
        }
        edges.sort_by_key(|&(worth, _)| std::cmp::Reverse(worth));
        let room = EDGES_A_BLOCK / self.hubs.of_block(block).len().pow(2).max(1);
        let kept = edges.into_iter().enumerate().take_while(|&(index, (worth, _))| index < room || worth == u64::MAX);
        let mut edges: Vec<_> = kept.map(|(_, (_, edge))| edge).collect();
        for entrance in
            board.link_ends_in(CellRect::of_block(block, BLOCK_BITS)).filter(|&cell| hub.part & bit_of(cell) != 0)
        {
            let Some(cost) = self.search.cost(entrance) else { continue };
            let steps = Steps::of(self.search.way_back(entrance).map(|step| step.cell)).unwrap_or(Steps::NONE);
            view.links_from(entrance, |link| {
                edges.push(Edge { to: Place::of(link.cell, board), price: (cost + link.price) as u32, steps })
            });
        }
        edges
    }
}

/// Dijkstra's search on foot, near a hub.
struct Around(IVec2);

impl Course for Around {
    fn links<const PLAIN: bool>(&self, _: &View<PLAIN>, _: IVec2, _: impl FnMut(IVec2, u64)) {}

    #[inline(always)]
    fn judge(&mut self, cell: IVec2, _: &mut Meter<impl Watcher>) -> Verdict {
        let is_near =
            CellRect::from(self.0).grown(SEARCHED).contains(cell) && cell.manhattan_distance(self.0) <= SEARCHED_IN_ALL;
        if is_near && surroundings(self.0).contains(cell) { Verdict::Expand } else { Verdict::Skip }
    }
}
