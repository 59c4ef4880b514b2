//! The questions that a grid answers.

pub(crate) mod disconnect;
pub(crate) mod ends;
pub(crate) mod field;
mod field_of_view;
pub(crate) mod floors;
pub(crate) mod journey;
pub(crate) mod lines;
pub(crate) mod mend;
pub(crate) mod path_query;
pub(crate) mod phases;
pub(crate) mod range;
pub(crate) mod recheck;
pub mod reference;
pub(crate) mod scratch;
pub(crate) mod search;
mod textbook;
