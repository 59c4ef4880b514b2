//! What an agent decides: the life of its order, how it follows its way, and how it gets past others.
//!
//! An engine gathers the facts, calls these functions, and carries out their answers.

pub(crate) mod commitment;
pub(crate) mod explore;
pub(crate) mod follower;
pub(crate) mod formation;
pub(crate) mod itinerary;
pub(crate) mod life;
pub(crate) mod march;
pub(crate) mod path_index;
pub(crate) mod plan;
pub(crate) mod traffic;
