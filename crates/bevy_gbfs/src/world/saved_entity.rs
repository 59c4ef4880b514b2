//! How an entity is saved, whichever features Bevy has. For `#[serde(with = ..)]`.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// For an entity inside another type.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct SavedEntity(#[serde(with = "self")] pub Entity);

pub(crate) fn serialize<S: Serializer>(entity: &Entity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(entity.to_bits())
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entity, D::Error> {
    Entity::try_from_bits(u64::deserialize(deserializer)?)
        .ok_or_else(|| D::Error::custom("the saved entity is damaged"))
}
