//! Choosing landmarks, and measuring each corner's distance to them.

use super::graph::Graph;
use crate::{
    geometry::cost::STRAIGHT,
    model::work::{Meter, OPEN_UNITS},
};

const LANDMARKS: usize = 16;
/// Longer distances are cut to this. That weakens an estimate, and never makes it too high.
const FARTHEST: u32 = i32::MAX as u32 / 2;
const UNREACHED: u32 = u32::MAX;

/// A cell's distance to each landmark of its region. It fills one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Distances([i32; LANDMARKS]);

impl Default for Distances {
    fn default() -> Self {
        Self([FARTHEST as i32; LANDMARKS])
    }
}

impl Distances {
    /// Lowers these to what they are by way of a corner that lies `price` away.
    #[inline]
    pub fn lower_by_way_of(&mut self, corner: &Self, price: u64) {
        for (own, theirs) in self.0.iter_mut().zip(corner.0) {
            *own = (*own).min(theirs + price as i32);
        }
    }

    /// The least that the way between the two cells can cost.
    #[inline]
    pub fn lower_bound(&self, other: &Self) -> u64 {
        self.0.iter().zip(&other.0).fold(0, |bound, (one, other)| bound.max((one - other).abs())) as u64
    }
}

/// Goes through the regions, and runs Dijkstra's search once for each of a region's landmarks.
///
/// Each landmark is the corner farthest from those before it. A first search finds the region's corners.
#[derive(Clone, Default)]
pub(super) struct Survey {
    pub distances: Vec<Distances>,
    /// By corner: its cost in the present search.
    costs: Vec<u32>,
    /// By corner: its distance to the nearest landmark so far.
    clearances: Vec<u32>,
    /// The corners that the present search has settled.
    settled: Vec<u32>,
    /// A ring of buckets, each one step's price wide. No edge is cheaper, so a bucket needs no order of its own.
    buckets: Vec<Vec<Entry>>,
    /// The lowest bucket that may hold an entry, counted from cost 0.
    bucket: usize,
    waiting: usize,
    /// The landmark that the present search starts from. `None` in a region's first search.
    landmark: Option<usize>,
    /// All corners before this one lie in regions that have been begun.
    next_seed: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    corner: u32,
    cost: u32,
}

impl Survey {
    pub fn new(graph: &Graph) -> Self {
        let (corners, longest_edge) = (graph.corners.len(), graph.board.bounds().size().element_sum() as usize);
        Self {
            buckets: vec![Vec::new(); (longest_edge + 1).next_power_of_two()],
            distances: vec![Distances::default(); corners],
            costs: vec![UNREACHED; corners],
            clearances: vec![UNREACHED; corners],
            ..Self::default()
        }
    }

    /// Returns whether the survey is complete.
    pub fn advance(&mut self, graph: &Graph, meter: &mut Meter) -> bool {
        while meter.has_work_left() {
            if let Some(Entry { corner, cost }) = self.bucket_at(self.bucket).pop() {
                self.waiting -= 1;
                self.settle(corner, cost, graph, meter);
            } else if self.waiting > 0 {
                self.bucket += 1;
                meter.charge(u64::from(self.bucket.is_multiple_of(2)));
            } else if let Some(source) = self.next_source(meter) {
                self.bucket = 0;
                self.reach(source, 0);
            } else {
                return true;
            }
        }
        false
    }

    #[inline]
    fn settle(&mut self, corner: u32, cost: u32, graph: &Graph, meter: &mut Meter) {
        if cost == self.costs[corner as usize] {
            self.settled.push(corner);
            let edges = graph.all_edges_from(corner);
            meter.charge(OPEN_UNITS + edges.len() as u64 / 2);
            edges.iter().for_each(|edge| self.reach(edge.corner(), (cost + edge.price).min(FARTHEST)));
        }
    }

    #[inline]
    fn reach(&mut self, corner: u32, cost: u32) {
        if cost < self.costs[corner as usize] {
            self.costs[corner as usize] = cost;
            self.bucket_at((u64::from(cost) / STRAIGHT) as usize).push(Entry { corner, cost });
            self.waiting += 1;
        }
    }

    #[inline]
    fn bucket_at(&mut self, bucket: usize) -> &mut Vec<Entry> {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[bucket & mask]
    }

    /// Records the search that has ended, and picks the corner from which the next one starts.
    fn next_source(&mut self, meter: &mut Meter) -> Option<u32> {
        meter.charge(self.settled.len() as u64);
        let mut farthest = None;
        for corner in self.settled.drain(..) {
            let cost = std::mem::replace(&mut self.costs[corner as usize], UNREACHED);
            let clearance = &mut self.clearances[corner as usize];
            // The first search started from no landmark, so the second overwrites what it found.
            *clearance = if self.landmark == Some(0) { cost } else { cost.min(*clearance) };
            farthest = farthest.max(Some((*clearance, corner)));
            if let Some(landmark) = self.landmark {
                self.distances[corner as usize].0[landmark] = cost as i32;
            }
        }
        let next = self.landmark.map_or(0, |landmark| landmark + 1);
        if let Some((_, corner)) = farthest.filter(|_| next < LANDMARKS) {
            self.landmark = Some(next);
            return Some(corner);
        }
        self.landmark = None;
        self.next_seed += self.clearances[self.next_seed..].iter().position(|&clearance| clearance == UNREACHED)?;
        Some(self.next_seed as u32)
    }
}
