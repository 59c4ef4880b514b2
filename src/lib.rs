//! This package holds the examples. Its library is empty, and only has the tests compile the manual's snippets.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/README.md")]
struct GuideIndex;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/maps.md")]
struct Maps;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/agents.md")]
struct Agents;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/terrain.md")]
struct Terrain;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/turns.md")]
struct Turns;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/crowds.md")]
struct Crowds;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/floors.md")]
struct Floors;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/budget.md")]
struct Budget;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/saving.md")]
struct Saving;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/limits.md")]
struct Limits;

#[cfg(doctest)]
#[doc = include_str!("../docs/searches.md")]
struct Searches;

#[cfg(doctest)]
#[doc = include_str!("../docs/formats.md")]
struct Formats;
