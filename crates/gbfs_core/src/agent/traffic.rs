//! Who takes which cell, so that agents never share or swap cells and still get where they are going.
//!
//! The method is priority inheritance with backtracking (PIBT: Okumura and others, 2022). The agent that has been on
//! its way the longest chooses first. If another stands on the cell that it wants, that one has to move at once, and
//! may in turn push a third. Here agents need not step in unison: one that is in the middle of a step is waited for.
//!
//! - [`roster`] knows who is on which cell, and [`queues`] how far an agent may close up on the agent ahead.
//! - [`chart`] gives an agent the distances around it, so that it can leave its way and find back.
//! - [`options`] ranks the steps that an agent could take, and [`arbiter`] grants them.
//! - [`refuge`] gets an agent out of a dead end that another wants to enter.
//! - [`wedge`] frees a crowd in which big agents have wedged each other.
//! - [`gathering`] spreads agents around a goal that only one can stand on, and [`places`] finds them room.
//! - [`jam`] tells a queue from a jam.
//! - [`turns`] is all of that as a plain call.

pub(crate) mod arbiter;
pub(crate) mod chart;
pub(crate) mod entry;
pub(crate) mod gathering;
pub(crate) mod jam;
pub(crate) mod listings;
pub(crate) mod manners;
pub(crate) mod mover;
pub(crate) mod options;
pub(crate) mod places;
pub(crate) mod queues;
pub(crate) mod refuge;
pub(crate) mod roster;
pub(crate) mod turns;
pub(crate) mod wedge;
