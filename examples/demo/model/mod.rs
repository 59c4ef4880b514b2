//! All that the playground knows and decides, with no window. `tests/examples` tests it.

pub mod brush;
pub mod checksum;
pub mod crowd;
pub mod files;
pub mod generators;
pub mod history;
pub mod lessons;
pub mod link;
pub mod marches;
pub mod notice;
pub mod scene;
pub mod searches;
pub mod terrain;
