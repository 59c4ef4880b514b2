//! This package holds the examples. Its library is empty, and only has the tests compile the manual's snippets.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/searches.md")]
struct Searches;

#[cfg(doctest)]
#[doc = include_str!("../docs/formats.md")]
struct Formats;
