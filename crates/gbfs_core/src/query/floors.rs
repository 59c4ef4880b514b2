//! Several grids that portals join.

use std::collections::BTreeMap;

use glam::IVec2;

use super::path_query::PathQuery;
use crate::{
    geometry::cost::Cost,
    grid::Grid,
    model::{error::Refusal, portal::FloorId, unit::Unit, work::Meter},
};

/// The grids that [`Portal`](crate::Portal)s join, for finding a way across them.
///
/// ```
/// use gbfs_core::{FloorId, Floors, Grid, PathQuery, Portal, ivec2};
///
/// let mut ground = Grid::new(8, 1)?.with_floor(FloorId(0));
/// let attic = Grid::new(4, 1)?.with_floor(FloorId(1));
/// ground.add_portal(Portal::two_way(ivec2(7, 0), FloorId(1), ivec2(0, 0), 2))?;
///
/// let query = PathQuery::new(ivec2(0, 0), ivec2(3, 0));
/// let journey = Floors::new([&ground, &attic])?.search(FloorId(0), FloorId(1), &query)?;
/// assert_eq!((journey.paths().count(), journey.cost()), (2, 12.into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Floors<'a> {
    grids: BTreeMap<FloorId, &'a Grid>,
}

/// A cell of a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Landing {
    pub floor: FloorId,
    pub cell: IVec2,
}

/// One way through a portal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crossing {
    pub entrance: Landing,
    pub exit: Landing,
    pub cost: Cost,
}

impl Crossing {
    /// Makes a query lead to its entrance, which the unit only has to pass.
    pub fn approach(&self, mut query: PathQuery) -> PathQuery {
        query.unit.mask = query.unit.mask.without_pass_only();
        PathQuery { goal: self.entrance.cell.into(), partial: false, ..query }
    }
}

impl<'a> Floors<'a> {
    /// Takes grids in any order. Each must have a [floor number](Grid::with_floor) of its own.
    pub fn new(grids: impl IntoIterator<Item = &'a Grid>) -> Result<Self, Refusal> {
        let mut grids: Vec<_> = grids
            .into_iter()
            .map(|grid| Ok((grid.floor().ok_or(Refusal::NoFloor)?, grid)))
            .collect::<Result<_, Refusal>>()?;
        grids.sort_by_key(|&(floor, _)| floor);
        match grids.array_windows().find(|[one, other]| one.0 == other.0) {
            Some(&[(floor, _), _]) => Err(Refusal::DuplicateFloor(floor)),
            None => Ok(Self { grids: grids.into_iter().collect() }),
        }
    }

    pub(crate) fn grid(&self, floor: FloorId) -> Result<&'a Grid, Refusal> {
        self.grids.get(&floor).copied().ok_or(Refusal::UnknownFloor(floor))
    }

    pub(crate) fn portal_count(&self) -> u64 {
        self.grids.values().map(|grid| grid.portals().count() as u64).sum()
    }

    /// Each cell of a floor from which a portal leads, with its cost.
    pub(crate) fn entrances(&self, floor: FloorId) -> impl Iterator<Item = (IVec2, Cost)> {
        let portals = self.grids.iter().flat_map(|(&own, grid)| grid.portals().map(move |portal| (own, portal)));
        portals.filter_map(move |(own, portal)| match own == floor {
            true => Some((portal.entrance(), portal.cost())),
            false => (portal.is_two_way() && portal.exit_floor() == floor).then(|| (portal.exit(), portal.cost())),
        })
    }

    /// The ways through portals that are open to `unit`.
    pub(crate) fn crossings(&self, unit: &Unit) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for (&floor, grid) in &self.grids {
            for portal in grid.portals() {
                let here = Landing { floor, cell: portal.entrance() };
                let there = Landing { floor: portal.exit_floor(), cell: portal.exit() };
                if self.fits(here, unit) && self.fits(there, unit) {
                    let ways = [[here, there], [there, here]].into_iter().take(1 + usize::from(portal.is_two_way()));
                    crossings.extend(ways.map(|[entrance, exit]| Crossing { entrance, exit, cost: portal.cost() }));
                }
            }
        }
        crossings
    }

    fn fits(&self, Landing { floor, cell }: Landing, unit: &Unit) -> bool {
        let view = self.grid(floor).and_then(|grid| grid.view(unit));
        view.is_ok_and(|view| view.fits(cell))
    }

    /// Whether `unit` can't go on from a cell that it has come to.
    pub(crate) fn ends_move(&self, Landing { floor, cell }: Landing, unit: &Unit) -> bool {
        self.grid(floor).and_then(|grid| grid.view(unit)).is_ok_and(|view| view.ends_move(cell))
    }

    /// Whether the floors' regions leave a chance that `query` has an answer. It takes no search.
    pub(crate) fn may_connect(&self, start: Landing, to: FloorId, query: &PathQuery, meter: &mut Meter) -> bool {
        let (mut unused, mut reached) = (self.crossings(&query.unit), vec![start]);
        while let Some(here) = reached.pop() {
            let Ok(grid) = self.grid(here.floor) else { continue };
            if here.floor == to && grid.prospect(query, here.cell, meter).is_some() {
                return true;
            }
            let may_reach = |crossing: &mut Crossing| {
                crossing.entrance.floor == here.floor
                    && grid.prospect(&crossing.approach(query.clone()), here.cell, meter).is_some()
            };
            reached.extend(unused.extract_if(.., may_reach).map(|crossing| crossing.exit));
        }
        false
    }
}
