//! How far a smoothed line keeps from walls.

use super::{error::Refusal, unit::Unit};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// The distance that a line between anchors keeps from the cells where the unit does not fit, in 256ths of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub(crate) struct Clearance(pub u8);

impl Clearance {
    pub const NONE: Self = Self(0);
    pub const PER_CELL: i64 = 256;

    /// What a round body needs. It must fit inside the unit's cells, whose own half width counts toward it.
    pub fn for_body(radius: f32, unit: &Unit) -> Result<Self, Refusal> {
        if !(0.0..=unit.size() as f32 / 2.0).contains(&radius) {
            return Err(Refusal::BodyRadius(radius));
        }
        let beyond_anchor = radius - unit.overhang() as f32 / 2.0;
        Ok(Self((beyond_anchor * Self::PER_CELL as f32).ceil() as u8))
    }
}
