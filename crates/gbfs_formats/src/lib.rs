//! Reads Tiled, LDtk, PNG, Moving AI and text maps into a [`Grid`](gbfs_core::Grid).
//!
//! A [`MapFile`] is a file, whose format is told from its extension or content. [`MapOptions`] pick a level, layers
//! and a [`Legend`] from it, so one file can give several maps.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use gbfs_core::{Tile, ivec2};
//! use gbfs_formats::{MapFile, MapOptions};
//!
//! let file = MapFile::from_bytes("", b"0,1,0\n0,0,7\n".to_vec())?;
//! let map = file.to_map(&MapOptions::default().with_legend("7=3".parse()?))?;
//! assert_eq!(map.grid.tile(ivec2(1, 0)), Some(Tile::Wall));
//! assert_eq!(map.grid.tile(ivec2(2, 1)), Some(Tile::Floor(3)));
//! # }
//! # Ok::<(), gbfs_formats::FormatError>(())
//! ```
//!
//! Each format is a feature: `text` (0/1 matrix and ASCII art), `movingai`, `png`, `tiled` and `ldtk`.
//! All are on by default.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(
    not(all(feature = "ldtk", feature = "movingai", feature = "png", feature = "text", feature = "tiled")),
    allow(unused, reason = "the readers share helpers, and a build without some readers leaves some unused")
)]

mod census;
mod companions;
mod decode;
mod draft;
mod error;
mod file;
mod format;
mod guess;
#[cfg(feature = "png")]
mod image;
mod label;
#[cfg(feature = "ldtk")]
mod ldtk;
mod legend;
mod map;
#[cfg(feature = "movingai")]
mod movingai;

mod options;
mod rule;
#[cfg(feature = "movingai")]
mod scenario;
mod sheet;
mod symbols;
#[cfg(feature = "text")]
mod text;
#[cfg(feature = "tiled")]
mod tiled;

#[cfg(feature = "movingai")]
pub use self::scenario::{Scenario, read_scenarios};
#[cfg(feature = "text")]
pub use self::text::write_ascii;
pub use self::{
    error::FormatError,
    file::MapFile,
    legend::Legend,
    map::Map,
    options::{MapOptions, Reading},
};
