//! The least that the way from a cell to the target can cost.

use glam::IVec2;

use super::{frontier::Ranking, target::Target};
use crate::{
    geometry::{cost::Prices, hex::Hexes, rect::CellRect},
    map::view::View,
    model::link::Link,
};

/// Up to this many goals or link entrances are measured one by one. More are measured by their bounds.
const ITEMISED_SPOTS: usize = 32;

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
}

impl Estimator {
    /// Returns the units of work that it took.
    pub fn aim_at(&mut self, target: &Target, view: &View) -> u64 {
        (self.prices, self.hexes, self.bounds) = (view.lowest_prices(), view.board.hexes, target.bounds);
        self.slack = target.radius().map_or(0, |radius| radius.dearest_crossing(self.prices));
        self.spots.clear();
        if (target.is_listed() || self.slack > 0) && target.spots().len() <= ITEMISED_SPOTS {
            self.spots.extend(target.spots());
        }
        self.entrances.clear();
        let mut count = 0;
        if !view.board.links.is_empty() {
            let links = view.board.links.iter();
            self.by_link = links.clone().map(|link| link.cost.0 + self.on_foot(link.to)).min().unwrap_or(0);
            count = links.clone().count();
            match count {
                ..=ITEMISED_SPOTS => self.entrances.extend(links.map(|link| CellRect::from(link.from))),
                _ => self.entrances.extend(CellRect::around(links.map(Link::entrance))),
            }
        }
        self.is_simple = self.spots.is_empty() && self.entrances.is_empty() && self.hexes.is_none();
        count as u64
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

    #[inline(always)]
    pub fn from(&self, cell: IVec2) -> u64 {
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
