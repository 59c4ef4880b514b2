//! Saving a list of shared values with each value only once. For `#[serde(with = ..)]`.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub(super) fn serialize<T: Serialize, S: Serializer>(list: &[Arc<T>], serializer: S) -> Result<S::Ok, S::Error> {
    let (mut distinct, mut known, mut indices) = (Vec::new(), HashMap::default(), Vec::new());
    for value in list {
        indices.push(*known.entry(Arc::as_ptr(value)).or_insert_with(|| {
            distinct.push(value);
            distinct.len() - 1
        }));
    }
    (distinct, indices).serialize(serializer)
}

pub(super) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Arc<T>>, D::Error> {
    let (distinct, indices) = <(Vec<Arc<T>>, Vec<usize>)>::deserialize(deserializer)?;
    let shared = |index: usize| distinct.get(index).cloned().ok_or_else(|| D::Error::custom("a chunk is missing"));
    indices.into_iter().map(shared).collect()
}
