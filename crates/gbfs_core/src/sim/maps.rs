//! The grids that a simulation borrows for one call.

use super::ids::MapId;
use crate::{
    grid::Grid,
    map::view::View,
    model::{error::Refusal, portal::FloorId, unit::Unit},
    query::floors::Floors,
};

/// By [`MapId`]. A map that is not there is `None`, and its agents wait for it.
#[derive(Clone, Copy)]
pub(super) struct Maps<'a>(pub &'a [Option<&'a Grid>]);

impl<'a> Maps<'a> {
    #[inline]
    pub fn get(self, map: MapId) -> Option<&'a Grid> {
        *self.0.get(usize::from(map.0))?
    }

    #[inline]
    pub fn view<'b>(self, map: MapId, unit: &'b Unit) -> Option<View<'b>>
    where
        'a: 'b,
    {
        self.get(map)?.view(unit).ok()
    }

    pub fn iter(self) -> impl Iterator<Item = (MapId, &'a Grid)> {
        self.0.iter().zip(0..=u16::MAX).filter_map(|(&grid, index)| Some((MapId(index), grid?)))
    }

    pub fn floors(self) -> Result<Floors<'a>, Refusal> {
        Floors::new(self.iter().map(|(_, grid)| grid).filter(|grid| grid.floor().is_some()))
    }

    pub fn of_floor(self, floor: FloorId) -> Result<MapId, Refusal> {
        self.iter()
            .find(|(_, grid)| grid.floor() == Some(floor))
            .map(|(map, _)| map)
            .ok_or(Refusal::UnknownFloor(floor))
    }

    pub fn floor(self, map: MapId) -> Option<FloorId> {
        self.get(map)?.floor()
    }
}
