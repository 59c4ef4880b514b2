//! The plugin's tests. They drive a real `App` with a hand-set clock, and are one program so that Bevy links once.

#[cfg(all(feature = "ldtk", feature = "text", feature = "tiled"))]
mod assets;
mod avoidance;
mod budget;
mod chasing;
mod checker;
mod edits;
mod floors;
mod following;
mod game;
mod groups;
mod motion;
mod obstacles;
mod orders;
mod queues;
mod requests;
mod scenes;
mod soak;
mod stalls;
mod sync;
mod terrain;
mod traffic;
mod worlds;
