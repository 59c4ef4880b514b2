//! A game's own function, as a value.

use std::{fmt, sync::Arc};

/// A function that can be cloned, printed and compared.
pub(crate) struct Shared<F: ?Sized>(pub Arc<F>);

impl<F: ?Sized> Clone for Shared<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F: ?Sized> PartialEq for Shared<F> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<F: ?Sized> fmt::Debug for Shared<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<F: ?Sized> Eq for Shared<F> {}

#[cfg(feature = "serde")]
const NOT_DATA: &str = "a goal, heuristic or search that is the game's own function cannot be saved";

#[cfg(feature = "serde")]
impl<F: ?Sized> serde::Serialize for Shared<F> {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(NOT_DATA))
    }
}

#[cfg(feature = "serde")]
impl<'de, F: ?Sized> serde::Deserialize<'de> for Shared<F> {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom(NOT_DATA))
    }
}
