//! Matching agents to the cells where they end their ways.
//!
//! A *place* is an anchor that is one agent's own. A [`formation`] gives each member of a group one before it sets out.
//! All others [get theirs](hand_out) as they come near their goals. However a place was got, an agent does not
//! [stop](arrive) on it while that would shut another out, and nobody is ever evicted.

mod arrive;
pub(super) mod formation;
mod hand_out;
pub(super) mod march;
