//! The least that the way from a cell to the target can cost.

use glam::IVec2;

use super::{
    bearing::{Bearing, Landmarks},
    frontier::Ranking,
    target::Target,
};
use crate::{
    geometry::{cost::Prices, hex::Hexes, rect::CellRect},
    map::{board::Board, view::View},
    model::{link::Link, work::OPEN_UNITS},
};

/// Up to this many goals or link entrances are measured one by one. More are measured by their bounds.
const ITEMISED_SPOTS: usize = 32;
/// For a start within this many cells of its target, only the links that end about as near are looked at.
const SHORT_TRIP: i32 = 32;
/// Landmarks serve a target of up to this many cells.
const MOST_GOAL_CELLS: usize = 512;

/// It allows for the cheapest cell, the diagonal's cost and links, and no move lowers it by more than its price.
#[derive(Default)]
pub(crate) struct Estimator {
    prices: Prices,
    hexes: Option<Hexes>,
    bounds: CellRect,
    /// Where the bounds alone are too rough: the cells that the target lies around.
    spots: Vec<CellRect>,
    /// How much nearer than its spots the target can be.
    slack: u64,
    entrances: Vec<CellRect>,
    /// The least that a way from any entrance can cost, if it takes a link.
    by_link: u64,
    /// Whether the bounds are all there is to measure, and on squares.
    is_simple: bool,
    /// Whether the map has neither costs nor links. If it has, the distance adds little to the landmarks.
    is_even: bool,
    landmarks: Option<Bearing>,
}

impl Estimator {
    /// Returns the units of work that it took.
    pub fn aim_at(&mut self, target: &Target, start: IVec2, view: &View) -> u64 {
        self.drop_landmarks();
        (self.prices, self.hexes, self.bounds) = (view.lowest_prices(), view.board.hexes, target.bounds);
        self.slack = target.radius().map_or(0, |radius| radius.dearest_crossing(self.prices));
        self.spots.clear();
        if (target.is_listed() || self.slack > 0) && target.spots().len() <= ITEMISED_SPOTS {
            self.spots.extend(target.spots());
        }
        self.entrances.clear();
        let units = if view.board.links.is_empty() { 0 } else { self.allow_for_links(start, view) };
        self.is_simple = self.spots.is_empty() && self.entrances.is_empty() && self.hexes.is_none();
        units
    }

    fn allow_for_links(&mut self, start: IVec2, view: &View) -> u64 {
        let (links, trip) = (&view.board.links, self.bounds.gap(start).max_element());
        let by_way_of = |link: Link| link.cost.0 + self.on_foot(link.to);
        if links.len() > ITEMISED_SPOTS && trip.max(self.bounds.size().y) <= SHORT_TRIP {
            let near = self.bounds.grown(2 * trip);
            let (count, cheapest) = links
                .entering_area(near)
                .fold((0, u64::MAX), |(count, least), link| (count + 1, least.min(by_way_of(link))));
            self.by_link = cheapest.min(self.prices.straight * 2 * trip as u64);
            self.entrances.push(view.board.bounds());
            return OPEN_UNITS * (count + near.size().y as u64);
        }
        self.by_link = links.iter().map(by_way_of).min().unwrap_or(0);
        match links.len() {
            ..=ITEMISED_SPOTS => self.entrances.extend(links.iter().map(|link| CellRect::from(link.from))),
            _ => self.entrances.extend(CellRect::around(links.iter().map(Link::entrance))),
        }
        OPEN_UNITS * links.len() as u64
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
        self.is_simple = self.spots.is_empty() && self.hexes.is_none();
        self.is_even = view.has_uniform_costs() && view.board.links.is_empty();
        self.landmarks = Some(landmarks.bearing(view.fitted, target.areas()));
        count as u64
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
    pub fn suit<const PLAIN: bool>(&mut self, ranking: Ranking, view: &View<PLAIN>) {
        self.prices = view.lowest_prices();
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

    fn on_foot(&self, cell: IVec2) -> u64 {
        let to_spots = self.to_nearest(&self.spots, cell).unwrap_or(0).saturating_sub(self.slack);
        self.prices.between(self.hexes, cell, self.bounds).max(to_spots)
    }

    fn to_nearest(&self, spots: &[CellRect], cell: IVec2) -> Option<u64> {
        spots.iter().map(|&spot| self.prices.between(self.hexes, cell, spot)).min()
    }
}
