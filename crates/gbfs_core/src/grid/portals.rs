//! Making a grid one floor of several.

use super::Grid;
use crate::{
    geometry::{cost::Cost, limits::MAX_PORTALS},
    map::history::ChangeKind,
    model::{
        error::GridError,
        link::Link,
        portal::{FloorId, Portal},
    },
};

impl Grid {
    /// Which floor it is, if it is one.
    pub fn floor(&self) -> Option<FloorId> {
        self.floor
    }

    /// This grid as a floor, which [portals](Portal) can lead from and to. No two of a game's maps may have one number.
    #[must_use]
    pub fn with_floor(mut self, floor: FloorId) -> Self {
        self.set_floor(floor);
        self
    }

    /// See [`Grid::with_floor`].
    pub fn set_floor(&mut self, floor: FloorId) {
        if self.floor.replace(floor) != Some(floor) {
            self.record_new_rules();
        }
    }

    /// The portals that it holds. Two-way portals of other floors may lead from it too.
    pub fn portals(&self) -> impl Iterator<Item = Portal> + '_ {
        self.portals.iter().copied()
    }

    /// Adds a portal, in place of any other with the same ends. It leads nowhere until a map is the floor that it names.
    pub fn add_portal(&mut self, portal: Portal) -> Result<(), GridError> {
        self.check_inside(portal.entrance())?;
        let has_fair_cost = portal.cost() > Cost::ZERO && portal.cost() <= Link::MAX_COST.into();
        if !has_fair_cost || self.floor.is_none_or(|own| own == portal.exit_floor()) {
            return Err(GridError::Portal(portal));
        }
        self.remove_portal(portal);
        if self.portals.len() == MAX_PORTALS {
            return Err(GridError::TooManyPortals);
        }
        self.portals.push(portal);
        self.portals.sort_by_key(|portal| portal.ends());
        self.record(portal.entrance().into(), ChangeKind::Opened);
        Ok(())
    }

    /// Removes the portal with the same ends, whatever it costs. Says whether there was one.
    pub fn remove_portal(&mut self, portal: Portal) -> bool {
        let Some(index) = self.portals.iter().position(|own| own.ends() == portal.ends()) else { return false };
        self.portals.remove(index);
        self.record(portal.entrance().into(), ChangeKind::Closed);
        true
    }
}
