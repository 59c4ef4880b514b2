//! The part of a save that holds inner state, so that a loaded game plays on exactly.
//!
//! Only a release that searches and decides in the very same way can use it. Any other leaves it out, and starts from
//! the rest of the save, whose format is stable.

use base64::{Engine, engine::general_purpose::STANDARD};
use miniz_oxide::{deflate::compress_to_vec_zlib, inflate::decompress_to_vec_zlib_with_limit};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
    ser,
};

/// Raise it with each change to a type in a snapshot, or to how a simulation plays. A pinned hash tells of that.
const REVISION: u32 = 4;
/// The fastest level that looks for repeats, since a save may hold tens of megabytes.
const COMPRESSION: u8 = 1;
/// Several times what the biggest guide takes.
const MOST_BYTES: usize = u32::MAX as usize;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapshot {
    pub revision: u32,
    /// In the format of the `postcard` crate, compressed with zlib.
    #[serde(serialize_with = "write_bytes", deserialize_with = "read_bytes")]
    data: Vec<u8>,
}

impl Snapshot {
    pub fn of<E: ser::Error>(state: &impl Serialize) -> Result<Self, E> {
        let bytes = postcard::to_allocvec(state).map_err(E::custom)?;
        Ok(Self { revision: REVISION, data: compress_to_vec_zlib(&bytes, COMPRESSION) })
    }

    /// `None` if another release has made it.
    pub fn open<State: DeserializeOwned>(&self) -> Result<Option<State>, String> {
        if self.revision != REVISION {
            return Ok(None);
        }
        let bytes = decompress_to_vec_zlib_with_limit(&self.data, MOST_BYTES).map_err(|error| error.to_string())?;
        postcard::from_bytes(&bytes).map(Some).map_err(|error| error.to_string())
    }
}

fn write_bytes<S: Serializer>(bytes: &Vec<u8>, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        STANDARD.encode(bytes).serialize(serializer)
    } else {
        bytes.serialize(serializer)
    }
}

fn read_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    if deserializer.is_human_readable() {
        STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)
    } else {
        Vec::deserialize(deserializer)
    }
}
