//! How an entity is saved, whichever features Bevy has. For `#[serde(with = ..)]`.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serializer, de::Error};

pub(crate) fn serialize<S: Serializer>(entity: &Entity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(entity.to_bits())
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entity, D::Error> {
    Entity::try_from_bits(u64::deserialize(deserializer)?)
        .ok_or_else(|| D::Error::custom("the saved entity is damaged"))
}

/// The same for a list.
pub(crate) mod list {
    use super::*;

    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Saved(#[serde(with = "super")] Entity);

    pub(crate) fn serialize<S: Serializer>(entities: &[Entity], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(entities.iter().map(|entity| entity.to_bits()))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Entity>, D::Error> {
        Ok(Vec::<Saved>::deserialize(deserializer)?.into_iter().map(|saved| saved.0).collect())
    }
}
