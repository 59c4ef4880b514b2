//! The least that the way from a cell to the target can cost.

use glam::{IVec2, IVec3};

use super::{
    bearing::{Bearing, Landmarks},
    frontier::Ranking,
    target::Target,
};
use crate::{
    geometry::{
        cost::Prices,
        hex::Hexes,
        rect::CellRect,
        topology::{Topology, Volume},
    },
    map::{board::Board, view::View},
    model::{link::Link, work::OPEN_UNITS},
};

/// Up to this many goals or link entrances are measured one by one. More are measured by their bounds.
const ITEMISED_SPOTS: usize = 32;
/// For a start within this many cells of its target, only the links that end about as near are looked at.
const SHORT_TRIP: i32 = 32;
/// Landmarks serve a target of up to this many cells.
const MOST_GOAL_CELLS: usize = 512;

/// It allows for the cheapest cell, the diagonal's cost, seams and links, and no move lowers it by more than its price.
#[derive(Default)]
pub(crate) struct Estimator {
    /// The least that a step can cost, and what it is measured by for the present ranking.
    lowest_prices: Prices,
    prices: Prices,
    /// The least that stairs cost for each level.
    climb: u64,
    hexes: Option<Hexes>,
    topology: Topology,
    bounds: CellRect,
    /// It holds the bounds.
    volume: Volume,
    /// Where that alone is too rough: the cells that the target lies around.
    spots: Vec<Volume>,
    /// How much nearer than its spots the target can be.
    slack: u64,
    entrances: Vec<Volume>,
    /// The least that a way from any entrance can cost, if it takes a jump.
    by_link: u64,
    /// Whether the bounds are all there is to measure, and on a flat map of squares.
    is_simple: bool,
    /// Whether the map has neither costs nor jumps. If it has, the distance adds little to the landmarks.
    is_even: bool,
    landmarks: Option<Bearing>,
}

impl Estimator {
    /// Returns the units of work that it took.
    pub fn aim_at(&mut self, target: &Target, start: IVec2, view: &View) -> u64 {
        self.drop_landmarks();
        (self.hexes, self.topology) = (view.board.hexes, view.board.topology);
        (self.bounds, self.volume) = (target.bounds, self.topology.volume(target.bounds));
        self.allow_for_stairs(view);
        self.slack = target.radius().map_or(0, |radius| radius.dearest_crossing(self.prices));
        self.spots.clear();
        if (target.is_listed() || self.slack > 0 || self.topology.wrap.is_some())
            && target.spots().len() <= ITEMISED_SPOTS
        {
            self.spots.extend(target.volumes());
        }
        self.entrances.clear();
        let units = if view.board.links.jump_count() == 0 { 0 } else { self.allow_for_jumps(start, view) };
        self.is_simple =
            self.spots.is_empty() && self.entrances.is_empty() && self.hexes.is_none() && self.topology.is_flat();
        units
    }

    /// A ramp pays for its step to the side first, and for its levels with the rest.
    fn allow_for_stairs(&mut self, view: &View) {
        let (mut prices, links) = (view.lowest_prices(), &view.board.links);
        let aside = |prices: Prices, offset: IVec3| match self.hexes {
            Some(_) => prices.straight * (offset.x + offset.y) as u64,
            None => prices.across(offset.truncate()),
        };
        for (offset, cost) in links.cheapest_stairs() {
            if aside(prices, offset) > cost {
                let [straight, diagonal] =
                    [prices.straight, prices.diagonal].map(|price| price * cost / aside(prices, offset));
                prices = Prices { straight, diagonal: diagonal.min(2 * straight) };
            }
        }
        let climbs = links.cheapest_stairs().map(|(offset, cost)| (cost - aside(prices, offset)) / offset.z as u64);
        self.climb = climbs.chain(view.board.voxels.as_ref().map(|_| prices.straight)).min().unwrap_or(0);
        (self.lowest_prices, self.prices) = (prices, prices);
    }

    fn allow_for_jumps(&mut self, start: IVec2, view: &View) -> u64 {
        let (links, trip, topology) = (&view.board.links, self.bounds.gap(start).max_element(), self.topology);
        let by_way_of = |link: Link| link.cost.0 + self.on_foot(link.to);
        if links.jump_count() > ITEMISED_SPOTS && trip.max(self.bounds.size().y) <= SHORT_TRIP && topology.is_flat() {
            let near = self.bounds.grown(2 * trip);
            let (count, cheapest) = links
                .jumps_into(near)
                .fold((0, u64::MAX), |(count, least), link| (count + 1, least.min(by_way_of(link))));
            self.by_link = cheapest.min(self.prices.straight * 2 * trip as u64);
            self.entrances.push(topology.volume(view.board.bounds()));
            return OPEN_UNITS * (count + near.size().y as u64);
        }
        self.by_link = links.jumps().map(by_way_of).min().unwrap_or(0);
        let entrances = links.jumps().map(|link| topology.volume(link.from.into()));
        match links.jump_count() {
            ..=ITEMISED_SPOTS => self.entrances.extend(entrances),
            _ => self.entrances.extend(entrances.reduce(Volume::union)),
        }
        OPEN_UNITS * links.jump_count() as u64
    }

    /// Adds the bounds of landmarks, unless the target is too big for them. Returns the units of work that it took.
    pub fn use_landmarks(&mut self, landmarks: &Landmarks, target: &Target, view: &View) -> u64 {
        let count: usize =
            target.areas().take(MOST_GOAL_CELLS + 1).map(|area| area.size().element_product() as usize).sum();
        if count > MOST_GOAL_CELLS {
            return 0;
        }
        // They know the links, so from here on only sweeps go by the distance.
        self.entrances.clear();
        self.is_simple = self.spots.is_empty() && self.hexes.is_none() && self.topology.is_flat();
        self.is_even = view.has_uniform_costs() && view.board.links.jump_count() == 0;
        self.landmarks = Some(landmarks.bearing(view.fitted, target.areas()));
        count as u64
    }

    /// How many places besides the bounds a cell is measured from, if there are no landmarks.
    pub fn spot_count(&self) -> u64 {
        (self.spots.len() + self.entrances.len()) as u64
    }

    pub fn has_landmarks(&self) -> bool {
        self.landmarks.is_some()
    }

    /// Lets go of the table, which an edit would otherwise have to copy.
    pub fn drop_landmarks(&mut self) {
        self.landmarks = None;
    }

    /// For a greedy ranking, measures by the longer axis, and lets the shorter one only break ties.
    ///
    /// The search then saves its sideways steps for getting round walls, which makes its paths about 1% cheaper.
    pub fn suit(&mut self, ranking: Ranking) {
        self.prices = self.lowest_prices;
        if ranking.is_greedy() {
            self.prices.diagonal = self.prices.diagonal.min(self.prices.straight + 1);
        }
    }

    /// It takes the view's `fitted` board.
    #[inline(always)]
    pub fn from(&self, board: &Board, cell: IVec2) -> u64 {
        match &self.landmarks {
            None => self.over_open_ground(cell),
            Some(bearing) if !self.is_even => bearing.from(board, cell),
            Some(bearing) => bearing.from(board, cell).max(self.over_open_ground(cell)),
        }
    }

    /// The same without the landmarks.
    #[inline(always)]
    pub fn over_open_ground(&self, cell: IVec2) -> u64 {
        if self.is_simple { self.prices.across(self.bounds.gap(cell)) } else { self.on_foot_or_by_link(cell) }
    }

    #[inline(never)]
    fn on_foot_or_by_link(&self, cell: IVec2) -> u64 {
        let by_link = self.to_nearest(&self.entrances, cell).map_or(u64::MAX, |walk| walk + self.by_link);
        self.on_foot(cell).min(by_link)
    }

    #[inline]
    fn on_foot(&self, cell: IVec2) -> u64 {
        let to_spots = self.to_nearest(&self.spots, cell).unwrap_or(0).saturating_sub(self.slack);
        self.to(self.volume, cell).max(to_spots)
    }

    fn to_nearest(&self, spots: &[Volume], cell: IVec2) -> Option<u64> {
        spots.iter().map(|&spot| self.to(spot, cell)).min()
    }

    #[inline(always)]
    fn to(&self, volume: Volume, cell: IVec2) -> u64 {
        let (price, levels) = self
            .topology
            .separation(self.hexes, cell, volume, |cell, area| self.prices.between(self.hexes, cell, area));
        price + self.climb * levels as u64
    }
}
